"""QR codes, whose contents are checked like any text."""

import av
import numpy as np
import pytest
import zxingcpp

from models.synth.video import frames
from vidtext import Options, Policy
from vidtext.media.frame import Frame, Presentation, Scalers
from vidtext.moderation.codes import CodeReader, is_squarish
from vidtext.results import Unread


def code(text):
    made = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level="L")
    return np.kron(np.array(zxingcpp.write_barcode_to_image(made)), np.ones((4, 4), np.uint8))


def showing(pixels, start=0.0, end=2.0):
    for time, picture in frames([], 2):
        picture = picture.copy()
        if start <= time < end:
            picture[40 : 40 + len(pixels), 400 : 400 + len(pixels)] = pixels[..., None]
        yield time, picture


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize(
    ("text", "found"),
    [("https://example.org/x", "url"), ("our CASINO", "term"), ("tel:+12025550147", "phone")],
)
def test_a_code_is_checked(extractor, text, found, first):
    report = extractor.scan(
        showing(code(text), 0.4), Policy(["casino"], contacts=True), first=first
    )
    (finding,) = report.findings
    assert (finding.kind, finding.view, finding.start) == (found, "QR code", 0.4)
    assert finding.box[0] == pytest.approx(416 / 640, abs=0.01) and (first or finding.end == 2)
    assert text not in report.transcript.text


@pytest.mark.parametrize("shown", [lambda x: x, lambda x: 255 - x, np.rot90])
def test_a_code_on_one_frame(extractor, shown):
    report = extractor.scan(showing(shown(code("casino")), 0.59, 0.61), Policy(["casino"]))
    assert [(f.start, f.end) for f in report.findings] == [(0.6, 0.64)]


def test_a_code_outside_the_region_or_the_policy_is_no_finding(extractor):
    left = Options(region=(0, 0, 0.5, 1))
    assert not extractor.scan(showing(code("casino")), Policy(["casino"]), left).findings
    assert not extractor.scan(showing(code("library")), Policy(["casino"])).findings


def test_a_damaged_code_is_unread(extractor):
    pixels = code("come to the casino, and bring your friends")
    pixels[60:-20, 60:-60] = 255 - pixels[60:-20, 60:-60]
    assert extractor.scan(showing(pixels), Policy(["casino"])).verdict == "incomplete"


def test_marks_along_a_row_of_letters_are_no_code():
    assert is_squarish([(0, 0), (100, 15), (100, 85), (0, 100)])
    assert not is_squarish([(130, 3), (0, 2), (128, 0), (250, 2)])
    assert not is_squarish([(0, 0), (300, 0), (300, 30), (0, 30)])


def test_a_decoded_code_is_not_unread_text():
    reader = CodeReader((0, 0, 1, 1), at_once=False)
    for time, picture in showing(code("hello")):
        pixels = av.VideoFrame.from_ndarray(picture, "rgb24")
        list(reader.see(Frame(pixels, time, time + 0.04, Scalers(), Presentation())))
    top_marks = (416 / 640, 56 / 360, 500 / 640, 84 / 360)
    assert reader.accounts_for(Unread(0, 2, top_marks))
    assert not reader.accounts_for(Unread(0, 2, (0.1, 0.8, 0.4, 0.9)))
    assert not reader.accounts_for(Unread(0, 9, top_marks))
