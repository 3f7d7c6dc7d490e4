"""The tracker on fake readings, without weights."""

import cmath
import random
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.fake_pipeline import PITCH, SIZE, Drawn, World, track
from tests.support import timed
from vidtext.detection.find import FoundWord
from vidtext.detection.rows import Row
from vidtext.formats import registry
from vidtext.geometry import Pose, Rect
from vidtext.text.alphabet import UNKNOWN

_rng = random.Random(0)
_WORDS = "amber brook cedar delta ember frost grove haven inlet jetty knoll ledge".split()
PAGE = [f"{n:02} {' '.join(_rng.sample(_WORDS, 3 + n % 3))}" for n in range(40)]


def page_at(offset):
    return [
        Drawn(text, 40, y) for n, text in enumerate(PAGE) if 10 < (y := 20 + 28 * n - offset) < 350
    ]


@pytest.mark.parametrize(
    "offset",
    [
        lambda time: 84 * int(time / 0.4),
        lambda time: 28 * int(time / 0.12),
        lambda time: 200 * time,
        lambda time: 224 * (0.6 < time < 1.4) + 56 * (time > 1),
    ],
    ids=["wheel", "terminal", "smooth", "there and back"],
)
def test_a_scrolled_row_is_followed_and_not_read_again(offset):
    result = track(lambda time: page_at(offset(time)), 2)
    shown = [{row.text for row in page_at(offset(n / 25))} for n in range(50)]
    entries = [t for before, now in zip([set(), *shown], shown, strict=False) for t in now - before]
    texts = [line.text for line in result.lines]
    assert set(texts) == set(entries) and len(texts) <= len(entries)
    assert result.stats.crops_read <= 1.5 * len(entries)


def test_rows_that_look_alike_keep_their_own_times():
    def show(time):
        first = round(time * 25) // 5
        return [Drawn(f"job {410 + first + n} has finished", 40, 20 + 28 * n) for n in range(12)]

    result = track(show, 1)
    starts = {int(line.text.split()[1]): line.start for line in result.lines}
    assert starts == {410 + n: round(max(n - 11, 0) / 5, 1) for n in range(16)}
    assert len(result.lines) == 16 and result.stats.crops_read < 30


def test_a_wipe_from_one_line_to_the_next_leaves_no_mixture():
    old, new = "Margaret Olsen, harbour pilot", "Daniel Whitford - night baker"

    def show(time):
        edge = min(max(2 * (round(time * 25) - 25), 0), len(new))
        return [Drawn(new[:edge] + old[edge:], 100, 310)]

    assert [line.text for line in track(show, 3).lines] == [old, new]


def test_a_glimpse_of_a_wiped_row_does_not_respell_it():
    def show(time):
        return [Drawn("Call 202 555 0143" if time < 1.4 else "Call 27", 100, 310)] * (time < 1.6)

    assert track(show, 2).lines[0].text == "Call 202 555 0143"


def test_a_line_that_follows_a_blend_is_not_taken_for_the_one_before():
    old, new = "The price of greatness is duty.", "Nobody saw the ship"

    def show(time):
        if 1 <= time < 1.1:
            return [Drawn(new, 160, 310, "Thbodcesaf ghe snip", 0.3)]
        return [Drawn(old, 100, 310) if time < 1 else Drawn(new, 160, 310)]

    assert [line.text for line in track(show, 3).lines] == [old, new]


def test_quick_cues_that_share_words_are_all_kept():
    cues = [" ".join(_WORDS[n : n + 3]) for n in range(6)]
    result = track(lambda time: [Drawn(cues[round(time * 25) // 10], 100, 310)], 2.4)
    assert " ".join(dict.fromkeys(result.text.split())) == " ".join(_WORDS[:8])


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ({0: "Bring me the keys now", 2: "Please give it back now", 2.6: "Please give it back"}, 1),
        ({0: "Nobody said that", 1: "Nobody said that to you", 1.6: "Mother lied here to you"}, 0),
    ],
)
def test_words_that_two_cues_share_stay_at_a_cut(rows, kept):
    result = track(lambda time: [Drawn(rows[max(t for t in rows if t <= time)], 100, 310)], 4)
    assert result.lines[kept].text == list(rows.values())[1]


def hand_held(time):
    turn = cmath.rect(1 + 0.08 * time, 0.02 * time)
    shake = complex(*(random.Random(round(time * 25) + n).uniform(-4, 4) for n in (0, 1000)))
    return Pose(turn, (320 + 180j) * (1 - turn) + 50 * time + shake)


@pytest.mark.parametrize("blurred", [(), (1.0, 1.04, 1.08)], ids=["sharp", "blurred"])
def test_a_sign_is_one_scene_line_whose_words_are_placed_at_every_moment(blurred):
    sign = Drawn("PLATFORM NINE", 150, 140)
    (line,) = track(lambda _: [sign], 2, hand_held, lambda time: 5 * (time in blurred)).lines
    assert (line.text, line.start, line.end, line.role) == (sign.text, 0, 2, "scene")
    for time in (n / 25 for n in range(50)):
        left, top, right, bottom = line.words[1].box_at(time)
        centre = complex((left + right) / 2 * SIZE[0], (top + bottom) / 2 * SIZE[1])
        assert abs(centre - hand_held(time)(complex(150 + 11 * PITCH, 140))) < 6


def test_a_caption_that_shakes_is_one_line():
    def show(time):
        rng = random.Random(time)
        dx, dy = (rng.uniform(-9, 9) * (time > 0.6) for _ in "xy")
        return [Drawn("Hold on tight", 240 + dx, 310 + dy)]

    assert timed(track(show, 2)) == [("Hold on tight", 0, 2)]


def test_readings_vote_character_by_character():
    def show(time):
        slip = list("Harbour gate")
        slip[round(time * 25) % 7] = "x"  # No reading is right.
        return [Drawn("Harbour gate", 150, 140, "".join(slip), 0.85)]

    assert track(show, 2, hand_held).text == "Harbour gate"


def test_a_word_read_well_outlasts_worse_readings():
    def show(time):
        late = {"reads_as": "    wims the vate", "probability": 0.7} if time else {}
        return [Drawn("MNS wins the vote", 150, 140, **late)]

    assert track(show, 3, hand_held).text == "MNS wins the vote"


def test_a_misreading_with_the_same_strokes_is_no_new_line_and_a_changed_digit_is():
    def show(time):
        return [Drawn("Leaves at 6:15" if time < 1 else "Leaves at 6:45", 200, 310)]

    assert timed(track(show, 2)) == [("Leaves at 6:15", 0, 1), ("Leaves at 6:45", 1, 2)]


def test_a_brief_row_is_kept_when_two_rows_take_its_place():
    def show(time):
        return [Drawn("Good morning to you" if time < 0.2 else "Left          Right", 200, 310)]

    assert timed(track(show, 1)) == [
        ("Good morning to you", 0, 0.2),
        ("Left", 0.2, 1),
        ("Right", 0.2, 1),
    ]


def test_captions_of_one_word_stay_apart():
    words = ["the", "then", "and", "nobody", "body", "a", "and"]

    def show(time):
        word = words[round(time * 25) // 6]
        return [Drawn(word, 320 - PITCH * len(word) / 2, 310)]

    assert [line.text for line in track(show, 0.24 * len(words)).lines] == words


RUN = "今天的市场收高。山口被大雪封住了。列车已经恢复运行，请各位旅客留意站内的广播和屏幕。"


@pytest.mark.parametrize("seams", [(), (2.0, 3.6)], ids=["whole", "in chunks"])
def test_a_ticker_without_spaces_is_stitched_into_sentences(seams):
    result = track(lambda time: [Drawn(RUN * 2, 640 - 250 * time, 330)], 6, seams=seams)
    assert [line.text for line in result.lines] == [f"{part}。" for part in RUN.split("。")[:3]] * 2
    assert {line.role for line in result.lines} == {"scrolling"}


def test_typing_without_spaces_is_one_line():
    assert timed(track(lambda t: [Drawn(RUN[: min(2 + int(t * 5), 8)], 100, 310)], 2)) == [
        (RUN[:8], 0, 2)
    ]


def test_an_unknown_character_does_not_hide_its_run():
    result = track(lambda _: [Drawn(RUN[:8], 100, 310, RUN[:3] + UNKNOWN + RUN[4:8])], 1)
    assert result.text.split() == [RUN[:3], RUN[4:8]] and len(result.unread) == 1


def test_an_unknown_script_is_unread():
    result = track(lambda t: [Drawn("abcdefg" if t < 1 else "HIJKLMN", 100, 310, UNKNOWN * 7)], 2)
    assert not result.lines and [(u.start, u.end) for u in result.unread] == [(0, 1), (1, 2)]


def test_roll_up_captions_are_subtitles():
    def show(time):
        newest = int(time / 0.6)
        return [
            Drawn(PAGE[n], 150, 330 - 26 * (newest - n))
            for n in range(max(newest - 2, 0), newest + 1)
        ]

    result = track(show, 3)
    assert [(line.text, line.role) for line in result.lines] == [(t, "subtitle") for t in PAGE[:5]]


def test_a_clock_is_one_line_across_a_seam():
    result = track(lambda time: [Drawn(f"10:04:{10 + int(time)}", 20, 30)], 11, seams=(5.4,))
    assert timed(result) == [("10:04:10", 0, 11)] and result.lines[0].last_text >= "10:04:19"


_CUE = st.tuples(
    st.sampled_from(["Good morning", "Good evening", "Room 15", "Room 16", "Yes"]),
    st.integers(0, 4),
    st.integers(1, 14),
)


@settings(max_examples=25)
@given(st.lists(_CUE, min_size=1, max_size=4), st.sets(st.integers(1, 40), max_size=3))
def test_any_schedule_of_cues_comes_back_wherever_the_seams_are(schedule, seams):
    cues, frame = [], 0
    for text, gap, length in schedule:
        frame += gap or int(bool(cues) and cues[-1][0] == text)
        cues.append((text, frame / 25, (frame + length) / 25))
        frame += length

    def show(time):
        return [
            Drawn(t, 320 - PITCH * len(t) / 2, 310) for t, start, end in cues if start <= time < end
        ]

    assert timed(track(show, frame / 25, seams=[n / 25 for n in seams])) == cues


def test_a_headline_wiped_in_beside_a_moving_label_is_one_line(monkeypatch):
    headline, detect = "Rivers rise in the north", World.detect

    def as_one_row(world):
        rows = detect(world)
        return [Row(Rect.around([r.rect for r in rows], 0), [w for r in rows for w in r.words])]

    def show(time):
        label = Drawn("NEWS", 90, 310 + 3 * (-1) ** round(25 * time) * (time < 1.4))
        return [label, Drawn(headline[: max(round(80 * (time - 0.5)), 0)] or " ", 170, 310)]

    monkeypatch.setattr(World, "detect", as_one_row)
    assert [line.text for line in track(show, 2).lines] == ["NEWS", headline]


def test_a_better_reading_of_a_part_does_not_cost_the_row_its_other_words(monkeypatch):
    whole, read = "Breaking now Rivers rise again", World.read

    def show(time):
        return [Drawn(whole, 100, 310, probability=0.88)]

    def with_a_tall_part(world, rect):
        reading = read(world, rect)
        if world.frame.time < 1:
            return reading
        words = [
            replace(
                word,
                rect=word.rect.grown(0, 12),
                characters=tuple(c._replace(probability=0.99) for c in word.characters),
            )
            for word in reading.words[1:]
        ]
        return replace(reading, words=words)

    def with_a_tall_row(world):
        box = Rect(334, 310, 252, 40 if world.frame.time == 1 else 0)
        return [Row(box, [FoundWord(box, 0.98)])] if box.height else detect(world)

    detect = World.detect
    monkeypatch.setattr(World, "read", with_a_tall_part)
    monkeypatch.setattr(World, "detect", with_a_tall_row)
    assert whole in [line.text for line in track(show, 1.5).lines]


@pytest.mark.parametrize("rest", ["Caching", "Caching and consistency"])
def test_a_title_that_is_cut_down_is_a_new_line(rest):
    title = "Caching and consistency today"

    def show(time):
        return [Drawn(title if time < 2 else rest, 100, 60)]

    assert timed(track(show, 3)) == [(title, 0, 2), (rest, 2, 3)]


def test_cues_that_slide_in_are_subtitles():
    cues = ["Rivers rise in the north", "Stay away from the banks", "More rain comes tonight!"]

    def show(time):
        return [Drawn(cues[int(time / 1.6)], 176, 290 + max(0, 55 - 200 * (time % 1.6)))]

    assert [(x.text, x.role) for x in track(show, 4.7).lines] == [(c, "subtitle") for c in cues]


@pytest.mark.parametrize(
    "cues",
    [
        [("Take the cat home", 0.4, 0.52), ("Take the car home", 0.52, 2)],
        [("We leave at 6:15", 0, 1), ("We leave at 6:45", 1, 1.12), ("We leave at 6:15", 1.12, 2)],
    ],
)
def test_a_brief_cue_that_is_much_like_the_next_is_kept(cues):
    def show(time):
        return [Drawn(text, 200, 310) for text, start, end in cues if start <= time < end]

    assert timed(track(show, 2)) == cues


def word_by_word(words, frames):
    """Centred cues, each up for so many frames."""
    cues = [word for word, count in zip(words, frames, strict=True) for _ in range(count)]

    def show(time):
        word = cues[round(time * 25)]
        return [Drawn(word, 320 - PITCH * len(word) / 2, 250, probability=0.93)]

    return track(show, len(cues) / 25)


_SHORT_WORDS = "I a was bad THIS the other in thing".split()


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.permutations(_SHORT_WORDS), st.lists(st.integers(4, 11), min_size=9, max_size=9))
@example("THIS I was a bad the other thing in".split(), [5] * 9)
def test_a_short_cue_is_no_part_of_its_neighbour(words, frames):
    assert [line.text for line in word_by_word(words, frames).lines] == words


def test_rows_of_a_chat_that_say_the_same_keep_their_own_times():
    chat = ["Ann: ready", "Ben: yes", "Ann: ok", "Ben: at the inn", "Ann: ok", "Ben: see you"]
    chat += ["Cleo: wait for me", "Ann: thanks", "Ben: fine", "Ann: ok", "Cleo: here"]

    def show(time):
        first = round(time * 25) // 15
        return [Drawn(text, 40, 40 + 50 * n) for n, text in enumerate(chat[first : first + 6])]

    lines = track(show, 3.6).lines
    times = [(line.start, line.end) for line in lines if line.text == "Ann: ok"]
    assert sorted(times) == [(0, 1.8), (0, 3), (2.4, 3.6)] and len(lines) == len(chat)
    assert "subtitle" not in {line.role for line in lines}


def test_a_centred_cue_that_gains_short_words_is_one_line():
    result = word_by_word(["it", "it is", "it is so", "so", "so I"], [6] * 5)
    assert [line.text for line in result.lines] == ["it is so", "so I"]


def test_a_total_that_races_upwards_is_one_line():
    result = track(lambda time: [Drawn(f"${round(90_000 * min(time, 1)):,}", 200, 100)], 2)
    assert [(line.text, line.last_text) for line in result.lines] == [("$0", "$90,000")]


@pytest.mark.parametrize("frames", [2, 4, 6])
def test_a_centred_line_that_is_typed_is_one_line_to_its_last_letter(frames):
    text = "Online casino"
    stages = [text[:n] for n in range(1, len(text) + 1) if text[n - 1] != " "]
    assert word_by_word(stages, [frames] * (len(stages) - 1) + [20]).text == text


def test_the_cells_of_a_scrolled_table_are_not_taken_for_their_twins():
    states = "Paid Paid Open Open Paid Paid Open Paid Late Paid Paid Late".split()

    def show(time):
        first = 3 * (round(time * 25) // 25)
        return [
            Drawn(text, x, 40 + 40 * (n - first))
            for n in range(first, first + 6)
            for x, text in ((40, f"{1001 + n}"), (200, _WORDS[n]), (360, states[n]))
        ]

    result = track(show, 3)
    assert len(result.lines) == 36
    rows = [row for row in registry.render(result, "md").splitlines() if row.startswith("| 1")]
    assert rows == [f"| {1001 + n} | {_WORDS[n]} | {states[n]} |" for n in range(12)]


def test_no_value_of_a_slow_counter_is_also_a_line():
    result = track(lambda time: [Drawn(f"{30 - round(time * 25) // 8} / 90", 400, 320)], 4.8)
    assert [line.text for line in result.lines] == ["30 / 90"]


def test_like_rows_beside_a_scrolling_pane_stay_where_they_are():
    def show(time):
        log = [Drawn(f"{_WORDS[n + int(time)]} team", 40, 40 + 40 * n) for n in range(7)]
        return log + [Drawn("Online", 400, 80 + 40 * n) for n in range(4)]

    assert [line.path for line in track(show, 3).lines if line.text == "Online"] == [()] * 4


def test_a_centred_counter_s_box_holds_its_last_value():
    def show(time):
        text = f"${round(10 ** (7 * min(time / 2, 1))):,}"
        return [Drawn(text, 320 - PITCH * len(text) / 2, 100)]

    last = track(show, 3).lines[-1]
    assert last.box_at(2.9)[2] - last.box_at(2.9)[0] > 10.5 * PITCH / SIZE[0]


@pytest.mark.parametrize(
    "show",
    [
        lambda second: f"21:47:{10 + second} -0500",
        lambda second: f"09:47:{10 + 2 * second} PM CH1",
        lambda second: f"2:{41 - second} {24 - second}",
    ],
    ids=["with a zone", "time lapse", "beside a shot clock"],
)
def test_a_clock_among_other_numbers_is_one_line(show):
    result = track(lambda time: [Drawn(show(int(time)), 20, 30)], 7)
    assert [(line.text, line.last_text) for line in result.lines] == [(show(0), show(6))]


def test_a_doubtful_value_is_not_taken_for_an_overprint():
    def show(time):
        value = 30 - round(time * 25) // 8
        return [Drawn(f"Ammo {value} of 90 / left", 20, 30, doubtful="/" * (value == 28))]

    assert [line.text[5:7] for line in track(show, 1.28).lines] == ["30", "29", "28", "27"]


def test_a_ticker_does_not_take_on_the_camera_s_roll():
    def camera(time):
        return Pose(cmath.rect(1, 0.002 * time), -55 * time)

    def show(time):
        place = camera(time).inverse()(complex(200 - 122 * time, 300))
        return [Drawn("the ferry to the islands is late again", place.real, place.imag)]

    assert [(line.role, line.angle) for line in track(show, 2, camera).lines] == [("scrolling", 0)]


def test_a_row_that_has_stood_across_a_seam_still_changes():
    def show(time):
        return [Drawn(f"HOME {int(time >= 2)} - 3 AWAY", 20, 30, doubtful="01")]

    assert [line.start for line in track(show, 3, seams=(1,)).lines] == [0, 2]
