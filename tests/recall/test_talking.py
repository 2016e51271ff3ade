"""Answers by a model: what it is given, how it plans, and what of its words is shown.

A scripted server stands for a large model, but in the last test.
"""

import json
import re
from datetime import UTC, datetime

import pytest

from brainmail.actions import forget
from brainmail.actions.curate import mark_private
from brainmail.actions.read import Reader
from brainmail.models.servers import connect
from brainmail.recall.answers.planner import MOST_STEPS, step_schema
from brainmail.timeline import kinds
from tests.mcp.test_server import call
from tests.support import articles
from tests.support.fake_model import FakeModel
from tests.support.ollama import TINY_MODEL, tiny_ollama
from tests.support.shelf import (
    CAR,
    DIRECTOR,
    FILM,
    PAINTER,
    TIDES,
    shelve,
    shelve_all,
    titles,
)

TWO_HOPS = "Where was the director of The Salt Orchard born?"
BORN = "Ilse Varnek was born in Tartu."
DIRECTED = "She directed The Salt Orchard."
INVENTED = "She died in Rome in 1999."


@pytest.fixture
def model():
    with FakeModel() as fake:
        yield fake


@pytest.fixture
def brain(home, model):
    with home.open() as brain:
        shelve_all(brain)
    with home.configure(model=model.settings().model_dump(exclude_none=True)).open() as brain:
        yield brain


def plan(model, *steps, then):
    """Script a large model. A step's `items` are titles, which it gives by their letters."""
    waiting = list(steps)

    def reply(prompt):
        if "format" not in model.requests[-1]:
            return then
        step = waiting.pop(0) if waiting[1:] else waiting[0]
        if not isinstance(step, dict) or "items" not in step:
            return step
        shown = "\n".join(message["content"] for message in model.requests[-1]["messages"])
        letters = {t: letter for letter, t in re.findall(r"^([A-Z]+)\. (.+?) \(", shown, re.M)}
        return step | {"items": [letters.get(title, title) for title in step["items"]]}

    model.parameters, model.answer = 70 * 10**9, reply


def read_by(model):
    return re.findall(r"^Title: (.+)", model.requests[-1]["messages"][0]["content"], re.M)


def test_code_cites_each_sentence_at_its_own_passage(brain, model):
    model.answer = f"{BORN[:-1]} [9]. {DIRECTED} She trained as a surveyor."
    pieces = []
    answer = brain.recall.ask(TWO_HOPS, on_text=pieces.append)
    assert pieces == [f"{BORN} [1]", f" {DIRECTED} [2]", " She trained as a surveyor. [1]"]
    assert (titles(answer.sources), answer.model) == ([DIRECTOR, FILM], model.name)
    assert [mark.passage for mark in answer.marks[::2]] == [
        "Ilse Varnek was born in Tartu in 1931.",
        "She trained as a surveyor.",
    ]
    assert brain.recall.answer(answer.id) == answer
    assert model.requests[-1]["stream"] and "format" not in model.requests[-1]


def test_a_sentence_without_grounds_is_marked_and_the_answer_goes_on(home, brain, model):
    model.answer = f"{INVENTED} {BORN} {DIRECTED}"
    text = f"{INVENTED} [not in your saves] {BORN} [1] {DIRECTED} [2]"
    printed = json.loads(home.run("ask", "--json", TWO_HOPS).stdout)
    assert (printed["answer"], printed["unsupported"]) == (text, [INVENTED])
    head = brain.timeline.head()
    result = call(brain, "ask", question=TWO_HOPS)
    assert result["untrusted"] == {"answer": text, "unsupported": [INVENTED]}
    assert "Tartu" in result["items"][0]["untrusted"]["passage"]
    assert brain.timeline.head() == head


@pytest.mark.parametrize(
    "written",
    [
        "Ilse Varnek was born in Paris.",
        "Ilse Varnek was not born in Tartu.",
        f"{INVENTED} She won 3 Oscars. {BORN}",
        "Yes.",
        "",
    ],
)
def test_an_answer_that_is_mostly_without_grounds_gives_way_to_quotes(brain, model, written):
    model.answer = written
    pieces = []
    answer = brain.recall.ask(TWO_HOPS, on_text=pieces.append)
    assert (answer.model, answer.unsupported, "".join(pieces)) == (None, (), answer.text)
    assert answer.text.startswith("“") and "Tartu in 1931" in answer.text


def test_an_answer_for_the_users_own_case_is_marked_and_kept(brain, model):
    rule = "The pool starts one worker for every four cores, rounded up."
    shelve(brain, "Pools", rule)
    brain.process(model=False)
    written = "With 50 cores on Zarquon, the pool starts 13 workers."
    plan(model, "", then=written)
    answer = brain.recall.ask("How many workers does the pool start on Zarquon, my 50 core box?")
    assert answer.text.startswith(f"{written} [not in your saves]")
    assert answer.text.endswith(f"“{rule}” [1]") and titles(answer.sources) == ["Pools"]
    assert brain.recall.ask("How many workers does the pool start?").model is None


def test_a_users_mistake_is_no_ground_and_gets_the_saved_words(brain, model):
    plan(model, "", then="Ilse Varnek was born in Paris.")
    answer = brain.recall.ask("Was Ilse Varnek born in Paris?")
    assert answer.unsupported == ("Ilse Varnek was born in Paris.",)
    assert answer.text.endswith("“Ilse Varnek was born in Tartu in 1931.” [1]")


def test_what_was_shown_before_an_answer_went_wrong_is_taken_back(brain, model):
    model.answer = f"{BORN} {INVENTED} She won 3 Oscars."
    pieces = []
    answer = brain.recall.ask(TWO_HOPS, on_text=pieces.append)
    assert answer.model is None and "Rome" not in answer.text
    assert "".join(pieces).endswith(f"most of the model's answer.\n\n{answer.text}")


def test_code_is_shown_as_it_stands_and_its_indexes_are_no_citations(brain, model):
    code = "first = delays[1]\n\nsleep(first * 2)"
    articles.shelve(brain, "Backoff", text=f"To back off, double the first delay.\n{code}")
    model.answer = f"To back off, double `delays[1]`:\n```\n{code}\n```"
    answer = brain.recall.ask("How do I back off with the first delay?")
    assert f"`delays[1]`:\n\n```\n{code}\n```\n[7]" in answer.renumbered({1: 7})


@pytest.mark.parametrize(("finish", "notice"), [(None, "broke off"), ("length", "limit on")])
def test_an_answer_that_does_not_reach_its_end_says_so(brain, model, finish, notice):
    model.answer, model.finish = f"{BORN} She trained as a", finish
    answer = brain.recall.ask(TWO_HOPS)
    assert answer.text.startswith(f"{BORN} [1]") and notice in answer.text


def test_a_heading_is_not_cited_and_vouches_for_nothing(brain, model):
    model.answer = f"**Ilse Varnek**\n{BORN}"
    assert brain.recall.ask(TWO_HOPS).text == f"Ilse Varnek\n{BORN} [1]"
    model.answer = f"## The Salt Orchard\n{INVENTED}"
    assert brain.recall.ask(TWO_HOPS).model is None


def test_an_answer_may_be_in_the_language_of_the_question(brain, model):
    model.answer = "Sie ist 1931 in Tartu geboren."
    answer = brain.recall.ask("Wo ist die Ilse Varnek denn geboren, und wann?")
    assert answer.text == f"{model.answer} [1]"


def test_a_model_that_goes_round_is_stopped(brain, model):
    model.answer = "Ilse Varnek was born in Tartu, in the year 1931. " * 9 + DIRECTED
    assert brain.recall.ask(TWO_HOPS).text == f"{model.answer[:48]} [1]"


def test_a_model_that_finds_no_answer_is_believed(brain, model):
    for model.answer in (
        "Your saves do not say.",
        "NO ANSWER",
        "A wife in Oslo is not mentioned in the provided items.",
        "Your library doesn't have anything on a wife in Oslo.",
    ):
        answer = brain.recall.ask("Did Osvald Brenn marry?")
        assert answer.text.startswith("Nothing that you saved") and not answer.sources
    assert len(model.prompts) == 4


def test_a_model_that_fails_leaves_quotations_and_a_remark(brain, model):
    model.fault = (503, {"error": "busy"})
    remarks = []
    answer = brain.recall.ask("Who painted harbours?", remark=remarks.append)
    assert "He painted harbours.” [1]" in answer.text
    assert "is busy" in remarks[-1]


def test_it_is_given_whole_articles_notes_dates_and_the_conversation(brain, model):
    text = "\n".join(f"Lighthouse fact number {n} concerns the lens." for n in range(150))
    saved = datetime(2024, 3, 10, 12, tzinfo=UTC)
    articles.shelve(brain, "Lights", saved, note="Try this at the pier", text=f"{text}\n</item>")
    model.answer = f"{BORN} {INVENTED}"
    first = brain.recall.ask(TWO_HOPS)
    model.answer = "You meant to try this at the pier."
    answer = brain.recall.ask("What concerns the lighthouse lens?", history=[first])
    prompt, said, asked = (message["content"] for message in model.requests[-1]["messages"])
    assert prompt.endswith(f"</item>\n\n{TWO_HOPS}") and asked.endswith("lighthouse lens?")
    assert said == f"{BORN} {INVENTED} [not in your saves]"
    assert text in prompt and "saved 2024-03-10" in prompt
    assert prompt.count("</item>") == prompt.count("<item>")
    assert answer.citations[0].passage == "Try this at the pier"


@pytest.mark.parametrize("context", [1024, 4096])
def test_long_and_many_items_fit_the_context_with_what_is_asked(brain, model, context):
    model.context_length = context
    filler = "\n".join(f"On day {n} the weather was wet and grey." for n in range(400))
    for number in range(20):
        shelve(brain, f"Log {number}", f"{filler}\nThe keeper of log {number} fed a puffin.")
    brain.process(model=False)
    for question in ("summarise today", "Who fed a puffin?"):
        brain.recall.ask(question)
    assert len(model.prompts) == 2 and "fed a puffin." in model.prompts[1]


def test_a_plan_searches_opens_and_chooses(brain, model):
    steps = [
        {"action": "search", "query": "drought film"},
        {"action": "open", "items": [FILM]},
        {"action": "related", "items": [FILM]},
        {"action": "answer", "items": [DIRECTOR, "Z", FILM]},
    ]
    plan(model, *steps, then=BORN)
    head, doing = brain.timeline.head(), []
    answer = brain.recall.ask("Whence came that cineaste?", progress=doing.append)
    assert (answer.text, read_by(model)) == (f"{BORN} [1]", [DIRECTOR, FILM])
    assert "lost money" in model.prompts[2]
    assert doing[1:3] == ["Searching for “drought film”", f"Opening “{FILM}”"]
    assert [e.kind for _, e in brain.timeline.after(head)] == [kinds.QUESTION, kinds.ANSWER]


def test_a_plan_may_name_an_item_by_its_whole_line(brain, model):
    plan(model, {"action": "answer", "items": ["B. Its title", "A film"]}, then=BORN)
    brain.recall.ask("Compare what I saved today")
    assert len(read_by(model)) == 1


def test_a_plan_may_go_back_to_what_an_earlier_answer_cited_by_its_title(brain, model):
    history = []
    for question, written in (
        ("Why do tides lag the moon?", "The ocean is too shallow."),
        ("Who painted harbours?", "He painted harbours."),
    ):
        plan(model, "", then=written)
        history.append(brain.recall.ask(question, history=history))
    model.answer = {"action": "answer", "items": [TIDES]}
    brain.recall.ask("Who directed a film, and what was that thing before?", history=history)
    assert read_by(model)[0] == TIDES


def test_the_model_is_told_what_a_number_may_mean_in_a_mail(brain, model):
    by_title = {item.title: item for item in brain.items()}
    listed = [by_title[title] for title in (CAR, TIDES, FILM)]
    plan(model, {"action": "answer", "items": [TIDES]}, then="The ocean is too shallow.")
    brain.recall.ask("Would 2 interest a sailor in 3.5 years?", context_items=listed)
    assert read_by(model)[0] == TIDES
    assert re.findall(r"If (\d) means an item, it is “(.+?)”", model.prompts[-1]) == [("2", TIDES)]


@pytest.mark.parametrize(
    "question", ["explain the second one", "what about number 2?", "is it still open?"]
)
def test_no_rule_answers_what_is_asked_of_the_models_own_list(brain, model, question):
    plan(model, {"action": "answer", "items": [DIRECTOR]}, then=f"- {BORN}\n- She was a surveyor.")
    first = brain.recall.ask("Where was Ilse Varnek born?")
    assert brain.recall.ask(question, history=[first]).model and DIRECTOR in read_by(model)


def test_a_second_question_is_no_part_of_a_subject(brain, model):
    plan(model, "", then="The ocean is too shallow.")
    assert brain.recall.ask("What did I save about tides and why do they lag?").model


def test_a_number_means_a_source_of_the_models_answer_and_not_a_near_miss(brain, model):
    steps = {"action": "search", "query": "tides"}, {"action": "answer", "items": [TIDES]}
    plan(model, *steps, then="The ocean is too shallow.")
    first = brain.recall.ask("Did Osvald Brenn marry?")
    plan(model, "", then="The ocean is too shallow.")
    brain.recall.ask("explain the first one more simply", history=[first])
    assert read_by(model) == [TIDES]


def test_a_follow_up_needs_no_plan_and_starts_as_the_last_prompt_did(brain, model):
    plan(model, {"action": "answer", "items": [DIRECTOR]}, then=BORN)
    first = brain.recall.ask("Where was Ilse Varnek born?")
    items = model.prompts[-1].partition("Today is")[0]
    model.requests.clear()
    plan(model, "", then="She trained as a surveyor.")
    assert brain.recall.ask("What did she train as?", history=[first]).model
    (request,) = model.requests
    assert DIRECTOR in items and request["messages"][0]["content"].startswith(items)


def test_a_follow_up_that_its_items_cannot_answer_is_planned_after_all(brain, model):
    plan(model, {"action": "answer", "items": [DIRECTOR]}, then=BORN)
    first = brain.recall.ask("Where was Ilse Varnek born?")
    steps = {"action": "search", "query": "drought"}, {"action": "answer", "items": [FILM]}
    plan(model, *steps, then="")
    planning, lost = model.answer, "The Salt Orchard lost money."
    model.answer = lambda prompt: (
        planning(prompt) or (lost if read_by(model) == [FILM] else "Your saves do not say.")
    )
    assert brain.recall.ask("Did she lose money?", history=[first]).text == f"{lost} [1]"


def test_a_follow_up_reads_the_item_that_the_last_one_leads_to(brain, model):
    plan(model, {"action": "answer", "items": [FILM]}, then="The Salt Orchard lost money.")
    first = brain.recall.ask("Who directed The Salt Orchard?")
    plan(model, "", then=BORN)
    brain.recall.ask("Where was she born?", history=[first])
    assert DIRECTOR in read_by(model)


def test_a_plan_may_name_an_item_by_its_line_without_its_letter(brain, model):
    line = f"{FILM} (films.example, saved 2024-03-10) A film."
    plan(model, {"action": "answer", "items": [line]}, then=DIRECTED)
    brain.recall.ask("Compare what I saved today")
    assert read_by(model) == [FILM]


def test_code_that_is_asked_for_is_quoted_and_not_written_anew(brain, model):
    articles.shelve(
        brain, "Tarn valves", text="The Tarn valve opens so:\ntarn --open 3", shape="pc"
    )
    model.answer = "The Tarn valve opens so."
    first = brain.recall.ask("How does the Tarn valve open?")
    answer = brain.recall.ask("Show me the code", history=[first])
    assert "```\ntarn --open 3\n```" in answer.text and len(model.requests) == 1


def test_an_item_s_heading_that_is_copied_out_is_not_shown(brain, model):
    model.answer = lambda prompt: re.search(r"<item>\n(?:.+\n)+", prompt)[0] + BORN
    assert brain.recall.ask(TWO_HOPS).text == f"{BORN} [1]"


def test_a_plan_may_take_part_of_a_list_or_leave_it_whole(brain, model):
    plan(model, {"action": "answer", "items": [DIRECTOR, FILM]}, then=f"{BORN} {DIRECTED}")
    part = brain.recall.ask("Compare what I saved today")
    assert titles(part.sources) == read_by(model) == [DIRECTOR, FILM]
    brain.recall.ask("explain the second one more simply", history=[part])
    assert f"Number 2 is “{FILM}”" in model.prompts[-1]
    plan(model, {"action": "answer", "items": [*"ABCDEFG"]}, then=BORN)
    whole = brain.recall.ask("Summarise today")
    assert whole.model and len(whole.sources) == len(read_by(model)) == 7


@pytest.mark.parametrize(
    "fields",
    [
        {"since": "2020-01-01", "until": "2020-12-31"},
        {"since": "2020", "until": "2020", "topic": "...", "author": "None"},
        {"since": "2020-01-01T00:00:00Z", "until": "2020-12"},
    ],
)
def test_a_plan_filters_by_time_and_the_answer_says_so(brain, model, fields):
    shelve(brain, "Old tides", "Spring tides are the highest.", datetime(2020, 5, 5, tzinfo=UTC))
    brain.process(model=False)
    search = {"action": "filter", "query": "tides", **fields}
    plan(
        model,
        search,
        {"action": "answer", "items": ["Old tides"]},
        then="Spring tides are highest.",
    )
    answer = brain.recall.ask("What struck me in the plague era?")
    assert TIDES not in model.prompts[1] and titles(answer.sources) == ["Old tides"]
    assert re.match(r"From what you saved from 1 Jan\w* 2020 to 31 Dec\w* 2020:\n\n", answer.text)


@pytest.mark.parametrize(
    "step",
    [
        "I would search for it.",
        {"summary": "A film."},
        {"action": "delete", "items": [FILM]},
        {"action": "answer", "items": ["Q", 7, None]},
        {"action": "search", "query": ["x"], "since": "last spring"},
        {"action": "search", "until": "9999-12-31", "topic": "none such"},
    ],
)
def test_without_a_usable_plan_the_question_is_searched_as_it_stands(brain, model, step):
    plan(model, step, then=BORN)
    assert brain.recall.ask(TWO_HOPS).text == f"{BORN} [1]"
    assert {FILM, DIRECTOR} <= set(read_by(model))


def test_a_plan_has_an_end_and_a_small_model_is_asked_for_none(brain, model):
    model.parameters = 4 * 10**9
    brain.recall.ask(TWO_HOPS)
    assert len(model.requests) == 1
    plan(model, *({"action": "search", "query": f"oil {n}"} for n in range(9)), then=BORN)
    del brain.recall._model
    assert brain.recall.ask(TWO_HOPS).model
    assert len(model.requests) == 1 + MOST_STEPS + 1 and CAR in read_by(model)
    assert model.requests[-2]["format"]["properties"]["action"]["enum"] == ["answer"]


def test_one_item_that_surely_answers_needs_no_plan(brain, model):
    plan(model, "", then="Change the engine oil every year.")
    assert brain.recall.ask("When is it time to change the engine oil?").model
    assert len(model.requests) == 1 and read_by(model) == [CAR]


@pytest.mark.parametrize("leaves_by", ["a cloud model", "mail or MCP"])
def test_no_step_and_no_earlier_turn_gives_a_private_item_away(home, model, leaves_by):
    model.name = "fake:70b-cloud" if leaves_by == "a cloud model" else model.name
    with home.open() as brain:
        ids = shelve_all(brain)
    with home.configure(model=model.settings().model_dump(exclude_none=True)).open() as brain:
        reader = Reader(brain, public=leaves_by == "mail or MCP")
        plan(model, "", then=BORN)
        history = [reader.ask(TWO_HOPS)]
        history.append(reader.ask("Is the password: zorb-4821-Xk9 about tides?", history=history))
        assert DIRECTOR in titles(history[0].sources)
        mark_private(brain.library, brain.library.get(ids[DIRECTOR]))
        model.requests.clear()
        steps = [
            {"action": "search", "query": "born trained camera"},
            {"action": "search", "since": "2000-01-01"},
            {"action": "related", "items": [FILM]},
            {"action": "answer", "items": [*"ABCDEFGH"]},
        ]
        plan(model, *steps, then="The Salt Orchard lost money.")
        answer = reader.ask("What else is about a film or a painter?", history=history)
    assert answer.model and len(model.requests) == 5
    assert not re.search("Tartu|surveyor|quiet life|Private note|zorb", json.dumps(model.requests))


def test_forgetting_reaches_every_turn_that_the_model_wrote_after_seeing_an_item(brain, model):
    def erase(title):
        (item,) = (item for item in brain.items() if item.title == title)
        forget.forget(brain, forget.plan_for(brain, item.id))

    reader, history = Reader(brain), []
    for question, model.answer in (
        ("Why do tides lag the moon?", "The ocean is too shallow."),
        (TWO_HOPS, BORN),
        ("When is it time to change the engine oil?", "Change the engine oil every year."),
    ):
        history.append(reader.ask(question, history=history))
    assert [len(chat.answers) for chat in reader.chats(9, 0)] == [3]
    erase(DIRECTOR)
    assert [chat.answers for chat in reader.chats(9, 0)] == [(history[0].id,)]
    model.answer = lambda prompt: erase(PAINTER) or "He painted harbours."
    reader.ask("Who painted harbours?")
    left = [entry.text() for entry in brain.timeline.entries(kinds.QUESTION) if not entry.erased]
    assert left == ["Why do tides lag the moon?"]


def test_a_real_model_takes_the_schema_of_a_step_and_adds_no_unmarked_number(home):
    with home.open() as brain:
        shelve(brain, PAINTER)
        brain.process()
    with tiny_ollama() as host:
        settings = {"provider": "ollama", "host": host, "name": TINY_MODEL, "context_tokens": 2048}
        with home.configure(model=settings).open() as brain:
            remarks = []
            answer = brain.recall.ask("When was Osvald Brenn born?", remark=remarks.append)
            model = connect(brain.config.model)
            step = model.complete_once('Write {"action": "answer"}', step_schema(), 300)
    assert model.is_small and step["action"] in ("search", "filter", "open", "related", "answer")
    assert not any("model cannot" in remark for remark in remarks)
    assert titles(answer.sources) == [PAINTER]
    vouched = " ".join(text for text, _ in answer.stretches())
    for sentence in answer.unsupported:
        vouched = vouched.replace(sentence, "")
    assert set(re.findall(r"\d{3,}", vouched)) <= {"1902", str(datetime.now(UTC).year)}


def lookup(**fields):
    blank = dict.fromkeys(("kind", "source", "since", "until", "period_of", "order"), "")
    blank |= {"states": [], "about": [], "not_about": [], "limit": 0, "max_minutes": 0}
    return {"wants": "list"} | blank | fields


def test_a_plan_may_leave_a_question_on_the_library_to_code(brain, model):
    plan(model, {"action": "library"}, lookup(wants="count"), then="You saved 2 items.")
    answer = brain.recall.ask("Has my hoard grown to an embarrassing size?")
    assert (answer.text, answer.model) == (f"You saved {len(brain.items())} items in all.", None)


def test_a_large_model_reads_a_follow_up_on_the_library_from_the_questions_alone(brain, model):
    plan(model, lookup(wants="count", about=["tides"], states=["starred"]), then="")
    first = brain.recall.ask("What did I save about tides?")
    assert not model.requests
    second = brain.recall.ask("how many have I starred?", history=[first])
    assert second.text.startswith("You have no starred items about “tides”.")
    (prompt,) = model.prompts
    assert '"about": ["tides"]' in prompt and TIDES not in prompt
    forget.forget(brain, forget.plan_for(brain, first.question_id))
    assert not brain.recall.answer(second.id)


@pytest.mark.parametrize(
    "answer", ["no JSON", {"wants": "count"}, lookup(since="May"), lookup(states=["lost"])]
)
def test_the_rules_reading_stands_if_the_model_gives_no_lookup(brain, model, answer):
    plan(model, answer, then="")
    first = brain.recall.ask("What did I save about tides?")
    second = brain.recall.ask("how many of those are unread?", history=[first])
    assert second.text.startswith("You have 1 unread item about “tides”.")


def test_a_lookup_at_the_calendar_s_ends_has_no_period(brain, model):
    ends = lookup(wants="count", since="0001-01-01", until="9999-12-31", max_minutes=10**30)
    plan(model, {"action": "library"}, ends, then="")
    answer = brain.recall.ask("Has my hoard grown to an embarrassing size?")
    assert answer.text.endswith("items of at most 10000 minutes.")


def test_words_that_were_no_subject_are_looked_for_in_the_texts(brain, model):
    plan(model, lookup(wants="other"), "", then="")
    answer = brain.recall.ask("what do I have about Zorblat's formative hometown")
    assert "lookup" in model.prompts[0] and "inquiry" not in answer.listing


def test_a_private_question_is_not_sent_to_be_read(brain, model):
    plan(model, lookup(), then="")
    answer = brain.recall.ask('What did I save about "wifi password: hunter2zz"?')
    assert "inquiry" in answer.listing and not model.requests


def test_a_sentence_that_sums_up_two_is_cited_at_both(brain, model):
    plan(model, "", then="Ilse Varnek was born in Tartu and trained as a surveyor.")
    (mark,) = brain.recall.ask(TWO_HOPS).marks
    assert mark.passage.startswith("Ilse Varnek was born") and mark.passage.endswith("surveyor.")
