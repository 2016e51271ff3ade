"""Making the folder hold what this home does: writing entries out, repairing and erasing.

Every pass erases anew, since a machine that was offline can upload a stale copy at any time.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from brainmail.progress import Progress, silent
from brainmail.sources.folder.layout import (
    MAX_ENTRY_MB,
    NotYet,
    SyncFolder,
    read_blob_file,
    read_entry_file,
    read_file,
)
from brainmail.sources.folder.report import SyncReport
from brainmail.timeline.blobs import is_hash
from brainmail.timeline.entry import REDACTED, Entry
from brainmail.timeline.store import Timeline

_WRITERS = 16  # each mostly waits for its file to reach the disk
_BATCH = 256


_HASH = re.compile(rb'"([0-9a-f]{64})"')


def send(timeline: Timeline, folder: SyncFolder, report: SyncReport, progress: Progress) -> None:
    send_entries(timeline, folder, timeline.ids(), report, progress)
    for hash in timeline.blob_hashes():
        if not folder.blobs.has(hash) and _is_wanted(timeline, folder, hash):
            _send_blob(timeline, folder, hash)


def send_entries(
    timeline: Timeline,
    folder: SyncFolder,
    ids: list[str],
    report: SyncReport,
    progress: Progress = silent,
) -> None:
    """A file that exists is left alone, though its machine may have timed the entry otherwise."""
    # Newest first: a machine that reads meanwhile then finds no input without its finished work.
    lacking = timeline.newest_first(id for id in ids if not folder.entries.has(id))
    with ThreadPoolExecutor(_WRITERS) as writers:
        for done in range(0, len(lacking), _BATCH):
            progress("Sending", done, len(lacking))
            batch = lacking[done : done + _BATCH]
            list(writers.map(lambda id: _send_entry(timeline, folder, timeline[id]), batch))
            report.sent += len(batch)


def repair(timeline: Timeline, folder: SyncFolder, report: SyncReport, progress: Progress) -> None:
    """Read every file of this home's entries and blobs, and write the damaged ones anew."""
    ids = [id for id in timeline.ids() if folder.entries.path(id).is_file()]
    hashes = [hash for hash in timeline.blob_hashes() if folder.blobs.path(hash).is_file()]
    for done, key in enumerate(ids + hashes):
        progress("Verifying", done, len(ids) + len(hashes))
        with suppress(NotYet):
            if _is_sound(folder, key):
                continue
            if is_hash(key):
                _send_blob(timeline, folder, key)
            else:
                folder.write_entry(timeline[key])
            report.repaired += 1


def _send_entry(timeline: Timeline, folder: SyncFolder, entry: Entry) -> None:
    # The entry goes first. After a crash, a blob that no file names could never be erased.
    folder.write_entry(entry)
    for hash in filter(is_hash, entry.blobs):
        if not folder.blobs.has(hash):
            _send_blob(timeline, folder, hash)


def _send_blob(timeline: Timeline, folder: SyncFolder, hash: str) -> None:
    with suppress(KeyError):  # forgotten meanwhile
        folder.blobs.write(hash, timeline.blob(hash))


def _is_wanted(timeline: Timeline, folder: SyncFolder, hash: str) -> bool:
    """The folder's version of an entry may be erased, or may hold another copy of the mail."""
    versions = (entry for id in timeline.holders(hash) for entry in folder.versions(id))
    return any(hash in entry.blobs for entry in versions)


def _is_sound(folder: SyncFolder, key: str) -> bool:
    shelf, read = (
        (folder.blobs, read_blob_file) if is_hash(key) else (folder.entries, read_entry_file)
    )
    try:
        read(shelf.path(key), key)
    except ValueError:
        return False
    return True


def erase(timeline: Timeline, folder: SyncFolder, erased: list[Entry], report: SyncReport) -> None:
    """Leave one bare envelope of each erased or redacted entry, and no blob that only they held."""
    stale = [(entry, path) for entry in erased for path in _stale_files(folder, entry)]
    # Before the files that name them go, in case of a crash.
    timeline.note_erased_blobs({hash for _, path in stale for hash in _hashes_in(path)})
    for entry, path in stale:
        if path == folder.entries.path(entry.id):
            folder.write_entry(entry)
        else:
            folder.entries.remove(entry.id, path)
        report.erased += 1
    doomed = timeline.erased_blobs() & folder.blobs.keys()
    for hash in doomed - _held_by_waiting_entries(timeline, folder) if doomed else ():
        for path in folder.blobs.copies(hash):
            folder.blobs.remove(hash, path)
            report.erased += 1


def _stale_files(folder: SyncFolder, ours: Entry) -> list[Path]:
    proper, copies = folder.entries.path(ours.id), folder.entries.copies(ours.id)
    return [path for path in copies if path != proper or not _is_bare(path, ours)]


def _is_bare(path: Path, ours: Entry) -> bool:
    """Any machine's erased envelope will do: rewriting each other's would never end."""
    try:
        entry = read_entry_file(path, ours.id)
    except (NotYet, ValueError):
        return False
    is_empty = not entry.content if entry.erased else not ours.erased and entry.content == REDACTED
    return is_empty and not entry.extra


def _hashes_in(path: Path) -> set[str]:
    """Search the bytes, since half a file can name a blob too."""
    with suppress(NotYet, ValueError):
        return {hash.decode() for hash in _HASH.findall(read_file(path, MAX_ENTRY_MB))}
    return set()


def _held_by_waiting_entries(timeline: Timeline, folder: SyncFolder) -> set[str]:
    waiting = folder.entries.keys().difference(timeline.ids())
    return {hash for id in waiting for entry in folder.versions(id) for hash in entry.blobs}
