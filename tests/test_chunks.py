"""A long file is read in chunks, and comes out as if it were not."""

import threading

import pytest

from models.synth.video import Caption, frames, write_video
from tests.support import timed
from vidtext import Extractor, Limits, Options
from vidtext.pipeline import chunks

CAPTIONS = [
    Caption("@harbour.clips", 0, 18, (0.85, 0.1), 0.05),
    Caption("Before the first seam", 1, 4),
    Caption("Across the first seam", 5, 8),
    Caption("Across the second", 10, 15),
]


@pytest.fixture(autouse=True)
def short_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SECONDS", 6.0)


@pytest.fixture(scope="module", params=["mp4", "mkv"])
def long_clip(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / f"long.{request.param}"
    return write_video(path, frames(CAPTIONS, 18, rate=10), rate=10)


def test_the_result_is_the_same_for_any_threads(extractor, long_clip):
    assert len(chunks.chunks_of(long_clip, Options())[0]) == 3
    seen = []
    result = Extractor(threads=2).extract(long_clip, progress=lambda *both: seen.append(both))
    assert timed(result) == timed(CAPTIONS) and result.complete
    assert (result.stats.frames, result.source.duration) == (180, 18)
    assert result == extractor.extract(long_clip)
    assert result.lines == extractor.extract(long_clip.read_bytes()).lines
    assert seen == sorted(seen) and seen[-1][1] == 18


def test_a_range_is_cut_up_too(extractor, long_clip):
    result = extractor.extract(long_clip, Options(start=2, end=14))
    assert [line[1:] for line in timed(result)] == [(2, 14), (2, 4), (5, 8), (10, 14)]
    assert (result.source.start, result.source.end) == (2, 14)


def test_what_a_stop_leaves_unread_is_one_problem(extractor, long_clip):
    stop = threading.Event()
    result = extractor.extract(long_clip, progress=lambda t, _: t >= 3 and stop.set(), stop=stop)
    assert [(p.reason, p.start, p.end) for p in result.problems] == [("interrupted", 3.1, 18)]


def test_the_deadline_holds_for_all_chunks_together(extractor, long_clip):
    result = extractor.extract(long_clip, Options(limits=Limits(deadline=1e-6)))
    assert [(p.start, p.end) for p in result.problems] == [(0, 18)]


def test_a_file_cut_short_keeps_its_beginning(extractor, tmp_path):
    whole = write_video(tmp_path / "a.mp4", frames(CAPTIONS, 18, rate=10), 10, movflags="faststart")
    data = whole.read_bytes()
    result = extractor.extract(data[: len(data) // 2])
    assert "Before the first seam" in result.text
    assert 4 < result.problems[0].start < 12 and result.problems[-1].end in (None, 18)
