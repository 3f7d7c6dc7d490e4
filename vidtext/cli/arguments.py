"""The options that several commands share."""

import argparse
import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import vidtext
from vidtext.options import Limits, Options

if TYPE_CHECKING:
    from vidtext.extractor import Extractor

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_command(
    commands: Commands, name: str, summary: str, run: object
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
    )
    parser.set_defaults(run=run)
    return parser


def seconds(text: str) -> float:
    if not re.fullmatch(r"(\d+:){0,2}(\d+[.,]?\d*|\.\d+)s?", text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90, 1:30 or 0:01:30.5")
    parts = text.strip().removesuffix("s").replace(",", ".").split(":")
    return float(sum(float(part) * 60**place for place, part in enumerate(reversed(parts))))


def region(text: str) -> tuple[float, ...]:
    edges = tuple(map(float, text.replace(",", " ").split()))
    if len(edges) != 4:
        raise argparse.ArgumentTypeError("give left,top,right,bottom, such as 0,0.7,1,1")
    return edges


def path(text: str) -> Path:
    """A shell leaves the ~ of `--out=~/a.srt` as it is."""
    return Path(os.path.expanduser(text))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models").add_argument
    add("--threads", type=positive, metavar="N", help="cores to use (default: all)")
    add("--language", metavar="CODES", help="narrow the alphabet, such as ru or en,ar")
    add("--models", type=path, metavar="DIR", help="a folder of your own fine-tuned models")
    add(
        "--second-reader",
        metavar="MODEL",
        help="a PP-OCR model for doubtful words: ppocr, a Hugging Face id or a path",
    )
    add("--recognizer", metavar="MODEL", help="such a model, for every row")


def add_reading_options(parser: argparse.ArgumentParser, of_files: bool = True) -> None:
    add, limits = parser.add_argument_group("what to read").add_argument, Limits()
    parser.set_defaults(start=0.0, end=math.inf, max_duration=limits.duration, deadline=None)
    add(
        "--region",
        type=region,
        default=(0, 0, 1, 1),
        metavar="L,T,R,B",
        help="read this part, in fractions of the picture",
    )
    add(
        "--min-confidence",
        type=float,
        default=0.0,
        metavar="P",
        help="report lines below this as unread",
    )
    add(
        "--max-pixels",
        type=positive,
        default=limits.pixels,
        metavar="N",
        help="refuse larger frames (default: %(default)s)",
    )
    add(
        "--max-words",
        type=positive,
        default=limits.words_per_frame,
        metavar="N",
        help="per frame (default: %(default)s)",
    )
    if of_files:
        add("--start", type=seconds, default=0.0, metavar="TIME", help="such as 90 or 1:30")
        add("--end", type=seconds, default=math.inf, metavar="TIME")
        add(
            "--max-duration",
            type=seconds,
            default=limits.duration,
            metavar="TIME",
            help="refuse longer videos (default: 48:00:00)",
        )
        add(
            "--deadline",
            type=seconds,
            metavar="TIME",
            help="give up on a file after this long, as incomplete",
        )
    add_model_options(parser)


def reading_options(given: argparse.Namespace) -> Options:
    limits = Limits(given.max_pixels, given.max_duration, given.max_words, given.deadline)
    return Options(given.start, given.end, given.region, given.min_confidence, limits)


def extractor_for(given: argparse.Namespace, threads: int | None = None) -> Extractor:
    return vidtext.Extractor(
        threads or given.threads,
        given.language,
        given.models,
        given.recognizer,
        given.second_reader,
    )
