"""python -m benchmarks.search: a rare phrase among 100,000 lines and a million, in both engines."""

import random
import tempfile
import timeit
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


def _transcript(texts: list[str]) -> Transcript:
    lines = (
        Line(n, text, 2 * n, 2 * n + 1, 1, "subtitle", (0.2, 0.8, 0.8, 0.9), ())
        for n, text in enumerate(texts)
    )
    return Transcript(SourceInfo("", 2 * len(texts), 1280, 720), tuple(lines))


def run(name: str, db: str) -> None:
    rng, words = random.Random(0), wordfreq.top_n_list("en", 30_000)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with Library(db) as library:
        for file in range(1, 1001):
            texts = [
                " ".join(rng.choices(words, cum_weights=weights, k=6))
                for _ in range(_LINES_PER_FILE)
            ]
            texts[: len(_PHRASES)] = _PHRASES if file in (7, 50, 93) else texts[: len(_PHRASES)]
            with library.store.database.writing() as connection:
                library.store.put(
                    Outcome(Path(f"/videos/{file}.mp4"), "-", _transcript(texts)), connection
                )
            for phrase in _PHRASES if file in (100, 1000) else ():
                times = timeit.repeat(lambda: library.search(phrase), number=1, repeat=25)  # noqa: B023
                hits = len(library.search(phrase))
                print(
                    f"{name}, {file * _LINES_PER_FILE:,} lines, {phrase!r}: {hits} hits in "
                    f"{1000 * median(times):.1f} ms, at worst {1000 * max(times):.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        run("SQLite", f"{scratch}/library.db")
        run("PostgreSQL", postgres.new_database())
