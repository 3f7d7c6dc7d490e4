"""Classifiers in policies: the passages that they are given, and Hugging Face models."""

import json
import os
import time
from contextlib import closing
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from benchmarks.servers import Camera
from models.synth.video import Caption, frames
from tests.support import CUES, clip, line, run
from tests.test_moderation import events_of, watched
from vidtext import ModelError, OptionError, Policy, TextClassifier
from vidtext.moderation.checks import with_findings, with_settled_findings


def insults(text, picture):
    return {"insult": 0.9 * ("you are stupid" in text.lower()), "neutral": 1.0}


@pytest.mark.parametrize("check", [with_findings, with_settled_findings])
@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ([line("you are", box=(0.3, 0.1, 0.7, 0.2)), line("stupid", id=1)], ["you are stupid"]),
        (
            [line(t, n, n + 1, id=n) for n, t in enumerate("Hi. YOU ARE STUPID YES".split())],
            ["YOU ARE STUPID"],
        ),
        ([line("there you are"), line("stupid cat", 5, 6, id=1)], []),
    ],
    ids=["a meme's halves", "one-word captions", "far apart"],
)
def test_passages(check, lines, found):
    events = check(events_of(*lines), Policy(classifiers=[insults]))
    assert [event.finding.text for event in events if event.finding] == found


def test_a_finding_has_its_label_time_box_and_evidence(extractor, tmp_path):
    upload = clip(
        tmp_path / "a.mp4", [Caption("Hello.", 0, 0.8), Caption("You are stupid", 1, 2)], 3
    )
    report = extractor.scan(upload, Policy(classifiers=[insults]), evidence=tmp_path)
    (found,) = report.findings
    assert (found.kind, found.rule, found.score) == ("classifier", "insult", 0.9)
    assert (found.start, found.end) == (1, 2) and found.box[1] > 0.7
    assert extractor.extract(found.evidence).text == "You are stupid"
    assert report.transcript == extractor.extract(upload)


def test_the_picture_shows_the_passage(extractor):
    seen = []

    def rereads(text, picture):
        seen.append((text, extractor.extract([(0, np.asarray(picture))]).text))
        return {}

    captions = [Caption("A brief flash.", 0.4, 0.52), Caption("A longer caption.", 2, 4)]
    extractor.scan(frames(captions, 5), Policy(classifiers=[rereads]))
    assert seen == [(caption.text,) * 2 for caption in captions]


def test_a_live_finding_comes_while_its_passage_stands(extractor, tmp_path):
    pairs, policy = list(frames([Caption("You are stupid", 0.2)], 4)), Policy(classifiers=[insults])
    ((when, _),) = [each for each in watched(extractor, pairs, policy) if each[1].finding]
    assert when < 1.5
    events = extractor.watch(pairs, policy=policy, evidence=tmp_path)
    with Image.open(next(e.finding for e in events if e.finding).evidence) as picture:
        assert picture.size == (640, 360)


def test_a_stream_has_findings_with_times_and_evidence(extractor, mediamtx, plain_clip, tmp_path):
    policy = Policy(classifiers=[lambda text, picture: {"travel": "gate" in text}])
    with (
        Camera(plain_clip, mediamtx.url()),
        closing(extractor.watch(mediamtx.url(), policy=policy, evidence=tmp_path)) as events,
    ):
        event = next(event for event in islice(events, 60) if event.finding)
    assert event.time == pytest.approx(time.time(), abs=60)
    assert extractor.extract(event.finding.evidence).text == CUES[1].text


@pytest.mark.parametrize(
    ("threshold", "labels"), [(0.5, ["insult"]), (0.95, []), ({"neutral": 0.5}, ["neutral"])]
)
def test_thresholds(threshold, labels):
    policy = Policy(classifiers=[insults], threshold=threshold)
    events = with_findings(events_of(line("you are stupid")), policy)
    assert [event.finding.rule for event in events if event.finding] == labels


def tiny_model(folder, head="BertForSequenceClassification", **config):
    """A model that gives its second label a logit of 3, whatever the text."""
    import torch
    import transformers

    vocabulary = {token: n for n, token in enumerate("[PAD] [UNK] [CLS] [SEP] [MASK]".split())}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = getattr(transformers, head)(transformers.BertConfig(vocab_size=5, **sizes, **config))
    if hasattr(model, "classifier"):
        model.classifier.weight.data.zero_()
        model.classifier.bias.data = torch.tensor([-3.0, 3.0])
    model.save_pretrained(folder)
    return folder


def test_a_model_from_a_folder(plain_clip, tmp_path):
    folder = tiny_model(tmp_path, id2label={0: "ham", 1: "spam"})
    assert TextClassifier(folder)("word " * 2000) == pytest.approx({"ham": 0, "spam": 1}, abs=0.01)
    result = run("scan", plain_clip, "--classifier", folder, "--threshold", "spam=0.9")
    assert [f["rule"] for f in json.loads(result.stdout)["findings"]] == ["spam", "spam"]


def test_a_model_that_would_flag_all_or_nothing_is_refused(tmp_path):
    model = TextClassifier(tiny_model(tmp_path / "a", id2label={0: "sport", 1: "politics"}))
    with pytest.raises(OptionError, match="name those to flag"):
        Policy(classifiers=[model]).load()
    with pytest.raises(OptionError, match="no label is called 'sprot'"):
        Policy(classifiers=[model], threshold={"sprot": 0.5}).load()
    with pytest.raises(ModelError, match="not trained to classify"):
        TextClassifier(tiny_model(tmp_path / "b", "BertModel"))("text")
    with pytest.raises(ModelError, match="cannot load"):
        TextClassifier(tmp_path)("text")


@pytest.mark.skipif(not os.environ.get("VIDTEXT_TEST_HUB"), reason="it downloads 440 MB")
def test_toxic_bert(extractor):
    captions = [Caption("Have a lovely day.", 0, 1), Caption("You are a stupid idiot", 1, 2)]
    policy = Policy(classifiers=[TextClassifier("unitary/toxic-bert")])
    findings = extractor.scan(frames(captions, 2), policy).findings
    assert {(f.rule, f.start) for f in findings} >= {("toxic", 1), ("insult", 1)}
    assert {f.text for f in findings} == {captions[1].text}
