"""`vidtext extract`"""

import argparse
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from vidtext.cli import arguments
from vidtext.cli.output import Output, add_output_options, render
from vidtext.cli.task import Task
from vidtext.cli.terminal import Bars, Status, say, say_skipped, stop_on_signals, worst
from vidtext.errors import InputError, OutputError, VidtextError
from vidtext.files import check_writable
from vidtext.formats.notices import counted
from vidtext.formats.registry import Document
from vidtext.media.logins import redacted
from vidtext.pipeline import batch
from vidtext.pipeline.workers import Workers
from vidtext.transcript import Transcript


def add_commands(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "extract", "read the text of videos and images", run)
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="files or folders; - is standard input"
    )
    add_output_options(parser)
    parser.add_argument("--quiet", "-q", action="store_true", help="no progress bar or summary")
    arguments.add_reading_options(parser)


@dataclass
class _Extract(Task):
    format: str

    def __call__(
        self,
        source: str | batch.PipeCopy,
        path: Path | None,
        stop: threading.Event,
        progress: Callable[[float, float | None], None] | None = None,
    ) -> tuple[Transcript, Document, float]:
        began = time.monotonic()
        transcript = self.extractor.extract(source, self.options, progress=progress, stop=stop)
        if isinstance(source, batch.PipeCopy):
            transcript = replace(transcript, media=source.path)
        rendered = render(transcript, self.format, self.given, path)
        return transcript, rendered, time.monotonic() - began


def run(given: argparse.Namespace) -> Status:
    statuses: list[Status] = []

    def fail(error: VidtextError) -> None:
        say(f"vidtext: {error}")
        statuses.append(Status.FAILED)

    def read(name: str) -> tuple[str, tuple[Transcript, Document, float] | VidtextError | None]:
        if stop.is_set():
            return name, None
        try:
            if path := output.paths.get(name):
                check_writable(path)
            with batch.for_a_worker(name) as source, bars.bar(redacted(name)) as progress:
                return name, workers.run(
                    source, path, name=redacted(name), progress=progress, stop=stop
                )
        except (InputError, OutputError) as error:
            return name, error

    def write(name: str, transcript: Transcript, rendered: Document, seconds: float) -> None:
        try:
            path = output.write(name, transcript, rendered)
        except OutputError as error:
            fail(error)
            return
        statuses.append(Status.DONE if transcript.complete else Status.INCOMPLETE)
        if not given.quiet:
            frames = counted(transcript.stats.frames, "frame")
            found = f"{counted(len(transcript.lines), 'line')} from {frames}"
            say(f"{name}: {found} in {seconds:.1f} s" + (f" -> {path}" if path else ""))

    listing = batch.list_inputs(given.inputs, fail)
    output = Output.plan(given, listing.inputs)
    at_once, threads = batch.share_cores(given.threads, len(listing.inputs))
    task = _Extract(given, threads, output.format)
    with (
        stop_on_signals() as stop,
        Bars(given.quiet) as bars,
        Workers(task, at_once, task.load) as workers,
    ):
        for name, result in workers.map(read, listing.inputs, ordered=not output.paths):
            if result is None:
                statuses.append(Status.INCOMPLETE)
                say(f"{redacted(name)}: not read: interrupted")
            elif isinstance(result, VidtextError):
                fail(result)
            else:
                write(name, *result)
    say_skipped(listing.skipped, "name")
    if output.several and not given.quiet:
        tally = [
            f"{statuses.count(status)} {status.name.lower()}"
            for status in Status
            if status in statuses
        ]
        say(f"{counted(len(listing.inputs), 'file')}: {', '.join(tally)}")
    return worst(statuses)
