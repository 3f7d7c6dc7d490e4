"""Which script a symbol belongs to, and which symbols a language uses."""

import re
import string
import unicodedata
from collections.abc import Iterable

from vidtext.errors import OptionError
from vidtext.text import alphabet

_ONLY_LATIN = frozenset(string.ascii_letters + alphabet.LATIN_EXTRAS) - set(alphabet.LATIN_TWINS)
_ONLY_CYRILLIC = frozenset(alphabet.CYRILLIC)
_TO_CYRILLIC = str.maketrans(alphabet.LATIN_TWINS, alphabet.CYRILLIC_TWINS)
_SMALL_CAPITALS, _FROM_SMALL_CAPITALS = frozenset("вкмнт"), str.maketrans("вкмнт", "bkmht")
_TO_PERSIAN = str.maketrans(alphabet.ARABIC_TWIN_DIGITS + "يىك", alphabet.PERSIAN_DIGITS + "ییک")
_TO_ARABIC = str.maketrans("یک", "يك")
_ARABIC_ONLY = re.compile(r"ة|\bال|\bا[\u0654\u0655]")
_PERSIAN_OR_URDU = frozenset("پچژکگیٹڈڑںھہے۴۵۶")
_LETTER_RUN = re.compile(f"(?:[^\\W\\d_]|[{alphabet.ACCENTS}])+")
_ADDRESS = re.compile(r"@|://|\w\.\w\w")

_ARABIC_BASE = "".join(
    c for c in alphabet.ARABIC + alphabet.ARABIC_SIGNS if c not in _PERSIAN_OR_URDU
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
    return frozenset(alphabet.spell(letters + string.printable.strip() + " " + alphabet.SIGNS))


def latin_or_cyrillic(symbol: str) -> int:
    """Return -1 for a letter that only Latin has, 1 for one that only Cyrillic has, else 0."""
    return (symbol in _ONLY_CYRILLIC) - (symbol in _ONLY_LATIN)


def cyrillic_lead(symbols: str) -> int:
    return sum(map(latin_or_cyrillic, symbols))


def resolve_twins(words: list[str], prefer_cyrillic: bool) -> list[str]:
    """Give look-alike letters the script of their word, or failing that, of their row."""
    row = " ".join(words)
    if (
        _SMALL_CAPITALS.issuperset(_ONLY_CYRILLIC.intersection(row))
        and sum(cyrillic_lead(w) < 0 for w in words) > 1
    ):
        words = [word.translate(_FROM_SMALL_CAPITALS) for word in words]
    leads = [cyrillic_lead(word) for word in words]
    cyrillic_words, latin_words = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)
    row_is_cyrillic = 2 * cyrillic_words >= latin_words if any(leads) else prefer_cyrillic

    def resolved(run: str, default: bool) -> str:
        lead = cyrillic_lead(run)
        # SMS, IT and XIX are Latin in a Russian row too.
        cyrillic = lead > 0 if lead else default and not re.search("[sSjJ]|I[A-Z]|[A-Z]I", run)
        return run.translate(_TO_CYRILLIC) if cyrillic else run

    def resolved_word(word: str) -> str:
        default = cyrillic_lead(word) > 0 or (row_is_cyrillic and not _ADDRESS.search(word))
        return unicodedata.normalize(
            "NFC", _LETTER_RUN.sub(lambda run: resolved(run[0], default), word)
        )

    return [_in_one_spelling(resolved_word(word), row) for word in words]


def _in_one_spelling(word: str, row: str) -> str:
    """Arabic and Persian have letters and digits that differ more in code than in shape."""
    persian = sum(map(row.count, _PERSIAN_OR_URDU)) - (row.count("ی") + row.count("ک")) / 2
    arabic = len(_ARABIC_ONLY.findall(row)) + (row.count("ي") + row.count("ك")) / 2
    if persian > arabic + 1 or (persian and not arabic):
        return word.translate(_TO_PERSIAN)
    return re.sub(r"ی\b", "ى", word).translate(_TO_ARABIC) if arabic > persian else word
