"""The symbols that the recognizer tells apart, and the spelling of text in them.

Four choices keep the set small, so that one script's training helps the others. Accents are
symbols of their own. Latin, Cyrillic and Greek letters that look the same share a symbol. Every
Chinese, Japanese or Korean character is the one symbol CJK, which a second network then names.
And every letter of another script is the one symbol UNKNOWN.
"""

import re
import string
import unicodedata

BLANK = ""
UNKNOWN = "\ufffd"
CJK = "\ue000"
STACKED = "\ue001"  # An upright character of a vertical column, which lies on its side in a strip.

ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030a\u030b\u030c\u031b\u0323\u0326\u0327\u0328"  # noqa: E501
LATIN_EXTRAS = "ßæÆœŒøØđĐłŁıðþÞħĦ"
CYRILLIC = "бвгджзиклмнптфцчшщъыьэюяєґђћљњџБГДЖЗИЛПУФЦЧШЩЪЫЬЭЮЯЄҐЂЋЉЊЏ"
GREEK = "αβγδεζηθικλμνξπρςστυφχψωΔΘΛΞΣΨΩ"
THAI = "".join(map(chr, [*range(0xE01, 0xE3A), *range(0xE3F, 0xE4E), *range(0xE50, 0xE5A)]))
ARABIC = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىيپچژکگیٹڈڑںھہے\u064b\u064f\u0651"
ARABIC_SIGNS = "،؛؟٪٠١٢٣٤٥٦٧٨٩۴۵۶"
HEBREW = "אבגדהוזחטיךכלםמןנסעףפץצקרשת"
DEVANAGARI = "ँंःअआइईउऊऋएऐऑओऔकखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह़ािीुूृॅेैॉोौ्"
DEVANAGARI_SIGNS = "।०१२३४५६७८९"
SIGNS = "¡¿«»„—•°©®™×§€£¥₹₽₪₺₫₴¢№♪♫"

SYMBOLS = (
    BLANK,
    UNKNOWN,
    *f" {string.digits}{string.ascii_letters}{string.punctuation}{SIGNS}",
    *f"{ACCENTS}{LATIN_EXTRAS}{CYRILLIC}{ARABIC}{ARABIC_SIGNS}{HEBREW}",
    *f"{DEVANAGARI}{DEVANAGARI_SIGNS}{GREEK}{THAI}",
    CJK,
    STACKED,
)

LATIN_TWINS = "aeopcyxijsABEKMHOPCTXIJS"
CYRILLIC_TWINS = "аеорсухіјѕАВЕКМНОРСТХІЈЅ"
GREEK_TWINS, TWINS_OF_GREEK = "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοΓΠΦ", "ABEZHIKMNOPTYXoГПФ"
PERSIAN_DIGITS, ARABIC_TWIN_DIGITS = "۰۱۲۳۷۸۹", "٠١٢٣٧٨٩"
_SAME_SHAPE = str.maketrans(
    CYRILLIC_TWINS + PERSIAN_DIGITS + GREEK_TWINS + "‘’´׳“”״–‐−־·・Ð۔µ～〜％",
    LATIN_TWINS + ARABIC_TWIN_DIGITS + TWINS_OF_GREEK + "''''\"\"\"----••Đ.μ~~%",
) | {ord("…"): "...", ord("ـ"): ""}
_KNOWN = frozenset(SYMBOLS)
_CJK = re.compile("[、。々〇-】ぁ-ゖァ-ヺーㄱ-ㅣ\u3400-\u9fff가-힣！（），：；？]")

_CLUSTER = "(?:[क-ह]़?्)*[क-ह]़?"
_SHORT_I_AFTER = re.compile(f"({_CLUSTER})ि")
_SHORT_I_BEFORE = re.compile(f"ि({_CLUSTER})")


def is_cjk(char: str) -> bool:
    """Whether a character is Han, kana, Hangul, or the full-width punctuation set among them."""
    return bool(_CJK.match(char))


def spell(visual: str) -> str:
    """Return the symbols of a text that is already in display order. CJK characters stay."""
    parts = (
        char if char in ARABIC or is_cjk(char) else unicodedata.normalize("NFD", char)
        for char in unicodedata.normalize("NFC", visual)
    )
    # Devanagari's short i is drawn before the consonants that it follows in speech.
    drawn = _SHORT_I_AFTER.sub(r"ि\1", "".join(parts)).translate(_SAME_SHAPE)
    return "".join(map(_symbol, drawn))


def compose(symbols: str) -> str:
    """Turn one word's symbols, in logical order, into NFC text."""
    return unicodedata.normalize("NFC", _SHORT_I_BEFORE.sub(r"\1ि", symbols))


def _symbol(char: str) -> str:
    if char in _KNOWN or is_cjk(char):
        return char
    return "" if unicodedata.category(char) in ("Mn", "Mc", "Cf") else UNKNOWN
