"""What holds for every source. To test a new one, add its fixture's name to `place`."""

import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC

import pytest

from brainmail import clock
from brainmail.brain import Brain
from brainmail.library.history import is_backlog_note
from brainmail.mail.parsing import parse_text
from brainmail.sources.files import messages
from brainmail.sources.files.importing import Files, Spelling
from brainmail.sources.folder.inbox import Inbox
from brainmail.sources.folder.report import SyncReport
from brainmail.sources.imap import scan
from brainmail.sources.imap.mailbox import Mailbox
from brainmail.sources.intake import Intake
from brainmail.sources.source import Given, Source
from brainmail.sources.tally import totals
from brainmail.timeline import kinds
from tests.support.dovecot import ME, note

ENCRYPTED = (
    f"From: {ME}\nTo: {ME}\nMessage-ID: <sealed@example.com>\n"
    'Content-Type: multipart/encrypted; protocol="application/pgp-encrypted"; boundary=b\n\n'
    "--b\nContent-Type: application/pgp-encrypted\n\nVersion: 1\n"
    "--b\nContent-Type: application/octet-stream\n\n-----BEGIN PGP MESSAGE-----\n--b--\n"
).encode()


@dataclass
class Place:
    """Where a source reads, one note to a batch."""

    brain: Brain
    put: Callable[[object], object]  # adds one input
    source: Callable[[], Source]  # a new one, as each pass has
    input_of: Callable[[str], object] = note  # the input that says a text
    bad_input: object = ENCRYPTED

    def write(self, *texts):
        for text in texts:
            self.put(self.input_of(text))

    def take(self, *, dry_run=False, stop=None):
        return Intake(self.brain.timeline, dry_run=dry_run).take(self.source(), stop=stop)

    def notes(self):
        return list(self.brain.timeline.entries(kinds.NOTE))

    def texts(self):
        return sorted(entry.text() for entry in self.notes())


@pytest.fixture(params=["in_mailbox", "in_files", "in_inbox"])
def place(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def in_mailbox(home, dovecot, monkeypatch):
    monkeypatch.setattr(scan, "BATCH_MAILS", 1)
    with home.configure(imap=dovecot.settings()).open() as brain:
        config = brain.config
        yield Place(brain, dovecot.deliver, lambda: Mailbox(config, config.imap[0], brain.workers))


@pytest.fixture
def in_files(brain, mail_files, monkeypatch):
    monkeypatch.setattr(messages, "BATCH_SIZE", 1)
    folder, put = mail_files
    return Place(
        brain, put, lambda: Files([folder], brain.config.me, Spelling(UTC), print, brain.library)
    )


@pytest.fixture
def in_inbox(brain, mail_files):
    folder, put = mail_files
    return Place(brain, put, lambda: Inbox(brain.config, brain.workers, folder, SyncReport()))


@pytest.fixture
def mail_files(tmp_path):
    folder, numbers = tmp_path / "mail", itertools.count()
    folder.mkdir()
    return folder, lambda raw: (folder / f"{next(numbers)}.eml").write_bytes(raw)


def test_each_note_is_stored_once_under_the_sources_name(place):
    twice = place.input_of("a")
    for each in (twice, place.input_of("b"), twice):
        place.put(each)
    place.take()
    source = place.source()
    assert place.texts() == ["a", "b"]
    assert {(n.text("source"), is_backlog_note(n.content)) for n in place.notes()} == {
        (source.name, source.is_backlog)
    }
    assert bool(place.brain.timeline.latest(kinds.CUTOFF)) != source.is_backlog


def test_a_second_pass_adds_only_what_is_new(place):
    place.write("a", "b")
    place.take()
    head = place.brain.timeline.head()
    assert (place.take().notes, place.brain.timeline.head()) == (0, head)
    place.write("c")
    assert (place.take().notes, place.texts()) == (1, ["a", "b", "c"])


def test_a_dry_run_counts_as_a_real_one_and_stores_nothing(place):
    twice = place.input_of("a")
    for each in (twice, twice, place.bad_input):
        place.put(each)
    timeline = place.brain.timeline
    state = timeline.state.under("")
    foreseen = place.take(dry_run=True)
    assert (timeline.head(), timeline.state.under("")) == (0, state)
    assert (foreseen.notes, foreseen.counts()) == (1, place.take().counts())


def test_a_stopped_pass_keeps_its_batches_and_the_next_goes_on(place):
    place.write(*"abc")
    stop = threading.Event()
    with place.brain.timeline.events.subscribe(lambda e: e.kind == kinds.NOTE and stop.set()):
        assert place.take(stop=stop).notes == len(place.texts()) == 1
    assert (place.take().notes, place.texts()) == (2, [*"abc"])


def test_a_crash_within_a_batch_loses_nothing(place, monkeypatch):
    place.write(*"abc")
    timeline, notes = place.brain.timeline, itertools.count(1)
    insert = timeline.insert

    def crash_after_the_second_note(entry, *blobs):
        stored = insert(entry, *blobs)
        if entry.kind == kinds.NOTE and next(notes) == 2:
            raise KeyboardInterrupt
        return stored

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(timeline, "insert", crash_after_the_second_note)
        place.take()
    assert len(place.texts()) == totals(timeline.state).notes == 1
    assert (place.take().notes, place.texts()) == (2, [*"abc"])


def test_the_tally_accounts_for_every_input(place):
    twice = place.input_of("a")
    for each in (twice, place.bad_input, twice, place.input_of("b")):
        place.put(each)
    tally = place.take()
    assert (tally.read, tally.notes, tally.duplicates, tally.skipped.total()) == (4, 2, 1, 1)
    assert totals(place.brain.timeline.state).counts() == tally.counts()


def test_a_bad_input_costs_no_other(place):
    place.write("a")
    place.put(place.bad_input)
    place.write("b")
    assert (place.take().skipped.total(), place.texts()) == (1, ["a", "b"])


@pytest.mark.parametrize("is_backlog", [True, False])
def test_any_source_can_be_backlog(brain, is_backlog):
    source = Given("feed", [parse_text("A thought", clock.now())])
    source.is_backlog = is_backlog
    Intake(brain.timeline).take(source)
    (history,) = brain.library.histories(*brain.items())
    assert history.imported == is_backlog


@pytest.mark.parametrize("dry_run", [False, True])
def test_copies_within_one_batch_are_one_note(brain, dry_run):
    url, now = "https://a.example/a", clock.now()
    wrapped = f"https://eur02.safelinks.protection.outlook.com/?url={url}&data=1"
    first, rewritten, other = (
        replace(parse_text(text, now), message_id=id)
        for text, id in ((url, "<1@a>"), (wrapped, "<1@a>"), ("Oil the hinges", "<2@a>"))
    )
    batch = [first, other, replace(other, evidence="sent")]
    intake = Intake(brain.timeline, dry_run=dry_run)
    intake.take(Given("imap", batch if dry_run else [*batch, rewritten]))
    tally = intake.take(Given("imap", [first] if dry_run else [rewritten]))
    assert (tally.notes, tally.duplicates) == (2, 2 if dry_run else 3)
    assert len(list(brain.timeline.entries(kinds.NOTE))) == (0 if dry_run else 2)
