"""Whatever writes where the user says spares the home's own files, and writes private ones."""

import errno
import os
from pathlib import Path

import pytest

from brainmail import atomic
from brainmail.errors import UsageError
from brainmail.exports.jsonl import write_blobs
from brainmail.exports.markdown import export_vault
from brainmail.home import checked_output
from brainmail.upkeep.merging import sync
from brainmail.web.guard import token_of
from tests.support.articles import receive
from tests.support.machines import files_under
from tests.support.pictures import mail_with

OWN = [
    "brainmail.db",
    "brainmail.db-wal",
    "brainmail.db-shm",
    "brainmail.db-journal",
    "config.toml",
    "web-token",
    "brainmail.log",
    "brainmail.log.2",
    "locks",
    "locks/poll",
    "secrets",
    "secrets/3f2a9c41d07b",
]
WRITERS = [
    ["export", "-o"],
    ["export", "--format", "csv"],
    ["export", "--format", "markdown"],
    ["export", "--blobs"],
    ["graph", "export"],
    ["backup"],
    ["sync"],
    ["sync", "--anew"],
]


@pytest.fixture(autouse=True)
def careless_umask(monkeypatch):
    monkeypatch.setattr(atomic, "_drives_without_modes", set())
    usual = os.umask(0)
    yield
    os.umask(usual)


@pytest.fixture
def brain(brain):
    receive(brain, mail_with({"sums.xlsx": b"PK\x03\x04"}, "The budget"))
    return brain


def open_to_others(folder):
    paths = [folder, *folder.rglob("*")]
    return {str(path.relative_to(folder)) for path in paths if path.stat().st_mode & 0o077}


def open_all(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


@pytest.mark.parametrize("name", OWN)
def test_an_own_file_is_refused_by_any_name_before_it_is_made(tmp_path, name):
    home = tmp_path / "home"
    home.mkdir()
    (tmp_path / "to-home").symlink_to(home)
    (tmp_path / "to-file").symlink_to(home / name)
    for path in (
        home / name,
        home / name.upper(),
        home / name / "inside",
        home / "new/.." / name,
        tmp_path / "to-home" / name,
        tmp_path / "to-file",
    ):
        with pytest.raises(UsageError, match="own files"):
            checked_output(path, home)


@pytest.mark.parametrize("name", [name for name in OWN if name not in ("locks", "secrets")])
def test_a_hard_link_to_an_own_file_is_refused(home, tmp_path, name):
    (home.path / name).parent.mkdir(exist_ok=True)
    (home.path / name).touch()
    (tmp_path / "other").hardlink_to(home.path / name)
    with pytest.raises(UsageError, match="own files"):
        checked_output(tmp_path / "other", home.path)


def test_own_files_that_are_kept_elsewhere_are_refused_there(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "config.toml").symlink_to(tmp_path / "dotfile.toml")
    (home / "brainmail.db").symlink_to(tmp_path / "big.db")
    for path in (home / "config.toml", *(tmp_path / n for n in ("dotfile.toml", "big.db-wal"))):
        with pytest.raises(UsageError, match="own files"):
            checked_output(path, home)


@pytest.mark.parametrize(
    "name", ["brainmail.jsonl", "brainmail.db.bak", "out/config.toml", "../config.toml", "."]
)
def test_any_other_name_is_allowed(home, brain, name):
    assert checked_output(home.path / name, home.path) == home.path / name


def test_every_file_that_a_home_makes_is_its_own(home, brain, tmp_path):
    token_of(home.path)
    home.configure(sync={"folder": str(tmp_path / "shared")}).run("run", "--once")
    for path in home.path.rglob("*"):
        with pytest.raises(UsageError, match="own files"):
            checked_output(path, home.path)


@pytest.mark.parametrize("command", WRITERS, ids=" ".join)
def test_each_command_asks_the_guard_and_writes_for_the_user_alone(home, brain, tmp_path, command):
    assert "own files" in home.run(*command, home.path / "web-token", status=2).stderr
    assert not (home.path / "web-token").exists()

    out = tmp_path / "out"
    out.mkdir()
    home.run(*command, out / ("new" if command[0] in ("backup", "sync") else "deep/er/new"))
    assert files_under(out)
    assert open_to_others(out) == {"."}


def test_a_file_is_private_from_its_first_byte(tmp_path):
    def chunks():
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]
        yield b"PIN"

    atomic.write_output(tmp_path / "file", chunks())
    assert (tmp_path / "file").read_bytes() == b"PIN"


def test_the_next_export_closes_its_old_files_and_none_of_the_user_s(brain, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "Mine.md").write_text("My own note")
    for _ in range(2):
        open_all(out)
        report = export_vault(brain.library, out)
        write_blobs(brain.timeline, out)
    assert report.written == 0
    assert open_to_others(out) == {".", "attachments", "Mine.md"}


def test_the_next_pass_closes_old_files_and_none_of_the_user_s(brain, tmp_path):
    folder = tmp_path / "shared"
    sync(brain, folder)
    for name in ("inbox/.draft", "entries/holiday.txt"):
        (folder / name).write_text("Mine")
    open_all(folder)
    assert sync(brain, folder).sent == 0
    assert open_to_others(folder) == {".", "inbox/.draft", "entries/holiday.txt"}


def test_files_that_arrive_open_are_closed(brain, machines, tmp_path):
    folder = tmp_path / "shared"
    sync(brain, folder)
    for path in files_under(folder):
        path.chmod(0o644)
    sync(machines.open("desktop"), folder)
    assert not open_to_others(folder)


@pytest.mark.parametrize("refuses", [True, False])
def test_a_drive_without_modes_works_and_is_not_asked_for_each_file(
    brain, tmp_path, monkeypatch, refuses
):
    folder, asked = tmp_path / "shared", []
    sync(brain, folder)
    open_all(folder)

    def chmod(path, mode):
        asked.append(path.name)
        if refuses:
            raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, "chmod", chmod)
    for text in ("Milk", "Eggs"):
        brain.add(text)
        assert sync(brain, folder).sent == 1
    assert asked == (["entries", "blobs", "inbox"] * 2 if refuses else ["entries"])


@pytest.mark.parametrize("writer", [["--format", "markdown", "-o"], ["--blobs"]])
def test_no_export_is_strewn_over_the_home(home, brain, writer):
    assert "brainmail's home" in home.run("export", *writer, home.path, status=2).stderr
