"""Taking in the entries that other machines wrote to the folder, whole and parents first."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from brainmail.progress import Progress
from brainmail.sources.folder.layout import (
    NotYet,
    SyncFolder,
    is_draft,
    read_blob_file,
    read_entry_file,
)
from brainmail.sources.folder.report import SyncReport
from brainmail.sources.source import in_batches
from brainmail.timeline.blobs import Blob, is_hash
from brainmail.timeline.entry import REDACTED, TOMBSTONE, Entry, in_order
from brainmail.timeline.store import Timeline

T = TypeVar("T")
_Arrival = tuple[Entry, list[Blob]]

_BATCH_ENTRIES = 500
_BATCH_BYTES = 32 * 10**6
_ARRIVING_SECONDS = 600  # a file that is still unreadable after this long is damaged
_REPAIR = 'Run "brainmail sync --verify" on a machine that has it.'


class Receiver:
    def __init__(self, timeline: Timeline, folder: SyncFolder, report: SyncReport) -> None:
        self._timeline = timeline
        self._folder = folder
        self._report = report

    def receive(self, ids: set[str], progress: Progress) -> None:
        """Store those of the entries whose parents and blobs are here; the rest wait."""
        envelopes = list(self._envelopes(ids, progress))
        # Tombstones go first, so that what they cover is never stored.
        self._store([(entry, []) for entry in envelopes if entry.kind == TOMBSTONE])
        others = [entry for entry in envelopes if entry.kind != TOMBSTONE]
        done = 0
        # A family is never split, or a running agent would redo the work in its second half.
        families = map(self._arrivals, _families(others))
        for batch in in_batches(families, _BATCH_ENTRIES, _BATCH_BYTES, _size):
            self._store(batch)
            done += len(batch)
            progress("Receiving", done, len(others))
        progress("Receiving", done, len(others))  # also when nothing came

    def _envelopes(self, ids: set[str], progress: Progress) -> Iterator[Entry]:
        """Leave out the bodies, which together need not fit in memory."""
        for done, id in enumerate(ids):
            progress("Looking at new files", done, len(ids))
            if entry := self._entry(id):
                yield entry if entry.kind == TOMBSTONE else replace(entry, content={}, extra={})

    def _arrivals(self, ids: list[str]) -> list[_Arrival]:
        return [
            (entry, list(filter(None, map(self._blob, filter(is_hash, entry.blobs)))))
            for entry in filter(None, map(self._entry, ids))
        ]

    def _store(self, batch: list[_Arrival]) -> None:
        if not batch:
            return
        with self._timeline.transaction():
            for entry, blobs in batch:
                if lack := self._lack(entry, blobs):
                    self._report.waiting[lack] += 1
                else:
                    self._report.received += self._timeline.insert(entry, blobs)

    def _lack(self, entry: Entry, blobs: list[Blob]) -> str | None:
        timeline = self._timeline
        if entry.kind == TOMBSTONE:
            return None
        if not all(parent in timeline for parent in entry.associated_with):
            return "an entry that it came from has not arrived"
        missing = set(filter(is_hash, entry.blobs)) - {blob.hash for blob in blobs}
        if entry.erased or all(map(timeline.has_blob, missing)) or timeline.is_covered(entry):
            return None
        return "its blob has not arrived"

    def _entry(self, id: str) -> Entry | None:
        copies = self._folder.entries.copies(id)
        found, why = self._read(copies, lambda path: read_entry_file(path, id))
        if why:
            self._report.waiting[why] += 1
        # An erased envelope outranks a stale copy, even while its tombstone is on the way.
        return max(found, key=lambda entry: (entry.erased, entry.content == REDACTED), default=None)

    def _blob(self, hash: str) -> Blob | None:
        copies = self._folder.blobs.copies(hash)
        found, _ = self._read(copies, lambda path: Blob.of(read_blob_file(path, hash), hash))
        return next(iter(found), None)

    def _read(self, copies: list[Path], read: Callable[[Path], T]) -> tuple[list[T], str]:
        """Return what the sound copies hold and, if there is none, any reason to wait."""
        found, why, problems = [], "", []
        for path in copies:
            try:
                found.append(read(path))
            except NotYet as reason:
                why = str(reason)
            except ValueError as error:
                if is_draft(path.name) or _is_recent(path):
                    why = "not whole yet"
                else:
                    problems.append(f"{path} cannot be used: {error}. {_REPAIR}")
        if found:
            return found, ""
        self._report.problems += problems
        return [], why


def _size(arrival: _Arrival) -> int:
    return sum(blob.size for blob in arrival[1])


def _is_recent(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime < _ARRIVING_SECONDS
    except FileNotFoundError:
        return True


def _families(entries: list[Entry]) -> Iterator[list[str]]:
    """Yield each oldest ancestor with its descendants, parents first whatever the clocks said."""
    ordered = in_order(entries)
    ids = {entry.id for entry in entries}
    lacking = {entry.id: ids.intersection(entry.associated_with) for entry in ordered}
    children = defaultdict(list)
    for id, parents in lacking.items():
        for parent in parents:
            children[parent].append(id)
    for family in [[id] for id, parents in lacking.items() if not parents]:
        for id in family:  # which grows meanwhile
            for child in children[id]:
                lacking[child].remove(id)
                if not lacking[child]:
                    family.append(child)
        yield family
    yield [id for id, parents in lacking.items() if parents]  # a cycle, which waits for ever
