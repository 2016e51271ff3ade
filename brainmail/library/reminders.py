"""An item's reminders, from what the user wrote and from any day that they set themselves.

A date is counted from when its words were first written, so "on Friday" keeps its day through a
later edit of the rest.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, tzinfo
from typing import NamedTuple

from brainmail.clock import from_ns
from brainmail.library.history import History, is_backlog_note
from brainmail.library.item import Item, Reminder
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, in_order, time_of

_MOST = 20


class _Writing(NamedTuple):
    text: str
    entry: Entry  # that brought it


def reminders_of(
    item: Item, histories: Sequence[History], zone: Callable[[], tzinfo]
) -> tuple[Reminder, ...]:
    """Return them, the earliest first.

    A day that the user set replaces all that were written before it, and a snooze puts them off.
    """
    entries = in_order(entry for history in histories for entry in history.derived)
    found = [
        pair
        for drafts in _drafts(item, histories, entries)
        if drafts[-1].text
        for pair in _in_drafts(drafts, item, zone())
    ]
    if marks := [entry for entry in entries if entry.kind == kinds.REMINDER]:
        found = [pair for pair in found if time_of(pair[1]) > time_of(marks[-1])]
        found += _set_by(marks[-1])
    closed = [entry for entry in entries if entry.kind == kinds.DONE][-1:]
    if closed and closed[0].content.get("done") and not item.done:  # it was saved again
        found = [pair for pair in found if time_of(pair[1]) > time_of(closed[0])]
    if not (found or marks) and item.snoozed_until and is_a_task(item):
        return (Reminder(item.snoozed_until),)  # so it stays until it is done
    put_off = (_no_sooner(reminder, item.snoozed_until) for reminder, _ in found)
    distinct = {reminder.order: reminder for reminder in put_off}
    return tuple(distinct[key] for key in sorted(distinct))[:_MOST]


def is_a_task(item: Item) -> bool:
    from brainmail.text.todos import starts_task

    return item.is_plain_note and starts_task(item.title.lower())


def _no_sooner(reminder: Reminder, day: date | None) -> Reminder:
    return Reminder(day, reminder.at) if day and day > reminder.day else reminder


def _drafts(
    item: Item, histories: Sequence[History], entries: Sequence[Entry]
) -> Iterator[list[_Writing]]:
    """Yield each text of the user's as it was written and rewritten, the present form last."""
    for history, save in zip(histories, item.saves, strict=True):
        # Until a link is read, the mail's subject is its title, and is left out of the note.
        is_subject_lost = history.url and not item.page_id and not history.edit
        now = "\n".join(history.words()) if is_subject_lost else save.note
        if not history.is_thought and history.note.text("article") and not history.edit:
            now = now.removeprefix(history.note.text("subject"))  # which is the article's
        edits = [edit for edit in history.of_kind(kinds.EDIT) if "note" in edit.content]
        texts = ["\n".join(history.sent_words()), *(edit.text("note") for edit in edits)]
        first = replace(history.note, saved_at=history.written_at)
        yield list(map(_Writing, [*texts[:-1], now], [first, *edits]))
    remarks = {annotation.text for annotation in item.remarks}
    for entry in entries:
        if entry.kind == kinds.ANNOTATION and entry.text("text") in remarks and not entry.saved_at:
            yield [_Writing(entry.text("text"), entry)]


def _in_drafts(drafts: list[_Writing], item: Item, zone: tzinfo) -> list[tuple[Reminder, Entry]]:
    from brainmail.text.todos import find_todos

    found: dict[str, tuple[Reminder, Entry]] = {}
    for (last, _), (text, entry) in zip([drafts[0], *drafts], drafts, strict=False):
        arrived = from_ns(entry.timestamp).astimezone(zone).date()
        written = time_of(entry).astimezone(zone)
        if found and _only_rewords(last, text, written):
            continue
        before, found = found, {}
        for when in find_todos(text, written, beside_link=item.kind in ("link", "file")):
            was_over = is_backlog_note(entry.content) and when.day < arrived
            new = Reminder(when.day, when.at, was_over), entry
            found[when.phrase] = before.get(when.phrase, new)
    return list(found.values())


def _only_rewords(old: str, new: str, written: datetime) -> bool:
    """Whether one to-do is put in other words, which say nothing of its day."""
    from brainmail.text.todos import starts_task
    from brainmail.text.when import find_whens

    is_one_line = "\n" not in old.strip() + new.strip()
    return is_one_line and starts_task(new.lower()) and not find_whens(new, written)


def _set_by(mark: Entry) -> list[tuple[Reminder, Entry]]:
    with suppress(ValueError):  # with no day, it clears the reminder
        at = time.fromisoformat(mark.text("at")).replace(tzinfo=None) if mark.text("at") else None
        return [(Reminder(date.fromisoformat(mark.text("on")), at), mark)]
    return []
