"""What sites ask of a program: to take turns, to keep a pace, and to say who runs it."""

import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from brainmail.fetch.failures import HostPaused, interrupted
from brainmail.media.values import ReadError
from brainmail.text.urls import site_of, split_url

ASKED_DELAYS = {"export.arxiv.org": 3.0}  # seconds between requests

_DEMANDS_CONTACT = re.compile(
    r"(?:.+\.)?(?:(?:wik(?:ipedia|imedia|idata|ibooks|inews|iquote|isource|iversity|ivoyage"
    r"|tionary)|mediawiki)\.org|sec\.gov)"
)


def user_agent(url: str, contact: str) -> str:
    """Return how to introduce this program. Only a site that demands the contact is told it."""
    if contact and _DEMANDS_CONTACT.fullmatch(site_of(url)):
        return f"brainmail (personal read-later assistant; {contact})"
    return "Mozilla/5.0 (compatible; brainmail; personal read-later assistant)"


def missing_contact(url: str, status: int, contact: str) -> ReadError | None:
    """Explain a refusal that giving a contact would mend."""
    if contact or status != 403 or not _DEMANDS_CONTACT.fullmatch(site_of(url)):
        return None
    return ReadError(
        "contact needed",
        f"{site_of(url)} serves only programs that say who runs them. Set contact under [fetch] "
        'in config.toml to your mail address or home page, then run "brainmail retry".',
    )


class Politeness:
    """Limits how many requests a host gets at once, and how soon after one another they start."""

    def __init__(self, at_once: int, delay_seconds: float) -> None:
        self._at_once = at_once
        self._delay = delay_seconds
        self._changed = threading.Condition()
        self._running: Counter[str] = Counter()
        self._next_start: dict[str, float] = {}
        # On the wall clock, since the monotonic one stands still while a laptop sleeps.
        self._paused_until: dict[str, float] = {}
        self._closed = False

    @contextmanager
    def place_at(self, host: str) -> Iterator[None]:
        """Wait until `host` may be asked, and hold one of its places."""
        with self._changed:
            self._wait(host)
            self._running[host] += 1
            self._next_start[host] = time.monotonic() + max(self._delay, ASKED_DELAYS.get(host, 0))
        try:
            yield
        finally:
            with self._changed:
                self._running -= Counter([host])
                self._changed.notify_all()

    def pause(self, host: str, seconds: float) -> None:
        with self._changed:
            until = time.time() + seconds
            self._paused_until[host] = max(until, self._paused_until.get(host, 0))
            self._changed.notify_all()

    def busy_hosts(self) -> set[str]:
        with self._changed:
            now = time.monotonic()
            self._next_start = {host: at for host, at in self._next_start.items() if at > now}
            full = {host for host, count in self._running.items() if count >= self._at_once}
            return full | self._next_start.keys()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _wait(self, host: str) -> None:
        while not self._closed:
            if (pause := self._paused_until.get(host, 0) - time.time()) > 0:
                raise HostPaused(pause)
            if self._running[host] >= self._at_once:
                self._changed.wait()
            elif (delay := self._next_start.get(host, 0) - time.monotonic()) > 0:
                self._changed.wait(delay)
            else:
                return
        raise interrupted()


def host_of(url: str) -> str:
    """Return the name under which politeness is kept: the host, with any port that is given."""
    return split_url(url).netloc.rpartition("@")[2].lower().removeprefix("www.")
