"""A wipe or dissolve shows two lines at once. Once the second is known, it is told apart."""

from difflib import SequenceMatcher
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from vidtext.inference.pixels import Pixels
from vidtext.recognition.read import SURE, part_under
from vidtext.tracking.differences import GARBLED_AT_ONCE, agree
from vidtext.tracking.observation import Observation
from vidtext.tracking.parameters import BRIEF, CONFLICT, GHOST, LONGEST_FADE
from vidtext.tracking.track import Track
from vidtext.tracking.votes import Text, aligned


def settle(old: Track, new: Track, earlier: list[Track]) -> None:
    """Take out of `old` what it owes to `new`. `earlier` have lately ended in the same place."""
    text, after = old.text.symbols, new.text.symbols
    if BRIEF <= old.duration < LONGEST_FADE / 2:  # A briefer one is linked to its neighbour.
        old.is_echo |= any(_is_overprinted(t.text, old.text) for t in earlier if t.end == old.start)
    # One cue may well share words with the next, so only pixels or a moment's life can tell.
    if not new.dissolved_in:
        old.is_mixture = old.duration < BRIEF and _is_wipe(text, old.replaced, after)
        return
    if old.duration < LONGEST_FADE:
        before = " ".join(t.text.symbols for t in earlier if old.start <= t.end < old.end)
        old.is_mixture = _is_made_of(text, *(_places_shared(text, x) for x in (before, after)))
    if len(old.path) == 1:
        since = max(old.start + BRIEF, old.end - LONGEST_FADE)
        old.text = _without_ends_of(new.text, old.text, since)


def without_ghosts(seen: Observation, grey: Pixels) -> Observation:
    """Early or late in a dissolve, the ends of the longer line show faintly beside the other."""
    characters = seen.text.candidates
    if seen.rect.angle or len(characters) < 4 or seen.text.legibility < SURE:
        return seen
    pixels, left, _ = part_under(grey, seen.rect)
    by_column = np.ptp(pixels, axis=0)
    middles = (
        by_column[max(round(c.x - c.height / 5) - left, 0) :][: 1 + round(0.4 * c.height)]
        for c in characters
    )
    contrasts = np.array([columns.max(initial=0) for columns in middles])
    first, last = np.flatnonzero(contrasts >= GHOST * contrasts.max())[[0, -1]].tolist()
    return seen.part(characters[first : last + 1])


def _is_overprinted(old: Text, new: Text) -> bool:
    """Whether a sure row has kept both its ends in place, and turned doubtful between them."""
    ends = (kind.similarity(old.symbols, new.symbols) for kind in (Prefix, Postfix))
    is_as_long = abs(old.rect.length - new.rect.length) < 0.1 * old.rect.height
    differs = Levenshtein.distance(old.symbols, new.symbols) > GARBLED_AT_ONCE
    is_garbled = differs and new.confidence < CONFLICT < old.confidence
    return is_as_long and is_garbled and min(ends) > GARBLED_AT_ONCE


def _is_wipe(text: str, before: str, after: str) -> bool:
    """Whether a text begins like one of the others and ends like the other."""
    ends = (
        {
            *range(Prefix.similarity(text, x)),
            *range(len(text) - Postfix.similarity(text, x), len(text)),
        }
        for x in (before, after)
    )
    return _is_made_of(text, *ends)


def _is_made_of(text: str, old: set[int], new: set[int]) -> bool:
    """Whether the places that it shares with two lines cover it, and it needs both."""
    is_covered = len(old | new) >= max(len(text) - GARBLED_AT_ONCE, 2 * GARBLED_AT_ONCE)
    return is_covered and bool(old - new and new - old)


def _places_shared(text: str, other: str) -> set[int]:
    blocks = SequenceMatcher(None, text, other, autojunk=False).get_matching_blocks()
    # A letter or two may match by chance.
    return {place for start, _, size in blocks if size > 2 for place in range(start, start + size)}


def _without_ends_of(successor: Text, text: Text, since: float) -> Text:
    """A longer line that dissolves in shows its ends first, and they pass for added words."""
    if all(c.start <= since for c in text.characters):
        return text
    pairs = [(a, agree(a, b)) for a, b in aligned(text.characters, successor.characters) if a]
    early = [is_shared for c, is_shared in pairs if c.start <= since]
    late = [is_shared for c, is_shared in pairs if c.start > since]
    if early and fmean(late) > 0.7 and fmean(early) < 0.5:
        return text.having(c for c in text.candidates if c.start <= since)
    return text
