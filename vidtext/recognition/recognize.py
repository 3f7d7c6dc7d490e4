"""Reads strips, each one row of text: with vidtext's network, or with a PP-OCR model."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np
import yaml
from PIL import Image

from vidtext.errors import ModelError
from vidtext.inference.networks import Models, Network
from vidtext.inference.pixels import STRIP_HEIGHT, STRIP_STRETCH, STRIP_STRIDE, Floats, strip_batch
from vidtext.recognition.ctc import Decoder, Symbol
from vidtext.text.alphabet import BLANK

_WIDEST_STRIP = 8192
_WIDTH_STEP = 16
_COLUMNS_PER_BATCH = 2048


@dataclass(frozen=True)
class StripReading:
    symbols: list[Symbol]  # As they lie, left to right.
    ink: Floats  # The chance that each pixel of the stretched strip is part of a stroke.


class Recognizer(Protocol):
    wants_colour: bool

    def __call__(
        self, crops: list[Image.Image], stretch: float = STRIP_STRETCH
    ) -> list[StripReading]: ...


def _resized(crop: Image.Image, height: int, stretch: float) -> np.ndarray:
    width = min(max(round(crop.width * stretch * height / crop.height), 8), _WIDEST_STRIP)
    return np.asarray(crop.resize((width, height), Image.Resampling.BICUBIC))


class OwnRecognizer:
    wants_colour = False

    def __init__(self, models: Models, allowed: frozenset[str] | None = None) -> None:
        self._network, self._decode = models.recognizer, Decoder(models.alphabet, allowed)

    def __call__(
        self, crops: list[Image.Image], stretch: float = STRIP_STRETCH
    ) -> list[StripReading]:
        strips = [_resized(crop.convert("L"), STRIP_HEIGHT, stretch) for crop in crops]
        # Batched by padded width, so that a reading never depends on what it was batched with.
        by_width = defaultdict(list)
        for index, strip in enumerate(strips):
            by_width[-(-strip.shape[1] // _WIDTH_STEP) * _WIDTH_STEP].append(index)
        readings = {}
        for width, indices in by_width.items():
            size = max(1, _COLUMNS_PER_BATCH // width)
            for batch in (indices[start : start + size] for start in range(0, len(indices), size)):
                outputs = self._network(
                    strip_batch([strips[index] for index in batch], _WIDTH_STEP)
                )
                for index, probabilities, ink in zip(batch, *outputs, strict=True):
                    own = strips[index].shape[1]
                    symbols = self._decode(probabilities[: -(-own // STRIP_STRIDE)])
                    readings[index] = StripReading(symbols, ink[0, :, :own])
        return [readings[index] for index in range(len(crops))]


class PaddleRecognizer:
    """A PP-OCR recognition model. vidtext's network still finds the strokes, for the tracker."""

    wants_colour = True

    def __init__(self, path: Path, own: OwnRecognizer) -> None:
        self._network, self._own = Network(path), own
        alphabet = (BLANK, *_paddle_characters(path, self._network), " ")
        try:
            shape = self._network(np.zeros((1, 3, 48, 64), np.float32))[0].shape
        except Exception:  # onnxruntime's errors share no base class.
            shape = ()
        if len(shape) != 3 or shape[2] != len(alphabet):
            raise ModelError(
                f"{path}: not a PP-OCR recognition model with {len(alphabet) - 2} characters"
            )
        self._decode = Decoder(alphabet)

    def __call__(
        self, crops: list[Image.Image], stretch: float = STRIP_STRETCH
    ) -> list[StripReading]:
        readings = []
        for crop, own in zip(crops, self._own(crops, stretch), strict=True):
            blue_first = _resized(crop.convert("RGB"), 48, 1)[..., ::-1]
            batch = blue_first.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1
            readings.append(replace(own, symbols=self._decode(self._network(batch)[0][0])))
        return readings


def _paddle_characters(path: Path, network: Network) -> list[str]:
    if listed := network.metadata.get("character"):
        return listed.rstrip("\n").split("\n")
    settings = path.with_name("inference.yml")
    try:
        return [
            str(char)
            for char in yaml.safe_load(settings.read_bytes())["PostProcess"]["character_dict"]
        ]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        raise ModelError(
            f"{path}: it lists no characters; keep its inference.yml beside it"
        ) from None
