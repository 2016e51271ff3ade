"""Whether an MP4 or WAV file is all there, and how long an MP4 plays. It needs no decoder."""

import struct
from collections.abc import Iterator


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
    index = next((start for name, start, _ in _boxes(data) if name == b"moov"), len(data))
    header = next((start for name, start, _ in _boxes(data, index) if name == b"mvhd"), len(data))
    layout = ">20xIQ" if data[header : header + 1] == b"\1" else ">12xII"
    try:
        ticks_a_second, ticks = struct.unpack_from(layout, data, header)
        return float(ticks / ticks_a_second)
    except (struct.error, ZeroDivisionError):
        return 0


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
