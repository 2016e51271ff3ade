import codecs
import json

from tests.support.articles import note_mail, receive
from tests.support.daemon import running, wait_for
from tests.support.homes import Home


def test_an_export_is_imported_by_another_home(home, brain, tmp_path):
    receive(brain, note_mail("Café at nine"))
    lines = home.run("export", "--blobs", tmp_path / "out/blobs").stdout
    keys = {"id", "timestamp", "kind", "author", "content", "associated_with"}
    assert [json.loads(line).keys() >= keys for line in lines.splitlines()] == [True, True]
    (tmp_path / "out/all.jsonl").write_text(lines)
    other = Home(tmp_path / "other")
    other.run("import", "--no-process", tmp_path / "out/all.jsonl")
    assert other.run("export").stdout == lines


def test_each_format_goes_where_it_is_told(home, brain, tmp_path):
    brain.add("https://site.example/a")
    home.run("export", "--format", "csv", "-o", tmp_path / "new/a.csv")
    assert (tmp_path / "new/a.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"id,url")
    assert 'HREF="https://site.example/a"' in home.run("export", "--format", "bookmarks").stdout
    assert "1 file written" in home.run("export", "--format", "markdown", tmp_path / "v").stdout


def test_a_wrong_call_says_what_to_do_and_harms_nothing(home, brain):
    brain.add("Milk")
    assert "--output DIR" in home.run("export", "--format", "markdown", status=2).stderr
    assert "own files" in home.run("export", "-o", home.path / "brainmail.db", status=2).stderr
    assert "Name a folder" in home.run("sync", status=2).stderr
    assert len(brain.items()) == 1


def test_run_takes_a_dropped_file_and_shares_its_work(home, tmp_path):
    folder, other = tmp_path / "shared", Home(tmp_path / "other")
    with running(home.configure(sync={"folder": str(folder)})):
        wait_for(lambda: list(folder.glob("entries/*/*.json")))
        (folder / "inbox/todo.txt").write_text("Ask the doctor about a vaccine")
        wait_for(lambda: any(b'"topics"' in p.read_bytes() for p in folder.rglob("*.json")))
    assert "entries received" in other.run("sync", folder).stdout
    assert [(item["title"], item["topics"]) for item in other.json("list")] == [
        ("Ask the doctor about a vaccine", ["Health"])
    ]


def test_an_import_says_that_search_by_meaning_is_still_to_come(home, tmp_path, web):
    (tmp_path / "links.txt").write_text(web.url("/tides"))
    home.configure(search={"embeddings": "auto"})
    assert "adds their meaning" in home.run("import", tmp_path / "links.txt").stderr
