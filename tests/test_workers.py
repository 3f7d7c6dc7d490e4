"""Worker processes, and the commands that read through them."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass

import pytest

from tests.support import VIDTEXT, poisoned, run
from vidtext import Extractor, InputError, LimitError, ModelError
from vidtext.errors import CrashError
from vidtext.pipeline.workers import Workers


def obey(order, progress=None, stop=None):
    """The task of these tests."""
    if order == "crash":
        os.abort()
    if order == "refuse":
        raise InputError("refused")
    if order == "bug":
        raise KeyError("oops")
    if order == "hang":
        time.sleep(600)
    if order == "wait":
        progress(1.0, 2.0)
        return stop.wait(60)
    if order == "chatter":
        print("a stray line", flush=True)
        return sys.stdin.read()
    if order == "is stopped":
        return stop.is_set()
    return order, os.getpid()


def fail_to_load():
    raise ModelError("no model")


@pytest.fixture
def workers():
    with Workers(obey) as started:
        yield started


def test_a_process_is_kept_through_errors_and_replaced_after_a_crash(workers):
    first = workers.run("", name="a")
    with pytest.raises(InputError, match="refused"):
        workers.run("refuse", name="a")
    with pytest.raises(CrashError, match="a: it could not be read: KeyError"):
        workers.run("bug", name="a")
    assert workers.run("", name="a") == first
    with pytest.raises(CrashError, match=r"b: it crashed the decoder \(Abort"):
        workers.run("crash", name="b")
    assert workers.run("", name="a") != first and workers.deaths == 2


def test_a_process_killed_from_outside_costs_nothing(workers):
    (_, pid), stop = workers.run("", name="a"), threading.Event()
    reactions = [stop.set, lambda: os.kill(pid, signal.SIGKILL)]
    assert workers.run("wait", name="a", progress=lambda *_: reactions.pop()(), stop=stop) is True
    assert workers.run("is stopped", name="a", stop=threading.Event()) is False


def test_a_call_that_hangs_is_ended(workers):
    with pytest.raises(LimitError, match=r"a: reading it took over 0\.2 seconds"):
        workers.run("hang", name="a", timeout=0.2)
    (stop := threading.Event()).set()
    with pytest.raises(LimitError, match="did not stop"):
        workers.run("hang", name="a", stop=stop, grace=0.2)
    assert workers.run("next", name="b")[0] == "next"


def test_the_standard_streams_are_not_the_channel(workers):
    """On Windows, a thread that waits on standard input blocks the import of numpy."""
    assert workers.run("chatter", name="a", timeout=30) == ""


def test_a_failed_warm_up_is_raised_each_time():
    with Workers(obey, 1, fail_to_load) as workers:
        for _ in range(2):
            with pytest.raises(ModelError, match="no model"):
                workers.run("", name="a")


def test_map_keeps_the_order_and_uses_every_process():
    with Workers(obey, 2) as workers:
        answers = list(workers.map(lambda n: workers.run(n, name=""), range(300)))
    assert [n for n, _ in answers] == list(range(300)) and len({pid for _, pid in answers}) == 2


@dataclass(frozen=True)
class WiderExtractor(Extractor):
    setting: str = ""


def test_every_setting_of_an_extractor_travels():
    extractor = WiderExtractor(threads=3, language="ru", setting="new")
    extractor.load()
    assert pickle.loads(pickle.dumps(extractor)) == extractor


def test_a_crashing_decoder_costs_one_file_of_a_batch(plain_clip, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name in ("a.mp4", "poison.mp4", "poison.dat", "z.mp4"):
        shutil.copy(plain_clip, folder / name)
    environment = os.environ | poisoned(tmp_path)
    result = run("extract", "in", "--out-dir", "out", cwd=tmp_path, env=environment)
    assert result.returncode == 1 and "in/poison.mp4: it crashed the decoder" in result.stderr
    assert sorted(os.listdir(tmp_path / "out")) == ["a.mp4.json", "z.mp4.json"]
    result = run("scan", "in", "--contacts", cwd=tmp_path, env=environment)
    verdicts = [json.loads(row)["verdict"] for row in result.stdout.splitlines()]
    assert (result.returncode, verdicts) == (1, ["clean", "incomplete", "incomplete", "clean"])


def test_a_bad_model_is_one_error(plain_clip, tmp_path):
    result = run("extract", plain_clip, "b.mp4", "--models", tmp_path)
    assert result.returncode == 1 and result.stderr.count("manifest.json") == 1


def test_a_worker_reads_the_commands_own_descriptors(plain_clip):
    with plain_clip.open("rb") as file:
        name = f"/dev/fd/{file.fileno()}"
        result = run("extract", name, "--format", "json", pass_fds=[file.fileno()])
    transcript = json.loads(result.stdout)
    assert (transcript["source"]["name"], len(transcript["lines"])) == (name, 2)


def test_only_the_worker_loads_the_decoder(plain_clip):
    command = [sys.executable, "-X", "importtime", *VIDTEXT[1:], "extract", plain_clip]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "gate 42" in result.stdout and "numpy" not in result.stderr
