"""Raw mail, pages and attachments, as the database holds them.

A file in base64 within a blob is cut out and held as a blob of its own. So an attachment is stored
once, though the raw mail holds it too, and the raw mail still comes back byte for byte.

A large blob goes in and out a piece at a time, to spare copies of it in memory.
"""

import base64
import io
import json
import re
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from brainmail.hashing import file_hash
from brainmail.timeline.database import Database

Write = Callable[[bytes], object]

_LARGE = 32 * 2**20
_PIECE = 2**18
_HASH = re.compile(r"[0-9a-f]{64}")
_SMALLEST_PART = 16_000  # encoded bytes; a smaller file is not worth two more rows
_BASE64_BODY = re.compile(
    rb"\n\r?\n(([A-Za-z0-9+/]{40,}+)(\r?\n)[A-Za-z0-9+/=\r\n]{%d,})" % _SMALLEST_PART
)
_UNUSED = """
DELETE FROM blobs WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM blob_holders WHERE hash = ?1)
AND NOT EXISTS (SELECT 1 FROM blob_parts WHERE part = ?1)
"""


@dataclass(frozen=True)
class BlobPart:
    """A file that was cut out, and how to write it back."""

    position: int  # in what is left of the whole
    blob: "Blob"
    width: int
    line_end: bytes


@dataclass(frozen=True)
class Blob:
    """Bytes as they are stored: compressed, under their hash.

    It can be packed before a transaction begins, so that no writer waits for the compression.
    """

    hash: str
    data: bytes
    is_packed: bool  # a large one is not: it is a video or the like, which does not compress
    parts: tuple[BlobPart, ...] = ()

    @classmethod
    def of(cls, data: bytes, known_hash: str = "") -> "Blob":
        from isal import isal_zlib  # It writes zlib's format, several times as fast.

        rest, parts, taken = bytearray(), [], 0
        for start, end, file, width, line_end in _files_in(data):
            rest += data[taken:start]
            parts.append(BlobPart(len(rest), cls.of(file), width, line_end))
            taken = end
        left = bytes(rest + data[taken:]) if parts else data
        is_packed = len(left) <= _LARGE
        stored = isal_zlib.compress(left, 2) if is_packed else left
        return cls(known_hash or file_hash(data), stored, is_packed, tuple(parts))

    @property
    def size(self) -> int:
        return len(self.data) + sum(part.blob.size for part in self.parts)


def is_hash(name: str) -> bool:
    return bool(_HASH.fullmatch(name))


def write_blob(db: Database, blob: Blob) -> None:
    if (_insert if blob.is_packed else _insert_large)(db, blob):
        for part in blob.parts:
            write_blob(db, part.blob)
            row = (blob.hash, part.position, part.blob.hash, part.width, part.line_end)
            db.execute("INSERT INTO blob_parts VALUES (?, ?, ?, ?, ?)", *row)


def _insert(db: Database, blob: Blob) -> bool:
    return bool(db.execute("INSERT INTO blobs VALUES (?, ?)", blob.hash, blob.data))


def _insert_large(db: Database, blob: Blob) -> bool:
    """SQLite holds the zeros for a moment, to show them to a trigger. That is the only copy."""
    size = sum(map(len, _framed(blob.data)))
    if not db.execute("INSERT INTO blobs VALUES (?, zeroblob(?))", blob.hash, size):
        return False
    rowid = db.value("SELECT rowid FROM blobs WHERE hash = ?", blob.hash)
    with db.open_cell("blobs", "packed", rowid, readonly=False) as cell:
        for piece in _framed(blob.data):
            cell.write(piece)
    return True


def _framed(data: bytes) -> Iterator[bytes]:
    """Yield the data in zlib's format, uncompressed."""
    framer = zlib.compressobj(0)
    for start in range(0, len(data), _PIECE):
        yield framer.compress(data[start : start + _PIECE])
    yield framer.flush()


def read_blob(db: Database, hash: str, start: int = 0, end: int | None = None) -> bytes:
    """Return the bytes as they were given, or a range of them, or raise KeyError."""
    wanted, at = io.BytesIO(), 0
    with closing(_pieces(db, hash)) as pieces:
        for piece in pieces:
            wanted.write(piece[max(0, start - at) : None if end is None else end - at])
            at += len(piece)
            if end is not None and at >= end:
                break
    return wanted.getvalue()


def copy_blob(db: Database, hash: str, write: Write) -> None:
    """Write the bytes as they were given, or raise KeyError."""
    with closing(_pieces(db, hash)) as pieces:
        for piece in pieces:
            write(piece)


def _pieces(db: Database, hash: str) -> Generator[bytes, None, None]:
    """It holds the database until it is closed."""
    sql = "SELECT position, part, width, line_end FROM blob_parts WHERE whole = ? ORDER BY position"
    # First, so that a blob erased meanwhile is missing and not short.
    if not (parts := db.rows(sql, hash)):
        yield from _unpacked(db, hash)
        return
    rest = io.BytesIO(b"".join(_unpacked(db, hash)))
    for position, part, width, line_end in parts:
        yield rest.read(position - rest.tell())
        yield _encoded(read_blob(db, part), width, line_end)
    yield rest.read()


def _unpacked(db: Database, hash: str) -> Iterator[bytes]:
    from isal import isal_zlib

    sql = "SELECT rowid, CASE WHEN length(packed) <= ? THEN packed END FROM blobs WHERE hash = ?"
    if not (found := db.rows(sql, _PIECE, hash)):
        raise KeyError(hash)
    ((rowid, packed),) = found
    if packed is not None:
        yield isal_zlib.decompress(packed)
        return
    unpacker = isal_zlib.decompressobj()
    with db.open_cell("blobs", "packed", rowid, readonly=True) as cell:
        # Another process may have erased it just now, and given its row to another.
        if db.value("SELECT hash FROM blobs WHERE rowid = ?", rowid) != hash:
            raise KeyError(hash)
        yield from map(unpacker.decompress, iter(partial(cell.read, _PIECE), b""))
    if not unpacker.eof:
        raise zlib.error("the blob is cut short")


def release_parts(db: Database, hashes: Iterable[str]) -> None:
    """For each of these blobs that is gone, delete the parts that nothing else needs."""
    gone = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT hash FROM blobs)"
    for whole in db.column(gone, json.dumps(list(hashes))):
        parts = db.column("SELECT part FROM blob_parts WHERE whole = ?", whole)
        db.execute("DELETE FROM blob_parts WHERE whole = ?", whole)
        db.execute_many(_UNUSED, [(part,) for part in parts])
        release_parts(db, parts)


def _files_in(data: bytes) -> Iterator[tuple[int, int, bytes, int, bytes]]:
    """Yield each large base64 body that can be written back exactly: its span, bytes and layout."""
    for match in _BASE64_BODY.finditer(data) if len(data) > _SMALLEST_PART else ():
        written, width, line_end = match[1].rstrip(), len(match[2]), match[3]
        with suppress(ValueError):
            if _encoded(file := base64.b64decode(written), width, line_end) == written:
                yield match.start(1), match.start(1) + len(written), file, width, line_end


def _encoded(file: bytes, width: int, line_end: bytes) -> bytes:
    text = base64.b64encode(file)
    return line_end.join(text[start : start + width] for start in range(0, len(text), width))
