"""Choosing the folders of an IMAP account to read."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from imapclient import IMAPClient

from brainmail.config import Imap, Me
from brainmail.errors import UsageError
from brainmail.text.folder_names import NEVER_READ, ROLES, role_of_folder

ListLine = tuple[Sequence[bytes], bytes | None, str]  # a line of LIST: flags, separator, name


@dataclass(frozen=True)
class Folder:
    name: str
    role: str = ""  # one of ROLES, "all", or nothing


def all_folders(listed: Iterable[ListLine]) -> list[Folder]:
    return [
        Folder(name, _role(flags, separator, name))
        for flags, separator, name in listed
        if not {b"\\noselect", b"\\nonexistent"} & {flag.lower() for flag in flags}
    ]


def folders_to_read(client: IMAPClient, account: Imap, me: Me) -> list[Folder]:
    """Return the folders to read. Sent comes first, so that a note is stored with its evidence."""
    folders = all_folders(client.list_folders())
    sent = _with_role(folders, "sent")
    if account.folders:
        chosen = [_named(name, folders, account) for name in account.folders]
    elif everything := _with_role(folders, "all"):
        # Gmail's labels tell which mail was sent; elsewhere only the Sent folder does.
        chosen = everything if has_labels(client) else sent + everything
    else:
        chosen = _with_role(folders, "inbox", "sent", "archive")
    if me.require_sent_copy:
        if not sent:
            raise UsageError(
                f"require_sent_copy is on, but {account.host} has no Sent folder. "
                'Create one named "Sent", or turn the setting off.'
            )
        # The copy in Sent is the note itself. Elsewhere only the secret address counts.
        chosen = sent + chosen if me.secret_address else sent
    return sorted(dict.fromkeys(chosen), key=lambda folder: folder.role != "sent")


def _role(flags: Sequence[bytes], separator: bytes | None, name: str) -> str:
    """Go by the special-use flag (RFC 6154) or, failing that, by the name."""
    uses = {flag.decode(errors="replace").lower().removeprefix("\\") for flag in flags}
    # Some servers keep every folder below the inbox, as in "INBOX.Sent".
    plain = name.lower().removeprefix(f"inbox{separator.decode()}") if separator else name.lower()
    flagged = (role for role in ("all", *ROLES) if role in uses)
    return next(flagged, None) or role_of_folder(plain)


def _with_role(folders: list[Folder], *roles: str) -> list[Folder]:
    return [folder for role in roles for folder in folders if folder.role == role]


def _named(name: str, folders: list[Folder], account: Imap) -> Folder:
    any_case = {folder.name.casefold(): folder for folder in folders}
    exact = (folder for folder in folders if folder.name == name)
    found = next(exact, None) or any_case.get(name.casefold())
    if not found:
        close = difflib.get_close_matches(name.casefold(), any_case, n=3, cutoff=0)
        nearest = ", ".join(f'"{any_case[other].name}"' for other in close)
        raise UsageError(
            f'{account.host} has no folder "{name}". Correct folders under [imap]; '
            f"the nearest are {nearest}."
        )
    if found.role in NEVER_READ:
        raise UsageError(
            f'brainmail never reads junk, trash or drafts. Remove "{name}" from folders '
            "under [imap], and move the notes that you want to another folder."
        )
    return found


def has_labels(client: IMAPClient) -> bool:
    """Tell whether the server has Gmail's extensions."""
    return bool(client.has_capability("X-GM-EXT-1"))
