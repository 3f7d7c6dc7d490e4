"""Convert a row between logical order and the left-to-right order in which it lies."""

import unicodedata

from bidi import algorithm

Indexed = list[tuple[int, str]]


def is_rtl(text: str) -> bool:
    return not text.isascii() and any(
        unicodedata.bidirectional(char) in ("R", "AL") for char in text
    )


def display_order(text: str, rtl: bool) -> str:
    """Apply the Unicode bidirectional algorithm, mirrored brackets included."""
    return _text(_reorder(list(enumerate(text)), rtl))


def logical_order(visual: str) -> Indexed:
    """Undo `display_order`, keeping each character's index in `visual`."""
    indexed = list(enumerate(visual))
    if not is_rtl(visual):
        return indexed
    rtl = _reads_from_the_right(visual)
    # The algorithm has no inverse. Running it again, from either end, nearly always undoes it.
    guesses = [_reorder(indexed, rtl), _reorder(indexed[::-1], rtl)[::-1]]
    if not rtl:
        return guesses[0]
    return next((g for g in guesses if display_order(_text(g), rtl) == visual), guesses[0])


def _reads_from_the_right(visual: str) -> bool:
    words = [is_rtl(word) for word in visual.split() if any(map(str.isalpha, word))] or [True]
    return (words[0] and words[-1]) or 2 * sum(words) >= len(words)


def _text(indexed: Indexed) -> str:
    return "".join(char for _, char in indexed)


def _reorder(indexed: Indexed, rtl: bool) -> Indexed:
    """Run python-bidi step by step, since its one-call form returns no positions."""
    storage = algorithm.get_empty_storage()
    storage.update(base_level=int(rtl), base_dir="R" if rtl else "L")
    algorithm.get_embedding_levels(_text(indexed), storage)
    for entry, (index, _) in zip(storage["chars"], indexed, strict=True):
        entry["index"] = index
    for step in (
        algorithm.explicit_embed_and_overrides,
        algorithm.resolve_weak_types,
        algorithm.resolve_neutral_types,
        algorithm.resolve_implicit_levels,
        algorithm.reorder_resolved_levels,
        algorithm.apply_mirroring,
    ):
        step(storage, False)
    return [(entry["index"], entry["ch"]) for entry in storage["chars"]]
