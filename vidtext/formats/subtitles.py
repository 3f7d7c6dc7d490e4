"""SRT and WebVTT."""

import html
from dataclasses import dataclass

from vidtext.assembly import passages
from vidtext.formats.escaping import printable
from vidtext.results import Line, Role
from vidtext.transcript import Transcript

_IMAGE_SECONDS = 5.0
# SRT has no escapes, and players obey ASS overrides in both formats: use the full-width forms.
_OVERRIDES = str.maketrans("{}\\", "｛｝＼")
_TAGS = str.maketrans("<>", "＜＞")


@dataclass(frozen=True)
class _Cue:
    start: float
    end: float
    rows: list[str]


def default_roles(transcript: Transcript) -> tuple[Role, ...]:
    has_subtitles = any(line.role == "subtitle" for line in transcript.lines)
    return ("subtitle",) if has_subtitles else ("scrolling", "other")


def render_srt(transcript: Transcript) -> str:
    return "".join(
        f"{number}\n{_span(cue, ',')}\n"
        + "".join(f"{row.translate(_TAGS)}\n" for row in cue.rows)
        + "\n"
        for number, cue in enumerate(_cues(transcript), 1)
    )


def render_vtt(transcript: Transcript) -> str:
    notes = [f"incomplete from {timestamp(p.start)}: {p.reason}" for p in transcript.problems]
    notes += [f"unread text at {timestamp(region.start)}" for region in transcript.unread]
    parts = ["WEBVTT", *(f"NOTE {html.escape(printable(note), quote=False)}" for note in notes)]
    parts += [
        "\n".join([_span(cue, "."), *(html.escape(row, quote=False) for row in cue.rows)])
        for cue in _cues(transcript)
    ]
    return "\n\n".join(parts) + "\n"


def timestamp(seconds: float, separator: str = ".") -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    clock = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}"
    return f"{clock}{separator}{milliseconds % 1000:03}"


def _span(cue: _Cue, separator: str) -> str:
    return f"{timestamp(cue.start, separator)} --> {timestamp(cue.end, separator)}"


def _cues(transcript: Transcript) -> list[_Cue]:
    every = map(_cue, passages.cues(transcript.lines))
    return sorted((cue for cue in every if cue.rows), key=lambda cue: cue.start)


def _cue(lines: list[Line]) -> _Cue:
    start, end = min(line.start for line in lines), max(line.end for line in lines)
    rows = [printable(line.text).translate(_OVERRIDES).strip() for line in lines]
    return _Cue(start, end if end > start else start + _IMAGE_SECONDS, [row for row in rows if row])
