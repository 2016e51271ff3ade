from datetime import UTC, datetime

import pytest
from PIL import ExifTags, Image

from brainmail.actions import collect
from brainmail.sources.files import importing
from tests.support.pictures import drawn, encoded
from tests.support.speech import noise, recorded

MEMO = b"ID3\x03" + bytes(100)


def imported(brain, *paths):
    warnings = []
    tally = collect.import_files(brain, paths, warn=warnings.append)
    return tally, warnings, sorted(item.title for item in brain.items())


def test_a_folder_of_photos_and_memos_is_imported_once_and_dated_by_the_camera(brain, tmp_path):
    exif = Image.Exif()
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    tags[ExifTags.Base.DateTimeOriginal] = "2024:05:03 12:00:00"
    tags[ExifTags.Base.OffsetTimeOriginal] = "+02:00"
    (folder := tmp_path / "roll" / "2024").mkdir(parents=True)
    (folder / "a.jpg").write_bytes(encoded(drawn(), "JPEG", exif=exif.tobytes()))
    (folder / "._a.jpg").write_bytes(b"what macOS leaves beside a file")
    (folder / "b.mp3").write_bytes(MEMO)
    assert imported(brain, folder.parent)[2] == ["a.jpg", "b.mp3"]
    assert brain.items()[-1].saved_at == datetime(2024, 5, 3, 10, tzinfo=UTC)
    assert imported(brain, folder / "b.mp3")[0].duplicates == 1


@pytest.mark.parametrize("ending", ["mov", "m4a"])
def test_a_video_or_memo_is_dated_by_its_device_if_that_had_a_clock(brain, tmp_path, ending):
    (folder := tmp_path / "roll").mkdir()
    for name, made in (("a", "2024-05-03T10:00:00Z"), ("b", "1970-01-01T00:00:09Z")):
        data = recorded(noise(1), ending=ending, creation_time=made)
        (folder / f"{name}.{ending}").write_bytes(data)
    imported(brain, folder)
    undated, dated = brain.items()
    assert dated.saved_at == datetime(2024, 5, 3, 10, tzinfo=UTC) < undated.saved_at


def test_the_pictures_within_an_export_are_not_items(brain, tmp_path):
    (assets := tmp_path / "export" / "assets").mkdir(parents=True)
    (assets / "logo.png").write_bytes(encoded(drawn()))
    (assets.parent / "links.txt").write_text("https://a.example/one\n")
    (assets.parent / "memo.mp3").write_bytes(MEMO)
    assert imported(brain, assets.parent)[2] == ["https://a.example/one", "memo.mp3"]


def test_a_huge_file_is_named_and_stops_no_other(brain, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "MAX_MEDIA_MB", 0.001)
    (folder := tmp_path / "memos").mkdir()
    (folder / "huge.mp3").write_bytes(MEMO * 20)
    (folder / "small.mp3").write_bytes(MEMO)
    _, warnings, titles = imported(brain, folder)
    assert titles == ["small.mp3"]
    assert "huge.mp3: it is over" in warnings[0]
