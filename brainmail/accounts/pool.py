"""What a process that stays up remembers of each account: an open connection, and refusals.

Outside `staying_up`, each use of a server logs in afresh, as a single command should.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from brainmail.accounts.backoff import Backoff, Refusal
from brainmail.accounts.endpoints import Endpoint

if TYPE_CHECKING:
    from imapclient import IMAPClient

_lock = threading.Lock()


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
