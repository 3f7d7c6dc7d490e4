"""Turns a track's words into the lines and unread regions that are reported."""

import math
from statistics import fmean

import numpy as np

from vidtext.assembly.spellings import other_spellings
from vidtext.geometry import Rect
from vidtext.results import Line, Unread, Waypoint, Word
from vidtext.text.scripts import Script, script_of_text
from vidtext.text.words import logical_words
from vidtext.tracking import ticker
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import is_legible
from vidtext.tracking.votes import Slot

_MOST_WAYPOINTS = 64
_LONGEST_DISSOLVE = 0.4  # Seconds.


def build(
    track: Track, slots: list[Slot], line_id: int, prefer: Script
) -> tuple[Line | None, list[Unread]]:
    """Describe some of a track's words; the illegible among them come back as unread."""
    slots = [slot for slot in slots if slot.missed < slot.seen or slot.word.confidence > 0.95]
    slots = [slot for slot in slots if not _lingered(track, slot)]
    start, end, cut_off = track.start, track.end, False
    if slots and ticker.is_ticker(track):
        slots = [ticker.timed(track, slot) for slot in slots if not ticker.is_separator(slot)]
        start, end = (
            min((s.start for s in slots), default=start),
            max((s.end or end for s in slots), default=end),
        )
        cut_off = True
    shown: list[Slot] = []
    hidden: list[Slot] = []
    for slot in slots:
        fragment = cut_off and slot.clipped and _never_whole(track, slot)
        (shown if is_legible(slot.word) and not fragment else hidden).append(slot)
    unread = [
        unread_region(track, [slot])
        for slot in hidden
        if len(slot.word.symbols) > 1 or not slot.word.confidence
    ]
    if not shown:
        return None, unread
    words = _words(track, shown, start, end, prefer)
    line = Line(
        id=line_id,
        text=" ".join(word.text for word in words),
        start=round(start, 3),
        end=round(end, 3),
        confidence=round(fmean(word.confidence for word in words), 3),
        role="other",
        box=_rect(track, shown, (start + end) / 2).fractions(track.size),
        words=words,
        angle=round(-math.degrees(track.angle), 1) + 0.0,
        path=_waypoints(track, shown, start, end),
        last_text=track.counts_to
        and " ".join(text for text, _ in logical_words(track.counts_to.split(), prefer)),
    )
    return line, unread


def unread_region(track: Track, slots: list[Slot]) -> Unread:
    start, end = _times(slots, track.start, track.end)
    box = _rect(track, slots, (start + end) / 2).fractions(track.size)
    return Unread(start, end, box, _words(track, slots, start, end, Script.LATIN))


def _words(
    track: Track, slots: list[Slot], start: float, end: float, prefer: Script
) -> tuple[Word, ...]:
    words = []
    verbatim = any(slot.word.verbatim for slot in slots)
    for text, indices in logical_words([slot.word.symbols for slot in slots], prefer, verbatim):
        own = [slots[index] for index in indices]
        first, last = _times(own, start, end)
        box = _rect(track, own, (first + last) / 2).fractions(track.size)
        script = script_of_text(text)
        spelled = [
            (
                " ".join(part for part, _ in logical_words(symbols.split(), script, verbatim)),
                round(p, 3),
            )
            for symbols, p in (other_spellings(own[0].word.characters) if len(own) == 1 else ())
        ]
        confidence = round(min(slot.word.confidence for slot in own), 3)
        words.append(Word(text, first, last, confidence, box, tuple(spelled)))
    return tuple(words)


def _times(slots: list[Slot], start: float, end: float) -> tuple[float, float]:
    first = min(max(min(slot.start for slot in slots), start), end)
    last = max(end if slot.end is None else slot.end for slot in slots)
    return round(first, 3), round(min(max(last, first), end), 3)


def _lingered(track: Track, slot: Slot) -> bool:
    """Whether a word is left over from the line before, which dissolved into this one."""
    gone_soon = slot.end is not None and slot.end - track.start < _LONGEST_DISSOLVE
    return (gone_soon or slot.missed >= slot.seen) and slot.word.symbols in track.words_before


def _never_whole(track: Track, slot: Slot) -> bool:
    """Whether a word stayed at an end of the ticker's window whenever it was read."""
    (left, right), (start, stop) = track.window.spans(0)[0], slot.span(0)
    offsets, margin = (track.path[0][1], 0, track.read_offset[0]), 0.4 * slot.word.rect.height
    low, high = min(offsets[1:]), max(offsets[1:])
    return start + high < left + margin or stop + low > right - margin


def _rect(track: Track, slots: list[Slot], time: float) -> Rect:
    times, xs, ys = np.array(track.path).T
    return Rect.around((slot.word.rect for slot in slots), track.angle).moved(
        float(np.interp(time, times, xs)), float(np.interp(time, times, ys))
    )


def _waypoints(track: Track, slots: list[Slot], start: float, end: float) -> tuple[Waypoint, ...]:
    if track.travel < track.read_rect.height or len(track.path) < 3:
        return ()
    times = np.linspace(
        start, end, min(max(round(2 * (end - start)) + 1, 3), _MOST_WAYPOINTS)
    ).tolist()
    return tuple(
        Waypoint(round(time, 3), _rect(track, slots, time).fractions(track.size)) for time in times
    )
