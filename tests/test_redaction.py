"""`vidtext redact`: what is hidden, what is kept, and what happens when reading falls short."""

import io
import threading
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

from models.synth.video import Caption, frames
from tests.support import CUES, DEJAVU, clip, line, run, timed, transcript
from tests.test_images import picture, saved
from vidtext import Finding, Limits, OptionError, Options, OutputError, Policy, Word
from vidtext.coverage import Timeline
from vidtext.media.file import FileSource
from vidtext.redaction.covers import covers_of, matched


def decoded(path):
    return [(frame.time, frame.colour.astype(int)) for frame in FileSource(path, Options()).read()]


def showing_text(captions, duration, mask_path):
    """For each frame, count the pixels that the captions change and the mask leaves."""
    pairs = zip(frames(captions, duration), frames([], duration), decoded(mask_path), strict=True)
    drawn = covered = left = 0
    for (_, with_text), (_, without), (_, mask) in pairs:
        changed = (with_text != without).any(2)
        rows = changed.any(1)
        drawn += rows.sum() * np.ptp(np.flatnonzero(changed.any(0))) if rows.any() else 0
        covered += (mask[..., 0] > 128).sum()
        left += (changed & (mask[..., 0] < 128)).sum()
    return left, covered / drawn


@pytest.mark.parametrize(
    "captions",
    [
        [*CUES, Caption("Call 555 0147", 1.32, 1.36, place=(0.4, 0.3))],
        [Caption("Harbour bridge reopens today", place=(1.3, 0.9), velocity=(-0.55, 0))],
        [Caption("Original Music", place=(0.5, 1.1), velocity=(0, -0.42))],
    ],
    ids=["cues and a flash", "ticker", "credits"],
)
def test_the_mask_holds_the_text_from_first_frame_to_last(extractor, tmp_path, captions):
    extractor.redact(clip(tmp_path / "a.mp4", captions, 3), tmp_path / "mask.mp4", mask=True)
    left, area = showing_text(captions, 3, tmp_path / "mask.mp4")
    assert left == 0 and area < 3


@pytest.mark.parametrize("name", ["hidden.mp4", "hidden.webm"])
def test_all_text_goes_and_the_rest_stays(extractor, plain_clip, tmp_path, name):
    result = run("redact", plain_clip, "--out", tmp_path / name)
    assert result.returncode == 0 and "hidden in 2 places" in result.stderr
    assert not extractor.extract(tmp_path / name).lines
    before, after = decoded(plain_clip), decoded(tmp_path / name)
    assert [time for time, _ in after] == [time for time, _ in before]
    assert abs(after[20][1] - before[20][1])[:280].mean() < 2
    assert after[20][1][305:320, 240:400].max() < 12  # Nothing is left to sharpen.


def test_terms_hide_only_their_words_even_in_a_ticker(extractor, tmp_path):
    ticker = Caption("Visit the casino on Friday", place=(1.0, 0.3), velocity=(-0.3, 0))
    source = clip(tmp_path / "a.mp4", [*CUES, ticker], 3)
    extractor.redact(source, tmp_path / "b.mp4", policy=Policy(["casino", "gate"]))
    words = set(extractor.extract(tmp_path / "b.mp4").text.split())
    assert {"quick", "Meet"} <= words and not words & {"casino", "gate"}


def test_roles(extractor, tmp_path):
    source = clip(tmp_path / "a.mp4", [*CUES, Caption("Chapter One", place=(0.3, 0.2))], 3)
    extractor.redact(source, tmp_path / "b.mkv", roles=["subtitle"])
    assert extractor.extract(tmp_path / "b.mkv").text == "Chapter One"


@pytest.mark.parametrize("keep", [False, True])
def test_unread_text_is_hidden_though_no_term_matches(extractor, plain_clip, tmp_path, keep):
    nothing_read = Options(min_confidence=1.0)
    blurred = picture("Open daily").resize((130, 78)).resize((400, 240))
    source, out = saved(blurred, "PNG"), tmp_path / "a.png"
    result = extractor.redact(
        source, out, nothing_read, policy=Policy(["casino"]), keep_unread=keep
    )
    assert result.transcript.unread and bool(extractor.extract(out).lines) == keep


@pytest.mark.parametrize(
    ("text", "options"),
    [("გამარჯობა მსოფლიო", Options()), ("Harbour lO0Il", Options(min_confidence=1.0))],
    ids=["another script", "too doubtful"],
)
def test_moving_unread_text_is_followed(extractor, tmp_path, text, options):
    captions = [Caption(text, place=(0.7, 0.3), velocity=(-0.2, 0.2), font=DEJAVU)]
    source = clip(tmp_path / "a.mp4", captions, 2)
    result = extractor.redact(source, tmp_path / "mask.mp4", options, mask=True)
    left, area = showing_text(captions, 2, result.path)
    assert result.transcript.unread and left == 0 and area < 3


def sound_of(path):
    with av.open(path) as container:
        [stream] = container.streams.audio
        heard = [f for f in container.decode(stream) if abs(f.to_ndarray()).max() > 0.01]
        zero = max(container.start_time / av.time_base, 0)
        return heard[0].time - zero, heard[-1].time - zero


@pytest.mark.parametrize(
    ("source", "out"),
    [
        ("a.mp4", "b.mp4"),
        ("a.ts", "b.mp4"),
        ("a.mkv", "b.mp4"),
        ("a.mp4", "b.webm"),
        ("a.ts", "b.mkv"),
    ],
)
def test_sound_and_timing_are_kept(extractor, ffmpeg, tmp_path, source, out):
    tone = "-f lavfi -t 5 -i sine,volume=enable=lt(t\\,2):volume=0"
    ffmpeg(f"-itsoffset 1 -i plain.mp4 {tone} -c:v copy {source}")
    extractor.redact(tmp_path / source, tmp_path / out, policy=Policy(["gate"]))
    assert sound_of(tmp_path / out) == pytest.approx(sound_of(tmp_path / source), abs=0.05)
    first = extractor.extract(tmp_path / out).lines[0]
    assert (first.text, first.start) == (CUES[0].text, pytest.approx(1.4, abs=0.05))


def test_text_in_tags_tracks_and_covers_is_left_behind(extractor, ffmpeg, tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nsecret\n")
    picture("secret").save(tmp_path / "cover.png")
    cover = "-attach cover.png -metadata:s:t mimetype=image/png"
    data = ffmpeg(f"-i plain.mp4 -i a.srt -c copy -metadata title=secret {cover} a.mkv")
    extractor.redact(io.BytesIO(data), tmp_path / "b.mkv")
    with av.open(tmp_path / "b.mkv") as container:
        assert len(container.streams) == 1 and b"secret" not in (tmp_path / "b.mkv").read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        "-c copy -metadata:s:v rotate=90 a.mp4",
        "-vf scale=321:361,setsar=2 -pix_fmt yuv444p10le -c:v ffv1 a.mkv",
        "-c:v mjpeg -q:v 2 a.avi",
        "-vf scale=out_color_matrix=bt709 -colorspace bt709 a.mp4",
        "-c:v png a.mov",
    ],
)
def test_the_picture_looks_the_same_whatever_its_coding(extractor, ffmpeg, tmp_path, arguments):
    source = ffmpeg(f"-t 0.2 -i plain.mp4 {arguments}")
    extractor.redact(source, tmp_path / "b.mp4")
    before, after = decoded(source)[0][1], decoded(tmp_path / "b.mp4")[0][1]
    assert abs(after[: len(before)] - before).mean() < 2.5


def test_a_turned_photo_comes_out_upright_and_without_its_exif(extractor, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "secret"
    stored = picture("Gate 42 casino").transpose(Image.Transpose.ROTATE_90)
    out = tmp_path / "a.jpg"
    extractor.redact(saved(stored, "JPEG", exif=exif), out, policy=Policy(["casino"]))
    assert timed(extractor.extract(out))[0][0].startswith("Gate 4")
    assert "casino" not in extractor.extract(out).text and b"secret" not in out.read_bytes()


def test_what_went_unread_is_covered_whole_and_replaces_nothing(extractor, plain_clip, tmp_path):
    (out := tmp_path / "b.mp4").write_bytes(b"finished")
    result = extractor.redact(plain_clip, out, Options(limits=Limits(deadline=1e-6)))
    assert not result.complete and out.read_bytes() == b"finished"
    pictures = [picture for _, picture in decoded(result.path)]
    assert len(pictures) == 75 and max(picture.max() for picture in pictures) < 12
    command = run("redact", plain_clip, "--out", tmp_path / "c.mp4", "--max-words", 1, "-q")
    assert command.returncode == 3 and "covered whole" in command.stderr


def test_stopping_leaves_no_file(extractor, plain_clip, tmp_path):
    stop = threading.Event()

    def progress(done, total):
        if done > 0.75 * total:
            stop.set()

    with pytest.raises(OutputError, match="interrupted"):
        extractor.redact(plain_clip, tmp_path / "b.mp4", progress=progress, stop=stop)
    assert not list(tmp_path.iterdir())


def test_refusals(extractor, plain_clip, tmp_path):
    for out, cause in [
        (plain_clip, "overwrite the input"),
        ("a.srt", "end in"),
        ("a.png", "no image"),
    ]:
        with pytest.raises(OptionError, match=cause):
            extractor.redact(plain_clip, tmp_path / out)
    with pytest.raises(OptionError, match=r"hidden\.png"):
        extractor.redact(saved(picture("Open"), "PNG"), tmp_path / "a.mp4")
    with pytest.raises(OptionError, match="roles"):
        extractor.redact(plain_clip, tmp_path / "a.mp4", roles=["subtitles"])


def test_a_typed_word_is_covered_from_its_first_letter():
    words = (
        Word("To:", 0, 9, 1, (0.1, 0.1, 0.2, 0.2)),
        Word("a@b.org", 3, 9, 1, (0.3, 0.1, 0.6, 0.2)),
    )
    typed = transcript(replace(line("To: a@b.org", 0, 9), words=words))
    found = Finding("email", "email", "a@b.org", 3, 9, words[1].box, 1)
    (box,) = Timeline(covers_of(typed, matched(typed, found))).boxes_at(1)
    assert 0.2 < box[0] < 0.3


def test_a_mask_in_webp_is_exact(extractor, tmp_path):
    extractor.redact(saved(picture("Open daily"), "PNG"), tmp_path / "mask.webp", mask=True)
    assert set(np.unique(Image.open(tmp_path / "mask.webp"))) == {0, 255}


def test_unread_text_that_is_kept_is_counted(plain_clip, tmp_path):
    options = "--out", tmp_path / "a.mp4", "--keep-unread", "--min-confidence", 1
    assert "unread text was left in 2 places" in run("redact", plain_clip, *options).stderr
