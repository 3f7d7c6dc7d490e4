"""What cameras, scalers and codecs do to a picture."""

import random
from fractions import Fraction

import av
import cv2
import numpy as np

from vidtext.inference.pixels import Pixels

_NOISE = np.random.default_rng(0).normal(0, 1, 1 << 21).astype(np.float32)


def degrade(picture: Pixels, rng: random.Random, blur: float = 1) -> Pixels:
    """Apply some of blur, noise, sharpening and compression. `blur` scales the blur's reach."""
    if rng.random() < 0.25:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.3 + 0.6 * blur))
    elif rng.random() < 0.05:
        picture = cv2.blur(picture, (1 + round(rng.uniform(0.5, 2) * blur), 1))
    elif rng.random() < 0.025:
        picture = _combed(picture, rng.choice([-1, 1]) * (1 + round(rng.uniform(0, 1.5) * blur)))
    if rng.random() < 0.08:
        picture = cv2.addWeighted(picture, 1.8, cv2.GaussianBlur(picture, (0, 0), 1.2), -0.8, 0)
    if rng.random() < 0.2:
        start = rng.randrange(_NOISE.size - picture.size)
        noise = _NOISE[start : start + picture.size].reshape(picture.shape)
        picture = cv2.addWeighted(picture, 1, noise, rng.uniform(1, 8), 0, dtype=cv2.CV_8U)
    roll = rng.random()
    if roll < 0.05:
        return through_h264([picture], rng.randint(26, 38))[0]
    if roll < 0.6:
        _, data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(22, 92)])
        return cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    return picture


def filmed(picture: Pixels, rng: random.Random, blur: float = 1) -> Pixels:
    """Make an RGB picture look seen through a camera: uneven light, a veil, and shake."""
    generator = np.random.default_rng(rng.getrandbits(32))
    light = generator.uniform(rng.uniform(0.45, 1), 1.15, (2, rng.randint(2, 5), 1))
    light = (light * generator.uniform(0.85, 1, 3) * rng.uniform(0.55, 1)).astype(np.float32)
    lit = cv2.multiply(picture, cv2.resize(light, picture.shape[1::-1]), dtype=cv2.CV_8U)
    lit = cv2.convertScaleAbs(lit, beta=rng.uniform(0, 45))
    if rng.random() < 0.35:
        angle, reach = rng.gauss(0, 0.7), rng.uniform(0.6, 2.4) * blur
        path = 16 * reach * np.array([np.cos(angle), np.sin(angle)])
        ends = [(64 + side * path).astype(int).tolist() for side in (-1, 1)]
        kernel = cv2.line(np.zeros((9, 9), np.uint8), *ends, 255, 1, cv2.LINE_AA, 4)
        lit = cv2.filter2D(lit, -1, kernel / np.float32(kernel.sum()))
    return lit


def _combed(picture: Pixels, shift: int) -> Pixels:
    """Move every other row sideways, as interlacing does to a ticker."""
    combed = picture.copy()
    combed[::2] = np.roll(picture[::2], shift, 1)
    return combed


def through_h264(frames: list[Pixels], quantizer: int) -> list[Pixels]:
    """Encode and decode grey or RGB frames of one size."""
    height, width = frames[0].shape[:2]
    layout = "gray" if frames[0].ndim == 2 else "rgb24"
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = width + width % 2, height + height % 2
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", Fraction(1, 25), 1
    encoder.options = {"preset": "superfast", "tune": "zerolatency", "qp": str(quantizer)}
    decoder = av.CodecContext.create("h264", "r")
    decoder.thread_count = 1
    packets = []
    for frame in frames:
        even = cv2.copyMakeBorder(frame, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        source = av.VideoFrame.from_ndarray(even, layout)
        packets += encoder.encode(source.reformat(format="yuv420p", threads=1))
    decoded = [
        f for packet in [*packets, *encoder.encode(None), None] for f in decoder.decode(packet)
    ]
    return [
        f.to_ndarray(format=layout, threads=1)[:height, :width].astype(np.uint8) for f in decoded
    ]
