"""Finding a home and opening it, which every other action starts from."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from brainmail.errors import EXPECTED, is_write_failure
from brainmail.home import DATABASE_NAME, default_home, prepare_home
from brainmail.progress import Progress, silent

if TYPE_CHECKING:
    from brainmail.brain import Brain

CatchUp = Callable[["Brain"], object]


def find_home(named: Path | None) -> Path:
    """Return the home that was named, or else the usual one, and create it if need be."""
    return prepare_home(named or default_home())


def refresh_items(brain: "Brain") -> None:
    """Bring the items up to date, which is all that most readers need."""
    brain.library.refresh()


def open_home(home: Path, progress: Progress) -> "Brain":
    """Open the home. `progress` is called only if there is much to bring up to date."""
    return _opened(home, progress, lambda brain: None)


def open_to_read(
    home: Path,
    warn: Callable[[str], None],
    catch_up: CatchUp | None = refresh_items,
    progress: Progress = silent,
) -> "Brain":
    """Open the home for an action that stores nothing, also if its disk is full or read-only.

    `catch_up` brings the views that the action reads up to date, and is None if it reads none. If
    that or the opening cannot be written, both are done again in a throw-away copy, so what is
    shown is never behind.
    """
    try:
        return _opened(home, progress, catch_up)
    except EXPECTED as error:
        if not is_write_failure(error) or not (home / DATABASE_NAME).exists():
            raise
    brain = _opened(home, progress, catch_up, throwaway=True)
    warn(
        f"Nothing can be saved in {home}: check its disk's free space and its permissions. "
        "All that it holds was read."
    )
    return brain


def _opened(
    home: Path, progress: Progress, catch_up: CatchUp | None, *, throwaway: bool = False
) -> "Brain":
    from brainmail.brain import Brain

    brain = Brain(home, throwaway=throwaway, progress=progress)
    try:
        if catch_up:
            if brain.library.is_far_behind:
                brain.library.refresh(progress)
            catch_up(brain)
    except BaseException:
        brain.close()
        raise
    return brain
