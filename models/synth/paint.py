"""Paints a coverage mask onto a picture: fill, outline, shadow, box, translucency, blending."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from vidtext.inference.pixels import Floats, Pixels

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_BRIGHT = [(255, 255, 255)] * 7 + [(255, 235, 0), (255, 255, 120), (0, 255, 255), (90, 255, 90)]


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


def random_style(behind: Pixels, rng: random.Random) -> Style:
    """Choose a look that a person could read over `behind`."""
    grey = behind[::2, ::2].astype(np.float32)
    grey = grey @ LUMA if grey.ndim == 3 else grey
    luma, clutter = float(grey.mean()), float(grey.std())
    kind = rng.choices(["plain", "outline", "shadow", "box", "glow"], [50, 26, 10, 11, 3])[0]
    if kind in ("plain", "shadow", "glow"):
        fill = contrasting(luma, min(127, 35 + 2 * clutter), rng)
    elif rng.random() < 0.7:
        fill = np.array(rng.choice(_BRIGHT), np.float32)
    else:
        fill = random_colour(rng)
    if kind == "plain" and (np.abs(grey - fill @ LUMA) < 25).mean() > 0.03:
        kind = "outline"  # Part of the text would vanish, and its label would be a guess.
    edge = contrasting(float(fill @ LUMA), 70 if kind == "box" else 110, rng)
    if fill @ LUMA > 170 and kind != "box" and rng.random() < 0.7:
        edge = np.zeros(3, np.float32)
    shadow = None
    if kind == "shadow" or (kind == "outline" and rng.random() < 0.25):
        shadow = rng.uniform(-0.02, 0.08), rng.uniform(0.01, 0.08), rng.choice([0, 0.02, 0.06])
    second_fill = None
    if rng.random() < 0.1:
        second_fill = 0.6 * fill + 0.4 * random_colour(rng)
    return Style(
        fill=fill,
        second_fill=second_fill,
        edge=edge,
        outline=rng.choice([rng.uniform(0.02, 0.07), rng.uniform(0.03, 0.13)])
        * (kind == "outline"),
        glow=rng.uniform(0.04, 0.14) * (kind == "glow"),
        shadow=shadow,
        box=rng.choice([1, 1, rng.uniform(0.55, 0.9)]) * (kind == "box"),
        opacity=rng.uniform(0.45, 0.9) if rng.random() < 0.1 and clutter < 35 else 1,
        hollow=kind == "outline" and abs(float(edge @ LUMA) - luma) > 70 and rng.random() < 0.1,
        poisson=kind == "plain" and rng.random() < 0.15,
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
        shift = np.array([[1, 0, right], [0, 1, max(down, 0.7)]])
        shadow = cv2.warpAffine(body, shift, body.shape[::-1])
        result = _blend(result, style.edge, _soften(shadow, blur), 0.85)
    if style.glow:
        result = _blend(result, style.edge, _soften(_grow(mask, 0.05 * em), style.glow * em), 1)
    if style.outline:
        result = _blend(result, style.edge, body, 1)
    result = _blend(result, picture if style.hollow else _fill(style, picture), mask, 1)
    if style.opacity < 1:
        result = cv2.addWeighted(result, style.opacity, picture, 1 - style.opacity, 0)
    return result


def _solid(colour: Floats, like: Pixels) -> Pixels:
    if like.ndim == 2:
        return np.full_like(like, colour @ LUMA)
    return cv2.repeat(colour.astype(np.uint8)[None, None], *like.shape[:2])


def _fill(style: Style, like: Pixels) -> Pixels:
    fill = _solid(style.fill, like)
    if style.second_fill is None:
        return fill
    height, width = like.shape[:2]
    if int(style.second_fill[0]) % 2:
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
