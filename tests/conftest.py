import os
import subprocess
import threading

import pytest
from hypothesis import settings

import vidtext
from benchmarks import servers
from tests.support import CUES, clip

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def extractor():
    return vidtext.Extractor(threads=1)


@pytest.fixture(scope="session")
def plain_clip(tmp_path_factory):
    return clip(tmp_path_factory.mktemp("plain") / "plain.mp4", CUES, 3)


@pytest.fixture(scope="session")
def program():
    """Find a program. Its absence skips a test, except in CI."""

    def find(name):
        try:
            return servers.find_program(name)
        except servers.MissingProgram as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))

    return find


@pytest.fixture
def mediamtx(program):
    program("mediamtx")
    with servers.MediaMtx() as server:
        yield server


@pytest.fixture
def redis(program):
    program("redis-server")
    with servers.Redis() as server:
        yield server


@pytest.fixture(scope="session")
def postgres(program):
    program("postgres")
    with servers.Postgres() as server:
        yield server


@pytest.fixture
def ffmpeg(program, tmp_path, plain_clip):
    """Run it beside plain.mp4, and return the last argument's bytes; `-` is a pipe."""
    (tmp_path / "plain.mp4").write_bytes(plain_clip.read_bytes())

    def run(arguments):
        words = arguments.split()
        command = [program("ffmpeg"), "-nostdin", "-v", "error", "-y", *words]
        piped = subprocess.check_output(command, cwd=tmp_path)
        return piped or (tmp_path / words[-1]).read_bytes()

    return run


@pytest.fixture
def stop():
    """Ends a watch that never sees what its test waits for."""
    event = threading.Event()
    timer = threading.Timer(90, event.set)
    timer.start()
    yield event
    timer.cancel()
