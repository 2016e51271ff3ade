"""Rows that the library itself exported, which are read as the saves that it already holds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, tzinfo

from brainmail.hashing import stable_id
from brainmail.library.history import PARTS
from brainmail.library.item import Item, Save
from brainmail.library.library import Library, Selection
from brainmail.mail.links import as_address
from brainmail.mail.values import Note, Skipped
from brainmail.sources.files.dates import possible_dates
from brainmail.sources.files.rows import LinkRow
from brainmail.text.url_shapes import url_key
from brainmail.timeline.entry import Entry

FORGOTTEN = Skipped("forgotten")


def known_rows(
    rows: Sequence[LinkRow], library: Library, zone: tzinfo
) -> dict[int, Note | Skipped]:
    """Return, by position, what to read in place of each row that the library itself wrote."""
    exported = {n: row for n, row in enumerate(rows) if row.is_exported}
    if not exported:
        return {}
    saves = _Saves(library, zone)
    return {n: known for n, row in exported.items() if (known := saves.stand_in_for(row))}


class _Saves:
    def __init__(self, library: Library, zone: tzinfo) -> None:
        self._library = library
        self._zone = zone
        self._by_address: dict[str, list[tuple[Item, Save]]] = defaultdict(list)
        for item in (*library.items(), *library.items(Selection(deleted=True))):
            for save in item.saves:
                self._by_address[_address(save.url or "")].append((item, save))
        self._erased = {entry.id: entry for entry in library.timeline.erased()}
        self._erased_by_second: dict[int, list[Entry]] = defaultdict(list)
        for entry in self._erased.values():
            if saved_at := self._saved_at(entry):
                self._erased_by_second[int(saved_at.timestamp())].append(entry)

    def stand_in_for(self, row: LinkRow) -> Note | Skipped | None:
        dates = possible_dates(row.date, self._zone)
        for item, save in self._by_address.get(_address(row.url), ()):
            if self._is_save(row, dates, item, save):
                return Note(save.id, save.saved_at, "")  # an id that exists counts as a duplicate
        return FORGOTTEN if self._is_forgotten(row, dates) else None

    def _is_save(self, row: LinkRow, dates: list[datetime], item: Item, save: Save) -> bool:
        """An id is not enough, as a row may be a copy with another link or date typed over it."""
        if row.item_id == save.id:
            return self._is_that_day(dates, save.saved_at)
        return self._is_that_time(dates, save.saved_at) and self._has_words(item, row.words)

    def _is_forgotten(self, row: LinkRow, dates: list[datetime]) -> bool:
        if entry := self._erased.get(row.item_id):
            saved_at = self._saved_at(entry)
            return not saved_at or self._is_that_day(dates, saved_at)
        # A bookmark has no id, but a link's id is a hash of its note's id and its address.
        return any(
            entry.id == stable_id(note_id, row.url)
            for date in dates
            for entry in self._erased_by_second.get(int(date.timestamp()), ())
            for note_id in entry.associated_with
        )

    def _saved_at(self, entry: Entry) -> datetime | None:
        is_part = entry.kind in PARTS and entry.associated_with
        note = self._library.timeline.get(entry.associated_with[0]) if is_part else entry
        return note.saved_at if note else None

    def _has_words(self, item: Item, words: str) -> bool:
        """Whether nothing that the row says would be lost with it."""
        if not (missing := _words(words) - _words(item.note)):
            return True
        notes = (history.note for history in self._library.histories(item))
        return missing <= _words(" ".join(f"{n.text('subject')} {n.text()}" for n in notes))

    def _is_that_day(self, dates: list[datetime], saved_at: datetime) -> bool:
        days = {shown.date() for shown in self._clock_times(saved_at)}
        return not dates or any(date.date() in days for date in dates)

    def _is_that_time(self, dates: list[datetime], saved_at: datetime) -> bool:
        """A spreadsheet may have dropped the seconds, or the time of day."""
        return any(
            abs(written - shown) < timedelta(minutes=1)
            or written == datetime.combine(shown, time())
            for written in (date.replace(tzinfo=None) for date in dates)
            for shown in self._clock_times(saved_at)
        )

    def _clock_times(self, moment: datetime) -> list[datetime]:
        """Return how a moment may read once a spreadsheet has dropped or applied its offset."""
        zones = (self._zone, moment.tzinfo, UTC)
        return [moment.astimezone(zone).replace(tzinfo=None) for zone in zones]


def _address(url: str) -> str:
    return url_key(address) if (address := as_address(url)) else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
