"""Write a small library in the current format, made by the real agents, and what it should hold.

    python -m tests.timeline.formats.make

Run it once for each new format. The files of a format that has been released are never made again.
"""

import gzip
import hashlib
import json
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine

from brainmail import clock
from brainmail.actions import curate, forget, personal, remind
from brainmail.actions.demo import SampleWeb
from brainmail.actions.remind import snooze
from brainmail.actions.rerun import retry
from brainmail.actions.undo import undo
from brainmail.brain import Brain
from brainmail.conversation.replies import Conversation
from brainmail.mail.parsing import parse_message
from brainmail.mail.values import Unreadable
from brainmail.media.figures import figure_of
from brainmail.sources.intake import Intake
from brainmail.sources.rereading import reread_old_notes
from brainmail.sources.source import Given
from brainmail.timeline.blobs import Blob
from brainmail.timeline.entry import new_entry
from brainmail.timeline.migrations import STEPS
from tests.support.articles import note_mail, receive
from tests.support.fake_model import FakeModel
from tests.support.homes import Home
from tests.support.pictures import drawn, encoded, mail_with
from tests.support.smtp import Smtp

FOLDER = Path(__file__).parent
MADE_AT = datetime(2026, 3, 4, 18, tzinfo=UTC)
TIDES = "https://sky.example/tides"
LOST = "https://home.example/lost"


def contents(brain):
    """Return what must come out of the library, whichever release opens it."""
    entries = list(brain.timeline.entries())
    fields = [
        (e.id, e.timestamp, e.kind, e.author, e.content, e.associated_with, e.saved_at, e.erased)
        for e in entries
    ]
    blobs = [brain.timeline.blob(hash) for entry in entries for hash in entry.blobs]
    shown = ("id", "url", "title", "note", "state", "summary", "done")
    return {
        "kinds": dict(sorted(Counter(entry.kind for entry in entries).items())),
        "entries": hashlib.sha256(json.dumps(fields, default=str).encode()).hexdigest(),
        "blobs": [hashlib.sha256(blob).hexdigest()[:16] for blob in blobs],
        "items": [{name: getattr(item, name) for name in shown} for item in brain.items()],
    }


def save_notes(brain):
    twice = note_mail("Renew the passport. Photos first.")
    for raw in (
        note_mail(f"For the sailing trip {TIDES}"),
        note_mail(f"Again {TIDES}?utm_medium=email"),
        note_mail("https://home.example/gone", "A dead link"),
        mail_with({"harbour.png": encoded(drawn(size=(40, 30)))}, subject="The harbour"),
        twice,
        note_mail(f"https://home.example/kept for Friday\n{LOST} by mistake"),
        mail_with({"survey.dat": bytes(range(256)) * 80}, subject="The survey"),
    ):
        receive(brain, raw)
    sent_copy = parse_message(twice, brain.config.me, arrived=clock.now(), sent_copy=True)
    unreadable = Unreadable("0" * 32, clock.now(), "It crashed the worker.", b"\xff\xfe")
    Intake(brain.timeline).take(Given("imap", [sent_copy, unreadable]))
    brain.timeline.append("from_another_program", {"mood": "καλά"})
    store_as_first_release(brain)
    brain.process()
    retry(brain.library, None)
    brain.process()


def keep_a_picture(brain):
    """The sample's pages have none, so this stands in for the agent."""
    tides = next(item for item in brain.items() if item.url == TIDES)
    figure = figure_of(encoded(drawn(size=(40, 30))))
    blob = Blob.of(figure.data)
    kept = {"url": f"{TIDES}.png", "type": figure.media_type, "size": len(figure.data)}
    kept |= {"width": figure.width, "height": figure.height}
    content = {"pictures": [kept], "refused": {}, "blobs": [blob.hash]}
    entry = new_entry("pictures", content, [tides.page_id], author="picture_agent@1.0.0")
    brain.timeline.insert(entry, [blob])


def describe_a_kept_picture(brain):
    """The first release only kept a GIF. Its description stands in for a model's."""
    blob = Blob.of(data := encoded(drawn(size=(40, 30)), "GIF"))
    file = {"name": "gull.gif", "media_type": "image/gif", "size": len(data), "blob": blob.hash}
    content = {"content": "", "words": "", "links": 0, "files": [file], "blobs": [blob.hash]}
    brain.timeline.insert(new_entry("note", content, saved_at=clock.now()), [blob])
    brain.process()
    seen = {"description": "A gull in the fog.", "title": "A gull", "model": "fake:1b"}
    kept = list(brain.timeline.entries("kept_file"))
    brain.timeline.insert(new_entry("description", seen, kept, author="vision_agent@1.0.0"))


def store_as_first_release(brain):
    blob = Blob.of(note_mail("Oil the hinges\n-- \nand the gate too, before the frost comes"))
    content = {"content": "Oil the hinges", "words": "Oil the hinges", "links": 0, "source": "imap"}
    content |= {"raw": blob.hash, "blobs": [blob.hash]}
    brain.timeline.insert(new_entry("note", content, saved_at=clock.now()), [blob])
    reread_old_notes(brain.timeline, brain.config.me, brain.workers)


def correct(brain):
    library = brain.library
    tides = next(item for item in brain.items() if item.url == TIDES)
    passport = next(item for item in brain.items() if "passport" in item.title)
    curate.tag(library, tides, ["+boats", "+yachts"])
    curate.merge_topics(brain, "yachts", "boats")
    curate.merge_topics(brain, "boats", "sailing")
    curate.mute(library, "sailing")
    curate.mute(library, "sailing", muted=False)
    undo(library)
    snooze(library, tides, "1w")
    remind.remind(library, passport, "friday 9am")
    curate.mark_done(library, passport)
    brain.timeline.append("sequel", {}, [passport.id, tides.id])
    personal.star(library, tides)
    personal.annotate(library, tides, "Ask Kim")
    personal.edit(library, tides, "Tides, explained", "For the trip in May")
    personal.delete(library, next(item for item in brain.items() if item.title == "A dead link"))
    curate.mark_private(library, passport)
    lost = next(item for item in brain.items() if item.url == LOST)
    forget.forget(brain, forget.plan_for(brain, lost.id))
    mistake = brain.add("A password, mailed by accident")
    forget.forget(brain, forget.plan_for(brain, mistake.id))


def converse(brain, smtp):
    brain.digest_sender.send_now()
    digest = smtp.messages[0]
    question = "What did I save about tides?"
    receive(
        brain, note_mail(question, f"Re: {digest['Subject']}", In_Reply_To=digest["Message-ID"])
    )
    Conversation(brain).answer_all()


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Smtp("none") as smtp,
        FakeModel({"summary": "See https://made.up", "topics": ["tides"]}) as model,
        time_machine.travel(MADE_AT) as time,
    ):
        settings = {"provider": "ollama", "host": model.host, "name": model.name}
        home = Home(folder).configure(smtp=smtp.settings(), model=settings)
        with Brain(home.path, downloader=SampleWeb) as brain:
            save_notes(brain)
            keep_a_picture(brain)
            describe_a_kept_picture(brain)
            time.shift(timedelta(hours=2))
            converse(brain, smtp)
            correct(brain)
            expected = json.dumps(contents(brain), indent=1, ensure_ascii=False)
        database = (home.path / "brainmail.db").read_bytes()
    (FOLDER / f"{len(STEPS)}.db.gz").write_bytes(gzip.compress(database, mtime=0))
    (FOLDER / f"{len(STEPS)}.json").write_text(expected + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
