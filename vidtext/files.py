"""Finds media files in folders, and writes results whole or not at all."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from vidtext.errors import InputError, OutputError

MEDIA_SUFFIXES = frozenset(
    ".3gp .3g2 .asf .avi .dv .f4v .flv .h264 .264 .h265 .hevc .ivf .m2ts .m2v .m4v .mkv "
    ".mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv .y4m .apng .avif .bmp .gif "
    ".heic .heif .hif .jfif .jpe .mjpeg .mjpg .jpeg .jpg .mpo .png .tif .tiff .webp".split()
)


def has_media_name(path: Path) -> bool:
    # "._clip.mp4" is what macOS leaves beside a file, not a video.
    return path.suffix.lower() in MEDIA_SUFFIXES and not path.name.startswith("._")


def is_missing(path: Path) -> bool:
    """Unlike `Path.exists`, this raises where it cannot tell, as in a locked folder."""
    try:
        path.stat()
    except FileNotFoundError:
        return True
    return False


def files_below(folder: Path, on_error: Callable[[InputError], None]) -> Iterator[Path]:
    """Yield the files in and below a folder, in a fixed order, with those of linked folders."""

    def report(error: OSError) -> None:
        on_error(InputError(f"{error.filename}: {error.strerror}"))

    # Links wait until last, so that a folder with two names is listed once, under its own.
    roots, seen = [folder], set()
    for root in roots:
        for parent, folders, names in os.walk(root, onerror=report):
            if (real := os.path.realpath(parent)) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders.sort()
            roots += filter(os.path.islink, (Path(parent, name) for name in folders))
            yield from (Path(parent, name) for name in sorted(names))


def is_database(path: Path) -> bool:
    """Whether this is an SQLite file, such as a library, or one of the journals beside it."""
    for name in {str(path), re.sub("-(wal|shm|journal)$", "", str(path))}:
        if os.path.isfile(name):
            with suppress(OSError), open(name, "rb") as file:
                if file.read(16) == b"SQLite format 3\0":
                    return True
    return False


def place_for_partial(path: Path, data: bytes, always_apart: bool = False) -> Path:
    """Return `path`, or else a name like subs.partial.srt, where `data` destroys nothing."""

    def is_free(place: Path) -> bool:
        with suppress(OSError):
            size = place.stat().st_size if place.is_file() else 0
            return not size or (size == len(data) and place.read_bytes() == data)
        return False

    if (is_free(path) and not always_apart) or (path.exists() and not path.is_file()):
        return path
    marks = (f".partial-{number}" if number > 1 else ".partial" for number in range(1, 1000))
    for place in (path.with_name(path.stem + mark + path.suffix) for mark in marks):
        if is_free(place):
            return place
    raise OutputError(f"{path}: cannot write: there is no free name for a partial result")


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only if the block ends without an error."""
    check_writable(path)
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as file:  # A pipe or device cannot be replaced.
                yield file
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".vidtext-{secrets.token_hex(6)}.partial")
        try:
            with partial.open("xb") as file:
                with suppress(OSError):
                    shutil.copymode(target, partial)
                yield file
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
    if is_database(path):
        raise OutputError(f"{path}: cannot write: it is a library or other database")
    # Renaming over a file ignores its mode, and so does os.access for root.
    if os.path.isfile(path) and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise OutputError(f"{path}: cannot write: the file is read-only")
    if not os.path.exists(path) and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise OutputError(f"{path}: cannot write: {nearest} is not a writable folder")
