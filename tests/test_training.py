"""The trainers, the export and the evaluation, on one font and no photographs."""

import itertools
import json
import random
import shutil
import threading
from unittest.mock import Mock

import numpy as np
import onnx
import pytest
import torch
from PIL import Image

import frame_select.train
import models.detector.train
import models.gate.train
import models.recognizer.train
from frame_select.network import SpaceTimeConvolution
from models import evaluate, export, pack_materials, quantize
from models.detector.collage import Collages
from models.detector.losses import collate
from models.labelled import LabelledImage
from models.recognizer.network import Classifier
from models.synth import sheet
from models.synth.materials import Materials
from models.synth.scenes import Scene, SceneMaker
from models.synth.video import Caption, frames
from models.training import checkpoint
from models.training.loop import train
from models.training.muon import orthogonalize
from models.training.recipe import Feed, is_held_out
from models.training.replay import Replay
from models.training.supply import Supply
from tests.support import CUES, DEJAVU, timed
from vidtext import Extractor
from vidtext.detection import anchors
from vidtext.inference.networks import SHIPPED, Models, Network
from vidtext.inference.pixels import picture_batch, strip_batch

RECIPES = [
    module.RECIPE
    for module in (
        frame_select.train,
        models.gate.train,
        models.detector.train,
        models.recognizer.train,
    )
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    (folder / "fonts").mkdir()
    shutil.copy(DEJAVU, folder / "fonts")
    return folder


@pytest.fixture(scope="module")
def picture():
    return next(frames([Caption("Harbour bridge", size=0.1, place=(0.5, 0.5))], 1, (640, 352)))[1]


@pytest.fixture(scope="module")
def labelled(tmp_path_factory, picture):
    folder = tmp_path_factory.mktemp("labelled")
    Image.fromarray(picture).save(folder / "a.png")
    words = [
        {"text": "Harbour", "box": [202, 162, 329, 189]},
        {"text": "bridge", "box": [339, 162, 438, 196]},
    ]
    (folder / "labels.jsonl").write_text(json.dumps({"image": "a.png", "words": words}))
    return folder


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)
def test_one_step_from_scratch_and_one_resumed(recipe, data, labelled, tmp_path):
    options = [
        "--minutes",
        "0",
        "--data",
        str(data),
        "--checkpoints",
        str(tmp_path),
        "--labelled",
        str(labelled),
        "--rate",
        "0.1",
    ]
    first, second = recipe.network(), recipe.network()
    train(recipe, [*options, "--from-scratch"])
    assert checkpoint.load(tmp_path / f"{recipe.name}.pt", first).steps == 1
    train(recipe, options)
    assert checkpoint.load(tmp_path / f"{recipe.name}.pt", second).steps == 2
    changes = [
        (a - b).abs().max().item()
        for a, b in zip(first.parameters(), second.parameters(), strict=True)
    ]
    assert 0 < np.median(changes) <= max(changes) < 0.1
    state = torch.load(tmp_path / f"{recipe.name}.state")
    assert {int(moments["step"]) for moments in state["parts"][-1]["state"].values()} == {2}


def test_a_pasted_crop_s_box_lies_on_its_ink():
    crop = np.full((40, 160, 3), 255, np.uint8)
    crop[4:36, 4:156] = 0
    backgrounds = Mock(sample=lambda width, height, *_: np.full((height, width, 3), 200, np.uint8))
    collages = Collages([[LabelledImage("a", crop, "word", None)]], backgrounds)
    scenes = [collages.sample(320, 192, random.Random(seed), 12) for seed in range(8)]
    shades = [s.pixels[int(y), int(x)].max() for s in scenes for x, y, *_ in s.words]
    assert len(shades) > 8 and max(shades) < 60


def test_the_detector_learns_in_bfloat16_as_in_float(data):
    recipe, feed = models.detector.train.RECIPE, Feed(Materials(data, None), [], 0, 0)
    network, batch = (
        export.load_networks(data)["detector"],
        next(recipe.batches(feed, random.Random(0))),
    )
    exact = recipe.losses(network, batch)["anchors"].item()
    with torch.autocast("cpu", torch.bfloat16):
        assert recipe.losses(network, batch)["anchors"].item() == pytest.approx(exact, rel=0.1)


def test_an_alphabet_can_grow():
    old, new = Classifier(4, "abc"), Classifier(4, "cxab")
    torch.nn.init.normal_(old.weight)
    torch.nn.init.constant_(old.bias, -9)
    new.load_state_dict(old.state_dict())
    assert new.weight[[2, 0]].equal(old.weight[[0, 2]])
    assert 1 not in new(torch.randn(50, 4)).argmax(1)


def test_crops_of_one_picture_are_held_out_together():
    sides = [
        {is_held_out(LabelledImage(f"{picture}~{n}.png", None, "", None)) for n in range(5)}
        for picture in range(200)
    ]
    assert all(len(side) == 1 for side in sides) and 5 < sides.count({True}) < 25


def test_onnx_equals_torch(tmp_path):
    networks = export.load_networks(checkpoint.CHECKPOINTS)
    export.export_float(networks, tmp_path)
    torch.manual_seed(0)
    for name, (module, inputs) in export.graphs(networks).items():
        if "strips" in inputs:
            inputs["strips"] = torch.randn(3, 3, 32, 112)
        with torch.no_grad():
            expected = (networks["selector"] if name == "selector" else module)(*inputs.values())
        got = Network(tmp_path / f"{name}.onnx")(*(tensor.numpy() for tensor in inputs.values()))
        for a, b in zip(got, expected if isinstance(expected, tuple) else [expected], strict=True):
            np.testing.assert_allclose(a, b.numpy(), atol=2e-3, err_msg=name)


def test_the_shipped_graphs_are_the_checkpoints_in_int8(picture):
    shipped, graphs = Models.load(), export.graphs(export.load_networks(checkpoint.CHECKPOINTS))
    batch, strips = picture_batch([picture]), strip_batch([picture[160:192, 190:450]])
    for name, inputs in [
        ("selector", [batch]),
        ("gate", [batch]),
        ("detector", [batch, np.array(0.5, np.float32)]),
        ("recognizer", [strips]),
    ]:
        with torch.no_grad():
            expected = graphs[name][0](*map(torch.from_numpy, inputs))[0].numpy()
        likeness = np.corrcoef(getattr(shipped, name)(*inputs)[0].ravel(), expected.ravel())[0, 1]
        assert likeness > (0.999 if name in ("selector", "gate") else 0.95), name  # Float, or int8.
    convolutions = [
        node.op_type
        for node in onnx.load(SHIPPED / "detector.onnx").graph.node
        if "Conv" in node.op_type
    ]
    assert convolutions[0] == "Conv" and convolutions.count("QLinearConv") > 30


def test_an_exported_folder_reads_and_evaluates(data, labelled, plain_clip, tmp_path, capsys):
    options = ["--out", tmp_path, "--checkpoints", tmp_path, "--data", data, "--calibration", 8]
    export.main(list(map(str, options)))
    assert timed(Extractor(models=tmp_path).extract(plain_clip)) == timed(CUES)
    capsys.readouterr()
    evaluate.main([str(labelled), "--models", str(tmp_path)])
    figures = json.loads(capsys.readouterr().out)
    assert (figures["map_50"], figures["word_accuracy"], figures["edit_distance"]) == (1, 1, 0)


def test_the_banded_layer_is_a_3d_convolution():
    layer, clips = (
        SpaceTimeConvolution(4, 5, frames=3, side=3, stride=2),
        torch.randn(2, 4, 3, 8, 8),
    )
    expected = layer.kernel(clips).transpose(1, 2).flatten(1, 2)
    torch.testing.assert_close(layer.convolve(clips.transpose(1, 2).flatten(1, 2)), expected)


def test_a_quantization_range_gives_up_a_rare_outlier():
    counts = np.zeros(1000)
    counts[:100], counts[-1] = 1e7, 1
    assert quantize.least_error_range(counts, np.linspace(0, 10, 1001)) == (0, 2)


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    wide = torch.randn(16, 90) * torch.linspace(0.1, 3, 16)[:, None]
    for matrix in (wide, 1e-3 * wide[:, :50].T):
        result = orthogonalize(torch.stack([matrix, 50 * matrix]))[0]
        values = torch.linalg.svdvals(result)
        assert result.shape == matrix.shape and (result * matrix).sum() > 0
        assert values.min() > 0.6 and values.max() < 1.25


def test_repeats_fill_the_wait_for_a_batch_up_to_their_limit():
    may_draw = threading.Semaphore()

    def drawn():
        for number in itertools.count():
            may_draw.acquire()
            yield (torch.tensor([number]),)

    batches = iter(Supply(drawn(), lambda batch: (batch[0] - 100,), 3, "cpu"))
    seen = [next(batches)[0].item() for _ in range(3)]
    may_draw.release(2)
    assert [*seen, next(batches)[0].item()] == [0, -100, -100, 1]


def test_a_replayed_example_keeps_its_label_and_waits_its_turn():
    replay, taken = Replay(), []
    for step in range(10):
        labels = torch.arange(4) + 4 * step
        replay.keep((labels[:, None] * 10, labels), (labels % 2).float())
        taken.append(replay.take())
    assert taken[:7] == [None] * 7 and taken[7][1].tolist() == [1, 3, 5, 7]
    assert taken[9][0][:, 0].tolist() == [90, 110, 130, 150]


def test_a_mirrored_batch_has_the_labels_of_the_mirrored_scene(monkeypatch):
    pixels = np.zeros((192, 320, 3), np.uint8)
    words = np.array([[101.3, 60.7, 70, 20, 0.3]], np.float32)
    mirrored = words * np.float32([-1, 1, 1, 1, -1]) + np.float32([320, 0, 0, 0, 0])
    monkeypatch.setattr(random, "random", lambda: 0)
    varied = models.detector.train.vary(collate([Scene(pixels, words, words)]))
    expected = collate([Scene(pixels, mirrored, mirrored)])
    torch.testing.assert_close(varied[1], expected[1])
    assert sorted(varied[2].tolist()) == sorted(expected[2].tolist())
    assert varied[3].equal(expected[3])


def test_packed_materials_are_smaller_and_draw_the_same_rows(data, tmp_path):
    pack_materials.main([str(tmp_path), "--data", str(data)])
    (font,) = (tmp_path / "fonts").glob("*.ttf")
    assert font.stat().st_size < DEJAVU.stat().st_size
    for language in ("en", "vi", "ar", "he"):
        whole, packed = (
            setter.row(setter.setting(random.Random(1), language), 20, random.Random(2))
            for setter in (Materials(folder, None).typesetter for folder in (data, tmp_path))
        )
        assert whole.words == packed.words and np.array_equal(whole.mask, packed.mask)


def test_soft_nms_lowers_an_overlapped_score():
    boxes = np.array([[50, 20, 40, 10, 0], [70, 20, 40, 10, 0], [50, 60, 40, 10, 0]], np.float32)
    _, scores = anchors.soft_suppress(boxes, np.array([0.9, 0.6, 0.5], np.float32), 0.1)
    assert scores.tolist() == pytest.approx([0.9, 0.5, 0.4]) and len(anchors.ANCHORS) == 35


def test_average_precision():
    scores, overlaps = np.array([0.9, 0.8, 0.7]), np.array([[0.9, 0], [0.8, 0], [0, 0.6]])
    assert evaluate.average_precision([(scores, overlaps)], 0.5) == pytest.approx((1 + 2 / 3) / 2)


def test_turned_boxes_cover_their_ink(data):
    materials, rng = Materials(data, None), random.Random(0)
    maker = SceneMaker(materials.typesetter, materials.backgrounds, reuse=0)
    for _ in range(20):
        block = maker.block(24, 300, rng, turned=1)
        rows, columns = np.nonzero(block.mask > 128)
        dots = np.column_stack([columns, rows, np.full((len(rows), 2), 5), np.zeros(len(rows))])
        assert (anchors.overlaps(block.words, dots).max(0) > 0).mean() > 0.99


def test_the_contact_sheet(data, tmp_path):
    sheet.main([str(tmp_path / "sheet.png"), "--data", str(data)])
    assert len(Extractor().extract(tmp_path / "sheet.png").lines) > 20
