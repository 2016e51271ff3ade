"""Every file under a path, whether it lies in a folder or in a zip."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from brainmail.errors import BrainmailError, UsageError

CHUNK_BYTES = 256 * 1024
# Deflate cannot pack better than 1,032 to 1, so a zip that claims more has overlapping members.
MAX_ZIP_RATIO = 1_050
MAX_UNZIPPED_GB = 200
_DOCUMENTS = {".docx", ".epub", ".numbers", ".ods", ".odt", ".pages", ".pptx", ".xlsx"}


@dataclass(frozen=True)
class SourceFile:
    label: str  # what messages call it
    parts: tuple[str, ...]  # its path, from the name that the user gave downwards
    size: int
    modified: datetime | None
    open: Callable[[], IO[bytes]]
    named: bool  # given by the user, not found in a folder or zip
    beside: Callable[[str], "SourceFile | None"]  # finds a file by its path from this one's folder

    def chunks(self) -> Iterator[bytes]:
        try:
            with self.open() as stream:
                while chunk := stream.read(CHUNK_BYTES):
                    yield chunk
        except OSError as error:
            raise _cannot_read(self.label, error) from error
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise _damaged(self.label) from error


def joined(chunks: Iterable[bytes]) -> bytes:
    """`bytes.join` would hold every chunk beside the whole."""
    whole = io.BytesIO()
    whole.writelines(chunks)
    return whole.getvalue()


def files_under(path: Path) -> Iterator[SourceFile]:
    """Yield the files in a fixed order. A file in a zip can be read only until the zip's last."""
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}. Check the path.")
    if not path.is_dir() and not path.is_file():
        raise UsageError(
            f"{path} is a pipe or a device. Save its content in a file, and name that."
        )
    whole = path.resolve()
    # The folder above a Maildir's cur or new says whether it is Junk or Sent.
    depth = next((n + 1 for n in (1, 2) if {"cur", "new"} & set(whole.parts[-n:])), 1)
    try:
        if path.is_dir():
            yield from _in_folder(path, whole.parts[-depth:])
        else:
            yield from _at(path, whole.parts[-depth:], named=True)
    except OSError as error:
        raise _cannot_read(error.filename or str(path), error) from error


def _in_folder(folder: Path, parts: tuple[str, ...]) -> Iterator[SourceFile]:
    for name in sorted(os.listdir(folder)):  # noqa: PTH208 (names take a tenth of the memory)
        path = folder / name
        if path.is_file():
            yield from _at(path, (*parts, name), named=False)
        elif path.is_dir() and not path.is_symlink():
            yield from _in_folder(path, (*parts, name))


def _at(path: Path, parts: tuple[str, ...], *, named: bool) -> Iterator[SourceFile]:
    with path.open("rb") as stream:
        zipped = stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    # Documents and workbooks are zips too, and no backlog lives inside one.
    if zipped and path.suffix.lower() not in _DOCUMENTS:
        yield from _in_zip(path, parts)
    else:
        yield _on_disk(path, parts, named=named)


def _on_disk(path: Path, parts: tuple[str, ...], *, named: bool = False) -> SourceFile:
    def beside(name: str) -> SourceFile | None:
        other = path.parent / name
        return _on_disk(other, (*parts[:-1], name)) if other.is_file() else None

    status, opener = path.stat(), lambda: path.open("rb")
    modified = datetime.fromtimestamp(status.st_mtime, UTC)
    return SourceFile(str(path), parts, status.st_size, modified, opener, named, beside)


def _in_zip(path: Path, parts: tuple[str, ...]) -> Iterator[SourceFile]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise _damaged(str(path)) from error
    with archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        _check_zip(path, members)
        by_name = {member.filename: member for member in members}

        def packed(member: zipfile.ZipInfo) -> SourceFile:
            def beside(name: str) -> SourceFile | None:
                other = by_name.get(str(place.parent / name))
                return packed(other) if other else None

            place, opener = PurePosixPath(member.filename), partial(archive.open, member)
            inner, label = (*parts, *place.parts), f"{path}/{member.filename}"
            return SourceFile(
                label, inner, member.file_size, None, opener, named=False, beside=beside
            )

        yield from map(packed, members)


def _check_zip(path: Path, members: list[zipfile.ZipInfo]) -> None:
    unzipped = sum(member.file_size for member in members)
    if unzipped > min(MAX_ZIP_RATIO * path.stat().st_size, MAX_UNZIPPED_GB * 10**9):
        raise BrainmailError(
            f"{path} would unpack to {unzipped // 10**6:,} MB. The limit is {MAX_ZIP_RATIO:,} times"
            f" a zip's size, and {MAX_UNZIPPED_GB} GB. If you trust it, unpack it and import that."
        )
    if any(member.flag_bits & 1 for member in members):
        raise BrainmailError(f"{path} has a password. Unpack it, and import the folder.")
    # zipfile puts no bound on the memory that the other methods take.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise BrainmailError(f"{path} is not packed by Deflate. Unpack it, and import the folder.")


def _cannot_read(label: str, error: OSError) -> BrainmailError:
    return BrainmailError(f"Cannot read {label}: {error.strerror}. Fix that, and import again.")


def _damaged(label: str) -> BrainmailError:
    return BrainmailError(f"{label} is damaged or cut short. Download the zip again.")
