"""A PP-OCR recognition model, for the rows that vidtext's own doubts, or for all of them."""

import math
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from vidtext.errors import ModelError
from vidtext.inference.hub import SETTINGS
from vidtext.inference.networks import Network
from vidtext.inference.pixels import STRIP_STRETCH
from vidtext.recognition.ctc import Decoder, Symbol
from vidtext.recognition.recognize import Recognizer, StripReading, batches_by_width, resized
from vidtext.text.alphabet import BLANK, UNKNOWN, compose, spell
from vidtext.text.scripts import Script, resolve_twins

_HEIGHT, _WIDTH_STEP, _STRIDE = 48, 32, 8
_DOUBTFUL = 0.97  # A row with a symbol below this goes to the second reader.
_UPRIGHT_STROKES = str.maketrans("I|", "ll")
_CONVINCING = 0.9  # What its reading of an unknown script must reach.


class PaddleModel:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)
        alphabet = (BLANK, *_characters(path, self._network), " ")
        try:
            shape = self._network(np.zeros((1, 3, _HEIGHT, 64), np.float32))[0].shape
        except Exception:  # onnxruntime's errors share no base class.
            shape = ()
        if len(shape) != 3 or shape[2] != len(alphabet):
            raise ModelError(
                f"{path}: not a PP-OCR recognition model with {len(alphabet) - 2} characters"
            )
        self._decode, self._characters = Decoder(alphabet), frozenset(alphabet)

    def __call__(self, crops: list[Image.Image]) -> list[list[Symbol]]:
        strips, readings = [resized(crop, _HEIGHT, 1) for crop in crops], {}
        for batch in batches_by_width(strips, _WIDTH_STEP):
            width = -(-strips[batch[0]].shape[1] // _WIDTH_STEP) * _WIDTH_STEP
            pixels = np.zeros((len(batch), 3, _HEIGHT, width), np.float32)
            for slot, index in zip(pixels, batch, strict=True):
                blue_first = strips[index].transpose(2, 0, 1)[::-1]
                slot[..., : blue_first.shape[2]] = blue_first / 127.5 - 1
            for index, probabilities in zip(batch, self._network(pixels)[0], strict=True):
                own = probabilities[: -(-strips[index].shape[1] // _STRIDE)]
                readings[index] = [s._replace(verbatim=True) for s in self._decode(own)]
        return [readings[index] for index in range(len(crops))]

    def can_spell(self, symbols: list[Symbol]) -> bool:
        """Whether it has the letters of a row. A few that it lacks may be our own misreadings."""
        words = "".join(symbol.text for symbol in symbols).split()
        text = "".join(resolve_twins([compose(word) for word in words], Script.LATIN))
        letters = [char for char in text if unicodedata.category(char)[0] in "LM"]
        foreign = {part for char in set(letters) - self._characters for part in spell(char)}
        sure = [s.probability for s in symbols if s.text in foreign and not s.text.isascii()]
        return sum(sure) < _CONVINCING


class SecondReader:
    """Keeps the better of two readings. vidtext's network still finds the strokes."""

    def __init__(self, own: Recognizer, model: PaddleModel, always: bool = False) -> None:
        """always: take the model's reading of every row, right or wrong."""
        self._own, self._model, self._always = own, model, always

    def __call__(
        self, crops: list[Image.Image], stretch: float = STRIP_STRETCH
    ) -> list[StripReading]:
        readings = self._own(crops, stretch)
        asked = [i for i, r in enumerate(readings) if self._always or self._is_worth_asking(r)]
        for index, symbols in zip(asked, self._model([crops[i] for i in asked]), strict=True):
            if self._always or _is_better(symbols, readings[index].symbols):
                readings[index] = replace(readings[index], symbols=symbols)
        return readings

    def _is_worth_asking(self, reading: StripReading) -> bool:
        doubtful = any(s.probability < _DOUBTFUL or s.text == UNKNOWN for s in reading.symbols)
        return (doubtful or not reading.symbols) and self._model.can_spell(reading.symbols)


def _is_better(theirs: list[Symbol], ours: list[Symbol]) -> bool:
    if len(theirs) <= 0.6 * len(ours):
        return False  # It passes over what it does not know.
    if _skeleton(theirs) == _skeleton(ours) and _is_clear(ours):
        return False  # It is weaker on spaces and look-alikes than our spelling rules.
    if _likelihood(theirs) < (0.95 if len(_skeleton(theirs)) < 3 else 0.3):
        return False  # It has no class for texture, and reads a letter or two into any.
    if sum(symbol.probability for symbol in ours if symbol.text == UNKNOWN) > 1.5:
        return min(symbol.probability for symbol in theirs) > _CONVINCING
    return _likelihood(theirs) > _likelihood(ours) ** 2


def _skeleton(symbols: list[Symbol]) -> str:
    text = spell("".join(symbol.text for symbol in symbols))
    return "".join(filter(str.isalnum, text.translate(_UPRIGHT_STROKES)))


def _is_clear(symbols: list[Symbol]) -> bool:
    return sum(symbol.probability for symbol in symbols) > 0.75 * len(symbols)


def _likelihood(symbols: list[Symbol]) -> float:
    return math.prod(s.probability * (s.text != UNKNOWN) for s in symbols if s.text != " ")


def _characters(path: Path, network: Network) -> list[str]:
    if listed := network.metadata.get("character"):
        return listed.rstrip("\n").split("\n")
    try:
        settings = yaml.safe_load(path.with_name(SETTINGS).read_bytes())
        return [str(char) for char in settings["PostProcess"]["character_dict"]]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        raise ModelError(f"{path}: it lists no characters; keep its {SETTINGS} beside it") from None
