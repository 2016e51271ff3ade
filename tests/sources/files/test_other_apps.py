"""Exports in the shapes that browsers and reading apps write."""

import json
import zipfile
from datetime import UTC, datetime

import pytest

from brainmail.actions.collect import import_files
from brainmail.errors import BrainmailError, UsageError
from brainmail.mail.values import Skipped
from brainmail.sources.files.importing import UNKNOWN_FILE
from tests.mail.messages import ARTICLE
from tests.support.backlog import outline, parsed_from, write

URL, TITLE = "https://quay.example/ferry", "Skerry's ferry"
ISO, SECONDS = "2021-03-04T10:00:00Z", 1614852000
SAVED = datetime(2021, 3, 4, 10, tzinfo=UTC)
MARKS = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<H1>Bookmarks</H1>\n"

CHROME = {"name": TITLE, "url": URL, "date_added": "13259325600000000"}
FIREFOX = {"title": TITLE, "uri": URL, "dateAdded": SECONDS * 10**6, "tags": "sea"}
LINKWARDEN = {"name": TITLE, "url": URL, "description": "Ask", "createdAt": ISO, "tags": []}
# Each app's export of one link, with the tags, the note and the marks that it gives.
EXPORTS = {
    "Chrome": (
        {"roots": {"bar": {"name": "Barre", "children": [{"name": "Sea", "children": [CHROME]}]}}},
        (("Sea",), "", []),
    ),
    "Firefox": (
        {
            "root": "placesRoot",
            "children": [
                {"title": "Barre", "root": "toolbarFolder", "children": [FIREFOX]},
                {"root": "tagsFolder", "children": [{"title": "sea", "children": [FIREFOX]}]},
            ],
        },
        (("sea",), "", []),
    ),
    "Pinboard": (
        [
            {
                "href": URL,
                "description": TITLE,
                "extended": "Ask",
                "time": ISO,
                "toread": "no",
                "tags": "a b",
            }
        ],
        (("a", "b"), "Ask", ["done"]),
    ),
    "wallabag": (
        [
            {"url": URL, "title": TITLE, "created_at": ISO, "is_archived": 0, "is_starred": 1}
            | {"tags": [{"label": "sea"}], "_links": {"self": {"href": "/api/entries/1"}}}
        ],
        (("sea",), "", ["star"]),
    ),
    "Omnivore": (
        [
            {"url": URL, "title": TITLE, "savedAt": ISO, "state": "Archived", "labels": ["sea"]}
            | {"description": "The page's own blurb", "publishedAt": "2001-01-01"}
        ],
        (("sea",), "", ["done"]),
    ),
    "Karakeep": (
        {
            "bookmarks": [
                {"title": TITLE, "createdAt": SECONDS, "content": {"type": "link", "url": URL}}
                | {"note": "Ask", "archived": False, "tags": [], "lists": ["k"]}
            ],
            "lists": [{"id": "k", "name": "Sea", "parentId": None}],
        },
        (("Sea",), "Ask", []),
    ),
    "Linkwarden": (
        {
            "name": "Kim",
            "collections": [
                {"id": 1, "name": "Sea", "links": [], "rssSubscriptions": [{"url": URL}]},
                {"id": 2, "name": "Boats", "parentId": 1, "links": [LINKWARDEN]},
            ],
            "pinnedLinks": [LINKWARDEN],
        },
        (("Sea", "Boats"), "Ask", ["star"]),
    ),
    "GoodLinks": (
        [
            {
                "url": URL,
                "title": TITLE,
                "addedAt": SECONDS + 0.5,
                "readAt": SECONDS,
                "starred": True,
            }
        ],
        ((), "", ["done", "star"]),
    ),
    "Readwise": (
        f"Title,URL,Document tags,Saved date,Location\n"
        f"{TITLE},{URL},\"['a, b', 'favorite', 'c']\",{ISO},archive",
        (("a, b", "c"), "", ["done", "star"]),
    ),
    "Matter": (
        f"Title,URL,Saved,Favorited,Read,Last Interaction Date\n"
        f"{TITLE},{URL},TRUE,True,False,{ISO}",
        ((), "", ["star"]),
    ),
    "wallabag's CSV": (
        f'Title;URL;Content;"MIME Type";"Creation date"\n'
        f"{TITLE};{URL};{'a ' * 99_999};;04/03/2021 10:00",
        ((), "", []),
    ),
    "linkding": (
        f'{MARKS}<DL><DT><A HREF="{URL}" ADD_DATE="{SECONDS}" TOREAD="1"'
        ' TAGS="a,linkding:archived">'
        f"{TITLE}</A><DD>Blurb[linkding-notes]Ask[/linkding-notes]</DL>",
        (("a",), "Blurb\nAsk", ["done"]),
    ),
    "Safari": (
        f"{MARKS}<DT><H3>Favoris</H3><DL></DL><DT><H3>Sea</H3><DL>"
        f'<DT><A HREF="{URL}" ADD_DATE="04/Mar/2021:10:00:00 +0000">'
        "Skerry&amp;#39;s ferry</A></DL>",
        (("Sea",), "", []),
    ),
    "Google": (
        f"{MARKS}<DL><DT><H3>Unlabeled</H3><DL>"
        f'<DT><A HREF="{URL}" ADD_DATE="{SECONDS}">{TITLE}</A>'
        '<DD>&lt;p&gt;Ask&lt;/p&gt; at <a href="https://b.example/">the quay</a> first</DL></DL>',
        ((), "Ask\nat the quay first", []),
    ),
}


def exported(folder, content, name="export"):
    return write(folder / name, content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize(("content", "expected"), EXPORTS.values(), ids=EXPORTS)
def test_one_link_as_each_app_writes_it(tmp_path, content, expected):
    (note,) = parsed_from(exported(tmp_path, content))
    assert (note.links[0].url, note.links[0].title, note.saved_at) == (URL, TITLE, SAVED)
    assert (note.tags, note.words, [mark.kind for mark in note.marks]) == expected
    assert parsed_from(tmp_path) == [note]


def test_a_feeds_rows_and_a_browsers_history_are_no_saves(tmp_path):
    exported(tmp_path, f"Title,URL,Location\nWire,{URL},feed", "a.csv")
    exported(tmp_path, {"history": [{"url": URL, "time": SECONDS}]}, "b.json")
    assert outline(parsed_from(tmp_path)) == [
        "from a feed, and never saved",
        "file of another kind",
    ]


def test_json_that_was_found_and_holds_no_link_is_skipped_once(tmp_path):
    exported(tmp_path, [{"url": "", "date": "build 7"}] * 3, "builds.json")
    assert outline(parsed_from(tmp_path)) == ["file of another kind"]


def test_json_may_have_a_comment_or_be_in_lines(tmp_path):
    lines = "\n".join(json.dumps({"url": f"{URL}/{n}"}) for n in (1, 2))
    found = parsed_from(exported(tmp_path, f"// From the old laptop\n{lines}"))
    assert outline(found) == [f"{URL}/1", f"{URL}/2"]


def test_a_saved_text_is_a_note(tmp_path):
    texts = [{"createdAt": SECONDS, "content": {"type": "text", "text": it}} for it in "ab"]
    first, second = parsed_from(exported(tmp_path, {"bookmarks": texts}))
    assert (first.words, first.links, second.words) == ("a", (), "b")
    assert first.id != second.id


def test_json_that_is_broken_or_has_no_links_says_so(tmp_path):
    with pytest.raises(BrainmailError, match="line 2: this is not valid JSON"):
        parsed_from(exported(tmp_path, f'[{{"url": "{URL}"}},\n{{"url": "htt'))
    with pytest.raises(UsageError, match="Found no links"):
        parsed_from(exported(tmp_path, {"colour": "blue"}))


def test_a_date_that_a_program_garbled_costs_no_link(tmp_path):
    warnings = []
    found = parsed_from(exported(tmp_path, [{"url": URL, "time": "9 Foo"}]), warn=warnings.append)
    assert outline(found) == [URL]
    assert 'record 1: "9 Foo" is no date' in warnings[0]


def test_the_stored_article_stands_in_only_for_a_dead_link(brain, web, tmp_path):
    copy = f"<h2>Cones</h2><p>{ARTICLE}</p>"
    alive = web.serve("/alive", f"<title>Clay</title><p>{ARTICLE.replace('Kiln', 'Oven')}</p>")
    rows = [{"url": url, "title": "Kept", "content": copy} for url in (alive, web.url("/dead"))]
    import_files(brain, [exported(tmp_path, rows)])
    brain.process()
    items = {item.url: item for item in brain.items()}
    assert brain.library.text(items.pop(alive)).startswith("Oven")
    (dead,) = items.values()
    assert (dead.state, dead.title, "404" in dead.notices[0]) == ("ready", "Kept", True)
    assert brain.library.markdown(dead).startswith("## Cones\n\nKiln")


def test_marks_are_stored_once_and_a_later_export_adds_its_own(brain, tmp_path):
    row = {"url": URL, "created_at": ISO, "is_archived": True}
    highlight = {"text": "Really?", "quote": "It runs twice.", "created_at": "2022-01-01T00:00Z"}
    for more in ({}, {"is_starred": True, "annotations": [highlight]}) * 2:
        import_files(brain, [exported(tmp_path, [row | more])])
    (item,) = brain.items()
    assert item.done
    assert [(e.kind, e.content, e.saved_at.year) for e in brain.timeline.children(item.id)] == [
        ("done", {"done": True}, 2021),
        ("star", {"starred": True}, 2021),
        ("annotation", {"text": "Really?", "quote": "It runs twice."}, 2022),
    ]


def test_what_was_read_long_ago_does_not_close_a_new_save(brain, tmp_path):
    brain.add(URL)
    import_files(brain, [exported(tmp_path, [{"url": URL, "created_at": ISO, "is_archived": 1}])])
    assert [item.done for item in brain.items()] == [False]


def test_texts_and_highlights_are_taken_from_the_files_beside_the_list(tmp_path):
    members = {
        "metadata_0_to_20.json": json.dumps([{"url": URL, "savedAt": ISO, "slug": "ferry"}]),
        "content/ferry.html": f"<p>{ARTICLE}</p>",
        "highlights/ferry.md": "> One\n> two \n\nReally?\n\n> Three ",
        "part_000000.csv": f"title,url,time_added\nA,{URL},{SECONDS}",
        "annotations/part_000000.json": json.dumps(
            [{"url": URL, "highlights": [{"quote": "Four"}]}]
        ),
    }
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
            write(tmp_path / "unpacked" / name, text)
    for path in ("a.zip", "unpacked"):
        omnivore, pocket = (it for it in parsed_from(tmp_path / path) if hasattr(it, "links"))
        assert Skipped(UNKNOWN_FILE) not in parsed_from(tmp_path / path)
        assert ARTICLE.encode() in omnivore.links[0].copy.body
        assert [tuple(mark.content.values()) for mark in (*omnivore.marks, *pocket.marks)] == [
            ("Really?", "One\ntwo"),
            ("", "Three"),
            ("", "Four"),
        ]
