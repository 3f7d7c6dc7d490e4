"""Finds media files in folders, and writes results whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from vidtext.errors import InputError, OutputError

MEDIA_SUFFIXES = frozenset(
    ".3gp .3g2 .asf .avi .dv .f4v .flv .h264 .264 .h265 .hevc .ivf .m2ts .m2v .m4v "
    ".mkv .mov .mp4 .mpeg .mpg .mts "
    ".mxf .ogv .ts .vob .webm .wmv .y4m .apng .avif .bmp .gif .heic .jfif "
    ".jpeg .jpg .png .webp".split()
)


def has_media_name(path: Path) -> bool:
    # "._clip.mp4" is what macOS leaves beside a file, not a video.
    return path.suffix.lower() in MEDIA_SUFFIXES and not path.name.startswith("._")


def media_below(
    folder: Path, on_error: Callable[[InputError], None], is_media: Callable[[Path], bool]
) -> Iterator[Path]:
    """Yield the videos and images in and below a folder, in a fixed order."""

    def report(error: OSError) -> None:
        on_error(InputError(f"{error.filename}: {error.strerror}"))

    for parent, folders, names in os.walk(folder, onerror=report):
        folders.sort()
        for path in (Path(parent, name) for name in sorted(names)):
            if not path.is_fifo() and is_media(path):
                yield path


def write_whole(path: Path, data: bytes) -> None:
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or device cannot be replaced.
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".vidtext-{secrets.token_hex(6)}.partial")
        try:
            with partial.open("xb") as file:
                with suppress(OSError):
                    shutil.copymode(target, partial)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"{path}: cannot write: {error.strerror}") from None


def check_writable(path: Path) -> None:
    """Fail before an hour of reading, not after it."""
    nearest = next(folder for folder in path.absolute().parents if os.path.exists(folder))
    if os.path.isdir(path):
        raise OutputError(f"{path}: cannot write: it is a folder")
    if not os.path.exists(path) and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise OutputError(f"{path}: cannot write: {nearest} is not a writable folder")
