"""In Chromium: the page keeps the user's place, and a key or a click acts once, on what is seen."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from brainmail.actions.table import action_named, perform
from brainmail.running.triggers import processing
from tests.support import articles
from tests.support.articles import shelve

LONG = "\n\n".join(f"Paragraph {n} says that the tide turns. " * 6 for n in range(40))


@pytest.fixture
def posts(brain):
    """Twenty items, in the timeline's order."""
    start = datetime(2025, 6, 1, 12, tzinfo=UTC)
    return [
        shelve(brain, f"Post {n}", start - timedelta(days=9 * n), ["Tides", "Boats"], text=LONG)
        for n in range(20)
    ]


@pytest.fixture
def timeline(posts, page):
    page.goto(page.url + "?until=2025-12-31")  # with no suggestions above it
    return page


def done(brain):
    return [item.title for item in brain.items() if item.done]


def marked(page):
    return page.locator("[data-marked] .title")


def scrolled(page):
    return page.evaluate("new Promise(seen => requestAnimationFrame(() => seen(scrollY)))")


def scroll_to(page, y):
    page.evaluate("y => scrollTo(0, y)", y)
    return scrolled(page)


def opens(page, key, title):
    with page.expect_navigation():
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text(title)


def test_the_mark_survives_back_and_follows_the_reader(brain, timeline):
    page = timeline
    page.keyboard.type("j" * 7)
    opens(page, "Enter", "Post 6")
    page.go_back()
    expect(marked(page)).to_have_text("Post 6")
    page.keyboard.type("jd")
    expect(page.locator(".done .title")).to_have_text(["Post 7"])
    opens(page, "Enter", "Post 7")
    for key, title in (("n", "Post 8"), ("n", "Post 9"), ("p", "Post 8")):
        expect(page.locator("#trail .next")).to_be_visible()
        opens(page, key, title)
    expect(page.locator("#trail .next")).to_be_visible()
    page.keyboard.press("u")
    expect(marked(page)).to_have_text("Post 8")
    expect(marked(page)).to_be_in_viewport()
    assert done(brain) == ["Post 7"]


@pytest.mark.parametrize("width", [1280, 500])
def test_entering_a_field_moves_nothing(posts, timeline, width):
    page = timeline
    page.set_viewport_size({"width": width, "height": 700})
    before = scroll_to(page, 1500)
    page.keyboard.press("/")
    expect(page.locator("#q")).to_be_in_viewport()
    page.keyboard.press("Escape")
    assert scrolled(page) == before == 1500
    page.goto(page.url.partition("?")[0] + f"items/{posts[0].id}")
    scroll_to(page, 2000)
    paragraph = page.locator(".prose p").nth(12)
    top = paragraph.bounding_box()["y"]
    page.keyboard.type("tsailing\n")
    expect(page.locator(".chip a")).to_have_count(3)
    expect(page.get_by_label("Add a topic")).to_be_in_viewport()
    page.keyboard.press("Escape")
    assert paragraph.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_keys_reach_neither_a_row_out_of_sight_nor_one_behind_a_panel(brain, timeline):
    page = timeline
    page.locator(".done-button").first.click()
    expect(page.locator(".done")).to_have_count(1)
    page.keyboard.press("?")
    page.keyboard.type("d#js ")
    page.keyboard.press("Escape")
    page.locator(".done-button").first.focus()
    scroll_to(page, 2000)
    page.keyboard.type("d#s\n ")
    page.wait_for_function("() => scrollY > 2100")  # as Space does anywhere else
    scroll_to(page, 2000)
    page.keyboard.type("js")
    starred = page.locator(".row:has(.star-button[aria-pressed=true])")
    expect(starred).to_be_in_viewport()
    assert done(brain) == ["Post 0"]
    assert (len(brain.items()), sum(item.starred for item in brain.items())) == (20, 1)


def test_a_key_acts_on_the_failure_that_was_clicked(brain, page, web):
    for number in range(10):
        brain.add(web.url(f"/gone/{number}"))
    brain.process()
    # A button that was shown before its script had come would reload the page, and lose the row.
    page.route("**/keys.js*", lambda route: (page.wait_for_timeout(500), route.continue_()))
    page.get_by_role("link", name="Status").click()
    ninth = page.locator(".row").nth(8)
    ninth.locator(".done-button").click()
    expect(page.locator(".row.done")).to_have_count(1)
    page.keyboard.press("d")
    expect(page.locator(".row.done")).to_have_count(0)
    assert len({mark.parent for mark in brain.timeline.entries("done")}) == 1


def test_a_double_click_is_one_action(brain, posts, page):
    root = page.url
    page.goto(f"{root}items/{posts[0].id}")
    page.locator(".chip button").first.hover()
    for count in (1, 2):  # slowly, so that the next topic has moved under the pointer
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(".chip a")).to_have_count(1)
    page.goto(f"{root}add")
    page.fill("textarea", "Oil the hinges")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(page.locator("h1")).to_have_text("Oil the hinges")
    assert len(brain.library.get(posts[0].id).topics) == 1
    assert [entry.text() for entry in brain.timeline.entries("note")].count("Oil the hinges") == 1


def test_a_retry_says_how_it_went_and_when_the_next_try_is(brain, page, web):
    busy = web.serve("/busy", "Later.", 503)
    with processing(brain):
        brain.add(busy)
        trouble = page.locator(".day .trouble")
        expect(trouble).to_contain_text("HTTP 503")
        expect(trouble).to_contain_text("The next try is")
        web.serve("/busy", "Broken.", 500)
        page.get_by_role("button", name="Retry").click()
        expect(trouble).to_contain_text("HTTP 500")
        expect(trouble).to_contain_text("Last tried")
        web.serve("/busy", "Gone.", 404)
        page.get_by_role("button", name="Retry").click()
        expect(trouble).to_contain_text("HTTP 404")
        expect(trouble).to_contain_text("No more tries")
        web.serve("/busy", articles.page(articles.INDEXES))
        page.get_by_role("button", name="Retry").click()
        expect(page.locator(".day .title")).to_have_text(articles.INDEXES)


def test_a_refusal_stands_beside_the_field_and_the_draft_stays(brain, posts, page):
    root = page.url
    page.goto(f"{root}topic?name=Tides")
    for control, label, typed, why in (
        ("Rename", "New name", "Boats", "already a topic"),
        ("Merge", "Merge into", "Nothing", "No other topic"),
    ):
        page.locator(".heading").get_by_role("button", name=control).click()
        page.keyboard.type(f"{typed}\n")  # at once: no letter may be taken for a command
        expect(page.locator(":popover-open .refusal")).to_contain_text(why)
        expect(page.get_by_label(label)).to_have_value(typed)
        page.keyboard.press("Escape")
    page.goto(f"{root}add")
    page.fill("textarea", "Oil the hinges")
    page.context.set_offline(True)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".compose .refusal")).to_contain_text("not answering")
    page.context.set_offline(False)
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("Oil the hinges")


def test_a_new_save_appears_and_moves_nothing(brain, timeline):
    page = timeline
    scroll_to(page, 1200)
    page.keyboard.press("j")
    title, top = marked(page).inner_text(), marked(page).bounding_box()["y"]
    shelve(brain, "Newer", datetime(2025, 7, 1, tzinfo=UTC))
    expect(page.locator(".day .title").first).to_have_text("Newer")
    expect(marked(page)).to_have_text(title)
    assert marked(page).bounding_box()["y"] == pytest.approx(top, abs=1)


def test_months_are_reached_by_keyboard(timeline):
    timeline.keyboard.press("m")
    timeline.keyboard.type("Feb")
    with timeline.expect_navigation():
        timeline.keyboard.press("Enter")
    expect(timeline.locator(".day .title").first).to_have_text("Post 11")


def test_on_a_phone_controls_are_near_and_large(posts, page):
    root = page.url
    page.set_viewport_size({"width": 390, "height": 800})
    sizes = """all => all.filter(each => each.checkVisibility()).map(each => {
        const { width, height } = each.getBoundingClientRect();
        return [Math.min(width, height), each.outerHTML];
    })"""
    for path, near in (
        ("", "[name=until]"),
        (f"items/{posts[0].id}", "[name=add]"),
        ("topic?name=Tides", "[popovertarget=rename]"),
        ("backlog", "#choose-all"),
    ):
        page.goto(root + path)
        expect(page.locator(near)).to_be_in_viewport()
        controls = page.locator("main :is(button, .button, select, summary, a.chip, .choose)")
        assert [html for size, html in controls.evaluate_all(sizes) if size < 44] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path


@pytest.mark.parametrize("way_back", ["key", "browser"])
def test_an_item_that_is_finished_in_the_reader_hands_on_its_mark(posts, page, way_back):
    page.goto(f"{page.url}backlog")
    page.keyboard.type("j" * 15)
    opens(page, "Enter", "Post 14")
    page.keyboard.press("d")
    expect(page.locator("#toast")).to_contain_text("Done")
    page.keyboard.press("u") if way_back == "key" else page.go_back()
    expect(marked(page)).to_have_text("Post 15")
    expect(marked(page)).to_be_in_viewport()


def test_undo_returns_to_the_row(posts, page):
    page.goto(f"{page.url}backlog")
    page.keyboard.type("jjd")
    expect(page.locator("#undo")).to_be_visible()
    expect(marked(page)).to_have_text("Post 2")
    page.keyboard.press("z")
    expect(marked(page)).to_have_text("Post 1")


def test_an_earlier_correction_is_undone_by_keyboard(brain, timeline):
    page = timeline
    page.keyboard.type("jd")
    expect(page.locator("#undo")).to_be_visible()
    page.reload()
    opens(page, "z", "Undo")
    page.keyboard.press("z")
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert done(brain) == []


@pytest.mark.parametrize("path", ["backlog", "topic?name=Tides", "digests/next"])
def test_every_list_shows_a_new_save(brain, posts, page, path):
    page.goto(page.url + path)
    shelve(brain, "Newer", topics=["Tides"])
    expect(page.locator(".title", has_text="Newer")).to_be_visible()


def test_the_reader_shows_a_change_from_elsewhere_and_keeps_a_draft(brain, posts, page):
    page.goto(f"{page.url}items/{posts[0].id}")
    page.keyboard.type("cHalf a tho")
    perform(brain, action_named("edit"), posts[0].id, options={"title": "Neaps"})
    expect(page).to_have_title("Neaps · brainmail")
    page.keyboard.type("ught")
    expect(page.get_by_label("Your remark")).to_have_value("Half a thought")
