"""The service's page, in a real browser."""

import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.service import Served
from tests.support import ROOT, long_clip

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
expect.set_options(timeout=120_000)


@pytest.fixture
def page(program):
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=quiet)
        opened, errors = browser.new_page(), []
        opened.on("pageerror", lambda error: errors.append(error))
        yield opened
        assert not errors


def test_from_a_dropped_video_to_its_subtitles(page, plain_clip, tmp_path):
    with Served(tmp_path, "--threads", 1, "--token", "sesame") as served:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(served.url)
        for token, sign in [("wrong", "That token is wrong"), ("sesame", "Drop a video")]:
            page.get_by_label("token").fill(token)
            page.get_by_role("button", name="Continue").click()
            expect(page.get_by_text(sign)).to_be_visible()

        page.evaluate(DROP, ["<img src=x>.mp4", list(b"not a video")])
        expect(page.locator(".failed")).to_contain_text("<img src=x>.mp4: not a video")
        page.evaluate(DROP, ["ferry.mp4", list((ROOT / "examples/clip.mp4").read_bytes())])
        report = page.frame_locator("#report")
        report.get_by_role("searchbox").fill("gate")
        report.locator(".line:visible").first.click()
        expect(report.locator("video")).to_have_js_property("readyState", 4)
        with page.expect_download() as download:
            page.get_by_role("button", name="Subtitles (SRT)").click()
        assert download.value.suggested_filename == "ferry.srt"
        assert " --> " in download.value.path().read_text()

        page.locator("#files").set_input_files(long_clip(tmp_path / "film.mp4", plain_clip, 400))
        expect(page.locator("#jobs li").first).to_contain_text("Reading: ")
        page.screenshot(path=tmp_path / "reading.png")
        page.reload()
        expect(page.locator("#jobs li").first).to_contain_text("Reading: ")
        expect(report.locator("h1")).to_have_text("ferry.mp4")
        page.screenshot(path=tmp_path / "report.png")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("#jobs li")).to_have_count(2)
        assert not os.listdir(served.uploads)
        assert all(url.startswith((served.url, "blob:", "data:")) for url in fetched)


def test_another_sites_page_cannot_add_a_job(page, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with (
        Served(tmp_path, "--threads", 1) as served,
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as other,
    ):
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        post = "url => fetch(url, { method: 'POST', mode: 'no-cors', body: 'x' }).catch(() => {})"
        page.evaluate(post, f"{served.url}/v1/jobs")
        other.shutdown()
        assert 'status="403"} 1.0' in served.client.get("/metrics").text
        assert served.client.get("/v1/jobs").json() == []
