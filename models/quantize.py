"""Static int8 quantization: linear, with scale and offset, and zero exact.

Three techniques limit the loss. Ranges are taken after the ReLU where one follows, so no codes go
to negative values. Each range is chosen from a histogram for the least L2 error. And the
sensitive layers, the first and the heads, stay in float.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import (
    CalibrationDataReader,
    QuantFormat,
    QuantType,
    quantize_dynamic,
    quantize_static,
)

from models.synth.materials import Materials
from models.synth.scenes import SceneMaker
from models.synth.strips import synthetic_strip
from vidtext.inference.pixels import picture_batch, strip_batch

Feeds = list[dict[str, np.ndarray]]
_BINS = 2048
_FLOAT_LAYERS = ("/stem/", "_head", "/context/", "/proposals/")
_INT8_OPERATORS = ["Conv", "Relu", "Add", "Concat", "Split", "Resize"]


def least_error_range(counts: np.ndarray, edges: np.ndarray) -> tuple[float, float]:
    """Trade rounding error inside the range against clipping error outside it."""
    values, best = (edges[:-1] + edges[1:]) / 2, []
    for low in edges[0] * np.linspace(0.2, 1, 17 if edges[0] < 0 else 1):
        for high in edges[-1] * np.linspace(0.2, 1, 33):
            clipped = values.clip(low, high)
            errors = np.where(
                clipped == values, ((high - low) / 255) ** 2 / 12, (values - clipped) ** 2
            )
            best.append((float(errors @ counts), float(low), float(high)))
    return min(best)[1:]


def _activations(
    model: onnx.ModelProto, names: list[str], feeds: Feeds
) -> Iterator[list[np.ndarray]]:
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    present = {output.name for output in probe.graph.output}
    probe.graph.output.extend(
        onnx.ValueInfoProto(name=name) for name in names if name not in present
    )
    session = onnxruntime.InferenceSession(probe.SerializeToString())
    return (session.run(names, feed) for feed in feeds)


def _ranges(
    model: onnx.ModelProto, nodes: list[onnx.NodeProto], feeds: Feeds
) -> dict[str, tuple[float, float]]:
    constants = {tensor.name for tensor in model.graph.initializer}
    tensors = {name for node in nodes for name in (*node.input[: _data_inputs(node)], *node.output)}
    names = sorted(tensors - constants)
    extremes = np.array(
        [[(a.min(), a.max()) for a in run] for run in _activations(model, names, feeds)]
    )
    bounds = list(
        zip(
            extremes[..., 0].min(0).clip(max=0), extremes[..., 1].max(0).clip(min=1e-6), strict=True
        )
    )
    counts = np.zeros((len(names), _BINS))
    for run in _activations(model, names, feeds):
        # Zero is exact, so it adds no error.
        counts += [
            np.histogram(a[a != 0][::5], _BINS, bound)[0]
            for a, bound in zip(run, bounds, strict=True)
        ]
    ranges = {
        name: least_error_range(count, np.linspace(*bound, _BINS + 1))
        for name, count, bound in zip(names, counts, bounds, strict=True)
    }
    for node in nodes:
        if node.op_type in ("Split", "Resize"):
            ranges |= dict.fromkeys(node.output, ranges[node.input[0]])
    return ranges | {
        node.input[0]: ranges[node.output[0]] for node in nodes if node.op_type == "Relu"
    }


def _data_inputs(node: onnx.NodeProto) -> int:
    return len(node.input) if node.op_type in ("Add", "Concat") else 1


class _Reader(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, feeds: Feeds) -> None:
        self._feeds = iter(feeds)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def quantize_graph(path: Path, feeds: Feeds, scratch: Path) -> None:
    model = onnx.load(path)
    nodes = [
        node
        for node in model.graph.node
        if node.op_type in _INT8_OPERATORS
        and node.name.startswith(("/body/", "/recognizer/stage"))
        and not any(part in node.name for part in _FLOAT_LAYERS)
    ]
    overrides = {
        name: [{"rmin": np.float32(low), "rmax": np.float32(high)}]
        for name, (low, high) in _ranges(model, nodes, feeds).items()
    }
    quantize_static(
        path,
        scratch / path.name,
        _Reader(feeds[:8]),
        quant_format=QuantFormat.QOperator,
        nodes_to_quantize=[node.name for node in nodes],
        per_channel=True,
        reduce_range=True,  # Without VNNI, AVX2 overflows on full 8-bit weights.
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
        extra_options={"TensorQuantOverrides": overrides},
    )
    path.write_bytes((scratch / path.name).read_bytes())


def quantize_folder(folder: Path, materials: Materials, count: int, scratch: Path) -> None:
    rng, typesetter, backgrounds = random.Random(0), materials.typesetter, materials.backgrounds
    maker = SceneMaker(typesetter, backgrounds, reuse=0.5)
    pictures = [picture_batch([maker.scene(320, 192, rng, 5, 8).pixels]) for _ in range(count)]
    least = np.array(0.5, np.float32)
    quantize_graph(
        folder / "detector.onnx", [{"picture": p, "least": least} for p in pictures], scratch
    )
    strips = [synthetic_strip(typesetter, backgrounds, 14, rng).pixels for _ in range(2 * count)]
    quantize_graph(
        folder / "recognizer.onnx", [{"strips": strip_batch([s])} for s in strips], scratch
    )
    # The namer is all matrix products. Their inputs' ranges are found as it runs.
    quantize_dynamic(
        folder / "cjk_namer.onnx", folder / "cjk_namer.onnx", per_channel=True, reduce_range=True
    )
