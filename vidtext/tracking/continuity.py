"""How a closed track relates to its neighbours in time: resumed by one, or a fragment of one."""

from rapidfuzz import fuzz

from vidtext.geometry import Rect
from vidtext.recognition.read import SURE
from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking import ticker
from vidtext.tracking.sameness import likeness, on_same_row
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import Verdict, judge

FLEETING = 0.3  # Seconds.


def _in_fractions(track: Track) -> Rect:
    rect, scale = track.rect, 1000 / track.size[0]
    return Rect(
        rect.x * scale, rect.y * scale, rect.length * scale, rect.height * scale, rect.angle
    )


def is_fragile(track: Track) -> bool:
    """Whether a row may have been lost rather than have gone."""
    weak = (
        track.is_moving
        or track.strokes.contrast < 60
        or track.legibility < 0.9
        or track.false_alarms > 3
    )
    return weak and not track.vanished_cleanly


def resumes(track: Track, old: Track) -> bool:
    unbroken = track.start <= old.end + 1e-3
    if not (unbroken or is_fragile(old)) or old.counts_to or ticker.is_ticker(old) or track.muted:
        return False
    here, there = _in_fractions(track), _in_fractions(old)
    # A title sliding in, or a caption rolling up to make room, may jump a few rows at once.
    jump = there.grown(4 * there.height, 3 * there.height)
    near = on_same_row(here, there) or (
        (unbroken or old.is_moving) and here.share_inside(jump) > 0.7
    )
    if not near:
        return False
    alike = likeness(track.symbols, old.symbols)
    if alike == 1:
        return track.legibility > 0.3 or not unbroken
    return (
        min(track.confidence, old.confidence) < 0.6
        and alike > 0.7
        and (not unbroken or old.is_moving)
    )


def _in_line(first: Rect, second: Rect) -> bool:
    """Whether one could get to the other by moving along an axis."""
    across, down = abs(first.x - second.x), abs(first.y - second.y)
    alike = 0.6 < first.height / second.height < 1.6
    return alike and min(across, down) < 0.5 * first.height


def _is_flying_part(track: Track, other: Track) -> bool:
    """Whether a row is `other`, or the part of it inside the picture, on its way in or out."""
    if track.end - track.start >= FLEETING or not _in_line(track.rect, other.rect):
        return False
    at_edge = track.rect.grown(track.rect.height, 0).touches_edge(track.size)
    if at_edge or track.travel > track.rect.height:
        return fuzz.partial_ratio(track.symbols, other.symbols) >= 75
    apart = abs(track.rect.x - other.rect.x) + abs(track.rect.y - other.rect.y)
    return apart > track.rect.height and likeness(track.symbols, other.symbols) > 0.9


def is_fragment(track: Track, other: Track) -> bool:
    """Whether a short-lived row is only `other` wiping, typing, flying or fading in or out."""
    brief, lasting = track.end - track.start, other.end - other.start
    apart = max(track.start - other.end, other.start - track.end)
    if brief >= 0.5 or lasting < 2 * brief or apart > FLEETING:
        return False
    place = other.rect.grown(other.rect.height, other.rect.height / 2)
    if judge(other) is not Verdict.TEXT:
        return False
    if brief and apart > -1e-3 and _is_flying_part(track, other):
        return True
    if track.rect.share_inside(place) < 0.6:
        return False
    if track.legibility < 0.85:
        return 2 * track.symbols.count(UNKNOWN) < len(track.symbols) or len(track.symbols) < 3
    # A cross-fade mixes two lines' letters, and a wipe cuts one in half.
    garbled = brief < 0.15 and (
        track.confidence < SURE or (brief < 0.05 and len(track.symbols) < 3)
    )
    if fuzz.partial_ratio(track.symbols, other.symbols) < (50 if garbled else 75):
        return False
    if garbled and len(track.symbols) > 4:
        return True
    if apart < -0.05:
        return True  # Two rows cannot stand in one place at one time.
    if brief < 0.1 and 6 < len(track.symbols) < len(other.symbols) - 3:
        return True  # The last words of a fade.
    # A wipe leaves one end where it was; "the" after "then" in centred captions does not.
    ends = zip(track.rect.spans(other.angle)[0], other.rect.spans(other.angle)[0], strict=True)
    anchored = min(abs(a - b) for a, b in ends) < 0.2 * other.rect.height
    return anchored and (
        len(track.symbols) < len(other.symbols) or (track.confidence < SURE and brief < FLEETING)
    )
