"""Where and how `extract` and `export` write transcripts."""

import argparse
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from vidtext.cli import arguments
from vidtext.cli.terminal import say
from vidtext.errors import OptionError
from vidtext.files import MEDIA_SUFFIXES, is_database, place_for_partial
from vidtext.formats import editing, registry
from vidtext.formats.escaping import printable
from vidtext.formats.notices import omissions
from vidtext.formats.subtitles import timestamp
from vidtext.pipeline import batch
from vidtext.results import Role
from vidtext.transcript import Transcript

_MOST_PROBLEMS_SHOWN = 3


def add_output_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--out", "-o", type=arguments.path, metavar="FILE", help="its extension chooses the format"
    )
    where.add_argument(
        "--out-dir", type=arguments.path, metavar="DIR", help="write DIR/NAME.json for each input"
    )
    parser.add_argument(
        "--format", choices=registry.EXTENSIONS, help="default: txt on stdout, json with --out-dir"
    )
    parser.add_argument(
        "--role",
        type=roles_named,
        action="extend",
        help=f"keep these lines: all, {', '.join(registry.ROLES)}",
    )
    add = parser.add_argument_group("subtitles").add_argument
    add("--sentences", action="store_true", help="merge word-by-word captions into sentences")
    add("--row", choices=editing.ROWS, help="keep this row of each cue")
    add(
        "--script",
        type=str.lower,
        choices=editing.SCRIPTS,
        metavar="NAME",
        help=f"keep the rows in this script: {', '.join(editing.SCRIPTS)}",
    )


def roles_named(text: str) -> list[str]:
    names = text.replace(",", " ").split()
    if not names or not set(names) <= {"all", *registry.ROLES}:
        raise argparse.ArgumentTypeError(f"choose from all, {', '.join(registry.ROLES)}")
    return list(registry.ROLES) if "all" in names else names


@dataclass(frozen=True)
class Output:
    """Where and how each input's transcript is written."""

    format: str
    roles: list[Role] | None
    paths: dict[str, Path]  # Empty for standard output.
    several: bool
    edits: editing.Edits = editing.NO_EDITS

    @classmethod
    def plan(cls, given: argparse.Namespace, inputs: dict[str, Path]) -> Output:
        output = replace(cls._placed(given, inputs), edits=_edits(given))
        registry.check_edits(output.format, output.edits)
        return output

    @classmethod
    def _placed(cls, given: argparse.Namespace, inputs: dict[str, Path]) -> Output:
        several = len(inputs) > 1
        if given.out_dir:
            format = given.format or "json"
            return cls(
                format,
                given.role,
                batch.result_paths(inputs, given.out_dir, registry.EXTENSIONS[format]),
                several,
            )
        if several and (given.out or given.format not in (None, "txt")):
            raise OptionError("several inputs need --out-dir")
        # Taken as a file, /dev/stdout would replace the one that the shell appends to.
        if not given.out or str(given.out) in ("-", "/dev/stdout"):
            return cls(given.format or "txt", given.role, {}, several)
        sources = ("/dev/stdin" if name == "-" else name for name in inputs)
        is_input = given.out.exists() and any(
            os.path.exists(source) and given.out.samefile(source) for source in sources
        )
        if is_input or (given.out.exists() and given.out.suffix.lower() in MEDIA_SUFFIXES):
            raise OptionError(f"{given.out}: the result would overwrite a video or image")
        if is_database(given.out):
            raise OptionError(f"{given.out}: the result would overwrite a library")
        return cls(
            given.format or registry.format_of(given.out),
            given.role,
            dict.fromkeys(inputs, given.out),
            several,
        )

    def write(self, name: str, transcript: Transcript, rendered: registry.Document) -> Path | None:
        """Write a rendered transcript, say what it lacks, and return where it went."""
        if path := self.paths.get(name):
            if not transcript.complete:
                interrupted = any(p.reason == "interrupted" for p in transcript.problems)
                looks_finished = interrupted and self.format not in registry.SHOW_THEIR_GAPS
                path = place_for_partial(path, rendered.text.encode(), always_apart=looks_finished)
            rendered.write(path)
            if path != self.paths[name]:
                say(f"{name}: the partial result is in {path}, not in {self.paths[name]}")
        else:
            heading = f"==> {printable(name)} <==\n" if self.several else ""
            sys.stdout.write(heading + rendered.text)
        hint = "; --role all keeps them"
        for omission in omissions(transcript, self.format, self.roles, self.edits, hint):
            say(f"{name}: {omission}")
        say_problems(name, transcript)
        return path


def say_problems(name: str, transcript: Transcript) -> None:
    for problem in transcript.problems[:_MOST_PROBLEMS_SHOWN]:
        say(f"{name}: incomplete from {timestamp(problem.start)}: {problem.reason}")


def render(
    transcript: Transcript, format: str, given: argparse.Namespace, path: Path | None
) -> registry.Document:
    return registry.document(transcript, format, given.role, _edits(given), path)


def _edits(given: argparse.Namespace) -> editing.Edits:
    return editing.Edits(given.sentences, given.row, given.script)
