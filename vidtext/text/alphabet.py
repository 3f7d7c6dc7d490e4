"""The symbols that the recognizer tells apart, and the spelling of text in them.

Three choices keep the set small, so that one script's training helps the others: Latin and
Cyrillic accents are symbols of their own, letters that look the same share a symbol, and every
letter of another script is the one symbol UNKNOWN.
"""

import re
import string
import unicodedata

BLANK = ""
UNKNOWN = "\ufffd"

ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030a\u030b\u030c\u031b\u0323\u0326\u0327\u0328"  # noqa: E501
LATIN_EXTRAS = "ßæÆœŒøØđĐłŁıðþÞħĦ"
CYRILLIC = "бвгджзиклмнптфцчшщъыьэюяєґђћљњџБГДЖЗИЛПУФЦЧШЩЪЫЬЭЮЯЄҐЂЋЉЊЏ"
ARABIC = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىيپچژکگیٹڈڑںھہے\u064b\u064f\u0651"
ARABIC_SIGNS = "،؛؟٪٠١٢٣٤٥٦٧٨٩۴۵۶"
HEBREW = "אבגדהוזחטיךכלםמןנסעףפץצקרשת"
DEVANAGARI = "ँंःअआइईउऊऋएऐऑओऔकखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह़ािीुूृॅेैॉोौ्"
DEVANAGARI_SIGNS = "।०१२३४५६७८९"
SIGNS = "¡¿«»„—•°©®™×§€£¥₹₽₪₺₫₴¢№♪"

SYMBOLS = (
    BLANK,
    UNKNOWN,
    *f" {string.digits}{string.ascii_letters}{string.punctuation.replace('`', '')}{SIGNS}",
    *f"{ACCENTS}{LATIN_EXTRAS}{CYRILLIC}{ARABIC}{ARABIC_SIGNS}{HEBREW}",
    *f"{DEVANAGARI}{DEVANAGARI_SIGNS}",
)

LATIN_TWINS = "aeopcyxijsABEKMHOPCTXIJS"
CYRILLIC_TWINS = "аеорсухіјѕАВЕКМНОРСТХІЈЅ"
PERSIAN_DIGITS, ARABIC_TWIN_DIGITS = "۰۱۲۳۷۸۹", "٠١٢٣٧٨٩"
_SAME_SHAPE = str.maketrans(
    CYRILLIC_TWINS + PERSIAN_DIGITS + "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο" + "‘’`´׳“”״–‐−־·Ð۔",
    LATIN_TWINS + ARABIC_TWIN_DIGITS + "ABEZHIKMNOPTYXo" + "'''''\"\"\"----•Đ.",
) | {ord("…"): "...", ord("ـ"): ""}
_KNOWN = frozenset(SYMBOLS)

_CLUSTER = "(?:[क-ह]़?्)*[क-ह]़?"
_SHORT_I_AFTER = re.compile(f"({_CLUSTER})ि")
_SHORT_I_BEFORE = re.compile(f"ि({_CLUSTER})")


def spell(visual: str) -> str:
    """Return the symbols of a text that is already in display order."""
    parts = (char if char in ARABIC else unicodedata.normalize("NFD", char) for char in visual)
    # Devanagari's short i is drawn before the consonants that it follows in speech.
    drawn = _SHORT_I_AFTER.sub(r"ि\1", "".join(parts)).translate(_SAME_SHAPE)
    return "".join(_symbol(char) for char in _rejoin_hangul(drawn))


def compose(symbols: str) -> str:
    """Turn one word's symbols, in logical order, into NFC text."""
    return unicodedata.normalize("NFC", _SHORT_I_BEFORE.sub(r"\1ि", symbols))


def _symbol(char: str) -> str:
    if char in _KNOWN:
        return char
    return "" if unicodedata.category(char) in ("Mn", "Mc", "Cf") else UNKNOWN


def _rejoin_hangul(text: str) -> str:
    return re.sub("[\u1100-\u11ff]+", lambda jamo: unicodedata.normalize("NFC", jamo[0]), text)
