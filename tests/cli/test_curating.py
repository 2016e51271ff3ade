"""Correcting topics, replaying agents and looking back, through the real command."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from brainmail.clock import to_ns
from brainmail.timeline.entry import new_entry
from tests.support.articles import INDEXES, SOURDOUGH, TIDES, note_mail, page, receive
from tests.support.homes import Home
from tests.support.web import WebServer


@pytest.fixture(scope="module")
def read_once(tmp_path_factory):
    """Three articles saved in January, February and March, from a site that has since gone."""
    home = Home(tmp_path_factory.mktemp("read") / "home")
    with WebServer() as web, home.open() as brain:
        for month, title in enumerate((TIDES, SOURDOUGH, INDEXES), start=1):
            link = web.serve(f"/{month}", page(title))
            receive(brain, note_mail(link, date=datetime(2024, month, 10, tzinfo=UTC)))
        brain.process()
        return home.path, {item.title: item.id for item in brain.items()}


@pytest.fixture
def ids(read_once, home):
    shutil.copytree(read_once[0], home.path, dirs_exist_ok=True)
    return read_once[1]


def titles(home, *options):
    return [item["title"] for item in home.json("list", *options)]


def test_corrections_outlive_a_replay(home, ids):
    assert home.run("tag", ids[TIDES][:8], "+Sailing", "-oceans").stdout == "Sailing\n"
    assert home.run("tag", ids[TIDES][:8], "+Deep", "sea", "-sailing").stdout == "Deep sea\n"
    home.run("undo")
    home.run("topics", "merge", "baking", "Databases")
    assert home.run("replay", "topics").stdout == "Replayed topics_agent on 3 of 3 inputs.\n"
    assert home.run("topics").stdout.split() == ["2", "Databases", "1", "Sailing"]
    assert titles(home, "--topic", "Baking") == [INDEXES, SOURDOUGH]
    assert titles(home, "--topic", "database", "--until", "2024-02-10") == [SOURDOUGH]


def test_a_replay_of_a_part_keeps_the_old_output_beside_the_new(home, ids):
    assert "on 1 of 1 input." in home.run("replay", "summary", "--newest", "1").stdout
    home.run("replay", "summary_agent", "--topic", "baking", "--since", "2024-02-01")
    shown = {title: home.run("show", id, "--history").stdout for title, id in ids.items()}
    counts = {title: text.count("summary by summary_agent@") for title, text in shown.items()}
    assert counts == {TIDES: 1, SOURDOUGH: 2, INDEXES: 2}


def test_extraction_is_replayed_from_the_stored_pages(home, ids):
    assert "on 3 of 3 inputs." in home.run("replay", "extraction").stdout
    assert [item["state"] for item in home.json("list")] == ["ready"] * 3


def test_the_library_as_it_stood(home, ids):
    with home.open() as brain:
        note = new_entry("note", {"content": "An old thought"})
        brain.timeline.insert(replace(note, timestamp=to_ns(datetime(2020, 5, 5, 12, tzinfo=UTC))))
    home.run("tag", note.id, "+Musings")
    [item] = home.json("list", "--as-of", "2020-05-05")
    assert (item["title"], item["topics"]) == ("An old thought", [])
    assert titles(home, "--as-of", "2020-05-04") == []


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (("replay", "sumary"), 2, "the nearest is summary_agent"),
        (("replay", "download"), 2, "brainmail retry"),
        (("replay", "model_summary"), 2, "[model]"),
        (("topics", "merge", "Knitting", "Crafts"), 1, "No item has the topic 'Knitting'"),
        (("topics", "rename", "Bakng", "Bread"), 1, "Nearest: “Baking”"),
        (("tag", "{id}", "+"), 2, "topic"),
        (("tag", "{id}", "-knitting"), 0, "had no topic 'knitting'"),
        (("list", "--as-of", "May"), 2, "YYYY-MM-DD"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(home, ids, arguments, status, message):
    done = home.run(*(word.format(id=ids[TIDES]) for word in arguments), status=status)
    assert message in done.stderr


def test_numbers_past_the_end_give_no_traceback(home):
    home.run("add", "Buy milk")
    assert len(home.json("list", "--limit", 10**20)) == 1
    refused = home.run("digest", "--period", "month", "--date", "9999-12-31", status=2)
    assert "earlier date" in refused.stderr


def test_a_topic_is_renamed_and_merged_and_each_is_undone(home, ids):
    before = home.run("topics").stdout
    assert (
        home.run("topics", "rename", "baking", "Bread").stdout
        == '"Baking" is now called "Bread".\n'
    )
    assert "will then have 2 items" in home.run("topics", "merge", "Bread", "Oceans").stderr
    assert home.run("undo").stdout == "Undone: merging “Bread” into “Oceans”.\n"
    assert titles(home, "--topic", "Bread") == [SOURDOUGH]
    home.run("undo")
    assert home.run("topics").stdout == before


def test_muting_what_no_item_has_or_unmuting_what_is_not_muted_says_so(home, ids):
    assert home.run("mute", "Bakng").stdout == (
        "Muted: Bakng. No item has that topic, so nothing stays away yet. Nearest: “Baking”.\n"
    )
    assert home.run("mute", "Bakng", "--undo").stdout == "Unmuted: Bakng\n"
    assert home.run("mute", "Baking").stdout == "Muted: Baking\n"
    assert home.run("mute", "Bakng", "--undo").stdout == "Bakng was not muted. Nearest: “Baking”.\n"
    assert home.run("mute", "Oceans", "--undo").stdout == "Oceans was not muted.\n"


def test_a_merge_into_a_new_name_is_told_as_a_rename(home, ids):
    done = home.run("topics", "merge", "baking", "Ocaens")
    assert done.stderr == (
        'No other topic is called "Ocaens", so "Baking" will only be renamed. Nearest: “Oceans”.\n'
    )
    assert done.stdout == '"Baking" is now called "Ocaens".\n'
