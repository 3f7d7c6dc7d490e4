import os

from tests.support import run


def test_onnxruntime_records_no_telemetry(plain_clip, tmp_path):
    # onnxruntime keeps a device id and an event queue below HOME, except where CI is set.
    fresh = {"HOME": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    assert "quick brown fox" in run("extract", plain_clip, env=fresh).stdout
    assert not list(tmp_path.iterdir())
