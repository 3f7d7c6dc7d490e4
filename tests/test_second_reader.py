"""A PP-OCR model beside or in place of vidtext's recognizer, and fetching one."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vidtext
from tests.support import CUES, run, still, timed
from vidtext import Extractor
from vidtext.inference.networks import SHIPPED
from vidtext.recognition.ctc import Symbol
from vidtext.recognition.recognize import StripReading
from vidtext.recognition.second_reader import PaddleModel, SecondReader
from vidtext.text.alphabet import UNKNOWN, spell

MODEL = next(Path(find_spec("rapidocr").origin).parent.glob("models/*rec*.onnx"))


def symbols(text, probability):
    return [Symbol(char, n / len(text), probability) for n, char in enumerate(text)]


class Scripted(PaddleModel):
    """The real model's characters, with a fixed answer."""

    def __call__(self, crops):
        self.asked = len(crops)
        return [self.answer] * len(crops)


@pytest.fixture(scope="module")
def scripted():
    return Scripted(MODEL)


@pytest.mark.parametrize(
    ("ours", "theirs", "kept", "asked"),
    [
        (("bitcoin", 0.99), ("biteoin", 1), "bitcoin", 0),
        (("biteoin", 0.7), ("bitcoin", 0.99), "bitcoin", 1),
        (("bitcoin", 0.88), ("biteoin", 0.4), "bitcoin", 1),
        (("r", 0.3), ("0", 0.99), "r", 1),
        (("два слова", 0.7), ("ABA CNOBA", 0.99), "два слова", 0),
        (("오늘 밤", 0.7), ("225 日", 0.99), "오늘 밤", 0),
        ((UNKNOWN * 4, 0.99), ("g3mb", 0.7), UNKNOWN * 4, 1),
        ((UNKNOWN * 4, 0.99), ("3", 0.99), UNKNOWN * 4, 1),
    ],
)
def test_the_better_reading_is_kept(scripted, ours, theirs, kept, asked):
    own = StripReading(symbols(spell(ours[0]), ours[1]), np.zeros((32, 64), np.float32))
    scripted.answer = symbols(*theirs)
    (reading,) = SecondReader(lambda *_: [own], scripted)([Image.new("RGB", (64, 32))])
    assert ("".join(s.text for s in reading.symbols), scripted.asked) == (spell(kept), asked)


@pytest.mark.parametrize("option", ["recognizer", "second_reader"])
def test_a_transcript_names_the_model(option, plain_clip):
    result = Extractor(**{option: MODEL}).extract(plain_clip)
    assert timed(result) == timed(CUES) and result.model.endswith(MODEL.name)


def test_it_does_not_spoil_a_script_that_it_lacks():
    picture = still("Привет, как дела?", outline=None, colour=(190, 190, 190))
    assert Extractor(second_reader=MODEL).extract(picture).text == "Привет, как дела?"


def test_wrong_models_are_named():
    with pytest.raises(vidtext.ModelError, match="lists no characters"):
        Extractor(recognizer=SHIPPED / "gate.onnx").load()
    with pytest.raises(vidtext.ModelError, match="no such file"):
        Extractor(second_reader="models/missing.onnx").load()


class Hub(BaseHTTPRequestHandler):
    """Serves the files of one model as huggingface.co does."""

    def do_HEAD(self):
        prefix = "/PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/main/"
        files = {"inference.onnx": MODEL.read_bytes(), "inference.yml": b"{}"}
        body = files.get(self.path.removeprefix(prefix), b"")
        self.server.requests += 1
        self.send_response(200 if body else 404)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


def test_a_name_is_fetched_once(plain_clip, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        env |= {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path), "NO_PROXY": "*"}

        def extract(name):
            hub.requests = 0
            return run("extract", plain_clip, "--format", "json", "--second-reader", name, env=env)

        assert "PP-OCRv6_small_rec_onnx" in json.loads(extract("ppocr").stdout)["model"]
        assert hub.requests
        assert extract("PaddlePaddle/PP-OCRv6_small_rec_onnx").returncode == 0
        assert not hub.requests
        failed = extract("nobody/nothing")
        assert failed.returncode and "Download inference.onnx and inference.yml" in failed.stderr
        hub.shutdown()
