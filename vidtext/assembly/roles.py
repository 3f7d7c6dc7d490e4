"""Gives each line its role, from where it stands, how it moves and what takes its place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vidtext.assembly.passages import cues, one_row, side_by_side
from vidtext.results import Box, Line, Role, enclosing

_SHORTEST_CUE, _LONGEST_CUE = 0.15, 12.0  # Seconds.
_NEIGHBOURHOOD = 15.0
_IN_STEP, _LONGEST_SLIDE = 0.15, 0.5
_MOST_NEIGHBOURS = 60
_MOST_ROWS = 4  # More at once are a slide or a page.
_CENTRED, _LOW, _HIGH = 0.04, 0.72, 0.2  # In fractions of the picture.
_DASH = re.compile(r"[-—] ?\w")  # Two speakers share a cue, and their rows are often flush left.
_ADDRESS = re.compile(r"@\w|\w\.(com|org|net|tv)\b|www\.|://", re.IGNORECASE)
_MOST_CHARACTERS_A_SECOND, _LEAST_CHARACTERS_A_SECOND = 60, 2.5


def with_roles(lines: list[Line], duration: float) -> list[Line]:
    """Decide again with hindsight. `lines` are sorted by start."""
    # A box behind the spoken word passes for a panel, and cuts a cue's row in two.
    brief = [line for line in lines if _may_be_cue(line) and not line.path]
    pieces = [[brief[index] for index in row] for row in side_by_side(brief, _are_one_row)]
    pieces += [[line] for line in lines if line.path or not _may_be_cue(line)]
    pieces.sort(key=lambda row: min(line.start for line in row))
    judged = _judged(list(map(one_row, pieces)), duration)
    role = {id(x): whole.role for whole, row in zip(judged, pieces, strict=True) for x in row}
    return [replace(line, role=role[id(line)]) for line in lines]


def _are_one_row(left: Line, right: Line) -> bool:
    is_close = right.box[0] - left.box[2] < 2 * (left.box[2] - left.box[0]) / len(left.text)
    return is_close and _in_step(left, right) and _same_ink(left, right)


def _judged(lines: list[Line], duration: float) -> list[Line]:
    starts = [line.start for line in lines]

    def near(index: int, lines: list[Line] = lines) -> list[Line]:
        first = bisect_left(starts, starts[index] - _NEIGHBOURHOOD)
        last = bisect_right(starts, starts[index] + _NEIGHBOURHOOD)
        return (
            lines[max(first, index - _MOST_NEIGHBOURS) : index]
            + lines[index + 1 : min(last, index + _MOST_NEIGHBOURS)]
        )

    judged = [
        replace(line, role=role_of(line, near(index), duration)) for index, line in enumerate(lines)
    ]
    index_of = {id(line): index for index, line in enumerate(judged)}

    def lends_role(line: Line, row: Line) -> bool:
        # One row of a left-aligned name caption may be centred by chance.
        return (
            line.role == "subtitle"
            and _set_alike(row, line)
            and (_share_centre(row, line) or bool(_turns(line, near(index_of[id(line)]))))
        )

    # A cue's upper rows may stand too high to pass for subtitles on their own.
    for cue in cues(x for x in judged if x.role in ("subtitle", "other") and _may_be_cue(x)):
        for row in cue if len(cue) <= _MOST_ROWS else ():
            if row.role == "other" and any(lends_role(line, row) for line in cue):
                judged[index_of[id(row)]] = replace(row, role="subtitle")
    lent = [
        line.role in ("other", "scene") and _stands_in_for_cues(line, near(index, judged))
        for index, line in enumerate(judged)
    ]
    return [replace(x, role="subtitle") if on else x for x, on in zip(judged, lent, strict=True)]


def _stands_in_for_cues(line: Line, neighbours: list[Line]) -> bool:
    """Whether it takes a turn exactly where subtitles do, however brief or far from the others."""
    if abs(line.angle) > 3 or line.last_text or line.end - line.start > _LONGEST_CUE:
        return False
    slack = 0.3 * (line.box[3] - line.box[1])
    same_place = [
        n
        for n in _turns(line, [n for n in neighbours if n.role == "subtitle"])
        if max(abs(n.box[edge] - line.box[edge]) for edge in (1, 3)) < slack
    ]
    return sum(_shares_margin(line, n) and _same_ink(line, n) for n in same_place) >= 2


def role_of(line: Line, neighbours: Iterable[Line], duration: float | None) -> Role:
    """`duration` is the whole video's, where it is known."""
    others, lasts = list(neighbours), line.end - line.start
    left, top, right, bottom = line.box
    if line.role == "scene" and not _moves_straight_up_or_down(line):
        # Signs do not take turns. These are cues in a picture that was shaken afterwards.
        cue = abs(_centre(line.box) - 0.5) < 2 * _CENTRED and top > _LOW and lasts < _LONGEST_CUE
        return "subtitle" if cue and any(_abuts(line, n) for n in _turns(line, others)) else "scene"
    if _rolls_up(line, others):
        return "subtitle"
    if line.path and _scrolls(line, others):
        return "scrolling"
    if line.role == "scene":
        return "scene"
    persistent = lasts > 30 or (duration is not None and lasts > max(0.8 * duration, 4))
    in_corner = (right < 0.4 or left > 0.6) and (bottom < 0.25 or top > 0.75)
    is_typed = any(word.start - line.start > _LONGEST_SLIDE for word in line.words)
    is_mark = persistent and right - left < 0.35 and not is_typed
    if is_mark and (in_corner or line.path or (lasts > 30 and len(line.words) < 3)):
        return "watermark"
    return "subtitle" if _may_be_cue(line) and _is_cue(line, others) else "other"


def _edges(line: Line) -> np.ndarray:
    return np.array([point.box for point in line.path] or [line.box])


def _moves_straight_up_or_down(line: Line) -> bool:
    """No camera is held that steady: it is a page that scrolls, pictures and all."""
    return bool(line.path) and bool(np.ptp(_edges(line)[:, ::2], axis=0).max() < 0.004)


def _scrolls(line: Line, neighbours: list[Line]) -> bool:
    """Whether it crosses the picture along one axis, or moves with the other rows of a page."""
    if _moves_straight_up_or_down(line):
        beside = [n for n in neighbours if _together(line, n) and _moves_straight_up_or_down(n)]
        if len(beside) >= _MOST_ROWS:
            return True
    boxes, spans = _edges(line), np.diff([point.time for point in line.path])
    steps = np.diff((boxes[:, :2] + boxes[:, 2:]) / 2, axis=0)
    travel, effort = np.abs(steps.sum(0)).max(), np.abs(steps).sum()
    at_edge = boxes.min() < 0.03 or boxes.max() > 0.97
    # A title flies in and then rests. A row wider than the picture only seems to.
    resting = (np.abs(steps).max(1) < 0.01 * spans) & (boxes[1:, 2] - boxes[1:, 0] < 0.98)
    mostly_moving = spans[resting].sum() < spans.sum() / 2
    return bool(travel > (0.1 if at_edge else 0.3) and mostly_moving and travel > 0.9 * effort)


def _rolls_up(line: Line, neighbours: list[Line]) -> bool:
    """Whether it is a row of live captions: each comes in below, and pushes a few others up."""
    if line.end - line.start > _LONGEST_CUE or (line.path and not _steps_up(line)):
        return False
    beside = [n for n in neighbours if _together(line, n) and _shares_margin(line, n)]
    rolling = [n for n in beside if _steps_up(n)]
    settled = line.start + min(_LONGEST_SLIDE, (line.end - line.start) / 2)
    is_page = sum(n.start <= settled < n.end for n in beside) >= _MOST_ROWS
    if not (rolling or (line.path and beside)) or is_page:
        return False
    entry = _edges(line)[0]
    pushed = [
        n for n in (rolling or beside) if abs(_edges(n)[0][3] - entry[3]) < entry[3] - entry[1]
    ]
    return bool(pushed) and not _HIGH < entry[3] < 0.6


def _steps_up(line: Line) -> bool:
    if not _moves_straight_up_or_down(line):
        return False
    first, last = line.path[0].box, line.path[-1].box
    resting = sum(
        b.time - a.time for a, b in pairwise(line.path) if abs(a.box[1] - b.box[1]) < 0.004
    )
    # A name caption also slides up, but by less than a row.
    few_rows = (
        0.9 < (first[3] - last[3]) / (first[3] - first[1] or 1) < 2 * _MOST_ROWS and last[1] > 0
    )
    return few_rows and resting > (line.end - line.start) / 2


def _together(line: Line, other: Line) -> bool:
    return other.start < line.end and line.start < other.end


def _may_be_cue(line: Line) -> bool:
    level = abs(line.angle) <= 3 and not line.last_text and line.role != "scene"
    return level and _SHORTEST_CUE < line.end - line.start < _LONGEST_CUE and _keeps_its_row(line)


def _keeps_its_row(line: Line) -> bool:
    """A cue may shake, pop in or make room for its next word. It may also slide in and out."""
    if not line.path:
        return True
    height, lasts = line.box[3] - line.box[1], line.end - line.start
    slide = min(lasts / 3, _LONGEST_SLIDE)
    settled = line.start + slide, line.end - slide
    boxes = [*map(line.box_at, settled)]
    boxes += [point.box for point in line.path if settled[0] < point.time < settled[1]]
    middles = [(box[1] + box[3]) / 2 for box in boxes]
    everywhere = [(point.box[1] + point.box[3]) / 2 for point in line.path]
    return bool(np.ptp(middles) < 0.2 * height or np.ptp(everywhere) < 2 * height)


def _centre(box: Box) -> float:
    return (box[0] + box[2]) / 2


def _share_centre(line: Line, other: Line) -> bool:
    return abs(_centre(other.box) - _centre(line.box)) < 0.06


def _shares_margin(line: Line, other: Line) -> bool:
    return min(abs(other.box[0] - line.box[0]), abs(other.box[2] - line.box[2])) < 0.01 or (
        abs(_centre(other.box) - _centre(line.box)) < 0.01
    )


def _set_alike(line: Line, other: Line) -> bool:
    """Whether two rows have one size of type, and share their centre or a margin."""
    ratio = (other.box[3] - other.box[1]) / max(line.box[3] - line.box[1], 1e-6)
    return 0.55 < ratio < 1.8 and (_share_centre(line, other) or _shares_margin(line, other))


def _in_step(line: Line, other: Line) -> bool:
    return abs(other.start - line.start) < _IN_STEP and abs(other.end - line.end) < _IN_STEP


def _row_of(line: Line, together: list[Line]) -> Line:
    """Widen a line to its whole row: a wide space, as between two speakers, cuts it up."""
    left, top, right, bottom = line.box
    for piece in together:
        gap = max(piece.box[0] - right, left - piece.box[2])
        level = abs(piece.box[1] + piece.box[3] - top - bottom) < 0.6 * (bottom - top)
        if level and 0 < gap < 0.15 and _same_ink(line, piece):
            left, right = min(left, piece.box[0]), max(right, piece.box[2])
    return replace(line, box=(left, top, right, bottom))


def _same_ink(line: Line, other: Line) -> bool:
    if not (line.colour and other.colour):
        return True
    first, second = (bytes.fromhex(x[1:]) for x in (line.colour, other.colour))
    return max(abs(a - b) for a, b in zip(first, second, strict=True)) < 80


def _is_cue(line: Line, neighbours: list[Line]) -> bool:
    others = [n for n in neighbours if _may_be_cue(n)]
    together = [n for n in others if _in_step(line, n)]
    if len({round(n.box[3], 2) for n in together}) >= _MOST_ROWS or len(together) > 2 * _MOST_ROWS:
        return False
    row = _row_of(line, together)
    _, top, _, bottom = row.box
    centred, turns = abs(_centre(row.box) - 0.5) < _CENTRED, _turns(row, others)
    in_quick_succession = (
        len({round(n.start, 1) for n in turns if abs(n.start - row.start) < 8}) >= 3
    )
    if any(_is_cue_upon(n, line) for n in others):
        return False
    if centred and (top > _LOW or (top > 0.6 and len(turns) >= 2)):
        unspoken = not turns and any(map(_is_label, [line, *together]))
        return in_quick_succession or not (unspoken or _is_title(line, together, others))
    if top > _LOW and len(dashed := [x for x in (line, *together) if _DASH.match(x.text)]) == 2:
        return line in dashed and abs(_centre(enclosing(x.box for x in dashed)) - 0.5) < 0.15
    if in_quick_succession and top > 0.6:
        # Page numbers and scores also take turns, and so do the straps of a crowded news banner.
        crowd = [n for n in neighbours if n.box[1] > 0.6 and _together(line, n)]
        alone = sum(not _shares_margin(line, n) for n in crowd) < 3
        return alone and row.box[0] < 0.7 and any(len(x.text) > 10 for x in (line, *turns))
    if centred and bottom < _HIGH:
        # Cues move to the top while something else needs the foot of the picture.
        below = [n for n in others if n.box[1] > _LOW and _set_alike(row, n) and _same_ink(row, n)]
        if below and _reads_like_speech(line):
            return True
    # Title cards follow one another too, but do not begin in the middle of a sentence.
    runs_on = _reads_like_speech(line) and any(x.text[0].islower() for x in (line, *turns))
    return centred and (in_quick_succession or runs_on) and any(_abuts(row, n) for n in turns)


def _abuts(line: Line, other: Line) -> bool:
    return min(abs(other.start - line.end), abs(line.start - other.end)) < 0.1


def _is_cue_upon(cue: Line, title: Line) -> bool:
    """Whether much smaller text comes and goes on top of a row."""
    (_, top, _, bottom), (left, above, right, below) = cue.box, title.box
    upon = left < _centre(cue.box) < right and top < below and bottom > above
    return upon and bottom - top < 0.55 * (below - above) and _together(cue, title)


def _is_label(line: Line) -> bool:
    """Whether it is little but an address, a date or a number, which nobody says by itself."""
    digits, letters = (sum(map(kind, line.text)) for kind in (str.isdigit, str.isalpha))
    return digits > letters or (len(line.text.split()) <= 2 and bool(_ADDRESS.search(line.text)))


def _reads_like_speech(line: Line) -> bool:
    """Whether it stays for about as long as it takes to say."""
    pace = len(line.text) / (line.end - line.start)
    return _LEAST_CHARACTERS_A_SECOND < pace < _MOST_CHARACTERS_A_SECOND and not _is_heading(line)


def _is_heading(line: Line) -> bool:
    return line.text.isupper() and line.text[-1].isalnum()


def _is_title(line: Line, together: list[Line], others: list[Line]) -> bool:
    """Whether a row that stands where subtitles do is a name caption or the like."""
    # Its rows line up at one side, and so it is centred only by chance.
    is_flush = any(_is_flush(line, n) and not _share_centre(line, n) for n in together)
    if is_flush and not _DASH.match(line.text):
        return True
    # The subtitles come and go below it.
    below = [
        n for n in others if n.box[1] > line.box[3] and _together(line, n) and n not in together
    ]
    return any(
        abs(_centre(n.box) - 0.5) < _CENTRED
        and abs(n.end - line.end) > 2 * _IN_STEP
        and _turns(n, others)
        for n in below
    )


def _is_flush(line: Line, other: Line) -> bool:
    near = abs(other.box[1] - line.box[1]) < 3 * (line.box[3] - line.box[1])
    return near and min(abs(other.box[0] - line.box[0]), abs(other.box[2] - line.box[2])) < 0.01


def _turns(line: Line, neighbours: list[Line]) -> list[Line]:
    """Return the other cues that take their turn in the same place, at the same size."""
    _, top, _, bottom = line.box
    return [
        n
        for n in neighbours
        if (n.end <= line.start + 0.05 or n.start >= line.end - 0.05)
        and abs(n.box[3] - bottom) < 1.8 * (bottom - top)
        and _set_alike(line, n)
        and n.text != line.text
    ]
