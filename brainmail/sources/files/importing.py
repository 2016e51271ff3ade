"""Files as a source: the notes in everything under some paths."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cached_property
from itertools import chain, groupby, islice, permutations
from pathlib import Path

import webencodings

from brainmail import clock
from brainmail.config import Me
from brainmail.errors import BrainmailError, UsageError
from brainmail.hashing import stable_id
from brainmail.library.library import Library
from brainmail.library.mentions import forgotten_files
from brainmail.mail.values import Attachment, Note, Skipped
from brainmail.media.containers import mp4_made_at
from brainmail.media.types import MAX_MEDIA_MB, item_kind, media_type_of
from brainmail.progress import Progress
from brainmail.sources.attached import is_clip_of, may_be_live
from brainmail.sources.files.companions import is_companion, with_companions
from brainmail.sources.files.dates import DateOrder, read_dates
from brainmail.sources.files.formats import (
    ImportFormat,
    ItemFormat,
    LinkFormat,
    MailFormat,
    PageFormat,
    PasswordFormat,
    is_users_own,
    recognise,
)
from brainmail.sources.files.known import known_rows
from brainmail.sources.files.messages import BATCH_SIZE, StoredMessage, likely_owners, mail_batches
from brainmail.sources.files.passwords import is_password_file
from brainmail.sources.files.rows import LinkRow, notes_of
from brainmail.sources.files.walk import SourceFile, files_under, joined
from brainmail.sources.saved_pages import HTML, with_pages_read
from brainmail.sources.source import Batch, Batches
from brainmail.text.characters import scrubbed
from brainmail.timeline.state import LocalState

ACCEPTED = (
    "brainmail imports mbox, Maildir, .eml and .emlx mail, bookmark HTML, CSV and JSON with URLs,"
    " lists of links, saved pages, PDFs, pictures, recordings, videos, folders and zips of these,"
    " and its own JSON Lines, unzipped."
)
MAX_LINK_FILE_MB = 50
MAX_JSON_MB = 500  # it may hold every article, and cannot be split in an editor
UNKNOWN_FILE = "file of another kind"
COMPANION_FILE = "article or highlights that an export keeps beside a link, and no note itself"
EMPTY_FILE = "empty file"
FORGOTTEN_FILE = "file that was forgotten, which only a new mail or an upload saves anew"
HELD_CLIP = "clip that a Live Photo already holds"
HUGE_FILE = f"file over {MAX_MEDIA_MB} MB"
PASSWORD_FILE = "file of passwords or payment cards"


@dataclass(frozen=True)
class Spelling:
    """What a file of links may not say about itself."""

    zone: tzinfo
    date_order: DateOrder | None = None
    encoding: str = "utf-8"  # a byte order mark overrides it

    def __post_init__(self) -> None:
        if webencodings.lookup(self.encoding) is None:
            raise UsageError(f'"{self.encoding}" is no known encoding. Try one like windows-1252.')


@dataclass(frozen=True)
class _Opened:
    file: SourceFile
    format: ImportFormat | None
    chunks: Iterator[bytes]


class Files:
    """Everything under some paths. A stopped import needs no cursor, as ids come from content."""

    name = "file"
    is_backlog = True

    def __init__(
        self,
        paths: Sequence[Path],
        me: Me,
        spelling: Spelling,
        warn: Callable[[str], None],
        library: Library,
    ) -> None:
        """Refuse now, before anything is stored, a path that holds nothing to import.

        Rows that `library` has exported are read as the saves that it already holds.
        """
        self._paths = paths
        self._me = me
        self._spelling = spelling
        self._warn = warn
        self._library = library
        surveys = [_surveyed(path) for path in paths]
        sizes, self._is_export = [size for size, _ in surveys], [found for _, found in surveys]
        self._size = sum(sizes)
        for path, size in zip(paths, sizes, strict=True):
            if not size:
                warn(f"{path} is empty. If it is an export, make it again.")

    def batches(self, state: LocalState, progress: Progress, stop: threading.Event) -> Batches:
        """Yield one value for each message, each row and each file of another kind."""
        me = self._me if self._me.addresses else self._guess_owner(progress)
        files = self._open_all("Importing", progress)
        for kind, group in groupby(files, lambda opened: type(opened.format)):
            if kind is LinkFormat:
                for opened in group:
                    yield from self._link_batches(opened, progress)
            elif kind is PageFormat:
                yield from (Batch([self._page_in(opened)]) for opened in group)
            elif kind is ItemFormat:
                yield from map(self._batch_of, filter(None, self._items_in(group)))
            else:
                yield from mail_batches(chain.from_iterable(map(self._mail_in, group)), me)

    @cached_property
    def _forgotten(self) -> set[str]:
        """Read late, as an export in the same import may bring tombstones."""
        return forgotten_files(self._library.timeline)

    def _page_in(self, opened: _Opened) -> Note | Skipped:
        file, data = opened.file, _whole(opened, MAX_LINK_FILE_MB)
        saved_at = self._saved_at(file.modified)
        page = Attachment(scrubbed(file.parts[-1]), HTML, data)
        note = with_pages_read(Note(stable_id("page", data), saved_at, "", attachments=(page,)))
        return note if note.links or is_users_own(file, data) else Skipped(UNKNOWN_FILE)

    def _items_in(self, files: Iterable[_Opened]) -> Iterator[Sequence[Note | Skipped]]:
        """Hold back each half of a Live Photo for the next file, which may be the other."""
        held: list[Note] = []
        for note in map(self._item_in, files):
            if isinstance(note, Skipped) or not may_be_live(note.attachments[0]):
                yield [*held, note]
                held = []
            elif held and (both := self._live_photo(held[0], note)):
                yield [both]
                held = []
            else:
                yield held
                held = [note]
            del note  # or one large file is held while the next is read
        yield held

    def _live_photo(self, *halves: Note) -> Note | None:
        """Return them as one, under the photo's id, so that it alone is known again too."""
        for photo, clip in permutations(halves):
            if is_clip_of(*clip.attachments, *photo.attachments) and not self._apart(photo, clip):
                return replace(photo, attachments=photo.attachments + clip.attachments)
        return None

    def _apart(self, photo: Note, clip: Note) -> bool:
        """Whether one half came in by itself. A forgotten photo keeps its clip out."""
        timeline, hash = self._library.timeline, clip.attachments[0].hash
        if clip.id in timeline or hash in self._forgotten:
            return True
        stored = timeline.get(photo.id)
        return bool(stored and not stored.erased and not timeline.has_blob(hash))

    def _batch_of(self, notes: Sequence[Note | Skipped]) -> Batch:
        return Batch([self._unless_known(n) if isinstance(n, Note) else n for n in notes])

    def _unless_known(self, note: Note) -> Note | Skipped:
        """Know a file by its bytes: as a clip, or in a mail, it had no note with this id."""
        timeline = self._library.timeline
        if note.id in timeline:
            return note
        if (hash := note.attachments[0].hash) in self._forgotten:
            return Skipped(FORGOTTEN_FILE)
        holders = timeline.get_many(timeline.holders(hash)).values()
        is_clip = any("clip" in entry.content and hash != entry.blobs[0] for entry in holders)
        return Skipped(HELD_CLIP) if is_clip else note

    def _item_in(self, opened: _Opened) -> Note | Skipped:
        """Date a photo, video or memo by its device: the file is dated by when it was copied."""
        from brainmail.media.pictures import taken_at

        file = opened.file
        if file.size > MAX_MEDIA_MB * 10**6:
            self._warn(
                f"Skipped {file.label}: it is over {MAX_MEDIA_MB} MB. Import a smaller copy."
            )
            return Skipped(HUGE_FILE)
        name, data = scrubbed(file.parts[-1]), joined(opened.chunks)
        media = Attachment(name, media_type_of(name, data), data)
        taken = taken_at(data) if item_kind(media.media_type) == "picture" else mp4_made_at(data)
        saved_at = self._saved_at(clock.in_zone(taken, self._spelling.zone) or file.modified)
        return Note(stable_id("media", data), saved_at, "", attachments=(media,))

    def _saved_at(self, claimed: datetime | None) -> datetime:
        now = clock.now()
        return min(claimed or now, now).astimezone(self._spelling.zone)

    def _guess_owner(self, progress: Progress) -> Me:
        """Return `me` with the likeliest address of the user, if there is mail to tell from."""
        found = _messages(self._open_all("Finding your address", progress))
        first = next(found, None)
        if first is None:
            return self._me
        owners = likely_owners(m.headers for m in chain([first], found) if m.role in ("", "sent"))
        self._warn(_about(owners))
        return self._me.model_copy(update={"addresses": tuple(owners[:1])})

    def _mail_in(self, opened: _Opened) -> Iterable[StoredMessage | Skipped]:
        if isinstance(opened.format, PasswordFormat):
            return [self._skip_passwords(opened.file)]
        if opened.format:
            return _messages([opened])
        file = opened.file
        if not (file.size or file.named) and item_kind(media_type_of(file.parts[-1], b"")):
            self._warn(f"Skipped {file.label}: it is empty. Copy it again.")
            return [Skipped(EMPTY_FILE)]
        return [Skipped(COMPANION_FILE if is_companion(file) else UNKNOWN_FILE)]

    def _skip_passwords(self, file: SourceFile) -> Skipped:
        self._warn(
            f"Skipped {file.label}: it has a column of passwords or card numbers."
            " Nothing in it was stored. If it is a table of links, delete that column."
        )
        return Skipped(PASSWORD_FILE)

    def _open_all(self, label: str, progress: Progress) -> Iterator[_Opened]:
        done = 0
        for path, is_export in zip(self._paths, self._is_export, strict=True):
            for file in files_under(path):
                opened = _opened(file, self._reported(file, label, done, progress))
                # An export's inner folders hold its logos, and the pictures of its pages.
                is_inner = is_export and (len(file.parts) > 2 or not file.modified)
                is_passed = is_inner and isinstance(opened.format, ItemFormat)
                yield replace(opened, format=None) if is_passed else opened
                done += file.size
                progress(label, done, self._size)

    def _reported(
        self, file: SourceFile, label: str, done: int, progress: Progress
    ) -> Iterator[bytes]:
        for chunk in file.chunks():
            progress(label, done, self._size)
            done += len(chunk)
            yield chunk

    def _link_batches(self, opened: _Opened, progress: Progress) -> Batches:
        """Read the whole file first, so that a fault in it leaves none of it stored."""
        assert isinstance(opened.format, LinkFormat)
        file, text = opened.file, _text(opened, opened.format, self._spelling.encoding)
        if opened.format.is_json and is_password_file(text):  # the first may come late in it
            yield Batch([self._skip_passwords(file)])
            return
        rows = with_companions(opened.format.read(text), file)
        if opened.format.is_json and not any(row.url or row.copy for row in rows):
            if file.named:
                raise UsageError(f"Found no links to import in {file.label}. {ACCEPTED}")
            yield Batch([Skipped(UNKNOWN_FILE)])
            return
        known = known_rows(rows, self._library, self._spelling.zone)
        notes = self._notes(rows, known, opened.format, file.label)
        for done in range(0, len(rows), BATCH_SIZE):
            progress("Importing links", done, len(rows))
            yield Batch(list(islice(notes, BATCH_SIZE)))
        progress("Importing links", len(rows), len(rows))

    def _notes(
        self, rows: list[LinkRow], known: dict[int, Note | Skipped], format: LinkFormat, label: str
    ) -> Iterator[Note | Skipped]:
        if len(known) == len(rows):  # so no date needs settling
            return iter(known.values())
        unit = "record" if format.is_json else "line"
        # Known rows stay in: they may settle the order of dates, and ids depend on the rest.
        dates = read_dates(
            [(f"{unit} {row.line}", row.date) for row in rows],
            label=label,
            zone=self._spelling.zone,
            order=self._spelling.date_order,
            warn=self._warn,
            usual_order=format.usual_order,
            strict=format.is_typed,
        )
        notes = notes_of(rows, dates, clock.now().astimezone(self._spelling.zone))
        return (known.get(n, note) for n, note in enumerate(notes))


def _surveyed(path: Path) -> tuple[int, bool]:
    """Return the size of all under a path, and whether there is more than files that are items."""
    size, known, is_export = 0, False, False
    for file in files_under(path):
        size += file.size
        if not is_export and (format := _opened(file, file.chunks()).format):
            known, is_export = True, not isinstance(format, ItemFormat)
    if size and not known:
        raise UsageError(f"Found nothing to import in {path}. {ACCEPTED}")
    return size, is_export


def _opened(file: SourceFile, chunks: Iterator[bytes]) -> _Opened:
    head = next(chunks, b"")
    return _Opened(file, recognise(file, head), chain([head], chunks))


def _messages(files: Iterable[_Opened]) -> Iterator[StoredMessage]:
    for opened in files:
        if isinstance(opened.format, MailFormat):
            yield from opened.format.read(opened.file, opened.chunks)


def _whole(opened: _Opened, most_mb: int) -> bytes:
    if opened.file.size > most_mb * 10**6:
        raise BrainmailError(
            f"{opened.file.label} is over {most_mb} MB, the limit for a file of its kind."
            " Split it, and import the parts."
        )
    return joined(opened.chunks)


def _text(opened: _Opened, format: LinkFormat, encoding: str) -> str:
    data = _whole(opened, MAX_JSON_MB if format.is_json else MAX_LINK_FILE_MB)
    try:
        text: str = webencodings.decode(data, encoding, errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{opened.file.label}, line {line}: the text is not {error.encoding.upper()}. Save it"
            " as UTF-8, or name its encoding, such as --encoding windows-1252 for Excel's CSV."
        ) from error
    return text


def _about(owners: list[str]) -> str:
    setting = "addresses under [me] in config.toml"
    if not owners:
        return f"Your address is not set, and the mail does not show it. Set {setting}."
    others = f" {', '.join(owners[1:4])} may be yours too." if owners[1:] else ""
    return f"Taking {owners[0]} as your address.{others} To choose, set {setting}."
