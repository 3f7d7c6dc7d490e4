"""Lists the inputs of a batch, and gives each result a name of its own."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from vidtext.errors import InputError
from vidtext.files import has_media_name, media_below


def list_inputs(
    arguments: list[str],
    on_error: Callable[[InputError], None],
    is_media: Callable[[Path], bool] = has_media_name,
) -> dict[str, Path]:
    """Map each input, once, to its path below the folder that it was found in, or to its name."""
    inputs: dict[str, Path] = {}
    seen: set[str] = set()
    for argument in arguments:
        if os.path.isdir(argument):
            found = {
                str(path): path.relative_to(argument)
                for path in media_below(Path(argument), on_error, is_media)
            }
            if not found:
                on_error(InputError(f"{argument}: no videos or images in this folder"))
        else:
            found = {argument: Path(Path(argument).name)}
        for name, relative in found.items():
            if os.path.abspath(name) not in seen:
                seen.add(os.path.abspath(name))
                inputs[name] = relative
    return inputs


def result_paths(inputs: dict[str, Path], folder: Path, extension: str) -> dict[str, Path]:
    """Mirror the inputs below `folder`. Namesakes are told apart by their own folders."""
    counts = Counter(str(relative).casefold() for relative in inputs.values())
    namesakes = [
        os.path.abspath(name)
        for name, relative in inputs.items()
        if counts[str(relative).casefold()] > 1
    ]
    common = os.path.commonpath(namesakes) if namesakes else ""
    taken = {os.path.realpath(name).casefold() for name in inputs}
    paths = {}
    for name, relative in inputs.items():
        stem = folder / (
            os.path.relpath(name, common) if counts[str(relative).casefold()] > 1 else relative
        )
        path, copy = Path(f"{stem}{extension}"), 1
        while os.path.realpath(path).casefold() in taken:
            copy += 1
            path = Path(f"{stem}.{copy}{extension}")
        taken.add(os.path.realpath(path).casefold())
        paths[name] = path
    return paths
