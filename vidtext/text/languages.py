"""Which symbols each language uses."""

import string
from collections.abc import Iterable

from vidtext.errors import OptionError
from vidtext.text import alphabet
from vidtext.text.scripts import PERSIAN_OR_URDU, Script, script_of_text


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


_HAN, _FULL_WIDTH = _span("\u3400", "\u9fff"), "、。々〇〈〉《》「」『』【】！（），：；？"
_ARABIC_BASE = "".join(
    c for c in alphabet.ARABIC + alphabet.ARABIC_SIGNS if c not in PERSIAN_OR_URDU
)
# Letters beyond ASCII, which every language keeps for names and addresses.
LANGUAGE_LETTERS = {
    "en": "",
    "ca": "àçéèíïóòúü",
    "cs": "áčďéěíňóřšťúůýž",
    "da": "æøåé",
    "de": "äöüßé",
    "es": "áéíñóúü",
    "et": "äöõüšž",
    "fi": "äöåšž",
    "fr": "àâæçéèêëîïôœùûüÿ",
    "hr": "čćđšž",
    "hu": "áéíóöőúüű",
    "is": "áðéíóúýþæöđ",
    "it": "àèéìòù",
    "lt": "ąčęėįšųūž",
    "lv": "āčēģīķļņšūž",
    "nl": "áéèëïóöü",
    "no": "æøåé",
    "pl": "ąćęłńóśźż",
    "pt": "áâãàçéêíóôõú",
    "ro": "ăâîșțşţ",
    "sk": "áäčďéíĺľňóôŕšťúýž",
    "sl": "čšž",
    "sv": "åäöé",
    "tr": "çğıİöşüâ",
    "vi": "àáảãạăâơđ",
    **dict.fromkeys(["ru", "bg"], "бвгджзийклмнптуфцчшщъыьэюяё"),
    **dict.fromkeys(["uk", "be", "sr", "mk"], alphabet.CYRILLIC + "йёѓ"),
    "el": alphabet.GREEK + alphabet.GREEK_TWINS + "άϊ",
    "th": alphabet.THAI,
    "zh": _HAN + _FULL_WIDTH,
    "ja": _HAN + _FULL_WIDTH + _span("ぁ", "ゖ") + _span("ァ", "ヺ") + "ー",
    "ko": _HAN + _FULL_WIDTH + _span("가", "힣") + _span("ㄱ", "ㅣ"),
    "ar": _ARABIC_BASE,
    **dict.fromkeys(["fa", "ur"], alphabet.ARABIC + alphabet.ARABIC_SIGNS),
    "he": alphabet.HEBREW,
    **dict.fromkeys(["hi", "mr", "ne"], alphabet.DEVANAGARI + alphabet.DEVANAGARI_SIGNS),
}


def symbols_for(languages: Iterable[str]) -> frozenset[str]:
    letters = ""
    for language in languages:
        if language not in LANGUAGE_LETTERS:
            raise OptionError(
                f"unknown language {language!r}; choose from {' '.join(sorted(LANGUAGE_LETTERS))}"
            )
        letters += LANGUAGE_LETTERS[language] + LANGUAGE_LETTERS[language].upper()
    symbols = set(alphabet.spell(letters + string.printable.strip() + " " + alphabet.SIGNS))
    return frozenset(symbols | ({alphabet.CJK} if "。" in symbols else set()))


def script_for(languages: Iterable[str]) -> Script | None:
    """Return which of Latin, Cyrillic and Greek the languages are in, if they agree."""
    scripts = {script_of_text(LANGUAGE_LETTERS[code]) for code in languages}
    return scripts.pop() if len(scripts) == 1 else None
