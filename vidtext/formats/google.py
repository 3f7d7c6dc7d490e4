"""The JSON shape of Google Video Intelligence's TEXT_DETECTION."""

import math
from collections import defaultdict
from typing import Any

from vidtext.formats.escaping import printable, to_json
from vidtext.results import Box, Line, SourceInfo, Waypoint
from vidtext.transcript import Transcript

_DATA_LOSS = 15  # google.rpc.Code


def render(transcript: Transcript) -> str:
    # Google lists each distinct text once, with a segment for every appearance.
    segments = defaultdict(list)
    for line in transcript.lines:
        segments[line.text].append(_text_segment(line, transcript.source))
    result: dict[str, Any] = {
        "inputUri": printable(transcript.source.name),
        "segment": _segment(transcript.source.start, transcript.source.duration),
        "textAnnotations": [{"text": text, "segments": found} for text, found in segments.items()],
    }
    notes = [f"{problem.reason} at {problem.start:g} s" for problem in transcript.problems]
    if transcript.unread:
        notes.append(f"text could not be read in {len(transcript.unread)} places")
    if notes:
        result["error"] = {"code": _DATA_LOSS, "message": "; ".join(notes)}
    return to_json({"annotationResults": [result]}, indent=1) + "\n"


def _offset(seconds: float) -> str:
    return f"{seconds:.3f}s"


def _segment(start: float, end: float) -> dict[str, str]:
    return {"startTimeOffset": _offset(start), "endTimeOffset": _offset(end)}


def _text_segment(line: Line, source: SourceInfo) -> dict[str, Any]:
    frames = [
        {
            "rotatedBoundingBox": {"vertices": _vertices(point.box, line, source)},
            "timeOffset": _offset(point.time),
        }
        for point in line.path or [Waypoint(line.start, line.box)]
    ]
    return {
        "segment": _segment(line.start, line.end),
        "confidence": line.confidence,
        "frames": frames,
    }


def _vertices(box: Box, line: Line, source: SourceInfo) -> list[dict[str, float]]:
    """Return the turned rectangle within an upright box, clockwise from the text's top left."""
    width, height = source.width or 1, source.height or 1
    across, down = (box[2] - box[0]) * width, (box[3] - box[1]) * height
    cos, sin = math.cos(math.radians(line.angle)), -math.sin(math.radians(line.angle))
    c, s = abs(cos), abs(sin)
    if abs(c * c - s * s) > 0.3:
        thickness = (down * c - across * s) / (c * c - s * s)
    else:
        # Near 45 degrees the box does not tell length from height: go by the letter count.
        thickness = (across + down) / (c + s) / (1 + 0.55 * len(line.text))
    length = (across + down) / (c + s) - thickness
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return [
        {
            "x": round(x + (u * length * cos - v * thickness * sin) / width, 4),
            "y": round(y + (u * length * sin + v * thickness * cos) / height, 4),
        }
        for u, v in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    ]
