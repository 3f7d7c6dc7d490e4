"""Each language's words and sentences, from wordfreq and from the files below data/text."""

import gettext
import json
import os
import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from models.synth.languages import CJK_LANGUAGES, LANGUAGES, UNKNOWN_SCRIPTS
from vidtext.text import alphabet

_FORTUNES = {"en": ".", "de": "de", "es": "es", "it": "it", "pl": "pl", "cs": "cs", "ru": "ru"}
_ENGLISH_FORTUNES = (
    "people wisdom work literature science food humorists politics law cookie".split()
)
_WITHOUT_WORDFREQ = {"th", "zh_TW"}
_SERBIAN = "абвгдђежзијклљмнњопрстћуфхцчџшаеио"  # wordfreq lists Serbian in Latin letters only.
_MOST_TRANSLATIONS = 8000


@dataclass(frozen=True)
class _WordList:
    words: list[str]
    weights: list[float]  # Cumulative, and flatter than the true frequencies.
    by_letter: list[list[str]]  # For each letter, the words that hold it.


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.sentences, self._word_list = cache(self._load_sentences), cache(self._load_words)

    def knows(self, language: str) -> bool:
        return language not in _WITHOUT_WORDFREQ or any(self._folder.glob(f"counts/{language}.*"))

    def word(self, language: str, rng: random.Random) -> str:
        if language in UNKNOWN_SCRIPTS or language == "sr":
            return "".join(rng.choices(_letters(language), k=rng.randint(2, 8)))
        listed = self._word_list(language)
        if rng.random() < (0.05 if language == "en" else 0.25):
            # Every letter gets its turn, however rare; in Latin scripts, every accented one.
            holders = rng.choice(listed.by_letter)
            return holders[int(len(holders) * rng.random() ** 2)]
        return rng.choices(listed.words, cum_weights=listed.weights)[0]

    def name(self, rng: random.Random) -> str:
        """Return an English word, with rare ones and names as likely as they are on signs."""
        words = self._word_list("en").words
        return words[int(len(words) * rng.random() ** 3)]

    def counts(self, language: str) -> dict[str, float]:
        """Return the language's words, commonest first, with their count in a hundred million."""
        return self._cached(f"words-{language}", lambda: _counts(self._folder, language))

    def _load_sentences(self, language: str) -> list[str]:
        return self._cached(f"sentences-{language}", lambda: _sentences(self._folder, language))

    def _load_words(self, language: str) -> _WordList:
        counts = self.counts(language)
        words = list(counts)
        if language == "de":  # wordfreq folds the sharp s away.
            words[1::2] = [re.sub("(?<=[äöüiau])ss|(?<=ro)ss", "ß", w) for w in words[1::2]]
        by_letter = defaultdict(list)
        for word in words:
            for letter in sorted(set(word)):
                by_letter[letter].append(word)
        common = {letter: holders for letter, holders in by_letter.items() if len(holders) > 14}
        beyond_ascii = [holders for letter, holders in common.items() if not letter.isascii()]
        return _WordList(
            words,
            list(accumulate(count**0.65 for count in counts.values())),
            (language != "en" and beyond_ascii) or list(common.values()),
        )

    def _cached[T](self, name: str, make: Callable[[], T]) -> T:
        path = self._folder / "cache" / f"{name}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}")  # Several workers may get here at once.
            partial.write_text(json.dumps(make(), ensure_ascii=False), "utf-8")
            partial.replace(path)
        return json.loads(path.read_text("utf-8"))


@cache
def _letters(language: str) -> str:
    if language == "sr":
        return _SERBIAN
    first, last = map(ord, UNKNOWN_SCRIPTS[language])
    return "".join(filter(str.isalpha, map(chr, range(first, last + 1))))


def _is_native(word: str, language: str) -> bool:
    if any(char.isdigit() for char in word) or not word[0].isalpha():
        return False
    latin = LANGUAGES[language][1] in ("latin", "latin-extended", "vietnamese")
    if latin != (word[0] < "\u0250" or "\u1e00" <= word[0] < "\u1f00"):
        return False
    return alphabet.UNKNOWN not in alphabet.spell(word)


def _counts(folder: Path, language: str) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    if language not in _WITHOUT_WORDFREQ:
        import wordfreq  # Not needed where the cache is full, as in a packed copy.

        for word, frequency in wordfreq.get_frequency_dict(language[:2], "small").items():
            counts[re.sub(r"σ$", "ς", word)] += frequency * 1e8  # wordfreq folds the final sigma.
    for path in folder.glob(f"counts/{language}.*"):
        rows = (line.split() for line in path.read_text("utf-8").splitlines())
        listed = Counter({row[0]: int(row[1]) for row in rows if len(row) == 2})
        scale = 1e8 / listed.total()
        for word, count in listed.most_common(50_000):
            counts[word] += count * scale
    return {
        word: round(count, 1)
        for word, count in sorted(counts.items(), key=lambda pair: -pair[1])
        if len(word) < 18 and _is_native(word, language)
    }


def _sentences(folder: Path, language: str) -> list[str]:
    lines: list[str] = []
    for path in sorted(folder.glob(f"**/{language}/LC_MESSAGES/*.mo")):
        with path.open("rb") as file:
            lines += map(str, vars(gettext.GNUTranslations(file))["_catalog"].values())
    lines = random.Random(0).sample(lines, min(len(lines), _MOST_TRANSLATIONS))
    if language in _FORTUNES:
        for path in sorted((folder / "usr/share/games/fortunes" / _FORTUNES[language]).glob("*")):
            wanted = language != "en" or path.name in _ENGLISH_FORTUNES
            if wanted and path.is_file() and not path.is_symlink() and path.suffix != ".dat":
                lines += path.read_text("utf-8", "replace").splitlines()
    for path in folder.glob(f"sentences/{language}.*"):
        lines += path.read_text("utf-8").splitlines()
    unique = sorted({" ".join(re.sub("[~_&\u200b-\u200f]", "", line).split()) for line in lines})
    unspaced = language in CJK_LANGUAGES or language == "th"
    return [
        unicodedata.normalize("NFC", line)
        for line in random.Random(0).sample(unique, min(len(unique), 15_000))
        if (len(line) > 3 if unspaced else line.count(" ") >= 2)
        and not re.search(r"[%$<{\\]|--|\([A-Z]\)", line)
        and _is_native(line[0], language)
        and line.isprintable()
        and alphabet.UNKNOWN not in alphabet.spell(line)
    ]
