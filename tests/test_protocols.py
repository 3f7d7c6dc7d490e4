"""HLS, RTMP, SRT and UDP, from MediaMTX, ffmpeg and a web server on loopback."""

import json
import socket
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.servers import PASSWORD, Camera, MediaMtx, free_port
from tests.support import CUES, VIDTEXT, run, timed
from tests.test_streams import next_showing, until
from vidtext import OptionError, Stream, StreamError

HLS = "-f hls -hls_time 1 -hls_list_size 0"


def check_next_showing(events):
    """Having joined anywhere in the looping clip, see both its lines whole."""
    first, second = (event.line for event in next_showing(events) if event.kind == "ended")
    assert [first.text, second.text] == [cue.text for cue in CUES]
    times = [time - first.start for time in (first.end, second.start, second.end)]
    assert times == pytest.approx([0.8, 1.2, 2.2], abs=0.011)


def check_outage(events, fail, mend):
    fail()
    opened = until(events, lambda event: event.gap and event.gap.end is None).gap
    mend()
    closed = until(events, lambda event: event.gap and event.gap.start == opened.start).gap
    assert closed.start < closed.end <= until(events, lambda event: event.line).line.start


@pytest.mark.parametrize("scheme", ["rtmp", "http", "srt"])
def test_lines_and_outages_through_a_server(extractor, mediamtx, plain_clip, scheme, stop):
    stream = Stream(mediamtx.url_for(scheme), timeout=3)
    with Camera(plain_clip, mediamtx.url()), closing(extractor.watch(stream, stop=stop)) as events:
        check_next_showing(events)
        check_outage(events, mediamtx.stop, mediamtx.start)


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def send(program, plain_clip):
    """Start an ffmpeg that sends the clip, with sound, over and over."""
    senders = []

    def start(url):
        arguments = "-nostdin -v quiet -re -stream_loop -1 -i {} -re -f lavfi -i sine -c:v copy"
        words = [word.format(plain_clip) for word in arguments.split()]
        senders.append(subprocess.Popen([program("ffmpeg"), *words, "-f", "mpegts", url]))
        return senders[-1]

    yield start
    for sender in senders:
        sender.kill()
        sender.wait()


def test_udp(extractor, send, port, stop):
    url = f"udp://127.0.0.1:{port}"
    start = partial(send, f"{url}?pkt_size=1316&localaddr=127.0.0.1")
    sender = start()
    with closing(extractor.watch(Stream(url, timeout=2), stop=stop)) as events:
        check_next_showing(events)
        with socket.socket(type=socket.SOCK_DGRAM) as other:
            other.bind(("127.0.0.2", port))  # Fails if vidtext listens on every interface.
        check_outage(events, sender.kill, start)


def test_an_encrypted_srt_sender_calls_in(extractor, send, port, stop):
    url = f"srt://127.0.0.1:{port}?passphrase=correct-horse"
    send(f"{url}&connect_timeout=60000")
    with closing(extractor.watch(f"{url}&mode=listener", stop=stop)) as events:
        check_next_showing(events)


def test_a_wrong_srt_passphrase_ends_at_once_and_stays_secret(send, port):
    send(f"srt://127.0.0.1:{port}?passphrase=correct-horse&mode=listener")
    result = run("stream", f"srt://127.0.0.1:{port}?passphrase=hunter2hunter2")
    assert result.returncode == 1 and "refused the passphrase" in result.stderr
    assert "hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("scheme", ["https", "rtmps"])
def test_certificates_and_logins(extractor, program, plain_clip, scheme, stop):
    program("mediamtx")
    with MediaMtx("IP:127.0.0.1") as server, Camera(plain_clip, server.url("locked")):

        def watch(password, **trust):
            url = server.url_for(scheme, "locked", f"viewer:{password}@")
            if scheme == "rtmps":
                url = f"{server.url_for(scheme, 'locked')}?user=viewer&pass={password}"
            return closing(extractor.watch(Stream(url, **trust), stop=stop))

        with pytest.raises(StreamError, match="certificate was refused"), watch(PASSWORD) as events:
            next(events)
        with watch(PASSWORD, ca_file=server.certificate) as events:
            assert until(events, lambda event: event.line)
        if scheme == "https":
            with pytest.raises(StreamError, match="user name"), watch("x", verify=False) as events:
                next(events)


@contextmanager
def serving(folder, logins=None):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            if logins is not None:
                logins.append(self.headers["Authorization"])

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def playlist(*rows, first=0):
    head = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:{first}\n"
    return head + "".join(f"{row}\n" if "#" in row else f"#EXTINF:1,\n{row}\n" for row in rows)


def ended(events):
    lines = [event.line for event in events if event.kind == "ended"]
    assert not [event.gap for event in events if event.gap]
    shift = lines[0].start - CUES[0].start
    return [(ln.text, round(ln.start - shift, 2), round(ln.end - shift, 2)) for ln in lines]


@pytest.mark.parametrize(
    "kind",
    [
        "",
        "-hls_segment_type fmp4",
        "-hls_flags single_file",
        "-hls_enc 1 -hls_enc_key 0123456789abcdef",
    ],
)
def test_a_finished_playlist_is_read_whole(extractor, ffmpeg, tmp_path, kind, stop):
    ffmpeg(f"-i plain.mp4 -c copy {HLS} {kind} café.m3u8")
    with serving(tmp_path) as site:
        assert ended(list(extractor.watch(f"{site}/café.m3u8", stop=stop))) == timed(CUES)
    assert not stop.is_set()


def test_a_discontinuity_and_a_login_that_stays_with_its_host(extractor, ffmpeg, tmp_path, stop):
    ffmpeg("-i plain.mp4 -c copy a.ts")
    own, other = [], []
    with serving(tmp_path, own) as site, serving(tmp_path, other) as elsewhere:
        rows = "a.ts", "#EXT-X-DISCONTINUITY", f"{elsewhere}/a.ts", "#EXT-X-ENDLIST"
        (tmp_path / "a.m3u8").write_text(playlist(*rows))
        events = list(extractor.watch(f"{site.replace('//', '//me:pw@')}/a.m3u8", stop=stop))
    assert [start for _, start, _ in ended(events)] == [0.4, 1.6, 3.4, 4.6]
    assert own == ["Basic bWU6cHc="] * 2 and other == [None]


def test_a_missing_segment_is_a_gap_and_holds_up_nothing(extractor, ffmpeg, tmp_path, stop):
    ffmpeg("-i plain.mp4 -c copy a.ts")
    (tmp_path / "a.m3u8").write_text(playlist("a.ts", "lost.ts", "a.ts", "#EXT-X-ENDLIST"))
    with serving(tmp_path) as site:
        events = list(extractor.watch(f"{site}/a.m3u8", stop=stop))
    [gap] = [event.gap for event in events if event.gap and event.gap.end]
    assert gap.end - gap.start == pytest.approx(1, abs=0.01) and not stop.is_set()
    starts = [start for _, start, _ in ended([event for event in events if not event.gap])]
    assert starts == [0.4, 1.6, 4.4, 5.6]


def test_expired_segments_are_a_gap(extractor, ffmpeg, tmp_path, stop):
    ffmpeg("-i plain.mp4 -c copy a.ts")
    (tmp_path / "a.m3u8").write_text(playlist("a.ts"))
    with (
        serving(tmp_path) as site,
        closing(extractor.watch(Stream(f"{site}/a.m3u8", timeout=60), stop=stop)) as events,
    ):
        until(events, lambda event: event.line)
        (tmp_path / "next").write_text(playlist("a.ts", first=5))
        (tmp_path / "next").replace(tmp_path / "a.m3u8")
        assert "expired" in until(events, lambda event: event.gap).gap.reason


@pytest.mark.parametrize(
    "rows",
    [
        ["file://{}"],
        ["concat:{}"],
        ["crypto+file://{}"],
        ['#EXT-X-MAP:URI="file://{}"', "a.ts"],
        ['#EXT-X-KEY:METHOD=AES-128,URI="file://{}"', "a.ts"],
        ["#EXT-X-STREAM-INF:BANDWIDTH=1\nfile://{}"],
    ],
)
def test_a_playlist_cannot_reach_local_files(extractor, ffmpeg, tmp_path, rows, stop):
    ffmpeg("-i plain.mp4 -c copy a.ts")
    (tmp_path / "a.m3u8").write_text(playlist(*(row.format(tmp_path / "a.ts") for row in rows)))
    with serving(tmp_path) as site, pytest.raises(StreamError, match="not on a web server"):
        next(extractor.watch(f"{site}/a.m3u8", stop=stop))


def test_a_segment_cannot_reach_local_files(extractor, plain_clip, tmp_path, stop, monkeypatch):
    monkeypatch.chdir(plain_clip.parent)
    (tmp_path / "a.ts").write_text("ffconcat version 1.0\nfile plain.mp4\n")
    (tmp_path / "a.m3u8").write_text(playlist("a.ts", "#EXT-X-ENDLIST"))
    with serving(tmp_path) as site:
        assert [event.kind for event in extractor.watch(f"{site}/a.m3u8", stop=stop)] == ["gap"]


def test_addresses_that_are_no_streams(extractor, plain_clip, stop):
    with serving(plain_clip.parent) as site, pytest.raises(StreamError, match="not an HLS"):
        next(extractor.watch(f"{site}/plain.mp4", stop=stop))
    for url in ("udp://127.0.0.1", "srt://127.0.0.1:port", "http:///a.m3u8"):
        with pytest.raises(OptionError, match="host or port"):
            Stream(url)


@pytest.mark.parametrize("place", ["srt://{}", "srt://{}?mode=listener", "udp://{}"])
def test_the_command_ends_on_a_signal_while_nothing_comes(port, place):
    command = [*VIDTEXT, "stream", place.format(f"127.0.0.1:{port}"), "--timeout", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["event"] == "gap"
        time.sleep(0.7)  # Into the next attempt.
        process.terminate()
        assert (process.wait(20), process.stderr.read()) == (0, b"")
