"""The draws that a sweep has finished, kept in SQLite so that a kill at any moment loses none of them."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from planted.errors import InputError
from planted.experiments.replicates import Outcome, Rows

_APPLICATION = 0x504C4E54
_TABLES = f"""
    PRAGMA application_id = {_APPLICATION};
    CREATE TABLE settings (json TEXT);
    CREATE TABLE batches (key TEXT, start INTEGER, outcomes BLOB, PRIMARY KEY (key, start));
"""


class Journal:
    """For each key, the outcomes of its first draws."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @property
    def settings(self) -> dict[str, Any] | None:
        """The settings of the draws here, or None if there are no draws."""
        row = self._database.execute("SELECT json FROM settings WHERE EXISTS (SELECT 1 FROM batches)").fetchone()
        return None if row is None else dict(json.loads(row[0]))

    def begin(self, settings: dict[str, Any]) -> None:
        with self._database as database:
            database.execute("DELETE FROM settings")
            database.execute("INSERT INTO settings VALUES (?)", (json.dumps(settings),))

    def add(self, keys: Sequence[str], start: int, outcomes: Rows) -> None:
        """Record one table of outcomes for each key, all or none."""
        rows = [(key, start, table.astype("<f8").tobytes()) for key, table in zip(keys, outcomes, strict=True)]
        with self._database as database:
            database.executemany("INSERT INTO batches VALUES (?, ?, ?)", rows)

    def outcomes(self, key: str) -> Rows:
        found = self._database.execute("SELECT outcomes FROM batches WHERE key = ? ORDER BY start", (key,))
        return np.frombuffer(b"".join(blob for (blob,) in found), "<f8").reshape(-1, len(Outcome._fields))


@contextmanager
def opened(path: Path | None) -> Iterator[Journal]:
    """Open the journal at `path`, or one in memory, for this process alone.

    The file is removed when the block completes, and kept if it fails after any draw was recorded.
    """
    spent = False
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=0)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(f"BEGIN; {_TABLES} COMMIT")
            if database.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise InputError(f"{path} is in the way and is not a sweep's journal; choose another output")
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            journal = Journal(database)
            try:
                yield journal
                spent = True
            finally:
                spent = spent or journal.settings is None
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(f"another sweep is using {path}; wait for it or choose another output") from error
        raise InputError(f"cannot use the sweep's journal {path}: {error}") from error
    finally:
        if spent and path:
            path.unlink(missing_ok=True)
