"""Questions that lean on the answer before, with no model."""

from datetime import date

import pytest

from brainmail.actions.forget import forget, plan_for
from brainmail.recall.answers.evidence import NOTHING_FITS
from brainmail.recall.answers.intent import (
    asks_beyond_the_gist,
    asks_for_a_fact,
    asks_for_code,
    focus_of,
    seeks_a_passage,
)
from brainmail.recall.answers.phrasing import parse_inquiry
from brainmail.recall.answers.quoting import NOT_FOUND
from brainmail.recall.answers.references import (
    asked_again,
    has_loose_pronoun,
    in_full,
    only_points,
    other_item_in,
    recollection_in,
    with_author,
    without_acknowledgement,
    without_remark,
)
from brainmail.recall.answers.stretches import CutText
from brainmail.text import shape as shapes
from tests.support.articles import shelve
from tests.support.shelf import titles, with_reranker

FILLER = " ".join(f"Row {n} of the plot has beans, leeks and a few weeds." for n in range(30))
PUMP = "The Tarn pump"
ARTICLES = {
    PUMP: f"The Tarn pump lifts water from a well. {FILLER} The main downside is its noise. "
    f"It has seven valves, so that any three may fail. {FILLER} It was designed by Edda Voss.",
    "Cold frames": "A cold frame shelters seedlings. One downside is rot. Open it at seven.",
    "Rain barrels": "A rain barrel stores water from the roof.",
}


def conversation(brain):
    for title, text in ARTICLES.items():
        site = "sky" if title == "Rain barrels" else "okafor"
        url = f"https://{site}.example/{title.split()[-1]}"
        shelve(brain, title, url=url, text=text, summary=text.partition(". ")[0] + ".")
    history = []

    def ask(question):
        history.append(brain.recall.ask(question, history=history))
        return history[-1]

    return ask


@pytest.fixture
def ask(brain):
    return conversation(brain)


@pytest.mark.parametrize(
    "question",
    [
        "Remind me what Ada Okafor said about the Tarn pump",
        "find that post about the tarn pump",
        "tl;dr of the pump one",
    ],
)
def test_a_question_that_only_names_an_item_gets_its_gist(ask, question):
    assert ask(question).text == "The Tarn pump lifts water from a well. [1]"


def test_a_short_question_keeps_to_the_item_and_a_new_subject_leaves_it(ask):
    ask("Tell me about the Tarn pump")
    downsides = ask("any downsides?")
    assert "its noise" in downsides.text and titles(downsides.sources) == [PUMP]
    assert "any three may fail" in ask("why seven?").text
    assert titles(ask("What shelters seedlings?").sources) == ["Cold frames"]


def test_a_refusal_keeps_the_item_and_the_lists_numbers(ask):
    listed = titles(ask("What did I save today?").sources)
    ask("the pump one")
    refusal = ask("does it run on Windows?")
    assert refusal.text.startswith(NOTHING_FITS) and titles(refusal.nearest) == [PUMP]
    assert ask("got a link?").text == f"{PUMP}: https://okafor.example/pump [1]"
    assert titles(ask("the third one").sources) == listed[2:]


def test_several_details_and_the_authors_other_posts(ask):
    ask("Tell me about the Tarn pump")
    assert "from okafor.example; 3 minutes to read." in ask("who wrote it and how long is it?").text
    assert sorted(titles(ask("what else did she write?").sources)) == ["Cold frames", PUMP]


def test_the_like_of_an_item_is_what_is_related_to_it(ask, brain):
    shelve(brain, "A second pump", text=ARTICLES[PUMP].replace("Tarn", "Brindle"))
    ask("Tell me about the Tarn pump")
    alike = ask("is there anything similar?")
    assert alike.text.startswith(f"Closest to “{PUMP}”:")
    assert titles(alike.sources) == ["A second pump"]


def test_the_reranker_answers_a_question_that_has_only_a_pronoun(home):
    with with_reranker(home).open() as brain:
        ask = conversation(brain)
        ask("Tell me about the Tarn pump")
        designer = ask("who designed it?")
        assert "Edda Voss" in designer.text and titles(designer.sources) == [PUMP]
        assert not ask("what does it cost?").sources


def test_the_code_that_is_shown_is_the_next_with_its_lead_in():
    text = CutText("Install it:\nmake\nThen run it:\n./pump --on\nThat is all.", "pcpcp")
    assert text.code_following(0, 50).text == "Install it:\nmake"
    assert text.code_following(text.text.index("Then"), 50).text == "Then run it:\n./pump --on"
    assert text.code_following(text.text.index("That"), 50) is None
    assert asks_for_code("can you quote the SQL?") and not asks_for_code("What is SQL?")


@pytest.mark.parametrize(
    ("question", "earlier", "meant"),
    [
        ("and 1.21?", "What is new in Go 1.23?", "What is new in Go 1.21?"),
        ("what about Brindle?", "How loud is Tarn?", "How loud is Brindle?"),
        ("what about Brindle?", "Does Tarn run on Linux?", ""),
        ("and brindl?", "how loud is tarnix?", "how loud is brindl?"),
        ("and brindl?", "what is write amplification?", "what is brindl?"),
        ("and brindl?", "what is the default port?", ""),
        ("and 1.21?", "How loud is Tarn?", ""),
        ("and water?", "How loud is Tarn?", ""),
        ("and why?", "How loud is Tarn?", ""),
    ],
)
def test_a_name_or_number_alone_asks_the_last_question_again(question, earlier, meant):
    assert asked_again(question, earlier) == meant


def test_a_name_alone_is_defined_if_the_last_one_was(brain, ask):
    shelve(brain, "Two pumps", text=f"Brindl is a pump for sand. {FILLER} Quorl clogs brindl.")
    shelve(brain, "Filters", text=f"Quorl is a kind of silt. {FILLER}")
    assert "pump for sand" in ask("what is brindl?").text
    answer = ask("and quorl?").text
    assert answer.startswith("I took that as “what is quorl?”") and "kind of silt" in answer


def test_a_name_alone_that_fits_no_place_in_the_last_question_is_owned_up_to(ask):
    assert "seven valves" in ask("how many valves has the pump?").text
    assert ask("and Voss?").text.startswith("I looked only for “Voss”.")


@pytest.mark.parametrize(
    ("text", "is_a_question"),
    [
        ("just the ones about macOS", True),
        ("the erasure coding one", True),
        ("open the last one", True),
        ("give me an example", True),
        ("other V8 posts from this autumn", True),
        ("the one on bees is done", False),
        ("delete the bees one", False),
        ("other papers to read tomorrow", False),
        ("fix the script", False),
    ],
)
def test_what_is_a_question_after_an_answer_though_it_has_no_mark(text, is_a_question):
    assert only_points(text) == is_a_question


@pytest.mark.parametrize("question", ["anything similar?", "show me the code"])
def test_after_a_list_the_item_is_asked_for(ask, question):
    assert len(ask("What did I save?").sources) == len(ARTICLES)
    assert ask(question).text.startswith("Which one?")


def test_an_answer_that_took_its_site_from_an_item_is_forgotten_with_it(brain):
    item = shelve(brain, "Rain barrels", url="https://quuxley.example/barrels")
    answer = brain.recall.ask("what did I save from that site last year?", context_items=[item])
    assert "quuxley" in answer.text
    forget(brain, plan_for(brain, item.id))
    assert brain.recall.answer(answer.id) is None


def test_it_does_not_become_another_item_that_has_the_words(ask):
    ask("What does the Tarn pump do?")
    answer = ask("Does it shelter cold seedlings from rot?")
    assert "Cold frames" not in titles(answer.sources) and titles(answer.nearest) == [PUMP]
    answer = ask("Does it take a cold frame to shelter seedlings?")
    assert titles(answer.sources) == ["Cold frames"]


@pytest.mark.parametrize(
    "lead",
    ["Different topic:", "Switching to gardening:", "OK, new question -", "Changing the subject,"],
)
def test_a_change_of_subject_is_no_part_of_the_question(ask, lead):
    ask("What does the Tarn pump do?")
    assert ask(f"{lead} what stores water from the roof?").text == (
        "“A rain barrel stores water from the roof.” [1]"
    )


def test_a_key_may_be_what_is_asked_for():
    assert focus_of("what are the key points?") == ""
    assert "cache key" in focus_of("what does it use as the cache key?")


@pytest.mark.parametrize(
    ("question", "last", "meant"),
    [
        ("why?", "Did they drop the valve?", "why did they drop the valve?"),
        ("OK, why not?", "Should I oil it?", "why not should I oil it?"),
        ("But why not?", "Should I oil it?", "why not should I oil it?"),
        ("By how much?", "Is the Tarn pump louder?", "how much is the Tarn pump louder?"),
        ("When?", "Who designed it?", "When designed it?"),
        ("With what?", "How did she seal it?", "With what did she seal it?"),
        ("Why that one?", "Which valve is used?", "Why that valve is used?"),
        ("why seven?", "Who designed it?", "why seven?"),
        ("why?", "Tell me more", "why?"),
    ],
)
def test_a_question_word_alone_takes_the_rest_from_the_last_question(question, last, meant):
    assert in_full(without_acknowledgement(question), last) == meant


KILN = """Edda Voss has made pots at the old mill for twenty years. The river runs under the floor,
and the shelves along the north wall hold a winter's worth of bowls, jugs and plates, all waiting.
She gave up the gas kiln because the bottles froze in winter. Twice a whole load was lost halfway
through the night, and the shop had nothing to sell at the spring fair. These days she uses wood.
The clay comes from a pit behind the church. It is dug in autumn, left out for the frost, and then
sieved twice to get rid of roots and flints. What is left is grey, sticky and very forgiving.
The chimney was put up by Tomas Reel, a mason from the next village. It stands clear of the roof
and draws so well that the damper stays half shut for most of a firing, even on a still day.
Her favourite glaze is a pale celadon. It pools in the marks that her fingers leave, and turns
almost blue where the ash has fallen on it. No two pots come out of the fire looking the same.
Unpacking is the best part of the month. The door comes down brick by brick, the neighbours bring
cake, and each piece is tapped to hear whether it rings. Cracked ones go to mend the lane.
If you have questions, you can email her at edda@mill.example. The shop opens on Saturdays."""


@pytest.fixture
def ask_of_kiln(home):
    with with_reranker(home).open() as brain:
        shelve(
            brain,
            "Firing at the mill",
            text=" ".join(KILN.split()),
            summary="Edda Voss fires with wood.",
        )
        brain.add("The ladder is behind the shed")
        ask = conversation(brain)
        assert "gave up" in ask("Did Edda Voss give up the gas kiln?").text
        yield ask


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("why?", "bottles froze"),
        ("What does she use instead?", "uses wood"),
        ("Who built it?", "Tomas Reel"),
        ("How do I contact her?", "edda@mill.example"),
        ("What's her favourite glaze?", "celadon"),
        ("Where is the ladder?", "behind the shed"),
    ],
)
def test_a_follow_up_need_not_have_the_articles_words(ask_of_kiln, question, fact):
    answer = ask_of_kiln(question)
    assert fact in answer.text and len(answer.sources) == 1


@pytest.mark.parametrize("question", ["How much did it cost?", "Does it run on Windows?"])
def test_a_follow_up_that_the_article_does_not_answer_is_declined(ask_of_kiln, question):
    answer = ask_of_kiln(question)
    assert answer.text.startswith((NOTHING_FITS, NOT_FOUND)) and not answer.sources
    assert titles(answer.nearest) == ["Firing at the mill"]


def test_an_answer_from_another_article_says_that_it_left_the_one_under_discussion(ask):
    ask("What does the Tarn pump do?")
    assert ask("What stores rain water?").text.startswith(
        "I could not find that in what we were discussing. This is from “Rain barrels”:"
    )


@pytest.mark.parametrize("opening", ["Tell me about the Tarn pump", "Who designed the Tarn pump?"])
@pytest.mark.parametrize(
    ("question", "is_of_the_save"),
    [
        ("Who came up with it?", False),
        ("When is it due?", False),
        ("How long did they keep it?", False),
        ("Who is it by?", True),
        ("How long is it?", True),
        ("When did I save it?", True),
    ],
)
def test_a_saves_details_answer_only_a_question_on_the_save(ask, opening, question, is_of_the_save):
    ask(opening)
    assert ask(question).text.startswith(f"{PUMP}: ") == is_of_the_save


def test_that_points_back_after_a_negative():
    assert has_loose_pronoun("Doesn't that wear the valves out?")


def test_when_asks_of_the_last_fact_and_otherwise_of_the_save(ask):
    ask("Who designed the Tarn pump?")
    assert "saved on" not in ask("When?").text
    ask("Tell me about the Tarn pump")
    assert "saved on" in ask("When?").text


@pytest.mark.parametrize("question", ["What is she doing?", "Can it do both?", "What if it does?"])
def test_a_question_of_small_words_alone_may_still_want_a_fact(question):
    assert asks_for_a_fact(question) and not asks_for_a_fact("what is it about?")


def test_a_word_for_handling_an_item_may_be_part_of_the_question():
    assert seeks_a_passage("Where do I find the valve?") and not seeks_a_passage("find the valve")
    assert "one-way" in focus_of("is it a one-way valve?")


@pytest.mark.parametrize("question", ["Where was he before?", "What's her favourite talk?"])
def test_a_question_on_someone_else_is_not_on_the_library(question):
    assert parse_inquiry(question, date(2026, 3, 1), lambda name, value: False) is None


@pytest.mark.parametrize("question", ["what's 2 about?", "whats 2 about"])
def test_a_number_after_a_contraction_is_the_lists(ask, question):
    listed = titles(ask("What did I save today?").sources)
    assert titles(ask(question).sources) == listed[1:2]


def test_a_summary_is_not_passed_off_as_the_answer_to_what_was_done(ask):
    ask("Tell me about the Tarn pump")
    assert ask("What did they do about it?").text.startswith(NOT_FOUND)
    assert NOT_FOUND not in ask("What is it about?").text


@pytest.mark.parametrize("question", ["what was that thought I had about", "what was my idea on"])
def test_ones_own_thought_is_found_among_the_articles(brain, ask, question):
    thought = brain.add("maybe the pump could run off a windmill")
    brain.process()
    assert [item.id for item in ask(f"{question} the pump?").sources] == [thought.id]


def test_that_before_a_description_is_no_pronoun():
    assert not has_loose_pronoun("what was that command for converting pictures?")
    assert has_loose_pronoun("what was that used for?")


def test_a_list_can_be_corrected_and_its_period_dropped(ask):
    assert not ask("What did I save about the pump last year?").sources
    assert titles(ask("any time at all then").sources) == [PUMP]
    assert titles(ask("no, the one about seedlings").sources) == ["Cold frames"]


def test_a_sites_name_narrows_a_subject(ask):
    assert titles(ask("What okafor posts did I save about water?").sources) == [PUMP]


def test_a_long_thought_is_listed_whole(brain, ask):
    brain.add(f"Only the edge should retry, {'and no layer under it, ' * 5}within ten percent")
    brain.process()
    assert "within ten percent" in ask("what was my thought about the edge?").text


def test_a_possessive_after_a_name_points_at_no_earlier_answer():
    assert not has_loose_pronoun("Why did Okafor sell her pump?")
    assert has_loose_pronoun("Does Okafor like it?")


def test_a_summary_is_not_passed_off_as_a_reason():
    assert asks_beyond_the_gist("the spinlock one, why are they harmful?")
    assert not asks_beyond_the_gist("what does the spinlock one say?")


@pytest.mark.parametrize(
    "correction",
    [
        "no, not the pump. the one about seedlings",
        "Not that. It was about sheltering seedlings, I think",
        "wrong post - I meant the cold frame one",
    ],
)
def test_an_item_that_is_turned_down_gives_way_to_the_one_described(ask, correction):
    assert titles(ask("What is the main downside of the Tarn pump?").citations) == [PUMP]
    answer = ask(correction)
    assert answer.text.startswith("Then you may mean “Cold frames”.")
    assert titles(answer.citations) == ["Cold frames"] and only_points(correction)


@pytest.mark.parametrize(
    "text", ["no, why seven?", "not sure. Buy the bees one", "the one on bees"]
)
def test_other_words_turn_no_item_down(text):
    assert not other_item_in(text)


def test_his_posts_are_those_of_the_one_under_discussion_or_of_nobody(ask):
    assert ask("How many of his posts have I saved?").text.startswith("I cannot tell whom “his”")
    ask("Who designed the Tarn pump?")
    assert ask("How many of his posts have I saved?").text.startswith("You saved 2 posts from")


def test_a_quote_does_not_end_on_the_writers_own_question():
    text = CutText("Pumps wear. Why oil them? Oil keeps the rust off. It is cheap. Go on.")
    assert text.starting_at(0, 5).completed(50).text.endswith("the rust off.")


def test_a_correction_may_bring_a_question_of_its_own(ask):
    ask("What is the main downside of the Tarn pump?")
    correction = "no, the rain barrel one. where does the water come from?"
    assert "from the roof" in ask(correction).text and only_points(correction)
    assert only_points("forget it. how many posts have I saved?") and not only_points("forget it")


def test_an_item_that_was_chosen_stays_under_discussion_though_it_had_no_answer(ask):
    listed = titles(ask("list my posts").citations)
    chosen = f"the {('first', 'second', 'third')[listed.index(PUMP)]} one"
    assert not ask(f"it's {chosen}. what colour is the handle?").citations
    assert "Edda Voss" in ask("who designed it?").text


@pytest.mark.parametrize("remark", ["ugh.", "Yeah, that post.", "Right one!"])
def test_a_remark_before_a_question_is_no_part_of_it(ask, remark):
    ask("What is the main downside of the Tarn pump?")
    assert "Edda Voss" in ask(f"{remark} Who designed it?").text
    assert without_remark(f"{remark} Who?") == "Who?"
    assert without_remark("The pump leaks. Why?") == "The pump leaks. Why?"


@pytest.mark.parametrize(
    "question, meant",
    [
        ("What else do I have from them on locks?", "What else do I have from Okafor on locks?"),
        ("Any posts by them?", "Any posts from Okafor?"),
        ("What can I learn from them?", "What can I learn from them?"),
    ],
)
def test_an_author_may_be_called_them(question, meant):
    assert with_author(question, "Okafor") == meant


@pytest.mark.parametrize(
    "question",
    [
        "I vaguely remember some blog post on lifting well water. Any downsides?",
        "I read something about the Tarn pump, what is the downside of that?",
        "What about the Tarn pump, what is its downside?",
    ],
)
def test_what_is_remembered_finds_the_item_and_the_question_the_passage(ask, question):
    ask("Tell me about cold frames")
    answer = ask(question)
    assert titles(answer.sources) == [PUMP] and "its noise" in answer.text


def test_what_is_remembered_may_be_asked_about_as_a_save(ask):
    answer = ask("I remember a post on rain barrels. When did I save it?")
    assert answer.text.startswith("Rain barrels: saved on")


def test_ones_own_trouble_is_no_recollection():
    assert not recollection_in("There is a leak in my pump. How do I find it?")


def test_a_recollection_of_what_was_never_saved_is_declined(ask):
    assert ask("I read something on glaciers. Why do they move?").text.startswith(NOTHING_FITS)


def test_the_like_may_be_narrowed_to_a_subject(ask):
    ask("Tell me about the Tarn pump")
    answer = ask("Is there anything similar for Haskell?")
    assert not answer.sources and answer.text.endswith("among those that mention “Haskell”.")


def test_after_several_nearest_items_it_is_the_first(brain, ask):
    for title in ("Ferry fares", "Ferry routes"):
        shelve(brain, title, text="The island ferry leaves the harbour.")
    first, _ = ask("Which year did the island ferry leave the harbour?").nearest
    assert titles(ask("When did I save it?").sources) == [first.title]


def test_a_summary_is_not_passed_off_as_why_they_gave_up():
    assert asks_beyond_the_gist("Why did they give up?")


def test_the_new_one_is_in_the_item_under_discussion(ask):
    ask("What does the Tarn pump lift?")
    answer = ask("Is the new one prone to rot?")
    assert titles([*answer.sources, *answer.nearest]) == [PUMP]


def test_a_follow_up_goes_back_to_an_earlier_item_that_it_names(ask):
    ask("What does a cold frame shelter?")
    ask("What does the Tarn pump lift?")
    answer = ask("When does he open the cold frame?")
    assert titles(answer.sources) == ["Cold frames"] and "at seven" in answer.text


def test_it_stays_the_last_item_though_an_earlier_one_is_named(ask):
    ask("What does a cold frame shelter?")
    ask("What does the Tarn pump lift?")
    answer = ask("Does it need a cold frame?")
    assert titles([*answer.sources, *answer.nearest]) == [PUMP]


def test_an_example_is_the_code_of_an_item_that_has_some(brain):
    text = "The Tarn valve is set by a script.\nCall it like this:\ntarn --open 3"
    shelve(brain, "Tarn valves", text=text, shape=shapes.PARAGRAPH * 2 + shapes.CODE)
    first = brain.recall.ask("How is the Tarn valve set?")
    answer = brain.recall.ask("Show me an example", history=[first])
    assert answer.text.startswith("“Call it like this:”\n\n```\ntarn --open 3\n```")


@pytest.mark.parametrize(
    ("question", "is_loose"),
    [
        ("what delay and jitter does he recommend?", True),
        ("What is Bitcoin and how does it work?", False),
        ("Who is Okafor and did she sell the pump?", False),
    ],
)
def test_two_nouns_are_no_clause_for_a_pronoun_to_stand_for(question, is_loose):
    assert has_loose_pronoun(question) == is_loose
