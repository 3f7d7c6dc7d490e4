"""Spelling, bidirectional order, look-alike letters and CTC decoding."""

import json
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtext import OptionError
from vidtext.inference.networks import SHIPPED
from vidtext.recognition.ctc import Decoder
from vidtext.text.alphabet import SYMBOLS, UNKNOWN, spell
from vidtext.text.direction import display_order, is_rtl, logical_order
from vidtext.text.languages import LANGUAGE_LETTERS, symbols_for
from vidtext.text.scripts import Script, ScriptMemory
from vidtext.text.words import logical_words


def round_trip(text, rtl=None):
    symbols = spell(display_order(text, is_rtl(text) if rtl is None else rtl))
    return " ".join(word for word, _ in logical_words(symbols.split()))


@pytest.mark.parametrize(
    "text",
    [
        "Tiếng Việt rất đẹp",
        "Zażółć gęślą jaźń, İstanbul'da",
        "Ёлка и сосна, её район",
        "Купил iPhone на example.com за 500 ₽",
        "Їжак і ґава",
        "Отправь SMS-ки",
        "ЇХ ІМ'Я Є ТУТ",
        "Καλημέρα σε όλους, το iPhone είναι εδώ",
        "ΠΟΥ ΕΙΝΑΙ ΤΟ ΚΛΕΙΔΙ",
        "ПАПА ПРИШЁЛ",
        "Δt = 5μm",
        "น้ำท่วมที่กรุงเทพฯ ๒๕ วัน",
        "今天买了iPhone，很贵！",
        "カートのデータが「ぜんぶ」消えた",
        "오늘 밤 10시 45분",
        "x = `a_b` | {c}[0]",
        "قرأت 25 كتاباً في (الجامعة)",
        "الرحلة رقم AB123 تغادر الساعة 6:45",
        "ارتفع السعر 50% اليوم",
        "سال ۱۴۰۲ گذشت",
        "קניתי Galaxy Note חדש ב-2024.",
        "המחיר (כולל מס) הוא 1,250 שקל?",
        "किताब की स्थिति क्रिकेट ज़िंदगी।",
    ],
)
def test_text_survives_the_recognizers_spelling(text):
    assert round_trip(text) == unicodedata.normalize("NFC", text)


def test_a_right_to_left_word_in_an_english_row():
    assert round_trip("The word שלום means peace", rtl=False) == "The word שלום means peace"


def test_other_scripts_are_unknown():
    assert spell("ქართ কলম") == f"{UNKNOWN * 4} {UNKNOWN * 3}"


@pytest.mark.parametrize(
    ("earlier", "text"), [("", "TAXI"), ("καλημέρα", "ΤΑΧΙ"), ("hello there", "TAXI")]
)
def test_earlier_lines_settle_a_row_of_look_alikes(earlier, text):
    memory = ScriptMemory()
    memory.note(spell(earlier))
    assert logical_words(["TAXI"], memory.preferred) == [(text, [0])]


def test_another_models_text_is_not_respelled():
    words = ["привет", "TOPT", "किताब"]
    assert [text for text, _ in logical_words(words, Script.CYRILLIC, [True] * len(words))] == words


def test_the_shipped_alphabet_is_the_trainers():
    assert json.loads((SHIPPED / "manifest.json").read_bytes())["alphabet"] == list(SYMBOLS)
    assert all(UNKNOWN not in symbols_for([language]) for language in LANGUAGE_LETTERS)
    with pytest.raises(OptionError, match="unknown language 'xx'"):
        symbols_for(["xx"])


_RTL_WORD = st.text("אבגדהו", min_size=1, max_size=5) | st.text("ابتجد", min_size=1, max_size=5)
_INSERT = st.from_regex(
    r"[0-9]{1,4}|[0-9]{1,2}[:.][0-9]{2}|[A-Za-z]{1,5}( [a-z]{1,4})?", fullmatch=True
)


@given(
    _RTL_WORD,
    st.lists(st.tuples(_INSERT | _RTL_WORD, st.booleans(), _RTL_WORD), max_size=4),
    st.sampled_from(["", ".", "!"]),
)
def test_right_to_left_rows_come_back_in_logical_order(first, rest, ending):
    text = (
        " ".join(
            [
                first,
                *(
                    f"({insert}) {word}" if bracketed else f"{insert} {word}"
                    for insert, bracketed, word in rest
                ),
            ]
        )
        + ending
    )
    assert "".join(char for _, char in logical_order(display_order(text, rtl=True))) == text


@given(st.text(SYMBOLS[2:], max_size=30))
def test_reordering_loses_nothing(visual):
    assert sorted(index for index, _ in logical_order(visual)) == list(range(len(visual)))


def decoded(*columns, allowed=None):
    probabilities = np.zeros((len(columns), len(SYMBOLS)), np.float32)
    for row, column in zip(probabilities, columns, strict=True):
        for symbol, chance in column.items():
            row[SYMBOLS.index(symbol)] = chance
    return "".join(symbol.text for symbol in Decoder(SYMBOLS, allowed)(probabilities))


def test_ctc_merges_repeats_between_blanks():
    assert decoded({"l": 1}, {"l": 1}, {"": 1}, {"l": 1}, {"o": 1}) == "llo"


def test_a_word_keeps_to_one_script():
    assert (
        decoded({"д": 1}, {"n": 0.6, "п": 0.4}, {"ж": 1}, {" ": 1}, {"n": 0.6, "п": 0.4}) == "дпж n"
    )


def test_a_word_that_plainly_mixes_scripts_is_left_alone():
    assert decoded({"5": 1}, {"μ": 1}, {"m": 1}) == "5μm"


def test_a_language_narrows_the_choice():
    assert decoded({"ø": 0.6, "o": 0.4}, allowed=symbols_for(["de"])) == "o"
