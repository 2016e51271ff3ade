"""When an item comes back: its reminder, and snoozing."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from typing import TYPE_CHECKING

from brainmail import clock
from brainmail.actions import curate
from brainmail.actions.result import Result
from brainmail.errors import UsageError
from brainmail.library.corrections import as_one_correction
from brainmail.library.item import Item, Reminder
from brainmail.text.wording import at_time, long_day
from brainmail.timeline import kinds

if TYPE_CHECKING:
    from brainmail.library.library import Library

_CLEARS = ("none", "never", "off", "clear")
_NEXT_SPAN = re.compile(r"(?:(?:until|till|to|for) )?next (?:week|month|year)", re.I)
_BY_A_SPAN = re.compile(r"by (\w+(?: \w+){0,2} (?:day|week|fortnight|month|year)s?)", re.I)
_BARE_HOUR = re.compile(r"at ([1-9]|1[01])(?:[:.]\d\d)?")
_NEAR_HOURS = 3
_LONGEST = 100  # characters
_EXAMPLES = '3d, 1w, 2m, friday, "tomorrow 9am" or YYYY-MM-DD'


def remind(library: "Library", item: Item, when: str) -> Result:
    """Give the item this day, and any time, in place of those it has."""
    if when.strip().lower() in _CLEARS:
        return _clear(library, item)
    now = clock.now().astimezone(library.zone())
    _check_one_reading(when, now)
    return _set(library, item, _read(_with_its_day(when, item, now), now))


def snooze(library: "Library", item: Item, when: str) -> Result:
    """Bring the item back later. That moves its reminder. A time, or "tonight", gives it one."""
    now = clock.now().astimezone(library.zone())
    _check_one_reading(when, now)
    until = _end_of_snooze(_with_its_day(when, item, now), item, now)
    is_sooner = item.remind_on and now.date() <= until.day < item.remind_on
    is_under_way = until.day == now.date() and not re.search(r"\d", when)  # "this weekend"
    if until.at or is_sooner or is_under_way:
        timed = Reminder(until.day, until.at or item.remind_at)
        return _set(library, item, until if _has_passed(timed, now) else timed)
    return put_off(library, item, until.day, now.date())


def _with_its_day(when: str, item: Item, now: datetime) -> str:
    """Spell out what leans on another day: "a week earlier", "that morning", or a time alone."""
    from brainmail.text.when import SHIFT, time_alone

    if shift := SHIFT.match(words := when[:_LONGEST].strip().lower()):
        own = item.remind_on or item.snoozed_until
        start = Reminder(own, item.remind_at) if own else None
        occasion = words[shift.end() :]
        if shift["later"] and shift["unit"] in ("min", "minute", "hour") and not occasion:
            is_to_come = start and start.at and not _has_passed(start, now)
            start = start if is_to_come else Reminder(now.date(), now.time().replace(second=0))
        return _shifted(_read(occasion, now) if occasion else start, shift, now.date())
    found = time_alone(when[:_LONGEST])
    is_ahead = item.remind_on and item.remind_on > now.date() and not item.done
    if found and item.remind_at and (bare := _BARE_HOUR.fullmatch(found)):
        # Dinner at 7pm that moves to "at 8" is still in the evening.
        is_near = abs(int(bare[1]) + 12 - item.remind_at.hour) <= _NEAR_HOURS
        found = f"{found}pm" if is_near else found
    return f"{item.remind_on} {found}" if found and is_ahead else found or when


def _shifted(start: Reminder | None, shift: re.Match[str], today: date) -> str:
    """Count from `start`. "A week later" counts from today, if it would else be over already."""
    from brainmail.text.when import When, shifted

    if not (start or shift["later"]):
        raise UsageError(f"It has no day to move. Give one, such as {_EXAMPLES}.")
    start = start or Reminder(today)
    moved = shifted(when := When(start.day, start.at, "", ()), shift[0], today)
    if moved is when:
        raise UsageError(f"It has no time to count from. Give one, such as {_EXAMPLES}.")
    if shift["later"] and moved.day == today and not moved.at:
        moved = shifted(moved, shift[0], today)
    at = moved.at or (start.at if moved.day > today else None)
    return f"{moved.day} {at:%H:%M}" if at else str(moved.day)


def _end_of_snooze(when: str, item: Item, now: datetime) -> Reminder:
    """A day means what it does in a note, but "next month" is a month, and "by" adds to its day."""
    from brainmail.text.dates import future_day
    from brainmail.text.when import read_when

    if span := _BY_A_SPAN.fullmatch(when):
        return Reminder(future_day(span[1], max(item.remind_on or date.min, now.date())))
    read = None if _NEXT_SPAN.fullmatch(when) else read_when(when[:_LONGEST], now)
    if not (":" in when or (read and (read.at or read.day > now.date()))):
        with suppress(UsageError):
            return Reminder(future_day(when, now.date()))
    return _read(when, now)


def _check_one_reading(typed: str, now: datetime) -> None:
    from brainmail.text.when import readings_ahead

    if len(days := readings_ahead(typed[:_LONGEST], now)) > 1:
        raise UsageError(
            f"{typed[:40]!r} may be {long_day(days[0])} or {long_day(days[1])}. "
            f"Name the month, or write {days[0]} or {days[1]}."
        )


def put_off(library: "Library", item: Item, until: date, today: date) -> Result:
    """Bring the item back on a later day, even if it was done."""
    if until <= today:
        raise UsageError(f"{until} is not in the future. Give a later day, or a span such as 1w.")
    with as_one_correction(library.timeline):
        if item.done:
            curate.mark_done(library, item, done=False)
        library.timeline.append(kinds.SNOOZE, {"until": until.isoformat()}, [item.id])
    at = at_time(item.remind_at if item.remind_on and item.remind_on <= until else None)
    return Result(
        f"Snoozed: {{item}} comes back on {long_day(until)}{at}.", f"Back on {until}{at}: {{item}}"
    )


def _set(library: "Library", item: Item, reminder: Reminder) -> Result:
    fields = {"on": reminder.day.isoformat(), "at": reminder.at and f"{reminder.at:%H:%M}"}
    with as_one_correction(library.timeline):
        if item.done:
            curate.mark_done(library, item, done=False)
        if item.snoozed_until:
            library.timeline.append(kinds.SNOOZE, {"until": None}, [item.id])
        library.timeline.append(kinds.REMINDER, fields, [item.id])
    return Result(f"Reminder on {long_day(reminder.day)}{at_time(reminder.at)}: {{item}}")


def _has_passed(reminder: Reminder, now: datetime) -> bool:
    return datetime.combine(reminder.day, reminder.at or time.max, now.tzinfo) < now


def _clear(library: "Library", item: Item) -> Result:
    if not item.reminders:
        return Result("There was no reminder: {item}")
    library.timeline.append(kinds.REMINDER, {"on": None, "at": None}, [item.id])
    return Result("No reminder: {item}")


def _read(typed: str, now: datetime) -> Reminder:
    from brainmail.text.when import read_when

    typed = " ".join(typed.split())
    if not typed:
        raise UsageError(f"Say when, such as {_EXAMPLES}.")
    if not (when := read_when(typed, now) if len(typed) <= _LONGEST else None):
        raise UsageError(f"{typed[:40]!r} is not a day or time ahead. Write {_EXAMPLES}.")
    reminder = Reminder(when.day, when.at)
    if _has_passed(reminder, now):
        raise UsageError(f"{when.at:%H:%M} has passed today. Give a later time, or another day.")
    return reminder
