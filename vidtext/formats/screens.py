"""Divides a video into screens: a slide with all its builds, or a page however far it scrolls."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from vidtext.assembly.passages import are_level, height
from vidtext.results import Line

_TRANSITION = 0.7  # Seconds in which one slide dissolves into the next.
_MOST_LOST = 0.25  # Of the text's area: when more has gone, the screen is another.
_GLIMPSE = 0.4  # Seconds. A fast scroll blurs the rows, so that few are read, and not for long.
_ALIKE = 80  # Of 100: two readings of one row, or a row before and after an edit.
_CELLS = 8  # Among this many rows, a number that takes another's place is an edit in a table.
_MOST_EDITS = 3  # At once.
_BANDS = 40  # In the picture's height, for finding rows by their place.

_Look = dict[int, Line]


@dataclass
class Screen:
    start: float
    end: float
    moment: float  # When it shows most.
    lines: list[Line]  # Their boxes are on the whole page, which may reach beyond the picture.
    again: list[float] = field(default_factory=list)  # When it comes back.


@dataclass(eq=False)
class _Row:
    line: Line  # Placed on the page.
    seen: Line  # Placed in the picture, as it was last seen.
    is_fixed: bool = False  # It stood still while others scrolled.


def screens_of(lines: Iterable[Line]) -> list[Screen]:
    pages: list[_Page] = []
    glimpses: list[tuple[float, _Look]] = []

    def add(time: float, look: _Look) -> None:
        if not (pages and pages[-1].take(time, look)):
            pages.append(_Page(time, look, pages[-1].time if pages else -1))

    for time, look in _looks(lines):
        if pages and pages[-1].take(time, look):
            # The page is back, so the glimpses in between were of it, badly read.
            glimpses = [glimpse for glimpse in glimpses if not pages[-1].resembles(glimpse[1])]
        elif pages and any(line.end - line.start < _GLIMPSE for line in look.values()):
            glimpses.append((time, look))
        else:
            for glimpse in [*glimpses, (time, look)]:
                add(*glimpse)
            glimpses = []
    for glimpse in glimpses:
        add(*glimpse)
    return _without_repeats(sorted((page.screen() for page in pages), key=lambda s: s.start))


def _looks(lines: Iterable[Line]) -> Iterator[tuple[float, _Look]]:
    """Yield the fewest moments that show every line once it has settled, and the lines then."""
    waiting = sorted(enumerate(lines), key=lambda pair: -pair[1].start)
    due = sorted((x.start + min(_TRANSITION, (x.end - x.start) / 2), key) for key, x in waiting)
    showing: _Look = {}
    seen: set[int] = set()
    for time, due_key in due:
        if due_key in seen:
            continue
        while waiting and waiting[-1][1].start <= time:
            showing.update([waiting.pop()])
        showing = {key: x for key, x in showing.items() if time < x.end or time == x.start}
        look = _without_next_slide(showing, time, due_key)
        look = {key: x for key, x in look.items() if key == due_key or not _is_flying_in(x, time)}
        seen.update(look)
        yield time, {key: _uncut_at(x, time) if x.path else x for key, x in look.items()}


def _is_flying_in(line: Line, time: float) -> bool:
    is_young = time < line.start + min(_TRANSITION, (line.end - line.start) / 2)
    return is_young and bool(line.path) and line.role != "scrolling"


def _uncut_at(line: Line, time: float) -> Line:
    """Place a moving row, at its full height even where the picture's edge cuts it."""
    left, top, right, bottom = line.box_at(time)
    full = max(point.box[3] - point.box[1] for point in line.path)
    if bottom > 0.995:
        bottom = top + full
    elif top < 0.005:
        top = bottom - full
    return replace(line, box=(left, top, right, bottom))


def _without_next_slide(look: _Look, time: float, kept: int) -> _Look:
    """In a dissolve, two slides show at once. The second gets a look of its own, later."""
    settled = [x for x in look.values() if x.start <= time - _TRANSITION]
    leaving = [x for x in settled if x.end < time + _TRANSITION and not x.path]
    if len(leaving) <= _MOST_LOST * len(settled):
        return look
    return {
        key: x
        for key, x in look.items()
        if key == kept or x.start <= time - _TRANSITION or x.end <= time + _TRANSITION
    }


class _Page:
    def __init__(self, time: float, look: _Look, after: float) -> None:
        self.start = min((x.start for x in look.values() if x.start > after), default=time)
        self.time = self._moment = self._end = time
        self._rows: list[_Row] = []
        self._by_text: dict[str, list[_Row]] = defaultdict(list)
        self._by_band: dict[int, list[_Row]] = defaultdict(list)
        self._showing: dict[int, _Row] = {}
        self._lost: set[_Row] = set()
        self._offset = self._least_offset = self._most_offset = self._most_area = 0.0
        self.take(time, look)

    def take(self, time: float, look: _Look) -> bool:
        """Add what a look shows, unless it is of another screen."""
        # A row that is still up is not its twin in a table, which has scrolled into its place.
        held = {row: key for key, row in self._showing.items() if key in look}
        stayed = {key: row for key, line in look.items() if (row := self._stayed(key, line))}
        stayed = {key: row for key, row in stayed.items() if held.get(row, key) == key}
        others = {key: line for key, line in look.items() if key not in stayed}
        offset = self._offset_of(others)
        scrolled = offset != self._offset
        found = stayed | {
            key: row
            for key, line in others.items()
            if (row := self._showing.get(key) or self._row_for(_moved(line, offset), scrolled))
        }
        gone = set(self._showing.values())
        if scrolled:  # Rows beyond the pane's edges are not lost.
            tops = [line.box[1] + offset for line in others.values()]
            gone = {row for row in gone if min(tops) <= row.line.box[1] <= max(tops)}
        lost = (self._lost | gone) - set(found.values())
        # A row that says something else counts as gone, however much of it stays.
        reworded = {row for k, row in found.items() if not scrolled and _rewords(look[k], row.line)}
        kept_area, lost_area = _area(set(found.values()) - reworded), _area(lost | reworded)
        edits = [look[key].text != row.line.text for key, row in found.items() if not scrolled]
        if sum(edits) > _MOST_EDITS and any(_are_numbers(row.line.text) for row in reworded):
            return False  # Another table, with the same headings.
        most_lost = 0.5 if scrolled else _MOST_LOST
        if lost_area > most_lost * (lost_area + kept_area) or self._has_new_title(lost):
            return False

        for key, line in look.items():
            row = found[key] = found.get(key) or self._add(_moved(line, offset))
            row.seen, row.is_fixed = line, key in stayed and (scrolled or row.is_fixed)
            # An edit counts, but not a worse reading of a row that has only moved.
            is_edit = not scrolled and line.end - line.start > _GLIMPSE
            if line.text != row.line.text and (is_edit or _worth(line) > _worth(row.line)):
                row.line = _moved(line, row.line.box[1] - line.box[1])
                self._by_text[line.text].append(row)
        self.time, self._showing, self._offset = time, found, offset
        self._lost = set() if scrolled else lost
        self._least_offset = min(self._least_offset, offset)
        self._most_offset = max(self._most_offset, offset)
        self._end = max(line.end for line in look.values())
        if (area := _area(found.values())) >= self._most_area and not offset:
            self._most_area = area
            self._moment = min(time + 1, (time + min(line.end for line in look.values())) / 2)
        return True

    def resembles(self, look: _Look) -> bool:
        recent = [row.line.text for row in self._rows[-200:]]
        return all(
            any(fuzz.partial_ratio(line.text, text) > 60 for text in recent)
            for line in look.values()
        )

    def screen(self) -> Screen:
        """A fixed header goes before all that scrolled, and a footer after."""
        lines = [
            _moved(row.seen, self._least_offset if row.seen.box[1] < 0.8 else self._most_offset)
            if row.is_fixed
            else row.line
            for row in self._rows
            if row.is_fixed or not self._is_misreading(row)
        ]
        return Screen(self.start, self._end, self._moment, lines)

    def _known(self, key: int, line: Line) -> list[_Row]:
        return [self._showing[key]] if key in self._showing else self._by_text[line.text][-3:]

    def _stayed(self, key: int, line: Line) -> _Row | None:
        """Return the row that stood in the same place at the last look, with the same text."""
        rows = (row for row in self._known(key, line) if row.seen.end >= self.time)
        return next((row for row in rows if _in_one_place(row.seen, line, 0.2)), None)

    def _offset_of(self, lines: _Look) -> float:
        """Return how far the page has scrolled: where most of these lines fall on known rows."""
        votes = sorted(
            row.line.box[1] - line.box[1]
            for key, line in lines.items()
            for row in self._known(key, line)
            if len(line.text) > 3 and abs(row.line.box[0] - line.box[0]) < 0.02
        )
        reach = 0.4 * min(map(height, lines.values()), default=0)
        tried = votes[:: len(votes) // 30 + 1]
        best = max(
            ([v for v in votes if abs(v - at) <= reach] for at in tried), key=len, default=[]
        )
        offset = best[len(best) // 2] if len(best) > 1 else self._offset
        return offset if abs(offset - self._offset) > 0.5 * reach else self._offset

    def _near(self, line: Line, rows: float) -> Iterator[_Row]:
        first, last = (
            round((line.box[1] + side * rows * height(line)) * _BANDS) for side in (-1, 1)
        )
        return (row for band in range(first, last + 1) for row in self._by_band.get(band, ()))

    def _row_for(self, line: Line, scrolled: bool) -> _Row | None:
        """Return the row of which a line on the page is another reading, or a later state."""
        for row in self._near(line, 0.6):
            is_edited_cell = len(self._rows) >= _CELLS and _are_numbers(row.line.text, line.text)
            is_same = (is_edited_cell and not scrolled) or _are_alike(row.line.text, line.text)
            if is_same and _in_one_place(row.line, line, 0.6):
                return row
        # The place of a row in quick motion is less sure than its text.
        near = self._near(line, 3) if scrolled and len(line.text) > 12 else ()
        return next((row for row in near if row.line.text == line.text and line.path), None)

    def _add(self, line: Line) -> _Row:
        self._rows.append(row := _Row(line, line))
        self._by_text[line.text].append(row)
        self._by_band[round(line.box[1] * _BANDS)].append(row)
        return row

    def _has_new_title(self, lost: set[_Row]) -> bool:
        rows = sorted(self._showing.values(), key=lambda row: -height(row.line))
        stands_out = len(rows) > 1 and height(rows[0].line) > 1.2 * height(rows[1].line)
        return stands_out and rows[0] in lost and rows[0].seen.box[1] < 0.3

    def _is_misreading(self, row: _Row) -> bool:
        """On a page that scrolls, two rows in one place are one row, read twice."""
        return self._least_offset < self._most_offset and any(
            not other.is_fixed
            and _in_one_place(other.line, row.line, 0.6)
            and _worth(other.line) > _worth(row.line)
            and fuzz.partial_ratio(other.line.text, row.line.text) > 60
            for other in self._near(row.line, 0.6)
        )


def _are_alike(first: str, second: str) -> bool:
    """A row with other numbers is news, however much of it stays."""
    if first.startswith(second) or second.startswith(first):
        return True
    same_numbers = re.findall(r"\d+", first) == re.findall(r"\d+", second)
    return same_numbers and fuzz.ratio(first, second) >= _ALIKE


def _are_numbers(*texts: str) -> bool:
    return all(re.fullmatch(r"\W*\d[\d\W]*", text) for text in texts)


def _rewords(new: Line, old: Line) -> bool:
    """Whether a row has lost more letters than a misreading would. Typing only adds some."""
    if new.text == old.text or any(x.path or x.end - x.start <= _GLIMPSE for x in (new, old)):
        return False
    before, after = (re.sub(r"[\W_]", "", x.text.casefold()) for x in (old, new))
    return len(before) - LCSseq.similarity(before, after) > 1


def _worth(line: Line) -> float:
    return len(line.text) * line.confidence**2


def _in_one_place(first: Line, second: Line, rows: float) -> bool:
    beside = min(first.box[2], second.box[2]) > max(first.box[0], second.box[0])
    shift = min(abs(first.box[1] - second.box[1]), abs(first.box[3] - second.box[3]))
    return beside and are_level(first, second) and shift < rows * height(second)


def _moved(line: Line, down: float) -> Line:
    left, top, right, bottom = line.box
    return replace(line, box=(left, top + down, right, bottom + down)) if down else line


def _area(rows: Iterable[_Row]) -> float:
    return sum((row.line.box[2] - row.line.box[0]) * height(row.line) for row in rows)


def _without_repeats(screens: list[Screen]) -> list[Screen]:
    """A screen that shows only what an earlier one did is that one again."""
    kept: list[Screen] = []
    holding: dict[str, set[int]] = defaultdict(set)
    for screen in screens:
        texts = {line.text for line in screen.lines}
        holders = set.intersection(*sorted((holding[text] for text in texts), key=len))
        # An agenda holds the titles of later slides, but in other places.
        same = (i for i in sorted(holders) if len(texts) > 3 or _shows(kept[i], screen.lines[0]))
        if (index := next(same, None)) is None:
            for text in texts:
                holding[text].add(len(kept))
            kept.append(screen)
        elif kept[index] is not kept[-1]:
            kept[index].again.append(screen.start)
    return kept


def _shows(screen: Screen, line: Line) -> bool:
    return any(x.text == line.text and _in_one_place(x, line, 0.6) for x in screen.lines)
