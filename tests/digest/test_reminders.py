"""To-dos, from the note to the mail. The clock starts on Tuesday 10 March 2026, at 09:00 UTC."""

import threading
from datetime import UTC, date, datetime, time

import pytest
from icalendar import Calendar

from brainmail.actions import curate, personal
from brainmail.actions.table import action_named, perform
from brainmail.digest.daily import DailyEditor
from brainmail.errors import UsageError
from brainmail.exports.calendar import calendar_lines
from brainmail.library.backlog import ensure_cutoff
from brainmail.library.sent_mail import ids_in_subject
from brainmail.library.todos import open_todos
from brainmail.running.jobs import Jobs
from brainmail.timeline import kinds
from brainmail.upkeep import merging
from tests.support.articles import note_mail, receive, shelve
from tests.support.dovecot import Dovecot
from tests.support.mails import html_of, reply_to, text_of

FRIDAY = date(2026, 3, 13)


def at(day, hour=20, minute=0):
    return datetime(2026, 3, day, hour, minute, 1, tzinfo=UTC)


@pytest.fixture
def mails(brain, smtp, clock):
    """Move the clock, and return what is mailed then."""
    ensure_cutoff(brain.timeline)

    def mails(*moment):
        clock.move_to(at(*moment))
        before = len(smtp.messages)
        Jobs(brain, threading.Event()).mail(patient=False)
        return smtp.messages[before:]

    return mails


def write(brain, text, **more):
    return brain.library.get(receive(brain, note_mail(text, **more)).id)


def do(brain, name, item=None, words="", **more):
    perform(brain, action_named(name), item and item.id, words.split(), **more)
    return item and brain.library.get(item.id)


def subjects(mails):
    return [mail["Subject"] for mail in mails]


def test_it_leads_on_its_day_and_stays_until_it_is_done(brain, mails):
    item = write(brain, "Call the dentist on Friday")
    (first,) = mails(10)
    assert "Reminder: Friday 13 March 2026" in text_of(first) and "To do" not in text_of(first)
    assert mails(11) == mails(12) == []
    (friday,) = mails(13)
    assert friday["Subject"] == "To do: Call the dentist on Friday"
    assert "Due today, Friday 13 March 2026" in html_of(friday)
    shelve(brain, "Tides")
    (later,) = mails(14)
    assert later["Subject"] == "Tides"
    for form in (text_of(later), html_of(later).partition("<h1")[2]):
        assert form.index("Was due Friday 13") < form.index("You saved 1") < form.index("Tides")
    do(brain, "done", item)
    assert mails(16) == []


def test_an_evening_digest_gives_notice_of_tomorrows_to_dos(brain, mails):
    item = write(brain, "Call the dentist on Friday")
    mails(10)
    shelve(brain, "Tides")
    assert "dentist" not in text_of(*mails(11))
    shelve(brain, "Raft")
    (thursday,) = mails(12)
    assert thursday["Subject"] == "Raft"
    notice = "Tomorrow -------- 2. Call the dentist on Friday Reminder: Friday 13 March"
    assert notice in text_of(thursday)
    receive(brain, reply_to(thursday, "all done"))
    assert subjects(mails(13))[-1] == "To do: Call the dentist on Friday"
    assert brain.library.get(item.id).remind_on == FRIDAY


def test_a_reminder_ahead_of_an_appointment_comes_as_well_as_it(brain, mails):
    write(brain, "Vet on the 13th at 10am. Remind me the evening before")
    mails(10)
    for moment, is_due in (((12, 17), False), ((12, 18), True), ((13, 9), False), ((13, 10), True)):
        assert any(each.startswith("Reminder") for each in subjects(mails(*moment))) == is_due


def test_a_morning_digest_gives_no_notice(brain, mails):
    write(brain, "Call the dentist on Friday")
    mails(10)
    shelve(brain, "Tides")
    mails(12, 7)
    early = brain.config.digest.model_copy(update={"time": time(7)})
    config = brain.config.model_copy(update={"digest": early})
    shelve(brain, "Raft")
    editors = (DailyEditor(each, brain.library) for each in (config, brain.config))
    assert [e.next().sections[-1].heading for e in editors] == ["", "Tomorrow"]


def test_a_task_that_is_snoozed_becomes_a_to_do_but_a_thought_does_not(brain, mails):
    task, thought = write(brain, "Buy furnace filters"), write(brain, "Queues hide overload")
    mails(10)
    assert do(brain, "snooze", task, "friday").remind_on == FRIDAY
    assert do(brain, "snooze", thought, "friday").remind_on is None
    assert subjects(mails(13)) == ["To do: Buy furnace filters"]
    assert subjects(mails(14)) == ["Still to do: Buy furnace filters"]


def test_a_reply_that_waited_through_sleep_counts_before_the_next_digest(brain, mails):
    write(brain, "Post the parcel today")
    receive(brain, reply_to(*mails(10), "done 1"))
    assert [mail["X-Brainmail"] for mail in mails(11)] == ["reply"]


def test_on_waking_the_mailbox_is_read_before_a_timed_reminder_goes(home, smtp, clock):
    with Dovecot() as imap, home.configure(imap=imap.settings("none")).open() as brain:
        jobs = Jobs(brain, threading.Event())
        imap.deliver(note_mail("Ring the garage tomorrow at 11am"))
        imap.deliver(note_mail("Ring the vet tomorrow at 10am"))
        clock.move_to(at(10))
        jobs.once()
        imap.deliver(reply_to(smtp.messages[-1], "done with the garage one"))
        clock.move_to(at(11, 12))
        jobs.mail()
    assert [mail["X-Brainmail"] for mail in smtp.messages] == ["day", "reply", "reminder"]
    assert smtp.messages[-1]["Subject"] == "Reminder: Ring the vet at 10am"


def test_the_replies_that_a_reminder_suggests_work(brain, mails):
    item = write(brain, "Call the bank at 3pm")
    receive(brain, reply_to(*mails(10, 15), "snooze 1 tomorrow 9am"))
    assert "To do" not in text_of(mails(10)[-1])
    receive(brain, reply_to(*mails(11, 9), "done 1"))
    mails(11)
    assert brain.library.get(item.id).done


def test_one_for_today_is_listed_once_and_counted(brain, mails):
    write(brain, "Post the parcel today")
    (digest,) = mails(10)
    assert text_of(digest).count("Post the parcel") == 1 and "You saved 1 note" in text_of(digest)


def test_the_day_is_the_users_and_not_the_mail_servers(home):
    with home.configure(timezone="America/Los_Angeles").open() as brain:
        item = write(brain, "Call Ann tomorrow", date=at(10, 2))  # Monday evening there
    assert item.remind_on == date(2026, 3, 10)


def test_a_time_is_mailed_then_and_once(brain, mails):
    write(brain, "Call the bank at 3pm")
    assert mails(10, 14, 59) == []
    assert subjects(mails(10, 15)) == ["Reminder: Call the bank at 3pm"]
    assert mails(10, 15, 1) == []
    assert subjects(mails(10)) == ["To do: Call the bank at 3pm"]


def test_what_was_slept_through_comes_in_one_mail(brain, mails):
    for text in ("Call the bank at 11am", "Call the vet at 1pm"):
        write(brain, text)
    do(brain, "done", write(brain, "Call the school at noon"))
    assert subjects(mails(10, 17)) == ["Reminder: Call the bank at 11am and 1 more"]
    assert mails(10, 18) == []


def test_a_refused_reminder_is_tried_again(brain, mails, smtp):
    write(brain, "Call the bank at 3pm")
    smtp.fault = "refuse message"
    with pytest.raises(Exception, match="Queue is full"):
        mails(10, 15)
    smtp.fault = None
    assert len(mails(10, 15, 2)) == 1


def test_a_private_one_has_its_day_and_no_words(brain, mails):
    item = write(brain, "Call the clinic at 3pm")
    curate.mark_private(brain.library, item)
    reminder, digest = *mails(10, 15), *mails(10)
    assert reminder["Subject"] == "Reminder: Private note" and "at 15:00" in text_of(reminder)
    calendar = b"".join(calendar_lines(brain.library, UTC)).decode()
    said = [str(m.items()) + text_of(m) + html_of(m) for m in (reminder, digest)]
    assert "clinic" not in "".join([*said, calendar]) and "20260310T150000Z" in calendar


def test_a_backlog_brings_only_what_is_still_ahead(brain, mails, clock):
    write(brain, "Call the bank tomorrow at 3pm", date=datetime(2025, 6, 1, tzinfo=UTC))
    write(brain, "Renew the visa on 25 March", date=datetime(2025, 12, 1, tzinfo=UTC))
    clock.move_to(at(20))
    receive(brain, note_mail("Call the vet tomorrow", date=at(15)), source="file")
    assert mails(20) == []
    assert subjects(mails(25)) == ["To do: Renew the visa on 25 March"]


def test_what_passed_under_a_release_without_reminders_stays_past(brain, mails, clock):
    write(brain, "Call the vet tomorrow")
    kept = write(brain, "Call the bank on the 20th")
    old = brain.timeline.append("digest", {"period": "day", "day": "2026-03-15", "items": []})
    brain.timeline.append("delivered", {"certain": True}, [old])
    assert [item.id for item in open_todos(brain.library, UTC)] == [kept.id]


def test_an_article_sets_none_and_a_note_on_it_does(brain):
    text = "Register for the conference by Friday. Remind me tomorrow, he said."
    assert shelve(brain, "Buy the dip on Friday", text=text).remind_on is None
    assert shelve(brain, "Tides", note="read this on Friday").remind_on == FRIDAY
    forward = "---------- Forwarded message ---------\nFrom: Shop <a@shop.example>\n\nPay by Friday"
    assert write(brain, forward, subject="Fwd: Order by Friday").remind_on is None


def test_it_follows_an_edit_and_a_remark(brain, clock):
    item = write(brain, "Call the dentst on Friday")
    clock.move_to(at(16))
    library = brain.library
    personal.edit(library, item, note="Call the dentist on Friday")
    assert library.get(item.id).remind_on == FRIDAY
    personal.edit(library, item, note="Call the dentist tomorrow")
    assert library.get(item.id).remind_on == date(2026, 3, 17)
    personal.edit(library, item, note="The dentist has retired")
    assert library.get(item.id).remind_on is None
    personal.annotate(library, item, "find another in May")
    assert library.get(item.id).remind_on == date(2026, 5, 1)


def test_the_user_moves_clears_and_takes_it_back(brain):
    item = write(brain, "Call the dentist on Friday")
    moved = do(brain, "remind", item, "monday 9am")
    assert (moved.remind_on, moved.remind_at) == (date(2026, 3, 16), time(9))
    assert do(brain, "remind", item, undo=True).remind_on is None
    do(brain, "undo")
    do(brain, "undo")
    assert brain.library.get(item.id).remind_on == FRIDAY
    for typed in ("", "someday", "2020-01-01", "today 8am"):
        with pytest.raises(UsageError):
            do(brain, "remind", item, typed)


def test_a_snooze_moves_it_and_keeps_its_time(brain, mails):
    item = write(brain, "Call the bank at 3pm")
    assert do(brain, "snooze", item, "friday").remind_on == FRIDAY
    assert mails(10, 15) == [] and "To do" not in text_of(*mails(10))
    assert mails(11) == mails(12) == []
    assert [subject[:5] for subject in subjects(mails(13, 15) + mails(13))] == ["Remin", "To do"]
    assert mails(13, 21) == [] and brain.library.get(item.id).remind_on == FRIDAY


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("monday", "Monday 16 March 2026 at 15:00"),
        ("tomorrow", "Wednesday 11 March 2026 at 15:00"),
        ("by a week", "Friday 20 March 2026 at 15:00"),
        ("By a week", "Friday 20 March 2026 at 15:00"),
        ("until the 1st", "Wednesday 1 April 2026 at 15:00"),
    ],
)
def test_a_snooze_confirms_the_day_and_the_time(brain, mails, words, said):
    item = write(brain, "Call the bank on Friday at 3pm")
    assert said in perform(brain, action_named("snooze"), item.id, [words]).sentence
    assert brain.library.get(item.id).remind_at == time(15)


def test_a_day_that_was_set_reaches_another_machine(machines, tmp_path, clock):
    desk, laptop = machines.open("desk"), machines.open("laptop")
    item = do(desk, "remind", write(desk, "The gutters"), "friday")
    (folder := tmp_path / "synced").mkdir()
    for brain in (desk, laptop):
        merging.sync(brain, folder)
    assert laptop.library.get(item.id).remind_on == FRIDAY


def test_the_calendar_keeps_text_as_text(brain):
    write(brain, "Call Ann, Bo on Friday; soon\nEND:VEVENT")
    do(brain, "done", write(brain, "Call the vet tomorrow"))
    (event,) = Calendar.from_ical(b"".join(calendar_lines(brain.library, UTC))).walk("VEVENT")
    assert (event.start, event["summary"]) == (FRIDAY, "Call Ann, Bo on Friday; soon")


@pytest.mark.parametrize(
    ("words", "day"), [("friday", 13), ("next Friday", 20), ("next tue", 17), ("next monday", 16)]
)
def test_a_weekday_is_the_same_day_in_a_note_a_reminder_and_a_snooze(brain, mails, words, day):
    in_a_note = write(brain, f"Call the dentist {words}").remind_on
    reminded = do(brain, "remind", shelve(brain, "Tides"), words).remind_on
    snoozed = do(brain, "snooze", shelve(brain, "Bread"), words).snoozed_until
    assert in_a_note == reminded == snoozed == date(2026, 3, day)


@pytest.mark.parametrize(
    ("note", "moved_to", "day", "subject"),
    [
        ("Call the garage tomorrow", "", 11, "Call the garage"),
        ("Tomorrow: call the garage", "", 11, "call the garage"),
        ("Chase the refund in a week", "", 17, "Chase the refund"),
        ("Book a table next Thursday, 8 people", "", 19, "Book a table, 8 people"),
        ("Send the roadmap by Weds", "friday", 13, "Send the roadmap"),
        ("Filling on the 12th at 11", "friday", 13, "Filling"),
        ("Remind me tomorrow not to pay the bill", "", 11, "Remind me not to pay the bill"),
        ("Buy seats for tomorrow's match", "", 11, "Buy seats for tomorrow's match"),
        ("Ring Lee to move it to Thursday", "friday", 13, "Ring Lee to move it to Thursday"),
        ("Email Jules tomorrow morning", "", 11, "Email Jules"),
        ("Review the RFC before Monday", "friday", 13, "Review the RFC before Monday"),
        ("Renew the permit, runs out 12 Mar", "friday", 13, "Renew the permit, runs out 12 Mar"),
    ],
)
def test_a_subject_has_no_day_that_is_wrong_by_then(brain, mails, note, moved_to, day, subject):
    item = write(brain, note)
    mails(10)
    if moved_to:
        do(brain, "remind", item, moved_to)
    assert subjects(mails(day))[-1] == f"To do: {subject}"
    assert ids_in_subject([*brain.timeline.entries(kinds.DIGEST)][-1]) == [item.id]


def test_an_unread_link_is_named_by_what_is_to_be_done(brain, mails):
    write(brain, "Buy these tomorrow\nhttps://shop.example/filters", subject="")
    mails(10)
    assert subjects(mails(11)) == ["To do: Buy these"]
