"""The seam around onnxruntime: a folder of ONNX graphs, with their alphabet and thresholds."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from vidtext.errors import ModelError
from vidtext.inference.ngrams import NGRAMS, NGrams

SHIPPED = Path(__file__).parents[1] / "weights"
_SUREST = 0.999  # No reading is certain.


class Network:
    def __init__(self, path: Path) -> None:
        settings = onnxruntime.SessionOptions()
        # These graphs are too small to share out; threads go to decoding and to other files.
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        settings.enable_mem_pattern = False  # Shapes vary, and each would keep its own plan.
        settings.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                path.read_bytes(), settings, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no base class.
            raise ModelError(
                f"{path}: {getattr(error, 'strerror', 'not a usable ONNX model')}"
            ) from None
        self._inputs = [node.name for node in self._session.get_inputs()]

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def __call__(self, *inputs: np.ndarray) -> list[Any]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))


@dataclass(frozen=True)
class Thresholds:
    selector: float
    gate: float
    proposal: float
    word: float


@dataclass(frozen=True)
class Calibration:
    """Turns the probability of a word's weakest symbol into the chance that the word is right."""

    slope: float = 1
    intercept: float = 0

    def __call__(self, probability: float) -> float:
        odds = (probability / max(1 - probability, 1e-5)) ** self.slope * math.exp(self.intercept)
        return min(odds / (1 + odds), _SUREST)


@dataclass(frozen=True)
class Models:
    version: str
    alphabet: tuple[str, ...]
    cjk: str  # The characters that `cjk_namer` tells apart, after its first output: unknown.
    thresholds: Thresholds
    calibration: Calibration
    verdict: dict[str, float] | None  # See `tracking/verdict.py`.
    ngrams: NGrams
    selector: Network
    gate: Network
    detector: Network
    detector_roi: Network
    recognizer: Network
    cjk_namer: Network

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> Models:
        path = folder / "manifest.json"
        try:
            manifest = json.loads(path.read_bytes())
            facts = (
                manifest["version"],
                tuple(manifest["alphabet"]),
                manifest["cjk"],
                Thresholds(**manifest["thresholds"]),
                Calibration(**manifest["calibration"]),
                manifest.get("verdict"),
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(
                f"{path}: {getattr(error, 'strerror', 'not a model manifest of this vidtext')}"
            ) from None
        names = ("selector", "gate", "detector", "detector_roi", "recognizer", "cjk_namer")
        return cls(
            *facts, NGrams(folder / NGRAMS), *(Network(folder / f"{name}.onnx") for name in names)
        )
