import re

import pytest

from brainmail.conversation.replies import Conversation
from tests.support.articles import receive, shelve
from tests.support.mails import html_of, reply_to, text_of


@pytest.fixture
def say(brain, smtp):
    """Reply to the last mail, and return the answer's text."""

    def say(text):
        receive(brain, reply_to(smtp.messages[-1], text))
        Conversation(brain).answer_all()
        return text_of(smtp.messages[-1])

    return say


@pytest.fixture
def digest(brain, clock):
    for title in ("Tides", "Sourdough", "Granite", "Ferry fares", "Ferry routes"):
        text = "The island ferry leaves the harbour." if "Ferry" in title else f"{title} is old."
        shelve(brain, title, summary=f"All about {title}.", text=text)
        clock.shift(60)
    brain.digest_sender.send_now()


def titles_in(text):
    return re.findall(r"\d\. ([A-Z][\w ]+) https://", text)


def test_the_nearest_items_are_links_and_a_list(smtp, digest, say):
    refusal = say("Which year did the island ferry leave the harbour?")
    first, second = titles_in(refusal)
    assert refusal.startswith("Nothing that you saved") and refusal.count(first) == 1
    assert 'href="https://site.example/Ferry-fares"' in html_of(smtp.messages[-1])
    assert titles_in(say("summarise the second one")) == [second]
    assert titles_in(say("Who wrote the first one?")) == [first]


@pytest.mark.parametrize(
    ("question", "once"),
    [
        ("Which to-dos are open?", ["Call the dentist", "Was due"]),
        ("What did I save about ferries?", ["Ferry fares https", "All about Ferry fares"]),
        ("Who wrote 1 and 2?", ["Tides https", "Sourdough https"]),
    ],
)
def test_a_list_names_each_item_once(brain, smtp, clock, digest, say, question, once):
    brain.add("Call the dentist tomorrow")
    clock.shift(3 * 86_400)
    text = say(question)
    assert [text.count(words) for words in once] == [1, 1]
    assert not re.search(r"Sources|\[\d\]", text + html_of(smtp.messages[-1]))


def test_the_places_of_what_to_read_hold_through_commands_and_questions(brain, digest, say):
    say("star 4 and 5")
    titles = titles_in(say("What should I read?"))
    assert titles_in(say("Who wrote the second one?")) == [titles[1]]
    assert titles_in(say("Tell me more about the third one")) == [titles[2]]
    assert titles_in(say("When did I save it?")) == [titles[2]]
    say("finished the first one")
    say("and the last one too")
    assert {item.title for item in brain.items() if item.done} == {titles[0], titles[-1]}


def test_the_digests_places_hold_after_more_on_one_item(brain, digest, say):
    say("more 2")
    say("finished the first one")
    assert [item.title for item in brain.items() if item.done] == ["Tides"]


def test_a_deletion_is_not_repeated_on_a_hint(brain, digest, say):
    say("delete 1")
    assert "Nothing was done" in say("and 2 too") and len(brain.items()) == 4


def test_a_confirmation_explains_once_and_gives_a_reminders_time(digest, say):
    said = say("done 1-3. Remind me to water the plants on Monday at 8am")
    assert said.count("Done:") == 3 and said.count("will not come back") == 1
    assert "Monday 16 March 2026 at 08:00" in said


def test_a_list_by_mail_goes_on_and_its_places_hold(brain, clock, say):
    for number in range(23):
        shelve(brain, f"Log {number}", summary=f"Day {number} was wet.", text="It rained.")
        clock.shift(60)
    brain.digest_sender.send_now()
    assert "20 of 23" in say("What did I save today?")
    assert "the last 3 of 23" in say("the rest")
    assert "Day 1 was wet" in say("The second one")
    assert "Day 0 was wet" in say("and the third?")
    assert "no code" in say("show me the code")
    assert len(brain.items()) == 23


def test_after_one_source_the_first_one_is_asked_about(digest, say):
    assert titles_in(say("Is granite old?")) == ["Granite"]
    asked = say("What about the first?")
    assert asked.startswith("Do you mean 3, “Granite”, or 1, “Tides”?") and not titles_in(asked)
    assert titles_in(say("What about 1?")) == ["Tides"]


@pytest.mark.parametrize(
    ("earlier", "question", "meant"),
    [
        (["Is granite old?"], "What about the second?", "Sourdough"),
        (["Are tides old?"], "What about the first?", "Tides"),
        (["What about the third?", "Is it old?"], "And the first?", "Tides"),
    ],
)
def test_a_place_that_can_mean_only_one_item_is_not_asked_about(
    digest, say, earlier, question, meant
):
    for each in earlier:
        assert len(titles_in(say(each))) == 1
    assert titles_in(say(question)) == [meant]


def test_after_several_sources_a_place_is_among_them(brain, digest, say):
    shelve(brain, "Owls", text="Owls hunt voles at night.")
    shelve(brain, "Foxes", text="Foxes also hunt voles at night.")
    cited = titles_in(say("What hunts voles at night?"))
    assert len(cited) == 2
    assert titles_in(say("What about the first?")) == cited[:1]
    assert titles_in(say("And the second?")) == cited[1:]
