"""The recognizer's examples: one row each, cropped as loosely as a detector would."""

import random
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from models.synth.backgrounds import Backgrounds
from models.synth.damage import degrade, filmed
from models.synth.languages import CJK_LANGUAGES
from models.synth.paint import draw_pointer, paint, random_colour, random_style
from models.synth.typeset import Row, Typesetter
from models.synth.warp import arched, reshaped, tilted
from vidtext.inference.pixels import STRIP_HEIGHT, STRIP_STRIDE, Pixels
from vidtext.text.alphabet import STACKED, UNKNOWN

_EM = 36  # Rows are painted at this size and then shrunk, except for a screen's small type.
_DENSE_LANGUAGES = {"hi", "ar", "fa", "ur", "vi", "th"}
Edges = tuple[int, int, int, int]


@dataclass(frozen=True)
class Strip:
    pixels: Pixels
    symbols: str
    strokes: Pixels | None = None  # Unknown for real pictures.
    centres: tuple[float, ...] = ()  # The x of each CJK or stacked character, if known.


def least_width(symbols: str) -> int:
    """CTC needs a column for each symbol, and one more between two that are the same."""
    return STRIP_STRIDE * (len(symbols) + sum(a == b for a, b in pairwise(symbols)) + 2)


def synthetic_strip(
    typesetter: Typesetter,
    backgrounds: Backgrounds,
    length: int,
    rng: random.Random,
    language: str | None = None,
) -> Strip:
    if rng.random() < 0.035:
        return _no_text(typesetter, backgrounds, length, rng)
    scene = rng.random() < 0.24
    if language is None:
        language = "en" if scene and rng.random() < 0.8 else typesetter.language(rng)
    row = _row(typesetter, language, length, scene, rng)
    emoji_at = None
    if not scene and len(row.words[0]) > 2 and rng.random() < (0.08 if row.size < _EM else 0.008):
        row = _behind_an_edge(row, rng)
    elif not scene and row.size == _EM and rng.random() < 0.055:
        row, emoji_at = _with_room_for_emoji(row, rng)
    mask, box = _with_surroundings(row, scene and rng.random() < 0.6, rng)
    height, width = mask.shape
    flat = scene or row.size < _EM
    behind = backgrounds.sample(width, height, rng, 0.3 if flat else 0.6, busy=0.25)
    zoom = 0.9 * 6.5 ** rng.random() ** 1.4 if not flat and rng.random() < 0.075 else 0
    if zoom:
        behind = _with_other_text(behind, row, zoom, rng)
    style = random_style(behind, rng, outlined=0 < zoom < 2.2)
    picture = paint(behind, mask, row.size, style, _panel(mask, box, rng) if style.box else None)
    if language == "code" and not style.box and rng.random() < 0.4:
        _highlight(picture, behind, mask, row.size, rng)
    if emoji_at is not None:
        middle = box[0] + emoji_at, (box[1] + box[3]) // 2
        if rng.random() < 0.35:
            _draw_arrow(picture, middle, rng.choice([style.fill, random_colour(rng)]).tolist(), rng)
        else:
            typesetter.emoji.paste(picture, middle, _EM, rng)
    if row.size == _EM and rng.random() < 0.012:
        _strike_through(picture, box, rng.choice([style.fill, random_colour(rng)]).tolist(), rng)
    if not scene and width > 2.5 * height and rng.random() < 0.012 + 0.03 * (row.size < _EM):
        draw_pointer(picture, row.size * rng.uniform(0.6, 1.2), rng)
    if row.size == _EM:
        picture = _shown_small(picture, language, style.by_hue or style.opacity < 1, scene, rng)
    else:
        picture = picture if style.by_hue or rng.random() < 0.3 else degrade(picture, rng, 0.2)
    symbols = " ".join(row.words)
    narrowest = 0.65 if scene or rng.random() < 0.15 else 0.9
    low, high = (1, 1.45) if language in _DENSE_LANGUAGES else (narrowest, 1.35)
    if rng.random() < 0.1:
        low, high = 1.35, 1.75  # As a doubtful row is read again.
    stretched = round(width * rng.uniform(low, high) * STRIP_HEIGHT / height)
    final = max(stretched, least_width(symbols), 16 * len(row.centres)), STRIP_HEIGHT
    own = np.zeros_like(mask)
    own[box[1] : box[3], box[0] : box[2]] = row.mask if symbols else 0
    strip = Strip(
        cv2.resize(picture, final, interpolation=rng.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC])),
        symbols,
        cv2.resize(own, final),
        tuple((box[0] + x) * final[0] / width for x in row.centres),
    )
    chance = 0.3 if STACKED in symbols else 0.012 * (len(symbols) > 5 or len(row.centres) > 2)
    return _upside_down(strip) if rng.random() < chance else strip


def _row(
    typesetter: Typesetter, language: str, length: int, scene: bool, rng: random.Random
) -> Row:
    cjk = language in CJK_LANGUAGES
    small = not scene and rng.random() < (0.55 if language == "code" else 0.1)
    sizes = (14, 16, 18) if cjk or language in _DENSE_LANGUAGES else (10, 11, 12, 13, 14, 16)
    setting = typesetter.setting(rng, language, rng.choice(sizes) if small else _EM)
    row = None
    if rng.random() < (0.07 if cjk else 0.025 * (language in ("en", "ru"))):
        row = typesetter.column(setting, rng.randint(2, 7), rng)
    elif scene and language == "en":
        jitter = rng.uniform(1, 4) * (rng.random() < 0.06)
        row = typesetter.set(typesetter.corpus.sign(rng), replace(setting, jitter=jitter), rng)
    row = row or typesetter.row(setting, rng.randint(2, 7) if scene else length, rng)
    if small:
        return row
    if rng.random() < 0.1:
        # Bolder than the font draws it. Dense scripts would clog.
        thick = (2, 2), (1, 2), (1, 3), (3, 3)
        kernel = rng.choice(thick[: 2 if cjk or language in _DENSE_LANGUAGES else 4])
        row = replace(row, mask=cv2.dilate(row.mask, np.ones(kernel, np.uint8)))
    if rng.random() < 0.2:
        row = reshaped(row, rng)
    if row.mask.shape[1] > 2.5 * _EM and rng.random() < (0.1 if scene else 0.005):
        return arched(row, rng)
    if rng.random() < (0.75 if scene else 0.2):
        return tilted(row, rng.choice([0.12, 0.2, 0.35]) if scene else 0.08, rng)
    return row


def _behind_an_edge(row: Row, rng: random.Random) -> Row:
    """Cut the top or foot off, as a page's header does. Less than half of a row says nothing."""
    is_legible = row.language not in _DENSE_LANGUAGES and rng.random() < 0.6
    body = min(max(row.baseline, 4), len(row.mask))
    # Small letters begin well below the top of a row.
    above, below = ((0.15, 0.42), (0.1, 0.3)) if is_legible else ((0.56, 0.75), (0.45, 0.7))
    top, bottom = round(rng.uniform(*above) * body), len(row.mask)
    if rng.random() < 0.5:
        top, bottom = 0, round((1 - rng.uniform(*below)) * body)
    if not row.mask[top:bottom].any():
        return row
    cut = replace(row, mask=row.mask[top:bottom], baseline=row.baseline - top)
    return cut if is_legible else replace(cut, words=[], centres=())


def _shown_small(
    picture: Pixels, language: str, faint: bool, scene: bool, rng: random.Random
) -> Pixels:
    """Shrink to the size at which a video would hold the row, and damage it there."""
    smallest = 14 if language in CJK_LANGUAGES else 13 if language in _DENSE_LANGUAGES else 10
    smallest += 6 * faint + scene
    shown = (
        rng.uniform(smallest, 24) if rng.random() < 0.35 + 0.15 * scene else rng.uniform(24, _EM)
    )
    # A watermark or a title is often squeezed, and is stretched again to be read.
    across = rng.uniform(max(0.5 * shown, smallest - 3), shown) if rng.random() < 0.1 else shown
    height, width = picture.shape[:2]
    size = max(2, round(width * across / _EM)), max(2, round(height * shown / _EM))
    picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    blur = across / (smallest + 7 if scene else smallest + 20)
    if scene and not faint and rng.random() < 0.65:
        picture = filmed(picture, rng, min(blur, 1.5))
    return degrade(picture, rng, blur)


def _upside_down(strip: Strip) -> Strip:
    """Unknown, not empty, so that the pipeline tries such a row the other way up."""
    symbols = " ".join(UNKNOWN * len(word) for word in strip.symbols.split()[::-1])
    return Strip(cv2.flip(strip.pixels, -1), symbols, cv2.flip(strip.strokes, -1))


def _no_text(
    typesetter: Typesetter, backgrounds: Backgrounds, length: int, rng: random.Random
) -> Strip:
    width, roll = 24 + 7 * length, rng.random()
    if roll < 0.5 and backgrounds.decoys:
        picture = backgrounds.decoy(width, STRIP_HEIGHT, rng.uniform(20, 28), rng)
    elif roll < 0.65:
        picture = backgrounds.texture(width, STRIP_HEIGHT, rng)
    else:
        picture = backgrounds.sample(width, STRIP_HEIGHT, rng, 0.75)
    if roll > 0.88:
        dots = _dotted_line(width, rng)
        picture = paint(picture, dots, STRIP_HEIGHT, random_style(picture, rng), None)
    if rng.random() < 0.08:
        typesetter.emoji.paste(picture, (width // 2, STRIP_HEIGHT // 2), 26, rng)
    return Strip(degrade(picture, rng), "", np.zeros(picture.shape[:2], np.uint8))


def _dotted_line(width: int, rng: random.Random) -> Pixels:
    """Return beads, holes or a dotted rule, which are no row of zeros."""
    mask, radius = np.zeros((STRIP_HEIGHT, width), np.uint8), rng.choice([1, 2, 2, 3, 4, 6])
    middle, slope = rng.uniform(0.35, 0.65) * STRIP_HEIGHT, rng.gauss(0, 3 / width)
    pitch = radius * rng.uniform(2.4, 5)
    for x in np.arange(rng.uniform(0, pitch), width, pitch).tolist():
        cv2.circle(mask, (round(x), round(middle + slope * x)), radius, 255, -1, cv2.LINE_AA)
    return mask


def _highlight(
    picture: Pixels, behind: Pixels, mask: Pixels, em: float, rng: random.Random
) -> None:
    """Paint stretches of a row anew in other colours, as an editor does with code."""
    gaps = np.flatnonzero(~mask.any(0)).tolist()
    for _ in range(3 * (len(gaps) > 1)):
        part = np.s_[:, slice(*sorted(rng.sample(gaps, 2)))]
        style = random_style(behind[part], rng)
        picture[part] = paint(behind[part].copy(), mask[part], em, style, None)


def _with_room_for_emoji(row: Row, rng: random.Random) -> tuple[Row, int]:
    """Open a gap at an end or between two words; return the row and the gap's middle."""
    between = ((row.boxes[:-1, 2] + row.boxes[1:, 0]) / 2).astype(int).tolist()
    is_level = row.mask.shape[1] == row.boxes[-1, 2]
    x = rng.choice([0, row.mask.shape[1], *(between if is_level else [])])
    room = _EM + rng.randint(-3, 8)
    mask = np.insert(row.mask, [x] * room, 0, axis=1)
    centres = tuple(centre + room * (centre > x) for centre in row.centres)
    return replace(row, mask=mask, centres=centres), x + room // 2


def _with_surroundings(row: Row, tight: bool, rng: random.Random) -> tuple[Pixels, Edges]:
    """Add uneven margins, into which the neighbouring rows may reach."""
    height, width = row.mask.shape
    unit = max(height, 0.5 * row.size)
    spare, most = (unit - height) / 2, 0.2 if tight else 0.34
    top, bottom = (
        max(0, round(spare + unit * rng.triangular(-0.02, most, 0.38 * most))) for _ in "tb"
    )
    reaches = [0.15, 0.3] if tight else [0.3, 0.6, 0.8, 1.1, 2.2 if rng.random() < 0.25 else 1]
    if width < unit and not tight and rng.random() < 0.4:
        reaches = [3.0]  # A cue of one letter is first read in the place of the word before.
    left, right = (round(unit * rng.choice(reaches) * rng.random()) for _ in "lr")
    mask = cv2.copyMakeBorder(row.mask, top, bottom, left, right, cv2.BORDER_CONSTANT, value=0)
    if rng.random() < 0.3:
        # The row itself, moved along, stands in for its neighbours.
        neighbour = np.roll(mask[top : top + height], rng.randrange(mask.shape[1]), 1)
        gap = round(unit * rng.uniform(0.04, 0.25))
        if (reach := min(top - gap, height)) > 0 and rng.random() < 0.7:
            mask[:reach] = neighbour[-reach:]
        if (reach := min(bottom - gap, height)) > 0 and rng.random() < 0.7:
            mask[-reach:] = neighbour[:reach]
    if left > 0.55 * unit and rng.random() < 0.2:
        # The edge of a logo or icon.
        radius = round(unit * rng.uniform(0.3, 0.6))
        centre = round(left - unit * rng.uniform(0.15, 0.5)) - radius, top + height // 2
        cv2.circle(mask, centre, radius, 255, rng.choice([-1, -1, 3]), cv2.LINE_AA)
    if rng.random() < 0.02 and row.language != "code":
        y = top + round(row.baseline + 0.12 * row.size)
        cv2.line(mask, (left, y), (left + width, y), 255, max(1, round(row.size / 18)))
    return mask, (left, top, left + width, top + height)


def _with_other_text(behind: Pixels, row: Row, zoom: float, rng: random.Random) -> Pixels:
    """Paint part of a title or sign for the row to lie over: its own ink, moved and enlarged."""
    height, width = row.mask.shape
    left = -rng.random() * max(zoom * width - behind.shape[1], 0)
    left += rng.uniform(-0.5, 0.5) * behind.shape[1] * (rng.random() < 0.5)
    top = rng.uniform(0.35 * len(behind) - zoom * height, 0.65 * len(behind))
    matrix = np.array([[zoom, 0, left], [0, zoom, top]])
    ink = np.roll(row.mask, rng.randrange(width), 1)
    board = np.full_like(ink, 255)
    mask, board = (cv2.warpAffine(layer, matrix, behind.shape[1::-1]) for layer in (ink, board))
    board = cv2.dilate(board, np.ones((9, 15), np.uint8))
    return paint(behind, mask, row.size, random_style(behind, rng), board)


def _strike_through(picture: Pixels, box: Edges, colour: list[float], rng: random.Random) -> None:
    left, top, right, bottom = box
    first = top + (bottom - top) * rng.uniform(0.4, 0.65)
    last = first + rng.choice([0, 0, rng.uniform(-0.35, 0.35)]) * (bottom - top)
    ends = (left - 2, round(first)), (right + 2, round(last))
    cv2.line(picture, *ends, colour, rng.choice([1, 2, 2, 3]), cv2.LINE_AA)


def _draw_arrow(
    picture: Pixels, middle: tuple[int, int], colour: list[float], rng: random.Random
) -> None:
    """A solid triangle, as beside a share price. It is no 7, V or A."""
    turn = rng.choice([1j, 1j, -1j, -1j, 1, -1]) * np.exp(2j * np.pi * np.arange(3) / 3)
    corners = complex(*middle) + _EM * rng.uniform(0.3, 0.52) * (turn - turn[0] / 4)
    points = np.stack([corners.real, corners.imag], 1).round().astype(np.int32)
    cv2.fillConvexPoly(picture, points, colour, cv2.LINE_AA)


def _panel(mask: Pixels, box: Edges, rng: random.Random) -> Pixels:
    panel = np.zeros_like(mask)
    across, down = (round(mask.shape[0] * rng.uniform(0.03, reach)) for reach in (0.8, 0.3))
    cv2.rectangle(
        panel, (box[0] - across, box[1] - down), (box[2] + across, box[3] + down), 255, -1
    )
    return panel
