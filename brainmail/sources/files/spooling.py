"""Cutting down a mail that is too large to hold, by way of a temporary file."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import IO

from brainmail.errors import BrainmailError
from brainmail.mail.headers import MAX_HEADER_BYTES, without_lead_in
from brainmail.sources import large_mail
from brainmail.sources.files.mbox import unescape_lines
from brainmail.sources.large_mail import MAX_DEPTH, MAX_PARTS, ByteRange, LargeMail, MailPart

_CHUNK_BYTES = 1 << 20
_LONGEST_LINE = 1_000


def reduce_large(pieces: Iterable[bytes], budget: int, *, escaped: bool) -> tuple[bytes, str]:
    """Return the message cut down to the budget, and the id that a poll gives it."""
    try:
        with tempfile.TemporaryFile() as file:
            file.writelines(_as_served(pieces, escaped))
            size, spool = file.tell(), _Spool(file)
            mail = LargeMail(spool.part(0, size), spool.read)
            id = mail.id_by_ends() if size > large_mail.MAX_MAIL_BYTES else mail.id_by_content()
            return mail.reduced(budget), id
    except OSError as error:
        raise BrainmailError(
            f"Cannot unpack a large mail in {tempfile.gettempdir()}: {error.strerror}. "
            "Make room there, or name another folder in TMPDIR, and import again."
        ) from error


def _as_served(pieces: Iterable[bytes], escaped: bool) -> Iterator[bytes]:
    """Yield the message as an IMAP server would hand it out."""
    for number, lines in enumerate(_cut_before_line_ends(pieces)):
        text = unescape_lines(lines) if escaped else lines
        text = text if number else without_lead_in(text)
        yield text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def _cut_before_line_ends(pieces: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        data = held + piece
        end = data.rfind(b"\n", -_LONGEST_LINE)
        end = len(data) if end < 0 else end
        end -= data.endswith(b"\r", 0, end)
        if end:
            yield data[:end]
        held = data[end:]
    yield held


class _Spool:
    """A part's place is where its body starts in the file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._parts = 0

    def read(self, ranges: Sequence[ByteRange]) -> list[bytes]:
        return [self._at(int(part.place) + start, length) for part, start, length in ranges]

    def part(self, start: int, end: int, depth: int = 0) -> MailPart:
        self._parts += 1
        opening = self._at(start, min(end - start, MAX_HEADER_BYTES))
        blank = re.search(rb"(?:^|\n)\r\n", opening)
        body = start + (blank.end() if blank else len(opening))
        part = MailPart(opening[: body - start], str(body), end - body)
        if part.boundary:
            extents = self._between(part.boundary, body, end)
        else:
            extents = [(body, end)] if part.encloses_mail else []
        if depth >= MAX_DEPTH or self._parts + len(extents) > MAX_PARTS:
            return part
        return replace(part, children=tuple(self.part(*it, depth + 1) for it in extents))

    def _between(self, boundary: bytes, start: int, end: int) -> list[tuple[int, int]]:
        lines = list(islice(self._delimiters(boundary, start - 2, end), MAX_PARTS + 1))
        extents = []
        for (_, after, closes), (before, _, _) in pairwise([*lines, (end, end, True)]):
            if closes:
                break
            extents.append((min(after, before), before))
        return extents

    def _delimiters(self, boundary: bytes, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
        """Yield where each line of the boundary starts and ends, and whether it is the last."""
        line = re.compile(rb"\r\n--%s(--)?[ \t]*(?=\r\n|\Z)" % re.escape(boundary))
        for offset in range(start, end, _CHUNK_BYTES):
            chunk = self._at(offset, min(_CHUNK_BYTES + _LONGEST_LINE, end - offset))
            for match in line.finditer(chunk):
                if match.start() < _CHUNK_BYTES:
                    yield offset + match.start(), offset + match.end() + 2, bool(match[1])

    def _at(self, start: int, length: int) -> bytes:
        self._file.seek(start)
        return self._file.read(length)
