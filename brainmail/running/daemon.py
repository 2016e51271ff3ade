"""The commands that stay up, `run` and `serve`: their start, their log and their end."""

import importlib
import logging
import signal
import sqlite3
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from brainmail.accounts import pool
from brainmail.accounts.endpoints import has_smtp
from brainmail.actions.opening import open_home
from brainmail.brain import Brain
from brainmail.conversation import replies
from brainmail.digest import sender
from brainmail.errors import UsageError
from brainmail.home import LOG_NAME
from brainmail.progress import Progress
from brainmail.running.jobs import Jobs, time_limit
from brainmail.running.upgrades import Installation, restart

log = logging.getLogger(__name__)

UPGRADE = "upgrade"  # the fault's name

_REFUSALS = "refusals"
_UPGRADE_SECONDS = 0.5
_LAST_MAIL_SECONDS = 3
_LOG_BYTES = 1_000_000
_OLD_LOGS = 3


def run(
    home: Path,
    *,
    once: bool,
    check: bool,
    page: Callable[[Brain], AbstractContextManager[object]],
    warn: Callable[[str], object],
    progress_bar: Callable[[], AbstractContextManager[Progress]],
) -> bool:
    """Run the jobs `once`, or beside `page` until a signal comes. Return whether all went well.

    With `check`, only load all that this needs.
    """
    installation = Installation()  # first, so that no change on disk goes unseen
    with progress_bar() as progress:
        brain = open_home(home, progress)
    with brain:
        config = brain.config
        if not config.has_work_to_run:
            raise UsageError('No mailbox is set up. Run "brainmail init" first.')
        _start(brain, stamped=not once)
        if config.digest.send and not has_smtp(config):
            warn('There is no [smtp] section, so no digest is sent. "brainmail init" adds one.')
        if once and not check:
            with progress_bar() as progress, _heeding_refusals(brain):
                jobs = Jobs(brain, threading.Event(), progress)
                jobs.once()
            return not jobs.errors
        _load(brain)
        if not check:
            stop = _stop_on_signals()
            log.info("Running. The digest goes out at %s.", f"{config.digest.time:%H:%M}")
            with page(brain):
                _run_until(stop, brain, installation)
            log.info("Stopped.")
    return True


@contextmanager
def _heeding_refusals(brain: Brain) -> Iterator[None]:
    """Carry the pause after a refused login from one of cron's passes to the next.

    It lasts as long as its fault does, so a `poll` that works ends it.
    """
    state, failing = brain.timeline.state, [f.message for f in brain.timeline.faults.all()]
    stored = state.get(_REFUSALS, {})
    known = {account: pool.Refusal(*values) for account, values in stored.items()}
    refusals = {account: last for account, last in known.items() if last.message in failing}
    with pool.staying_up(refusals):
        yield
    if refusals != known:
        with suppress(sqlite3.OperationalError):  # a full disk, which the jobs have reported
            state.set(_REFUSALS, refusals)


def serve(brain: Brain, page: AbstractContextManager[object]) -> None:
    """Keep `page` up until a signal comes, and read what is added to the library meanwhile."""
    _start(brain, stamped=True)
    stop = _stop_on_signals()
    with page:
        from brainmail.running.triggers import processing  # late, so the page comes up first

        with processing(brain):
            stop.wait()


def _start(brain: Brain, *, stamped: bool) -> None:
    if brain.home:
        start_logging(brain.home, stamped=stamped)
    # This refuses a set of agents with a cycle, so that a long run fails at its start.
    brain.dispatcher  # noqa: B018


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop


def _load(brain: Brain) -> None:
    """Load all that sending mail needs, so that it outlives the files that it came from."""
    brain.digest_sender, brain.recall  # noqa: B018
    for module in (
        "brainmail.running.triggers",
        "brainmail.outgoing.smtp",
        "brainmail.accounts.imap",
    ):
        importlib.import_module(module)


def _run_until(stop: threading.Event, brain: Brain, installation: Installation) -> None:
    """Run the jobs until `stop` is set. After an upgrade, this process becomes the new version."""
    from brainmail.running.triggers import all_jobs

    jobs = Jobs(brain, threading.Event(), installation=installation)
    brain.timeline.faults.clear(UPGRADE)
    with all_jobs(brain, jobs):
        while not stop.wait(_UPGRADE_SECONDS):
            if _can_upgrade(brain, installation, stop):
                _restart_between_mails(brain, stop, jobs.stop)
    # A digest that is cut off before its receipt is sent again, so wait for it, briefly.
    with time_limit(_LAST_MAIL_SECONDS) as late, brain.timeline.locks.hold(sender.LOCK, late):
        pass


def _can_upgrade(brain: Brain, installation: Installation, stop: threading.Event) -> bool:
    known = installation.fault
    is_ready = installation.new_one_is_ready(stop)
    if installation.fault and installation.fault != known:
        brain.timeline.faults.report(UPGRADE, installation.fault)
        log.error("%s", installation.fault)
    return is_ready


def _restart_between_mails(brain: Brain, stop: threading.Event, ending: threading.Event) -> None:
    """Return only if `stop` is set first. The locks are held to the last, so no mail begins."""
    log.info("A new version is installed, and will start once no mail is being sent.")
    locks = brain.timeline.locks
    with locks.hold(replies.LOCK, stop), locks.hold(sender.LOCK, stop):
        if not stop.is_set():
            ending.set()
            brain.close()
            restart(unless=stop)


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Leave out the exception's own text, which may quote a mail."""
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> Any:
        Path(self.baseFilename).touch(mode=0o600)
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported by the jobs; standard error still has the message."""


def start_logging(home: Path, *, stamped: bool) -> None:
    """Log to a rotating file in the home and to standard error, there with times if `stamped`.

    Only brainmail's own messages are kept, since libraries log passwords and mail at will.
    """
    with_time = _Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
    file = _PrivateFile(home / LOG_NAME, "a", _LOG_BYTES, _OLD_LOGS, "utf-8", delay=True)
    file.setFormatter(with_time)
    console = logging.StreamHandler()
    console.setFormatter(with_time if stamped else _Formatter())
    logger = logging.getLogger("brainmail")
    logger.setLevel(logging.INFO)
    logger.handlers = [file, console]
