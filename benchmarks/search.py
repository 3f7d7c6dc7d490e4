"""python -m benchmarks.search: searches among a million lines, in both engines."""

import argparse
import random
import tempfile
import timeit
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

import psycopg
import wordfreq

from benchmarks.servers import Postgres
from vidtext import Library, Line, Transcript
from vidtext.library import database
from vidtext.library.search import Hit
from vidtext.library.store import Outcome
from vidtext.media.logins import escaped_login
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


def fill(library: Library, files: int) -> None:
    rng, words = random.Random(0), wordfreq.top_n_list("en", 30_000)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for file in range(1, files + 1):
        texts = [
            " ".join(rng.choices(words, cum_weights=weights, k=6)) for _ in range(_LINES_PER_FILE)
        ]
        texts[: len(_PHRASES)] = _PHRASES if file in (7, 50, 93) else texts[: len(_PHRASES)]
        outcome = Outcome(Path(f"/videos/{file}.mp4"), "-", _transcript(texts))
        with library.store.database.writing() as connection:
            library.store.put(outcome, connection)


def copy(source: Library, target: Library) -> None:
    """Quicker than filling both."""
    with source.store.database.reading() as reader, target.store.database.writing() as writer:
        for table in (database.files, database.passages):
            for rows in reader.execute(table.select()).mappings().partitions(200):
                writer.execute(table.insert(), [dict(row) for row in rows])


def measure(name: str, library: Library) -> list[list[Hit]]:
    print(f"{name}: {sum(entry.lines for entry in library.entries()):,} lines")
    answers = []
    for query, limit in _QUERIES:
        times = timeit.repeat(partial(library.search, query, limit), number=1, repeat=15)
        answers.append(library.search(query, limit))
        print(
            f"  {query}, limit {limit}: {len(answers[-1])} hits in "
            f"{1000 * median(times):.1f} ms, at best {1000 * min(times):.1f}",
            flush=True,
        )
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--thousands", type=int, default=1000, help="of lines")
    parser.add_argument("--db", help="keep the SQLite library here, or use the one that is there")
    parser.add_argument("--sqlite-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Library(options.db or f"{scratch}/db") as first:
        if not first.entries():
            fill(first, options.thousands)
        answers = measure("SQLite", first)
        if not options.sqlite_only:
            with Postgres() as postgres, Library(address := postgres.new_database()) as second:
                copy(first, second)
                with psycopg.connect(escaped_login(address), autocommit=True) as connection:
                    connection.execute("VACUUM ANALYZE")  # Or autovacuum runs while it is timed.
                print("the same hits:", measure("PostgreSQL", second) == answers)


if __name__ == "__main__":
    main()
