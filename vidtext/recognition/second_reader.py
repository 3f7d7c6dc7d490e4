"""A PP-OCR recognition model, for the words that vidtext's own doubts, or for all of them."""

import math
import unicodedata
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from PIL import Image

from vidtext.errors import ModelError
from vidtext.geometry import runs
from vidtext.inference.hub import SETTINGS
from vidtext.inference.networks import Network
from vidtext.inference.pixels import STRIP_STRETCH
from vidtext.recognition.ctc import Decoder, Symbol
from vidtext.recognition.read import SURE
from vidtext.recognition.recognize import Recognizer, StripReading, batches_by_width, resized
from vidtext.text.alphabet import BLANK, UNKNOWN, compose, spell
from vidtext.text.scripts import Script, resolve_twins

_HEIGHT, _WIDTH_STEP, _STRIDE = 48, 32, 8
_OVERCONFIDENCE = 3  # Where we are in doubt, its chances to this power are nearer the truth.
_SHORT = 5  # Symbols.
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


class _Part(NamedTuple):
    """Some of a row's symbols, and the shares of its width between which they stand."""

    places: slice
    left: float
    right: float

    def cut_from(self, crop: Image.Image) -> Image.Image:
        left = min(round(self.left * crop.width), crop.width - 1)
        return crop.crop((left, 0, max(round(self.right * crop.width), left + 1), crop.height))

    def placed(self, symbols: list[Symbol]) -> list[Symbol]:
        width = self.right - self.left
        return [s._replace(position=self.left + s.position * width) for s in symbols]


class SecondReader:
    """Keeps the better of two readings. vidtext's network still finds the strokes."""

    def __init__(self, own: Recognizer, model: PaddleModel, always: bool = False) -> None:
        """always: take the model's reading of every row, right or wrong."""
        self._own, self._model, self._always = own, model, always

    def __call__(
        self, crops: list[Image.Image], stretch: float = STRIP_STRETCH
    ) -> list[StripReading]:
        readings = self._own(crops, stretch)
        asked = [
            (index, part)
            for index, reading in enumerate(readings)
            for part in self._parts_to_ask(reading.symbols)
        ]
        answers = self._model([part.cut_from(crops[index]) for index, part in asked])
        # From right to left, so that the places of a row's other parts still hold.
        for (index, part), theirs in reversed(list(zip(asked, answers, strict=True))):
            symbols = list(readings[index].symbols)
            if self._always or _is_better(theirs, symbols[part.places]):
                power = 1 if self._always else _OVERCONFIDENCE
                tempered = [s._replace(probability=s.probability**power) for s in theirs]
                symbols[part.places] = part.placed(tempered)
                readings[index] = replace(readings[index], symbols=symbols)
        return readings

    def _parts_to_ask(self, symbols: list[Symbol]) -> list[_Part]:
        """Return the runs of doubtful words. The others stay ours, and cost nothing more."""
        if self._always:
            return [_Part(slice(None), 0, 1)]
        if not self._model.can_spell(symbols):
            return []
        doubtful = [*map(_is_doubtful, symbols)]
        spaces = [i for i, s in enumerate(symbols) if s.text == " " and not doubtful[i]]
        marked = np.zeros(len(symbols), bool)
        for before, after in pairwise([-1, *spaces, len(symbols)]):
            marked[before + 1 : after] = any(doubtful[before + 1 : after])
        edges = [0.0, *(symbol.position for symbol in symbols), 1.0]
        # A cut costs context, so a short word between doubtful ones goes along.
        return [
            _Part(slice(start, stop), edges[start], edges[stop + 1])
            for start, stop in runs(marked, bridge=_SHORT)
        ]


def _is_doubtful(symbol: Symbol) -> bool:
    """Between I and l, the second reader knows no better."""
    shape = symbol.text.translate(_UPRIGHT_STROKES)
    alike = (p for text, p in symbol.alternatives if text.translate(_UPRIGHT_STROKES) == shape)
    return symbol.text == UNKNOWN or symbol.probability + sum(alike) < SURE


def _is_better(theirs: list[Symbol], ours: list[Symbol]) -> bool:
    if len(theirs) <= 0.6 * len(ours):
        return False  # It passes over what it does not know.
    if _skeleton(theirs) == _skeleton(ours) and _is_clear(ours):
        return False  # It is weaker on spaces and look-alikes than our spelling rules.
    is_scrawl = sum(symbol.probability for symbol in ours) <= 0.6 * len(ours)
    if _likelihood(theirs) < (0.95 if len(_skeleton(theirs)) < 3 else 0.7 if is_scrawl else 0.3):
        return False  # It has no class for texture, and reads letters into any.
    if is_scrawl and len(_skeleton(theirs)) == 1 and not _was_considered(theirs, ours):
        return False
    if sum(symbol.probability for symbol in ours if symbol.text == UNKNOWN) > 1.5:
        return min(symbol.probability for symbol in theirs) > _CONVINCING
    return _likelihood(theirs) > _likelihood(ours) ** 2


def _was_considered(theirs: list[Symbol], ours: list[Symbol]) -> bool:
    options = {text for s in ours for text in (s.text, *(other for other, _ in s.alternatives))}
    return any(symbol.text in options for symbol in theirs)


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
    except OSError, yaml.YAMLError, KeyError, TypeError:
        raise ModelError(f"{path}: it lists no characters; keep its {SETTINGS} beside it") from None
