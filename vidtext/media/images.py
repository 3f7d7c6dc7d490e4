"""Still and animated images, decoded by Pillow."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import count
from typing import IO

import av
import numpy as np
from PIL import ExifTags, Image, ImageFile

from vidtext.errors import InputError, LimitError
from vidtext.media.boxes import top_level_boxes
from vidtext.media.frame import Frame, Presentation, Scalers, check_size, flattened
from vidtext.results import Problem

# Each format's first bytes, and its reader. No other Pillow plugin ever sees an untrusted file.
_FORMATS = {
    "JPEG": (rb"\xff\xd8\xff", "PIL.JpegImagePlugin", "jpeg_factory"),
    "PNG": (rb"\x89PNG", "PIL.PngImagePlugin", "PngImageFile"),
    "GIF": (rb"GIF8[79]a", "PIL.GifImagePlugin", "GifImageFile"),
    "WebP": (rb"RIFF.{4}WEBP", "PIL.WebPImagePlugin", "WebPImageFile"),
    "BMP": (rb"BM.{13}\0\0\0", "PIL.BmpImagePlugin", "BmpImageFile"),
    "TIFF": (rb"II[*+]\0|MM\0[*+]", "vidtext.media.tiff", "TiffPages"),
    "AVIF": (rb".{4}ftyp(m[is]f1(.{4}){1,6})?avi[fs]", "PIL.AvifImagePlugin", "AvifImageFile"),
    "HEIC": (rb".{4}ftyp(hei[cxms]|mif1)", "pillow_heif", "HeifImageFile"),
}
# EXIF orientation: anticlockwise quarter turns, then whether to mirror.
_ORIENTATIONS = {
    2: (0, True),
    3: (2, False),
    4: (2, True),
    5: (3, True),
    6: (3, False),
    7: (1, True),
    8: (1, False),
}
_JPEG_END = b"\xff\xd9"
_MP4_START = re.compile(rb"\0\0\0.ftyp(mp4|iso|qt  )", re.S)
_LARGEST_VIDEO_JPEG = 2**23
_PAGE_SECONDS = 1.0
_LONGEST_FIELD = 1024  # Bytes. A longer read fills a buffer, and may well ask for too much.
_DECODED_BY_ROWS = ("JPEG", "PNG", "GIF", "BMP")  # A cut-off file still shows its top.


def image_format(file: IO[bytes]) -> str | None:
    """Name the file's image format, or return None for anything that FFmpeg should try."""
    file.seek(0)
    head = file.read(64)
    kind = next((k for k, (magic, *_) in _FORMATS.items() if re.match(magic, head, re.S)), None)
    if kind == "HEIC" and any(box == b"moov" for box, _ in top_level_boxes(file)):
        kind = None
    if kind == "JPEG" and _is_motion_jpeg(file):
        kind = None
    file.seek(0)
    return kind


def _is_motion_jpeg(file: IO[bytes]) -> bool:
    """Tell JPEGs laid end to end, as cameras record them, from one that indexes its extras."""
    from PIL.JpegImagePlugin import JpegImageFile

    file.seek(0)
    with suppress(Exception):  # Reading the picture will report it.
        if "mp" not in JpegImageFile(file).info:
            return file.read(_LARGEST_VIDEO_JPEG).partition(_JPEG_END)[2][:3] == b"\xff\xd8\xff"
    return False


def motion_video(file: IO[bytes]) -> bytes:
    """Return the MP4 that follows a photo in its file, if there is one."""
    file.seek(0)
    data = file.read()
    found = _MP4_START.search(data, 1)
    return data[found.start() :] if found else b""


class _WatchedFile(io.IOBase):
    """Notices a read past the end, which Pillow may pass over in silence."""

    def __init__(self, file: IO[bytes], ending: bytes) -> None:
        """`ending` is served there once, so that a decoder hands over what it has."""
        self._file, self._ending, self.ran_out = file, ending, False
        file.seek(0, io.SEEK_END)
        self._length = file.tell()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(offset, whence)
        return self._file.tell()

    def read(self, size: int = -1) -> bytes:
        # Pillow 13 asks for no more than is left, which at the end is nothing.
        if (left := self._length - self._file.tell()) > 0 or size < 0:
            self.ran_out |= 0 < left < size <= _LONGEST_FIELD
            return self._file.read(size)
        data, self._ending, self.ran_out = self._ending, b"", True
        return data


class ImageReader:
    def __init__(self, file: IO[bytes], kind: str, name: str, max_pixels: int) -> None:
        self._kind, self._name, self._max_pixels = kind, name, max_pixels
        self._file = _WatchedFile(file, _JPEG_END if kind == "JPEG" else b"")
        _, module, reader = _FORMATS[kind]
        open_image = getattr(import_module(module), reader)
        file.seek(0)
        try:
            self._image: ImageFile.ImageFile = open_image(self._file)
        except Image.DecompressionBombError as error:
            raise LimitError(f"{name}: {error}") from None
        except Exception:  # Pillow's parsers raise many kinds.
            raise InputError(
                f"{name}: this {kind} image is damaged, cut off or of an unsupported kind"
            ) from None
        self._first, self._scalers = self._image.tell(), Scalers()
        self._has_default_image = bool(self._image.info.get("default_image"))

    def hidden_pictures(self) -> list[int]:
        """Number the pictures that a viewer does not show unasked."""
        if self._has_default_image:
            return [0]  # What programs show that cannot animate a PNG.
        if self._kind in ("JPEG", "HEIC"):
            return [n for n in range(getattr(self._image, "n_frames", 1)) if n != self._first]
        return []

    def read(self, hidden: int | None = None) -> Iterator[Frame | Problem]:
        """Yield the picture, animation or pages that a viewer shows, or one hidden picture."""
        alone = hidden is not None or self._kind in ("JPEG", "HEIC", "BMP")
        first = self._first + self._has_default_image if hidden is None else hidden
        time, whole = 0.0, True
        for number in [first] if alone else count(first):
            try:
                self._image.seek(number)
            except Exception as error:
                whole = isinstance(error, EOFError) and not self._lacks_frames(number)
                break
            if self._is_preview():
                continue
            check_size(*self._image.size, self._name, self._max_pixels)
            keep_rows = not time and self._kind in _DECODED_BY_ROWS
            whole = self._load(keep_rows)
            if not (whole or keep_rows):
                break
            frame = self._frame(time)
            yield frame
            if not whole:
                break
            time = frame.end
        if self._file.ran_out or not whole:
            reason = "the file ends early" if self._file.ran_out else "damaged data"
            yield Problem(reason, 0.0 if alone else time)
        elif hidden is None and not self._is_sound():
            yield Problem("damaged data", 0.0)
        elif not time:
            raise InputError(f"{self._name}: only its preview can be read, as with raw photos")

    def _lacks_frames(self, found: int) -> bool:
        return self._kind in ("PNG", "WebP", "AVIF") and found < self._image.n_frames  # type: ignore[attr-defined]

    def _is_preview(self) -> bool:
        tags = getattr(self._image, "tag_v2", {})
        return tags.get(ExifTags.Base.NewSubfileType) in (1, 3)

    def _load(self, keep_rows: bool) -> bool:
        """Decode the current picture, and say whether that went well."""
        try:
            if keep_rows:  # After a failure, Pillow drops a picture that `load` itself has made.
                ImageFile.ImageFile.load_prepare(self._image)
            self._image.load()
        except Image.DecompressionBombError as error:
            raise LimitError(f"{self._name}: {error}") from None
        except Exception:
            self._image.tile = []
            return False
        return True

    def _is_sound(self) -> bool:
        """Pillow's decoders paint over damage in silence."""
        check = {"JPEG": _jpeg_is_sound, "PNG": _png_is_sound}.get(self._kind)
        self._file.seek(0)
        return check is None or check(self._file.read())

    def _frame(self, time: float) -> Frame:
        try:
            # Copied into FFmpeg's padded memory: its scaler reads past the end of a row.
            picture = av.VideoFrame.from_ndarray(np.asarray(opaque_rgb(self._image)), "rgb24")
        except Exception:
            raise InputError(f"{self._name}: this {self._kind} image cannot be decoded") from None
        lasts = _PAGE_SECONDS
        if self._kind != "TIFF":  # Browsers show a frame of 10 ms or less for 100 ms.
            milliseconds = self._image.info.get("duration") or 0
            lasts = milliseconds / 1000 if milliseconds > 10 else 0.1
        return Frame(picture, time, round(time + lasts, 6), self._scalers, self._presentation())

    def _presentation(self) -> Presentation:
        turns, mirrored, aspect = 0, False, 1.0
        with suppress(Exception):  # Viewers ignore EXIF that they cannot parse.
            # A PNG's getexif() would decode the picture again in search of some.
            if self._kind != "PNG" or "exif" in self._image.info:
                turns, mirrored = _ORIENTATIONS[self._image.getexif()[ExifTags.Base.Orientation]]
        across, down = map(float, self._image.info.get("dpi", (1, 1)))
        if self._kind == "TIFF" and across / 4 < down < across:  # Faxes have tall pixels.
            aspect = down / across
        return Presentation(aspect, turns, mirrored)


def _jpeg_is_sound(data: bytes) -> bool:
    """FFmpeg's decoder, at an eighth of the size, tells of damage."""
    decoder = av.CodecContext.create("mjpeg", "r")
    decoder.options = {"err_detect": "explode", "lowres": "3"}
    try:
        decoder.decode(av.Packet(data))
    except av.FFmpegError as error:
        return not isinstance(error, av.InvalidDataError)  # Or a kind that it does not know.
    return True


def _png_is_sound(data: bytes) -> bool:
    from PIL.PngImagePlugin import PngImageFile

    try:
        PngImageFile(io.BytesIO(data)).verify()
    except OSError, SyntaxError:
        return False
    return True


def opaque_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip deep greys to white, not scale them.
        deep = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        deep = deep - deep.min()
        image = Image.fromarray((deep * (255 / (deep.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        return flattened(image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
