"""Being rid of all that is unread on a topic, by reply."""

from datetime import UTC, datetime

import pytest

from brainmail.actions import personal
from brainmail.actions.remind import snooze
from brainmail.actions.table import action_named, perform
from tests.conversation.test_model_reading import (  # noqa: F401
    answered,
    no_model_is_known,
    proposing,
)
from tests.conversation.test_plain_words import said
from tests.conversation.test_replies import digest, item, say  # noqa: F401
from tests.support.articles import shelve
from tests.support.mails import reply_to

# ruff: noqa: F811  (the fixtures that are imported above)

LATER = datetime(2026, 3, 10, 12, tzinfo=UTC)


@pytest.fixture
def shelf(brain, digest):
    """Articles that the digest does not list: four on Cricket, and one more on Tides."""
    for title in ("Googly", "Yorker", "Bouncer", "Doosra"):
        shelve(brain, title, LATER, ["Cricket"])
    shelve(brain, "Neaps", LATER, ["Tides"])
    personal.star(brain.library, item(brain, "Bouncer"))
    snooze(brain.library, item(brain, "Doosra"), "1w")


def closed(brain):
    return {each.title for each in brain.items() if each.done}


@pytest.mark.parametrize(
    "words",
    [
        "Clear out everything on the topic Cricket",
        "clear the topic cricket",
        "Please archive all the cricket articles.",
        "get rid of everything about cricket",
        "Delete the cricket posts",
    ],
)
def test_it_skips_the_unread_and_spares_a_star_or_a_day(brain, digest, shelf, say, words):
    (answer,) = say(reply_to(digest, words))
    assert closed(brain) == {"Googly", "Yorker"} and len(brain.items()) == 8
    assert said(answer).startswith("Skipped: 2 unread articles under Cricket. None is deleted")
    (undone,) = say(reply_to(answer, "undo"))
    assert not closed(brain) and "skipping “Googly”" in said(undone)


@pytest.mark.parametrize(
    "words",
    [
        "Don't get rid of all the cricket stuff",
        "Should I delete all the cricket articles?",
        "Maybe I'll drop the cricket stuff",
        "clear the topic crochet",
        "Clear out the cricket stuff",
        "Get rid of the cricket posts. Keep Googly though.",
        "Skip the cricket articles for now",
        "skip all but the cricket one",
    ],
)
def test_nothing_is_cleared_without_an_order(brain, digest, shelf, say, words):
    say(reply_to(digest, words))
    assert not closed(brain) & {"Googly", "Yorker"}


def test_where_the_mail_has_such_items_the_rest_are_only_offered(brain, digest, shelf, say):
    (answer,) = say(reply_to(digest, "skip all the tides articles"))
    assert "Neaps" not in closed(brain) and "Reply “yes” to skip all of Tides" in said(answer)
    say(reply_to(answer, "Yes please"))
    assert closed(brain) == {"Tides", "Neaps"}


def test_yes_may_add_a_topic_and_is_never_passed_over_in_silence(brain, digest, shelf, say):
    (offer,) = say(reply_to(digest, "skip all the tides articles"))
    (answer,) = say(reply_to(offer, "Yes, but not the neaps one"))
    assert "“yes” was not taken" in said(answer) and "Neaps" not in closed(brain)
    say(reply_to(offer, "yes, and cricket too"))
    assert closed(brain) == {"Tides", "Neaps", "Googly", "Yorker"}


def test_a_model_may_name_two_topics(brain, shelf, answered):
    words = "I am through with cricket and tides"
    answered(words, proposing((words, "clear", "", "cricket and tides")))
    assert closed(brain) == {"Tides", "Neaps", "Googly", "Yorker"}


def test_a_count_is_no_item(digest, shelf, say):
    (answer,) = say(reply_to(digest, "delete all 2 in the Cricket section"))
    assert "Sourdough" not in said(answer)


@pytest.mark.parametrize(
    ("words", "expected"),
    [("I am through with cricket", {"Googly", "Yorker"}), ("Maybe no more cricket, ever", set())],
)
def test_a_model_may_propose_it_to_one_who_is_sure(brain, shelf, answered, words, expected):
    answered(words, proposing((words, "clear", "", "cricket")))
    assert closed(brain) == expected


def test_the_command_does_the_same(brain, shelf):
    result = perform(brain, action_named("clear"), words=["cricket"])
    assert result.brief == "Skipped: 2 unread articles under Cricket."
    again = perform(brain, action_named("clear"), words=["cricket"])
    assert again.sentence == "Nothing is left to clear under Cricket."
