"""Questions about the library itself, and the lists that answer them."""

from datetime import UTC, date, datetime

import pytest
import time_machine

from brainmail.actions.curate import mark_done
from brainmail.actions.personal import annotate
from brainmail.recall.answers.phrasing import parse_inquiry
from brainmail.timeline import kinds
from brainmail.timeline.entry import TOMBSTONE
from tests.support import articles
from tests.support.shelf import CAR, SOURDOUGH, TIDES, shelve, titles

TODAY = date(2025, 6, 18)  # a Wednesday
MAY = {"first": "2025-05-01", "last": "2025-05-31"}


def labelled(word):
    """A word before "posts" may be their subject or their source."""
    return {"subjects": (word,), "labels": (word,)}


@pytest.mark.parametrize(
    ("question", "understood"),
    [
        ("What posts did I save last month?", {"kind": "post", **MAY}),
        ("What about bees, what did I save?", {"subjects": ("bees",)}),
        ("anything good on bees?", {"kind": "post", "states": ("unread",), "subjects": ("bees",)}),
        (
            "Got 15 min on the train, anything on bees?",
            {"kind": "post", "states": ("unread",), "subjects": ("bees",)}
            | {"end": "shortest", "limit": 5},
        ),
        ("show me the links I sent myself in May", {"wants": "list", "kind": "link", **MAY}),
        (
            "How many Rust posts have I saved?",
            {"wants": "count", "kind": "post", **labelled("Rust")},
        ),
        (
            "how many C++ articles do I have",
            {"wants": "count", "kind": "post", **labelled("C++")},
        ),
        ("how many TILs have I got", {"wants": "count", "kind": "post", **labelled("TIL")}),
        ("What did I save on Christmas day?", {"first": "2024-12-25", "last": "2024-12-25"}),
        ("What did I save over xmas?", {"first": "2024-12-24", "last": "2024-12-31"}),
        ("Which posts from May have I finished?", {"kind": "post", "states": ("done",), **MAY}),
        ("What did I finish in May?", {"states": ("done",), "by_finishing": True, **MAY}),
        (
            "what are the main themes in my bee posts?",
            {"wants": "overview", "kind": "post", **labelled("bee")},
        ),
        ("how many posts a month do I save on average?", {"wants": "months", "kind": "post"}),
        ("my bee-related posts", {"kind": "post", **labelled("bee")}),
        ("What did I save about Go in May?", {"subjects": ("Go",), **MAY}),
        ("In May, what did I save on tail latency?", {"subjects": ("tail latency",), **MAY}),
        ("Which papers on caching did I save?", {"kind": "paper", "subjects": ("caching",)}),
        ("Do I have anything on open source?", {"kind": "item", "subjects": ("open source",)}),
        ("What have I saved from Ada Byrne?", {"source": "Ada Byrne"}),
        ("Byrne's posts about bees", {"kind": "post", "source": "Byrne", "subjects": ("bees",)}),
        (
            "What did Byrne write about bees?",
            {"kind": "post", "source": "Byrne", "subjects": ("bees",)},
        ),
        ("When did I save Hard Mode Rust?", {"wants": "when", "subjects": ("Hard Mode Rust",)}),
        ("Who wrote the Bitcoin post?", {"wants": "who", "kind": "post", **labelled("Bitcoin")}),
        ("Which sites do I save most from?", {"wants": "sites"}),
        ("What topics did I read about in May?", {"wants": "topics", **MAY}),
        ("What's unread?", {"states": ("unread",)}),
        ("What haven't I read yet?", {"states": ("unread",)}),
        ("what's on my reading list", {"states": ("unread",)}),
        ("What photos did I take in May?", {"kind": "picture", "by_publication": True, **MAY}),
        ("voice memos recorded in May", {"kind": "recording", "by_publication": True, **MAY}),
        ("What should I read first on bees?", {"states": ("unread",), "subjects": ("bees",)}),
        ("What did I star?", {"states": ("starred",)}),
        ("Which to-dos are open?", {"kind": "todo", "states": ("open",)}),
        ("What's on my to-do list?", {"wants": "list", "kind": "todo"}),
        ("What is due next Friday?", {"kind": "todo", "first": "2025-06-27", "last": "2025-06-27"}),
        (
            "What do I have coming up this weekend?",
            {"kind": "todo", "first": "2025-06-21", "last": "2025-06-22"},
        ),
        (
            "Give me something about SQLite to read",
            {"kind": "post", "states": ("unread",), "subjects": ("SQLite",)},
        ),
        ("What's left to do before Saturday?", {"kind": "todo", "last": "2025-06-20"}),
        ("What's still on my plate?", {"kind": "todo"}),
        ("What do I need to do?", {"kind": "todo"}),
        ("What was the last thing I saved?", {"kind": "item", "end": "newest", "limit": 1}),
        ("What did I save most recently?", {"end": "newest", "limit": 1}),
        ("my last three saves", {"kind": "item", "end": "newest", "limit": 3}),
        (
            "What is the oldest unread post?",
            {"kind": "post", "states": ("unread",), "end": "oldest", "limit": 1},
        ),
        (
            "my longest unread post",
            {"kind": "post", "states": ("unread",), "end": "longest", "limit": 1},
        ),
        (
            "I saved something on bees a while back, what was it?",
            {"kind": "item", "subjects": ("bees",)},
        ),
        (
            "What is the link to my bees post?",
            {"wants": "address", "kind": "post", **labelled("bees")},
        ),
        ("What have I learned about SQLite?", {"wants": "overview", "subjects": ("SQLite",)}),
    ],
)
def test_what_is_understood(question, understood):
    parsed = parse_inquiry(question, TODAY, lambda name, value: False)
    assert parsed.inquiry.stored() == understood
    assert parsed.stands_alone


@pytest.mark.parametrize(
    "question",
    [
        "How many items does a page hold?",
        "How do I save a file in Vim?",
        "How do I read from a socket?",
        "How can I send mail from Python?",
        "What did the post that I saved last week say about retries?",
        "Who wrote Paxos Made Simple?",
        "When was Go released?",
        "What is open source?",
        "What is a thread?",
        "When is the eclipse?",
        "How many bees do I have?",
        "When do shops close on Christmas Eve?",
        "What are threads?",
        "Should I use threads?",
        "Why did my build fail?",
    ],
)
def test_a_question_of_fact_is_not_taken_for_one(question):
    parsed = parse_inquiry(question, TODAY, lambda name, value: False)
    assert not (parsed and parsed.stands_alone)


@pytest.fixture
def ask(brain):
    """Hold one conversation, on a library of 39 logs and three articles."""
    history = []

    def ask(question, **options):
        history.append(brain.recall.ask(question, history=history, **options))
        return history[-1]

    with time_machine.travel(datetime(2025, 6, 18, 12, tzinfo=UTC)):
        for n in range(39):
            saved = datetime(2025, 3 + n // 13, 2 + n % 13, 12, tzinfo=UTC)
            shelve(brain, f"Beehive log {n}", f"The beehive weighed {n + 20} kilos.", saved)
        for title, day in ((CAR, 10), (TIDES, 16), (SOURDOUGH, 17)):
            shelve(brain, title, saved=datetime(2025, 6, day, 12, tzinfo=UTC))
        brain.process()
        yield ask


def test_a_period_is_listed_whole_and_named(ask):
    month = ask("What posts did I save last month?")
    assert len(month.sources) == 13
    assert month.text.startswith("You saved 13 items from 1 May 2025 to 31 May 2025.")
    assert ask("How many things did I save from March to May?").text == (
        "You saved 39 items from 1 March 2025 to 31 May 2025."
    )
    assert titles(ask("What have I saved this week so far?").sources) == [SOURDOUGH, TIDES]
    assert titles(ask("what about last week?").sources) == [CAR]
    assert ask("and in 2001?").text == "You saved nothing from 1 January 2001 to 31 December 2001."


def test_a_period_may_lean_on_the_one_before(ask):
    ask("How many things did I save in May?")
    assert (
        ask("and the month before?").text
        == "You saved 13 items from 1 April 2025 to 30 April 2025."
    )
    assert ask("and after that?").text == "You saved 16 items since 1 May 2025."
    assert ask("What was I reading around Easter?").text.startswith("I cannot tell which days")


def test_a_list_is_narrowed_by_subject_and_by_length(ask):
    ask("What did I save in June?")
    assert titles(ask("which is the longest?").sources) == [TIDES]
    ask("What did I save in June?")
    assert ask("anything on tides in there?").text.startswith(
        "You saved 1 item about “tides”, from 1 June"
    )
    assert (
        "39 about “beehives” and 1 about “tides”"
        in ask("Have I saved more about beehives or tides?").text
    )


def test_a_lists_numbers_hold_until_the_next_list(ask):
    assert titles(ask("What did I save in June?").sources) == [SOURDOUGH, TIDES, CAR]
    assert titles(ask("the second one").sources) == [TIDES]
    assert titles(ask("and the third?").sources) == [CAR]
    assert titles(ask("What is a sourdough starter and how is it fed?").sources) == [SOURDOUGH]
    assert ask("When did I save 2?").text == f"{TIDES}: saved on Monday 16 June 2025. [1]"
    assert ask("the fifth one").text == "There is no item 5: the list has 3 items."
    ask("What did I save in April?")
    assert titles(ask("the first one").sources) == ["Beehive log 25"]


def test_a_long_list_says_how_long_and_goes_on(ask):
    first, rest = ask("What did I save about beehives?"), ask("the rest")
    assert first.text.startswith("You saved 39 items about “beehives”. Here are 20 of 39.")
    assert len({*titles(first.sources), *titles(rest.sources)}) == 39
    assert ask("more").text == "That was all of the 39 items."
    assert len(ask("List all that I saved about beehives").sources) == 39
    assert ask("How many of those were in April?").text.startswith("You saved 13 items about")
    assert len(ask("which ones?").sources) == 13


def test_words_that_are_not_understood_are_never_dropped(ask):
    assert ask("What did I save between Easter and Whitsun?").text.startswith(
        "I cannot tell which days “between Easter and Whitsun” means."
    )
    assert titles(ask("What did I save that explains tides?").sources) == [TIDES]
    assert titles(ask("What did I save on the 10th?").sources) == [CAR]
    ask("What did I save in June?")
    assert titles(ask("which of them mention yeast?").sources) == [SOURDOUGH]


def test_what_is_unread_starred_and_last(ask, brain):
    (last,) = ask("What was the last thing I saved?").sources
    assert last.title == SOURDOUGH
    assert ask("what is starred?").text == "You have no starred items."
    assert ask("Which repos have I starred?").text == "You have no starred repositories."
    brain.timeline.append(kinds.DONE, {"done": True}, [last.id])
    brain.timeline.append(kinds.STAR, {"starred": True}, [last.id])
    assert ask("How many are unread in my library?").text.startswith("You have 41 unread items.")
    assert titles(ask("What haven't I read from this week?").sources) == [TIDES]
    assert titles(ask("What have I starred?").sources) == [SOURDOUGH]


def test_open_to_dos_come_by_their_day(brain):
    with time_machine.travel(datetime.now(UTC)):
        for note in ("Renew the passport in three weeks", "Call the dentist tomorrow"):
            brain.add(note)
        brain.process()
        answer = brain.recall.ask("Which to-dos are open?")
        assert answer.text.startswith("You have 2 open to-dos.\n\nCall the dentist tomorrow (due ")
        due = brain.recall.ask("What is due tomorrow?")
        assert titles(due.sources) == ["Call the dentist tomorrow"]


def test_at_a_weekend_what_is_due_this_week_looks_ahead(brain):
    with time_machine.travel(datetime(2026, 3, 11, 12, tzinfo=UTC)) as clock:  # a Wednesday
        brain.add("Call the dentist on 17 March")
        assert not brain.recall.ask("What is due this week?").sources
        clock.move_to(datetime(2026, 3, 14, 12, tzinfo=UTC))
        assert len(brain.recall.ask("What is due this week?").sources) == 1


def test_forgetting_reaches_a_list_and_what_followed_from_it(ask, brain):
    week = ask("What did I save this week?")
    second = ask("the second one")
    brain.timeline.append(TOMBSTONE, {}, [week.sources[0].id])
    assert brain.recall.answer(week.id) is brain.recall.answer(second.id) is None


def test_questions_on_the_users_own_words_leave_out_what_they_only_saved(brain):
    tides = articles.shelve(brain, "Tides", text="The ocean is too shallow for the wave.")
    bread = articles.shelve(brain, "Bread", text="Good bread needs a warm starter, fed each day.")
    for title in ("Cars", "Vans", "Buses", "Trams", "Trains", "Bikes"):
        articles.shelve(brain, title, text=f"The cause of the delay of {title} is the traffic.")
    assert not brain.recall.ask("What have I highlighted?").sources
    annotate(brain.library, tides, "basin resonance is the cause of the delay")
    annotate(brain.library, bread, "", "a warm starter")

    highlights = brain.recall.ask("What have I highlighted?")
    assert titles(highlights.sources) == ["Bread"] and "“a warm starter”" in highlights.text
    assert "basin resonance" in brain.recall.ask("What did I note about tides?").text
    assert "You wrote on no items" in brain.recall.ask("What did I write about cars?").text
    thought = brain.recall.ask("What did I think was the cause of the delay?")
    assert titles(thought.sources) == ["Tides"] and "basin resonance" in thought.text


@pytest.mark.parametrize("opening", ["What have I learned", "What did I learn", "What did I save"])
@pytest.mark.parametrize("topics", [["Hives"], ["Gardens"]])
def test_what_search_puts_first_is_on_the_first_page(brain, opening, topics):
    text = "Hives swarm in May. Split strong hives early, and shade the hives. " * 5
    articles.shelve(brain, "Swarms", datetime(2020, 5, 1, tzinfo=UTC), topics, text=text)
    for n in range(25):
        text = "The weather was calm all day, and nothing much happened. " * 20
        articles.shelve(brain, f"Log {n}", topics=["Hives"], text=text)
    assert titles(brain.recall.search("hives", 1)) == ["Swarms"]
    answer = brain.recall.ask(f"{opening} about hives?")
    assert "Swarms" in titles(answer.sources) and answer.text.startswith("You saved 26 items")


def test_a_hyphenated_subject_keeps_its_small_word(brain):
    articles.shelve(brain, "Tail calls", text="One call is a call that ends a call. " * 9)
    assert not brain.recall.ask("What did I save about on-call?").citations
    articles.shelve(brain, "Pagers", text="A week on-call is long, so on-call must rotate. " * 9)
    assert titles(brain.recall.ask("What did I save about on-call?").sources) == ["Pagers"]
    assert titles(brain.recall.search("on-call off-call", 1)) == ["Pagers"]


def test_a_subject_of_two_parts_needs_both(brain):
    audit = "An audit of unsafe code is the core of security. Security needs care. " * 5
    articles.shelve(brain, "Auditing unsafe code", topics=["Rust"], text=f"Rust is safe. {audit}")
    articles.shelve(brain, "Locks on doors", topics=["Homes"], text=audit)
    for title in ("Traits", "Macros", "Lifetimes"):
        text = f"Rust has {title}. Rust is fast. " * 9 + "Security is for another day."
        articles.shelve(brain, f"Rust {title}", topics=["Rust"], text=text)
    for n in range(20):
        articles.shelve(brain, f"Beehive log {n}", text="The hive is heavy, and the bees are calm.")
    found = brain.recall.ask("What did I save about Rust security?")
    assert titles(found.sources) == ["Auditing unsafe code"]


def test_a_name_before_posts_is_their_subject_or_their_source(brain):
    articles.shelve(brain, "Bees", url="https://byrne.example/bees")
    articles.shelve(brain, "Tides", url="https://okafor.example/tides")
    articles.shelve(brain, "What Byrne got wrong")
    articles.shelve(brain, "Okafor on bread")
    first = brain.recall.ask("Which Byrne posts have I saved?")
    assert first.text.startswith("You saved 2 posts about or from “Byrne”.")
    second = brain.recall.ask("what about Okafor?", history=[first])
    assert {*titles(second.sources)} == {"Tides", "Okafor on bread"}
    about = brain.recall.ask("What did I save about Byrne?")
    assert titles(about.sources) == ["What Byrne got wrong"]


def test_two_subjects_are_either_unless_both_are_asked_for(ask):
    assert {*titles(ask("What did I save about tides and yeast?").sources)} == {TIDES, SOURDOUGH}
    assert not ask("What did I save about both tides and yeast?").sources


@pytest.mark.parametrize(
    "question",
    [
        "I am going to the coast. What did I save about tides?",
        "What did I save about tides? I am going to the coast.",
    ],
)
def test_a_remark_beside_a_question_is_left_out_and_the_answer_says_so(ask, question):
    answer = ask(question)
    assert answer.text.startswith("I left out a remark beside your question. You saved 1 item")
    assert titles(answer.sources) == [TIDES]


def test_a_question_that_leans_on_the_remark_before_it_is_not_cut_off_from_it():
    question = "I am going to the coast. What did I save about it in May?"
    assert parse_inquiry(question, TODAY, lambda *_: False) is None


def test_an_order_is_for_the_whole_list(brain):
    for words in (300, 100, 200):
        articles.shelve(brain, f"Bees {words}", text="Bees hum. " * words)
    answer = brain.recall.ask("What is unread? I have ten minutes, so the shortest first please.")
    assert titles(answer.sources) == ["Bees 100", "Bees 200", "Bees 300"]


@pytest.mark.parametrize(
    "wording",
    [
        "sorry, one more: {}",
        "ok different thing. {}?",
        "btw {}",
        "Out of curiosity, {}",
        "{}, roughly?",
        "{} anyway",
        "{}, approximately",
    ],
)
@pytest.mark.parametrize(
    "question", ["how many posts did i save in may", "what did I save on bees"]
)
def test_filler_changes_nothing(wording, question):
    bare, filled = (
        parse_inquiry(each, TODAY, lambda name, value: False)
        for each in (question, wording.format(question))
    )
    assert filled == bare


@pytest.mark.parametrize(
    ("question", "understood"),
    [
        ("bees: how many did I save?", {"wants": "count", "subjects": ("bees",)}),
        ("Last month, what did I save?", MAY),
        ("Summarise what I saved last month", {"wants": "overview", **MAY}),
        ("What did I save on highly social bees?", {"subjects": ("highly social bees",)}),
        ("just the bees ones", {"subjects": ("bees",)}),
    ],
)
def test_words_that_narrow_a_question_are_no_filler(question, understood):
    parsed = parse_inquiry(question, TODAY, lambda name, value: value == "bees")
    assert parsed.inquiry.stored() == understood


@pytest.mark.parametrize("words", ["keep going", "show me everything"])
def test_other_words_for_the_rest_of_a_list(ask, words):
    first = ask("What did I save?")
    assert len(first.sources) == 20 and not {*first.sources} & {*ask(words).sources}


def test_a_bare_month_is_the_next_question_s_period(ask):
    ask("How many did I save in May?")
    assert ask("and april?").text == "You saved 13 items from 1 April 2025 to 30 April 2025."


def test_what_is_read_and_what_is_left(brain, ask):
    mark_done(brain.library, ask("What was the first thing I saved?").sources[0])
    assert ask("have I read it?").text.startswith("Beehive log 0: marked done.")
    assert titles(ask("and the one after that?").sources) == ["Beehive log 1"]
    ask("How big is my library?")
    assert ask("how many of those have I actually read?").text == "You have 1 finished item."
    assert ask("and how many are left?").text.startswith("You have 41 unread items.")
    assert titles(ask("What did I mark as done this week?").sources) == ["Beehive log 0"]
    assert not ask("Which that I saved this week are done?").sources


def test_the_rest_goes_on_past_a_limit(ask):
    first, rest = ask("List the last 5 things I saved"), ask("the rest?")
    assert (len(first.sources), len({*first.sources, *rest.sources})) == (5, 42)


def test_just_the_ones_keeps_the_subject(ask):
    ask("How many did I save about the beehive?")
    assert not ask("just the ones from June").sources


def test_months_are_counted(ask):
    assert ask("Which month did I save the most?").text == (
        "You saved 42 items in all. That is 10.5 a month over 4 months. "
        "The most: May 2025 (13), April 2025 (13), March 2025 (13), June 2025 (3)."
    )


def test_a_subject_may_be_left_out(ask):
    assert ask("how many things aren't about the beehive?").text == (
        "You saved 3 items not about “the beehive”."
    )


def test_another_source_takes_the_place_of_the_last(brain):
    for title, site in (("Swarms", "byrne"), ("Pumps", "okafor"), ("Valves", "okafor")):
        articles.shelve(brain, title, url=f"https://{site}.example/{title}")
    first = brain.recall.ask("How many unread from byrne?")
    second = brain.recall.ask("what about okafor?", history=[first])
    assert second.text.startswith("You have 2 unread items from “okafor”.")


def test_an_author_s_posts_are_not_those_that_name_her(brain):
    articles.shelve(brain, "Pumps", url="https://okafor.example/pumps")
    articles.shelve(brain, "Valves", summary="Okafor got valves wrong.")
    answer = brain.recall.ask("How many Okafor posts have I got?")
    assert answer.text == "You saved 1 post from “Okafor”."
    assert "Pumps: not marked done." in brain.recall.ask("Have I read the pumps post?").text


def test_the_to_do_that_is_due_first(brain):
    for words in ("Buy milk", "Call Kim in 3 weeks", "Call Lee in 2 weeks"):
        brain.add(words)
    count = brain.recall.ask("How many to-dos are open?")
    first = brain.recall.ask("which one is due first?", history=[count])
    assert titles(first.sources) == ["Call Lee in 2 weeks"]
    assert "Call Kim in 3 weeks (due " in brain.recall.ask("when is my Kim call?").text


def test_that_month_is_the_one_of_the_item_under_discussion(ask):
    assert ask("how many did I save that month?").text.startswith("I cannot tell which days")
    ask("Why do tides lag the moon?")
    assert ask("how many did I save that month?").text == (
        "You saved 3 items from 1 June 2025 to 30 June 2025."
    )
    assert ask("sorry, I meant in March").text.startswith("You saved 13 items from 1 March 2025")


def test_how_many_with_no_noun_goes_on_from_the_last_count(ask):
    ask("How many did I save about the beehive?")
    assert ask("how many from June?").text.startswith("Nothing that you saved from 1 June")
    assert ask("how many did I save in June?").text.startswith("You saved 3 items from 1 June")


def test_a_length_is_no_subject():
    parsed = parse_inquiry("unread posts under 5 minutes", TODAY, lambda name, value: False)
    assert parsed.inquiry.stored() == {"kind": "post", "states": ("unread",), "max_minutes": 5}


def test_same_for_another_subject_and_the_time_that_is_left(ask):
    left = ask("how many hours of reading do I have left?")
    assert left.text.endswith("They take 42 minutes to read.")
    ask("What did I save about tides in June?")
    assert titles(ask("same for sourdough").sources) == [SOURDOUGH]


def test_the_last_post_is_no_subject():
    asked = parse_inquiry("Have I read the last post?", TODAY, lambda name, value: False).inquiry
    assert (asked.subjects, asked.end) == ((), "newest")
