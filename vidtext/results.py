"""What vidtext reports. Times are the seconds that a player shows; `end` is exclusive."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the picture as displayed."""

WHOLE_PICTURE: Box = (0.0, 0.0, 1.0, 1.0)

FindingKind = Literal["term", "url", "email", "phone", "handle", "cashtag", "wallet", "classifier"]

Role = Literal["subtitle", "watermark", "scrolling", "scene", "other"]


def enclosing(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def contains(outer: Box, inner: Box) -> bool:
    return enclosing([outer, inner]) == outer


@dataclass(frozen=True)
class Waypoint:
    """Where a moving line or word was at one time."""

    time: float
    box: Box


class _Moving:
    box: Box
    path: tuple[Waypoint, ...]

    def box_at(self, time: float) -> Box:
        """Return where it is at a time. Beyond its path, it keeps its mean speed."""
        if not self.path:
            return self.box
        index = bisect_left(self.path, time, key=lambda point: point.time)
        before, after = (
            self.path[index - 1 : index + 1]
            if 0 < index < len(self.path)
            else (self.path[0], self.path[-1])
        )
        share = (time - before.time) / ((after.time - before.time) or 1)
        left, top, right, bottom = (
            a + share * (b - a) for a, b in zip(before.box, after.box, strict=True)
        )
        return left, top, right, bottom


@dataclass(frozen=True)
class Word(_Moving):
    text: str
    start: float
    end: float
    confidence: float
    box: Box
    # Other spellings with their probabilities, likeliest first; none for a sure word.
    alternatives: tuple[tuple[str, float], ...] = ()
    path: tuple[Waypoint, ...] = ()


@dataclass(frozen=True)
class Line(_Moving):
    """One visual row for one continuous appearance, in logical order and NFC."""

    id: int
    text: str
    start: float
    end: float
    confidence: float
    role: Role
    box: Box
    words: tuple[Word, ...]
    angle: float = 0.0  # Degrees, anticlockwise.
    path: tuple[Waypoint, ...] = ()
    last_text: str | None = None  # Where a clock or counter stopped; `text` is where it began.
    italic: bool = False
    colour: str | None = None  # Of the letters, as "#rrggbb".


@dataclass(frozen=True)
class Unread(_Moving):
    """Text that was found but could not be read."""

    start: float
    end: float
    box: Box
    # The best guess, for policy checks. It is never stored or printed.
    words: tuple[Word, ...] = field(default=(), compare=False, repr=False)
    path: tuple[Waypoint, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Doubt(Unread):
    """Text that was read, but too doubtfully to rule out a policy's term."""

    text: str = ""
    rule: str | None = None  # The nearest term, if any is near.


@dataclass(frozen=True)
class Problem:
    """A part of the input that went unseen. `end` is None when it runs to the unknown end."""

    reason: str
    start: float
    end: float | None = None


@dataclass(frozen=True)
class SourceInfo:
    name: str
    duration: float
    width: int
    height: int
    start: float = 0.0  # Where reading began, if not at the beginning.
    end: float | None = None  # Where reading was told to stop.
    region: Box = WHOLE_PICTURE  # The part of the picture that was read.


@dataclass(frozen=True)
class Stats:
    frames: int = 0
    frames_selected: int = 0
    frames_detected: int = 0
    crops_read: int = 0


@dataclass(frozen=True)
class Recognition:
    """The reading of one crop. `unread` is true when it holds a script that vidtext cannot read."""

    text: str
    confidence: float
    unread: bool = False


@dataclass(frozen=True)
class Finding:
    """A place where a policy's rule matched."""

    kind: FindingKind
    rule: str
    text: str
    start: float
    end: float
    box: Box
    confidence: float
    view: str = "main"  # Or the hidden part of the file in which it was found.
    evidence: str | None = None  # The path of a picture of the frame.
    category: str | None = None  # These two are the term's, from its file.
    severity: str | None = None
    score: float | None = None  # A classifier's, for the label in `rule`.


@dataclass(frozen=True)
class Event:
    """One step of a transcript in the making. The field that `kind` concerns is set."""

    kind: Literal["appeared", "ended", "unread", "gap", "finding"]
    line: Line | None = None
    unread: Unread | None = None
    gap: Problem | None = None
    finding: Finding | None = None
    time: float | None = None  # For a live stream: seconds since the epoch.


@dataclass(frozen=True)
class Draft(Event):
    """For policy checks alone, never for callers: a line that is still up has changed its words.

    It may come before the line's `appeared`. With no line, it only says that time has passed.
    """

    now: float = 0.0
