"""Carries out requests in worker processes, for `index`, the fleet and the service."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vidtext.errors import InputError, OptionError
from vidtext.formats.escaping import to_json
from vidtext.library.request import Request, Rules
from vidtext.library.store import Outcome, fingerprint
from vidtext.pipeline.workers import Workers
from vidtext.transcript import Transcript

if TYPE_CHECKING:
    from vidtext.extractor import Extractor
    from vidtext.moderation.policy import Policy

Progress = Callable[[float, float | None], None]
_OVERTIME = 10.0  # Seconds that a worker gets, beyond twice its deadline, before it is killed.
_GRACE = 2.0  # The same after `stop`. Nobody wants that answer, and rendering would not notice.


@dataclass(frozen=True)
class Answer:
    summary: dict[str, Any]  # `complete`, and a scan's `verdict` or else `lines` and `unread`.
    transcript: Transcript | None
    rendered: str | None  # A scan's report as JSON, or the transcript in the request's layout.


class Reader:
    """Up to `count` worker processes with an extractor, and perhaps a policy to scan with."""

    def __init__(self, extractor: Extractor, count: int, policy: Policy | None = None) -> None:
        task = _Task(extractor, policy)
        self.workers = Workers(task, count, task.load)

    def answer(
        self,
        path: Path,
        request: Request,
        threads: int | None = None,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Answer:
        deadline = request.options.limits.deadline
        timeout = deadline and 2 * deadline + _OVERTIME  # A report decodes the video a second time.
        try:
            return self.workers.run(
                path, request, threads,
                name=request.name, progress=progress, stop=stop, timeout=timeout, grace=_GRACE,
            )  # fmt: skip
        except InputError as error:
            raise type(error)(str(error).replace(str(path), request.name)) from None

    def outcome(self, path: Path) -> Outcome:
        """Read one of the library's own files."""
        before = fingerprint(path)
        try:
            return Outcome(path, before, self.answer(path, Request(str(path))).transcript)
        except InputError as error:
            return Outcome(path, before if os.access(path, os.R_OK) else "", error=str(error))


@dataclass(frozen=True)
class _Task:
    extractor: Extractor
    policy: Policy | None

    def load(self) -> None:
        self.extractor.load()
        if self.policy:
            self.policy.load()

    def __call__(
        self,
        path: Path,
        request: Request,
        threads: int | None,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Answer:
        extractor = _with_threads(self.extractor, threads)
        if request.kind == "scan":
            if not (policy := _policy(request.rules) if request.rules else self.policy):
                raise OptionError("the worker has no policy: start it with the service's options")
            report = extractor.scan(
                path, policy, request.options, first=request.first, progress=progress, stop=stop
            )
            read = report.transcript and _named(report.transcript, request.name)
            report = replace(report, name=request.name, transcript=read)
            summary = {"complete": not report.problems, "verdict": report.verdict}
            return Answer(summary, None, to_json(report.to_dict()))
        result = extractor.extract(path, request.options, progress=progress, stop=stop)
        result = _named(result, request.name)
        rendered = request.layout.render(result) if request.layout else None
        counts = {"lines": len(result.lines), "unread": len(result.unread)}
        return Answer({"complete": result.complete, **counts}, result, rendered)


def _named(transcript: Transcript, name: str) -> Transcript:
    return replace(transcript, source=replace(transcript.source, name=name))


@cache
def _with_threads(extractor: Extractor, threads: int | None) -> Extractor:
    same = threads in (None, extractor.threads)
    return extractor if same else replace(extractor, threads=threads)


_policy = lru_cache(maxsize=2)(Rules.policy)
