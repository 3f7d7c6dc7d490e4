"""Checks a whole input against a policy, with the parts of a file that players do not show."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from vidtext.errors import InputError, OptionError
from vidtext.files import check_writable
from vidtext.media.container import name_of, seekable
from vidtext.media.file import FileSource, View, hidden_views
from vidtext.media.inputs import Input, as_source, is_media
from vidtext.media.source import Source
from vidtext.media.subtitles import SubtitleTrack, subtitle_tracks
from vidtext.moderation.checks import Events, with_findings, with_settled_findings
from vidtext.moderation.evidence import with_evidence
from vidtext.moderation.findings import line_of
from vidtext.moderation.policy import Policy
from vidtext.moderation.report import Report
from vidtext.options import Options
from vidtext.pipeline.run import Progress, Run
from vidtext.results import (
    WHOLE_PICTURE,
    Doubt,
    Event,
    Finding,
    Line,
    Problem,
    Unread,
    Word,
    contains,
)

Start = Callable[[Source, Options, Progress | None, threading.Event | None], Run]
_MOST_HIDDEN_VIEWS = 8
_FAINT = 0.25  # A confidence.


@dataclass(frozen=True)
class Scan:
    start: Start
    model: str
    policy: Policy
    options: Options
    first: bool
    evidence: Path | None
    progress: Progress | None
    stop: threading.Event | None
    began: float = field(default_factory=time.monotonic)

    def of(self, given: Input) -> Report:
        if not is_media(given):
            if self.evidence:
                raise OptionError(
                    "evidence pictures need a file; with frames of your own, use watch"
                )
            return self._source(as_source(given, self.options), self.options, self.progress)
        if self.evidence:
            check_writable(self.evidence / "picture.jpg")
        name = name_of(given)
        with seekable(given) as file:
            report = self._view(file, name, View())
            if self.first and report.findings:
                return report
            try:
                for hidden in self._hidden_parts(file, name, report):
                    report = _combined(report, hidden)
                    if self.first and report.findings:
                        break
            except InputError as error:  # What has been found still stands.
                report = _combined(report, _unseen(name, "hidden parts", error))
        return report

    def _hidden_parts(self, file: IO[bytes], name: str, main: Report) -> Iterator[Report]:
        for track in subtitle_tracks(file, name, self.options.limits.pixels):
            yield self._track(track, name)
        views = hidden_views(file, name, self.options.limits.pixels)
        for view in views[:_MOST_HIDDEN_VIEWS]:
            try:
                hidden = self._view(file, name, view)
            except InputError as error:
                yield _unseen(name, str(view), error)
                continue
            # Without its edit list a stream shows its visible part again: add only what is new.
            is_main = view == View(unedited=True)
            seen = {(f.rule, f.text) for f in main.findings} if is_main else set()
            yield replace(
                hidden,
                findings=tuple(f for f in hidden.findings if (f.rule, f.text) not in seen),
                problems=tuple(replace(p, reason=f"{view}: {p.reason}") for p in hidden.problems),
            )
        if (more := len(views) - _MOST_HIDDEN_VIEWS) > 0:
            yield Report(name, problems=(Problem(f"{more} more streams were not read", 0.0),))

    def _track(self, track: SubtitleTrack, name: str) -> Report:
        problems = [Problem(f"{track.name}: {track.problem}", 0.0)] if track.problem else []
        deadline = self.began + (self.options.limits.deadline or math.inf)

        def as_lines() -> Events:
            for number, cue in enumerate(track.cues):
                if time.monotonic() > deadline or (self.stop and self.stop.is_set()):
                    problems.append(Problem(f"{track.name}: not read to its end", cue.start))
                    return
                words = [Word(w, cue.start, cue.end, 1.0, WHOLE_PICTURE) for w in cue.text.split()]
                if words and cue.end >= self.options.start and cue.start < self.options.end:
                    yield Event("ended", line_of(words, number))

        events = with_settled_findings(as_lines(), self.policy)
        findings = tuple(replace(e.finding, view=track.name) for e in events if e.finding)
        return Report(name, findings, problems=tuple(problems))

    def _view(self, file: IO[bytes], name: str, view: View) -> Report:
        options, is_main = self._with_time_left(), view == View()
        source = FileSource(file, options, view, name)
        report = self._source(source, options, self.progress if is_main else None)
        findings = [
            f if is_main else replace(f, view=f"{view}, {f.view}".removesuffix(", main"))
            for f in report.findings
        ]
        if self.evidence:
            findings = with_evidence(findings, file, view, self.evidence)
        return replace(report, findings=tuple(findings))

    def _with_time_left(self) -> Options:
        limits = self.options.limits
        left = limits.deadline and max(self.began + limits.deadline - time.monotonic(), 1e-3)
        return replace(self.options, limits=replace(limits, deadline=left))

    def _source(self, source: Source, options: Options, progress: Progress | None) -> Report:
        run = self.start(source, options, progress, self.stop)
        findings: list[Finding] = []
        unread: list[Unread] = []

        def for_the_transcript() -> Iterator[Event]:
            check = with_findings if self.first else with_settled_findings
            showing: dict[int, Line] = {}
            with closing(check(run.events(), self.policy, options.region)) as events:
                for event in events:
                    unread.extend(filter(None, [event.unread]))
                    findings.extend(filter(None, [event.finding]))
                    if event.line and not showing.pop(event.line.id, None):
                        showing[event.line.id] = event.line
                    if not isinstance(event.unread, Doubt):
                        yield event
                    if self.first and findings:
                        yield from (Event("ended", line) for line in showing.values())
                        now = run.frame.end if run.frame else 0.0
                        yield Event("gap", gap=Problem("stopped at the first finding", now))
                        return

        transcript = run.transcript(self.model, for_the_transcript())
        kept = sorted(_distinct(findings), key=lambda finding: (finding.start, finding.box[1]))
        return Report(source.name, tuple(kept), tuple(unread), transcript.problems, transcript)


def _distinct(findings: list[Finding]) -> Iterator[Finding]:
    """A word may be found both in unread text and by a closer look. Keep the surer."""
    kept: dict[tuple[str, str, float], list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: -finding.confidence):
        surer = kept[finding.rule, finding.view, finding.start]
        rivals = (x for x in surer if finding.confidence <= _FAINT or x.text != finding.text)
        if not any(contains(rival.box, finding.box) for rival in rivals):
            surer.append(finding)
            yield finding


def _unseen(name: str, part: str, error: InputError) -> Report:
    return Report(name, problems=(Problem(f"{part}: {str(error).removeprefix(f'{name}: ')}", 0.0),))


def _combined(report: Report, hidden: Report) -> Report:
    return replace(
        report,
        findings=(*report.findings, *hidden.findings),
        unread=(*report.unread, *hidden.unread),
        problems=(*report.problems, *hidden.problems),
    )
