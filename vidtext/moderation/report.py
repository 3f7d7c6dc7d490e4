"""The result of a scan."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from vidtext.results import Finding, Problem, Unread
from vidtext.transcript import Transcript, unread_to_dict


@dataclass(frozen=True)
class Report:
    name: str
    findings: tuple[Finding, ...] = ()
    unread: tuple[Unread, ...] = ()
    problems: tuple[Problem, ...] = ()
    transcript: Transcript | None = None  # Of what a player shows; None if it cannot be opened.

    @property
    def verdict(self) -> Literal["flagged", "clean", "incomplete"]:
        """Clean means that every frame was seen and all the text found in it was read."""
        if self.findings:
            return "flagged"
        return "incomplete" if self.problems or self.unread else "clean"

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "verdict": self.verdict,
            "findings": [asdict(finding) for finding in self.findings],
            "unread": [unread_to_dict(region) for region in self.unread],
            "problems": [asdict(problem) for problem in self.problems],
            "transcript": self.transcript and self.transcript.to_dict(),
        }
