"""Spells terms from letters that may be misread, or written to slip past a filter.

From each place where a word may begin, a walk follows the text and the index of terms together, so
the cost hardly grows with the list. Disguises are free. Departing from the best reading has a cost,
and the longer the term, the more it may spend: a long one is seldom spelled by chance.
"""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from vidtext.moderation.letters import Letter, is_ideograph, length_of, readings_of
from vidtext.moderation.terms import WILDCARD, TermIndex
from vidtext.text.folding import is_unspaced

_MOST_FOR_A_MATCH, _MORE_FOR_A_DOUBT = 5.0, 2.5
_MOST_COST = _MOST_FOR_A_MATCH + _MORE_FOR_A_DOUBT
_SHORTEST_WITH_SLIP, _SHORTEST_IN_TWO = 6, 6
_WIDEST_GAP_IN_WORD, _WIDEST_GAP_BETWEEN_WORDS = 5, 40
_LONGEST_WORD = 64
# A long list has every way to begin, so two wrong letters in the first few would try most of it.
_STEM, _MOST_COST_IN_STEM = 4, 5.9
_MASKS, _MOST_MASKED = "*•", 3
_SIGNS_FOR_A_LETTER = "_#?.-\ufffd"
# "the rapist" and "casi no" are two words each, while "bit coin" is one.
_FUNCTION_WORDS = frozenset(
    "a i am an as at be by do go he her his if in is it me my no of on or our so the to up us we "
    "and are for not you da de del di e el en es et la le lo o se si su te un y der die das "
    "а в и к о с у я за на не по".split()
)


class Hit(NamedTuple):
    term: str
    start: int
    stop: int
    odds: float  # Against the best reading; 1 where that itself spells the term.
    sure: bool  # If not, the reading is only too doubtful to rule the term out.


class State(NamedTuple):
    position: int
    key: str  # As far as it has been spelled.
    cost: float = 0.0
    slipped: bool = False  # The one free wrong letter is spent.
    masked: int = 0
    splits: tuple[int, ...] = ()  # The letters that follow a space within one of the term's words.


class Walker:
    def __init__(self, index: TermIndex, fuzzy: bool) -> None:
        self._index, self._fuzzy = index, fuzzy

    def walk(
        self, letters: list[Letter], start: int, states: Iterable[State]
    ) -> tuple[list[Hit], set[State]]:
        """Go on from some states. Return the terms found, by letter, and every state reached."""
        hits, waiting, seen = [], list(states), set()
        while waiting:
            if (state := waiting.pop()) in seen:
                continue
            seen.add(state)
            term = self._index.terms.get(state.key)
            if term and (hit := _judge(term, letters, start, state)):
                hits.append(hit)
            waiting += self._steps(letters, start, state, self._index.following(state.key))
        return hits, seen

    def _steps(
        self, letters: list[Letter], start: int, state: State, following: str
    ) -> Iterator[State]:
        position, key, cost, slipped, masked, splits = state
        letter = letters[position]
        if " " in following:
            yield State(position, key + " ", cost, slipped, masked, splits)
        if WILDCARD in following:
            for stop in range(position, min(position + _LONGEST_WORD, len(letters))):
                yield State(stop, key + WILDCARD, cost, slipped, masked, splits)
                if letters[stop].separates or is_unspaced(letters[stop].char) or splits:
                    break
        for replaced, spelling, more in letter.alternatives:
            if cost + more <= _MOST_COST:
                for spelled in self._spelled(key, spelling):
                    yield State(position + replaced, spelled, cost + more, slipped, masked, splits)
        if self._fuzzy or letter.separates or _can_edit(key, cost, letter.edit_cost):
            yield from self._edits(letters, start, state, following)
        if position == len(letters) - 1:
            return
        for char in letter.readings:
            if char in following and char != " ":
                yield State(position + 1, key + char, cost, slipped, masked, splits)
        if not key:
            return
        if letter.char == "l" and "i" in following and not slipped:  # As in "vlagra".
            yield State(position + 1, key + "i", cost, True, masked, splits)
        if position - start < _LONGEST_WORD and _is_drawn_out(letters, position):
            yield State(position + 1, key, cost, slipped, masked, splits)
        if letter.char in _MASKS + _SIGNS_FOR_A_LETTER and key[-1] != " " and not splits:
            yield from self._behind_mask(letters, state, following)
        if letter.separates:
            yield from _past_gap(letters, state, following)

    def _behind_mask(self, letters: list[Letter], state: State, following: str) -> Iterator[State]:
        """Yield the letters that a star may hide, or a lone sign in a word such as "v_agra"."""
        position, key, cost, slipped, masked, _ = state
        if letters[position].char in _MASKS:
            masked += 1
        elif slipped or any(x.separates for x in letters[position + 1 : position + 3]):
            return
        else:
            slipped = True
        if masked <= _MOST_MASKED:
            keys = [key + char for char in following if char.isalpha()]
            for each in self._viable(keys, letters[position + 1], cost):
                yield State(position + 1, each, cost, slipped, masked)

    def _spelled(self, key: str, spelling: str) -> list[str]:
        keys = [key]
        for char in spelling:
            keys = [k + c for k in keys for c in readings_of(char) if c in self._index.following(k)]
        return keys

    def _edits(
        self, letters: list[Letter], start: int, state: State, following: str
    ) -> Iterator[State]:
        """Yield the states after one wrong, missing or extra letter."""
        position, key, cost, slipped, masked, splits = state
        letter, before = letters[position], letters[max(position - 1, start)]
        ends_row = letter.char.isspace()
        price = before.edit_cost if ends_row else letter.edit_cost
        options = []
        if _can_edit(key, cost, price):
            options.append((cost + price, slipped))
        if self._fuzzy and not slipped:
            options.append((cost, True))
        if not options or (splits and not is_lone(letters, position - ends_row)):
            return
        if not key and (is_ideograph(letter.char) or letter.shortest_term):
            return
        for spent, slip in options:
            spelled = [key + char for char in following if char.isalnum()]
            edits = [(position, spelled)] if key or not slip else []
            if not ends_row and (key or not letter.separates):
                edits.append((position + 1, spelled))
            if not letter.separates and (key or not slip):
                edits.append((position + 1, [key]))
            for at, keys in edits:
                for each in self._viable(keys, letters[at], spent):
                    yield State(at, each, spent, slip, masked, splits)

    def _viable(self, keys: list[str], letter: Letter, cost: float) -> list[str]:
        """Most edits lead nowhere. To drop them here is far cheaper than to try each."""
        if letter.alternatives or (keys and _can_edit(keys[0], cost, letter.edit_cost)):
            return keys
        following, terms = self._index.following, self._index.terms
        wanted = {*letter.readings, " ", WILDCARD}
        if letter.shortest_term < math.inf:
            return [key for key in keys if key in terms or following(key)]
        return [key for key in keys if not wanted.isdisjoint(following(key))]


def _can_edit(key: str, cost: float, price: float) -> bool:
    return cost + price <= (_MOST_COST_IN_STEM if cost and len(key) < _STEM else _MOST_COST)


def _past_gap(letters: list[Letter], state: State, following: str) -> Iterator[State]:
    """Yield the states beyond spaces and punctuation, as in "s p a m", "s.p.a.m" or "sp-am"."""
    position, key, cost, slipped, masked, splits = state
    opens_word, gap = key[-1] == " ", ""
    widest = _WIDEST_GAP_BETWEEN_WORDS if opens_word else _WIDEST_GAP_IN_WORD
    for at in range(position + 1, min(position + widest + 1, len(letters) - 1)):
        letter = letters[at]
        gap += letters[at - 1].char.replace("\n", " ")
        joined = (" " not in gap and "'" not in gap) or gap == "- " or is_unspaced(letter.char)
        now = splits if joined or opens_word else (*splits, at)
        if masked and not opens_word:
            return
        if now and cost and not is_lone(letters, position - 1):
            return  # With both a guess and a split, ordinary words would spell too many terms.
        if not letter.separates:
            yield State(at, key, cost, slipped, masked, now)
            return
        for char in letter.readings:  # A sign may be the next letter, as in "c a $ h".
            if char in following and char != " ":
                yield State(at + 1, key + char, cost, slipped, masked, now)


def _judge(term: str, letters: list[Letter], start: int, state: State) -> Hit | None:
    """Decide whether a walk that has spelled a term has found it."""
    stop, key = state.position, state.key
    length = length_of(key)
    if stop == start or length < max(letters[start].shortest_term, letters[stop].shortest_term):
        return None
    shown = "".join(letter.char for letter in letters[start:stop])
    is_footnote = state.masked == 1 and shown[-1] in _MASKS  # As in "free spin*".
    if (
        shown[-1].isspace()
        or (state.slipped and shown[-1] in _SIGNS_FOR_A_LETTER)
        or ((state.slipped or is_footnote) and length < _SHORTEST_WITH_SLIP)
        or (is_footnote and key[-1] == "s")
        or (state.masked and (length < 3 or state.masked > 0.6 * length))
        or (any(map(str.isalpha, key)) and not any(map(str.isalpha, shown)))  # A number.
        or (state.splits and not _is_one_word(letters, start, state, length))
    ):
        return None
    budget = min(max(length - 2, 0), _MOST_FOR_A_MATCH)
    if state.cost > budget + _MORE_FOR_A_DOUBT:
        return None
    odds = math.exp(-state.cost) / (1 + state.slipped + state.masked)
    return Hit(term, start, stop, odds, state.cost <= budget)


def _is_one_word(letters: list[Letter], start: int, state: State, length: float) -> bool:
    """Whether the pieces between spaces are letter spacing, or words in their own right."""
    if letters[start].shortest_term or letters[state.position].shortest_term:
        return False
    pieces = [
        "".join(x.char for x in letters[first:stop]).strip(" \n.,'")
        for first, stop in pairwise((start, *state.splits, state.position))
    ]
    if all(len(unicodedata.normalize("NFC", piece)) == 1 for piece in pieces):
        return True
    if state.cost or any(
        letters[at - 1].char == "'" or letters[at - 2].char in ".,!?:;" for at in state.splits
    ):
        return False
    breaks = (start, *state.splits, state.position + 1)
    if length > 3 and all(letters[at - 1].char == "\n" for at in breaks):
        return True  # Each piece has a row to itself.
    words = sum(piece in _FUNCTION_WORDS for piece in pieces)
    if len(pieces) == 2:
        return length >= _SHORTEST_IN_TWO and not words and all(p[:1].isalpha() for p in pieces)
    # The shorter the pieces, the more of them are words by chance.
    most_words = len(pieces) - 1 if length <= 2 * len(pieces) else len(pieces) // 3
    return length > 3 and words <= most_words


def is_lone(letters: list[Letter], at: int) -> bool:
    return not letters[at].shortest_term and not letters[at + 1].shortest_term


def _is_drawn_out(letters: list[Letter], at: int) -> bool:
    """Whether a letter repeats the one before in a run of three, as in "freeee"."""
    char = letters[at].char
    return (
        letters[at - 1].char == char
        and char in (letters[at - 2].char, letters[at + 1].char)
        and char.isalpha()
    )
