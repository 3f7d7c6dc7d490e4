import json
import math
import re
from dataclasses import replace

import av
import pysubs2
import pytest
from google.cloud import videointelligence

from tests.support import ROOT, line, timed, transcript
from vidtext import InputError, OptionError, OutputError, Problem, Transcript, Unread
from vidtext.formats import registry
from vidtext.results import SourceInfo, Waypoint

UPPER = (0.3, 0.78, 0.7, 0.83)
HOSTILE = "<script>alert(1)</script> --> {\\an8} &amp; \\N \x1b[2J\x9b\u202e\n\n2"


@pytest.mark.parametrize("extension", ["srt", "vtt"])
def test_players_get_two_rows_top_first(tmp_path, extension):
    path = tmp_path / f"subs.{extension}"
    transcript(
        line("second row", 1, 2.5),
        line("first row", 1, 2.5, UPPER),
        line("3", 3601, 3602),
        line("LOGO", role="watermark"),
    ).save(path)
    cues = [(cue.start, cue.end, cue.plaintext) for cue in pysubs2.load(path)]
    assert cues == [(1000, 2500, "first row\nsecond row"), (3601000, 3602000, "3")]
    with av.open(path) as container:
        assert [bytes(packet) for packet in container.demux() if packet.size] == [
            b"first row\nsecond row",
            b"3",
        ]


def test_without_subtitles_all_but_watermarks_are_kept(tmp_path):
    result = transcript(line("Title", role="other"), line("LOGO", 2, 3, role="watermark"))
    result.save(tmp_path / "a.srt")
    result.save(tmp_path / "b.srt", roles=["watermark"])
    assert [[cue.text for cue in pysubs2.load(tmp_path / name)] for name in ("a.srt", "b.srt")] == [
        ["Title"],
        ["LOGO"],
    ]


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_subtitle_text_stays_text(format):
    rendered = registry.render(transcript(line(HOSTILE)), format)
    assert rendered.count("-->") == 1 and not set(rendered) & set("<{\\")
    (cue,) = pysubs2.SSAFile.from_string(rendered)
    assert "alert(1)" in cue.plaintext and "an8" in cue.plaintext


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


def test_the_report_in_a_browser(extractor, tmp_path, program):
    from playwright.sync_api import expect, sync_playwright

    result = extractor.extract(ROOT / "examples/clip.mp4")
    hostile = line("</script><img src=x onerror=\"document.title='hacked'\">", 7.9, 8)
    replace(result, lines=(*result.lines, hostile)).save(tmp_path / "report.html")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-quic"]
        page = playwright.chromium.launch(
            executable_path=program("chromium"), args=quiet
        ).new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator(".text").last).to_have_text(hostile.text)
        expect(page.locator(".line img")).to_have_count(9)
        expect(page.locator(".box")).to_have_count(1)
        page.get_by_role("searchbox").fill("GÁTE")
        page.locator(".line:visible").click()
        expect(page.locator(".box.subtitle")).to_have_count(1)
        assert page.evaluate("document.querySelector('video').currentTime") == pytest.approx(2.21)
        assert page.evaluate("document.querySelector('video').videoWidth") == 854
        assert (page.title(), errors) == ("clip.mp4", [])
