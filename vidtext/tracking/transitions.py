"""A wipe or dissolve shows two lines at once. Once the second is known, it is told apart."""

from difflib import SequenceMatcher
from statistics import fmean

from vidtext.tracking.differences import GARBLED_AT_ONCE, agree
from vidtext.tracking.parameters import BRIEF, LONGEST_FADE
from vidtext.tracking.track import Track
from vidtext.tracking.votes import Text, aligned


def settle(old: Track, new: Track, earlier: list[Track]) -> None:
    """Take out of `old` what it owes to `new`. `earlier` have lately ended in the same place."""
    text, after = old.text.symbols, new.text.symbols
    if old.duration < BRIEF:
        old.is_mixture = _is_mixture(text, old.replaced, after, 1)
    elif old.duration < LONGEST_FADE:
        # Quick cues may share words too, but then the one before was quick as well.
        stood = (
            t for t in earlier if old.start <= t.end < old.end and t.duration > 2 * old.duration
        )
        before = " ".join(track.text.symbols for track in stood)
        old.is_mixture = _is_mixture(text, before, after, 2 * GARBLED_AT_ONCE)
    if len(old.path) == 1:
        since = max(old.start + BRIEF, old.end - LONGEST_FADE)
        old.text = _without_ends_of(new.text, old.text, since)


def _is_mixture(text: str, before: str, after: str, least: int) -> bool:
    """Whether a text is made of the other two, with at least so many characters from each alone."""
    old, new = (_places_shared(text, other) for other in (before, after))
    is_covered = len(old | new) >= max(len(text) - GARBLED_AT_ONCE, 2 * GARBLED_AT_ONCE)
    return is_covered and min(len(old - new), len(new - old)) >= least


def _places_shared(text: str, other: str) -> set[int]:
    places: set[int] = set()
    for start, there, size in SequenceMatcher(None, text, other, False).get_matching_blocks():
        # A letter or two may match by chance, except at an end.
        if size > 2 or start == there == 0 or len(text) - start == len(other) - there == size:
            places.update(range(start, start + size))
    return places


def _without_ends_of(successor: Text, text: Text, since: float) -> Text:
    """A longer line that dissolves in shows its ends first, and they pass for added words."""
    if all(c.start <= since for c in text.characters):
        return text
    pairs = [(a, agree(a, b)) for a, b in aligned(text.characters, successor.characters) if a]
    late, early = ([same for c, same in pairs if (c.start > since) == side] for side in (1, 0))
    if early and fmean(late) > 0.7 and fmean(early) < 0.5:
        return text.having(c for c in text.candidates if c.start <= since)
    return text
