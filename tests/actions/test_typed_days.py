"""The days that `snooze` and `remind` take, and those that they refuse."""

from datetime import UTC, datetime

import pytest
import time_machine

from brainmail.actions.remind import remind, snooze
from brainmail.errors import UsageError

SUNDAY_NIGHT = datetime(2026, 3, 8, 20, 30, tzinfo=UTC)


@pytest.fixture
def item(brain):
    with time_machine.travel(SUNDAY_NIGHT):
        yield brain.library.get(brain.add("a thought").id)


@pytest.mark.parametrize("action", [snooze, remind])
@pytest.mark.parametrize("when", ["04/05/2027", "4.5.2027", "04-05-27", "until 4/5", "4/5 9am"])
def test_a_date_with_two_readings_ahead_is_refused(brain, item, action, when):
    with pytest.raises(UsageError, match=r"may be \w+ 5 April .* or \w+ 4 May .* write 202"):
        action(brain.library, item, when)
    assert brain.library.get(item.id) == item


@pytest.mark.parametrize("action", [snooze, remind])
@pytest.mark.parametrize(
    "when, day, at",
    [
        ("13/05/2027", "2027-05-13", None),
        ("5/5/2027", "2027-05-05", None),
        ("3/4/2026", "2026-04-03", None),  # 4 March has passed
        ("2027-04-05", "2027-04-05", None),
        ("tomorrow 9.30", "2026-03-09", "09:30:00"),
        ("tomorrow after lunch", "2026-03-09", "14:00:00"),
        ("tonight", "2026-03-08", None),
        ("this weekend", "2026-03-08", None),
        ("later this month", "2026-03-31", None),
    ],
)
def test_one_with_one_reading_is_taken(brain, item, action, when, day, at):
    action(brain.library, item, when)
    item = brain.library.get(item.id)
    assert str(item.snoozed_until or item.remind_on) == day
    assert (item.remind_at and str(item.remind_at)) == at


@pytest.mark.parametrize("action", [snooze, remind])
@pytest.mark.parametrize("when", ["to 1pm", "at 1", "13:00", "at one", "1 p.m.", "1 o'clock"])
def test_a_time_alone_keeps_a_reminders_day(brain, item, action, when):
    remind(brain.library, item, "20 March at 3:15pm")
    action(brain.library, brain.library.get(item.id), when)
    item = brain.library.get(item.id)
    assert f"{item.remind_on} {item.remind_at}" == "2026-03-20 13:00:00"


@pytest.mark.parametrize("action", [snooze, remind])
@pytest.mark.parametrize(
    "when, moment",
    [("two days earlier", "2026-03-18 15:15:00"), ("a week later", "2026-03-27 15:15:00")],
)
def test_a_reminder_moves_from_its_own_day_and_keeps_its_time(brain, item, action, when, moment):
    remind(brain.library, item, "20 March at 3:15pm")
    action(brain.library, brain.library.get(item.id), when)
    item = brain.library.get(item.id)
    assert f"{item.remind_on} {item.remind_at}" == moment


def test_an_item_with_no_day_cannot_come_earlier(brain, item):
    with pytest.raises(UsageError, match="no day to move"):
        snooze(brain.library, item, "a week earlier")
