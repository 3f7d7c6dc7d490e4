"""Lecture notes in Markdown, with a section for each slide or screen."""

import hashlib
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import PurePath
from urllib.parse import quote

from vidtext.assembly.passages import AT_ONCE, height, joined
from vidtext.formats import markdown
from vidtext.formats.cues import cues_of, said_once
from vidtext.formats.markdown import escaped
from vidtext.formats.screens import Screen, screens_of
from vidtext.formats.subtitles import timestamp
from vidtext.results import Line
from vidtext.transcript import Transcript

_PICTURE_SIDE = 1280


def render(transcript: Transcript, folder: str | None = None) -> tuple[str, dict[str, bytes]]:
    """Return the notes and, if a `folder` beside them is named, its pictures by their names."""
    lines = [
        replace(line, text=f"{line.text} … {line.last_text}") if line.last_text else line
        for line in transcript.lines
        if line.text.strip() and not _is_page_number(line)
    ]
    running, standing = _split_running_text(lines)
    screens = screens_of(standing)
    everywhere = _take_furniture(screens)
    if not screens and (running or transcript.unread):
        start = transcript.source.start
        screens = [Screen(start, transcript.source.duration, start, [])]
    starts = [screen.start for screen in screens]

    def section_at(time: float) -> int:
        return max(bisect_right(starts, time + AT_ONCE) - 1, 0)

    said: list[list[str]] = [[] for _ in screens]
    for cue in said_once(cues_of(running)):
        said[section_at(cue.start)].append(cue.text)
    unread = Counter(section_at(region.start) for region in transcript.unread)
    pictures = _pictures(transcript, screens) if folder and transcript.media is not None else []

    parts = [f"# {escaped(PurePath(transcript.source.name).name)}"]
    parts += [
        f"**Incomplete from {_clock(problem.start)}:** {escaped(problem.reason)}"
        for problem in transcript.problems
    ]
    if everywhere:
        parts.append(f"On every screen: {escaped(' · '.join(everywhere))}")
    elif not screens:
        parts.append("The roles chosen hold no text." if transcript.left_out else "No text found.")
    aspect = transcript.source.width / max(transcript.source.height, 1)
    for index, screen in enumerate(screens):
        title, blocks = markdown.render(screen.lines, aspect) if screen.lines else ("", [])
        times = ", ".join(map(_clock, [screen.start, *screen.again]))
        heading = title or f"Screen {index + 1}"
        parts.append(f"## {heading} ({times})" if transcript.source.duration else f"## {heading}")
        if pictures:
            parts.append(f"![Screen {index + 1}]({quote(f'{folder}/{pictures[index][0]}')})")
        parts += blocks
        if said[index]:
            parts.append(f"> {escaped(joined(said[index]))}")
        if unread[index]:
            parts.append("*Some text here could not be read.*")
    return "\n\n".join(parts) + "\n", dict(pictures)


def _clock(seconds: float) -> str:
    return timestamp(seconds)[:-4].removeprefix("00:")


def _split_running_text(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """Subtitles and tickers change within a slide, and do not begin a section."""
    others = [line for line in lines if line.role != "subtitle"]
    spans = {(line.start, line.end) for line in others}
    by_end = defaultdict(list)
    for line in others:
        by_end[line.end].append(line)

    def is_flush_below(line: Line, other: Line) -> bool:
        left, _, _, bottom = other.box_at(other.end)
        return abs(line.box[0] - left) < 0.005 and abs(line.box[1] - bottom) < 2 * height(line)

    def is_running(line: Line) -> bool:
        if line.role == "scrolling":
            # A ticker goes sideways, and a page up or down.
            edges = zip(*(point.box for point in line.path), strict=True)
            travels = [max(edge) - min(edge) for edge in edges]
            return not travels or max(travels[::2]) > max(travels[1::2])
        if line.role != "subtitle" or 0.15 < line.box[1] < 0.6:
            return False
        # The last row of a slide or page may pass for a subtitle, but it goes with the rest.
        goes_on = any(is_flush_below(line, other) for other in by_end[line.end])
        return not goes_on and (line.start, line.end) not in spans

    return [x for x in lines if is_running(x)], [x for x in lines if not is_running(x)]


def _is_page_number(line: Line) -> bool:
    is_small_and_low = line.box[1] > 0.9 and height(line) < 0.04
    return (
        is_small_and_low and not line.path and bool(re.fullmatch(r"\d{1,3}( ?/ ?\d+)?", line.text))
    )


def _take_furniture(screens: list[Screen]) -> list[str]:
    """Remove from the screens the logos and footers that they all share, and return their text."""
    counts = Counter(text for screen in screens for text in {line.text for line in screen.lines})
    shared = {
        line.text: None
        for line in (screens[0].lines if len(screens) > 1 else [])
        if counts[line.text] == len(screens)
        and (line.role == "watermark" or (len(screens) > 2 and not 0.06 < line.box[3] < 0.9))
    }
    for screen in screens:
        screen.lines = [line for line in screen.lines if line.text not in shared]
    screens[:] = [screen for screen in screens if screen.lines]
    return list(shared)


def _pictures(transcript: Transcript, screens: list[Screen]) -> list[tuple[str, bytes]]:
    from vidtext.formats.pictures import Footage, jpeg  # It loads the decoder.

    footage, moments = Footage(transcript), sorted(screen.moment for screen in screens)
    taken = {
        moment: jpeg(footage.picture(frame, _PICTURE_SIDE))
        for moment, frame in zip(moments, footage.frames_at(moments), strict=True)
    }
    pictures = [taken[screen.moment] for screen in screens]
    # Named by their content, new pictures never replace those of other notes.
    return [
        (f"screen-{number:03}-{hashlib.sha256(data).hexdigest()[:8]}.jpg", data)
        for number, data in enumerate(pictures, 1)
    ]
