"""Containers, orientation, odd timestamps, damage and hostile files."""

import socket
import struct

import av
import numpy as np
import pytest
from PIL import Image

from benchmarks.damage import check_damaged_copies
from models.synth.video import Caption, frames, write_video
from tests.support import CUES, clip, timed
from vidtext import InputError, LimitError, Limits, Options
from vidtext.media.frame import Frame, Presentation, Scalers


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mkv", "libx264"),
        ("a.ts", "libx264"),
        ("a.flv", "libx264"),
        ("a.h264", "libx264"),
        ("a.avi", "libx264"),
        ("b.avi", "mpeg4"),
        ("a.webm", "libvpx-vp9"),
        ("a.mpg", "mpeg2video"),
    ],
)
def test_containers(extractor, tmp_path, name, codec):
    result = extractor.extract(clip(tmp_path / name, CUES, 3, codec=codec))
    assert timed(result) == timed(CUES) and result.complete


def test_a_variable_frame_rate(extractor, tmp_path):
    sparse = (pair for n, pair in enumerate(frames(CUES, 3)) if n < 30 or n % 5 == 0)
    result = extractor.extract(write_video(tmp_path / "a.mkv", sparse))
    assert timed(result) == timed(CUES) and result.complete


def test_joined_streams_keep_time_increasing(extractor, tmp_path):
    part = clip(tmp_path / "a.ts", CUES, 3).read_bytes()
    assert [line.start for line in extractor.extract(part + part).lines] == [0.4, 1.6, 3.4, 4.6]


def test_a_line_outlives_a_change_of_size(extractor):
    small = frames(CUES, 3, size=(480, 270))
    mixed = (a if a[0] < 2 else b for a, b in zip(frames(CUES, 3), small, strict=True))
    assert timed(extractor.extract(mixed)) == timed(CUES)


def test_a_late_start_is_reached_by_seeking(extractor, tmp_path):
    captions = [
        Caption("Too early", 1, 2),
        Caption("Still showing", 7, 9),
        Caption("At the end", 9.2, 10),
    ]
    result = extractor.extract(clip(tmp_path / "a.mp4", captions, 10), Options(start=8.02))
    assert (
        timed(result) == [("Still showing", 8.02, 9), ("At the end", 9.2, 10)] and result.complete
    )


def test_a_display_matrix(extractor, tmp_path):
    stored = write_video(
        tmp_path / "a.mp4", ((t, np.rot90(p).copy()) for t, p in frames(CUES, 3))
    ).read_bytes()
    at = stored.index(b"tkhd") + 44
    matrix = struct.pack(">9i", 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    result = extractor.extract(stored[:at] + matrix + stored[at + 36 :])
    assert timed(result) == timed(CUES)
    assert (result.source.width, result.lines[0].angle) == (640, 0)


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (4000, 2)])
def test_extreme_shapes(extractor, size):
    result = extractor.extract([(0, Image.new("RGB", size))])
    assert not result.lines and result.complete


@pytest.mark.parametrize(
    ("name", "muxer"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.flv", {})]
)
def test_a_truncated_file_is_incomplete(extractor, tmp_path, name, muxer):
    data = clip(tmp_path / name, CUES, 3, **muxer).read_bytes()
    result = extractor.extract(data[: len(data) * 2 // 3])
    assert timed(result)[0] == timed(CUES)[0] and not result.complete


def test_damage_never_passes_for_complete(tmp_path):
    assert check_damaged_copies(40, tmp_path)["faults"] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"<html>404</html>\n" * 50, "not a video"), (None, "No such file")],
)
def test_bad_files_are_named_with_the_cause(extractor, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "upload.mp4").write_bytes(content)
    with pytest.raises(InputError, match=rf"upload\.mp4: .*{cause}"):
        extractor.extract(tmp_path / "upload.mp4")


def test_sound_alone_is_refused(extractor, tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux(stream.encode(silence) + stream.encode(None))
    with pytest.raises(InputError, match="no video stream"):
        extractor.extract(tmp_path / "a.mp4")


def test_playlists_and_addresses_reach_nothing(extractor, plain_clip, monkeypatch):
    monkeypatch.chdir(plain_clip.parent)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        place = f"127.0.0.1:{listener.getsockname()[1]}"
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n"
        scripts = [
            "ffconcat version 1.0\nfile plain.mp4\n",
            playlist.format(plain_clip),
            playlist.format(f"http://{place}/a.ts"),
        ]
        for upload in [
            *map(str.encode, scripts),
            f"http://{place}/a.mp4",
            f"rtsp://me:hunter2@{place}/cam",
            "concat:plain.mp4",
        ]:
            with pytest.raises(InputError) as refusal:
                extractor.extract(upload)
            assert "hunter2" not in str(refusal.value)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_limits(extractor, plain_clip):
    with pytest.raises(LimitError, match="640x360"):
        extractor.extract(plain_clip, Options(limits=Limits(pixels=100_000)))
    with pytest.raises(LimitError, match="longer than"):
        extractor.extract(plain_clip, Options(limits=Limits(duration=2)))
    late = extractor.extract(plain_clip, Options(limits=Limits(deadline=1e-6)))
    assert "deadline" in late.problems[0].reason


@pytest.mark.parametrize(
    "pairs", [[], [1], [(0, np.zeros((9, 9)))], [(1, np.zeros((9, 9, 3), np.uint8))] * 2, 7]
)
def test_bad_frames_are_refused(extractor, pairs):
    with pytest.raises(InputError):
        extractor.extract(pairs)


@pytest.mark.parametrize("turns", [0, 1])
def test_a_scaled_picture_is_whole_at_any_width(turns):
    colour = 200, 90, 30
    picture = av.VideoFrame.from_ndarray(np.full((90, 160, 3), colour, np.uint8), "rgb24")
    frame = Frame(picture.reformat(format="yuv420p"), 0, 0, Scalers(), Presentation(turns=turns))
    for side in range(96, 130, 2):
        assert np.allclose(np.dstack(frame.planes(side, side + 16)), colour, atol=6)
