"""The rows of one cue share its role."""

import pytest

from models.synth.video import Caption, frames
from tests.support import line, transcript
from vidtext.assembly.roles import with_roles
from vidtext.formats.subtitles import render_srt

ROWS = ["When we came to the gate", "there was nobody", "waiting for us there"]


def cue(start, middles, delays=(0, 0, 0), left=None, height=0.06, widths=(0.5, 0.3, 0.4)):
    def box(middle, width):
        x = 0.5 - width / 2 if left is None else left
        return x, middle - height / 2, x + width, middle + height / 2

    return [
        line(f"{text} {start}", start + delay, start + 2, box(middle, width))
        for text, middle, delay, width in zip(ROWS, middles, delays, widths, strict=False)
    ]


def judged(lines):
    return with_roles(sorted(lines, key=lambda x: x.start), 60)


def srt_rows(result):
    return [block.splitlines()[2:] for block in render_srt(result).strip().split("\n\n")]


@pytest.mark.parametrize("delays", [(0, 0, 0), (0.2, 0.2, 0), (0.08, 0.16, 0), (0, 0.6, 1.2)])
@pytest.mark.parametrize("middles", [(0.68, 0.78, 0.88), (0.7, 0.76, 0.82)], ids=["wide", "tight"])
def test_three_rows_are_one_cue(middles, delays):
    lines = judged(cue(1, middles, delays))
    assert {x.role for x in lines} == {"subtitle"}
    assert srt_rows(transcript(*lines)) == [[f"{row} 1" for row in ROWS]]


@pytest.mark.parametrize(
    "layout",
    [
        {"middles": (0.08, 0.16, 0.24)},
        {"middles": (0.55, 0.65, 0.75), "left": 0.05},
        {"middles": (0.56, 0.6, 0.64), "height": 0.025},
    ],
    ids=["top", "left-aligned", "vertical video"],
)
def test_cues_that_take_turns_elsewhere(layout):
    lines = []
    for n, width in enumerate([0.8, 0.2, 0.6, 0.35, 0.48]):
        lines += cue(2 * n, widths=(width, 0.9 * width, width)[: 3 - n % 2], **layout)
    assert {x.role for x in judged(lines)} == {"subtitle"}


@pytest.mark.parametrize(
    "above",
    [
        line("stays longer", 1, 9, (0.3, 0.65, 0.7, 0.71)),
        line("LARGE TITLE", 1, 3, (0.3, 0.58, 0.7, 0.72)),
        line("off to one side", 1, 3, (0.05, 0.65, 0.4, 0.71)),
    ],
    ids=lambda x: x.text,
)
def test_other_text_above_a_cue_is_no_part_of_it(above):
    roles = {x.text: x.role for x in judged([above, *cue(1, (0.78, 0.88))])}
    assert roles.pop(above.text) == "other" and set(roles.values()) == {"subtitle"}


def test_a_row_that_is_centred_by_chance_is_no_subtitle():
    name, title = judged(cue(1, (0.8, 0.87), left=0.12, widths=(0.74, 0.4)))
    assert (name.role, title.role) == ("other", "other")


def test_a_slide_that_builds_up_is_no_cue():
    rows = [line(f"row {n}", n / 2, 6, (0.3, 0.25 + n / 10, 0.7, 0.31 + n / 10)) for n in range(6)]
    assert [x.role for x in judged(rows)[:5]] == ["other"] * 5


@pytest.mark.parametrize(("size", "letters"), [((640, 360), 0.07), ((360, 640), 0.04)])
def test_three_rows_reach_the_srt(extractor, size, letters):
    captions = [
        Caption(text, 0.2 + 0.12 * (n < 2), 1.4, (0.5, 0.78 + (n - 1) * letters / 0.7), letters)
        for n, text in enumerate(ROWS)
    ]
    assert srt_rows(extractor.extract(frames(captions, 1.6, size))) == [ROWS]


def test_a_brief_or_far_cue_in_the_subtitles_place_is_one_of_them():
    times = [(0, 0.08), (2, 4), (4, 6), (6, 8)]
    lines = [line(f"cue {a}", a, b, (0.4, 0.85, 0.6, 0.9)) for a, b in times]
    assert {x.role for x in judged(lines)} == {"subtitle"}


def test_a_sign_behind_the_cues_is_no_subtitle():
    sign = line("FESTIVAL", 0, 6, (0.16, 0.76, 0.84, 0.94))
    assert [x.role for x in judged([sign, *cue(1, (0.87,))])] == ["other", "subtitle"]


@pytest.mark.parametrize("text", ["example.org", "@harbour.clips", "12 May 2019"])
def test_a_lone_address_or_date_is_no_subtitle(text):
    assert judged([line(text, 1, 4, (0.4, 0.85, 0.6, 0.9))])[0].role == "other"


def test_page_numbers_are_no_subtitles():
    lines = [line(str(n), 2 * n, 2 * n + 2, (0.93, 0.95, 0.95, 0.97)) for n in range(6)]
    assert {x.role for x in judged(lines)} == {"other"}


def test_two_speakers_flush_left_are_subtitles():
    rows = [
        line("- Where did you leave it?", 1, 3, (0.33, 0.83, 0.61, 0.87)),
        line("- Upstairs.", 1, 3, (0.33, 0.88, 0.46, 0.92)),
    ]
    assert [x.role for x in judged(rows)] == ["subtitle", "subtitle"]


@pytest.mark.parametrize(
    ("second", "role"), [("it was not cheap", "subtitle"), ("Part Two Begins", "other")]
)
def test_two_captions_in_mid_picture_are_cues_if_a_sentence_runs_on(second, role):
    box = 0.3, 0.54, 0.7, 0.58
    lines = [line("Here is what I found", 0, 2, box), line(second, 2, 4, box)]
    assert [x.role for x in judged(lines)] == [role, role]


def test_a_row_that_a_highlight_cuts_in_two_stays_whole_in_subtitles():
    lines = []
    for n, cut in enumerate([0.35, 0.6, 0.45, 0.3]):
        lines.append(line("THIS", 2 * n, 2 * n + 2, (0.2, 0.6, cut, 0.63)))
        lines.append(line(f"IS HOW {n}", 2 * n, 2 * n + 2, (cut + 0.04, 0.6, 0.8, 0.63)))
    assert srt_rows(transcript(*judged(lines))) == [[f"THIS IS HOW {n}"] for n in range(4)]
