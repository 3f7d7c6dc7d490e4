"""What the synthetic rows say: sentences, word lists, numbers, addresses and random letters."""

import random
import re
import string
import unicodedata

from models.synth import code, east_asian
from models.synth.languages import LANGUAGES, UNKNOWN_SCRIPTS
from models.synth.lexicon import Lexicon

_NATIVE_DIGITS = {"ar": "٠١٢٣٤٥٦٧٨٩", "fa": "۰۱۲۳۴۵۶۷۸۹", "ur": "۰۱۲۳۴۵۶۷۸۹", "hi": "०१२३४५६७८९"}
_NUMBER_SHAPES = (
    "# # ## ## ### #### 19## 20## 20## #.# #.## ##.## #,### ##,000 #.###,## "
    "##% #% ##.#% #:## ##:## "
    "##:##:## ##/##/20## 20##-##-## ##.##.#### $## $#.## €## ##€ £##.## ¥### ₹### ##₽ ₪## ₺## ##₫ "
    "##° ##°C #-# #/# #x ##th #st #nd ##s ##km ##kg #GB ###p #K (###) +# +## ###-#### ###-###-#### "
    "0### 1-800-### №# #×# §## ##₴ ##¢ 100 10 000 #. #) [#] ##+ -## #am #:##PM A# B## #D ##-## "
    "20##/20## #/## N# N## N##.#### W#.#### E###.## S#"
).split()
_DISPLAY_SHAPES = "# ## ### #### ##### #:## ##:## ##:## ##:##:## ##.# #.## -## ###.#".split()
_DOMAINS = "com com com org net io tv co.uk de fr ru in info edu gov me ly".split()
# In many fonts, only the word tells a capital I from a small l, or an O from a zero.
_ACRONYMS = (
    "I I I I I I I'm I'll I've I... AI AI AI API CIA CPI DIY FBI HDMI ID II III IV "
    "IX IMF IP IQ IT IRS KPI "
    "MRI UI VIP WiFi iOS OK CEO CO2 H2O NATO WHO NGO TV USA UK EU UN BBC DNA "
    "GPS PDF 3D 4K 5G MP3 A a Ian Ivan Iris Isla Italy Iran Idaho Illinois Ill Al All Ali Eli "
    "VII VIII XII If In It Is It's till fill will little illegal skill"
).split()
_LONE_CHARACTERS = 3 * string.digits + string.ascii_uppercase + 6 * "aII" + "AAA"
_LONE_SIGNS = "- - - — — & & / • + = * © ® ♪ ♫ : ... > < ~ ™ \\ ^ _ ; { } # @ % ? !".split()
_SPEAKER_MARKS = "- - - - - - — >> •".split()
_ENDINGS = [*",,,,,,......??!!:;", "...", "...", ",...", "..", "?!", "!!", "'s", "-", "*", "®"]
_CLITICS = {
    "en": "'s 's 're 'll 've 'd n't",
    "fr": "l' l' d' qu' j' n' s' c' m' t'",
    "it": "l' un' d' dell' all'",
    "ca": "l' d' s'",
    "tr": "'da 'nin 'ye",
    "uk": "п' м' об' з'",
}
_PAIRS = ["()", "()", '""', '""', "''", "[]", "«»", "“”", "„“", "<>", "{}", "¿?", "¡!"]


class Corpus:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self.word = lexicon, lexicon.word

    def row(self, language: str, length: int, rng: random.Random) -> list[str]:
        """Return the words, in logical order, of a row as wide as `length` Latin letters."""
        if language == "code":
            return code.row(self._lexicon, length, rng)
        if language == "display":
            return [_number("en", rng, _DISPLAY_SHAPES) for _ in range(1 + length // 14)]
        if language in east_asian.PUNCTUATION:
            return east_asian.row(self._lexicon, language, length, self._foreign_word, rng)
        if length == 1 and LANGUAGES[language][1] == "latin":
            # A countdown's digit or a one-letter cue has no neighbours to go by.
            return [
                rng.choice(_LONE_CHARACTERS) + rng.choice(["", "", "", "", ".", "?", "!", "..."])
            ]
        if language == "en" and length > 8 and rng.random() < 0.035:
            # A key, hash or wallet address, where no word helps.
            pool = rng.choice([string.ascii_letters + 2 * string.digits, string.hexdigits])
            return [rng.choice(["", "", "0x"]) + "".join(rng.choices(pool, k=length))]
        sentences = self._lexicon.sentences(language)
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
                # People do leave spaces out, so only the picture can tell.
                is_glued = words and words[-1][-1] in ",،" and rng.random() < 0.25
                words.append(words.pop() + word if is_glued else word)
            elif words:
                break
        if len(words) > 1 and rng.random() < 0.06:  # Between a ticker's headlines.
            cut = rng.randrange(1, len(words))
            words[cut : cut + 1] = rng.choice("••••|-/"), words[cut].capitalize()
        if rng.random() < 0.015:  # Lyrics.
            note = rng.choice("♪♫") * rng.choice([1, 1, 2, 2, 3])
            words = [note] * (rng.random() < 0.7) + words[:2] + [note]
        return _recase(words, language, rng)

    def short_cue(self, rng: random.Random) -> str:
        """Return a character or two, as a countdown or a word-by-word caption shows alone."""
        if rng.random() < 0.55:
            return self.row("en", 1, rng)[0]
        while len(word := self.word("en", rng)) > 3:
            pass
        return rng.choice([word, word.upper(), word.upper(), str(rng.randrange(100))])

    def sign(self, rng: random.Random) -> list[str]:
        """Return a word or two, as shops, streets and packages show."""
        words = [
            self._token("en", rng) if rng.random() < 0.2 else self._lexicon.name(rng)
            for _ in range(rng.choice([1, 1, 1, 2]))
        ]
        roll = rng.random()
        return [w.upper() if roll < 0.55 else w.capitalize() if roll < 0.85 else w for w in words]

    def _foreign_word(self, rng: random.Random) -> str:
        roll = rng.random()
        if roll < 0.5:
            return _number("en", rng, _NUMBER_SHAPES[: 8 if roll < 0.35 else None])
        return _code(rng) if roll < 0.7 else self.sign(rng)[0]

    def _token(self, language: str, rng: random.Random) -> str:
        if language in UNKNOWN_SCRIPTS:
            return self.word(language, rng)
        roll, english = rng.random(), language == "en"
        if roll < (0.10 if english else 0.05) or (language in _NATIVE_DIGITS and roll > 0.94):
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
            if rng.random() < 0.035:
                token += rng.choice("---/") + self.word(language, rng)
            elif english and rng.random() < 0.04:  # A brand or a handle.
                token = token.capitalize() + self.word(language, rng).capitalize()
            elif language in _CLITICS and rng.random() < 0.07:
                token = _with_clitic(token, language, rng)
        return _punctuate(token, language, rng)

    def _address(self, rng: random.Random) -> str:
        def name() -> str:
            word = self.word("en", rng)
            tail = rng.choice(["", "", "", str(rng.randrange(100)), rng.choice("._-") + word[:3]])
            return (word.capitalize() if rng.random() < 0.2 else word) + tail

        host = f"{name()}.{rng.choice(_DOMAINS)}"
        forms = [host, f"www.{host}", f"{host}/{name()}", f"{name()}@{host}", f"@{name()}"]
        forms += [
            f"@{name()}_{name()}",
            rng.choice("#$") + name(),
            f"http{rng.choice(['', 's'])}://{host}",
        ]
        forms += [f"${name().upper()}"]
        return rng.choice([*forms, f"{host}/{_code(rng)}", f"{name()}?{_code(rng)}={name()}"])


def capitals(word: str, language: str) -> str:
    if language == "el":  # Greek capitals drop their accents.
        word = unicodedata.normalize(
            "NFC", unicodedata.normalize("NFD", word).replace("\u0301", "")
        )
    return (word.replace("i", "İ") if language == "tr" else word).upper()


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


def _with_clitic(word: str, language: str, rng: random.Random) -> str:
    """An apostrophe takes little room between letters, and is easily passed over."""
    clitic = rng.choice(_CLITICS[language].split()).replace("'", rng.choice("'’"))
    return word + clitic if language in ("en", "tr") else clitic + word


def _number(language: str, rng: random.Random, shapes: list[str] = _NUMBER_SHAPES) -> str:
    shape, digits = rng.choice(shapes), string.digits
    # Hindi television mostly shows Western digits.
    if language in _NATIVE_DIGITS and rng.random() < (0.25 if language == "hi" else 0.65):
        shape = rng.choice(
            [
                "#",
                "##",
                "###",
                "####",
                "#:##",
                "##:##",
                "####/##/##",
                "#0",
                "#00",
                "#0##",
                "##/0#/#0##",
                "##%" if language == "hi" else "##٪",
            ]
        )
        digits = _NATIVE_DIGITS[language]
    return re.sub("#", lambda _: rng.choice(digits), shape.replace("0", digits[0]))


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
        return [capitals(word, language) for word in words]
    count = len(words) if roll < 0.38 else int(roll < 0.62)
    capitalized = [w if re.search(r"\w[.@:]\S", w) else w[0].upper() + w[1:] for w in words[:count]]
    return capitalized + words[count:]
