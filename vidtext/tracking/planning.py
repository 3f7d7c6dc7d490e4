"""Chooses what to read in a frame. Readings are the tracker's main cost."""

from collections.abc import Iterable
from dataclasses import replace

from vidtext.detection.find import FoundWord
from vidtext.detection.rows import Row
from vidtext.geometry import Rect, RectIndex, hull
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE
from vidtext.tracking import parameters as p
from vidtext.tracking.follower import Follower
from vidtext.tracking.observation import Request

Plan = list[tuple[Request, Follower | None]]
"""Each request, with the track that it is made for, if any."""


def recheck(follower: Follower, frame: Frame, live: Iterable[Follower]) -> Request | None:
    """Return what a track wants read before any search: itself, or the room after its end."""
    track, match, margin = follower.track, follower.place.match, follower.margin
    if track.last_text is not None:
        due = follower.changed or frame.time - follower.read_at >= p.COUNTER_CHECKS
        with_room = follower.rect.grown(follower.rect.height, 0)  # For more digits.
        return Request(with_room, thorough=True) if due else None
    if follower.changed:
        # If most strokes are there, one reading is cheaper than a search.
        likely = match.share >= p.PRESENT and track.text.legibility > 0.85
        return Request(follower.rect) if likely else None
    if follower.wants_vote():
        # Letters at the ends may have been too faint to find, or have just been typed.
        further = match.strength > p.FADED_IN or (follower.disputed and not follower.is_moving)
        rect = follower.rect.grown(further * follower.rect.height, 0)
        return Request(rect, attempt=follower.reads)
    if margin and follower.rect is follower.read_rect and margin.is_inked(frame):
        margin.note_look(frame)
        if not any(f.is_sliding and margin.end.on_same_row(f.claim) for f in live):
            return Request(margin.end)
    return None


def last_value(follower: Follower, frame: Frame | None) -> Plan:
    """A counter is read only now and then, so ask where it had got to in its last frame."""
    if follower.track.last_text is None or frame is None or frame.time <= follower.read_at:
        return []
    return [(Request(follower.rect.grown(follower.rect.height, 0), frame=frame), follower)]


def last_votes(follower: Follower) -> Plan:
    """An image has no later frames in which a doubtful row would be read again."""
    text = follower.track.text
    if follower.track.duration or follower.track.is_echo or text.confidence >= SURE:
        return []
    attempts = range(1, 1 + p.IMAGE_VOTES * (text.legibility > 0.5))
    return [(Request(follower.rect, attempt=attempt), follower) for attempt in attempts]


def plan(
    rows: list[Row],
    known: list[Rect],
    grown: list[Follower],
    unsettled: list[Follower],
    live: RectIndex[Follower],
    large: float,
) -> Plan:
    """Read the detected rows that hold a new word, and the tracks that none of those covers.

    Text may lie on top of a known row that is `large` pixels high.
    """
    requests: Plan = []
    planned = RectIndex[Request]()
    accounted = RectIndex((r, r) for r in known)

    def ask(request: Request, follower: Follower | None) -> None:
        near = planned.near(request.rect)
        if follower and any(follower.rect.on_same_row(r.rect) and not _is_faint(r) for r in near):
            return
        if not any(request.rect.repeats(other.rect) for other in near):
            request = replace(request, rect=_whole_row(request.rect, live))
            planned.add(request.rect, request)
            requests.append((request, follower))

    for row in rows:
        if any(_is_new(word, accounted, large) for word in row.words):
            ask(Request(row.rect, row.score, thorough=True), None)
    for follower in grown:
        assert follower.margin is not None
        ask(Request(Rect.around([follower.rect, follower.margin.end], 0), thorough=True), follower)
    # The detector is weakest on short text, so ask the recognizer where it saw nothing.
    for follower in unsettled:
        if follower.place.match.share >= p.PRESENT or len(follower.track.text.characters) < 12:
            ask(Request(follower.claim), follower)
    return requests


def _is_faint(request: Request) -> bool:
    """Whether the detector barely saw a letter or two, whose box is then likely to be poor."""
    return 0 < request.score < 0.6 and request.rect.length < 2 * request.rect.height


def _is_new(word: FoundWord, known: RectIndex[Rect], large: float) -> bool:
    near = [r for r in known.near(word.rect) if r.height < large or not word.lies_over(r)]
    shares = [word.rect.share_inside(r.grown(0.3 * r.height, 0.3 * r.height)) for r in near]
    return max(shares, default=0) < 0.85


def _whole_row(rect: Rect, live: RectIndex[Follower]) -> Rect:
    """A row is always read whole, even where the detector found only its new part."""
    held = [f for f in live.near(rect) if not f.changed and f.track.text.legibility > 0.6]
    parts = [rect, *(f.rect for f in held if rect.on_same_row(f.rect))]
    along, _ = Rect.around(parts, rect.angle).spans(rect.angle)
    _, across = max(parts, key=lambda part: part.length).spans(rect.angle)
    return Rect.spanning(along, hull([across, rect.spans(rect.angle)[1]]), rect.angle)
