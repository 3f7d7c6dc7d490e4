"""Policies applied to lines and videos: phrases across captions, live findings and scans."""

import subprocess
from dataclasses import replace
from itertools import permutations
from unittest.mock import Mock

import av
import pytest
from PIL import Image

from models.synth.video import Caption, frames
from tests.support import CUES, DEJAVU, clip, line
from vidtext import Event, Policy
from vidtext.assembly.passages import row_distance
from vidtext.moderation import neighbours
from vidtext.moderation.checks import with_findings, with_settled_findings


def test_a_phrase_is_found_when_one_row_outlasts_many_lines():
    upper, lower = line("FREE", 0, 900, (0.3, 0.78, 0.7, 0.83)), line("MONEY", 1, 3, id=1)
    others = [line("hello", 5 * n, 5 * n + 1, (0, 0, 0.1, 0.05), id=n) for n in range(2, 170)]
    events = [Event("appeared", upper), *(Event("ended", x) for x in [lower, *others, upper])]
    found = with_settled_findings((event for event in events), Policy(["free money"]))
    assert [event.finding.text for event in found if event.finding] == ["FREE MONEY"]


GEORGIAN = "დილა მშვიდობისა ყველას"  # A script that vidtext does not read.


def events_of(*lines):
    moments = [(x.start, "appeared", x) for x in lines] + [(x.end, "ended", x) for x in lines]
    return (Event(kind, x) for _, kind, x in sorted(moments, key=lambda moment: moment[0]))


def found_in(events):
    return [event.finding.text for event in events if event.finding]


def test_the_work_for_a_line_does_not_grow_with_the_screen(monkeypatch):
    def comparisons(columns, rows):
        def cell(x, y):
            box = x / columns, y / rows, (x + 0.9) / columns, (y + 0.8) / rows
            text = {(1, 7): "get free", (1, 8): "money now"}.get((x, y), "some other words")
            return line(text, box=box, id=x * rows + y)

        monkeypatch.setattr(neighbours, "row_distance", counted := Mock(wraps=row_distance))
        slide = events_of(*(cell(x, y) for x in range(columns) for y in range(rows)))
        assert found_in(with_findings(slide, Policy(["free money"]))) == ["free money"]
        return counted.call_count / (columns * rows)

    assert comparisons(8, 24) < 2 * comparisons(2, 20)


@pytest.mark.parametrize("check", [with_findings, with_settled_findings])
def test_a_phrase_is_followed_between_captions_of_three_rows(check):
    texts = [
        "this is a",
        "caption on how",
        "to get free",
        "money from a",
        "man that you",
        "never met",
    ]
    rows = [
        line(text, n // 3, n // 3 + 1, (0.3, 0.7 + n % 3 * 0.06, 0.7, 0.75 + n % 3 * 0.06), id=n)
        for n, text in enumerate(texts)
    ]
    assert found_in(check(events_of(*rows), Policy(["free money"]))) == ["free money"]


ABOVE, BELOW = (0.3, 0.78, 0.7, 0.83), (0.3, 0.92, 0.7, 0.97)


@pytest.mark.parametrize("check", [with_findings, with_settled_findings])
@pytest.mark.parametrize("places", [[ABOVE], [BELOW], [ABOVE, BELOW]])
def test_captions_are_followed_past_a_row_that_stays(check, places):
    titles = [line("my daily tips", 0, 9, box, id=10 + n) for n, box in enumerate(places)]
    words = [line(word, n, n + 1, id=n) for n, word in enumerate(["GET", "FREE", "MONEY"])]
    found = check(events_of(*titles, *words), Policy(["get free money"]))
    assert found_in(found) == ["GET FREE MONEY"]


@pytest.mark.parametrize("check", [with_findings, with_settled_findings])
def test_a_row_of_the_caption_is_not_passed_over(check):
    texts = ["feel free", "to save", "money for", "later"]
    rows = [line(t, n // 2, n // 2 + 1, id=n) for n, t in enumerate(texts)]
    rows[::2] = [replace(row, box=ABOVE) for row in rows[::2]]
    policy = Policy(["free money", "save later", "save money"])
    assert found_in(check(events_of(*rows), policy)) == ["save money"]


@pytest.mark.parametrize("check", [with_findings, with_settled_findings])
@pytest.mark.parametrize(
    ("left_to_right", "found"),
    [
        (["FREE", "MONEY"], ["FREE MONEY"]),
        (["C", "A S", "I", "N", "O"], ["C A S I N O"]),
        (["ر", "ا", "م", "ق"], ["ق م ا ر"]),
        (["feel free", "money matters"], []),
    ],
)
def test_words_and_letters_that_stand_far_apart(check, left_to_right, found):
    lines = [
        line(text, box=(0.2 * n, 0.5, 0.2 * n + 0.1, 0.55), id=n)
        for n, text in enumerate(left_to_right)
    ]
    assert found_in(check(events_of(*lines), Policy(["free money", "casino", "قمار"]))) == found


@pytest.mark.parametrize("check", [with_findings, with_settled_findings])
def test_the_parts_of_a_broken_row_are_joined(check):
    parts = (
        line("see example .", box=(0.2, 0.5, 0.5, 0.55)),
        line("com", box=(0.52, 0.5, 0.6, 0.55), id=1),
    )
    assert found_in(check(events_of(*parts), Policy(contacts=True))) == ["example . com"]


def test_a_counter_hides_no_change_of_its_words(extractor):
    def counter(time):
        return [
            Caption(
                f"{10 + min(int(time * 5), 8)} people watch our {'show' if time < 2 else 'casino'}",
                place=(0.1, 0.5),
                left_aligned=True,
            )
        ]

    (finding,) = extractor.scan(frames(counter, 2.4), Policy(["casino"])).findings
    assert finding.start == 2


def test_a_counter_hides_no_telephone_number(extractor):
    def counter(time):
        value = "202 555 0143" if 2 <= time < 3.4 else 10 + int(time * 5)
        return [Caption(f"Calls so far {value}", place=(0.1, 0.5), left_aligned=True)]

    (finding,) = extractor.scan(frames(counter, 4), Policy(contacts=True)).findings
    assert finding.text == "202 555 0143"


def test_a_live_finding_is_raised_once_and_at_once():
    first, second = line("get free", 0, 1, id=0), line("money now", 1, 2, id=1)
    events = (
        Event(kind, shown)
        for kind, shown in [
            ("appeared", first),
            ("appeared", second),
            ("ended", first),
            ("ended", second),
        ]
    )
    kinds = [event.kind for event in with_findings(events, Policy(["free money"]))]
    assert kinds == ["appeared", "appeared", "finding", "ended", "ended"]


@pytest.mark.parametrize(
    ("text", "at_once"), [("casino night", True), ("the casino", False), ("casino de pa", False)]
)
def test_a_live_finding_waits_only_while_an_allowed_phrase_may_follow(text, at_once):
    policy = Policy(["casino"], ["casino de paris"])
    kinds = [event.kind for event in with_findings(events_of(line(text)), policy)]
    assert kinds.index("finding") == (1 if at_once else 2)


def watched(extractor, pairs, policy=None):
    """Return each event, with the time of the frame that brought it."""
    times = []
    source = (times.append(time) or (time, pixels) for time, pixels in pairs)
    events = [(times[-1], event) for event in extractor.watch(source, policy=policy)]
    assert {type(event) for _, event in events} == {Event}
    appeared, ended = (
        sorted(event.line.id for _, event in events if event.kind == kind)
        for kind in ("appeared", "ended")
    )
    assert appeared == ended == sorted(set(ended))
    return events


def typed(text, per_second, by_words=False):
    def captions(time):
        count = 1 + int(time * per_second)
        so_far = " ".join(text.split()[:count]) if by_words else text[:count]
        return [Caption(so_far, place=(0.05, 0.85), left_aligned=True)]

    return captions


@pytest.mark.parametrize(
    ("captions", "text", "by"),
    [
        (typed("Visit our casino for more fun and games", 2.5, by_words=True), "casino", 2),
        (typed("Visit our casino", 2.5, by_words=True), "casino", 3),
        (typed("Call +44 20 7946 0958", 12), "+44 20 7946 0958", 4),
        (typed("Assistants assess our casino", 14), "casino", 4),
        ([Caption("Visit our casino", 0.2)], "casino", 1),
    ],
    ids=["reveal", "last word", "number", "parts of words", "at once"],
)
def test_words_that_join_a_standing_line_are_flagged_soon(extractor, captions, text, by):
    events = watched(
        extractor, frames(captions, by + 0.4), Policy(["casino", "ass"], contacts=True)
    )
    ((when, found),) = [(when, event.finding.text) for when, event in events if event.finding]
    assert found.replace(" ", "") == text.replace(" ", "") and when < by


def test_a_standing_line_does_not_wait_for_ever_for_an_allowed_phrase(extractor):
    policy = Policy(["casino"], ["casino royale"])
    events = watched(extractor, frames([Caption("Visit our casino")], 4, rate=10), policy)
    assert [event.kind for _, event in events] == ["appeared", "finding", "ended"]


def test_a_tickers_sentence_is_flagged_before_it_is_all_in(extractor):
    text = "Now the casino assistants assess what has become of all the money that was left there"
    ticker = Caption(text, place=(1, 0.9), left_aligned=True, velocity=(-0.3, 0), panel=(0, 0, 90))
    events = watched(extractor, frames([ticker], 5), Policy(["casino", "ass"]))
    ((when, found),) = [(when, event.finding.text) for when, event in events if event.finding]
    assert found == "casino" and when < 3


@pytest.mark.parametrize("text", [GEORGIAN, "Welcome to the lovely ფსიქოლოგი hotel"])
def test_unread_text_that_stays_is_reported_early_and_once_more(extractor, text):
    pairs = list(frames([Caption(text, 0.2, font=DEJAVU)], 6, rate=10))
    (when, early), (_, final) = [(t, e.unread) for t, e in watched(extractor, pairs) if e.unread]
    assert when < 3 and (early.start, final.start, final.end) == (0.2, 0.2, 6)
    assert extractor.scan(pairs, Policy(["x"]), first=True).unread == (final,)


def test_a_live_finding_has_the_time_at_which_it_was_shown():
    events = [
        Event("appeared", line("cas", 5, 6), time=1005),
        Event("ended", line("casino", 5, 60), time=1060),
    ]
    *_, found = with_findings((event for event in events), Policy(["casino"]))
    assert (found.kind, found.time) == ("finding", 1005)


@pytest.mark.parametrize(
    "captions",
    [
        [Caption("Come and get free", 0.2, 1.2, (0.5, 0.78)), Caption("money right now", 0.2, 1.2)],
        [
            Caption(word, 0.4 * n, 0.4 * n + 0.4)
            for n, word in enumerate(["GET", "FREE", "MONEY", "NOW"])
        ],
    ],
    ids=["rows", "one-word captions"],
)
def test_a_phrase_is_followed(extractor, captions):
    (finding,) = extractor.scan(frames(captions, 2), Policy(["get free money"])).findings
    assert (finding.rule, finding.text.lower()) == ("get free money",) * 2


def test_a_phrase_is_followed_through_rolling_rows(extractor):
    rows = [
        Caption(text, place=(0.5, 1.06 + 0.11 * n), velocity=(0, -0.4))
        for n, text in enumerate(["Come and get free", "money right now"])
    ]
    report = extractor.scan(frames(rows, 3.2), Policy(["free money", "now come"]))
    assert [finding.text for finding in report.findings] == ["free money"]


@pytest.mark.parametrize(("speed", "duration"), [(0.25, 5), (0.06, 9)])
def test_a_live_check_joins_only_neighbours_among_rolling_rows(extractor, speed, duration):
    texts = ["Director of Photography", "Second Camera", "Original Music", "Stunt Work", "Catering"]
    rows = [
        Caption(text, place=(0.2, 1.04 + 0.1 * n), velocity=(0, -speed), left_aligned=True)
        for n, text in enumerate(texts)
    ]
    joins = {
        (i, j): f"{a.split()[-1]} {b.split()[0]}"
        for (i, a), (j, b) in permutations(enumerate(texts), 2)
    }
    events = extractor.watch(frames(rows, duration, rate=15), policy=Policy(joins.values()))
    assert sorted(found_in(events)) == sorted(joins[n, n + 1] for n in range(4))


def test_an_allowed_phrase_is_followed_too(extractor):
    captions = [Caption("CASINO", 0, 0.6), Caption("ROYALE", 0.6, 2)]
    for first in (False, True):
        assert (
            extractor.scan(
                frames(captions, 2), Policy(["casino"], ["casino royale"]), first=first
            ).verdict
            == "clean"
        )


def test_evidence_and_first(extractor, plain_clip, tmp_path):
    report = extractor.scan(plain_clip, Policy(["fox", "gate"]), first=True, evidence=tmp_path)
    (finding,) = report.findings
    assert (finding.text, finding.start) == ("fox", 0.4) and report.problems[0].start < 1.2
    with Image.open(finding.evidence) as picture:
        assert picture.size == (640, 360)
    assert "quick brown" in extractor.extract(finding.evidence).text


def test_unread_text_is_not_clean(extractor):
    upload = frames([Caption(GEORGIAN, font=DEJAVU)], 0.5)
    assert extractor.scan(upload, Policy(["x"])).verdict == "incomplete"


def remux(target, *sources, shift=0.0):
    with av.open(target, "w") as output:
        inputs = [av.open(source) for source in sources]
        streams = [output.add_stream_from_template(i.streams.video[0]) for i in inputs]
        for source, stream in zip(inputs, streams, strict=True):
            with source:
                for packet in (p for p in source.demux() if p.size):
                    ticks = round(shift / packet.time_base)
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + ticks,
                        packet.dts + ticks,
                        stream,
                    )
                    output.mux(packet)
    return target


def test_a_second_video_stream_is_scanned(extractor, plain_clip, tmp_path):
    upload = remux(
        tmp_path / "two.mkv", plain_clip, clip(tmp_path / "b.mp4", [Caption("secret offer")], 1)
    )
    assert "secret" not in extractor.extract(upload).text
    assert [(f.text, f.view) for f in extractor.scan(upload, Policy(["secret"])).findings] == [
        ("secret", "video stream 2")
    ]


def test_frames_behind_an_edit_list_are_scanned(extractor, plain_clip, tmp_path):
    upload = remux(tmp_path / "trimmed.mp4", plain_clip, shift=-1.4)
    trimmed = extractor.extract(upload)
    assert trimmed.text == CUES[1].text and trimmed.complete
    findings = extractor.scan(upload, Policy(["fox", "gate"])).findings
    assert [(f.text, f.view) for f in findings] == [
        ("gate", "main"),
        ("fox", "main, without its edit list"),
    ]


def test_cover_art_and_subtitle_tracks_are_scanned(extractor, program, plain_clip, tmp_path):
    _, pixels = next(frames([Caption("secret offer")], 1))
    Image.fromarray(pixels).save(tmp_path / "cover.jpg")
    (tmp_path / "a.srt").write_text(
        "1\n00:00:01,000 --> 00:00:02,000\nGet <i>free</i>\n\n"
        "2\n00:00:02,000 --> 00:00:03,000\nmoney now\n"
    )
    inputs = ["-i", plain_clip, "-i", "cover.jpg", "-i", "a.srt"]
    how = "-map 0 -map 1 -map 2 -c copy -c:s mov_text -disposition:v:1 attached_pic all.mp4"
    subprocess.run([program("ffmpeg"), "-v", "error", *inputs, *how.split()], cwd=tmp_path)
    report = extractor.scan(tmp_path / "all.mp4", Policy(["secret", "free money"]))
    assert [(f.text, f.view, f.start) for f in report.findings] == [
        ("free money", "subtitle track 1", 1),
        ("secret", "cover art 1", 0),
    ]
    assert not report.problems and "secret" not in report.transcript.text


@pytest.mark.parametrize("check", [with_findings, with_settled_findings])
def test_a_counters_last_value_is_checked(check):
    counter = line("Score 1", last_text="Score 1488")
    events = check(events_of(counter), Policy(["1488", "score"]))
    assert sorted(e.finding.rule for e in events if e.finding) == ["1488", "score"]
