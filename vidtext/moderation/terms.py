"""Finds terms and phrases in text that may be written to slip past a filter."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from vidtext.text.folding import fold_character, is_unspaced, is_word_character

# The letters that a sign, a digit or a letter of another script may stand for.
_LOOKS_LIKE: dict[str, set[str]] = defaultdict(set)
for _group in (
    "aаα4@ bвβ8ь6 cсς( eеε3€ gɡ96 hн iіι1!| l1| jј kкκ mм nп oоοσ0 pрρ sѕ5$ tтτ7+ uυ vν xхχ yуγ "
    "z2 з3 ч4 б6"
).split():
    for _char in _group:
        _LOOKS_LIKE[_char] |= {
            c
            for c in _group
            if c.isalpha() and not (_char.isalpha() and ord(c) >> 7 == ord(_char) >> 7)
        }
_UNITS = "%‰٪°¢£¥€₹₽₪₴₺₩₫₿"
_UNIT_SIGN, _SPELLING_SIGNS = re.compile(f"[{_UNITS}]"), f"$@+#{_UNITS}"
_SHORTEST_FUZZY_TERM = 6
_WIDEST_GAP_IN_WORD, _WIDEST_GAP_BETWEEN_WORDS = 5, 40


@dataclass(frozen=True)
class _Unit:
    """One folded character of the text."""

    char: str
    readings: frozenset[str]
    index: int
    separates: bool  # It is not a letter or digit, whatever it may stand for.


@dataclass(frozen=True)
class Hit:
    term: str
    start: int
    stop: int


@dataclass
class _Node:
    children: dict[str, "_Node"] = field(default_factory=dict)
    next_word: "_Node | None" = None
    opens_word: bool = False  # Spaces and punctuation may come before its letters.
    term: str | None = None


def letters_of(term: str) -> list[str]:
    """Return the folded words of a term; a term of signs alone is taken as it stands."""
    # A unit is a word of its own, so that "100%" is "100 %" too, but no bare "100".
    folded = _UNIT_SIGN.sub(r" \g<0> ", "".join(map(fold_character, term)))
    return (
        "".join(c if is_word_character(c) or c in _SPELLING_SIGNS else " " for c in folded).split()
        or folded.split()
    )


class TermMatcher:
    """A trie, walked from the start of each word: the cost does not grow with the list."""

    def __init__(self, terms: Iterable[str], fuzzy: bool = False) -> None:
        self._root, self._fuzzy = _Node(), fuzzy
        for term in terms:
            node = self._root
            for index, word in enumerate(letters_of(term)):
                if index:
                    node.next_word = node.next_word or _Node(opens_word=True)
                    node = node.next_word
                for char in word:
                    node = node.children.setdefault(char, _Node())
            node.term = node.term or term

    def find(self, text: str) -> list[Hit]:
        units = _units(text)
        hits = {
            hit
            for start in range(len(units))
            if _is_boundary(units, start)
            for hit in self._walk(units, start)
        }
        # "b a d!" matches with and without its last sign: keep the shortest of each overlap.
        kept: list[Hit] = []
        for hit in sorted(hits, key=lambda hit: (hit.term, hit.stop, -hit.start)):
            if not kept or kept[-1].term != hit.term or hit.start >= kept[-1].stop:
                kept.append(hit)
        return sorted(kept, key=lambda hit: (hit.start, hit.stop, hit.term))

    def _walk(self, units: list[_Unit], start: int) -> Iterator[Hit]:
        # A state: position, node, letters matched, and whether a wrong letter was spent.
        states, seen = [(start, self._root, 0, False)], set()
        while states:
            position, node, length, slipped = states.pop()
            if (key := (position, id(node), slipped)) in seen:
                continue
            seen.add(key)
            if (
                node.term
                and length
                and not (slipped and length < _SHORTEST_FUZZY_TERM)
                and _ends_well(units, start, position, node.term)
            ):
                yield Hit(node.term, units[start].index, units[position - 1].index + 1)
            if node.next_word:
                states.append((position, node.next_word, length, slipped))
            may_slip = self._fuzzy and not slipped
            if may_slip and length:
                states += [(position, child, length + 1, True) for child in node.children.values()]
            for at in _next_letters(units, start, position, node):
                unit = units[at]
                states += [
                    (at + 1, node.children[c], length + 1, slipped)
                    for c in unit.readings
                    if c in node.children
                ]
                if length and at == position and _is_drawn_out(units, at):
                    states.append((at + 1, node, length, slipped))
                if may_slip and (not unit.separates or (length and unit.char == "*")):
                    states += [
                        (at + 1, child, length + 1, True) for child in node.children.values()
                    ]
                    states += [(at + 1, node, length, True)] * bool(length)


def _units(text: str) -> list[_Unit]:
    # A capital I and a small l look alike. Each may be the other where its case is out of place.
    stand_ins = {
        index: "l" if run[0][0] == "I" else "i"
        for run in re.finditer(r"(?<=[a-z])I+|I+(?=[a-z])|(?<=[A-Z]{2})l+|l+(?=[A-Z])", text)
        for index in range(*run.span())
    }
    units = []
    for index, shown in enumerate(text):
        for char in fold_character(shown):
            readings = {char, *_LOOKS_LIKE.get(char, ()), *stand_ins.get(index, "")}
            units.append(_Unit(char, frozenset(readings), index, not is_word_character(char)))
    return units


def _is_boundary(units: list[_Unit], position: int) -> bool:
    if position in (0, len(units)):
        return True
    before, after = units[position - 1], units[position]
    return (
        before.separates or after.separates or is_unspaced(before.char) or is_unspaced(after.char)
    )


def _ends_well(units: list[_Unit], start: int, stop: int, term: str) -> bool:
    matched = [unit.char for unit in units[start:stop] if not unit.char.isspace()]
    is_number = not any(map(str.isalpha, matched)) and any(map(str.isalpha, term))
    return _is_boundary(units, stop) and not is_number


def _next_letters(units: list[_Unit], start: int, position: int, node: _Node) -> Iterator[int]:
    """Yield where the term's next letter may stand: here, or past spaces and punctuation."""
    if position < len(units):
        yield position
    at = position
    widest = _WIDEST_GAP_BETWEEN_WORDS if node.opens_word else _WIDEST_GAP_IN_WORD
    while position > start and at < len(units) and units[at].separates and at - position < widest:
        at += 1
        if at < len(units) and (node.opens_word or _is_split_word(units, position, at)):
            yield at


def _is_split_word(units: list[_Unit], before: int, after: int) -> bool:
    """Whether a gap lies inside one word, as in "s p a m", "s.p.a.m" or "sp-am"."""
    gap = "".join(unit.char for unit in units[before:after]).replace("\n", " ")
    single = _is_boundary(units, before - 1) and _is_boundary(units, after + 1)
    # Only lone letters may be spaced, or "the rapist" and "pen is" would be one word.
    return (
        single
        or (" " not in gap and "'" not in gap)
        or gap == "- "
        or is_unspaced(units[after].char)
    )


def _is_drawn_out(units: list[_Unit], at: int) -> bool:
    """Whether a letter repeats the one before in a run of three, as in "freeee"."""
    same = [
        0 <= i < len(units) and units[i].char == units[at].char for i in (at - 2, at - 1, at + 1)
    ]
    return same[1] and (same[0] or same[2]) and units[at].char.isalpha()
