"""What the synthetic rows say: sentences, word lists, numbers, addresses and random letters."""

import gettext
import json
import os
import random
import re
import string
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

import wordfreq

from vidtext.text import alphabet

T = TypeVar("T")
# Language: (share of rows, the script that its font must cover).
LANGUAGES = {
    "en": (32, "latin"),
    **dict.fromkeys(["es", "de", "fr"], (2.6, "latin")),
    **dict.fromkeys(["pt", "it", "nl", "sv", "da", "fi", "is", "ca"], (0.35, "latin")),
    **dict.fromkeys(["pl", "cs", "tr", "ro"], (0.7, "latin-extended")),
    **dict.fromkeys(["hu", "lt", "lv", "sk", "sh"], (0.3, "latin-extended")),
    "vi": (6, "vietnamese"),
    "ru": (8, "cyrillic"),
    "uk": (1, "cyrillic"),
    **dict.fromkeys(["bg", "mk", "sr"], (0.3, "cyrillic")),
    "ar": (12, "arabic"),
    "fa": (1.8, "persian"),
    "ur": (1.8, "urdu"),
    "he": (6, "hebrew"),
    "hi": (15, "devanagari"),
    "zh": (1.2, "chinese"),
    "ja": (0.6, "japanese"),
    "ko": (0.5, "korean"),
    "th": (0.5, "thai"),
    "el": (0.6, "greek"),
    "bn": (0.3, "bengali"),
    "ta": (0.15, "tamil"),
    "ka": (0.1, "georgian"),
    "hy": (0.1, "armenian"),
}
RIGHT_TO_LEFT = {"ar", "fa", "ur", "he"}
UNREADABLE = {"zh", "ja", "ko", "th", "el", "bn", "ta", "ka", "hy"}
_FORTUNES = {"en": ".", "de": "de", "es": "es", "it": "it", "pl": "pl", "cs": "cs", "ru": "ru"}
_ENGLISH_FORTUNES = (
    "people wisdom work literature science food humorists politics law cookie".split()
)
_LETTERS_WITHOUT_LISTS = {
    "th": "กขคงจชซดตถทนบปผพฟมยรลวสหอะาเแโใไ",
    "ka": "აბგდევზთიკლმნოპრსტუფქღყშჩცხ",
    "hy": "աբգդեզէըթժիլխծկձղճմյնշչպջվտրփք",
    "sr": "абвгдђежзијклљмнњопрстћуфхцчџшаеио",
}
_NATIVE_DIGITS = {"ar": "٠١٢٣٤٥٦٧٨٩", "fa": "۰۱۲۳۴۵۶۷۸۹", "ur": "۰۱۲۳۴۵۶۷۸۹", "hi": "०१२३४५६७८९"}
_NUMBER_SHAPES = (
    "# # ## ## ### #### 19## 20## 20## #.# #.## ##.## #,### ##,000 #.###,## "
    "##% #% ##.#% #:## ##:## "
    "##:##:## ##/##/20## 20##-##-## ##.##.#### $## $#.## €## ##€ £##.## ¥### ₹### ##₽ ₪## ₺## ##₫ "
    "##° ##°C #-# #/# #x ##th #st #nd ##s ##km ##kg #GB ###p #K (###) +# +## ###-#### ###-###-#### "
    "0### 1-800-### №# #×# §## ##₴ ##¢ 100 10 000 #. #) [#] ##+ -## #am #:##PM A# B## #D ##-##"
).split()
_DOMAINS = "com com com org net io tv co.uk de fr ru in info edu gov me ly".split()
# In many fonts, only the word tells a capital I from a small l, or an O from a zero.
_ACRONYMS = (
    "I I I I I I I'm I'll I've I... AI AI AI API CIA CPI DIY FBI HDMI ID II III IV "
    "IX IMF IP IQ IT IRS KPI "
    "MRI UI VIP WiFi iOS OK CEO CO2 H2O NATO WHO NGO TV USA UK EU UN BBC DNA "
    "GPS PDF 3D 4K 5G MP3 A a"
).split()
_LONE_CHARACTERS = 3 * string.digits + string.ascii_uppercase + "aaII"
_LONE_SIGNS = "- - - — — & & | / • + = * © ® ♪ : ... > < ~ ™ \\ ^ _ ; { } # @ % ? !".split()
_SPEAKER_MARKS = "- - - - - - — >> ♪ •".split()
_ENDINGS = [*",,,,,,......??!!:;", "...", "...", "?!", "!!", "'s", "-", "*", "®"]
_PAIRS = ["()", "()", '""', '""', "''", "[]", "«»", "“”", "„“", "<>", "{}", "¿?", "¡!"]


class Corpus:
    def __init__(self, text_folder: Path) -> None:
        self._folder = text_folder
        self._sentences = _cached(
            text_folder / "sentences.json",
            lambda: {
                name: _sentences(text_folder, name) for name in LANGUAGES if name not in UNREADABLE
            },
        )
        self._lists: dict[str, tuple[list[str], list[float], list[list[str]]]] = {}

    def row(self, language: str, length: int, rng: random.Random) -> list[str]:
        """Return the words, in logical order, of a row of about `length` characters."""
        if length == 1 and LANGUAGES[language][1] == "latin":
            # A countdown's digit or a one-letter cue has no neighbours to go by.
            return [
                rng.choice(_LONE_CHARACTERS) + rng.choice(["", "", "", "", ".", "?", "!", "..."])
            ]
        sentences = self._sentences.get(language)
        share = 0.15 if language in ("ar", "he", "hi", "vi") else 0.3
        if sentences and length > 5 and rng.random() < share:
            source = rng.choice(sentences).split()
            source = source[rng.randrange(len(source)) if rng.random() < 0.5 else 0 :]
        else:
            source = []
        # Subtitles mark a change of speaker with a dash.
        words = [rng.choice(_SPEAKER_MARKS)] if length > 5 and rng.random() < 0.05 else []
        while (used := sum(len(word) + 1 for word in words)) < length:
            word = source.pop(0) if source else self._token(language, rng)
            if len(word) <= length - used + (5 if words or length < 8 else 16):
                words.append(word)
            elif words:
                break
        if language in ("zh", "ja", "th"):
            return ["".join(words[:3])[:9], *filter(None, ["".join(words[3:6])[:9]])]
        return _recase(words, language, rng)

    def short_cue(self, rng: random.Random) -> str:
        """Return a character or two, as a countdown or a word-by-word caption shows alone."""
        if rng.random() < 0.55:
            return self.row("en", 1, rng)[0]
        while len(word := self.word("en", rng)) > 3:
            pass
        return rng.choice([word, word.upper(), word.upper(), str(rng.randrange(100))])

    def word(self, language: str, rng: random.Random) -> str:
        if letters := _LETTERS_WITHOUT_LISTS.get(language):
            return "".join(rng.choices(letters, k=rng.randint(2, 8)))
        words, weights, by_letter = self._word_list(language)
        if rng.random() < (0.05 if language == "en" else 0.25):
            # Every letter gets its turn, however rare; in Latin scripts, every accented one.
            holders = rng.choice(by_letter)
            return holders[int(len(holders) * rng.random() ** 2)]
        return rng.choices(words, cum_weights=weights)[0]

    def _word_list(self, language: str) -> tuple[list[str], list[float], list[list[str]]]:
        """Return words, their flattened frequencies, and the words that hold each letter."""
        if language not in self._lists:
            counts = _cached(self._folder / f"words-{language}.json", lambda: _counts(language))
            words = list(counts)
            weights = list(accumulate(count**0.65 for count in counts.values()))
            if language == "de":  # wordfreq folds the sharp s away.
                words = [
                    re.sub("(?<=[äöüiau])ss|(?<=ro)ss", "ß", w) if n % 2 else w
                    for n, w in enumerate(words)
                ]
            by_letter = defaultdict(list)
            for word in words:
                for letter in sorted(set(word)):
                    by_letter[letter].append(word)
            common = {letter: holders for letter, holders in by_letter.items() if len(holders) > 14}
            beyond_ascii = [holders for letter, holders in common.items() if not letter.isascii()]
            self._lists[language] = (
                words,
                weights,
                (language != "en" and beyond_ascii) or list(common.values()),
            )
        return self._lists[language]

    def _token(self, language: str, rng: random.Random) -> str:
        if language in UNREADABLE:
            return self.word(language, rng)
        roll, english = rng.random(), language == "en"
        if roll < (0.10 if english else 0.05):
            token = _number(language, rng)
        elif roll < (0.16 if english else 0.055):
            token = self._address(rng)
        elif roll < (0.27 if english else 0.085):
            token = _code(rng)
            if rng.random() < 0.6:
                token = self.word("en", rng)[:3] + rng.choice("=====?&___@+*/#%(()") + token[:3]
        elif roll < (0.285 if english else 0.095):
            return rng.choice(_LONE_SIGNS)
        elif roll < 0.105:
            token = self.word("en", rng).capitalize()
        else:
            token = _respell(self.word(language, rng), language, rng)
            if rng.random() < 0.025:
                token += rng.choice("--/'") + self.word(language, rng)
        return _punctuate(token, language, rng)

    def _address(self, rng: random.Random) -> str:
        def name() -> str:
            word = self.word("en", rng)
            tail = rng.choice(["", "", "", str(rng.randrange(100)), rng.choice("._-") + word[:3]])
            return (word.capitalize() if rng.random() < 0.2 else word) + tail

        host = f"{name()}.{rng.choice(_DOMAINS)}"
        forms = [host, f"www.{host}", f"{host}/{name()}", f"{name()}@{host}", f"@{name()}"]
        forms += [f"@{name()}_{name()}", f"#{name()}", f"http{rng.choice(['', 's'])}://{host}"]
        return rng.choice([*forms, f"{host}/{_code(rng)}", f"{name()}?{_code(rng)}={name()}"])


def _is_native(word: str, language: str) -> bool:
    if any(char.isdigit() for char in word) or not word[0].isalpha():
        return False
    latin = LANGUAGES[language][1] in ("latin", "latin-extended", "vietnamese")
    if latin != (word[0] < "\u0250" or "\u1e00" <= word[0] < "\u1f00"):
        return False
    return language in UNREADABLE or alphabet.UNKNOWN not in alphabet.spell(word)


def _respell(word: str, language: str, rng: random.Random) -> str:
    """Restore what wordfreq folds away, and sometimes shuffle, so that shapes count most."""
    if language == "ar" and rng.random() < (0.25 if word.endswith("ا") else 0.02):
        word = (
            word + "\u064b"
            if word.endswith("ا")
            else word[:2] + rng.choice("\u064f\u0651") + word[2:]
        )
    if language != "hi" and word.isalpha() and rng.random() < 0.04:
        word = "".join(rng.sample(word, len(word)))
    if word in ("i", "i'm", "i'll", "i've", "i'd") or rng.random() < 0.12:
        word = word.capitalize()
    return word.replace("'", "’") if rng.random() < 0.4 else word


def _number(language: str, rng: random.Random) -> str:
    shape, digits = rng.choice(_NUMBER_SHAPES), string.digits
    if language in _NATIVE_DIGITS and rng.random() < 0.35:
        shape = rng.choice(["#", "##", "###", "####", "#:##", "##%" if language == "hi" else "##٪"])
        digits = _NATIVE_DIGITS[language]
    return re.sub("#", lambda _: rng.choice(digits), shape)


def _code(rng: random.Random) -> str:
    if rng.random() < 0.3:
        return rng.choice(_ACRONYMS)
    capitals = string.ascii_uppercase
    pool = rng.choice([capitals, capitals, capitals + string.digits * 2, string.ascii_letters])
    return "".join(rng.choices(pool, k=rng.randint(1, 6)))


def _punctuate(token: str, language: str, rng: random.Random) -> str:
    roll = rng.random()
    if roll < 0.03:
        opening, closing = tuple(rng.choice(_PAIRS[-2:] if language == "es" else _PAIRS[:-2]))
        return rng.choice([opening + token + closing, opening + token, token + closing])
    if language == "es" and roll < 0.1:
        return rng.choice("¿¡") + token
    if roll < 0.2:
        ending = rng.choice(_ENDINGS if language == "en" else _ENDINGS[:-4])
        if language in ("ar", "fa", "ur"):
            ending = ending.translate(str.maketrans(",?;", "،؟؛"))
        return token + ("।" if language == "hi" and ending == "." else ending)
    return token


def _recase(words: list[str], language: str, rng: random.Random) -> list[str]:
    roll = rng.random()
    if roll < (0.16 if language == "vi" else 0.28):
        return [(word.replace("i", "İ") if language == "tr" else word).upper() for word in words]
    count = len(words) if roll < 0.38 else int(roll < 0.62)
    capitalized = [w if re.search(r"\w[.@:]\S", w) else w[0].upper() + w[1:] for w in words[:count]]
    return capitalized + words[count:]


def _cached(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")  # Several workers may get here at once.
        partial.write_text(json.dumps(make(), ensure_ascii=False), "utf-8")
        partial.replace(path)
    return json.loads(path.read_text("utf-8"))


def _counts(language: str) -> dict[str, int]:
    """Return the language's words, and how often each occurs in a hundred million."""
    return {
        word: round(frequency * 1e8)
        for word, frequency in wordfreq.get_frequency_dict(language, "small").items()
        if len(word) < 18 and _is_native(word, language)
    }


def _sentences(folder: Path, language: str) -> list[str]:
    lines: list[str] = []
    if language in _FORTUNES:
        for path in sorted((folder / "usr/share/games/fortunes" / _FORTUNES[language]).glob("*")):
            wanted = language != "en" or path.name in _ENGLISH_FORTUNES
            if wanted and path.is_file() and not path.is_symlink() and path.suffix != ".dat":
                lines += path.read_text("utf-8", "replace").splitlines()
    for path in folder.glob(f"**/{language}/LC_MESSAGES/*.mo"):
        with path.open("rb") as file:
            lines += map(str, vars(gettext.GNUTranslations(file))["_catalog"].values())
    unique = sorted({" ".join(re.sub("[~_&\u200c-\u200f]", "", line).split()) for line in lines})
    return [
        line
        for line in random.Random(0).sample(unique, min(len(unique), 15_000))
        if line.count(" ") >= 2
        and not re.search(r"[%$<{\\]|--", line)
        and _is_native(line.split()[0], language)
        and line.isprintable()
        and alphabet.UNKNOWN not in alphabet.spell(line)
    ]
