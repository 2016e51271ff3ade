"""Pages that a browser saved to a file: imported, dropped in the folder, or mailed."""

import plistlib

import pytest

from brainmail.actions import collect
from tests.mail.messages import mime
from tests.support.articles import SOURDOUGH, TIDES, page, receive
from tests.support.backlog import outline, parsed_from, write

URL = "https://sea.example/why-tides-lag"
CHROME = "<!DOCTYPE html>\n<!-- saved from url=(0033){} -->\n"
ARCHIVE = {
    "WebResourceURL": URL,
    "WebResourceMIMEType": "text/html",
    "WebResourceData": page(TIDES).encode(),
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.html",
            CHROME.format(URL) + page(TIDES, head='<link rel=canonical href="http://x.example/1">'),
        ),
        (
            "a.html",
            f"<!--\n Page saved with SingleFile \n url: {URL} \n saved date: x\n-->{page(TIDES)}",
        ),
        ("a.htm", page(TIDES, head=f'<link rel="Canonical" href="{URL}">')),
        (
            "a.html",
            page(TIDES, head=f"<link rel=canonical href=/a><meta property=og:url content={URL}>"),
        ),
        ("a.webarchive", plistlib.dumps({"WebMainResource": ARCHIVE}, fmt=plistlib.FMT_BINARY)),
    ],
    ids=["chrome", "singlefile", "canonical", "og", "safari"],
)
def test_a_saved_page_says_where_it_is_from(tmp_path, name, content):
    (note,) = parsed_from(write(tmp_path / name, content))
    assert (outline([note]), note.attachments) == ([URL], ())
    assert TIDES.encode() in note.links[0].copy.body


def imported(brain, folder, html):
    collect.import_files(brain, [write(folder / "saved.html", html)])


def dropped(brain, folder, html):
    write(folder / "shared" / "inbox" / "saved.html", html)
    collect.sync(brain, folder / "shared")


def mailed(brain, folder, html, disposition="attachment"):
    mail = mime("")
    mail.add_attachment(html, subtype="html", filename="saved.html", disposition=disposition)
    receive(brain, bytes(mail))


def mailed_inline(brain, folder, html):
    mailed(brain, folder, html, "inline")


@pytest.mark.parametrize("send", [imported, dropped, mailed, mailed_inline])
def test_it_repairs_its_item_and_one_with_no_address_is_a_file(brain, web, tmp_path, send):
    url = web.serve("/tides", "Members only", 403)
    brain.add(url)
    brain.process()
    send(brain, tmp_path, CHROME.format(url) + page(TIDES))
    send(brain, tmp_path, page(SOURDOUGH, head='<link rel=canonical href="https://a.example/">'))
    brain.process()
    assert {(item.kind, item.url, item.title, item.state) for item in brain.items()} == {
        ("link", url, TIDES, "ready"),
        ("file", None, SOURDOUGH, "ready"),
    }
    assert len(web.requests) == 1


def test_a_folder_gives_its_pages_without_their_frames(tmp_path):
    write(tmp_path / "saved" / "Tides.html", CHROME.format(URL) + page(TIDES))
    write(tmp_path / "saved" / "Tides_files" / "ad.html", CHROME.format("https://ads.example/1"))
    write(tmp_path / "saved" / "Yeast.html", page(SOURDOUGH))
    tides, frame, yeast = parsed_from(tmp_path / "saved")
    assert outline([tides, frame]) == [URL, "file of another kind"]
    assert yeast.attachments[0].is_page


def test_a_piece_of_a_mails_body_is_no_page(brain):
    mail = mime("Order clay")
    mail.add_attachment(b"<html><p>.", maintype="text", subtype="html", filename="ATT00001.htm")
    receive(brain, bytes(mail))
    assert [(item.kind, item.note) for item in brain.items()] == [("note", "Order clay")]


def mailed_beside(brain, url, html):
    mail = mime(url)
    mail.add_attachment(html, subtype="html", filename="saved.html")
    receive(brain, bytes(mail))
    brain.process()
    return {(item.url, item.title, item.state) for item in brain.items()}


def test_one_with_no_address_repairs_the_link_beside_it(brain, web):
    url = web.serve("/2025/tides.html", "Members only", 403)
    brain.add(url)
    brain.process()
    assert mailed_beside(brain, url, page(TIDES)) == {(url, TIDES, "ready")}


@pytest.mark.parametrize("path", ["/bread", "/p/17", "/baking-between-tides"])
def test_it_is_not_taken_for_a_link_that_it_only_mentions_or_shares_a_word_with(brain, web, path):
    url = web.serve(path, page(SOURDOUGH))
    assert mailed_beside(brain, url, page(TIDES, head=f'<link rel=next href="{url}">')) == {
        (url, SOURDOUGH, "ready"),
        (None, TIDES, "ready"),
    }
