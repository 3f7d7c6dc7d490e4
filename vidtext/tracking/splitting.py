"""Parts a reading that runs across separate things which happen to stand on one row."""

from functools import cache
from itertools import groupby, pairwise

import numpy as np

from vidtext.geometry import Pose, Rect
from vidtext.inference.pixels import Pixels
from vidtext.media.frame import Frame
from vidtext.recognition.marks import BULLETS
from vidtext.recognition.read import part_under
from vidtext.selection.select import change
from vidtext.text.alphabet import is_cjk
from vidtext.tracking import votes
from vidtext.tracking.follower import Follower
from vidtext.tracking.layers import is_centred
from vidtext.tracking.observation import Observation
from vidtext.tracking.parameters import (
    BRIEF,
    CONFLICT,
    FLAT,
    FOUND_ELSEWHERE,
    PANEL_CONTRAST,
    PLAIN,
)
from vidtext.tracking.strokes import Strokes

_PANEL_GAP = 0.6  # In row heights: about two spaces.
_SHADED_GAP = 0.75  # The same on uneven ground, which may be the scene and no panel.
_WIDEST_SPACE, _WIDEST_ROOMY_SPACE = 1.3, 1.9  # The second is for CJK, spaced letters, bullets.
_OPPOSITE = 150  # Grey levels.
_FASTEST = 24  # Pixels a frame.


def split(
    seen: Observation, frame: Frame, previous: Frame | None, met: list[Follower]
) -> list[Observation]:
    """`met` are the tracks in its place. Two fields stay apart while one of them remains."""
    if len(seen.text.candidates) < 2 or seen.rect.angle:
        return [seen]
    stood = [f for f in met if frame.time - f.track.start >= BRIEF]
    # The end of one row shifts when a letter in it changes, and is no ticker.
    is_one = any(f.was_whole and seen.rect.share_inside(f.rect) > 0.7 for f in stood)
    parts = _by_motion(seen, frame, previous) if previous and not is_one else [seen]
    seams = [
        (left.rect.spans(0)[0][1] + right.rect.spans(0)[0][0]) / 2
        for left, right in pairwise(sorted(stood, key=lambda f: f.rect.x))
        if max(left.place.match.share, right.place.match.share) > FOUND_ELSEWHERE
    ]
    return [piece for part in parts for piece in _by_gaps(part, frame, seams)]


def is_label(follower: Follower, met: list[Follower], now: float) -> bool:
    """Whether a track that is read together with others is a thing of its own."""
    if follower.changed or follower.is_sliding or follower.track.is_scene_text:
        return False
    steady = now - follower.track.start > BRIEF and not follower.is_moving
    return any(
        (steady and other.changed) or abs(other.velocity - follower.velocity) > follower.rect.height
        for other in met
    )


def at_labels(
    seen: Observation, labels: list[Rect], met: list[Follower], frame: Frame
) -> list[Observation]:
    """Part labels from the tracks beside them, but not from text that has just been added."""
    tracked, has_ticker = [f.rect for f in met], any(f.is_sliding for f in met)

    def is_added(part: Observation) -> bool:
        return not has_ticker and all(part.rect.overlap(rect) < 0.3 for rect in tracked)

    parts: list[Observation] = []
    for part in _split_at(seen, labels):
        if parts and (is_added(part) or is_added(parts[-1])):
            before, after = parts[-1].text.candidates, part.text.candidates
            gap = votes.words(before)[-1], votes.words(after)[0], seen.rect.height
            if not (_is_far(*gap) or _differ_in_ground(*gap, frame)):
                part = seen.part(parts.pop().text.candidates + after)
        parts.append(part)
    return [part for part in parts if not _is_scrap(part, labels, has_ticker)]


def _is_scrap(part: Observation, labels: list[Rect], has_ticker: bool) -> bool:
    """A character or two that touch a label are its edge, or a ticker's, which it cuts off."""
    if len(part.text.candidates) > 2 or any(part.rect.share_inside(r) > 0.5 for r in labels):
        return False
    reach = part.rect.grown(_PANEL_GAP * part.rect.height, 0)
    return has_ticker or part.text.confidence < CONFLICT or any(map(reach.overlap, labels))


def without_neighbours(seen: Observation, own: Rect, others: list[Rect]) -> Observation:
    """A strip's margins may show another row, whose characters are not this one's."""
    others = [rect for rect in others if rect.on_same_row(seen.rect) and rect.overlap(own) < 0.5]
    parts = _split_at(seen, others) if others else []
    return max(parts, key=lambda part: part.rect.share_inside(own) * part.rect.length, default=seen)


def is_read_across(seen: Observation, crossed: list[Rect]) -> bool:
    """Whether it only takes a character from each of some rows, or of some columns."""
    owners = {_owner(seen, c, crossed) for c in seen.text.candidates if crossed} - {None}
    return len(owners) > max(0.6 * len(seen.text.candidates), 1)


def _split_at(seen: Observation, places: list[Rect]) -> list[Observation]:
    """Part what lies in each of some places from what lies between them."""
    grown = [place.grown(0.1 * place.height, place.height) for place in places]
    runs = groupby(seen.text.candidates, lambda c: _owner(seen, c, grown))
    return [seen.part(list(run)) for _, run in runs]


def _owner(seen: Observation, c: votes.Character, places: list[Rect]) -> Rect | None:
    point = seen.pose.place(Rect(c.x, (c.top + c.bottom) / 2, 1, 1))
    return next((place for place in places if point.share_inside(place) > 0.5), None)


def _by_gaps(seen: Observation, frame: Frame, seams: list[float]) -> list[Observation]:
    words = votes.words(seen.text.candidates)
    groups, edge, height = [list(words[0])], _panel_edge(words, frame.grey), seen.rect.height
    is_caption = cache(lambda: _is_caption(seen.rect, words, frame))
    for index, (before, after) in enumerate(pairwise(words), 1):
        left, right = before[-1].right, after[0].left
        was_apart = right - left > _PANEL_GAP * height and any(left < x < right for x in seams)
        is_field = (
            was_apart or _differ_in_ground(before, after, height, frame)
        ) and not is_caption()
        if is_field or index == edge or _is_far(before, after, height):
            groups.append([])
        groups[-1] += after
    return [seen.part(group) for group in groups]


def _is_caption(row: Rect, words: list[list[votes.Character]], frame: Frame) -> bool:
    """Whether a centred row lies on the scene. Then a box behind one word marks the spoken one."""
    if not is_centred(row, frame) or len(words) < 2:
        return False
    tops, bottoms = zip(*((word[0].top, word[0].bottom) for word in words), strict=True)
    is_one_size = np.ptp([tops, bottoms], axis=1).max() < 0.4 * row.height
    boxed = [_is_boxed(votes.extent(word), row.height, frame.grey) for word in words]
    return bool(is_one_size) and not any(map(all, pairwise(boxed)))


def _is_boxed(word: Rect, height: float, grey: Pixels) -> bool:
    """Whether the ground is even along a word, and another above and below. It may be shaded."""
    near, far = (_rim(grey, word.grown(0, k * height)).astype(np.int16) for k in (0, 1))
    low, middle, high = np.percentile(near, (25, 50, 75), axis=1)
    apart = np.median(abs(far - middle[:, None]), axis=1)
    return bool((high - low).max() < FLAT and apart.min() > 3 * FLAT)


def _panel_edge(words: list[list[votes.Character]], grey: Pixels) -> int | None:
    """Return the word at which a light ground turns dark, or back, as under a cue's box."""
    if len(words) < 4:
        return None
    (first, _), (last, _) = (ground(grey, votes.extent(words[end])) for end in (0, -1))
    if abs(first - last) < _OPPOSITE:
        return None
    grounds = [ground(grey, votes.extent(word)) for word in words]
    sides = [abs(level - first) > abs(level - last) for level, _ in grounds]
    flat = sum(spread < FLAT for _, spread in grounds) > len(words) / 2
    return sides.index(True) if flat and sides == sorted(sides) else None


def _is_far(before: votes.Characters, after: votes.Characters, height: float) -> bool:
    """Whether the gap between two words is too wide for a space."""
    gap = (after[0].left - before[-1].right) / height
    roomy = len(before) == len(after) == 1 or is_cjk(before[-1].text) or is_cjk(after[0].text)
    roomy |= votes.spelled(before) in BULLETS
    pitch = min(votes.extent(word).length / len(word) for word in (before, after)) / height
    return gap > max(_WIDEST_ROOMY_SPACE if roomy else _WIDEST_SPACE, 1.8 * pitch * (pitch > 1))


def _differ_in_ground(
    before: votes.Characters, after: votes.Characters, height: float, frame: Frame
) -> bool:
    """Whether two words each have a panel of their own, as in a banner."""
    if (gap := (after[0].left - before[-1].right) / height) <= _PANEL_GAP:
        return False
    sides = votes.extent(before), votes.extent(after)
    # Two flat panels may be about as bright, and differ in hue.
    for channel in frame.colour.transpose(2, 0, 1):
        (left, left_spread), (right, right_spread) = (ground(channel, side) for side in sides)
        if abs(left - right) > 2 * PANEL_CONTRAST and max(left_spread, right_spread) < 2 * FLAT:
            return True
    (left, left_spread), (right, right_spread) = (ground(frame.grey, side) for side in sides)
    plainer, busier = sorted((left_spread, right_spread))
    if plainer < FLAT:  # A flat panel's level is known exactly, so a small step tells.
        return abs(left - right) > 3 * FLAT
    return abs(left - right) > PANEL_CONTRAST and busier < PLAIN and gap > _SHADED_GAP


def ground(grey: Pixels, rect: Rect) -> tuple[float, float]:
    """Return the grey level above and below some text, and its spread."""
    rim = np.sort(_rim(grey, rect), None)
    low, middle, high = (int(rim[len(rim) * quarter // 4]) for quarter in (1, 2, 3))
    return middle, high - low


def _rim(grey: Pixels, rect: Rect) -> Pixels:
    return part_under(grey, rect.grown(0, 0.08 * rect.height + 1))[0][[0, -1]]


def _is_still(place: Rect, grey: Pixels, before: Pixels) -> bool:
    now, then = (part_under(pixels, place)[0] for pixels in (grey, before))
    return bool((change(now, then) > 40).mean() < 0.08)


def _by_motion(seen: Observation, frame: Frame, previous: Frame) -> list[Observation]:
    """Part a still label from the ticker that runs up to it."""
    characters = seen.text.candidates
    # A label stands at one end, and its pixels are as they were.
    left, right = (
        _is_still(votes.extent(end), frame.grey, previous.grey)
        for end in (characters[:2], characters[-2:])
    )
    if left == right or len(characters) < 5:
        return [seen]
    strokes, spans = Strokes(frame.grey, seen), [(c.left, c.right) for c in characters]
    moved = np.nan_to_num(strokes.losses(strokes.match(previous.grey).lost, spans)) > 0.12
    # Cut where most of the characters on one side have moved, and fewest on the other.
    gains = np.cumsum(np.where(moved == left, -1, 1))[:-1]
    cut = int((gains + [0.5 * (c.space > 0) for c in characters[1:]]).argmax()) + 1
    parts = characters[:cut], characters[cut:]
    # A letter that has just been typed may well look like the one before it, moved along.
    if len(ticker := parts[left]) < 3:
        return [seen]
    span = ticker[0].left, ticker[-1].right
    step = strokes.search(previous.grey, Pose(), _FASTEST, span)
    slid = strokes.losses(strokes.match(previous.grey, step).lost, [span])[0] < 0.2
    return [seen.part(part) for part in parts] if slid and abs(step.shift.real) >= 2 else [seen]
