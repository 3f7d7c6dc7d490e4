"""Writes small captioned videos whose truth is known, for the example, tests and benchmarks."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from vidtext.inference.pixels import Pixels

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Caption:
    text: str
    start: float = 0
    end: float = math.inf
    place: tuple[float, float] = (0.5, 0.87)  # Fractions of the picture.
    size: float = 0.07  # Of the picture's height.
    velocity: tuple[float, float] = (0, 0)  # Fractions per second.
    left_aligned: bool = False
    colour: Colour = (255, 255, 255)
    outline: Colour | None = (0, 0, 0)
    panel: Colour | None = None
    fade: float = 0  # Seconds, in and out.
    angle: float = 0  # Degrees, anticlockwise.
    font: Path | None = None  # By default Pillow's own, which has Latin letters only.


@lru_cache(maxsize=64)
def _sprite(caption: Caption, height: int) -> Image.Image:
    size = round(caption.size * height)
    font = ImageFont.truetype(caption.font, size) if caption.font else ImageFont.load_default(size)
    stroke = max(1, size // 14) if caption.outline else 0
    sprite = Image.new(
        "RGBA", (round(font.getlength(caption.text)) + size, round(1.6 * size)), caption.panel or 0
    )
    ImageDraw.Draw(sprite).text(
        (size // 2, round(1.15 * size)),
        caption.text,
        caption.colour,
        font,
        "ls",
        stroke_width=stroke,
        stroke_fill=caption.outline,
    )
    return sprite.rotate(caption.angle, Image.Resampling.BICUBIC, expand=True)


@lru_cache(maxsize=4)
def _landscape(width: int, height: int, seed: int) -> Image.Image:
    """Hills under a sky, twice as wide as the picture, for the camera to pan over."""
    rng = np.random.default_rng(seed)
    sky, haze, land = (
        rng.uniform((40, 70, 120), (110, 150, 210)),
        rng.uniform(150, 230, 3),
        rng.uniform(15, 80, 3),
    )
    ys, xs = np.linspace(0, 1, height)[:, None], np.linspace(0, 2, 2 * width)
    picture = np.tile((sky + (haze - sky) * np.minimum(1.6 * ys, 1))[:, None], (1, 2 * width, 1))
    for depth in np.linspace(0.3, 1, 4):
        ridge = sum(
            np.sin(xs * k * rng.uniform(2, 4) + rng.uniform(0, 6)) / k for k in (1, 2, 5, 11)
        )
        picture[ys > 0.3 + 0.45 * depth + 0.05 * ridge] = haze + (land - haze) * depth
    grain = Image.fromarray(rng.integers(0, 256, (height // 4, width // 2), np.uint8)).resize(
        (2 * width, height)
    )
    picture += (np.asarray(grain)[..., None] - 128.0) * 0.12 * ys[..., None] ** 2
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8)).filter(ImageFilter.SMOOTH)


def frames(
    captions: Sequence[Caption] | Callable[[float], Sequence[Caption]],
    duration: float,
    size: tuple[int, int] = (640, 360),
    rate: int = 25,
    cuts: Sequence[float] = (),
) -> Iterator[tuple[float, Pixels]]:
    """Yield (seconds, RGB) pairs. `captions` may be a function of time; `cuts` change the scene."""
    width, height = size
    for index in range(round(duration * rate)):
        time = index / rate
        pan = round(width * (0.5 + 0.5 * math.sin(time / 6)))
        picture = _landscape(width, height, sum(cut <= time for cut in cuts)).crop(
            (pan, 0, pan + width, height)
        )
        for caption in captions(time) if callable(captions) else captions:
            if caption.start - 1e-6 <= time < caption.end - 1e-6:
                _draw(picture, caption, time)
        yield time, np.asarray(picture)


def _draw(picture: Image.Image, caption: Caption, time: float) -> None:
    sprite, age = _sprite(caption, picture.height), time - caption.start
    x, y = (
        (at + speed * age) * side
        for at, speed, side in zip(caption.place, caption.velocity, picture.size, strict=True)
    )
    mask = sprite.getchannel("A")
    if caption.fade and (opacity := min(age, caption.end - time) / caption.fade) < 1:
        mask = mask.point(lambda value: round(value * opacity))
    picture.paste(
        sprite,
        (
            round(x - (0 if caption.left_aligned else sprite.width / 2)),
            round(y - sprite.height / 2),
        ),
        mask,
    )


def write_video(
    path: Path,
    pairs: Iterable[tuple[float, Pixels]],
    rate: int = 25,
    codec: str = "libx264",
    quality: int = 23,
    **muxer: str,
) -> Path:
    """Encode frames, with a key frame each second. The extension chooses the container."""
    settings = {
        "libx264": {"crf": str(quality), "preset": "veryfast"},
        "libvpx-vp9": {"deadline": "realtime"},
    }
    with av.open(str(path), "w", options=muxer) as container:
        stream = container.add_stream(
            codec, rate=rate, options={"g": str(rate), **settings.get(codec, {})}
        )
        assert isinstance(stream, av.VideoStream)
        for index, (time, pixels) in enumerate(pairs):
            if index == 0:
                encoder = stream.codec_context
                encoder.height, encoder.width = pixels.shape[:2]
                encoder.pix_fmt = "yuv420p"
                encoder.bit_rate = 0 if codec == "libx264" else 2_000_000
            picture = av.VideoFrame.from_ndarray(pixels, "rgb24")
            picture.pts, picture.time_base = round(time * rate), Fraction(1, rate)
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path
