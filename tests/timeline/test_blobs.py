import base64
import hashlib
import itertools
import random
import sqlite3
import tracemalloc
import zlib

import pytest

from brainmail.timeline import blobs
from brainmail.timeline.backups import damage
from brainmail.timeline.blobs import Blob
from brainmail.timeline.entry import new_entry
from brainmail.timeline.store import Timeline
from tests.support.articles import receive
from tests.support.pictures import mail_with
from tests.support.tables import database_of

FILE = random.Random(1).randbytes(30_001)


def wrapped(data, width=76, line_end=b"\r\n"):
    text = base64.b64encode(data)
    lines = [text[n : n + width] for n in range(0, len(text), width)]
    return line_end.join([b"Content-Transfer-Encoding: base64", b"", *lines, b"", b"--end--"])


def hold(timeline, data):
    blob = Blob.of(data)
    timeline.insert(entry := new_entry("note", {"blobs": [blob.hash]}), [blob])
    return entry


def stored(timeline):
    return database_of(timeline).value("SELECT total(length(packed)) FROM blobs")


@pytest.mark.parametrize("name", ["paper.pdf", "data.zip"])
def test_an_attachment_is_stored_once_and_its_mail_comes_back_whole(brain, name):
    data = b"%PDF-" * name.endswith("pdf") + random.Random(2).randbytes(500_000)
    note = receive(brain, raw := mail_with({name: data}, "For the file"))
    (file,) = brain.items()[0].files
    assert stored(brain.timeline) < 1.05 * len(data)
    assert brain.timeline.blob(brain.timeline[note.id].text("raw")) == raw
    assert brain.timeline.blob(file.blob) == data


@pytest.mark.parametrize(
    "data",
    [
        wrapped(FILE),
        wrapped(FILE, 72, b"\n"),
        wrapped(FILE) + wrapped(FILE[1:], 64) + wrapped(FILE),
        wrapped(wrapped(FILE)),
        wrapped(FILE).replace(b"\r\n", b"\n", 100),
        wrapped(FILE).replace(b"=", b""),
        wrapped(FILE)[:-30],
    ],
    ids=["crlf", "lf", "several", "nested", "mixed line ends", "unpadded", "cut short"],
)
@pytest.mark.parametrize("large", [10, blobs._LARGE])
def test_any_layout_comes_back_byte_for_byte_and_leaves_nothing_once_erased(
    data, large, monkeypatch
):
    monkeypatch.setattr(blobs, "_LARGE", large)
    timeline = Timeline(None)
    entry = hold(timeline, data)
    assert timeline.blob(entry.blobs[0]) == data
    assert (timeline.blob_hashes(), damage(database_of(timeline))) == (entry.blobs, None)
    timeline.append("tombstone", {}, [entry])
    assert stored(timeline) == database_of(timeline).value("SELECT count(*) FROM blob_parts") == 0


@pytest.mark.parametrize("first", [0, 1])
def test_a_mail_and_its_file_each_outlive_the_other(first):
    timeline, datas = Timeline(None), [wrapped(FILE), FILE]
    entries = [hold(timeline, data) for data in datas]
    timeline.append("tombstone", {}, [entries[first]])
    assert timeline.blob(entries[1 - first].blobs[0]) == datas[1 - first]
    assert timeline.erased_blobs() == set(entries[first].blobs)
    timeline.append("tombstone", {}, [entries[1 - first]])
    assert stored(timeline) == 0


def test_a_large_file_is_stored_and_copied_out_with_no_second_copy_in_memory():
    timeline, data, digest = (
        Timeline(None),
        random.Random(3).randbytes(40_000_000),
        hashlib.sha256(),
    )
    tracemalloc.start()
    try:
        (hash,) = hold(timeline, data).blobs
        timeline.copy_blob(hash, digest.update)
        assert tracemalloc.get_traced_memory()[1] < len(data) / 10
        assert timeline.blob(hash) == data
        assert tracemalloc.get_traced_memory()[1] < 1.3 * len(data)
    finally:
        tracemalloc.stop()
    assert digest.hexdigest() == hash
    assert zlib.decompress(database_of(timeline).value("SELECT packed FROM blobs")) == data


@pytest.mark.parametrize("piece", [1000, blobs._PIECE])
def test_damage_to_a_large_file_is_found(monkeypatch, piece):
    monkeypatch.setattr(blobs, "_LARGE", 10)
    monkeypatch.setattr(blobs, "_PIECE", piece)
    hold(timeline := Timeline(None), FILE)
    with database_of(timeline).open_cell("blobs", "packed", 1, readonly=False) as cell:
        cell[100:104] = b"oops"
    assert "is garbled" in damage(database_of(timeline))


def test_the_database_guards_a_part():
    timeline = Timeline(None)
    hold(timeline, wrapped(FILE))
    for sql in (
        "DELETE FROM blob_parts",
        "UPDATE blob_parts SET width = 4",
        "DELETE FROM blobs WHERE hash IN (SELECT part FROM blob_parts)",
    ):
        with pytest.raises(sqlite3.IntegrityError):
            database_of(timeline).execute(sql)


def test_only_a_redaction_empties_a_note_and_its_links_stay():
    timeline = Timeline(None)
    note = hold(timeline, b"the raw mail")
    link = timeline.append("link", {"url": "https://a.example/"}, [note])
    with pytest.raises(sqlite3.IntegrityError):
        database_of(timeline).execute(
            "UPDATE entries SET content = '{\"redacted\":true}' WHERE seq = 1"
        )
    timeline.append("redaction", {"words": "what stays"}, [note])
    assert (timeline[note.id].content, stored(timeline)) == ({"redacted": True}, 0)
    assert timeline[link.id] == link
    with pytest.raises(sqlite3.IntegrityError):
        database_of(timeline).execute(
            'UPDATE entries SET content = \'{"words":"forged"}\' WHERE seq = 1'
        )


@pytest.mark.parametrize("data", [FILE * 30, wrapped(FILE) * 3], ids=["a file", "with parts"])
@pytest.mark.parametrize("large", [10, blobs._LARGE])
def test_any_range_comes_back(data, large, monkeypatch):
    monkeypatch.setattr(blobs, "_LARGE", large)
    (hash,) = hold(timeline := Timeline(None), data).blobs
    edges = [0, 1, 40_000, 0xFFFF, blobs._PIECE, len(data) - 1, len(data), 10**9]
    for start, end in itertools.combinations_with_replacement(sorted(edges), 2):
        assert timeline.blob(hash, start, end) == data[start:end]
