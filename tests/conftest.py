import os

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
