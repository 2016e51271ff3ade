"""A large mail, known by its parts: what to keep of it, and what it is, without holding it whole.

The parts lie on a server or in a file. Either way their lines end in CRLF.
"""

import binascii
import email.utils
import mimetypes
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.parser import BytesHeaderParser
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from brainmail.hashing import stable_id
from brainmail.mail.headers import Headers
from brainmail.mail.identity import mail_id
from brainmail.mail.parts import file_name

MAX_MAIL_BYTES = 100 * 10**6  # a mail over this is never read whole, and has another kind of id
MAX_PARTS = 1_000
MAX_DEPTH = 30

# Stored ids depend on these two.
_END_BYTES = 2_048
_END_ENCODED_BYTES = 4 * _END_BYTES

_SAMPLES = 32
_SAMPLE_BYTES = 256
_COMPARED_TEXT_BYTES = 1_000_000
_CONTENT_HEADERS = re.compile(rb"^content-[\w-]+[ \t]*:.*\n(?:[ \t].*\n)*", re.I | re.M)
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/=]+")
_REST_BOUNDARY = b"brainmail-cut-text"


@dataclass(frozen=True, eq=False)
class MailPart:
    head: bytes  # its headers, and the empty line below them
    place: str  # where its source finds its body
    size: int  # of its body, as encoded
    children: tuple["MailPart", ...] = ()  # a multipart's parts, or the one mail that it encloses

    @cached_property
    def fields(self) -> Message:
        return BytesHeaderParser().parsebytes(self.head)

    @property
    def encoding(self) -> str:
        return str(self.fields.get("content-transfer-encoding", "")).strip().lower()

    @property
    def boundary(self) -> bytes:
        with suppress(TypeError, ValueError):  # Python's reader of parameters can fail
            if self.fields.get_content_maintype() == "multipart":
                return self.fields.get_boundary("").encode("ascii")
        return b""

    @property
    def encloses_mail(self) -> bool:
        is_plain = self.encoding not in ("base64", "quoted-printable")
        return is_plain and self.fields.get_content_type() == "message/rfc822"

    @property
    def is_text(self) -> bool:
        """A multipart that could not be taken apart counts too: its text is at its start."""
        is_text = self.fields.get_content_maintype() in ("text", "multipart")
        return is_text and self.fields.get_content_disposition() != "attachment"

    def walk(self) -> Iterator["MailPart"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["MailPart"]:
        return [part for part in self.walk() if not part.children]


class ByteRange(NamedTuple):
    part: MailPart
    start: int
    length: int


class LargeMail:
    """`read` returns the bytes of each range. It is given many at once, to save round trips."""

    def __init__(self, root: MailPart, read: Callable[[Sequence[ByteRange]], list[bytes]]) -> None:
        self.head = root.head
        self._root = root
        self._leaves = root.leaves()
        self._read = read

    def reduced(self, budget: int) -> bytes:
        """Return a mail with at most so much content, which names each part that it lacks."""
        ranges = [
            ByteRange(part, 0, length) for part, length in self._shares(budget).items() if length
        ]
        bodies = dict(zip((each.part for each in ranges), self._read(ranges), strict=True))
        cut = {each.part for each in ranges if each.length < each.part.size}
        return b"".join(_written(self._root, bodies, cut))

    def _shares(self, budget: int) -> dict[MailPart, int]:
        """The texts come first, each with a good start. Then files, the smallest first."""
        shares, left = {}, budget
        for part in self._leaves:
            shares[part] = min(part.size, budget // 8, left) if part.is_text else 0
            left -= shares[part]
        for part in sorted(self._leaves, key=lambda part: part.size):
            if not part.is_text and part.size <= left:
                shares[part] = part.size
                left -= part.size
        return shares

    def id_by_ends(self) -> str:
        """Return the id of a mail over the limit, from both ends of each part, decoded.

        So it is the same whichever parts are kept, and however a server has encoded them.
        """
        ranges = [
            ByteRange(part, start, min(part.size, _END_ENCODED_BYTES))
            for part in self._leaves
            for start in (0, max(0, part.size - _END_ENCODED_BYTES))
        ]
        data = self._read(ranges)
        ends = []
        for part, first, last in zip(self._leaves, data[::2], data[1::2], strict=True):
            ends.append(_comparable(part, first)[:_END_BYTES])
            ends.append(_comparable(part, last, is_tail=True)[-_END_BYTES:])
        return stable_id("large mail", self._name(), *ends)

    def id_by_content(self) -> str:
        """Return the id that the mail has when it is read whole. This reads every part."""
        message = Message()
        for part in self._leaves:
            message.attach(_Decoded(_decoded(part, *self._read([ByteRange(part, 0, part.size)]))))
        return mail_id(Headers(self.head), message)

    def fingerprint(self) -> str:
        """Hash the mail's name and texts, and each file's size and samples from end to end."""
        ranges = [each for part in self._leaves for each in _samples(part)]
        found: list[str | bytes] = []
        for (part, _, length), data in zip(ranges, self._read(ranges), strict=True):
            found += [_comparable(part, data)] if length == part.size else [str(part.size), data]
        return stable_id(self._name(), Headers(self.head).text("subject"), *found)

    def _name(self) -> str:
        """Hash the Message-ID and the date."""
        return mail_id(Headers(self.head), Message())


class _Decoded(Message):
    """A part that holds its content as bytes. Python's own takes several times the memory."""

    def __init__(self, data: bytes) -> None:
        super().__init__()
        self._data = data

    def get_payload(self, *_: object, **__: object) -> bytes:  # type: ignore[override]
        return self._data


def _samples(part: MailPart) -> list[ByteRange]:
    if part.size <= (_COMPARED_TEXT_BYTES if part.is_text else _SAMPLES * _SAMPLE_BYTES):
        return [ByteRange(part, 0, part.size)]
    last = part.size - _SAMPLE_BYTES
    return [ByteRange(part, last * n // (_SAMPLES - 1), _SAMPLE_BYTES) for n in range(_SAMPLES)]


def _decoded(part: MailPart, data: bytes) -> bytes:
    with suppress(binascii.Error):
        if part.encoding == "base64":
            return binascii.a2b_base64(data)
    return binascii.a2b_qp(data) if part.encoding == "quoted-printable" else data


def _comparable(part: MailPart, data: bytes, *, is_tail: bool = False) -> bytes:
    """Decode the start or the tail of a body, without what differs between copies."""
    if part.encoding == "base64":
        data = _NOT_BASE64.sub(b"", data)
        spare = len(data) % 4
        data = data[spare:] if is_tail else data[: len(data) - spare]
    return _decoded(part, data).replace(b"\r\n", b"\n").rstrip()


def _written(part: MailPart, bodies: dict[MailPart, bytes], cut: set[MailPart]) -> Iterator[bytes]:
    if part.children:
        yield part.head
        children = [_written(child, bodies, cut) for child in part.children]
        yield from _between(part.boundary, children) if part.boundary else children[0]
    elif part in cut:
        lines, _, _ = bodies[part].rpartition(b"\r\n")  # so that its encoding stays whole
        start = lines or bodies[part]
        text = b"".join(_CONTENT_HEADERS.findall(part.head)) + b"\r\n" + start
        rest = _left_out(part, "the rest of the text", part.size - len(start))
        yield _other_headers(part)
        yield b"Content-Type: multipart/mixed; boundary=%s\r\n\r\n" % _REST_BOUNDARY
        yield from _between(_REST_BOUNDARY, [[text], [rest]])
    elif part in bodies or not part.size:
        yield from (part.head, bodies.get(part, b""))
    else:
        yield _other_headers(part) + _left_out(part, _file_name(part), part.size)


def _between(boundary: bytes, parts: Iterable[Iterable[bytes]]) -> Iterator[bytes]:
    for part in parts:
        yield b"--%s\r\n" % boundary
        yield from part
        yield b"\r\n"
    yield b"--%s--\r\n" % boundary


def _other_headers(part: MailPart) -> bytes:
    """Return From, Subject and the like, where the part is a whole mail."""
    others = _CONTENT_HEADERS.sub(b"", part.head).rstrip()
    return others + b"\r\n" if others else b""


def _left_out(part: MailPart, name: str, encoded_size: int) -> bytes:
    """Return the part that stands for content which is elsewhere (RFC 2046, 5.2.3)."""
    size = encoded_size * 57 // 78 if part.encoding == "base64" else encoded_size  # a usual line
    is_plain = name.isascii() and name.isprintable()
    named = f'name="{email.utils.quote(name)}"' if is_plain else f"name*=utf-8''{quote(name, '')}"
    return (
        f"Content-Type: message/external-body; access-type=x-too-large; {named}; size={size}\r\n"
        f"\r\nContent-Type: {part.fields.get_content_type()}\r\n\r\n"
    ).encode("ascii", "replace")


def _file_name(part: MailPart) -> str:
    with suppress(TypeError, ValueError):
        if name := file_name(part.fields):
            return name
    return "attachment" + (mimetypes.guess_extension(part.fields.get_content_type()) or "")
