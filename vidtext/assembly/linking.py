"""Decides whether two tracks are one line, and joins them.

The tracker ends a track whenever the pixels stop vouching for it. One score repairs all such
breaks: a jump or flight, a centred line that makes room for a word, a wipe or dissolve, something
passing in front, and the seam between two chunks of a file.
"""

from dataclasses import dataclass

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from vidtext.geometry import Pose, Rect, hull
from vidtext.recognition.read import SURE
from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking import counters, twins
from vidtext.tracking import parameters as p
from vidtext.tracking.differences import Difference, Edit, is_marred, registered, take_turns
from vidtext.tracking.track import Track
from vidtext.tracking.votes import Characters, extent

_AT_ONCE = 1e-3  # Seconds.
_GARBLED = 0.85  # Legibility.
_FRAGMENT, _MIXTURE = p.LEAST_LINK + 0.01, p.LEAST_LINK + 0.02  # Any match by text is better.


@dataclass(frozen=True)
class Link:
    old: Track
    new: Track
    score: float
    mapping: Pose | None = None  # From old's coordinates to new's. None: one has nothing to add.

    def joined(self) -> Track:
        """Make one of the two tracks hold both, and return it."""
        old, new = self.old, self.new
        if new.last_text or old.last_text:
            new.last_text, new.window = (
                new.last_text or new.text.symbols,
                hull([old.window, new.window]),
            )
            place = new.text.rect.centre - old.text.rect.centre
            new.text, new.start = old.text.mapped(Pose(1, place)), old.start
            return new
        if self.mapping:
            new.take_over(old, self.mapping)
            return new
        piece, whole = sorted((new, old), key=_weight)
        whole.cover(piece)
        return whole


def longest_gap(track: Track) -> float:
    """How long after its end a track may still be continued."""
    weak = track.moves_at(track.end) or track.contrast < 60 or track.text.legibility < 0.9
    return p.LONGEST_GAP if track.ending == "lost" and weak else _AT_ONCE


def surroundings(track: Track, time: float) -> Rect:
    """Return the area in which a track's other pieces may be, at its start or end."""
    rect = track.pose_at(time).place(extent(_showing(track, time)))
    along, across = (reach * rect.height for reach in p.LONGEST_JUMP)
    if _is_brief(track):  # It may be flying in or out.
        along, across = along + track.size[0] / 4, across + track.size[1] / 4
    return rect.grown(along, across)


def link(old: Track, new: Track) -> Link:
    """Score the two, of which `old` has ended. Above `LEAST_LINK`, they are one line."""
    gap = new.start - old.end
    none = Link(old, new, 0.0)
    if (
        (new.start, new.end) <= (old.start, old.end)
        or gap > longest_gap(old)
        or new.start > max(old.succeeded_at, old.end)
    ):
        return none
    before, after = _showing(old, old.end), _showing(new, new.start)
    if not (before and after):
        return none
    counts = new.last_text is not None or old.last_text is not None
    piece, whole = sorted((new, old), key=_weight)
    is_faded = _is_faded(piece, whole)
    if not (counts or is_faded) and _are_cues(old, new):
        return none
    is_fleeting = _is_brief(piece) or piece.is_mixture or is_faded
    if not (counts or is_fleeting or _may_be_alike(before, after)):
        return none
    here, there = new.pose_at(new.start), old.pose_at(old.end if gap > 0 else new.start)
    zoom = Pose(new.size[0] / old.size[0])
    laid = (here.inverse() @ zoom @ there).level(extent(before).centre)
    before = old.text.having(before).mapped(laid).candidates
    in_place = extent(before).on_same_row(extent(after))
    if counts:
        return Link(old, new, float(in_place and _counts_on(old, new)))
    fix = Pose() if in_place and _is_unknown(after) else registered(after, before)
    if fix and old.ending != "left" and _within_reach(old, new, extent(before), fix):
        difference = Difference.between(old.text.having(before).mapped(fix).candidates, after)
        place = extent(before)
        shifted = abs(fix(place.centre) - place.centre) > 0.2 * place.height
        lengths = len(before), len(after)
        enough = len(difference.kept) >= min(3, max(lengths) if gap > _AT_ONCE else min(lengths))
        # Where the strokes changed in place, one unknown row has followed another.
        followed = _is_unknown(after) and gap <= _AT_ONCE and old.ending != "cut" and not shifted
        excused = all(_is_excused(edit, old, new, shifted, gap) for edit in difference.edits)
        if enough and excused and not followed and difference.likeness > p.LEAST_LINK:
            # A glimpse of a row that is being wiped ends in half a letter, which must not vote.
            is_glimpse = _is_brief(new) and not (_is_brief(old) or shifted or old.path[1:])
            is_wiped = is_glimpse and len(after) < len(before)
            return Link(old, new, difference.likeness, None if is_wiped else fix @ laid)
    inner, outer = (extent(before), extent(after))[:: 1 if piece is old else -1]
    inside = inner.share_inside(outer.grown(outer.height, outer.height / 2)) > 0.6
    score = _MIXTURE if piece.is_mixture else _FRAGMENT
    return Link(old, new, score) if _is_fragment(piece, whole, inside, is_faded) else none


def _are_cues(old: Track, new: Track) -> bool:
    if min(map(_time_whole, (old, new))) < p.SHORTEST_CUE:
        return False
    is_typed = _has_grown(new) and new.text.symbols.startswith(old.text.symbols)
    if old.is_scene_text or old.ending == "cut" or is_typed:
        return False
    apart = new.rect_at(new.start).centre - old.rect_at(old.end).centre
    return take_turns(old.text, new.text, apart)


def _time_whole(track: Track) -> float:
    """For how long all its characters were up. In a wipe, they come and go one by one."""
    characters = track.text.characters
    return min(c.end or track.end for c in characters) - max(c.start for c in characters)


def _has_grown(track: Track) -> bool:
    return any(c.start > track.start + p.SHORTEST_CUE for c in track.text.characters)


def _may_be_alike(before: Characters, after: Characters) -> bool:
    """A quick bound on the likeness, which rules out most of a page's pairs."""
    common = LCSseq.similarity([c.text for c in before], [c.text for c in after])
    return common > p.LEAST_LINK * min(len(before), len(after))


def _is_fragment(piece: Track, whole: Track, inside: bool, is_faded: bool) -> bool:
    """A cross-fade mixes the letters of two lines for a moment, and a wipe cuts them in half."""
    text = piece.text
    if piece.is_mixture and inside:
        return True
    if inside and is_faded and text.confidence < SURE:
        neighbours = whole.text.symbols, piece.replaced
        return any(fuzz.partial_ratio(text.symbols, other) >= 75 for other in neighbours)
    if not _is_brief(piece) or (whole.ending and whole.duration < 2 * piece.duration):
        return False
    if inside and piece.replaced and is_marred(text.symbols, whole.text.symbols):
        return True
    if text.legibility < _GARBLED:
        gap = max(piece.start - whole.end, whole.start - piece.end)
        inside = inside and (gap < p.BRIEF or whole.is_scene_text)
        return inside and not (_is_unknown(text.characters) and len(text.characters) > 2)
    alike = fuzz.partial_ratio(text.symbols, whole.text.symbols)
    doubtful = text.confidence < SURE and len(text.symbols) > 4
    return doubtful and alike >= (50 if piece.duration < p.BRIEF / 2 else 75)


def _is_brief(track: Track) -> bool:
    return track.ending is not None and track.duration < p.BRIEF


def _is_faded(piece: Track, whole: Track) -> bool:
    """Whether it may be a stage of a slow fade or dissolve: faint, or blended."""
    longest = min(p.LONGEST_FADE, whole.duration / 2) if whole.ending else p.LONGEST_FADE
    is_blended = piece.dissolved_in and piece.text.confidence < p.CONFLICT < whole.text.confidence
    return piece.duration <= longest and (2 * piece.contrast < whole.contrast or is_blended)


def _weight(track: Track) -> tuple[bool, bool, float]:
    """Of two tracks, the one with less may be a mere piece of the other."""
    return track.ending is None, not track.is_mixture, track.duration


def _is_unknown(characters: Characters) -> bool:
    """Letters of unknown scripts all read alike, so that their agreement proves nothing."""
    return 2 * sum(c.text == UNKNOWN for c in characters) > len(characters)


def _showing(track: Track, time: float) -> Characters:
    """Of a ticker, only a part is on the screen."""
    if not track.is_ticker:
        return track.text.characters
    pose, (left, right) = track.pose_at(time), track.window
    return [c for c in track.text.characters if left < pose(c.x).real < right]


def _counts_on(old: Track, new: Track) -> bool:
    if old.last_text is not None and old.ending == "cut":  # Past a seam, it starts as plain text.
        return counters.still_counts(old.last_text, new.text)
    is_last = new.start - old.end <= _AT_ONCE  # A value that is skipped would stay a line.
    return bool(new.last_text) and is_last and any(x.end == old.end for x in new.earlier_values)


def _within_reach(old: Track, new: Track, rect: Rect, fix: Pose) -> bool:
    """Whether the text can have got from one place to the other."""
    jump, gap = fix(rect.centre) - rect.centre, new.start - old.end
    along, across = abs(jump.real) / rect.height, abs(jump.imag) / rect.height
    if not 1 / 2.6 < abs(fix.turn) < 2.6:
        return False
    moving = old.moves_at(old.end) or new.moves_at(new.start)
    if gap < -_AT_ONCE and twins.are_ever_apart(old, new):
        return False
    if gap < -_AT_ONCE or (gap > _AT_ONCE and not moving):
        return along < 1 and across < 0.7
    if (_is_brief(old) or _is_brief(new)) and min(along, across) < 0.5:
        return True  # It is flying in or out.
    return along < p.LONGEST_JUMP[0] and across < p.LONGEST_JUMP[1]


def _is_excused(edit: Edit, old: Track, new: Track, shifted: bool, gap: float) -> bool:
    """Whether one line can read differently in this way, before and after the break."""
    # Where a steady row ended on a change of its strokes, even a doubtful difference is real.
    steady = (
        gap <= _AT_ONCE
        and old.ending != "cut"
        and not (old.path[1:] or _is_brief(old) or _is_brief(new))
    )
    steady &= bool(edit.new) or edit.is_inner or len(edit.old) > 1  # Or it was a pointer.
    if edit.sureness < p.CONFLICT / (2 if steady else 1) or edit.is_clipped:
        return True
    if edit.is_inner:
        return False
    # At an end of the row, text may have been added, hidden or cut off.
    if (edit.old and edit.new) and min(len(edit.old), len(edit.new)) > 1:
        return False
    if any(c.clipped for c in (edit.before, edit.after, *edit.old[-1:], *edit.new[-1:]) if c):
        return True
    if old.is_scene_text or new.is_scene_text or old.is_ticker or new.is_ticker:
        return True
    if edit.old and edit.new and (len(edit.old) == len(edit.new) or new.earlier_values):
        return False
    grows = len(edit.new) > len(edit.old)
    if not shifted and (_is_brief(old if grows else new) or gap > _AT_ONCE):
        return True
    if not grows:
        return old.ending == "cut" and not shifted and not edit.changes_a_word
    pause = new.start - max(c.start for c in old.text.characters)
    if not edit.changes_a_word:
        return pause < p.WORD_PAUSE or (old.ending == "cut" and not shifted)
    if not shifted:
        return pause < p.KEYSTROKE_PAUSE
    # A centred line may be typed from its first letters on, but "the" and "then" are two cues.
    has_begun = len(old.text.characters) <= 2 and len(edit.new) - len(edit.old) == 1
    is_keystroke = has_begun or _has_grown(old) or _has_grown(new)
    return pause < (p.BRIEF if is_keystroke else p.BRIEF / 3)
