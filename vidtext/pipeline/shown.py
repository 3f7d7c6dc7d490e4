"""The event by which a policy sees pictures: for QR codes, classifiers and evidence."""

from dataclasses import dataclass, field

from vidtext.detection.find import FoundWord
from vidtext.media.frame import Frame
from vidtext.recognition.read import Reading
from vidtext.recognition.recognize import Recognizer
from vidtext.results import Draft


@dataclass(frozen=True)
class Shown(Draft):
    """A frame that is about to be read. Like any draft, it never reaches a caller."""

    frame: Frame = field(kw_only=True)


@dataclass(frozen=True, kw_only=True)
class Searched(Shown):
    """What was found and read in a frame, with the means to read it again."""

    words: list[FoundWord]
    readings: list[Reading]
    recognizer: Recognizer
