"""Reading order: down each column, and from column to column."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby, pairwise

from vidtext.assembly.passages import is_column, turned
from vidtext.results import Line
from vidtext.text.direction import is_rtl

_DEEPEST_CUT = 40
_AT_ONCE = 0.25  # Seconds.


def by_start_and_reading_order(lines: Iterable[Line]) -> list[Line]:
    together = groupby(sorted(lines, key=lambda line: line.start), lambda line: line.start)
    return [
        line for _, group in together for block in blocks_on_arrival(list(group)) for line in block
    ]


def shown_together(lines: Iterable[Line]) -> list[list[Line]]:
    """Group lines that come up at once and share the screen."""
    groups: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.start):
        first = groups[-1][0] if groups else None
        if first and (
            line.start == first.start or line.start < min(first.start + _AT_ONCE, first.end)
        ):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def blocks_on_arrival(lines: list[Line]) -> list[list[Line]]:
    """Go by where the lines are once all have come: moving ones' boxes are from different times."""
    if not any(line.path for line in lines):
        return blocks(lines)
    time = max(line.start for line in lines)
    return _blocks_if(lines, lambda line: replace(line, box=line.box_at(time)))


def _blocks_if(
    lines: list[Line], moved: Callable[[Line], Line], depth: int = 0
) -> list[list[Line]]:
    stand_ins = [replace(moved(line), id=index) for index, line in enumerate(lines)]
    return [[lines[line.id] for line in block] for block in blocks(stand_ins, depth)]


def blocks(lines: list[Line], depth: int = 0) -> list[list[Line]]:
    """Cut lines that are shown together into paragraphs, in reading order (a recursive XY cut)."""
    if len(lines) > 1 and all(map(is_column, lines)):
        return _blocks_if(lines, lambda line: replace(line, box=turned(line.box), angle=0), depth)
    if len(lines) > 1 and depth < _DEEPEST_CUT:
        columns, bands = _vertical_joined(_parts(lines, axis=0)), _parts(lines, axis=1)
        # Rows that happen to be level in two columns are still two columns, unless a wide gap
        # runs across both, as below a heading.
        if len(bands) > 1 and (len(columns) == 1 or all(len(column) == 1 for column in columns)):
            parts = _at_widest_gaps(bands)
        else:
            parts = (
                columns[::-1]
                if 2 * sum(is_rtl(line.text) for line in lines) > len(lines)
                else columns
            )
        if len(parts) > 1:
            return [block for part in parts for block in blocks(part, depth + 1)]
    return [sorted(lines, key=lambda line: (line.box[1] + line.box[3], line.box[0]))]


def _parts(lines: list[Line], axis: int) -> list[list[Line]]:
    """Split wherever no line crosses. Rows may touch, so only their middles count."""
    parts: list[list[Line]] = []
    reach = -1.0
    for line in sorted(lines, key=lambda line: line.box[axis]):
        start, stop = line.box[axis], line.box[axis + 2]
        inset = 0.2 * (stop - start) * axis
        if start + inset > reach:
            parts.append([])
        parts[-1].append(line)
        reach = max(reach, stop - inset)
    return parts


def _vertical_joined(columns: list[list[Line]]) -> list[list[Line]]:
    """Keep vertical lines together, since they read from right to left whatever the rest does."""
    parts: list[list[Line]] = []
    for is_vertical, group in groupby(columns, lambda column: all(map(is_column, column))):
        alike = list(group)
        parts += [[line for column in alike for line in column]] if is_vertical else alike
    return parts


def _at_widest_gaps(bands: list[list[Line]]) -> list[list[Line]]:
    """Join bands into paragraphs, and keep side-by-side rows together for the cut into columns."""
    parts = [bands[0]]
    for above, below in pairwise(bands):
        gap = min(line.box[1] for line in below) - max(line.box[3] for line in above)
        height = min(line.box[3] - line.box[1] for line in above + below)
        in_columns = len(_parts(parts[-1] + below, axis=0)) > 1 and len(parts[-1]) > 1
        plain = len(above) == len(below) == 1 and len(_parts(above + below, axis=0)) == 1
        if gap < (3 if in_columns else 1.2 if plain else -1) * height:
            parts[-1] = parts[-1] + below
        else:
            parts.append(below)
    return parts
