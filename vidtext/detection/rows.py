"""Joins word boxes into the rows that the recognizer reads as one strip."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, median

from vidtext.detection.find import FoundWord
from vidtext.geometry import Rect, RectIndex, Span, shared

# In row heights. Between like words there may be a sign that was not found, as in `x = 1`.
# Such a row is parted again if its reading shows the gap to be empty.
_WIDEST_GAP, _WIDEST_BRIDGE = 1.05, 2.5
_LEVEL = math.radians(4)


@dataclass(frozen=True)
class Row:
    rect: Rect
    words: list[FoundWord]

    @property
    def score(self) -> float:
        return max(word.score for word in self.words)


def group_rows(words: list[FoundWord]) -> list[Row]:
    # Long, sure words go first: their angle and height can be trusted.
    ranked = sorted(words, key=lambda w: -w.score * min(w.rect.length / w.rect.height, 3))
    index = RectIndex((word.rect, word) for word in ranked)
    covered = dict.fromkeys(ranked, 0.0)  # The words that no row has yet.

    def left_near(rect: Rect) -> list[FoundWord]:
        return [word for word in index.near(rect) if word in covered]

    rows = []
    for first in (word for word in ranked if word in covered):
        members: list[FoundWord] = []
        joining: FoundWord | None = first
        while joining:
            members.append(joining)
            del covered[joining]
            joining = _next_member(members, angle := _angle(members), left_near)
        angle = _unless_level(angle, members)
        rect = _row_rect(members, angle)
        rows.append(Row(rect, members))
        for word in left_near(rect):
            if not word.lies_over(rect):
                # A box across several columns also spans the gaps between them.
                crossing = 1 + 0.5 * abs(math.sin(word.rect.angle - angle))
                covered[word] += crossing * word.rect.share_inside(rect)
                if covered[word] >= 0.55:
                    del covered[word]
    return rows


def _next_member(
    members: list[FoundWord], angle: float, near: Callable[[Rect], list[FoundWord]]
) -> FoundWord | None:
    """Return the nearest word that continues the row."""
    spans = [word.rect.spans(angle) for word in members]
    along = min(a[0] for a, _ in spans), max(a[1] for a, _ in spans)
    band = _band([across for _, across in spans])
    height = max(band[1] - band[0], 0.8 * max(across[1] - across[0] for _, across in spans))
    best, best_gap = None, math.inf
    reach = 1.4 * _WIDEST_BRIDGE * height, height / 2
    for word in near(Rect.spanning(along, band, angle).grown(*reach)):
        word_along, word_across = word.rect.spans(angle)
        word_height = word_across[1] - word_across[0]
        # A turned row's angle is known only roughly, so its band widens with distance.
        slack = 0.06 * abs(sum(word_along) - sum(along)) * bool(angle)
        if shared(band, word_across) < 0.55 * min(height, word_height) - min(slack, 0.45 * height):
            continue
        long = word.rect.length > 1.6 * word.rect.height
        if long and abs(math.sin(word.rect.angle - angle)) > 0.35:
            continue
        if word_height > 2 * height or (long and word_height < 0.45 * height):
            continue
        gap = -shared(along, word_along)
        alike = shared(band, word_across) > 0.55 * max(height, word_height) and word.score > 0.6
        widest = _WIDEST_BRIDGE if alike and not angle else _WIDEST_GAP
        if gap < min(best_gap, widest * max(height, min(word_height, 1.4 * height))):
            best, best_gap = word, gap
    return best


def _band(spans: list[Span]) -> Span:
    return median(top for top, _ in spans), median(bottom for _, bottom in spans)


def _angle(members: list[FoundWord]) -> float:
    weights = [w.score * w.rect.length**2 / w.rect.height for w in members]
    pull = sum(
        k * complex(math.cos(2 * w.rect.angle), math.sin(2 * w.rect.angle))
        for k, w in zip(weights, members, strict=True)
    )
    angle = math.atan2(pull.imag, pull.real) / 2
    whole = Rect.around((w.rect for w in members), angle)
    height = median(word.rect.height for word in members)
    if len(members) > 1 and whole.length > 5 * height:
        # The line through the words' centres is more exact than any one word's angle.
        cos, sin = math.cos(angle), math.sin(angle)
        u = [w.rect.x * cos + w.rect.y * sin for w in members]
        v = [w.rect.y * cos - w.rect.x * sin for w in members]
        if (spread := max(u) - min(u)) > 2.5 * height:
            sloped = angle + math.atan(_slope(u, v, weights))
            if abs(sloped) * spread > 0.4 * height:
                return sloped
    stubby = whole.length < 1.5 * whole.height
    return 0.0 if abs(angle) < (4 * _LEVEL if stubby else _LEVEL / 2) else angle


def _unless_level(angle: float, members: list[FoundWord]) -> float:
    """A row that climbs little is read as level, which is sharper and quicker."""
    whole = Rect.around((word.rect for word in members), angle)
    return 0.0 if abs(angle) < _LEVEL and abs(angle) * whole.length < 0.4 * whole.height else angle


def _slope(u: list[float], v: list[float], weights: list[float]) -> float:
    """Weighted least squares. For a few points, numpy's takes ten times as long."""
    middle = fmean(u, weights)
    pulls = [weight * (x - middle) for x, weight in zip(u, weights, strict=True)]
    rise, run = math.sumprod(pulls, v), math.sumprod(pulls, u)
    return rise / run


def _row_rect(members: list[FoundWord], angle: float) -> Rect:
    """Take the height from the surer words: one loose box would shrink the whole strip's text."""
    best = max(word.score for word in members)
    along, _ = Rect.around((w.rect for w in members), angle).spans(angle)
    _, across = Rect.around((w.rect for w in members if w.score > 0.7 * best), angle).spans(angle)
    return Rect.spanning(along, across, angle)
