"""Paints a coverage mask onto a picture: fill, outline, shadow, box, translucency, blending."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from vidtext.inference.pixels import Floats, Pixels

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_BRIGHT = [(255, 255, 255)] * 7 + [(255, 235, 0), (255, 255, 120), (0, 255, 255), (90, 255, 90)]
_VIVID = [(255, 0, 0)] * 3 + [(0, 0, 255)] * 2 + [(0, 170, 0), (255, 0, 255), (255, 120, 0)]
_POINTER = np.array([(0, 0), (0, 16), (4, 12), (7, 19), (9, 18), (7, 12), (12, 12)]) / 19
_CHROMA_WEIGHT = 0.4  # Eyes and codecs keep less of colour than of brightness.


@dataclass(frozen=True)
class Style:
    fill: Floats
    second_fill: Floats | None  # The other end of a gradient, or of karaoke colouring.
    edge: Floats
    outline: float  # Lengths are in ems.
    glow: float
    shadow: tuple[float, float, float] | None  # Right, down, blur.
    box: float  # The opacity of a panel behind the row, in the edge colour.
    opacity: float
    hollow: bool
    poisson: bool
    by_hue: bool = False  # Colour alone may set it off, so it needs to be shown large.
    extrusion: tuple[float, float] | None = None  # Right and down, for letters with depth.
    halo: Floats | None = None  # A second outline, around the first.
    mottled: int = 0  # The seed of a texture between the two fills.


def random_colour(rng: random.Random, low: float = 0, high: float = 255) -> Floats:
    """Return a colour whose luma is about within the range."""
    luma = rng.uniform(low, high)
    tint = np.array([rng.uniform(-1, 1) for _ in range(3)], np.float32) * rng.choice(
        [0, 30, 90, 160]
    )
    return np.clip(luma + tint - tint @ LUMA, 0, 255).astype(np.float32)


def contrasting(luma: float, least: float, rng: random.Random) -> Floats:
    brighter = rng.random() < 0.5 if least < luma < 255 - least else luma < 128
    if rng.random() < 0.45:
        return np.full(3, 255 if brighter else rng.uniform(0, 25), np.float32)
    if brighter:
        return random_colour(rng, min(luma + least, 255), 255)
    return random_colour(rng, 0, max(luma - least, 0))


def random_style(behind: Pixels, rng: random.Random, outlined: bool = False) -> Style:
    """Choose a look that a person could read over `behind`. Over other text, that is `outlined`."""
    sample = behind[::3, ::3].astype(np.float32)
    grey = sample @ LUMA if sample.ndim == 3 else sample
    luma, clutter = float(grey.mean()), float(grey.std())
    kind = rng.choices(["plain", "outline", "shadow", "box", "glow"], [52, 25, 10, 10, 3])[0]
    kind = "outline" if outlined else kind
    by_hue = kind == "plain" and sample.ndim == 3 and rng.random() < 0.2
    if by_hue:
        fill = np.array(rng.choice(_VIVID), np.float32)
        fill += (random_colour(rng) - fill) * rng.choice([0, 0.15, 0.4])
    elif kind in ("plain", "shadow", "glow"):
        fill = contrasting(luma, min(127, 35 + 2 * clutter), rng)
    elif rng.random() < 0.65:
        fill = np.array(rng.choice(_BRIGHT), np.float32)
    else:
        fill = random_colour(rng)
    apart = np.abs(grey - fill @ LUMA)
    if by_hue:
        apart = np.maximum(apart, _CHROMA_WEIGHT * np.ptp(sample - fill, axis=2) - 10)
    if kind == "plain" and (apart < 25).mean() > (0.08 if by_hue else 0.03):
        kind = "outline"  # Part of the text would vanish, and its label would be a guess.
    edge = contrasting(float(fill @ LUMA), 70 if kind == "box" else 110, rng)
    if fill @ LUMA > 170 and kind != "box" and rng.random() < 0.7:
        edge = np.zeros(3, np.float32)
    shadow = None
    if kind == "shadow" or (kind == "outline" and rng.random() < 0.25):
        shadow = rng.uniform(-0.02, 0.08), rng.uniform(0.01, 0.08), rng.choice([0, 0.02, 0.06])
    second_fill = None
    if rng.random() < 0.13:
        second_fill = fill + (random_colour(rng) - fill) * (0.6 if kind == "outline" else 0.4)
    outline = rng.choice([rng.uniform(0.02, 0.07), rng.uniform(0.03, 0.13)])
    can_be_hollow = kind == "outline" and not outlined and abs(float(edge @ LUMA) - luma) > 70
    opacity = 1.0
    if rng.random() < 0.13 and clutter < 35 and not outlined:
        # A watermark may be as faint as its ground is calm.
        faintest = 0.45 if by_hue else min(0.45, (22 + 1.5 * clutter) / max(float(apart.mean()), 1))
        opacity = rng.uniform(faintest, rng.choice([0.5, 0.9]))
    depth = rng.uniform(-0.1, 0.12), rng.uniform(-0.05, 0.12)
    return Style(
        fill=fill,
        second_fill=second_fill,
        edge=edge,
        outline=max(outline, 0.05 * outlined) * (kind == "outline"),
        glow=rng.uniform(0.04, 0.14) * (kind == "glow"),
        shadow=shadow,
        box=rng.choice([1, 1, rng.uniform(0.55, 0.9)]) * (kind == "box"),
        opacity=opacity,
        hollow=can_be_hollow and rng.random() < 0.1,
        poisson=kind == "plain" and not by_hue and rng.random() < 0.15,
        by_hue=by_hue,
        extrusion=depth if kind in ("shadow", "outline") and rng.random() < 0.12 else None,
        halo=random_colour(rng) if kind == "outline" and rng.random() < 0.1 else None,
        mottled=rng.getrandbits(16) * (rng.random() < 0.35),
    )


def paint(picture: Pixels, mask: Pixels, em: float, style: Style, panel: Pixels | None) -> Pixels:
    """Return a grey or RGB `picture` with the text on it. `panel` masks the style's box."""
    if style.poisson:
        return _poisson_blend(picture, mask, style)
    result = picture
    if style.box and panel is not None:
        result = _blend(result, style.edge, panel, style.box)
    body = _grow(mask, style.outline * em) if style.outline else mask
    if style.shadow:
        right, down, blur = (length * em for length in style.shadow)
        shadow = _shifted(body, right, max(down, 0.7))
        result = _blend(result, style.edge, _soften(shadow, blur), 0.85)
    if style.extrusion:
        shifts = np.linspace(0, em, 5)[1:, None] * style.extrusion
        layers = [_shifted(body, *shift) for shift in shifts]
        result = _blend(result, 0.7 * style.edge + 0.3 * style.fill, np.max(layers, 0), 1)
    if style.halo is not None:
        result = _blend(result, style.halo, _grow(body, 0.06 * em), 1)
    if style.glow:
        result = _blend(result, style.edge, _soften(_grow(mask, 0.05 * em), style.glow * em), 1)
    if style.outline:
        result = _blend(result, style.edge, body, 1)
    result = _blend(result, picture if style.hollow else _fill(style, picture), mask, 1)
    if style.opacity < 1:
        result = cv2.addWeighted(result, style.opacity, picture, 1 - style.opacity, 0)
    return result


def draw_pointer(picture: Pixels, height: float, rng: random.Random) -> None:
    """Rest a mouse's arrow somewhere on an RGB picture."""
    tip = rng.uniform(0, picture.shape[1]), rng.uniform(0.3, 1) * len(picture) - 0.2 * height
    corners = (16 * (_POINTER * height + tip)).astype(np.int32)
    fill, edge = rng.sample([(0, 0, 0), (255, 255, 255)], 2)
    cv2.fillPoly(picture, [corners], fill, cv2.LINE_AA, 4)
    cv2.polylines(picture, [corners], True, edge, 1, cv2.LINE_AA, 4)


def _shifted(mask: Pixels, right: float, down: float) -> Pixels:
    return cv2.warpAffine(mask, np.array([[1, 0, right], [0, 1, down]]), mask.shape[::-1])


def _solid(colour: Floats, like: Pixels) -> Pixels:
    if like.ndim == 2:
        return np.full_like(like, colour @ LUMA)
    return cv2.repeat(colour.astype(np.uint8)[None, None], *like.shape[:2])


def _fill(style: Style, like: Pixels) -> Pixels:
    fill = _solid(style.fill, like)
    if style.second_fill is None:
        return fill
    height, width = like.shape[:2]
    if style.mottled:
        grain = 3 + style.mottled % 20
        shape = height // grain + 2, width // grain + 2
        noise = np.random.default_rng(style.mottled).integers(0, 256, shape, np.uint8)
        ramp = cv2.resize(noise, (width, height))
    elif int(style.second_fill[0]) % 2:
        ramp = np.tile(np.linspace(0, 255, height, dtype=np.uint8)[:, None], (1, width))
    else:
        ramp = np.tile((np.arange(width) > width // 2).astype(np.uint8) * 255, (height, 1))
    return _blend(fill, style.second_fill, ramp, 1)


def _blend(picture: Pixels, paint: Floats | Pixels, mask: Pixels, opacity: float) -> Pixels:
    layer = _solid(paint.astype(np.float32), picture) if paint.ndim == 1 else paint
    weight = mask.astype(np.float32) * np.float32(opacity / 255)
    return cv2.blendLinear(layer, picture, weight, 1 - weight)


def _grow(mask: Pixels, radius: float) -> Pixels:
    def by(pixels: int) -> Pixels:
        return cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * pixels + 1,) * 2))

    whole, part = divmod(max(radius, 0.7), 1)
    return cv2.addWeighted(by(int(whole)), 1 - part, by(int(whole) + 1), part, 0)


def _soften(mask: Pixels, sigma: float) -> Pixels:
    return cv2.GaussianBlur(mask, (0, 0), sigma) if sigma > 0.3 else mask


def _poisson_blend(picture: Pixels, mask: Pixels, style: Style) -> Pixels:
    """Add the text's gradients to the surface's, so that texture and light show through the ink.

    With the picture's own border as the boundary, the Poisson equation for the summed gradients
    is solved exactly by adding the ink's offset from the surface's mean colour.
    """
    surface = np.array(cv2.mean(picture)[:3], np.float32)
    coverage = mask.astype(np.float32) / 255
    if picture.ndim == 2:
        offset = coverage * (style.fill @ LUMA - surface[0])
    else:
        offset = coverage[..., None] * (style.fill - surface)
    return np.clip(picture + offset, 0, 255).astype(np.uint8)
