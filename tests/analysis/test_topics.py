import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainmail.agents.pages import describe
from brainmail.analysis.topics import subjects_of

COLLECTOR = (
    "Garbage collection frees what a program no longer uses. The pause of garbage collection grows "
    "with the heap. For example, one way to shorten it is to mark while the program runs. Another "
    "example is to split the heap by age. Either way, GC costs some throughput."
)
FILLER = " It was late, and there was more to do than there had been before." * 6


def names(title, text):
    return list(subjects_of(title, text + FILLER).weights)


def test_a_phrase_goes_before_its_words_and_general_words_are_left_out():
    found = names("Garbage Collection Without Pauses", COLLECTOR)
    assert found[0] == "Garbage collection"
    assert {"Garbage", "Collection", "GC", "Example", "Way", "Program"}.isdisjoint(found)


@pytest.mark.parametrize(
    "name, title, text",
    [
        ("SQLite", "Sqlite Tips", "We keep it in SQLite, since SQLite is one file."),
        ("eBPF", "Tracing", "A probe in eBPF is safe. We load eBPF probes. The kernel runs eBPF."),
        ("Go", "Why Go", "The server is written in Go. We chose Go, and Go was enough."),
        ("C", "Back to C", "It is written in C. The rules of C are few, and we work with C daily."),
        ("Diffusion models", "", "A diffusion model adds noise. We like diffusion models."),
        ("Lighthouses", "Why lighthouses blink", "Old lighthouses turn. All lighthouses differ."),
        ("Sauerteig", "Sauerteig", "Der Sauerteig ist nicht alt, und der Sauerteig ist auch gut."),
    ],
)
def test_a_subject_is_named_as_its_author_writes_it(name, title, text):
    assert name in list(subjects_of(title, text).weights)[:1]


def test_initials_count_for_the_phrase_that_defines_them():
    text = "We tried a memory barrier (MB). The MB is cheap. A MB runs on each store. " + COLLECTOR
    found = names("", text + " Each MB is a call. No MB is free. The last MB ends it.")
    assert found[0] == "Memory barrier" and "MB" not in found


def test_a_name_is_not_cut_into_pieces():
    found = names("", "We sailed to New Zealand. The coast of New Zealand is long.")
    assert "New Zealand" in found and "Zealand" not in found


def test_a_name_in_passing_is_no_subject():
    assert "Twitter" not in names("Garbage collection", f"I asked on Twitter. {COLLECTOR * 2}")


def test_a_name_with_a_general_word_after_it_is_the_name():
    found = names("", "We read some Python code. The Python code was short, as Python code is.")
    assert found == ["Python"]


@pytest.mark.parametrize(
    "credit", ["\nvia Zorb", " via Zorb\n", " (via Zorb Reader)", " As Zorb et al. found."]
)
def test_a_credit_is_no_subject(credit):
    assert subjects_of("", f"Bloom filters{credit * 2}") == subjects_of("", "Bloom filters")


def test_a_word_in_ing_is_a_subject_unless_it_takes_objects():
    assert names("Fuzzing is here", "Fuzzing finds bugs. We like fuzzing. " * 2) == ["Fuzzing"]
    assert names("Running it", "Try it by running the file, or by running a copy. " * 2) == []


def test_a_short_form_leaves_no_word_behind():
    assert "Collector" not in names("", COLLECTOR + " We tuned the garbage collector." * 3)


def test_a_word_that_now_and_then_has_a_general_word_after_it_is_the_word():
    text = "We tune the heap size. " * 2 + "It is all on the heap. " * 6
    assert names("", text) == ["Heap"]


def test_the_language_of_the_code_is_a_subject_to_be_filed_under():
    markdown = "```sh\nmake\n```\n" * 3 + "```rs\nfn main() {}\n```\n"
    weights, alone = subjects_of("Garbage collection", COLLECTOR, markdown)
    assert (weights["Rust"], alone) == (0.5, ["Garbage collection"])
    assert "Sh" not in weights


def test_a_name_in_the_title_is_kept_though_the_text_hardly_uses_it():
    text = f"{COLLECTOR * 9} We wrote it all in Zig."
    assert subjects_of("Garbage collection, the hard way, with Zig", text).weights["Zig"] >= 0.5


def test_a_longer_name_counts_for_the_name_that_it_begins_with():
    more = " We asked the Zorb Project, and then the Zorb Foundation." * 6
    assert "Zorb" in names(
        "", f"{COLLECTOR * 4}{FILLER} It is written in Zorb, for Zorb is fast.{more}"
    )


def test_no_subject_straddles_a_phrase_and_the_word_after_it():
    text = "We like machine learning. We train machine learning models on a laptop. " * 3
    assert "Learning models" not in names("", text)


def test_code_names_no_subject():
    text = f"{COLLECTOR}\n" + "let widget = the widget of a widget;\n" * 9
    assert "Widget" in describe("Pauses", text, "")["subjects"]
    assert "Widget" not in describe("Pauses", text, "p" + "c" * 9)["subjects"]


@pytest.mark.parametrize(
    "alone, title, text",
    [
        (
            ["Cooking"],
            "Weeknight dal",
            "Boil the lentils with turmeric, then fry cumin and garlic.",
        ),
        (["History"], "", "The siege ended the empire, and its last emperor died on the walls."),
        (["Gate"], "Saving an old gate", "Brush the rust off the gate, then paint the gate twice."),
        ([], "", "ask Sam about the thing"),
    ],
)
def test_a_text_on_its_own_goes_under_its_field_or_else_its_subject(alone, title, text):
    assert subjects_of(title, text).alone == alone


@given(st.text(max_size=30), st.text(max_size=300))
def test_any_text_gives_names_with_weights_from_0_to_1(title, text):
    weights, alone = subjects_of(title, text)
    assert all(name and 0 < weight <= 1 for name, weight in weights.items())
    assert set(alone) <= set(weights)


@pytest.mark.parametrize(
    ("note", "part", "whole"),
    [
        ("Next time, bake it in a Dutch oven.", "Dutch", "Dutch oven"),
        ("We should try French butter for this.", "French", "French butter"),
    ],
)
def test_in_a_note_a_word_with_a_capital_does_not_outweigh_its_phrase(note, part, whole):
    weights = subjects_of("", note).weights
    assert weights[whole] > weights.get(part, 0)


def test_the_words_of_a_name_show_a_notes_field():
    assert subjects_of("", "The Ottoman Empire took the city with huge cannon.").alone == [
        "History"
    ]


@pytest.mark.parametrize(
    "note, alone",
    [
        ("Marinate it overnight, and only then grill it.", ["Cooking"]),
        ("Lisbon was flattened by a quake in 1755.", ["History"]),
        ("Corinth was sacked in 146 BC and rebuilt later.", ["History"]),
        ("Explain the outage in 1500 words or fewer.", []),
        ("We moved to this flat in 2019.", []),
    ],
)
def test_a_notes_verbs_or_an_old_date_show_its_field(note, alone):
    assert subjects_of("", note).alone == alone


def test_a_field_comes_after_the_subject_that_a_text_is_plainly_about():
    text = (
        "Sandboxes keep a program away from your files. A sandbox stops malware, and a sandbox "
        "limits what an attacker gains from an exploit. Each sandbox has rules of its own. "
    )
    assert subjects_of("Sandboxes", text * 3).alone == ["Sandbox", "Security"]
