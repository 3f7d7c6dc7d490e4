"""What the tracker concludes from the pixels under one fake reading."""

import pytest

from tests.fake_pipeline import PITCH, Drawn, World
from vidtext.tracking.observation import Observation
from vidtext.tracking.transitions import without_ghosts


def observed(text):
    world = World([Drawn(text, 40, 100)], 0)
    return world.frame, Observation.of(world.frame, world.read(world.detect()[0].rect), 1)


@pytest.mark.parametrize(("strength", "kept"), [(0.2, "brook"), (0.6, "amber brook cedar")])
def test_the_faint_ends_of_a_dissolving_line_are_left_out(strength, kept):
    frame, seen = observed("amber brook cedar")
    grey = frame.grey.copy()
    for end in (grey[:, : 40 + 5 * PITCH], grey[:, 40 + 12 * PITCH :]):
        end[:] = 30 + strength * (end - 30)
    assert without_ghosts(seen, grey).text.symbols == kept
