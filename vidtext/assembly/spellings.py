"""Other ways to spell a word, from the recognizer's doubts about its characters."""

import heapq
from collections.abc import Sequence

from vidtext.recognition.ctc import Symbol
from vidtext.text.alphabet import UNKNOWN

MOST_SPELLINGS = 5
_LEAST_PROBABILITY = 0.01


def other_spellings(characters: Sequence[Symbol]) -> list[tuple[str, float]]:
    """Return symbol strings and their probabilities, likeliest first, without the one chosen."""
    if not any(character.alternatives for character in characters):
        return []
    beam = [("", 1.0)]
    for character in characters:
        choices = [(character.text, character.probability), *character.alternatives]
        longer: dict[str, float] = {}
        for start, chance in beam:
            for text, probability in choices:
                longer[start + text] = longer.get(start + text, 0) + chance * probability
        beam = heapq.nlargest(2 * MOST_SPELLINGS, longer.items(), key=lambda item: item[1])
    chosen = "".join(character.text for character in characters)
    return [
        (symbols, chance)
        for symbols, chance in beam
        if symbols.strip() not in (chosen, "")
        and UNKNOWN not in symbols
        and chance >= _LEAST_PROBABILITY
    ][:MOST_SPELLINGS]
