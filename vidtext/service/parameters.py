"""The routes' parameters. Each may come in the query or as a field of the form."""

import math
import re
from typing import Annotated, Any, Literal, Self, TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from vidtext.formats import registry
from vidtext.formats.editing import Edits
from vidtext.library.request import Kind, Layout, Rules, TermFile
from vidtext.options import Limits, Options
from vidtext.service.forms import Form

_TERM_FILES = ("terms", "allow")
# Not a `type` statement, which OpenAPI would show as a reference that `as_form` leaves behind.
_Item = TypeVar("_Item")
_CommaList = Annotated[
    list[_Item],
    BeforeValidator(lambda given: ",".join(given).replace(",", " ").split()),
]
Format = Literal[*registry.EXTENSIONS]  # type: ignore[valid-type]
_Role = Literal["all", *registry.ROLES]  # type: ignore[valid-type]


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, request: Request, form: Form | None = None) -> Self:
        given: dict[str, list[TermFile]] = {}
        for name, text in request.query_params.multi_items():
            given.setdefault(name, []).append((name, text))
        for name, values in form.fields.items() if form else ():
            given.setdefault(name, []).extend(
                (source or name, data.decode(errors="surrogateescape")) for source, data in values
            )
        try:
            return cls.model_validate({name: _value(name, given[name]) for name in given})
        except ValidationError as error:
            raise HTTPException(422, describe(error.errors())) from None

    @classmethod
    def as_form(cls) -> dict[str, Any]:
        """Describe the upload for OpenAPI, which cannot see into a body that is streamed."""
        binary = {"type": "string", "format": "binary"}
        fields = {"file": binary} | cls.model_json_schema()["properties"]
        for name in fields.keys() & _TERM_FILES:
            fields[name] = binary | {"description": fields[name]["description"]}
        form = {"type": "object", "required": ["file"], "properties": fields}
        content = {"multipart/form-data": form, "application/octet-stream": binary}
        bodies = {kind: {"schema": schema} for kind, schema in content.items()}
        return {"requestBody": {"required": True, "content": bodies}}


def _value(name: str, values: list[TermFile]) -> object:
    if name in _TERM_FILES:
        # Taken as a term, a file's name would match nothing, and every upload would be clean.
        if any(re.fullmatch(r".+\.(txt|csv|tsv)", text, re.I) for at, text in values if at == name):
            raise HTTPException(
                422, f"{name} must be an upload, not a name: curl -F {name}=@list.txt"
            )
        return tuple(values)
    texts = [text for _, text in values]
    return texts if name in ("role", "region") else texts[-1]


def describe(errors: Any) -> str:
    """Put pydantic's errors on one line, each with its parameter's name."""
    described = []
    for error in errors:
        name = [part for part in error["loc"] if isinstance(part, str)][-1]
        unknown = error["type"] == "extra_forbidden"
        described.append(f"{name}: {'there is no such parameter' if unknown else error['msg']}")
    return "; ".join(described)


class Reading(Parameters):
    start: float = Field(0.0, description="Seconds.")
    end: float | None = Field(None, description="Seconds.")
    region: _CommaList[float] = Field(
        [0, 0, 1, 1], min_length=4, max_length=4, description="Left,top,right,bottom in fractions."
    )
    min_confidence: float = Field(0.0, description="Lines below it are reported as unread.")

    def options(self, limits: Limits) -> Options:
        left, top, right, bottom = self.region
        end = math.inf if self.end is None else self.end
        return Options(self.start, end, (left, top, right, bottom), self.min_confidence, limits)


class Rendering(Parameters):
    format: Format = "json"
    role: _CommaList[_Role] = Field([], description="Keep the lines with these roles.")
    sentences: bool = Field(False, description="Merge word-by-word subtitles into sentences.")
    row: str | None = Field(None, description="Keep the top or bottom row of each cue.")
    script: str | None = Field(None, description="Keep the subtitle rows in this script.")
    partial: bool = Field(
        False, description="Accept an incomplete result in a format that cannot show its gaps."
    )

    @property
    def layout(self) -> Layout:
        roles = registry.ROLES if "all" in self.role else tuple(self.role) or None
        return Layout(self.format, roles, Edits(self.sentences, self.row, self.script))


class Extraction(Reading, Rendering):
    pass


class Scan(Reading):
    terms: Any = Field((), description="A term file, or its text.")
    allow: Any = Field((), description="A file of phrases never to flag, or its text.")
    contacts: bool = Field(False, description="Flag contact details.")
    fuzzy: bool = Field(False, description="Allow one wrong letter in terms of six or more.")
    first: bool = Field(False, description="Stop at the first finding.")

    @property
    def rules(self) -> Rules | None:
        rules = Rules(self.terms, self.allow, self.contacts, self.fuzzy)
        return None if rules == Rules() else rules


class NewJob(Scan):
    kind: Kind | None = Field(None, description="Default: scan if a policy is given, else extract.")
    preview: bool = Field(False, description="Put the video and pictures in the HTML report.")
