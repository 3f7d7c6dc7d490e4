"""`vidtext extract`"""

import argparse
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from vidtext.cli import arguments
from vidtext.cli.terminal import Bars, Status, counted, say, stop_on_signals, worst
from vidtext.errors import OptionError, VidtextError
from vidtext.files import MEDIA_SUFFIXES, check_writable, write_whole
from vidtext.formats import registry
from vidtext.formats.escaping import printable
from vidtext.formats.subtitles import timestamp
from vidtext.machine import cores
from vidtext.media.logins import redacted
from vidtext.pipeline import batch
from vidtext.results import Role
from vidtext.transcript import Transcript

_MOST_PROBLEMS_SHOWN = 3


def add_commands(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "extract", "read the text of videos and images", run)
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="files or folders; - is standard input"
    )
    add_output_options(parser)
    parser.add_argument("--quiet", "-q", action="store_true", help="no progress bar or summary")
    arguments.add_reading_options(parser)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--out", "-o", type=Path, metavar="FILE", help="its extension chooses the format"
    )
    where.add_argument(
        "--out-dir", type=Path, metavar="DIR", help="write DIR/NAME.json for each input"
    )
    parser.add_argument(
        "--format", choices=registry.EXTENSIONS, help="default: txt on stdout, json with --out-dir"
    )
    parser.add_argument(
        "--role",
        type=_roles,
        action="extend",
        help=f"keep these lines: all, {', '.join(registry.ROLES)}",
    )


def _roles(text: str) -> list[str]:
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

    @classmethod
    def plan(cls, given: argparse.Namespace, inputs: dict[str, Path]) -> "Output":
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
        return cls(
            given.format or registry.format_of(given.out),
            given.role,
            dict.fromkeys(inputs, given.out),
            several,
        )

    def write(self, name: str, transcript: Transcript) -> Status:
        kept = registry.selection(transcript, self.format, self.roles)
        rendered = registry.render(kept, self.format)
        if self.paths:
            write_whole(self.paths[name], rendered.encode())
        else:
            sys.stdout.write(f"==> {printable(name)} <==\n{rendered}" if self.several else rendered)
        if left_out := len(transcript.lines) - len(kept.lines):
            say(f"{name}: {counted(left_out, 'line')} left out by role; --role all keeps them")
        if transcript.unread:
            say(
                f"{name}: unread text in {counted(len(transcript.unread), 'place')}, first at "
                f"{timestamp(transcript.unread[0].start)}"
            )
        for problem in transcript.problems[:_MOST_PROBLEMS_SHOWN]:
            say(f"{name}: incomplete from {timestamp(problem.start)}: {problem.reason}")
        return Status.DONE if transcript.complete else Status.INCOMPLETE


def run(given: argparse.Namespace) -> Status:
    statuses: list[Status] = []

    def fail(error: VidtextError) -> None:
        say(f"vidtext: {error}")
        statuses.append(Status.FAILED)

    options, inputs = arguments.reading_options(given), batch.list_inputs(given.inputs, fail)
    output, threads = Output.plan(given, inputs), given.threads or cores()
    # Whole files share out better than the stages of one, but standard output must keep its order.
    at_once = max(1, min(threads, len(inputs))) if output.paths else 1
    extractor = arguments.extractor_for(given, threads // at_once)
    extractor.stages  # noqa: B018 - a bad model is one error, not one for each input.

    def read(name: str, bars: Bars, stop: threading.Event) -> None:
        if stop.is_set():
            statuses.append(Status.INCOMPLETE)
            say(f"{redacted(name)}: not read: interrupted")
            return
        began = time.monotonic()
        try:
            if output.paths:
                check_writable(output.paths[name])
            with bars.bar(redacted(name)) as progress:
                transcript = extractor.extract(
                    sys.stdin.buffer if name == "-" else name, options, progress=progress, stop=stop
                )
            statuses.append(output.write(name, transcript))
        except VidtextError as error:
            fail(error)
            return
        if not given.quiet:
            frames = counted(transcript.stats.frames, "frame")
            found = f"{counted(len(transcript.lines), 'line')} from {frames}"
            say(
                f"{name}: {found} in {time.monotonic() - began:.1f} s"
                + (f" -> {output.paths[name]}" if output.paths else "")
            )

    with stop_on_signals() as stop, Bars(given.quiet) as bars:
        if at_once == 1:
            for name in inputs:
                read(name, bars, stop)
        else:
            with ThreadPoolExecutor(at_once) as pool:
                list(pool.map(lambda name: read(name, bars, stop), inputs))
    if output.several and not given.quiet:
        tally = [
            f"{statuses.count(status)} {status.name.lower()}"
            for status in Status
            if status in statuses
        ]
        say(f"{counted(len(inputs), 'file')}: {', '.join(tally)}")
    return worst(statuses)
