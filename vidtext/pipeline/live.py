"""Drives a live stream through the pipeline, and stamps its events with wall-clock times."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

from vidtext.media.live.reader import Outage, StreamReader
from vidtext.media.stream import Stream
from vidtext.options import Options
from vidtext.pipeline.loop import Pipeline, Stages
from vidtext.pipeline.shown import Shown
from vidtext.results import Event, Problem

_POLL = 0.1  # Seconds between looks at the stop flag.
_DAMAGE_REPORTS_APART = 1.0


def live_events(
    stream: Stream, stages: Stages, options: Options, stop: threading.Event | None
) -> Generator[Event]:
    """Times within the events count from when this began; `Event.time` is since the epoch."""
    with closing(StreamReader(stream, options)) as reader:
        pipeline = Pipeline(stages, options, interim=True)
        for event in _events(reader, pipeline, stop or threading.Event()):
            yield replace(event, time=reader.began + _moment(event))


def _events(reader: StreamReader, pipeline: Pipeline, stop: threading.Event) -> Iterator[Event]:
    damage: Problem | None = None
    while not (stop.is_set() or reader.finished):
        item = reader.take(_POLL)
        if isinstance(item, Problem) and item.reason == "damaged data":
            damage = replace(item, start=damage.start) if damage else item
        elif isinstance(item, Outage):
            yield from pipeline.flush()
            yield Event("gap", gap=Problem(item.reason, item.start))
        elif isinstance(item, Problem):
            yield Event("gap", gap=item)
        elif item:
            yield Shown("appeared", frame=item)
            yield from pipeline.feed(item)
        if damage and reader.now() - damage.start > _DAMAGE_REPORTS_APART:
            yield Event("gap", gap=damage)
            damage = None
    yield from pipeline.flush()
    if damage:
        yield Event("gap", gap=damage)


def _moment(event: Event) -> float:
    if isinstance(event, Shown):
        return event.frame.time
    if event.kind == "ended" and event.line:
        return event.line.end
    subject = event.line or event.unread or event.gap
    return subject.start if subject else 0.0
