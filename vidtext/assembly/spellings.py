"""Other ways to spell a word, from the recognizer's doubts about its characters."""

import heapq

from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking.votes import Characters

MOST_SPELLINGS = 5
_LEAST_PROBABILITY = 0.01


def other_spellings(characters: Characters) -> list[tuple[str, float]]:
    """Return symbol strings and their probabilities, likeliest first, without the one chosen."""
    if not any(len(character.votes) > 1 for character in characters):
        return []
    beam = [("", 1.0)]
    for character in characters:
        choices = [(text, vote / character.weight) for text, vote in character.votes.items()]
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
