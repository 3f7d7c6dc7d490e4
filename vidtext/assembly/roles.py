"""Gives each line its role, from where it stands, how it moves and what takes its place."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vidtext.assembly import placement, spoken
from vidtext.assembly.passages import together
from vidtext.assembly.placement import abuts, centre, same_ink, shares_margin, turns
from vidtext.assembly.spoken import CENTRED, HIGH, LONGEST_CUE, LONGEST_SLIDE, LOW, MOST_ROWS
from vidtext.results import Line, Role


def with_roles(lines: list[Line], duration: float) -> list[Line]:
    """Decide again with hindsight. `lines` are sorted by start."""
    judged = [
        replace(line, role=_role_by_motion(line, near, duration))
        for line, near in placement.with_neighbours(lines)
    ]
    cues = set(map(id, spoken.subtitles(judged)))
    judged = [replace(line, role="subtitle") if id(line) in cues else line for line in judged]
    return [
        replace(line, role="subtitle") if _stands_in_for_cues(line, near) else line
        for line, near in placement.with_neighbours(judged)
    ]


def role_of(line: Line, others: Iterable[Line]) -> Role:
    """Decide at once, from the lines that are known so far."""
    known = list(others)
    role = _role_by_motion(line, known, None)
    return "subtitle" if role == "other" and spoken.is_subtitle(line, known) else role


def _stands_in_for_cues(line: Line, neighbours: list[Line]) -> bool:
    """Whether it takes a turn exactly where subtitles do, however brief or far from the others."""
    if line.role not in ("other", "scene") or abs(line.angle) > 3 or line.last_text:
        return False
    slack = 0.3 * (line.box[3] - line.box[1])
    same_place = [
        n
        for n in turns(line, [n for n in neighbours if n.role == "subtitle"])
        if max(abs(n.box[edge] - line.box[edge]) for edge in (1, 3)) < slack
    ]
    alike = sum(shares_margin(line, n) and same_ink(line, n) for n in same_place)
    return alike >= 2 and line.end - line.start <= LONGEST_CUE


def _role_by_motion(line: Line, others: list[Line], duration: float | None) -> Role:
    """`duration` is the whole video's, where it is known."""
    (left, top, right, bottom), lasts = line.box, line.end - line.start
    if line.role == "scene" and not _moves_straight_up_or_down(line):
        # Signs do not take turns. These are cues in a picture that was shaken afterwards.
        cue = abs(centre(line) - 0.5) < 2 * CENTRED and top > LOW and lasts < LONGEST_CUE
        return "subtitle" if cue and any(abuts(line, n) for n in turns(line, others)) else "scene"
    if _rolls_up(line, others):
        return "subtitle"
    if line.path and _scrolls(line, others):
        return "scrolling"
    if line.role == "scene":
        return "scene"
    persistent = lasts > 30 or (duration is not None and lasts > max(0.8 * duration, 4))
    in_corner = (right < 0.4 or left > 0.6) and (bottom < 0.25 or top > 0.75)
    is_typed = any(word.start - line.start > LONGEST_SLIDE for word in line.words)
    is_mark = persistent and right - left < 0.35 and not is_typed
    if is_mark and (in_corner or line.path or (lasts > 30 and len(line.words) < 3)):
        return "watermark"
    return "other"


def _edges(line: Line) -> np.ndarray:
    return np.array([point.box for point in line.path] or [line.box])


def _moves_straight_up_or_down(line: Line) -> bool:
    """No camera is held that steady: it is a page that scrolls, pictures and all."""
    return bool(line.path) and bool(np.ptp(_edges(line)[:, ::2], axis=0).max() < 0.004)


def _scrolls(line: Line, neighbours: list[Line]) -> bool:
    """Whether it crosses the picture along one axis, or moves with the other rows of a page."""
    if _moves_straight_up_or_down(line):
        beside = [n for n in neighbours if together(line, n) and _moves_straight_up_or_down(n)]
        if len(beside) >= MOST_ROWS:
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
    if line.end - line.start > LONGEST_CUE or (line.path and not _steps_up(line)):
        return False
    beside = [n for n in neighbours if together(line, n) and shares_margin(line, n)]
    rolling = [n for n in beside if _steps_up(n)]
    settled = line.start + min(LONGEST_SLIDE, (line.end - line.start) / 2)
    is_page = sum(n.start <= settled < n.end for n in beside) >= MOST_ROWS
    if not (rolling or (line.path and beside)) or is_page:
        return False
    entry = _edges(line)[0]
    pushed = [
        n for n in (rolling or beside) if abs(_edges(n)[0][3] - entry[3]) < entry[3] - entry[1]
    ]
    return bool(pushed) and not HIGH < entry[3] < 0.6


def _steps_up(line: Line) -> bool:
    if not _moves_straight_up_or_down(line):
        return False
    first, last = line.path[0].box, line.path[-1].box
    resting = sum(
        b.time - a.time for a, b in pairwise(line.path) if abs(a.box[1] - b.box[1]) < 0.004
    )
    # A name caption also slides up, but by less than a row.
    few_rows = (
        0.9 < (first[3] - last[3]) / (first[3] - first[1] or 1) < 2 * MOST_ROWS and last[1] > 0
    )
    return few_rows and resting > (line.end - line.start) / 2
