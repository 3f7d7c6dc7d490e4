"""Relates a new track to those that have lately ended in its place, and finds when it began."""

from vidtext.recognition.read import SURE
from vidtext.tracking import counters, transitions
from vidtext.tracking import parameters as p
from vidtext.tracking.differences import is_marred
from vidtext.tracking.follower import Follower
from vidtext.tracking.history import History
from vidtext.tracking.tracing import trace_back
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import Judge, Verdict
from vidtext.tracking.votes import Text


def succeed(
    follower: Follower, before: list[Track], moved: list[Track], history: History, judge: Judge
) -> None:
    """`before` have ended on its row. Those that have `moved` may have been there too."""
    track, now = follower.track, history.frame.time
    if replaced := [old for old in before if old.end == now]:
        _replace(follower, replaced, before, history)
    for old in before if is_sure(track.text) else ():
        # What takes a line's place at once is text too, however little a lone digit looks it.
        if now - old.end < p.SHORTEST_CUE and judge(old) is Verdict.TEXT:
            track.score, track.popped_up = max(track.score, old.score), old.popped_up
    if judge.is_plausible(track):
        trace_back(follower, history, max((old.end for old in before), default=0), moved)
    for old in before if track.text.confidence > SURE else ():
        old.succeeded_at = min(old.succeeded_at, track.start)
    for old in (old for old in before if old.end == track.start):
        last = counters.Value(old.text.symbols, old.start, old.end)
        track.earlier_values = counters.run_before(track.text.symbols, last, old.earlier_values)
        if counters.is_counter(track.earlier_values, track.text.symbols):
            track.last_text = track.text.symbols


def is_sure(text: Text) -> bool:
    """A lone I may as well be an l, but either way it is a letter."""
    return (text.legibility if len(text.characters) == 1 else text.confidence) > p.CONFLICT


def _replace(
    follower: Follower, replaced: list[Track], before: list[Track], history: History
) -> None:
    track = follower.track
    track.replaced = " ".join(old.text.symbols for old in replaced)
    if previous := history.previous:
        lost = follower.strokes.match(previous.grey).lost
        track.dissolved_in = follower.strokes.worst_cell(lost) < p.DISSOLVING_LOSS
    for old in replaced:
        transitions.settle(old, track, before)
    # The first reading may mix both lines of a dissolve, or have a pointer in the way.
    is_doubtful = track.text.confidence < 0.95
    follower.disputed = is_doubtful or is_marred(track.text.symbols, track.replaced)
