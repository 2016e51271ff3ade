"""Where each thing lies in the folder, and what is there now.

    entries/3f/3f….json     blobs/a9/a9…     inbox/

A sync service keeps a file's name within the names that it makes up, so every conflict copy,
draft and placeholder can be traced to its entry or blob.
"""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from brainmail.atomic import make_private, write_atomically
from brainmail.errors import BrainmailError, UsageError
from brainmail.hashing import file_hash
from brainmail.sources.folder import downloads
from brainmail.timeline.entry import Entry, from_line, to_line

INBOX = "inbox"
MAX_ENTRY_MB = 200
MAX_BLOB_MB = 1000  # SQLite's own limit
_ENTRIES = "entries"
_BLOBS = "blobs"

# What file managers and sync services leave in any folder.
_LITTER = re.compile(r"\.DS_Store|\._.*|\.dropbox.*|\.st\w+|desktop\.ini|thumbs\.db|Icon\r", re.I)
_UNFINISHED = (".tmp", ".part", ".partial", ".crdownload", ".download", ".!sync")


class NotYet(Exception):
    """The file is not all here. The message is a phrase that can be counted."""


class FolderAway(BrainmailError):
    """A folder that this home has synced with is missing or empty."""

    def __init__(self, root: Path) -> None:
        super().__init__(
            f"The sync folder {root} is missing or empty, so syncing waits: mount its drive. "
            f'If you emptied it on purpose, run "brainmail sync --anew {shlex.quote(str(root))}".'
        )


def is_sync_folder(root: Path) -> bool:
    """Return whether anything that a pass makes is there. A bare mount point has none of it."""
    return (root / INBOX).is_dir() or (
        root.is_dir() and any(_shelf_folders(root, name) for name in (_ENTRIES, _BLOBS))
    )


def _shelf_folders(root: Path, name: str) -> list[Path]:
    """Two machines that make one folder at once can be left with "entries" and "entries 2"."""
    twin = re.compile(rf"{name}(?: \d+|[ ._].*conflict.*)?", re.I)
    named = (path for path in root.iterdir() if twin.fullmatch(path.name))
    return [path for path in named if path.is_dir() and not path.is_symlink()]


def is_litter(name: str) -> bool:
    return bool(_LITTER.fullmatch(name))


def is_placeholder(name: str) -> bool:
    """iCloud Drive leaves ".NAME.icloud" for a file that it has not downloaded."""
    return name.startswith(".") and name.endswith(".icloud")


def behind_placeholder(path: Path) -> Path:
    """Return the file that a placeholder stands for, or any other path as it is."""
    is_one = is_placeholder(path.name)
    return path.with_name(path.name[1:].removesuffix(".icloud")) if is_one else path


def is_draft(name: str) -> bool:
    return name.startswith((".", "~")) or name.lower().endswith(_UNFINISHED)


def files_in(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    """Yield all but folders. A link is never followed, since it could lead anywhere."""
    try:
        with os.scandir(folder) as listing:
            found = list(listing)
    except FileNotFoundError:  # the sync service has just moved it
        return
    for each in found:
        if not each.is_dir(follow_symlinks=False):
            yield each
        elif not each.name.startswith("."):
            yield from files_in(each.path)


def read_file(path: Path, max_megabytes: int) -> bytes:
    """Raise NotYet for what may pass by itself, and ValueError for a file that is too large."""
    if is_placeholder(path.name):
        downloads.ask_for(behind_placeholder(path))
        raise NotYet("not downloaded yet")
    try:
        if path.stat().st_size > max_megabytes * 10**6:
            raise ValueError(f"it is over the limit of {max_megabytes:,} MB")
        return path.read_bytes()
    except PermissionError:
        raise ValueError("its permissions do not let you read it") from None
    except OSError:  # moved meanwhile, or held only in the cloud while the machine is offline
        raise NotYet("not downloaded yet") from None


class Shelf:
    """The files under entries/ or blobs/, by the id or hash that their names hold."""

    def __init__(self, root: Path, name: str, digits: int, ending: str) -> None:
        self._folder = root / name
        self._ending = ending
        self._files: dict[str, list[str]] = {}  # strings: Paths would triple the time of a pass
        self.foreign: list[Path] = []
        key = re.compile(rf"(?<![0-9a-f])[0-9a-f]{{{digits}}}(?![0-9a-f])")
        self._found_folders = _shelf_folders(root, name)
        for file in chain.from_iterable(map(files_in, self._found_folders)):
            found = key.search(file.name)
            if found and file.is_file(follow_symlinks=False) and not file.name.startswith("._"):
                self._files.setdefault(found[0], []).append(file.path)
            elif not is_litter(file.name):
                self.foreign.append(Path(file.path))

    def keys(self) -> set[str]:
        """Return what any file is named for, finished or not."""
        return set(self._files)

    def has(self, key: str) -> bool:
        """A draft does not count, since a crash may have left it."""
        proper = key + self._ending
        for path in self._files.get(key, ()):
            name = path.rpartition("/")[2]
            if name == proper or not is_draft(name) or is_placeholder(name):
                return True
        return False

    def path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}{self._ending}"

    def copies(self, key: str) -> list[Path]:
        """Return every file of a key, the one with the proper name first."""
        return sorted(map(Path, self._files.get(key, ())), key=self.path(key).__ne__)

    def write(self, key: str, data: bytes) -> None:
        path, root = self.path(key), self._folder.parent
        if not self._folder.exists() and not is_sync_folder(root):  # unmounted during the pass
            raise FolderAway(root)
        for folder in (self._folder, path.parent):
            if folder.is_symlink() or folder.is_file():
                raise UsageError(f"{folder} should be a plain folder. Move it away and sync again.")
            folder.mkdir(mode=0o700, exist_ok=True)
        write_atomically(path, [data])
        self._files[key] = list({*self._files.get(key, ()), str(path)})

    def make_private(self, *, has_new_files: bool) -> None:
        """Close what a sync service or an older brainmail left open to all.

        The files are looked at only if some are new or the top folder was open, so a pass with
        nothing to do stays quick, also on a drive that has no modes.
        """
        were_open = [folder for folder in self._found_folders if make_private(folder)]
        if were_open or has_new_files:
            files = [path for paths in self._files.values() for path in paths]
            for path in (*files, *{path.rpartition("/")[0] for path in files}):
                make_private(path)

    def remove(self, key: str, path: Path) -> None:
        path.unlink(missing_ok=True)
        self._files[key].remove(str(path))


class SyncFolder:
    """The folder as it was listed at the start of a pass, with what the pass has written."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.entries = Shelf(root, _ENTRIES, 32, ".json")
        self.blobs = Shelf(root, _BLOBS, 64, "")

    def versions(self, id: str) -> list[Entry]:
        """Return the entry as each of its readable files has it."""
        found = []
        for path in self.entries.copies(id):
            with suppress(NotYet, ValueError):
                found.append(read_entry_file(path, id))
        return found

    def write_entry(self, entry: Entry) -> None:
        self.entries.write(entry.id, to_line(entry))


def read_entry_file(path: Path, id: str) -> Entry:
    entry = from_line(read_file(path, MAX_ENTRY_MB))
    if entry.id != id:
        raise ValueError("it holds an entry with another id")
    return entry


def read_blob_file(path: Path, hash: str) -> bytes:
    data = read_file(path, MAX_BLOB_MB)
    if file_hash(data) != hash:
        raise ValueError("its content does not match its hash")
    return data
