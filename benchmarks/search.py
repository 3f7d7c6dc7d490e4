"""python -m benchmarks.search [THOUSANDS]: searches among a million lines, in both engines."""

import random
import sys
import tempfile
import time
import timeit
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

import wordfreq

from benchmarks.servers import Postgres
from vidtext import Library, Line, Transcript
from vidtext.library.store import Outcome
from vidtext.results import SourceInfo

_LINES_PER_FILE = 1000
# The second is the hard kind: each of its words is in thousands of lines.
_PHRASES = ["harbour bridge", "people would never know"]
_QUERIES = [
    ('"people would never know"', None),
    ("know never would people", None),
    ("harbour bridge", None),
    ("gradi*", 20),
    ("people know", 20),
    ("water people", 20),
    ("school", 20),
    ("the", 20),
]


def _transcript(texts: list[str]) -> Transcript:
    lines = (
        Line(n, text, 2 * n, 2 * n + 1, 1, "subtitle", (0.2, 0.8, 0.8, 0.9), ())
        for n, text in enumerate(texts)
    )
    return Transcript(SourceInfo("", 2 * len(texts), 1280, 720), tuple(lines))


def run(name: str, db: str, files: int) -> None:
    rng, words = random.Random(0), wordfreq.top_n_list("en", 30_000)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    began = time.process_time()
    with Library(db) as library:
        for file in range(1, files + 1):
            texts = [
                " ".join(rng.choices(words, cum_weights=weights, k=6))
                for _ in range(_LINES_PER_FILE)
            ]
            texts[: len(_PHRASES)] = _PHRASES if file in (7, 50, 93) else texts[: len(_PHRASES)]
            with library.store.database.writing() as connection:
                library.store.put(
                    Outcome(Path(f"/videos/{file}.mp4"), "-", _transcript(texts)), connection
                )
        print(f"{name}: {files * _LINES_PER_FILE:,} lines, {time.process_time() - began:.0f} CPU s")
        for query, limit in _QUERIES:
            times = timeit.repeat(partial(library.search, query, limit), number=1, repeat=15)
            print(
                f"  {query}, limit {limit}: {len(library.search(query, limit))} hits in "
                f"{1000 * median(times):.1f} ms, at best {1000 * min(times):.1f}",
                flush=True,
            )


if __name__ == "__main__":
    thousands = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        run("SQLite", f"{scratch}/library.db", thousands)
        run("PostgreSQL", postgres.new_database(), thousands)
