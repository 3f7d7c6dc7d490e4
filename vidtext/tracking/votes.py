"""Merges each new reading of a row into its words so far, place by place."""

from dataclasses import dataclass, field, replace

from vidtext.geometry import Span, hull, shared
from vidtext.recognition.read import ReadWord, legibility


@dataclass
class Slot:
    """One word of a row. Its rectangle is in the row's own coordinates, which move with it."""

    word: ReadWord
    start: float
    clipped: bool = False  # It may go on behind an edge.
    end: float | None = None  # Set if it vanished before the rest of its row.
    seen: int = 1
    missed: int = 0
    votes: dict[str, float] = field(default_factory=dict)

    def span(self, angle: float) -> Span:
        return self.word.rect.spans(angle)[0]


def text_of(slots: list[Slot]) -> str:
    return " ".join(slot.word.symbols for slot in slots)


def aligned(old: list[Slot], new: list[Slot], angle: float) -> list[tuple[list[Slot], list[Slot]]]:
    """Group the old and new words that lie on one another, left to right."""
    groups: list[tuple[list[Slot], list[Slot]]] = []
    reach = (0.0, 0.0)
    tagged = [
        (slot.span(angle), side, slot) for side, slots in enumerate((old, new)) for slot in slots
    ]
    for span, side, slot in sorted(tagged, key=lambda item: item[0]):
        if not groups or shared(reach, span) < 0.3 * min(
            span[1] - span[0], reach[1] - reach[0], slot.word.rect.height
        ):
            groups.append(([], []))
            reach = span
        groups[-1][side].append(slot)
        reach = hull([reach, span])
    return groups


def merge(old: list[Slot], new: list[Slot], angle: float, looked_at: Span) -> list[Slot]:
    merged = []
    for before, now in aligned(old, new, angle):
        if before and now:
            merged += _choose(before, now, angle)
            continue
        for slot in before:
            start, stop = slot.span(angle)
            slot.missed += slot.end is None and looked_at[0] < start and stop < looked_at[1]
        merged += [slot for slot in before + now if slot.missed <= slot.seen]
    return merged


def _weight(slots: list[Slot]) -> float:
    words = [slot.word for slot in slots]
    sureness = 0.01 + legibility(words) * min(word.confidence for word in words) ** 2
    return sureness * (0.3 if any(slot.clipped for slot in slots) else 1)


def _completes(now: list[Slot], old_text: str, growth: float) -> bool:
    """Whether more of a word has come into sight. A mark may be no more than background."""
    text = text_of(now)
    if growth < (0.12 if len(text) > len(old_text) else 0.3):
        return False
    if text.startswith(old_text[:-1]):
        added = text[-1]
    elif text.endswith(old_text[1:]):
        added = text[0]
    else:
        return False
    return _weight(now) > max(min(0.3 / growth**2, 0.85), 0 if added.isalnum() else 0.6)


def _choose(before: list[Slot], now: list[Slot], angle: float) -> list[Slot]:
    old_text, new_text = text_of(before), text_of(now)
    votes = dict(before[0].votes)
    votes.setdefault(old_text, _weight(before))
    votes[new_text] = votes.get(new_text, 0) + _weight(now)
    old_span, new_span = (hull(slot.span(angle) for slot in slots) for slots in (before, now))
    growth = (new_span[1] - new_span[0] - old_span[1] + old_span[0]) / now[0].word.rect.height
    was_clipped, is_clipped = (any(slot.clipped for slot in slots) for slots in (before, now))
    if new_text == old_text:
        winner = [
            replace(
                max(a, b, key=lambda slot: slot.word.confidence),
                clipped=a.clipped and b.clipped,
                start=a.start,
                end=a.end,
            )
            for a, b in zip(before, now, strict=True)
        ]
    elif (growth > 0.3 and was_clipped) or _completes(now, old_text, growth):
        winner, votes = now, {new_text: _weight(now)}
    elif growth < -0.3 and is_clipped:
        winner = before
    else:
        winner = now if votes[new_text] > votes[old_text] else before
    start, seen = min(slot.start for slot in before), max(slot.seen for slot in before) + 1
    return [
        replace(slot, start=start if winner is now else slot.start, seen=seen, votes=votes)
        for slot in winner
    ]
