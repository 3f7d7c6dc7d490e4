"""Decides whether a new reading is the row that was there, or its successor."""

from enum import Enum, auto

from rapidfuzz.distance import Indel

from vidtext.geometry import Rect, shared
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE, Reading
from vidtext.tracking import ticker
from vidtext.tracking.track import PRESENT, Track
from vidtext.tracking.votes import Slot, aligned, text_of

_LONGEST_REVEAL_STEP = 1.2
STRAY_MARKS = " *<>|\\/~^_=+'`•-"
_SETTLING = 0.3  # Seconds in which a row may still be fading or flying in.
_TYPING_PAUSE = 0.5  # Seconds after which a longer word is a new cue, not the next keystroke.


class Relation(Enum):
    IN_PLACE = auto()
    RELOCATED = auto()
    SUCCESSOR = auto()


def on_same_row(first: Rect, second: Rect) -> bool:
    (along, across), (other_along, other_across) = (
        first.spans(first.angle),
        second.spans(first.angle),
    )
    low, high = sorted((across[1] - across[0], other_across[1] - other_across[0]))
    return (
        shared(along, other_along) > 0
        and shared(across, other_across) > 0.55 * low
        and high < 2.6 * low
    )


def likeness(first: str, second: str) -> float:
    return Indel.normalized_similarity(first.replace(" ", ""), second.replace(" ", ""))


def relate(track: Track, frame: Frame, reading: Reading) -> Relation:
    """Judge a reading on the same row as a track. The pixels decide where they can."""
    groups = aligned(track.slots, track.slots_of(frame, reading), track.angle)
    if any(old and new and all(slot.end is not None for slot in old) for old, new in groups):
        return Relation.SUCCESSOR if reading.symbols != track.symbols else Relation.IN_PLACE
    if track.is_sliding:
        if not track.in_doubt:
            return Relation.IN_PLACE
        # Relocating suits a title that flies in, but would forget a ticker's earlier words.
        if ticker.is_ticker(track):
            both = [(text_of(old), text_of(new)) for old, new in groups if old and new]
            alike = likeness("".join(a for a, _ in both), "".join(b for _, b in both))
            return Relation.IN_PLACE if alike > 0.3 else Relation.SUCCESSOR
    since_last_word = frame.time - max((slot.start for slot in track.slots), default=0)
    since_last_letter = min(since_last_word, frame.time - track.grew_at)
    if not track.in_doubt:
        paused = since_last_letter > _TYPING_PAUSE and len(reading.words) <= len(track.slots)
        grew = paused and any(_grew(track, *group) for group in groups)
        return Relation.SUCCESSOR if grew else Relation.IN_PLACE
    if reading.symbols == track.symbols and reading.legibility > 0.5:
        in_place = all(len(old) == len(new) for old, new in groups)
        return Relation.IN_PLACE if in_place and track.match.share > 0.45 else Relation.RELOCATED
    both_sure = min(track.confidence, reading.confidence) > 0.75
    alike = likeness(track.symbols, reading.symbols)
    if track.match.strength < 0.7 and not both_sure and alike > 0.8 and not track.is_moving:
        return Relation.IN_PLACE  # It is fading, so lost strokes prove nothing.
    only_fewer = all(text_of(old) == text_of(new) for old, new in groups if new)
    if track.match.share >= PRESENT or only_fewer:
        replaced = any(_replaced(track, *group) for group in groups)
        return Relation.SUCCESSOR if replaced else Relation.IN_PLACE
    # A faint watermark that drifts over a busy scene reads differently every time.
    needed = 0.4 if track.is_moving and reading.confidence < 0.5 else 0.65
    if alike > needed and track.legibility > 0.3 and (track.is_moving or not both_sure):
        return Relation.RELOCATED
    if since_last_word < _LONGEST_REVEAL_STEP and reading.symbols.startswith(f"{track.symbols} "):
        return Relation.RELOCATED  # A centred reveal: the words so far make room for the next.
    return Relation.SUCCESSOR


def _grew(track: Track, old: list[Slot], new: list[Slot]) -> bool:
    """Whether a word has gained characters, and ink, at its end."""
    if len(old) != 1 or len(new) != 1 or track.is_moving or old[0].clipped:
        return False
    before, now = old[0].word, new[0].word
    longer = now.symbols != before.symbols and now.symbols.startswith(before.symbols)
    return (
        longer
        and min(before.confidence, now.confidence) > SURE
        and now.rect.length > before.rect.length + 0.15 * now.rect.height
    )


def _replaced(track: Track, old: list[Slot], new: list[Slot]) -> bool:
    """Whether words read differently because their strokes changed, and not by a slip."""
    if not old or not new or (track.is_growing and old[-1] is track.slots[-1]):
        return False
    loss = track.strokes.worst_cell(track.match.lost & track.pairs_of(old))
    sureness = min(slot.word.confidence for slot in old + new)
    if text_of(old).replace(" ", "") == text_of(new).replace(" ", ""):
        return sureness == 0 and loss > 0.6  # Unknown scripts all read alike.
    if _differ_by_stray_marks(text_of(old), text_of(new), sureness):
        return False
    if track.is_moving or track.false_alarms > 2.5:
        return sureness > SURE and loss > 0.5
    if track.seen - track.start < _SETTLING and sureness < 0.8:
        return False
    return loss > (0.12 if sureness > 0.8 else 0.3 if sureness > 0.5 else 0.55)


def _differ_by_stray_marks(first: str, second: str, sureness: float) -> bool:
    """Whether something behind the row has passed for a mark at either end of a word."""
    marks = STRAY_MARKS + ".,:;!?" * (sureness < 0.8)
    return first.strip(marks) == second.strip(marks)
