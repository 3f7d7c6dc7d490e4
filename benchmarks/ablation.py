"""python -m benchmarks.ablation SET...: what the selector and the gate cost and save."""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import clips_of, score
from benchmarks.stand_ins import differencing, every_frame, open_gate
from vidtext import Extractor, Options
from vidtext.detection.detect import Detector
from vidtext.detection.find import WordFinder
from vidtext.inference.networks import Models
from vidtext.media import pacing
from vidtext.media.file import FileSource
from vidtext.pipeline.run import Run


def main() -> None:
    stages, ungated = Extractor().stages, WordFinder(open_gate, Detector(Models.load()))
    variants = {
        "default": stages,
        "no gate": replace(stages, finder=ungated),
        "differencing": replace(stages, selector=differencing),
        "no selector": replace(stages, selector=every_frame),
        "neither": replace(stages, selector=every_frame, finder=ungated),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with a truth.json")
    parser.add_argument("--only", nargs="+", choices=variants, default=list(variants))
    options = parser.parse_args()
    for name in options.only:
        cpu, found, words, false = 0.0, 0, 0, 0
        for folder in options.sets:
            with tempfile.TemporaryDirectory() as scratch:
                began = time.process_time()
                for clip in clips_of(folder):
                    run = Run(
                        FileSource(clip, Options()), variants[name], Options(), pacing.in_bursts
                    )
                    run.transcript(name).save(Path(scratch, f"{clip.name}.json"))
                cpu += time.process_time() - began
                figures = score(folder, Path(scratch))
            found += round(figures["words"] * figures.get("recall", 0))
            words, false = words + int(figures["words"]), false + int(figures["false_words"])
        print(
            f"{name:14} recall {found / words:.3f} ({found} of {words}), {false} "
            f"false, {cpu:.0f} s of CPU",
            flush=True,
        )


if __name__ == "__main__":
    main()
