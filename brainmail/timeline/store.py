"""Appending entries, and finding them again."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brainmail.clock import Span, to_ns
from brainmail.errors import UsageError
from brainmail.timeline import kinds
from brainmail.timeline.blobs import (
    Blob,
    Write,
    copy_blob,
    is_hash,
    read_blob,
    release_parts,
    write_blob,
)
from brainmail.timeline.database import Database, Row, dump_json, throwaway_copy
from brainmail.timeline.entry import REDACTED, TOMBSTONE, USER, Entry, is_id, new_entry
from brainmail.timeline.events import Announcer
from brainmail.timeline.migrations import migrate
from brainmail.timeline.state import Faults, LocalState, Locks

if TYPE_CHECKING:
    from reactivex import Observable

_PAGE = 500  # rows read at a time, so that a walk over the whole log needs little memory
_ERASED_BLOB = "erased_blob:"

_COVERED = """
WITH RECURSIVE covered (id) AS (
    SELECT value FROM json_each(?)
    UNION
    SELECT entries.id FROM covered
    CROSS JOIN associations ON parent = covered.id CROSS JOIN entries ON seq = child
    WHERE kind != 'tombstone'
)
SELECT entries.* FROM covered CROSS JOIN entries USING (id) WHERE kind != 'tombstone' ORDER BY seq
"""


class Timeline:
    """The log, in a file or, with no path, in memory. Threads and processes may share it."""

    def __init__(self, path: Path | None, *, throwaway: bool = False) -> None:
        """With `throwaway` the file is only read, and all changes go to a private copy."""
        self.path = path
        self._db = throwaway_copy(path) if path and throwaway else Database(path)
        try:
            migrate(self._db)
        except BaseException:
            self._db.close()
            raise
        self.state = LocalState(self._db)
        self.faults = Faults(self.state)
        self.locks = Locks(path.parent / "locks" if path and not throwaway else None)
        self._announcer = Announcer(self.head, self.after)
        self._db.after_commit = self._announcer.announce

    @property
    def events(self) -> "Observable[Entry]":
        """Entries committed from now on, in order. Another process's come within a second."""
        return self._announcer.observable()

    def transaction(self) -> AbstractContextManager[None]:
        """Commit all of the block or none of it: entries, local state and views alike."""
        return self._db.transaction()

    def view(self, name: str, version: int, schema: str, *, afresh: bool = False) -> Database:
        """Prepare a view's tables, and return what runs SQL on them, for their owner alone.

        The schema drops and creates the tables, and is run unless they are at this version. State
        under "name:" goes with the old tables, so the view's cursors start again.
        """
        key = f"view:{name}"
        if afresh or self.state.get(key) != version:
            with self.transaction():
                if afresh or self.state.get(key) != version:
                    self._db.script(schema)
                    for rest in self.state.under(f"{name}:"):
                        self.state.delete(f"{name}:{rest}")
                    self.state.set(key, version)
        return self._db

    def compact(self) -> None:
        """Rewrite the file, so that no byte of what was erased is left in it."""
        self._db.compact()

    def append(
        self,
        kind: str,
        content: Mapping[str, Any],
        associated_with: Iterable[str | Entry] = (),
        *,
        author: str = USER,
        id: str | None = None,
        saved_at: datetime | None = None,
    ) -> Entry:
        """Append an entry and return it as stored. An id that exists is left as it is."""
        if not isinstance(content, Mapping):
            raise UsageError('An entry\'s content is a mapping, such as {"content": "some text"}.')
        if saved_at and not saved_at.tzinfo:
            raise UsageError("saved_at needs a time zone: pass an aware datetime.")
        entry = new_entry(kind, content, associated_with, author=author, id=id, saved_at=saved_at)
        self.insert(entry)
        return self[entry.id]

    def insert(self, entry: Entry, blobs: Iterable[Blob] = ()) -> bool:
        """Store an entry that is already made, with its blobs. Return whether it was new."""
        if not all(map(is_id, (entry.id, *entry.associated_with))):
            raise UsageError(
                "An entry's id, and each that it is associated with, is 32 hex digits."
            )
        with self._db.transaction():
            if entry.kind == TOMBSTONE:
                entry = replace(entry, erased=False)
            elif self.is_covered(entry):
                entry = replace(entry, erased=True)
            if not self._db.execute(
                "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *_to_row(entry)
            ):
                return False
            if entry.kind == TOMBSTONE:
                # Parents go first, as the trigger demands.
                for covered in self.with_descendants(entry.associated_with):
                    self._empty(covered, None)
            elif not entry.erased:
                for blob in blobs:
                    write_blob(self._db, blob)
            if entry.kind == kinds.REDACTION and entry.parent:
                self._redact(self[entry.parent])
            return True

    def is_covered(self, entry: Entry) -> bool:
        """Return whether a tombstone came first, for this entry or for one that it came from."""
        covered = bool(self._db.value("SELECT 1 FROM tombstoned WHERE id = ?", entry.id))
        for parent in entry.associated_with:
            erased = self._db.value("SELECT content IS NULL FROM entries WHERE id = ?", parent)
            if erased is None:
                raise UsageError(f"No entry has the id {parent}. Append that one first.")
            covered |= bool(erased)
        return covered

    def _redact(self, note: Entry) -> None:
        """Empty a note.

        Unlike an erased note, a redacted one leaves its links and files as they are.
        """
        if note.kind == kinds.NOTE and not note.erased:
            self._empty(note, dump_json(REDACTED))

    def _empty(self, entry: Entry, left: str | None) -> None:
        self.note_erased_blobs(entry.blobs)
        self._db.execute(
            "UPDATE entries SET content = ?, extra = NULL WHERE id = ?", left, entry.id
        )
        release_parts(self._db, entry.blobs)

    def note_erased_blobs(self, hashes: Iterable[str]) -> None:
        """Remember the hashes of blobs whose entries are erased.

        An erased entry no longer names its blobs, and their copies must still be found.
        """
        for hash in filter(is_hash, hashes):
            self.state.set(_ERASED_BLOB + hash, True)

    def erased_blobs(self) -> set[str]:
        """Return the hashes of the blobs that only erased entries held."""
        return {hash for hash in self.state.under(_ERASED_BLOB) if not self.holders(hash)}

    def erased(self) -> list[Entry]:
        """Return the envelopes of all that tombstones have erased, in order."""
        return self.with_descendants(
            id for tombstone in self.entries(TOMBSTONE) for id in tombstone.associated_with
        )

    def redacted(self) -> list[Entry]:
        """Return the notes that redactions have emptied, and that are not erased."""
        notes = self.get_many(filter(None, (e.parent for e in self.entries(kinds.REDACTION))))
        return [note for note in notes.values() if note.content == REDACTED]

    def get(self, id: str) -> Entry | None:
        return next(iter(self._select("SELECT * FROM entries WHERE id = ?", id)), None)

    def get_many(
        self, ids: Iterable[str], known: Mapping[str, Entry] | None = None
    ) -> dict[str, Entry]:
        """`known` spares the reading of entries that the caller has read in this transaction."""
        found = {id: known.get(id) if known else None for id in ids}
        if unread := [id for id, entry in found.items() if not entry]:
            sql = "SELECT entries.* FROM json_each(?) CROSS JOIN entries ON entries.id = value"
            found.update((entry.id, entry) for entry in self._select(sql, json.dumps(unread)))
        return {id: entry for id, entry in found.items() if entry}

    def __getitem__(self, id: str) -> Entry:
        if entry := self.get(id):
            return entry
        raise KeyError(id)

    def __contains__(self, id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM entries WHERE id = ?", id))

    def entries(
        self, kind: str | None = None, *, appended: Span | None = None, saved: Span | None = None
    ) -> Iterator[Entry]:
        """Yield entries in order: all, or those of a kind, appended or saved within a span."""
        return (entry for _, entry in self.after(0, kind, appended=appended, saved=saved))

    def latest(self, kind: str) -> Entry | None:
        found = self._select("SELECT * FROM entries WHERE kind = ? ORDER BY seq DESC LIMIT 1", kind)
        return next(iter(found), None)

    def parents(self, id: str) -> list[Entry]:
        """Return the entries that this one is associated with."""
        return [entry for parent in self[id].associated_with if (entry := self.get(parent))]

    def children(self, id: str) -> list[Entry]:
        """Return the entries that are associated with this one."""
        return self._select(
            "SELECT entries.* FROM associations CROSS JOIN entries ON seq = child "
            "WHERE parent = ? ORDER BY child",
            id,
        )

    def children_of_many(self, ids: Iterable[str], known: Mapping[str, Entry]) -> list[Entry]:
        """Return the entries that are associated with any of these. None of `known` is reread."""
        sql = """
            SELECT DISTINCT entries.id FROM json_each(?) AS listed
            CROSS JOIN associations ON associations.parent = listed.value
            CROSS JOIN entries ON seq = child
        """
        return [*self.get_many(self._db.column(sql, json.dumps(list(ids))), known).values()]

    def with_descendants(self, ids: Iterable[str]) -> list[Entry]:
        """Return what a tombstone over these ids would erase, in order."""
        return self._select(_COVERED, json.dumps(list(ids)))

    def blob(self, hash: str, start: int = 0, end: int | None = None) -> bytes:
        return read_blob(self._db, hash, start, end)

    def copy_blob(self, hash: str, write: Write) -> None:
        """Write a blob without holding all of it. Other threads' statements wait meanwhile."""
        copy_blob(self._db, hash, write)

    def has_blob(self, hash: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM blobs WHERE hash = ?", hash))

    def ids(self) -> list[str]:
        """Return every id, in no order: the index alone is much quicker to read."""
        return self._db.column("SELECT id FROM entries")

    def ids_starting(self, prefix: str, limit: int) -> list[str]:
        sql = "SELECT id FROM entries WHERE id BETWEEN ? AND ? LIMIT ?"
        return self._db.column(sql, prefix, prefix + "g", limit)

    def ids_with(
        self, kind: str, field: str, value: str, *, limit: int, newest_first: bool = False
    ) -> list[str]:
        """Return the first ids, or the last, of a kind's entries whose field has this value."""
        sql = f"""
            SELECT id FROM entries WHERE kind = ? AND json_extract(content, ?) = ?
            ORDER BY seq {"DESC" if newest_first else "ASC"} LIMIT ?
        """
        return self._db.column(sql, kind, f"$.{field}", value, limit)

    def newest_first(self, ids: Iterable[str]) -> list[str]:
        sql = "SELECT entries.id FROM json_each(?) JOIN entries ON entries.id = value ORDER BY -seq"
        return self._db.column(sql, json.dumps(list(ids)))

    def blob_hashes(self) -> list[str]:
        """Return the hashes of the blobs that entries hold."""
        sql = "SELECT hash FROM blobs WHERE hash IN (SELECT hash FROM blob_holders)"
        return self._db.column(sql)

    def holders(self, hash: str) -> list[str]:
        """Return the ids of the entries that hold a blob."""
        sql = "SELECT id FROM blob_holders CROSS JOIN entries ON seq = holder WHERE hash = ?"
        return self._db.column(sql, hash)

    def head(self, *of_kinds: str) -> int:
        """Return the position of the last entry, or the last of these kinds.

        Positions are local and never exported.
        """
        if not of_kinds:
            return int(self._db.value("SELECT max(seq) FROM entries") or 0)
        sql = "SELECT max((SELECT max(seq) FROM entries WHERE kind = value)) FROM json_each(?)"
        return int(self._db.value(sql, json.dumps(of_kinds)) or 0)

    def after(
        self,
        position: int,
        kind: str | None = None,
        *,
        appended: Span | None = None,
        saved: Span | None = None,
    ) -> Iterator[tuple[int, Entry]]:
        """Yield the entries after a position, each with its own. It filters as `entries` does."""
        terms = ["kind = ?"] if kind else []
        values: list[object] = [kind] if kind else []
        for column, span in (("timestamp", appended), ("saved_ns", saved)):
            if span:
                terms.append(f"{column} >= ? AND {column} < ?")
                values.extend(span.ns)
        where = " AND ".join([*terms, "seq > ?"])
        sql = f"SELECT * FROM entries WHERE {where} ORDER BY seq LIMIT {_PAGE}"
        while rows := self._db.rows(sql, *values, position):
            position = rows[-1][0]
            yield from ((row[0], _from_row(row)) for row in rows)

    def changes(self, position: int) -> tuple[list[Entry], int]:
        """Return a view's next entries and its new position. A tombstone brings what it erased."""
        changed: list[Entry] = []
        sql = "SELECT * FROM entries WHERE seq > ? ORDER BY seq LIMIT ?"
        for row in self._db.rows(sql, position, _PAGE):
            position, entry = row[0], _from_row(row)
            changed.append(entry)
            if entry.kind == TOMBSTONE:
                changed.extend(self.with_descendants(entry.associated_with))
        return changed, position

    def _select(self, sql: str, *values: object) -> list[Entry]:
        return [_from_row(row) for row in self._db.rows(sql, *values)]

    def close(self) -> None:
        self._db.close()


def _to_row(entry: Entry) -> tuple[object, ...]:
    return (
        entry.id,
        entry.timestamp,
        entry.kind,
        entry.author,
        json.dumps(entry.associated_with),
        entry.saved_at and entry.saved_at.isoformat(),
        entry.saved_at and to_ns(entry.saved_at),
        dump_json(entry.extra) if entry.extra and not entry.erased else None,
        None if entry.erased else dump_json(entry.content),
    )


def _from_row(row: Row) -> Entry:
    _, id, timestamp, kind, author, parents, saved_at, _, extra, content = row
    return Entry(
        id=id,
        timestamp=timestamp,
        kind=kind,
        author=author,
        content=json.loads(content) if content else {},
        associated_with=tuple(json.loads(parents)),
        saved_at=datetime.fromisoformat(saved_at) if saved_at else None,
        erased=content is None,
        extra=json.loads(extra) if extra else {},
    )
