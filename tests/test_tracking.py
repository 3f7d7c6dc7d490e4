"""The shipped weights on generated clips: each word once, in order, at the right time."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from models.synth.video import Caption, frames
from tests.support import DEJAVU, ROOT, clip, timed

TICKER = "Markets close higher on Friday. Heavy snow blocks the mountain pass. Trains run again."
PRINT = {"font": DEJAVU, "size": 0.06, "colour": (0, 0, 0), "outline": None, "panel": (255,) * 3}

ON_PANEL = {"left_aligned": True, "outline": None, "panel": (20, 20, 90)}


@pytest.fixture
def read(extractor, tmp_path):
    return lambda captions, duration, cuts=(): extractor.extract(
        clip(tmp_path / "clip.mp4", captions, duration, cuts)
    )


def test_the_example_clip(extractor):
    from examples.make_clip import CAPTIONS

    result = extractor.extract(ROOT / "examples/clip.mp4")
    assert timed(result) == [(c.text, c.start, min(c.end, 8)) for c in CAPTIONS]
    assert [line.role for line in result.lines] == [
        "watermark",
        "subtitle",
        "subtitle",
        "other",
        "subtitle",
        "subtitle",
        "other",
        "subtitle",
    ]
    assert result.complete and not result.unread
    assert result.stats.frames_detected < result.stats.frames / 4


@pytest.mark.parametrize(
    "cues",
    [
        pytest.param([("Only one frame", 1.0, 1.04)], id="single frame"),
        pytest.param(
            [("First frame", 0, 0.04), ("Last frame", 2.96, 3)], id="first and last frame"
        ),
        pytest.param([("3", 0.2, 1), ("2", 1, 1.8), ("A", 1.8, 2.6)], id="one character"),
        pytest.param(
            [("We leave at 6:15", 0.2, 1.4), ("We leave at 6:45", 1.4, 2.6)], id="one digit differs"
        ),
        pytest.param(
            [("Take the cat home", 0.2, 1.4), ("Take the car home", 1.4, 2.6)],
            id="one letter differs",
        ),
        pytest.param(
            [("Wait for me", 0.2, 1.2), ("Wait for me", 1.28, 2.6)], id="same cue after a gap"
        ),
        pytest.param(
            [(f"Question {n}", n / 2 - 1, n / 2 - 0.5) for n in range(2, 8)], id="numbered cues"
        ),
    ],
)
def test_cues_are_exact_to_the_frame(read, cues):
    captions = [
        Caption(text, round(start * 25 + 1e-6) / 25, round(end * 25 + 1e-6) / 25)
        for text, start, end in cues
    ]
    assert timed(read(captions, 3)) == timed(captions)


def test_a_line_is_held_across_cuts(read):
    captions = [Caption("Held over three scenes", 0.2, 2.8)]
    assert timed(read(captions, 3, cuts=[1, 2])) == timed(captions)


def test_a_fade_is_one_line(read):
    (line,) = read([Caption("Three years later", 0.2, 3.4, fade=1)], 3.6).lines
    assert line.text == "Three years later"
    assert 0.2 <= line.start < 0.8 and 2.8 < line.end <= 3.4


@pytest.mark.parametrize("left_aligned", [True, False])
def test_a_reveal_is_one_line_whose_words_have_their_own_starts(read, left_aligned):
    words, starts = ["Every", "word", "comes", "alone"], [0.2, 0.6, 1.0, 1.4]
    place = (0.2 if left_aligned else 0.5, 0.87)
    steps = zip(starts, [*starts[1:], 2.4], strict=True)
    (line,) = read(
        [
            Caption(" ".join(words[: n + 1]), a, b, place, left_aligned=left_aligned)
            for n, (a, b) in enumerate(steps)
        ],
        2.6,
    ).lines
    assert timed([line]) == [("Every word comes alone", 0.2, 2.4)]
    assert [word.start for word in line.words] == starts


def test_a_typewriter_is_one_line_down_to_its_last_letter(read):
    text = "Sophistication, or"
    typed = [
        Caption(text[:n], n / 25, (n + 1) / 25, (0.1, 0.87), 0.045, left_aligned=True)
        for n in range(1, len(text))
    ]
    whole = Caption(text, len(text) / 25, 2.4, (0.1, 0.87), 0.045, left_aligned=True)
    (line,) = read([*typed, whole], 2.6).lines
    assert (line.text, line.end) == (text, 2.4) and line.start < 0.2


def test_a_character_added_to_a_left_aligned_cue_makes_a_new_one(read):
    captions = [
        Caption(text, start, end, (0.1, 0.87), 0.045, left_aligned=True)
        for text, start, end in [
            ("Please use gate 2", 0.2, 1.4),
            ("Please use gate 25", 1.4, 2.6),
        ]
    ]
    assert timed(read(captions, 3)) == timed(captions)


@pytest.mark.parametrize("origin", [(1.1, 0.8), (-0.6, 0.8), (0.3, 1.1)], ids=str)
def test_a_title_that_flies_in_is_one_line(read, origin):
    text, rest, flight = "Our true work", (0.3, 0.8), 0.28
    velocity = tuple((b - a) / flight for a, b in zip(origin, rest, strict=True))
    flying = Caption(text, 0.2, 0.2 + flight, origin, velocity=velocity)
    (line,) = read([flying, Caption(text, flying.end, 2, rest)], 2.2).lines
    assert (line.text, line.end) == (text, 2) and 0.2 <= line.start <= flying.end
    assert line.role != "scrolling"


@pytest.mark.parametrize("duration", [0.04, 1])
def test_the_same_words_side_by_side_are_all_kept(read, duration):
    captions = [Caption("per night", 0, 0.04, (x, 0.5)) for x in (0.11, 0.5, 0.89)]
    assert [line.text for line in read(captions, duration).lines] == ["per night"] * 3


@pytest.mark.parametrize("fade", [0.24, 0.6])
@pytest.mark.parametrize("order", [1, -1], ids=["shorter", "longer"])
def test_a_dissolve_gives_two_lines(read, order, fade):
    texts = ["A prisoner of war is a man who", "So the truth"][::order]
    captions = [Caption(texts[0], 0, 1.6, fade=fade), Caption(texts[1], 1.6 - fade, 3, fade=fade)]
    assert [line.text for line in read(captions, 3).lines] == texts


def test_a_quick_cue_is_kept_though_it_looks_like_its_neighbours(read):
    texts = "I don't know what happened.", "I don't know her name.", "Then ask her name."
    cues = list(map(Caption, texts, (0, 2, 2.8), (2, 2.8, 4), strict=True))
    assert timed(read(cues, 4)) == timed(cues)


def test_a_lone_stroke_between_cues_is_neither_lost_nor_a_part_of_the_next(read):
    result = read(
        list(map(Caption, ("Why?", "I", "Hi."), (0, 2, 2.8), (2, 2.8, 4), strict=True)), 4
    )
    assert 2 in [text.start for text in (*result.lines, *result.unread)]
    assert result.lines[-1].text == "Hi." and result.lines[-1].start >= 2.8


def test_a_jump_after_a_still_moment_is_not_drawn_out(extractor):
    def page(top):
        picture = Image.new("RGB", (640, 360), "white")
        for n, text in enumerate(["Meet at the station", "Call 07700 900123", "Bring tickets"]):
            ImageDraw.Draw(picture).text((40, top + 40 * n), text, "black", font_size=24)
        return np.asarray(picture)

    result = extractor.extract(np.stack([page(160)] * 19 + [page(120)] * 6), fps=25)
    assert [line.box_at(0.72) for line in result.lines] == [x.box_at(0) for x in result.lines]


def test_every_row_of_a_list_keeps_its_bullet(read):
    texts = ["• Harbour dues rise", "• Pilots must board", "• Ferries run late"]
    captions = [
        Caption(text.replace(" ", " " * gap, 1), place=(0.1, gap / 5), left_aligned=True, **PRINT)
        for gap, text in enumerate(texts, 1)
    ]
    assert [line.text for line in read(captions, 0.4).lines] == texts


def test_karaoke_colouring_is_one_line(read):
    text = "Carry the song home"
    sung = [
        Caption(text[:n], 0.2 + n / 10, 2.6, (0.2, 0.87), left_aligned=True, colour=(230, 40, 40))
        for n in (5, 9, 14, 19)
    ]
    whole = Caption(text, 0.2, 2.6, (0.2, 0.87), left_aligned=True)
    assert timed(read([whole, *sung], 3)) == timed([whole])


@pytest.mark.parametrize("label", [False, True])
def test_a_ticker_is_stitched_into_sentences(read, label):
    ticker = Caption(
        TICKER,
        place=(1, 0.92),
        size=0.06,
        velocity=(-0.3, 0),
        left_aligned=True,
        outline=None,
        panel=(10, 20, 70),
    )
    logo = Caption(
        "NEWS", place=(0, 0.92), size=0.06, left_aligned=True, outline=None, panel=(150, 0, 0)
    )
    result = read([ticker, logo] if label else [ticker], 9)
    scrolling = [line for line in result.lines if line.role == "scrolling"]
    assert [line.text for line in scrolling] == [
        "Markets close higher on Friday.",
        "Heavy snow blocks the mountain pass.",
        "Trains run again.",
    ]
    assert [line.text for line in result.lines if line not in scrolling] == ["NEWS"] * label


def test_rolling_credits(read):
    names = ["Camera and Lighting", "Sound Design", "Music Editor", "Special Thanks"]
    result = read(
        [
            Caption(name, place=(0.5, 1.05 + 0.15 * n), velocity=(0, -0.35))
            for n, name in enumerate(names)
        ],
        5,
    )
    assert [(line.text, line.role) for line in result.lines] == [
        (name, "scrolling") for name in names
    ]


def test_a_drifting_watermark(read):
    (line,) = read(
        [Caption("@harbour.clips", place=(0.3, 0.3), size=0.05, velocity=(0.05, 0.06))], 5
    ).lines
    assert (line.text, line.start, line.end, line.role) == ("@harbour.clips", 0, 5, "watermark")
    assert line.path[0].box[0] < line.path[-1].box[0] - 0.2


def test_a_sign_under_a_moving_camera(read):
    def sign(time):
        return [
            Caption(
                "PLATFORM 9",
                place=(0.3 + 0.1 * time, 0.4 + 0.02 * time**2),
                size=0.07 + 0.012 * time,
                outline=None,
                panel=(0, 70, 30),
            )
        ]

    assert timed(read(sign, 3)) == [("PLATFORM 9", 0, 3)]


@pytest.mark.parametrize(
    "show",
    [lambda time: f"12:30:{10 + int(time):02}", lambda time: f"Frame {1000 + round(time * 25)}"],
    ids=["clock", "counter"],
)
def test_a_running_number_is_one_cheap_line(read, show):
    result = read(
        lambda time: [Caption(show(time), place=(0.05, 0.1), left_aligned=True, font=DEJAVU)], 8
    )
    assert timed(result) == [(show(0), 0, 8)]
    assert result.lines[0].last_text == show(7.96)
    assert result.stats.crops_read < 50


@pytest.mark.parametrize("angle", [-90, -40, 15, 60, 90])
def test_rotated_text(read, angle):
    (line,) = read([Caption("Limited offer", place=(0.5, 0.5), size=0.09, angle=angle)], 0.5).lines
    assert line.text == "Limited offer"
    assert line.angle == pytest.approx(angle, abs=5)


def test_a_scene_without_text(read):
    result = read([], 3, cuts=[1, 2])
    assert not result.lines and not result.unread


_CUE = st.tuples(
    st.sampled_from(["Good morning", "Good evening", "Not today", "Room 15", "Room 16"]),
    st.integers(0, 6),
    st.integers(1, 12),
)


@settings(max_examples=15)
@given(st.lists(_CUE, min_size=1, max_size=4))
def test_any_schedule_of_cues_comes_back(extractor, schedule):
    captions, frame = [], 0
    for text, gap, length in schedule:
        frame += gap or int(bool(captions) and captions[-1].text == text)
        captions.append(Caption(text, frame / 25, (frame + length) / 25))
        frame += length
    assert timed(extractor.extract(frames(captions, (frame + 1) / 25))) == timed(captions)


def test_a_cue_whose_spoken_word_is_drawn_larger_is_one_line(extractor):
    cue = "Heavy snow blocks mountain roads"

    def screen(time):
        picture = Image.new("RGB", (960, 540), "#345")
        fonts = [ImageFont.truetype(DEJAVU, 32 + 8 * (n == int(time / 0.4))) for n in range(5)]
        widths = [font.getlength(word) + 12 for font, word in zip(fonts, cue.split(), strict=True)]
        for n, word in enumerate(cue.split()):
            place = 480 - sum(widths) / 2 + sum(widths[:n]), 480
            ImageDraw.Draw(picture).text(place, word, "white", fonts[n], "ls")
        return time, np.asarray(picture)

    assert timed(extractor.extract(screen(index / 10) for index in range(20))) == [(cue, 0, 2)]


@settings(max_examples=15)
@given(st.integers(8, 1400), st.integers(8, 200))
@example(800, 97)
def test_a_picture_of_any_size_is_searched(extractor, width, height):
    assert extractor.extract(np.zeros((1, height, width, 3), np.uint8), fps=1).complete


def test_a_caption_with_a_box_behind_the_spoken_word_is_one_line(extractor):
    def show(time):
        return [
            Caption(word, place=(x, 0.6), panel=(120, 0, 200) if n == int(time / 0.4) else None)
            for n, (word, x) in enumerate([("BOIL", 0.388), ("THE", 0.495), ("MILK", 0.607)])
        ]

    assert timed(extractor.extract(frames(show, 1.2))) == [("BOIL THE MILK", 0, 1.2)]


def test_every_value_of_a_short_field_beside_a_label_is_kept(read):
    def show(time):
        fields = [("HOME", 0.05), (str(24 - 3 * int(time / 0.6)), 0.23)]
        return [Caption(t, place=(x, 0.1), left_aligned=True, font=DEJAVU) for t, x in fields]

    assert {line.text for line in read(show, 2.4).lines} == {"HOME", "24", "21", "18", "15"}


@pytest.mark.parametrize("digits", ["3868", "5690"])
def test_a_digit_that_keeps_most_of_its_strokes_has_changed(read, digits):
    captions = [
        Caption(f"Score 2{d}", 1.4 * n, 1.4 * (n + 1), (0.1, 0.1), 0.045, font=DEJAVU, **ON_PANEL)
        for n, d in enumerate(digits)
    ]
    assert [line.text for line in read(captions, 5.6).lines] == [c.text for c in captions]


def test_a_ticker_stays_whole_as_it_runs_behind_its_label_with_the_camera(extractor):
    text = "Heavy rain is expected in Delhi and schools stay shut"
    captions = [
        Caption(text, place=(0.3, 0.9), size=0.06, velocity=(-0.19, 0), **ON_PANEL),
        Caption("  LIVE  ", place=(0, 0.9), size=0.06, **ON_PANEL | {"panel": (200, 0, 0)}),
    ]
    lines = extractor.extract(frames(captions, 4.6)).lines
    assert sorted(line.text for line in lines) == [text, "LIVE"]


@pytest.mark.parametrize("left_aligned", [True, False])
@pytest.mark.parametrize(
    "texts",
    [
        ["I can see the hill", "I can see the bill", "I can see the bell"],
        ["HOME 10 AWAY 7", "HOME 11 AWAY 7"],
    ],
    ids=["letter", "score"],
)
def test_cues_that_differ_in_one_character(read, texts, left_aligned):
    look = {"place": (0.4, 0.87), "left_aligned": left_aligned}
    captions = [Caption(text, n, n + 1, **look) for n, text in enumerate(texts)]
    assert timed(read(captions, len(texts))) == [(c.text, c.start, c.end) for c in captions]


def test_a_goal_beside_a_running_clock_begins_a_new_line(extractor):
    def show(time):
        text = f"ARS {int(time >= 4.6)}-0 CHE 12:{10 + int(time)}"
        return [Caption(text, place=(0.05, 0.1), size=0.06, font=DEJAVU, **ON_PANEL)]

    assert timed(extractor.extract(frames(show, 9, rate=10))) == [
        ("ARS 0-0 CHE 12:10", 0, 4.6),
        ("ARS 1-0 CHE 12:14", 4.6, 9),
    ]
