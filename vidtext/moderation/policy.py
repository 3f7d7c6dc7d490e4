"""What to look for: terms, contact details and classifiers' labels, less an allow list."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from vidtext.errors import OptionError
from vidtext.moderation.classifiers import Classifier, Classifiers
from vidtext.moderation.contacts.find import AllowedContacts, find_contacts
from vidtext.moderation.letters import Reading
from vidtext.moderation.matcher import TermMatcher
from vidtext.moderation.patterns import PatternMatcher
from vidtext.moderation.terms import WILDCARD, TermIndex, is_pattern, key_of, why_never_read
from vidtext.results import FindingKind

_LEAST_ODDS_OF_CONTACT = 0.25


@dataclass(frozen=True)
class Match:
    kind: FindingKind
    rule: str
    start: int
    stop: int
    odds: float = 1.0  # Against the best reading; 1 where that itself matches.
    sure: bool = True  # If not, the reading is only too doubtful to rule the term out.


class Policy:
    """terms: words, phrases, "casin*" or "/expressions/" to flag. allow: those never to flag.

    contacts: also flag addresses, phone numbers, handles, cashtags and wallets.
    fuzzy: allow one wrong, missing or extra letter in terms of six letters or more.
    classifiers: callables that take a passage's text and picture, and return scores by label.
    threshold: a score over it is a finding. A mapping gives the labels to flag, each with its own.
    """

    def __init__(
        self,
        terms: Iterable[str] = (),
        allow: Iterable[str] = (),
        contacts: bool = False,
        fuzzy: bool = False,
        classifiers: Iterable[Classifier] = (),
        threshold: float | Mapping[str, float] = 0.5,
    ) -> None:
        if isinstance(terms, str) or isinstance(allow, str):
            raise OptionError("terms and allow take a list of strings; for a file, use read_terms")
        self.terms, self.allow = _tidied(terms), _tidied(allow)
        self.contacts, self.classifiers = contacts, Classifiers(classifiers, threshold)
        if not (self.terms or contacts or self.classifiers.all):
            raise OptionError(
                "the policy is empty, and would pass anything: give terms, contacts or classifiers"
            )
        for term in self.terms:
            if not is_pattern(term) and (cause := why_never_read(term)):
                raise OptionError(f"the term {term!r} can never match: {cause}")
        self._terms = TermMatcher(TermIndex(t for t in self.terms if not is_pattern(t)), fuzzy)
        self._patterns = PatternMatcher(list(filter(is_pattern, self.terms)))
        # The letters that a word needs to hide anything. One may have been lost in reading.
        only_words = not (contacts or self.classifiers.all or any(map(is_pattern, self.terms)))
        self.fewest_letters = (
            min(sum(map(str.isalnum, t)) for t in self.terms) - 1 if only_words else 0
        )
        phrases = [phrase for phrase in self.allow if not is_pattern(phrase)]
        self._allowed = TermMatcher(TermIndex(phrases))
        self._allowed_patterns = PatternMatcher(list(filter(is_pattern, self.allow)))
        self._allowed_contacts = AllowedContacts(phrases if contacts else ())
        self._allowed_endings = sorted(
            " ".join(words[start:])
            for words in (key_of(phrase).split() for phrase in phrases)
            for start in range(len(words))
        )

    def load(self) -> None:
        """Load the classifiers' models now, not on first use."""
        self.classifiers.load()

    def may_turn_out_allowed(self, text: str) -> bool:
        """Whether an allowed phrase goes on after this text, as "casino royale" after "casino"."""
        begun = key_of(text)
        at = bisect_right(self._allowed_endings, begun)
        return any(ending.startswith(begun) for ending in self._allowed_endings[at : at + 1])

    def matches(self, text: str, readings: Sequence[Reading] = ()) -> list[Match]:
        """Match a text, in which "\\n" parts rows. `readings` say how else it may be read."""
        found = _likeliest(
            [
                Match("term", hit.term, hit.start, hit.stop, hit.odds, hit.sure)
                for hit in self._terms.find(text, readings)
            ]
        )
        found += [Match("term", *hit) for hit in self._patterns.find(text)]
        if found and self.allow:
            found = _outside(found, list(self._allowed_phrases(text)))
        if self.contacts:
            found += self._contacts(text, readings)
        if found:
            found = _outside(found, [span[1:] for span in self._allowed_patterns.find(text)])
        return sorted(found, key=lambda match: match.start)

    def _contacts(self, text: str, readings: Sequence[Reading]) -> Iterator[Match]:
        """Yield the contact details, and a doubt for each word that may well be part of one."""
        plain = list(find_contacts(text))
        for contact in plain:
            if contact not in self._allowed_contacts:
                yield Match(contact.kind, contact.kind, contact.start, contact.stop)
        for start, stop, confidence, alternatives, editable, _ in readings:
            if not editable or any(c.start < stop and start < c.stop for c in plain):
                continue
            guesses = (
                Match(c.kind, c.kind, start, stop, min(chance / confidence, 1), sure=False)
                for spelling, chance in alternatives
                if chance >= _LEAST_ODDS_OF_CONTACT * confidence > 0 and not spelling.isalpha()
                for c in find_contacts(text[:start] + spelling + text[stop:])
                if c.start < start + len(spelling) and start < c.stop
                if c not in self._allowed_contacts
            )
            yield from islice(guesses, 1)

    def _allowed_phrases(self, text: str) -> Iterator[tuple[int, int]]:
        for hit in self._allowed.find(text):
            # A disguise that happens to fit an allowed phrase does not earn its pardon.
            shown = key_of(text[hit.start : hit.stop])
            if all(piece in shown for piece in key_of(hit.term).split(WILDCARD)):
                yield hit.start, hit.stop


def _tidied(terms: Iterable[str]) -> list[str]:
    # Stripping makes a plain string of a Term, so one that needs none is kept as it is.
    return [term if term == term.strip() else term.strip() for term in terms if key_of(term)]


def _outside(matches: list[Match], spans: list[tuple[int, int]]) -> list[Match]:
    return [m for m in matches if not any(a <= m.start and m.stop <= b for a, b in spans)]


def _likeliest(matches: list[Match]) -> list[Match]:
    """Keep all that the best reading spells, and elsewhere one guess for each place."""
    kept = [match for match in matches if match.odds == 1]
    taken = {index for match in kept for index in range(match.start, match.stop)}
    for guess in sorted((m for m in matches if m.odds < 1), key=lambda m: (not m.sure, -m.odds)):
        if guess.start not in taken:
            kept.append(guess)
            taken.update(range(guess.start, guess.stop))
    return kept
