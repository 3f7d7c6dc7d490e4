import io
import subprocess
from dataclasses import replace

import av
import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import line, run, transcript
from vidtext import OptionError, Transcript
from vidtext.formats import registry
from vidtext.formats.editing import Edits, columns
from vidtext.results import Waypoint

UPPER, TOP = (0.3, 0.78, 0.7, 0.83), (0.3, 0.05, 0.7, 0.1)
every_format = pytest.mark.parametrize("format", registry.SUBTITLE_FORMATS)


def cues(*lines, format="srt", **edits):
    rendered = registry.render(transcript(*lines), format, Edits(**edits))
    return [(c.start, c.end, c.plaintext) for c in pysubs2.SSAFile.from_string(rendered)]


def texts(*lines, **edits):
    return [text for _, _, text in cues(*lines, **edits)]


def one_by_one(words, seconds=0.3):
    return [line(word, n * seconds, (n + 1) * seconds) for n, word in enumerate(words)]


@every_format
def test_players_get_two_rows_top_first_and_no_logo_or_title(tmp_path, format):
    path = tmp_path / f"subs.{format}"
    transcript(
        line("second row", 1, 2.5),
        line("first row", 1, 2.5, UPPER),
        line("3", 3601, 3602),
        line("LOGO", role="watermark"),
        line("Title", role="other"),
    ).save(path)
    read = [(cue.start, cue.end, cue.plaintext) for cue in pysubs2.load(path)]
    assert read == [(1000, 2500, "first row\nsecond row"), (3601000, 3602000, "3")]
    with av.open(path) as container:
        shown = [s.dialogue for p in container.demux() if p.size for s in p.decode()]
    assert shown == [b"first row\nsecond row", b"3"]


@every_format
def test_ffmpeg_muxes_the_result_for_a_video_without_subtitles(
    tmp_path, format, plain_clip, program
):
    transcript(line("Title", role="other")).save(path := tmp_path / f"a.{format}")
    assert not any(cue.plaintext for cue in pysubs2.load(path, format_=format))
    inputs = ["-i", plain_clip, "-i", path]
    command = [program("ffmpeg"), "-v", "error", *inputs, "-c", "copy", tmp_path / "a.mkv"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def test_the_text_of_an_image_is_kept(tmp_path):
    transcript(line("Sale", 0, 0, role="other")).save(tmp_path / "a.srt")
    assert [(cue.end, cue.text) for cue in pysubs2.load(tmp_path / "a.srt")] == [(5000, "Sale")]


@every_format
def test_subtitle_text_stays_text(format):
    hostile = "<i>alert(1)</i> --> {\\an8} &amp; \\N \x1b[2J\x9b\u202e\n\n2"
    (text,) = texts(line(hostile), format=format)
    assert "alert(1)" in text and "an8" in text and "/i" in text and "\n" not in text


@every_format
def test_a_speaker_s_mark_stays(format):
    rendered = registry.render(transcript(line(">> YES.")), format)
    with av.open(io.BytesIO(rendered.encode())) as container:
        assert next(container.decode(subtitles=0)).dialogue == b">> YES."


def test_top_position_and_italics_are_kept():
    result = transcript(line("Above", 1, 2, TOP, italic=True), line("Below", 1, 2))
    assert "\n{\\an8}<i>Above</i>\n\n2\n" in registry.render(result, "srt")
    assert "2.000 line:5%\n<i>Above</i>\n\n" in registry.render(result, "vtt")
    assert all(registry.render(result, name).count("0\nBelow\n") == 1 for name in ("srt", "vtt"))


def test_ass_keeps_place_and_colour():
    rendered = registry.render(
        transcript(
            line("Above", 1.049, 2, TOP, italic=True, colour="#ffff00"),
            line("One", 3, 4, (0.1, 0.78, 0.5, 0.83), colour="#00ffff"),
            line("Two", 3, 4, (0.1, 0.85, 0.3, 0.9), colour="#ffff00"),
        ),
        "ass",
    )
    file = pysubs2.SSAFile.from_string(rendered)
    assert file.styles["Default"].primarycolor == pysubs2.Color(255, 255, 0)
    assert [(cue.start, cue.text) for cue in file] == [
        (1040, r"{\an8\pos(320,18)}{\i1}Above"),
        (3000, r"{\an1\pos(64,324)}{\c&HFFFF00&}One\N{\c&H00FFFF&}Two"),
    ]


@pytest.mark.parametrize("as_one_line", [True, False])
def test_roll_up_rows_come_once_in_order(as_one_line):
    lines = []
    for n in range(5):
        boxes = [(0.2, 0.85 - 0.06 * up, 0.7, 0.9 - 0.06 * up) for up in range(min(3, 5 - n))]
        if as_one_line and len(boxes) > 1:
            path = [Waypoint(n + up + t, box) for up, box in enumerate(boxes) for t in (0.1, 1)]
            lines.append(line(f"ROW {n}", n, n + len(boxes), boxes[1], path=tuple(path)))
        else:
            lines += [line(f"ROW {n}", n + up, n + up + 1, box) for up, box in enumerate(boxes)]
    assert cues(*lines) == [(1000 * n, 1000 * (n + 1), f"ROW {n}") for n in range(5)]


def test_the_pieces_of_a_row_are_one_row():
    left, right = (0.2, 0.85, 0.45, 0.9), (0.55, 0.85, 0.8, 0.9)
    assert texts(line("- Fine.", box=right), line("- Well?", box=left)) == ["- Well? - Fine."]
    assert texts(line("שלום", box=right), line("עולם", box=left)) == ["שלום עולם"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Ask Mr. Lee now. Will you?".split(), ["Ask Mr. Lee now.", "Will you?"]),
        (["we", "we are", "we are here"], ["we are here"]),
        (["no", "no", "nobody"], ["no no nobody"]),
        (["今天", "天气", "很好。", "走吧"], ["今天天气很好。", "走吧"]),
        (["오늘", "날씨"], ["오늘 날씨"]),
        (["วันนี้", "อากาศ", "ดี"], ["วันนี้อากาศดี"]),
        (["一二三四五六"] * 4, ["一二三四五六" * 2 + "\n" + "一二三四五六" * 2]),
    ],
)
def test_words_merge_into_sentences(words, expected):
    assert texts(*one_by_one(words), sentences=True) == expected


def test_a_pause_ends_a_sentence():
    assert cues(*one_by_one(["wait", "here"]), line("then", 3, 4), sentences=True) == [
        (0, 600, "wait here"),
        (3000, 4000, "then"),
    ]


@given(st.lists(st.text("abc.", min_size=1, max_size=12), min_size=1, max_size=40))
def test_sentences_keep_every_word_and_fit_two_rows(words):
    merged = texts(*one_by_one(words), sentences=True)
    assert " ".join(merged).split() == words
    assert all(text.count("\n") < 2 and max(map(columns, text.split("\n"))) < 48 for text in merged)


def test_one_language_of_two():
    pairs = [("我的iPhone呢", "Where is my iPhone?"), ("1984", "1984"), ("东京", "Tokyo")]
    lines = [
        line(text, n, n + 1, box)
        for n, pair in enumerate(pairs)
        for text, box in zip(pair, (UPPER, (0.3, 0.85, 0.7, 0.9)), strict=True)
    ]
    upper, lower = map(list, zip(*pairs, strict=True))
    assert texts(*lines, script="chinese") == texts(*lines, row="top") == upper
    assert texts(*lines, script="latin") == texts(*lines, row="bottom") == lower


def test_a_language_that_wraps_is_kept_whole():
    rows = (
        line("火车八点出发", box=(0.3, 0.71, 0.7, 0.76)),
        line("The train", box=UPPER),
        line("left"),
    )
    assert texts(*rows, row="top") + texts(*rows, row="bottom") == [
        "火车八点出发",
        "The train\nleft",
    ]


def test_a_script_that_is_not_there_is_named(plain_clip):
    result = run("extract", plain_clip, "--format", "srt", "--script", "korean")
    assert "no subtitles in korean script" in result.stderr


def test_edits_are_checked(tmp_path):
    with pytest.raises(OptionError, match="choose from latin"):
        transcript().save(tmp_path / "a.srt", script="english")
    assert "srt, vtt, ass only" in run("extract", "a.mp4", "--sentences").stderr


def test_style_survives_json(tmp_path):
    styled = transcript(replace(line("Hi"), italic=True, colour="#ffff00"))
    styled.save(tmp_path / "a.json")
    assert Transcript.load(tmp_path / "a.json") == styled


@pytest.mark.parametrize("text", ["then we all said that it was fine", "- Hi. How are you?"])
def test_a_growing_caption_is_said_once_past_any_limit(text):
    words = text.split()
    states = [line(" ".join(words[: n + 1]), 1.2 * n, 1.2 * n + 1.2) for n in range(len(words))]
    assert [cue.text for cue in Edits(sentences=True).cues(states)] == [text]


def test_a_reply_under_a_standing_row_comes_when_it_is_said():
    rows = line("- Are you ready?", 1, 4, UPPER), line("- Almost.", 2.5, 4)
    assert cues(*rows) == [(1000, 2500, "- Are you ready?"), (2500, 4000, "- Almost.")]
