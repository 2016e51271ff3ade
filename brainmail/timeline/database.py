"""One SQLite connection that any thread may use, also on a disk that takes no writes.

SQLite writes in order to read: it makes a WAL, and an index of it in the -shm file. Opening a
library may also migrate it and bring its views up to date, which is done in a throw-away copy.
"""

import errno
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from brainmail.errors import BrainmailError, is_write_failure

Row = tuple[Any, ...]

_BUSY_SECONDS = 120
_PRAGMAS = (
    "secure_delete = ON",
    "synchronous = FULL",
    "temp_store = MEMORY",
    "cache_size = -32000",  # KB; one search of a large library reads more than the default holds
)
_MOST_BYTES_IN_MEMORY = 500 * 2**20


def dump_json(value: object) -> str:
    """Return JSON that SQLite can bind: a lone surrogate becomes a question mark."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode("utf-8", "replace").decode()


def _prepared_uri(path: Path | None, read_only: bool) -> str:
    if not path:
        return ":memory:"
    if not read_only and not path.exists():
        path.touch(mode=0o600)  # SQLite gives the WAL the same mode
    if not read_only and not os.access(path, os.W_OK):
        # SQLite would open it for reading, and leave a read-only WAL that blocks later writers.
        code = errno.EROFS if os.statvfs(path).f_flag & os.ST_RDONLY else errno.EACCES
        raise OSError(code, os.strerror(code), str(path))
    return f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rw'}"


class Database:
    """One connection, which threads take in turn.

    Reads return whole results, so that no cursor outlives the lock.
    """

    def __init__(
        self,
        path: Path | None,
        *,
        read_only: bool = False,
        uri: str | None = None,
        exclusive: bool = False,
    ) -> None:
        """Open the file, or memory if there is none. With `uri`, SQLite opens that in its place."""
        self.path = path
        self.after_commit: Callable[[], None] = lambda: None
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(
            _prepared_uri(path, read_only) if uri is None else uri,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            if exclusive:  # before the first read, which opens the WAL
                self.execute("PRAGMA locking_mode = EXCLUSIVE")
            for pragma in _PRAGMAS:
                self.execute(f"PRAGMA {pragma}")
        except BaseException:
            self.close()
            raise

    def rows(self, sql: str, *values: object) -> list[Row]:
        with self._lock:
            return self._connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """Return the first column of the first row, or None."""
        return next(iter(self.column(sql, *values)), None)

    def execute(self, sql: str, *values: object) -> int:
        """Return the number of rows changed."""
        with self._lock:
            return self._connection.execute(sql, values).rowcount

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._lock:
            self._connection.executemany(sql, rows)

    def script(self, sql: str) -> None:
        """Run statements in one transaction. `executescript` would commit the caller's."""
        statement = ""
        with self.transaction():
            for piece in sql.split(";"):
                statement += piece + ";"
                if sqlite3.complete_statement(statement):
                    self.execute(statement)
                    statement = ""

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all of the block or none of it. An inner block joins the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            try:
                self._connection.execute("BEGIN IMMEDIATE")
                yield
                self._commit()
            except BaseException:
                self._connection.rollback()
                raise
        self.after_commit()

    def _commit(self) -> None:
        self._connection.commit()

    def scan(self, sql: str, visit: Callable[[Row], object]) -> None:
        """Visit each row of a result that need not fit in memory."""
        with self._lock:
            for row in self._connection.execute(sql):
                visit(row)

    @contextmanager
    def open_cell(
        self, table: str, column: str, rowid: int, *, readonly: bool
    ) -> Iterator[sqlite3.Blob]:
        """Open a value as a file, since a statement would hold two copies of it."""
        with self._lock, self._connection.blobopen(table, column, rowid, readonly=readonly) as cell:
            yield cell

    def copy_to(self, other: "Database") -> None:
        """Replace all of the other database with this one as it stands at one instant."""
        with self._lock, other._lock:
            self._connection.backup(other._connection)

    def compact(self) -> None:
        """Leave no deleted byte in the file or its WAL, though other processes have them open.

        `secure_delete` is not enough: it misses the copy of a row that has moved to another page.
        """
        with self._lock:
            self.execute("PRAGMA temp_store = FILE")  # the copy need not fit in memory
            try:
                self.execute("VACUUM")
            finally:
                self.execute("PRAGMA temp_store = MEMORY")
                self._empty_wal()

    def _empty_wal(self) -> None:
        # SQLite waits for readers here, but not for another process's checkpoint.
        deadline = time.monotonic() + _BUSY_SECONDS
        while self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            if time.monotonic() > deadline:
                raise BrainmailError(
                    f"Another program is reading {self.path}, so what was erased is still in the "
                    "file. Close that program, and run this command again."
                )
            time.sleep(0.05)

    def close(self) -> None:
        with self._lock:
            self._connection.close()


@contextmanager
def open_for_reading(path: Path) -> Iterator[Database]:
    """Yield all that is committed to the database and its WAL, whether or not it can be written."""
    try:
        db = Database(path)
    except (OSError, sqlite3.OperationalError) as error:
        if not is_write_failure(error) or not path.exists():
            raise
    else:
        with closing(db):
            yield db
        return
    with _open_without_writing(path.resolve()) as db:
        yield db


def throwaway_copy(path: Path) -> Database:
    """Return a copy that may be changed, that no one else can open, and that goes when closed."""
    with _open_without_writing(path.resolve()) as source:
        if path.stat().st_size > _MOST_BYTES_IN_MEMORY:
            try:
                return _filled(Database(path, uri=""), source)  # a temporary file with no name
            except sqlite3.OperationalError as error:
                if not is_write_failure(error):  # it is often on the same full disk
                    raise
        return _filled(Database(path, uri=":memory:"), source)


def _filled(copy: Database, source: Database) -> Database:
    try:
        source.copy_to(copy)
    except BaseException:
        copy.close()
        raise
    return copy


@contextmanager
def _open_without_writing(path: Path) -> Iterator[Database]:
    uri = path.as_uri()
    wal, shm, journal = (Path(f"{path}-{end}").exists() for end in ("wal", "shm", "journal"))
    if journal or (wal and shm):  # it may be in use, and SQLite's own locks work
        with closing(Database(path, uri=f"{uri}?mode=ro&readonly_shm=1")) as db:
            yield db
        return
    # With no -shm file, no process has it open. An exclusive reader indexes the WAL in memory.
    if wal and os.access(path, os.W_OK):
        with closing(Database(path, uri=f"{uri}?mode=rw", exclusive=True)) as db:
            yield db
        return
    # Neither of these takes a lock. "immutable" makes no WAL, and would not read one.
    options, before = "mode=ro&vfs=unix-none" if wal else "immutable=1", path.stat()
    with closing(Database(path, uri=f"{uri}?{options}", exclusive=True)) as db:
        yield db
    if path.stat().st_mtime_ns != before.st_mtime_ns:
        raise BrainmailError(f"{path} changed while it was being read. Try again.")
