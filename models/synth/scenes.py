"""Whole pictures with paragraphs of text on them, for the detector, the gate and the selector."""

import math
import random
import string
from dataclasses import dataclass, replace

import cv2
import numpy as np

from models.synth.backgrounds import Backgrounds
from models.synth.damage import degrade, filmed
from models.synth.fonts import open_font
from models.synth.languages import CJK_LANGUAGES
from models.synth.paint import Style, draw_pointer, paint, random_style
from models.synth.typeset import Row, Setting, Typesetter
from models.synth.warp import Arc
from vidtext.geometry import Rect
from vidtext.inference.pixels import Floats, Pixels
from vidtext.text.alphabet import STACKED

_POOL_SIZE = 1500
_LONGEST_BOX = 13  # In heights: about the longest anchor.
# In ems. Columns stand further apart than their characters, or nobody could tell the direction.
_ROW_GAPS, _COLUMN_GAPS = (0.08, 0.14, 0.25, 0.4, 0.7, 0.9), (0.4, 0.6, 0.9)
_BRACKET_ROWS = "} } } { }; ]; ); });".split()
_ICONS = "★☎✈✔☺☀☁☂♠♥♦♣●■▲►◆✂✉✿❄➜⚙⚠⚽☕☆○□◇♛♞☯⌂⚓"


@dataclass(frozen=True)
class Block:
    """A paragraph, ready to paint."""

    mask: Pixels
    panel: Pixels
    words: Floats  # Centre x and y, length, height and angle (clockwise radians) of each word.
    em: float


@dataclass(frozen=True)
class Scene:
    pixels: Pixels
    words: Floats
    ignored: Floats  # Words that are cut by the edge, or too small: neither text nor background.


class SceneMaker:
    def __init__(self, typesetter: Typesetter, backgrounds: Backgrounds, reuse: float) -> None:
        """Typesetting costs most, so a share `reuse` of paragraphs is taken from earlier ones."""
        self._typesetter, self.backgrounds, self._reuse = typesetter, backgrounds, reuse
        self._paragraphs: list[list[Row]] = []

    def scene(
        self, width: int, height: int, rng: random.Random, blocks: int, smallest: float
    ) -> Scene:
        picture = self.background(width, height, rng)
        if rng.random() < 0.2:
            self._add_icons(picture, rng)
        taken = np.zeros((height, width), bool)
        words = [np.zeros((0, 5), np.float32)]
        if blocks and rng.random() < 0.08:
            # Large text that later blocks are free to lie over, as a cue does over a title.
            block = self.block(rng.uniform(50, 130), 1.5 * width, rng, turned=0)
            words += _place(picture, block, taken.copy(), rng)
            blocks = 2
        for _ in range(blocks):
            size = rng.choice(
                [rng.uniform(smallest, 20), rng.uniform(12, 34), smallest * 12 ** rng.random()]
            )
            words += _place(picture, self.block(size, width, rng), taken, rng)
        for _ in range(rng.choice([0, 1, 2, 3]) * bool(blocks)):
            words += _place(picture, self.lone_word(smallest, rng), taken, rng)
        shown = np.concatenate(words)
        for _ in range(2 * (rng.random() < 0.2)):
            shown = self._with_cue_on_top(picture, shown, rng)
        if rng.random() < 0.08:
            draw_pointer(picture, rng.uniform(9, 28), rng)
        if rng.random() < 0.18:
            picture = filmed(picture, rng, 0.6)
        return sort_out(degrade(picture, rng, 0.6), shown)

    def _with_cue_on_top(self, picture: Pixels, words: Floats, rng: random.Random) -> Floats:
        """Paint a row across one of the words, as a subtitle on a sign. Return what still shows."""
        signs = words[(words[:, 3] > 14) & (np.abs(words[:, 4]) < 0.2) & (words[:, 2] > 40)]
        if not len(signs):
            return words
        x, y, length, height, _ = rng.choice(signs.tolist())
        row = rng.choice(self._paragraph(rng))
        if STACKED in row.words[0]:
            return words
        zoom = max(min(height * rng.uniform(0.5, 1.3), 44), 15) / row.size
        cue = _stack([_cut(row.scaled(zoom, zoom), picture.shape[1])], rng)
        x += rng.uniform(-0.5, 0.5) * length - rng.uniform(0.1, 0.9) * cue.mask.shape[1]
        y += rng.uniform(-0.9, 0.9) * height - cue.mask.shape[0] / 2
        spot = round(x), round(y)
        if not (view := region(picture, cue, spot)).size:
            return words
        stamp(picture, cue, spot, random_style(view, rng, outlined=True))
        on_top = cue.words + np.array([*spot, 0, 0, 0], np.float32)
        hidden = (
            sum(Rect(*w).share_inside(Rect(*c)) for c in on_top.tolist()) for w in words.tolist()
        )
        return np.concatenate([words[np.array(list(hidden)) < 0.55], on_top])

    def background(
        self, width: int, height: int, rng: random.Random, texture: float = 0.25
    ) -> Pixels:
        if self.backgrounds.decoys and rng.random() < texture / 2:
            return self.backgrounds.decoy(width, height, 8 * 5 ** rng.random(), rng)
        if rng.random() < 0.8 * texture:
            return self.backgrounds.texture(width, height, rng)
        return self.backgrounds.sample(width, height, rng, 0.7)

    def block(self, size: float, room: float, rng: random.Random, turned: float = 0.17) -> Block:
        """Return a paragraph at `size` pixels per em, cut to about `room` pixels of width."""
        stretch = rng.triangular(0.4 if size > 24 else 0.7, 1.25, 1) if rng.random() < 0.35 else 1
        spread = rng.random() < 0.15  # On a poster, each row has a size of its own.
        rows = []
        for row in self._paragraph(rng):
            zoom = max(size * rng.uniform(0.3, 1.2), min(size, 9)) if spread else size
            rows.append(row.scaled(stretch * zoom / row.size, zoom / row.size))
        limit = room * rng.uniform(0.3, 1.05)
        rows = [_cut(row, limit) for row in rows[: max(1, int(130 / size))]]
        if STACKED in rows[0].words[0]:
            return _turn(_stack(rows, rng, _COLUMN_GAPS, (0, 0, 0, 0.5)), math.pi / 2, rng)
        block = _stack(rows, rng)
        height, width = block.mask.shape
        if width > 3 * height and rng.random() < 0.4 * turned:
            arc = Arc.random(block.mask.shape, size * rng.uniform(0.4, 3), rng)
            words = np.array([arc.box(*word[:4]) for word in block.words.tolist()], np.float32)
            return Block(arc.bend(block.mask), arc.bend(block.panel), words, block.em)
        if rng.random() >= turned:
            return block
        angle = rng.choice(
            [rng.gauss(0, 9), rng.uniform(-90, 90), rng.uniform(-90, 90), rng.choice([-90, 90])]
        )
        return _turn(block, math.radians(angle), rng)

    def lone_word(self, smallest: float, rng: random.Random) -> Block:
        """Among the many words of paragraphs, a lone one must be common to be learned."""
        row = None
        while row is None:
            text = self._typesetter.corpus.short_cue(rng)
            row = self._typesetter.set([text], self._typesetter.setting(rng, "en"), rng)
        zoom = 1.7 * smallest * 6 ** rng.random() / row.size
        return _stack([row.scaled(zoom, zoom)], rng)

    def _paragraph(self, rng: random.Random) -> list[Row]:
        if len(self._paragraphs) > 20 and rng.random() < self._reuse:
            return rng.choice(self._paragraphs)
        setting = self._typesetter.setting(rng, "en" if rng.random() < 0.3 else None)
        if rng.random() < (
            0.3 if setting.language in CJK_LANGUAGES else 0.05 * (setting.language == "en")
        ):
            return self._remember(self._columns(setting, rng))
        if rng.random() < 0.07 and (table := self._table(rng)):
            return self._remember(table)
        if rng.random() < 0.1 and (rows := self._short_rows(setting, rng)):
            return self._remember(rows)
        rows = [
            self._typesetter.row(
                setting, rng.choice([rng.randint(1, 8), rng.randint(8, 40), 16]), rng
            )
            for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 5]))
        ]
        return self._remember(rows)

    def _columns(self, setting: Setting, rng: random.Random) -> list[Row]:
        """Side by side, at one pitch, their characters line up across as well as down."""
        count = rng.choice([1, 1, 2, 3, 4] if setting.language in CJK_LANGUAGES else [1, 1, 2])
        leading = rng.uniform(1.03, 1.2) if count > 1 else None
        lengths = (rng.randint(2 + count, 12) for _ in range(count))
        return [self._typesetter.column(setting, n, rng, leading) for n in lengths]

    def _short_rows(self, setting: Setting, rng: random.Random) -> list[Row]:
        """Return a brief cue over its translation, which is no column, or a listing's brackets."""
        typesetter = self._typesetter
        if setting.language in CJK_LANGUAGES:
            english, shrink = typesetter.setting(rng, "en"), rng.uniform(0.55, 1)
            below = typesetter.row(english, rng.randint(2, 4), rng).scaled(shrink, shrink)
            cue = typesetter.corpus.word(setting.language, rng)[: rng.choice([1, 1, 2])]
            rows = [typesetter.set([cue], setting, rng), replace(below, size=setting.size)]
            return list(filter(None, rows))[: rng.choice([1, 2, 2])]
        code = typesetter.setting(rng, "code")
        closing = [typesetter.set([rng.choice(_BRACKET_ROWS)], code, rng) for _ in "12"]
        return list(filter(None, [typesetter.row(code, 16, rng), *closing]))

    def _table(self, rng: random.Random) -> list[Row]:
        """Return rows of numbers that stand in columns, which are not to be read downwards."""
        setting = self._typesetter.setting(rng, rng.choice(["en", "code"]))
        setting = replace(setting, space=setting.size * rng.uniform(0.6, 3), tracking=0)
        widths = [rng.randint(1, 4)] * rng.randint(1, 6)
        cells = (["".join(rng.choices(string.digits, k=k)) for k in widths] for _ in range(9))
        return [row for words in cells if (row := self._typesetter.set(words, setting, rng))]

    def _remember(self, rows: list[Row]) -> list[Row]:
        self._paragraphs = [*self._paragraphs[-_POOL_SIZE:], rows]
        return rows

    def _add_icons(self, picture: Pixels, rng: random.Random) -> None:
        for _ in range(rng.randrange(3)):
            spot = rng.randrange(picture.shape[1]), rng.randrange(picture.shape[0])
            self._typesetter.emoji.paste(picture, spot, rng.randint(12, 48), rng)
        if not self._typesetter.fonts.has("symbols"):
            return
        face = self._typesetter.fonts.pick("symbols", rng)
        for icon in filter(face.covers, rng.sample(_ICONS, 3)):
            size = rng.choice([12, 18, 28, 44])
            core = open_font(face, size).getmask(icon)
            mask = np.pad(np.frombuffer(bytes(core), np.uint8).reshape(core.size[::-1]), 4)
            block = Block(mask, mask, np.zeros((0, 5), np.float32), size)
            spot = rng.randrange(picture.shape[1] - 8), rng.randrange(picture.shape[0] - 8)
            stamp(picture, block, spot, random_style(region(picture, block, spot), rng))


def _place(picture: Pixels, block: Block, taken: np.ndarray, rng: random.Random) -> list[Floats]:
    """Paint a block where there is room, and return its words; nothing if there is none."""
    if not (spot := find_room(block, taken, rng)):
        return []
    stamp(picture, block, spot, random_style(region(picture, block, spot), rng))
    return [block.words + np.array([*spot, 0, 0, 0], np.float32)]


def region(picture: np.ndarray, block: Block, spot: tuple[int, int]) -> np.ndarray:
    """Return the view of `picture` that the block covers when its corner is at `spot`."""
    (x, y), (height, width) = spot, block.mask.shape
    return picture[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]


def stamp(picture: Pixels, block: Block, spot: tuple[int, int], style: Style) -> None:
    view = region(picture, block, spot)
    if view.size:
        x, y = max(-spot[0], 0), max(-spot[1], 0)
        part = np.s_[y : y + view.shape[0], x : x + view.shape[1]]
        view[:] = paint(view.copy(), block.mask[part], block.em, style, block.panel[part])


def find_room(block: Block, taken: np.ndarray, rng: random.Random) -> tuple[int, int] | None:
    """Claim a free spot, which may hang a little over the edge."""
    for _ in range(8):
        x, y = (
            rng.randint(min(0, room - side) - side // 8, max(0, room - side) + side // 8)
            for room, side in zip(taken.shape[::-1], block.mask.shape[::-1], strict=True)
        )
        view = region(taken, block, (x, y))
        if view.size and not view.any():
            view[:] = True
            return x, y
    return None


def sort_out(picture: Pixels, words: Floats) -> Scene:
    """Clip level words and columns to the picture, and set aside what cannot be learned from."""
    height, width = picture.shape[:2]
    words = words.copy()
    upright = np.abs(np.cos(words[:, 4])) < 0.01
    for axis, room, along in ((0, width, words[:, 4] == 0), (1, height, upright)):
        first, last = ((words[:, axis] + side * words[:, 2] / 2).clip(0, room) for side in (-1, 1))
        cut = along & (last - first > (0.8, 2)[axis] * words[:, 3])
        words[cut, axis], words[cut, 2] = ((first + last) / 2)[cut], (last - first)[cut]
    x, y, length, thickness, angle = words.T
    cos, sin = np.abs(np.cos(angle)), np.abs(np.sin(angle))
    across, down = 0.42 * (length * cos + thickness * sin), 0.4 * (length * sin + thickness * cos)
    inside = (x > across) & (x < width - across) & (y > down) & (y < height - down)
    usable = inside & (thickness >= 4.5) & (thickness < 130) & (length >= 1.5)
    return Scene(picture, words[usable], words[~usable])


def _cut(row: Row, limit: float) -> Row:
    count = max(1, int((row.boxes[:, 2] <= limit).sum()))
    mask = row.mask[:, : max(1, math.ceil(row.boxes[count - 1, 2]))]
    return replace(row, mask=mask, boxes=row.boxes[:count], words=row.words[:count])


def _stack(
    rows: list[Row],
    rng: random.Random,
    gaps: tuple[float, ...] = _ROW_GAPS,
    alignments: tuple[float, ...] = (0, 0.5, 0.5, 1),
) -> Block:
    em, alignment = min(row.size for row in rows), rng.choice(alignments)
    margin, gap = round(0.3 * em) + 2, round(em * rng.choice(gaps) * rng.uniform(0.7, 1.3))
    widest = max(row.mask.shape[1] for row in rows)
    total = sum(row.mask.shape[0] + gap for row in rows) - gap
    mask = np.zeros((total + 2 * margin, widest + 2 * margin), np.uint8)
    panel = np.full_like(mask, 255 * (rng.random() < 0.6))
    words, y = [], margin
    for row in rows:
        height, width = row.mask.shape
        x = margin + round(alignment * (widest - width))
        mask[y : y + height, x : x + width] = row.mask
        cv2.rectangle(
            panel,
            (x - margin, y - margin // 2),
            (x + width + margin, y + height + margin // 2),
            255,
            -1,
        )
        for a, b, c, d in row.boxes.tolist():
            for left, right in _pieces(a, c, max(d - b, 0.6 * row.size)):
                words.append((x + (left + right) / 2, y + (b + d) / 2, right - left, d - b, 0))
        y += height + gap
    return Block(mask, panel, np.array(words, np.float32), em)


def _pieces(left: float, right: float, height: float) -> list[tuple[float, float]]:
    """Cover a run too long for any anchor with overlapping boxes: no one cut is the right one."""
    if right - left <= _LONGEST_BOX * height:
        return [(left, right)]
    length = 0.7 * _LONGEST_BOX * height
    starts = np.linspace(left, right - length, 2 + int((right - left - length) / (3 * height)))
    return [(start, start + length) for start in starts.tolist()]


def _turn(block: Block, angle: float, rng: random.Random) -> Block:
    """Rotate, with a little perspective."""
    height, width = block.mask.shape
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    taper = rng.uniform(-0.12, 0.12) * height * (rng.random() < 0.4)
    tapered = corners + np.array([(0, taper), (0, -taper), (0, taper), (0, -taper)], np.float32)
    cos, sin = math.cos(angle), math.sin(angle)
    moved = tapered @ np.array([[cos, sin], [-sin, cos]], np.float32)
    moved -= moved.min(0)
    matrix = cv2.getPerspectiveTransform(corners, moved)
    size = tuple(np.ceil(moved.max(0)).astype(int).tolist())
    x, y, length, thickness, _ = block.words.T
    ends = [
        (x - length / 2, y),
        (x + length / 2, y),
        (x, y - thickness / 2),
        (x, y + thickness / 2),
    ]
    left, right, top, bottom = (
        cv2.perspectiveTransform(np.stack(end, 1)[None], matrix)[0] for end in ends
    )
    along = right - left
    words = np.column_stack(
        [
            (left + right) / 2,
            np.hypot(*along.T),
            np.hypot(*(bottom - top).T),
            np.arctan2(along[:, 1], along[:, 0]),
        ]
    )
    mask, panel = (cv2.warpPerspective(layer, matrix, size) for layer in (block.mask, block.panel))
    return Block(mask, panel, words.astype(np.float32), block.em)
