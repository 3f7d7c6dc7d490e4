import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from tests.support import DEJAVU
from vidtext.assembly.style import Style, measure_style

FONTS = ["DejaVuSans", "DejaVuSans-Oblique", "DejaVuSerif-Bold", "DejaVuSerif-Italic"]


def row(text, font="DejaVuSans", fill="white", outline="black", background="#6080a0"):
    font = ImageFont.truetype(DEJAVU.with_stem(font), 30)
    picture = Image.new("RGB", (math.ceil(font.getlength(text)) + 10, 40), background)
    ImageDraw.Draw(picture).text(
        (5, 1), text, fill, font, stroke_width=2 * bool(outline), stroke_fill=outline
    )
    return picture


@pytest.mark.parametrize("font", FONTS)
@pytest.mark.parametrize("text", ["Nobody told me.", "NOT THIS TIME", "Привет, мир"])
def test_italics_are_told_from_upright_type(font, text):
    assert measure_style(row(text, font)).italic == font.endswith(("Oblique", "Italic"))


@pytest.mark.parametrize(
    ("fill", "outline", "background"),
    [
        ("#ffffff", "black", "#6080a0"),
        ("#ffff00", "black", "#303030"),
        ("#00ffff", None, "#000000"),
        ("#000000", None, "#ffffff"),
        ("#000000", "white", "#808080"),
        ("#000000", "white", "#101010"),
        ("#ffffff", "black", "#f0f0f0"),
        ("#ff0000", "black", "#e0e0e0"),
        ("#00ff00", "black", "#ffffff"),
    ],
)
@pytest.mark.parametrize("text", ["Nobody told me.", "this"])
def test_the_colour_is_the_letters_not_the_outlines(text, fill, outline, background):
    picture = row(text, "DejaVuSans-Bold", fill, outline, background)
    assert measure_style(picture) == Style(False, fill)


@settings(max_examples=20)
@given(st.integers(1, 900), st.integers(1, 90), st.integers(1, 256))
def test_any_picture_gives_a_valid_colour(width, height, levels):
    pixels = np.random.default_rng(0).integers(0, levels, (height, width, 3), np.uint8)
    assert len(bytes.fromhex(measure_style(Image.fromarray(pixels)).colour[1:])) == 3


@pytest.mark.parametrize("text", ["WAVY AWAY", "87", "2:37 23"])
def test_diagonals_are_not_italics(text):
    assert not measure_style(row(text)).italic
