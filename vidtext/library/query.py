"""What a user types into a search, as the words and phrases that must all be found."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from vidtext.errors import OptionError
from vidtext.library import terms
from vidtext.library.word_forms import forms_of, other_contraction

EXACT, LOOK_ALIKE, OTHER_FORM = 0, 1, 2  # What a match costs.
_MOST_WORDS = 200
_MOST_PAIRS = 16
_PART = re.compile(r'["“”„«「]([^"“”»」]*)["“”»」]?|([^\s"“”„«「]+)')


@dataclass(frozen=True)
class Clause:
    """One word, or several that must follow one another."""

    words: tuple[str, ...]
    is_prefix: bool = False  # The last word may go on.
    is_quoted: bool = False

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        """Other spellings that count, by their keys."""
        found: dict[str, list[str]] = {}
        if len(self.words) == 1 and not (self.is_prefix or self.is_quoted):
            for form in forms_of(terms.folded(self.words[0])):
                found.setdefault(terms.key(form), []).append(form)
        return found

    @cached_property
    def variant(self) -> Clause | None:
        """The same contraction, with its apostrophe or without."""
        words = None if self.is_prefix or self.is_quoted else other_contraction(self.words)
        return Clause(words, is_quoted=True) if words else None

    @cached_property
    def keys(self) -> list[str]:
        return [terms.key(word) for word in self.words]

    @property
    def wanted_terms(self) -> list[list[str]]:
        """The index must hold one term of each list. A `*` ends a prefix."""
        *pairs, last = terms.pair_terms(list(self.words)) or [terms.term(self.words[0])]
        forms = [terms.term(spellings[0]) for spellings in self.forms.values()]
        forms += self.variant.wanted_terms[0] if self.variant else []
        return [[pair] for pair in pairs[:_MOST_PAIRS]] + [[last + "*" * self.is_prefix, *forms]]

    def spellings(self, at: int) -> list[str]:
        """Return one of the words, and its other forms."""
        others = self.variant.spellings(at) if self.variant else []
        return [self.words[at], *(forms[0] for forms in self.forms.values()), *others]

    def starts(self, keys: list[str]) -> list[int]:
        """Return the places among some words' keys at which this may begin."""
        first, forms = self.keys[0], self.forms
        if self.is_prefix and len(self.words) == 1:
            return [at for at, key in enumerate(keys) if key.startswith(first)]
        return [at for at, key in enumerate(keys) if key == first or key in forms]

    def cost(self, words: list[str]) -> int | None:
        """Return what it costs to take as many words for this, or None if they are not."""
        if len(words) < len(self.words):
            return None
        worst = EXACT
        for at, (wanted, word) in enumerate(zip(self.words, words, strict=True), 1):
            key = terms.key(word)
            size = len(self.keys[-1]) if self.is_prefix and at == len(words) else None
            if terms.folded(word)[:size] == terms.folded(wanted):
                continue
            if key[:size] == terms.key(wanted) and terms.may_be_misread(wanted, word):
                worst = LOOK_ALIKE
            elif any(terms.may_be_misread(form, word) for form in self.forms.get(key, ())):
                return OTHER_FORM
            else:
                return None
        return worst


def joint_terms(clauses: list[Clause]) -> list[list[str]]:
    """Return the pairs that the index holds where the clauses follow one another."""
    groups = []
    for first, second in pairwise(clauses[:_MOST_PAIRS]):
        if not first.is_prefix:
            stem = terms.common_stem(list(map(terms.term, second.spellings(0))))
            groups.append([terms.pair(terms.term(x), stem) + "*" for x in first.spellings(-1)])
    return groups


def parse(query: str) -> list[Clause]:
    clauses = []
    for quoted, bare in _PART.findall(query):
        if words := terms.words_of(quoted or bare):
            is_prefix = (quoted or bare).endswith("*")
            clauses.append(Clause(tuple(words), is_prefix, bool(quoted)))
    if sum(len(clause.words) for clause in clauses) > _MOST_WORDS:
        raise OptionError(f"a query may have at most {_MOST_WORDS} words")
    return clauses
