"""Turns the symbols of a row, as they lie, into words in logical order."""

import unicodedata
from collections.abc import Sequence

from vidtext.text.alphabet import compose
from vidtext.text.direction import logical_order
from vidtext.text.scripts import Script, resolve_twins


def logical_words(
    visual_words: list[str], prefer: Script = Script.LATIN, verbatim: Sequence[bool] = ()
) -> list[tuple[str, list[int]]]:
    """Return each word's text, and the indices of the `visual_words` that it came from.

    prefer: the script of a row that holds look-alike letters alone.
    verbatim: for each word, whether it is another model's text, of which only the order may change.
    """
    owners = [index for index, word in enumerate(visual_words) for _ in range(len(word) + 1)]
    words: list[list[tuple[int, str]]] = [[]]
    for position, char in logical_order(" ".join(visual_words)):
        if char == " ":
            words.append([])
        else:
            words[-1].append((owners[position], char))
    words = [word for word in words if word]
    texts = ["".join(char for _, char in word) for word in words]
    spelled = resolve_twins([unicodedata.normalize("NFD", compose(t)) for t in texts], prefer)
    return [
        (
            unicodedata.normalize("NFC", text) if verbatim and verbatim[word[0][0]] else ours,
            sorted({owner for owner, _ in word}),
        )
        for text, ours, word in zip(texts, spelled, words, strict=True)
    ]
