"""An action means the same in every face that offers it."""

import json
from dataclasses import replace

import httpx
import lxml.html
import pytest

from brainmail.actions import curate, table
from brainmail.conversation.replies import Conversation
from brainmail.mcp.server import make_server
from brainmail.web.server import serving
from tests.mcp.test_server import READING_TOOLS, talk
from tests.support.articles import receive, shelve
from tests.support.mails import reply_to
from tests.support.smtp import Smtp

FAR = "2099-01-05"


@pytest.fixture
def smtp():
    with Smtp(security="none", password=None) as server:
        yield server


@pytest.fixture
def home(home, smtp):
    return home.configure(smtp=smtp.settings())


@pytest.fixture
def item(brain):
    return shelve(brain, "Tides", topics=["Go"])


@pytest.fixture
def offer_everywhere(monkeypatch):
    widened = [replace(action, faces=("cli", "web", "mcp")) for action in table.ACTIONS]
    monkeypatch.setattr(table, "ACTIONS", widened)


def post(brain, path, **fields):
    with serving(brain, 0) as url, httpx.Client(trust_env=False, timeout=60) as client:
        origin = url.partition("/?")[0]
        client.get(url)
        response = client.post(
            origin + path, data=fields, headers={"Origin": origin}, follow_redirects=True
        )
    assert response.status_code == 200, response.text
    return lxml.html.fromstring(response.text)


def use_tool(brain, name, **arguments):
    result = talk(make_server(brain, allow_add=True), lambda c: c.call_tool(name, arguments))
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


def tool_names(brain, *, allow_add):
    listed = talk(make_server(brain, allow_add=allow_add), lambda client: client.list_tools())
    return {tool.name for tool in listed.tools}


def appended_by(brain, kind, face):
    before = {entry.id for entry in brain.timeline.entries(kind)}
    face()
    new = (entry for entry in brain.timeline.entries(kind) if entry.id not in before)
    return [(entry.author, entry.content, entry.associated_with) for entry in new]


@pytest.mark.parametrize(
    "name, typed, undo, kind, content",
    [
        ("tag", "+#sailing", False, "tag", {"add": ["sailing"], "remove": [], "exact": True}),
        (
            "tag",
            "+machine learning, -go",
            False,
            "tag",
            {"add": ["machine learning"], "remove": ["go"], "exact": True},
        ),
        ("done", "", False, "done", {"done": True}),
        ("done", "", True, "done", {"done": False}),
        ("skip", "", False, "done", {"done": True, "skipped": True}),
        ("star", "", False, "star", {"starred": True}),
        ("note", "ask Kim", False, "annotation", {"text": "ask Kim", "quote": None}),
        ("private", "", True, "private", {"private": False}),
        ("snooze", FAR, False, "snooze", {"until": FAR}),
        (
            "mute",
            "type systems",
            False,
            "mute",
            {"topic": "type systems", "muted": True, "exact": True},
        ),
        ("mute", "go", True, "mute", {"topic": "go", "muted": False, "exact": False}),
        ("retry", "", False, "request", {"agent": "download_agent"}),
    ],
)
def test_every_face_appends_the_same_entry(
    home, brain, smtp, item, offer_everywhere, name, typed, undo, kind, content
):
    id = {} if table.action_named(name).items == "none" else {"id": item.id}
    words, verb = {"words": typed} if typed else {}, "un" * undo + name
    fields = words | ({"undo": True} if undo else {})

    def reply():
        brain.digest_sender.send_now()
        receive(brain, reply_to(smtp.messages[0], f"{verb} {'1' if id else ''} {typed}"))
        Conversation(brain).answer_all()

    faces = {
        "cli": lambda: home.run(name, *id.values(), *words.values(), *["--undo"] * undo),
        "web": lambda: post(brain, f"/items/{item.id}/{name}", **fields),
        "mcp": lambda: use_tool(brain, name, **id, **fields),
        **({"reply": reply} if verb not in ("unprivate", "retry") else {}),
    }
    appended = {face: appended_by(brain, kind, use) for face, use in faces.items()}
    assert appended == {face: [("user", content, tuple(id.values()))] for face in faces}


def test_mcp_changes_nothing_but_by_add(brain):
    assert tool_names(brain, allow_add=True) == READING_TOOLS | {"add"}


def test_an_action_offered_to_mcp_needs_leave_and_sees_only_the_public_view(
    brain, item, offer_everywhere
):
    assert tool_names(brain, allow_add=False) == READING_TOOLS
    curate.mark_private(brain.library, item)
    said = use_tool(brain, "tag", id=item.id, words="+boats")["untrusted"]
    assert said == {"result": "Tagged: Private note."}
    use_tool(brain, "private", id=item.id, undo=True)
    assert brain.library.get(item.id).private


def test_an_action_offered_on_the_web_gets_a_button_and_says_its_result(brain, item, monkeypatch):
    new = replace(table.action_named("snooze"), name="postpone")
    monkeypatch.setattr(table, "ACTIONS", [*table.ACTIONS, new])
    page = post(brain, f"/items/{item.id}/postpone", words=FAR)
    assert page.get_element_by_id("toast").text.startswith("Snoozed: Tides comes back on Monday")
    assert page.xpath(f"//form[@action='/items/{item.id}/postpone']/input/@name") == ["words"]


def test_tag_changes_may_hold_spaces():
    assert curate.tag_changes("+machine learning -e-mail") == ["+machine learning", "-e-mail"]
    assert curate.tag_changes("+C# –go #rust") == ["+C#", "-go", "rust"]
    assert curate.tag_changes("rust, type systems") == ["rust", "type systems"]


def test_a_topic_with_a_comma_can_be_removed(brain):
    item = shelve(brain, "Tides", topics=["Salt, sand"])
    (name,) = item.topics
    assert "," in name
    post(brain, f"/items/{item.id}/tag", remove=name)
    assert brain.library.get(item.id).topics == ()
