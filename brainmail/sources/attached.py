"""The files of one note, as they are stored: none empty, each named apart, a Live Photo as one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from brainmail.mail.values import Attachment, Note
from brainmail.media.containers import mp4_seconds
from brainmail.media.types import item_kind

_EMPTY = "{} came empty (0 bytes), so it was not saved. Send it again."
_LONGEST_CLIP_SECONDS = 5  # a Live Photo's has about three


def with_files_sorted(note: Note) -> Note:
    if not note.attachments:
        return note
    notices = (_EMPTY.format(file.name) for file in note.attachments if not file.data)
    files = _named_apart(_with_clips([file for file in note.attachments if file.data]))
    return replace(note, attachments=tuple(files), notices=(*note.notices, *notices))


def may_be_live(file: Attachment) -> bool:
    """Whether it may be either half of a Live Photo."""
    return _is_picture(file) or _is_clip(file)


def is_clip_of(clip: Attachment, photo: Attachment) -> bool:
    is_namesake = PurePosixPath(clip.name).stem == PurePosixPath(photo.name).stem
    return is_namesake and _is_picture(photo) and _is_clip(clip)


def _is_picture(file: Attachment) -> bool:
    return item_kind(file.media_type) == "picture"


def _is_clip(file: Attachment) -> bool:
    """A longer video is a memory of its own, whatever its name."""
    is_video = item_kind(file.media_type) == "video"
    return is_video and 0 < mp4_seconds(file.data) <= _LONGEST_CLIP_SECONDS


def _with_clips(files: list[Attachment]) -> list[Attachment]:
    for clip in list(filter(_is_clip, files)):
        if photo := next((f for f in files if not f.clip and is_clip_of(clip, f)), None):
            files[files.index(photo)] = replace(photo, clip=clip)
            files.remove(clip)
    return files


def _named_apart(files: Iterable[Attachment]) -> Iterator[Attachment]:
    """Some mail programs call every picture "image.png"."""
    seen: Counter[str] = Counter()
    for file in files:
        seen[file.name] += 1
        name, number = PurePosixPath(file.name), seen[file.name]
        yield file if number == 1 else replace(file, name=f"{name.stem} ({number}){name.suffix}")
