"""`vidtext index`, `search`, `list`, `export` and `remove`"""

import argparse
import os
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import vidtext
from vidtext.cli import arguments
from vidtext.cli.output import Output, add_output_options, render
from vidtext.cli.terminal import Bars, Status, print_json, say, say_skipped, worst
from vidtext.errors import InputError, OptionError, OutputError
from vidtext.formats.escaping import printable
from vidtext.formats.notices import counted
from vidtext.formats.subtitles import timestamp
from vidtext.pipeline.batch import below_common_folder

if TYPE_CHECKING:
    from vidtext.library.library import Indexing, Library


def add_library_command(
    commands: arguments.Commands, name: str, summary: str, run: object
) -> argparse.ArgumentParser:
    parser = arguments.add_command(commands, name, summary, run)
    parser.add_argument(
        "--db",
        metavar="URL_OR_PATH",
        help="an SQLite file or postgresql://... (default: $VIDTEXT_DB, or your own library)",
    )
    return parser


def add_broker_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--broker",
        default=os.environ.get("VIDTEXT_BROKER"),
        metavar="URL",
        help="redis://... (default: $VIDTEXT_BROKER)",
    )


def add_commands(commands: arguments.Commands) -> None:
    command = partial(add_library_command, commands)
    index = command("index", "read videos into the library", run_index)
    index.add_argument("inputs", nargs="+", metavar="INPUT", help="files or folders")
    index.add_argument("--again", action="store_true", help="read unchanged files too")
    index.add_argument("--retry", action="store_true", help="read the files that failed before too")
    index.add_argument(
        "--wait", action="store_true", help="with --broker, return when the workers are done"
    )
    index.add_argument("--quiet", "-q", action="store_true", help="no progress bar or summary")
    add_broker_option(index)
    arguments.add_model_options(index)

    search = command("search", "find words in the library, best first", run_search)
    search.add_argument("query", nargs="+", help="words in any order, '\"a phrase\"' or a prefix*")
    search.add_argument("--json", action="store_true", help="print a JSON array")
    search.add_argument(
        "--limit", type=arguments.positive, metavar="N", help="print at most N hits"
    )

    listing = command("list", "list the library's files", run_list)
    listing.add_argument("below", nargs="?", metavar="FOLDER")
    listing.add_argument("--failed", action="store_true", help="only those that could not be read")
    listing.add_argument("--json", action="store_true", help="print a JSON array")

    export = command("export", "write stored transcripts in any format", run_export)
    export.add_argument("below", nargs="?", metavar="FILE_OR_FOLDER", help="default: everything")
    add_output_options(export)

    remove = command("remove", "forget files; the videos themselves stay", run_remove)
    remove.add_argument("paths", nargs="+", metavar="FILE_OR_FOLDER")
    remove.add_argument("--missing", action="store_true", help="only those that no longer exist")


def run_index(given: argparse.Namespace) -> Status:
    with (
        vidtext.Library(given.db) as library,
        Bars(given.quiet) as bars,
        bars.bar("indexing") as bar,
    ):
        advance = bar or (lambda done, total: None)
        if given.broker:
            plan = _index_by_fleet(library, given, advance)
        else:
            plan = library.index(
                given.inputs, arguments.extractor_for(given), again=given.again, retry=given.retry,
                progress=lambda plan: advance(plan.read, len(plan.waiting)),
            )  # fmt: skip
    for error in plan.errors:
        say(f"vidtext: {error}")
    say_skipped(plan.skipped, "name")
    if not given.quiet:
        done = (
            f"{plan.read} read" if plan.read or not plan.waiting else f"{len(plan.waiting)} queued"
        )
        say(
            f"{done}, {plan.unchanged} unchanged, {len(plan.errors)} failed, "
            f"{plan.incomplete} incomplete"
        )
    if plan.failed_before:
        say(
            f"{counted(plan.failed_before, 'unchanged file')} failed before: "
            "see `vidtext list --failed`, or use --retry"
        )
    return Status.FAILED if plan.errors else Status.INCOMPLETE if plan.incomplete else Status.DONE


def _index_by_fleet(
    library: Library, given: argparse.Namespace, advance: Callable[[float, float], None]
) -> Indexing:
    if given.language or given.models or given.recognizer or given.second_reader:
        raise OptionError("with --broker, give --language and the models' options to the workers")
    fleet, plan = (
        vidtext.Fleet(given.broker, library),
        library.plan(given.inputs, given.again, given.retry),
    )
    job_ids = [fleet.submit(path) for path in plan.waiting]
    if given.wait:
        fleet.wait(job_ids, lambda left: advance(len(job_ids) - left, len(job_ids)))
        entries = [entry for path in plan.waiting for entry in library.entries(path)]
        plan.read, plan.incomplete = (
            len(entries),
            sum(entry.status == "incomplete" for entry in entries),
        )
        plan.errors += [
            entry.error or f"{entry.path}: no worker read it as it is; its earlier transcript stays"
            for entry in entries
            if entry.error or not library.store.current(Path(entry.path))
        ]
    return plan


def run_search(given: argparse.Namespace) -> Status:
    with vidtext.Library(given.db, create=False) as library:
        hits = library.search(" ".join(given.query), given.limit)
        gaps = 0 if hits else library.store.gaps()
    if given.json:
        print_json([asdict(hit) for hit in hits])
    else:
        for hit in hits:
            mark = [f"[file {hit.stale}]"] if hit.stale else []
            print(printable(hit.path), timestamp(hit.start), printable(hit.text), *mark, sep="\t")
    if stale := {hit.path for hit in hits if hit.stale}:
        say(
            f"{counted(len(stale), 'file')} changed or missing since being read: "
            "run `vidtext index`, or `vidtext remove --missing FOLDER`"
        )
    if not hits:
        say(
            "no matches"
            + (f"; {counted(gaps, 'file')} not fully read: see `vidtext list`" if gaps else "")
        )
    return Status.DONE


def run_list(given: argparse.Namespace) -> Status:
    with vidtext.Library(given.db, create=False) as library:
        entries = [
            entry for entry in library.entries(given.below) if entry.error or not given.failed
        ]
    if given.json:
        print_json([asdict(entry) for entry in entries])
        return Status.DONE
    for entry in entries:
        found = counted(entry.lines, "line") + (f", {entry.unread} unread" if entry.unread else "")
        print(
            printable(entry.path),
            entry.status,
            (entry.error or found).removeprefix(f"{entry.path}: "),
            sep="\t",
        )
    return Status.DONE


def run_export(given: argparse.Namespace) -> Status:
    statuses = []
    with vidtext.Library(given.db, create=False) as library:
        if not (paths := [Path(entry.path) for entry in library.entries(given.below)]):
            raise InputError(
                f"{given.below}: it is not in the library"
                if given.below
                else "the library is empty"
            )
        names = zip(map(str, paths), below_common_folder(paths), strict=True)
        output = Output.plan(given, dict(names))
        for path in paths:
            try:
                transcript = replace(
                    library.transcript(path), media=path if library.store.current(path) else None
                )
                rendered = render(transcript, output.format, given, output.paths.get(str(path)))
                output.write(str(path), transcript, rendered)
                statuses.append(Status.DONE if transcript.complete else Status.INCOMPLETE)
            except (InputError, OutputError) as error:
                say(f"vidtext: {error}")
                statuses.append(Status.FAILED)
    return worst(statuses)


def run_remove(given: argparse.Namespace) -> Status:
    if not all(given.paths):
        raise OptionError("an empty name is no file or folder")
    with vidtext.Library(given.db, create=False) as library:
        paths = given.paths
        if given.missing:
            paths = [gone for path in paths for gone in library.store.missing(path)]
        removed = library.remove(*paths) if paths else 0
    say(f"{counted(removed, 'file')} removed from the library")
    return Status.DONE if removed or given.missing else Status.FAILED
