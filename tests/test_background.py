"""A program may exit at any moment: no thread is then left inside a C library."""

import socket
import subprocess
import sys

import pytest

from tests.support import VIDTEXT, long_clip

# The first handler registered is the last one called.
PROGRAM = """
import atexit, sys, threading
atexit.register(lambda: print([thread.name for thread in threading.enumerate()]))
import vidtext
{}
"""


def check_exit(code, source):
    command = [sys.executable, "-c", PROGRAM.format(code), source]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout, result.stderr) == (0, "['MainThread']\n", "")


@pytest.mark.parametrize(
    ("scheme", "kind", "timeout", "ending"),
    [
        ("rtsp", socket.SOCK_STREAM, 1, "reader.close()"),
        ("http", socket.SOCK_STREAM, 1, ""),
        ("srt", socket.SOCK_DGRAM, 600, "reader.close()"),
    ],
)
def test_a_program_exits_while_a_server_is_silent(scheme, kind, timeout, ending):
    code = f"""
import select, socket
from vidtext.media.live.reader import StreamReader
server = socket.socket(type={kind})
server.bind(("127.0.0.1", 0))
if server.type == socket.SOCK_STREAM:
    server.listen()
stream = vidtext.Stream(sys.argv[1] % server.getsockname(), timeout={timeout})
reader = StreamReader(stream, vidtext.Options())
select.select([server], [], [])
{ending}
"""
    check_exit(code, f"{scheme}://%s:%d/live")


def test_a_program_exits_in_the_middle_of_a_file(plain_clip, tmp_path):
    film = long_clip(tmp_path / "film.mp4", plain_clip, 10)
    check_exit("next(events := vidtext.Extractor(threads=2).watch(sys.argv[1]))", film)


def test_the_command_does_not_wait_for_a_silent_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        url = f"rtsp://127.0.0.1:{server.getsockname()[1]}/live"
        command = [*VIDTEXT, "stream", url, "--timeout", "600"]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process, server.accept()[0]:
            process.terminate()
            assert (process.wait(25), process.stderr.read()) == (0, b"")
