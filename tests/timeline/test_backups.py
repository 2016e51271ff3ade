import random
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from brainmail.actions.backups import back_up, restore
from brainmail.errors import BrainmailError, UsageError
from tests.support.articles import TIDES, note_mail, page, receive
from tests.support.homes import Home
from tests.support.tables import database_of


@pytest.fixture
def fresh(tmp_path):
    return Home(tmp_path / "fresh")


@pytest.fixture
def backup(home, brain, tmp_path):
    receive(brain, note_mail("Buy turmeric for the dal"))
    back_up(home.path, tmp_path / "backup.db")
    return tmp_path / "backup.db"


def everything(home):
    with home.open() as brain:
        timeline = brain.timeline
        blobs = {hash: timeline.blob(hash) for hash in timeline.blob_hashes()}
        return list(timeline.entries()), blobs, brain.items()


def test_a_restored_library_equals_the_one_that_was_backed_up(home, brain, fresh, web, tmp_path):
    receive(brain, note_mail(web.serve("/tides", page(TIDES))))
    brain.process()
    file = tmp_path / "disk" / "my #1 backup?.db"
    file.parent.mkdir()
    assert "1 note" in home.run("backup", file).stdout  # `brain` is open: all is still in the WAL
    assert list(file.parent.iterdir()) == [file]
    assert file.stat().st_mode & 0o777 == 0o600
    fresh.run("status")
    assert "Restored 1 note" in fresh.run("restore", file).stdout
    assert list(file.parent.iterdir()) == [file]
    assert everything(fresh) == everything(home)
    with fresh.open() as restored:
        restored.add("It goes on")
        assert len(restored.items()) == 2


def test_a_backup_made_during_writes_holds_whole_transactions(home, brain, tmp_path):
    stop = threading.Event()

    def write():
        while not stop.is_set():
            with brain.timeline.transaction():
                for _ in range(10):
                    brain.timeline.append("note", {"content": "x" * 500})

    writer = threading.Thread(target=write)
    writer.start()
    counts = set()
    try:
        while len(counts) < 4:
            counts.add(back_up(home.path, tmp_path / "backup.db"))
    finally:
        stop.set()
        writer.join()
    assert {count % 10 for count in counts} == {0}


def test_a_library_with_notes_is_not_overwritten(backup, fresh):
    with fresh.open() as brain:
        brain.add("Mine")
    before = everything(fresh)
    assert "already has notes" in fresh.run("restore", backup, status=1).stderr
    assert everything(fresh) == before


def test_a_home_that_is_in_use_is_not_restored_into(backup, fresh):
    with fresh.open() as brain:
        with pytest.raises(BrainmailError, match="in use"):
            restore(fresh.path, backup)
        assert brain.items() == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"turmeric", b"turmeriq"),
        lambda data: data.replace(b"turmeric", b"turmeri\xff"),
        lambda data: data.replace(b"CREATE TABLE blobs", b"CREATE T\xffBLE blobs"),
        lambda data: data.replace(b"PRIMARY KEY, record TEXT", b"PRIMARY KEY, recorf TEXT"),
        lambda data: b'{"id": "an export"}\n' * 100,
        lambda data: b"",
    ],
)
def test_a_spoilt_backup_is_refused(backup, fresh, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(BrainmailError, match="not a sound brainmail backup"):
        restore(fresh.path, backup)
    assert everything(fresh) == ([], {}, [])


def test_a_backup_with_a_file_that_does_not_unpack_is_refused(brain, backup, fresh):
    packed = database_of(brain.timeline).value("SELECT packed FROM blobs")
    backup.write_bytes(backup.read_bytes().replace(packed, packed[:-4] + bytes(4)))
    with pytest.raises(BrainmailError, match=r"the stored file \w+ is garbled"):
        restore(fresh.path, backup)


def test_a_changed_byte_is_refused_or_changes_nothing(home, backup, tmp_path):
    sound, expected, dice = backup.read_bytes(), everything(home), random.Random(1)
    refused = 0
    for at in dice.sample([at for at, byte in enumerate(sound) if byte], 40):
        backup.write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :])
        target = Home(tmp_path / str(at))
        try:
            restore(target.path, backup)
        except BrainmailError:
            refused += 1
        else:
            assert everything(target) == expected
    assert refused > 20


def test_a_newer_format_is_refused(backup, fresh):
    with closing(sqlite3.connect(backup)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(BrainmailError, match=r"format 99.*Upgrade brainmail"):
        restore(fresh.path, backup)


def test_a_backup_that_was_used_as_a_library_can_still_be_restored(backup, fresh, tmp_path):
    used = Home(tmp_path / "used")
    shutil.copy(backup, used.path / "brainmail.db")
    with used.open() as brain:
        brain.add("Later")
    assert restore(fresh.path, used.path / "brainmail.db") == 2


def test_only_an_earlier_backup_of_the_same_library_is_replaced(home, brain, backup, fresh):
    brain.add("Later")
    assert back_up(home.path, backup) == 2
    fresh.open().close()
    for source, target in [
        (fresh, backup),
        (home, fresh.path / "config.toml"),
        (home, fresh.path / "brainmail.db"),
    ]:
        before = target.stat()
        with pytest.raises(BrainmailError, match="not an earlier backup"):
            back_up(source.path, target)
        assert target.stat().st_ino == before.st_ino


def test_a_damaged_library_does_not_replace_its_good_backup(home, brain, backup):
    good = backup.read_bytes()
    database_of(brain.timeline).execute("INSERT INTO blobs VALUES (?, ?)", "0" * 64, b"rotten")
    with pytest.raises(BrainmailError, match="damaged"):
        back_up(home.path, backup)
    assert backup.read_bytes() == good
    assert not list(backup.parent.glob(".*"))


def test_a_copy_that_does_not_fit_leaves_nothing_behind(home, brain, backup, fresh):
    brain.timeline.append("note", {"content": "x" * 5_000_000})
    back_up(home.path, backup)
    folder = backup.parent / "small"
    folder.mkdir()
    for command in (home.command("backup", folder / "b.db"), fresh.command("restore", backup)):
        limited = ["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh", *command]
        done = subprocess.run(limited, capture_output=True, text=True)
        assert done.returncode == 1 and "free space" in done.stderr
    assert not list(folder.iterdir())
    assert everything(fresh) == ([], {}, [])
    assert restore(fresh.path, backup) == 2


def test_wrong_paths_are_explained(home, tmp_path):
    with pytest.raises(UsageError, match="is a folder"):
        back_up(home.path, tmp_path)
    with pytest.raises(UsageError, match="no folder"):
        back_up(home.path, tmp_path / "unmounted" / "backup.db")
    with pytest.raises(UsageError, match="no file"):
        restore(home.path, tmp_path / "missing.db")
