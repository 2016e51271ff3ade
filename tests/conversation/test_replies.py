import re
from datetime import timedelta
from email import message_from_bytes, policy
from urllib.parse import parse_qs, urlsplit

import lxml.html
import pytest

from brainmail.actions.forget import forget, plan_for
from brainmail.actions.status import status_of
from brainmail.conversation.replies import MOST_AN_HOUR, MOST_IN_A_THREAD, Conversation
from brainmail.errors import BrainmailError
from tests.mail.messages import mime
from tests.support.articles import note_mail, receive, shelve
from tests.support.mails import html_of, reply_to, text_of
from tests.support.pictures import drawn, encoded, mail_with

PASSED = {"Authentication_Results": "mx.example.com; dmarc=pass header.from=example.com"}
TIDES = "High tide comes hours after the moon has passed, because the ocean is shallow."
BREAD = "A sourdough starter is flour and water in which wild yeast has settled."
CHAPTERS = {
    "granite": "Quarries cut granite in blocks",
    "ferries": "Ferries carry the stone across the strait",
    "masons": "Masons dress each face by hand",
    "lighthouse": "The lighthouse rose in one summer",
}
LONG = "\n\n".join(
    f"{opening} in year {year}, and the {word} records of that year fill a whole ledger."
    for word, opening in CHAPTERS.items()
    for year in range(1801, 1811)
)


@pytest.fixture
def digest(brain, smtp, clock):
    """A digest of 1. Tides, 2. Sourdough and 3. Building."""
    for title, text in (("Tides", TIDES), ("Sourdough", BREAD), ("Building", LONG)):
        shelve(brain, title, topics=[title], summary=text[:90], text=text)
        clock.shift(60)
    brain.digest_sender.send_now()
    return smtp.messages[0]


@pytest.fixture
def say(brain, smtp):
    """Take in a mail, and return the mails that answer it."""

    def say(raw, **how):
        before = len(smtp.messages)
        receive(brain, raw, **how)
        Conversation(brain).answer_all()
        return smtp.messages[before:]

    return say


def item(brain, title):
    return next(item for item in brain.items() if item.title == title)


def test_commands_are_done_once_and_confirmed_in_one_mail(brain, digest, say, smtp):
    reply = reply_to(
        digest,
        "done 1\nsnooze 2 1w\ntag 3 +rust -building\nmute crypto",
        Message_ID="<r@example.com>",
        Reply_To="other@elsewhere.example",
    )
    (answer,) = say(reply)
    assert item(brain, "Tides").done
    assert str(item(brain, "Sourdough").snoozed_until) == "2026-03-17"
    assert [topic.lower() for topic in item(brain, "Building").topics] == ["rust"]
    for words in ("Done: 1. “Tides”", "Tuesday 17 March 2026", "Tagged: 3.", "Muted: crypto"):
        assert words in text_of(answer)
    assert answer["In-Reply-To"] == "<r@example.com>"
    assert digest["Message-ID"] in answer["References"]
    assert answer["Subject"] == f"Re: {digest['Subject']}"
    assert smtp.envelopes[-1].rcpt_tos == ["me@example.com"]
    assert say(reply) == say(answer.as_bytes()) == []
    assert len(brain.items()) == 3
    (stored,) = brain.timeline.entries("reply")
    assert "moon" not in str(stored.content)


def test_a_bad_command_is_explained_and_the_rest_are_done(brain, digest, say):
    (answer,) = say(reply_to(digest, "done 9\nsnooze 1 someday\ndone 2"))
    assert "no item 9" in text_of(answer)
    assert "Until which day?" in text_of(answer)
    assert [item.title for item in brain.items() if item.done] == ["Sourdough"]


def test_more_covers_the_whole_article_and_full_is_all_of_it(digest, say):
    (more,) = say(reply_to(digest, "more 3"))
    (full,) = say(reply_to(digest, "full 3"))
    assert all(word in text_of(more) for word in CHAPTERS)
    assert len(text_of(more)) < len(LONG) / 2
    for shown in (text_of(full), lxml.html.fromstring(html_of(full)).text_content()):
        assert all(paragraph in shown for paragraph in LONG.split("\n\n"))


def test_a_mailto_link_works_as_a_new_mail(brain, digest, say):
    links = lxml.html.fromstring(html_of(digest)).xpath("//a[text()='Done']/@href")
    (subject,) = parse_qs(urlsplit(links[1]).query)["subject"]
    assert len(say(note_mail("Sent from my iPhone", subject))) == 1
    assert [item.title for item in brain.items() if item.done] == ["Sourdough"]


def test_the_quoted_token_serves_where_the_message_id_was_replaced(brain, digest, say):
    assert say(reply_to(digest, "done 1", In_Reply_To="<replaced@provider.example>"))
    assert item(brain, "Tides").done


def test_a_question_keeps_the_threads_numbers(brain, digest, say):
    (answer,) = say(reply_to(digest, "how does 2 differ from 3?"))
    assert set(re.findall(r"(\d)\. \w+ https", text_of(answer))) == {"2", "3"}
    assert "wild yeast" in text_of(answer)
    assert "2. Sourdough https://site.example/Sourdough" in text_of(answer)
    assert "moon" not in text_of(answer)
    assert say(reply_to(answer, "done 1"))
    assert item(brain, "Tides").done


def test_a_source_from_outside_the_thread_takes_the_next_number(brain, digest, say):
    shelve(brain, "Bees", text="Honeybees dance to tell the hive where nectar is.")
    (answer,) = say(reply_to(digest, "Why do honeybees dance?"))
    assert "[4]" in text_of(answer)
    say(reply_to(answer, "done 4"))
    assert item(brain, "Bees").done


def test_a_question_note_needs_evidence_and_is_kept_without_it(brain, digest, say):
    (answer,) = say(note_mail("", "? why is high tide late", **PASSED))
    assert "ocean is shallow" in text_of(answer)
    assert len(brain.items()) == 3
    assert say(note_mail("", "? what is a sourdough starter")) == []
    assert brain.items()[0].title == "what is a sourdough starter"


@pytest.mark.parametrize(
    "headers, how",
    [
        ({"Auto_Submitted": "auto-replied"}, {}),
        ({"From": "other@elsewhere.example"}, {}),
        ({"In_Reply_To": "<aaaaaaaaaaaaaaaa@brainmail.invalid>"}, {}),
        ({}, {"live": False}),
        ({}, {"live": False, "source": "file"}),
    ],
)
def test_replies_that_get_nothing(brain, digest, say, headers, how):
    assert say(reply_to(digest, "done 1", **headers), **how) == []
    assert not item(brain, "Tides").done


def test_evidence_alone_gives_no_command(brain, digest, say):
    (answer,) = say(note_mail("", "done 1 [bm:preview]", **PASSED))
    assert "only in a reply" in text_of(answer)
    assert not item(brain, "Tides").done


@pytest.mark.parametrize("words", ["", "for the kitchen"])
def test_a_reply_with_a_link_saves_it(brain, digest, say, words):
    assert say(reply_to(digest, f"{words}\nhttps://site.example/new?id=1")) == []
    assert (brain.items()[0].url, brain.items()[0].note) == ("https://site.example/new?id=1", words)
    assert len(brain.items()) == 4


def test_an_autoresponder_that_repeats_itself_is_answered_once(brain, digest, say):
    (answer,) = say(reply_to(digest, "I am away until Monday."))
    assert say(reply_to(answer, "I am away until Monday.")) == []
    assert len(brain.items()) == 4


def test_an_autoresponder_that_asks_questions_runs_out(digest, say, clock):
    mails, answers = [digest], 0
    while mails := say(reply_to(mails[0], "Away. Is it urgent?")):
        answers += 1
        clock.shift(timedelta(minutes=5))
        assert answers <= MOST_IN_A_THREAD
    assert answers == MOST_IN_A_THREAD


def test_replies_past_the_hourly_cap_wait(brain, digest, clock):
    for n in range(MOST_AN_HOUR + 2):
        receive(brain, reply_to(digest, f"tag 1 +t{n}"))
    assert [Conversation(brain).answer_all() for _ in range(2)] == [MOST_AN_HOUR, 0]
    clock.shift(timedelta(minutes=61))
    assert Conversation(brain).answer_all() == 2


def test_an_answer_that_smtp_refused_is_sent_later(brain, digest, say, smtp):
    smtp.fault = "refuse message"
    with pytest.raises(BrainmailError):
        say(reply_to(digest, "snooze 1 3d"))
    smtp.fault = None
    assert [Conversation(brain).answer_all() for _ in range(2)] == [1, 0]
    assert len(list(brain.timeline.entries("snooze"))) == 1


@pytest.mark.parametrize("words, done", [("Is this about tides?", False), ("done 1", True)])
def test_a_link_beside_a_question_or_command_is_saved_once(brain, digest, say, words, done):
    reply = reply_to(digest, f"{words}\nhttps://site.example/new")
    (answer,) = say(reply)
    assert "Saved 1 item from your mail." in text_of(answer)
    assert "Nothing was done" not in text_of(answer)
    assert say(reply) == []
    new = brain.items()[0]
    assert (new.url, new.note, len(new.saves)) == ("https://site.example/new", "", 1)
    assert item(brain, "Tides").done == done


def test_a_link_among_other_words_under_a_command_is_named_and_not_saved(brain, digest, say):
    (answer,) = say(reply_to(digest, "done 1\n\nAcme, https://acme.example/team"))
    assert "Nothing was done about “Acme," in text_of(answer)
    assert len(brain.items()) == 3


@pytest.mark.parametrize("headers", [{}, PASSED])
def test_a_picture_in_a_question_is_kept(brain, say, headers):
    mail = mime("", "? which plant is this")
    for name, value in headers.items():
        mail[name.replace("_", "-")] = value
    mail.add_attachment(encoded(drawn()), "image", "png", filename="plant.png")
    assert len(say(mail.as_bytes())) == bool(headers)
    assert [file.name for item in brain.items() for file in item.files] == ["plant.png"]


@pytest.mark.parametrize(
    "when, day", [("next Friday", "2026-03-20"), ("for two weeks", "2026-03-24")]
)
def test_snoozing_in_words(brain, digest, say, when, day):
    say(reply_to(digest, f"snooze 1 {when}"))
    assert str(item(brain, "Tides").snoozed_until) == day


def test_an_answer_is_not_the_last_digest(brain, digest, say, clock):
    sent = status_of(brain).last_digest
    clock.shift(3600)
    assert say(reply_to(digest, "done 1"))
    assert sent and status_of(brain).last_digest == sent


@pytest.mark.parametrize("sends", [True, False])
def test_process_answers_what_was_polled(home, brain, digest, smtp, sends):
    receive(brain, reply_to(digest, "done 1"))
    done = home.configure(digest={"send": sends}).run("process")
    assert ("Answered 1 reply." in done.stdout) == sends
    assert len(smtp.messages) == 1 + sends


def test_numbers_hold_after_an_item_is_forgotten(brain, digest, say):
    forget(brain, plan_for(brain, item(brain, "Tides").id))
    (answer,) = say(reply_to(digest, "what is 2 about?"))
    assert "wild yeast has settled" in text_of(answer)
    assert re.findall(r"\[(\d)\]", text_of(answer)) == ["2"]


def test_a_question_on_a_period_draws_on_its_review_while_that_is_current(brain, digest):
    (review,) = brain.timeline.entries("review")
    answer = brain.recall.ask("summarise today")
    assert review.content["summary"] in answer.text
    assert review in brain.timeline.parents(answer.id)
    brain.add("A later thought")
    assert brain.recall.ask("summarise today").text.startswith("You saved 4 items")


def test_a_reply_that_meets_a_bug_holds_up_no_other(brain, digest, say, monkeypatch):
    monkeypatch.setattr(brain.recall.public, "ask", lambda *args, **kwargs: 1 / 0)
    receive(brain, reply_to(digest, "why?"))
    apology, confirmation = say(reply_to(digest, "done 1"))
    assert "could not be answered" in text_of(apology)
    assert "Done: 1." in text_of(confirmation)


def test_undo_takes_back_all_of_the_last_reply(brain, digest, say):
    before = brain.items()
    say(reply_to(digest, "done 1\ntag 2 +rye", Message_ID="<first@example.com>"))
    (answer,) = say(reply_to(digest, "Undo", Message_ID="<second@example.com>"))
    assert "Undone: marking “Tides” done and tagging “Sourdough”." in text_of(answer)
    assert brain.items() == before


def with_files(raw, files):
    mail = message_from_bytes(raw, policy=policy.default)
    for name, data in files.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    return mail.as_bytes()


@pytest.mark.parametrize("name", ["plant.png", "budget.ods"])
@pytest.mark.parametrize(
    "words, note",
    [
        ("", ""),
        ("Seen in the park", "Seen in the park"),
        ("done 1", ""),
        ("note on 2: see the file", ""),
        ("done 1\nRemind me to water it", "Remind me to water it"),
        ("Is this about tides?\nRemind me to water it", "Remind me to water it"),
    ],
)
def test_a_file_in_a_reply_is_saved_once(brain, digest, say, words, note, name):
    data = encoded(drawn()) if name == "plant.png" else b"PK\3\4"
    reply = with_files(reply_to(digest, words), {name: data})
    say(reply)
    assert say(reply) == []
    new, *old = brain.items()
    assert ([file.name for file in new.files], new.note, len(old)) == ([name], note, 3)
    assert item(brain, "Tides").done == words.startswith("done")


def test_a_picture_of_the_digest_is_not_saved_when_a_reply_brings_it_back(brain, digest, say):
    receive(brain, mail_with({"plant.png": encoded(drawn())}))
    brain.process()
    thumbnail = brain.timeline.blob(brain.items()[0].thumbnail)
    say(with_files(reply_to(digest, "done 1"), {"a.jpg": thumbnail}))

    mail = message_from_bytes(reply_to(digest, "done 2"), policy=policy.default)
    html = '<p>done 2</p><blockquote type="cite"><p>Tides</p><img src="cid:new"></blockquote>'
    mail.add_alternative(html, subtype="html")
    mail.get_body(("html",)).add_related(encoded(drawn("again")), "image", "png", cid="<new>")
    say(mail.as_bytes())
    assert [each.done for each in brain.items()] == [False, False, True, True]
    assert [len(each.saves) for each in brain.items()] == [1] * 4  # of links in the plain quote
