"""Notes as the first release stored them, with what it had left out."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine

from brainmail.actions import curate
from brainmail.actions.forget import forget, plan_for
from brainmail.actions.opening import open_home
from brainmail.actions.status import status_of
from brainmail.hashing import stable_id
from brainmail.library.backlog import ensure_cutoff
from brainmail.library.saves import due_saves
from brainmail.mail.parsing import parse_message
from brainmail.timeline import kinds
from brainmail.timeline.blobs import Blob
from brainmail.timeline.entry import new_entry
from tests.mail.messages import ARTICLE
from tests.support.articles import TIDES, note_mail, page

SAVED = datetime(2024, 3, 1, tzinfo=UTC)
THOUGHTS = f"{ARTICLE} I call this the zugzwang."


def store(brain, text, urls=(), *, mailed=True, **fields):
    blobs = [Blob.of(note_mail(text, date=SAVED))] if mailed else []
    raw = {"raw": blobs[0].hash, "blobs": [blobs[0].hash]} if mailed else {}
    content = {"content": text, "words": "", "links": len(urls), "source": "imap"} | raw | fields
    brain.timeline.insert(note := new_entry("note", content, saved_at=SAVED), blobs)
    for url in urls:
        link = {"url": url, "written": url} | ({"pasted": True} if "article" in fields else {})
        brain.timeline.append("link", link, [note], id=stable_id(note.id, url))
    return note


@pytest.mark.parametrize("mailed", [True, False])
def test_own_words_that_were_taken_for_a_pasted_article_come_back(home, web, mailed):
    url = web.serve("/tides", page(TIDES))
    with home.open() as brain:
        note = store(brain, f"{url}\n\n{THOUGHTS}", [url], mailed=mailed, article=THOUGHTS)
    with home.open() as brain:
        (item,) = brain.items()
        assert (item.id, item.note) == (stable_id(note.id, url), THOUGHTS)
        brain.process()
        assert [hit.item.title for hit in brain.recall.search("zugzwang")] == [TIDES]


def test_what_followed_two_dashes_comes_back(home):
    with home.open() as brain:
        text = "Plan the trip\n-- \nand do not forget to ask the harbour master about the zugzwang"
        note = store(brain, text, content="Plan the trip", words="Plan the trip")
        brain.process()
    with home.open() as brain:
        brain.process()
        (hit,) = brain.recall.search("zugzwang")
        assert hit.item.id == note.id
        assert "zugzwang" in hit.item.note
        assert "zugzwang" in brain.library.text(hit.item)


def test_links_past_the_fiftieth_come_back(home):
    urls = [f"https://a.example/{n}" for n in range(60)]
    with home.open() as brain:
        store(brain, "\n".join(urls), urls[:50], links_left_out=10)
    with home.open() as brain:
        assert {item.url for item in brain.items()} == set(urls)


def test_a_remark_reaches_its_link_though_the_link_is_spelt_otherwise_today(home):
    urls = ["https://a.example/wiki/Apple_Inc", "https://a.example/2"]
    with home.open() as brain:
        store(brain, f"{urls[0]}. for Ann\n{urls[1]}", urls, words="for Ann")
    with home.open() as brain:
        assert {item.url: item.note for item in brain.items()} == {urls[0]: "for Ann", urls[1]: ""}


@pytest.mark.parametrize("mailed", [True, False])
def test_a_note_that_showed_an_unopened_link_says_why_and_retry_opens_it(home, web, mailed):
    url = web.serve("/auth/login.html", page(TIDES))
    with home.open() as brain:
        id = store(brain, url, words=url, mailed=mailed).id[:8]
        (before,) = brain.items()
    home.run("process")
    with home.open() as brain:
        (item,) = brain.items()
    assert (item.id, item.title, item.note) == (before.id, before.title, before.note)
    assert item.notices == (
        f'Its link was not opened, because it could sign you in. "brainmail retry {id}" opens it.',
    )
    assert not web.requests

    home.run("retry", id)
    home.run("process")
    with home.open() as brain:
        assert [(i.url, i.title, i.notices) for i in brain.items()] == [(url, TIDES, ())]


def test_retry_opens_none_of_several_such_links_and_keeps_the_marks_of_their_note(home, web):
    urls = [web.url("/unsubscribe?u=17"), web.url("/logout")]
    with home.open() as brain:
        note = store(brain, "\n".join(urls), words="\n".join(urls))
        curate.mark_done(brain.library, brain.items()[0])
    assert "2 links" in home.run("retry", note.id).stdout
    home.run("process")
    with home.open() as brain:
        items = {item.url: item for item in brain.items()}
    assert (items[None].done, [items[url].state for url in urls]) == (True, ["failed"] * 2)
    assert not web.requests


def test_a_note_stays_the_item_that_it_was_beside_a_link_that_comes_back(home):
    url = "https://a.example/2024/on-vets"
    with home.open() as brain:
        note = store(brain, f"Eggs\n-- \ncall the vet\n{url}", content="Eggs", words="Eggs")
        curate.mark_done(brain.library, brain.items()[0])
    with home.open() as brain:
        items = {item.url: item for item in brain.items()}
        assert (items[None].id, items[None].done, items[url].done) == (note.id, True, False)
        assert "call the vet" in items[None].note


def test_a_note_that_reads_the_same_adds_nothing_and_no_note_is_read_twice(home, monkeypatch):
    with home.open() as brain:
        store(brain, "Buy milk", words="Buy milk")
        head = brain.timeline.head()
    with home.open() as brain:
        assert brain.timeline.head() == head
    monkeypatch.setattr("brainmail.sources.rereading.parse_in_worker", None)
    with home.open() as brain:
        assert [item.note for item in brain.items()] == ["Buy milk"]


def test_a_signed_mail_that_was_taken_for_encrypted_becomes_a_note(home):
    blob = Blob.of(raw := next(Path(__file__).parents[1].glob("mail/**/signed*.eml")).read_bytes())
    with home.open() as brain:
        id = parse_message(raw, brain.config.me, arrived=SAVED).id
        content = {"reason": "it is encrypted", "blobs": [blob.hash]}
        brain.timeline.insert(new_entry("unreadable", content, id=id, saved_at=SAVED), [blob])
    with home.open() as brain:
        (item,) = brain.items()
        assert "Order two spare gaskets" in item.note
        assert not [line for line in status_of(brain).advice if "could not be read" in line]
        forget(brain, plan_for(brain, item.id))
        assert not brain.timeline.blob_hashes()


def test_only_the_first_opening_says_that_it_has_work_to_do(home):
    with home.open() as brain:
        store(brain, "Plan the trip", words="Plan the trip")
    first, second = home.run("list", "--json"), home.run("list", "--json")
    assert "Bringing your library up to date" in first.stderr
    assert (second.stderr, second.stdout) == ("", first.stdout)


def test_a_long_opening_reports_each_part_of_its_work(home):
    with home.open() as brain, brain.timeline.transaction():
        store(brain, "Plan the trip", words="Plan the trip")
        for number in range(1100):
            brain.timeline.append("reading", {"number": number})
    reports = []
    open_home(home.path, lambda *report: reports.append(report)).close()
    assert [(label, done) for label, done, _ in reports] == [
        ("Reading your notes again", 0),
        *(("Building your items", done) for done in (0, 500, 1000)),
    ]


def test_what_comes_back_from_a_note_that_a_digest_held_is_no_news(home):
    held, unread, found, other = (f"https://a.example/{name}" for name in "abcd")
    with time_machine.travel(SAVED), home.open() as brain:
        ensure_cutoff(brain.timeline)
        note = store(brain, f"{held}\n{unread}\n{found}", [held, unread])
        store(brain, f"Eggs\n-- \ncall the vet\n{other}", content="Eggs", words="Eggs")
        sent = {"period": "day", "day": "2024-03-01", "saves": [stable_id(note.id, held)]}
        brain.timeline.append(kinds.DELIVERED, {}, [brain.timeline.append(kinds.DIGEST, sent)])
    with home.open() as brain:
        assert found in {item.url for item in brain.items()}
        due = brain.library.get_many(save.id for save in due_saves(brain.library))
        assert {item.url for item in due} == {unread, other, None}
