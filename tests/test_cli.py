import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec

import psutil
import pytest
from PIL import Image

from tests.support import CUES, ROOT, VIDTEXT, clip, run, timed
from vidtext import Transcript


def test_extract_to_a_file_and_to_stdout(plain_clip, tmp_path):
    result = run("extract", plain_clip, "--out", tmp_path / "new/subs.json")
    assert (result.returncode, result.stdout) == (
        0,
        "",
    ) and "2 lines from 75 frames" in result.stderr
    assert timed(Transcript.load(tmp_path / "new/subs.json")) == timed(CUES)
    assert run("extract", plain_clip, "--start", "0:01.4").stdout == "Meet at gate 42\n"


def test_a_pipe(plain_clip):
    result = subprocess.run(
        [*VIDTEXT, "extract", "-", "-q"], input=plain_clip.read_bytes(), capture_output=True
    )
    assert (result.stdout, result.stderr) == (b"The quick brown fox\nMeet at gate 42\n", b"")


def test_a_batch_mirrors_folders_and_survives_a_bad_file(plain_clip, tmp_path):
    for name in ("in/sub/clip.MP4", "one/take:2 字幕.mp4", "two/take:2 字幕.mp4"):
        (tmp_path / name).parent.mkdir(parents=True)
        shutil.copy(plain_clip, tmp_path / name)
    (tmp_path / "in/bad\x1b[2J.mp4").write_text("not a video")
    (tmp_path / "in/notes.txt").write_text("not an input")
    result = run(
        "extract", "in", "one", "two/take:2 字幕.mp4", "in", "--out-dir", "out", cwd=tmp_path
    )
    assert result.returncode == 1 and "not a video" in result.stderr and "\x1b" not in result.stderr
    written = sorted(
        str(path.relative_to(tmp_path / "out")) for path in (tmp_path / "out").rglob("*.json")
    )
    assert written == ["one/take:2 字幕.mp4.json", "sub/clip.MP4.json", "two/take:2 字幕.mp4.json"]


def test_lines_left_out_are_counted(tmp_path):
    result = run("extract", ROOT / "examples/clip.mp4", "--out", tmp_path / "a.srt")
    assert "3 lines left out" in result.stderr and "NORTH" not in (tmp_path / "a.srt").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--out", "plain.mp4", "--format", "json"],
        ["--out", "a.xyz"],
        ["--region", "0,0,640,360"],
        ["--start", "5", "--end", "2"],
        ["--language", "xx"],
        ["--threads", "0"],
        ["other.mp4", "--out", "a.json"],
    ],
)
def test_wrong_usage(plain_clip, arguments):
    before = plain_clip.read_bytes()
    assert run("extract", "plain.mp4", *arguments, cwd=plain_clip.parent).returncode == 2
    assert os.listdir(plain_clip.parent) == ["plain.mp4"] and plain_clip.read_bytes() == before


def test_redirected_files_are_not_replaced(plain_clip, tmp_path):
    upload, log = shutil.copy(plain_clip, tmp_path / "upload"), tmp_path / "log"
    log.write_text("earlier\n")
    with upload.open("rb") as stdin, log.open("a") as stdout:
        command = [*VIDTEXT, "extract", "-", "--format", "txt", "--out"]
        assert subprocess.call([*command, upload], stdin=stdin) == 2
        subprocess.check_call([*command, "/dev/stdout"], stdin=stdin, stdout=stdout)
    assert log.read_text() == "earlier\nThe quick brown fox\nMeet at gate 42\n"


def test_help_loads_no_model():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "vidtext", "--help"],
        capture_output=True,
        text=True,
    )
    assert (
        "extract" in result.stdout
        and "onnxruntime" not in result.stderr
        and "numpy" not in result.stderr
    )


def test_ctrl_c_during_the_progress_bar_writes_what_was_read(tmp_path):
    (tmp_path / "long.h264").write_bytes(clip(tmp_path / "part.h264", CUES, 3).read_bytes() * 2000)
    terminal, stderr = pty.openpty()
    command = [*VIDTEXT, "extract", "long.h264", "--out", "a.json"]
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=stderr, env=os.environ | {"TERM": "xterm"}
    ) as process:
        shown, readers = b"", psutil.Process(process.pid).children
        while b"long.h264" not in shown or sum(r.cpu_times().user for r in readers(True)) < 3:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
    result = json.loads((tmp_path / "a.json").read_text())
    assert (process.returncode, result["complete"], result["problems"][0]["reason"]) == (
        3,
        False,
        "interrupted",
    )
    assert result["lines"][0]["text"] == CUES[0].text


@pytest.mark.parametrize("command", [["scan", "--contacts"], ["extract"]])
def test_ctrl_c_names_the_inputs_that_were_not_read(plain_clip, tmp_path, command):
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(
        [*VIDTEXT, *command, pipe, "next.mp4", "rtsp://me:hunter2@127.0.0.1/a", "--threads=1"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        with pipe.open("wb") as writer:
            process.send_signal(signal.SIGINT)
            writer.write(plain_clip.read_bytes())
        shown = process.stdout.read()
    assert process.returncode == 3 and shown.count("not read: interrupted") == 2
    assert "next.mp4" in shown and "hunter2" not in shown


def test_scan_statuses(plain_clip, tmp_path):
    (tmp_path / "hit.txt").write_text("brown fox")
    (tmp_path / "miss.txt").write_text("grey wolf")
    (tmp_path / "bad.mp4").write_text("not a video")
    for arguments, status, verdict in [
        ([plain_clip, "--terms", "hit.txt"], 4, "flagged"),
        ([plain_clip, "--terms", "miss.txt"], 0, "clean"),
        ([plain_clip, "--contacts", "--deadline", "0.0001"], 3, "incomplete"),
        (["bad.mp4", "--contacts"], 1, "incomplete"),
    ]:
        result = run("scan", *arguments, cwd=tmp_path)
        assert (result.returncode, json.loads(result.stdout)["verdict"]) == (status, verdict)
    assert run("scan", plain_clip).returncode == 2


def test_scan_finds_uploads_by_content_and_echoes_no_password(plain_clip, tmp_path):
    shutil.copy(plain_clip, tmp_path / "upload123")
    (tmp_path / "terms.txt").write_text("brown fox")
    result = run("scan", ".", "rtsp://me:hunter2@127.0.0.1/a", "--terms", "terms.txt", cwd=tmp_path)
    assert [json.loads(row)["verdict"] for row in result.stdout.splitlines()] == [
        "flagged",
        "incomplete",
    ]
    assert result.returncode == 4 and "hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("upload", ["upload123", "upload."])
def test_scan_passes_over_no_file_in_silence(plain_clip, tmp_path, upload):
    (tmp_path / upload).write_bytes(plain_clip.read_bytes()[:30])
    Image.new("RGB", (64, 64)).save(tmp_path / "photo.tiff")
    Image.new("RGB", (64, 64)).save(tmp_path / "photo.png")
    (tmp_path / "notes.txt").write_text("not an upload")
    result = run("scan", ".", "--contacts", cwd=tmp_path)
    verdicts = {row["name"]: row["verdict"] for row in map(json.loads, result.stdout.splitlines())}
    assert verdicts == {"photo.png": "clean", "photo.tiff": "clean", upload: "incomplete"}
    assert result.returncode == 1 and "1 file skipped" in result.stderr


@pytest.mark.parametrize("command", [["search", "x", "--db"], ["extract", "x", "--second-reader"]])
def test_a_file_that_cannot_be_reached_is_not_called_missing(tmp_path, command):
    (tmp_path / "loop").symlink_to("loop")  # Root may open a locked folder, but not this.
    result = run(*command, tmp_path / "loop/file")
    assert result.returncode and "symbolic links" in result.stderr


def test_a_usage_error_in_a_file_has_no_colours():
    terminal, its_end = pty.openpty()
    env = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    result = subprocess.run(
        [*VIDTEXT, "extract"], stdout=its_end, stderr=subprocess.PIPE, env=env | {"TERM": "xterm"}
    )
    os.close(terminal), os.close(its_end)
    assert b"usage" in result.stderr and b"\x1b" not in result.stderr


def example(name, *arguments):
    return subprocess.check_output(
        [sys.executable, ROOT / "examples" / name, *arguments], text=True
    )


def test_the_upload_example(plain_clip, tmp_path):
    (tmp_path / "terms.txt").write_text("grey wolf")
    assert example("upload_check.py", plain_clip, tmp_path / "terms.txt") == "publish\n"
    assert (
        example("upload_check.py", ROOT / "examples/clip.mp4", tmp_path / "terms.txt")
        == "reject: 'www.example.com/tickets' at 6.80 s\n"
    )


def test_the_decord_example(plain_clip):
    if not find_spec("decord"):
        pytest.skip("decord has no wheel for this machine")
    assert (
        example("decord_frames.py", plain_clip)
        == "0.40 1.20 The quick brown fox\n1.60 2.60 Meet at gate 42\n"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize(("size", "status"), [((20_000, 20_000), 1), ((7680, 4320), 0)])
def test_a_huge_picture_under_a_cap_on_memory(tmp_path, size, status):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    Image.new("1", size).save(tmp_path / "upload.png")
    result = run("scan", tmp_path / "upload.png", "--contacts", preexec_fn=cap)
    assert result.returncode == status and ("pixels" in result.stderr) == bool(status)
