"""Colours, sizes and the Python interface, with the shipped weights."""

import io
import json
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import vidtext
from models.synth.video import Caption, frames, write_video
from tests.support import CUES, DEJAVU, still, timed
from vidtext import Extractor, Limits, Options
from vidtext.geometry import Rect
from vidtext.inference.networks import SHIPPED
from vidtext.media.frame import Frame, Presentation, Scalers
from vidtext.pipeline.reader import Reader
from vidtext.tracking.observation import Request


def test_a_subtitle_on_a_panel_is_apart_from_the_one_that_it_covers(extractor):
    image, font = Image.new("RGB", (640, 120), (20, 20, 20)), ImageFont.truetype(DEJAVU, 26)
    draw, end = ImageDraw.Draw(image), 80 + font.getlength("Close the door")
    draw.rectangle((60, 35, end + 14, 85), "black")
    draw.text((80, 44), "Close the door", "yellow", font)
    draw.text((end + 22, 44), "en verano", "white", font)
    assert extractor.extract([(0, np.asarray(image))]).text == "Close the door\nen verano"


@pytest.mark.parametrize("boxed", ["Close the door", "door"])
def test_a_box_behind_one_word_is_a_highlight_and_behind_more_another_cue(extractor, boxed):
    shades = np.random.default_rng(0).integers(70, 170, (24, 128, 3), np.uint8)
    image, font = Image.fromarray(shades).resize((640, 120)), ImageFont.truetype(DEJAVU, 26)
    draw, half = ImageDraw.Draw(image), font.getlength(boxed) / 2 + 16
    draw.rectangle((320 - half, 35, 320 + half, 85), "black")
    draw.text((320, 70), boxed, "yellow", font, "ms")
    draw.text((318 - half, 70), "hold the", "white", font, "rs")
    draw.text((322 + half, 70), "for them", "white", font, "ls")
    parting = " " if boxed == "door" else "\n"
    assert extractor.extract(image).text == parting.join(["hold the", boxed, "for them"])


def test_shaded_panels_in_the_middle_of_the_picture_are_two_lines(extractor):
    shades = np.random.default_rng(0).integers(70, 170, (24, 128, 3), np.uint8)
    image, font = Image.fromarray(shades).resize((640, 120)), ImageFont.truetype(DEJAVU, 22)
    draw = ImageDraw.Draw(image)
    for y in range(40, 80):
        draw.line((160, y, 320, y), (230 - y, 100 - y, 110 - y))
        draw.line((320, y, 480, y), (90 - y, 100 - y, 150 - y))
    draw.text((309, 60), "Jane Miller", "white", font, "rm")
    draw.text((331, 60), "Our editor", "white", font, "lm")
    assert extractor.extract(image).text == "Jane Miller\nOur editor"


def test_the_two_ends_of_a_row_that_were_found_apart_are_read_as_one(extractor):
    text, font = "winter.season.tickets.example.org", ImageFont.truetype(DEJAVU, 26)
    shades = np.random.default_rng(0).integers(150, 256, (12, 64, 3), np.uint8)
    image = Image.fromarray(shades).resize((640, 120))
    ImageDraw.Draw(image).text((40, 60), text, "black", font, "lm")
    frame = Frame(av.VideoFrame.from_image(image), 0, 0, Scalers(), Presentation())
    spans = (40, 220), (290, 40 + font.getlength(text))
    requests = [Request(Rect.spanning(span, (47, 73), 0), 0.95, thorough=True) for span in spans]
    readings = Reader(extractor.stages.recognizer, lambda: False)(frame, requests)
    assert {reading.symbols for reading in readings} == {text}


@pytest.mark.parametrize("header", ["white", "#2456a8"])
@pytest.mark.parametrize("step", [2, 5, -2, -5])
def test_rows_that_scroll_under_a_header_or_out_from_it_come_once_and_whole(
    extractor, header, step
):
    rows = ["the left half of the fifth field", "Kilts of tall folk", "a faithful old friend"]
    page, font = Image.new("RGB", (400, 400), "white"), ImageFont.truetype(DEJAVU, 18)
    for number, text in enumerate(rows):
        ImageDraw.Draw(page).text((30, 70 + 31 * number), text, "#111", font)
    pictures = []
    for top in [0] * 8 + list(range(0, 130, abs(step))):
        picture = page.crop((0, top, 400, top + 200))
        ImageDraw.Draw(picture).rectangle((0, 0, 400, 56), header)
        pictures.append(np.asarray(picture))
    result = extractor.extract(np.stack(pictures[:: 1 if step > 0 else -1]), fps=25)
    assert sorted(line.text for line in result.lines) == sorted(rows)
    assert step < 0 or not result.unread


def test_a_headline_that_rises_from_behind_a_panel_is_read_whole(extractor):
    text, font = "Storm stops ferry company", ImageFont.truetype(DEJAVU, 26)

    def frame(number):
        image = Image.new("RGB", (640, 200), "navy")
        draw = ImageDraw.Draw(image)
        draw.text((40, max(180 - 3 * number, 138)), text, "white", font, "ls")
        draw.rectangle((0, 150, 640, 200), (70, 70, 70))
        return number / 25, image

    assert extractor.extract(map(frame, range(40))).text == text


def test_straps_on_panels_of_two_hues_are_two_lines(extractor):
    image, font = Image.new("RGB", (640, 120), (205, 205, 205)), ImageFont.truetype(DEJAVU, 26)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 200, 120), (255, 210, 0))
    draw.text((190, 60), "Up next", "black", font, "rm")
    draw.text((210, 60), "The harbour master", "black", font, "lm")
    assert extractor.extract([(0, image)]).text == "Up next\nThe harbour master"


def test_underscores_and_lone_signs_keep_a_row_of_code_whole(extractor):
    rows = ['if __name__ == "__main__":', "for _ in items:", "n = 1"]
    image, font = Image.new("RGB", (1280, 720), "white"), DEJAVU.with_name("DejaVuSansMono.ttf")
    for number, text in enumerate(rows):
        ImageDraw.Draw(image).text((40, 40 + 28 * number), text, 0, ImageFont.truetype(font, 19))
    assert extractor.extract([(0, image)]).text.splitlines() == rows


def test_a_blinking_caret_is_no_letter(extractor):
    def frame(number):
        image = Image.new("RGB", (1280, 720), (30, 30, 30))
        draw = ImageDraw.Draw(image)
        draw.text((40, 40), "Dear all,", "white", ImageFont.truetype(DEJAVU, 20))
        draw.rectangle((400, 300, 402, 322), "white" if number % 10 >= 5 else (30, 30, 30))
        return number / 10, image

    assert extractor.extract(map(frame, range(30))).text == "Dear all,"


def test_colours_of_equal_brightness(extractor):
    blank = Image.new("RGB", (640, 360), (0, 130, 0))
    image = blank.copy()
    ImageDraw.Draw(image).text((120, 150), "Hidden in red", (255, 0, 0), ImageFont.load_default(48))
    assert extractor.extract([(0, image)]).text == "Hidden in red"
    video = [(n / 10, image if 15 <= n < 30 else blank) for n in range(40)]
    assert timed(extractor.extract(video)) == [("Hidden in red", 2, 3)]


@pytest.mark.parametrize(
    ("size", "text"), [(14, "Small print at the foot of the page"), (420, "SALE")]
)
def test_tiny_and_huge_text(extractor, size, text):
    image = Image.new("RGB", (1920, 1080), "white")
    ImageDraw.Draw(image).text((300, 300), text, "black", ImageFont.truetype(DEJAVU, size))
    assert extractor.extract([(0, image)]).text == text


@pytest.fixture(scope="module")
def dense_slide():
    image = Image.new("RGB", (1920, 1080), "white")
    for row in range(24):
        text = "the quick brown foxes jump over seven lazy dogs while all those people watch them"
        ImageDraw.Draw(image).text(
            (60, 20 + 43 * row), text, "black", ImageFont.truetype(DEJAVU, 30)
        )
    return [(0, image)]


def test_a_dense_slide_has_no_cap(extractor, dense_slide):
    assert extractor.extract(dense_slide).text.split().count("people") == 24


def test_past_the_word_limit_a_result_is_incomplete(extractor, dense_slide):
    result = extractor.extract(dense_slide, Options(limits=Limits(words_per_frame=20)))
    assert [problem.reason for problem in result.problems] == ["more than 20 words in one frame"]


def test_recognize(extractor):
    word = Image.new("RGB", (150, 40), "white")
    ImageDraw.Draw(word).text((8, 2), "Harbour", "black", ImageFont.truetype(DEJAVU, 32))
    read, blank = extractor.recognize([np.asarray(word), np.zeros((20, 60, 3), np.uint8)])
    assert (read.text, blank.text) == ("Harbour", "")
    assert read.confidence > 0.9
    with pytest.raises(vidtext.InputError, match="crop 0"):
        extractor.recognize([np.zeros((20, 60))])


def test_every_kind_of_input_gives_the_same(extractor, plain_clip):
    data = plain_clip.read_bytes()
    for source in (plain_clip, str(plain_clip), data, io.BytesIO(data), frames(CUES, 3)):
        assert timed(extractor.extract(source)) == timed(CUES)


@pytest.mark.parametrize("threads", [1, 2])
def test_slides_whose_frames_repeat_keep_their_times(threads, tmp_path):
    slides = [Caption("First slide", 0, 1.2), Caption("Second slide", 1.2, 2)]
    pictures = [next(frames([Caption(slide.text)], 1))[1] for slide in slides]
    video = write_video(tmp_path / "slides.mp4", ((n / 25, pictures[n >= 30]) for n in range(50)))
    assert timed(Extractor(threads=threads).extract(video)) == timed(slides)


def test_threads_and_pickling_change_nothing(extractor, plain_clip):
    shared = pickle.loads(pickle.dumps(Extractor(threads=2)))
    with ThreadPoolExecutor(3) as pool:
        assert (
            list(pool.map(shared.extract, [plain_clip] * 3)) == [extractor.extract(plain_clip)] * 3
        )


def test_watch_pairs_its_events(extractor, plain_clip):
    events = [(event.kind, event.line.id, event.line.text) for event in extractor.watch(plain_clip)]
    assert events == [
        (kind, n, cue.text) for n, cue in enumerate(CUES) for kind in ("appeared", "ended")
    ]


def test_leaving_the_loop_stops_decoding(plain_clip):
    for _ in Extractor(threads=2).watch(plain_clip):
        break
    assert "vidtext-decode" not in [thread.name for thread in threading.enumerate()]


def test_start_end_region_and_confidence(extractor, plain_clip):
    assert timed(extractor.extract(plain_clip, Options(start=1.4, end=2))) == [
        ("Meet at gate 42", 1.6, 2)
    ]
    assert not extractor.extract(plain_clip, Options(region=(0, 0, 1, 0.5))).lines
    faint = still("barely there", outline=None, colour=(110, 120, 110), place=(0.5, 0.7))
    strict = extractor.extract(faint, Options(min_confidence=1))
    assert len(strict.lines) + len(strict.unread) == 1 and all(
        line.confidence == 1 for line in strict.lines
    )


def test_stopping_keeps_what_was_read(extractor, plain_clip):
    stop = threading.Event()
    result = extractor.extract(
        plain_clip, progress=lambda time, _: time >= 2 and stop.set(), stop=stop
    )
    assert timed(result) == [("The quick brown fox", 0.4, 1.2), ("Meet at gate 42", 1.6, 2.04)]
    assert [(p.reason, p.start) for p in result.problems] == [("interrupted", 2.04)]


def test_a_model_folder(tmp_path, plain_clip):
    folder = shutil.copytree(SHIPPED, tmp_path / "mine")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"version": "mine"}))
    assert Extractor(models=folder).extract(plain_clip).model == "mine"
    (folder / "gate.onnx").write_text("broken")
    with pytest.raises(vidtext.ModelError, match=r"gate\.onnx"):
        Extractor(models=folder).extract(plain_clip)


def test_reading_needs_no_torch(plain_clip):
    script = (
        "import sys, vidtext; vidtext.extract(sys.argv[1]); "
        "print({'torch', 'cv2', 'models'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, plain_clip], text=True) == "set()\n"
    )


def test_the_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.iterdir()) < 15_000_000
