"""Renaming, merging and tagging do what was asked, and undo takes each back."""

import pytest

from brainmail.actions import curate
from brainmail.actions.forget import forget, plan_for
from brainmail.actions.read import Filters
from brainmail.actions.rerun import replay_now
from brainmail.actions.table import action_named, perform
from brainmail.actions.undo import next_to_undo, undo
from brainmail.errors import BrainmailError
from brainmail.library.corrections import as_one_correction
from brainmail.library.library import Selection
from brainmail.progress import silent
from brainmail.upkeep.merging import sync
from tests.support.articles import shelve

SHELF = {
    "Fonts": "Design",
    "Essays": "Writing",
    "Loops": "Programming",
    "Types": "Programming",
    "Kernels": "Machine learning",
    "Coins": "Cryptocurrency",
}


@pytest.fixture
def items(brain):
    return {title: shelve(brain, title, topics=[topic]) for title, topic in SHELF.items()}


@pytest.fixture(params=["rename", "merge"])
def rename(request, brain):
    """Merging into a name that no topic has is a rename too."""
    if request.param == "merge":
        return lambda topic, name: curate.merge_topics(brain, topic, name)
    return lambda topic, name: curate.rename_topic(brain, topic, name)


def changed(brain):
    """Return the topics of the items that are no longer filed as they were shelved."""
    return {i.title: [*i.topics] for i in brain.items() if i.topics != (SHELF.get(i.title),)}


def describe_anew(brain, item, subject):
    content = {"topics": [subject], "subjects": {subject: 1}}
    brain.timeline.append("topics", content, [item.page_id], author="topics_agent@2.0.0")


def test_a_former_name_is_free_for_another_topic(brain, items, rename):
    rename("Design", "UX")
    rename("Writing", "Design")
    assert changed(brain) == {"Fonts": ["UX"], "Essays": ["Design"]}
    assert brain.library.ids(Selection(topic="Design")) == [items["Essays"].id]
    shelve(brain, "Grids", topics=["Design"])
    curate.tag(brain.library, items["Loops"], ["Design"])
    assert [t.name for t in brain.library.topics() if t.count == 2] == [
        "Design",
        "Programming",
        "UX",
    ]
    assert changed(brain)["Grids"] == ["UX"]


def test_a_new_name_merges_nothing_through_a_synonym(brain, items, rename):
    rename("Writing", "Coding")
    assert changed(brain) == {"Essays": ["Coding"]}
    curate.merge_topics(brain, "Coding", "Design")
    assert changed(brain) == {"Essays": ["Design"]}


def test_a_short_form_joins_its_topic_and_does_not_rename_it(brain, items):
    for title in ("Fonts", "Essays"):
        curate.tag(brain.library, items[title], ["ML"])
    assert changed(brain) == {
        "Fonts": ["Machine learning", "Design"],
        "Essays": ["Machine learning", "Writing"],
    }


def test_a_rename_refuses_another_topic_s_name_but_may_respell_its_own(brain, items):
    with pytest.raises(BrainmailError, match='already a topic "Machine learning"'):
        curate.rename_topic(brain, "Writing", "ML")
    curate.rename_topic(brain, "machine learning", "ML")
    assert changed(brain) == {"Kernels": ["ML"]}


def test_a_mute_stays_with_its_topic_when_names_move(brain, items):
    curate.mute(brain.library, "Design")
    curate.rename_topic(brain, "Design", "UX")
    curate.rename_topic(brain, "Writing", "Design")
    assert brain.library.muted_keys() == {brain.library.topic_key("UX")}


def test_a_merge_is_told_before_it_is_done(brain, items):
    curate.tag(brain.library, items["Loops"], ["Design"])
    assert str(curate.plan_merge(brain, "design", "programming")) == (
        '"Design" (2 items) will become part of "Programming" (2 items), which will then have '
        "3 items. Later saves will follow."
    )


def test_edited_topics_keep_their_items_when_a_later_agent_sees_others(brain, items):
    """These entries are as format 1 wrote them, synonyms and all."""
    brain.timeline.append("topic_merge", {"from": "coding", "into": "Craft"})
    brain.timeline.append("topic_merge", {"from": "Design", "into": "Writing"})
    brain.timeline.append("mute", {"topic": "crypto", "muted": True})
    for title, item in items.items():
        describe_anew(brain, item, title)
    assert changed(brain) == {
        "Loops": ["Craft", "Loops"],
        "Types": ["Craft", "Types"],
        "Fonts": ["Writing", "Fonts"],
        "Essays": ["Writing", "Essays"],
        "Coins": ["Cryptocurrency", "Coins"],
        "Kernels": ["Kernels"],
    }
    assert "cryptocurrency" in brain.library.muted_keys()
    curate.mute(brain.library, "Cryptocurrency", muted=False)
    assert "cryptocurrency" not in brain.library.muted_keys()


def test_an_old_merge_by_a_synonym_refiles_at_once(brain, items):
    assert not changed(brain)
    brain.timeline.append("topic_merge", {"from": "crypto", "into": "Design"})
    assert changed(brain) == {"Coins": ["Design"]}


def test_a_synonym_finds_the_topic_to_correct(brain, items):
    assert "(1 item)" in curate.mute(brain.library, "crypto").sentence
    curate.tag(brain.library, items["Coins"], ["-crypto"])
    assert changed(brain) == {"Coins": []}


def test_undo_goes_back_one_correction_at_a_time(brain, items):
    def state():
        return brain.items(), brain.library.muted_keys()

    fonts, states = items["Fonts"].id, []
    for correct in (
        lambda: curate.merge_topics(brain, "Design", "Writing"),
        lambda: curate.rename_topic(brain, "Writing", "Prose"),
        lambda: perform(brain, action_named("tag"), fonts, ["+Print -Prose"]),
        lambda: perform(brain, action_named("mute"), words=["Print"]),
        lambda: perform(brain, action_named("done"), fonts),
        lambda: perform(brain, action_named("snooze"), fonts, ["1w"]),  # which also reopens it
        lambda: perform(brain, action_named("private"), fonts),
    ):
        states.append(state())
        correct()
    said = []
    for before in reversed(states):
        assert state() != before
        said.append(undo(brain.library).sentence)
        assert state() == before
    assert said[1] == "Undone: reopening “Fonts” and snoozing “Fonts”."
    assert said[-1] == "Undone: merging “Design” into “Writing”."
    with pytest.raises(BrainmailError, match="no correction"):
        undo(brain.library)


def test_a_group_stays_undone_when_one_of_its_items_is_forgotten(brain, items):
    with as_one_correction(brain.timeline):
        for item in items.values():
            curate.mark_done(brain.library, item)
    assert undo(brain.library).sentence.endswith("and 4 other changes.")
    forget(brain, plan_for(brain, items["Fonts"].id))
    brain.library.rebuild()
    assert [item.done for item in brain.items()] == [False] * 5


def test_what_was_shown_is_undone_once(brain, items):
    for title in ("Fonts", "Essays"):
        curate.mark_done(brain.library, items[title])
    shown = next_to_undo(brain.library).id
    undo(brain.library, shown)
    with pytest.raises(BrainmailError, match="no longer the last"):
        undo(brain.library, shown)


def test_mail_can_neither_undo_privacy_nor_learn_a_private_name(brain, items):
    curate.rename_topic(brain, "Design", "Zorb")
    curate.mark_private(brain.library, items["Fonts"])
    with pytest.raises(BrainmailError, match="on your machine"):
        undo(brain.library.public)
    curate.mute(brain.library, "Zorb")
    curate.mark_done(brain.library, items["Fonts"])
    assert undo(brain.library.public).sentence == "Undone: marking “Private note” done."
    assert undo(brain.library.public).sentence == "Undone: muting a topic."


def test_every_correction_holds_through_a_replay_and_on_a_second_machine(machines, tmp_path):
    laptop, desktop, folder = machines.open("laptop"), machines.open("desktop"), tmp_path / "shared"
    for subject in ("risotto", "risotto", "sourdough", "sourdough", "kimchi", "kimchi"):
        laptop.add(f"{subject.title()}: the {subject} wants {laptop.library.count()} more minutes.")
    laptop.process()
    curate.rename_topic(laptop, "Risotto", "Rice dishes")
    curate.merge_topics(laptop, "Kimchi", "Sourdough")
    curate.mute(laptop.library, "Sourdough")
    curate.tag(laptop.library, laptop.items()[-1], ["+Dinner"])
    filed = {item.id: item.topics for item in laptop.items()}
    assert {"Rice dishes", "Sourdough", "Dinner"} <= {
        name for row in filed.values() for name in row
    }

    for brain in (laptop, desktop):
        sync(brain, folder)
        replay_now(brain, "topics", Filters(), None, silent)
        assert {item.id: item.topics for item in brain.items()} == filed
        assert brain.library.muted_keys() == {brain.library.topic_key("Sourdough")}
