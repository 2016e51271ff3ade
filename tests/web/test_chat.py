"""Conversations in Chromium, with a scripted model that is slow, fails or hangs."""

import threading

import pytest
from playwright.sync_api import expect

from brainmail.actions import forget
from brainmail.timeline import kinds
from tests.support.articles import shelve
from tests.support.fake_model import FakeModel

QUESTION = "When does high tide come?"
FIRST = "High tide comes hours after the moon."
SECOND = "The ocean is too shallow to keep pace."
FILLER = "\n".join(f"Harbour log, day {number}: calm water." for number in range(60))


@pytest.fixture
def model():
    with FakeModel(f"{FIRST} It peaks in Lisbon. {SECOND}") as fake:
        yield fake


@pytest.fixture
def home(home, model):
    return home.configure(model=model.settings().model_dump(exclude_none=True))


@pytest.fixture
def tides(brain):
    shelve(brain, "Bread", text="A sourdough starter is flour and water.")
    return shelve(brain, "Tides", text=f"{FIRST}\n{FILLER}\n{SECOND}")


@pytest.fixture
def chat(page, tides):
    page.get_by_role("link", name="Ask").click()
    page.wait_for_url("**/ask")
    return page


@pytest.fixture
def go_on(model):
    """The model pauses within its second sentence until this is set."""
    event = threading.Event()
    model.pause = ("Lisbon", event)
    yield event
    event.set()


def ask(page, question=QUESTION, turns=None):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    if turns:
        expect(page.locator(".turn:not(:has(.writing))")).to_have_count(turns)


def test_each_new_answer_ends_in_view(chat):
    chat.set_viewport_size({"width": 1100, "height": 600})
    for turns in range(1, 6):
        ask(chat, turns=turns)
        expect(chat.locator("#latest")).to_be_in_viewport(ratio=0.99)


def test_a_slow_answer_grows_and_marks_what_has_no_grounds(chat, go_on):
    ask(chat)
    expect(chat.locator(".writing")).to_have_text(f"{FIRST} [1]")
    chat.keyboard.type("and why?")
    go_on.set()
    expect(chat.locator(".unsupported")).to_have_text("It peaks in Lisbon.")
    expect(chat.locator(".citation")).to_have_text(["1", "1"])
    expect(chat.get_by_label("Your question")).to_have_value("and why?")


def test_lists_and_code_are_drawn_as_such_from_the_start(chat, model, go_on):
    steps = f"1. {FIRST}\n```\n- <b>calm water</b>\n```\n2. {SECOND}\n   {FIRST[:-1]} again."
    model.answer = f"{steps}\n   - Day 3 had `calm` water.\nSo:\n* It peaks in [Lisbon](/status)."
    ask(chat)
    expect(chat.locator(".writing ol > li")).to_have_count(2)
    go_on.set()
    expect(chat.locator(".answer > ul .unsupported")).to_have_text("It peaks in Lisbon.")
    first, second = chat.locator(".answer > ol > li").all()
    expect(first.locator("pre")).to_have_text("- <b>calm water</b>")
    expect(second.locator("> p")).to_contain_text("again")
    expect(second.locator("li code")).to_have_text("calm")
    expect(second.locator(".citation").first).to_have_text("1")
    expect(chat.locator(".answer > p")).to_have_text(["So:"])
    expect(chat.locator(".answer b, .answer a:not(.citation)")).to_have_count(0)


def test_a_list_names_each_item_once(chat):
    ask(chat, "What did I save about tides?", turns=1)
    expect(chat.locator(".answer")).to_have_text("You saved 1 item about “tides”.")
    expect(chat.locator(".sources :is(.title, .entry)")).to_have_text(["Tides", "It says a thing."])


def test_a_citation_opens_its_passage_and_back_keeps_the_place(chat):
    for turns in range(1, 7):
        ask(chat, turns=turns)
    citation = chat.locator(".turn").nth(2).locator(".citation").last
    citation.evaluate("link => link.scrollIntoView({block: 'center'})")
    place = chat.evaluate("scrollY")
    citation.click()
    expect(chat.locator("mark")).to_have_text(SECOND)
    expect(chat.locator("mark")).to_be_in_viewport()
    chat.go_back()
    expect(citation).to_be_in_viewport()
    assert place > 0 and abs(chat.evaluate("scrollY") - place) < 40


@pytest.mark.parametrize("returns", ["before the end", "after the end"])
def test_a_search_during_an_answer_leaves_ask_usable(chat, go_on, returns):
    ask(chat)
    expect(chat.locator(".writing")).to_contain_text(FIRST)
    chat.fill("#q", "sourdough")
    expect(chat.locator("mark")).to_have_text("sourdough")
    if returns == "after the end":
        with chat.expect_response(lambda r: "turns=" in r.url and r.ok):
            go_on.set()
        assert "/search" in chat.url
    chat.fill("#q", "")
    expect(chat.locator(".turn")).to_have_count(1)
    go_on.set()
    chat.wait_for_url("**/ask?turns=*")
    ask(chat, turns=2)
    chat.reload()
    expect(chat.locator(".turn")).to_have_count(2)


def test_a_model_that_fails_leaves_quotes_and_the_reason(chat, model):
    model.fault = (500, {"error": "runner died"})
    ask(chat, turns=1)
    expect(chat.locator(".answer")).to_contain_text(f"“{FIRST}")
    expect(chat.locator(".turn")).to_contain_text("runner died")
    model.fault = None
    ask(chat, turns=2)
    expect(chat.locator("#latest")).to_contain_text("Written by fake:1b")


def test_a_model_that_hangs_can_be_stopped(brain, chat, model, go_on):
    model.pause = ("High", go_on)
    ask(chat)
    expect(chat.locator(".progress")).to_contain_text("Reading “Tides”")
    chat.get_by_role("button", name="Stop").click()
    expect(chat.get_by_label("Your question")).to_have_value(QUESTION)
    expect(chat.locator(".turn")).to_have_count(0)
    go_on.set()
    ask(chat, turns=1)
    assert len(list(brain.timeline.entries(kinds.ANSWER))) == 1


def test_a_model_that_hangs_is_given_up_on(brain, chat, model, go_on):
    brain.recall._model.settings = model.settings(timeout_seconds=1)
    ask(chat, turns=1)
    expect(chat.locator(".answer")).to_contain_text("The model broke off here.")
    expect(chat.locator(".turn")).to_contain_text("did not answer in time")


def test_a_refusal_links_to_the_nearest_item(chat, model):
    ask(chat, turns=1)
    model.answer = "No answer."
    ask(chat, "Does it reach Oslo?", turns=2)
    expect(chat.locator("#latest .answer")).not_to_contain_text("•")
    chat.locator(".nearest a").click()
    expect(chat.locator("h1")).to_have_text("Tides")


def test_earlier_conversations_are_reopened_until_they_are_forgotten(brain, chat, tides):
    ask(chat, turns=1)
    ask(chat, "Why does the ocean not keep pace?", turns=2)
    chat.get_by_role("link", name="New or earlier conversation").click()
    expect(chat.locator(".chats li")).to_contain_text(["2 questions"])
    chat.get_by_role("link", name=QUESTION).click()
    chat.wait_for_url("**#latest")
    ask(chat, turns=3)
    forget.forget(brain, forget.plan_for(brain, tides.id))
    chat.reload()
    expect(chat.locator(".suggestions")).to_be_visible()
    expect(chat.locator(".chats, .turn")).to_have_count(0)
