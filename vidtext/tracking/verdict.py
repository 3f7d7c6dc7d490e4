"""Tells legible text from text that cannot be read, and both from texture."""

from enum import Enum, auto

from vidtext.recognition.read import ReadWord, clarity, legibility
from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking.track import Track

_SMALLEST_LEGIBLE = 7  # Pixels of ink height.


class Verdict(Enum):
    TEXT = auto()
    UNREAD = auto()
    NOTHING = auto()


def is_legible(word: ReadWord) -> bool:
    return UNKNOWN not in word.symbols and word.legibility > 0.55


def judge(track: Track) -> Verdict:
    words = [slot.word for slot in track.slots]
    if track.muted or not words:
        return Verdict.NOTHING
    symbols = "".join(word.symbols for word in words)
    letters, foreign = sum(map(str.isalnum, symbols)), symbols.count(UNKNOWN)
    # Beside an unknown script, only a plainly legible word is more than a misread glyph.
    known = [w for w in words if not foreign or (is_legible(w) and len(w.symbols) > 2)]
    needed = 0.92 if foreign > 0.3 * len(symbols) else 0.7
    # The fewer the letters, the likelier that a fence or a window spells them.
    doubt = {0: 0.45, 1: 0.35 if track.popped_up else 0.42, 2: 0.3, 3: 0.18, 4: 0.1}.get(letters, 0)
    overlaid = (
        track.popped_up and track.frames > 5 and not track.travel and track.strokes.contrast > 70
    )
    evidence = legibility(known) + 0.6 * min(track.score + 0.5 * overlaid, 1)
    if legibility(known) > needed and evidence > 1.02 + doubt:
        return Verdict.TEXT if letters or set(symbols) & set("?!♪") else Verdict.NOTHING
    if track.read_rect.height < _SMALLEST_LEGIBLE:
        return Verdict.NOTHING
    # Texture can fool the detector: the less the recognizer makes of it, the surer it must be.
    like_writing = foreign >= 0.3 * len(symbols) or (letters > 2 and track.legibility > 0.6)
    least_score = 0.93 if not like_writing else 0.75 if track.strokes.contrast > 90 else 0.87
    # Another script is clearly unknown; a fringe or a grille is only a guess at it.
    if clarity(words) < 0.4 and not track.popped_up:
        least_score = 0.96
    plain = track.score > least_score and (like_writing or letters + foreign > 2)
    return Verdict.UNREAD if plain else Verdict.NOTHING
