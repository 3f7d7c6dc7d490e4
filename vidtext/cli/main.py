"""The `vidtext` command: parses, calls and prints."""

import argparse
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

from vidtext import __version__
from vidtext.background import end_threads
from vidtext.cli import extract, library, moderation, redact, servers
from vidtext.cli.terminal import Status, say
from vidtext.errors import OptionError, VidtextError
from vidtext.formats.escaping import printable
from vidtext.media.logins import scrubbed


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.color = sys.stderr.isatty()  # argparse would go by standard output.
        super().error(printable(scrubbed(message, *sys.argv)))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="vidtext",
        description="Turn the text shown in a video into a timestamped transcript.",
        epilog="Exit status: 0 done, 1 an input failed, 2 wrong usage, 3 incomplete, "
        "4 scan found something.",
    )
    parser.add_argument("--version", action="version", version=f"vidtext {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (extract, redact, moderation, library, servers):
        module.add_commands(commands)
    return parser


def run_and_exit() -> NoReturn:
    status = main()
    if not end_threads(wait=0.2):
        # A silent server holds one. An ordinary exit must wait for it, or risk a crash.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def main(arguments: list[str] | None = None) -> int:
    # numpy's idle BLAS threads would spin, and count as CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    options = build_parser().parse_args(arguments)
    try:
        status = options.run(options)
        sys.stdout.flush()
        return int(status)
    except VidtextError as error:
        say(f"vidtext: {error}")
        return Status.USAGE if isinstance(error, OptionError) else Status.FAILED
    except KeyboardInterrupt:
        say("vidtext: interrupted")
        return Status.INCOMPLETE
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            say(f"vidtext: {error.filename or 'output'}: {error.strerror}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.FAILED
