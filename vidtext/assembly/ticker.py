"""Cuts the characters that a ticker has shown into sentences, and times each."""

import re

import numpy as np

from vidtext.tracking import votes
from vidtext.tracking.track import Track
from vidtext.tracking.votes import Character, Characters, is_unspaced

_LONGEST_LINE = 200
_SEPARATING_GAP = 1.2  # In row heights: room for a logo or bullet.
_SEPARATOR = re.compile(r"[•|*+/<>=~—]+|--+")
_SENTENCE_END = re.compile(r"[.!?؟।。！？]['\")»」』]?$")
_ABBREVIATION = re.compile(r"(\w\.)+|[A-Z][a-z]\.|Mrs\.|Prof\.|vs\.")


def sentences(track: Track) -> list[list[Character]]:
    """Return the characters in groups, first out first. Only the last may be unfinished."""
    order = 1 if track.displacement.real < 0 else -1
    units = _units(track.text.characters)[::order]
    groups: list[list[list[Character]]] = [[]]
    length = 0
    for unit, following in zip(units, [*units[1:], None], strict=True):
        text = votes.spelled(unit)[::order]
        if separator := _SEPARATOR.fullmatch(text):
            unit = []
        groups[-1].append(unit)
        length += len(unit) + 1
        if following is None:
            break
        stops = _SENTENCE_END.search(text) and not _ABBREVIATION.fullmatch(text)
        left, right = (unit or following, following)[::order]
        apart = right[0].left - left[-1].right > _SEPARATING_GAP * track.text.rect.height
        if (
            (stops and not following[0].text.islower())
            or apart
            or separator
            or length + len(following) > _LONGEST_LINE
        ):
            groups.append([])
            length = 0
    joined = [[c for unit in group[::order] for c in unit] for group in groups]
    return [group for group in joined[:-1] if group] + joined[-1:]


def _units(characters: Characters) -> list[list[Character]]:
    """The pieces between which a line may end: words, or the characters of an unspaced script."""
    units: list[list[Character]] = []
    for c in characters:
        if not units or c.space > 0 or (is_unspaced(c.text) and c.text.isalpha()):
            units.append([])
        units[-1].append(c)
    return units


def has_left(track: Track, characters: Characters) -> bool:
    """Whether they were out of sight when last read: only readings find the window's edge."""
    pose, (left, right) = track.pose_at(track.read_at), track.window
    return pose(characters[-1].right).real < left or pose(characters[0].left).real > right


def timed(track: Track, characters: Characters) -> list[Character]:
    """Give characters the times at which they entered and left the ticker's window.

    One stays `clipped` only if it was at the window's edge when the ticker began or was last read.
    """
    sign = 1 if track.displacement.real > 0 else -1
    scale, (left, right) = track.path[-1][1].turn.real, track.window
    middle = (characters[0].x + characters[-1].x) / 2
    times = [time for time, _ in track.path]
    offsets = np.array([pose(middle).real - scale * middle for _, pose in track.path])
    ahead = np.maximum.accumulate(sign * offsets)
    result = []
    for c in characters:
        enters, leaves = sorted(
            np.interp(
                [sign * (left - scale * c.right), sign * (right - scale * c.left)], ahead, times
            ).tolist()
        )
        start, end = (
            track.start if enters <= times[0] else enters,
            track.end if leaves >= times[-1] else leaves,
        )
        margin = 0.4 * scale * c.height
        hidden = bool(
            scale * c.left + offsets.max() < left + margin
            or scale * c.right + offsets.min() > right - margin
        )
        result.append(c._replace(start=start, end=end, clipped=c.clipped and hidden))
    return result
