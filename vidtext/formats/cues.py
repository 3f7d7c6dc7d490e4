"""Turns lines into the cues of a subtitle file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, permutations

from vidtext.assembly import passages
from vidtext.assembly.passages import AT_ONCE, height
from vidtext.results import Box, Line, Waypoint, Word, enclosing

_IMAGE_SECONDS = 5.0
_SETTLING = 0.5  # Seconds in which rows finish rolling up.
NEW_SPEAKER = re.compile(r"[-–—]|>>")


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    rows: tuple[Line, ...]  # Top first.

    @property
    def box(self) -> Box:
        return enclosing(row.box for row in self.rows)

    @property
    def text(self) -> str:
        return passages.joined(row.text for row in self.rows)

    @property
    def is_at_top(self) -> bool:
        return (self.box[1] + self.box[3]) / 2 < 1 / 3


def cues_of(lines: Iterable[Line]) -> list[Cue]:
    rows = _across_jumps(_whole_rows(_by_start(line for line in lines if line.text.strip())))
    cues: list[Cue] = []
    standing: list[Line] = []
    for stack in _stacks(rows):
        if any(map(_rolls_up, stack)):
            cues += _one_by_one(stack)
        else:
            standing += stack
    for group in passages.cues(_cut_at_changes(standing)):
        if len(group) == 2 and _is_reply(*group):
            cues += _one_by_one(group)
            continue
        start, end = min(row.start for row in group), max(row.end for row in group)
        cues.append(Cue(start, end if end > start else start + _IMAGE_SECONDS, tuple(group)))
    return sorted(cues, key=lambda cue: (cue.start, cue.box[1]))


def _cut_at_changes(rows: list[Line]) -> list[Line]:
    """Where one row of a cue is replaced and the other stays, both begin a new cue."""
    rows = _by_start(rows)
    stacked: dict[int, list[Line]] = defaultdict(list)
    for pair in passages.overlapping(rows):
        upper, lower = sorted(pair, key=lambda index: rows[index].box[1])
        are_spoken = rows[upper].role == rows[lower].role == "subtitle"
        if are_spoken and passages.row_distance(rows[upper], rows[lower]) is not None:
            stacked[upper].append(rows[lower])
            stacked[lower].append(rows[upper])
    changes: dict[int, set[float]] = defaultdict(set)
    for index, row in enumerate(rows):
        for old, new in permutations(stacked[index], 2):
            is_within = row.start + AT_ONCE < old.end < new.start + 0.05 < row.end - AT_ONCE
            if is_within and passages.are_level(old, new):
                changes[id(row)].add(new.start)
                if old.start + AT_ONCE < row.start:  # Or the row would be shown before its time.
                    changes[id(old)].add(row.start)
    parts = []
    for row in rows:
        times = pairwise([row.start, *sorted(changes[id(row)]), row.end])
        parts += [replace(row, start=start, end=end) for start, end in times]
    return parts


def said_once(cues: list[Cue]) -> list[Cue]:
    """Leave out the rows that only stay on from the cue before, which then lasts for them."""
    kept: list[Cue] = []
    holder: dict[tuple[Word, ...], int] = {}  # The parts of a row that was cut share its words.
    for cue in cues:
        if rows := tuple(row for row in cue.rows if row.words not in holder):
            holder |= {row.words: len(kept) for row in rows if row.words}
            kept.append(replace(cue, rows=rows))
        else:
            index = holder[cue.rows[0].words]
            kept[index] = replace(kept[index], end=max(kept[index].end, cue.end))
    return kept


def _is_reply(first: Line, second: Line) -> bool:
    """Whether a second speaker's row joins a standing one. In one cue it would come too early."""
    is_late = second.start - max([first.start, *(word.start for word in first.words)]) > _SETTLING
    return is_late and bool(NEW_SPEAKER.match(second.text))


def _by_start(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: (line.start, line.box[1]))


def _whole_rows(lines: list[Line]) -> list[Line]:
    """A wide space, as between two speakers, splits a subtitle's row into several lines."""
    rows = passages.side_by_side(lines, lambda left, right: left.role == right.role == "subtitle")
    return _by_start(passages.one_row([lines[index] for index in row]) for row in rows)


def _across_jumps(lines: list[Line]) -> list[Line]:
    """A row that jumps up to make room for the next is still one row."""
    rows: list[Line] = []
    latest: dict[str, int] = {}
    for line in lines:
        index = latest.get(line.text)
        if index is not None and _jumps_to(before := rows[index], line):
            rows[index] = replace(before, end=line.end, path=_path(before) + _path(line))
        else:
            latest[line.text] = len(rows)
            rows.append(line)
    return rows


def _jumps_to(before: Line, after: Line) -> bool:
    was, now = before.box_at(before.end), after.box_at(after.start)
    return (
        before.start < after.start
        and abs(after.start - before.end) < AT_ONCE
        and abs(was[0] - now[0]) < 0.02
        and 0.5 * height(after) < was[1] - now[1] < 2.5 * height(after)
    )


def _path(line: Line) -> tuple[Waypoint, ...]:
    return line.path or (Waypoint(line.start, line.box), Waypoint(line.end, line.box))


def _rolls_up(line: Line) -> bool:
    first, last = _path(line)[0].box, _path(line)[-1].box
    rises = first[1] - last[1] > 0.5 * height(line) and abs(first[0] - last[0]) < 0.02
    return rises and line.role == "subtitle"


def _stacks(rows: list[Line]) -> list[list[Line]]:
    """Chain each row to the one that stood above it when it came."""
    links = []
    for upper, lower in passages.overlapping(rows):
        common_end = min(rows[upper].end, rows[lower].end)
        time = min(rows[lower].start + _SETTLING, (rows[lower].start + common_end) / 2)
        if rows[upper].role == rows[lower].role == "subtitle":
            apart = passages.row_distance(_as_at(rows[upper], time), _as_at(rows[lower], time))
            links += [] if apart is None else [(apart, upper, lower)]
    return [[rows[index] for index in chain] for chain in passages.chains(len(rows), links)]


def _as_at(line: Line, time: float) -> Line:
    return replace(line, box=line.box_at(time), path=()) if line.path else line


def _one_by_one(stack: list[Line]) -> Iterator[Cue]:
    """Show each row until the next comes: players would stack them in the wrong order."""
    arrivals = [list(rows) for _, rows in groupby(stack, lambda row: row.start)]
    for rows, following in zip(arrivals, [*arrivals[1:], None], strict=True):
        start, end = rows[0].start, max(row.end for row in rows)
        end = min(end, following[0].start) if following else end
        time = min(start + _SETTLING, (start + end) / 2)
        yield Cue(start, end, tuple(_as_at(row, time) for row in rows))
