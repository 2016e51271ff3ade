"""Taking an mbox apart into its messages, without holding it in memory."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import groupby
from operator import itemgetter

from brainmail.clock import EPOCH
from brainmail.mail.headers import without_lead_in

# Not every writer escapes "From " in a body, so a separator must also look like one (a time of
# day, or at most one word) and have a header below it.
SEPARATOR = re.compile(
    rb"\nFrom ((?=[^\n]{0,300}\d:\d\d)[^\n]{0,400}|\S{0,300} ?\r?)\n(?=>?[!-9;-~]{1,80}:|>From )"
)
_LONGEST_SEPARATOR = 512
_ENVELOPE_DATE = re.compile(
    r"([A-Z][a-z]{2}) +(\d\d?) (\d\d?:\d\d(?::\d\d)?)"
    r"(?: ([+-]\d{4}|[A-Z]{3}))? (\d{4})( [+-]\d{4})?"
)
_ESCAPED = re.compile(rb"\n>(>*From )")


def split_mbox(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """Yield what follows each "From ", and the message in pieces. Pieces not asked for are lost."""
    for (number, envelope), pieces in groupby(_pieces(chunks), key=itemgetter(0)):
        if number:
            yield envelope, (piece for _, piece in pieces)


def envelope_date(envelope: str) -> datetime | None:
    """Read the date on an mbox's "From " line. Gmail puts the offset before the year."""
    match = _ENVELOPE_DATE.search(envelope)
    if not match:
        return None
    month, day, time, early, year, late = match.groups()
    try:
        date = parsedate_to_datetime(f"{day} {month} {year} {time} {early or late or '+0000'}")
    except ValueError:
        return None
    return date.replace(tzinfo=date.tzinfo or UTC) if date.year > EPOCH.year else None


def unescape(message: bytes) -> bytes:
    """Undo what the mbox added: a ">" before "From ", and an empty line at the end."""
    message = unescape_lines(message)
    for line_end in (b"\r\n", b"\n"):
        if message.endswith(b"\n" + line_end):
            return message.removesuffix(line_end)
    return message


def unescape_lines(text: bytes) -> bytes:
    return _ESCAPED.sub(rb"\n\1", text)


def _pieces(chunks: Iterable[bytes]) -> Iterator[tuple[tuple[int, bytes], bytes]]:
    """Label each stretch of the file with the number and envelope of its message."""
    number, envelope, held = 0, b"", b""
    for chunk in chunks:
        data, start = held + chunk if number else b"\n" + without_lead_in(held + chunk), 0
        for match in SEPARATOR.finditer(data):
            yield (number, envelope), data[start : match.start() + 1]
            number, envelope, start = number + 1, match[1], match.end()
        # The end may be the first half of a separator.
        safe = max(start, len(data) - _LONGEST_SEPARATOR)
        yield (number, envelope), data[start:safe]
        held = data[safe:]
    yield (number, envelope), held
