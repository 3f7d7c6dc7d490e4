"""Runs the pipeline's stages on one picture, for labelling and evaluation."""

import av

from vidtext.detection.rows import Row, group_rows
from vidtext.geometry import Rect
from vidtext.inference.pixels import Pixels
from vidtext.media.frame import Frame, Presentation, Scalers
from vidtext.pipeline.loop import Stages
from vidtext.recognition.read import Reading, RowReader
from vidtext.selection.regions import Regions


def as_frame(pixels: Pixels) -> Frame:
    return Frame(av.VideoFrame.from_ndarray(pixels, "rgb24"), 0, 0, Scalers(), Presentation())


def read_rows(stages: Stages, pixels: Pixels) -> list[tuple[Row, Reading]]:
    """Return every row that the detector finds with its reading, legible or not."""
    frame, reader = as_frame(pixels), RowReader(stages.recognizer)
    whole = Rect.spanning((0, frame.width), (0, frame.height), 0)
    rows = group_rows(stages.finder.find(frame, Regions([whole], []), []) or [])
    readings = reader.read(frame, [row.rect for row in rows])
    return [
        (row, reader.improve(frame, reading)) for row, reading in zip(rows, readings, strict=True)
    ]
