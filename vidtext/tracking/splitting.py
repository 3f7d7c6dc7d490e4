"""Parts a reading that runs across separate things which happen to stand on one row."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from vidtext.geometry import Rect
from vidtext.inference.pixels import Pixels
from vidtext.media.frame import Frame
from vidtext.recognition.read import Reading, rectify
from vidtext.selection.select import change
from vidtext.tracking.strokes import Strokes

_PANEL_GAP = 0.6  # In row heights: about two spaces.
_PANEL_CONTRAST, _PANEL_UNEVENNESS = 25, 14  # Grey levels.


def split(reading: Reading, frame: Frame, previous: Frame | None) -> list[Reading]:
    if len(reading.words) < 2 or reading.strip.angle:
        return [reading]
    parts = _by_motion(reading, frame, previous) if previous else [reading]
    return [piece for part in parts for piece in _by_panel(part, frame.grey)]


def split_at_labels(reading: Reading, labels: list[Rect]) -> list[Reading]:
    """Part a ticker's words from known labels. A word that straddles the two is neither's."""
    places = [label.grown(0.2 * label.height, label.height) for label in labels]
    parts = [
        [word for word in reading.words if word.rect.share_inside(place) > 0.9] for place in places
    ]
    parts.append(
        [w for w in reading.words if all(w.rect.share_inside(place) < 0.3 for place in places)]
    )
    return [replace(reading, words=words) for words in parts if words]


def _by_panel(reading: Reading, grey: Pixels) -> list[Reading]:
    """Cut at a wide gap with a different plain ground on each side, as in a news banner."""
    groups = [[reading.words[0]]]
    for before, after in pairwise(reading.words):
        wide = after.rect.bounds()[0] - before.rect.bounds()[2] > _PANEL_GAP * reading.rect.height
        if wide and abs(_ground(grey, before.rect) - _ground(grey, after.rect)) > _PANEL_CONTRAST:
            groups.append([])
        groups[-1].append(after)
    return [reading] if len(groups) == 1 else [replace(reading, words=words) for words in groups]


def _ground(grey: Pixels, word: Rect) -> float:
    """Return the grey level around a word, or NaN if it is not plain."""
    rim = np.asarray(rectify(grey, word.grown(0, 0.08 * word.height + 1)))[[0, -1]]
    low, middle, high = np.quantile(rim, [0.25, 0.5, 0.75])
    return float(middle) if high - low < 2 * _PANEL_UNEVENNESS else float("nan")


def _is_still(word: Rect, grey: Pixels, before: Pixels) -> bool:
    now, then = (np.asarray(rectify(pixels, word)) for pixels in (grey, before))
    return bool((change(now, then) > 40).mean() < 0.08)


def _by_motion(reading: Reading, frame: Frame, previous: Frame) -> list[Reading]:
    """Part a still label from the ticker that runs up to it."""
    # A label stands at one end, and its pixels are as they were.
    ends = (word.rect for word in (reading.words[0], reading.words[-1]))
    if sum(_is_still(rect, frame.grey, previous.grey) for rect in ends) != 1:
        return [reading]
    strokes = Strokes(frame.grey, reading)
    lost = strokes.match(previous.grey).lost
    pairs = [strokes.within(word.rect.spans(0)[0]) for word in reading.words]
    still = [bool(own.sum() > 20 and lost[own].mean() < 0.08) for own in pairs]
    if all(still) or not any(still) or still not in (sorted(still), sorted(still, reverse=True)):
        return [reading]
    # A letter that has just been typed may well look like the one before it, moved along.
    if sum(len(w.symbols) for w, fixed in zip(reading.words, still, strict=True) if not fixed) < 3:
        return [reading]
    others = np.any([own for own, fixed in zip(pairs, still, strict=True) if not fixed], 0)
    shift = strokes.search(previous.grey, (0, 0), 24, others)
    if (
        abs(shift[0]) < 2
        or not others.any()
        or strokes.match(previous.grey, shift).lost[others].mean() > 0.2
    ):
        return [reading]
    parts = (
        [w for w, fixed in zip(reading.words, still, strict=True) if fixed == side]
        for side in (True, False)
    )
    return [replace(reading, words=words) for words in parts]
