"""Reads crops that a caller has cut out, each one word or row."""

from statistics import fmean

from PIL import Image

from vidtext.recognition.ctc import in_logical_order, words_of
from vidtext.recognition.read import SURE
from vidtext.recognition.recognize import Recognizer, StripReading
from vidtext.results import Recognition
from vidtext.text.alphabet import UNKNOWN
from vidtext.text.scripts import Script

_OTHER_STRETCHES = (0.9, 1.5)


def recognize_crops(
    recognizer: Recognizer, crops: list[Image.Image], prefer: Script
) -> list[Recognition]:
    readings = recognizer(crops)
    for stretch in _OTHER_STRETCHES:
        doubtful = [
            i
            for i, r in enumerate(readings)
            if min((s.probability for s in r.symbols), default=0) < SURE
        ]
        for index, again in zip(
            doubtful, recognizer([crops[i] for i in doubtful], stretch), strict=True
        ):
            readings[index] = max(readings[index], again, key=_confidence)
    return [_recognition(reading, prefer) for reading in readings]


def _confidence(reading: StripReading) -> float:
    return fmean([symbol.probability for symbol in reading.symbols] or [0])


def _recognition(reading: StripReading, prefer: Script) -> Recognition:
    words = words_of(reading.symbols)
    known = [word for word in words if all(symbol.text != UNKNOWN for symbol in word)]
    text = " ".join(text for text, _ in in_logical_order(known, prefer))
    return Recognition(text, round(_confidence(reading), 3) if text else 0.0, unread=known != words)
