"""One self-contained HTML page. Text reaches it as JSON only; its script parses no markup."""

import base64
import hashlib
from importlib.resources import files
from pathlib import PurePath
from string import Template
from typing import Any

from vidtext.formats.escaping import to_json
from vidtext.formats.preview import Preview, build_preview
from vidtext.results import Line, Unread
from vidtext.transcript import Transcript

_PAGE = files("vidtext.formats") / "page"


def render(transcript: Transcript) -> str:
    entries: list[Line | Unread] = [*transcript.lines, *transcript.unread]
    preview = Preview(b"", {})
    if transcript.media is not None:
        # Past the middle, and past its last word's arrival, a line is at its fullest.
        moments = [((entry.start + entry.end) / 2, entry.box) for entry in entries]
        for index, line in enumerate(transcript.lines):
            if line.words and not line.path:
                moments[index] = ((max(word.start for word in line.words) + line.end) / 2, line.box)
        preview = build_preview(transcript.media, transcript.source, moments)
    data: dict[str, Any] = transcript.to_dict() | {
        "name": PurePath(transcript.source.name).name,
        "pictures": [_base64(preview.pictures.get(index, b"")) for index in range(len(entries))],
    }
    del data["source"]["name"]  # A report gets passed on; the folders are not its business.
    script = (_PAGE / "report.js").read_text("utf-8")
    return Template((_PAGE / "report.html").read_text("utf-8")).substitute(
        style=(_PAGE / "report.css").read_text("utf-8"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        data=to_json(data).replace("<", "\\u003c"),
        video=_base64(preview.video),
    )


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
