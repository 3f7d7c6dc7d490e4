"""SRT, WebVTT and ASS."""

import html
import math
from statistics import median, mode

from vidtext.assembly.passages import height, is_column
from vidtext.formats.cues import Cue
from vidtext.formats.editing import NO_EDITS, Edits, columns
from vidtext.formats.escaping import printable
from vidtext.results import Box, Line, Role
from vidtext.transcript import Transcript

# SRT has no escapes, and players obey ASS overrides in all three formats: use full-width forms.
_OVERRIDES = str.maketrans("{}\\", "｛｝＼")
# ffmpeg refuses an empty SRT file, but takes this and shows nothing.
_NO_CUES = "1\n00:00:00,000 --> 00:00:00,000\n\n"
_WHITE = "#ffffff"
_FONT_SIZE = 1.2  # ASS sizes a font by its line spacing, which is this many heights of a row's ink.
_ASS_HEADER = """\
[Script Info]
{notes}ScriptType: v4.00+
PlayResX: {width}
PlayResY: {height}
WrapStyle: 0
ScaledBorderAndShadow: yes
YCbCr Matrix: None

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, \
Bold, Italic, Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, \
Alignment, MarginL, MarginR, MarginV, Encoding
Style: Default,Arial,{size},&H00{fill},&H00{fill},&H00{outline},&H00000000,\
0,0,0,0,100,100,0,0,1,{border},0,2,10,10,10,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
"""


def default_roles(transcript: Transcript) -> set[Role]:
    """Subtitles only. In an image, nothing tells them from other text."""
    is_image = all(line.start == line.end for line in transcript.lines)
    shown = {line.role for line in transcript.lines if is_image and line.role != "watermark"}
    return {"subtitle", *shown}


def timestamp(seconds: float, separator: str = ".") -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    clock = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}"
    return f"{clock}{separator}{milliseconds % 1000:03}"


def render_srt(transcript: Transcript, edits: Edits = NO_EDITS) -> str:
    blocks = []
    for number, cue in enumerate(edits.cues(transcript.lines), 1):
        rows = "\n".join(_tagged(row, _without_tags(_plain(row))) for row in cue.rows)
        place = "{\\an8}" if cue.is_at_top else ""
        blocks.append(f"{number}\n{_span(cue, ',')}\n{place}{rows}\n\n")
    return "".join(blocks) or _NO_CUES


def render_vtt(transcript: Transcript, edits: Edits) -> str:
    parts = ["WEBVTT", *(f"NOTE {html.escape(note, quote=False)}" for note in _notes(transcript))]
    for cue in edits.cues(transcript.lines):
        place = f" line:{max(round(100 * cue.box[1]), 0)}%" if cue.is_at_top else ""
        rows = (_tagged(row, html.escape(_plain(row), quote=False)) for row in cue.rows)
        parts.append("\n".join([_span(cue, ".") + place, *rows]))
    return "\n\n".join(parts) + "\n"


def render_ass(transcript: Transcript, edits: Edits) -> str:
    screen = transcript.source.width or 1280, transcript.source.height or 720
    cues = edits.cues(transcript.lines)
    rows = [row for cue in cues for row in cue.rows]
    size = round(median([_font_size(row, screen) for row in rows] or [screen[1] / 18]))
    colour = mode([row.colour or _WHITE for row in rows] or [_WHITE])
    header = _ASS_HEADER.format(
        notes="".join(f"; {note}\n" for note in _notes(transcript)),
        width=screen[0],
        height=screen[1],
        size=size,
        fill=_bgr(colour),
        outline=_outline(colour),
        border=max(1, round(size / 20)),
    )
    return header + "".join(
        f"Dialogue: 0,{_ass_time(cue.start)},{_ass_time(max(cue.end, cue.start + 0.01))},"
        f"Default,,0,0,0,,{{{_ass_place(cue, screen)}}}{_ass_text(cue, screen, size, colour)}\n"
        for cue in cues
    )


def _notes(transcript: Transcript) -> list[str]:
    notes = [f"incomplete from {timestamp(p.start)}: {p.reason}" for p in transcript.problems]
    notes += [f"unread text at {timestamp(region.start)}" for region in transcript.unread]
    return list(map(printable, notes))


def _span(cue: Cue, separator: str) -> str:
    return f"{timestamp(cue.start, separator)} --> {timestamp(cue.end, separator)}"


def _plain(row: Line) -> str:
    return printable(row.text).translate(_OVERRIDES).strip()


def _without_tags(text: str) -> str:
    """The >> before a new speaker stays: it opens no tag, and is no cue's times."""
    return text.replace("<", "＜").replace("-->", "--＞")


def _tagged(row: Line, text: str) -> str:
    return f"<i>{text}</i>" if row.italic else text


def _ass_time(seconds: float) -> str:
    """ASS counts hundredths. Rounding up would miss a cue's first frame."""
    return timestamp(seconds).removeprefix("0")[:-1]


def _bgr(colour: str) -> str:
    return bytes.fromhex(colour[1:])[::-1].hex().upper()


def _outline(colour: str) -> str:
    return "FFFFFF" if max(bytes.fromhex(colour[1:])) < 100 else "000000"


def _font_size(row: Line, screen: tuple[int, int]) -> float:
    across, down = (row.box[2] - row.box[0]) * screen[0], height(row) * screen[1]
    if abs(row.angle) > 3:  # Its box is then larger than it is: go by the length of a letter.
        down = min(across, down, math.hypot(across, down) / (0.55 * len(row.text)))
    return _FONT_SIZE * down


def _ass_place(cue: Cue, screen: tuple[int, int]) -> str:
    """Anchor a cue as it was aligned, so that a translation of another length stays in place."""
    first = cue.rows[0]
    lefts, _, rights, _ = zip(*(row.box for row in cue.rows), strict=True)
    flush_left, flush_right = (max(edges) - min(edges) < 0.01 for edges in (lefts, rights))
    column = 1 if flush_left == flush_right else 0 if flush_left else 2
    level = 2 if cue.is_at_top else 0
    turn = ""
    if abs(first.angle) > 3:
        column, level, turn = 1, 1, f"\\frz{first.angle:.0f}"
        if is_column(first) and columns(first.text) > len(first.text):
            turn += "\\fn@Arial"  # The @ stands wide characters upright in a turned row.

    def anchor(box: Box) -> str:
        x, y = box[0] + column / 2 * (box[2] - box[0]), box[3] - level / 2 * (box[3] - box[1])
        return f"{x * screen[0]:.0f},{y * screen[1]:.0f}"

    place = f"\\pos({anchor(cue.box)})"
    if first.path and len(cue.rows) == 1:
        place = f"\\move({anchor(first.box_at(cue.start))},{anchor(first.box_at(cue.end))})"
    return f"\\an{1 + column + 3 * level}{place}{turn}"


def _ass_text(cue: Cue, screen: tuple[int, int], usual_size: int, usual_colour: str) -> str:
    def settings(size: float, colour: str, italic: bool) -> list[str]:
        fill, outline = f"\\c&H{_bgr(colour)}&", f"\\3c&H{_outline(colour)}&"
        return [f"\\fs{size:.0f}", fill, outline, f"\\i{italic:d}"]

    rows, current = [], settings(usual_size, usual_colour, False)
    for row in cue.rows:
        size = _font_size(row, screen)
        # A row without ascenders or descenders is lower, in the same type.
        size = usual_size if 0.55 < size / max(usual_size, 1) < 1.35 else size
        wanted = settings(size, row.colour or usual_colour, row.italic)
        changes = "".join(tag for tag in wanted if tag not in current)
        rows.append((f"{{{changes}}}" if changes else "") + _plain(row))
        current = wanted
    return "\\N".join(rows)
