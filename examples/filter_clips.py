"""Lists the clips that text hardly covers: python examples/filter_clips.py FOLDER [MOST_AREA]

Needs `pip install "ray[data]"`. With RAY_ADDRESS set, it runs on that cluster.
"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import vidtext

SUFFIXES = ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi"


class MeasureText:
    """Ray makes one for each core, so the models load once on each."""

    def __init__(self) -> None:
        self._extractor = vidtext.Extractor(threads=1)

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            return row | asdict(self._extractor.extract(Path(row["path"])).coverage())
        except vidtext.InputError as error:
            print(error, file=sys.stderr)
            return row | {"area": 0.0, "peak_area": 0.0, "duration": 0.0, "complete": False}


if __name__ == "__main__":
    import ray

    folder, most_area = Path(sys.argv[1]).absolute(), float((sys.argv[2:] or ["0.01"])[0])
    clips = [{"path": str(p)} for p in sorted(folder.rglob("*")) if p.suffix.lower() in SUFFIXES]
    if not clips:
        sys.exit(f"{folder}: no videos in this folder")
    ray.init(include_dashboard=False)
    cores = int(ray.cluster_resources()["CPU"])
    measured = ray.data.from_items(clips, override_num_blocks=len(clips)).map(
        MeasureText, compute=ray.data.ActorPoolStrategy(size=min(cores, len(clips))), num_cpus=1
    )
    for row in measured.iter_rows():
        if row["complete"] and row["area"] <= most_area:  # Unseen frames may hold any text.
            print(row["path"])
