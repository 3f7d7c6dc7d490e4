"""What to look for: terms, phrases and contact details, less an allow list."""

import os
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from vidtext.errors import InputError, OptionError
from vidtext.moderation.contacts import ContactKind, find_contacts
from vidtext.moderation.terms import TermMatcher, letters_of
from vidtext.text.folding import fold

_LONGEST_TERM = 200


@dataclass(frozen=True)
class Match:
    kind: Literal["term"] | ContactKind
    rule: str
    start: int
    stop: int


class Policy:
    """terms: words and phrases to flag. allow: phrases and contact details never to flag.

    contacts: also flag URLs, e-mail addresses, phone numbers and handles.
    fuzzy: allow one wrong, missing or extra letter in terms of six letters or more.
    """

    def __init__(
        self,
        terms: Iterable[str] = (),
        allow: Iterable[str] = (),
        contacts: bool = False,
        fuzzy: bool = False,
    ) -> None:
        if isinstance(terms, str) or isinstance(allow, str):
            raise OptionError("terms and allow take a list of strings; for a file, use read_terms")
        self.terms, self.allow = (
            [t for t in map(str.strip, given) if letters_of(t)] for given in (terms, allow)
        )
        self.contacts = contacts
        if not self.terms and not contacts:
            raise OptionError(
                "the policy is empty, and would pass everything: give terms or contacts"
            )
        self._terms, self._allowed = TermMatcher(self.terms, fuzzy), TermMatcher(self.allow)
        self._allowed_contacts = set(map(_contact_key, self.allow))
        self._allowed_endings = sorted(
            " ".join(words[start:])
            for words in map(letters_of, self.allow)
            for start in range(len(words))
        )

    def may_turn_out_allowed(self, text: str) -> bool:
        """Whether an allowed phrase goes on after this text, as "casino royale" after "casino"."""
        begun = " ".join(letters_of(text))
        at = bisect_right(self._allowed_endings, begun)
        return any(ending.startswith(begun) for ending in self._allowed_endings[at : at + 1])

    def matches(self, text: str) -> list[Match]:
        allowed = self._allowed.find(text) if self.allow else []
        found = [
            Match("term", hit.term, hit.start, hit.stop)
            for hit in self._terms.find(text)
            if not any(
                a.start <= hit.start
                and hit.stop <= a.stop
                and _is_plainly(text[a.start : a.stop], a.term)
                for a in allowed
            )
        ]
        for kind, start, stop in find_contacts(text) if self.contacts else ():
            # Exactly, not by look-alikes: examp1e.com is not example.com.
            key = _contact_key(text[start:stop])
            if key not in self._allowed_contacts and not (
                kind == "url" and key.split("/")[0] in self._allowed_contacts
            ):
                found.append(Match(kind, kind, start, stop))
        return sorted(found, key=lambda match: match.start)


def _is_plainly(shown: str, allowed: str) -> bool:
    """A disguise that happens to fit an allowed phrase does not earn its pardon."""
    return letters_of(shown) == letters_of(allowed)


def _contact_key(text: str) -> str:
    key = (
        text.casefold()
        .removeprefix("https://")
        .removeprefix("http://")
        .removeprefix("www.")
        .rstrip("/")
    )
    return key if any(map(str.isalpha, key)) else "".join(filter(str.isdigit, fold(key)))


def read_terms(path: str | os.PathLike[str]) -> list[str]:
    """Read a UTF-8 file with one term to a row."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path}: it is not UTF-8 text; save it with the UTF-8 encoding")
    for number, row in enumerate(text.splitlines(), 1):
        if len(row.strip()) > _LONGEST_TERM:
            raise InputError(
                f"{path}, row {number}: over {_LONGEST_TERM} characters; put each "
                "term on a row of its own"
            )
    return [" ".join(row.split()) for row in text.splitlines() if row.strip()]
