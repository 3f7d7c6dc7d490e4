"""Turns the text shown in a video into a timestamped transcript."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from vidtext.errors import (
    InputError,
    LibraryError,
    LimitError,
    ModelError,
    OptionError,
    OutputError,
    StreamError,
    VidtextError,
)
from vidtext.options import Limits, Options
from vidtext.results import Doubt, Event, Finding, Line, Problem, Recognition, Unread, Word

if TYPE_CHECKING:
    from vidtext.extractor import Extractor, extract
    from vidtext.library.fleet import Fleet
    from vidtext.library.library import Library
    from vidtext.media.stream import Stream
    from vidtext.moderation.policy import Policy
    from vidtext.moderation.report import Report
    from vidtext.moderation.term_files import read_terms
    from vidtext.moderation.terms import Term
    from vidtext.moderation.text_classifier import TextClassifier
    from vidtext.transcript import Transcript

__version__ = "0.1.0"

# onnxruntime reads this as it loads, and otherwise records and sends usage data.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that `vidtext --help` and `vidtext search` load no decoder or model.
_HOMES = {
    "Extractor": "extractor",
    "extract": "extractor",
    "Fleet": "library.fleet",
    "Library": "library.library",
    "Policy": "moderation.policy",
    "read_terms": "moderation.term_files",
    "TextClassifier": "moderation.text_classifier",
    "Term": "moderation.terms",
    "Report": "moderation.report",
    "Stream": "media.stream",
    "Transcript": "transcript",
}

__all__ = [
    "Doubt",
    "Event",
    "Extractor",
    "Finding",
    "Fleet",
    "InputError",
    "Library",
    "LibraryError",
    "LimitError",
    "Limits",
    "Line",
    "ModelError",
    "OptionError",
    "Options",
    "OutputError",
    "Policy",
    "Problem",
    "Recognition",
    "Report",
    "Stream",
    "StreamError",
    "Term",
    "TextClassifier",
    "Transcript",
    "Unread",
    "VidtextError",
    "Word",
    "extract",
    "read_terms",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vidtext' has no attribute {name!r}")
    return getattr(import_module(f"vidtext.{_HOMES[name]}"), name)
