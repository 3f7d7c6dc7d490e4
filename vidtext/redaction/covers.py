"""Decides what to hide, and gives the boxes that hide it at each moment."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from vidtext.assembly.passages import is_column
from vidtext.media.losses import is_absence
from vidtext.results import WHOLE_PICTURE, Box, Finding, Line, Unread, Word, contains, enclosing
from vidtext.transcript import Transcript

_MARGIN = 0.2  # Of a row's height: outlines, shadows and accents reach beyond its box.
_END_MARGIN = 0.4  # Likewise, at its ends, where a mark of punctuation may have been missed.
# A line is covered before and after its time, for the faint frames of a fade: by a share of its
# duration, so that a flash is not drawn out, and by at most so many seconds.
_FADE_SHARE, _LONGEST_FADE = 0.15, 0.3
_LONGEST_ENTRY = 2.0  # Seconds that a moving row may take to come wholly into view.
_MOTION_SLACK = 0.04  # Seconds. Text that moves in whole pixels or jerks is a little off its path.
_QR_SLACK = 0.4  # Seconds between looks for a code.
_ROUNDING = 0.001  # Seconds: a transcript's times are rounded, and a frame's are not.

Text = Line | Word | Unread


@dataclass(frozen=True)
class Cover:
    text: Text
    start: float
    end: float
    margins: tuple[float, float]  # Across and down, as fractions of the picture.

    def box_at(self, time: float) -> Box:
        left, top, right, bottom = enclosing(
            self.text.box_at(time + slack) for slack in (-_MOTION_SLACK, 0, _MOTION_SLACK)
        )
        across, down = self.margins
        edges = np.array([left - across, top - down, right + across, bottom + down])
        if self.text.path:  # A path is least exact where the picture's edge cuts the text.
            border = np.array(WHOLE_PICTURE)
            edges = np.where(abs(edges - border) < 3 * np.array(self.margins * 2), border, edges)
        left, top, right, bottom = edges.tolist()
        return left, top, right, bottom


def covers_of(transcript: Transcript, texts: Iterable[Text]) -> list[Cover]:
    size = transcript.source.width, transcript.source.height
    return [cover for text in texts for cover in _covers_for(text, size)]


def unseen_covers(transcript: Transcript) -> Iterator[Cover]:
    """What went unseen is covered whole, since it may hold anything."""
    stopped = transcript.source.duration - _ROUNDING
    for problem in transcript.problems:
        if not is_absence(problem):
            # Where reading broke off, cover all the rest: a file may be longer than it declares.
            end = math.inf if problem.end is None or problem.start >= stopped else problem.end
            yield Cover(Unread(problem.start, end, WHOLE_PICTURE), problem.start, end, (0, 0))


def matched(transcript: Transcript, match: Finding | Unread) -> list[Text]:
    """The words that a finding or a doubt is made of, which know their paths as it does not."""
    if isinstance(match, Finding) and match.view == "QR code":
        return [Unread(match.start - _QR_SLACK, match.end + _QR_SLACK, match.box)]
    owners: list[Line | Unread] = [*transcript.lines, *transcript.unread]
    near = [owner for owner in owners if owner.start <= match.end and match.start <= owner.end]
    words: list[Text] = [
        _place_of(word, owner) for owner in near for word in owner.words if _is_within(word, match)
    ]
    return words or [Unread(match.start, match.end, match.box)]


def _place_of(word: Word, owner: Line | Unread) -> Text:
    """Return what to cover so that a word never shows."""
    if owner.path:
        return word if word.path else owner
    # A word that is typed has shown its first letters before its own start.
    return replace(word, start=owner.start, end=owner.end)


def _is_within(word: Word, match: Finding | Unread) -> bool:
    return match.start <= word.start and word.end <= match.end and contains(match.box, word.box)


def _covers_for(text: Text, size: tuple[int, int]) -> Iterator[Cover]:
    slanted = isinstance(text, Line) and 5 < text.angle % 90 < 85
    if isinstance(text, Line) and slanted and all(w.path or not text.path for w in text.words):
        for word in text.words:  # The box around the whole row would be mostly picture.
            yield from _covers_for(_place_of(word, text), size)
        return
    boxes = np.array([text.box, *(point.box for point in text.path)])
    width, height = ((boxes[:, 2:] - boxes[:, :2]) * size).max(0).tolist()
    # A short word is narrower than its row is high; only a far narrower box is an upright row.
    upright = height > 3 * width or (isinstance(text, Line) and is_column(text))
    row = width if upright else height
    across, down = (_MARGIN, _END_MARGIN) if upright else (_END_MARGIN, _MARGIN)
    slack = min(_FADE_SHARE * (text.end - text.start), _LONGEST_FADE)
    slack = max(slack, _entry_time(text, row, size))
    margins = (across * row + 1) / size[0], (down * row + 1) / size[1]
    yield Cover(text, text.start - slack, text.end + slack, margins)


def _entry_time(text: Text, row: float, size: tuple[int, int]) -> float:
    """Scrolling text shows in part before it is first read, and after it is last read."""
    if not text.path:
        return 0.0
    first, last = text.path[0], text.path[-1]
    distance = np.abs(np.subtract(last.box, first.box) * (size * 2)).max()
    if distance < 2 * row:
        return 0.0
    return min(1.5 * row * (last.time - first.time) / float(distance), _LONGEST_ENTRY)
