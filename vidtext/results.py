"""What vidtext reports. Times are seconds from the first frame shown; `end` is exclusive."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the picture as displayed."""

Role = Literal["subtitle", "watermark", "scrolling", "other"]


def enclosing(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


@dataclass(frozen=True)
class Word:
    text: str
    start: float
    end: float
    confidence: float
    box: Box


@dataclass(frozen=True)
class Waypoint:
    """Where a moving line was at one time."""

    time: float
    box: Box


@dataclass(frozen=True)
class Line:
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


@dataclass(frozen=True)
class Unread:
    """Text that was found but could not be read."""

    start: float
    end: float
    box: Box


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

    kind: Literal["term", "url", "email", "phone", "handle"]
    rule: str
    text: str
    start: float
    end: float
    box: Box
    confidence: float
    view: str = "main"  # Or the hidden part of the file in which it was found.
    evidence: str | None = None  # The path of a picture of the frame.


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
