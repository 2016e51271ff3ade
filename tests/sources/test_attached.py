"""Several files in one note: Live Photos, empty files, and titles that tell them apart."""

import struct

import pytest

from brainmail.actions import collect, forget, save
from brainmail.actions.export import export
from brainmail.hashing import file_hash
from brainmail.progress import silent
from tests.support.articles import receive
from tests.support.pictures import drawn, encoded, mail_with

PHOTO, OTHER = (encoded(drawn(paper=paper), "JPEG") for paper in ("red", "blue"))


def box(name, content):
    return struct.pack(">I4s", 8 + len(content), name) + content


def video(seconds):
    header = box(b"mvhd", struct.pack(">12x2I", 600, 600 * seconds))
    return box(b"ftyp", b"qt  ") + box(b"mdat", bytes(50)) + box(b"moov", header)


LIVE = {"IMG_1.JPG": PHOTO, "IMG_1.MOV": video(3)}


def by_mail(brain, files, tmp_path):
    receive(brain, mail_with(files))


def by_upload(brain, files, tmp_path):
    save.add_files(brain, list(files.items()), "")


def by_import(brain, files, tmp_path):
    (folder := tmp_path / "roll").mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    warnings = []
    collect.import_files(brain, [folder], warn=warnings.append)
    return warnings


def forget_all(brain):
    for item in brain.items():
        forget.forget(brain, forget.plan_for(brain, item.id))


def names(brain):
    return sorted([file.name for file in item.files] for item in brain.items())


@pytest.mark.parametrize("send", [by_mail, by_upload, by_import])
def test_a_live_photo_is_one_item_that_holds_its_clip(brain, tmp_path, send):
    others = {"a.mov": video(2), "b.MOV": video(1), "b.jpg": OTHER}
    send(brain, LIVE | others, tmp_path)
    assert names(brain) == [["IMG_1.JPG", "IMG_1.MOV"], ["a.mov"], ["b.jpg", "b.MOV"]]
    (live,) = (item for item in brain.items() if item.title == "IMG_1.JPG")
    assert live.kind == "picture"
    assert [brain.timeline.blob(file.blob) for file in live.files] == list(LIVE.values())
    brain.timeline.append("tombstone", {}, [live.id])
    assert not brain.timeline.has_blob(file_hash(LIVE["IMG_1.MOV"]))


@pytest.mark.parametrize("send", [by_mail, by_import])
@pytest.mark.parametrize("data", [video(60), video(3)[:-20]], ids=["long", "cut short"])
def test_another_video_of_the_same_name_stays_an_item(brain, tmp_path, send, data):
    send(brain, LIVE | {"IMG_1.MOV": data}, tmp_path)
    assert names(brain) == [["IMG_1.JPG"], ["IMG_1.MOV"]]


def test_a_live_photo_is_imported_once(brain, tmp_path):
    for _ in range(2):
        by_import(brain, LIVE, tmp_path)
    assert [len(item.saves) for item in brain.items()] == [1]


@pytest.mark.parametrize("send", [by_mail, by_upload, by_import])
@pytest.mark.parametrize("again", [LIVE, ["IMG_1.JPG"], ["IMG_1.MOV"]], ids=" ".join)
def test_a_forgotten_live_photo_is_not_imported_again(brain, tmp_path, send, again):
    send(brain, LIVE, tmp_path)
    forget_all(brain)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    by_import(brain, {name: LIVE[name] for name in again}, elsewhere)
    assert not brain.items()


def test_a_machine_that_never_held_a_forgotten_clip_keeps_it_out(machines, tmp_path):
    first, second = machines.open("first"), machines.open("second")
    by_mail(first, LIVE, tmp_path)
    forget_all(first)
    for entry in first.timeline.entries():
        second.timeline.insert(entry)
    by_import(second, {"IMG_1.MOV": LIVE["IMG_1.MOV"]}, tmp_path)
    assert not second.items()


def test_an_export_keeps_out_what_it_forgot_in_the_same_import(machines, tmp_path):
    first, second = machines.open("first"), machines.open("second")
    by_mail(first, {"IMG_1.JPG": PHOTO}, tmp_path)
    forget_all(first)
    path = tmp_path / "all.jsonl"
    export(first.home, "jsonl", path, blobs=None, progress=silent, remark=print)
    (photo := tmp_path / "IMG_1.JPG").write_bytes(PHOTO)
    collect.import_files(second, [path, photo])
    assert not second.items()


@pytest.mark.parametrize("send", [by_mail, by_import])
def test_a_forgotten_clip_does_not_return_within_its_photo(brain, tmp_path, send):
    send(brain, {"IMG_1.MOV": LIVE["IMG_1.MOV"]}, tmp_path)
    forget_all(brain)
    by_import(brain, LIVE, tmp_path)
    assert names(brain) == [["IMG_1.JPG"]]


def test_a_clip_that_its_photo_holds_is_no_second_item_to_outlive_it(brain, tmp_path):
    by_mail(brain, LIVE, tmp_path)
    by_import(brain, {"IMG_1.MOV": LIVE["IMG_1.MOV"]}, tmp_path)
    assert names(brain) == [["IMG_1.JPG", "IMG_1.MOV"]]


def test_a_new_mail_saves_a_forgotten_live_photo_anew(brain, tmp_path):
    by_import(brain, LIVE, tmp_path)
    forget_all(brain)
    by_mail(brain, LIVE, tmp_path)
    assert names(brain) == [["IMG_1.JPG", "IMG_1.MOV"]]


def test_a_shared_clip_does_not_make_two_photos_one(brain):
    for photo in (PHOTO, OTHER):
        save.add_files(brain, list((LIVE | {"IMG_1.JPG": photo}).items()), "")
    assert len(brain.items()) == 2


def test_a_clip_that_comes_after_its_photo_is_not_lost(brain, tmp_path):
    by_import(brain, {"IMG_1.JPG": PHOTO}, tmp_path)
    by_import(brain, LIVE, tmp_path)
    assert names(brain) == [["IMG_1.JPG"], ["IMG_1.MOV"]]


@pytest.mark.parametrize("beside", [{}, {"a.jpg": PHOTO}], ids=["alone", "beside a photo"])
@pytest.mark.parametrize("name", ["IMG_2.HEIC", "Memo.m4a", "paper.pdf", "table.xlsx"])
def test_the_user_is_told_of_an_empty_attachment(brain, name, beside):
    receive(brain, mail_with({name: b""} | beside))
    (item,) = brain.items()
    assert item.notices == (f"{name} came empty (0 bytes), so it was not saved. Send it again.",)


def test_an_empty_file_in_an_imported_folder_is_named(brain, tmp_path):
    (warning,) = by_import(brain, {"a.jpg": PHOTO, "b.m4a": b""}, tmp_path)
    assert "b.m4a: it is empty" in warning


def test_the_files_of_one_mail_are_titled_apart(brain):
    receive(brain, mail_with({"a.jpg": PHOTO, "b.jpg": OTHER}, subject="Garden"))
    first, second = sorted(brain.items(), key=lambda item: item.title)
    assert (first.title, second.title, first.note) == ("Garden: a.jpg", "Garden: b.jpg", "")
    brain.timeline.append("description", {"title": "A rose", "model": "m"}, [first.id])
    heard = {"content": "Water it.", "memo": True}
    brain.timeline.append("page", heard, [second.id], author="speech_agent@1.0.0")
    assert sorted(item.title for item in brain.items()) == ["Garden: A rose", "Garden: Water it."]


def test_a_live_photo_alone_has_just_the_subject(brain):
    receive(brain, mail_with(LIVE, subject="Garden"))
    assert [item.title for item in brain.items()] == ["Garden"]


def test_files_of_one_name_are_numbered(brain):
    save.add_files(brain, [("image.jpg", PHOTO), ("image.jpg", OTHER)], "")
    assert sorted(item.title for item in brain.items()) == ["image (2).jpg", "image.jpg"]
