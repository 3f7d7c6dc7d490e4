"""python -m benchmarks.speed SET...: CPU time beside RapidOCR and bare decoding, then by stage."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import vidtext
from benchmarks.measure import VIDTEXT, clips_of, measure, score
from vidtext.detection import detect
from vidtext.media import container, frame
from vidtext.recognition import recognize
from vidtext.selection import gate, select

_STAGES = {
    "decode": (container, "decoded"),
    "scale": (frame.Scalers, "convert"),
    "select": (select.LearnedSelector, "__call__"),
    "gate": (gate.LearnedGate, "__call__"),
    "detect": (detect.Detector, "__call__"),
    "recognize": (recognize.OwnRecognizer, "__call__"),
}


def by_stage(clips: list[Path]) -> dict[str, float]:
    spent: dict[str, float] = dict.fromkeys(_STAGES, 0.0)

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            began = time.process_time()
            result = function(*arguments)
            spent[name] += time.process_time() - began
            return result

        return wrapper

    with ExitStack() as stack:
        for name, (owner, attribute) in _STAGES.items():
            stack.enter_context(
                patch.object(owner, attribute, timed(name, getattr(owner, attribute)))
            )
        extractor, began = vidtext.Extractor(threads=1), time.process_time()
        for clip in clips:
            extractor.extract(clip)
    return spent | {"track and the rest": time.process_time() - began - sum(spent.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with a truth.json")
    parser.add_argument("--without-baseline", action="store_true")
    options = parser.parse_args()
    clips, cpu = [clip for folder in options.sets for clip in clips_of(folder)], Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        one, two = (
            measure(*VIDTEXT, "extract", *clips, "--out-dir", scratch, "--threads", n, "-q")
            for n in (1, 2)
        )
        for folder in options.sets:
            print(folder.name, "vidtext", score(folder, Path(scratch)))
            for engine in ["decode"] if options.without_baseline else ["decode", "rapidocr"]:
                cpu[engine] += measure(
                    sys.executable, "-m", "benchmarks.peer", engine, folder, Path(scratch, engine)
                ).cpu  # type: ignore[assignment]
            if not options.without_baseline:
                print(folder.name, "rapidocr", score(folder, Path(scratch, "rapidocr")))
    print(
        f"vidtext: {one.cpu:.1f} s of CPU; two threads take "
        f"{two.wall / one.wall:.2f} of one's wall time"
    )
    for engine, seconds in cpu.items():
        print(f"{engine}: {seconds:.1f} s, {seconds / one.cpu:.2f} times vidtext's")
    for stage, spent in by_stage(clips).items():
        print(f"  {stage:20}{spent:6.1f} s")


if __name__ == "__main__":
    main()
