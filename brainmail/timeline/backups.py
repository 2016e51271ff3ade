"""The database as a file: copying it to a backup and back, and checking that it is sound.

A backup is the database itself, without a WAL and with a checksum: SQLite has none of its own, and
would not notice a changed letter in a note.
"""

import hashlib
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path

from brainmail.atomic import real_path, replacing
from brainmail.errors import BrainmailError, UsageError, damaged
from brainmail.home import DATABASE_NAME
from brainmail.timeline import kinds
from brainmail.timeline.blobs import copy_blob
from brainmail.timeline.database import Database, Row, open_for_reading
from brainmail.timeline.migrations import APPLICATION_ID, format_version, migrate
from brainmail.timeline.state import Fault, Faults, LocalState

_CHECKSUM = "backup_checksum"  # of the rows
_SCHEMA_CHECKSUM = "backup_schema_checksum"  # a backup in format 1 has none
# Virtual tables have no pages: their rows are in ordinary ones.
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 ORDER BY name"


def back_up(home: Path, target: Path) -> int:
    """Write a checked copy of the library, holding up no writer. Return its number of notes."""
    with replacing(real_path(target)) as draft, closing(Database(draft)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")  # or a full disk leaves a journal behind
        with open_for_reading(home / DATABASE_NAME) as library:
            is_unused = not format_version(library)
            library.copy_to(copy)
        if is_unused:
            migrate(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        if problem := damage(copy):
            raise BrainmailError(
                f"The copy is damaged ({problem}), so {target} was not written. "
                '"brainmail doctor" tells whether the library itself is.'
            )
        if target.exists() and not _is_earlier_backup(target, copy):
            raise BrainmailError(
                f"{target} exists, and is not an earlier backup of this library. "
                "Choose another name, or delete it first."
            )
        LocalState(copy).set(_SCHEMA_CHECKSUM, _schema_checksum(copy))
        LocalState(copy).set(_CHECKSUM, _checksum(copy))
        return _notes(copy)


def restore(home: Path, source: Path) -> int:
    """Verify a backup and make it the library of a home that has none. Return its notes."""
    with closing(Database(home / DATABASE_NAME)) as library:
        migrate(library)
        _refuse_unless_empty(library, home)
        _verify(source)
        _take_alone(library)
        _refuse_unless_empty(library, home)  # again, now that nothing else can write
        library.execute("PRAGMA journal_mode = DELETE")  # a WAL would need the room twice
        with closing(Database(source, read_only=True)) as backup:
            backup.copy_to(library)
        migrate(library)
        for key in (_CHECKSUM, _SCHEMA_CHECKSUM):
            LocalState(library).delete(key)
        return _notes(library)


def check_database(path: Path) -> tuple[int, int]:
    """Return the file's format, 0 if it is unused, and its number of entries. Refuse damage."""
    with open_for_reading(path) as db:
        if not (version := format_version(db)):
            return 0, 0
        if problem := damage(db):
            raise BrainmailError(damaged(problem))
        return version, db.value("SELECT count(*) FROM entries")


def recorded_faults(path: Path) -> list[Fault]:
    """Return the faults that the file holds, without migrating it or needing to write to it."""
    with open_for_reading(path) as db:
        return Faults(LocalState(db)).all() if format_version(db) else []


def damage(db: Database) -> str | None:
    """Read the whole file, and return the first thing that is wrong with it."""
    if (verdict := db.value("PRAGMA integrity_check(1)")) != "ok":
        return str(verdict).splitlines()[-1]
    sql = "SELECT id FROM entries WHERE content IS NOT NULL AND NOT json_valid(content) LIMIT 1"
    if id := db.value(sql):
        return f"entry {id} is garbled"
    if not db.value("SELECT 1 FROM sqlite_master WHERE name = 'blob_parts'"):  # a format 1 backup
        db.execute(
            "CREATE TEMP TABLE IF NOT EXISTS blob_parts (whole, position, part, width, line_end)"
        )
    garbled = (hash for hash in db.column("SELECT hash FROM blobs") if _is_garbled(db, hash))
    return next((f"the stored file {hash[:12]} is garbled" for hash in garbled), None)


def _is_garbled(db: Database, hash: str) -> bool:
    from isal import isal_zlib

    digest = hashlib.sha256()
    try:
        copy_blob(db, hash, digest.update)
        return digest.hexdigest() != hash
    except KeyError:  # a part is missing, unless the whole was forgotten meanwhile
        return bool(db.value("SELECT 1 FROM blobs WHERE hash = ?", hash))
    except (isal_zlib.error, zlib.error, TypeError, ValueError):  # type: ignore[misc]  # a bad stub
        return True


def _is_earlier_backup(path: Path, library: Database) -> bool:
    """Return whether the file is empty or a backup of this library, and so may be replaced.

    After a lost disk, a nightly backup of the new, empty library must not replace the old.
    """
    with suppress(sqlite3.DatabaseError), closing(Database(path, read_only=True)) as old:
        if _is_ours(old) and LocalState(old).get(_CHECKSUM) and not _has_wal(old):
            last = old.value("SELECT id FROM entries ORDER BY seq DESC LIMIT 1")
            return not last or bool(library.value("SELECT 1 FROM entries WHERE id = ?", last))
    return path.is_file() and not path.stat().st_size  # as mktemp leaves it


def _verify(path: Path) -> None:
    if not path.is_file():
        raise UsageError(f'There is no file {path}. Name one that "brainmail backup" wrote.')
    try:
        with closing(Database(path, read_only=True)) as backup:
            problem = _problem(backup)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        problem = str(error)[:80]
    if problem:
        raise BrainmailError(
            f"{path} is not a sound brainmail backup ({problem}). Nothing was restored. Try "
            'another backup; an export is read by "brainmail import".'
        )


def _problem(backup: Database) -> str | None:
    if not _is_ours(backup):
        return "it holds no timeline"
    format_version(backup)  # which refuses a newer format
    if problem := damage(backup):
        return problem
    # A home's own database can be restored too. It has a WAL, and no checksum that still holds.
    for key, checksum in ((_SCHEMA_CHECKSUM, _schema_checksum), (_CHECKSUM, _checksum)):
        stored = backup.value("SELECT value FROM state WHERE key = ?", key)
        if stored and not _has_wal(backup) and stored != f'"{checksum(backup)}"':
            return "it has changed since it was written"
    return None


def _schema_checksum(db: Database) -> str:
    """A changed letter in a column's name or a trigger leaves every row as it was."""
    rows = db.rows("SELECT type, name, tbl_name, sql FROM sqlite_master ORDER BY name")
    return hashlib.sha256(ascii(rows).encode()).hexdigest()


def _checksum(db: Database) -> str:
    digest = hashlib.sha256()

    def add(row: Row) -> None:
        for value in row:
            digest.update(value if isinstance(value, bytes) else ascii(value).encode())

    for table in db.column(_TABLES):
        name = table.replace('"', '""')
        but_itself = f"WHERE key != '{_CHECKSUM}'" if table == "state" else ""
        db.scan(f'SELECT * FROM "{name}" NOT INDEXED {but_itself}', add)
    return digest.hexdigest()


def _refuse_unless_empty(library: Database, home: Path) -> None:
    if library.value("SELECT 1 FROM entries WHERE kind != ? LIMIT 1", kinds.CUTOFF):
        raise BrainmailError(
            f"The library in {home} already has notes, and was left as it is. Restore into "
            f"another folder with --home, or stop brainmail and move {DATABASE_NAME} away first."
        )


def _take_alone(library: Database) -> None:
    """Lock the database against all others, or refuse.

    In WAL mode this fails while any other connection is open, however idle.
    """
    library.execute("PRAGMA busy_timeout = 1000")
    library.execute("PRAGMA locking_mode = EXCLUSIVE")
    try:
        with library.transaction():
            pass
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise BrainmailError(
            'This home is in use. Stop "brainmail run" or its service, then restore again.'
        ) from None


def _is_ours(db: Database) -> bool:
    return bool(db.value("PRAGMA application_id") == APPLICATION_ID)


def _has_wal(db: Database) -> bool:
    return bool(db.value("PRAGMA journal_mode") == "wal")


def _notes(db: Database) -> int:
    sql = "SELECT count(*) FROM entries WHERE kind = ? AND content IS NOT NULL"
    return int(db.value(sql, kinds.NOTE))
