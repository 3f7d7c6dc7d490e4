"""When a page jumps, rows that read alike are easily taken for each other, as in a table."""

from collections import Counter
from statistics import median_low

from vidtext.geometry import RectIndex, hull, shared
from vidtext.media.frame import Frame
from vidtext.tracking.follower import Follower
from vidtext.tracking.motion import Motion
from vidtext.tracking.parameters import NUDGE
from vidtext.tracking.track import Track


def sort_out(live: list[Follower], frame: Frame, motion: Motion) -> list[Follower]:
    """Move the rows along that a twin has held back. Return those that have really left."""
    jumped = [follower for follower in live if follower.jump]
    usual = median_low([follower.jump for follower in jumped] or [0])
    page = [follower for follower in jumped if abs(follower.jump - usual) <= NUDGE]
    if len(page) <= max(len(jumped) / 2, 2):
        return []
    columns = {follower.rect.bounds()[::2] for follower in page}
    top, bottom = hull((f.rect.y - max(usual, 0), f.rect.y - min(usual, 0)) for f in page)

    # Another pane, or a header, may stand still or move its own way.
    others = [f for f in live if abs(f.jump - usual) > NUDGE and (f.jump or not f.changed)]
    others = [f for f in others if any(shared(f.rect.bounds()[::2], x) > 0 for x in columns)]
    copies = Counter(follower.track.text.symbols for follower in live)
    strays = [
        f
        for f in others
        if f.jump and (copies[f.track.text.symbols] > 1 or not f.strokes.is_exact(f.place.match))
    ]
    for stray in strays:
        motion.taken = [step for step in motion.taken if abs(step.shift.imag - stray.jump) > NUDGE]
    still = [
        f for f in others if not f.jump and top - f.rect.height < f.rect.y < bottom + f.rect.height
    ]
    strays, still = ([f for f in rows if not f.take_jump(frame, usual)] for rows in (strays, still))
    for stray in strays:
        stray.track.path.pop()
    landed = RectIndex((f.rect, f) for f in live if abs(f.jump - usual) <= NUDGE)
    return strays + [f for f in still if any(_is_twin(f, other) for other in landed.near(f.rect))]


def are_ever_apart(first: Track, second: Track) -> bool:
    """Whether two tracks stand on different rows at the start or end of their common time."""
    times = max(first.start, second.start), min(first.end, second.end)
    apart = max(abs(first.rect_at(time).y - second.rect_at(time).y) for time in times)
    return apart > 1.5 * max(first.height, second.height)


def _is_twin(follower: Follower, other: Follower) -> bool:
    is_alike = follower.track.text.symbols == other.track.text.symbols
    return is_alike and follower.rect.repeats(other.rect)
