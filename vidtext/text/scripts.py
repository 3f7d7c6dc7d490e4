"""Which of Latin, Cyrillic and Greek a look-alike letter belongs to."""

import re
import string
import unicodedata
from collections import Counter
from enum import IntFlag, auto
from functools import lru_cache

from vidtext.text import alphabet


class Script(IntFlag):
    LATIN = auto()
    CYRILLIC = auto()
    GREEK = auto()


ANY_SCRIPT = Script.LATIN | Script.CYRILLIC | Script.GREEK
_LETTERS = {
    Script.LATIN: frozenset(string.ascii_letters + alphabet.LATIN_EXTRAS),
    Script.CYRILLIC: frozenset(alphabet.CYRILLIC + alphabet.LATIN_TWINS),
    Script.GREEK: frozenset(alphabet.GREEK + alphabet.TWINS_OF_GREEK),
}
_SCRIPTS = {
    letter: Script(sum(script for script, own in _LETTERS.items() if letter in own))
    for letters in _LETTERS.values()
    for letter in letters
}
_SPELLINGS = {
    Script.LATIN: {},
    Script.CYRILLIC: str.maketrans(alphabet.LATIN_TWINS, alphabet.CYRILLIC_TWINS),
    Script.GREEK: str.maketrans(alphabet.TWINS_OF_GREEK, alphabet.GREEK_TWINS),
}
_SMALL_CAPITALS, _FROM_SMALL_CAPITALS = frozenset("вкмнт"), str.maketrans("вкмнт", "bkmht")
_TO_PERSIAN = str.maketrans(alphabet.ARABIC_TWIN_DIGITS + "يىك", alphabet.PERSIAN_DIGITS + "ییک")
_TO_ARABIC = str.maketrans("یک", "يك")
_ARABIC_ONLY = re.compile(r"ة|\bال|\bا[\u0654\u0655]")
PERSIAN_OR_URDU = frozenset("پچژکگیٹڈڑںھہے۴۵۶")
_LETTER_RUN = re.compile(f"[{''.join(sorted(_SCRIPTS))}{alphabet.ACCENTS}]+")
_ADDRESS = re.compile(r"@|://|\w\.\w\w")
_LATIN_ACRONYM = re.compile("[sSjJ]|I[A-Z]|[A-Z]I")  # SMS, IT and XIX are Latin in a Russian row.
_UKRAINIAN = re.compile(f"[єЄґҐ]|[iI]\u0308|[{alphabet.CYRILLIC}][iI]|[iI][{alphabet.CYRILLIC}]")


@lru_cache(10_000)
def scripts_of(symbols: str) -> Script:
    """Return the scripts that can spell all of these symbols."""
    possible = ANY_SCRIPT
    for symbol in set(symbols):
        possible &= _SCRIPTS.get(symbol, ANY_SCRIPT)
    return possible


def mixes_scripts(row: str) -> bool:
    """Whether any one word needs two of them, which is mostly a misreading."""
    return not all(map(scripts_of, row.split()))


def script_of_text(text: str) -> Script:
    """Return the script of a word whose look-alikes are already settled."""
    if re.search("[\u0370-\u03ff]", text):
        return Script.GREEK
    return Script.CYRILLIC if re.search("[\u0400-\u04ff]", text) else Script.LATIN


class ScriptMemory:
    """Which script a video's recent lines were in. It settles a row of look-alikes alone."""

    def __init__(self, fixed: Script | None = None) -> None:
        self._fixed, self._weights = fixed, dict.fromkeys(Script, 0.0)

    def note(self, symbols: str) -> None:
        counts = Counter(map(_SCRIPTS.get, symbols))
        self._weights = {s: 0.7 * weight + counts[s] for s, weight in self._weights.items()}

    @property
    def preferred(self) -> Script:
        return self._fixed or max(Script, key=self._weights.__getitem__)


def resolve_twins(words: list[str], prefer: Script) -> list[str]:
    """Give look-alike letters the script of their word, or failing that, of their row."""
    row = " ".join(words)
    if row.isascii() and prefer == Script.LATIN:
        return words
    only_cyrillic = {symbol for symbol in row if _SCRIPTS.get(symbol) == Script.CYRILLIC}
    if only_cyrillic <= _SMALL_CAPITALS and sum(scripts_of(w) == Script.LATIN for w in words) > 1:
        words = [word.translate(_FROM_SMALL_CAPITALS) for word in words]
    votes = Counter(map(scripts_of, _LETTER_RUN.findall(" ".join(words))))
    # Latin names are common in other scripts' rows, so a Latin word counts for half.
    ranked = sorted(
        Script, key=lambda s: (-votes[s] / (2.1 if s == Script.LATIN else 1), s != prefer)
    )
    ukrainian = _UKRAINIAN.search(row)

    def resolved(run: str, word: str) -> str:
        possible = scripts_of(run) or scripts_of(re.sub("[ -~]", "", run))
        foreign = _ADDRESS.search(word) or (
            ranked[0] == Script.CYRILLIC and not ukrainian and _LATIN_ACRONYM.search(run)
        )
        # A script that the row has not shown is a last resort.
        order = [Script.LATIN] if foreign else ranked[:1]
        script = next((s for s in (*order, *Script) if s in possible), Script.LATIN)
        return run.translate(_SPELLINGS[script])

    def resolved_word(word: str) -> str:
        word = re.sub("(?<=[0-9])०|०(?=[0-9])", "0", word)
        return unicodedata.normalize(
            "NFC", _LETTER_RUN.sub(lambda run: resolved(run[0], word), word)
        )

    return [_in_one_spelling(resolved_word(word), row) for word in words]


def _in_one_spelling(word: str, row: str) -> str:
    """Arabic and Persian have letters and digits that differ more in code than in shape."""
    persian = sum(map(row.count, PERSIAN_OR_URDU)) - (row.count("ی") + row.count("ک")) / 2
    arabic = len(_ARABIC_ONLY.findall(row)) + (row.count("ي") + row.count("ك")) / 2
    if persian > arabic + 1 or (persian and not arabic):
        return word.translate(_TO_PERSIAN)
    return re.sub(r"ی\b", "ى", word).translate(_TO_ARABIC) if arabic > persian else word
