"""Memos, long recordings and links to them, heard by a real Whisper."""

import threading
from datetime import UTC, date, datetime

import pytest
import time_machine

from brainmail.actions.curate import mark_done
from brainmail.actions.rerun import retry
from brainmail.actions.status import status_of
from brainmail.agents import recordings
from brainmail.mcp.server import Tools
from brainmail.media import speech
from brainmail.media.speech import is_installed
from brainmail.running.jobs import Jobs
from brainmail.running.triggers import processing
from brainmail.timeline.blobs import Blob
from brainmail.timeline.entry import new_entry
from tests.support.articles import receive
from tests.support.daemon import wait_for
from tests.support.mails import html_of, plain_of
from tests.support.pictures import drawn, encoded, mail_with
from tests.support.smtp import Smtp
from tests.support.speech import noise, recorded, silence, spoken, whisper

TODO = "Remind me to call the doctor tomorrow."
PIN = "My bank card pin is 4 8 2 7."
TALK = [
    "The river carries water from the mountains to the sea, and the farmers use it in the summer.",
    "In the winter the water is very cold, and the people of the village stay in their houses.",
]
TUESDAY = datetime(2026, 3, 10, 9, tzinfo=UTC)


@pytest.fixture
def smtp():
    with Smtp(security="none", password=None) as server:
        yield server


@pytest.fixture
def home(home, smtp):
    digest = {"weekly": False, "monthly": False}
    return home.configure(speech={"model": whisper()}, smtp=smtp.settings(), digest=digest)


def all_that_leaves(brain, smtp):
    """Return the next digest, and what MCP says of each item."""
    brain.digest_sender.send_now()
    told = [Tools(brain).get_item(item.id) for item in brain.items()]
    return f"{plain_of(smtp.messages[-1])} {html_of(smtp.messages[-1])} {told}"


def test_a_spoken_to_do_is_a_note_with_a_reminder_counted_from_when_it_was_said(brain):
    memo = recorded(spoken(TODO), creation_time="2026-03-09T18:00:00Z")
    with time_machine.travel(TUESDAY):
        receive(brain, mail_with({"New Recording 4.m4a": memo}, subject="New Recording 4"))
        brain.process()
    (item,) = brain.items()
    assert item.is_plain_note
    assert item.title == item.note
    assert "call the doctor tomorrow" in item.note
    assert (item.published, item.remind_on) == (date(2026, 3, 9), date(2026, 3, 10))
    assert [hit.item.id for hit in brain.recall.search("doctor")] == [item.id]
    assert brain.timeline.blob(item.files[0].blob) == memo


def test_a_memo_is_heard_as_one_across_a_pause_for_thought(brain):
    parts = ["I need to buy", "flour", "eggs", "and butter."]
    memo = recorded(*(sound for part in parts for sound in (spoken(part, speed=150), silence(10))))
    receive(brain, mail_with({"memo.m4a": memo}))
    brain.process()
    assert "flour eggs and butter" in brain.items()[0].title.replace(",", "")


def test_a_spoken_pin_leaves_neither_before_it_is_heard_nor_after(brain, smtp):
    memo = recorded(spoken(PIN))
    receive(brain, mail_with({"memo.m4a": memo}))
    (item,) = brain.items()
    assert (item.kind, item.state, item.note) == ("recording", "pending", "")
    assert "bank" not in all_that_leaves(brain, smtp)
    assert {part.get_content_maintype() for part in smtp.messages[-1].walk()} <= {
        "multipart",
        "text",
    }

    receive(brain, mail_with({"again.m4a": recorded(silence(1), spoken(PIN))}))
    brain.process()
    assert [(item.private, "bank" in item.note) for item in brain.items()] == [(True, True)] * 2
    said = all_that_leaves(brain, smtp)
    assert "Private note" in said
    assert "bank" not in said


def test_a_long_recording_and_a_link_are_articles_with_timestamps(brain, web, monkeypatch):
    monkeypatch.setattr(recordings, "LONGEST_MEMO_SECONDS", 10)
    parts = [spoken(TALK[0]), silence(6), spoken(TALK[1])]
    episode = recorded(*parts, ending="mp3", title="On rivers", artist="Ana Ruiz")
    web.serve("/12.mp3", episode, headers={"Content-Type": "application/octet-stream"})
    brain.add(web.url("/12.mp3"))
    receive(brain, mail_with({"talk.ogg": recorded(*parts, ending="ogg")}, subject="The talk"))
    brain.process()
    link, attached = sorted(brain.items(), key=lambda item: item.kind)
    assert (link.title, link.author, attached.title) == ("On rivers", "Ana Ruiz", "The talk")
    for item in (link, attached):
        assert (item.state, item.note, item.summary_by) == ("ready", "", "built-in")
        assert "water" in item.summary
        assert item.seconds == pytest.approx(sum(map(len, parts)) / 22_050, abs=1)
        assert brain.library.markdown(item).startswith("[0:00](#t=0) The river")
        assert "#t=" not in brain.library.text(item)

    retry(brain.library, link)
    brain.process()
    assert brain.library.get(link.id).page_id != link.page_id


def test_a_broken_file_fails_alone_and_silence_says_so(brain):
    whole = recorded(silence(2))
    files = {"cut.m4a": whole[:-200], "junk.mp3": b"no sound " * 99, "junk.mov": b"\0" * 999}
    receive(brain, mail_with(files | {"quiet.m4a": whole}))
    brain.process()
    *broken, quiet = sorted(brain.items(), key=lambda item: item.title)
    assert [(item.state, item.reason) for item in broken] == [("failed", "damaged recording")] * 3
    assert (quiet.state, quiet.words, quiet.summary, quiet.topics) == ("ready", 0, None, ())
    assert quiet.notices == ("No speech was heard in the recording.",)


def test_a_recording_waits_for_the_extra_and_for_its_model(home, monkeypatch):
    memo, folder = recorded(spoken(TODO)), whisper()

    def after_processing(model):
        with home.configure(speech={"model": model}).open() as brain:
            receive(brain, mail_with({"memo.m4a": memo}))
            brain.process()
            assert not brain.dispatcher.waiting(model_lane=False)  # or a digest would wait for it
            return brain.items()[0].state, " ".join(status_of(brain).advice)

    monkeypatch.setattr(speech, "is_installed", lambda: False)
    state, advice = after_processing(folder)
    assert state == "pending"
    assert speech.INSTALL_COMMAND in advice
    monkeypatch.setattr(speech, "is_installed", is_installed)
    assert "could not be downloaded" in after_processing("nobody/nothing")[1]
    assert "no whole model" in after_processing(str(home.path))[1]
    assert after_processing(folder) == ("ready", "")


def test_notes_are_read_while_a_recording_is_being_transcribed(brain, monkeypatch):
    began, may_end = threading.Event(), threading.Event()

    def slowly(agent, entry, context):
        began.set()
        may_end.wait(60)
        return ()

    monkeypatch.setattr(recordings.SpeechAgent, "run", slowly)
    monkeypatch.setattr(recordings.SpeechAgent, "obstacle", lambda agent: "")
    with processing(brain):
        receive(brain, mail_with({"memo.wav": recorded(noise(1), ending="wav")}))
        assert began.wait(60)
        note = brain.add("Buy stamps")
        wait_for(lambda: brain.library.get(note.id).page_id)
        may_end.set()


def test_a_dropped_memo_is_heard_in_one_pass_and_forget_reaches_its_words(home, tmp_path):
    inbox = tmp_path / "shared" / "inbox"
    inbox.parent.mkdir()
    home.configure(sync={"folder": str(inbox.parent)}).run("sync")
    (inbox / "memo.m4a").write_bytes(recorded(spoken(TODO)))
    with home.open() as brain:
        Jobs(brain, threading.Event()).once()
        (item,) = brain.items()
    assert "doctor" in item.title
    home.run("forget", item.id, "--yes")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"the doctor" in path.read_bytes()]
    assert not (inbox / "memo.m4a").exists()


def keep_as_first_release(brain, files, subject=""):
    """Store a note whose files were only listed, under the labels that a mail program gave."""
    blobs = [Blob.of(data) for data in files.values()]
    listed = [
        {"name": name, "media_type": "application/octet-stream", "size": len(data), "blob": b.hash}
        for (name, data), b in zip(files.items(), blobs, strict=True)
    ]
    content = {"content": "", "words": "", "links": 0, "source": "folder", "subject": subject}
    content |= {"files": listed, "blobs": [blob.hash for blob in blobs]}
    brain.timeline.insert(note := new_entry("note", content, saved_at=TUESDAY), blobs)
    return brain.library.get(note.id)


def test_a_memo_that_was_only_kept_is_heard_and_stays_the_same_item(brain):
    before = keep_as_first_release(brain, {"memo.m4a": recorded(spoken(TODO))}, "memo.m4a")
    mark_done(brain.library, before)
    brain.process()
    (item,) = brain.items()
    assert (item.id, item.done, item.saves[0].id, len(item.files)) == (before.id, True, item.id, 1)
    assert "call the doctor" in item.title
    assert "call the doctor" in brain.library.text(item)


def test_a_kept_file_has_not_its_name_for_a_text_and_says_if_it_is_broken(brain):
    picture = keep_as_first_release(brain, {"a.gif": encoded(drawn(), "GIF")}, "a.gif")
    broken = keep_as_first_release(brain, {"b.mp3": b"no sound " * 99}, "From the concert")
    brain.process()
    picture, broken = brain.library.get_many([picture.id, broken.id])
    assert (picture.kind, picture.title, picture.note, picture.words) == ("picture", "a.gif", "", 0)
    assert (broken.state, broken.reason) == ("failed", "damaged recording")


def test_several_kept_files_become_items_and_one_can_be_forgotten(home):
    files = {"a.webp": encoded(drawn(), "WEBP"), "b.gif": encoded(drawn(), "GIF")}
    with home.open() as brain:
        before = keep_as_first_release(brain, files, "From the trip")
        brain.process(model=False)
        note, *pictures = sorted(brain.items(), key=lambda item: item.kind)
    assert note.id == before.id
    assert [(item.kind, bool(item.thumbnail)) for item in pictures] == [("picture", True)] * 2
    home.run("forget", pictures[0].id, "--yes")
    with home.open() as brain:
        brain.process(model=False)
        assert {item.id for item in brain.items()} == {note.id, pictures[1].id}
        assert not brain.timeline.has_blob(pictures[0].files[0].blob)


def test_a_memo_that_is_called_a_password_is_private_whatever_is_heard(brain):
    memo = recorded(spoken("Purple monkey dishwasher."))
    receive(brain, mail_with({"Wifi password.m4a": memo}, subject="Wifi password"))
    brain.process()
    (item,) = brain.items()
    assert (item.private, "monkey" in item.note.lower()) == (True, True)


def test_a_code_that_is_spoken_into_a_short_video_is_private(brain):
    clip = recorded(spoken(PIN), ending="mov", frames=[drawn(size=(64, 48))] * 3)
    receive(brain, mail_with({"IMG_7.MOV": clip}))
    brain.process()
    assert [(item.kind, item.private) for item in brain.items()] == [("video", True)]


@pytest.mark.parametrize(
    ("shown", "is_private"), [("Bank PIN 7391", True), ("Lake at dawn", False)]
)
def test_a_secret_in_the_frame_that_a_digest_would_show_makes_a_video_private(
    brain, shown, is_private
):
    pytest.importorskip("rapidocr")
    clip = recorded(silence(1), ending="mov", frames=[drawn(shown)] * 3)
    receive(brain, mail_with({"IMG_8.MOV": clip}))
    brain.process()
    assert [item.private for item in brain.items()] == [is_private]
