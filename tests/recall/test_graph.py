"""Names, neighbours and the exported graph."""

import sys
from xml.etree import ElementTree

import pytest

from brainmail.actions.personal import star
from brainmail.analysis.names import entities
from tests.support.articles import page
from tests.support.articles import shelve as shelve_article
from tests.support.shelf import CAR, DIRECTOR, FILM, shelve, shelve_all, titles, with_embeddings
from tests.support.tables import statements_from_now

NAMESPACE = {"": "http://graphml.graphdrawing.org/xmlns"}


def test_names_are_told_from_words_that_open_a_sentence():
    text = (
        "The Bank of England hired Ludwig van Beek on Monday. Prices rose, as prices do. "
        "Ludwig van Beek's iPhone runs C++."
    )
    assert entities(text) == {"Bank of England": 1, "Ludwig van Beek": 2, "iPhone": 1, "C++": 1}


def test_one_shared_name_is_a_tie_but_not_a_strong_one(brain):
    ids = shelve_all(brain)
    first, *_ = brain.recall.related(brain.library.get(ids[FILM]))
    assert (first.item.title, first.strong) == (DIRECTOR, False)
    assert first.why.startswith("both mention Ilse Varnek")
    assert brain.recall.related(brain.library.get(ids[CAR])) == []


BEES = "The hive swarmed in May, so the beekeeper caught the queen and moved the swarm to a hive."


@pytest.mark.parametrize("embeddings", [False, True])
def test_neighbours_come_in_order_of_similarity_and_a_shared_topic_makes_none(home, embeddings):
    with (with_embeddings(home) if embeddings else home).open() as brain:
        items = [
            shelve_article(brain, title, topics=["Hobbies"], text=text)
            for title, text in {
                "A swarm": BEES,
                "Hive and queen": "A hive needs a queen, and a beekeeper who looks in each week.",
                "Another swarm": f"{BEES} This one swarmed again.",
                "Stamps": "Perforation and watermark decide what a postage stamp is worth.",
            }.items()
        ]
        shelve_all(brain)
        near = brain.recall.related(items[0])
        assert titles(near) == ["Another swarm", "Hive and queen"]
        assert near[0].strong and "swarm" in near[0].why
        assert brain.recall.related(items[-1]) == []


def test_a_star_reads_no_profile_again_and_a_new_save_is_related_at_once(brain):
    swarm = shelve_article(brain, "A swarm", text=BEES)
    assert brain.recall.related(swarm) == []
    star(brain.library, swarm, True)
    statements = statements_from_now(brain.timeline)
    brain.recall.related(swarm)
    assert statements and not any("uses FROM search_profiles" in sql for sql in statements)
    other = shelve_article(brain, "Another swarm", text=f"{BEES} This one swarmed again.")
    assert brain.recall.strongly_tied(swarm) == [brain.library.get(other.id)]


def test_a_reason_names_no_formulas_commands(brain):
    text = r"The encoder maps $\mathbf{x}$ to $\mathbf{z}$, and the decoder $\mathbf{z}$ back."
    item, _ = (shelve_article(brain, title, text=text) for title in ("Autoencoders", "Diffusion"))
    (near,) = brain.recall.related(item)
    assert "encoder" in near.why and "mathbf" not in near.why


def in_sections(*paragraphs):
    headings = ("Introduction", "2. Related Work", "Conclusion")
    return "\n".join(line for pair in zip(headings, paragraphs, strict=True) for line in pair)


def test_section_headings_neither_make_a_tie_nor_explain_one(brain):
    bees, _, stamps, _ = (
        shelve(brain, title, text)
        for title, text in {
            "A swarm": in_sections(BEES, "Ilse Varnek counted them.", "They stayed."),
            "Hive and queen": in_sections("A hive needs a queen.", "So says Ilse Varnek.", "Look."),
            "Introduction to stamps": in_sections("Perforation.", "Watermarks.", "Gum matters."),
            "Introduction to tax": in_sections("File early.", "Keep receipts.", "Pay up."),
        }.items()
    )
    brain.process()
    (near,) = brain.recall.related(brain.library.get(bees))
    assert {*near.why.removeprefix("both mention ").split(", ")} == {"Ilse Varnek", "hive", "queen"}
    assert brain.recall.related(brain.library.get(stamps)) == []


def test_a_link_between_saved_articles_is_a_strong_tie(brain, web):
    web.serve("/old", page("Keeping a sourdough starter"))
    link = f'<a href="{web.url("/old")}?utm_source=x">some hours</a>'
    web.serve("/new", page("Why tides lag the moon").replace("some hours", link))
    brain.add(web.url("/old"))
    brain.add(web.url("/new"))
    brain.process()
    ties = {i.url[-3:]: [(n.why, n.strong) for n in brain.recall.related(i)] for i in brain.items()}
    assert ties == {"new": [("linked from this item", True)], "old": [("links to this item", True)]}


def test_two_reports_of_one_story_are_a_strong_tie_with_no_model_loaded(home, monkeypatch):
    with with_embeddings(home).open() as brain:
        id = shelve(
            brain,
            "Varnek's drought film restored",
            "Ilse Varnek shot The Salt Orchard in nine days. The film about a drought is restored.",
        )
        shelve_all(brain)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with home.open() as brain:
        strong = [each for each in brain.recall.related(brain.library.get(id)) if each.strong]
    assert titles(strong) == [FILM]


def test_graphml_is_well_formed_and_every_edge_has_its_nodes(brain, tmp_path):
    shelve(brain, "<b>Q&A</b> \x01]]>", "Ilse Varnek answers questions.")
    shelve_all(brain)
    counts = brain.recall.export_graph(tmp_path / "g.graphml")
    graph = ElementTree.parse(tmp_path / "g.graphml").find("graph", NAMESPACE)
    nodes, edges = graph.findall("node", NAMESPACE), graph.findall("edge", NAMESPACE)
    labels = {n.get("id"): n.findtext("data[@key='label']", None, NAMESPACE) for n in nodes}
    pairs = [(labels[edge.get("source")], labels[edge.get("target")]) for edge in edges]
    assert counts == (len(labels), len(pairs))
    assert {item for item, name in pairs if name == "Ilse Varnek"} == {
        FILM,
        DIRECTOR,
        "<b>Q&A</b> ]]>",
    }


def test_a_section_heading_is_no_node_of_the_graph(brain, tmp_path):
    shelve(brain, "A swarm", in_sections(BEES, "It pleased Ilse Varnek.", "They stayed."))
    brain.process()
    brain.recall.export_graph(tmp_path / "all.graphml")
    names = ElementTree.parse(tmp_path / "all.graphml").iterfind(".//*[@labels=':Name']")
    assert [name.findtext("*[@key='label']") for name in names] == ["Ilse Varnek"]


def test_notes_are_not_related_by_their_day(brain):
    for text in ("Dentist on Friday 12 March", "Bins out on Friday 12 March"):
        brain.add(text)
    brain.process()
    assert brain.recall.related(brain.items()[0]) == []
