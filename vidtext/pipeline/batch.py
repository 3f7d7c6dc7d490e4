"""Lists the inputs of a batch, shares out the cores, and gives each result a name of its own."""

import io
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from vidtext.errors import InputError
from vidtext.files import files_below, has_media_name
from vidtext.machine import cores

_LONGEST_NAME, _SHORTENED_NAME = 255, 225  # Bytes. The rest is for ".2.partial.google.json".


@dataclass
class Listing:
    # Each input, once, with its path below the folder that it was found in, or its name.
    inputs: dict[str, Path] = field(default_factory=dict)
    skipped: list[Path] = field(default_factory=list)  # The folders' other files.


def list_inputs(
    arguments: list[str],
    on_error: Callable[[InputError], None],
    is_media: Callable[[Path], bool] = has_media_name,
) -> Listing:
    inputs: dict[str, tuple[str, Path]] = {}
    skipped: dict[str, Path] = {}
    for argument in arguments:
        if not os.path.isdir(argument):
            inputs.setdefault(os.path.abspath(argument), (argument, Path(Path(argument).name)))
            continue
        found = False
        for path in files_below(Path(argument), on_error):
            if is_media(path) and not path.is_fifo():
                inputs.setdefault(os.path.abspath(path), (str(path), path.relative_to(argument)))
                found = True
            else:
                skipped[os.path.abspath(path)] = path
        if not found:
            on_error(InputError(f"{argument}: no videos or images in this folder"))
    return Listing(
        dict(inputs.values()), [path for key, path in skipped.items() if key not in inputs]
    )


def share_cores(threads: int | None, files: int) -> tuple[int, int]:
    """Return how many files to read at once, and the threads for each."""
    threads = threads or cores()
    at_once = max(1, min(threads, files))  # Whole files share out better than the parts of one.
    return at_once, threads // at_once


class PipeCopy(io.FileIO):
    """What came through a pipe, under the pipe's name. Pickling opens it again."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path)
        self.path, self.name = path, name

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return PipeCopy, (self.path, self.name)


@contextmanager
def for_a_worker(name: str) -> Iterator[str | PipeCopy]:
    """Yield an input in a form that another process can read, and read again after a crash."""
    is_own = name == "-" or name.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))
    if not is_own and not (os.path.exists(name) and Path(name).is_fifo()):
        yield name
        return
    shown = "<stdin>" if name == "-" else name
    with tempfile.TemporaryDirectory(prefix="vidtext-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "input")
        try:
            with open(os.dup(0) if name == "-" else name, "rb") as pipe, path.open("wb") as copy:
                shutil.copyfileobj(pipe, copy)
        except OSError as error:
            raise InputError(f"{shown}: {error.strerror}") from None
        with PipeCopy(path, shown) as file:
            yield file


def below_common_folder(paths: Sequence[PurePath]) -> list[Path]:
    """Drop the folders that absolute paths share. Different drives become folders: C, D."""
    shared = len(os.path.commonprefix([path.parent.parts for path in paths]))  # noqa: RUF071
    if shared:
        return [Path(*path.parts[shared:]) for path in paths]
    return [Path("".join(filter(str.isalnum, path.drive)), *path.parts[1:]) for path in paths]


def result_paths(inputs: dict[str, Path], folder: Path, extension: str) -> dict[str, Path]:
    """Mirror the inputs below `folder`. Namesakes are told apart by their own folders."""
    counts = Counter(str(relative).casefold() for relative in inputs.values())
    namesakes = [name for name, relative in inputs.items() if counts[str(relative).casefold()] > 1]
    longer = below_common_folder([Path(os.path.abspath(name)) for name in namesakes])
    taken = {os.path.realpath(name).casefold() for name in inputs}
    paths = {}
    for name, relative in (inputs | dict(zip(namesakes, longer, strict=True))).items():
        relative = relative.parent / _fitting(relative.name, extension)
        path, copy = Path(f"{folder / relative}{extension}"), 1
        while os.path.realpath(path).casefold() in taken:
            copy += 1
            path = Path(f"{folder / relative}.{copy}{extension}")
        taken.add(os.path.realpath(path).casefold())
        paths[name] = path
    return paths


def _fitting(name: str, extension: str) -> str:
    """Downloaders fill a name to the file system's limit, which leaves no room for more."""
    if len(os.fsencode(name + extension)) <= _LONGEST_NAME:
        return name
    return os.fsencode(name)[:_SHORTENED_NAME].decode(errors="ignore")
