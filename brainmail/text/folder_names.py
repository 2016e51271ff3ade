"""What mail programs call the folders for junk, trash, drafts and sent mail, in many languages.

A name counts only where a program gives it. Elsewhere it may be the user's own folder or label,
and to take that for junk would lose the notes in it.
"""

import re
from typing import NamedTuple

NEVER_READ = ("junk", "trash", "drafts")


class _RoleNames(NamedTuple):
    anywhere: str = ""
    folder: str = ""  # on a server or a disk
    label: str = ""  # in Takeout, which writes Gmail's own labels in the account's language


# The roles stand in order of precedence: Trash/Sent is trash.
_NAMES = {
    "junk": _RoleNames(
        "spam",
        folder="junk(?:[ -]e-?mail)?|bulk mail|spamverdacht|(?:courrier )?indésirables?"
        "|correo no deseado|posta indesiderata|ongewenste e-mail",
        label="roskaposti|skräppost|søppelpost|спам|迷惑メール|垃圾邮件|垃圾郵件|스팸함",
    ),
    "trash": _RoleNames(
        "trash|bin|papierkorb|corbeille|papelera|cestino|lixeira|prullenbak",
        folder="deleted (?:items|messages)|gelöschte (?:elemente|objekte)|éléments supprimés"
        "|elementos eliminados",
        label="lixo|kosz|koš|papperskorgen|papirkurv|roskakori|çöp kutusu|корзина|кошик|ゴミ箱"
        "|已删除邮件|垃圾桶|휴지통",
    ),
    "drafts": _RoleNames(
        "drafts|entwürfe|brouillons|borradores|bozze|rascunhos|concepten",
        label="draft|entwurf|brouillon|borrador|bozza|rascunho|koncepty|wersje robocze|utkast"
        "|kladder|luonnokset|taslaklar|черновики|чернетки|下書き|草稿|임시보관함",
    ),
    "sent": _RoleNames(
        "sent|gesendet|(?:messages )?envoyés|enviados|posta inviata|verzonden",
        folder="sent (?:items|mail|messages)|gesendete (?:elemente|objekte)|éléments envoyés"
        "|elementos enviados|verzonden items",
        label="enviado|inviati|wysłane|skickat|odeslané|sendt|lähetetyt|gönderilenler|отправленные"
        "|надіслані|送信済み|已发邮件|寄件備份|보낸편지함",
    ),
    "archive": _RoleNames(folder="archives?|archiv|archivo|archivio|archief"),
    "inbox": _RoleNames(folder="inbox"),
}
ROLES = tuple(_NAMES)


def role_of_folder(*names: str) -> str:
    """Return the role that a folder has by its name or by that of one above it, or nothing."""
    for role, known in _NAMES.items():
        if any(_is_among(name, known.anywhere, known.folder) for name in names):
            return role
    return ""


def is_label_for(label: str, *roles: str) -> bool:
    """Return whether a label is Gmail's own for one of the roles."""
    return any(_is_among(label, _NAMES[role].anywhere, _NAMES[role].label) for role in roles)


def _is_among(name: str, *patterns: str) -> bool:
    return bool(name and re.fullmatch("|".join(patterns), name, re.I))
