"""The result of reading one input, and its JSON form."""

# Keeps `inspect.signature` working where a type is imported for checking only.
from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vidtext.assembly.layout import by_start_and_reading_order
from vidtext.errors import InputError
from vidtext.results import Box, Line, Problem, Role, SourceInfo, Stats, Unread, Waypoint, Word

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from vidtext.coverage import Coverage, Timeline

SCHEMA_VERSION = 1


@dataclass(frozen=True)
class Transcript:
    source: SourceInfo
    lines: tuple[Line, ...] = ()
    unread: tuple[Unread, ...] = ()
    problems: tuple[Problem, ...] = ()
    stats: Stats = field(default_factory=Stats)
    model: str = ""
    # What was read, where it can be read again: the HTML report takes its pictures from it.
    media: Path | bytes | None = field(default=None, compare=False, repr=False)
    # The lines that `with_roles` dropped: pictures of the video must not show them either.
    left_out: tuple[Line, ...] = field(default=(), compare=False, repr=False)

    @property
    def complete(self) -> bool:
        """False when any part of the input went unseen; `problems` says what and when."""
        return not self.problems

    @property
    def text(self) -> str:
        """The lines in order, one to a row."""
        return "\n".join(line.text for line in self.lines)

    def boxes_at(self, time: float) -> list[Box]:
        """Return the boxes of the lines and the unread text that show at a time."""
        return self._timeline.boxes_at(time)

    def mask_at(self, time: float, size: tuple[int, int] | None = None) -> NDArray[np.bool_]:
        """Return an array of rows that is true within those boxes. `size` is width and height."""
        from vidtext.coverage import mask_of

        return mask_of(self.boxes_at(time), *(size or (self.source.width, self.source.height)))

    def coverage(self) -> Coverage:
        """Measure how much of the picture and of the duration those boxes cover."""
        return self._timeline.coverage(self.source.start, self.source.duration, self.complete)

    @cached_property
    def _timeline(self) -> Timeline:
        from vidtext.coverage import Timeline  # Late, so that `vidtext search` loads no numpy.

        return Timeline([*self.lines, *self.unread])

    def with_roles(self, roles: Collection[Role]) -> Transcript:
        return replace(
            self,
            lines=tuple(line for line in self.lines if line.role in roles),
            left_out=self.left_out + tuple(line for line in self.lines if line.role not in roles),
        )

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        roles: Collection[Role] | None = None,
        *,
        sentences: bool = False,
        row: str | None = None,
        script: str | None = None,
    ) -> None:
        """Write the file whole or not at all, in the format that its extension names.

        For subtitles: `sentences` merges word-by-word captions, and `row` ("top" or "bottom") or
        `script` (such as "latin") keeps one language of two.
        """
        from vidtext.formats import editing, registry  # The formats depend on this class.

        registry.save(self, Path(path), format, roles, editing.Edits(sentences, row, script))

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema_version": SCHEMA_VERSION,
            "source": _without_defaults(self.source, "end", "region"),
            "complete": self.complete,
            "problems": [asdict(problem) for problem in self.problems],
            "lines": [line_to_dict(line) for line in self.lines],
            "unread": [unread_to_dict(region) for region in self.unread],
            "stats": asdict(self.stats),
            "model": self.model,
        }

    @classmethod
    def from_dict(cls, stored: Any, name: str = "<transcript>") -> Transcript:
        try:
            if stored["schema_version"] > SCHEMA_VERSION:
                raise InputError(
                    f"{name}: schema version {stored['schema_version']} needs a newer vidtext"
                )
            problems = tuple(_record(Problem, problem) for problem in stored["problems"])
            return cls(
                source=_record(SourceInfo, stored["source"]),
                lines=tuple(map(_line, stored["lines"])),
                unread=tuple(_record(Unread, region) for region in stored["unread"]),
                problems=problems
                or (() if stored["complete"] else (Problem("marked incomplete", 0.0),)),
                stats=_record(Stats, stored.get("stats", {})),
                model=stored.get("model", ""),
            )
        except KeyError as error:
            raise InputError(f"{name}: not a vidtext transcript: {error} is missing") from None
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{name}: not a vidtext transcript: {error}") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Transcript:
        """Read a transcript that was saved as JSON."""
        try:
            stored = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: not JSON: {error}") from None
        return cls.from_dict(stored, str(path))


def numbered(lines: list[Line]) -> list[Line]:
    return [replace(line, id=index) for index, line in enumerate(by_start_and_reading_order(lines))]


def line_to_dict(line: Line) -> dict[str, Any]:
    words = tuple(_without_defaults(word, "alternatives", "path") for word in line.words)
    return _without_defaults(line, "path", "last_text", "italic", "colour") | {"words": words}


def unread_to_dict(region: Unread) -> dict[str, Any]:
    stored = _without_defaults(replace(region, words=()), "path")
    return {key: value for key, value in stored.items() if key != "words"}


def _without_defaults(record: Line | Word | Unread | SourceInfo, *optional: str) -> dict[str, Any]:
    return {
        key: value
        for key, value in asdict(record).items()
        if key not in optional or value != getattr(type(record), key)
    }


def _line(stored: dict[str, Any]) -> Line:
    words = tuple(_record(Word, word) for word in stored["words"])
    return _record(Line, {**stored, "words": words})


def _record[Record](kind: type[Record], stored: dict[str, Any]) -> Record:
    """Build a result from the fields that it knows; later releases may add others."""
    values = {known.name: stored[known.name] for known in fields(kind) if known.name in stored}  # type: ignore[arg-type]
    for name, value in values.items():
        if name in ("box", "region"):
            left, top, right, bottom = map(float, value)
            values[name] = left, top, right, bottom
        elif (
            name in ("start", "end", "time", "confidence", "duration", "angle")
            and value is not None
        ):
            values[name] = float(value)
        elif name == "path":
            values[name] = tuple(_record(Waypoint, point) for point in value)
        elif name == "alternatives":
            values[name] = tuple((str(text), float(chance)) for text, chance in value)
        elif name == "text" and not isinstance(value, str):
            raise TypeError(f"text must be a string, not {value!r}")
        elif name == "colour" and value is not None and not re.fullmatch("#[0-9a-f]{6}", value):
            raise ValueError(f"a colour must be like #ffff00, not {value!r}")
    return kind(**values)
