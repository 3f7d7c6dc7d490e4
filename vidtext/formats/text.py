"""Plain text in reading order, with an empty row around columns and paragraphs."""

from vidtext.assembly.layout import blocks_on_arrival, shown_together
from vidtext.formats.escaping import printable
from vidtext.transcript import Transcript


def render(transcript: Transcript) -> str:
    rows: list[str] = []
    apart = False
    for group in shown_together(transcript.lines):
        parts = blocks_on_arrival(group)
        for part in parts:
            if rows and (apart or len(parts) > 1):
                rows.append("")
            rows += [printable(line.text) for line in part]
        apart = len(parts) > 1
    return "".join(f"{row}\n" for row in rows)
