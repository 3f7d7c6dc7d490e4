"""Turns the symbols of a row, as they lie, into words in logical order."""

import unicodedata

from vidtext.text.alphabet import compose
from vidtext.text.direction import logical_order
from vidtext.text.scripts import Script, resolve_twins


def logical_words(
    visual_words: list[str], prefer: Script = Script.LATIN, verbatim: bool = False
) -> list[tuple[str, list[int]]]:
    """Return each word's text, and the indices of the `visual_words` that it came from.

    prefer: the script of a row that holds look-alike letters alone.
    verbatim: the words are another model's text, not our symbols, so only their order may change.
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
    if verbatim:
        texts = [unicodedata.normalize("NFC", text) for text in texts]
    else:
        texts = resolve_twins([unicodedata.normalize("NFD", compose(t)) for t in texts], prefer)
    return [
        (text, sorted({owner for owner, _ in word}))
        for text, word in zip(texts, words, strict=True)
    ]
