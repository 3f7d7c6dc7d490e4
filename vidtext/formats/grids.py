"""Finds the parts of a screen whose layout carries meaning: code listings and tables."""

import math
import re
from dataclasses import replace
from itertools import pairwise
from statistics import median

from vidtext.assembly.passages import are_level, height, one_row
from vidtext.formats.editing import columns
from vidtext.geometry import shared
from vidtext.results import Box, Line, enclosing
from vidtext.text.direction import is_rtl

_CODE = re.compile(
    r"\w\(|\w\[|[=!<>+-]=|\w\s*=\s*\S|[;{}]$|\w_\w|->|::|</\w|^[$>] ?\w|^\s*[\w-]+:( \S+)?$"
    r"|^(def|class|import|from|return|const|let|fn|func|#include|SELECT|FROM|WHERE) "
)
_NUMBER = re.compile(r"[^\w]*\d[\d.,:]*\s?\S{0,3}")
_MOST_TILT = 25  # Degrees.

Table = list[list[Line | None]]  # None is an empty cell.


def pitch(line: Line) -> float:
    """Return the mean width of a letter."""
    return (line.box[2] - line.box[0]) / max(columns(line.text), 1) or 1e-6


def bands(lines: list[Line]) -> list[list[Line]]:
    """Group lines that are level: top first, and left to right in each."""
    found: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        if found and are_level(found[-1][0], line) and not _is_overlaid(line, found[-1]):
            found[-1].append(line)
        else:
            found.append([line])
    return [sorted(band, key=lambda line: line.box[0]) for band in found]


def _is_overlaid(line: Line, band: list[Line]) -> bool:
    return any(x.box[0] < (line.box[0] + line.box[2]) / 2 < x.box[2] for x in band)


def listings(lines: list[Line]) -> list[list[Line]]:
    """Grow each listing from a row of code, through the rows that have its letter width."""
    found: list[list[Line]] = []
    taken: set[int] = set()
    seeds = [line for line in lines if len(line.text) > 5 and _CODE.search(line.text)]
    for seed in sorted(seeds, key=lambda line: -len(line.text)):
        if id(seed) in taken:
            continue
        rows = _around(seed, [line for line in lines if id(line) not in taken])
        taken.update(map(id, rows))
        widths = [pitch(row) for row in rows if len(row.text) > 5]
        even = median(abs(width / median(widths) - 1) for width in widths) < 0.025
        code = sum(bool(_CODE.search(row.text)) for row in rows)
        if code > 1 and code >= (0.25 if even else 0.7) * len(rows):
            # A row that was misread has the wrong width, but lies among the others.
            left, top, right, bottom = enclosing(row.box for row in rows)
            among = [
                line
                for line in lines
                if id(line) not in taken
                and left - pitch(seed) < line.box[0] < right
                and top < (line.box[1] + line.box[3]) / 2 < bottom
            ]
            taken.update(map(id, among))
            found.append(rows + among)
    return found


def _around(seed: Line, lines: list[Line]) -> list[Line]:
    step = pitch(seed)

    def fits(line: Line) -> bool:
        # A box is a little narrower than its cells, and the reader may miss an underscore or two.
        slip = abs(line.box[2] - line.box[0] - step * columns(line.text)) / step
        beside = seed.box[0] - 24 * step < line.box[0] < seed.box[2] + 8 * step
        in_column = beside and line.box[2] > seed.box[0] - 16 * step
        return in_column and slip < 1 + 0.08 * len(line.text) and height(line) < 1.5 * height(seed)

    groups: list[list[Line]] = []
    for line in sorted(filter(fits, lines), key=lambda line: line.box[1]):
        if not groups or line.box[1] - groups[-1][-1].box[3] > 4 * height(seed):
            groups.append([])
        groups[-1].append(line)
    return next((group for group in groups if seed in group), [seed])


def code_rows(lines: list[Line]) -> list[str]:
    """Set lines on the grid of a fixed-width font."""
    lines = _without_false_spaces(lines)
    # A box is narrower than its cells by about a fifth of one.
    longer = sorted(lines, key=lambda line: len(line.text))[len(lines) // 2 :]
    step = median(pitch(line) * (1 + 0.2 / len(line.text)) for line in longer)
    margin, rows = min(line.box[0] for line in lines), bands(lines)
    middles = [(band[0].box[1] + band[0].box[3]) / 2 for band in rows]
    gaps = [below - above for above, below in pairwise(middles)]
    leading = sorted(gaps)[len(gaps) // 3] if gaps else 0
    texts = []
    for band, gap in zip(rows, [0, *gaps], strict=True):
        texts += [""] * min(round(gap / leading) - 1 if leading else 0, 2)
        text = ""
        for line in band:
            column = (line.box[0] - margin) / step
            tab_stop = 4 * round(column / 4)
            spaces = (tab_stop if abs(column - tab_stop) < 0.75 else round(column)) - columns(text)
            text += " " * max(spaces, bool(text)) + line.text
        texts.append(text)
    return texts


def _without_false_spaces(lines: list[Line]) -> list[Line]:
    """A narrow mark in a wide cell reads as if a space came with it. A real one is a cell wide."""
    gaps = [[(b.box[0] - a.box[2]) / pitch(x) for a, b in pairwise(x.words)] for x in lines]
    if not any(1.05 < gap < 2 for row in gaps for gap in row):  # The font is proportional.
        return lines

    def respaced(line: Line, gaps: list[float]) -> Line:
        if line.text.split() != [word.text for word in line.words] or is_rtl(line.text):
            return line
        text = line.words[0].text
        for gap, word in zip(gaps, line.words[1:], strict=True):
            text += " " * (gap > 0.85 or (text[-1] + word.text[0]).isalnum()) + word.text
        return replace(line, text=text)

    return list(map(respaced, lines, gaps, strict=True))


def whole_rows(lines: list[Line]) -> list[Line]:
    """Join the pieces of each row, such as a bullet and its text."""
    rows: list[Line] = []
    for band in bands(lines):
        groups = [[band[0]]]
        for left, right in pairwise(band):
            is_marker = len(left.text) <= 3 and not left.text[-1].isalnum()
            if right.box[0] - left.box[2] < (6 if is_marker else 1.5) * pitch(right):
                groups[-1].append(right)
            else:
                groups.append([right])
        rows += map(one_row, groups)
    return rows


def tables(rows: list[Line]) -> list[Table]:
    """Find runs of bands whose cells stand under one another, and are not columns of prose."""
    runs: list[list[list[Line]]] = []
    for band in bands(rows):
        if runs and _continues(runs[-1], band):
            runs[-1].append(band)
        else:
            runs.append([band])
    found = (_grid(run) for run in runs if len(run) > 2)
    return [table for table in found if table and _holds_values(table)]


def _continues(run: list[list[Line]], band: list[Line]) -> bool:
    above = run[-1][0]
    is_near = band[0].box[1] - above.box[3] < 3 * height(above)
    fewer, more = sorted((band, max(run[::-1], key=len)), key=len)
    return is_near and len(fewer) > max(len(more) / 2, 1) and bool(_under(more, fewer))


def _grid(run: list[list[Line]]) -> Table:
    fullest = max(run, key=len)
    table: Table = [[*x] if len(x) == len(fullest) else _under(fullest, x) for x in run]
    return table if all(table) else []


def _under(heads: list[Line], cells: list[Line]) -> list[Line | None]:
    """Return the cell in line with each head, or None. Nothing, unless each cell has its own."""
    matches = [[c for c in cells if shared(c.box[::2], head.box[::2]) > 0] for head in heads]
    if [cell for match in matches for cell in match] != cells or max(map(len, matches)) > 1:
        return []
    return [match[0] if match else None for match in matches]


def _holds_values(table: Table) -> bool:
    texts = [[cell.text for cell in column if cell] for column in zip(*table, strict=True)]
    return any(
        2 * sum(bool(_NUMBER.fullmatch(text)) for text in column) > len(table) for column in texts
    ) or (len(texts) > 2 and all(len(text.split()) <= 2 for column in texts for text in column))


def levelled(lines: list[Line], aspect: float) -> list[Line]:
    """Undo a photo's tilt. `aspect` is the picture's width over its height."""
    angles = [line.angle for line in lines for _ in line.text]
    tilts = [angle for angle in angles if 0 < abs(angle) < _MOST_TILT]
    if 3 * len(tilts) <= len(angles):  # Short rows are read as level even in a tilted photo.
        return lines
    slope = math.tan(math.radians(median(tilts)))

    def turned(box: Box) -> Box:
        left, top, right, bottom = box
        dx, dy = -slope / aspect * (top + bottom) / 2, slope * aspect * (left + right) / 2
        spare = min(abs(slope) * aspect * (right - left), 0.8 * (bottom - top)) / 2
        return left + dx, top + dy + spare, right + dx, bottom + dy - spare

    return [
        replace(x, box=turned(x.box), words=tuple(replace(w, box=turned(w.box)) for w in x.words))
        for x in lines
    ]
