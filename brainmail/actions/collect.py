"""Collecting notes: polling the configured sources, importing files, and syncing a folder."""

import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from brainmail import clock
from brainmail.accounts.endpoints import NO_MAILBOX
from brainmail.brain import Brain
from brainmail.config import Config
from brainmail.errors import BrainmailError, UsageError
from brainmail.progress import Progress, silent
from brainmail.sources.intake import Intake
from brainmail.sources.source import PolledSource, Withheld
from brainmail.sources.tally import Tally, totals
from brainmail.timeline import kinds
from brainmail.timeline.state import LAST_POLL, Fault
from brainmail.upkeep import merging

if TYPE_CHECKING:
    from brainmail.sources.folder.report import SyncReport

# Calls the function whenever something may have come, until the event is set.
Watch = Callable[[threading.Event, Callable[[], object]], None]


def _polled(config: Config) -> list[tuple[type[Any], Sequence[Any]]]:
    """Return each class of `PolledSource`, with its sections of the config. Add a source here."""
    from brainmail.sources.imap.mailbox import Mailbox

    return [
        (Mailbox, config.imap),
    ]


class PartlyPolled(BrainmailError):
    """A source failed, though something was read. `tally` is the count of that."""

    def __init__(self, message: str, tally: Tally) -> None:
        super().__init__(message)
        self.tally = tally


def poll_seconds(config: Config) -> float | None:
    """Return how long `run` waits between polls, or None if there is nothing to poll."""
    return min(
        (it.poll_seconds for _, sections in _polled(config) for it in sections), default=None
    )


def watches(brain: Brain) -> list[Watch]:
    """Return a way to hear of new notes at once, for each source that has one."""
    sources = _configured(brain) if poll_seconds(brain.config) else []
    return [source.watch for source in sources if hasattr(source, "watch")]


def poll(
    brain: Brain,
    *,
    dry_run: bool = False,
    stop: threading.Event | None = None,
    progress: Progress = silent,
) -> Tally:
    """Store the new notes of every configured source, and only then raise if any has failed."""
    sources, stop = _configured(brain), stop or threading.Event()
    intake = Intake(brain.timeline, dry_run=dry_run)
    errors: list[tuple[PolledSource, BrainmailError]] = []
    with brain.timeline.locks.hold("poll", stop):
        for source in sources:
            try:
                intake.take(source, progress, stop)
            except BrainmailError as error:
                errors.append((source, error))
        failures = [error for _, error in errors if not isinstance(error, Withheld)]
        if not (dry_run or stop.is_set()):
            faults = {f"{source.name}:{source.place}": str(error) for source, error in errors}
            _record_outcome(brain, faults, is_complete=not failures)
    if not failures:
        return intake.tally
    message = "\n".join(map(str, failures))
    if intake.tally.read or len(failures) < len(sources):
        raise PartlyPolled(message, intake.tally)
    in_config = all(isinstance(failure, UsageError) for failure in failures)
    raise UsageError(message) if in_config else BrainmailError(message)


def why_empty(brain: Brain) -> list[str]:
    """Return why a mailbox that was read to its end gave no note, if that is so."""
    state, addresses = brain.timeline.state, " or ".join(brain.config.me.addresses)
    if not (brain.config.imap and state.get(LAST_POLL)):
        return []
    if brain.timeline.ids_with(kinds.NOTE, "source", "imap", limit=1):
        return []
    if totals(state).duplicates:  # its notes may have been imported first
        return []
    return [
        f"The mailbox has no notes: none of its mail is from {addresses} to you alone. If you "
        'write to yourself from an alias or from work, "brainmail doctor" finds that address.'
    ]


def poll_faults(brain: Brain) -> list[Fault]:
    """Return what the last poll found wrong, as `status` shows it."""
    names = {kind.name for kind, _ in _polled(brain.config)}
    return [fault for fault in brain.timeline.faults.all() if fault.area in names]


def _configured(brain: Brain) -> list[PolledSource]:
    config = brain.config
    sources = [
        kind(config, section, brain.workers)
        for kind, sections in _polled(config)
        for section in sections
    ]
    if not sources:
        raise UsageError(NO_MAILBOX)
    return sources


def _record_outcome(brain: Brain, faults: dict[str, str], *, is_complete: bool) -> None:
    timeline = brain.timeline
    with timeline.transaction():
        for known in poll_faults(brain):  # also of sources that have left the config
            if known.name not in faults:
                timeline.faults.clear(known.name)
        for name, message in faults.items():
            timeline.faults.report(name, message)
        if is_complete:
            timeline.state.set(LAST_POLL, clock.now().isoformat())


def import_files(
    brain: Brain,
    paths: Iterable[str | Path],
    *,
    dry_run: bool = False,
    date_order: Literal["dmy", "mdy"] | None = None,
    encoding: str = "utf-8",
    blobs: str | Path | None = None,
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
) -> Tally:
    """Store mailbox and bookmark files as backlog, and exports as is. No page is fetched."""
    from brainmail.sources.files.importing import Files, Spelling
    from brainmail.sources.files.restoring import Restorer, find_exports

    spelling = Spelling(brain.config.zone, date_order, encoding)
    exports, others = find_exports([*map(Path, paths)], Path(blobs) if blobs else None, warn)
    files = Files(others, brain.config.me, spelling, warn, brain.library)
    intake = Intake(brain.timeline, dry_run=dry_run)
    for export in exports:
        Restorer(brain.timeline, export, intake.tally, progress).restore(dry_run=dry_run)
    if exports and not dry_run:
        merging.finish_merge(brain)
    return intake.take(files, progress)


def left_after_import(brain: Brain) -> list[str]:
    """Return what an import leaves to others, since it downloads no model."""
    from brainmail.models.embeddings import embedder_for

    if not embedder_for(brain.config):
        return []
    return ['Search finds these by their words. "brainmail process" or "run" adds their meaning.']


def sync(
    brain: Brain,
    folder: Path | None = None,
    *,
    verify: bool = False,
    anew: bool = False,
    progress: Progress = silent,
) -> "SyncReport":
    """Exchange entries with a shared folder, by default the config's, and take in its inbox."""
    from brainmail.sources.folder.syncing import start_anew

    if not (chosen := folder or brain.config.sync.folder):
        raise UsageError("Name a folder to sync with, or set folder under [sync] in config.toml.")
    if anew:
        start_anew(brain.timeline, chosen)
    return merging.sync(brain, chosen, verify=verify, progress=progress)
