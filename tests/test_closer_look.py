"""Terms written to slip past a reader of rows: arched, spread out, stacked or mirrored."""

import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from tests.support import DEJAVU
from vidtext import Policy
from vidtext.recognition.closer_look import without_fragments
from vidtext.recognition.ctc import Symbol
from vidtext.recognition.curves import Curve, CurveReading
from vidtext.recognition.recognize import StripReading

FONT = ImageFont.truetype(DEJAVU.with_name("DejaVuSans-Bold.ttf"), 36)
SIZE, GROUND = (640, 480), (40, 70, 60)


def drawn(letters):
    """Draw each (text, x, y, degrees)."""
    picture = Image.new("RGB", SIZE, GROUND)
    for text, x, y, degrees in letters:
        mask = Image.new("L", SIZE)
        ImageDraw.Draw(mask).text((x, y), text, 255, FONT, anchor="mm")
        picture.paste("white", mask.rotate(degrees, Image.Resampling.BICUBIC, center=(x, y)))
    return picture


def arched(text, radius=90):
    turns = [(n - (len(text) - 1) / 2) * 30 / radius for n in range(len(text))]
    return drawn(
        (letter, 320 + radius * math.sin(t), 240 + radius * (1 - math.cos(t)), -math.degrees(t))
        for letter, t in zip(text, turns, strict=True)
    )


STYLES = {
    "arch": arched,
    "bowl": lambda text: arched(text, -90),
    "spread": lambda text: drawn((c, 40 + 80 * n, 240, 0) for n, c in enumerate(text)),
    "stacked": lambda text: drawn((c, 320, 60 + 46 * n, 0) for n, c in enumerate(text)),
    "mirrored": lambda text: ImageOps.mirror(drawn([(text, 320, 240, 0)])),
    "upside down": lambda text: drawn([(text, 320, 240, 180)]),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_term_is_found_once(extractor, style):
    policy = Policy(["hangover"])
    (found,) = extractor.scan([(0, np.asarray(STYLES[style]("HANGOVER")))], policy).findings
    assert found.box[0] < 0.5 < found.box[2] and found.box[1] < 0.5 < found.box[3]


def test_a_part_of_a_word_that_was_read_whole_is_dropped():
    def read(text, x, length, height=20):
        symbols = [Symbol(letter, 0.5, 1.0) for letter in text]
        return CurveReading(Curve(complex(x, 50), 0, length, height), StripReading(symbols, None))

    sign, whole = read("GRANDHOTELROYAL", 100, 400, height=60), read("casinoroyale", 100, 120)
    elsewhere = read("casino", 500, 60)
    readings = [read("casino", 70, 60), elsewhere, whole, sign]
    assert without_fragments(readings) == [sign, whole, elsewhere]


@pytest.mark.parametrize("first", [False, True])
def test_a_finding_lasts_while_its_letters_stand(extractor, first):
    empty, shown = np.asarray(drawn([])), np.asarray(STYLES["mirrored"]("HANGOVER"))
    frames = [(n / 10, shown if 10 <= n < 40 else empty) for n in range(50)]
    (found,) = extractor.scan(frames, Policy(["hangover"]), first=first).findings
    assert found.start == 1 and (2 < found.end < 3 if first else found.end == 4)


def test_an_allowed_phrase_is_not_flagged_by_its_part(extractor):
    picture = np.asarray(drawn([("HANGOVER CURES", 320, 240, 30)]))
    assert not extractor.scan([(0, picture)], Policy(["hangover"], ["hangover cures"])).findings


@pytest.mark.parametrize("curvature", [0.01, -0.01])
def test_a_strip_straightens_its_arc(curvature):
    y, x = np.mgrid[:400, :400]
    ring = abs(np.hypot(x - 200, y - 200) - 100) < 4
    pixels = np.repeat(ring[..., None], 3, 2).astype(np.uint8) * 255
    curve = Curve(complex(200, 200 - 1 / curvature), 0, 300, 20, curvature)
    strip = np.asarray(curve.strip(pixels))[..., 0]
    assert strip.shape == (26, 300) and strip[11:15].min() > 200 and not strip[:6].any()


def test_spread_letters_that_read_as_two_words_are_still_the_term(extractor):
    for pitch in range(48, 80, 6):
        picture = drawn((c, 110 + pitch * n, 240, 0) for n, c in enumerate("CASINO"))
        report = extractor.scan([(0, np.asarray(picture))], Policy(["casino"]))
        assert report.verdict == "flagged" and len(report.findings) == 1
