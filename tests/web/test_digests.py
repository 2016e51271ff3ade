from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from brainmail.actions.table import action_named, perform
from brainmail.library.sent_mail import SentMail
from brainmail.outgoing.machines import Stamp
from tests.support.articles import shelve
from tests.support.smtp import Smtp
from tests.web.test_pages import texts


@pytest.fixture
def home(home):
    with Smtp(security="none", password=None) as smtp:
        yield home.configure(smtp=smtp.settings())


def test_the_next_digest_shows_what_it_would_bring_back(brain, client):
    shelve(brain, "Old tides", datetime(2019, 6, 1, tzinfo=UTC))
    page = client.get("/digests/next").text
    assert "Old tides" in page
    assert "Never seen in a digest" in page
    assert "Nothing is waiting" not in page


def test_the_next_digest_loses_a_warning_once_its_fault_is_over(brain, client):
    with time_machine.travel(datetime.now(UTC) - timedelta(days=2)):
        brain.timeline.faults.report("imap:me", "The password was refused.")
    brain.add("a thought")
    assert "The password was refused." in client.get("/digests/next").text
    brain.timeline.faults.clear("imap:me")
    assert "The password was refused." not in client.get("/digests/next").text


def test_the_next_digest_loses_what_another_machine_has_mailed(brain, client):
    note = brain.add("Oil the hinges")
    assert "Oil the hinges" in client.get("/digests/next").text
    stamp = Stamp("t", "day", note.timestamp, "other", "2026-03-10", saves=[note.id[:12]])
    SentMail(brain.timeline).note_seen(asdict(stamp))
    assert "Oil the hinges" not in client.get("/digests/next").text


@pytest.mark.parametrize("period", ["day", "week", "map"])
def test_each_kind_of_mail_is_shown_as_it_was_sent(brain, client, period):
    for number in range(5):
        shelve(brain, f"New {number}", topics=["Sea"])
        shelve(brain, f"Old {number}", datetime(2019, 6, 1, tzinfo=UTC), ["Sea"])
    mailed = brain.digest_sender.send_now(period)
    shelve(brain, "Later", topics=["Sea"])
    page = client.get(f"/digests/{brain.timeline.latest('digest').id}").text
    assert "as it was sent" in page
    assert mailed.opening[0].partition(".")[0] in page
    assert ">Sea</h2>" in page
    assert "Later" not in page


def test_to_dos_lead_as_in_the_mail_and_a_timed_one_is_listed_as_a_reminder(brain, client):
    with time_machine.travel(datetime(2026, 3, 11, 9, tzinfo=UTC)) as clock:
        brain.add("Call the dentist today at 3pm")
        shelve(brain, "Tides", topics=["Sea"])
        brain.process()
        order = texts(client.get("/digests/next"), ".block > h2, .heading > p:not(.facts)")
        assert order[:2] == ["To do", brain.digest_sender.draft().opening[0]]
        clock.shift(timedelta(hours=6, minutes=1))
        assert brain.digest_sender.send_reminders()
        assert texts(client.get("/digests"), ".facts > :first-child") == ["Reminder"]


def test_a_remark_that_comes_back_is_shown_though_its_item_is_done(brain, page):
    with time_machine.travel(datetime.now(UTC) - timedelta(days=8)):
        item = shelve(brain, "Tides", datetime(2019, 6, 1, tzinfo=UTC), text="The tide lags.")
        perform(brain, action_named("note"), item.id, ["Why?"], options={"quote": "tide lags"})
        perform(brain, action_named("done"), item.id)
    page.goto(f"{page.url}digests/next")
    assert page.locator(".annotation > :visible").all_inner_texts() == ["tide lags", "Why?"]
