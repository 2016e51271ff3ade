"""Replies that move a to-do by its own day, reword it, or follow it with another."""

from datetime import UTC, date, datetime, time

import pytest

from brainmail.actions.curate import mark_private
from brainmail.actions.forget import forget, plan_for
from brainmail.actions.remind import remind
from brainmail.library.backlog import ensure_cutoff
from brainmail.library.item import Reminder
from brainmail.library.todos import step_before
from tests.conversation.test_model_reading import (  # noqa: F401
    answered,
    no_model_is_known,
    proposing,
)
from tests.conversation.test_plain_words import said
from tests.conversation.test_replies import item, say  # noqa: F401
from tests.support.articles import note_mail, receive
from tests.support.mails import reply_to

# ruff: noqa: F811  (the fixtures that are imported above)

FILTER = "Buy a furnace filter on 29 March"  # a Sunday


@pytest.fixture
def digest(brain, smtp, clock):
    ensure_cutoff(brain.timeline)
    receive(brain, note_mail(FILTER))
    clock.shift(60)
    brain.digest_sender.send_now()
    return smtp.messages[-1]


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("make it the Friday before", 27),
        ("The 29th is a Sunday, so move 1 to the Friday before.", 27),
        ("The 29th is a Sunday, so make it the Friday before.", 27),
        ("remind me about 1 a week before the deadline", 22),
        ("move 1 to the day before", 28),
        ("move 1 to the day after", 30),
        ("move 1 to the Monday after", 30),
        ("push 1 to the Tuesday after that", 31),
    ],
)
def test_a_day_before_or_after_counts_from_its_day(brain, digest, say, words, day):
    say(reply_to(digest, words))
    assert item(brain, FILTER).remind_on == date(2026, 3, day)


@pytest.mark.parametrize(
    ("words", "day", "at"),
    [
        ("remind me about the filter an hour earlier, the shop shuts", 29, time(10)),
        ("move 1 30 minutes sooner", 29, time(10, 30)),
        ("make it 2 hours later", 29, time(13)),
        ("Can you remind me about the filter at lunchtime?", 29, time(12)),
        ("remind me in the morning", 29, time(9)),
        ("snooze 1 until the morning", 29, time(9)),
    ],
)
def test_a_time_alone_keeps_its_day(brain, digest, say, words, day, at):
    remind(brain.library, item(brain, FILTER), "29 March 11am")
    say(reply_to(digest, words))
    assert item(brain, FILTER).reminders == (Reminder(date(2026, 3, day), at),)


@pytest.mark.parametrize(("words", "at"), [("7.30", time(7, 30)), ("half two", time(14, 30))])
def test_so_does_a_time_with_no_at_before_it(brain, answered, words, at):
    remind(brain.library, item(brain, FILTER), "29 March 11am")
    answered(
        f"The shop rang, it is now {words}", proposing((f"it is now {words}", "snooze", "1", words))
    )
    assert item(brain, FILTER).reminders == (Reminder(date(2026, 3, 29), at),)


def test_a_private_to_do_does_not_trip_a_model_s_reading(brain, answered):
    mark_private(brain.library, item(brain, FILTER))
    words = "What should I read? Something on compilers ideally"
    answer, _ = answered(words, proposing((words, "question", "")))
    assert answer.startswith("You have no unread items about “compilers”.")
    words = "Hm. Which size was the filter?"
    assert "never searched by mail" in answered(words, proposing((words, "question", "")))[0]


def test_the_morning_after_its_day_is_tomorrow_s(brain, digest, say, clock):
    clock.move_to(datetime(2026, 3, 29, 20, tzinfo=UTC))
    say(reply_to(digest, "remind me in the morning"))
    assert item(brain, FILTER).reminders == (Reminder(date(2026, 3, 30), time(9)),)


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        ("Tuesday not Monday, 7pm", Reminder(date(2026, 3, 17), time(19))),
        ("when the sales start", Reminder(date(2026, 3, 29))),
    ],
)
def test_a_model_s_day_is_read_whole_or_asked_about(brain, answered, day, expected):
    words = f"That had better be {day}"
    answer, _ = answered(words, proposing((words, "snooze", "1", day)))
    assert item(brain, FILTER).reminders == (expected,)
    assert ("Until which day?" in answer) == (not expected.at)


def test_other_words_for_a_to_do_keep_its_day(brain, digest, say):
    (answer,) = say(reply_to(digest, "1 should say order two filters"))
    assert item(brain, "order two filters").remind_on == date(2026, 3, 29)
    (answer,) = say(reply_to(answer, "1 should say the furnace was replaced"))
    assert "It no longer has a reminder." in said(answer)


def friday_s_digest(brain, smtp, clock):
    clock.move_to(datetime(2026, 3, 13, 20, tzinfo=UTC))
    brain.digest_sender.send_now()
    return f"{smtp.messages[-1]['Subject']} {said(smtp.messages[-1])}"


def test_a_next_step_is_shown_with_its_to_do_until_that_is_forgotten(
    brain, digest, say, smtp, clock
):
    (answer,) = say(reply_to(digest, "Done 1. Need to install it on Friday"))
    assert "“Need to install it on Friday”. Its reminder is on Friday 13" in said(answer)
    assert f"Follows: “{FILTER}”" in friday_s_digest(brain, smtp, clock)
    forget(brain, plan_for(brain, item(brain, FILTER).id))
    assert [each.title for each in brain.items()] == ["Need to install it on Friday"]
    assert not any("furnace" in str(entry.content) for entry in brain.timeline.entries())
    assert "Follows" not in friday_s_digest(brain, smtp, clock)


def test_a_to_do_that_became_private_is_not_shown_with_it(brain, digest, say, smtp, clock):
    say(reply_to(digest, "Done 1. Need to install it on Friday"))
    mark_private(brain.library, item(brain, FILTER))
    mail = friday_s_digest(brain, smtp, clock)
    assert "install it" in mail and "furnace" not in mail


def test_a_model_says_which_to_do_it_follows(brain, answered):
    news, new = "Ordered one", "remind me on Friday to fit the thing"
    answered(f"{news}, {new}", proposing((news, "done", "1"), (new, "new", "1", "on Friday")))
    assert step_before(brain.library, item(brain, new)).title == FILTER


@pytest.mark.parametrize("words", ["Sam loves her new job", "these photos remind me why I moved"])
def test_any_other_note_follows_nothing_and_asks_for_no_day(brain, digest, say, words):
    (answer,) = say(reply_to(digest, f"note: {words}"))
    assert not step_before(brain.library, item(brain, words)) and "When" not in said(answer)


def test_an_hour_later_counts_from_now_once_its_time_is_over(brain, digest, say, clock):
    remind(brain.library, item(brain, FILTER), "today 11am")
    clock.move_to(datetime(2026, 3, 10, 15, tzinfo=UTC))
    say(reply_to(digest, "remind me an hour later"))
    assert item(brain, FILTER).reminders == (Reminder(date(2026, 3, 10), time(16)),)


def test_a_reminder_with_no_day_is_asked_about(brain, digest, say):
    (answer,) = say(reply_to(digest, "note: remind me to ring the landlord"))
    assert "When shall I remind you?" in said(answer)
    say(reply_to(answer, "Thursday"))
    assert item(brain, "remind me to ring the landlord").remind_on == date(2026, 3, 12)


def test_each_new_part_is_a_note_with_its_own_day(brain, answered):
    parts = ("The next is due January 2030.", "Recheck it in 6 weeks.")
    found = (parts[0], "new", "1", "January 2030"), (parts[1], "new", "1", "in 6 weeks")
    answered(" ".join(parts), proposing(*found))
    days = [item(brain, each).remind_on for each in parts]
    assert days == [date(2030, 1, 1), date(2026, 4, 21)]


def test_a_later_make_that_takes_back_no_other_order(brain, answered):
    first = "1 needs a reminder, Sunday 6:30am."
    words = f"{first} The tabs actually expire in May so make that the 25th."
    answered(words, proposing((first, "snooze", "1", "Sunday 6:30am")))
    assert item(brain, FILTER).reminders == (Reminder(date(2026, 3, 15), time(6, 30)),)
