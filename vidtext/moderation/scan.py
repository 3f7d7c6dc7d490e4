"""Checks a whole input against a policy, and gives a verdict."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from vidtext.errors import InputError, OptionError
from vidtext.files import check_writable
from vidtext.media.container import name_of, seekable
from vidtext.media.file import FileSource, View, hidden_views
from vidtext.media.inputs import Input, as_source, is_media
from vidtext.media.source import Source
from vidtext.moderation.evidence import with_evidence
from vidtext.moderation.policy import Policy
from vidtext.moderation.watch import with_findings, with_settled_findings
from vidtext.options import Options
from vidtext.pipeline.run import Run, add_problem
from vidtext.results import Finding, Problem, Unread

Start = Callable[[Source, Options, None, threading.Event | None], Run]
_MOST_HIDDEN_VIEWS = 8


@dataclass(frozen=True)
class Report:
    name: str
    findings: tuple[Finding, ...] = ()
    unread: tuple[Unread, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def verdict(self) -> Literal["flagged", "clean", "incomplete"]:
        """Clean means that every frame was seen and all the text found in it was read."""
        if self.findings:
            return "flagged"
        return "incomplete" if self.problems or self.unread else "clean"

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "verdict": self.verdict, **asdict(self)}


def scan(
    start: Start,
    given: Input,
    policy: Policy,
    options: Options,
    first: bool,
    evidence: Path | None,
    stop: threading.Event | None,
) -> Report:
    if not is_media(given):
        if evidence:
            raise OptionError(
                "evidence pictures need a file; with frames of your own, use a finding's times"
            )
        return _scan_run(
            start(as_source(given, options), options, None, stop), "<frames>", policy, first
        )
    if evidence:
        check_writable(evidence / "picture.jpg")
    name, began = name_of(given), time.monotonic()
    with seekable(given) as file:

        def scan_view(view: View) -> Report:
            own = _with_time_left(options, time.monotonic() - began)
            report = _scan_run(
                start(FileSource(file, own, view, name), own, None, stop), name, policy, first
            )
            findings = [replace(finding, view=str(view)) for finding in report.findings]
            return replace(
                report,
                findings=tuple(
                    with_evidence(findings, file, view, evidence) if evidence else findings
                ),
            )

        report = scan_view(View())
        views = hidden_views(file, name, options.limits.pixels)
        for view in views[:_MOST_HIDDEN_VIEWS]:
            if first and report.findings:
                break
            try:
                hidden = scan_view(view)
            except InputError as error:
                hidden = Report(
                    name, problems=(Problem(str(error).removeprefix(f"{name}: "), 0.0),)
                )
            report = _combined(report, hidden, view)
    if len(views) > _MOST_HIDDEN_VIEWS:
        skipped = Problem(
            f"{len(views) - _MOST_HIDDEN_VIEWS} more video streams were not read", 0.0
        )
        report = replace(report, problems=(*report.problems, skipped))
    return report


def _with_time_left(options: Options, spent: float) -> Options:
    deadline = options.limits.deadline
    return replace(
        options, limits=replace(options.limits, deadline=deadline and max(deadline - spent, 1e-3))
    )


def _scan_run(run: Run, name: str, policy: Policy, first: bool) -> Report:
    findings: list[Finding] = []
    unread: list[Unread] = []
    problems: list[Problem] = []
    with closing(
        (with_findings if first else with_settled_findings)(run.events(), policy)
    ) as events:
        for event in events:
            unread += filter(None, [event.unread])
            findings += filter(None, [event.finding])
            if event.gap:
                add_problem(problems, event.gap)
            if first and findings:
                problems.append(
                    Problem("stopped at the first finding", run.frame.end if run.frame else 0.0)
                )
                break
    findings.sort(key=lambda finding: (finding.start, finding.box[1]))
    return Report(name, tuple(findings), tuple(unread), tuple(problems))


def _combined(report: Report, hidden: Report, view: View) -> Report:
    """Without its edit list a stream shows its visible part again: add only what is new."""
    seen = {(f.rule, f.text) for f in report.findings} if view == View(0, unedited=True) else set()
    return Report(
        report.name,
        (*report.findings, *(f for f in hidden.findings if (f.rule, f.text) not in seen)),
        (*report.unread, *hidden.unread),
        (*report.problems, *(replace(p, reason=f"{view}: {p.reason}") for p in hidden.problems)),
    )
