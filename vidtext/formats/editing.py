"""The edits that can be asked of subtitles: one row or script of two, and whole sentences."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median, mode

from vidtext.assembly.passages import height, joined, needs_no_space
from vidtext.errors import OptionError
from vidtext.formats.cues import NEW_SPEAKER, Cue, cues_of, said_once
from vidtext.results import Line

ROWS = ("top", "bottom")
# By the first word of their letters' names in Unicode.
_SCRIPT_NAMES = {
    **{name: name.lower() for name in "LATIN CYRILLIC GREEK ARABIC HEBREW DEVANAGARI THAI".split()},
    "CJK": "chinese",
    "HIRAGANA": "japanese",
    "KATAKANA": "japanese",
    "HANGUL": "korean",
}
SCRIPTS = tuple(dict.fromkeys(_SCRIPT_NAMES.values()))

# The usual limits of subtitle style guides: two rows of 42 columns, for up to 7 seconds.
_ROW_COLUMNS, _LONGEST_CUE = 42, 7.0
_LONGEST_PAUSE = 0.8
_SENTENCE_END = re.compile(
    r"""(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)[.!?…。！？؟।♪♫]["'”’»」』)]*$"""
)
_NEVER_FIRST = "、。，！？：；）」』ー々ゃゅょっャュョッ"


@dataclass(frozen=True)
class Edits:
    sentences: bool = False
    row: str | None = None
    script: str | None = None

    def __post_init__(self) -> None:
        for name, value, known in (("row", self.row, ROWS), ("script", self.script, SCRIPTS)):
            if value is not None and value not in known:
                raise OptionError(f"unknown {name} {value!r}; choose from {', '.join(known)}")

    def cues(self, lines: Iterable[Line]) -> list[Cue]:
        cues = cues_of(lines)
        if self.script:
            cues = [replace(cue, rows=_in_script(cue.rows, self.script)) for cue in cues]
        if self.row:
            cues = [replace(cue, rows=_from_edge(cue.rows, self.row == "top")) for cue in cues]
        cues = [cue for cue in cues if cue.rows]
        cues = cues if self == NO_EDITS else said_once(cues)
        return _sentences(cues) if self.sentences else cues


NO_EDITS = Edits()


def columns(text: str) -> int:
    """Return the width of text, where a Chinese character takes two and a mark none."""
    return sum(
        0
        if unicodedata.category(char) == "Mn"
        else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def _script(text: str) -> str | None:
    names = (unicodedata.name(char, " ?").split()[0] for char in text if char.isalpha())
    letters = Counter(_SCRIPT_NAMES[name] for name in names if name in _SCRIPT_NAMES)
    if letters["japanese"]:
        letters["japanese"] += letters.pop("chinese", 0)
    # Rows in any script borrow Latin names, and a Chinese character says as much as four letters.
    letters["latin"] = (letters["latin"] + 3) // 4
    return max(letters, key=letters.__getitem__) if letters.total() else None


def _in_script(rows: tuple[Line, ...], wanted: str) -> tuple[Line, ...]:
    scripts = [_script(row.text) for row in rows]
    # Japanese may be all in Chinese characters, and a row such as "1984" is in any script.
    for script in (wanted, *(["chinese"] if wanted == "japanese" else []), None):
        kept = [row for row, found in zip(rows, scripts, strict=True) if found == script]
        if kept:
            return tuple({row.text: row for row in kept}.values())
    return ()


def _from_edge(rows: tuple[Line, ...], top: bool) -> tuple[Line, ...]:
    """Return the top or bottom row, with those that it wraps onto if scripts tell them apart."""
    halves = [tuple(half) for _, half in groupby(rows, lambda row: _script(row.text))]
    if len(halves) == 2:
        return halves[0] if top else halves[1]
    return rows[:1] if top else rows[-1:]


def _sentences(cues: list[Cue]) -> list[Cue]:
    merged = [
        _merged(run)
        for at_top in (False, True)
        for run in _runs([cue for cue in cues if cue.is_at_top == at_top])
    ]
    return sorted(merged, key=lambda cue: cue.start)


def _runs(cues: list[Cue]) -> Iterator[list[Cue]]:
    run: list[Cue] = []
    for cue in cues:
        if run and not _goes_on(run, cue):
            yield run
            run = []
        run.append(cue)
    if run:
        yield run


def _goes_on(run: list[Cue], cue: Cue) -> bool:
    pause = cue.start - run[-1].end
    if abs(pause) < 0.2 and _grows_into(run[-1].text, cue.text):
        return True  # Whatever the limits, since a break here would say the first words twice.
    return (
        -0.2 < pause < _LONGEST_PAUSE
        and cue.end - run[0].start <= _LONGEST_CUE
        and not _SENTENCE_END.search(run[-1].text)
        and not NEW_SPEAKER.match(cue.text)
        and columns(joined(_texts([*run, cue]))) <= 2 * _ROW_COLUMNS - 4
    )


def _grows_into(text: str, following: str) -> bool:
    return following != text and joined([text, following[len(text) :].strip()]) == following


def _texts(run: list[Cue]) -> list[str]:
    """Captions that grow, as "we", "we are", "we are here", count in their last state."""
    texts = [*(cue.text for cue in run), ""]
    return [text for text, following in pairwise(texts) if not _grows_into(text, following)]


def _merged(run: list[Cue]) -> Cue:
    if len(run) == 1:
        return run[0]
    rows = [row for cue in run for row in cue.rows]
    size, bottom = median(map(height, rows)), median(cue.box[3] for cue in run)
    half = max(row.box[2] - row.box[0] for row in rows) / 2
    model = replace(
        rows[0],
        box=(0.5 - half, bottom - size, 0.5 + half, bottom),
        path=(),
        angle=0.0,
        italic=mode(row.italic for row in rows),
        colour=mode(row.colour for row in rows),
    )
    texts = _wrapped(_texts(run))
    return Cue(run[0].start, run[-1].end, tuple(replace(model, text=text) for text in texts))


def _wrapped(texts: list[str]) -> list[str]:
    """Break into two even rows: at a space, between captions, or between wide characters."""
    text = joined(texts)
    if columns(text) <= _ROW_COLUMNS:
        return [text]
    joints = {len(joined(texts[:count])) for count in range(1, len(texts))}
    breaks = [
        at
        for at in range(1, len(text))
        if text[at] not in _NEVER_FIRST
        and (
            text[at] == " "
            or at in joints
            or (needs_no_space(text[at]) and columns(text[at - 1 : at + 1]) == 4)
        )
    ]
    if not breaks:
        return [text]
    at = min(breaks, key=lambda at: abs(columns(text[:at]) - columns(text[at:])))
    return [text[:at].strip(), text[at:].strip()]
