"""Topics that grow from what is saved."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brainmail.actions import curate, personal
from brainmail.actions.forget import forget, plan_for
from brainmail.actions.undo import undo
from brainmail.brain import Brain
from brainmail.errors import BrainmailError
from brainmail.library.library import Library
from brainmail.library.topics import narrower_topics, topics_near
from brainmail.timeline.store import Timeline


def save(brain, **subjects):
    """Save a note with these subjects, the first of which it has on its own."""
    note = brain.add(f"Thought {brain.timeline.head()}")
    content = {"topics": [*subjects][:1], "subjects": subjects}
    brain.timeline.append("topics", content, [note], author="topics_agent@2.0.0")
    return note.id


def topics(brain, id):
    return brain.library.get(id).topics


@pytest.mark.parametrize(
    "notes",
    [
        {
            "idea: use a bloom filter for the spam list": "Bloom filter",
            "Bloom filters vs cuckoo filters, which for the cache?": "Bloom filter",
            "Why is SQLite so slow with WAL off? try it on the laptop": "SQLite",
            "SQLite has a new JSONB type, worth a look": "SQLite",
            "renew passport before the trip to Lisbon": "Lisbon",
            "book flights to Lisbon": "Lisbon",
            "renew the parking permit": None,
            "call the dentist on Monday": None,
            "buy milk and eggs": None,
            "ask Sam about the offsite": None,
        },
        {
            "Weeknight dal: boil red lentils, then fry cumin and garlic": "Cooking",
            "Sourdough came out flat again. Feed the starter twice a day": "Sourdough",
            "Try rye flour in the sourdough next time": "Sourdough",
            "Season the cast iron with flax oil": "Cast iron",
            "Never leave tomato sauce in cast iron overnight": "Cast iron",
        },
        {
            "The Hanseatic League ran Baltic trade from Lübeck": "Hanseatic League",
            "Why did the Hanseatic League decline? Dutch ships, mostly": "Hanseatic League",
            "The Black Death reached Sicily in 1347 on Genoese galleys": "Black Death",
            "Wages rose after the Black Death, and the king tried to cap them": "Black Death",
        },
        {
            "Stake the tomatoes before Friday": "Tomatoes",
            "Tomatoes have blight again": "Tomatoes",
            "Risotto: toast the rice first": "Risotto",
            "Mum's risotto used vermouth instead of wine": "Risotto",
            "Podcast about the tides": None,
            "Heard a podcast about the Medici": None,
        },
    ],
    ids=["first ten", "cooking", "history", "verbs and frames"],
)
def test_a_few_notes_find_their_topics(brain, notes):
    for note in notes:
        brain.add(note)
    brain.process()
    assert {item.title: item.topics for item in brain.items()} == {
        note: (topic,) if topic else () for note, topic in notes.items()
    }


def test_an_early_item_gains_a_topic_once_its_subject_recurs(brain):
    early = save(brain, Tides=1, Moon=0.5)
    assert topics(brain, early) == ("Tides",)
    _, revision = brain.library.changes_since(0)
    later = save(brain, Moon=1)
    assert topics(brain, early) == ("Tides", "Moon")
    assert {*brain.library.changes_since(revision)[0]} == {early, later}


def test_a_subject_beyond_doubt_is_shown_before_it_recurs(brain):
    save(brain, Moon=1)
    assert topics(brain, save(brain, Tides=1, Moon=0.7)) == ("Tides", "Moon")
    assert topics(brain, save(brain, Craters=0.9, Moon=0.7)) == ("Moon",)


@pytest.mark.parametrize(
    "subjects, shown",
    [
        ({"Moon": 1, "Bloom filters": 0.9, "Filters": 0.8}, ("Moon", "Bloom filters")),
        ({"Filters": 1, "Bloom filters": 0.9}, ("Filters", "Bloom filters")),
        ({"S3 buckets": 1, "S3": 0.9}, ("S3",)),
        ({"CAP": 1, "CAP Theorem": 0.55}, ("CAP",)),
        ({"AWS": 1, "AWS Lambda": 0.9}, ("AWS", "AWS Lambda")),
        ({"Parsing": 1, "Parsers": 0.9}, ("Parsing",)),
    ],
)
def test_an_item_is_not_filed_twice_under_one_thing(brain, subjects, shown):
    save(brain, **dict.fromkeys(subjects, 1))
    assert topics(brain, save(brain, **subjects)) == shown


@pytest.mark.parametrize("step", [1, -1], ids=["after", "before"])
def test_a_product_under_its_maker_s_name_joins_the_library_s_topic(brain, step):
    names = ["Kafka", "Apache Kafka", "Apache Kafka"][::step]
    saved = [save(brain, **{name: 1}) for name in names]
    assert [topics(brain, id) for id in saved] == [("Kafka",)] * 3


@pytest.mark.parametrize("macs, topic", [(2, "Mac"), (0, "MacBook")])
def test_a_model_joins_its_product_if_the_library_has_that(brain, macs, topic):
    for _ in range(macs):
        save(brain, Mac=1)
    saved = [save(brain, MacBook=1) for _ in range(2)]
    assert {topics(brain, id) for id in saved} == {(topic,)}


def test_a_note_on_a_product_joins_it_whatever_it_calls_it(brain):
    for note in ("Why is Kafka so fast?", "Try Kafka for the audit log", "Tuning Apache Kafka"):
        brain.add(f"{note} Ask about it in the meeting.")
    brain.process()
    assert [item.topics for item in brain.items()] == [("Kafka",)] * 3


@pytest.mark.parametrize(
    "name, others",
    [("Amazon River", []), ("New York", ["York"] * 2), ("Apache helicopters", ["Helicopters"] * 2)],
)
def test_other_names_stay_whole(brain, name, others):
    for other in others:
        save(brain, **{other: 1})
    saved = [save(brain, **{name: 1}) for _ in range(4)]
    assert {topics(brain, id) for id in saved} == {(name,)}


def test_a_muted_topic_keeps_its_items_when_its_short_name_recurs(brain):
    first = save(brain, **{"AWS Lambda": 1})
    brain.timeline.append("mute", {"topic": "AWS Lambda", "muted": True, "exact": True})
    save(brain, Lambda=1)
    assert topics(brain, first) == ("AWS Lambda",)


def test_an_item_shows_its_five_weightiest(brain):
    subjects = {f"Thing{number}": 1 - number / 50 for number in range(7)}
    save(brain, **subjects)
    assert topics(brain, save(brain, **subjects)) == (*subjects,)[:5]


def test_later_saves_leave_a_name_as_it_is(brain):
    for name in ["Sqlite", *["SQLite"] * 6, *["Sqlite"] * 9]:
        save(brain, **{name: 1})
    assert [(topic.name, topic.count) for topic in brain.library.topics()] == [("SQLite", 16)]


def test_neither_saves_nor_deletions_change_a_name_s_number(brain):
    saved = [save(brain, **{name: 1}) for name in ["Tides"] * 2 + ["Tide"] * 3]
    assert topics(brain, saved[-1]) == ("Tides",)
    for id in saved[:2]:
        personal.delete(brain.library, brain.library.get(id))
    assert [(topic.name, topic.count) for topic in brain.library.topics()] == [("Tides", 3)]
    forget(brain, plan_for(brain, saved[0]))
    forget(brain, plan_for(brain, saved[1]))
    assert topics(brain, saved[-1]) == ("Tide",)


def test_a_deleted_item_makes_no_subject_recur(brain):
    personal.delete(brain.library, brain.library.get(save(brain, Tides=1, Moon=0.9)))
    assert topics(brain, save(brain, Tides=1, Moon=0.9)) == ("Tides",)


@pytest.mark.parametrize("withdraw", ["private", "forget"])
def test_a_private_or_forgotten_item_has_no_say_in_another_s_topics(brain, withdraw):
    secret = brain.library.get(save(brain, ZORB=1, MOON=1))
    other, third = save(brain, Tides=1, Zorb=0.5, Moon=0.5), save(brain, Moon=1)
    assert topics(brain, other) == ("Tides", "Moon", "ZORB")
    if withdraw == "private":
        curate.mark_private(brain.library, secret)
        assert topics(brain, secret.id) == ("Moon",)
    else:
        forget(brain, plan_for(brain, secret.id))
        assert b"ZORB" not in brain.timeline.path.read_bytes()
    assert (topics(brain, other), topics(brain, third)) == (("Tides", "Moon"), ("Moon",))
    assert topics_near(brain.library, brain.library.get(third), 5) == ["Tides"]


@pytest.mark.parametrize(("weight", "shown"), [(0.9, ("Sailing", "Moon")), (0.6, ("Sailing",))])
def test_a_model_s_topics_lead_and_a_main_subject_that_comes_to_recur_follows(brain, weight, shown):
    first = save(brain, Tides=1, Moon=weight)
    content = {"topics": ["Sailing"], "model": "llama"}
    brain.timeline.append("topics", content, [first], author="model_topics_agent@1")
    assert topics(brain, first) == ("Sailing",)
    second = save(brain, Craters=1, Moon=0.9)
    assert (topics(brain, first), topics(brain, second)) == (shown, ("Moon",))


def test_a_large_topic_shows_those_that_lie_within_it(brain):
    for other in ["Pytest"] * 3 + ["Docker"] * 2 + ["Typing"] * 2:
        save(brain, Python=1, **{other: 0.9})
    for _ in range(2):
        save(brain, Docker=1)
    within = narrower_topics(brain.library, brain.library.topics(), brain.library.topics())
    assert {key: [t.name for t in found] for key, found in within.items()} == {
        "python": ["Pytest", "Typing"]
    }


def test_subjects_that_another_program_wrote_amiss_are_passed_over(brain):
    assert topics(brain, save(brain, Tides=1, Moon="much", Sun=-1, **{"!": 1})) == ("Tides",)


NAMES = st.sampled_from(["Tides", "tide", "Moon", "Ferries", "Knots", "ML", "Machine learning"])
CORRECTIONS = ["tag", "untag", "rename", "merge", "mute", "private", "delete", "undo"]
STEPS = st.tuples(
    st.sampled_from(["save"] * 3 + CORRECTIONS),
    NAMES,
    NAMES,
    st.sampled_from([0.3, 0.5, 0.7, 0.9]),
)


def take(brain, step, first, second, weight):
    library, items = brain.library, brain.items()
    item = items[int(weight * len(items))]
    return {
        "save": lambda: save(brain, **{second: weight} | {first: 1}),
        "tag": lambda: curate.tag(library, item, [first]),
        "untag": lambda: curate.tag(library, item, [f"-{first}"]),
        "rename": lambda: curate.rename_topic(brain, first, second),
        "merge": lambda: curate.merge_topics(brain, first, second),
        "mute": lambda: curate.mute(library, first),
        "private": lambda: curate.mark_private(library, item),
        "delete": lambda: items[1:] and personal.delete(library, item),
        "undo": lambda: undo(library),
    }[step]()


def state(library):
    return library.items(), library.topics(), library.muted_keys()


@settings(max_examples=60, deadline=None)
@given(st.lists(STEPS, min_size=5, max_size=14), st.integers(0, 99))
def test_another_machine_and_a_rebuild_agree_in_any_order_of_arrival(steps, seed):
    with Brain(None) as brain:
        save(brain, Tides=1)
        for step in steps:
            try:
                take(brain, *step)
            except BrainmailError:
                continue
        expected, waiting = state(brain.library), [*brain.timeline.entries()]
        names = [topic.name for topic in expected[1]]
        assert len({*names}) == len(names)
        other = Library(Timeline(None))
        random.Random(seed).shuffle(waiting)
        while waiting:
            ready = next(e for e in waiting if not e.parent or e.parent in other.timeline)
            waiting.remove(ready)
            other.timeline.insert(ready)
            other.refresh()
        brain.library.rebuild()
        assert state(other) == state(brain.library) == expected
