"""Each script is read by default, with the shipped weights."""

import os
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont, features

from tests.support import DEJAVU, still
from vidtext import Extractor, Policy
from vidtext.recognition.ctc import Symbol
from vidtext.recognition.recognize import _with_dots_as_dots

needs_shaping = pytest.mark.skipif(
    not features.check("raqm"), reason="Pillow has no Raqm; install FriBiDi"
)
CJK_FONT, THAI_FONT = "wqy/wqy-microhei.ttc", "tlwg/Loma.ttf"


def system_font(name):
    path = Path("/usr/share/fonts/truetype", name)
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {name}; .ci/run installs it")
    return path


@pytest.mark.parametrize(
    "text",
    [
        "Größere Bäume für uns",
        "El niño está en el baño",
        "El niño está aquí",
        "Привет, как дела?",
        "ГОРОД НЕ СПИТ",
        "Новый iPhone уже здесь",
        "Καλημέρα σε όλους",
        "total_size = rows[0] * 2",
        pytest.param("שלום לכולם 25 שנים", marks=needs_shaping),
        pytest.param("مرحبا بكم في 2024", marks=needs_shaping),
    ],
)
def test_scripts_need_no_flag(extractor, text):
    assert extractor.extract(still(text)).text == text


@pytest.mark.parametrize(
    ("font", "text"),
    [
        (CJK_FONT, "我们明天早上八点出发"),
        (CJK_FONT, "這裡的天氣真好"),
        (CJK_FONT, "新しいカメラを買いました"),
        (CJK_FONT, "오늘 날씨가 정말 좋아요"),
        (CJK_FONT, "我的iPhone只有5个月"),
        pytest.param(THAI_FONT, "วันนี้อากาศดีมาก", marks=needs_shaping),
    ],
)
def test_east_asian_scripts_need_no_flag(extractor, font, text):
    assert extractor.extract(still(text, system_font(font))).text == text


@pytest.mark.parametrize("text", ["春天的花开了", "HOTEL"])
def test_a_vertical_column_reads_from_the_top(extractor, text):
    image = Image.new("RGB", (640, 360), (30, 60, 90))
    font = ImageFont.truetype(system_font(CJK_FONT), 40)
    for place, char in enumerate(text):
        ImageDraw.Draw(image).text((500, 60 + 44 * place), char, "white", font, "mm")
    assert extractor.extract([(0, image)]).text == text


@pytest.mark.parametrize("text", ["გამარჯობა ყველას", "Բարի լույս բոլորին"])
def test_another_script_is_unread_not_gibberish(extractor, text):
    result = extractor.extract(still(text, DEJAVU))
    assert not result.lines
    assert len(result.unread) == 1 and result.complete


@pytest.mark.parametrize(("language", "text"), [("ru", "ТОРТ"), ("en", "TOPT"), ("el", "ΤΟΡΤ")])
def test_a_language_settles_look_alikes(language, text):
    assert Extractor(language=language).extract(still("TOPT")).text == text


def test_a_language_leaves_other_scripts_unread():
    german = Extractor(language="de")
    for picture in (still("Жёлтый щит здесь"), still("我们明天出发", system_font(CJK_FONT))):
        result = german.extract(picture)
        assert not result.lines and result.unread


@pytest.mark.parametrize(
    ("font", "text", "term"),
    [
        (CJK_FONT, "我们明天早上八点出发", "早上"),
        (CJK_FONT, "新しいカメラを買いました", "カメラ"),
        (CJK_FONT, "오늘 날씨가 정말 좋아요", "날씨"),
        pytest.param(THAI_FONT, "วันนี้อากาศดีมาก", "อากาศ", marks=needs_shaping),
    ],
)
def test_a_term_is_found_inside_a_row(extractor, font, text, term):
    report = extractor.scan(still(text, system_font(font)), Policy([term]))
    assert [finding.text for finding in report.findings] == [term]


@pytest.mark.parametrize(("seen", "text"), [("٠٠٤٠٠", "....."), ("١٠٠", "١٠٠"), ("ب ٠٠", "ب ٠٠")])
def test_a_dotted_line_is_no_arabic_number(seen, text):
    symbols = _with_dots_as_dots([Symbol(char, 0, 1) for char in seen])
    assert "".join(symbol.text for symbol in symbols) == text
