"""The library by when things were saved. An item that was saved twice is on both days."""

import json
from bisect import bisect_left
from collections.abc import Mapping
from datetime import date, datetime, tzinfo
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from brainmail.clock import Span, day_start, from_ns, to_ns
from brainmail.library.backlog import cutoff
from brainmail.library.item import Item, Save
from brainmail.library.library import Library
from brainmail.library.sent_mail import SentMail

_WITHIN = "saved_ns >= ? AND saved_ns < ?"
_SAVES = "(SELECT * FROM saves WHERE item_id NOT IN (SELECT id FROM deleted_items))"
_RETURNED_TO = """
SELECT min(name) FROM saves CROSS JOIN item_topics USING (item_id) WHERE saved_ns > ?
AND item_id NOT IN (SELECT id FROM items WHERE private)
GROUP BY key HAVING count(DISTINCT saved_ns / 86400000000000) >= ?
"""


class DatedSave(NamedTuple):
    id: str
    saved_at: datetime


def saves_in(library: Library, span: Span) -> list[DatedSave]:
    """Return the saves of a span, oldest first."""
    return _oldest_first(library, _WITHIN, *span.ns)


def new_saves(library: Library, span: Span) -> list[DatedSave]:
    """Return the saves of a span that are not backlog, oldest first."""
    start, end = span.ns
    start = max(start, to_ns(cutoff(library.timeline)) + 1)
    return _oldest_first(library, f"{_WITHIN} AND NOT imported", start, end)


def due_saves(library: Library) -> list[DatedSave]:
    """Return the new saves that no delivered digest holds, oldest first."""
    sent = SentMail(library.timeline)
    settled = sent.settled()
    due = [save for save in new_saves(library, Span()) if save.id not in settled]
    held = sent.settled_by_first_release() if due else {}
    return [save for save in due if not (held and _was_found_later(library, save.id, held))]


def _was_found_later(library: Library, save_id: str, held: Mapping[str, int]) -> bool:
    """Whether an upgrade found it in a note that had been in a digest already, so it is no news."""
    save = library.timeline[save_id]
    if not save.parent:
        return False
    family = [save.parent, *(child.id for child in library.timeline.children(save.parent))]
    return any(held[id] < save.timestamp for id in family if id in held)


def saves_of_newest_notes(library: Library, notes: int) -> list[DatedSave]:
    """Return the saves of so many of the newest notes, oldest first."""
    newest = f"SELECT note_id FROM {_SAVES} GROUP BY note_id ORDER BY max(saved_ns) DESC LIMIT ?"
    return _oldest_first(library, f"note_id IN ({newest})", notes)


def _oldest_first(library: Library, where: str, *values: object) -> list[DatedSave]:
    sql = f"SELECT id, saved_ns FROM {_SAVES} WHERE {where} ORDER BY saved_ns, id"
    return [DatedSave(id, from_ns(ns)) for id, ns in library.tables.rows(sql, *values)]


def saves_within(library: Library, span: Span, limit: int, offset: int) -> list[tuple[Item, Save]]:
    """Return a page of saves with their items, newest first."""
    page = "ORDER BY saved_ns DESC, id DESC LIMIT ? OFFSET ?"
    sql = f"SELECT id FROM {_SAVES} WHERE {_WITHIN} {page}"
    ids = library.tables.column(sql, *span.ns, limit, offset)
    saves = {save.id: (item, save) for item in library.get_many(ids) for save in item.saves}
    return [saves[id] for id in ids if id in saves]


def topics_returned_to(library: Library, since: datetime, days: int) -> set[str]:
    """Return the topics that have saves on so many days."""
    return {*library.tables.column(_RETURNED_TO, to_ns(since), days)}


def last_save_on(library: Library, topic: str, before: datetime) -> datetime | None:
    """Return when something on the topic was last saved, leaving out what the view hides."""
    sql = f"""
        SELECT max(saved_ns) FROM item_topics JOIN {_SAVES} USING (item_id)
        WHERE key = ? AND hidden <= ? AND saved_ns < ?
    """
    ns = library.tables.value(sql, library.topic_key(topic), not library.is_public, to_ns(before))
    return None if ns is None else from_ns(ns)


def saves_by_month(library: Library, zone: tzinfo) -> dict[date, int]:
    """Count the saves of each month that has any, under its first day, oldest first."""
    # One JSON value comes back several times faster than a row for each save.
    sql = f"SELECT json_group_array(saved_ns) FROM {_SAVES}"
    times = sorted(json.loads(library.tables.value(sql)))
    counts, counted = {}, 0
    while counted < len(times):
        month = from_ns(times[counted]).astimezone(zone).date().replace(day=1)
        end = to_ns(day_start(month + relativedelta(months=1), zone))
        upto = bisect_left(times, end, counted + 1)
        counts[month], counted = upto - counted, upto
    return counts
