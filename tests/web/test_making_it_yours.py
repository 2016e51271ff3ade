"""In Chromium: remarks, highlights, edits, deleting, erasing, and the backlog in bulk."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from playwright.sync_api import expect

from brainmail.actions.table import action_named, perform
from tests.support.articles import shelve

TEXT = "Harbours publish tables.\n\nHigh tide comes hours after the moon has passed."
SELECT = """paragraph => {
    const text = paragraph.firstChild;
    getSelection().setBaseAndExtent(text, 0, text, "High tide comes".length);
}"""


@pytest.fixture
def item(brain):
    return shelve(brain, "Tides", topics=["Oceans"], text=TEXT, note="For the trip")


@pytest.fixture
def reader(item, page):
    page.goto(f"{page.url}items/{item.id}")
    return page


def annotations(brain):
    return [(each.text, each.quote) for each in brain.items()[0].annotations]


def test_a_selection_is_highlighted_or_remarked_on(brain, item, reader):
    reader.locator(".prose p").last.evaluate(SELECT)
    reader.get_by_role("button", name="Highlight").click()
    expect(reader.locator(".prose .highlight")).to_have_text("High tide comes")
    reader.get_by_role("button", name="Remove this highlight").click()
    expect(reader.locator(".prose .highlight")).to_have_count(0)
    reader.locator(".prose p").last.evaluate(SELECT)
    expect(reader.locator("#selected")).to_be_visible()
    reader.keyboard.type("cCheck <b>Dover</b>")
    reader.keyboard.press("Control+Enter")
    expect(reader.locator(".remarks .note")).to_have_text(["Check <b>Dover</b>"])
    expect(reader.locator("#selected")).to_be_hidden()
    reader.keyboard.type("cOn the whole")
    reader.keyboard.press("Control+Enter")
    expect(reader.locator(".remarks .note")).to_have_count(2)
    assert annotations(brain) == [("Check <b>Dover</b>", "High tide comes"), ("On the whole", None)]


def test_a_highlight_is_found_in_a_text_that_was_read_anew(brain, item, client):
    perform(brain, action_named("note"), item.id, options={"quote": "hours after the moon"})
    fuller = {"content": f"A new opening.\n\n{TEXT.upper()}", "title": "Tides", "source": "web"}
    brain.timeline.append("page", fuller, [item.id], author="download_agent@2")
    shown = client.get(f"/items/{item.id}").text
    assert '<mark class="highlight">HOURS AFTER THE MOON</mark>' in shown


def test_an_edit_is_shown_and_undone(brain, reader):
    reader.keyboard.press("e")
    reader.get_by_label("Title").fill("Tide tables")
    reader.get_by_label("Note", exact=True).fill("For Dover")
    reader.keyboard.press("Control+Enter")
    expect(reader.locator("h1")).to_have_text("Tide tables")
    expect(reader.locator("article > .note")).to_have_text("For Dover")
    expect(reader.locator("#undo")).to_be_visible()
    reader.keyboard.press("z")
    expect(reader.locator("h1")).to_have_text("Tides")
    assert brain.items()[0].note == "For the trip"


def test_deleting_hides_and_erasing_asks_first(brain, item, reader):
    reader.keyboard.press("#")
    expect(reader.locator(".notice")).to_contain_text("deleted")
    assert brain.items() == []
    reader.get_by_role("link", name="Erase for good").click()
    expect(reader.locator(".plan")).to_contain_text("Tides")
    assert brain.library.get(item.id, deleted=True)
    reader.get_by_role("button", name="Erase it").click()
    expect(reader.locator("#toast")).to_have_text("Erased.")
    assert brain.library.get(item.id, deleted=True) is None


def test_a_long_thought_is_shown_once(brain, page):
    words = " ".join(f"Idea number {n} is to cache the tide tables nightly." for n in range(40))
    brain.add(words)
    brain.process()
    page.reload()
    assert page.inner_text(".day").count("Idea number 0 ") == 1
    page.locator(".day .title").click()
    expect(page.locator(".prose")).to_be_visible()
    shown = page.inner_text("article").removeprefix(page.inner_text("article > .facts"))
    assert [shown.count(f"Idea number {n} ") for n in (2, 39)] == [1, 1]


def test_old_items_of_a_topic_go_at_once_and_come_back_with_one_undo(brain, page):
    old = datetime(2020, 1, 1, tzinfo=UTC)
    for number in range(6):
        shelve(brain, f"Old {number}", old, ["Oceans" if number % 2 else "Baking"])
    shelve(brain, "New", datetime.now(UTC), ["Oceans"])
    page.goto(f"{page.url}backlog?topic=Oceans")
    with page.expect_navigation():
        page.get_by_label("Age", exact=True).select_option("a year")
    expect(page.locator("h1")).to_have_text("3 open items")
    page.keyboard.type("*jx")  # all but the first
    expect(page.locator("output")).to_have_text("2 chosen")
    page.keyboard.press("#")
    expect(page.locator("#toast")).to_have_text("Deleted: 2 items.")
    assert len(brain.items()) == 5
    page.keyboard.press("z")
    expect(page.locator("h1")).to_have_text("3 open items")
    assert len(brain.items()) == 7


def test_row_by_row_the_mark_moves_on(brain, page):
    for number in range(4):
        shelve(brain, f"Post {number}", datetime(2020, 1, 9 - number, tzinfo=UTC))
    page.goto(f"{page.url}backlog")
    page.keyboard.press("j")
    for key, left in (("d", 3), ("#", 2), ("d", 1)):
        page.keyboard.press(key)
        expect(page.locator(".row")).to_have_count(left)
    assert {item.title: item.done for item in brain.items()} == {
        "Post 0": True,
        "Post 2": True,
        "Post 3": False,
    }


def test_keys_in_quick_succession_reach_a_row_each_and_the_snoozed_leave_the_list(brain, page):
    for number in range(5):
        shelve(brain, f"Post {number}", datetime(2020, 1, 9 - number, tzinfo=UTC))
    page.goto(f"{page.url}backlog")
    page.keyboard.type("jld#")
    expect(page.locator(".row .title")).to_have_text(["Post 3", "Post 4"])
    expect(page.locator("h1")).to_have_text("2 open items")
    page.keyboard.type("*d")
    expect(page.locator(".row")).to_have_count(0)
    page.goto(f"{page.url}?show=snoozed")
    expect(page.locator(".row .title")).to_have_text(["Post 0"])
    assert [item.title for item in brain.items() if item.done] == ["Post 1", "Post 3", "Post 4"]
    assert brain.items()[0].snoozed_until


def test_a_topics_name_is_typed_whole_and_no_letter_is_a_command(brain, page):
    for topic in ("Java", "Jekyll"):
        shelve(brain, f"On {topic}", topics=[topic])
    page.goto(f"{page.url}backlog")
    head = brain.timeline.head()
    page.keyboard.type("tJekyll", delay=150)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator(".row .title")).to_have_text(["On Jekyll"])
    assert brain.timeline.head() == head


def test_a_to_do_says_whether_it_is_coming_or_overdue(brain, client):
    brain.add("Call the dentist in 3 days")
    assert "Coming up" in client.get("/").text
    with time_machine.travel(datetime.now(UTC) + timedelta(days=5)):
        front = client.get("/").text
    assert "overdue since" in front and "Coming up" not in front


def test_choosing_all_spares_a_to_do_with_a_day_and_what_is_starred(brain, page):
    shelve(brain, "Tides")
    perform(brain, action_named("star"), shelve(brain, "Moon").id)
    brain.add("Call the dentist tomorrow")
    page.goto(f"{page.url}backlog")
    page.keyboard.type("*d")
    expect(page.locator(".row .title")).to_have_text(["Call the dentist tomorrow", "Moon"])
    assert [item.title for item in brain.items() if item.done] == ["Tides"]


def test_an_article_that_is_due_stands_once_above_the_timeline(brain, client):
    posts = [shelve(brain, f"Post {number}") for number in range(5)]
    perform(brain, action_named("remind"), posts[0].id, ["today"])
    front = client.get("/").text
    assert f'id="to-do-{posts[0].id}"' in front and f'id="next-{posts[0].id}"' not in front
    assert 'id="next-' in front


def test_the_backlog_needs_no_script(brain, item, client):
    assert "Nothing is chosen" in client.post("/backlog/done").text
    client.post("/backlog/star", data={"item": [item.id]}).raise_for_status()
    assert "Tides" in client.get("/backlog?show=starred").text
    assert "Tides" not in client.get("/backlog?dead=1").text


def test_editing_a_to_do_changes_its_words_and_its_day(brain, page):
    note = brain.add("Call the dentist in 3 days")
    before = brain.items()[0].remind_on
    page.goto(f"{page.url}items/{note.id}")
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("Call the dentist in 5 days")
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("Call the dentist in 5 days")
    assert brain.items()[0].remind_on == before + timedelta(days=2)
