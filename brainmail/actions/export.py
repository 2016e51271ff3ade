"""Writing the library out, in each format that other programs read."""

import codecs
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from brainmail.actions.opening import open_to_read, refresh_items
from brainmail.atomic import make_folder, write_output
from brainmail.errors import UsageError
from brainmail.home import checked_folder, checked_output
from brainmail.progress import Progress, silent
from brainmail.text.wording import count_of

if TYPE_CHECKING:
    from brainmail.brain import Brain
    from brainmail.exports.markdown import VaultReport


@dataclass(frozen=True)
class FileFormat:
    """A format that is one file, or standard output."""

    lines: Callable[["Brain"], Iterable[bytes]]
    file_mark: bytes = b""  # starts a file, and is left out of a stream
    needs_items: bool = True


@dataclass(frozen=True)
class FolderFormat:
    """A format that is a file an item."""

    write: Callable[["Brain", Path, Progress], "VaultReport"]
    needs_items: bool = True


# Each format's module is imported only when it is used, since every command loads this table.
def _jsonl(brain: "Brain") -> Iterable[bytes]:
    from brainmail.exports.jsonl import entry_lines

    return entry_lines(brain.timeline)


def _markdown(brain: "Brain", folder: Path, progress: Progress) -> "VaultReport":
    from brainmail.exports.markdown import export_vault

    return export_vault(brain.library, folder, progress)


def _bookmarks(brain: "Brain") -> Iterable[bytes]:
    from brainmail.exports.link_lists import bookmark_lines

    return bookmark_lines(brain.items())


def _csv(brain: "Brain") -> Iterable[bytes]:
    from brainmail.exports.link_lists import csv_lines

    return csv_lines(brain.items())


def _ics(brain: "Brain") -> Iterable[bytes]:
    from brainmail.exports.calendar import calendar_lines

    return calendar_lines(brain.library, brain.config.zone)


FORMATS: dict[str, FileFormat | FolderFormat] = {
    # The entries come out whatever state the views are in.
    "jsonl": FileFormat(_jsonl, needs_items=False),
    "markdown": FolderFormat(_markdown),
    "bookmarks": FileFormat(_bookmarks),
    "csv": FileFormat(_csv, codecs.BOM_UTF8),  # without the mark, Excel misreads accents
    "ics": FileFormat(_ics),
}


def export(
    home: Path,
    format: str,
    output: Path | BinaryIO,
    *,
    blobs: Path | None,
    progress: Progress,
    remark: Callable[[str], None],
) -> str | None:
    """Write the library to a path or a stream. For a folder, return what has changed in it.

    It takes a home and not an open one, since it must work on a disk that is full or read-only.
    """
    chosen = FORMATS[format]
    checked = checked_output if isinstance(chosen, FileFormat) else checked_folder
    target = checked(output, home) if isinstance(output, Path) else output
    blob_folder = checked_folder(blobs, home) if blobs else None
    catch_up = refresh_items if chosen.needs_items else None
    summary = None
    with open_to_read(home, remark, catch_up, progress) as brain:
        if blob_folder:
            make_folder(blob_folder)
        if isinstance(chosen, FileFormat):
            _write_file(brain, chosen, target, remark)
        elif isinstance(target, Path):
            make_folder(target)
            summary = _summary(chosen.write(brain, target, progress), target, remark)
        else:
            name = format.capitalize()
            raise UsageError(f"{name} is a file an item. Name a folder with --output DIR.")
        if blob_folder:
            from brainmail.exports.jsonl import write_blobs

            number = write_blobs(brain.timeline, blob_folder, progress)
            remark(f"{count_of(number, 'blob')} in {blob_folder}.")
    return summary


def _write_file(
    brain: "Brain", format: FileFormat, target: Path | BinaryIO, remark: Callable[[str], None]
) -> None:
    if not isinstance(target, Path):
        target.writelines(format.lines(brain))
        target.flush()
        return
    if target.is_dir():
        raise UsageError(f"{target} is a folder. Name a file, or use --format markdown.")
    write_output(target, chain([format.file_mark], format.lines(brain)))
    if target.is_file():
        remark(f"Wrote {target}.")


def _summary(report: "VaultReport", folder: Path, remark: Callable[[str], None]) -> str:
    for name in report.edited:
        remark(f"Out of date, but left as you edited it: {name}")
    return (
        f"{count_of(report.items, 'item')} in {folder}: "
        f"{count_of(report.written, 'file')} written, {report.removed:,} removed."
    )


def export_graph(
    home: Path, file: Path, *, progress: Progress = silent, remark: Callable[[str], None]
) -> tuple[int, int]:
    """Write the graph as GraphML, and return how many nodes and edges it has."""
    with open_to_read(home, remark, lambda brain: brain.recall.catch_up(progress)) as brain:
        return brain.recall.export_graph(file)
