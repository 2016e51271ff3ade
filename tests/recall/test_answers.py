"""Answers: their sources, their follow-ups, and what of a model's words is shown."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from brainmail.recall.answers.references import references_in
from brainmail.timeline.entry import TOMBSTONE
from tests.support.shelf import (
    CAR,
    DIRECTOR,
    FILM,
    LOGIC,
    PAINTER,
    SOURDOUGH,
    TEXTS,
    TIDES,
    shelve,
    shelve_all,
    titles,
    with_embeddings,
)

TWO_HOPS = "Where was the director of The Salt Orchard born?"
OFF_TOPIC = (
    "What is the capital of Peru?",
    "How do I tune a ukulele?",
    "What did I save about beekeeping?",
    "Why?",
)


@pytest.fixture(params=["words", "meaning"])
def shelf(request, home):
    with (with_embeddings(home) if request.param == "meaning" else home).open() as brain:
        shelve_all(brain)
        yield brain


def converse(brain, *questions):
    history = []
    for question in questions:
        history.append(brain.recall.ask(question, history=history))
    return history


def test_with_no_model_the_answer_quotes_stored_text_or_says_that_nothing_fits(shelf):
    pieces = []
    answer = shelf.recall.ask(TWO_HOPS, on_text=pieces.append)
    assert answer.text.startswith(f"“{TEXTS[FILM]}” [1]\n\n“{TEXTS[DIRECTOR]}” [2]")
    assert titles(answer.sources)[:2] == [FILM, DIRECTOR]
    assert "".join(pieces) == answer.text
    assert shelf.recall.answer(answer.id) == answer
    for question in OFF_TOPIC * 2:  # the second time, the question itself is on the timeline
        refusal = shelf.recall.ask(question)
        assert refusal.text.startswith("Nothing that you saved") and not refusal.sources, question
    assert len(shelf.items()) == len(TEXTS)


def test_follow_ups_keep_their_context_and_can_leave_it(shelf):
    for questions, expected in {
        ("Who trained as a surveyor?", "When was she born?"): [DIRECTOR],
        ("Who painted harbours?", "When was he born?"): [PAINTER],
        ("Who directed The Salt Orchard?", "Where was she born?"): [DIRECTOR],
        ("Who painted harbours?", "Why does that matter?"): [PAINTER],
        ("Who painted harbours?", "How do I tune a ukulele?", "Tell me more"): [PAINTER],
        ("Who painted harbours?", "When is it time to change the engine oil?"): [CAR],
        ("Who painted harbours?", "Is it going to rain in Lima?"): [],
        ("Who painted harbours?", "OK, thanks!"): [],
        (TWO_HOPS, "tell me more about the second one"): [DIRECTOR],
    }.items():
        assert titles(converse(shelf, *questions)[-1].sources) == expected, questions


def test_a_question_in_other_words_is_answered_by_meaning(home):
    with with_embeddings(home).open() as brain:
        shelve_all(brain)
        assert titles(brain.recall.ask("How should I service my automobile?").sources) == [CAR]


def test_numbers_mean_the_items_of_a_mail(brain):
    ids = shelve_all(brain)
    listed = brain.library.get_many(ids[title] for title in (TIDES, SOURDOUGH, LOGIC, CAR))
    mail = brain.timeline.append("reply", {})
    answer = brain.recall.ask("how does 2 differ from 4?", context_items=listed, parents=[mail.id])
    assert titles(answer.sources) == [SOURDOUGH, CAR]
    assert brain.timeline.parents(answer.id)[0].associated_with == (mail.id,)
    missing = brain.recall.ask("what about item 9?", context_items=listed)
    assert (missing.text, missing.sources) == ("There is no item 9: the list has 4 items.", [])


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("compare 1, 3 and 4", [1, 3, 4]),
        ("the first and third", [1, 3]),
        ("what does [2] say about yeast?", [2]),
        ("the last one", [-1]),
        ("who was the first president?", []),
        ("what are 3 ways to bake?", []),
        ("what is new in Python 3?", []),
        ("what happened in 1974?", []),
        ("who was the first to fly?", []),
    ],
)
def test_which_numbers_point_at_items(question, numbers):
    assert [each.number for each in references_in(question, 5)[0]] == numbers


def test_a_period_is_listed_and_then_discussed(brain):
    shelve(brain, CAR, saved=datetime.now(UTC) - timedelta(days=40))
    shelve(brain, TIDES)
    shelve(brain, SOURDOUGH)
    brain.process()
    today, yeast, empty = converse(
        brain,
        "summarise today's articles, and let's talk about them",
        "which of them mentions yeast?",
        "what did I save in 2001?",
    )
    assert today.text.startswith("You saved 2 items on ")
    assert titles(today.sources) == [SOURDOUGH, TIDES]
    assert titles(yeast.sources) == [SOURDOUGH]
    assert empty.text == "You saved nothing from 1 January 2001 to 31 December 2001."


def test_a_texts_own_footnotes_are_not_citations(brain):
    shelve(brain, "Quince", "Quince sets well.[7] It is rich in pectin [2, 3].")
    brain.process()
    assert re.findall(r"\[.*?\]", brain.recall.ask("Does quince set?").text) == ["[1]"]


def test_erasing_an_item_erases_the_answers_that_follow_from_it(brain):
    ids = shelve_all(brain)
    film, born, tides = converse(
        brain, "Which film is about a drought?", "Where was its director born?", "Why do tides lag?"
    )
    assert DIRECTOR in titles(born.sources)
    brain.timeline.append(TOMBSTONE, {}, [ids[FILM]])
    assert [brain.recall.answer(each.id) for each in (film, born, tides)] == [None, None, tides]
    later = brain.recall.ask("tell me more", history=[film])
    assert not later.sources and brain.recall.answer(later.id)


def test_a_name_in_passing_does_not_take_a_follow_up_to_another_item(brain):
    shelve_all(brain)
    opening = "It was a long, warm and very quiet summer in the hills."
    shelve(brain, "At the mill", f"{opening} Ilse Varnek came by. The mill was restored in 1971.")
    assert not converse(brain, f"Who directed {FILM}?", "When was it restored?")[-1].sources
