"""What is offered for reading, and what the user's reactions do to it."""

from datetime import UTC, datetime, timedelta

import pytest

from brainmail.actions import curate, personal
from brainmail.actions.reading_list import next_to_read
from brainmail.actions.table import action_named, perform, perform_all
from brainmail.digest.resurfacing import Resurfacer
from brainmail.digest.taste import Taste
from brainmail.library.backlog import ensure_cutoff
from brainmail.library.reactions import articles_among, unread_articles
from tests.support.articles import shelve
from tests.support.mails import html_of, text_of

OLD = datetime(2024, 6, 1, tzinfo=UTC)
DAY = timedelta(days=1)


def stock(brain, topic, count):
    ensure_cutoff(brain.timeline)
    url = f"https://{topic.lower()}.example/"
    return [shelve(brain, f"{topic} {n}", OLD, [topic], url=f"{url}{n}") for n in range(count)]


def score(brain, item):
    shown = Resurfacer(brain.library, OLD.date(), UTC).last_shown
    return Taste(brain.library, shown).score(*articles_among(brain.library, [item.id]))


def test_what_is_liked_comes_first_and_not_alone(brain):
    chess, *_ = (stock(brain, topic, 5) for topic in ("Chess", "Sailing", "Baking"))
    for item in chess[:2]:
        curate.mark_done(brain.library, item)
        personal.star(brain.library, item)
    lines = list(brain.digest_sender.compose().lines())
    assert lines[0].reason == "You starred 2 articles on Chess"
    assert sorted(line.item.topics[0] for line in lines) == ["Baking", "Chess", "Sailing"]


def test_a_liked_topic_is_no_reason_for_an_article_that_only_touches_on_it(brain):
    personal.star(brain.library, stock(brain, "Security", 1)[0])
    titles = ["Moving to Jekyll", "Security headers in Jekyll"]
    ids = [shelve(brain, title, OLD, ["Jekyll", "Security"]).id for title in titles]
    taste = Taste(brain.library, {})
    reasons = [taste.reason(*articles_among(brain.library, [id])) for id in ids]
    assert reasons == ["", "You starred 1 article on Security"]


def test_each_reaction_has_its_weight(brain, clock):
    ignored = stock(brain, "Baking", 3)
    brain.digest_sender.send_now()
    clock.shift(2 * DAY)
    starred, done, snoozed = (stock(brain, topic, 2) for topic in ("Chess", "Sailing", "Opera"))
    personal.star(brain.library, starred[0])
    curate.mark_done(brain.library, done[0])
    perform(brain, action_named("snooze"), snoozed[0].id, ["1w"])
    scores = [score(brain, items[1]) for items in (ignored, snoozed, done, starred)]
    assert scores == sorted(set(scores))


def test_clearing_away_in_bulk_and_what_was_undone_teach_nothing(brain):
    kept, *cleared = stock(brain, "Baking", 13)
    perform_all(brain, action_named("done"), [item.id for item in cleared])
    perform(brain, action_named("snooze"), kept.id, ["1w"])
    perform(brain, action_named("undo"))
    assert score(brain, kept) == 0


def test_next_offers_what_is_open_and_fits(brain, clock):
    done, snoozed, deleted, private, plain = stock(brain, "Chess", 5)
    long = shelve(brain, "Long", OLD, text="word " * 5000)
    planned = shelve(brain, "Planned", note="read this tomorrow")
    muted = stock(brain, "Opera", 1)[0]
    marks = {"done": done, "snooze": snoozed, "delete": deleted, "private": private}
    for name, item in marks.items():
        perform(brain, action_named(name), item.id)
    curate.mute(brain.library, *muted.topics)

    def offered(*minutes, **options):
        return {each.item.id for each in next_to_read(brain, *minutes, **options)}

    assert offered() == {plain.id, long.id, private.id}
    assert offered(10, public=True) == {plain.id}
    clock.shift(DAY)
    first = next_to_read(brain)[0]
    assert (first.item.id, first.reason) == (planned.id, "You planned this for today")


def test_next_at_the_prompt(home):
    with home.open() as brain:
        shelve(brain, "Tides", OLD)
    (found,) = home.json("next", "--minutes", "5")
    assert (found["title"], found["reason"]) == ("Tides", "Saved in June 2024, and still open")


@pytest.mark.parametrize("private, waits", [(False, [7, 14, 28]), (True, [])])
def test_a_highlight_comes_back_at_growing_intervals(brain, smtp, clock, private, waits):
    (item,) = stock(brain, "Tides", 1)
    personal.annotate(brain.library, item, "So <b>true</b>", "It says a thing.")
    curate.mark_done(brain.library, item)
    curate.mark_private(brain.library, item, private)
    days = []
    for day in range(1, 31):
        clock.shift(DAY)
        days += [day] * (not brain.digest_sender.send_now().is_empty)
    assert days == waits
    for mail in smtp.messages:
        assert "You highlighted: “It says a thing.” Your remark: So <b>true</b>" in text_of(mail)
        assert "So &lt;b&gt;true" in html_of(mail)


def test_what_is_finished_in_answer_to_a_review_is_in_the_next(brain, smtp, clock):
    clock.move_to(datetime(2026, 3, 15, 19, tzinfo=UTC))  # a Sunday
    before, after = stock(brain, "Chess", 2)
    curate.mark_done(brain.library, before)
    clock.shift(3600)
    brain.digest_sender.send_now("week")
    clock.shift(3600)
    curate.mark_done(brain.library, after)
    clock.shift(7 * DAY)
    (finished,) = brain.digest_sender.compose("week").sections
    assert [line.item.id for line in finished.lines] == [after.id]


def test_a_review_says_what_was_saved_read_and_is_left(brain, clock):
    for item in stock(brain, "Chess", 5)[:3]:
        curate.mark_done(brain.library, item)
    review = brain.digest_sender.compose("week")
    assert review.opening[0] == "You saved nothing."
    assert [(s.heading, len(s.lines)) for s in review.sections] == [("Finished", 3)]
    shelve(brain, "Tides")
    assert brain.digest_sender.compose("week").opening[-1] == (
        "You finished 3 articles. Left to read: 3 articles, about 3 minutes. "
        "That is 2 fewer than when the week began."
    )


def test_a_review_counts_what_was_deleted_as_fewer_to_read(brain, clock):
    earlier, gone, *_ = stock(brain, "Chess", 5)
    perform(brain, action_named("delete"), earlier.id, [])
    clock.shift(14 * DAY)
    perform(brain, action_named("delete"), gone.id, [])
    shelve(brain, "Tides")
    assert (
        brain.digest_sender.compose("week")
        .opening[-1]
        .endswith("4 articles, about 4 minutes. That is as many as when the week began.")
    )


def test_among_too_many_the_starred_stay_and_each_day_draws_others(brain):
    starred = stock(brain, "Baking", 6)[0]
    perform(brain, action_named("star"), starred.id)
    days = (OLD.date() + DAY * n for n in range(400))
    drawn = [{a.id for a in unread_articles(brain.library, d, None, OLD + DAY, 3)} for d in days]
    assert all(len(ids) == 3 and starred.id in ids for ids in drawn)
    assert len(set().union(*drawn)) > 3
