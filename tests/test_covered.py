"""The shipped weights on subtitles that lie on other text."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from models.synth.video import frames, write_video
from tests.support import DEJAVU, timed

ROW = "Winter prices keep rising in every region"
CUES = ["Let us look at the figures", "They surprised nobody in the room", "Next slide"]
STEP = 0.08  # Seconds a frame.


def font(size):
    return ImageFont.truetype(DEJAVU, size)


def lecture(ground, ink, baseline, gap):
    """Return the frames of a row that three cues pass over, and what is shown when."""
    shown = [""] * 5 + [text for cue in CUES for text in [cue] * 8 + [""] * gap] + [""] * 4
    pictures = []
    for index, cue in enumerate(shown):
        draw = ImageDraw.Draw(picture := Image.new("RGB", (960, 540), ground))
        draw.text((60, baseline), ROW, ink, font(24), "ls")
        draw.text((480, 500), cue, "white", font(30), "ms", stroke_width=2, stroke_fill="black")
        pictures.append((index * STEP, np.asarray(picture)))
    starts = [shown.index(cue) for cue in CUES]
    cues = [
        (cue, round(n * STEP, 2), round((n + 8) * STEP, 2))
        for cue, n in zip(CUES, starts, strict=True)
    ]
    return pictures, [(ROW, 0, round(len(shown) * STEP, 2)), *cues]


@pytest.mark.parametrize("gap", [0, 2])
@pytest.mark.parametrize("baseline", [486, 500, 509])
@pytest.mark.parametrize(("ground", "ink"), [("white", "#123"), ("#246", "#fd6")])
def test_cues_on_a_slide_and_its_row_are_each_one_line(
    extractor, tmp_path, ground, ink, baseline, gap
):
    pictures, expected = lecture(ground, ink, baseline, gap)
    result = extractor.extract(write_video(tmp_path / "talk.mp4", pictures))
    assert timed(result)[1:] == expected[1:] and not result.unread
    assert timed(result)[0][:2] == (ROW, 0) and result.lines[0].end > expected[0][2] - 0.11
    assert [line.role == "subtitle" for line in result.lines] == [False, True, True, True]


def test_a_covered_row_ends_when_its_slide_does(extractor):
    pictures, expected = lecture("white", "#123", 494, 0)
    pictures[16:] = lecture("white", "white", 494, 0)[0][16:]
    assert timed(extractor.extract(pictures)) == [(ROW, 0, 16 * STEP), *expected[1:]]


def test_a_row_whose_end_is_rewritten_is_not_taken_for_a_covered_one(extractor):
    texts, pictures = (
        ["Tonight the weather stays dry and mild", "Tonight the storm moves north"],
        [],
    )
    for text in texts:
        picture = Image.new("RGB", (960, 540), "#246")
        ImageDraw.Draw(picture).text((180, 500), text, "white", font(30), "ls")
        pictures += [np.asarray(picture)] * 10
    assert timed(extractor.extract(np.stack(pictures), fps=10)) == [
        (texts[0], 0, 1),
        (texts[1], 1, 2),
    ]


def test_a_boxed_cue_is_not_joined_to_the_row_that_it_covers(extractor):
    row, cue, face = ROW, CUES[0], font(26)

    def screen(time):
        draw = ImageDraw.Draw(picture := Image.new("RGB", (960, 540), "white"))
        draw.text((80, 470), row, "black", face, "lm")
        if 0.5 <= time < 1.5:
            edge = 80 + face.getlength("Winter prices ") - 3
            draw.rectangle((edge, 450, 700, 490), "black")
            draw.text((edge + 8, 470), cue, "white", face, "lm")
        return time, np.asarray(picture)

    result = extractor.extract(screen(index / 10) for index in range(20))
    assert timed(result) == [(row, 0, 2), (cue, 0.5, 1.5)]


def slides(show, count):
    for index in range(count):
        show(ImageDraw.Draw(picture := Image.new("RGB", (960, 540), "#246")), index)
        yield index * STEP, np.asarray(picture)


def draw_cue(draw):
    draw.text((480, 500), CUES[0], "white", font(30), "ms", stroke_width=2, stroke_fill="black")


def test_a_word_that_is_replaced_in_another_colour_stays_in_its_row(extractor):
    def show(draw, index):
        draw.text((420, 500), "Come and get a free", "white", font(28), "rs")
        draw.text(
            (480, 500), *[("coffee", "white"), ("ticket", "yellow")][index // 10], font(28), "ms"
        )
        draw.text((540, 500), "from the shop", "white", font(28), "ls")

    assert [line.text for line in extractor.extract(slides(show, 20)).lines] == [
        f"Come and get a free {word} from the shop" for word in ("coffee", "ticket")
    ]


def test_a_row_that_changes_under_a_cue_is_read_again(extractor):
    def show(draw, index):
        place = "garden" if index < 14 else "casino"
        draw.text((60, 490), f"Please visit our friendly new {place}", "#fd6", font(24), "ls")
        if 5 <= index < 24:
            draw_cue(draw)

    result = extractor.extract(slides(show, 36))
    assert (CUES[0], 0.4, 1.92) in timed(result)
    assert ("Please visit our friendly new garden", 0, 1.12) in timed(result)
    assert any("casino" in line.text for line in result.lines)


def test_cues_on_a_sign_under_a_panning_camera(extractor):
    scene = Image.fromarray(next(frames([], 1, (1200, 540)))[1])
    draw = ImageDraw.Draw(scene)
    draw.rectangle((230, 462, 790, 506), "#064")
    draw.text((250, 494), ROW, "white", font(24), "ls")
    pictures = [scene.crop((3 * index, 0, 3 * index + 960, 540)) for index in range(28)]
    for picture in pictures[10:22]:
        draw_cue(ImageDraw.Draw(picture))
    result = extractor.extract(np.stack(pictures), fps=1 / STEP)
    assert timed(result) == [(ROW, 0, 2.24), (CUES[0], 0.8, 1.76)]


def test_erasing_a_row_leaves_its_neighbours_whole(extractor):
    def show(draw, index):
        draw.text(
            (20, 468), f"Quantity of piggy goods: {47 + index // 14} kg", "white", font(20), "ls"
        )
        draw.text((60, 492), ROW, "#fd6", font(24), "ls")
        if 5 <= index < 24:
            draw_cue(draw)

    assert {line.text for line in extractor.extract(slides(show, 28)).lines} == {
        ROW,
        CUES[0],
        *(f"Quantity of piggy goods: {n} kg" for n in (47, 48)),
    }
