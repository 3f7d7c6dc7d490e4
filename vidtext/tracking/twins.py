"""When a page jumps, rows that read alike are easily taken for each other, as in a table."""

from statistics import median_low

from vidtext.geometry import RectIndex
from vidtext.media.frame import Frame
from vidtext.tracking.follower import Follower
from vidtext.tracking.motion import Motion
from vidtext.tracking.parameters import NUDGE


def sort_out(live: list[Follower], frame: Frame, motion: Motion) -> list[Follower]:
    """Move the rows along that a twin has held back. Return those that have really left."""
    jumped = [follower for follower in live if follower.jump]
    usual = median_low([follower.jump for follower in jumped] or [0])
    strays = [follower for follower in jumped if abs(follower.jump - usual) > NUDGE]
    if len(jumped) - len(strays) <= max(len(strays), 2):
        return []
    motion.taken = [step for step in motion.taken if abs(step.shift.imag - usual) <= NUDGE]
    for stray in strays:
        stray.track.path.pop()
    still = [follower for follower in live if not (follower.jump or follower.changed)]
    still = [follower for follower in still if not follower.take_jump(frame, usual)]
    landed = RectIndex((f.rect, f.rect) for f in live if abs(f.jump - usual) <= NUDGE)
    return strays + [f for f in still if any(map(f.rect.repeats, landed.near(f.rect)))]
