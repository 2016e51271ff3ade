"""Replies in plain words, from the mail to the library and back."""

import json
import re
from datetime import UTC, date, datetime, timedelta

import pytest

from brainmail.actions import curate
from brainmail.actions.forget import forget, plan_for
from brainmail.actions.table import action_named, perform
from brainmail.digest.resurfacing import Resurfacer
from brainmail.library.backlog import ensure_cutoff
from brainmail.library.library import Selection
from brainmail.library.reactions import reactions
from brainmail.mail.replies.commands import parse_commands
from tests.conversation.test_replies import PASSED, digest, item, say  # noqa: F401
from tests.support.articles import note_mail, receive, shelve
from tests.support.mails import reply_to, text_of

# ruff: noqa: F811  (the fixtures that are imported above)


def said(mail):
    return " ".join(text_of(mail).split())


def test_several_requests_in_a_letter_are_done_and_one_undo_takes_back_just_those(
    brain, digest, say
):
    before = brain.items()
    letter = "Hi,\n\nFinished the first one. Keep 2 for next month, and 3 was great, save that.\n"
    (answer,) = say(reply_to(digest, f"{letter}Also, buy rye flour\n\nThanks,\nKim"))
    assert item(brain, "Tides").done and item(brain, "Building").starred
    assert str(item(brain, "Sourdough").snoozed_until) == "2026-04-10"
    assert brain.items()[0].note == "buy rye flour" and "Kim" not in said(answer)
    curate.mute(brain.library, "crypto")
    say(reply_to(answer, "oops, undo that"))
    assert brain.items() == before and brain.library.muted_keys()


def test_what_is_skipped_is_done_but_was_not_read(brain, digest, say):
    (answer,) = say(reply_to(digest, "finished 1, skip 2"))
    assert "Skipped: 2." in said(answer) and item(brain, "Sourdough").done
    assert [*reactions(brain.library)["done"]] == [item(brain, "Tides").id]
    progress = brain.digest_sender.compose("week").opening[-1]
    assert progress.startswith("You finished 1 article. Left to read: 1 article")
    say(reply_to(answer, "undo"))
    assert not item(brain, "Sourdough").done


def test_remarks_edits_and_deletion_by_mail(brain, digest, say):
    words = (
        'note on 1: ask Kim\nhighlight in 1: "the ocean"\nrename 2 to Bread\nbin the building one'
    )
    (answer,) = say(reply_to(digest, words))
    remarks = [(each.text, each.quote) for each in item(brain, "Tides").annotations]
    assert remarks == [("ask Kim", None), ("", "the ocean")]
    assert [each.title for each in brain.items()] == ["Bread", "Tides"]
    assert "Edited: 2. “Bread”" in said(answer)
    assert "3 is deleted" in said(*say(reply_to(answer, "more 3")))
    say(reply_to(answer, "restore 3, and remove my remark on 1"))
    assert len(brain.items()) == 3 and len(item(brain, "Tides").annotations) == 1


@pytest.mark.parametrize("words", ["delete it", "maybe delete 2", "delete the one about bees"])
def test_what_is_ambiguous_changes_nothing_and_asks(brain, digest, say, words):
    before = brain.items()
    (answer,) = say(reply_to(digest, words))
    assert f"Nothing was done about “{words}”." in said(answer)
    assert "write it out" in said(*say(reply_to(answer, "Yes")))
    assert brain.items() == before


@pytest.mark.parametrize("answer", ["I meant 2", "The sourdough one."])
def test_a_number_or_a_name_answers_the_question_which_item(brain, digest, say, answer):
    (asked,) = say(reply_to(digest, "finished that one"))
    assert "Which item do you mean?" in said(asked)
    (done,) = say(reply_to(asked, answer))
    say(reply_to(done, "star it too"))
    assert [(i.title, i.starred) for i in brain.items() if i.done] == [("Sourdough", True)]


@pytest.mark.parametrize("words", ["oops, I meant 2", "sorry, meant 2", "sorry I meant star 2"])
def test_i_meant_moves_the_last_command_to_another_item(brain, digest, say, words):
    (answer,) = say(reply_to(digest, "star 3"))
    say(reply_to(answer, words))
    assert [each.title for each in brain.items() if each.starred] == ["Sourdough"]


def test_i_meant_it_takes_nothing_back(brain, digest, say):
    (answer,) = say(reply_to(digest, "star 3"))
    say(reply_to(answer, "I meant it. Star 2"))
    assert {each.title for each in brain.items() if each.starred} == {"Building", "Sourdough"}


def test_i_meant_after_several_changes_asks_which_was_wrong(brain, digest, say):
    (answer,) = say(reply_to(digest, "finished 1, and snooze 3"))
    before = brain.items()
    assert "Say what to take back" in said(*say(reply_to(answer, "sorry I meant star 2")))
    assert brain.items() == before


def test_the_old_ones_came_back_and_a_topic_names_an_item(brain, smtp, clock, say):
    ensure_cutoff(brain.timeline)
    shelve(brain, "Tides", date=datetime(2025, 6, 2, tzinfo=UTC))
    shelve(brain, "Sourdough", topics=["Bread"])
    brain.digest_sender.send_now()
    say(reply_to(smtp.messages[0], "done with the old ones, and star the bread one"))
    states = {each.title: (each.done, each.starred) for each in brain.items()}
    assert states == {"Tides": (True, False), "Sourdough": (False, True)}


def test_words_beside_an_order_are_kept_and_bring_nothing_back(brain, digest, say, clock):
    words = "Finished 1. It was far too long.\nThe spare key is under the blue pot"
    (answer,) = say(reply_to(digest, words))
    tides = item(brain, "Tides")
    assert [each.text for each in tides.annotations] == ["It was far too long."]
    assert brain.items()[0].note == "The spare key is under the blue pot"
    assert "Kept as a remark on 1" in said(answer) and not tides.reminders
    later = Resurfacer(brain.library, date(2026, 4, 10), UTC)
    clock.shift(timedelta(days=30))
    assert later.recalled(set()) == []


def test_a_report_that_fits_no_to_do_is_asked_about_and_lands_on_nothing(
    brain, digest, say, smtp, clock
):
    say(reply_to(digest, "Oil change next week"))
    clock.move_to(datetime(2026, 3, 16, 20, tzinfo=UTC))
    brain.digest_sender.send_now()
    (asked,) = say(reply_to(smtp.messages[-1], "Car's done."))
    assert "Which item do you mean?" in said(asked)
    assert not any(each.done or each.annotations for each in brain.items())
    (done,) = say(reply_to(asked, "1"))
    assert item(brain, "Oil change next week").done
    say(reply_to(done, "Oops, scrap that, wrong email"))
    assert not item(brain, "Oil change next week").done and len(brain.items()) == 4


def test_a_reminder_after_a_highlight_is_its_own_note(brain, digest, say):
    words = 'Finished 1. Highlight this from it: "the ocean". Also remind me to ask Tom on Friday.'
    say(reply_to(digest, words))
    assert [each.quote for each in item(brain, "Tides").annotations] == ["the ocean"]
    assert str(brain.items()[0].remind_on) == "2026-03-13"


def test_a_secret_beside_an_order_is_a_private_note_and_no_remark(brain, digest, say):
    say(reply_to(digest, "star 1. I set my password to zorb-4821-Xk9"))
    assert not item(brain, "Tides").private and not item(brain, "Tides").annotations
    assert brain.items()[0].private and "zorb-4821-Xk9" in brain.items()[0].note


@pytest.mark.parametrize("words", ["3 tonight", "I'll read 3 this evening"])
def test_a_part_of_the_day_that_has_begun_is_a_reminder_for_today(brain, digest, say, clock, words):
    clock.move_to(datetime(2026, 3, 10, 21, 30, tzinfo=UTC))
    say(reply_to(digest, words))
    assert [(str(r.day), r.at) for r in item(brain, "Building").reminders] == [("2026-03-10", None)]


def test_nothing_is_kept_on_an_item_that_the_reply_deletes(brain, digest, say):
    id = item(brain, "Sourdough").id
    assert "far too long" in said(*say(reply_to(digest, "Delete 2. It was far too long.")))
    deleted = brain.library.get(id, deleted=True)
    assert deleted.deleted and not deleted.annotations


def test_muting_a_name_that_is_no_topic_says_that_nothing_stays_away(brain, digest, say):
    assert "No item has that topic" in said(*say(reply_to(digest, "No more GSA stuff")))
    assert "Nearest: “Sourdough”" in said(*say(reply_to(digest, "mute sourdogh")))


@pytest.mark.parametrize("words", ["👍", "Got it"])
def test_a_nod_to_a_reminder_is_told_once_that_it_stays_open(
    brain, digest, say, smtp, clock, words
):
    say(reply_to(digest, "Remind me to call the bank tomorrow at 3pm"))
    clock.move_to(datetime(2026, 3, 11, 15, 1, tzinfo=brain.config.zone))
    assert brain.digest_sender.send_reminders()
    reminder = smtp.messages[-1]
    (answer,) = say(reply_to(reminder, words))
    assert "It stays open" in said(answer) and not brain.items()[0].done
    assert say(reply_to(answer, "Thanks")) == say(reply_to(reminder, "Thanks!")) == []
    say(reply_to(answer, "done"))
    assert brain.items()[0].done


def test_a_to_do_given_another_day_keeps_its_time(brain, smtp, clock, say):
    say(note_mail("Call the dentist tomorrow at 8:15am"))
    brain.process()
    brain.digest_sender.send_now()
    say(reply_to(smtp.messages[-1], "Dentist is on the 16th, same time"))
    (dentist,) = brain.items()
    assert (str(dentist.remind_on), str(dentist.remind_at)) == ("2026-03-16", "08:15:00")


def test_thanks_get_no_answer_and_help_comes_only_when_asked_for(brain, digest, say):
    assert say(reply_to(digest, "Nice picks today, thanks!")) == []
    assert "finished the first two" in said(*say(reply_to(digest, "help")))
    assert len(brain.items()) == 3


@pytest.mark.parametrize(
    "words, moved",
    [
        ("move the dentist to Monday at 9am", "2026-03-16 09:00:00"),
        ("push 1 to the 20th", "2026-03-20 None"),
        ("remind me about 1 tomorrow", "2026-03-11 None"),
        ("no reminder for 1", None),
    ],
)
def test_a_to_do_in_a_reply_gets_its_day_and_can_be_moved(
    brain, digest, say, smtp, clock, words, moved
):
    (answer,) = say(reply_to(digest, "Call the dentist on Friday"))
    assert "Its reminder is on Friday 13 March 2026" in said(answer)
    clock.shift(60)
    brain.digest_sender.send_now()
    say(reply_to(smtp.messages[-1], words))
    assert [f"{r.day} {r.at}" for r in brain.items()[0].reminders] == [moved] * bool(moved)


DAYS = """this weekend, by a week, for a couple of weeks, till the weekend, tonight, in June, tmrw,
until the end of the month, on the 1st of April, next week, a fortnight, until next Tuesday,
for another week, to Friday morning, until the new year, in two weeks' time, sometime next month,
in 2 hours, in 30 minutes, a week on Friday, until the week after next, until next quarter,
until the summer, until after Easter, later this month, in a week's time, on the twentieth"""


def test_each_day_that_the_rules_pick_out_is_read(brain, clock):
    tides = shelve(brain, "Tides")
    for when in DAYS.split(","):
        (command,) = parse_commands(f"push 1 back {when.strip()}").commands
        assert command.rest
        assert (
            "Tides" in perform(brain, action_named(command.verb), tides.id, [command.rest]).sentence
        )


def test_what_to_read_is_answered_with_numbers_that_work(brain, digest, say):
    for raw in (
        reply_to(digest, "I have 5 minutes, what should I read?"),
        note_mail("Sent from my iPhone", "What should I read?", **PASSED),
        note_mail("what should I read next?", **PASSED),
    ):
        (answer,) = say(raw)
        first = re.search(r"To read\s+-+\s+\d\. (\w+)", text_of(answer))[1]
    say(reply_to(answer, "star the first one"))
    assert [each.title for each in brain.library.items(Selection(starred=True))] == [first]
    assert len(brain.items()) == 3


@pytest.mark.parametrize("words", ["note on 1: {}", "rename 1 to {}", "{}"])
def test_a_secret_in_a_reply_is_not_mailed_back_and_forget_reaches_the_reply(
    home, brain, digest, say, words
):
    (answer,) = say(reply_to(digest, words.format("the wifi password is hunter2-Xk9")))
    assert "hunter2" not in answer.as_string() and "left out" not in said(answer)
    (id,) = brain.library.private_ids()
    forget(brain, plan_for(brain, id))
    assert "hunter2" not in json.dumps([entry.content for entry in brain.timeline.entries()])


def test_a_private_item_is_not_said_to_have_no_remark(brain, digest, say):
    (answer,) = say(reply_to(digest, "note on 1: the password is hunter2-Xk9"))
    (answer,) = say(reply_to(answer, "remove my remark on 1"))
    assert "1 is private" in said(answer) and "no remark" not in said(answer)


def test_a_sentence_that_was_half_done_is_not_said_to_have_done_nothing(digest, say):
    (answer,) = say(reply_to(digest, "Star 1 and wipe 2"))
    assert "Only part of “Star 1 and wipe 2” was done." in said(answer)


def test_a_to_do_is_reported_by_the_words_of_its_body(brain, say, smtp, clock):
    receive(brain, note_mail("Need to write up feedback for Dan tomorrow", subject="1:1 notes"))
    brain.process()
    brain.digest_sender.send_now()
    say(reply_to(smtp.messages[-1], "Feedback for Dan is written"))
    assert [each.done for each in brain.items()] == [True]


def test_keeping_what_was_just_skipped_opens_it_again(brain, digest, say):
    (answer,) = say(reply_to(digest, "skip 1 and 2"))
    say(reply_to(answer, "hmm no, keep the tides one"))
    tides = item(brain, "Tides")
    assert (tides.done, tides.starred, item(brain, "Sourdough").done) == (False, False, True)


def test_all_that_was_done_to_an_item_stands_together(digest, say):
    (answer,) = say(reply_to(digest, "star 1, snooze 2, done 1"))
    assert re.findall(r"(\w+): (\d)\.", said(answer)) == [
        ("Starred", "1"),
        ("Done", "1"),
        ("Snoozed", "2"),
    ]


def test_a_question_is_on_the_item_that_its_reply_names(digest, say):
    (answer,) = say(reply_to(digest, "Star 2. What has settled in it?"))
    assert "flour and water" in said(answer) and "moon" not in said(answer)


def test_a_request_after_a_question_is_more_of_it():
    words = "What do they say on tides? give me the gist across my saves"
    request = parse_commands(words)
    assert (request.question.split("\n"), request.note) == (
        words.replace("? ", "?\n").split("\n"),
        "",
    )


def test_an_it_that_stands_for_nothing_does_not_tie_a_question(digest, say):
    (answer,) = say(reply_to(digest, "star 1. Is it true that yeast is wild?"))
    assert "wild yeast" in said(answer)


def test_i_meant_after_an_answer_mends_the_question(brain, digest, say):
    (answer,) = say(reply_to(digest, "How many did I save in January?"))
    (answer,) = say(reply_to(answer, "I meant in March"))
    assert said(answer).startswith("You saved 3 items") and len(brain.items()) == 3


@pytest.mark.parametrize(
    ("words", "is_asked"), [("more on the fifth point pls", True), ("delete the ninth one", False)]
)
def test_a_wish_for_more_that_names_no_item_goes_on_from_the_answer(digest, say, words, is_asked):
    (answer,) = say(reply_to(digest, "Why does high tide come late?"))
    (answer,) = say(reply_to(answer, words))
    assert ("Nothing was done" not in said(answer)) == is_asked


def test_reopening_what_is_deleted_restores_it(brain, digest, say):
    (answer,) = say(reply_to(digest, "delete 1"))
    say(reply_to(answer, "reopen 1"))
    assert item(brain, "Tides")


def test_an_order_after_a_question_is_still_an_order(digest, say):
    (answer,) = say(reply_to(digest, "What is wild yeast? Give me more on 1"))
    assert "wild yeast has settled" in said(answer) and "ocean is shallow" in said(answer)
