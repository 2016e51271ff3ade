"""To-dos in mail: those that lead a digest, and the mail that goes at a time of day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo

from brainmail import clock
from brainmail.hashing import stable_id
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.library.sent_mail import SentMail
from brainmail.library.todos import open_todos, step_before
from brainmail.outgoing.content import Line, MailContent, MailSection, numbered, to_do_name
from brainmail.outgoing.machines import shortened
from brainmail.text.wording import clipped, long_day

_TOO_LATE = timedelta(days=7)  # for a mail of its own; the digest still has it
# One wall-clock time is this far apart in two zones. What went any earlier had a wrong clock.
_ANY_ZONE = timedelta(hours=26)
_TITLE_CHARACTERS = 70


@dataclass(frozen=True)
class TimedMail:
    content: MailContent
    since: datetime  # when the first of its reminders fell due
    keys: list[str]


def due_todos(library: Library, today: date, zone: tzinfo) -> list[Item]:
    """Return today's to-dos in their order, then those left over, the latest first."""

    def age(item: Item) -> timedelta:
        return today - max(each.day for each in item.reminders if each.day <= today)

    return sorted(open_todos(library, zone, today), key=age)


def todo_line(library: Library, item: Item, *, is_new: bool = False) -> Line:
    return Line(item, item.note, related=step_before(library, item), is_new=is_new)


def subject_of_todos(label: str, items: Sequence[Item], zone: tzinfo) -> str:
    name = clipped(to_do_name(items[0], clock.today(zone), zone), _TITLE_CHARACTERS)
    return f"{label}: {name}" + (f" and {len(items) - 1} more" if items[1:] else "")


def timed_mail(library: Library, zone: tzinfo) -> TimedMail | None:
    """Return one mail for the reminders whose time has come, and which no machine has mailed."""
    now, today = clock.now(), clock.today(zone)
    come = [
        (moment, key, item)
        for item in open_todos(library.public, zone, today)
        for moment, key in _moments(item, zone)
        if now - _TOO_LATE < moment <= now
    ]
    if not come:
        return None
    mailed = SentMail(library.timeline).reminded(clock.to_ns(now - _TOO_LATE - _ANY_ZONE))
    if not (due := [d for d in come if mailed.get(d[1], 0) < clock.to_ns(d[0] - _ANY_ZONE)]):
        return None
    items = [*{item.id: item for _, _, item in due}.values()]
    lines = [todo_line(library, item) for item in items]
    sections = numbered([MailSection("", "todos", lines)])
    subject = subject_of_todos("Reminder", items, zone)
    content = MailContent(
        "reminder", today, long_day(today), subject, sections=sections, reworded=items[0]
    )
    return TimedMail(content, min(moment for moment, _, _ in due), [key for _, key, _ in due])


def _moments(item: Item, zone: tzinfo) -> Iterator[tuple[datetime, str]]:
    """Yield each time of day, with a name for it that is the same on every machine."""
    for each in item.reminders:
        if each.at:
            key = shortened(stable_id(item.id, str(each.day), str(each.at)))
            yield datetime.combine(each.day, each.at, zone).astimezone(UTC), key
