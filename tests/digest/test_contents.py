from datetime import UTC, date, datetime, timedelta

import pytest

from brainmail.actions import curate
from brainmail.actions.digests import preview
from brainmail.actions.remind import snooze
from brainmail.actions.setup import send_first_digest
from brainmail.actions.undo import undo
from tests.support.articles import note_mail, receive, shelve

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
LONG_AGO = datetime(2019, 6, 1, tzinfo=UTC)


def outline(content):
    return {s.heading: [line.item.title for line in s.lines] for s in content.sections}


def brought_back(content):
    sections = (section for section in content.sections if section.resurfaced)
    return {line.item.title: line.reason for section in sections for line in section.lines}


def test_articles_then_notes_then_failures_and_never_the_backlog(home, web):
    with home.configure(digest={"resurface": 0}).open() as brain:
        receive(brain, note_mail(web.url("/gone"), "Dead"))
        brain.add("A thought")
        receive(brain, note_mail("Imported today"), source="file")
        receive(brain, note_mail("Two days ago", date=datetime.now(UTC) - 2 * DAY))
        brain.process()
        shelve(brain, "Read")
        content = brain.digest_sender.compose()
    assert list(outline(content).items()) == [
        ("", ["Read"]),
        ("Notes", ["A thought"]),
        ("Could not be read", ["Dead"]),
    ]
    assert [line.number for line in content.lines()] == [1, 2, 3]


def test_an_unread_link_is_listed_and_stays_due(brain, web):
    receive(brain, note_mail(web.url("/gone"), "Slow"))
    assert outline(brain.digest_sender.send_now()) == {"Not read yet": ["Slow"]}
    brain.process()
    assert outline(brain.digest_sender.send_now()) == {"Could not be read": ["Slow"]}
    assert brain.digest_sender.compose().is_empty


def test_an_old_article_saved_again_appears_with_the_new_note(brain):
    old = shelve(brain, "Old", LONG_AGO, note="from back then")
    brain.add(f"still good {old.url}")
    (line,) = brain.digest_sender.compose().lines()
    assert (line.item.id, line.note, line.reason) == (old.id, "still good", "Saved again")


def test_a_day_is_the_users_own(home):
    with home.configure(timezone="Asia/Tokyo").open() as brain:
        receive(brain, note_mail("Late", date=datetime(2024, 3, 1, 20, tzinfo=UTC)))
        assert brain.digest_sender.compose(day=date(2024, 3, 1)).is_empty
        assert outline(brain.digest_sender.compose(day=date(2024, 3, 2))) == {"Notes": ["Late"]}


def test_a_busy_day_is_grouped_by_theme_and_named_for_it(brain):
    for number, topic in enumerate(["Baking", "Chess", "Baking", "Chess", "Baking", "Tides"]):
        shelve(brain, f"A{number}", topics=[topic])
    content = brain.digest_sender.compose()
    assert {heading: sorted(titles) for heading, titles in outline(content).items()} == {
        "Baking": ["A0", "A2", "A4"],
        "Chess": ["A1", "A3"],
        "Other reading": ["A5"],
    }
    assert content.subject == "Baking, Chess: 6 saves"
    assert "3 articles on Baking and 2 on Chess, with Tides besides." in content.opening[0]


def test_nothing_resurfaces_twice_until_the_rest_have_had_a_turn(brain, clock):
    for number in range(7):
        shelve(brain, f"Old {number}", LONG_AGO + number * DAY)
    turns = []
    for _ in range(4):
        turns += brought_back(brain.digest_sender.send_now())
        clock.shift(DAY)
    assert len(set(turns[:7])) == 7
    assert set(turns[7:9]) <= set(turns[:3])
    assert len(set(turns[7:])) == 5


def test_each_item_comes_back_with_its_reason(home):
    now = datetime.now(UTC)
    with home.configure(digest={"resurface": 4}).open() as brain:
        for days in (0, 9):
            shelve(brain, "Twice", LONG_AGO + days * DAY)
        shelve(brain, "Birthday", now.replace(year=now.year - 1))
        shelve(brain, "Openings", LONG_AGO, ["Chess"])
        shelve(brain, "Plain", LONG_AGO)
        for days in (5, 10, 15):
            curate.mark_done(brain.library, shelve(brain, f"E{days}", now - days * DAY, ["Chess"]))
        assert brought_back(brain.digest_sender.compose()) == {
            "Twice": "You saved this twice",
            "Birthday": "Saved a year ago today",
            "Openings": "You keep returning to Chess",
            "Plain": "Never seen in a digest",
        }


def test_done_muted_and_snoozed_items_stay_away_and_a_snooze_ends_on_its_day(brain, clock):
    done, _, snoozed = (shelve(brain, n, LONG_AGO, [n]) for n in ("Done", "Crypto", "Later"))
    curate.mark_done(brain.library, done)
    shelve(brain, "A kind of it", LONG_AGO, ["Anonymous crypto"])
    curate.mute(brain.library, "crypto")
    snooze(brain.library, snoozed, "2d")
    clock.shift(12 * HOUR)
    days = []
    for _ in range(4):
        days.append([outline(content) for content in brain.digest_sender.send_due()])
        clock.shift(DAY)
    assert days == [[], [], [{"Back from snooze": ["Later"]}], []]
    assert brain.library.get(snoozed.id).snoozed_until is None


@pytest.mark.parametrize("done_first", [True, False], ids=["snoozed last", "done last"])
def test_of_done_and_snooze_the_later_decides_whether_an_item_returns(brain, clock, done_first):
    item = shelve(brain, "Later", LONG_AGO)
    if done_first:
        curate.mark_done(brain.library, item)
    snooze(brain.library, brain.library.get(item.id), "1d")
    if not done_first:
        curate.mark_done(brain.library, item)
    clock.shift(DAY)
    returned = {"Back from snooze": ["Later"]} if done_first else {}
    assert outline(brain.digest_sender.compose()) == returned


@pytest.mark.parametrize("quiet_days, mails", [(True, 1), (False, 0)])
def test_the_backlog_alone_makes_a_digest_unless_that_is_off(home, clock, quiet_days, mails):
    with home.configure(digest={"quiet_days": quiet_days}).open() as brain:
        shelve(brain, "Old", LONG_AGO)
        clock.shift(12 * HOUR)
        assert len(brain.digest_sender.send_due()) == mails


def test_one_map_follows_the_first_digest_after_the_backlog_is_read(brain, clock, web):
    for number in range(99):
        shelve(
            brain,
            f"Old {number}",
            LONG_AGO + number * 9 * DAY,
            [["Chess", "Baking"][number % 3 > 0]],
        )
    receive(brain, note_mail(web.url("/gone"), date=LONG_AGO))
    clock.shift(12 * HOUR)
    assert [content.period for content in brain.digest_sender.send_due()] == ["day"]
    brain.process()
    assert brain.digest_sender.send_due() == []
    clock.shift(DAY)
    _, backlog_map = brain.digest_sender.send_due()
    assert "100 items, 2019 to 2021" in backlog_map.opening[0]
    assert backlog_map.opening[1] == "1 link is dead."
    assert [(s.heading, s.remark) for s in backlog_map.sections[:2]] == [
        ("Baking", "66 saves, 2019 to 2021, 62 not shown"),
        ("Chess", "33 saves, 2019 to 2021, 29 not shown"),
    ]
    clock.shift(DAY)
    assert [content.period for content in brain.digest_sender.send_due()] == ["day"]


def test_a_review_has_highlights_and_the_notes_still_open(brain):
    shelve(brain, "Before", datetime.now(UTC) - 7 * DAY, ["Chess"])
    for title, topic in (("A", "Chess"), ("B", "Chess"), ("C", "Baking")):
        shelve(brain, title, topics=[topic])
    receive(brain, note_mail("Fix the gate", date=LONG_AGO))
    curate.mark_done(brain.library, brain.library.get(brain.add("Posted").id))
    review = brain.digest_sender.compose("week")
    assert sorted(outline(review)["Highlights"]) == ["A", "B", "C"]
    assert outline(review)["Notes still open"] == ["Fix the gate"]


def test_the_first_digest_holds_the_ten_newest_notes(brain, smtp):
    for number in range(12):
        receive(brain, note_mail(f"Note {number}.", date=LONG_AGO + number * DAY))
    assert send_first_digest(brain)
    text = smtp.messages[0].get_body(("plain",)).get_content()
    assert [f"Note {number}." in text for number in range(12)] == [False] * 2 + [True] * 10


def test_a_week_of_only_unread_links_has_a_review(brain):
    brain.add("https://site.example/never-fetched")
    assert [line.item.url for line in brain.digest_sender.compose("week").lines()] == [
        brain.items()[0].url
    ]


def test_a_snooze_that_an_undo_brought_back_ends_too(brain, clock):
    item = shelve(brain, "Later", LONG_AGO)
    for when in ("1d", "5d"):
        snooze(brain.library, brain.library.get(item.id), when)
    undo(brain.library)
    clock.shift(DAY)
    assert outline(brain.digest_sender.send_now()) == {"Back from snooze": ["Later"]}
    assert brain.library.get(item.id).snoozed_until is None


def test_a_review_says_when_an_open_to_do_was_due(brain, clock):
    shelve(brain, "Tides")
    brain.add("Fix the gate tomorrow")
    brain.add("Call Ann on Friday")
    clock.shift(2 * DAY)
    review = preview(brain, "week", None).sentence
    assert "Was due Wednesday" in review and "Reminder: Friday" in review
