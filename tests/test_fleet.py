"""Workers, on real Redis and PostgreSQL servers."""

import shutil
import time
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest

from benchmarks.servers import TlsRedis, wait_for
from benchmarks.workers import callbacks, workers
from tests.support import CUES, clip, long_clip, run
from vidtext import Fleet, Library, LibraryError, Transcript
from vidtext.library.database import jobs
from vidtext.library.runner import MOST_ATTEMPTS


@pytest.fixture
def site(redis, postgres, tmp_path, plain_clip):
    db, root = postgres.new_database(), tmp_path / "videos"
    root.mkdir()
    shutil.copy(plain_clip, root / "a.mp4")
    with Library(db) as library, workers(redis.url, db, root, tmp_path / "log") as crew:
        fleet = Fleet(redis.url, library, lease=2)
        yield SimpleNamespace(db=db, root=root, library=library, fleet=fleet, crew=crew)
        assert "s3cret" not in (crew.log.read_text() if crew.processes else "")


def finish(site):
    wait_for(lambda: not site.fleet.jobs.unfinished(), 120)


def job_rows(site):
    with site.library.store.database.reading() as connection:
        return connection.execute(jobs.select()).all()


@contextmanager
def reading_held_up(*crew):
    """Make a job last, however fast the machine is."""
    readers = [child for worker in crew for child in psutil.Process(worker.pid).children()]
    for reader in readers:
        reader.suspend()
    try:
        yield
    finally:
        for reader in readers:
            reader.resume()


def test_a_job_is_stored_and_its_callback_called(site, extractor):
    site.crew.start()
    site.fleet.submit(site.root / "a.mp4", callback="shop.on_text")
    finish(site)
    ((task, result),) = callbacks(site.fleet)
    expected = extractor.extract(site.root / "a.mp4")
    assert task == "shop.on_text"
    assert (
        Transcript.from_dict(result["transcript"])
        == site.library.transcript(result["path"])
        == expected
    )


def test_the_index_command_with_a_rate_limit(site, redis):
    shutil.copy(site.root / "a.mp4", site.root / "b.mp4")
    site.crew.start("--rate-limit", "1/h")
    assert "2 queued" in run("index", site.root, "--broker", redis.url, "--db", site.db).stderr
    wait_for(site.library.entries)
    time.sleep(2)
    assert len(site.library.entries()) == 1


def test_a_dead_workers_job_is_taken_over(site):
    victim = site.crew.start("--lease", "2")
    with reading_held_up(victim):
        site.fleet.submit(long_clip(site.root / "long.mp4", site.root / "a.mp4", 12))
        wait_for(lambda: job_rows(site)[0].owner)
        victim.kill()
    site.crew.start("--lease", "2")
    finish(site)
    assert len(site.library.search("gate 42")) == 12


def test_a_long_job_runs_once(site):
    with reading_held_up(*(site.crew.start("--lease", "5") for _ in range(2))):
        job = site.fleet.submit(site.root / "a.mp4")
        wait_for(lambda: job_rows(site)[0].owner)
        assert site.fleet.submit(site.root / "a.mp4") == job
        time.sleep(8)
        attempts = {job_rows(site)[0].attempts}
    wait_for(lambda: not (rows := job_rows(site)) or attempts.add(rows[0].attempts), 120)
    assert attempts == {1} and site.crew.log.read_text().count("stored") <= 1


def test_a_file_that_keeps_killing_workers_fails(site):
    job = site.fleet.submit(site.root / "a.mp4")
    for n in range(MOST_ATTEMPTS):
        wait_for(lambda n=n: site.fleet.jobs.claim(job, f"dead {n}"))
    site.crew.start("--lease", "2")
    finish(site)
    assert "workers died" in site.library.entries()[0].error


def test_a_message_that_redis_loses_is_sent_again(site, redis):
    site.fleet.submit(site.root / "a.mp4")
    redis.stop()
    shutil.rmtree(redis.folder / "appendonlydir")
    redis.start()
    site.crew.start("--lease", "2")
    finish(site)
    assert site.library.search("gate 42")


def test_workers_read_only_below_their_roots(site, plain_clip, redis):
    (site.root / "link.mp4").symlink_to(plain_clip)
    site.crew.start()
    result = run(
        "index",
        site.root / "link.mp4",
        site.root / "a.mp4",
        "--broker",
        redis.url,
        "--db",
        site.db,
        "--wait",
    )
    assert result.returncode == 1 and "outside the worker's --root" in result.stderr
    assert [hit.path for hit in site.library.search("gate 42")] == [str(site.root / "a.mp4")]


def test_an_old_transcript_does_not_pass_for_a_new_one(site, redis, tmp_path):
    outside = shutil.copy(site.root / "a.mp4", tmp_path)
    site.library.index(outside)
    clip(outside, CUES[:1], 1.5)
    site.crew.start()
    result = run("index", outside, "--broker", redis.url, "--db", site.db, "--wait")
    assert result.returncode == 1 and "earlier transcript" in result.stderr
    assert site.library.search("gate 42")


def test_waiting_asks_about_few_jobs_at_a_time(site, monkeypatch):
    monkeypatch.setattr("vidtext.library.fleet._POLLED_AT_ONCE", 2)
    other, *own = (site.fleet.submit(site.root / f"{n}.mp4") for n in range(6))
    asked = Mock(wraps=site.fleet.jobs.unfinished)
    monkeypatch.setattr(site.fleet.jobs, "unfinished", asked)
    site.fleet.wait(own, lambda left: site.fleet.jobs.finish(own[-left]))
    assert max(len(call.args[0]) for call in asked.call_args_list) == 2
    assert site.fleet.jobs.unfinished() == {other}


def test_messages_are_json_and_hold_only_an_id(site):
    job = site.fleet.submit(site.root / "a.mp4")
    assert callbacks(site.fleet, "vidtext") == [("vidtext.read", job)]
    assert site.fleet.app.conf.accept_content == ["json"]


def test_wrong_passwords_are_not_echoed(site, redis):
    for broker, db in [
        (redis.url.replace("s3cret", "hunter2"), site.db),
        (redis.url, site.db.replace("s3cret", "hunter2")),
    ]:
        result = run("worker", "--broker", broker, "--db", db)
        assert result.returncode == 1 and "hunter2" not in result.stderr and "***" in result.stderr


def test_rediss_checks_the_certificate_and_the_name(program, tmp_path):
    program("redis-server")
    with TlsRedis("IP:127.0.0.1") as server, Library(tmp_path / "library.db") as library:
        trusting = f"{server.url}?ssl_ca_certs={server.certificate}"
        for url in (server.url, trusting.replace("127.0.0.1", "localhost")):
            with pytest.raises(LibraryError, match="certificate verify failed"):
                Fleet(url, library)
        for url in (trusting, f"{server.url}?ssl_cert_reqs=none"):
            assert Fleet(url, library).queue_length() == 0


def test_a_frozen_redis_is_an_error(redis, tmp_path, monkeypatch):
    with Library(tmp_path / "library.db") as library:
        job = Fleet(redis.url, library).submit(tmp_path / "a.mp4")  # Waits for Redis's disk.
        monkeypatch.setattr("vidtext.library.fleet._ANSWER_TIME", 0.3)
        monkeypatch.setattr("vidtext.library.fleet._LONGEST_OUTAGE", 1)
        fleet = Fleet(redis.url, library)
        redis.freeze()
        for attempt in (
            lambda: Fleet(redis.url, library),
            lambda: fleet.submit(tmp_path / "b.mp4"),
            lambda: fleet.wait([job]),
        ):
            with pytest.raises(LibraryError, match="Timeout"):
                attempt()


def test_another_apps_broker_is_not_used(redis, tmp_path, monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    with Library(tmp_path / "library.db") as library:
        fleet = Fleet(redis.url, library)
        fleet.submit(tmp_path / "a.mp4")
        assert fleet.queue_length() == 1
