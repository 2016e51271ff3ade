import json
from datetime import UTC, datetime, timedelta

import lxml.html
import pytest

from brainmail.actions.read import Reader
from brainmail.mail.values import MAX_NOTE_CHARACTERS
from brainmail.outgoing.outbox import Outbox
from brainmail.timeline import kinds
from brainmail.timeline.entry import TOMBSTONE
from tests.support.articles import note_mail, receive, shelve
from tests.support.fake_model import FakeModel
from tests.support.pictures import drawn, encoded, mail_with

MARCH = datetime(2024, 3, 10, 23, 30, tzinfo=UTC)
TIDES = "High tide reaches most coasts some hours after the moon has passed overhead."


def texts(reply, selector):
    found = lxml.html.fromstring(reply.text).cssselect(selector)
    return [" ".join(element.text_content().split()) for element in found]


def link(reply, selector):
    (found,) = lxml.html.fromstring(reply.text).cssselect(selector)
    return str(reply.url.join(found.get("href")))


def test_every_page_of_an_empty_home_says_so(client):
    expected = {
        "/": "Nothing saved yet",
        "/topics": "No topics yet",
        "/search?q=tides": "Nothing matches",
        "/search": "Search everything",
        "/ask": "Ask about anything",
        "/digests": "No digest has gone out",
        "/digests/next": "Nothing is waiting",
        "/status": "0 messages read",
    }
    for path, words in expected.items():
        assert words in client.get(path).raise_for_status().text


class TestInAnotherZone:
    @pytest.fixture
    def home(self, home):
        return home.configure(timezone="Asia/Tokyo")

    def test_saves_go_under_their_local_day_and_a_second_save_shows_again(self, brain, client):
        item = shelve(brain, "Tides", MARCH, note="first look")
        receive(brain, note_mail(f"second look\n{item.url}", date=MARCH + timedelta(days=21)))
        page = client.get("/")
        assert texts(page, ".day b") == ["1 Apr 2024", "11 Mar 2024"]
        assert texts(page, ".note") == ["second look", "first look"]
        assert texts(page, ".again") == ["saved again"]
        march = client.get(link(page, '[title="March 2024: 1 save"]'))
        assert texts(march, ".day b") == ["11 Mar 2024"]


def test_paging_reaches_every_item_once(brain, client):
    with brain.timeline.transaction():
        for number in range(45):
            receive(brain, note_mail(f"Thought {number}", date=MARCH))
    first = client.get("/")
    second = client.get(link(first, "[rel=next]"))
    titles = texts(first, ".title") + texts(second, ".title")
    assert sorted(titles) == sorted(f"Thought {number}" for number in range(45))
    assert texts(second, ".pager a") == ["← Newer"]


def test_a_bad_address_gets_a_page_that_says_why(brain, client):
    shelve(brain, "Tides")
    expected = {
        "/?until=yesterday": (400, "YYYY-MM-DD"),
        "/?page=0": (400, "not a page number"),
        "/?page=" + "9" * 30: (400, "not a page number"),
        "/?until=0001-01-01": (200, "Nothing was saved this far back"),
        "/?until=9999-12-31": (200, "Tides"),
        "/items/nonsense": (404, "not in your library"),
        "/topic?name=%00%ff": (404, "No item has the topic"),
        "/digests/nonsense": (404, "No digest"),
        "/search?q=" + "a" * 1001: (400, "at most 1,000"),
        "/search?q=%22c%2B%2B+(%00": (200, "Nothing matches"),
        "/ask?turns=nonsense": (200, "What did I save this week?"),
        "/static/%2e%2e/base.html.j2": (404, "no page at this address"),
    }
    for path, (status, words) in expected.items():
        reply = client.get(path)
        assert (reply.status_code, words in texts(reply, "main")[0]) == (status, True), path


def test_the_reader_has_the_text_the_neighbours_and_the_entries(brain, client):
    text = ["Spring tides flood the estuary.", "Its currents turn."]
    item = shelve(brain, "Tides", topics=["Oceans"], summary="They lag.", text="\n\n".join(text))
    shelve(brain, "Currents", topics=["Oceans"], text="Spring tides drive estuary currents.")
    shelve(brain, "Bread", topics=["Baking"])
    page = client.get(f"/items/{item.id[:8]}")
    assert texts(page, ".card p") == ["They lag."]
    assert texts(page, ".prose p") == text
    assert texts(page, ".related .title") == ["Currents"]
    nodes = lxml.html.fromstring(page.text).cssselect(".lineage text")
    assert [node.text for node in nodes] == ["note", "link", "page", "summary", "topics"]


def test_a_picture_is_shown_and_an_attachment_is_only_offered(brain, client):
    markup = b"<h1>Minutes</h1>"
    receive(brain, mail_with({"board.png": encoded(drawn()), 'mi"nütes.xml': markup}))
    brain.process()
    (item,) = brain.items()
    page = client.get(f"/items/{item.id}")
    assert client.get(f"/items/{item.id}/thumbnail").content.startswith(b"\xff\xd8")
    file = client.get(link(page, ".files li:last-child a"))
    assert file.content == markup
    assert file.headers["content-type"] == "application/octet-stream"
    assert file.headers["content-disposition"].endswith("''mi%22n%C3%BCtes.xml")
    raw_mail = brain.timeline.latest(kinds.NOTE).text("raw")
    assert client.get(f"/items/{item.id}/files/{raw_mail}").status_code == 404


def test_adding_keeps_the_words_and_shows_the_item(brain, client):
    page = client.post("/add", data={"text": "Café list\r\nmilk & eggs"})
    assert texts(page, "h1") == ["Café list"]
    assert texts(page, "#toast") == ["Saved."]
    assert [item.note for item in brain.items()] == ["Café list\nmilk & eggs"]
    page = client.post("/add", data={"text": "https://a.example/1 https://a.example/2"})
    assert len(texts(page, ".row")) == 3


def test_a_note_that_is_refused_is_handed_back(brain, client):
    assert "nothing to save" in client.post("/add", data={"text": " \r\n"}).text
    long = "é" * (MAX_NOTE_CHARACTERS + 1)
    page = client.post("/add", data={"text": long})
    assert page.status_code == 400
    assert "at most 5,000,000" in page.text and long in page.text
    assert brain.items() == []


def test_tagging_takes_a_list_and_names_what_is_wrong(brain, client):
    item = shelve(brain, "Tides", topics=["Oceans"])
    client.post(f"/items/{item.id}/tag", data={"add": "C++, to read ,", "remove": "Oceans"})
    assert brain.library.get(item.id).topics == ("C++", "to read")
    assert texts(client.get(link(client.get("/"), ".chip:first-child")), "h1") == ["C++"]
    refused = client.post(f"/items/{item.id}/tag", data={"add": "x" * 61})
    assert refused.status_code == 400 and "1 to 60 letters" in refused.text


def test_merging_moves_the_items_and_the_old_address_follows(brain, client):
    shelve(brain, "Tides", topics=["Seas"])
    shelve(brain, "Currents", topics=["Oceans"])
    page = client.post("/topics/merge", data={"from": "Seas", "into": "Oceans"})
    assert sorted(texts(page, ".title")) == ["Currents", "Tides"]
    assert texts(client.get("/topic?name=Seas"), "h1") == ["Oceans"]


def test_the_topics_page_charts_what_recurs_and_finds_a_topic(brain, client):
    for number in range(3):
        shelve(brain, f"Sea {number}", MARCH, topics=["Oceans", "Sailing"])
    shelve(brain, "Loaf", topics=["Baking", "Bread"])
    page = client.get("/topics?like=SAIL")
    assert texts(page, ".trends bdi") == ["Oceans", "Sailing"]
    assert texts(page, ".columns bdi") == ["Sailing"]


def test_a_past_digest_keeps_its_numbers_and_loses_what_was_forgotten(brain, client):
    first, second = shelve(brain, "Tides"), shelve(brain, "Bread")
    numbers = {line.item.id: str(line.number) for line in brain.digest_sender.compose().lines()}
    assert sorted(texts(client.get("/digests/next"), ".title")) == ["Bread", "Tides"]
    digest = Outbox(brain.config, brain.timeline).record_digest(brain.digest_sender.compose())
    assert texts(client.get("/digests"), ".title") == []
    brain.timeline.append(kinds.DELIVERED, {"certain": True}, [digest])
    brain.timeline.append(TOMBSTONE, {}, brain.timeline[first.id].associated_with)
    listed = client.get("/digests")
    page = client.get(link(listed, ".title"))
    assert texts(page, ".title") == ["Bread"]
    assert texts(page, ".number") == [numbers[second.id]]
    assert "Tides" not in listed.text + page.text


def test_status_lists_failures_and_retries_them(brain, client, web):
    brain.add(web.url("/gone"))
    brain.process()
    page = client.get("/status")
    assert texts(page, ".figures dd") == ["1", "0", "0", "1"]
    assert "HTTP 404" in texts(page, ".row")[0]
    assert texts(client.post("/retry"), ".figures dd") == ["1", "0", "1", "0"]


def test_a_page_behind_a_wall_points_to_the_bookmarklet(brain, client, web):
    item = brain.add(web.serve("/members", "Members only", 401))
    brain.process()
    assert link(client.get(f"/items/{item.id}"), "p.quiet a").endswith("/add#bookmarklet")
    assert texts(client.get("/add"), "#bookmarklet a") == ["Save to brainmail"]


def test_a_conversation_works_without_the_script(brain, client):
    item = shelve(brain, "Tides", text=TIDES)
    page = client.post("/ask", data={"question": "When does high tide reach the coasts?"})
    assert f"{item.id}?passage=High+tide" in link(page, ".citation")
    turns = page.url.params["turns"]
    page = client.post("/ask", data={"question": "tell me more about 1", "turns": turns})
    assert len(texts(page, ".turn")) == 2
    assert texts(page, "#latest .title") == ["Tides"]


class TestWithAModel:
    @pytest.fixture
    def home(self, home):
        with FakeModel("High tide reaches most coasts some hours after the moon [1].") as model:
            settings = {"provider": "ollama", "host": model.host, "name": model.name}
            yield home.configure(model=settings)

    def test_an_answer_is_streamed_and_then_has_an_address(self, brain, client):
        shelve(brain, "Tides", text=TIDES)
        form = {"question": "When does high tide reach the coasts?"}
        reply = client.post("/ask", data=form, headers={"X-Script": "1"})
        events = [json.loads(line) for line in reply.text.splitlines()]
        assert "hours after the moon" in "".join(event.get("html", "") for event in events)
        page = client.get(events[-1]["address"])
        assert "Written by fake:1b" in page.text
        assert texts(page, "details p") == [TIDES]


def test_a_fault_in_a_page_is_logged_and_shown(brain, client, monkeypatch, caplog):
    monkeypatch.setattr(Reader, "topics", lambda _: 1 / 0)
    page = client.get("/topics")
    assert page.status_code == 500 and "ZeroDivisionError" in page.text
    assert "The page /topics failed" in caplog.text


def test_the_front_suggests_what_to_read_once_there_is_a_choice(brain, client):
    for title in ("Tides", "Bread", "Locks"):
        shelve(brain, title, MARCH)
    assert texts(client.get("/"), "#read-next .title") == []
    shelve(brain, "Queues", MARCH)
    assert len(texts(client.get("/"), "#read-next .title")) == 3


def test_a_retry_is_under_way_before_any_agent_has_seen_it(brain, client, web):
    brain.add(web.serve("/busy", "Later.", 503))
    brain.process()
    (item,) = brain.items()
    client.post(f"/items/{item.id}/retry")
    assert "data-trying" in client.get(f"/items/{item.id}").text


@pytest.mark.parametrize("status", [404, 429])
def test_a_retry_that_waits_for_its_host_keeps_the_reason(brain, home, client, web, status):
    pause = {"Retry-After": 3600}
    for url in (web.serve("/a", "No.", status, pause), web.serve("/b", "No.", 429, pause)):
        brain.add(url)
        brain.process()
    (item,) = (item for item in brain.items() if item.url == web.url("/a"))
    for _ in range(2):
        client.post(f"/items/{item.id}/retry")
        brain.process()
    (trouble,) = texts(client.get(f"/items/{item.id}"), ".trouble")
    assert all(words in trouble for words in (item.error, "Last tried", "The next try is"))
    shown = home.run("show", item.id).stdout
    assert item.error in shown and item.error in home.run("list").stdout
    assert f"Retry:   {Reader(brain).attempt(item).next_at:%Y-%m-%d %H:%M}" in shown
