import base64
import io
import re
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from models.synth.video import Caption, frames, write_video
from tests.support import clip, line, transcript, vertical
from vidtext import Options, Transcript
from vidtext.formats import registry
from vidtext.formats.pictures import Footage
from vidtext.results import SourceInfo, Waypoint

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 375, "height": 667}}
TICKER = "Ferries wait as storms reach the coast on Monday."


def red_square(path, box_at):
    """Two seconds of grey, with a red square wherever `box_at` puts one."""

    def picture(time):
        pixels = np.full((100, 200, 3), 60, np.uint8)
        if box := box_at(time):
            left, top, right, bottom = np.multiply(box, (200, 100) * 2).round().astype(int)
            pixels[top:bottom, left:right] = 255, 0, 0
        return pixels

    return write_video(path, ((n / 25, picture(n / 25)) for n in range(50)), quality=10)


def shows_red(result):
    page = registry.render(result, "html")
    with av.open(io.BytesIO(base64.b64decode(re.search('stream">(.*?)<', page)[1]))) as video:
        pictures = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    stills = re.findall(r'"(/9j/.*?)"', page)
    pictures += [np.asarray(Image.open(io.BytesIO(base64.b64decode(x)))) for x in stills]
    assert len(stills) == len(result.lines)
    return any((picture[..., 0] > picture[..., 1].astype(int) + 60).any() for picture in pictures)


SQUARE = 0.1, 0.2, 0.3, 0.4
MOVING = line(
    "secret", 0, 2, role="scrolling", path=(Waypoint(0, SQUARE), Waypoint(2, (0.7, 0.2, 0.9, 0.4)))
)


@pytest.mark.parametrize(
    ("box_at", "options"),
    [
        (lambda time: SQUARE, Options(region=(0, 0.45, 1, 1))),
        (lambda time: time < 1 and SQUARE, Options(start=1)),
        (lambda time: time >= 1 and SQUARE, Options(end=1)),
    ],
)
def test_pictures_show_only_what_was_read(extractor, tmp_path, box_at, options):
    path = red_square(tmp_path / "a.mp4", box_at)
    result = replace(extractor.extract(path, options), lines=(line("all", 0, 2, (0, 0, 1, 1)),))
    result.save(tmp_path / "a.json")
    assert not shows_red(replace(Transcript.load(tmp_path / "a.json"), media=path))
    assert shows_red(replace(result, source=SourceInfo("a.mp4", 2, 200, 100)))


def test_lines_left_out_are_covered(tmp_path):
    path, kept = red_square(tmp_path / "a.mp4", MOVING.box_at), line("all", 0, 2, (0, 0, 1, 1))
    result = Transcript(SourceInfo("a.mp4", 2, 200, 100), (MOVING, kept), media=path)
    assert shows_red(result) and not shows_red(result.with_roles(["subtitle"]))


@pytest.mark.parametrize("extension", ["mp4", "ts"])
def test_frames_at_far_times(tmp_path, extension):
    pairs = ((n, np.full((32, 32, 3), 5 * n, np.uint8)) for n in range(40))
    path = write_video(tmp_path / f"a.{extension}", pairs, rate=1)
    footage = Footage(Transcript(SourceInfo("a", 40, 32, 32), media=path))
    shown = [frame.colour.mean() / 5 for frame in footage.frames_at([0.5, 0.7, 20.5, 21, 39.9])]
    assert shown == pytest.approx([0, 0, 20, 21, 39], abs=0.5)


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


@pytest.fixture
def show(browser, tmp_path):
    errors, page = [], browser.new_page()
    page.on("pageerror", lambda error: errors.append(error))

    def open_report(result, size="desktop"):
        result.save(tmp_path / "report.html")
        page.set_viewport_size(SIZES[size])
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert not errors


@pytest.fixture(scope="module")
def news(extractor, tmp_path_factory):
    captions = [
        Caption(TICKER, place=(1, 0.9), velocity=(-0.35, 0), left_aligned=True, panel=(0, 0, 90))
    ]
    captions += [Caption(f"Item {n} today", n / 2, n / 2 + 0.4, (0.5, 0.3)) for n in range(10)]
    return extractor.extract(clip(tmp_path_factory.mktemp("news") / "news.mp4", captions, 5))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("word", ["Monday", "Ferries", "today"])
def test_a_click_pauses_on_the_word_and_marks_it(show, news, extractor, size, word):
    page = show(news, size)
    page.get_by_role("button", name="Play", exact=True).click()
    page.get_by_role("searchbox").fill(word.upper())
    page.locator(".line:visible").last.click()
    page.wait_for_function("() => video.paused && !video.seeking && video.readyState > 1")
    expect(page.locator("#screen")).to_be_in_viewport(ratio=0.99)
    mark, screen = (page.locator(name).bounding_box() for name in (".found", "#screen"))
    frame = page.evaluate("""() => {
        const size = { width: video.videoWidth, height: video.videoHeight };
        const canvas = Object.assign(document.createElement("canvas"), size);
        canvas.getContext("2d").drawImage(video, 0, 0);
        return canvas.toDataURL().split(",")[1];
    }""")
    words = [w for x in extractor.extract(base64.b64decode(frame)).lines for w in x.words]
    (read,) = [w for w in words if word in w.text]
    assert (mark["x"] - screen["x"]) / screen["width"] == pytest.approx(read.box[0], abs=0.03)
    assert (mark["y"] - screen["y"]) / screen["height"] == pytest.approx(read.box[1], abs=0.03)


def test_a_hit_within_a_clause_is_marked_where_it_is(show):
    # Twenty characters, each a tenth of the picture wide, that slide left by 0.3 a second.
    edges = [(0, 1, 1), (10 / 3, 0, 1), (20 / 3, 0, 1), (10, 0, 0)]
    path = tuple(Waypoint(time, (left, 0.9, right, 1)) for time, left, right in edges)
    ticker = line("市政府今天宣布新的地铁将在明年春天正式开", 0, 10, role="scrolling", path=path)
    ticker = replace(ticker, words=(replace(ticker.words[0], path=path),))
    page = show(transcript(ticker, *vertical("我们去东京")))
    for query, time, place in [
        ("政府", 0.7 / 0.3, [40, 90, 20, 10]),
        ("正式", 2.3 / 0.3, [40, 90, 20, 10]),
        ("东京", 0.85, [80, 40, 4, 20]),
    ]:
        page.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(page.locator("mark")).to_have_text(query)
        style = page.locator(".found").evaluate(
            "({style: s}) => [s.left, s.top, s.width, s.height]"
        )
        assert [float(share[:-1]) for share in style] == pytest.approx(place, abs=0.1)
        assert page.evaluate("now()") == pytest.approx(time)


def test_search_runs_on_and_forgives(show):
    upper = 0.3, 0.78, 0.7, 0.83
    page = show(
        transcript(
            line("We’ll meet at the", 0, 1, upper),
            line("old Café, by", 0, 1),
            line("the bridge in lllinois", 1.2, 2),
            line("我们去东", 4, 5),
            line("京买カード", 5, 6),
            line("Ο κόσμος, Straße, Łódź, على", 7.5, 8),
            line("12:00", 0, 9.5, (0, 0, 0.1, 0.05), "other", last_text="12:09"),
        )
    )
    queries = {"we'll": 1, "the old cafe by the": 3, "Illinois": 1, "东京": 2, "カート": 0}
    queries |= {"ΚΟΣ": 1, "strasse lodz": 1, "علي": 1}
    for query, count in (queries | {"12:09": 1, "12:10": 0, "(": 0, "12:04": 1}).items():
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".line:visible"), query).to_have_count(count)
        assert (page.locator(".bar:not(.dimmed)").count() > 0) == (count > 0)
    page.keyboard.press("Enter")
    assert page.evaluate("now()") == pytest.approx(4.01)


@pytest.mark.parametrize("size", SIZES)
def test_every_bar_can_be_clicked(show, size):
    starts = [0] * 30 + [0.01, 0.05, 0.3, 4, 4, 9.9]
    page = show(transcript(*(line(f"row {n}", at, 10) for n, at in enumerate(starts))), size)
    bars = page.locator(".bar").all()
    for bar in bars:
        bar.click(timeout=2000)  # It fails if another is in the way.
    assert len(bars) == 4 and "row 35" in page.locator(".chosen").inner_text()


def test_keys_and_following(show, news):
    page = show(news, "phone")
    page.get_by_role("searchbox").fill("item")
    for key in ("Enter", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator(".chosen")).to_contain_text("Item 1")
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Play", exact=True).focus()
    page.keyboard.press("ArrowRight")
    assert page.evaluate("video.currentTime") == pytest.approx(2.7, abs=0.1)
    page.keyboard.press("Enter")
    expect(page.locator(".line").last).to_be_in_viewport(timeout=20_000)


def test_notices(show, news, extractor, tmp_path):
    part = replace(news.source, start=1.0, duration=2.0, end=2.0, region=(0, 0.5, 1, 1))
    for result, notice in [
        (replace(news, source=part), "Only 0:01.00 to 0:02.00 was read.*50% to 100% down"),
        (transcript(line("A"), line("B", role="other")).with_roles(["other"]), "1 subtitle line"),
        (transcript(), "No text was found.*no pictures"),
    ]:
        expect(show(result).locator("#notices")).to_contain_text(re.compile(notice))
    Image.fromarray(next(frames([Caption("A still")], 1))[1]).save(tmp_path / "a.png")
    page = show(extractor.extract(tmp_path / "a.png"))
    expect(page.locator(".box")).to_be_visible()
    assert not any(page.locator(name).is_visible() for name in ("#timeline", "#play", "#notices"))


def test_text_stays_text(show):
    hostile = "</script><img src=x onerror=\"document.title='hacked'\">"
    page = show(transcript(line(hostile)))
    page.get_by_role("searchbox").fill("img src")
    expect(page.locator(".text")).to_have_text(hostile)
    assert (page.title(), page.locator("img").count()) == ("clip.mp4", 0)
