"""The service's jobs. The same tests run on its own workers and on a fleet."""

import os
import signal
from contextlib import contextmanager

import pytest

from benchmarks.servers import Redis, wait_for
from benchmarks.service import Served
from benchmarks.workers import workers
from tests.support import CUES, long_clip, timed
from vidtext import Library, Transcript
from vidtext.formats import registry
from vidtext.library.database import jobs
from vidtext.service.limits import ServiceLimits
from vidtext.service.service import Service

OPTIONS = "--threads", 1, "--max-jobs", 2


@contextmanager
def on_a_fleet(folder, db):
    uploads = folder / "library.db-uploads"
    with (
        Redis() as redis,
        Served(folder, *OPTIONS, "--broker", redis.url, "--db", db, "--uploads", uploads) as served,
        workers(redis.url, db, uploads, folder / "worker.log") as crew,
    ):
        crew.start("--lease", "4")
        served.redis = redis
        yield served
        assert len(served.workers()) == 1  # For requests. The fleet did every job.


@pytest.fixture(scope="module", params=["local", "fleet"])
def served(request, tmp_path_factory, program):
    folder = tmp_path_factory.mktemp("served")
    if request.param == "fleet":
        program("redis-server")
        server = on_a_fleet(folder, request.getfixturevalue("postgres").new_database())
    else:
        server = Served(folder, *OPTIONS)
    with server as started:
        yield started
        assert "Traceback" not in started.log.read_text()
        wait_for(lambda: not os.listdir(started.uploads))


@pytest.fixture(scope="module")
def film(tmp_path_factory, plain_clip):
    return long_clip(tmp_path_factory.mktemp("film") / "film.mp4", plain_clip, 400)


def under_way(served, job):
    return wait_for(lambda: 0 < (served.client.get(job).json()["progress"] or 0) < 1)


def test_a_job_from_upload_to_deletion(served, plain_clip):
    job = served.submit(plain_clip, preview=True)
    state = served.ended(job)
    assert [state[key] for key in ("status", "progress", "lines", "complete")] == [
        "done",
        1,
        2,
        True,
    ]
    assert timed(Transcript.from_dict(served.client.get(f"{job}/result").json())) == timed(CUES)
    results = {f: served.client.get(f"{job}/result?format={f}").text for f in registry.EXTENSIONS}
    assert all("gate 42" in text and str(served.uploads) not in text for text in results.values())
    without_video = served.client.get(f"{job}/result?format=html&role=subtitle").text
    assert len(results["html"]) > len(without_video) + 2000
    (hit,) = served.client.get("/v1/search?q=GATE 42").json()
    assert (hit["job"], hit["path"], hit["stale"]) == (state["id"], "plain.mp4", None)
    assert "gate" not in served.client.get(f"{job}/result?format=srt&script=cyrillic").text
    assert served.client.get("/v1/jobs").json()[0] == state
    assert served.client.delete(job).status_code == 204
    assert served.client.get(job).status_code == 404
    assert served.client.get("/v1/search?q=gate").json() == []


def test_a_scan_job(served, plain_clip):
    job = served.submit(plain_clip, terms="brown fox")
    assert served.ended(job)["verdict"] == "flagged"
    assert served.client.get(f"{job}/result").json()["findings"][0]["rule"] == "brown fox"
    assert "gate 42" in served.client.get(f"{job}/result?format=srt").text
    for fields in ({"terms": "a, b, c"}, {"kind": "scan"}, {"kind": "extract", "contacts": True}):
        assert served.post("jobs", plain_clip, **fields).status_code == 422


def test_a_bad_file_fails_with_its_cause(served, tmp_path):
    (bad := tmp_path / "bad.mp4").write_text("not a video")
    job = served.submit(bad)
    assert served.ended(job)["error"].startswith("bad.mp4: not a video")
    assert served.client.get(f"{job}/result").status_code == 422


def test_progress_a_full_queue_and_cancelling(served, film, plain_clip):
    running, queued = served.submit(film), served.submit(film)
    under_way(served, running)
    assert served.client.get(queued).json()["status"] == "queued"
    assert served.client.get(f"{running}/result").status_code == 409
    assert served.post("jobs", plain_clip).status_code == 429
    assert served.post("extract", plain_clip).status_code == 200  # A long job delays no request.
    for job in (queued, running):
        assert served.client.post(f"{job}/cancel").json()["status"] == "cancelled"
    assert not os.listdir(served.uploads)
    last = served.submit(plain_clip)
    assert served.ended(last)["status"] == "done"
    assert served.ended(running)["status"] == "cancelled"
    served.client.delete(last)


@pytest.mark.parametrize("served", ["fleet"], indirect=True)
def test_a_job_is_accepted_while_the_broker_is_down(served, plain_clip):
    served.redis.stop()
    assert served.client.get("/health").json()["failing"] == ["broker"]
    job = served.submit(plain_clip)
    served.redis.start()
    assert served.ended(job)["status"] == "done"


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_accepted_jobs_survive_a_restart(plain_clip, film, tmp_path, how):
    with Served(tmp_path, *OPTIONS) as served:
        begun, waiting = served.submit(film, end=60), served.submit(plain_clip)
        under_way(served, begun)
        served.process.send_signal(how)
        assert served.process.wait(60) == (0 if how == signal.SIGTERM else -how)
        if how == signal.SIGKILL:  # Spare the test the wait for the lease to run out.
            with (
                Library(tmp_path / "library.db") as library,
                library.store.database.writing() as db,
            ):
                db.execute(jobs.update().values(due=0))
        served.start()
        assert [served.ended(job)["lines"] for job in (begun, waiting)] == [40, 2]


def test_old_results_and_abandoned_uploads_are_erased(plain_clip, extractor, tmp_path):
    with Served(tmp_path, *OPTIONS) as served:
        served.ended(served.submit(plain_clip))
    for name in ("a" * 32, "b" * 32, "notes.txt"):
        (served.uploads / name).touch()
        if name != "b" * 32:  # That one may be another server's upload, still arriving.
            os.utime(served.uploads / name, (0, 0))
    with Library(tmp_path / "library.db") as library:
        Service(library, extractor, None, ServiceLimits()).tidy()
        assert library.search("brown fox")
        Service(library, extractor, None, ServiceLimits(job_age=0.001)).tidy()
        assert not any(
            b"brown" in path.read_bytes() for path in tmp_path.glob("library.db*") if path.is_file()
        )
    assert sorted(os.listdir(served.uploads)) == ["b" * 32, "notes.txt"]
