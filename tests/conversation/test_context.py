"""Replies that need the answered mail to be understood."""

from datetime import UTC, datetime

import pytest

from brainmail.actions.curate import mark_done
from tests.conversation.test_plain_words import said
from tests.conversation.test_replies import digest, item, say  # noqa: F401
from tests.support.articles import shelve
from tests.support.mails import reply_to

# ruff: noqa: F811  (the fixtures that are imported above)


def remarks(brain):
    return {i.title: [each.text for each in i.annotations] for i in brain.items() if i.annotations}


def titles(brain, state):
    return {each.title for each in brain.items() if getattr(each, state)}


def test_an_emoji_ends_a_sentence(brain, digest, say, smtp, clock):
    say(reply_to(digest, "Pay the water bill tomorrow"))
    clock.move_to(datetime(2026, 3, 11, 20, tzinfo=UTC))
    brain.digest_sender.send_now()
    say(reply_to(smtp.messages[-1], "Water bill paid 👍 Thanks for the nudge"))
    assert titles(brain, "done") == {"Pay the water bill tomorrow"}


def test_undo_the_delete_takes_back_only_that_and_deletes_nothing(brain, digest, say):
    (answer,) = say(reply_to(digest, "Finished 1. Delete 2"))
    (answer,) = say(reply_to(answer, "No wait, undo the delete. It's 3 I wanted gone"))
    assert len(brain.items()) == 3 and titles(brain, "done") == {"Tides"}
    assert "write “delete 3”" in said(answer) and not remarks(brain)


@pytest.mark.parametrize("kind, left", [("star", "snoozed_until"), ("snooze", "starred")])
def test_one_kind_of_change_is_undone(brain, digest, say, kind, left):
    (answer,) = say(reply_to(digest, "star 1, snooze 2"))
    say(reply_to(answer, f"Please undo the {kind}"))
    assert titles(brain, "starred") | titles(brain, "snoozed_until") == titles(brain, left) != set()


def test_a_kind_that_the_answered_mail_did_not_confirm_is_not_undone(brain, digest, say):
    (answer,) = say(reply_to(digest, "star 1"))
    for mail in (answer, digest):
        assert "Nothing was undone" in said(*say(reply_to(mail, "undo the delete")))
    assert titles(brain, "starred") == {"Tides"}


def test_words_beside_undo_are_no_remark(brain, digest, say):
    (answer,) = say(reply_to(digest, "star 1"))
    (answer,) = say(reply_to(answer, "Undo. 3 was the one I had in my head"))
    assert not remarks(brain) and "Nothing was done about “3 was" in said(answer)


def test_i_meant_moves_the_one_change_to_that_item_with_its_words(brain, digest, say):
    (answer,) = say(reply_to(digest, "Star 1. Finished 2, far too long"))
    say(reply_to(answer, "Oops I meant 3 not 2"))
    assert titles(brain, "done") == {"Building"} and titles(brain, "starred") == {"Tides"}
    assert remarks(brain) == {"Building": ["far too long"]}


@pytest.mark.parametrize("first", ["star 2 and snooze 2", "star 1"])
def test_i_meant_asks_unless_just_one_change_was_to_that_item(brain, digest, say, first):
    (answer,) = say(reply_to(digest, first))
    before = brain.items()
    assert "Say what to take back" in said(*say(reply_to(answer, "I meant 3 not 2")))
    assert brain.items() == before


def test_i_meant_restores_and_asks_before_it_deletes_another(brain, digest, say):
    (answer,) = say(reply_to(digest, "star 1, delete 2"))
    assert "write “delete 3”" in said(*say(reply_to(answer, "I meant 3, not 2")))
    assert len(brain.items()) == 3


def test_a_heading_names_its_items(brain, digest, say, smtp):
    brain.digest_sender.send_now("week")
    review = smtp.messages[-1]
    assert "Which item" in said(*say(reply_to(review, "Read both highlights")))
    assert "write “delete" in said(*say(reply_to(review, "Delete the highlights")))
    assert len(brain.items()) == 3 and not titles(brain, "done")
    say(reply_to(review, "Read all three highlights"))
    assert len(titles(brain, "done")) == 3


@pytest.mark.parametrize(
    "words, kept",
    [
        ("2 was really good. Worth sharing with the platform team", "Sourdough"),
        ("Done with 2. He's coming Tuesday at 8am", "Sourdough"),
        ("Read all three, the last one was excellent", "Building"),
    ],
)
def test_words_after_an_order_are_a_remark(brain, digest, say, words, kept):
    say(reply_to(digest, words))
    ((title, (text,)),) = remarks(brain).items()
    assert title == kept and words.endswith(text)


def test_less_of_a_topic_mutes_it_or_says_how(brain, digest, say):
    assert "“mute”" in said(*say(reply_to(digest, "Finished 1. Less gloomy stuff please")))
    assert not brain.library.muted_keys()
    say(reply_to(digest, "Less Sourdough stuff please"))
    assert brain.library.muted_keys() and not remarks(brain)


def test_stop_reminding_me_leaves_an_article_unread(brain, digest, say):
    say(reply_to(digest, "remind me about 2 on Friday at 9am"))
    say(reply_to(digest, "Stop reminding me about 2"))
    assert not (item(brain, "Sourdough").reminders or item(brain, "Sourdough").done)


@pytest.mark.parametrize("lead", ["Also ", "Finished 1. Also, "])
def test_also_is_no_part_of_a_note(brain, digest, say, lead):
    say(reply_to(digest, f"{lead}remind me the plumber comes Tuesday at 8am"))
    assert brain.items()[0].note == "remind me the plumber comes Tuesday at 8am"


def test_the_reason_for_a_deletion_is_not_called_a_failure(brain, digest, say):
    answer = said(*say(reply_to(digest, "Delete 2, I am never baking at home")))
    assert "Taken as the reason" in answer and "Nothing was done" not in answer


def test_undo_after_a_reply_that_changed_nothing_leaves_earlier_ones(brain, digest, say):
    say(reply_to(digest, "star 1"))
    (refusal,) = say(reply_to(digest, "maybe delete 2"))
    assert "Nothing was undone" in said(*say(reply_to(refusal, "undo")))
    assert titles(brain, "starred") == {"Tides"}


@pytest.mark.parametrize(
    "ahead, moment",
    [
        ("an hour before", "2026-03-20 10:00:00"),
        ("45 minutes before", "2026-03-20 10:15:00"),
        ("half an hour beforehand", "2026-03-20 10:30:00"),
        ("fifteen minutes before", "2026-03-20 10:45:00"),
        ("that morning", "2026-03-20 09:00:00"),
        ("the night before", "2026-03-19 19:00:00"),
        ("two days before", "2026-03-18 11:00:00"),
    ],
)
def test_a_reminder_is_counted_back_from_the_items_own_time(brain, digest, say, ahead, moment):
    say(reply_to(digest, "remind me about 2 on 20 March at 11am"))
    say(reply_to(digest, f"For 2 remind me {ahead}, I need to get there"))
    moved = item(brain, "Sourdough")
    assert f"{moved.remind_on} {moved.remind_at}" == moment


def test_nothing_is_counted_back_from_no_time(brain, digest, say):
    answer = said(*say(reply_to(digest, "remind me about 2 an hour before")))
    assert "no day to move" in answer and not item(brain, "Sourdough").snoozed_until
    say(reply_to(digest, "snooze 2 until Friday"))
    answer = said(*say(reply_to(digest, "remind me about 2 an hour before")))
    assert "no time to count from" in answer and not item(brain, "Sourdough").reminders


@pytest.mark.parametrize(
    "ahead, moment",
    [
        ("an hour before", "2026-03-20 14:30:00"),
        ("the day before", "2026-03-19 15:30:00"),
        ("that morning", "2026-03-20 09:00:00"),
        ("at 2", "2026-03-20 14:00:00"),
    ],
)
def test_a_reminder_leans_on_the_day_that_the_reply_tells(brain, digest, say, ahead, moment):
    say(reply_to(digest, f"The class for 2 is on 20 March at 3:30pm. Remind me {ahead}"))
    moved = item(brain, "Sourdough")
    assert f"{moved.remind_on} {moved.remind_at}" == moment and len(brain.items()) == 3


def test_a_few_words_of_a_title_answer_which_item(brain, digest, say):
    (question,) = say(reply_to(digest, "star it"))
    say(reply_to(question, "sourdo"))
    assert not titles(brain, "starred")
    say(reply_to(question, "the sourdough"))
    assert titles(brain, "starred") == {"Sourdough"}


def test_news_that_closes_nothing_says_that_the_to_do_is_open(brain, digest, say, smtp, clock):
    say(reply_to(digest, "Review Kim's design doc tomorrow"))
    clock.move_to(datetime(2026, 3, 11, 20, tzinfo=UTC))
    brain.digest_sender.send_now()
    (answer,) = say(reply_to(smtp.messages[-1], "Kim's design doc is a long one"))
    assert "It is still open. Reply “done 1”" in said(answer) and not titles(brain, "done")


def test_a_to_do_that_the_mail_does_not_list_is_moved_and_closed_but_not_deleted(
    brain, digest, say
):
    say(reply_to(digest, "Renew the pager contract by the end of the month"))
    say(reply_to(digest, "Star 1, and move the pager contract to the 27th"))
    assert (
        str(item(brain, "Renew the pager contract by the end of the month").remind_on)
        == "2026-03-27"
    )
    assert len(brain.items()) == 4 and titles(brain, "starred") == {"Tides"}
    say(reply_to(digest, "Delete the pager contract"))
    say(reply_to(digest, "Renewed the pager contract"))
    assert titles(brain, "done") == {"Renew the pager contract by the end of the month"}


@pytest.mark.parametrize(
    "reply",
    [
        "Read a great piece on queues and overload",
        "The water bill is due on 20 April",
        "Paid the water bill. Delete 4",
    ],
)
def test_what_the_mail_does_not_list_is_not_changed_on_a_guess(brain, digest, say, reply):
    notes = ("Queues hide overload", "Pay the water bill on Thursday")
    for note in notes:
        say(reply_to(digest, f"note: {note}"))
    before = [item(brain, note) for note in notes]
    say(reply_to(digest, reply))
    assert [item(brain, note) for note in notes] == before and len(brain.items()) == 6


def test_i_meant_leaves_the_items_other_changes(brain, digest, say):
    (answer,) = say(reply_to(digest, "star 2 and snooze 2 until friday"))
    say(reply_to(answer, "I meant snooze 2 until monday"))
    assert item(brain, "Sourdough").starred and item(brain, "Sourdough").snoozed_until.day == 16


def test_done_stands_if_the_reminder_beside_it_fails(brain, digest, say):
    answer = said(*say(reply_to(digest, "done 2, remind me the day before")))
    assert "no day to move" in answer and titles(brain, "done") == {"Sourdough"}


def test_one_items_change_is_undone_or_mended(brain, digest, say):
    (answer,) = say(reply_to(digest, "star 1, done 2"))
    assert "no change to that item" in said(*say(reply_to(answer, "undo 3")))
    say(reply_to(answer, "undo 1"))
    assert not titles(brain, "starred") and titles(brain, "done") == {"Sourdough"}
    say(reply_to(answer, "No, I meant star 2"))
    assert titles(brain, "starred") == {"Sourdough"} and not titles(brain, "done")


def test_i_meant_mends_the_one_change_of_its_kind(brain, digest, say):
    (answer,) = say(reply_to(digest, "star 1, delete 3"))
    say(reply_to(answer, "oops I meant delete 2"))
    assert len(brain.items()) == 2 and "Sourdough" not in {each.title for each in brain.items()}
    assert titles(brain, "starred") == {"Tides"}


def test_what_a_reply_keeps_open_is_not_called_done(brain, digest, say):
    answer = said(*say(reply_to(digest, "Finished 1 and 2. Remind me about 2 on Friday")))
    assert answer.count("Done:") == 1 and titles(brain, "done") == {"Tides"}


@pytest.mark.parametrize("words", ["sorry wrong one, the sourdough one", "Sorry, that was 2 not 1"])
def test_wrong_one_moves_the_change(brain, digest, say, words):
    (answer,) = say(reply_to(digest, "star 1"))
    say(reply_to(answer, words))
    assert titles(brain, "starred") == {"Sourdough"} and not remarks(brain)


@pytest.mark.parametrize("day", ["Friday evening", "the 13th at 9", "let's say Friday at 9 then"])
def test_a_day_that_was_asked_for_goes_to_the_item_in_question(brain, digest, say, day):
    (answer,) = say(reply_to(digest, "Done with 1. Snooze 2 until after the launch"))
    assert "Until which day?" in said(answer)
    say(reply_to(answer, day))
    assert titles(brain, "remind_on") == {"Sourdough"} and titles(brain, "done") == {"Tides"}


def test_a_new_note_whose_day_sets_no_reminder_says_so(brain, digest, say):
    assert "It has no reminder." in said(*say(reply_to(digest, "note: the tide turns on Friday")))


@pytest.mark.parametrize("assent", ["yes", "Yes please", "yes delete it"])
def test_assent_to_a_deletion_is_for_the_item_in_question(brain, digest, say, assent):
    (answer,) = say(reply_to(digest, "Star 1. Delete the summary of 2"))
    assert "reply “yes” to delete 2. “Sourdough”" in said(answer)
    say(reply_to(answer, assent))
    assert {each.title for each in brain.items()} == {"Tides", "Building"}


def test_after_any_other_question_it_is_not_taken_for_what_was_confirmed(brain, digest, say):
    (answer,) = say(reply_to(digest, "Star 1. Bin the zeppelin one"))
    assert "Which item" in said(*say(reply_to(answer, "yes, delete it")))
    assert len(brain.items()) == 3


def test_a_time_and_a_warning_before_it_come_in_one_reply(brain, digest, say):
    say(reply_to(digest, "Move 2 to Friday at 11am, ping me 15 min before"))
    assert str(item(brain, "Sourdough").remind_at) == "10:45:00"


def test_a_refusal_to_delete_the_item_deletes_nothing(brain, digest, say):
    (answer,) = say(reply_to(digest, "Delete the summary of 2"))
    say(reply_to(answer, "no, just delete that"))
    assert len(brain.items()) == 3


def test_to_correct_a_command_leaves_the_note_that_came_with_it(brain, digest, say):
    (answer,) = say(reply_to(digest, "Star 1. Buy rye flour tomorrow"))
    say(reply_to(answer, "I meant 2"))
    assert "Buy rye flour tomorrow" in {each.title for each in brain.items()}


def test_it_was_another_moves_the_change(brain, digest, say):
    (answer,) = say(reply_to(digest, "finished 1"))
    say(reply_to(answer, "oops no, it was the sourdough one I read"))
    assert titles(brain, "done") == {"Sourdough"}


@pytest.mark.parametrize("own, moved", [("7pm", "20:00:00"), ("4pm", "08:00:00")])
def test_a_bare_hour_is_in_the_evening_only_near_the_items_own(brain, digest, say, own, moved):
    say(reply_to(digest, f"remind me about 2 on 20 March at {own}"))
    say(reply_to(digest, "snooze 2 until at 8"))
    assert (
        f"{item(brain, 'Sourdough').remind_on} {item(brain, 'Sourdough').remind_at}"
        == f"2026-03-20 {moved}"
    )


def test_one_yes_answers_two_deletions_that_were_held_back(brain, digest, say):
    (answer,) = say(reply_to(digest, "Delete the summary of 1. Delete the summary of 2"))
    say(reply_to(answer, "yes delete both"))
    assert [each.title for each in brain.items()] == ["Building"]


def test_a_title_answers_which_item(brain, digest, say):
    shelve(brain, "Why Bread Rises")
    (listed,) = say(reply_to(digest, "What did I save about bread?"))
    (answer,) = say(reply_to(listed, "Star the zeppelin one"))
    say(reply_to(answer, "Why Bread Rises"))
    assert titles(brain, "starred") == {"Why Bread Rises"}


def test_a_note_that_is_finished_before_its_digest_is_shown_as_done(brain, smtp):
    mark_done(brain.library, brain.library.find(brain.add("Oil the gate").id))
    brain.add("Sweep the yard")
    brain.digest_sender.send_now()
    assert said(smtp.messages[-1]).count("Oil the gate done") == 1
    assert "Sweep the yard done" not in said(smtp.messages[-1])
