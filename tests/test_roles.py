"""The rows of one cue share its role."""

import pytest

from models.synth.video import Caption, frames
from tests.support import line, transcript
from vidtext.assembly.roles import with_roles
from vidtext.formats.editing import Edits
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
    name = line("Professor Margaret Olsen-Whitford", 1, 3, (0.12, 0.77, 0.86, 0.83))
    name, title = judged([name, line("harbour pilot", 1, 3, (0.12, 0.84, 0.52, 0.9))])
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


SPEECH = [
    ("I told you we should have left", "before the storm."),
    ("Where did you put the keys to the car?", "I need them."),
    ("On the table,", "right next to your phone."),
]


@pytest.mark.parametrize("margin", [None, 0.12], ids=["block centred", "fixed margin"])
def test_slow_cues_whose_rows_are_flush_left(margin):
    lines = []
    for n, rows in enumerate(SPEECH):
        left = margin or 0.5 - 0.006 * max(map(len, rows))
        for text, top in zip(rows, (0.81, 0.88), strict=True):
            box = left, top, left + 0.012 * len(text), top + 0.05
            lines.append(line(text, 4.2 * n, 4.2 * n + 4, box))
    assert srt_rows(transcript(*judged(lines))) == list(map(list, SPEECH))


@pytest.mark.parametrize(
    ("texts", "box", "lasts"),
    [
        (["Priya Raman", "Tom Baker", "Wei Zhang"] * 2, (0.01, 0.94, 0.11, 0.97), 1.5),
        ([f"08/14/2023 09:47:1{n} PM {n}" for n in range(6)], (0.36, 0.93, 0.64, 0.96), 1),
        (["Minister resigns over leak", "Storm closes the airport"], (0.1, 0.8, 0.6, 0.86), 9),
    ],
    ids=["name tags", "dashcam", "headlines"],
)
def test_other_things_that_take_turns(texts, box, lasts):
    lines = [line(text, n * lasts, (n + 1) * lasts, box) for n, text in enumerate(texts)]
    assert {x.role for x in judged(lines)} == {"other"}


def test_karaoke_rows_that_alternate_left_and_right():
    first = line("Morning light across the bay", 0.4, 3.4, (0.06, 0.7, 0.55, 0.77))
    second = line("carry all my cares away", 0.4, 6.4, (0.53, 0.84, 0.94, 0.91))
    assert [x.role for x in judged([first, second])] == ["subtitle", "subtitle"]


def test_furigana_are_left_out_of_their_cue():
    ruby = [("やくそく", 0.28, 0.37), ("かなら", 0.42, 0.48), ("まも", 0.53, 0.57)]
    lines = [line(text, 2, 4, (left, 0.81, right, 0.85)) for text, left, right in ruby]
    lines.append(line("約束は必ず守るから", 2, 4, (0.28, 0.84, 0.72, 0.93)))
    assert srt_rows(transcript(*judged(lines)).with_roles(["subtitle"])) == [["約束は必ず守るから"]]


def test_a_row_that_stays_while_the_other_changes_is_in_both_cues():
    upper, lower = (0.28, 0.78, 0.72, 0.84), (0.33, 0.87, 0.67, 0.92)
    lines = [
        line("We shall go on to the end,", 0.4, 3.6, upper),
        line("we shall never give up.", 0.4, 2, lower),
        line("and we shall be back.", 2, 3.6, lower),
    ]
    result = transcript(*judged(lines))
    assert srt_rows(result) == [[lines[0].text, x.text] for x in lines[1:]]
    assert [(c.start, c.end) for c in Edits(row="top").cues(result.lines)] == [(0.4, 3.6)]
    assert render_srt(result, Edits(sentences=True)).count("We shall") == 1


def test_name_captions_and_a_slide_s_last_bullets_are_no_subtitles():
    lines = []
    for n, (name, job) in enumerate(
        [("Ada Okafor", "marine biologist"), ("Jo Reed", "shopkeeper")]
    ):
        lines.append(line(name, 4 * n, 4 * n + 3, (0.08, 0.76, 0.3, 0.82)))
        lines.append(line(job, 4 * n, 4 * n + 3, (0.08, 0.84, 0.4, 0.89)))
        for row in range(4):
            box = 0.1, 0.2 + 0.16 * row, 0.6, 0.25 + 0.16 * row
            lines.append(line(f"Sales rose in region {n}{row}.", 30 + 6 * n + row, 36 + 6 * n, box))
    assert {x.role for x in judged(lines)} == {"other"}


@pytest.mark.parametrize("box", [(0.06, 0.8, 0.5, 0.86), (0.25, 0.4, 0.75, 0.45)])
def test_quick_captions_in_capitals_with_pauses(box):
    lines = [line(f"SO TODAY I WANTED {n}", 1.2 * n, 1.2 * n + 1, box) for n in range(7)]
    assert {x.role for x in judged(lines)} == {"subtitle"}


@pytest.mark.parametrize("text", ["[APPLAUSE]", "(Laughter)", "♪ Hallelujah ♪"])
def test_a_lone_sound_that_lasts_is_a_subtitle(text):
    assert judged([line(text, 2, 9, (0.4, 0.85, 0.6, 0.9))])[0].role == "subtitle"


def test_rows_that_are_replaced_in_turn_are_not_shown_early():
    boxes = (0.28, 0.78, 0.72, 0.84), (0.28, 0.87, 0.72, 0.93)
    lines = [line(text, n, n + 2, boxes[n % 2]) for n, text in enumerate(ROWS)]
    cues = Edits().cues(lines)
    assert [min(c.start for c in cues if text in c.text) for text in ROWS] == [0, 1, 2]


def test_a_speakers_name_above_a_cue_is_no_name_caption():
    rows = [
        line("JOHN:", 1, 3, (0.2, 0.8, 0.3, 0.86)),
        line("Take the second road on the left and", 1, 3, (0.2, 0.88, 0.8, 0.94)),
    ]
    assert {x.role for x in judged(rows)} == {"subtitle"}


def test_a_time_in_a_far_corner_does_not_make_a_cue_a_title():
    *rows, time = judged([*cue(1, (0.72, 0.8, 0.88)), line("12:45", 1, 3, (0.85, 0.05, 0.95, 0.1))])
    assert {x.role for x in rows} == {"subtitle"} and time.role == "other"
