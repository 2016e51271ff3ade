"""The open to-dos: items that have a reminder and are not done."""

from dataclasses import replace
from datetime import date, tzinfo

from brainmail.library.backlog import cutoff
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.library.sent_mail import SentMail
from brainmail.timeline import kinds


def open_todos(library: Library, zone: tzinfo, until: date = date.max) -> list[Item]:
    """Return those whose day is `until` or before, the earliest first, each with its live days.

    A day that passed before brainmail could remind anyone of it is history, and is left out.
    """
    sql = "SELECT id FROM items WHERE remind_on <= ? AND NOT done"
    if not library.tables.value(f"{sql} LIMIT 1", str(until)):
        return []
    start = _first_day(library, zone)
    # An old library has hundreds whose only day is history, and these are not worth loading.
    may_be_live = "remind_on >= ? OR json_array_length(record, '$.reminders') > 1"
    ids = library.tables.column(f"{sql} AND ({may_be_live})", str(until), str(start))
    todos = (_with_live_days(item, start) for item in library.get_many(ids))
    due = [item for item in todos if item.reminders and item.reminders[0].day <= until]
    return sorted(due, key=lambda item: (item.reminders[0].order, item.saved_at, item.id))


def step_before(library: Library, item: Item) -> Item | None:
    """Return the to-do that a reply made this one the next step of."""
    ties = (e for e in library.timeline.children(item.id) if e.kind == kinds.SEQUEL)
    earlier = (e.associated_with[1] for e in ties if e.parent == item.id and not e.erased)
    return next(iter(library.get_many(earlier)), None)


def _first_day(library: Library, zone: tzinfo) -> date:
    # The digests of a release that knew no reminders name no machine.
    silent = (sent.day for sent in SentMail(library.timeline).recorded() if not sent.machine)
    return max([cutoff(library.timeline).astimezone(zone).date(), *silent])


def _with_live_days(item: Item, start: date) -> Item:
    live = [each for each in item.reminders if each.day >= start and not each.was_over]
    return replace(item, reminders=tuple(live))
