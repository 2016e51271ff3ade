import json
import re
from datetime import date
from urllib.parse import unquote

import lxml.html
import pytest
import yaml
from markdown_it import MarkdownIt

from brainmail.actions import curate
from brainmail.errors import BrainmailError
from brainmail.exports.markdown import MANIFEST, export_vault, note_name, note_of
from brainmail.library.media import PHOTO
from brainmail.media.copies import read_copy
from brainmail.timeline.blobs import Blob
from brainmail.timeline.entry import new_entry
from tests.support.articles import TIDES, note_mail, page, receive

AWKWARD = [
    "Colons: \"quotes\" & 'more'",
    "---\nid: other\n---",
    "../../outside",
    "<script>alert(1)</script> <img src=x>",
    "![pixel](https://site.example/p.png) [[Other note]] #tag",
    "`code` *stars* _under_ <% run() %>",
    "Heading\n=====",
    "    indented",
    "CON.",
    "潮" * 300,
]


def parts(text):
    _, front, body = re.split(r"^---\n", text, maxsplit=2, flags=re.M)
    return yaml.safe_load(front), body


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "vault").mkdir()
    return tmp_path / "vault"


def test_each_item_is_a_file_with_front_matter_and_wiki_links(laptop, vault):
    export_vault(laptop.library, vault)
    notes = [parts(path.read_text()) for path in vault.rglob("*.md")]
    by_title = {front["title"]: (front, body) for front, body in notes}
    assert {front["id"] for front, _ in notes} == {item.id for item in laptop.items()}

    item = next(item for item in laptop.items() if item.title == TIDES)
    front, body = by_title[TIDES]
    assert (front["url"], front["saved_at"]) == (item.url, item.saved_at.replace(microsecond=0))
    assert front["tags"] == re.findall(r"\[\[(.*?)\]\]", body) == list(item.topics) != []
    assert all(text in body for text in ("For the café", item.summary))
    assert "overhead.\n\nThe ocean" in body
    (attached,) = re.findall(r"\[\[(attachments/.*?)\]\]", by_title["The budget"][1])
    assert (vault / attached).read_bytes() == b"PK\x03\x04"
    assert any("## Not read" in body and "404" in body for _, body in notes)


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_saved_text_stays_text(brain, shelve, vault, text):
    item = shelve(brain, text)
    export_vault(brain.library, vault)
    (path,) = vault.glob("*.md")
    front, body = parts(path.read_text())
    assert (front["id"], front["title"]) == (item.id, item.title)

    html = MarkdownIt().render(body)
    assert set(re.findall(r"<(\w+)", html)) == {"h1", "h2", "p", "a"}
    assert html.count("<h1>") == html.count("<a ") == 1
    assert len(re.findall(r"(?<!\\)\[\[", body)) == len(item.topics)
    assert not re.search(r"<%|\s#tag", re.sub(r"(?m)^title: .*#tag.*", "", path.read_text()))


def exported(brain, vault):
    export_vault(brain.library, vault)
    (path,) = vault.glob("*.md")
    return parts(path.read_text())[1]


def test_what_is_set_aside_and_what_was_left_unread_are_exported(brain, vault):
    forward = "Begin forwarded message:\n\nFrom: kim@example.org\nSubject: Talk\n\nSee *minute* 12"
    overlong = "https://site.example/" + "a" * 8000
    receive(brain, note_mail(f"{overlong}\n\n{forward}\nhttps://site.example/talk"))
    body = exported(brain, vault)
    assert "## Notice\n\nAn address of over 8,000 characters" in body
    assert r"See \*minute\* 12" in body.partition("## Set aside")[2]


def test_each_save_s_address_is_exported(machines, web, vault):
    brain = machines.open("laptop")
    urls = [web.serve(path, page(TIDES)) for path in ("/tides", "/tides?ref=kim")]
    for url in (*urls, urls[0]):
        receive(brain, note_mail(url))
    brain.process()
    assert sorted(re.findall(r"<(http.*?)>", exported(brain, vault))) == urls


def test_a_note_keeps_its_indentation_and_is_no_code(brain, vault):
    receive(brain, note_mail("hosts:\n  lemur\n\n    *tapir*"))
    html = MarkdownIt().render(body := exported(brain, vault))
    assert "hosts:\n  lemur\n\n    \\*tapir" in body.replace("\xa0", " ")
    assert "<code>" not in html


def test_a_link_that_is_not_to_the_web_is_not_clickable(brain, shelve):
    _, body = parts(note_of(shelve(brain, "A", url="javascript:alert(1)"), "", ""))
    assert "javascript" not in body


def test_a_second_export_follows_the_library_and_spares_the_user_s_writing(laptop, vault):
    export_vault(laptop.library, vault)
    assert export_vault(laptop.library, vault).written == 0
    edited, retagged, forgotten = laptop.items()
    (vault / "Mine.md").write_text("My own page")
    (vault / note_name(edited)).write_text("My own words")
    for item in (edited, retagged):
        curate.tag(laptop.library, item, ["+weekend"])
    laptop.timeline.append("tombstone", {}, [forgotten.id])

    assert export_vault(laptop.library, vault).edited == [note_name(edited)]
    texts = {path.name: path.read_text() for path in vault.glob("*.md")}
    assert "[[weekend]]" in texts.pop(note_name(retagged))
    assert texts == {"Mine.md": "My own page", note_name(edited): "My own words"}


def test_a_manifest_reaches_nothing_outside_the_vault(laptop, vault):
    export_vault(laptop.library, vault)
    name, hash = next(iter(json.loads((vault / MANIFEST).read_text()).items()))
    outside = (vault / name).rename(vault.parent / "outside.md")
    (vault / MANIFEST).write_text(json.dumps({"../outside.md": hash}))
    export_vault(laptop.library, vault)
    assert outside.exists()

    (vault / MANIFEST).write_text("{")
    with pytest.raises(BrainmailError, match="Delete it and export again"):
        export_vault(laptop.library, vault)


def test_the_users_nested_lists_are_lists(brain, vault):
    jobs = "Jobs\n- Shed\n  - oil the *hinges*\n     1. #first\n- [x] Pond\nThat is all"
    receive(brain, note_mail(jobs))
    html = MarkdownIt().render(exported(brain, vault)).replace("\n", "")
    assert (
        "<p>Jobs</p><ul><li>Shed<ul><li>oil the *hinges*<ol><li>#first</li></ol></li></ul></li>"
        "<li>[x] Pond</li></ul><p>That is all</p>"
    ) in html


def test_an_article_keeps_its_form_and_byline_and_runs_nothing(brain, shelve, vault):
    html = (
        "<h2>Tides</h2><p>Use <code>$= run()</code> &lt;b&gt; [[Other]] #tag</p>"
        '<p><img src="https://a.example/kept.png" alt="Kept"><img src="https://a.example/far.png">'
        '<pre class="language-python">![a](b) <% x %>\n## no heading</pre>'
        '<ul><li><pre class="language-dataviewjs">run()</pre></ul>'
    )
    item, read = shelve(brain, "Tides"), read_copy(html.encode(), "")
    fields = {"markdown": read.markdown, "author": "Ada: Marsh", "published": "2025-03-03"}
    page = brain.timeline.append("page", {"content": read.text} | fields, [item.id])
    blob = Blob.of(b"picture")
    kept = {"url": "https://a.example/kept.png", "type": PHOTO, "width": 9, "height": 9, "size": 7}
    content = {"pictures": [kept], "blobs": [blob.hash]}
    brain.timeline.insert(new_entry("pictures", content, [page], author="picture_agent@1"), [blob])

    export_vault(brain.library, vault)
    front, body = parts(next(vault.glob("*.md")).read_text())
    assert (front["author"], front["published"]) == ("Ada: Marsh", date(2025, 3, 3))
    tree = lxml.html.fromstring(MarkdownIt().render(body))
    assert tree.findtext(".//h3") == "Tides"
    assert [(vault / unquote(src)).read_bytes() for src in tree.xpath("//img/@src")] == [b"picture"]
    assert "https://a.example/far.png" in tree.xpath("//a/@href")
    assert tree.xpath("//code/@class") == ["language-python"]
    assert "\n## no heading\n" in body and "\n![a](b) <" in body
    assert not re.search(r"<%|`\$=|(?<!\\)(<b|\[\[Other|#tag)", body)
