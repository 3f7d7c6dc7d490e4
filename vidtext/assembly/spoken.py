"""Picks out the subtitles. The rows of a cue are judged together, beside the cues around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from vidtext.assembly import passages, placement
from vidtext.assembly.passages import height, together
from vidtext.assembly.placement import abuts, are_set_alike, centre, in_step, same_ink
from vidtext.results import Line, enclosing
from vidtext.text.alphabet import is_cjk

SHORTEST_CUE, LONGEST_CUE, LONGEST_SLIDE = 0.15, 12.0, 0.5  # Seconds.
MOST_ROWS = 4  # More at once are a slide or a page.
CENTRED, LOW, LOWER_PART, HIGH = 0.04, 0.72, 0.6, 0.2  # In fractions of the picture.
_SLOWEST, _SPOKEN, _FASTEST = 2.5, 5, 60  # Letters a second. A headline stays up for longer.
_BREATH, _LINGERING = 0.35, 5.0  # Seconds: between two cues, and for which a short one stays.
_QUICK = 8.0  # Seconds, within which three more cues make a quick succession.
_DASH = re.compile(r"[-—] ?\w")  # Before each of two speakers.
_SOUND = re.compile(r"[\[(♪♫]")  # Opens a cue for the deaf: [APPLAUSE].
_ADDRESS = re.compile(r"@\w|\w\.(com|org|net|tv)\b|www\.|://", re.IGNORECASE)
_KANA = re.compile("[ぁ-ー ]+")
_STOPS = tuple(".,?!…。，？！؟،।")


@dataclass(frozen=True)
class _Cue:
    """Rows that are set alike under one another, and go together. It may be no subtitle."""

    lines: list[Line]
    rows: list[Line]  # The same, with the pieces of each row joined. Top first.
    whole: Line  # The last row, with the width, time and text of them all.

    @classmethod
    def of(cls, pieces: list[list[Line]]) -> _Cue:
        rows = [passages.one_row(row) for row in pieces]
        (left, _, right, _), (_, top, _, bottom) = enclosing(r.box for r in rows), rows[-1].box
        whole = replace(
            rows[-1],
            text=passages.joined(row.text for row in rows),
            start=min(row.start for row in rows),
            box=(left, top, right, bottom),
        )
        return cls([line for row in pieces for line in row], rows, whole)

    def takes_turns(self, other: _Cue) -> bool:
        """Cues of more and fewer rows share their last row's place, or their first's."""
        first = (replace(c.whole, box=c.rows[0].box) for c in (self, other))
        is_stacked = len(self.rows) + len(other.rows) > 2
        return placement.takes_turns(self.whole, other.whole) or (
            is_stacked and placement.takes_turns(*first)
        )


def subtitles(lines: list[Line]) -> Iterator[Line]:
    """`lines` are sorted by start."""
    cues = {id(cue.whole): cue for cue in _cues([x for x in lines if _may_be_cue(x)])}
    others = [line for line in lines if not _may_be_cue(line)]
    everything = sorted([*others, *(cue.whole for cue in cues.values())], key=lambda x: x.start)
    for line, near in placement.with_neighbours(everything):
        cue = cues.get(id(line))
        if cue and _is_spoken(cue, [cues[id(n)] for n in near if id(n) in cues], near):
            yield from cue.lines


def is_subtitle(line: Line, known: list[Line]) -> bool:
    # These two steps only save time, above all on the rows of a page.
    if not _may_be_cue(line) or sum(in_step(line, n) for n in known) > 2 * MOST_ROWS:
        return False
    near = [n for n in known if together(line, n) or are_set_alike(line, n)]
    return any(x is line for x in subtitles(sorted([*near, line], key=lambda x: x.start)))


def _may_be_cue(line: Line) -> bool:
    level = abs(line.angle) <= 3 and not line.last_text and line.role in ("other", "subtitle")
    return level and SHORTEST_CUE < line.end - line.start < LONGEST_CUE and _keeps_its_row(line)


def _keeps_its_row(line: Line) -> bool:
    """A cue may shake, pop in or make room for its next word. It may also slide in and out."""
    if not line.path:
        return True
    slide = min((line.end - line.start) / 3, LONGEST_SLIDE)
    settled = line.start + slide, line.end - slide
    boxes = [*map(line.box_at, settled)]
    boxes += [point.box for point in line.path if settled[0] < point.time < settled[1]]
    middles = [(box[1] + box[3]) / 2 for box in boxes]
    everywhere = [(point.box[1] + point.box[3]) / 2 for point in line.path]
    return bool(np.ptp(middles) < 0.2 * height(line) or np.ptp(everywhere) < 2 * height(line))


def _cues(lines: list[Line]) -> Iterator[_Cue]:
    pairs = ((lines[a], lines[b]) for a, b in passages.overlapping(lines))
    ruby = {id(x) for pair in pairs for x, base in (pair, pair[::-1]) if _is_ruby(x, base)}
    lines = [line for line in lines if id(line) not in ruby]
    pieces = [[lines[index] for index in row] for row in passages.side_by_side(lines, _are_one_row)]
    rows = {id(row): (row, own) for own in pieces for row in [passages.one_row(own)]}
    for stack in passages.cues(row for row, _ in rows.values()):
        while stack:
            count = 1
            while count < len(stack) and are_set_alike(stack[count - 1], stack[count]):
                count += 1
            yield _Cue.of([rows[id(row)][1] for row in stack[:count]])
            stack = stack[count:]


def _is_ruby(line: Line, base: Line) -> bool:
    """Whether it is furigana: small kana that say how the row below them is pronounced."""
    if not (_KANA.fullmatch(line.text) and in_step(line, base)):
        return False
    above = -0.5 < (base.box[1] - line.box[3]) / max(height(base), 1e-6) < 0.4
    return above and base.box[0] < centre(line) < base.box[2] and height(line) < 0.62 * height(base)


def _are_one_row(left: Line, right: Line) -> bool:
    """A wide space, or a box behind the spoken word, cuts a cue's row in two."""
    gap = right.box[0] - left.box[2]
    return gap < 0.15 and in_step(left, right) and same_ink(left, right)


def _is_spoken(cue: _Cue, others: list[_Cue], around: list[Line]) -> bool:
    """`others` are the cues near it in time, and `around` all that is."""
    line = cue.whole
    at_once = cue.lines + [x for c in others if in_step(line, c.whole) for x in c.lines]
    is_page = len({round(x.box[3], 2) for x in at_once}) > MOST_ROWS
    if is_page or len(at_once) > 2 * MOST_ROWS or any(_lies_upon(c.whole, line) for c in others):
        return False
    series = [cue, *(other for other in others if cue.takes_turns(other))]
    top, off_centre = line.box[1], abs(centre(line) - 0.5)
    if off_centre < CENTRED and (top > LOW or (top > LOWER_PART and len(series) > 2)):
        stands = line.end - line.start > _LINGERING and _pace(line) < _SLOWEST and _is_name(line)
        is_said = any(row.text.endswith(_STOPS) for row in cue.rows)
        has_label = any(_is_label(x) and x.box[3] > LOWER_PART for x in at_once)
        if len(series) == 1 and not is_said and (stands or has_label):
            return False
        is_title = _is_name_caption(cue) or _is_over_cues(cue, others)
        return not all(_is_label(c.whole) for c in series) and (_is_quick(series) or not is_title)
    if top > LOW and sum(bool(_DASH.match(row.text)) for row in cue.rows) == 2:
        return off_centre < 0.15
    if top > LOWER_PART and _is_spoken_at_one_side(series, around):
        return True
    return off_centre < CENTRED and _is_spoken_higher_up(series, others)


def _is_quick(series: list[_Cue]) -> bool:
    """`series` is a cue, and then those that take turns with it."""
    start, *others = (cue.whole.start for cue in series)
    return len({round(other, 1) for other in others if abs(other - start) < _QUICK}) >= 3


def _is_spoken_at_one_side(series: list[_Cue], around: list[Line]) -> bool:
    """Page numbers, names and scores take turns there too, as do bullets and headlines."""
    line, wholes = series[0].whole, [cue.whole for cue in series]
    shown = [n for n in around if together(line, n)]
    beside = [n for n in shown if n.box[1] > LOWER_PART]
    crowd = sum(not placement.shares_margin(line, n) for n in beside)
    if _is_quick(series) and any(_length(x) > 10 and not _is_name_tag(x) for x in wholes):
        return crowd < 3
    above = [n for n in shown if n not in beside and abs(n.box[0] - line.box[0]) < 0.1]
    if series[0].rows[0].box[1] < LOWER_PART or len(above) > 1:
        return False  # The foot of a slide.
    said = sum(x.text.endswith(_STOPS) and _is_sentence(x) and _pace(x) > _SPOKEN for x in wholes)
    is_speech = said > max(len(series) / 4, 1)
    return (is_speech and not crowd) or (crowd < 3 and _alternates(line, beside))


def _is_spoken_higher_up(series: list[_Cue], others: list[_Cue]) -> bool:
    line, *turns = (cue.whole for cue in series)
    if series[0].rows[0].box[3] < HIGH and _reads_like_speech(line):
        # Cues move to the top while something else needs the foot of the picture.
        below = [other.whole for other in others if other.whole.box[1] > LOW]
        if any(are_set_alike(line, n) and same_ink(line, n) for n in below):
            return True
    # Title cards follow one another too, but do not begin in the middle of a sentence.
    runs_on = any(row.text[0].islower() for cue in series for row in cue.rows)
    is_speech = _is_quick(series) or (runs_on and _reads_like_speech(line))
    may_pause = len(turns) > 4 or 2 * sum(map(_is_name, turns)) < len(turns)
    return is_speech and any(
        abuts(line, n) or (may_pause and abuts(line, n, _BREATH)) for n in turns
    )


def _alternates(line: Line, beside: list[Line]) -> bool:
    """Whether it is one of karaoke's two rows, which stand left and right and change in turn."""
    return any(
        not in_step(line, n)
        and abs(centre(line) + centre(n) - 1) < 0.2 < abs(centre(line) - centre(n))
        and 0.8 < abs(n.box[3] - line.box[3]) / max(height(line), 1e-6) < 3
        and placement.are_sized_alike(line, n)
        and all(_is_sentence(x) and _may_be_cue(x) for x in (line, n))
        for n in beside
    )


def _lies_upon(cue: Line, title: Line) -> bool:
    """Whether much smaller text comes and goes on top of a row."""
    (left, above, right, below), (_, top, _, bottom) = title.box, cue.box
    upon = left < centre(cue) < right and top < below and bottom > above
    is_passing = together(cue, title) and not in_step(cue, title)
    return upon and is_passing and height(cue) < 0.55 * height(title)


def _is_name_caption(cue: _Cue) -> bool:
    """Its rows line up at one side, and so it is centred only by chance."""
    is_flush = not placement.shares_centre(cue.rows[0], cue.rows[-1])
    is_speech = cue.rows[0].text.endswith(":") or cue.whole.text.endswith(_STOPS)
    return is_flush and _is_name(cue.rows[0]) and not is_speech


def _is_over_cues(cue: _Cue, others: list[_Cue]) -> bool:
    """Whether subtitles come and go below it, and it is not a row of theirs."""
    line = cue.whole
    for other in others:
        below = other.whole
        is_under = below.box[1] > line.box[3] and abs(centre(below) - 0.5) < CENTRED
        if is_under and together(line, below) and abs(below.end - line.end) > passages.AT_ONCE:
            is_next_row = other.rows[0].box[1] - line.box[3] < 1.2 * height(line)
            is_theirs = is_next_row and _is_sentence(line) and are_set_alike(line, below)
            if not is_theirs and any(map(other.takes_turns, others)):
                return True
    return False


def _is_label(line: Line) -> bool:
    """Whether it is little but an address, a date or a number, which nobody says by itself."""
    digits, letters = (sum(map(kind, line.text)) for kind in (str.isdigit, str.isalpha))
    is_number = digits > letters and not line.text.endswith(_STOPS)
    return is_number or (len(line.text.split()) <= 2 and bool(_ADDRESS.search(line.text)))


def _is_name(line: Line) -> bool:
    """Whether it has a name's capitals, or a heading's, and no end of a sentence."""
    words = [word for word in line.text.split() if word[0].isalpha()]
    is_capitalized = 3 * sum(word[0].isupper() for word in words) >= 2 * len(words)
    is_cue = line.text.endswith(_STOPS) or _DASH.match(line.text) or _SOUND.match(line.text)
    return is_capitalized and not is_cue


def _is_name_tag(line: Line) -> bool:
    return _is_name(line) and sum(word[0].isalpha() for word in line.text.split()) <= 3


def _is_sentence(line: Line) -> bool:
    return _length(line) > 12 and not (_is_name(line) or _is_label(line))


def _length(line: Line) -> int:
    """In letters. A Chinese, Japanese or Korean character takes as long to say as two."""
    return len(line.text) + sum(map(is_cjk, line.text))


def _pace(line: Line) -> float:
    return _length(line) / (line.end - line.start)


def _reads_like_speech(line: Line) -> bool:
    """Whether it stays for about as long as it takes to say, and is no heading."""
    is_heading = line.text.isupper() and line.text[-1].isalnum()
    return _SLOWEST < _pace(line) < _FASTEST and not is_heading
