from email import message_from_bytes, policy
from pkgutil import resolve_name

import pytest

from brainmail.actions.collect import import_files
from brainmail.media import types
from brainmail.media.types import ContentType, is_cut_short, item_kind, media_type_of, type_to_read
from brainmail.media.values import Page, ReadError, Resource
from brainmail.upkeep.merging import sync
from brainmail.workers import Workers
from tests.support.articles import note_mail, receive
from tests.support.pdf import make_pdf
from tests.support.pictures import drawn, encoded

UNTYPED = "application/octet-stream"
PDF = make_pdf(["The kiln was fired slowly through the night."])
PAGE = b"<!DOCTYPE html><p>Sign in"
CUES = [
    "The keeper climbed the lighthouse every evening to trim the wick of the great lamp.",
    "Ships far out at sea steered by its beam, which swept the water twice a minute.",
    "When the fog came down he sounded a horn, and the ships kept away from the rocks.",
]
SRT = "".join(
    f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(CUES, 1)
).encode()


def read_subtitles(resource):
    cues = resource.body.decode().strip().split("\n\n")
    return Page("The keeper", " ".join(cue.split("\n", 2)[2] for cue in cues))


@pytest.fixture
def subtitles(monkeypatch):
    row = ContentType(
        "subtitles",
        labels=("application/x-cues",),
        endings=(".cues",),
        reader=f"{__name__}:read_subtitles",
        reads_links=True,
        item_kind="file",
    )
    monkeypatch.setattr(types, "TYPES", (*types.TYPES, row))
    # A worker process would load the table without the row.
    monkeypatch.setattr(Workers, "call", lambda _, task, *args, **named: task(*args, **named))


def assert_read(brain, kind):
    brain.process()
    (item,) = brain.items()
    assert (item.kind, item.state, item.title) == (kind, "ready", "The keeper")
    assert CUES[0] in item.summary
    assert "-->" not in item.summary
    assert [hit.item.id for hit in brain.recall.search("fog")] == [item.id]


@pytest.mark.parametrize("label", ["application/x-cues", "text/plain", UNTYPED])
class TestOneRowAndAReaderAddAType:
    def test_linked(self, subtitles, brain, web, label):
        brain.add(web.serve("/film.cues", SRT, headers={"Content-Type": label}))
        assert_read(brain, "link")

    def test_attached(self, subtitles, brain, label):
        mail = message_from_bytes(note_mail("", ""), policy=policy.default)
        mail.add_attachment(SRT, *label.split("/"), filename="film.cues")
        receive(brain, mail.as_bytes())
        assert_read(brain, "file")


def test_a_dropped_file_of_an_added_type_is_read(subtitles, brain, tmp_path):
    (tmp_path / "shared/inbox").mkdir(parents=True)
    (tmp_path / "shared/inbox/film.CUES").write_bytes(SRT)
    sync(brain, tmp_path / "shared")
    assert_read(brain, "file")


def test_an_imported_file_of_an_added_type_is_read(subtitles, brain, tmp_path):
    (tmp_path / "film.cues").write_bytes(SRT)
    import_files(brain, [tmp_path / "film.cues"])
    assert_read(brain, "file")


def test_a_folder_of_papers_is_imported_once(brain, tmp_path):
    (tmp_path / "papers/clay").mkdir(parents=True)
    (tmp_path / "papers/clay/kiln.pdf").write_bytes(PDF)
    for _ in range(2):
        import_files(brain, [tmp_path / "papers"])
    brain.process()
    assert [(item.kind, item.state) for item in brain.items()] == [("file", "ready")]
    assert len(brain.recall.search("kiln fired slowly")) == 1


def test_a_refusal_lists_what_is_read(subtitles):
    with pytest.raises(ReadError, match="only web pages, PDFs, text, recordings and subtitles are"):
        type_to_read("video/mp4", b"", "https://a.example/")


@pytest.mark.parametrize("row", types.TYPES, ids=lambda row: row.labels[0])
def test_every_row_can_do_what_it_promises(row):
    assert all(callable(resolve_name(name)) for name in (row.reader, row.cut_short) if name)
    is_read = row.reads_links or row.item_kind == "file"
    assert bool(row.reader) == (is_read and row.item_kind != "recording")
    assert row.magic or not row.cut_short


@pytest.mark.parametrize(
    ("name", "data", "declared", "label", "kind"),
    [
        ("a.txt", PDF, "text/plain", "application/pdf", "file"),
        ("a.pdf", PAGE, UNTYPED, "application/pdf", "file"),
        ("a.pdf", b"Gone", "text/plain", "text/plain", None),
        ("a.md", PAGE, "text/plain", "text/plain", None),
        ("a.html", PAGE, UNTYPED, "text/html", None),
        ("a", encoded(drawn()), "image/gif", "image/png", "picture"),
        ("a.png", encoded(drawn(), "GIF"), UNTYPED, "image/gif", "picture"),
        ("a", encoded(drawn(), "WEBP"), UNTYPED, "image/webp", "picture"),
        ("a.zip", b"PK", "not a label", "application/zip", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_known_by_its_bytes_then_its_label_then_its_name(
    name, data, declared, label, kind
):
    assert media_type_of(name, data, declared) == label
    assert item_kind(label) == kind


@pytest.mark.parametrize(
    ("path", "content_type", "body", "label"),
    [
        ("a", "text/html", b"\n" + PDF, "application/pdf"),
        ("a.pdf", "application/pdf", PAGE, "text/html"),
        ("a.md", "text/markdown", PAGE, "text/markdown"),
        ("a.md", "text/html", b"<p>Rendered", "text/html"),
        ("a.md", UNTYPED, b"# Bees", "text/markdown"),
        ("a.html", "text/plain", b"<p>Source", "text/plain"),
        ("a.md", "", b"<p>Bees", "text/html"),
        ("a", "", b"Bees", "text/plain"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_how_a_link_is_read(path, content_type, body, label):
    assert type_to_read(content_type, body, f"https://a.example/{path}").labels[0] == label


@pytest.mark.parametrize("content_type", ["image/png", UNTYPED, ""])
def test_a_link_to_a_picture_is_refused(content_type):
    with pytest.raises(ReadError, match="only web pages, PDFs, text and recordings are read"):
        type_to_read(content_type, encoded(drawn()), "https://a.example/a.png")


@pytest.mark.parametrize("data", [PDF, encoded(drawn("Bees"))], ids=["pdf", "png"])
def test_half_a_file_is_cut_short(data):
    assert (is_cut_short(data[: len(data) // 2]), is_cut_short(data)) == (True, False)


@pytest.mark.parametrize(
    ("opening", "text"),
    [("\nBees dance.\n", "Bees dance.\nWasps do not."), ("title: Bees", "Wasps do not.")],
)
def test_prose_between_two_rules_is_no_front_matter(opening, text):
    source = f"---\n{opening}\n---\n\nWasps do not."
    assert types.read(Resource("", 200, "text/markdown", source.encode())).text == text
