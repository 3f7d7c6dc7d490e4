"""Chooses the source for whatever a caller passes."""

import os
from collections.abc import Iterable
from typing import TypeGuard

from PIL import Image, ImageOps

from vidtext.errors import InputError
from vidtext.media.arrays import ArraySource, Pairs
from vidtext.media.container import Media
from vidtext.media.file import FileSource
from vidtext.media.images import opaque_rgb
from vidtext.media.source import Source
from vidtext.options import Options

Input = Media | Pairs | Image.Image


def is_media(given: object) -> TypeGuard[Media]:
    return isinstance(given, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(
        given, "read"
    )


def _is_still(image: Image.Image) -> bool:
    """An animation would pass for read after one frame. An MPO is a photo with extras."""
    return image.format == "MPO" or not getattr(image, "is_animated", False)


def as_source(given: Input, options: Options) -> Source:
    if is_media(given):
        return FileSource(given, options)
    if isinstance(given, Image.Image) and _is_still(given):
        try:
            picture = opaque_rgb(ImageOps.exif_transpose(given))
        except (OSError, ValueError) as error:  # Pillow decodes a file on first use.
            raise InputError(f"the picture cannot be decoded: {error}") from None
        return ArraySource([(0, picture)], options)
    if len(getattr(given, "shape", ())) == 3:
        return ArraySource([(0, given)], options)
    if isinstance(given, Iterable):
        return ArraySource(given, options)  # type: ignore[arg-type]
    raise InputError(
        f"cannot read a {type(given).__name__}: pass a path, bytes, a binary file, one picture or "
        "(seconds, RGB array) pairs"
    )
