"""Walks a new track back through earlier frames, to the first that shows it."""

from vidtext.geometry import STILL, Rect
from vidtext.recognition.read import SURE
from vidtext.selection.select import change
from vidtext.tracking import parameters as p
from vidtext.tracking.follower import Follower
from vidtext.tracking.history import History, dated
from vidtext.tracking.locating import locate
from vidtext.tracking.track import Track


def is_sliver(new: Follower, place: Rect, old: Track, history: History) -> bool:
    """Whether a new track is what still shows of an `old` one, which has slid under a header."""
    now, rect = history.frame.time, new.rect
    has_slid = now - old.end < p.STOPPED and old.moves_at(old.end) and not old.is_scene_text
    is_part = rect.height < p.SLIVER * place.height and rect.share_inside(place) > 0.7
    if not (has_slid and is_part and new.track.text.confidence < min(old.text.confidence, SURE)):
        return False
    # Other text, which has come there by a cut or a jump, was not sliding along a moment ago.
    for frame, _ in history.backwards(now - p.AT_REST):
        step = new.strokes.search(frame.grey, STILL, round(2 * place.height))
        if step.shift.imag and new.strokes.match(frame.grey, step).share > p.PRESENT:
            return True
    return False


def trace_back(
    follower: Follower, history: History, not_before: float, others: list[Track]
) -> None:
    """Move the track's start, and give it its earlier path. `others` have moved lately."""
    now, strokes = history.frame.time, follower.strokes
    track, later, place = follower.track, history.frame, follower.place
    # One digit has most of another's strokes.
    needed = p.PRESENT if len(track.text.candidates) > 2 else 0.8
    for frame, motion in history.backwards(not_before):
        last, match = place, strokes.match(frame.grey, place.drift)
        shared = motion.taken[:]  # The steps that other rows made.
        stands = strokes.is_exact(match) if motion.is_page else match.share > 0.85
        if place.step is None and stands:
            place = place._replace(match=match)
        else:
            effort = follower.effort(True, place.step is None and now - later.time >= p.AT_REST)
            place = locate(strokes, follower.seen.rect, last, frame.grey, motion, effort, True)
        # Rows of a page look much alike, and the one that stood here may have moved on.
        differs = strokes.worst_cell(place.match.lost & ~last.match.lost) > p.ALARM_LOSS
        taken = (differs or bool(shared)) and any(
            other.start <= frame.time < other.end
            and other.rect_at(frame.time).on_same_row(place.drift.place(follower.seen.rect))
            for other in others
        )
        # So a jump counts only if it is the one that they made.
        jump = last.drift.shift - place.drift.shift
        is_alone = bool(shared) and all(abs(step.shift - jump) > p.NUDGE for step in shared)
        if is_alone and abs(jump.imag) > follower.rect.height:
            taken, motion.taken = True, shared
        if place.match.share < needed or taken:
            cut = (change(frame.thumbnail, later.thumbnail) > 25).mean() > 0.3
            track.popped_up = place.match.share < needed - 0.15 and not cut and not last.step
            place = last
            break
        if place.drift != last.drift:
            if track.path[0][0] > later.time:
                track.path.insert(0, (later.time, track.path[0][1]))
            track.path.insert(0, (frame.time, place.drift @ follower.seen.pose))
            track.time_moving += later.time - frame.time
            if place.step and not follower.is_moving and now - later.time < p.AT_REST:
                follower.place = follower.place._replace(step=place.step.inverse())
                here = follower.rect.centre
                follower.velocity = (here - place.drift(here)) / (now - frame.time or 1)
        track.start, later = frame.time, frame
    track.carried, track.travelled = place.carried, place.travelled
    follower.place = follower.place._replace(carried=place.carried, travelled=place.travelled)
    if not follower.is_moving:
        follower.moved_at = track.path[-2][0] if track.path[1:] else track.start
    text = track.text
    if track.path[1:]:
        track.text = text.having(c._replace(start=track.start) for c in text.candidates)
    else:
        track.text = text.having(dated(strokes, text.candidates, history, track.start))
