import threading
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from brainmail import BrainmailError
from brainmail.actions.remind import snooze
from tests.support.articles import shelve
from tests.support.mails import text_of

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def subjects(smtp):
    return [mail["Subject"] for mail in smtp.messages]


def tick(brain, clock, hours):
    """Stay awake for so many hours, and return the local times at which mail went."""
    sent = []
    for _ in range(hours * 2):
        clock.shift(HOUR / 2)
        sent += [datetime.now(brain.config.zone).strftime("%d %H:%M")] * len(
            brain.digest_sender.send_due()
        )
    return sent


def test_one_digest_at_the_hour_and_none_for_an_empty_day(brain, clock, smtp):
    brain.add("first thought")
    assert tick(brain, clock, 12) == ["10 20:00"]
    brain.add("late thought")
    assert tick(brain, clock, 72) == ["11 20:00"]
    assert subjects(smtp) == ["first thought", "late thought"]


def test_a_week_asleep_gives_one_digest_and_then_the_evening_again(brain, clock, smtp):
    brain.add("before the sleep")
    clock.shift(7 * DAY)
    assert tick(brain, clock, 1) == ["17 09:30"]
    brain.add("after the sleep")
    assert tick(brain, clock, 40) == ["18 20:00"]


def test_a_laptop_that_is_shut_every_evening_gets_it_every_morning(brain, clock):
    sent = []
    for day in range(4):
        sent += tick(brain, clock, 8)
        brain.add(f"thought {day}")
        clock.shift(16 * HOUR)
    assert sent == ["11 09:30", "12 09:30", "13 09:30"]


@pytest.mark.parametrize(
    "start, time, expected",
    [
        ("2026-11-01", "01:30", ["01 01:30"]),  # an hour that comes twice
        ("2026-03-08", "02:30", ["08 03:30"]),  # an hour that never comes
    ],
)
def test_a_clock_change_gives_one_digest(home, clock, start, time, expected):
    zone = "America/New_York"
    clock.move_to(datetime.fromisoformat(start).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC))
    with home.configure(timezone=zone, digest={"time": time}).open() as brain:
        sent = []
        for hour in range(6):
            brain.add(f"thought {hour}")
            sent += tick(brain, clock, 1)
    assert sent == expected


def test_a_restart_or_a_second_process_sends_no_second_digest(home, clock, smtp):
    brains = [home.open() for _ in range(4)]
    brains[0].add("a thought")
    clock.shift(12 * HOUR)
    threads = [threading.Thread(target=brain.digest_sender.send_due) for brain in brains]
    for thread in threads:
        thread.start()
    for thread, brain in zip(threads, brains, strict=True):
        thread.join()
        brain.close()
    with home.open() as brain:
        brain.add("another")
        brain.digest_sender.send_due()
    assert subjects(smtp) == ["a thought"]


def test_if_smtp_fails_the_items_stay_due_under_one_message_id(brain, clock, smtp):
    brain.add("a thought")
    clock.shift(12 * HOUR)
    smtp.fault = "refuse message"
    for _ in range(2):
        with pytest.raises(BrainmailError, match="Queue is full"):
            brain.digest_sender.send_due()
    assert [fault.name for fault in brain.timeline.faults.all()] == ["smtp"]
    smtp.fault = None
    brain.digest_sender.send_due()
    (digest,) = brain.timeline.entries("digest")
    assert [mail["Message-ID"] for mail in smtp.messages] == [digest.content["message_id"]]
    assert brain.timeline.faults.all() == []


def test_an_unconfirmed_digest_is_not_sent_again_today_and_its_items_come_tomorrow(
    brain, clock, smtp
):
    brain.add("a thought")
    smtp.fault = "drop after dot"
    assert tick(brain, clock, 14) == ["10 20:00"]
    smtp.fault = None
    assert tick(brain, clock, 48) == ["11 20:00"]
    assert subjects(smtp) == ["a thought"] * 2


def test_a_snooze_ends_only_with_a_digest_that_surely_arrived(brain, clock, smtp):
    item = shelve(brain, "Later", datetime(2019, 6, 1, tzinfo=UTC))
    snooze(brain.library, item, "1d")
    smtp.fault = "drop after dot"
    assert tick(brain, clock, 38) == ["11 20:00"]
    smtp.fault = None
    assert tick(brain, clock, 48) == ["12 20:00"]
    assert "Back from snooze" in text_of(smtp.messages[-1])


def test_sending_by_hand_goes_at_once_and_leaves_the_evening_for_what_is_new(brain, clock, smtp):
    brain.add("morning")
    brain.digest_sender.send_now()
    brain.add("afternoon")
    assert tick(brain, clock, 12) == ["10 20:00"]
    brain.add("night")
    brain.digest_sender.send_now()
    assert subjects(smtp) == ["morning", "afternoon", "night"]


def test_a_past_day_marks_nothing(brain, smtp):
    brain.add("a thought")
    brain.digest_sender.send_now(day=datetime.now(UTC).date())
    assert brain.digest_sender.compose().subject == subjects(smtp)[0] == "a thought"


def test_reviews_come_on_sunday_and_at_the_months_end_and_become_entries(home, clock, smtp):
    with home.configure(digest={"weekly": True, "monthly": True}).open() as brain:
        note = brain.add("an open note")
        sent = tick(brain, clock, 24 * 6)
        clock.shift(15 * DAY)
        sent += tick(brain, clock, 48)
        assert sent == ["10 20:00", "15 20:00", "31 20:00"]
        day, week, month = brain.timeline.entries("review")
        assert len(list(brain.timeline.entries("concepts"))) == 3
    assert [mail["X-Brainmail"] for mail in smtp.messages] == ["day", "week", "month"]
    assert (week.content["start"], month.content["end"]) == ("2026-03-09", "2026-03-31")
    assert set(week.associated_with) == {note.id, day.id}


def test_a_mail_server_that_was_down_for_days_is_not_complained_of_once_it_works(
    brain, clock, smtp
):
    brain.add("a thought")
    smtp.fault = "refuse message"
    with pytest.raises(BrainmailError):
        brain.digest_sender.send_now()
    clock.shift(2 * DAY)
    smtp.fault = None
    assert not brain.digest_sender.compose().warnings
    brain.digest_sender.send_alerts()
    assert smtp.messages == []


def test_a_fault_gets_one_mail_after_a_day_and_a_line_in_the_digest(brain, clock, smtp):
    brain.timeline.faults.report("imap:me", "The password was refused. Run init.")
    for _ in range(30):
        brain.digest_sender.send_alerts()
        clock.shift(HOUR)
    assert subjects(smtp) == ["brainmail cannot read your mailbox"]
    assert "Run init." in smtp.messages[0].get_body(("html",)).get_content()
    brain.add("a thought")
    assert "Run init." in brain.digest_sender.compose().warnings[0]
    brain.timeline.faults.clear("imap:me")
    assert not brain.digest_sender.compose().warnings


@pytest.mark.parametrize("part", ["model", "embeddings", "reranker"])
def test_the_fault_of_an_optional_part_is_in_one_digest(brain, clock, smtp, part):
    brain.timeline.faults.report(part, "It could not be downloaded.")
    clock.shift(DAY + HOUR)
    brain.add("a thought")
    (warning,) = brain.digest_sender.send_now().warnings
    assert warning.startswith("brainmail cannot")
    assert not brain.digest_sender.compose().warnings
