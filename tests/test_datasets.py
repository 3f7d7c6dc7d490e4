"""Boxes, masks and coverage from a transcript, and frames given as one array."""

import json
import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.synth.video import frames
from tests.support import CUES, ROOT, line, timed, transcript
from vidtext import InputError, OptionError, Problem, Transcript, Unread
from vidtext.coverage import mask_of, union_area
from vidtext.results import SourceInfo, Waypoint

PATH = Waypoint(4, (0.8, 0.5, 1.0, 0.6)), Waypoint(8, (0.0, 0.5, 0.2, 0.6))


def test_boxes_and_masks_at_a_time():
    moving = Unread(4, 8, (0.4, 0.5, 0.6, 0.6), path=PATH)
    made = transcript(line("a", 1, 2, (0.25, 0.5, 0.75, 0.75)), unread=(moving,))
    result = Transcript.from_dict(json.loads(json.dumps(made.to_dict())))
    assert [len(result.boxes_at(time)) for time in (0.999, 1, 1.999, 2)] == [0, 1, 1, 0]
    assert result.boxes_at(5) == [pytest.approx((0.6, 0.5, 0.8, 0.6))]
    mask = result.mask_at(1)
    assert mask.shape == (360, 640) and mask[180:270, 160:480].all() and mask.mean() == 0.125
    assert result.mask_at(1, (8, 4)).sum() == 4


def test_coverage_counts_overlaps_once():
    lines = line("a", 0, 2, (0, 0, 0.5, 0.2)), line("b", 1, 3, (0.25, 0, 0.75, 0.2))
    coverage = transcript(*lines, line("c", 4, 8, path=PATH)).coverage()
    assert (coverage.peak_area, coverage.duration, coverage.complete) == (0.15, 0.7, True)
    assert coverage.area == pytest.approx((0.1 + 0.15 + 0.1 + 4 * 0.02) / 10)


def test_coverage_of_a_still_and_of_a_damaged_file():
    still = Transcript(SourceInfo("a.png", 0, 10, 10), (line("a", 0, 0, (0, 0, 0.5, 0.5)),))
    assert (still.coverage().area, still.coverage().duration) == (0.25, 1)
    damaged = transcript(problems=(Problem("damaged data", 1),)).coverage()
    assert damaged.area == 0 and not damaged.complete


edges = st.lists(st.integers(0, 16), min_size=2, max_size=2, unique=True).map(sorted)


@given(st.lists(st.tuples(edges, edges), max_size=6))
def test_the_area_is_the_mask_s(spans):
    boxes = [(x[0] / 16, y[0] / 16, x[1] / 16, y[1] / 16) for x, y in spans]
    assert union_area(boxes) == mask_of(boxes, 16, 16).mean()


def test_an_array_or_tensor_with_a_frame_rate(extractor):
    import torch

    video = np.stack([pixels for _, pixels in frames(CUES, 3, rate=5)])
    channels_first = torch.from_numpy(video).permute(0, 3, 1, 2).contiguous()
    for given_as in (video, channels_first.permute(0, 2, 3, 1), list(video)):
        result = extractor.extract(given_as, fps=5)
        assert timed(result) == timed(CUES) and result.source.duration == 3
    with pytest.raises(InputError, match="permute"):
        extractor.extract(channels_first, fps=5)
    for source, fps in [(video, None), (video, 0), ("clip.mp4", 5)]:
        with pytest.raises(OptionError, match="fps"):
            extractor.extract(source, fps=fps)


def test_the_ray_example_s_measure(plain_clip, tmp_path):
    measure = runpy.run_path(str(ROOT / "examples/filter_clips.py"))["MeasureText"]()
    row = measure({"path": str(plain_clip)})
    assert row["complete"] and row["duration"] == pytest.approx(0.6) and 0 < row["area"] < 0.03
    assert not measure({"path": str(tmp_path / "none.mp4")})["complete"]
