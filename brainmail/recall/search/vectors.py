"""Passage vectors: stored as one byte a dimension, and searched whole in memory."""

import json
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from brainmail.models.embeddings import Vectors, unit
from brainmail.recall.search.word_index import Scores
from brainmail.timeline.database import Database

SCHEMA = """
DROP TABLE IF EXISTS search_vectors;
DROP TABLE IF EXISTS search_vectors_due;
CREATE TABLE search_vectors (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER NOT NULL UNIQUE,
    keys TEXT NOT NULL, vectors BLOB NOT NULL
);
CREATE TABLE search_vectors_due (number INTEGER PRIMARY KEY);
"""

_DUE = "FROM search_vectors_due WHERE number NOT IN (SELECT value FROM json_each(?))"
_HAS_VECTORS = "number IN (SELECT number FROM search_vectors)"
_BLOCK_ITEMS = 1000
_SPARE_BLOCKS = 100


@dataclass(frozen=True)
class _Block:
    numbers: NDArray[np.int64]
    starts: NDArray[np.int64]  # each item's first row
    rows: Vectors

    @cached_property
    def centres(self) -> Vectors:
        return unit(np.add.reduceat(self.rows, self.starts))


def packed(vector: Vectors) -> bytes:
    """Return the vector's direction. Its length is restored on reading."""
    return np.round(vector * 127 / max(np.abs(vector).max(), 1e-9)).astype(np.int8).tobytes()


class VectorIndex:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lock = threading.Lock()
        self._forget_loaded()

    def stored(self, number: int) -> dict[str, bytes]:
        """Return an item's packed vectors, by their passages' keys."""
        sql = "SELECT keys, vectors FROM search_vectors WHERE number = ?"
        for keys, data in self._db.rows(sql, number):
            width = len(data) // len(keys.split())
            return {key: data[at * width : (at + 1) * width] for at, key in enumerate(keys.split())}
        return {}

    def of(self, number: int) -> dict[str, Vectors]:
        stored = self.stored(number)
        rows = _unpacked(b"".join(stored.values()), len(stored)) if stored else ()
        return dict(zip(stored, rows, strict=True))

    def want(self, number: int, keys: Sequence[str], made: Mapping[str, bytes] = {}) -> None:
        """Keep an item's vectors that are under these keys, and make it due if it lacks any."""
        stored = self.stored(number)
        known = {**stored, **made}
        kept = {key: known[key] for key in keys if key in known}
        if list(kept) != list(stored):
            self.put(number, kept)
        if len(kept) < len(keys):
            self._db.execute("INSERT OR IGNORE INTO search_vectors_due VALUES (?)", number)
        else:
            self._db.execute("DELETE FROM search_vectors_due WHERE number = ?", number)

    def put(self, number: int, vectors: Mapping[str, bytes]) -> None:
        self._db.execute("DELETE FROM search_vectors WHERE number = ?", number)
        self._db.execute("DELETE FROM search_vectors_due WHERE number = ?", number)
        if vectors:
            row = (number, " ".join(vectors), b"".join(vectors.values()))
            self._db.execute("INSERT INTO search_vectors VALUES (NULL, ?, ?, ?)", *row)

    def clear(self) -> None:
        """Drop every vector, and make its item due."""
        self._db.execute(
            "INSERT OR IGNORE INTO search_vectors_due SELECT number FROM search_vectors"
        )
        self._db.execute("DELETE FROM search_vectors")

    def remove_all(self) -> None:
        """Drop every vector, and leave nothing due."""
        self._db.execute("DELETE FROM search_vectors")
        self._db.execute("DELETE FROM search_vectors_due")

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM search_vectors"))

    def count_due(self, besides: Collection[int]) -> int:
        return int(self._db.value(f"SELECT count(*) {_DUE}", json.dumps(list(besides))))

    def count_bare(self, besides: Collection[int]) -> int:
        """Return how many of the due items have no vector at all."""
        sql = f"SELECT count(*) {_DUE} AND NOT {_HAS_VECTORS}"
        return int(self._db.value(sql, json.dumps(list(besides))))

    def due(self, limit: int, besides: Collection[int]) -> list[int]:
        """Return due items, the last indexed first. While any has no vector, only those."""
        only = f"AND NOT {_HAS_VECTORS}" if self.count_bare(besides) else ""
        sql = f"SELECT number {_DUE} {only} ORDER BY 1 DESC LIMIT ?"
        return self._db.column(sql, json.dumps(list(besides)), limit)

    def closeness(self, query: Vectors, size: int) -> Scores:
        """Return the cosine of each item's nearest passage, or NaN if it has no vector."""
        return self._each(
            lambda block: np.maximum.reduceat(np.einsum("ij,j", block.rows, query), block.starts),
            len(query),
            size,
        )

    def likeness(self, centre: Vectors, size: int) -> Scores:
        """Return the cosine of the centre of each item's passages, or NaN if it has no vector."""
        return self._each(lambda block: np.einsum("ij,j", block.centres, centre), len(centre), size)

    def _each(self, measure: Callable[[_Block], Vectors], width: int, size: int) -> Scores:
        found = np.full(size, np.nan)
        for block in self._loaded():  # a later block holds an item's later vectors
            if block.rows.shape[1] == width:
                known = block.numbers < size
                found[block.numbers[known]] = measure(block)[known]
        return found

    def _loaded(self) -> list[_Block]:
        with self._lock:
            self._load_new()
            scattered = len(self._blocks) > len(self._numbers) / _BLOCK_ITEMS + _SPARE_BLOCKS
            if scattered or len(self._numbers) != self.count():  # some were deleted
                self._forget_loaded()
                self._load_new()
            return list(self._blocks)

    def _forget_loaded(self) -> None:
        self._blocks: list[_Block] = []
        self._numbers: set[int] = set()
        self._revision = 0

    def _load_new(self) -> None:
        sql = "SELECT * FROM search_vectors WHERE revision > ? ORDER BY revision LIMIT ?"
        while rows := self._db.rows(sql, self._revision, _BLOCK_ITEMS):
            revisions, numbers, keys, vectors = zip(*rows, strict=True)
            counts = np.array([each.count(" ") + 1 for each in keys])
            unpacked = _unpacked(b"".join(vectors), int(counts.sum()))
            self._blocks.append(_Block(np.array(numbers), counts.cumsum() - counts, unpacked))
            self._numbers.update(numbers)
            self._revision = revisions[-1]


def _unpacked(data: bytes, count: int) -> Vectors:
    rows = np.frombuffer(data, np.int8).reshape(count, -1).astype(np.float32)
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1)[:, None]
    return rows
