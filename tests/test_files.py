"""Which files a command reads, and which it may replace."""

import json
import os
import shutil
from pathlib import Path, PureWindowsPath

import pytest

from tests.support import line, run, transcript
from vidtext import Library, OutputError, Problem
from vidtext.cli.output import Output
from vidtext.formats.registry import Document
from vidtext.pipeline.batch import below_common_folder, list_inputs, result_paths


@pytest.fixture
def linked(tmp_path, plain_clip):
    """`in` holds a note, and links to itself and to a folder with a clip."""
    for name in ("in", "elsewhere"):
        (tmp_path / name).mkdir()
    shutil.copy(plain_clip, tmp_path / "elsewhere/a.mp4")
    (tmp_path / "in/notes.txt").write_text("not an input")
    (tmp_path / "in/link").symlink_to("../elsewhere")
    (tmp_path / "in/loop").symlink_to(".")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "sign"),
    [
        (["extract"], "gate 42"),
        (["scan", "--contacts"], '"in/link/a.mp4", "verdict"'),
        (["index", "--db", "library.db"], "1 read"),
    ],
)
def test_linked_folders_are_read_and_skipped_files_counted(linked, command, sign):
    result = run(*command, "in", cwd=linked)
    assert result.returncode == 0 and (result.stdout + result.stderr).count(sign) == 1
    assert "1 file skipped" in result.stderr and "in/notes.txt" in result.stderr


def test_a_folder_with_two_names_is_listed_under_its_own(linked):
    listing = list_inputs([str(linked)], pytest.fail)
    assert list(listing.inputs.values()) == [Path("elsewhere/a.mp4")]


def test_a_folder_without_uploads_is_not_clean(tmp_path):
    (tmp_path / "notes.txt").write_text("not an upload")
    result = run("scan", tmp_path, "--contacts")
    assert (result.returncode, json.loads(result.stdout)["verdict"]) == (1, "incomplete")


def test_namesakes_on_different_drives():
    def below(*names):
        return [path.as_posix() for path in below_common_folder([*map(PureWindowsPath, names)])]

    assert below(r"C:\tv\a.mp4", r"D:\tv\a.mp4") == ["C/tv/a.mp4", "D/tv/a.mp4"]
    assert below(r"C:\tv\x\a.mp4", r"C:\tv\a.mp4") == ["x/a.mp4", "a.mp4"]
    assert below(r"\\nas\tv\a.mp4", r"C:\a.mp4") == ["nastv/a.mp4", "C/a.mp4"]


def test_results_of_the_longest_names_can_be_written(tmp_path):
    names = ["字" * 83 + ending for ending in ("1.mp4", "2.mp4")] + ["a" * 246 + ".mp4"]
    paths = result_paths({name: Path(name) for name in names}, tmp_path, ".json")
    for path in paths.values():
        path.touch(exist_ok=False)
    assert paths[names[2]].name == f"{names[2]}.json"


def test_a_tilde_that_the_shell_left(plain_clip, tmp_path):
    run("extract", plain_clip, "--out=~/a.srt", env=os.environ | {"HOME": str(tmp_path)})
    assert "gate 42" in (tmp_path / "a.srt").read_text()


def test_scan_owes_a_verdict_to_a_video_that_it_cannot_read(plain_clip, tmp_path):
    shutil.copy(plain_clip, tmp_path)
    (tmp_path / "old.rmvb").write_bytes(b".RMF")
    result = run("scan", tmp_path, "--contacts")
    verdicts = [json.loads(row)["verdict"] for row in result.stdout.splitlines()]
    assert (result.returncode, verdicts) == (1, ["incomplete", "clean"])


def write(path, text, problem=None):
    result = transcript(problems=(Problem(problem, 1.0),) if problem else ())
    return Output(path.suffix[1:], None, {"a": path}, False).write("a", result, Document(text)).name


@pytest.mark.parametrize("problem", ["interrupted", "damaged"])
def test_a_partial_result_replaces_nothing(tmp_path, problem):
    path = tmp_path / "a.srt"
    write(path, "finished")
    assert write(path, "some", problem) == write(path, "some", problem) == "a.partial.srt"
    assert write(path, "less", problem) == "a.partial-2.srt"
    assert (path.read_text(), (tmp_path / "a.partial.srt").read_text()) == ("finished", "some")
    assert write(path, "finished again") == "a.srt"


def test_a_partial_result_takes_a_free_name_unless_it_would_look_finished(tmp_path):
    (tmp_path / "empty.json").touch()
    assert write(tmp_path / "empty.json", "some", "interrupted") == "empty.json"
    assert write(tmp_path / "a.srt", "all there is", "damaged") == "a.srt"
    assert write(tmp_path / "b.srt", "some", "interrupted") == "b.partial.srt"


def test_libraries_and_read_only_files_are_not_replaced(plain_clip, tmp_path):
    (locked := tmp_path / "locked.json").write_text("precious")
    locked.chmod(0o444)
    Library(db := tmp_path / "library.db").close()
    before = db.read_bytes()
    for path, cause in [(locked, "read-only"), (db, "library"), (f"{db}-wal", "library")]:
        result = run("extract", plain_clip, "--out", path, "--format", "json")
        assert result.returncode in (1, 2) and cause in result.stderr
        with pytest.raises(OutputError, match=cause):
            transcript(line("hello")).save(path, "json")
    assert (locked.read_text(), db.read_bytes()) == ("precious", before)
    assert sorted(os.listdir(tmp_path)) == ["library.db", "locked.json"]
