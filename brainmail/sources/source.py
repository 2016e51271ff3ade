"""What a source of notes is, and the parsing that sources of mail share.

A source only reads and parses. Intake does all the storing, so a note flows one way.
"""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from brainmail.errors import BrainmailError
from brainmail.mail.values import Mail, OwnAddresses, Owner, Parsed, Unreadable
from brainmail.progress import Progress
from brainmail.timeline.state import LocalState
from brainmail.workers import WorkerLost, Workers

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    """What is stored in one transaction: all of it, or none."""

    parsed: Sequence[Parsed] = ()
    state: Mapping[str, Any] = field(default_factory=dict)  # local state to set, such as a cursor
    live: Sequence[Parsed] = ()  # came after the source's first pass, so a question is answered
    again: Sequence[Parsed] = ()  # an earlier pass counted these, so they count only if new


Batches = Generator[Batch, None, None]


class Source(Protocol):
    name: str  # stored as each note's `source`
    is_backlog: bool  # whether its notes stay out of the daily digest, whatever their date

    def batches(self, state: LocalState, progress: Progress, stop: threading.Event) -> Batches:
        """Yield what `state` has not passed yet. Each batch is stored before the next is asked for.

        Ids come from content, so a note that is yielded twice is stored once. A bad input is a
        `Skipped` or an `Unreadable`; a `BrainmailError` says that the source itself fails. Only a
        source that may block for long needs to look at `stop`.
        """


class PolledSource(Source, Protocol):
    """A source that `poll` and `run` read. It is made from (config, its section, workers).

    Put a cursor in each batch's `state` and read it with `state.get`, or every poll counts its
    notes again. `mail.parsing.parse_text` makes a note of text, and `hashing.stable_id` its id.
    """

    place: str  # tells it from others of its name, in the name of a fault


class Withheld(BrainmailError):
    """Raised after the last batch: the pass worked, but the next must ask again for some of it."""


@dataclass
class Given:
    """Notes that are parsed already, such as typed text, as a source."""

    name: str
    parsed: Sequence[Parsed]
    is_backlog = False

    def batches(self, state: LocalState, progress: Progress, stop: threading.Event) -> Batches:
        yield Batch(self.parsed)


def in_batches(
    groups: Iterable[Sequence[T]], count: int, size: int, size_of: Callable[[T], int]
) -> Iterator[list[T]]:
    """Gather whole groups into batches, each of which ends once it has that count or size."""
    batch: list[T] = []
    total = 0
    for group in groups:
        batch += group
        total += sum(map(size_of, group))
        if len(batch) >= count or total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def parse_in_worker(mails: Sequence[Mail], me: Owner, workers: Workers) -> list[Parsed]:
    """Parse the mails. One that kills or hangs its worker is kept raw, and costs no other."""
    # A worker imports the module of each class that it is sent.
    mails = [Mail(mail.raw, mail.arrived, mail.sent_copy, mail.id) for mail in mails]
    me = OwnAddresses(me.addresses, me.secret_address)
    try:
        return workers.call(parse_all, mails, me) if mails else []
    except WorkerLost as error:
        from brainmail.mail.identity import unreadable_id

        workers.call(parse_all, [], me)  # raises if workers fail whatever they are given
        if len(mails) > 1:
            return [parsed for mail in mails for parsed in parse_in_worker([mail], me, workers)]
        (mail,) = mails
        lost = Unreadable(unreadable_id(mail.raw), mail.arrived, str(error), mail.raw)
        return [mail.under_own_id(lost)]


def parse_all(mails: Sequence[Mail], me: Owner) -> list[Parsed]:
    """Parse the mails in this process. One that only hands them out never loads the parser."""
    # Even for no mail, so that a parser that cannot be loaded is never blamed on one.
    from brainmail.mail.parsing import parse_messages

    return parse_messages(mails, me)


def with_senders(me: Owner, mails: Sequence[bytes]) -> Owner:
    """Return `me` with the address of whoever sent one of these mails to themselves.

    A mail that the user has stored or dropped is theirs, even if the config lacks its address.
    """
    from brainmail.mail.senders import self_sender

    senders = filter(None, set(map(self_sender, mails)))
    return OwnAddresses((*me.addresses, *senders), me.secret_address)
