"""The library's tables, and the little in which SQLite and PostgreSQL differ."""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite

from vidtext.errors import LibraryError, OptionError, VidtextError
from vidtext.files import is_missing
from vidtext.library.passages import records
from vidtext.media.logins import escaped_login, redacted, scrubbed
from vidtext.transcript import Transcript

SCHEMA_VERSION = 2
_OLDEST_SQLITE = (3, 24)  # For ON CONFLICT. RETURNING would need 3.35, so no query uses it.
_QUICK_TO_MIGRATE = 50  # Files.
_CREATION_LOCK = 0x76696474
_ID = sql.BigInteger().with_variant(sql.Integer, "sqlite")

_tables = sql.MetaData()
schema = sql.Table("vidtext_schema", _tables, sql.Column("version", sql.Integer, nullable=False))
files = sql.Table(
    "vidtext_files",
    _tables,
    sql.Column("id", _ID, primary_key=True),
    sql.Column("path", sql.LargeBinary, nullable=False, unique=True),  # Names need not be UTF-8.
    sql.Column("fingerprint", sql.Text, nullable=False),
    sql.Column("status", sql.Text, nullable=False),
    sql.Column("lines", sql.Integer, nullable=False),
    sql.Column("unread", sql.Integer, nullable=False),
    sql.Column("error", sql.Text),
    sql.Column("transcript", sql.Text),
)
passages = sql.Table(
    "vidtext_passages",
    _tables,
    sql.Column("id", _ID, primary_key=True),
    sql.Column(
        "file_id", _ID, sql.ForeignKey(files.c.id, ondelete="CASCADE"), nullable=False, index=True
    ),
    sql.Column("rows", sql.Text, nullable=False),  # JSON: each row's text, times and box.
    sql.Column("terms", sql.Text, nullable=False),  # What the engine indexes.
)
jobs = sql.Table(
    "vidtext_jobs",
    _tables,
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("path", sql.LargeBinary, nullable=False),
    sql.Column("callback", sql.Text),
    sql.Column("callback_queue", sql.Text),
    sql.Column("attempts", sql.Integer, nullable=False, default=0),
    sql.Column("owner", sql.Text),
    sql.Column("due", sql.Float, nullable=False, index=True),  # When to suspect that it is lost.
    sql.Column(
        "outcome", sql.Text
    ),  # JSON, from when the result is stored until the callback is sent.
)

_WORD_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE vidtext_index USING fts5"
        "(terms, content=vidtext_passages, content_rowid=id, tokenize=ascii, "
        "detail=none, columnsize=0)",
        "CREATE TRIGGER vidtext_added AFTER INSERT ON vidtext_passages BEGIN "
        "INSERT INTO vidtext_index(rowid, terms) VALUES (new.id, new.terms); END",
        "CREATE TRIGGER vidtext_removed AFTER DELETE ON vidtext_passages BEGIN "
        "INSERT INTO vidtext_index(vidtext_index, rowid, terms) VALUES ('delete', "
        "old.id, old.terms); END",
    ],
    "postgresql": [
        "CREATE INDEX vidtext_index ON vidtext_passages USING gin "
        "(array_to_tsvector(string_to_array(terms, ' '))) WITH (fastupdate = off)"
    ],
}
# Each engine's condition, and its signs for and, or and a prefix.
_HAS_TERMS = {
    "sqlite": (
        "vidtext_passages.id IN (SELECT rowid FROM vidtext_index WHERE vidtext_index MATCH :terms)",
        (" AND ", " OR ", "*"),
    ),
    "postgresql": (
        "array_to_tsvector(string_to_array(terms, ' ')) @@ CAST(:terms AS tsquery)",
        (" & ", " | ", ":*"),
    ),
}


def default_location() -> str:
    return os.environ.get("VIDTEXT_DB") or str(
        platformdirs.user_data_path("vidtext") / "library.db"
    )


class Database:
    def __init__(self, location: str, create: bool) -> None:
        self._location, self.name = location, redacted(location)
        with self._clear_errors():
            self._engine = _engine_for(location, create)
        self._dialect = self._engine.dialect.name
        try:
            self._prepare(create)
        except LibraryError:
            self.close()
            raise

    @property
    def file(self) -> Path | None:
        return Path(self._engine.url.database or "") if self._dialect == "sqlite" else None

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        with self._clear_errors(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """One transaction. In SQLite it takes the write lock at once, so writers queue."""
        with self._clear_errors(), self._engine.begin() as connection:
            if self._dialect == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert(self, table: sql.Table) -> sqlite.Insert | postgresql.Insert:
        return (sqlite if self._dialect == "sqlite" else postgresql).insert(table)

    def has_terms(self, groups: list[list[str]]) -> sql.TextClause:
        """Select the passages with a term of each group. A `*` ends a prefix."""
        condition, (both, either, prefix) = _HAS_TERMS[self._dialect]
        query = both.join(f"({either.join(group)})" for group in groups).replace("*", prefix)
        return sql.text(condition).bindparams(terms=query)

    def now(self) -> Any:
        """The database's clock, since those of the workers may disagree."""
        return (
            time.time()
            if self._dialect == "sqlite"
            else sql.cast(sql.extract("epoch", sql.func.now()), sql.Float)
        )

    def erase_deleted(self) -> None:
        """Clear an SQLite file of deleted text. It rewrites the word index: call it seldom."""
        if self._dialect != "sqlite":
            return
        with self.reading() as connection:
            run = connection.exec_driver_sql
            run("INSERT INTO vidtext_index(vidtext_index) VALUES ('optimize')")
            # Once for each file, since its free space may date from before secure_delete.
            if not run("PRAGMA user_version").scalar():
                run("VACUUM")
                run("PRAGMA user_version = 1")
            run("PRAGMA wal_checkpoint(TRUNCATE)")

    def add_table(self, table: sql.Table) -> None:
        """Create a table that only some commands use, unless it is there."""
        with self._creating() as connection:
            table.create(connection, checkfirst=True)

    def _prepare(self, create: bool) -> None:
        with self.reading() as connection:
            exists = sql.inspect(connection).has_table(schema.name)
            if not exists and not create:
                raise LibraryError(
                    f"{self.name}: it holds no library yet; run `vidtext index` first"
                )
            if not exists and self._dialect == "sqlite":
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        if not exists:
            self._create_tables()
        with self.reading() as connection:
            version = connection.execute(sql.select(schema.c.version)).scalar_one()
        if version > SCHEMA_VERSION:
            raise LibraryError(
                f"{self.name}: its schema version {version} is newer than this vidtext's "
                f"{SCHEMA_VERSION}; upgrade vidtext"
            )
        if version < SCHEMA_VERSION:
            try:
                self._migrate()
            except VidtextError as error:
                raise LibraryError(
                    f"{error}; the library is of version {version}, and could not be upgraded"
                ) from None

    def _migrate(self) -> None:
        """Version 1 indexed single captions. Index the stored transcripts anew, all or nothing."""
        with self._creating() as connection:
            if connection.scalar(sql.select(schema.c.version)) == SCHEMA_VERSION:
                return  # Another process was first.
            connection.exec_driver_sql("DROP TABLE vidtext_captions")
            if self._dialect == "sqlite":
                connection.exec_driver_sql("DROP TABLE vidtext_index")
            passages.create(connection)
            self._create_word_index(connection)
            ids = connection.scalars(sql.select(files.c.id).where(files.c.lines > 0)).all()
            if len(ids) > _QUICK_TO_MIGRATE:
                logging.getLogger("vidtext").warning("upgrading the index of %d files", len(ids))
            for file_id in ids:
                row = connection.execute(files.select().where(files.c.id == file_id)).one()
                stored = Transcript.from_dict(json.loads(row.transcript), os.fsdecode(row.path))
                add_passages(connection, file_id, stored)
            connection.execute(schema.update().values(version=SCHEMA_VERSION))

    @contextmanager
    def _creating(self) -> Iterator[sql.Connection]:
        with self.writing() as connection:
            if self._dialect == "postgresql":
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_CREATION_LOCK)))
            yield connection

    def _create_tables(self) -> None:
        with self._creating() as connection:
            if not sql.inspect(connection).has_table(schema.name):
                _tables.create_all(connection)
                self._create_word_index(connection)
                connection.execute(schema.insert().values(version=SCHEMA_VERSION))

    def _create_word_index(self, connection: sql.Connection) -> None:
        for statement in _WORD_INDEX[self._dialect]:
            connection.exec_driver_sql(statement)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (sql.exc.SQLAlchemyError, OSError) as error:
            cause = str(getattr(error, "orig", None) or error).strip().splitlines()[0]
            raise LibraryError(f"{self.name}: {scrubbed(cause, self._location)}") from None


def add_passages(connection: sql.Connection, file_id: int, transcript: Transcript) -> None:
    if values := [record | {"file_id": file_id} for record in records(transcript.lines)]:
        connection.execute(passages.insert(), values)


def _engine_for(location: str, create: bool) -> sql.Engine:
    scheme, is_url, rest = location.partition("://")
    if is_url and scheme.split("+")[0] in ("postgresql", "postgres"):
        settings = {"connect_timeout": 10, "prepare_threshold": None, "client_encoding": "utf8"}
        settings |= {"keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 60_000}
        try:
            return sql.create_engine(
                escaped_login(f"postgresql+psycopg://{rest}"),
                pool_pre_ping=True,
                connect_args=settings,
            )
        except ImportError:
            raise LibraryError("PostgreSQL needs the fleet extra: pip install '.[fleet]'") from None
        except ValueError:
            raise OptionError(f"{redacted(location)}: not a valid database address") from None
    if (is_url and scheme != "sqlite") or (not is_url and redacted(location) != location):
        raise OptionError(f"{redacted(location)}: a database is a file's path or postgresql://...")
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise LibraryError(
            f"a library needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, and this "
            f"Python has {sqlite3.sqlite_version}"
        )
    path = Path(rest.removeprefix("/") if is_url else location).expanduser()
    if is_missing(path):
        if not create:
            raise LibraryError(f"{path}: there is no library here yet; run `vidtext index` first")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    engine = sql.create_engine(
        sql.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 60, "isolation_level": None},
    )
    pragmas = "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
    sql.event.listen(engine, "connect", lambda connection, _: connection.executescript(pragmas))
    return engine
