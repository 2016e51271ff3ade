from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from brainmail.library.sent_mail import SentMail
from brainmail.outgoing.machines import Stamp
from tests.support.articles import shelve
from tests.support.smtp import Smtp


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
