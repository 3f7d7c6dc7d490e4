import csv
import json
import math
import re
from dataclasses import replace

import pytest
from google.cloud import videointelligence
from hypothesis import given
from hypothesis import strategies as st

from tests.support import ROOT, line, timed, transcript, vertical
from vidtext import InputError, OptionError, OutputError, Problem, Transcript, Unread
from vidtext.formats import registry
from vidtext.results import SourceInfo, Waypoint
from vidtext.transcript import numbered

UPPER = (0.3, 0.78, 0.7, 0.83)
HOSTILE = "<script>alert(1)</script> --> {\\an8} &amp; \\N \x1b[2J\x9b\u202e\n\n2"


@pytest.mark.parametrize("format", registry.EXTENSIONS)
def test_no_format_carries_control_characters(format):
    assert not re.search("[\x1b\x9b\u202e]", registry.render(transcript(line(HOSTILE)), format))


def test_plain_text_keeps_columns_apart():
    def cell(text, left, top, right):
        return line(text, box=(left, top, right, top + 0.05))

    rows = [
        cell(f"{side} {n}", x, 0.3 + 0.07 * n, x + 0.3)
        for n in range(3)
        for side, x in (("left", 0.1), ("right", 0.6))
    ]
    rendered = registry.render(
        transcript(*rows, cell("Heading", 0.2, 0.1, 0.8), line("later", 5, 6)), "txt"
    )
    assert rendered == "Heading\n\nleft 0\nleft 1\nleft 2\n\nright 0\nright 1\nright 2\n\nlater\n"


@pytest.mark.parametrize("format", ["txt", "md", "srt", "ass"])
@pytest.mark.parametrize("others", [[], [line("Poem", box=(0.1, 0.3, 0.2, 0.35), role="other")]])
def test_vertical_columns_read_from_right_to_left(format, others):
    rendered = registry.render(transcript(*vertical("一二", "三四", "五六")[::-1], *others), format)
    assert re.search(r"一二( *\n|\\N)三四( *\n|\\N)五六", rendered)
    assert (r"\frz-90\fn@" in rendered) == (format == "ass")


def test_rows_that_scroll_away_stay_in_order():
    def scrolling(text, top, end, middle):
        path = Waypoint(0, (0.1, top, 0.9, top + 0.05)), Waypoint(end, (0.1, 0, 0.9, 0.05))
        return line(text, 0, end, (0.1, middle, 0.9, middle + 0.05), "scrolling", path=path)

    lines = [scrolling("second", 0.46, 4, 0.2), scrolling("first", 0.4, 2, 0.4)]
    assert [x.text for x in numbered(lines)] == ["first", "second"]
    assert registry.render(transcript(*lines), "txt") == "first\nsecond\n"


def test_googles_own_client_parses_the_google_format():
    cos, sin = math.cos(math.radians(20)), math.sin(math.radians(20))
    across, down = (200 * cos + 30 * sin) / 1280, (200 * sin + 30 * cos) / 720
    turned = line("Sale", box=(0.5 - across, 0.5 - down, 0.5 + across, 0.5 + down), angle=20)
    result = transcript(
        line("Hello", 1, 2),
        line("Hello", 3, 4.5),
        turned,
        problems=(Problem("damaged data", 5, 6),),
    )
    (parsed,) = videointelligence.AnnotateVideoResponse.from_json(
        registry.render(result, "google")
    ).annotation_results
    hello, sale = parsed.text_annotations
    assert (hello.text, [s.segment.end_time_offset.total_seconds() for s in hello.segments]) == (
        "Hello",
        [2, 4.5],
    )
    corners = [
        value
        for v in hello.segments[0].frames[0].rotated_bounding_box.vertices
        for value in (v.x, v.y)
    ]
    assert corners == pytest.approx([0.3, 0.85, 0.7, 0.85, 0.7, 0.9, 0.3, 0.9])
    first, second, *_ = sale.segments[0].frames[0].rotated_bounding_box.vertices
    assert ((second.x - first.x) * 640, (second.y - first.y) * 360) == pytest.approx(
        (200 * cos, -200 * sin), abs=0.2
    )
    assert "damaged data" in parsed.error.message


def test_the_google_segment_is_the_part_that_was_read():
    part = Transcript(SourceInfo("clip.mp4", 10.0, 640, 360, start=4.0))
    (result,) = json.loads(registry.render(part, "google"))["annotationResults"]
    assert result["segment"] == {"startTimeOffset": "4.000s", "endTimeOffset": "10.000s"}


def test_json_round_trip(tmp_path):
    moving = line(HOSTILE, path=(Waypoint(0, UPPER),), last_text="9", angle=12.5)
    result = transcript(
        moving, unread=(Unread(1, 2, UPPER),), problems=(Problem("interrupted", 3),)
    )
    result.save(tmp_path / "a.json")
    assert Transcript.load(tmp_path / "a.json") == result


def test_a_stored_version_1_transcript_opens():
    stored = Transcript.load(ROOT / "tests/stored/transcript-v1.json")
    assert timed(stored)[2] == ("Meet at gate 42", 2.2, 3.6) and len(stored.lines) == 8
    assert json.loads(registry.render(stored, "json")) == json.loads(
        (ROOT / "tests/stored/transcript-v1.json").read_text()
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "not a vidtext"),
        ("{}", "missing"),
        ('{"schema_version": 2}', "newer vidtext"),
    ],
)
def test_bad_transcripts_name_the_cause(tmp_path, content, cause):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=rf"a\.json: .*{cause}"):
        Transcript.load(tmp_path / "a.json")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.json").write_text("old")
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OutputError, match="No space"):
        transcript().save(tmp_path / "a.json")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.json", "old")]


def test_a_result_never_replaces_its_video(plain_clip):
    with pytest.raises(OptionError, match="overwrite"):
        replace(transcript(), media=plain_clip).save(plain_clip, "json")


def test_csv_has_a_row_for_each_line_and_each_gap(tmp_path):
    lines = line('Say "hi", Zoë', 1, 2), line("12:00", last_text="12:09", role="other", id=1)
    gaps = {"unread": (Unread(3, 4, UPPER),), "problems": (Problem("interrupted", 5),)}
    transcript(*lines, **gaps).save(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfid,start,end,text,role")
    rows = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert [(r["start"], r["text"], r["role"], r["top"], r["last_text"]) for r in rows] == [
        ("1", 'Say "hi", Zoë', "subtitle", "0.85", ""),
        ("0.0", "12:00", "other", "0.85", "12:09"),
        ("3", "", "unread", "0.78", ""),
        ("5", "", "incomplete", "", ""),
    ]


@given(st.text('=+-@;,"\t\r\n a1＝'))
def test_no_csv_cell_is_a_formula(text):
    rendered = registry.render(transcript(line(text, last_text=text)), "csv")
    for delimiter in ",;\t":
        rows = list(csv.reader(rendered.splitlines(), delimiter=delimiter))
        cells = [cell.strip() for row in rows for cell in row]
        assert len(rows) == 2 and not any(cell.startswith(tuple("=+-@＝")) for cell in cells)
