"""The library, on SQLite and on a real PostgreSQL."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress

import psutil
import pytest
import sqlalchemy

from benchmarks.servers import wait_for
from tests.support import CUES, ROOT, VIDTEXT, line, poisoned, run, timed, transcript
from vidtext import Extractor, Library, LibraryError, OptionError, Transcript
from vidtext.library.database import schema
from vidtext.library.jobs import Jobs
from vidtext.library.store import UPLOADED, Outcome, fingerprint


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, tmp_path):
    return (
        str(tmp_path / "library.db")
        if request.param == "sqlite"
        else request.getfixturevalue("postgres").new_database()
    )


@pytest.fixture
def library(db):
    with Library(db) as opened:
        yield opened


@pytest.fixture
def videos(tmp_path, plain_clip):
    (tmp_path / "videos/sub").mkdir(parents=True)
    for name in ("a.mp4", os.fsdecode(b"sub/caf\xe9.mp4")):
        shutil.copy(plain_clip, tmp_path / "videos" / name)
    return tmp_path / "videos"


def store(library, path, *lines):
    with library.store.database.writing() as connection:
        library.store.put(Outcome(path, "1:1", transcript(*lines)), connection)


def test_remove_takes_a_folder_but_not_its_namesake(library, tmp_path):
    for name in ("tv/a.mp4", "tv/b/c.mp4", "tv2/a.mp4"):
        store(library, tmp_path / name, line("hello"))
    assert library.remove(tmp_path / "tv") == 2
    assert [hit.path for hit in library.search("hello")] == [str(tmp_path / "tv2/a.mp4")]


def test_remove_erases_the_text_from_the_file(tmp_path):
    db = shutil.copy(ROOT / "tests/stored/library-v1.db", tmp_path)

    def holds(word):
        return any(word in path.read_bytes().lower() for path in tmp_path.iterdir())

    with Library(db) as library, Library(db):  # The second keeps the write-ahead log alive.
        for n in range(40):
            store(library, tmp_path / f"{n}.mp4", line(f"{'zebra' if n % 2 else 'quokka'} {n}"))
        assert holds(b"tonight") and holds(b"ebra")
        library.remove(library.search("tonight")[0].path)
        assert not holds(b"tonight")
        assert library.remove(*(tmp_path / f"{n}.mp4" for n in range(1, 40, 2))) == 20
        assert not holds(b"ebra") and len(library.search("quokka")) == 20


def test_search_marks_changed_and_missing_files(library, db, tmp_path):
    for name in ("changed", "missing", "same"):
        (path := tmp_path / name).write_text("video")
        with library.store.database.writing() as connection:
            library.store.put(Outcome(path, fingerprint(path), transcript(line("hi"))), connection)
    (tmp_path / "changed").write_text("another video")
    (tmp_path / "missing").unlink()
    assert [hit.stale for hit in library.search("hi")] == ["changed", "missing", None]
    rows = run("search", "hi", "--db", db).stdout.splitlines()
    assert [row.split("\t")[3:] for row in rows] == [["[file changed]"], ["[file missing]"], []]


def test_removing_missing_files_spares_the_results_of_uploads(library, db, tmp_path):
    with library.store.database.writing() as connection:
        for name, mark in ("gone.mp4", "5:1"), ("upload.mp4", UPLOADED):
            library.store.put(Outcome(tmp_path / name, mark, transcript(line("hi"))), connection)
    run("remove", "--missing", tmp_path, "--db", db)
    assert [entry.path for entry in library.entries()] == [str(tmp_path / "upload.mp4")]


def test_older_versions_of_sqlite(tmp_path, monkeypatch):
    """RETURNING came with SQLite 3.35; RHEL 9 and Debian 11 have 3.34."""
    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", (3, 24, 0))
    statements = []
    with Library(tmp_path / "library.db") as library:
        engine = library.store.database._engine
        sqlalchemy.event.listen(engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
        jobs = Jobs(library.store, lease=-1)
        job = jobs.claim(jobs.add(tmp_path / "a.mp4", None, None), "me")
        assert jobs.take_lost(queue_is_empty=False) == [job.id]
        jobs.store(job, Outcome(job.path, "1:1", transcript(line("hello"))))
        assert library.search("hello") and library.remove(tmp_path)
    assert statements and not [text for text in statements if "RETURNING" in text]
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(LibraryError, match=r"needs SQLite 3\.24"):
        Library(tmp_path / "library.db")


def test_an_empty_name_removes_nothing(library, tmp_path, monkeypatch):
    store(library, tmp_path / "a.mp4", line("hello"))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OptionError, match="empty name"):
        library.remove("")
    assert library.search("hello")


def test_index_skips_the_unchanged_and_records_failures(library, videos, extractor):
    (videos / "bad.mp4").write_text("not a video")
    first = library.index(videos)
    assert (first.read, len(first.errors)) == (3, 1)
    assert library.transcript(videos / "a.mp4") == extractor.extract(videos / "a.mp4")
    assert "not a video" in library.entries(videos / "bad.mp4")[0].error
    shutil.copy(ROOT / "examples/clip.mp4", videos / "a.mp4")
    second = library.index(videos)
    assert (second.read, second.unchanged) == (1, 2)
    assert (len(library.search("brown fox")), len(library.search("ferry"))) == (1, 1)


def test_a_file_out_of_reach_keeps_its_transcript(library, tmp_path):
    store(library, tmp_path / "a.mp4", line("hello"))
    with library.store.database.writing() as connection:
        library.store.put(Outcome(tmp_path / "a.mp4", "", error="gone"), connection)
    assert library.search("hello")


def test_a_newer_schema_is_refused(library, db):
    with library.store.database.writing() as connection:
        connection.execute(schema.update().values(version=3))
    with pytest.raises(LibraryError, match="version 3 is newer") as error:
        Library(db)
    assert "s3cret" not in str(error.value)


def test_a_crashing_decoder_costs_one_file(videos, tmp_path, monkeypatch):
    shutil.copy(videos / "a.mp4", videos / "0-poison.mp4")
    monkeypatch.setenv("PYTHONPATH", poisoned(tmp_path)["PYTHONPATH"])
    with Library(tmp_path / "library.db") as library:
        (error,) = library.index(videos, Extractor(threads=1)).errors
        assert (
            "0-poison.mp4: it crashed the decoder" in error and len(library.search("gate 42")) == 2
        )


def test_a_killed_index_resumes(videos, tmp_path):
    for n in range(10):
        shutil.copy(videos / "a.mp4", videos / f"{n}.mp4")
    db = tmp_path / "library.db"
    with Library(db) as library:
        with subprocess.Popen([*VIDTEXT, "index", videos, "--db", db]) as process:
            wait_for(library.entries)
            readers = psutil.Process(process.pid).children()
            process.kill()
        wait_for(lambda: not any(map(is_working, readers)))
        assert 0 < library.index(videos).read < 12
        assert len(library.search("gate 42")) == 12


def is_working(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_commands(videos, tmp_path):
    def vidtext(*arguments):
        return run(
            *arguments, cwd=tmp_path, env=os.environ | {"VIDTEXT_DB": str(tmp_path / "library.db")}
        )

    assert "run `vidtext index` first" in vidtext("search", "gate").stderr
    assert vidtext("index", "videos").returncode == 0
    assert (
        vidtext("search", "gate", "42").stdout.splitlines()[0]
        == f"{videos}/a.mp4\t00:00:01.600\tMeet at gate 42"
    )
    assert len(json.loads(vidtext("search", "FOX", "--json").stdout)) == 2
    assert vidtext("export", "--out-dir", "out").returncode == 0
    assert timed(Transcript.load(tmp_path / "out/a.mp4.json")) == timed(CUES)
    assert (
        vidtext("export", "videos/a.mp4", "--out", "library.db", "--format", "json").returncode == 2
    )
    assert "hunter2" not in vidtext("list", "--db", "host=db password=hunter2").stderr
    (videos / "a.mp4").unlink()
    assert "1 file removed" in vidtext("remove", "videos", "--missing").stderr
    assert [entry["lines"] for entry in json.loads(vidtext("list", "--json").stdout)] == [2]


def test_other_files_are_not_harmed(tmp_path):
    (tmp_path / "notes.db").write_text("my notes, " * 100)
    with pytest.raises(LibraryError, match="not a database"):
        Library(tmp_path / "notes.db")
    assert (tmp_path / "notes.db").read_text() == "my notes, " * 100
    with (
        closing(sqlite3.connect(tmp_path / "empty.db")),
        pytest.raises(LibraryError, match="no library"),
    ):
        Library(tmp_path / "empty.db", create=False)
