"""python -m benchmarks.word_boxes SET OUT: turns a truth.json into a labels.jsonl."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    source, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    truth = json.loads((source / "truth.json").read_bytes())
    entries = (
        {"image": str((source / name).resolve()), "words": labels["lines"]}
        for name, labels in truth.items()
    )
    (out / "labels.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
