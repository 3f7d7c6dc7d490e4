"""python -m benchmarks.spam FOLDER: verdicts on pictures that a person would block, or pass.

FOLDER holds the pictures, terms.txt, and expected.json, which maps each name to flagged or clean.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

import vidtext


def main(folder: Path) -> None:
    policy = vidtext.Policy(vidtext.read_terms(folder / "terms.txt"), contacts=True)
    extractor, verdicts = vidtext.Extractor(threads=1), defaultdict[str, Counter[str]](Counter)
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        verdict = extractor.scan(folder / name, policy).verdict
        verdicts[expected][verdict] += 1
        if verdict != expected:
            print(f"{name}: {verdict}")
    for expected, counts in verdicts.items():
        print(f"{counts.total()} that should be {expected}: {dict(counts)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
