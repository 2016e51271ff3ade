import email
import random
import shutil
import sqlite3
import zlib
from contextlib import closing
from datetime import UTC, datetime

import pytest

from brainmail.actions import curate, personal
from brainmail.actions.collect import import_files
from brainmail.actions.forget import describe, forget, plan_for
from brainmail.actions.undo import undo
from brainmail.conversation.replies import Conversation
from brainmail.errors import BrainmailError
from brainmail.exports.jsonl import entry_lines, write_blobs
from brainmail.library.saves import due_saves
from brainmail.sources.folder import inbox
from brainmail.timeline import database, kinds
from brainmail.upkeep.merging import sync
from tests.mail.messages import ARTICLE
from tests.support.articles import SOURDOUGH, TIDES, note_mail, page, receive
from tests.support.daemon import running, wait_for
from tests.support.dovecot import Dovecot
from tests.support.homes import Home
from tests.support.machines import files_under, holdings
from tests.support.mails import plain_of, reply_to
from tests.support.pictures import drawn, encoded, mail_with
from tests.support.smtp import Smtp
from tests.support.tables import database_of

SECRET = "Zq7xkvPlumgravel93"
# An index folds case, stems words, and leaves out the start that a word shares with the last.
TRACE = b"xkvplumgrav"
QUIET = {"time": "00:00", "resurface": 0, "weekly": False, "monthly": False}


def decodings(data):
    parts = email.message_from_bytes(data).walk()
    return [data, *(part.get_payload(decode=True) or b"" for part in parts)]


def holders(*folders):
    """Return the files that hold the secret: as they are, in a blob, or in a part of a mail."""
    found = set()
    for folder in folders:
        for path, data in files_under(folder).items():
            forms = [data] if ".db" in path.name else decodings(data)
            if path.suffix == ".db":
                with closing(sqlite3.connect(path)) as db:
                    blobs = db.execute("SELECT packed FROM blobs").fetchall()
                forms += [form for (blob,) in blobs for form in decodings(zlib.decompress(blob))]
            if any(TRACE in form.lower() for form in forms):
                found.add(path)
    return found


def forget_saying(brain, words):
    (item,) = (item for item in brain.items() if words in f"{item.title} {item.note}")
    return forget(brain, plan_for(brain, item.id))


@pytest.fixture(autouse=True)
def no_quiet_spell(monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "shared"


@pytest.fixture
def smtp():
    with Smtp() as server:
        yield server


@pytest.fixture
def laptop(machines, smtp):
    return machines.open("laptop", smtp=smtp.settings(), digest=QUIET)


@pytest.fixture
def desktop(machines):
    return machines.open("desktop")


def test_a_mailed_password_is_left_in_no_file_while_run_is_up(home, folder, web, tmp_path):
    other = Home(tmp_path / "other")
    guide = web.serve("/router", page("Router", [f"The key of the router is {SECRET}."] * 9))
    mail = mail_with({"key.txt": SECRET.encode()}, f"{guide}\n{web.url('/gone')}", f"Wifi {SECRET}")
    with Dovecot() as imap, Smtp(deliver=imap.deliver) as smtp:
        home.configure(imap=imap.settings(poll_seconds=0.3), smtp=smtp.settings(), digest=QUIET)
        home.configure(sync={"folder": str(folder)})
        imap.deliver(mail)
        imap.deliver(note_mail(web.serve("/tides", page(TIDES))))
        with running(home):
            wait_for(lambda: smtp.messages)
            imap.deliver(reply_to(smtp.messages[0], f"What is {SECRET} the key of?"))
            wait_for(lambda: len(smtp.messages) == 2)
            home.run("sync")
            other.run("sync", folder)
            assert SECRET in other.run("ask", f"Which router has the key {SECRET}?").stdout
            with (home.path / "brainmail.log").open("a") as log:
                log.write(f"The server refused {SECRET}\n")
            places = {path.relative_to(tmp_path).parts[:2] for path in holders(tmp_path)}
            assert places >= {
                ("home", "brainmail.db"),
                ("home", "brainmail.db-wal"),
                ("home", "brainmail.log"),
                ("other", "brainmail.db"),
                ("shared", "entries"),
                ("shared", "blobs"),
            }

            id = next(item["id"] for item in home.json("list") if item["url"] == guide)
            said = home.run("forget", id[:8], input="yes\n").stdout
            assert not holders(home.path, folder)
            other.run("sync", folder)
            assert not holders(tmp_path)

        imap.reset_uidvalidity()
        home.run("run", "--once")
        assert len(smtp.messages) == 2
    assert not holders(tmp_path)
    for each in (home, other):
        assert [item["title"] for item in each.json("list", "--state", "ready")] == [TIDES]
        assert [item["url"] for item in each.json("list", "--state", "failed")] == [
            web.url("/gone")
        ]
    listed = ["/router", f"Wifi {SECRET}", "key.txt", "1 other item", "1 question", "mailbox"]
    assert sorted(listed, key=said.index) == listed


def test_nothing_is_erased_without_a_yes(home, brain):
    id = brain.add(f"The door code is {SECRET}").id
    assert "Nothing was erased" in home.run("forget", id, input="\n", status=1).stderr
    assert "--yes" in home.run("forget", id, status=2).stderr
    assert "No item has the id" in home.run("forget", "", "--yes", status=1).stderr
    assert len(brain.items()) == 1
    home.run("forget", id, "--yes")
    assert not brain.items()


def test_a_digest_still_counts_for_its_other_items(laptop, smtp, web):
    receive(laptop, note_mail(web.serve("/tides", page(TIDES))))
    receive(laptop, note_mail(SECRET))
    laptop.process()
    laptop.digest_sender.send_due()
    (digest,) = smtp.messages
    forget_saying(laptop, SECRET)

    assert not due_saves(laptop.library)
    assert not laptop.digest_sender.send_due()
    receive(laptop, reply_to(digest, "done 1"))
    assert Conversation(laptop).answer_all() == 1
    assert [(item.title, item.done) for item in laptop.items()] == [(TIDES, True)]
    assert not holders(laptop.home)


def test_a_reply_that_repeats_the_subject_goes_and_its_command_stands(laptop, smtp, web):
    receive(laptop, note_mail(web.serve("/tides", page(TIDES))))
    receive(laptop, note_mail(SECRET))
    laptop.process()
    laptop.digest_sender.send_due()
    reply = reply_to(smtp.messages[0], "tag 1 +sailing")
    receive(laptop, reply)
    Conversation(laptop).answer_all()
    forget_saying(laptop, SECRET)
    receive(laptop, reply)
    assert not holders(laptop.home)
    assert Conversation(laptop).answer_all() == 0
    assert "sailing" in laptop.items()[0].topics


@pytest.mark.parametrize("forgotten", ["bank PIN 7391", "Ring Ottoline about the zither"])
def test_replies_on_other_items_stay_if_the_subject_did_not_name_it(laptop, smtp, web, forgotten):
    for title in (TIDES, "How bees count"):
        receive(laptop, note_mail(f"{web.serve(f'/{len(title)}', page(title))} for {len(title)}"))
    receive(laptop, note_mail(forgotten))
    laptop.process()
    laptop.digest_sender.send_due()
    for words in ("star 1", "what did I save about tides?"):
        receive(laptop, reply_to(smtp.messages[-1], words))
        Conversation(laptop).answer_all()
    receive(laptop, reply_to(smtp.messages[0], f"star 2\n\n{forgotten}"))
    forget_saying(laptop, forgotten)

    kept = [reply.text() for reply in laptop.timeline.entries(kinds.REPLY) if not reply.erased]
    assert kept[:2] == ["star 1", "what did I save about tides?"]
    assert not any(e.erased for e in laptop.timeline.entries(kinds.QUESTION))
    assert "7391" not in "".join(kept)


def test_a_reply_goes_with_the_article_that_its_subject_named(laptop, smtp, web):
    receive(laptop, note_mail(web.serve("/tides", page(TIDES))))
    receive(laptop, note_mail("Buy milk"))
    laptop.process()
    laptop.digest_sender.send_due()
    for words in ("star 2", "done 2"):
        receive(laptop, reply_to(smtp.messages[-1], words))
        Conversation(laptop).answer_all()
    (article,) = (item for item in laptop.items() if item.url)
    forget(laptop, plan_for(laptop, article.id))
    assert not [e.kind for e in laptop.timeline.entries() if TIDES in str(e.content)]


def test_only_the_questions_that_drew_on_it_go(laptop, web):
    laptop.add(web.serve("/bread", page(SOURDOUGH)))
    laptop.add(f"The garage door code is {SECRET}")
    laptop.process()
    kept = laptop.recall.ask("How do I feed a sourdough starter?")
    assert laptop.recall.ask(f"Is {SECRET} the garage door code?").sources
    forget_saying(laptop, SECRET)
    assert not holders(laptop.home)
    assert laptop.recall.answer(kept.id) == kept
    assert [hit.item.title for hit in laptop.recall.search("sourdough")] == [SOURDOUGH]


def test_a_question_can_be_forgotten_by_its_own_id(laptop):
    answer = laptop.recall.ask(f"Did I ever save {SECRET}?")
    assert holders(laptop.home)
    forget(laptop, plan_for(laptop, laptop.timeline[answer.id].parent))
    assert not holders(laptop.home)


def test_every_mail_that_saved_the_item_goes(laptop):
    for words in ("First", "Again"):
        receive(laptop, note_mail(f"{words} https://{SECRET}.example/a"))
    laptop.dispatcher.waiting(model_lane=False)
    assert database_of(laptop.timeline).column("SELECT host FROM due WHERE host != ''")
    forget_saying(laptop, "Again")
    assert not laptop.items()
    assert not holders(laptop.home)


def test_a_whole_mail_goes_by_its_id_and_an_item_that_another_holds_too_keeps_its_tags(laptop, web):
    tides, bread = web.serve("/tides", page(TIDES)), web.serve("/bread", page(SOURDOUGH))
    mail = note_mail(f"{SECRET}\n{bread}\n{tides}", date=datetime(2024, 3, 1, tzinfo=UTC))
    note = receive(laptop, mail)
    laptop.process()
    receive(laptop, note_mail(f"For the trip {tides}"))
    laptop.process()
    by_url = {item.url: item for item in laptop.items()}
    curate.tag(laptop.library, by_url[tides], ["+sailing"])
    curate.mark_done(laptop.library, by_url[tides])

    forget(laptop, plan_for(laptop, note.id[:8]))
    laptop.process()
    (item,) = laptop.items()
    assert (item.title, item.note, item.state, item.done) == (TIDES, "For the trip", "ready", True)
    assert "sailing" in item.topics
    assert not holders(laptop.home)


def shown(brain):
    return {item.url or item.title: item for item in brain.items()}


def test_the_other_links_of_the_mail_stay_as_they_were(
    laptop, desktop, machines, folder, smtp, web
):
    tides, bread = web.serve("/tides", page(TIDES)), web.serve("/bread", page(SOURDOUGH))
    # With a subject in common, it would have had a say in their topics.
    text = ["The router in the hall needs a restart whenever its firmware is changed."] * 4
    secret = web.serve(f"/{SECRET}", page("Router", text))
    mail = note_mail(f"For Friday\n\n{tides} sailing\n{secret} xkvplumgrave\n{bread}", "Links")
    receive(laptop, mail)
    laptop.process()
    curate.tag(laptop.library, shown(laptop)[tides], ["+boats"])
    laptop.digest_sender.send_due()
    for machine in (laptop, desktop):
        sync(machine, folder)
    before, fetches = shown(laptop), len(web.requests)

    forget(laptop, plan_for(laptop, before.pop(secret).id))
    receive(laptop, mail)
    for machine in (laptop, desktop, machines.open("new")):
        sync(machine, folder)
        machine.process()
        assert shown(machine) == before
        assert not holders(machine.home)
    assert before[tides].note == "Links\nFor Friday\nsailing"
    assert not holders(folder)
    assert not due_saves(laptop.library)
    assert len(web.requests) == fetches

    for url in (tides, bread):
        forget(laptop, plan_for(laptop, before[url].id))
    assert not laptop.items()
    assert b"For Friday" not in b"".join(files_under(folder).values())


def test_two_machines_that_forget_two_links_of_one_mail_keep_neither(laptop, desktop, folder):
    links = [f"https://a.example/{n}" for n in range(3)]
    receive(laptop, note_mail(f"{links[0]} {SECRET}a\n{links[1]} {SECRET}b\n{links[2]}"))
    for machine in (laptop, desktop):
        sync(machine, folder)
    folder.rename(away := folder.with_name("away"))
    for machine, link in zip((laptop, desktop), links, strict=False):
        forget(machine, plan_for(machine, shown(machine)[link].id))
    away.rename(folder)
    for machine in (laptop, desktop, laptop):
        sync(machine, folder)
    assert [*shown(laptop)] == [*shown(desktop)] == links[2:]
    assert not holders(laptop.home, desktop.home, folder)


def test_shared_words_go_too_when_the_user_has_called_the_item_private(laptop):
    receive(laptop, note_mail("xkvplumgrave it is\n\nhttps://a.example/1\nhttps://a.example/2"))
    item = shown(laptop)["https://a.example/1"]
    curate.mark_private(laptop.library, item)
    forget(laptop, plan_for(laptop, item.id))
    assert [*shown(laptop)] == ["https://a.example/2"]
    assert not holders(laptop.home)


def test_a_picture_goes_and_the_link_beside_it_stays(laptop):
    picture = encoded(drawn(size=(40, 30)))
    receive(laptop, mail_with({f"{SECRET}.png": picture}, "https://a.example/1"))
    (item,) = (item for item in laptop.items() if item.kind == "picture")
    forget(laptop, plan_for(laptop, item.id))
    assert [*shown(laptop)] == ["https://a.example/1"]
    assert not laptop.timeline.blob_hashes()
    assert not holders(laptop.home)


def test_a_forwarded_article_goes_and_its_link_stays_however_often_it_is_asked(laptop):
    forward = "---------- Forwarded message ---------\nFrom: Ann <ann@b.example>\nSubject: Kilns"
    body = f"{forward}\n\n{ARTICLE} xkvplumgrave\n\nhttps://a.example/kilns\n\n{ARTICLE}"
    note = receive(laptop, note_mail(body, "Fwd: Kilns"))
    assert {*shown(laptop)} == {"Kilns", "https://a.example/kilns"}
    for _ in range(2):
        forget(laptop, plan_for(laptop, note.id[:8]))
        assert [*shown(laptop)] == ["https://a.example/kilns"]
    assert not holders(laptop.home)


ATTRIBUTION = "On Tue, 10 Mar 2026 at 09:00, Me <me@example.com> wrote:"
IN_THREAD = {"In_Reply_To": "<first@example.com>"}


@pytest.mark.parametrize(
    ("secret", "later", "headers"),
    [
        ("xkvplumgrave", f"{ATTRIBUTION}\n> xkvplumgrave", IN_THREAD),
        (f"The safe: {SECRET}!", f"{ATTRIBUTION}\n> The safe:\n> {SECRET}!", {}),
        (f"The wifi password is {SECRET}", f"(it was {SECRET})", {}),
        (
            "Tell nobody. The spare key lies under the xkvplumgrave pot by the door.",
            "As I said, the spare key lies under the\nxkvplumgrave pot by the door",
            {},
        ),
    ],
)
def test_a_later_note_loses_the_quote_and_keeps_the_rest(laptop, folder, secret, later, headers):
    first = receive(laptop, note_mail(secret, Message_ID="<first@example.com>"))
    second = receive(laptop, note_mail(f"Ring the locksmith\n\n{later}", **headers))
    laptop.process()
    sync(laptop, folder)
    curate.tag(laptop.library, laptop.library.get(second.id), ["+house"])
    assert laptop.recall.ask("What about the locksmith?").sources

    plan = plan_for(laptop, first.id)
    assert [note.id for note in plan.quoting] == [second.id]
    forget(laptop, plan)
    laptop.process()
    (hit,) = laptop.recall.search("locksmith")
    assert (hit.item.id, hit.item.title) == (second.id, "Ring the locksmith")
    assert "house" in hit.item.topics
    assert not holders(laptop.home, folder)


def test_a_reply_that_comes_afterwards_is_stored_without_its_quote(laptop):
    first = receive(laptop, note_mail(SECRET, f"Wifi {SECRET}", Message_ID="<first@example.com>"))
    forget(laptop, plan_for(laptop, first.id))
    reply = f"Changed it\n\n{ATTRIBUTION}\n> {SECRET}"
    receive(laptop, note_mail(reply, f"Re: Wifi {SECRET}", **IN_THREAD))
    assert [item.note for item in laptop.items()] == ["Changed it"]
    assert not holders(laptop.home)


def test_words_that_notes_share_by_habit_or_by_chance_are_no_quote(laptop):
    habit = "Something to read on the train when there is time"
    texts = [f"{habit}\nKilns", f"Buy milk\n{habit}\nPIN 4821", f"Buy milk\n{habit}\nRoom 4821"]
    notes = [
        receive(laptop, note_mail(text, date=datetime(2024, 3, day, tzinfo=UTC)))
        for day, text in enumerate(texts, 1)
    ]
    forget(laptop, plan_for(laptop, notes[1].id))
    assert [item.note for item in laptop.items()] == [texts[2], texts[0]]
    assert not laptop.timeline.redacted()


def test_a_link_that_came_in_a_reply_outlives_the_item_that_the_digest_listed(laptop, smtp):
    receive(laptop, note_mail("xkvplumgrave"))
    laptop.process()
    laptop.digest_sender.send_due()
    receive(laptop, reply_to(smtp.messages[0], "What is xkvplumgrave?\nhttps://a.example/new"))
    forget_saying(laptop, "xkvplumgrave")
    assert [*shown(laptop)] == ["https://a.example/new"]
    assert not holders(laptop.home)


def test_no_copy_of_a_row_that_has_moved_between_pages_is_left(laptop):
    dice, timeline = random.Random(1), laptop.timeline
    with timeline.transaction():
        for number in range(10_000):
            words = (SECRET if number % 7 == 3 else "other") + "x" * dice.randint(5, 200)
            timeline.state.set(f"row {dice.random()}", words)
    database_of(timeline).execute("DELETE FROM state WHERE instr(value, ?)", SECRET)
    laptop.add(SECRET)
    forget_saying(laptop, SECRET)
    assert not holders(laptop.home)


def test_a_fault_keeps_its_age_and_loses_its_words(laptop):
    laptop.add(SECRET)
    laptop.timeline.faults.report("smtp", f"550 The subject {SECRET} looks like spam")
    (before,) = laptop.timeline.faults.all()
    forget_saying(laptop, SECRET)
    assert [fault.since for fault in laptop.timeline.faults.all()] == [before.since]
    assert not holders(laptop.home)


def test_a_reader_that_pins_the_wal_is_named_and_a_second_run_ends_the_job(machines, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.1)
    brain = machines.open("busy")
    id = brain.add(SECRET).id
    with closing(sqlite3.connect(brain.timeline.path)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM entries").fetchall()
        with pytest.raises(BrainmailError, match="Another program is reading"):
            forget(brain, plan_for(brain, id))
    assert holders(brain.home)
    forget(brain, plan_for(brain, id[:8]))
    assert not holders(brain.home)


def test_a_dropped_file_goes_and_does_not_come_back(laptop, desktop, folder, tmp_path):
    (folder / "inbox").mkdir(parents=True)
    (folder / "inbox/code.txt").write_text(f"The door code is {SECRET}")
    (folder / "inbox/milk.txt").write_text("Buy milk")
    for brain in (laptop, desktop):
        sync(brain, folder)
    assert forget_saying(laptop, SECRET).cleaned == [folder]
    assert not holders(laptop.home, folder)

    (folder / "inbox/code 2.txt").write_text(f"The door code is {SECRET}")
    sync(desktop, folder)
    assert not holders(tmp_path)
    assert [path.name for path in (folder / "inbox").iterdir()] == ["milk.txt"]


def test_a_dropped_file_that_is_only_in_the_cloud_is_asked_for(laptop, folder):
    (folder / "inbox").mkdir(parents=True)
    (folder / "inbox/code.txt").write_text(SECRET)
    sync(laptop, folder)
    (folder / "inbox/code.txt").unlink()
    (folder / "inbox/.code.txt.icloud").write_bytes(b"bplist00")
    (problem,) = forget_saying(laptop, SECRET).problems
    assert "Download" in problem


def test_no_import_or_stale_folder_brings_it_back(machines, laptop, folder, tmp_path):
    old = tmp_path / "old"
    (old / "blobs").mkdir(parents=True)
    (tmp_path / "note.eml").write_bytes(mail := note_mail(f"{SECRET} https://site.example/a"))
    receive(laptop, mail)
    sync(laptop, folder)
    (old / "all.jsonl").write_bytes(b"".join(entry_lines(laptop.timeline)))
    write_blobs(laptop.timeline, old / "blobs")
    shutil.copytree(folder, tmp_path / "stale")
    forget_saying(laptop, SECRET)

    shutil.copytree(tmp_path / "stale", folder, dirs_exist_ok=True)
    assert holders(folder)
    rebuilt, restored = machines.open("rebuilt"), machines.open("restored")
    import_files(restored, [old / "all.jsonl"])
    assert holders(restored.home)
    for brain in (rebuilt, laptop, restored):
        sync(brain, folder)
        import_files(brain, [tmp_path / "note.eml", old / "all.jsonl"])
        receive(brain, mail)
        assert not brain.items()
        assert not holders(brain.home, folder)


def test_an_imported_tombstone_scrubs_too(laptop, desktop, tmp_path):
    mail = note_mail(SECRET)
    for brain in (laptop, desktop):
        receive(brain, mail)
        assert brain.recall.ask(f"What is {SECRET}?").sources
    forget_saying(laptop, SECRET)
    (tmp_path / "all.jsonl").write_bytes(b"".join(entry_lines(laptop.timeline)))
    import_files(desktop, [tmp_path / "all.jsonl"])
    assert not holders(tmp_path)


def test_what_an_offline_machine_made_of_it_goes_too(laptop, desktop, folder, tmp_path, web):
    mail = note_mail(f"{SECRET} {web.serve('/a', page(f'All about {SECRET}'))}")
    replica = tmp_path / "replica"
    receive(laptop, mail)
    sync(laptop, folder)
    receive(desktop, b"Received: by mx.example.com\n" + mail)
    desktop.process()
    sync(desktop, replica)
    forget_saying(laptop, SECRET)

    shutil.copytree(replica, folder, dirs_exist_ok=True)
    shutil.rmtree(replica)
    sync(laptop, folder)
    assert not holders(laptop.home, folder)
    sync(desktop, folder)
    assert not holders(tmp_path)
    assert holdings(laptop)[0].keys() == holdings(desktop)[0].keys()


def test_a_retired_folder_is_cleaned_and_gets_nothing_new(laptop, folder, tmp_path):
    laptop.add(SECRET)
    for each in (folder, tmp_path / "stick"):
        sync(laptop, each)
    shutil.rmtree(tmp_path / "stick")
    later = laptop.add("Saved after the last sync")
    outcome = forget_saying(laptop, SECRET)
    assert (outcome.cleaned, outcome.away) == ([folder], [tmp_path / "stick"])
    assert not holders(tmp_path)
    assert not list(folder.rglob(f"{later.id}*"))


ONE, TWO = "https://a.example/1", "https://a.example/2"
FORWARD = "Begin forwarded message:\n\nFrom: Me <me@example.com>\nSubject: Shed\nDate: 1 May 2026\n"


@pytest.mark.parametrize(
    ("shared", "left"),
    [
        ("Order 12345678 is an iPhone15ProMax", "Order 12345678 is an iPhone15ProMax"),
        (f"Read these. The wifi password is {SECRET}. Ring Ann.", "Read these. Ring Ann."),
    ],
)
def test_shared_words_lose_only_the_sentence_with_a_secret(laptop, shared, left):
    receive(laptop, note_mail(f"{shared}\n\n{ONE}\n{TWO}"))
    forget(laptop, plan_for(laptop, shown(laptop)[ONE].id))
    assert shown(laptop)[TWO].note == left
    assert not holders(laptop.home)


def test_shared_words_stay_when_the_secret_is_in_a_picture(laptop):
    files = {"a.png": encoded(drawn(size=(40, 30)))}
    note = receive(laptop, mail_with(files, f"For the flat\n\n{ONE}"))
    (picture,) = (e for e in laptop.timeline.children(note.id) if e.kind == "attachment")
    read = {"content": f"Password: {SECRET}", "source": "ocr"}
    laptop.timeline.append("page", read, [picture], author="extraction_agent@1")
    receive(laptop, note_mail(f"Tell Ann that it is {SECRET}"))
    assert laptop.library.get(picture.id).private
    forget(laptop, plan_for(laptop, picture.id))
    assert shown(laptop)[ONE].note == "For the flat"
    assert not holders(laptop.home)


def test_shared_words_stay_when_the_secret_is_in_another_save(laptop):
    receive(laptop, note_mail(f"{ONE} password: {SECRET}"))
    receive(laptop, note_mail(f"For Friday\n\n{ONE}\n{TWO}"))
    forget(laptop, plan_for(laptop, shown(laptop)[ONE].id))
    assert shown(laptop)[TWO].note == "For Friday"
    assert not holders(laptop.home)


def test_a_reply_keeps_its_own_words_though_the_item_has_them_too(laptop):
    first = receive(laptop, note_mail(f"good\n{SECRET}", "Oil", Message_ID="<first@example.com>"))
    reply = f"Oil is good for it\n\n{ATTRIBUTION}\n> good\n> {SECRET}"
    receive(laptop, note_mail(reply, "Re: Oil", **IN_THREAD))
    forget(laptop, plan_for(laptop, first.id))
    assert [(item.title, item.note) for item in laptop.items()] == [("Oil is good for it",) * 2]
    assert not holders(laptop.home)


@pytest.mark.parametrize(
    ("first", "later", "files"),
    [
        ("Side door\nxkvplumgrave", f"{ATTRIBUTION}\n> Side door\n> xkvplumgrave", {}),
        ("xkvplumgrave", f"{FORWARD}\nxkvplumgrave", {}),
        (f"{ONE}/xkvplumgrave", f"{ATTRIBUTION}\n> {ONE}/xkvplumgrave", {}),
        ("Netflix password: xkvplumgrave", "Ann's password is xkvplumgrave", {}),
        (f"Wifi password: {SECRET}", "", {"wifi.txt": SECRET.encode()}),
    ],
)
def test_a_quote_is_known_without_thread_headers(laptop, first, later, files):
    receive(laptop, note_mail(first, "Shed"))
    (item,) = laptop.items()
    subject = "Fwd: Shed" if FORWARD in later else "Re: Shed"
    receive(laptop, mail_with(files, f"Ring the locksmith\n\n{later}", subject))
    forget(laptop, plan_for(laptop, item.id))
    assert ["Ring the locksmith" in item.title + item.note for item in laptop.items()] == [True]
    assert not holders(laptop.home)


def test_the_listing_names_the_files_that_stay_and_those_that_go(home, brain):
    receive(brain, mail_with({"list.txt": b"milk"}, f"{ONE} password: {SECRET}\n{TWO}"))
    receive(brain, mail_with({"key.txt": SECRET.encode()}, "For Ann"))
    said = home.run("forget", shown(brain)[ONE].id, "--yes").stdout
    listed = ["these stay", "the file list.txt", "the quote of it", "the file key.txt"]
    assert sorted(listed, key=said.index) == listed


def test_a_forwarded_digest_loses_the_item_and_keeps_the_others(laptop, smtp):
    note = receive(laptop, note_mail("Shed xkvplumgrave"))
    receive(laptop, note_mail("Buy milk"))
    laptop.process()
    laptop.digest_sender.send_due()
    (digest,) = smtp.messages
    body = f"Keep this\n\n{FORWARD}\n{plain_of(digest)}"
    forward = receive(laptop, note_mail(body, f"Fwd: {digest['Subject']}"))
    forget(laptop, plan_for(laptop, note.id))
    assert {*shown(laptop)} == {"Keep this", "Buy milk"}
    assert "Buy milk" in laptop.library.aside(laptop.library.get(forward.id))
    receive(laptop, note_mail(body, f"Fwd: {digest['Subject']}"))
    assert not holders(laptop.home)


@pytest.mark.parametrize("field", ["text", "note"])
def test_a_secret_that_was_added_later_is_sought_and_costs_no_shared_words(laptop, field):
    receive(laptop, note_mail(f"For the flat\n\n{ONE}\n{TWO}"))
    add = personal.annotate if field == "text" else personal.edit
    add(laptop.library, shown(laptop)[ONE], **{field: f"The password is {SECRET}"})
    receive(laptop, note_mail(f"Tell Ann that it is {SECRET}"))
    forget(laptop, plan_for(laptop, shown(laptop)[ONE].id))
    assert shown(laptop)[TWO].note == "For the flat"
    assert not holders(laptop.home)


def test_remarks_and_edits_on_other_items_lose_the_secret_and_keep_the_rest(laptop):
    note = receive(laptop, note_mail(f"The wifi password is {SECRET}"))
    receive(laptop, note_mail(f"{ONE}\n{TWO}"))
    library, one, two = laptop.library, shown(laptop)[ONE], shown(laptop)[TWO]
    personal.annotate(library, one, f"Removed {SECRET}")
    personal.remove_annotation(library, library.get(one.id), library.get(one.id).annotations[0].id)
    personal.annotate(library, one, f"Try {SECRET} here", "a passage")
    personal.edit(library, two, note=f"Undone {SECRET}")
    undo(library)
    personal.edit(library, two, note=f"Log in with {SECRET}")
    plan = plan_for(laptop, note.id)
    assert "Try [erased] here" in "\n".join(describe(plan, UTC, lambda item: [item.id]))
    forget(laptop, plan)
    assert [(each.text, each.quote) for each in shown(laptop)[ONE].annotations] == [
        ("Try [erased] here", "a passage")
    ]
    assert shown(laptop)[TWO].note == "Log in with [erased]"
    assert not holders(laptop.home)


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("description", {"description": f"A label on a router. Password: {SECRET}"}),
        ("page", {"content": f"Ask Ann for {SECRET} soon", "source": "note", "memo": True}),
    ],
)
def test_what_was_seen_or_said_in_a_file_is_sought_too(laptop, kind, content):
    note = receive(laptop, mail_with({"a.png": encoded(drawn(size=(40, 30)))}))
    (file,) = laptop.timeline.children(note.id)
    laptop.timeline.append(kind, content, [file], author="speech_agent@1")
    laptop.timeline.append("question", {"content": f"Why ask Ann for {SECRET} soon?"})
    forget(laptop, plan_for(laptop, file.id))
    assert not holders(laptop.home)
