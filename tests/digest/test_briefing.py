import json
from datetime import UTC, datetime, timedelta

import pytest

from brainmail.actions import curate, digests, forget
from brainmail.timeline import kinds
from tests.support.articles import shelve
from tests.support.fake_model import FakeModel

DAY = timedelta(days=1)


def days_ago(days):
    return datetime.now(UTC) - days * DAY


def opening(brain):
    return list(brain.digest_sender.compose().opening)


@pytest.mark.parametrize(
    "topics, clause",
    [
        ([[]], ""),
        ([["Chess", "Clocks", "Tides"]], ", on Chess and Clocks"),
        ([["Chess"], ["Tides", "Chess"]], ", all on Chess"),
        ([["Chess"], []], ", on Chess among other things"),
        ([["Chess"], ["Chess"], ["Tides"]], ": 2 articles on Chess, with Tides besides"),
    ],
)
def test_the_opening_says_what_the_day_was_about(brain, topics, clause):
    for number, own in enumerate(topics):
        shelve(brain, f"A{number}", topics=own)
    assert opening(brain)[0].endswith(f" of reading{clause}.")


@pytest.mark.parametrize(
    "earlier, remark",
    [
        ([5, 20, 40], "That makes 3 saves on Chess in 30 days."),
        ([200], "Your last save on Chess was in August 2025."),
        ([40], "reading, on Chess."),
    ],
)
def test_the_opening_sets_the_topic_beside_earlier_saves(brain, earlier, remark):
    for days in earlier:
        shelve(brain, f"Old {days}", days_ago(days), ["Chess"])
    shelve(brain, "New", topics=["Chess"])
    assert opening(brain)[0].endswith(remark)


def test_as_many_saves_as_ever_on_a_topic_are_no_run(brain):
    for days in (5, 20, *range(40, 60)):
        shelve(brain, f"Old {days}", days_ago(days), ["Chess"])
    shelve(brain, "New", topics=["Chess"])
    assert opening(brain)[0].endswith("reading, on Chess.")


@pytest.mark.parametrize("saves, named", [(1, "Gambits and Tides"), (4, "Chess and Tides")])
def test_the_opening_prefers_a_topic_that_the_user_has_much_on(brain, saves, named):
    for number in range(saves):
        shelve(brain, f"Old {number}", days_ago(40), ["Chess"])
    shelve(brain, "New", topics=["Gambits", "Chess"])
    shelve(brain, "Other", topics=["Tides"])
    assert f"reading, on {named}." in opening(brain)[0]


def test_but_not_to_the_topic_that_the_title_names(brain):
    for number in range(4):
        shelve(brain, f"Old {number}", days_ago(40), ["Chess"])
    shelve(brain, "A gambit for beginners", topics=["Gambits", "Chess"])
    shelve(brain, "Other", topics=["Tides"])
    assert "reading, on Gambits and Tides." in opening(brain)[0]


def test_it_says_where_to_start_and_why(brain):
    for title, note in (("Tides", ""), ("Bread", "try this on Sunday"), ("Chess", "")):
        shelve(brain, title, note=note)
    content = brain.digest_sender.compose()
    number = next(line.number for line in content.lines() if line.item.title == "Bread")
    assert content.opening[1] == f"Start with {number}, “Bread” (1 min): you wrote a note on it."


def test_with_no_sign_from_the_user_it_starts_with_the_days_theme(brain):
    own = {"Tides": ["Tides"], "Clocks": ["Chess"], "Chess gambits": ["Chess"]}
    for title, topics in own.items():
        shelve(brain, title, topics=topics)
    assert opening(brain)[1].endswith(
        "“Chess gambits” (1 min): it is a way into Chess, which 2 of these are on."
    )


def test_with_no_reason_it_names_no_start(brain):
    for title in ("Tides", "Clocks", "Chess"):
        shelve(brain, title, topics=[title])
    assert len(opening(brain)) == 1


@pytest.mark.parametrize(
    "age, facts",
    [(400, "Ana Ruiz and others · site.example · published Feb 2025 · 1"), (3, "site.example · 1")],
)
def test_the_author_is_shown_and_the_date_if_it_is_old(brain, age, facts):
    item = shelve(brain, "Tides")
    about = {"author": "Ana Ruiz, Tom Berg, Li Wei", "published": str(days_ago(age).date())}
    page = brain.timeline[item.page_id]
    brain.timeline.append(kinds.PAGE, page.content | about, [item.id], author=page.author)
    assert facts in digests.preview(brain, "day", None).sentence


def test_a_review_names_what_is_new_rising_and_quiet(brain):
    before = [("Chess", 1), ("Rust", 8), ("Tides", 4)]
    now = [("Chess", 3), ("Baking", 2), ("Tides", 2), ("Kites", 1)]
    for counts, when in ((before, days_ago(14)), (now, None)):
        for topic, count in counts:
            for number in range(count):
                shelve(brain, f"{topic} {number} {bool(when)}", when, [topic, f"{topic} too"])
    assert brain.digest_sender.compose("week").opening[1:-1] == [
        "New this week: Baking (2).",
        "Rising: Chess (3, up from almost none).",
        "Gone quiet: Rust (usually about 2 a week).",
    ]


def test_one_light_week_does_not_make_a_topic_quiet(brain):
    for number in range(8):
        shelve(brain, f"Rust {number}", days_ago(14), ["Rust"])
    shelve(brain, "Tides", topics=["Tides"])
    assert brain.digest_sender.compose("week").opening[1:-1] == []


SAID = {"Tides": "The moon pulls the sea into tides.", "Bread": "Yeast makes the bread rise."}


@pytest.mark.parametrize(
    "answer, is_shown",
    [
        ("The moon pulls the sea into tides, and yeast makes the bread rise.", True),
        ("Einstein measured 47 tides in Zurich.", False),
    ],
)
def test_a_model_writes_the_first_lines_once_and_sees_nothing_private(home, answer, is_shown):
    with FakeModel(json.dumps({"summary": answer})) as model:
        with home.configure(model=model.settings().model_dump(exclude_unset=True)).open() as brain:
            for title, summary in (*SAID.items(), ("Zorb", "The zorb is hidden.")):
                item = shelve(brain, title, summary=summary)
                written = {"summary": summary, "model": "llama"}
                brain.timeline.append(kinds.SUMMARY, written, [item.page_id], author="model@1")
            curate.mark_private(brain.library, item)
            assert (opening(brain)[0] == answer) == is_shown
            assert opening(brain)[-1].startswith("You saved 2 articles and 1 private note.")
        (prompt,) = model.prompts
        assert "zorb" not in prompt.lower()


def test_a_digest_is_kept_as_it_was_sent_until_an_item_is_forgotten(brain):
    items = [shelve(brain, title, topics=["Sea"]) for title in ("Zorb", "Tides", "Waves")]
    mailed = brain.digest_sender.send_now()
    later = {"summary": "Something else."}
    brain.timeline.append(kinds.SUMMARY, later, [items[1].page_id], author="summary_agent@9")
    (listed,) = digests.past(brain, 10, 0)
    kept = digests.content_of(brain, listed.id)
    assert (listed.subject, kept.opening) == (mailed.subject, mailed.opening)
    assert [section.heading for section in kept.sections] == ["Sea"]
    assert {line.text for line in kept.lines()} == {"It says a thing."}

    forget.forget(brain, forget.plan_for(brain, items[0].id))
    kept = digests.content_of(brain, listed.id)
    assert sorted(line.item.title for line in kept.lines()) == ["Tides", "Waves"]
    assert all(entry.erased for entry in brain.timeline.entries(kinds.WORDING))


def test_the_next_digest_has_what_it_would_bring_back(brain):
    shelve(brain, "Old", datetime(2019, 6, 1, tzinfo=UTC))
    (line,) = digests.upcoming(brain).lines()
    assert (line.item.title, line.reason) == ("Old", "Never seen in a digest")


def test_an_earlier_save_is_named_as_continued_and_leaves_no_trace_when_forgotten(brain):
    text = "Oilpan sweeps the heap concurrently, and finalizers run on the mutator thread. " * 20
    earlier = shelve(brain, "Zorb sweeping", days_ago(40), text=text)
    later = shelve(brain, "Sweeping again", text=f"{text} Compaction comes next.")
    page = brain.timeline[later.page_id]
    linking = page.content | {"links": [earlier.url]}
    brain.timeline.append(kinds.PAGE, linking, [later.id], author=page.author)
    for title in ("Bread", "Tides", "Kites", "Chess"):
        shelve(brain, title, text=f"{title} is all that this is about. " * 20)
    curate.mark_done(brain.library, earlier)
    assert "Continues what you saved in January" in digests.preview(brain, "day", None).sentence
    assert brain.digest_sender.send_now().opening[1].endswith("it continues “Zorb sweeping”.")
    forget.forget(brain, forget.plan_for(brain, earlier.id))
    kept = [*brain.timeline.entries(kinds.WORDING), *brain.timeline.entries(kinds.REVIEW)]
    assert len(kept) == 2
    assert "Zorb" not in str([entry.content for entry in kept])


@pytest.mark.parametrize("saves, is_new", [(1, False), (2, True)])
def test_one_article_s_own_subject_is_not_announced_as_a_new_topic(brain, saves, is_new):
    with brain.timeline.transaction():
        for number in range(30):
            shelve(brain, f"Old {number}", days_ago(40), ["Chess"])
    for number in range(saves):
        shelve(brain, f"New {number}", topics=["Kites"])
    assert opening(brain)[0].endswith("Kites is a new topic for you.") == is_new


@pytest.mark.parametrize(
    "topics, sentence",
    [
        (["Rice", "Rome"], "You saved 2 notes."),
        (["Rice", "Rice"], "You saved 2 notes, all on Rice."),
        (["Rice", "Rome", "Rome"], "You saved 3 notes, including 2 on Rome."),
        (["Zorb", "Zorb"], "You saved 2 private notes."),
    ],
)
def test_a_day_of_notes_is_said_to_be_about_what_they_share(brain, topics, sentence):
    for number, topic in enumerate(topics):
        note = brain.add(f"Thought {number}")
        brain.timeline.append(kinds.TOPICS, {"topics": [topic]}, [note], author="topics_agent@1")
        if topic == "Zorb":
            curate.mark_private(brain.library, brain.library.get(note.id))
    assert opening(brain) == [sentence]


def test_the_opening_names_the_largest_of_the_sections(brain):
    for number in range(3):
        shelve(brain, f"Tides {number}", topics=[f"Bay {number}", "Tides"])
    for topic in ("Chess", "Kites", "Rice"):
        for number in range(2):
            shelve(brain, f"{topic} {number}", topics=[topic])
    assert "reading: 3 articles on Tides, 2 on Chess and 2 on Kites." in opening(brain)[0]


def test_a_review_says_how_many_saves_a_section_leaves_out(brain):
    for number in range(12):
        shelve(brain, f"Tides {number}", topics=["Tides"])
    _, section = brain.digest_sender.compose("week").sections
    assert (len(section.lines), section.remark) == (4, "12 saves, 3 of them above, 5 not shown")
