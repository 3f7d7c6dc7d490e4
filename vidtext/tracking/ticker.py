"""Cuts the words that a ticker has shown into sentences, and times each word."""

import re
from dataclasses import replace

import numpy as np

from vidtext.geometry import shared
from vidtext.tracking.track import Track
from vidtext.tracking.votes import Slot

_LONGEST_FLIGHT = 0.7  # Seconds in which a title may fly in or out; a ticker moves for longer.
_LONGEST_LINE = 200
_SEPARATING_GAP = 1.2  # In row heights: room for a logo or bullet.
_SEPARATOR = re.compile(r"[•|*+/<>=~—]+|--+")
_SENTENCE_END = re.compile(r"[.!?؟।]['\")»]?$")
_ABBREVIATION = re.compile(r"(\w\.)+|[A-Z][a-z]\.|Mrs\.|Prof\.|vs\.")


def is_ticker(track: Track) -> bool:
    """Whether a row has travelled far along itself, always the same way."""
    if len(track.path) < 3 or track.path[-1][0] - track.path[0][0] < _LONGEST_FLIGHT:
        return False
    times, xs, ys = np.array(track.path).T
    far = np.ptp(xs) > 6 * track.read_rect.height and np.ptp(ys) < 0.08 * np.ptp(xs)
    far = far and np.diff(times)[np.diff(xs) != 0].sum() >= _LONGEST_FLIGHT
    return bool(far and not track.angle and abs(xs[-1] - xs[0]) > 0.85 * np.abs(np.diff(xs)).sum())


def sentences(track: Track) -> list[list[Slot]]:
    """Return the slots in groups, first out first. Only the last group may be unfinished."""
    leftwards = track.path[-1][1] < track.path[0][1]
    slots = track.slots if leftwards else track.slots[::-1]
    groups: list[list[Slot]] = [[]]
    for slot, following in zip(slots, [*slots[1:], None], strict=True):
        groups[-1].append(slot)
        if following is None:
            break
        text = slot.word.symbols if leftwards else slot.word.symbols[::-1]
        length = sum(len(s.word.symbols) + 1 for s in groups[-1]) + len(following.word.symbols)
        stops = _SENTENCE_END.search(text) and not _ABBREVIATION.fullmatch(text)
        stops = stops and not following.word.symbols[0].islower()
        apart = -shared(slot.span(0), following.span(0)) > _SEPARATING_GAP * track.read_rect.height
        if stops or apart or is_separator(slot) or length > _LONGEST_LINE:
            groups.append([])
    return [group if leftwards else group[::-1] for group in groups]


def is_separator(slot: Slot) -> bool:
    return bool(_SEPARATOR.fullmatch(slot.word.symbols))


def has_left(track: Track, slots: list[Slot]) -> bool:
    window = track.window.spans(0)[0]
    spans = [slot.word.rect.moved(*track.offset).spans(0)[0] for slot in slots]
    return all(stop < window[0] for _, stop in spans) or all(
        start > window[1] for start, _ in spans
    )


def timed(track: Track, slot: Slot) -> Slot:
    """Give a word the times at which it entered and left the part of the screen that shows it."""
    times, xs, _ = np.array(track.path).T
    (left, right), (start, stop) = track.window.spans(0)[0], slot.span(0)
    sign = 1 if xs[-1] > xs[0] else -1
    enters, leaves = sorted(
        np.interp(
            [sign * (left - stop), sign * (right - start)], np.maximum.accumulate(sign * xs), times
        ).tolist()
    )
    return replace(
        slot,
        start=track.start if enters <= times[0] else enters,
        end=track.end if leaves >= times[-1] else leaves,
    )
