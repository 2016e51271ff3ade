"""Whether an MP4 or WAV file is all there, and an MP4's length and date, without a decoder."""

import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1904, 1, 1, tzinfo=UTC)
_LIKELY_TIMES = range(27 * 10**8, 10**10)  # from 1989: a device with no clock writes 1904 or 1970


def is_mp4_cut_short(data: bytes) -> bool:
    """Whether its boxes run past its end, or lack the index, which a recorder writes last."""
    has_index = False
    for name, _, end in _boxes(data):
        if end > len(data):
            return True
        has_index |= name == b"moov"
    return not has_index


def mp4_seconds(data: bytes) -> float:
    """Return the length that its index states, or 0."""
    _, ticks_a_second, ticks = _header(data)
    return ticks / ticks_a_second if ticks_a_second else 0


def mp4_made_at(data: bytes) -> datetime | None:
    made, _, _ = _header(data)
    return _EPOCH + timedelta(seconds=made) if made in _LIKELY_TIMES else None


def _header(data: bytes) -> tuple[int, ...]:
    """Return the second at which it was made, its ticks a second, and its length in ticks."""
    index = next((start for name, start, _ in _boxes(data) if name == b"moov"), len(data))
    header = next((start for name, start, _ in _boxes(data, index) if name == b"mvhd"), len(data))
    layout = ">4xQ8xIQ" if data[header : header + 1] == b"\1" else ">4xI4xII"
    try:
        return struct.unpack_from(layout, data, header)
    except struct.error:
        return 0, 0, 0


def _boxes(data: bytes, at: int = 0) -> Iterator[tuple[bytes, int, int]]:
    """Yield the name of each box, and where its content starts and ends."""
    while at + 8 <= len(data):
        (size, name), start = struct.unpack_from(">I4s", data, at), at + 8
        if size == 1:  # the true size follows
            size, start = int.from_bytes(data[start : start + 8]), start + 8
        at = at + size if size >= 8 else len(data)  # else it runs to the end of the file
        yield name, start, at


def is_wav_cut_short(data: bytes) -> bool:
    """A file that was written to a pipe gives a length near 2 or 4 GB, for want of the true one."""
    return len(data) < int.from_bytes(data[4:8], "little") + 8 < 2**30
