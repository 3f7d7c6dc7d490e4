"""Turns a track's characters into the lines and unread regions that are reported."""

import cmath
import math
from statistics import fmean

import numpy as np

from vidtext.assembly import ticker
from vidtext.assembly.spellings import other_spellings
from vidtext.geometry import corners_of
from vidtext.recognition.read import SURE
from vidtext.results import Box, Line, Unread, Waypoint, Word
from vidtext.text.alphabet import UNKNOWN
from vidtext.text.scripts import Script, script_of_text
from vidtext.text.words import logical_words
from vidtext.tracking import votes
from vidtext.tracking.differences import STRAY_MARKS
from vidtext.tracking.parameters import BRIEF, LEGIBLE_BETWEEN, WORD_PAUSE
from vidtext.tracking.track import Track
from vidtext.tracking.votes import Character, Characters

_PATH_TOLERANCE = 0.12  # In row heights.
_LEAST_MOVE = 0.3
_PATH_STEP = 0.1  # Seconds.

Words = list[list[Character]]


def build(track: Track, characters: Characters, prefer: Script) -> tuple[Line | None, list[Unread]]:
    """Describe some of a track's characters; the illegible words among them come back as unread."""
    if not characters:
        return None, []
    start, end, is_ticker = track.start, track.end, track.is_ticker
    if is_ticker:
        characters = ticker.timed(track, characters)
        start, end = min(c.start for c in characters), max(c.end or end for c in characters)
    shown: Words = []
    hidden: Words = []
    row = votes.readable_words(characters)
    legible = [False, *map(votes.is_legible, row), False]
    for before, word, is_legible, after in zip(
        legible, row, legible[1:], legible[2:], strict=False
    ):
        cut_off = is_ticker and any(c.clipped for c in word)
        # Between two legible words it is surely text, and a gap would mislead more than a guess.
        is_legible = is_legible or (before and after and votes.is_legible(word, LEGIBLE_BETWEEN))
        if is_legible and not cut_off:
            shown.append(word)
        elif len(word) > 1 or word[0].text == UNKNOWN:  # A doubtful mark is likely background.
            touches = bool(hidden) and word[0].left - hidden[-1][-1].right < 0.1 * word[0].height
            hidden.append(hidden.pop() + word if touches else word)
    if len(shown) > 1 and not is_ticker and _is_late_mark(shown[-1], shown[-2][-1].start):
        shown.pop()
    unread = [unread_region(track, word) for word in hidden]
    if not shown:
        return None, unread
    words = _described(track, shown, start, end, prefer)
    flat = [c for word in shown for c in word]
    # A line that grows is placed where it stands once it is whole.
    middle = max((start + end) / 2, *(word.start * (not is_ticker) for word in words))
    italic, colour = track.style
    box, path = _box(track, flat, middle), _path(track, flat, start, end)
    if track.last_text:
        box = _widened(track, box)
        path = tuple(Waypoint(point.time, _widened(track, point.box)) for point in path)
    line = Line(
        id=-1,
        text=" ".join(word.text for word in words),
        start=round(start, 3),
        end=round(end, 3),
        confidence=round(fmean(word.confidence for word in words), 3),
        role="scene" if track.is_scene_text else "other",
        box=box,
        words=words,
        angle=round(-math.degrees(cmath.phase(track.pose_at(middle).turn)), 1) + 0.0,
        path=path,
        last_text=track.last_text and _logical(track.last_text, prefer),
        italic=italic,
        colour=colour,
    )
    return line, unread


def unread_region(track: Track, characters: Characters) -> Unread:
    start, end = _times(characters, track.start, track.end)
    guess = _described(track, votes.words(characters), start, end, Script.LATIN)
    box = _box(track, characters, (start + end) / 2)
    return Unread(start, end, box, guess, path=_path(track, characters, start, end))


def _widened(counter: Track, box: Box) -> Box:
    """A counter's later values may be wider."""
    left, right = (round(min(max(x / counter.size[0], 0), 1), 4) for x in counter.window)
    return min(left, box[0]), box[1], max(right, box[2]), box[3]


def _is_late_mark(word: Characters, after: float) -> bool:
    """Whether a rule or a ticker's tail has come up beside the line, and passed for more of it."""
    pause = min(c.start for c in word) - after
    if all(c.text in STRAY_MARKS for c in word):
        return pause > BRIEF
    return pause > WORD_PAUSE and len(word) <= 2 and any(c.probability < SURE for c in word)


def _logical(symbols: str, prefer: Script) -> str:
    return " ".join(text for text, _ in logical_words(symbols.split(), prefer))


def _described(
    track: Track, shown: Words, start: float, end: float, prefer: Script
) -> tuple[Word, ...]:
    words = []
    visual = ["".join(c.text for c in word) for word in shown]
    verbatim = [any(c.verbatim for c in word) for word in shown]
    times = [_times(word, start, end) for word in shown]
    earliest = min(first for first, _ in times)
    for text, indices in logical_words(visual, prefer, verbatim):
        own = [c for index in indices for c in shown[index]]
        first, last = min(times[i][0] for i in indices), max(times[i][1] for i in indices)
        first = round(start, 3) if first == earliest else first
        script = script_of_text(text)
        others = other_spellings(own) if len(indices) == 1 else []
        words.append(
            Word(
                text=text,
                start=first,
                end=last,
                confidence=round(min(c.probability * (c.text != UNKNOWN) for c in own), 3),
                box=_box(track, own, (first + last) / 2),
                alternatives=tuple((_logical(s, script), round(p, 3)) for s, p in others),
                path=_path(track, own, first, last),
            )
        )
    return tuple(words)


def _times(characters: Characters, start: float, end: float) -> tuple[float, float]:
    # A thin letter may seem to have been there before its word was.
    starts = sorted(c.start for c in characters)
    first = starts[0] if characters[0].end is not None else starts[len(starts) // 4]
    first = min(max(first, start), end)
    last = max(end if c.end is None else c.end for c in characters)
    return round(first, 3), round(min(max(last, first), end), 3)


def _box(track: Track, characters: Characters, time: float) -> Box:
    return track.pose_at(time).place(votes.extent(characters)).fractions(track.size)


def _path(track: Track, characters: Characters, start: float, end: float) -> tuple[Waypoint, ...]:
    """Return waypoints between which the box moves in straight lines; none if it stands still."""
    if len(track.path) < 2:
        return ()
    known = np.array([time for time, _ in track.path])
    poses = np.array([pose for _, pose in track.path], complex)
    # A box also bends where it meets the picture's edge, which may be between two poses.
    evenly = np.linspace(start, end, min(round((end - start) / _PATH_STEP), 600) + 2)
    times = np.union1d(known[(known > start) & (known < end)], evenly)
    turns, shifts = (np.interp(times, known, column) for column in poses.T)
    rect = votes.extent(characters)
    offsets = np.array([-1 - 1j, -1 + 1j, 1 - 1j, 1 + 1j]) / 2
    corners = rect.centre + offsets.real * rect.length + 1j * offsets.imag * rect.height
    points = turns[:, None] * corners + shifts[:, None]
    xs, ys = points.real.clip(0, track.size[0]), points.imag.clip(0, track.size[1])
    boxes = np.stack([xs.min(1), ys.min(1), xs.max(1), ys.max(1)], 1)
    if np.ptp(boxes, axis=0).max() < _LEAST_MOVE * track.height:
        return ()
    fractions = (boxes / (track.size * 2)).round(4).tolist()
    return tuple(
        Waypoint(round(float(times[index]), 3), tuple(fractions[index]))
        for index in corners_of(times, boxes, _PATH_TOLERANCE * track.height)
    )
