"""The messages in mail files. Only the user's own are held whole, and workers parse those."""

import os
import plistlib
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import chain

from brainmail import clock
from brainmail.config import Me
from brainmail.errors import PLIST_ERRORS
from brainmail.mail import senders
from brainmail.mail.headers import HEADER_END, MAX_HEADER_BYTES, Headers
from brainmail.mail.values import Mail, OwnAddresses, Parsed, Skipped
from brainmail.sources.files import mbox, spooling
from brainmail.sources.files.walk import SourceFile
from brainmail.sources.source import Batch, Batches, in_batches, parse_all, parse_in_worker
from brainmail.text.folder_names import role_of_folder
from brainmail.workers import WorkerLost, Workers

MAX_MESSAGE_MB = 50

_EMLX_FLAGS = {1 << 24: "junk", 1 << 1: "trash", 1 << 6: "drafts"}
# Thunderbird leaves deleted mail in the file, with bit 3 of its status set.
_THUNDERBIRD_DELETED = re.compile(rb"\nX-Mozilla-Status: [\da-f]{3}[89a-f]")
_HEADER_AFTER_RETURN = re.compile(rb"\r(?:from|to|subject):", re.I)
_MAILDIR_FLAGS = {"T": "trash", "D": "drafts"}
# Where a colon is not allowed in a name, programs write "!" or ";".
_MAILDIR_NAME = re.compile(r"[:!;]2,([A-Za-z]*)$")


BATCH_SIZE = 200
BATCH_BYTES = 2 * 10**6
MAX_WORKERS = 2  # memory is bounded, however many cores there are

_NEVER_READ = {"junk": senders.JUNK, "trash": senders.JUNK, "drafts": senders.DRAFT}


_Unparsed = list[Mail | Skipped]


@dataclass(frozen=True)
class StoredMessage:
    """A message whose body has not been read yet, and can be only until the next one is taken."""

    headers: bytes
    pieces: Iterator[bytes]  # the whole message, headers included
    arrived: datetime | None
    role: str  # "sent", "drafts", "junk", "trash" or nothing
    escaped: bool = False

    def read(self) -> tuple[bytes, str]:
        """Return the message. One over the limit lacks some parts, so its id comes with it."""
        limit, start, size = MAX_MESSAGE_MB * 10**6, [], 0
        for piece in self.pieces:
            start.append(piece)
            size += len(piece)
            if size > limit:
                return spooling.reduce_large(
                    chain(_drained(start), self.pieces), limit, escaped=self.escaped
                )
        raw = b"".join(start)
        return mbox.unescape(raw) if self.escaped else raw, ""


def in_mbox(file: SourceFile, chunks: Iterator[bytes]) -> Iterator[StoredMessage]:
    role = role_of(file.parts)
    for envelope, pieces in mbox.split_mbox(chunks):
        headers, whole = _with_headers(pieces)
        arrived = mbox.envelope_date(envelope.decode("latin-1")) or file.modified
        deleted = _THUNDERBIRD_DELETED.search(b"\n" + headers)
        yield StoredMessage(headers, whole, arrived, "trash" if deleted else role, escaped=True)


def in_eml(file: SourceFile, chunks: Iterator[bytes]) -> Iterator[StoredMessage]:
    """Read a file that is one message, as those of a Maildir are."""
    name = file.parts[-1]
    flags = match[1] if (match := _MAILDIR_NAME.search(name)) else ""
    flagged = next((role for flag, role in _MAILDIR_FLAGS.items() if flag in flags), "")
    role = flagged or role_of(file.parts[:-1])
    chunks = chain([start := next(chunks, b"")], chunks)
    if b"\n" not in start and _HEADER_AFTER_RETURN.search(start):  # an old Mac's line ends
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    yield StoredMessage(*_with_headers(chunks), delivery_time(file) or file.modified, role)


def in_emlx(file: SourceFile, chunks: Iterator[bytes]) -> Iterator[StoredMessage]:
    """Read Apple Mail's own form: a line with a length, the message, then a property list."""
    length, _, start = next(chunks).partition(b"\n")
    pieces: Iterator[bytes] = chain([start], chunks)
    arrived, role = file.modified, role_of(file.parts[:-1])
    if file.size <= MAX_MESSAGE_MB * 10**6:
        data = b"".join(pieces)
        pieces = iter([data[: int(length)]])
        # The message is whole without its list, so a damaged list costs only the flags.
        with suppress(*PLIST_ERRORS, OverflowError):
            facts = plistlib.loads(data[int(length) :].strip(), fmt=plistlib.FMT_XML)
            role = next((r for flag, r in _EMLX_FLAGS.items() if facts["flags"] & flag), role)
            arrived = datetime.fromtimestamp(facts["date-received"], UTC)
    else:
        pieces = _first(int(length), pieces)
    yield StoredMessage(*_with_headers(pieces), arrived, role)


def delivery_time(file: SourceFile) -> datetime | None:
    """Return the time that a name in a Maildir starts with, which outlasts a copy of the folder."""
    seconds = re.match(r"\d{9,10}(?=[._])", file.parts[-1])
    if seconds and file.parts[-2:-1] in (("cur",), ("new",)):
        return datetime.fromtimestamp(int(seconds[0]), UTC)
    return None


def _with_headers(pieces: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    start = b""
    for piece in pieces:
        start += piece
        if len(start) > MAX_HEADER_BYTES or HEADER_END.search(start):
            break
    end = HEADER_END.search(start, 0, MAX_HEADER_BYTES)
    return start[: end.end() if end else MAX_HEADER_BYTES], chain([start], pieces)


def _first(size: int, pieces: Iterator[bytes]) -> Iterator[bytes]:
    for piece in pieces:
        yield piece[: max(0, size)]
        size -= len(piece)


def _drained(pieces: list[bytes]) -> Iterator[bytes]:
    """Yield the pieces, and let go of each."""
    while pieces:
        yield pieces.pop(0)


def role_of(parts: Sequence[str]) -> str:
    """Return "junk", "trash", "drafts", "sent" or nothing."""
    # Dots join a Maildir's levels (".Trash.2019") and set off endings ("Junk.mbox", "Trash.sbd").
    names = [name for part in parts for name in unicodedata.normalize("NFC", part).split(".")]
    role = role_of_folder(*names)
    return "" if role in ("inbox", "archive") else role


def mail_batches(messages: Iterable[StoredMessage | Skipped], me: Me) -> Batches:
    """Parse the user's own messages, and skip the others by their headers."""
    sifted = (_sifted(it, me) if isinstance(it, StoredMessage) else it for it in messages)
    batches = in_batches(([it] for it in sifted), BATCH_SIZE, BATCH_BYTES, _size)
    with closing(Workers(min(os.cpu_count() or 1, MAX_WORKERS))) as workers:
        yield from _parse_batches(batches, me, workers)


def _parse_batches(batches: Iterator[_Unparsed], me: Me, workers: Workers) -> Batches:
    """Parse batches side by side, and singly those that were under way when a worker died."""
    under_way: deque[_Unparsed] = deque()
    parse = partial(parse_all, me=OwnAddresses(me.addresses, me.secret_address))

    def noted() -> Iterator[list[Mail]]:
        for batch in batches:
            under_way.append(batch)
            yield [it for it in batch if isinstance(it, Mail)]

    while True:
        try:
            for parsed in map(iter, workers.map(parse, noted())):
                batch = under_way.popleft()
                yield Batch([it if isinstance(it, Skipped) else next(parsed) for it in batch])
            return
        except WorkerLost:
            while under_way:
                yield Batch([_parse_alone(it, me, workers) for it in under_way.popleft()])


def _parse_alone(it: Mail | Skipped, me: Me, workers: Workers) -> Parsed:
    return it if isinstance(it, Skipped) else parse_in_worker([it], me, workers)[0]


def _sifted(message: StoredMessage, me: Me) -> Mail | Skipped:
    is_sent = message.role == "sent"
    reason = _NEVER_READ.get(message.role) or senders.skip_reason(message.headers, me)
    if reason and not (is_sent and reason == senders.FORGED):
        return Skipped(reason)
    raw, id = message.read()
    return Mail(raw, _arrival(message), sent_copy=is_sent, id=id)


def _arrival(message: StoredMessage) -> datetime:
    """Return the mail's Date. A file's own dates are often made up, so cap only a future one."""
    now = clock.now()
    claimed = Headers(message.headers).date(now)
    return claimed if claimed < now else min(message.arrived or now, now)


def _size(it: Mail | Skipped) -> int:
    return len(it.raw) if isinstance(it, Mail) else 0


def likely_owners(all_headers: Iterable[bytes]) -> list[str]:
    """Return the addresses that mailed themselves and could be the user's, the likeliest first.

    Newsletters also go from a sender to itself, with the readers in Bcc. What marks the owner is
    being named on a good share of all the mail.
    """
    named: Counter[str] = Counter()
    self_senders = set()
    for raw in all_headers:
        mailboxes = Headers(raw).mailboxes("from", "to", "delivered-to")
        addresses = {mailbox.address for mailbox in mailboxes}
        if address := senders.self_sender(raw):
            self_senders.add(address)
            addresses.add(address)
        named.update(addresses)
    most = max(named.values(), default=0)
    likely = [address for address in self_senders if 4 * named[address] > most]
    return sorted(likely, key=lambda address: (-named[address], address))
