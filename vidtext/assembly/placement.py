"""How two lines are placed towards each other, in the picture and in time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from vidtext.assembly.passages import height
from vidtext.results import Line

_NEIGHBOURHOOD, _IN_STEP = 15.0, 0.15  # Seconds.
_MOST_NEIGHBOURS = 60


def with_neighbours(lines: list[Line]) -> Iterator[tuple[Line, list[Line]]]:
    """Pair each line with those that start at about its time. `lines` are sorted by start."""
    starts = [line.start for line in lines]
    for index, line in enumerate(lines):
        first = max(bisect_left(starts, line.start - _NEIGHBOURHOOD), index - _MOST_NEIGHBOURS)
        last = min(bisect_right(starts, line.start + _NEIGHBOURHOOD), index + _MOST_NEIGHBOURS)
        yield line, lines[first:index] + lines[index + 1 : last]


def centre(line: Line) -> float:
    return (line.box[0] + line.box[2]) / 2


def shares_centre(line: Line, other: Line) -> bool:
    return abs(centre(other) - centre(line)) < 0.06


def shares_margin(line: Line, other: Line) -> bool:
    """Whether the two are aligned exactly: left, right or centred."""
    apart = other.box[0] - line.box[0], other.box[2] - line.box[2], centre(other) - centre(line)
    return min(map(abs, apart)) < 0.01


def are_sized_alike(line: Line, other: Line) -> bool:
    """A row without ascenders or descenders is much lower, in the same type."""
    return 0.55 < height(other) / max(height(line), 1e-6) < 1.8


def are_set_alike(line: Line, other: Line) -> bool:
    is_aligned = shares_centre(line, other) or shares_margin(line, other)
    return is_aligned and are_sized_alike(line, other)


def same_ink(line: Line, other: Line) -> bool:
    if not (line.colour and other.colour):
        return True
    first, second = (bytes.fromhex(x[1:]) for x in (line.colour, other.colour))
    return max(abs(a - b) for a, b in zip(first, second, strict=True)) < 80


def in_step(line: Line, other: Line) -> bool:
    return abs(other.start - line.start) < _IN_STEP and abs(other.end - line.end) < _IN_STEP


def abuts(line: Line, other: Line, within: float = 0.1) -> bool:
    """Whether one comes as the other goes."""
    return min(abs(other.start - line.end), abs(line.start - other.end)) < within


def turns(line: Line, neighbours: Iterable[Line]) -> list[Line]:
    """Return the other lines that take their turn in the same place, at the same size."""
    return [n for n in neighbours if takes_turns(line, n)]


def takes_turns(line: Line, other: Line) -> bool:
    return (
        (other.end <= line.start + 0.05 or other.start >= line.end - 0.05)
        and abs(other.box[3] - line.box[3]) < 1.8 * height(line)
        and are_set_alike(line, other)
        and other.text != line.text
    )
