"""The folder that holds the config and the database, and the guard that keeps output off them."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from brainmail.atomic import make_private, real_path
from brainmail.errors import UsageError

DATABASE_NAME = "brainmail.db"
LOG_NAME = "brainmail.log"
_LOW_DISK_BYTES = 50 * 2**20
_OWN_NAME = re.compile(
    r"brainmail\.(db|log(\.\d+)?)|config\.toml|web-(token|session).*|locks|secrets"
)
_BESIDE_DATABASE = re.compile(r"-(wal|shm|journal)$")


def default_home() -> Path:
    if chosen := os.environ.get("BRAINMAIL_HOME"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("brainmail")


def prepare_home(home: str | os.PathLike[str]) -> Path:
    """Create the home if need be, private to the user, and return its absolute path."""
    path = Path(home).expanduser().absolute()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for own in (path, path / "config.toml", *path.glob("brainmail.*")):
            make_private(real_path(own))
    except OSError as error:
        raise UsageError(
            f"{path} cannot be brainmail's home ({error.strerror}). Choose a folder with --home."
        ) from None
    return path


def lack_of_room(home: Path) -> str | None:
    """Return what to tell the user if the home's disk is nearly full."""
    if (free := shutil.disk_usage(home).free) >= _LOW_DISK_BYTES:
        return None
    return f"The disk that holds {home} has only {free // 2**20} MB free. Free some space."


def empty_logs(home: Path) -> None:
    """Empty the logs. They stay, since a running process goes on writing to the open one."""
    for log in home.glob(f"{LOG_NAME}*"):
        log.write_bytes(b"")


def checked_output(named: str | Path, home: Path | None) -> Path:
    """Return a file or folder that the user named for writing, unless it is the home's own.

    Whatever writes where the user says asks here first. A file that is not made yet counts, and so
    does anything within one.
    """
    path = Path(named).expanduser()
    real = real_path(path)
    if home and any(_is_own(part, home) for part in (real, *real.parents)):
        raise UsageError(f"{named} is one of brainmail's own files. Choose another name.")
    return path


def checked_folder(named: str | Path, home: Path) -> Path:
    """Return a folder that the user named for many files, which would litter the home."""
    if is_same_file(real_path(named), home):
        raise UsageError(f"{named} is brainmail's home, for its own files. Choose another folder.")
    return checked_output(named, home)


def is_same_file(one: Path, other: Path) -> bool:
    """Tell whether two paths are one file, which links, mounts and a Mac's case can hide."""
    try:
        return one.samefile(other)
    except OSError:
        return False


def _is_own(path: Path, home: Path) -> bool:
    name = _BESIDE_DATABASE.sub("", path.name.casefold())
    if _OWN_NAME.fullmatch(name) and is_same_file(path.parent, home):
        return True
    # An own file may be a link to another folder, and SQLite keeps the WAL beside the target.
    return any(
        is_same_file(path, own)
        or (name == own.name.casefold() and is_same_file(path.parent, own.parent))
        for own in map(real_path, _own_files(home))
    )


def _own_files(home: Path) -> Iterator[Path]:
    for path in home.iterdir():
        if _OWN_NAME.fullmatch(_BESIDE_DATABASE.sub("", path.name.casefold())):
            yield path
            yield from path.glob("*")
