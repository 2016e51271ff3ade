"""Renaming, merging and undoing through the page's own forms."""

import lxml.html
import pytest

from tests.support.articles import shelve
from tests.web.test_pages import texts


@pytest.fixture
def brain(brain):
    shelve(brain, "Tides", topics=["Seas"])
    shelve(brain, "Currents", topics=["Oceans"])
    return brain


def submit(client, page, selector, **typed):
    (form,) = lxml.html.fromstring(page.text).cssselect(selector)
    address, fields = page.url.join(form.action), dict(form.form_values()) | typed
    if form.method == "POST":
        return client.post(address, data=fields)
    return client.get(address, params=fields)


def names(brain):
    return [topic.name for topic in brain.library.topics()]


def test_a_topic_is_renamed_beside_its_heading(brain, client):
    page = client.get("/topic?name=Seas")
    assert submit(client, page, "#rename form", to="Oceans").status_code == 400
    renamed = submit(client, page, "#rename form", to="<b>Brine")
    assert (texts(renamed, "h1"), texts(renamed, ".title")) == (["<b>Brine"], ["Tides"])


def test_a_merge_asks_first_and_is_undone(brain, client):
    page = client.get("/topic?name=Seas")
    assert submit(client, page, "#merge form", into="Lakes").status_code == 404
    asked = submit(client, page, "#merge form", into="oceans")
    assert "will then have 2 items" in asked.text and names(brain) == ["Oceans", "Seas"]
    merged = submit(client, asked, "main form")
    assert names(brain) == ["Oceans"]
    undone = submit(client, merged, "main [action$=undo]")
    assert texts(undone, ".notice") == ["Undone: merging “Seas” into “Oceans”."]
    assert names(brain) == ["Oceans", "Seas"]


def test_a_large_topic_shows_its_narrower_ones(brain, client):
    for number in range(6):
        shelve(brain, f"Sea {number}", topics=["Oceans", *["Reefs"][: number % 2]])
    assert texts(client.get("/topics"), ".outline > *") == ["Oceans", "Reefs"]
    assert texts(client.get("/topic?name=Oceans"), "aside section") == ["Narrower Reefs"]


@pytest.mark.parametrize("width", [390, 1280])
def test_the_field_that_finds_a_topic_has_room_for_a_name(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.get_by_role("link", name="Topics").first.click()
    assert page.get_by_label("Find a topic").bounding_box()["width"] >= 150
