"""One picture, upright, converted only as far as a stage asks."""

import struct
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from vidtext.errors import LimitError
from vidtext.inference.pixels import CELL, Pixels

COLOUR_TAGS = ("colorspace", "color_primaries", "color_trc")
_THUMBNAIL_PIXELS = 320 * 176
# FFmpeg's scaler refuses the others, such as YCgCo and ICtCp. The numbers are from ITU-T H.273.
_CONVERTIBLE_MATRICES, _UNSPECIFIED_MATRIX = {0, 1, 2, 4, 5, 6, 7, 9}, 2
_PLANAR_8_BIT = {"gray", "nv12", "nv21"} | {
    f"yuv{full}{layout}p" for full in ("", "j") for layout in (410, 411, 420, 422, 440, 444)
}


class Scalers:
    """Keeps a scaler for each thread and conversion: setting one up costs more than using it."""

    def __init__(self) -> None:
        self._scalers: dict[tuple[int, str, int, int], VideoReformatter] = {}

    def convert(
        self, picture: av.VideoFrame, width: int, height: int, layout: str
    ) -> av.VideoFrame:
        progressive_420 = picture.format.name == "yuv420p" and not picture.interlaced_frame
        if layout != "gray" and progressive_420 and width != picture.width:
            # Scaling in YUV and converting afterwards is four times as fast as both at once.
            picture = self._reformat(picture, width, height, "yuv420p")
        return self._reformat(picture, width, height, layout)

    def for_encoding(
        self, picture: av.VideoFrame, width: int, height: int, matrix: str | None
    ) -> av.VideoFrame:
        colours = {"dst_colorspace": matrix, "dst_color_range": "MPEG"}
        return self._reformat(picture, width, height, "yuv420p", **colours)

    def _reformat(
        self, picture: av.VideoFrame, width: int, height: int, layout: str, **colours: Any
    ) -> av.VideoFrame:
        key = threading.get_ident(), layout, width, height
        if key not in self._scalers and len(self._scalers) > 16:
            self._scalers = {}
        scaler = self._scalers.get(key) or self._scalers.setdefault(key, VideoReformatter())
        method = "AREA" if width < picture.width else "BICUBIC"
        return scaler.reformat(
            picture, width, height, layout, interpolation=method, threads=1, **colours
        )


@dataclass(frozen=True)
class Presentation:
    """How a player would show a stored picture."""

    pixel_aspect: float = 1
    turns: int = 0  # Anticlockwise quarter turns.
    mirrored: bool = False  # After turning.

    @classmethod
    def of(cls, picture: av.VideoFrame, pixel_aspect: float) -> Presentation:
        matrix = picture.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(pixel_aspect)
        a, b, _, c, d, *_ = struct.unpack("9i", bytes(matrix))
        mirrored = a * d - b * c < 0
        quarters = np.arctan2(-b, -a if mirrored else a) / (np.pi / 2)
        return cls(pixel_aspect, round(quarters) % 4, mirrored)


class Frame:
    def __init__(
        self, picture: av.VideoFrame, time: float, end: float, scalers: Scalers, shown: Presentation
    ) -> None:
        """`end` is when the frame stops being shown, should it be the last."""
        self.time, self.end, self._scalers = time, end, scalers
        self.arrival: float | None = None  # Seconds since the epoch, for a live stream.
        self._mirrored, self._turns = shown.mirrored, shown.turns
        if picture.colorspace not in _CONVERTIBLE_MATRICES:
            picture.colorspace = _UNSPECIFIED_MATRIX  # The hues go wrong, but text stays legible.
        self._picture = _opaque(picture)
        self._luma = _luma_view(self._picture)
        size = max(1, round(picture.width * shown.pixel_aspect)), picture.height
        self.width, self.height = size[::-1] if self._turns % 2 else size
        self.bytes = sum(plane.buffer_size for plane in self._picture.planes)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @cached_property
    def grey(self) -> Pixels:
        """The full-size luma. Often a view of the decoder's buffer: never write to it."""
        if self._luma is not None and self._luma.size == self.width * self.height:
            return self._upright(self._luma)
        self.bytes += self.width * self.height
        return self.scaled(*self.size, "gray")

    @cached_property
    def thumbnail(self) -> Pixels:
        """A small grey picture of about the same shape, in whole cells."""
        scale = (_THUMBNAIL_PIXELS / (self.width * self.height)) ** 0.5
        width, height = (min(max(1, round(side * scale / CELL)), 64) * CELL for side in self.size)
        if self._luma is None:
            return self.scaled(width, height, "gray")
        width, height = (height, width) if self._turns % 2 else (width, height)
        # Two source rows to each of the thumbnail's are enough, and cost far less than all.
        chosen = (2 * np.arange(2 * height) + 1) * len(self._luma) // (4 * height)
        upper, lower = self._luma[chosen[::2]], self._luma[chosen[1::2]]
        upper >>= 1
        lower >>= 1
        upper += lower
        rows = av.VideoFrame.from_numpy_buffer(upper, "gray")
        return self._upright(plane_view(self._scalers.convert(rows, width, height, "gray"), 0))

    @cached_property
    def colour(self) -> Pixels:
        self.bytes += 3 * self.width * self.height
        return self.scaled(*self.size)

    def retouched(self, colour: Pixels) -> Frame:
        """The same moment, with other pixels."""
        picture = av.VideoFrame.from_numpy_buffer(colour, "rgb24")
        return Frame(picture, self.time, self.end, Scalers(), Presentation())

    def forget_colour(self) -> None:
        """Free `colour`, which takes twice the memory of the picture itself."""
        if vars(self).pop("colour", None) is not None:
            self.bytes -= 3 * self.width * self.height

    def scaled(self, width: int, height: int, layout: str = "rgb24") -> Pixels:
        converted = self._converted(width, height, layout)
        return self._upright(np.asarray(converted.to_ndarray(), np.uint8))

    def planes(self, width: int, height: int) -> list[Pixels]:
        """Red, green and blue apart, as the networks take them."""
        if (height if self._turns % 2 else width) % 16:
            # FFmpeg's quick planar conversion may leave the columns past a multiple of 16 unset.
            return list(self.scaled(width, height).transpose(2, 0, 1))
        converted = self._converted(width, height, "gbrp")
        return [self._upright(plane_view(converted, index)) for index in (2, 0, 1)]

    def upright_copy(self, width: int, height: int) -> av.VideoFrame:
        """A new 4:2:0 picture to draw on and encode, with the colour tags and no other data."""
        picture, stored = self._picture, (height, width) if self._turns % 2 else (width, height)
        tagged = not picture.format.is_rgb and not picture.format.has_palette and picture.colorspace
        converted = self._scalers.for_encoding(picture, *stored, None if tagged else "ITU601")
        copy = av.VideoFrame(width, height, "yuv420p")
        for index in range(3):
            plane_view(copy, index)[:] = self._upright(plane_view(converted, index))
        for tag in COLOUR_TAGS:
            setattr(copy, tag, getattr(converted, tag))
        return copy

    def _converted(self, width: int, height: int, layout: str) -> av.VideoFrame:
        stored = (height, width) if self._turns % 2 else (width, height)
        return self._scalers.convert(self._picture, *stored, layout)

    def _upright(self, pixels: Pixels) -> Pixels:
        turned = np.rot90(pixels, self._turns) if self._turns else pixels
        return turned[:, ::-1] if self._mirrored else turned


def _luma_view(picture: av.VideoFrame) -> Pixels | None:
    if picture.format.name not in _PLANAR_8_BIT or picture.planes[0].line_size < 0:
        return None
    return plane_view(picture, 0)


def plane_view(picture: av.VideoFrame, index: int) -> Pixels:
    plane = picture.planes[index]
    rows = np.frombuffer(plane, np.uint8, plane.line_size * plane.height)
    return rows.reshape(plane.height, -1)[:, : plane.width]


def _opaque(picture: av.VideoFrame) -> av.VideoFrame:
    layout = picture.format
    if layout.name in _PLANAR_8_BIT:
        return picture
    if not layout.has_palette and not any(part.is_alpha for part in layout.components):
        return picture
    rgba = picture.to_ndarray(format="rgba", threads=1)
    if rgba[..., 3].min() == 255:
        return picture
    return av.VideoFrame.from_image(flattened(Image.fromarray(rgba)))


def flattened(image: Image.Image) -> Image.Image:
    """Lay an RGBA picture over white, black or grey: whichever hides the least of it."""
    alpha = image.getchannel("A")
    if alpha.getextrema()[0] == 255:
        return image.convert("RGB")
    levels = np.array(image.convert("L").histogram(alpha))

    def hidden(backdrop: int) -> float:
        return levels @ np.exp(-(((np.arange(256) - backdrop) / 48) ** 2))

    backdrop = Image.new("RGB", image.size, (min(255, 0, 128, key=hidden),) * 3)
    backdrop.paste(image, mask=alpha)
    return backdrop


def check_size(width: float, height: int, name: str, max_pixels: int) -> None:
    if width * height > max_pixels:
        raise LimitError(
            f"{name}: its {width:.0f}x{height} picture is past the limit of {max_pixels:,} pixels"
        )
