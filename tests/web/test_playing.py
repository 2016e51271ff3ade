"""Uploading files, and playing a recording from a timestamp."""

import random
import tracemalloc

import pytest
from playwright.sync_api import expect

from brainmail.actions import save
from brainmail.agents import recordings
from tests.support.articles import receive
from tests.support.pictures import drawn, encoded, mail_with
from tests.support.speech import noise, recorded, silence, spoken, whisper

PICTURE = encoded(drawn())


@pytest.fixture
def home(home):
    return home.configure(speech={"model": whisper()})


def test_an_upload_makes_an_item_of_each_file_with_the_words_as_its_note(brain, client):
    memo = recorded(noise(1))
    files = [("files", ("C:\\me\\a.png", PICTURE)), ("files", ("b.m4a", memo, "text/html"))]
    client.post("/add", data={"text": "From the walk"}, files=files).raise_for_status()
    found = sorted((item.kind, item.files[0].name, item.note) for item in brain.items())
    assert found == [("picture", "a.png", "From the walk"), ("recording", "b.m4a", "From the walk")]


def test_an_empty_or_huge_upload_is_refused(brain, client, monkeypatch):
    empty = client.post("/add", data={"text": "My words"}, files={"files": ("a.m4a", b"")})
    assert (empty.status_code, "is empty" in empty.text, "My words" in empty.text) == (
        400,
        True,
        True,
    )
    monkeypatch.setattr("brainmail.actions.save.MAX_MEDIA_MB", 0.001)
    huge = client.post("/add", files={"files": ("a.png", PICTURE * 3)})
    assert (huge.status_code, "nothing was saved" in huge.text) == (413, True)
    assert brain.items() == []


def test_a_recording_is_served_in_ranges(brain, client):
    data = recorded(noise(1))
    receive(brain, mail_with({"a.m4a": data, "b.png": PICTURE}))
    picture, memo = sorted(brain.items(), key=lambda item: item.kind)

    def get(asked):
        answer = client.get(f"/items/{memo.id}/recording", headers={"Range": f"bytes={asked}"})
        return answer.status_code, answer.content, answer.headers.get("content-range")

    size = len(data)
    assert get("0-1") == (206, data[:2], f"bytes 0-1/{size}")
    assert get("9-") == get("9-99999999") == (206, data[9:], f"bytes 9-{size - 1}/{size}")
    assert get("-5")[:2] == (206, data[-5:])
    assert get(f"{size}-") == (416, b"", f"bytes */{size}")
    assert get("0-1,5-6")[:2] == get("x")[:2] == (200, data)
    assert client.get(f"/items/{picture.id}/recording").status_code == 404


@pytest.mark.parametrize("size", [20_000_000, 40_000_000], ids=["compressed", "large"])
def test_a_seek_holds_only_its_range_in_memory(brain, client, monkeypatch, size):
    monkeypatch.setattr("brainmail.web.pages.items._OPEN_RANGE", 1000)
    data = recorded(noise(1)) + random.Random(1).randbytes(size)
    (item,) = save.add_files(brain, [("a.m4a", data)], "")
    tracemalloc.start()
    try:
        answer = client.get(f"/items/{item.id}/recording", headers={"Range": "bytes=15000000-"})
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()
    assert answer.content == data[15_000_000:15_001_000]
    assert answer.headers["content-range"] == f"bytes 15000000-15000999/{len(data)}"


def test_a_linked_recording_is_served_in_ranges(brain, client, web):
    data = recorded(noise(1))
    brain.add(web.serve("/a.m4a", data, headers={"Content-Type": "audio/mp4"}))
    brain.process()
    answer = client.get(f"/items/{brain.items()[0].id}/recording", headers={"Range": "bytes=-5"})
    assert answer.content == data[-5:]


def test_an_uploaded_talk_plays_from_a_timestamp_and_goes_on_playing(brain, page, monkeypatch):
    monkeypatch.setattr(recordings, "LONGEST_MEMO_SECONDS", 10)
    monkeypatch.setattr("brainmail.web.pages.items._OPEN_RANGE", 4000)
    parts = [silence(40), spoken("The meeting is in the morning."), silence(90)]
    page.goto(page.url.rstrip("/") + "/add")
    talk = {"name": "talk.m4a", "mimeType": "audio/x-m4a", "buffer": recorded(*parts)}
    page.set_input_files("input[type=file]", talk)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("talk.m4a")
    brain.process()
    expect(page.locator("a.timestamp")).to_have_text("0:40")
    page.click("a.timestamp")
    player = page.locator("#player")
    expect(player).to_have_js_property("seeking", False)
    expect(player).to_have_js_property("readyState", 4)
    assert player.evaluate("player => !player.paused && player.currentTime >= 40")
    page.keyboard.type("tto hear\n")
    expect(page.locator(".chip a").first).to_have_text("to hear")
    assert player.evaluate("player => !player.paused && player.currentTime >= 40")
