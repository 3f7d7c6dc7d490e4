"""Sets a row of words as a coverage mask, with a tight box around each word."""

import random
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
from PIL import ImageFont

from models.synth.corpus import LANGUAGES, RIGHT_TO_LEFT, Corpus
from models.synth.fonts import Face, FontLibrary, open_font
from vidtext.inference.pixels import Floats, Pixels
from vidtext.text.alphabet import spell
from vidtext.text.direction import display_order

_UNSHAPED_SCRIPTS = {"latin", "latin-extended", "vietnamese", "cyrillic", "greek", "chinese"}


@dataclass(frozen=True)
class Row:
    mask: Pixels  # Cropped to the ink.
    boxes: Floats  # Left, top, right, bottom of each word, left to right.
    words: list[str]  # The symbols of each word, as they lie.
    size: float  # Pixels per em.
    baseline: float
    language: str

    def scaled(self, across: float, down: float) -> "Row":
        height, width = self.mask.shape
        new = max(1, round(width * across)), max(1, round(height * down))
        mask = cv2.resize(
            self.mask, new, interpolation=cv2.INTER_AREA if down < 1 else cv2.INTER_CUBIC
        )
        if down > 1.4:
            mask = cv2.addWeighted(mask, down, mask, 0, 128 * (1 - down))  # Keep edges crisp.
        boxes = self.boxes * np.array([new[0] / width, new[1] / height] * 2, np.float32)
        return replace(
            self, mask=mask, boxes=boxes, size=self.size * down, baseline=self.baseline * down
        )


@dataclass(frozen=True)
class Setting:
    """What the rows of one paragraph share."""

    language: str
    face: Face
    size: int
    tracking: float  # Extra pixels between letters.
    space: float  # Pixels between words.
    slant: float
    capitals: bool


@dataclass(frozen=True)
class _Ink:
    mask: Pixels
    left: float
    top: int
    advance: float


class Typesetter:
    def __init__(self, fonts: FontLibrary, corpus: Corpus) -> None:
        self.fonts, self.corpus = fonts, corpus
        self._languages = [name for name, (_, script) in LANGUAGES.items() if fonts.has(script)]
        self._shares = [LANGUAGES[name][0] for name in self._languages]

    def setting(self, rng: random.Random, language: str | None = None, size: int = 36) -> Setting:
        language = language or rng.choices(self._languages, self._shares)[0]
        script = LANGUAGES[language][1]
        face = self.fonts.pick(script, rng)
        tracking, roll = 0.0, rng.random()
        if script in _UNSHAPED_SCRIPTS and roll < 0.45 and size > 20:
            tracking = size * (rng.uniform(0.06, 0.3) if roll < 0.07 else rng.uniform(-0.04, 0.06))
        natural = max(open_font(face.path, size).getlength(" "), 0.17 * size)
        space = natural * (rng.uniform(0.75, 1.3) if rng.random() < 0.85 else rng.uniform(1.3, 2.4))
        slant = rng.uniform(-0.1, 0.28) if rng.random() < 0.06 else 0
        capitals = face.capitals_only and script in _UNSHAPED_SCRIPTS
        return Setting(
            language, face, size, tracking, space + 1.6 * max(tracking, 0), slant, capitals
        )

    def row(self, setting: Setting, length: int, rng: random.Random) -> Row:
        """Set about `length` characters of random text."""
        while True:
            if row := self.set(self.corpus.row(setting.language, length, rng), setting, rng):
                return row

    def set(self, words: list[str], setting: Setting, rng: random.Random) -> Row | None:
        """Set the words that some font can draw; None if there are none."""
        rtl = setting.language in RIGHT_TO_LEFT
        placed, labels, pen = [], [], 0.0
        for word in words[::-1] if rtl else words:
            word = word.upper() if setting.capitals else word
            face = setting.face
            if not face.covers(word):
                other = self.fonts.fallback(word, LANGUAGES[setting.language][1], rng)
                if other is None:
                    continue
                face = other
            elif face.capitals_only:
                word = word.upper()
            ink = _word_ink(word, face, setting, rtl)
            label = spell(display_order(word, rtl) if rtl else word)
            if label and ink.mask.any():
                placed.append(replace(ink, left=pen + ink.left))
                labels.append(label)
                pen += ink.advance + setting.space
        if not placed:
            return None
        mask, boxes, _, top = _assemble(placed)
        row = Row(mask, boxes, labels, setting.size, -top, setting.language)
        return _slanted(row, setting.slant) if setting.slant else row


def _draw(text: str, font: ImageFont.FreeTypeFont, direction: str | None) -> _Ink:
    core, (left, top) = font.getmask2(text, "L", direction=direction, anchor="ls")
    width, height = core.size
    if not width or not height:
        return _Ink(np.zeros((1, 1), np.uint8), 0, 0, 0)
    mask = np.frombuffer(bytes(core), np.uint8).reshape(height, width)
    x, y, w, h = cv2.boundingRect(mask)
    return _Ink(mask[y : y + max(h, 1), x : x + max(w, 1)], left + x, top + y, left + width)


@lru_cache(maxsize=120_000)
def _glyph(char: str, path: str, size: int) -> _Ink:
    font = open_font(path, size)
    return replace(_draw(char, font, None), advance=font.getlength(char))


def _word_ink(word: str, face: Face, setting: Setting, rtl: bool) -> _Ink:
    if not setting.tracking:
        return _draw(word, open_font(face.path, setting.size), "rtl" if rtl else None)
    glyphs, pen = [], 0.0
    for char in word:
        glyph = _glyph(char, face.path, setting.size)
        glyphs.append(replace(glyph, left=pen + glyph.left))
        pen += glyph.advance + setting.tracking
    mask, _, left, top = _assemble(glyphs)
    return _Ink(mask, left, top, pen - setting.tracking)


def _assemble(inks: list[_Ink]) -> tuple[Pixels, Floats, int, int]:
    boxes = np.array(
        [(x := round(i.left), i.top, x + i.mask.shape[1], i.top + i.mask.shape[0]) for i in inks]
    )
    left, top = boxes[:, :2].min(0)
    boxes -= (left, top, left, top)
    mask = np.zeros((boxes[:, 3].max(), boxes[:, 2].max()), np.uint8)
    for ink, (x0, y0, x1, y1) in zip(inks, boxes, strict=True):
        np.maximum(mask[y0:y1, x0:x1], ink.mask, out=mask[y0:y1, x0:x1])
    return mask, boxes.astype(np.float32), int(left), int(top)


def _slanted(row: Row, slant: float) -> Row:
    height, width = row.mask.shape
    reach = abs(slant) * height
    matrix = np.array([[1, -slant, max(slant, 0) * height], [0, 1, 0]])
    mask = cv2.warpAffine(row.mask, matrix, (width + round(reach), height))
    return replace(row, mask=mask, boxes=row.boxes + np.array([0.2, 0, 0.8, 0], np.float32) * reach)
