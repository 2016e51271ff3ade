"""Whether an item is private: by the user's word, or by a secret in anything that it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from brainmail.library import marks
from brainmail.library.history import History
from brainmail.media.types import is_media, is_playable
from brainmail.privacy.cues import names_a_secret
from brainmail.privacy.secrets import is_secret_address, secrets_in
from brainmail.privacy.spoken import is_secret_spoken
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, gist

# A longer text that came by mail is something to read, and its examples are nobody's secrets.
LONGEST_SECRET_TEXT = 500  # words


@dataclass(frozen=True)
class Secrecy:
    """What is known of one item. A secret that was edited out counts: a summary may repeat it."""

    saves: Sequence[tuple[History, str]]  # each with the user's own words, as they were sent
    entries: Sequence[Entry]  # all that came of them, oldest first
    title: str  # its own, whatever the user has named it
    page: Entry | None
    description: Entry | None

    def is_private(self) -> bool:
        """The user's word stands, but one that lets an item in covers nothing that came later."""
        every = [entry for entry in self.entries if entry.kind == kinds.PRIVATE]
        own_marks = [mark for mark in every if not mark.content.get("shared")]
        of_mails = {mark.parent: mark for mark in every if mark.content.get("shared")}
        if any(mark.content.get("private") for mark in (*own_marks[-1:], *of_mails.values())):
            return True
        cleared = own_marks[-1].timestamp if own_marks else -1
        return self._has_added_secret(cleared) or any(
            history.note.timestamp > cleared and self._holds_secret(history, sent)
            for history, sent in self.saves
        )

    def _has_added_secret(self, cleared: int) -> bool:
        """Look in later remarks and edits. A title may say what other words are the code for."""
        added = [*marks.words_added([history for history, _ in self.saves], self.entries)]
        for entry in (entry for entry in added if entry.timestamp > cleared):
            if secrets_in(gist(entry)) or _secret_together(self.title, gist(entry)):
                return True
        if not (naming := marks.title_edit(self.entries)):
            return False
        said = [(entry, gist(entry)) for entry in added if entry is not naming]
        said += ((history.note, sent) for history, sent in self.saves)
        return any(
            max(naming.timestamp, entry.timestamp) > cleared
            and _secret_together(naming.text("title"), words)
            for entry, words in said
        )

    def _holds_secret(self, history: History, own: str) -> bool:
        if history.url and is_secret_address(history.url):
            return True
        note = history.note
        # A reply has the subject of the mail that it quotes.
        if note.texts("thread") and note.text("subject") and secrets_in(note.text("aside")):
            return True
        sent = note.text("article") or note.text() if history.root.kind == kinds.NOTE else ""
        if history.file and (read := history.memo or self.page):
            sent, is_heard = read.text(), is_playable(history.file.text("media_type"))
            # A short video is spoken into the phone as a memo is.
            if is_heard and is_secret_spoken(sent, is_memo=bool(history.memo) or _is_short(sent)):
                return True
        if self._is_labelled_secret(history, own):
            return True
        if any(secrets_in(frame.text("shows")) for frame in history.of_kind(kinds.THUMBNAIL)):
            return True
        seen = self.description
        if seen and secrets_in(f"{seen.text('title')}\n{seen.text('description')}"):
            return True
        texts = (own, history.root.text("title"), sent if _is_short(sent) else "")
        return any(texts) and bool(secrets_in("\n".join(filter(None, texts))))

    def _is_labelled_secret(self, history: History, own: str) -> bool:
        """A photo or memo called "wifi password" holds one, however it is read or heard."""
        if not (history.file and is_media(history.file.text("media_type"))):
            return False
        name = PurePosixPath(history.file.text("name")).stem
        seen = self.description.text("title") if self.description else ""
        return any(map(names_a_secret, (name, seen, *own.splitlines()[:2])))


def _is_short(text: str) -> bool:
    return len(text.split(maxsplit=LONGEST_SECRET_TEXT)) <= LONGEST_SECRET_TEXT


def _secret_together(title: str, words: str) -> bool:
    """Whether the two give a secret that neither gives alone."""
    return bool({*secrets_in(f"{title}\n{words}")} - {*secrets_in(title), *secrets_in(words)})
