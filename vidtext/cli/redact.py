"""`vidtext redact`"""

import argparse
import sys

from vidtext.cli import arguments
from vidtext.cli.output import roles_named, say_problems
from vidtext.cli.policy import add_policy_options, asks_for_policy, policy_from
from vidtext.cli.terminal import Bars, Status, say, stop_on_signals
from vidtext.formats.notices import counted
from vidtext.media.logins import redacted


def add_commands(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "redact", "hide the text of a video or image", run)
    add = parser.add_argument
    add("input", metavar="INPUT", help="a file; - is standard input")
    add(
        "--out",
        "-o",
        type=arguments.path,
        required=True,
        metavar="FILE",
        help="such as hidden.mp4 or .png",
    )
    add("--role", type=roles_named, action="extend", help="hide the lines with these roles")
    add("--keep-unread", action="store_true", help="leave text that could not be read")
    add("--mask", action="store_true", help="write white boxes on black instead, for inpainting")
    add("--quiet", "-q", action="store_true", help="no progress bar or summary")
    add_policy_options(parser)
    arguments.add_reading_options(parser)


def run(given: argparse.Namespace) -> Status:
    policy = policy_from(given) if asks_for_policy(given) else None
    source = sys.stdin.buffer if given.input == "-" else given.input
    name = redacted(given.input)
    with stop_on_signals() as stop, Bars(given.quiet) as bars, bars.bar(name) as progress:
        result = arguments.extractor_for(given).redact(
            source,
            given.out,
            arguments.reading_options(given),
            roles=given.role,
            policy=policy,
            keep_unread=given.keep_unread,
            mask=given.mask,
            progress=progress,
            stop=stop,
        )
    if given.keep_unread and (unread := result.transcript.unread):
        say(f"{name}: unread text was left in {counted(len(unread), 'place')}")
    if not result.complete:
        say_problems(name, result.transcript)
        say(f"{name}: frames that were damaged or went unread are covered whole in {result.path}")
        return Status.INCOMPLETE
    if not given.quiet or not result.hidden:
        found = f"text hidden in {counted(result.hidden, 'place')}"
        say(f"{name}: {found if result.hidden else 'nothing was found to hide'} -> {result.path}")
    return Status.DONE
