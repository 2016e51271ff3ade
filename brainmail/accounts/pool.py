"""What a process that stays up remembers of each account: an open connection, and refusals.

A server is left alone after it has refused or throttled a login, as a login each minute that keeps
failing can get an account suspended for a day. Outside `staying_up`, each use of a server logs in
afresh, as a single command should.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from brainmail import clock
from brainmail.accounts.credentials import Secret
from brainmail.accounts.endpoints import Endpoint
from brainmail.accounts.faults import LoginRefused, Throttled
from brainmail.hashing import stable_id

if TYPE_CHECKING:
    from imapclient import IMAPClient

PAUSES = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 15, 30, 60))

_lock = threading.Lock()


class Refusal(NamedTuple):
    """The last one, in plain values, so that it can be kept from one process to the next."""

    message: str
    is_of_login: bool  # or else the server throttles
    secret_mark: str
    at: float
    number: int

    def stands(self, secret: Secret) -> bool:
        """A new password is tried at once. A token differs each time, so that says nothing."""
        if self.is_of_login and _mark(secret) != self.secret_mark and not secret.is_token:
            return False
        return self.age() < PAUSES[min(self.number, len(PAUSES)) - 1]

    def age(self) -> timedelta:
        return timedelta(seconds=abs(clock.now().timestamp() - self.at))


def _mark(secret: Secret) -> str:
    """Twelve bits tell a new password from the last, and are too few to give one away."""
    return stable_id(secret.value)[:3]


class Backoff:
    """One account's refusals at one server."""

    def __init__(self, last: Refusal | None) -> None:
        self.last = last
        self._lock = threading.Lock()

    @contextmanager
    def login(self, secret: Secret) -> Iterator[None]:
        """Run a login, or raise the last refusal again if it is too soon for one.

        Logins take turns, so that several connections do not each try a wrong password.
        """
        with self._lock:
            last = self.last
            if last and last.stands(secret):
                raise (LoginRefused if last.is_of_login else Throttled)(last.message)
            try:
                yield
            except (LoginRefused, Throttled) as error:
                self.refused(error, secret)
                raise
            if last and last.is_of_login:
                self.last = None

    def refused(self, error: LoginRefused | Throttled, secret: Secret | None = None) -> None:
        """Start a pause, which is longer if the last one was recent.

        A server that throttles may take each login and balk later, so a login does not end that.
        """
        number = self.last.number + 1 if self.last and self.last.age() < 2 * PAUSES[-1] else 1
        mark, now = _mark(secret) if secret else "", clock.now().timestamp()
        self.last = Refusal(str(error), isinstance(error, LoginRefused), mark, now, number)


class Account:
    """One user at one server."""

    def __init__(self, *, keeps: bool, refusal: Refusal | None = None) -> None:
        self.backoff = Backoff(refusal)
        self._keeps = keeps
        self._spare: IMAPClient | None = None

    def take_spare(self) -> "IMAPClient | None":
        with _lock:
            client, self._spare = self._spare, None
            return client

    def keep_spare(self, client: "IMAPClient") -> bool:
        """Return whether the connection is kept for later. If not, the caller closes it."""
        with _lock:
            if self._keeps and not self._spare:
                self._spare = client
            return self._spare is client

    def drop_spare(self) -> None:
        if client := self.take_spare():
            with suppress(OSError):
                client.shutdown()

    def close(self) -> None:
        self._keeps = False
        self.drop_spare()


_accounts: dict[str, Account] | None = None


def account_at(endpoint: Endpoint) -> Account:
    with _lock:
        if _accounts is None:
            return Account(keeps=False)
        return _accounts.setdefault(f"{endpoint.username} at {endpoint}", Account(keeps=True))


@contextmanager
def staying_up(refusals: dict[str, Refusal] | None = None) -> Iterator[None]:
    """Keep a connection open between its uses, and heed refusals, until the block ends.

    `refusals` are an earlier process's, by account, and are brought up to date for the next.
    """
    global _accounts
    refusals = {} if refusals is None else refusals
    accounts = {name: Account(keeps=True, refusal=last) for name, last in refusals.items()}
    _accounts = accounts
    try:
        yield
    finally:
        with _lock:
            _accounts = None
        refusals.clear()
        for name, account in accounts.items():
            account.close()
            if account.backoff.last:
                refusals[name] = account.backoff.last
