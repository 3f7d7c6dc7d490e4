"""A searchable store of transcripts."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import vidtext
from vidtext.errors import OptionError
from vidtext.library.database import Database, default_location
from vidtext.library.reader import Reader
from vidtext.library.search import Hit, search
from vidtext.library.store import Entry, Outcome, Store, canonical
from vidtext.media.logins import redacted
from vidtext.pipeline.batch import list_inputs, share_cores
from vidtext.transcript import Transcript

PathName = str | os.PathLike[str]


@dataclass
class Indexing:
    """What a call to `Library.index` found to do, and how far it has come."""

    waiting: list[Path] = field(default_factory=list)
    unchanged: int = 0
    failed_before: int = 0  # Of the unchanged.
    read: int = 0
    incomplete: int = 0
    errors: list[str] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)  # No video or image, by their names.

    def count(self, outcome: Outcome) -> None:
        self.read += 1
        self.incomplete += bool(outcome.transcript and not outcome.transcript.complete)
        self.errors += filter(None, [outcome.error])


class Library:
    """db: an SQLite file or a postgresql:// URL; by default VIDTEXT_DB, or a file of the user's."""

    def __init__(self, db: PathName | None = None, *, create: bool = True) -> None:
        self.store = Store(Database(os.fspath(db) if db else default_location(), create))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.database.close()

    def plan(
        self, inputs: PathName | Iterable[PathName], again: bool = False, retry: bool = False
    ) -> Indexing:
        """List the files that are new or changed. `retry` adds the failed, and `again` all."""
        plan = Indexing()
        names = [
            os.fspath(name)
            for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
        ]
        plan.errors += [
            f"{redacted(name)}: No such file or directory"
            for name in names
            if not os.path.exists(name)
        ]
        found = list_inputs(
            [name for name in names if os.path.exists(name)],
            lambda error: plan.errors.append(str(error)),
        )
        plan.skipped = found.skipped
        for path in dict.fromkeys(map(canonical, found.inputs)):
            entry = None if again else self.store.current(path)
            if entry is None or (retry and entry.error):
                plan.waiting.append(path)
            else:
                plan.unchanged += 1
                plan.failed_before += bool(entry.error)
        return plan

    def index(
        self,
        inputs: PathName | Iterable[PathName],
        extractor: vidtext.Extractor | None = None,
        *,
        again: bool = False,
        retry: bool = False,
        progress: Callable[[Indexing], None] | None = None,
    ) -> Indexing:
        """Read and store files and folders, one process to a core. Each file is one transaction."""
        plan = self.plan(inputs, again, retry)
        if not plan.waiting:
            return plan
        extractor = extractor or vidtext.Extractor()
        at_once, threads = share_cores(extractor.threads, len(plan.waiting))
        reader = Reader(replace(extractor, threads=threads), at_once)
        with reader.workers as workers:
            for outcome in workers.map(reader.outcome, plan.waiting, ordered=False):
                with self.store.database.writing() as connection:
                    self.store.put(outcome, connection)
                plan.count(outcome)
                if progress:
                    progress(plan)
        return plan

    def search(self, query: str, limit: int | None = None) -> list[Hit]:
        """Find words on one slide or in a few seconds of captions, best first.

        Case, accents and order do not matter. Quotes ask for a phrase, and gradi* for a prefix.
        """
        return search(self.store.database, query, limit)

    def entries(self, below: PathName | None = None) -> list[Entry]:
        return self.store.entries(canonical(below) if below else None)

    def transcript(self, path: PathName) -> Transcript:
        return self.store.transcript(canonical(path))

    def remove(self, path: PathName, *more: PathName) -> int:
        """Forget files, or all below folders, and return how many. The files stay.

        Each call rewrites the word index to erase their text, so pass many paths at once.
        """
        paths = path, *more
        if not all(map(os.fspath, paths)):  # It would stand for the current folder.
            raise OptionError("an empty name is no file or folder")
        return self.store.remove([*map(canonical, paths)])
