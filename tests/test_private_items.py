"""Every field of a private item holds a marker word, and all that leaves is searched for it."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine

from brainmail.actions.curate import mark_private
from brainmail.actions.remind import put_off
from brainmail.conversation.replies import Conversation
from brainmail.errors import BrainmailError
from brainmail.mcp.server import Tools
from brainmail.outgoing.content import Line, MailContent, MailSection
from brainmail.outgoing.rendering import Renderer
from tests.mcp.test_server import call, reply
from tests.support.articles import note_mail, receive, shelve
from tests.support.fake_model import FakeModel
from tests.support.mails import html_of, plain_of, reply_to, text_of
from tests.support.model_texts import FERRY, FERRY_SUMMARY
from tests.support.smtp import Smtp

TUESDAY = datetime(2026, 3, 10, 9, tzinfo=UTC)
MARKER = "zorb"
PASSED = {"Authentication_Results": "mx.example.com; dmarc=pass header.from=example.com"}
HIDDEN_TEXT = f"Ilse Varnek keeps the ferry key under the zorbtext stone, says Zorbname Ek. {FERRY}"
OPEN_TEXT = f"Ilse Varnek is the captain of the harbour ferry. {FERRY}"
GOOD = {"summary": FERRY_SUMMARY, "topics": ["electric ferries"]}


@pytest.fixture
def clock():
    with time_machine.travel(TUESDAY) as traveller:
        yield traveller


@pytest.fixture
def smtp():
    with Smtp(security="none", password=None) as server:
        yield server


@pytest.fixture
def home(home, smtp, clock):
    return home.configure(smtp=smtp.settings(), digest={"weekly": False, "monthly": False})


@pytest.fixture
def model():
    with FakeModel(GOOD) as server:
        yield server


def use(home, model, *, remote):
    """A cloud model's name makes the loopback server stand for another machine."""
    model.name = "fake:1b-cloud" if remote else "fake:1b"
    server = {"provider": "ollama", "host": model.host, "name": model.name}
    return home.configure(model=server, search={"embeddings": "ollama", "model": model.name})


def plant(brain, saved=None, *, private=True, path="zorbpath"):
    """Save an article with the marker in every field, close to the one that `neighbour` saves."""
    url = f"https://zorbsite.example/{path}"
    note = receive(brain, note_mail(f"zorbnote\n\n\n{url}", "Zorbsubject", date=saved))
    (link,) = brain.timeline.children(note.id)
    append = brain.timeline.append
    content = {"content": HIDDEN_TEXT, "title": "Zorbtitle ferry", "source": "web"}
    more = {"notices": ["Zorbnotice."], "links": ["https://site.example/Harbour"]}
    page = append("page", content | more, [link], author="download_agent@1")
    append("summary", {"summary": "The zorbsummary ferry."}, [page], author="summary_agent@1")
    topics = {"topics": ["Zorbtopic", "Ferries"], "keyphrases": ["zorbphrase"]}
    append("topics", topics, [page], author="topics_agent@1")
    names = {"entities": ["Ilse Varnek", "Zorbname Ek"]}
    append("entities", names, [page], author="entities_agent@1")
    if private:
        mark_private(brain.library, brain.library.get(link.id))
    return brain.library.get(link.id)


def plant_others(brain, saved=None):
    """Save a private link that failed, a private picture, and a note that is private by guess."""
    append, library = brain.timeline.append, brain.library
    note = receive(brain, note_mail("https://zorbsite.example/gone", date=saved))
    (link,) = brain.timeline.children(note.id)
    failure = {"reason": "zorbreason", "message": "Zorberror.", "next_try": None}
    append("failure", failure, [link], author="download_agent@1")
    holder = append("note", {"content": "", "attachments": 1}, saved_at=saved or datetime.now(UTC))
    file = {"name": "zorbfile.png", "media_type": "image/png", "size": 1}
    picture = append("attachment", file, [holder])
    append("thumbnail", {"blobs": ["0" * 64]}, [picture], author="thumbnail_agent@1")
    for entry in (link, picture):
        mark_private(library, library.get(entry.id))
    receive(brain, note_mail("Zorbwifi password: zorb-4821-Xk9", date=saved))


def neighbour(brain, saved=None, title="Harbour"):
    item = shelve(brain, title, saved, ["Ferries"], text=OPEN_TEXT, summary="A ferry runs.")
    names = {"entities": ["Ilse Varnek"]}
    brain.timeline.append("entities", names, [item.page_id], author="entities_agent@1")
    return item


def assert_clean(*mails):
    for mail in mails:
        assert MARKER not in f"{mail.items()}{plain_of(mail)}{html_of(mail)}".lower()
        assert {part.get_content_maintype() for part in mail.walk()} == {"multipart", "text"}


def sent_to(model):
    return json.dumps([model.requests, model.embedded]).lower()


@pytest.fixture
def say(smtp):
    def say(brain, raw):
        receive(brain, raw)
        Conversation(brain).answer_all()
        return smtp.messages[-1]

    return say


def test_no_digest_review_or_map_holds_a_private_word(brain, smtp, clock):
    old = TUESDAY - timedelta(days=365)
    sleeper = plant(brain, old, path="zorbold")
    plant(brain, old, path="zorbolder")
    plant_others(brain, old)
    neighbour(brain, old, "Old harbour")
    put_off(brain.library, sleeper, date(2026, 3, 10), date(2026, 3, 9))
    new = plant(brain)
    plant_others(brain)
    neighbour(brain)
    brain.digest_sender.send_now()
    brain.digest_sender.send_first()
    for period, day in [("day", old.date()), ("week", None), ("month", None), ("map", None)]:
        brain.digest_sender.send_now(period, day)
    assert len(smtp.messages) == 6
    assert_clean(*smtp.messages)
    digest = text_of(smtp.messages[0])
    assert "You saved 1 article and 4 private notes." in digest
    assert "Old harbour" in digest
    for item in (new, sleeper):
        assert f"Private note (brainmail show {item.id[:8]})" in digest
        assert f"brainmail show {item.id[:8]}" in html_of(smtp.messages[0])
    assert MARKER not in str([e.content for e in brain.timeline.entries("review")]).lower()
    assert not brain.digest_sender.compose().new_items()


def test_rendering_masks_content_that_was_made_from_the_whole_library(brain):
    item, other = plant(brain), neighbour(brain)
    lines = [Line(item, item.note, "zorbreason", text="zorbtext"), Line(other, related=item)]
    content = MailContent(
        "day", TUESDAY.date(), "A day", "A day", [], [MailSection("", "full", lines)]
    )
    assert_clean(Renderer(brain.config, brain.timeline).message(content))


def test_commands_work_on_a_private_item_and_say_nothing_of_it(brain, smtp, say):
    item = plant(brain)
    brain.digest_sender.send_now()
    (digest,) = smtp.messages
    assert digest["Subject"] == "1 private note"
    answer = say(brain, reply_to(digest, "more 1\nfull 1\nsnooze 1 1w\ntag 1 +keys\ndone 1"))
    assert answer["Subject"] == "Re: 1 private note"
    assert "Done: 1. “Private note”" in text_of(answer)
    assert f"brainmail show {item.id[:8]}" in text_of(answer)
    assert brain.library.get(item.id).done
    assert "keys" in brain.library.get(item.id).topics
    assert "That item is private" in text_of(say(brain, reply_to(digest, "What does 1 say?")))
    assert_clean(*smtp.messages)


def test_mailed_questions_draw_on_no_private_item_nor_on_what_was_written_from_one(
    brain, smtp, say
):
    item = plant(brain, private=False)
    neighbour(brain)
    brain.digest_sender.send_now()
    first = say(brain, reply_to(smtp.messages[0], "Where does Ilse Varnek keep the ferry key?"))
    assert "zorbtext" in text_of(first)
    assert "Zorbtitle" in first["Subject"]
    assert "Zorbtitle" in brain.recall.ask("Summarise today's articles").text.split("\n")[0]
    mark_private(brain.library, item)
    questions = [
        "Tell me more about it",
        "And what stone is that?",
        "How does 1 differ from 2?",
        "Summarise today's articles",
        "What did I save about ferries?",
        "Where does Ilse Varnek keep the ferry key?",
        "Who is the captain of the harbour ferry?",
    ]
    answers = [say(brain, reply_to(first, question)) for question in questions]
    assert_clean(*answers)
    assert "Ilse Varnek is the captain" in text_of(answers[-1])
    assert not any("left out" in text_of(answer) for answer in answers)


@pytest.mark.parametrize("asked", ["more 1", "full 1", "done 1", "What does 1 say?"])
def test_an_answer_that_waits_to_be_sent_loses_what_has_become_private(home, smtp, asked):
    with home.open() as brain:
        item = plant(brain, private=False)
        brain.digest_sender.send_now()
    with home.configure(smtp={"port": smtp.settings()["port"], "security": "tls"}).open() as brain:
        receive(brain, reply_to(smtp.messages[0], asked))
        with pytest.raises(BrainmailError):
            Conversation(brain).answer_all()
        mark_private(brain.library, item)
    with home.configure(smtp=smtp.settings()).open() as brain:
        assert Conversation(brain).answer_all() == 1
    assert_clean(smtp.messages[1])
    assert "has since become private" in text_of(smtp.messages[1])


def test_a_secret_that_the_user_types_is_not_mailed_back(brain, smtp, say):
    neighbour(brain)
    brain.digest_sender.send_now()
    secret = "password: zorb-4821-Xk9"
    for typed in (f"done 1\nmy {secret}", f"mute {secret}", f"snooze 1 {secret}"):
        say(brain, reply_to(smtp.messages[0], typed))
    say(brain, note_mail("", f"? where did I use the {secret}", **PASSED))
    assert len(smtp.messages) == 5
    assert_clean(*smtp.messages)


def test_no_mcp_result_holds_a_private_word_or_shows_that_one_matches(home, model):
    with use(home, model, remote=False).open() as brain:
        item, other = plant(brain), neighbour(brain)
        plant_others(brain)
        neighbour(brain, title="Quay")
        brain.recall.embed_due()
        assert brain.recall.search("zorbtext")[0].item.id == item.id
        assert item.id in [near.item.id for near in brain.recall.related(other)]
        queries = ["ferry", "Where does Ilse Varnek keep the ferry key?", "what did I save today"]
        found = [call(brain, "search", query=query, limit=2) for query in queries]
        found += [call(brain, "related", id=other.id, limit=1)]
        assert [len(each["items"]) for each in found[:2]] + [len(found[3]["items"])] == [2, 2, 1]
        assert not any(each.get("private") for result in found for each in result["items"])
        assert not call(brain, "related", id=item.id)["items"]
        for filters in (
            {"topic": "Zorbtopic"},
            {"site": "zorbsite.example"},
            {"query": '"zorbtext"'},
        ):
            assert not call(brain, "search", **{"query": ""} | filters)["items"]
        topics = call(brain, "topics")
        assert topics["topics"] == [{"count": 2, "untrusted": {"topic": "Ferries"}}]
        day = call(brain, "day")
        assert [each.get("private", False) for each in day["items"]].count(True) == 4
        read = [reply(brain, "get_item", id=each.id).content[0].text for each in brain.items()]
        added = [Tools(brain).add(text) for text in (item.url, "Zorbbank PIN: 4821")]
        assert all('"private": true' in result for result in added)
        assert MARKER not in json.dumps([found, topics, day, read, added]).lower()


def test_a_remote_model_gets_a_private_item_only_after_undo(home, model):
    with use(home, model, remote=True).open() as brain:
        item, other = plant(brain), neighbour(brain)
        brain.dispatcher.work(model_lane=True)
        brain.recall.embed_due()
        assert brain.library.get(other.id).summary_by == model.name
        assert "captain" in " ".join(model.embedded)
        assert MARKER not in sent_to(model)
        assert brain.recall.shortfall() is None
        assert brain.dispatcher.waiting(model_lane=True, now_only=False) == 0
    home.run("private", item.id, "--undo")
    with home.open() as brain:
        brain.dispatcher.work(model_lane=True)
        brain.recall.embed_due()
        assert brain.library.get(item.id).summary_by == model.name
        assert "zorbtext" in " ".join(model.embedded)


def test_a_local_model_reads_a_private_item_and_lends_no_other_its_topics(home, model):
    with use(home, model, remote=False).open() as brain:
        item = plant(brain, TUESDAY - timedelta(days=1))
        neighbour(brain)
        brain.dispatcher.work(model_lane=True)
        assert brain.library.get(item.id).summary_by == model.name
        about_other = [prompt for prompt in model.prompts if "is the captain" in prompt]
        assert len(about_other) == 2
        assert MARKER not in " ".join(about_other).lower()
        brain.recall.ask("Where does Ilse Varnek keep the ferry key?")
        assert "zorbtext" in model.prompts[-1]


def test_with_a_remote_model_a_question_is_answered_here_by_quoting(home, model):
    model.answer = "Ilse Varnek is the captain of the harbour ferry."
    with use(home, model, remote=True).open() as brain:
        plant(brain)
        neighbour(brain)
        brain.recall.embed_due()
        history = []
        for question in (
            "What is under the zorbtext stone?",
            "And who is she?",
            "What does 1 say about the ferry?",
            "Is my password: zorb-4821-Xk9 on the harbour ferry?",
            "Summarise what I saved today",
            "How does 1 differ from 2?",
            "What did I save about Ilse Varnek?",
        ):
            history.append(brain.recall.ask(question, history=history))
        assert "zorbtext stone" in history[0].text
        assert history[0].model is None
        assert "Zorbtitle" in history[4].text
        assert "Harbour" in model.prompts[0]
        assert brain.recall.search("zorbtext")[0].item.private
        assert MARKER not in sent_to(model)


def test_a_private_source_is_quoted_after_what_a_remote_model_says_of_the_rest(home, model):
    model.answer = "Ilse Varnek is the captain of the harbour ferry."
    with use(home, model, remote=True).configure(search={"embeddings": "none"}).open() as brain:
        item, other = plant(brain), neighbour(brain)
        answer = brain.recall.ask("Who is Ilse Varnek?")
        assert answer.text.startswith(f"{model.answer} [1]")
        assert "zorbtext stone" in answer.text
        assert [source.id for source in answer.sources] == [other.id, item.id]
        assert MARKER not in sent_to(model)
