"""The commands that search, answer and show the graph."""

import json

import pytest

from tests.support.articles import shelve
from tests.support.shelf import DIRECTOR, FILM, PAINTER, SOURDOUGH, TEXTS, TIDES, shelve_all


@pytest.fixture
def ids(brain):
    return shelve_all(brain)


def test_search_prints_one_array_for_each_line(home, ids):
    done = home.run("search", "--json", "--limit", 1, "-", input='\ufeffyeast\r\n\n"\nmoon')
    found = [[item["title"] for item in json.loads(line)] for line in done.stdout.splitlines()]
    assert found == [[SOURDOUGH], [], [], [TIDES]]
    assert done.stderr.count("words only") == 1
    assert "Nothing matches" in home.run("search", "yeast", "--until", "2001-01-01").stderr


def test_a_filter_is_query_enough(home, brain):
    item = shelve(brain, "Tides", url="https://sea.example/tides")
    shelve(brain, "Bread")
    assert [hit["id"] for hit in home.json("search", "--site", "sea.example")] == [item.id]
    assert "Give some words" in home.run("search", status=2).stderr


def test_ask_and_chat(home, ids):
    answer = home.json("ask", "Who painted harbours?")
    assert answer["answer"] == f"“{TEXTS[PAINTER]}” [1]"
    assert [source["id"] for source in answer["sources"]] == [ids[PAINTER]]
    lines = f"Who trained as a surveyor?\n\n{'why ' * 300}\nWhen was she born?\nexit\nyeast\n"
    done = home.run("chat", input=lines)
    assert done.stdout.count(f"\n[1] {DIRECTOR} (saved 20") == 2
    assert "Shorten it" in done.stderr and "starter" not in done.stdout


def test_a_list_names_each_item_once(home, ids):
    listed = home.run("ask", "What did I save?").stdout
    assert listed.startswith(f"You saved {len(TEXTS)} items") and listed.count(PAINTER) == 1
    assert ids[PAINTER][:8] in listed


def test_related_graph_export_and_reindex(home, ids, tmp_path):
    assert home.run("reindex").stdout == f"Indexed {len(TEXTS)} items.\n"
    first, *_ = home.json("related", ids[FILM][:8])
    assert first["id"] == ids[DIRECTOR] and "Ilse Varnek" in first["why"]
    home.run("graph", "export", tmp_path / "g.graphml")
    assert "Ilse Varnek" in (tmp_path / "g.graphml").read_text()
    assert (
        "one of brainmail's own files"
        in home.run("graph", "export", home.path / "brainmail.db", status=2).stderr
    )
