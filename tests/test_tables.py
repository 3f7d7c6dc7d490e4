"""A box on a table's column becomes its cells, and one on vertical text stays."""

import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.support import DEJAVU
from vidtext.detection.tables import cells_of
from vidtext.geometry import Rect

FONT = ImageFont.truetype(DEJAVU, 16)


def stacked(texts):
    picture = Image.new("L", (200, 200), 255)
    for n, text in enumerate(texts):
        ImageDraw.Draw(picture).text((100, 30 + 28 * n), text, 0, FONT, "mm")
    return np.asarray(picture)


@pytest.mark.parametrize(("x", "width"), [(100, 36), (90, 20)], ids=["whole", "one side"])
def test_a_column_of_numbers_is_parted(x, width):
    grey = stacked(["4779", "2558", "1129", "3252", "7523", "3998"])
    cells = cells_of(Rect(x, 100, 160, width, math.pi / 2), grey)
    assert [cell.y for cell in cells] == pytest.approx(list(range(30, 171, 28)), abs=2)
    assert all(abs(cell.x - 100) < 3 and cell.length > 36 and not cell.angle for cell in cells)


def test_stacked_letters_and_a_turned_row_stay_whole():
    box = Rect(100, 100, 160, 16, math.pi / 2)
    assert cells_of(box, stacked("HOTEL")) == [box]
    assert cells_of(box, np.rot90(stacked(["", "", "", "Limited offer"]), -1)) == [box]
