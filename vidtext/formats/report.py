"""One self-contained HTML page. Text reaches it as JSON only; its script parses no markup."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files
from pathlib import PurePath
from string import Template
from typing import Any

from vidtext.assembly import passages
from vidtext.formats.escaping import to_json
from vidtext.formats.preview import Preview, build_preview
from vidtext.results import Box, Line
from vidtext.text.folding import VARIANTS
from vidtext.transcript import Transcript

_PAGE = files("vidtext.formats") / "page"
_SCRIPTS = "search.js", "parts.js", "timeline.js", "report.js"


def render(transcript: Transcript) -> str:
    moments = [_fullest(line) for line in transcript.lines]
    moments += [((region.start + region.end) / 2, region.box) for region in transcript.unread]
    has_media = transcript.media is not None
    preview = build_preview(transcript, moments) if has_media else Preview(b"", {})
    index_of = {id(line): index for index, line in enumerate(transcript.lines)}
    data: dict[str, Any] = transcript.to_dict() | {
        "name": PurePath(transcript.source.name).name,
        "moments": [time for time, _ in moments],
        "pictures": [_base64(preview.pictures.get(index, b"")) for index in range(len(moments))],
        "runs": [[index_of[id(line)] for line in run] for run in passages.runs(transcript.lines)],
        "variants": {chr(code): plain for code, plain in VARIANTS.items()},
        "left_out": Counter(line.role for line in transcript.left_out),
    }
    del data["source"]["name"]  # A report gets passed on; the folders are not its business.
    script = "".join((_PAGE / name).read_text("utf-8") for name in _SCRIPTS)
    return Template((_PAGE / "report.html").read_text("utf-8")).substitute(
        style=(_PAGE / "report.css").read_text("utf-8"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        data=to_json(data).replace("<", "\\u003c"),
        video=_base64(preview.video),
    )


def _fullest(line: Line) -> tuple[float, Box]:
    """Return when a line shows best, and where it then is."""
    if line.last_text:  # A clock, which shows its `text` only at first.
        return line.start + min(0.01, (line.end - line.start) / 2), line.box
    start = line.start if line.path else max((w.start for w in line.words), default=line.start)
    return (start + line.end) / 2, line.box


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
