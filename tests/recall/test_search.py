"""Search by words, by meaning and through the graph, and the indexes as views."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
import time_machine
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from brainmail.errors import UsageError
from brainmail.library.library import Selection
from brainmail.models.embeddings import LOCAL_MODEL, LocalEmbedder
from brainmail.text.dates import find_period
from brainmail.timeline.entry import TOMBSTONE
from tests.support.articles import page
from tests.support.ports import free_port
from tests.support.shelf import (
    CAR,
    DIRECTOR,
    FILM,
    LOGIC,
    SOURDOUGH,
    TEXTS,
    TIDES,
    shelve,
    shelve_all,
    titles,
    with_embeddings,
)
from tests.support.tables import database_of

TWO_HOPS = "Where was the director of The Salt Orchard born?"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the real model is given."""
    texts, embed = [], LocalEmbedder.embed
    monkeypatch.setattr(
        LocalEmbedder, "embed", lambda self, new: texts.extend(new) or embed(self, new)
    )
    return texts


def test_a_hit_has_a_snippet_from_where_it_matches(brain):
    filler = "The committee met again and put the matter off. " * 60
    shelve(brain, "Minutes", f"{filler}At last they bought a theodolite. {filler}")
    shelve_all(brain)
    (hit,) = brain.recall.search("theodolites")
    assert [text for text, is_match in hit.snippet.pieces() if is_match] == ["theodolite"]
    assert len(hit.snippet.text) < 230


def test_words_that_only_begin_alike_are_kept_apart(brain):
    shelve(brain, "Types", "A Generic function serves two communities.")
    shelve(brain, "Heaps", "In general, the young generation is small. Threads communicate.")
    assert titles(brain.recall.search("generics")) == ["Types"]
    assert titles(brain.recall.search("community")) == ["Types"]
    assert titles(brain.recall.search("generations")) == ["Heaps"]
    shown = brain.recall.search("generics")[0].snippet
    assert [shown.text[start:end] for start, end in shown.spans] == ["Generic"]


def test_a_link_is_found_by_the_users_note_before_and_by_its_text_after_it_is_read(brain, web):
    web.serve("/a", page(TIDES))
    brain.add(f"for the sailing course {web.url('/a')}")
    assert len(brain.recall.search("sailing course")) == 1
    assert not brain.recall.search("continents")
    brain.process()
    assert titles(brain.recall.search("continents")) == [TIDES]
    assert titles(brain.recall.search("sailing course")) == [TIDES]
    assert titles(brain.recall.search("tide site:127.0.0.1")) == [TIDES]
    assert not brain.recall.search("tide", filters=Selection(site="example.com"))


def test_signs_scripts_hyphens_and_quotes(brain):
    for title, text in {
        "plus": "Templates in C++ are slow to compile.",
        "sharp": "Records in C# are short.",
        "plain": "Pointers in C are short of safe.",
        "tokyo": "東京タワーは夜がきれいです。",
        "cafe": "The Café Müller is at example.com today.",
    }.items():
        shelve(brain, title, text)
    shelve_all(brain)
    for query, expected in {
        "c++": ["plus"],
        "C#": ["sharp"],
        "東京": ["tokyo"],
        "cafe muller": ["cafe"],
        "example.com": ["cafe"],
        "neurosymbolic": [LOGIC],
        "sourd": [SOURDOUGH],
        '"short of safe"': ["plain"],
        '"safe of short"': [],
    }.items():
        assert titles(brain.recall.search(query)) == expected, query


def test_anything_typed_is_a_valid_query_and_question(brain):
    ids = set(shelve_all(brain).values())
    syntax = st.sampled_from(['"', "*", " NEAR(", " OR ", "-", "^", "title:", "\0", "\ud800", " "])
    words = st.sampled_from(
        ["tide ", "in 9999", "since 0001-01-01", "topic:", "#0", "東京", "I saved "]
    )

    @settings(max_examples=80, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(syntax | words | st.text(max_size=4), max_size=6).map("".join))
    def check(query):
        assert {hit.item.id for hit in brain.recall.search(query)} <= ids
        assert brain.recall.ask(f"{query}?", context_items=brain.items()).text

    check()
    with pytest.raises(UsageError, match="at most 1,000 characters"):
        brain.recall.search("tide " * 300)


def test_the_graph_finds_the_article_that_the_question_does_not_name(brain):
    shelve_all(brain)
    for name in ("Ada Pell", "Tom Reyes", "Mina Okoro"):
        shelve(brain, f"On {name}", f"{name} is a director who was born in a small town.")
    brain.process()
    first, second = brain.recall.search(TWO_HOPS, 2)
    assert titles([first, second]) == [FILM, DIRECTOR]
    assert second.via == f"Ilse Varnek, mentioned in “{FILM}”"
    assert DIRECTOR not in titles(brain.recall.search(TWO_HOPS, 2, graph=False))
    stated = brain.recall.search("town where the director of The Salt Orchard was born", 3)
    assert second.via in [hit.via for hit in stated if hit.item.title == DIRECTOR]


@time_machine.travel(datetime(2025, 6, 18, 12, tzinfo=UTC))
def test_a_period_filters_unless_it_is_part_of_the_subject(brain):
    shelve(brain, LOGIC, saved=datetime(2025, 1, 9, tzinfo=UTC))
    shelve(brain, "Later", "More on neurosymbolic AI.", saved=datetime(2025, 6, 17, 9, tzinfo=UTC))
    shelve(brain, FILM, saved=datetime(2025, 5, 1, tzinfo=UTC))
    brain.process()
    for query, expected in {
        "What did I save about neurosymbolic AI last winter?": [LOGIC],
        "neurosymbolic yesterday": ["Later"],
        "yesterday": ["Later"],
        "what did I save in March?": [],
        "a drought in 1974": [FILM],
    }.items():
        assert titles(brain.recall.search(query)) == expected, query


@pytest.mark.parametrize(
    ("phrase", "first", "last"),
    [
        ("today's articles", "2025-06-18", "2025-06-18"),
        ("last week", "2025-06-09", "2025-06-15"),
        ("in the last 3 days", "2025-06-15", "2025-06-18"),
        ("in March", "2025-03-01", "2025-03-31"),
        ("in November", "2024-11-01", "2024-11-30"),
        ("last winter", "2024-12-01", "2025-02-28"),
        ("last summer", "2024-06-01", "2024-08-31"),
        ("on Monday", "2025-06-16", "2025-06-16"),
        ("3 May 2021", "2021-05-03", "2021-05-03"),
        ("since April", "2025-04-01", "None"),
    ],
)
def test_periods(phrase, first, last):
    period = find_period(phrase, date(2025, 6, 18))
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize("text", ["what may happen", "the fall of Rome", "on 31 February"])
def test_what_is_no_period(text):
    assert find_period(text, date(2025, 6, 18)) is None


def test_meaning_finds_other_words_and_one_more_item_embeds_only_itself(home, embedded):
    with with_embeddings(home).open() as brain:
        shelve_all(brain)
        assert titles(brain.recall.search("automobile maintenance")) == [CAR]
        embedded.clear()
        shelve(brain, "Felines", "Kittens sleep for most of the day.")
        remarks = []
        brain.process(model=False)
        assert titles(brain.recall.search("kittens", 1, remark=remarks.append)) == ["Felines"]
        assert "1 item by words only" in remarks[0]
        brain.process()
        assert embedded == ["kittens", "Felines\nKittens sleep for most of the day."]
        assert titles(brain.recall.search("cat naps", 1)) == ["Felines"]


def test_a_change_of_model_embeds_everything_again(home, embedded):
    with with_embeddings(home).open() as brain:
        shelve_all(brain)
    embedded.clear()
    with home.configure(search={"model": str(LocalEmbedder(LOCAL_MODEL).folder())}).open() as brain:
        assert not brain.recall.search("automobile maintenance")
        brain.process()
        assert {text.partition("\n")[0] for text in embedded} >= set(TEXTS)
        assert titles(brain.recall.search("automobile maintenance")) == [CAR]


def test_without_the_model_search_is_by_words_and_says_why(home):
    home.configure(
        search={"embeddings": "ollama"}, model={"host": f"http://127.0.0.1:{free_port()}"}
    )
    with home.open() as brain:
        shelve_all(brain)
        remarks = []
        assert titles(brain.recall.search("yeast", remark=remarks.append)) == [SOURDOUGH]
        assert "words only" in remarks[0] and "ollama pull" in remarks[0]
        assert [fault.name for fault in brain.timeline.faults.all()] == ["embeddings"]
    with home.configure(search={"embeddings": "none"}).open() as brain:
        brain.process()
        assert not brain.timeline.faults.all()


def test_embeddings_can_come_from_ollama(home, web):
    def embed(exchange):
        texts = json.loads(exchange.body)["input"]
        rows = [[0.0] * 97 for _ in texts]
        for row, text in zip(rows, texts, strict=True):
            row[0 if "brakes" in text or "automobile" in text else 1 + len(text) % 96] = 1.0
        exchange.reply(json.dumps({"embeddings": rows}))

    web.routes["/api/embed"] = embed
    with home.configure(
        search={"embeddings": "ollama"}, model={"host": web.url("")}
    ).open() as brain:
        shelve_all(brain)
        assert titles(brain.recall.search("automobile")) == [CAR]


def test_reindex_restores_damaged_indexes(brain):
    shelve_all(brain)
    before = brain.recall.search(TWO_HOPS, 2)
    for table in ("search_words", "graph_edges"):
        database_of(brain.timeline).execute(f"DELETE FROM {table}")
    assert not brain.recall.search(TWO_HOPS)
    brain.recall.reindex()
    assert titles(brain.recall.search(TWO_HOPS, 2)) == titles(before) == [FILM, DIRECTOR]


def test_scrub_leaves_no_word_of_an_erased_item_in_the_file(home):
    with with_embeddings(home).open() as brain:
        shelve_all(brain)
        id = shelve(brain, "Private", "The safe of Qwyxel Zubrowka opens with xylqorp.")
        brain.process()
        assert "xylqorp" in brain.recall.ask("What opens the safe of Zubrowka?").text
        (question,) = brain.timeline.entries("question")
        brain.timeline.append(TOMBSTONE, {}, [id])
        brain.recall.scrub()
        assert "Private" not in titles(brain.recall.search("safe"))
        assert database_of(brain.timeline).value("SELECT count(*) FROM search_vectors") == len(
            TEXTS
        )
        assert not brain.recall.answer(brain.timeline.children(question.id)[0].id)
    stored = brain.timeline.path.read_bytes().lower()
    assert b"varnek" in stored
    assert b"ylqorp" not in stored and b"wyxel" not in stored


def test_processing_merges_the_word_index_and_loses_no_hit(brain, monkeypatch):
    monkeypatch.setattr("brainmail.recall.search.word_index._MOST_SEGMENTS", 1)
    for title in ("Oak", "Ash", "Elm"):
        shelve(brain, title, "A tree of the hedge.")
        before = brain.recall.search("hedge")
    segments = "SELECT count(DISTINCT segid) FROM search_words_idx"
    assert database_of(brain.timeline).value(segments) > 1
    brain.recall.embed_due()
    assert database_of(brain.timeline).value(segments) == 1
    assert brain.recall.search("hedge") == before


def test_threads_search_ask_and_embed_while_items_arrive(home):
    with with_embeddings(home).open() as brain:
        ids = shelve_all(brain)

        def work(number):
            shelve(brain, f"Batch {number}", f"Quince jelly, batch {number}.")
            brain.recall.embed_due()
            assert brain.recall.ask(TWO_HOPS).sources[0].title == FILM
            assert titles(brain.recall.related(brain.library.get(ids[FILM]), 1)) == [DIRECTOR]

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(12)))
        assert len(brain.recall.search("quince batch", 12)) == 12
        assert brain.recall.shortfall() is None
