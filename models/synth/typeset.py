"""Sets a row of words as a coverage mask, with a tight box around each word."""

import random
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageFont

from models.synth.corpus import Corpus, capitals
from models.synth.emoji import Emoji
from models.synth.fonts import Face, FontLibrary, open_font
from models.synth.languages import CJK_LANGUAGES, LANGUAGES, RIGHT_TO_LEFT
from models.synth.lexicon import Lexicon
from vidtext.inference.pixels import Floats, Pixels
from vidtext.text.alphabet import STACKED, is_cjk, spell
from vidtext.text.direction import display_order

_UNSHAPED_SCRIPTS = {"latin", "latin-extended", "vietnamese", "cyrillic", "greek"}
_IN_ANOTHER_FACE = 0.02  # Of words, as a stressed one or a brand is.
_IN_TWO_PARTS = 0.05
_TURNED_IN_COLUMNS = "ー「」『』（）【】《》"


@dataclass(frozen=True)
class Row:
    mask: Pixels  # Cropped to the ink.
    boxes: Floats  # Left, top, right, bottom of each word, left to right.
    words: list[str]  # The symbols of each word, as they lie.
    size: float  # Pixels per em.
    baseline: float
    language: str
    centres: tuple[float, ...] = ()  # The x of each CJK or stacked character.

    def scaled(self, across: float, down: float) -> Row:
        height, width = self.mask.shape
        new = max(1, round(width * across)), max(1, round(height * down))
        mask = cv2.resize(
            self.mask, new, interpolation=cv2.INTER_AREA if down < 1 else cv2.INTER_CUBIC
        )
        if down > 1.4:
            mask = cv2.addWeighted(mask, down, mask, 0, 128 * (1 - down))  # Keep edges crisp.
        boxes = self.boxes * np.array([new[0] / width, new[1] / height] * 2, np.float32)
        centres = tuple(x * new[0] / width for x in self.centres)
        size, baseline = self.size * down, self.baseline * down
        return replace(self, mask=mask, boxes=boxes, size=size, baseline=baseline, centres=centres)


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
    jitter: float = 0  # How far letters stray from the baseline, in pixels.


@dataclass(frozen=True)
class _Ink:
    mask: Pixels
    left: float
    top: int
    advance: float
    centres: tuple[float, ...] = ()  # From the mask's left edge.


class Typesetter:
    def __init__(self, fonts: FontLibrary, lexicon: Lexicon, emoji: Emoji) -> None:
        self.fonts, self.corpus, self.emoji = fonts, Corpus(lexicon), emoji
        self.languages = [
            name for name, (_, kind) in LANGUAGES.items() if fonts.has(kind) and lexicon.knows(name)
        ]
        self._shares = [LANGUAGES[name][0] for name in self.languages]

    def language(self, rng: random.Random) -> str:
        return rng.choices(self.languages, self._shares)[0]

    def setting(self, rng: random.Random, language: str | None = None, size: int = 36) -> Setting:
        language = language or self.language(rng)
        script = LANGUAGES[language][1]
        on_screen = rng.random() < {"code": 0.8, "en": 0.04}.get(language, 0)
        face = self.fonts.pick("screen" if on_screen and self.fonts.has("screen") else script, rng)
        tracking, roll = 0.0, rng.random()
        spaceable = script in _UNSHAPED_SCRIPTS or language in CJK_LANGUAGES
        if spaceable and language != "code" and roll < 0.7 and size > 20:
            low, high = (0.3, 1.3) if roll < 0.03 else (0.06, 0.3) if roll < 0.09 else (-0.05, 0.06)
            tracking = size * rng.uniform(low, high)
        natural = max(open_font(face, size).getlength(" "), 0.17 * size)
        space = natural * (rng.uniform(0.75, 1.3) if rng.random() < 0.85 else rng.uniform(1.3, 2.4))
        if rng.random() < 0.03:
            space = size * rng.uniform(0.8, 2.2)  # Between a table's cells.
        elif language == "code":
            space = natural
        elif language == "th" and rng.random() < 0.3:
            space = 2 * natural  # Between sentences.
        elif language in ("zh_CN", "zh_TW", "ja", "display"):
            space = size * rng.choice([0.3, 0.35, 0.5, 1])
        slant = rng.uniform(-0.1, 0.28) if rng.random() < 0.06 else 0
        in_capitals = face.capitals_only and script in _UNSHAPED_SCRIPTS
        space += 1.6 * max(tracking, 0)
        return Setting(language, face, size, tracking, space, slant, in_capitals)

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
            word = capitals(word, setting.language) if setting.capitals else word
            face = setting.face
            if not face.covers(word) or rng.random() < _IN_ANOTHER_FACE:
                other = self.fonts.fallback(word, LANGUAGES[setting.language][1], rng)
                if other is None:
                    continue
                face = other
            elif face.capitals_only:
                word = word.upper()
            ink = self._in_two_parts(word, face, setting, len(words) > 1, rng)
            ink = ink or _word_ink(word, face, setting, rng)
            label = spell(display_order(word, rtl) if rtl else word)
            if label and ink.mask.any() and len(ink.centres) == sum(map(is_cjk, label)):
                placed.append(replace(ink, left=pen + ink.left))
                labels.append(label)
                pen += ink.advance + setting.space
        if not placed:
            return None
        ink, boxes = _assemble(placed)
        row = Row(ink.mask, boxes, labels, setting.size, -ink.top, setting.language, ink.centres)
        return _slanted(row, setting.slant) if setting.slant else row

    def _in_two_parts(
        self, word: str, face: Face, setting: Setting, has_spaces: bool, rng: random.Random
    ) -> _Ink | None:
        """Now and then, change the face or leave a small gap: neither always means a space."""
        script = LANGUAGES[setting.language][1]
        if len(word) < 4 or script not in _UNSHAPED_SCRIPTS or rng.random() > _IN_TWO_PARTS:
            return None
        cut = rng.randrange(1, len(word) - 1)
        other, gap = self.fonts.fallback(word[cut:], script, rng), 0.0
        if has_spaces and rng.random() < 0.7:
            other, gap = face, rng.uniform(0.15, 0.4) * min(setting.space, 0.45 * setting.size)
        if other is None or other.capitals_only:
            return None
        first = _word_ink(word[:cut], face, setting, rng)
        second = _word_ink(word[cut:], other, setting, rng)
        pen = first.advance + setting.tracking + gap
        ink, _ = _assemble([first, replace(second, left=pen + second.left)])
        return replace(ink, advance=pen + second.advance)

    def column(
        self, setting: Setting, count: int, rng: random.Random, leading: float | None = None
    ) -> Row:
        """Stack upright characters, and lay the column down with its top on the left.

        `leading` is the distance between them, in their heights.
        """
        while True:
            text = "".join(self.corpus.row(setting.language, 2 * count, rng))[:count]
            if setting.language not in CJK_LANGUAGES:
                upper = setting.face.capitals_only or rng.random() < 0.65
                text = capitals(text, setting.language) if upper else text
                text = "".join(filter(str.isalnum, text))
            glyphs = [_glyph(char, setting.face, setting.size) for char in text]
            if len(text) > 1 and setting.face.covers(text) and all(g.mask.any() for g in glyphs):
                break
            setting = self.setting(rng, setting.language, setting.size)
        tallest = max(0.8 * setting.size, *(glyph.mask.shape[0] for glyph in glyphs))
        pitch = tallest * (leading or rng.choice([rng.uniform(1.03, 1.2), rng.uniform(1.05, 1.9)]))
        inks = []
        for index, (char, glyph) in enumerate(zip(text, glyphs, strict=True)):
            mask = glyph.mask if char in _TURNED_IN_COLUMNS else np.rot90(glyph.mask)
            height, width = mask.shape
            inks.append(_Ink(mask, index * pitch - width / 2, -height // 2, 0, (width / 2,)))
        ink, _ = _assemble(inks)
        box = np.array([(0, 0, *ink.mask.shape[::-1])], np.float32)
        words, baseline = [STACKED * len(text)], len(ink.mask)
        return Row(ink.mask, box, words, setting.size, baseline, setting.language, ink.centres)


def _draw(
    text: str,
    font: ImageFont.FreeTypeFont,
    direction: str | None = None,
    features: list[str] | None = None,
) -> _Ink:
    core, (left, top) = font.getmask2(
        text, "L", direction=direction, features=features, anchor="ls"
    )
    width, height = core.size
    if not width or not height:
        return _Ink(np.zeros((1, 1), np.uint8), 0, 0, 0)
    image = Image.new("L", core.size)
    image.im.paste(core, (0, 0, width, height))
    mask = np.asarray(image)
    x, y, w, h = cv2.boundingRect(mask)
    return _Ink(mask[y : y + max(h, 1), x : x + max(w, 1)], left + x, top + y, left + width)


@lru_cache(maxsize=500_000)
def _glyph(char: str, face: Face, size: int) -> _Ink:
    font = open_font(face, size)
    ink = _draw(char, font)
    # Some fonts list characters that they leave blank; without a centre, those are noticed.
    centres = (ink.mask.shape[1] / 2,) if is_cjk(char) and ink.mask.any() else ()
    return replace(ink, advance=font.getlength(char), centres=centres)


def _word_ink(word: str, face: Face, setting: Setting, rng: random.Random) -> _Ink:
    if not (setting.tracking or setting.jitter or setting.language in CJK_LANGUAGES):
        direction = "rtl" if setting.language in RIGHT_TO_LEFT else None
        # Old-style digits pass for small letters, and few fonts have them by default.
        features = ["onum"] if word[-1].isdigit() and rng.random() < 0.3 else None
        return _draw(word, open_font(face, setting.size), direction, features)
    glyphs, pen = [], 0.0
    for char in word:
        glyph = _glyph(char, face, setting.size)
        if char in _TURNED_IN_COLUMNS and rng.random() < 0.12:
            # As it looks when a column's characters are set side by side to be read.
            mask = np.rot90(glyph.mask, -1)
            height, width = mask.shape
            left, top = (glyph.advance - width) / 2, round(-0.38 * setting.size - height / 2)
            glyph = _Ink(mask, left, top, glyph.advance, (width / 2,))
        top = glyph.top + round(setting.jitter * rng.uniform(-1, 1))
        glyphs.append(_Ink(glyph.mask, pen + glyph.left, top, 0, glyph.centres))
        pen += glyph.advance + setting.tracking
    return replace(_assemble(glyphs)[0], advance=pen - setting.tracking)


def _assemble(inks: list[_Ink]) -> tuple[_Ink, Floats]:
    boxes = np.array(
        [(x := round(i.left), i.top, x + i.mask.shape[1], i.top + i.mask.shape[0]) for i in inks]
    )
    left, top = boxes[:, :2].min(0)
    boxes -= (left, top, left, top)
    mask = np.zeros((boxes[:, 3].max(), boxes[:, 2].max()), np.uint8)
    centres = []
    for ink, (x0, y0, x1, y1) in zip(inks, boxes.tolist(), strict=True):
        centres += [x0 + x for x in ink.centres]
        np.maximum(mask[y0:y1, x0:x1], ink.mask, out=mask[y0:y1, x0:x1])
    return _Ink(mask, int(left), int(top), 0, tuple(centres)), boxes.astype(np.float32)


def _slanted(row: Row, slant: float) -> Row:
    height, width = row.mask.shape
    reach = abs(slant) * height
    matrix = np.array([[1, -slant, max(slant, 0) * height], [0, 1, 0]])
    mask = cv2.warpAffine(row.mask, matrix, (width + round(reach), height))
    boxes = row.boxes + np.array([0.2, 0, 0.8, 0], np.float32) * reach
    return replace(row, mask=mask, boxes=boxes, centres=tuple(x + reach / 2 for x in row.centres))
