"""`vidtext scan` and `vidtext stream`"""

import argparse
import mimetypes
import os
import threading
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import vidtext
from vidtext.cli import arguments
from vidtext.cli.policy import add_policy_options, asks_for_policy, policy_from
from vidtext.cli.task import Task
from vidtext.cli.terminal import Status, print_json, say, say_skipped, stop_on_signals, worst
from vidtext.errors import InputError
from vidtext.files import has_media_name
from vidtext.media.logins import redacted
from vidtext.pipeline import batch
from vidtext.pipeline.workers import Workers
from vidtext.results import Event, Problem
from vidtext.transcript import line_to_dict, unread_to_dict

if TYPE_CHECKING:
    from vidtext.moderation.policy import Policy

# Videos and images that vidtext does not read, and that not every system knows by name.
_OTHER_PICTURES = frozenset(
    ".amv .dav .nut .obu .rm .rmvb .swf .vvc .wtv .arw .cr2 .cr3 .dng .exr .jp2 .jxl .nef .orf "
    ".psd .qoi .raf .rw2 .tga".split()
)
_STATUS_OF_VERDICT = {
    "clean": Status.DONE,
    "incomplete": Status.INCOMPLETE,
    "flagged": Status.FLAGGED,
}


def add_commands(commands: arguments.Commands) -> None:
    scan = arguments.add_command(
        commands, "scan", "check videos and images against a policy", run_scan
    )
    scan.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="files or folders; - is standard input"
    )
    scan.add_argument(
        "--first", action="store_true", help="stop decoding a file at its first finding"
    )
    add_policy_options(scan)
    arguments.add_reading_options(scan)

    stream = arguments.add_command(
        commands, "stream", "read a live stream, as JSON Lines", run_stream
    )
    stream.add_argument(
        "url",
        help="rtsp://, rtmp://, srt://, udp:// or an HLS playlist's https://...; an RTSP login "
        "may be in VIDTEXT_RTSP_USER and VIDTEXT_RTSP_PASSWORD",
    )
    stream.add_argument("--transport", choices=("tcp", "udp"), default="tcp", help="for RTSP")
    stream.add_argument(
        "--timeout",
        type=arguments.seconds,
        default=5.0,
        metavar="TIME",
        help="silence that counts as an outage (default: 5)",
    )
    stream.add_argument(
        "--ca-file",
        metavar="FILE",
        help="for TLS, PEM certificates to trust in place of the system's",
    )
    stream.add_argument(
        "--insecure",
        action="store_true",
        help="for TLS, accept any certificate, even an impostor's",
    )
    add_policy_options(stream)
    arguments.add_reading_options(stream, of_files=False)
    for command in (scan, stream):
        command.add_argument(
            "--evidence",
            type=arguments.path,
            metavar="DIR",
            help="save a picture of each finding here",
        )


@dataclass
class _Scan(Task):
    policy: Policy

    def load(self) -> None:
        super().load()
        self.policy.load()

    def __call__(
        self, source: str | batch.PipeCopy, is_owed: bool, stop: threading.Event
    ) -> dict[str, Any] | None:
        """Return a file's report, or None if it holds no pictures and is owed no verdict."""
        from vidtext.media.container import holds_pictures

        if not is_owed and not holds_pictures(Path(str(source))):
            return None
        first, evidence = self.given.first, self.given.evidence
        return self.extractor.scan(
            source, self.policy, self.options, first=first, evidence=evidence, stop=stop
        ).to_dict()


def run_scan(given: argparse.Namespace) -> Status:
    policy, named, statuses = policy_from(given), set(map(os.path.abspath, given.inputs)), []

    def unseen(name: str, reason: str, status: Status) -> None:
        print_json(vidtext.Report(redacted(name), problems=(Problem(reason, 0.0),)).to_dict())
        statuses.append(status)

    def fail(error: InputError, name: str = "") -> None:
        say(f"vidtext: {error}")
        unseen(name, str(error), Status.FAILED)

    def read(name: str) -> tuple[str, dict[str, Any] | InputError | str | None]:
        if stop.is_set():
            return name, "not read: interrupted"
        is_owed = os.path.abspath(name) in named or _may_be_upload(Path(name))
        try:
            with batch.for_a_worker(name) as source:
                return name, workers.run(source, is_owed, name=redacted(name), stop=stop)
        except InputError as error:
            return name, error

    listing = batch.list_inputs(given.inputs, fail, is_media=lambda path: True)
    at_once, threads = batch.share_cores(given.threads, len(listing.inputs))
    task = _Scan(given, threads, policy)
    with stop_on_signals() as stop, Workers(task, at_once, task.load) as workers:
        for name, result in workers.map(read, listing.inputs):
            if result is None:
                listing.skipped.append(Path(name))
            elif isinstance(result, str):
                unseen(name, result, Status.INCOMPLETE)
            elif isinstance(result, InputError):
                fail(result, name)
            else:
                print_json(result)
                statuses.append(_STATUS_OF_VERDICT[result["verdict"]])
    say_skipped(listing.skipped, "name or content")
    if not statuses:
        fail(InputError(f"{given.inputs[0]}: no videos or images in this folder"))
    return worst(statuses)


def _may_be_upload(path: Path) -> bool:
    """Whether a file is owed a verdict even if it cannot be opened, as a raw photo or a cut MP4."""
    is_picture = (mimetypes.guess_file_type(path)[0] or "").startswith(("image/", "video/"))
    is_picture |= path.suffix.lower() in _OTHER_PICTURES
    return has_media_name(path) or (
        (is_picture or path.suffix in ("", ".")) and not path.name.startswith(".")
    )


def run_stream(given: argparse.Namespace) -> Status:
    with stop_on_signals() as stop:
        stream = vidtext.Stream(
            given.url, given.transport, given.timeout, given.ca_file, verify=not given.insecure
        )
        policy = policy_from(given) if asks_for_policy(given) else None
        for event in arguments.extractor_for(given).watch(
            stream,
            arguments.reading_options(given),
            policy=policy,
            evidence=given.evidence,
            stop=stop,
        ):
            print_json(_event_to_dict(event))
    return Status.DONE


def _event_to_dict(event: Event) -> dict[str, Any]:
    assert event.time is not None
    record: dict[str, Any] = {"event": event.kind, "time": _iso(event.time)}
    if event.gap:
        end = None if event.gap.end is None else _iso(event.time + event.gap.end - event.gap.start)
        return record | {"start": record["time"], "end": end, "reason": event.gap.reason}
    if event.line:
        return record | {"line": line_to_dict(event.line)}
    if event.unread:
        return record | {"unread": unread_to_dict(event.unread)}
    assert event.finding is not None
    return record | {"finding": asdict(event.finding)}


def _iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")
