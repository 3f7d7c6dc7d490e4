"""The entry point for Python programs."""

import os
import threading
from collections.abc import Collection, Generator, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from PIL import Image

from vidtext.detection.detect import Detector
from vidtext.detection.find import WordFinder
from vidtext.errors import OptionError
from vidtext.inference import hub
from vidtext.inference.networks import SHIPPED, Models
from vidtext.machine import cores
from vidtext.media import pacing
from vidtext.media.arrays import as_rgb, at_rate
from vidtext.media.container import Media
from vidtext.media.file import FileSource
from vidtext.media.inputs import Input, as_source, is_media
from vidtext.media.source import Source
from vidtext.media.stream import Stream, is_stream_url
from vidtext.moderation.checks import with_findings, without_drafts
from vidtext.moderation.policy import Policy
from vidtext.moderation.report import Report
from vidtext.moderation.scan import Scan
from vidtext.options import Options
from vidtext.pipeline.chunks import ChunkedRun, chunks_of
from vidtext.pipeline.live import live_events
from vidtext.pipeline.loop import Stages
from vidtext.pipeline.run import Progress, Run
from vidtext.recognition.crops import recognize_crops
from vidtext.recognition.recognize import OwnRecognizer, Recognizer
from vidtext.recognition.second_reader import PaddleModel, SecondReader
from vidtext.redaction.redact import Redaction, Redactor
from vidtext.results import Event, Recognition, Role
from vidtext.selection.gate import LearnedGate
from vidtext.selection.select import LearnedSelector
from vidtext.text.languages import script_for, symbols_for
from vidtext.text.scripts import Script
from vidtext.tracking.verdict import Judge
from vidtext.transcript import Transcript

PathName = str | os.PathLike[str]


@dataclass(frozen=True)
class Extractor:
    """Reads text from videos and images. It is reusable, picklable and safe to share by threads.

    threads: how many cores to use; by default, all. The result does not depend on it.
    language: codes such as "ru" or "en,ar". They narrow the alphabet; none is needed.
    models: a folder written by `python -m models.export`.
    second_reader: a PP-OCR recognition model for the words that vidtext doubts: "ppocr", a Hugging
        Face id, or a path.
    recognizer: such a model, to read every row in place of vidtext's.
    """

    threads: int | None = None
    language: str | None = None
    models: PathName | None = None
    recognizer: PathName | None = None
    second_reader: PathName | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise OptionError(f"threads must be at least 1, not {self.threads}")
        if self.recognizer and self.second_reader:
            raise OptionError("give a recognizer or a second reader, not both")
        if self.language and self._other_model:
            raise OptionError(
                "a language narrows vidtext's own recognizer, and cannot go with another"
            )
        symbols_for(self._languages)

    def __reduce__(self) -> tuple[Any, ...]:
        # The settings alone: loaded models cannot be pickled.
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def load(self) -> None:
        """Load the models now, not on first use."""
        self.stages  # noqa: B018

    def extract(
        self,
        source: Input,
        options: Options | None = None,
        *,
        fps: float | None = None,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Transcript:
        """Read a whole input. Setting `stop` ends early, with what was read, marked incomplete.

        With `fps`, the source is RGB frames without times, such as a THWC array or tensor.
        """
        options = options or Options()
        source = source if fps is None else at_rate(source, fps)
        run: Run | ChunkedRun
        if is_media(source) and len((chunks := chunks_of(source, options))[0]) > 1:
            run = ChunkedRun(self, source, *chunks, self.threads or cores(), progress, stop)
        else:
            run = self.start(as_source(source, options), options, progress, stop)
        transcript = run.transcript(self.version)
        if isinstance(source, str | os.PathLike) and os.path.isfile(source):
            return replace(transcript, media=Path(source).absolute())
        return transcript

    def watch(
        self,
        source: Input | Stream,
        options: Options | None = None,
        *,
        policy: Policy | None = None,
        evidence: PathName | None = None,
        stop: threading.Event | None = None,
    ) -> Generator[Event]:
        """Yield events as they happen. A string that is a stream's address opens it."""
        options = options or Options()
        if isinstance(source, str) and is_stream_url(source):
            source = Stream(source)
        if isinstance(source, Stream):
            events = live_events(source, self.stages, options, stop)
        else:
            events = self.start(
                as_source(source, options), options, stop=stop, interim=True
            ).events()
        if not policy:
            return without_drafts(events)
        return with_findings(events, policy, options.region, Path(evidence) if evidence else None)

    def scan(
        self,
        source: Input,
        policy: Policy,
        options: Options | None = None,
        *,
        first: bool = False,
        evidence: PathName | None = None,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Report:
        """Check an input against a policy, with the parts of a file that players do not show.

        first: stop at the first finding. evidence: a folder for a picture of each finding.
        """
        options, folder = options or Options(), Path(evidence) if evidence else None
        scan = Scan(self.start, self.version, policy, options, first, folder, progress, stop)
        return scan.of(source)

    def redact(
        self,
        source: Media,
        out: PathName,
        options: Options | None = None,
        *,
        roles: Collection[Role] | None = None,
        policy: Policy | None = None,
        keep_unread: bool = False,
        mask: bool = False,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Redaction:
        """Write a copy with black boxes over all text, or over some roles and a policy's findings.

        keep_unread: leave text that could not be read. mask: write the boxes alone, white on black.
        """
        options, threads = options or Options(), self.threads or cores()
        read = partial(self.scan, policy=policy) if policy else self.extract
        reader = partial(read, options=options, stop=stop)
        redactor = Redactor(
            reader, options.limits, roles, keep_unread, mask, threads, progress, stop
        )
        return redactor.write(source, Path(out))

    def recognize(self, crops: Iterable[Any]) -> list[Recognition]:
        """Read RGB arrays that each hold one word or row."""
        images = [
            Image.fromarray(as_rgb(crop, f"crop {index}")) for index, crop in enumerate(crops)
        ]
        return recognize_crops(self.stages.recognizer, images, self.stages.script or Script.LATIN)

    def start(
        self,
        source: Source,
        options: Options,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
        interim: bool = False,
    ) -> Run:
        # A caller's iterator stays in the caller's thread, and may be live.
        paced = pacing.on_demand
        if isinstance(source, FileSource):
            paced = pacing.in_a_thread if (self.threads or cores()) > 1 else pacing.in_bursts
        return Run(source, self.stages, options, paced, progress, stop, interim)

    @property
    def version(self) -> str:
        """Names the weights and settings that results depend on."""
        other = hub.model_name(self._other_model) if self._other_model else ""
        other = f"second:{other}" if self.second_reader else other
        return "+".join(filter(None, [self._models.version, other, *self._languages]))

    @cached_property
    def stages(self) -> Stages:
        models, languages = self._models, self._languages
        recognizer: Recognizer = OwnRecognizer(
            models, symbols_for(languages) if languages else None
        )
        if self._other_model:
            other = PaddleModel(hub.find_model(self._other_model))
            recognizer = SecondReader(recognizer, other, always=bool(self.recognizer))
        return Stages(
            selector=LearnedSelector(models.selector, models.thresholds.selector),
            finder=WordFinder(LearnedGate(models.gate, models.thresholds.gate), Detector(models)),
            recognizer=recognizer,
            judge=Judge(models.verdict),
            script=script_for(languages),
        )

    @cached_property
    def _models(self) -> Models:
        return Models.load(Path(self.models)) if self.models else _shipped_models()

    @property
    def _other_model(self) -> PathName | None:
        return self.recognizer or self.second_reader

    @property
    def _languages(self) -> Sequence[str]:
        return (self.language or "").lower().replace(",", " ").replace("+", " ").split()


@lru_cache(maxsize=1)
def _shipped_models() -> Models:
    return Models.load(SHIPPED)


def extract(
    source: Input, options: Options | None = None, *, fps: float | None = None
) -> Transcript:
    """Read the text of a video or image: a path, bytes, a binary file or (seconds, RGB) pairs."""
    return Extractor().extract(source, options, fps=fps)
