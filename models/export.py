"""python -m models.export: turns checkpoints into the folder of ONNX graphs that vidtext loads."""

import argparse
import hashlib
import json
import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from frame_select.network import Selector
from models import calibrate, fit_verdict, quantize
from models.detector.network import FEATURES, Detector
from models.gate.network import Gate
from models.recognizer.network import Recognizer
from models.synth.east_asian import CJK_CHARACTERS
from models.synth.materials import Materials
from models.training import checkpoint
from models.training.recipe import Feed
from vidtext.detection.anchors import ROI_COLUMNS, ROI_ROWS
from vidtext.inference.networks import SHIPPED, Calibration, Models, Thresholds
from vidtext.inference.ngrams import NGRAMS
from vidtext.inference.pixels import CJK_TAPS
from vidtext.text.alphabet import SYMBOLS

THRESHOLDS = Thresholds(selector=0.6, gate=0.4, proposal=0.2, word=0.3)
NETWORKS = {"selector": Selector, "gate": Gate, "detector": Detector, "recognizer": Recognizer}


class ProposalGraph(nn.Module):
    """The detector's first stage. It returns only the cells whose best anchor is good enough."""

    def __init__(self, detector: Detector) -> None:
        super().__init__()
        self.body, self.proposals = detector.body, detector.proposals

    def forward(self, picture: Tensor, least: Tensor) -> tuple[Tensor, ...]:
        features, logits = self.body(picture)
        logits = logits[0].flatten(1)
        scores = logits.amax(0).sigmoid()
        cells = (scores > least).nonzero()[:, 0]
        # One spare cell, dropped below: onnxruntime rejects some operations on empty tensors.
        padded = torch.cat([cells, cells.new_zeros(1)])
        anchors = logits.index_select(1, padded).argmax(0)
        offsets, directions = self.proposals(
            features[0].flatten(1).index_select(1, padded).T, anchors
        )
        return features, cells, anchors[:-1], scores[cells], offsets[:-1], directions[:-1]


class ReadingGraph(nn.Module):
    def __init__(self, recognizer: Recognizer) -> None:
        super().__init__()
        self.recognizer = recognizer

    def forward(self, strips: Tensor) -> tuple[Tensor, ...]:
        logits, strokes, features = self.recognizer(strips)
        return logits.softmax(2), strokes.sigmoid(), features


def load_networks(folder: Path) -> dict[str, nn.Module]:
    """Load each network from `folder`, or from the project's checkpoints if it is not there."""
    networks = {}
    for name, build in NETWORKS.items():
        networks[name] = build().eval()
        checkpoint.load(checkpoint.locate(folder, name), networks[name])
    return networks


def graphs(networks: dict[str, nn.Module]) -> dict[str, tuple[nn.Module, dict[str, Tensor]]]:
    """Return each ONNX graph's torch module, with example inputs by name."""
    selector, detector, recognizer = (
        networks[name] for name in ("selector", "detector", "recognizer")
    )
    assert isinstance(selector, Selector)
    assert isinstance(detector, Detector) and isinstance(recognizer, Recognizer)
    picture = torch.randn(1, 3, 64, 96)
    grid = torch.rand(1, 5, ROI_ROWS * ROI_COLUMNS, 2) * 2 - 1
    roi_inputs = {
        "features": torch.rand(1, FEATURES, 8, 12),
        "grid": grid,
        "sizes": 9 + torch.rand(1, 5, 2),
    }
    return {
        "selector": (selector.for_export(), {"clip": picture}),
        "gate": (networks["gate"], {"picture": picture}),
        "detector": (
            ProposalGraph(detector).eval(),
            {"picture": picture, "least": torch.tensor(0.0)},
        ),
        "detector_roi": (detector.roi, roi_inputs),
        "recognizer": (ReadingGraph(recognizer).eval(), {"strips": torch.randn(1, 3, 32, 64)}),
        "cjk_namer": (
            nn.Sequential(recognizer.cjk, nn.Softmax(1)).eval(),
            {"windows": torch.rand(2, len(CJK_TAPS), recognizer.features)},
        ),
    }


def export_float(networks: dict[str, nn.Module], out: Path) -> None:
    free_axes = {"grid": [1], "sizes": [1], "least": [], "strips": [0, 3], "windows": [0]}
    out.mkdir(parents=True, exist_ok=True)
    for name, (module, inputs) in graphs(networks).items():
        axes = {
            key: {axis: f"{key}_{axis}" for axis in free_axes.get(key, [2, 3])} for key in inputs
        }
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            torch.onnx.export(
                module, tuple(inputs.values()), out / f"{name}.onnx",
                input_names=list(inputs), dynamic_axes=axes, opset_version=17, dynamo=False,
            )  # fmt: skip


def write_manifest(
    out: Path, calibration: Calibration, verdict: dict[str, float] | None = None
) -> None:
    files = [*sorted(out.glob("*.onnx")), out / NGRAMS]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files))
    manifest = {
        "version": digest.hexdigest()[:12],
        "thresholds": asdict(THRESHOLDS),
        "calibration": asdict(calibration),
        "verdict": verdict,
        "alphabet": SYMBOLS,
        "cjk": CJK_CHARACTERS,
    }
    (out / "manifest.json").write_text(json.dumps(manifest, ensure_ascii=False) + "\n", "utf-8")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Export the networks to ONNX and quantize them.")
    parser.add_argument("--out", type=Path, required=True, help="folder for `vidtext --models`")
    parser.add_argument("--checkpoints", type=Path, default=checkpoint.RUNS)
    parser.add_argument(
        "--data", type=Path, default=Path("data"), help="fonts for the calibration pictures"
    )
    parser.add_argument("--photos", type=Path, help="backgrounds for the calibration pictures")
    parser.add_argument(
        "--calibration", type=int, default=96, help="number of calibration pictures"
    )
    parser.add_argument("--float", action="store_true", help="skip quantization")
    parser.add_argument(
        "--labelled", type=Path, nargs="*", default=[], help="real images, to fit confidences on"
    )
    options = parser.parse_args(arguments)
    export_float(load_networks(options.checkpoints), options.out)
    recounted = options.checkpoints / NGRAMS
    ngrams = recounted if recounted.exists() else SHIPPED / NGRAMS
    (options.out / NGRAMS).write_bytes(ngrams.read_bytes())
    if not options.float:
        materials = Materials(options.data, options.photos)
        with tempfile.TemporaryDirectory() as scratch:
            quantize.quantize_folder(options.out, materials, options.calibration, Path(scratch))
    write_manifest(options.out, Calibration())
    held_out = Feed(Materials(options.data, options.photos, True), options.labelled, 0.4, 0)
    fitted = calibrate.fit(Models.load(options.out), held_out, 40 * options.calibration)
    write_manifest(options.out, fitted)
    verdict = fit_verdict.fit(options.out, held_out, 4 * options.calibration)
    write_manifest(options.out, fitted, verdict)


if __name__ == "__main__":
    main()
