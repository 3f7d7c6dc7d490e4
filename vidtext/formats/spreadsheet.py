"""CSV, with a row for each line."""

import csv
import io
import re

from vidtext.formats.escaping import printable
from vidtext.transcript import Transcript

_COLUMNS = "id start end text role confidence left top right bottom angle last_text".split()
# Where a cell may begin: spreadsheets in many languages split at semicolons, even within quotes.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


def render(transcript: Transcript) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for line in transcript.lines:
        said = line.id, line.start, line.end, _cell(line.text), _cell(line.role), line.confidence
        writer.writerow([*said, *line.box, line.angle, _cell(line.last_text or "")])
    for region in transcript.unread:
        writer.writerow(["", region.start, region.end, "", "unread", "", *region.box, "", ""])
    for problem in transcript.problems:
        writer.writerow(["", problem.start, problem.end, "", "incomplete", *[""] * 7])
    text = table.getvalue()
    return text if text.isascii() else f"\ufeff{text}"  # Excel knows UTF-8 only by this mark.


def _cell(text: str) -> str:
    return _FORMULA.sub(r"\1'", printable(text))
