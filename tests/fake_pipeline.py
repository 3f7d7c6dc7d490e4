"""Drives the tracker without any network: the detector and the reader look up what was drawn."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tests.support import DEJAVU
from vidtext import Options
from vidtext.assembly.reporter import Reporter
from vidtext.detection.find import FoundWord
from vidtext.detection.rows import Row
from vidtext.geometry import STILL, Rect
from vidtext.media.frame import Frame, Presentation, Scalers
from vidtext.pipeline.run import Gathered
from vidtext.recognition.ctc import Symbol
from vidtext.recognition.read import Reading, ReadWord, rectify
from vidtext.results import Stats
from vidtext.tracking.tracker import Tracker
from vidtext.tracking.verdict import Judge

SIZE, RATE, PITCH, HEIGHT = (640, 360), 25, 12, 16
_FONT = ImageFont.truetype(DEJAVU.with_name("DejaVuSansMono.ttf"), 20)


@dataclass(frozen=True)
class Drawn:
    text: str
    x: float  # Its left end, and its middle.
    y: float
    reads_as: str | None = None
    probability: float = 0.99
    doubtful: str = ""  # Symbols that are read less surely.


@cache
def _ground():
    noise = np.random.default_rng(0).integers(0, 120, (45, 80), np.uint8)
    return Image.fromarray(noise).resize(SIZE, Image.Resampling.BICUBIC)


class World:
    """One frame. `camera` moves all of it, the ground included."""

    def __init__(self, rows, time, camera=None, blur=0):
        self.rows, self.camera = rows, camera or STILL
        ink = Image.new("L", SIZE)
        draw = ImageDraw.Draw(ink)
        for row in rows:
            for index, symbol in enumerate(row.text):
                # Any other script is drawn as some Latin letter, since the font has none.
                shown = symbol if symbol.isascii() else chr(65 + ord(symbol) % 26)
                draw.text((round(row.x) + index * PITCH, round(row.y)), shown, 255, _FONT, "lm")
        picture = _ground().copy() if camera else Image.new("L", SIZE, 30)
        picture.paste(255, mask=ink)
        turn, shift = map(complex, self.camera.inverse())
        matrix = turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag
        picture, ink = (
            image.transform(SIZE, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
            if camera
            else image
            for image in (picture, ink)
        )
        self._ink = np.asarray(ink)
        pixels = np.asarray(picture.filter(ImageFilter.BoxBlur(blur)))
        picture = av.VideoFrame.from_ndarray(pixels, "gray")
        self.frame = Frame(picture, time, round(time + 1 / RATE, 6), Scalers(), Presentation())

    def _cells(self, row):
        for index, symbol in enumerate(row.reads_as or row.text):
            cell = self.camera.place(Rect(row.x + (index + 0.5) * PITCH, row.y, PITCH, HEIGHT))
            if 0 < cell.x < SIZE[0] and 4 < cell.y < SIZE[1] - 4:
                yield symbol, Rect(cell.x, cell.y, cell.length, cell.height)

    def detect(self):
        cells = ([cell for s, cell in self._cells(row) if s != " "] for row in self.rows)
        boxes = [Rect.around(row, 0) for row in cells if row]
        return [
            Row(
                box,
                [
                    FoundWord(
                        box.moved(side * (box.length - PITCH) / 2, 0).grown(
                            (PITCH - box.length) / 2, 0
                        ),
                        0.98,
                    )
                    for side in (-1, 0, 1)
                ],
            )
            for box in boxes
        ]

    def read(self, rect):
        strip, words = rect.grown(0.6 * rect.height, 3), []
        left, top, right, bottom = map(round, strip.bounds())
        strip = Rect.spanning(
            (max(left, 0), min(right, SIZE[0])), (max(top, 0), min(bottom, SIZE[1])), 0
        )
        for row in self.rows:
            cells = [(s, cell) for s, cell in self._cells(row) if cell.share_inside(strip) > 0.6]
            for is_space, run in groupby(cells, lambda pair: pair[0] == " "):
                text, places = zip(*run, strict=True)
                chance = row.probability
                symbols = tuple(
                    Symbol(s, (n + 0.5) / len(text), 0.6 if s in row.doubtful else chance)
                    for n, s in enumerate(text)
                )
                word = ReadWord(
                    "".join(text), Rect.around(places, 0), chance, chance, chance, symbols
                )
                words += [word] * (not is_space)
        crop = rectify(self._ink, strip)
        ink = np.asarray(crop.resize((max(round(32 * crop.width / crop.height), 8), 32))) / 255
        return Reading(sorted(words, key=lambda word: word.rect.x), strip, ink, rect)


def track(show, seconds, camera=lambda time: None, blur=lambda time: 0, seams=()):
    """Return the transcript of `show(time)`, a list of rows. Its stats count the readings."""
    judge, tracker, reads, events = Judge(), None, 0, []
    reporter = Reporter(judge, 0, None)
    for index in range(round(seconds * RATE)):
        time = index / RATE
        world = World(show(time), time, camera(time), blur(time))
        cut = []
        if tracker and time in seams:
            tracker.end_all(time)
            cut, tracker = tracker.take_finished(), None
        tracker = tracker or Tracker(world.frame, judge)
        rechecks = tracker.follow(world.frame)
        tracker.confirm([world.read(request.rect) for request in rechecks])
        requests = tracker.plan([] if blur(time) else world.detect())
        tracker.update([world.read(request.rect) for request in requests])
        reads += len(rechecks) + len(requests)
        events += reporter.events(time, tracker.tracks, cut + tracker.take_finished())
    tracker.end_all(seconds)
    events += reporter.events(math.inf, [], tracker.take_finished())
    appeared, ended = ([e.line.id for e in events if e.kind == k] for k in ("appeared", "ended"))
    assert sorted(appeared) == sorted(set(ended)) == sorted(ended)
    return Gathered(events).transcript(
        "fake", SIZE, seconds, Options(), Stats(crops_read=reads), ""
    )
