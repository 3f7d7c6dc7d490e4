"""What is asked of a file, in a form that can be stored until a worker is free."""

import json
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Literal

import vidtext
from vidtext.formats import registry
from vidtext.formats.editing import NO_EDITS, Edits
from vidtext.options import Limits, Options
from vidtext.results import Role
from vidtext.transcript import Transcript

if TYPE_CHECKING:
    from vidtext.moderation.policy import Policy

Kind = Literal["extract", "scan"]
TermFile = tuple[str, str]  # Its name and its text.


@dataclass(frozen=True)
class Rules:
    """A policy that came with a request."""

    terms: tuple[TermFile, ...] = ()
    allow: tuple[TermFile, ...] = ()
    contacts: bool = False
    fuzzy: bool = False

    def policy(self) -> Policy:
        from vidtext.moderation.term_files import parse_terms

        terms, allow = (
            [
                term
                for name, text in files
                for term in parse_terms(text.encode(errors="surrogateescape"), name)
            ]
            for files in (self.terms, self.allow)
        )
        return vidtext.Policy(terms, allow, self.contacts, self.fuzzy)


@dataclass(frozen=True)
class Layout:
    """How to write a transcript out."""

    format: str
    roles: tuple[Role, ...] | None = None
    edits: Edits = NO_EDITS

    def __post_init__(self) -> None:
        registry.check_edits(self.format, self.edits)

    def render(self, transcript: Transcript) -> str:
        return registry.document(transcript, self.format, self.roles, self.edits, None).text


@dataclass(frozen=True)
class Request:
    name: str  # What results and errors call the file.
    options: Options = field(default_factory=Options)
    kind: Kind = "extract"
    rules: Rules | None = None  # Without them, a scan uses the worker's own policy.
    first: bool = False
    layout: Layout | None = None  # Render the transcript too, while the video is at hand.

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Request:
        values = json.loads(text, object_hook=lambda part: {k: _tuples(part[k]) for k in part})
        options = values["options"] | {"limits": Limits(**values["options"]["limits"])}
        rules = values["rules"] and Rules(**values["rules"])
        if layout := values["layout"]:
            layout = Layout(**layout | {"edits": Edits(**layout["edits"])})
        return cls(**values | {"options": Options(**options), "rules": rules, "layout": layout})


def _tuples(value: object) -> object:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
