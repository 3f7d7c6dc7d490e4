"""`vidtext serve` and `vidtext worker`, the commands that run until they are stopped."""

import argparse
import logging
import os
import re
from dataclasses import fields
from pathlib import Path

import vidtext
from vidtext.cli import arguments
from vidtext.cli.library import add_broker_option, add_library_command
from vidtext.cli.policy import add_policy_options, asks_for_policy, policy_from
from vidtext.cli.terminal import Status, say, stop_on_signals
from vidtext.errors import OptionError, VidtextError
from vidtext.formats.escaping import printable
from vidtext.media.logins import scrubbed
from vidtext.service.limits import ServiceLimits

_PARSERS = {"MB": float, "TIME": arguments.seconds, "N": arguments.positive}


def add_commands(commands: arguments.Commands) -> None:
    serve = add_library_command(commands, "serve", "run the HTTP service and its page", run_serve)
    serve.add_argument("--host", default="127.0.0.1", help="any but loopback needs a token")
    serve.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000")
    serve.add_argument(
        "--token",
        default=os.environ.get("VIDTEXT_TOKEN"),
        help="what clients must send as a bearer token (default: $VIDTEXT_TOKEN)",
    )
    serve.add_argument(
        "--uploads",
        type=arguments.path,
        metavar="DIR",
        help="where uploads wait; with --broker, a folder below the workers' --root",
    )
    limits = serve.add_argument_group("limits")
    for limit in fields(ServiceLimits):
        limits.add_argument(
            f"--max-{limit.name.replace('_', '-')}",
            type=_PARSERS[limit.metadata["unit"]],
            default=limit.default,
            metavar=limit.metadata["unit"],
            help=f"{limit.metadata['meaning']} (default: %(default)s)",
        )

    worker = add_library_command(
        commands, "worker", "read the files that `index` or `serve` queue on a broker", run_worker
    )
    worker.add_argument(
        "--root",
        type=arguments.path,
        action="append",
        metavar="DIR",
        help="read only below these (default: the current folder)",
    )
    worker.add_argument(
        "--rate-limit", type=_rate, metavar="RATE", help="jobs per time, such as 10/m; s, m or h"
    )
    worker.add_argument(
        "--lease",
        type=arguments.positive,
        default=20,
        metavar="SECONDS",
        help="silence after which its job is taken over (default: 20)",
    )
    for parser in (serve, worker):
        add_broker_option(parser)
        add_policy_options(parser)
        arguments.add_model_options(parser)


def _rate(text: str) -> str:
    if not re.fullmatch(r"\d*\.?\d+/[smh]", text) or not float(text[:-2]):
        raise argparse.ArgumentTypeError("give a rate such as 2/s, 10/m or 100/h")
    return text


def run_serve(given: argparse.Namespace) -> Status:
    try:
        from vidtext.service import app
    except ModuleNotFoundError:
        raise VidtextError("the service needs the serve extra: pip install '.[serve]'") from None
    from vidtext.service.service import Service

    _log_without_passwords(given)
    limits = ServiceLimits(*(getattr(given, f"max_{f.name}") for f in fields(ServiceLimits)))
    extractor, policy = arguments.extractor_for(given), _policy(given)
    with (
        app.listen(given.host, given.port, given.token) as listener,
        vidtext.Library(given.db) as library,
    ):
        fleet = vidtext.Fleet(given.broker, library) if given.broker else None
        with (
            Service(library, extractor, policy, limits, given.uploads, fleet) as service,
            stop_on_signals(),  # uvicorn sends the signal again once it has stopped.
        ):
            host, port = listener.getsockname()[:2]
            say(f"vidtext is at http://{f'[{host}]' if ':' in host else host}:{port}/")
            app.serve(service, listener, given.token)
    return Status.DONE


def run_worker(given: argparse.Namespace) -> Status:
    if not given.broker:
        raise OptionError("give --broker redis://..., or set VIDTEXT_BROKER")
    roots = given.root or [Path.cwd()]
    if missing := [root for root in roots if not root.is_dir()]:
        raise OptionError(f"{missing[0]}: --root must be a folder that can be opened")
    from vidtext.library.worker import Worker

    _log_without_passwords(given)
    extractor, policy = arguments.extractor_for(given), _policy(given)
    with vidtext.Library(given.db) as library:
        fleet = vidtext.Fleet(given.broker, library, given.lease)
        Worker(fleet, library, extractor, policy, roots).run(given.rate_limit)
    return Status.DONE


def _policy(given: argparse.Namespace) -> vidtext.Policy | None:
    return policy_from(given) if asks_for_policy(given) else None


def _log_without_passwords(given: argparse.Namespace) -> None:
    urls = given.broker or "", given.db or os.environ.get("VIDTEXT_DB", "")

    class Formatter(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            message = f"{self.formatTime(record)} {record.getMessage().strip()}"
            trace = self.formatException(record.exc_info).splitlines() if record.exc_info else []
            return "\n".join(printable(scrubbed(row, *urls)) for row in [message, *trace])

    handler = logging.StreamHandler()
    handler.setFormatter(Formatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("vidtext").setLevel(logging.INFO)
