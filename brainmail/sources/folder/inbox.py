"""The folder's inbox as a source. A file is never changed, and goes only when it is forgotten."""

import operator
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from brainmail.config import Config
from brainmail.hashing import stable_id
from brainmail.mail.values import Note, Reply, Unreadable
from brainmail.media.types import MAX_MEDIA_MB, is_cut_short, is_media, is_playable, media_type_of
from brainmail.progress import Progress
from brainmail.sources.folder.drops import Refused, parse_drop
from brainmail.sources.folder.layout import (
    NotYet,
    behind_placeholder,
    files_in,
    is_draft,
    is_litter,
    is_placeholder,
    read_file,
)
from brainmail.sources.folder.report import SyncReport
from brainmail.sources.source import Batch, Batches
from brainmail.timeline.state import LocalState
from brainmail.workers import WorkerLost, Workers

MAX_FILE_MB = 100
QUIET_SECONDS = 2.0  # a file that has not changed for this long is taken to be whole
STALLED_SECONDS = 600  # and one that looks cut short, after this long

_TAKEN = "sync:inbox"  # only spares reading the files again: a note's id is what makes it once
_DAY_SECONDS = 86_400
_BEING_WRITTEN = "still being written"


@dataclass(frozen=True)
class _Drop:
    path: Path
    size: int
    modified_ns: int
    changed: float  # when it last changed here; a copy keeps its source's time of modification

    @classmethod
    def at(cls, path: Path) -> "_Drop | None":
        try:
            status = path.lstat()
        except FileNotFoundError:
            return None
        return cls(path, status.st_size, status.st_mtime_ns, status.st_ctime)

    @property
    def key(self) -> str:
        """A placeholder has the key of the file that it stands for."""
        return stable_id(str(behind_placeholder(self.path)))

    @property
    def saved_at(self) -> int:
        """Machines agree on the time of modification, but an old photo dropped now is saved now."""
        modified = self.modified_ns // 10**9
        return int(modified if 0 <= self.changed - modified < _DAY_SECONDS else self.changed)


class Inbox:
    """The files in inbox/. One that cannot be taken, or not yet, is named in the report."""

    name = "folder"
    is_backlog = False

    def __init__(self, config: Config, workers: Workers, folder: Path, report: SyncReport) -> None:
        self._config = config
        self._workers = workers
        self._report = report
        self._drops = [drop for file in files_in(folder) if (drop := self._drop(file))]
        self._taken: dict[str, list[int | str]] = {}

    def _drop(self, file: os.DirEntry[str]) -> _Drop | None:
        if is_litter(file.name) or (is_draft(file.name) and not is_placeholder(file.name)):
            return None
        if not file.is_file(follow_symlinks=False):
            self._report.problems.append(f"{file.path} is no plain file. Drop the file itself.")
            return None
        return _Drop.at(Path(file.path))

    def _note_id(self, drop: _Drop) -> str | None:
        size, modified_ns, id = self._taken.get(drop.key, (None, None, None))
        unchanged = (size, modified_ns) == (drop.size, drop.modified_ns)
        return str(id) if id and (unchanged or is_placeholder(drop.path.name)) else None

    def batches(self, state: LocalState, progress: Progress, stop: threading.Event) -> Batches:
        """Yield each new file as a batch of its own, and then the list of those that are taken."""
        stored = state.get(_TAKEN, {})
        self._taken = {drop.key: stored[drop.key] for drop in self._drops if drop.key in stored}
        new = sorted((d for d in self._drops if not self._note_id(d)), key=lambda d: d.changed)
        if new:
            time.sleep(min(QUIET_SECONDS, max(0, new[-1].changed + QUIET_SECONDS - time.time())))
        for done, drop in enumerate(new):
            progress("Reading the inbox", done, len(new))
            try:
                parsed = self._parse(drop)
            except NotYet as reason:
                self._report.waiting[f"{reason}, in the inbox"] += 1
            except (Refused, WorkerLost, ValueError) as error:
                why = str(error).rstrip(".")
                self._report.problems.append(f"{drop.path} was not taken: {why}.")
            else:
                yield Batch([parsed])
                self._taken[drop.key] = [drop.size, drop.modified_ns, parsed.id]
                del parsed  # or one large file is held while the next is read
        if self._taken != stored:
            yield Batch(state={_TAKEN: self._taken})

    def _parse(self, drop: _Drop) -> Note | Reply | Unreadable:
        name, named = drop.path.name, media_type_of(drop.path.name, b"")
        data = read_file(drop.path, MAX_MEDIA_MB if is_media(named) else MAX_FILE_MB)
        # Nothing decodes a recording here, and a worker would cost several copies of it.
        is_recording = is_playable(named) and is_playable(media_type_of(name, data))
        call = operator.call if is_recording else self._workers.call
        if _Drop.at(drop.path) != drop:
            raise NotYet(_BEING_WRITTEN)
        if time.time() - drop.changed < STALLED_SECONDS and (not data or call(is_cut_short, data)):
            raise NotYet(_BEING_WRITTEN)
        if not data:
            raise Refused("it is empty. Drop it again, or remove it")
        saved_at = datetime.fromtimestamp(drop.saved_at, self._config.zone)
        parsed = call(parse_drop, name, data, saved_at, self._config.me)
        if isinstance(parsed, Note) and parsed.links_left_out:
            self._report.problems.append(
                f"Only the first {len(parsed.links)} links of {drop.path} became items. "
                '"brainmail import" takes a list of any length.'
            )
        return parsed

    def remove_forgotten(self, is_erased: Callable[[str], bool]) -> None:
        """Delete each file whose note is erased. Call this after `batches`."""
        for drop in self._drops:
            id = self._note_id(drop)
            if not (id and is_erased(id)):
                continue
            if is_placeholder(drop.path.name):  # it may have been edited since, so it is read first
                self._report.unerased.append(f"Download {drop.path}, so that it can be erased.")
            elif _Drop.at(drop.path) == drop:
                drop.path.unlink(missing_ok=True)
                self._report.erased += 1
