"""What is quoted when no model writes the answer."""

import pytest

from brainmail.models.reranker import Reranker, RerankerUnavailable
from brainmail.recall.answers.evidence import NOTHING_FITS
from brainmail.recall.answers.facts import _chosen
from brainmail.recall.answers.finding import Finding
from brainmail.recall.answers.quoting import quotation
from brainmail.recall.answers.stretches import CutText, Stretch
from brainmail.recall.answers.wanted import wanted_by
from brainmail.timeline import kinds
from tests.support.shelf import DIRECTOR, FILM, PAINTER, shelve, shelve_all, titles, with_reranker

FILLER = " ".join(
    f"Shelf {n} of the shed holds jars, string and old seed packets." for n in range(40)
)
IN_DOUBT = "I could not find a clear answer. The closest passage is in “The Marlow potting shed”:"


def test_a_quote_has_the_code_that_its_sentence_announces():
    text = CutText("Setup\nIt is slow. Turn it off like this:\nif on:\n    flags[0] = 0", "1pcc")
    stretch = next(each for each in text.stretches(9) if each.text.endswith(":"))
    assert quotation(stretch.completed(100)) == (
        "“It is slow. Turn it off like this:”\n\n```\nif on:\n    flags[0] = 0\n```"
    )


def test_a_quote_keeps_to_the_section_of_its_answer_and_finishes_its_paragraph():
    text = CutText(
        "Jars go left. Tins go right.\nFrost\nGlass cracks. Lids must be eased. Ease them by half.",
        "p2p",
    )
    quotes = {
        "must be eased": "Frost\nGlass cracks. Lids must be eased. Ease them by half.",
        "right": "Jars go left. Tins go right.",
    }
    for answer, quote in quotes.items():
        (chosen,) = _chosen([Finding(None, Stretch(text, 1, 5), "", 1, answer, margin=2)], 0)
        assert chosen.stretch.text == quote


def test_a_heading_within_a_quote_has_a_line_of_its_own():
    text = CutText("Jars go left.\nTins go right.\nFrost\nGlass cracks.", "pp2p")
    assert quotation(Stretch(text, 0, 4)) == "“Jars go left. Tins go right.\nFrost\nGlass cracks.”"


def test_a_heading_is_not_quoted_without_any_of_its_section():
    text = CutText("Open the tap.\nWait a day.\nDraining\nDo it like this:\ndrain()", "pp2pc")
    assert Stretch(text, 2, 4).without_lead_in() is None
    assert Stretch(text, 0, 4).without_lead_in().text == "Open the tap.\nWait a day."


def test_the_passage_that_answers_is_quoted_and_other_items_are_left_out(brain):
    shelve_all(brain)
    shelve(brain, "The shed", f"{FILLER} The padlock's key hangs behind the barometer. {FILLER}")
    brain.process()
    answer = brain.recall.ask("Where is the key to the shed's padlock?")
    assert "behind the barometer" in answer.text and len(answer.text.split()) <= 150
    assert titles(answer.sources) == ["The shed"]
    assert all(mark.passage in brain.library.text(answer.sources[0]) for mark in answer.marks)


@pytest.mark.parametrize(
    "question, sentence",
    [
        ("What is a cold frame?", "A cold frame (or sun box) is a low box with a glass lid."),
        ("what are cold frames", "Such a low box with a glass lid is called a cold frame."),
        ("What does cold frame mean?", "A cold-frame lets seedlings harden under glass."),
        ("What is a cold frame?", "A cold frame acts as a small greenhouse."),
        ("Thanks! So what is a cold frame?", "A cold frame is a low box with a glass lid."),
        ("OK, and what's a cold frame?", "Cold frames arise when glass is laid on a box."),
    ],
)
def test_the_defining_sentence_leads_the_answer_to_what_a_thing_is(brain, question, sentence):
    uses = "Paint the cold frame. " + " ".join(f"Air cold frame {n} at noon." for n in range(30))
    shelve(brain, "My cold frame", f"{uses} {FILLER} {sentence} {FILLER}")
    brain.process()
    text = brain.recall.ask(question).text
    assert sentence in text.partition("\n\n")[0] and text.count(sentence) == 1


def test_an_abbreviation_is_defined_where_it_is_spelt_out(brain):
    sentence = "Gardeners add up growing degree days (GDD) from March."
    shelve(brain, "GDD tables", f"Look up the GDD of each crop. {FILLER} {sentence} {FILLER}")
    brain.process()
    assert sentence in brain.recall.ask("What is GDD?").text.partition("\n\n")[0]


def test_it_says_so_when_an_article_only_uses_what_was_to_be_defined(brain):
    shelve(brain, "Cloches", f"Air the cloche at noon. {FILLER} The usual height is a foot.")
    brain.process()
    answer = brain.recall.ask("What is a cloche?")
    assert answer.text.startswith("I found no sentence that defines “cloche”.")
    assert "Air the cloche" in answer.text and titles(answer.sources) == ["Cloches"]
    assert brain.recall.ask("What is the usual height?").text.startswith("“")


@pytest.mark.parametrize(
    "opening, is_defined",
    [
        ("We have built a glass cover, codenamed Belljar.", True),
        ("This post is on Belljar, a glass cover for one plant.", True),
        ("If you outgrow Belljar, a cold frame does the job.", False),
        ("The new Belljar cover brings glass to single plants.", False),
    ],
)
def test_a_thing_is_explained_where_it_is_brought_in(brain, opening, is_defined):
    uses = "\n".join(f"Lift Belljar {n} at noon." for n in range(3))
    boast = "Belljar is one of the largest things that we have made."
    shelve(brain, "Announcing Belljar", f"{opening}\n{FILLER}\n{uses}\n{boast}")
    brain.process()
    text = brain.recall.ask("What is Belljar?").text
    assert f"“{opening}" in text and "largest" not in text and "noon" not in text
    assert text.startswith("“") == is_defined


@pytest.mark.parametrize(
    "question, sentence, is_answered",
    [
        ("Who painted the Marlow potting shed?", "It was painted by Edda Voss.", True),
        ("Who painted the Marlow potting shed?", "It was painted in spring.", False),
        ("Who painted the Marlow potting shed?", "It was built by Edda Voss.", False),
        ("How much does the Marlow potting shed weigh?", "It weighs 300 kg.", True),
        ("How much does the Marlow potting shed weigh?", "It was built in 2 days.", False),
        ("How much quicker is the Marlow potting shed to build?", "It builds in 2 days.", True),
    ],
)
def test_an_article_on_the_subject_must_also_have_the_fact(brain, question, sentence, is_answered):
    opening = f"The Marlow potting shed has 4 windows. {sentence}"
    shelve(brain, "The Marlow potting shed", f"{opening} {FILLER}")
    shelve_all(brain)
    answer = brain.recall.ask(question)
    assert (sentence in answer.text) == is_answered == bool(answer.sources)
    assert is_answered or titles(answer.nearest) == ["The Marlow potting shed"]


def test_a_passage_that_just_fails_is_shown_but_not_cited(brain):
    sentence = "The Marlow potting shed needed 3 coats of oil."
    shelve(brain, "The Marlow potting shed", f"{FILLER} {sentence} {FILLER}")
    shelve_all(brain)
    answer = brain.recall.ask("How much did the oil for the Marlow potting shed cost?")
    assert answer.text.startswith(IN_DOUBT)
    assert sentence in answer.text and not answer.sources
    assert titles(brain.recall.answer(answer.id).nearest) == ["The Marlow potting shed"]
    other = brain.recall.ask("How much did the Osmo oil for the Marlow potting shed cost?")
    assert other.text.startswith(NOTHING_FITS) and sentence not in other.text


def test_a_quote_that_is_only_on_the_subject_is_not_passed_off_as_the_answer(home):
    sentence = "The Marlow potting shed needed 3 coats of linseed oil, which dried slowly."
    with with_reranker(home).open() as brain:
        shelve(brain, "The Marlow potting shed", f"{FILLER} {sentence} {FILLER}")
        shelve_all(brain)
        brain.process()
        doubtful = brain.recall.ask("Where is the linseed oil for the Marlow shed sold?")
        assert doubtful.text.startswith(IN_DOUBT) and doubtful.sources
        assert len(doubtful.text.split()) <= 150
        sure = brain.recall.ask("Which oil did the Marlow potting shed need?")
        assert sure.text.startswith("“") and sentence in sure.text


@pytest.mark.parametrize(
    ("odds", "margin", "shelves", "is_sure"),
    [(1, 5, 2, True), (-8, 12, 2, False), (5, -14, 2, False), (1, 5, 16, False)],
)
def test_a_quote_is_sure_if_both_models_agree_and_not_by_chance(odds, margin, shelves, is_sure):
    stretch = Stretch(CutText(" ".join([FILLER] * shelves)), 0, 1)
    assert Finding(None, stretch, "", 5, margin=margin, odds=odds).is_sure == is_sure


def test_a_short_note_need_not_repeat_the_question(brain):
    shelve(brain, "Dentist", "Tuesday at half past three, with Dr Okafor.")
    shelve(brain, "Boiler appointment", "Friday morning.")
    brain.process()
    assert "Tuesday at half past three" in brain.recall.ask("When is my dentist appointment?").text


def test_the_reranker_takes_an_instance_for_the_kind_that_is_asked_for(home):
    with with_reranker(home).open() as brain:
        shelve(brain, "Seed swaps", f"{FILLER} The Orchard Fair was hosted in Iceland. {FILLER}")
        brain.process()
        assert "Iceland" in brain.recall.ask("Which country hosted the Orchard Fair?").text


def test_a_heading_is_not_quoted_by_itself(brain):
    shelve_all(brain)
    item = brain.items()[0]
    text = CutText("Oil the hinge.\nMow the lawn.\nHinges", "pp2")
    found = [Finding(item, Stretch(text, at, at + 1), "", 1) for at in (0, 2)]
    assert [each.stretch.text for each in _chosen(found, 0)] == ["Oil the hinge."]


def test_one_shared_word_does_not_make_an_item_near(brain):
    shelve_all(brain)
    assert brain.recall.ask("How do I paint a ukulele?").text == NOTHING_FITS


def test_a_remark_comes_first_unless_it_says_nothing(brain):
    id = shelve_all(brain)[PAINTER]
    for remark in ("Harbours, interesting!", "His harbours hang in the town hall"):
        brain.timeline.append(kinds.ANNOTATION, {"text": remark}, [id])
    text = brain.recall.ask("Where are Osvald Brenn's harbours?").text
    assert text.startswith("You noted: “His harbours hang in the town hall”")
    assert "interesting" not in text


def test_the_reranker_tells_an_answer_from_a_near_miss(home):
    with with_reranker(home).open() as brain:
        shelve_all(brain)
        assert "1902" in brain.recall.ask("When was Osvald Brenn born?").text
        two_steps = brain.recall.ask("Where was the director of The Salt Orchard born?")
        assert titles(two_steps.sources) == [FILM, DIRECTOR]
        miss = brain.recall.ask("How much did Osvald Brenn charge for a painting?")
        assert miss.text.startswith(NOTHING_FITS) and not miss.sources
        assert f"no answer there:\n• {PAINTER}" in miss.text
        assert titles(brain.recall.ask("the first one", history=[miss]).sources) == [PAINTER]


@pytest.mark.parametrize(("provider", "is_fetched"), [("none", True), ("openai", False)])
def test_the_reranker_is_fetched_only_where_no_model_answers(
    home, monkeypatch, provider, is_fetched
):
    def fail(self):
        raise RerankerUnavailable("No network.")

    home = with_reranker(home).configure(model={"provider": provider})
    monkeypatch.setattr(Reranker, "is_here", False)
    monkeypatch.setattr(Reranker, "fetch", fail)
    with home.open() as brain:
        shelve(brain, PAINTER)
        brain.process(model=False)
        brain.recall.embed_due()
        assert ("reranker" in [fault.name for fault in brain.timeline.faults.all()]) == is_fetched


def test_a_one_line_note_answers_before_it_is_processed(brain):
    brain.add("The ladder is behind the shed")
    assert "You noted: “The ladder is behind" in brain.recall.ask("Where is the ladder?").text


def test_no_quote_ends_by_announcing_what_is_not_quoted(brain):
    item = brain.library.find(shelve(brain, "Setup", "Build it first."))
    code = " ".join(f"step{number}" for number in range(65))
    lines = ["Build it first.", "Then test it like this:", *[code] * 3, "It is fast because it is:"]
    text = CutText("\n".join([*lines, code, code, code]), "ppcccpccc")
    findings = [Finding(item, Stretch(text, *at), "", 5) for at in ((0, 2), (5, 6))]
    with_room = [each.stretch.text for each in _chosen(findings, 0)]
    assert not any(each.endswith(":") for each in with_room)
    assert with_room[0].startswith("Build it first.\nThen test it like this:\nstep0")
    assert Stretch(text, 0, 2).without_lead_in().text == "Build it first."
    assert Stretch(text, 5, 6).without_lead_in() is None


def test_each_of_the_tens_in_words_answers_how_many():
    wanted = wanted_by("How many hives are there?")
    tens = ["ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
    assert [each for each in tens if wanted.is_missed_by(f"There are {each} hives.")] == []
    assert wanted.is_missed_by("The hives stand by the canteen, for safety.")
