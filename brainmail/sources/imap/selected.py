"""The questions put to an open folder, down to single parts of a large mail. None changes it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from functools import partial
from itertools import pairwise
from typing import Any

from imapclient import IMAPClient
from imapclient.response_types import BodyData

from brainmail import clock
from brainmail.accounts.folders import has_labels
from brainmail.config import Me
from brainmail.mail.headers import MAX_HEADER_BYTES
from brainmail.mail.senders import GMAIL_DOMAINS
from brainmail.sources.large_mail import MAX_DEPTH, MAX_PARTS, ByteRange, LargeMail, MailPart

WINDOW = 5_000  # mails whose senders are asked for at once

_ADDRESS_HEADERS = "BODY.PEEK[HEADER.FIELDS (FROM TO CC BCC)]"
_FROM_HEADER = "BODY.PEEK[HEADER.FIELDS (FROM)]"
_FROM = re.compile(r"^from[ \t]*:.*(?:\n[ \t].*)*", re.M)
_UID = re.compile(rb"\bUID (\d+)", re.I)


_ITEMS = 100  # a command, which must fit in 8 KB

_SectionRange = tuple[str, int, int | None]  # its name, where to start, and how much; None for all


@dataclass(frozen=True)
class Extent:
    uidvalidity: int
    count: int
    end: int  # above every UID in the folder


@dataclass(frozen=True)
class MailPreview:
    """Enough of a mail to tell whether it is worth downloading."""

    addresses: bytes  # its From, To, Cc and Bcc headers
    size: int
    flags: frozenset[bytes]  # and Gmail's labels, all in lower case
    arrived: datetime


def select(client: IMAPClient, folder: str) -> Extent:
    status = client.select_folder(folder, readonly=True)
    count = status.get(b"EXISTS", 0)
    end = status.get(b"UIDNEXT") or max(_uids_at(client, [count] if count else []), default=0) + 1
    return Extent(status.get(b"UIDVALIDITY", 0), count, end)


def windows(client: IMAPClient, start: int, extent: Extent) -> list[range]:
    """Cut the UIDs from `start` on into ranges of WINDOW mails, by position: UIDs can be sparse."""
    if not extent.count or start >= extent.end:
        return []
    cuts: list[int] = []
    if extent.end - start > WINDOW:
        cuts = _uids_at(client, range(WINDOW + 1, extent.count + 1, WINDOW))
    edges = [start, *(uid for uid in cuts if start < uid < extent.end), extent.end]
    return [range(low, high) for low, high in pairwise(edges)]


def candidates(client: IMAPClient, window: range, me: Me) -> list[int]:
    """Return the window's mail, less that whose own headers show that it is no note.

    A search for the sender would be quicker, but it asks an index, which can lag. The domain
    finds an address under any plus tag or, at Gmail, any dots.
    """
    domains = {address.rpartition("@")[2].lower() for address in me.addresses}
    domains |= GMAIL_DOMAINS if domains & GMAIL_DOMAINS else set()
    secret = (me.secret_address or "").lower()
    found = set(client.search(["UID", _span(window)]))  # in case the fetch leaves one out
    for uid, headers in _fetch_window(client, window, _ADDRESS_HEADERS if secret else _FROM_HEADER):
        text = (headers or b"").decode("utf-8", "replace").lower()
        sender = "".join(_FROM.findall(text))
        if headers is None or any(it in sender for it in domains) or (secret and secret in text):
            found.add(uid)
        else:
            found.discard(uid)
    return sorted(uid for uid in found if uid in window)


def newest_headers(
    client: IMAPClient, folder: str, most: int, names: Sequence[str]
) -> Iterator[bytes]:
    """Open a folder, and yield these headers of its last mails."""
    if count := select(client, folder).count:
        fields = f"(UID BODY.PEEK[HEADER.FIELDS ({' '.join(names).upper()})])"
        reply = client._imap.fetch(f"{max(1, count - most + 1)}:{count}", fields)
        yield from (headers for _, headers in _fetched(*reply) if headers)


def all_in(client: IMAPClient, window: range) -> list[int]:
    return sorted({uid for uid, _ in _fetch_window(client, window, "FLAGS") if uid in window})


def still_there(client: IMAPClient, uids: Sequence[int]) -> set[int]:
    return set(client.fetch(uids, ["FLAGS"]))


def previews(client: IMAPClient, uids: Sequence[int]) -> dict[int, MailPreview]:
    labels = ["X-GM-LABELS"] if has_labels(client) else []
    found = {}
    for uid, data in client.fetch(
        uids, ["FLAGS", "RFC822.SIZE", "INTERNALDATE", *labels, _ADDRESS_HEADERS]
    ).items():
        if addresses := _headers(data):
            flags = (*(data.get(b"FLAGS") or ()), *(data.get(b"X-GM-LABELS") or ()))
            lower = frozenset(flag.lower() for flag in flags if isinstance(flag, bytes))
            found[uid] = MailPreview(
                addresses, data.get(b"RFC822.SIZE") or 0, lower, _arrival(data)
            )
    return found


def bodies(client: IMAPClient, uids: Sequence[int]) -> dict[int, bytes]:
    """Return each whole mail that the server hands out."""
    fetched = client.fetch(uids, ["BODY.PEEK[]"])
    return {uid: raw for uid, data in fetched.items() if (raw := data.get(b"BODY[]"))}


def _arrival(data: dict[bytes, Any]) -> datetime:
    moment: datetime = data.get(b"INTERNALDATE") or clock.now()
    # IMAPClient's own kind of offset cannot be unpickled by a worker.
    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))


def _headers(data: dict[bytes, Any]) -> bytes | None:
    # Servers differ in how they spell the list of fields back.
    return next((value for key, value in data.items() if key.startswith(b"BODY[H")), None)


def _span(window: range) -> str:
    return f"{window[0]}:{window[-1]}"


def _uids_at(client: IMAPClient, positions: Sequence[int]) -> list[int]:
    if not positions:
        return []
    reply = client._imap.fetch(",".join(map(str, positions)), "(UID)")
    return sorted(uid for uid, _ in _fetched(*reply))


def _fetch_window(
    client: IMAPClient, window: range, item: str
) -> Iterator[tuple[int, bytes | None]]:
    # IMAPClient takes no range of UIDs, and its parser is slow for a whole mailbox.
    return _fetched(*client._imap.uid("FETCH", _span(window), f"({item})"))


def _fetched(status: str, lines: list[Any]) -> Iterator[tuple[int, bytes | None]]:
    """Yield each mail's UID, and the one literal that came with it, from imaplib's reply."""
    if status != "OK":
        raise IMAPClient.Error(f"fetch failed: {lines[-1].decode(errors='replace')}")
    rest = filter(None, lines)
    for line in rest:
        # What follows a literal is a line of its own, and may hold the UID.
        text, literal = (
            (line[0] + next(rest, b""), line[1]) if isinstance(line, tuple) else (line, None)
        )
        if uid := _UID.search(text):
            yield int(uid[1]), b"" if b'] ""' in text else literal


class PartWithheld(Exception):
    """The server did not hand out a part, or told nothing usable about the parts."""


def large_mail_at(client: IMAPClient, uid: int, size: int) -> LargeMail:
    try:
        outline = _mail(client.fetch([uid], ["BODYSTRUCTURE"])[uid][b"BODYSTRUCTURE"], "", 0)
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError):
        raise PartWithheld from None
    parts = list(outline.walk())
    if len(parts) > MAX_PARTS:
        parts = [outline := replace(outline, children=())]
    names = [part.head.decode() for part in parts]
    heads = _fetch_items(client, uid, [(name, 0, MAX_HEADER_BYTES) for name in names])
    root = _with_heads(outline, dict(zip(names, heads, strict=True)))
    if not root.head.strip():
        raise PartWithheld
    if sum(leaf.size for leaf in root.leaves()) < size // 2:  # the server could not take it apart
        root = replace(root, size=size - len(root.head), children=())
    return LargeMail(root, partial(_read, client, uid))


def _mail(structure: Any, prefix: str, depth: int) -> MailPart:
    """Return a mail's tree (RFC 3501, 6.4.5). Each head is as yet only its section's name."""
    body = BodyData.create(structure) if isinstance(structure[0], tuple) else structure
    if isinstance(body[0], list):
        return _part(body, f"{prefix}HEADER", f"{prefix}TEXT", prefix, depth)
    return _part(body, f"{prefix}HEADER", f"{prefix}1", f"{prefix}1.", depth)


def _part(body: Any, head: str, place: str, prefix: str, depth: int) -> MailPart:
    if isinstance(body[0], list):
        children = tuple(
            _part(child, f"{prefix}{n}.MIME", f"{prefix}{n}", f"{prefix}{n}.", depth + 1)
            for n, child in enumerate(body[0], 1)
        )
        size = sum(child.size for child in children)
    else:
        encloses = (body[0].lower(), body[1].lower()) == (b"message", b"rfc822")
        has_tree = encloses and len(body) > 8 and isinstance(body[8], tuple)
        children, size = (_mail(body[8], prefix, depth + 1),) if has_tree else (), int(body[6])
    return MailPart(head.encode(), place, size, children if depth < MAX_DEPTH else ())


def _with_heads(outline: MailPart, heads: dict[str, bytes]) -> MailPart:
    head = heads[outline.head.decode()].rstrip(b"\r\n")
    part = MailPart(head + b"\r\n\r\n" if head else b"\r\n", outline.place, outline.size)
    if not (part.boundary or part.encloses_mail):
        return part
    return replace(part, children=tuple(_with_heads(child, heads) for child in outline.children))


def _read(client: IMAPClient, uid: int, ranges: Sequence[ByteRange]) -> list[bytes]:
    # Some servers only estimate a size, so a whole part is asked for without one.
    items = [(p.place, start, None if n == p.size else n) for p, start, n in ranges if n]
    found = iter(_fetch_items(client, uid, items))
    return [next(found) if each.length else b"" for each in ranges]


def _fetch_items(client: IMAPClient, uid: int, items: Sequence[_SectionRange]) -> list[bytes]:
    unique, found = list(dict.fromkeys(items)), {}
    for first in range(0, len(unique), _ITEMS):
        group = unique[first : first + _ITEMS]
        asked = [f"BODY.PEEK[{name}]" + (f"<{at}.{n}>" if n else "") for name, at, n in group]
        reply = client.fetch([uid], asked).get(uid, {})
        for name, at, n in group:
            data = reply.get((f"BODY[{name}]" + (f"<{at}>" if n else "")).encode())
            if not isinstance(data, bytes):
                raise PartWithheld
            found[name, at, n] = data
    return [found[item] for item in items]
