"""Matches a policy against lines, and gives each match its time, place and confidence."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from vidtext.moderation.letters import Reading
from vidtext.moderation.policy import Policy
from vidtext.results import Box, Doubt, Finding, Line, Word, enclosing

_GARBLED = 0.25  # Below this confidence, a word may be anything.
_SHORTEST_GARBLED = 4
_NARROWEST_SPACE = 0.33  # In letter widths. A true one is about twice as wide.


@dataclass(frozen=True)
class Placed:
    """A match in a passage."""

    finding: Finding
    odds: float  # Against the best reading.
    sure: bool
    owners: list[int]  # The line of each of its words.
    onwards: str  # The text from it to the end of its row.

    def doubt(self) -> Doubt:
        found = self.finding
        return Doubt(found.start, found.end, found.box, text=found.text, rule=found.rule)


def matches_in(policy: Policy, passage: Sequence[Line], focus: int) -> Iterator[Placed]:
    """Yield each match. Only in the line `focus` may a word be other than the recognizer offers."""
    words = [(owner.id, word) for owner in passage for word in owner.words]
    texts = [
        word.text + ("\n" if index == len(owner.words) else " ")
        for owner in passage
        for index, word in enumerate(owner.words, 1)
    ]
    text, starts = "".join(texts), [0, *accumulate(map(len, texts))]
    cramped = [is_cramped for owner in passage for is_cramped in _cramped(owner)]
    readings = [
        Reading(at, at + len(word.text), word.confidence, word.alternatives, owner == focus, tight)
        for (owner, word), at, tight in zip(words, starts, cramped, strict=False)
        if owner == focus or word.alternatives or tight
    ]
    for match in policy.matches(text, readings):
        hit = words[bisect_right(starts, match.start) - 1 : bisect_left(starts, match.stop)]
        start, end, box, confidence = extent([word for _, word in hit])
        finding = Finding(
            match.kind,
            str(match.rule),
            text[match.start : match.stop].replace("\n", " "),
            start,
            end,
            box,
            round(confidence * match.odds, 3),
            category=getattr(match.rule, "category", None),
            severity=getattr(match.rule, "severity", None),
        )
        onwards = text[match.start : text.index("\n", match.stop - 1)]
        yield Placed(finding, match.odds, match.sure, [owner for owner, _ in hit], onwards)


def _cramped(line: Line) -> Iterator[bool]:
    """Yield for each word whether it nearly touches the one before."""
    narrowest = _NARROWEST_SPACE * (line.box[2] - line.box[0]) / max(len(line.text), 1)
    is_level = abs(line.angle) < 3 and not line.path
    for before, word in pairwise((None, *line.words)):
        yield bool(before and word and is_level and abs(word.box[0] - before.box[2]) < narrowest)


def in_last_value(policy: Policy, counter: Line) -> Iterator[Finding]:
    """Yield what a clock or counter has come to show, which its words do not hold."""
    place = counter.start, counter.end, counter.confidence, counter.box
    if words := [Word(text, *place) for text in (counter.last_text or "").split()]:
        found = (m.finding for m in matches_in(policy, [line_of(words, 0)], 0) if m.sure)
        yield from (finding for finding in found if finding.text not in counter.text)


def garbled(line: Line, fewest_letters: int) -> Iterator[Doubt]:
    """Yield the words that are so doubtful that no rule at all can be ruled out."""
    for word in line.words:
        # The longer a word, the likelier it has some letter wrong, though most are right.
        letters = sum(map(str.isalnum, word.text))
        is_long = letters >= max(_SHORTEST_GARBLED, fewest_letters)
        if is_long and word.confidence < _GARBLED ** max(letters / 8, 1):
            yield Doubt(word.start, word.end, word.box, text=word.text)


def extent(words: Sequence[Word]) -> tuple[float, float, Box, float]:
    """Return when and where some words are shown, and the least confidence among them."""
    start, end = min(word.start for word in words), max(word.end for word in words)
    return start, end, enclosing(w.box for w in words), min(w.confidence for w in words)


def line_of(words: Iterable[Word], line_id: int) -> Line:
    """Make a line of words that the transcript does not hold."""
    words = tuple(words)
    start, end, box, confidence = extent(words)
    text = " ".join(word.text for word in words)
    return Line(line_id, text, start, end, confidence, "other", box, words)
