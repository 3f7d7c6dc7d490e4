"""The shipped weights on drawn pages and terminals."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.support import DEJAVU, timed


@pytest.mark.parametrize("size", [12, 16, 22])
@pytest.mark.parametrize("place", [1, 3], ids=["between", "below"])
def test_a_row_that_appears_close_to_others_is_found(extractor, size, place):
    font = ImageFont.truetype(DEJAVU.with_name("DejaVuSansMono.ttf"), size)
    rows = [
        "the size of the folder is large",
        "nothing more to report today",
        "closing the door now",
    ]
    rows.insert(place, "secret phrase")

    def screen(time):
        picture = Image.new("RGB", (1280, 720), "#141418")
        for number, row in enumerate(rows):
            if number != place or time >= 0.7:
                ImageDraw.Draw(picture).text((20, 47 + 1.25 * size * number), row, "white", font)
        return time, np.asarray(picture)

    result = extractor.extract(screen(index / 10) for index in range(25))
    assert ("secret phrase", 0.7, 2.5) in timed(result) and len(result.lines) == 4


def pointer(draw, time):
    x, y = 60 + 220 * (time - 0.5), 58 + 26 * time
    draw.polygon([(x, y), (x, y + 24), (x + 7, y + 17), (x + 16, y + 16)], "black", "white")


def passer_by(draw, time):
    draw.ellipse((x := 300 * time - 260, 20, x + 120, 500), "#532")


@pytest.mark.parametrize("obstacle", [pointer, passer_by])
def test_rows_stay_whole_while_something_passes_in_front(extractor, obstacle):
    rows = ["Several regular markets declared holidays", "Nobody compared those numbers before"]
    font = ImageFont.truetype(DEJAVU, 18)

    def screen(time):
        draw = ImageDraw.Draw(picture := Image.new("RGB", (640, 360), "white"))
        for number, row in enumerate(rows):
            draw.text((60, 70 + 28 * number), row, "black", font)
        if time > 0.5:
            obstacle(draw, time)
        return time, np.asarray(picture)

    result = extractor.extract(screen(index / 20) for index in range(70))
    # A letter or two that peep out may still be reported by themselves.
    assert [x for x in timed(result) if len(x[0]) > 2] == [(row, 0, 3.5) for row in rows]


def test_a_row_is_not_cut_where_a_table_stood_before_it(extractor):
    font = ImageFont.truetype(DEJAVU.with_name("DejaVuSansMono.ttf"), 20)
    texts, pictures = ["ABC      XYZ       KLM", "it is by far the best of all"], []
    for text in texts:
        picture = Image.new("RGB", (480, 96), "black")
        ImageDraw.Draw(picture).text((20, 30), text, "white", font)
        pictures += [np.asarray(picture)] * 20
    lines = extractor.extract(np.stack(pictures), fps=25).lines
    assert [line.text for line in lines] == [*texts[0].split(), texts[1]]


def test_a_caret_that_leaves_a_letter_its_strokes_makes_no_new_line(extractor):
    text, page = "again the preachers cross over", Image.new("RGB", (480, 96), "white")
    ImageDraw.Draw(page).text((20, 30), text, "black", ImageFont.truetype(DEJAVU, 20))
    pointed = page.copy()
    ImageDraw.Draw(pointed).line((286, 36, 286, 52), "black", 2)
    pictures = np.stack([page] * 10 + [pointed] * 8 + [page] * 3)
    assert timed(extractor.extract(pictures, fps=15)) == [(text, 0, 1.4)]
