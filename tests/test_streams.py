"""Live streams, from a real MediaMTX on loopback."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing
from datetime import datetime

import pytest

from benchmarks.servers import PASSWORD, Camera, MediaMtx, wait_for
from models.synth.video import Caption
from tests.support import CUES, DEJAVU, ROOT, VIDTEXT, clip, run
from vidtext import OptionError, Policy, Stream, StreamError
from vidtext.media.logins import redacted, scrubbed


def until(events, wanted):
    return next(event for event in events if wanted(event))


def next_showing(events):
    """The events of a loop of the clip that was seen whole: a busy machine drops frames."""
    showing, seen_from = None, 0.0
    for event in events:
        if event.gap:
            showing, seen_from = None, max(seen_from, event.gap.end or event.gap.start)
        elif showing is not None:
            showing.append(event)
            if [event.kind for event in showing].count("ended") == len(CUES):
                return showing
        elif event.kind == "ended" and event.line.text == CUES[1].text:
            showing = [] if event.line.start >= seen_from else None
    raise AssertionError("the clip was never seen whole")


@pytest.mark.parametrize("transport", ["tcp", "udp"])
def test_lines_and_findings_come_live(extractor, mediamtx, plain_clip, transport, stop):
    stream = Stream(mediamtx.url(), transport)
    with (
        Camera(plain_clip, mediamtx.url()),
        closing(extractor.watch(stream, policy=Policy(["gate"]), stop=stop)) as events,
    ):
        showing = next_showing(events)
    finding, ended = until(showing, lambda event: event.finding), showing[-1]
    assert (finding.finding.text, ended.line.text) == ("gate", CUES[1].text)
    assert ended.line.end - ended.line.start == pytest.approx(1, abs=0.01)
    assert ended.time == pytest.approx(time.time(), abs=60)
    wait_for(lambda: "vidtext-stream" not in [thread.name for thread in threading.enumerate()])


@pytest.mark.parametrize(("fail", "mend"), [("stop", "start"), ("freeze", "thaw")])
def test_an_outage_is_a_gap_and_reading_resumes(extractor, mediamtx, plain_clip, fail, mend, stop):
    with (
        Camera(plain_clip, mediamtx.url()),
        closing(extractor.watch(Stream(mediamtx.url(), timeout=2), stop=stop)) as events,
    ):
        until(events, lambda event: event.line)
        getattr(mediamtx, fail)()
        opened = until(events, lambda event: event.gap and event.gap.end is None)
        getattr(mediamtx, mend)()
        closed = until(events, lambda event: event.gap and event.gap.start == opened.gap.start)
        assert (
            closed.gap.start < closed.gap.end <= until(events, lambda event: event.line).line.start
        )


def test_a_stall_just_past_the_timeout_is_a_gap(extractor, mediamtx, plain_clip, stop):
    stream = Stream(mediamtx.url(), timeout=3)
    with Camera(plain_clip, mediamtx.url()), closing(extractor.watch(stream, stop=stop)) as events:
        until(events, lambda event: event.line)
        mediamtx.freeze()
        threading.Timer(5, mediamtx.thaw).start()
        gap = until(events, lambda event: event.gap and "dropped" not in event.gap.reason).gap
        assert gap.reason == "the server stopped answering"


def test_a_slow_reader_drops_frames_and_says_so(extractor, mediamtx, plain_clip, stop):
    with (
        Camera(plain_clip, mediamtx.url()),
        closing(extractor.watch(mediamtx.url(), stop=stop)) as events,
    ):
        until(events, lambda event: event.line)
        time.sleep(5.5)
        gap = until(events, lambda event: event.gap).gap
    assert "dropped" in gap.reason and gap.end - gap.start > 2


def test_a_wrong_password_ends_at_once_and_stays_secret(extractor, mediamtx, plain_clip, stop):
    url = mediamtx.url("locked", "viewer:hunter2@")
    with Camera(plain_clip, mediamtx.url("locked")):
        with pytest.raises(StreamError, match="refused the user name or password") as error:
            list(extractor.watch(url, stop=stop))
        result = run("stream", url)
    assert result.returncode == 1 and error.value.__context__ is None
    assert "hunter2" not in "".join(
        [*traceback.format_exception(error.value), result.stdout, result.stderr, repr(Stream(url))]
    )


@pytest.fixture
def tls_server(program, plain_clip, request):
    """Serves `locked` with a self-signed certificate."""
    program("mediamtx")
    program("openssl")
    with (
        MediaMtx(getattr(request, "param", "IP:127.0.0.1")) as server,
        Camera(plain_clip, server.url("locked")),
    ):
        yield server


@pytest.mark.parametrize(
    ("tls_server", "trusted", "cause"),
    [("IP:127.0.0.1", False, "self.signed"), ("DNS:other.test", True, "mismatch")],
    indirect=["tls_server"],
)
def test_a_bad_certificate_ends_at_once(extractor, tls_server, trusted, cause, stop):
    url = tls_server.tls_url("locked", f"viewer:{PASSWORD}@")
    stream = Stream(url, ca_file=tls_server.certificate if trusted else None)
    with pytest.raises(StreamError, match=f"certificate was refused: .*{cause}") as error:
        next(extractor.watch(stream, stop=stop))
    result = run("stream", url)
    assert (result.returncode, result.stdout) == (1, "") and "--ca-file" in result.stderr
    assert "s3cret" not in "".join([*traceback.format_exception(error.value), result.stderr])


@pytest.mark.parametrize("way", ["--ca-file", "--insecure", "SSL_CERT_FILE"])
def test_the_ways_to_a_self_signed_camera(tls_server, way):
    flags = {"--ca-file": [way, tls_server.certificate], "--insecure": [way]}.get(way, [])
    env = os.environ | ({} if flags else {way: str(tls_server.certificate)})
    command = [*VIDTEXT, "stream", tls_server.tls_url("locked", f"viewer:{PASSWORD}@"), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        first = next(row for row in process.stdout if "frames dropped" not in row)
        process.kill()
    assert json.loads(first)["event"] == "appeared"


def test_a_stalled_handshake_is_no_bad_certificate(extractor, tls_server, stop):
    url = tls_server.tls_url("locked", f"viewer:{PASSWORD}@")
    stream = Stream(url, timeout=1, ca_file=tls_server.certificate)
    tls_server.freeze()
    with closing(extractor.watch(stream, stop=stop)) as events:
        assert next(events).gap.end is None
        tls_server.thaw()
        assert until(events, lambda event: event.line).kind == "appeared"


@pytest.mark.parametrize(
    ("scheme", "name", "cause"),
    [
        ("rtsps", "none.pem", "No such"),
        ("rtsps", "LICENSE", "no PEM"),
        ("rtsp", "LICENSE", "rtsps"),
    ],
)
def test_a_useless_ca_file_is_refused(scheme, name, cause):
    with pytest.raises(OptionError, match=cause):
        Stream(f"{scheme}://127.0.0.1/live", ca_file=ROOT / name)


@pytest.mark.parametrize(("in_url", "ending"), [(True, signal.SIGINT), (False, signal.SIGTERM)])
def test_the_command_ends_its_open_lines_on_a_signal(mediamtx, plain_clip, in_url, ending):
    login = {} if in_url else {"VIDTEXT_RTSP_USER": "viewer", "VIDTEXT_RTSP_PASSWORD": PASSWORD}
    command = [
        *VIDTEXT,
        "stream",
        mediamtx.url("locked", f"viewer:{PASSWORD}@" * in_url),
        "--timeout",
        "30",
    ]
    with (
        Camera(plain_clip, mediamtx.url("locked")),
        subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | login
        ) as process,
    ):
        appeared = until(
            map(json.loads, process.stdout), lambda event: event["event"] == "appeared"
        )
        mediamtx.freeze()
        process.send_signal(ending)
        rest = [json.loads(row) for row in process.stdout]
        mediamtx.thaw()
    assert process.returncode == 0 and datetime.fromisoformat(appeared["time"]).tzinfo
    assert ("ended", appeared["line"]["id"]) in [
        (event["event"], event["line"]["id"]) for event in rest if "line" in event
    ]


def test_the_alert_example(mediamtx, tmp_path):
    georgian = Caption("გამარჯობა ყველას", 1.6, 2.6, font=DEJAVU)
    shown = clip(tmp_path / "shown.mp4", [CUES[0], georgian], 3)
    command = [sys.executable, ROOT / "examples/live_alert.py", mediamtx.url(), "brown fox"]
    with (
        Camera(shown, mediamtx.url()),
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process,
    ):
        rows = []
        for row in process.stdout:  # Until two loops pass with no frame dropped.
            rows = [] if row.startswith("BLIND") else [*rows, row]
            if len(rows) == 4:
                break
        process.kill()
    assert set(rows) == {"ALERT 'brown fox'\n", "UNREAD text was shown\n"}


@pytest.mark.parametrize(
    "password", ["plain", "p@ss", "p%40ss", "a/b#c?d", "two words", "x:yz1", "p@ss/word"]
)
def test_passwords_as_people_type_them(password):
    from urllib.parse import unquote, urlsplit

    url = f"rtsp://admin:{password}@127.0.0.1:554/live"
    parts = urlsplit(Stream(url).url_with_login())
    assert (unquote(parts.password), parts.hostname, parts.path) == (
        unquote(password),
        "127.0.0.1",
        "/live",
    )
    assert redacted(url) == scrubbed(url, url) == "rtsp://admin:***@127.0.0.1:554/live"


@pytest.mark.parametrize("place", ["me:pw@127.0.0.1", "me:pw@localhost:554", "[::1]:554"])
def test_an_at_sign_in_the_path_names_no_other_host(place):
    url = f"rtsp://{place}/live?user=me@example.com"
    assert Stream(url).url_with_login() == url


def test_a_file_is_no_stream():
    with pytest.raises(OptionError):
        Stream("file:///clip.mp4")
    assert (
        "hunter2" not in run("stream", "rtsp://127.0.0.1/a", "rtsp://me:hunter2@127.0.0.1/b").stderr
    )
