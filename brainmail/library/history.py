"""One save and everything that came of it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Any

from brainmail.clock import from_ns
from brainmail.fetch.failures import UNOPENED
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, in_order

PAGE_AGENTS = (kinds.DOWNLOAD_AGENT, kinds.EXTRACTION_AGENT, kinds.SPEECH_AGENT)
PARTS = (kinds.LINK, kinds.ATTACHMENT)  # the children of a note that are saves of their own
REWRITES = (kinds.REVISION, kinds.REDACTION)
CORRECTIONS = (
    *(kinds.TAG, kinds.DONE, kinds.SNOOZE, kinds.PRIVATE),
    *(kinds.STAR, kinds.ANNOTATION, kinds.EDIT, kinds.DELETE, kinds.REMINDER),
)


def agent_concerned(entry: Entry) -> str:
    """Return the agent that a request asks for, or that wrote any other entry."""
    return entry.text("agent") if entry.kind == kinds.REQUEST else entry.agent


def version_of(author: str) -> list[int]:
    """Return the version in "name@version", in a form that sorts."""
    return [int(number) for number in re.findall("[0-9]{1,9}", author.partition("@")[2])]


def is_recheck(entry: Entry) -> bool:
    """Whether it is brainmail's own request to test an outcome, which stands in the meantime."""
    return entry.kind == kinds.REQUEST and "doubts" in entry.content


def is_item_beside_its_links(note: Entry) -> bool:
    """Return whether a note is an item of its own, though it has links.

    It is if it holds an article, or if it was an item before any link or file was found in it.
    """
    had_parts = note.content.get("links") or note.content.get("attachments")
    only_kept_files = note.content.get("files") and not had_parts
    return bool(note.text("article") or note.content.get("stands") or only_kept_files)


def is_named_after(subject: str, file: Entry) -> bool:
    """Whether a subject only repeats the file's name, as a share sheet's does."""
    return subject in (file.text("name"), PurePosixPath(file.text("name")).stem)


def last_rewrite(children: Iterable[Entry]) -> Entry | None:
    """Return the child of a note that has the last word on its text. A redaction always has."""
    rewrites = in_order(child for child in children if child.kind in REWRITES and not child.erased)
    return max(reversed(rewrites), key=lambda entry: entry.kind == kinds.REDACTION, default=None)


def as_it_stands(note: Entry, children: Iterable[Entry]) -> Entry:
    """Return the note with the fields that a revision or a redaction has given it."""
    rewrite = last_rewrite(children)
    return replace(note, content=note.content | rewrite.content) if rewrite else note


@dataclass(frozen=True)
class History:
    root: Entry  # a link, an attachment, or a note that has neither
    note: Entry  # as it stands
    derived: tuple[Entry, ...]  # oldest first, none erased

    @property
    def saved_at(self) -> datetime:
        return self.note.saved_at or from_ns(self.note.timestamp).astimezone()

    @property
    def imported(self) -> bool:
        return is_backlog_note(self.note.content)

    @property
    def url(self) -> str | None:
        return self.root.text("url") or None if self.root.kind == kinds.LINK else None

    @property
    def file(self) -> Entry | None:
        """The file that was saved: an attachment, or one that an earlier release only kept."""
        is_attached = self.root.kind == kinds.ATTACHMENT
        return self.root if is_attached else next(iter(self.of_kind(kinds.KEPT_FILE)), None)

    @property
    def memo(self) -> Entry | None:
        """The transcript, if the file is a short recording of the user's own."""
        heard = (page for page in self.of_kind(kinds.PAGE) if page.agent == kinds.SPEECH_AGENT)
        return next((page for page in [*heard][-1:] if page.content.get("memo")), None)

    @property
    def made_at(self) -> datetime | None:
        """When the photo was taken or the recording made, if the file says and it can be so."""
        for entry in reversed(self.derived if self.file else ()):
            with suppress(ValueError, TypeError):
                made = datetime.fromisoformat(entry.text("made"))
                return made if made <= self.saved_at + timedelta(days=1) else None
        return None

    @property
    def written_at(self) -> datetime:
        """The time from which a "tomorrow" in the user's words counts."""
        return min(self.made_at or self.saved_at, self.saved_at) if self.memo else self.saved_at

    @property
    def subject(self) -> str:
        """The mail's subject, unless it is the file's name, or a memo's: "New Recording 4"."""
        subject, file = self.note.text("subject"), self.file
        is_name = file and is_named_after(subject, file)
        return "" if file and is_name and (self.memo or subject == file.text("name")) else subject

    def of_kind(self, kind: str) -> list[Entry]:
        return [entry for entry in self.derived if entry.kind == kind]

    def last_attempt(self) -> Entry | None:
        """Return the latest step in getting its page: a request, a response, or an outcome."""
        return next((step for step in self._steps() if not is_recheck(step)), None)

    def last_try(self) -> Entry | None:
        """Return the latest response or outcome, which stands while a retry waits its turn."""
        tries = (step for step in self._steps() if step.kind != kinds.REQUEST)
        return next((each for each in tries if each.text("reason") != UNOPENED), None)

    def _steps(self) -> Iterator[Entry]:
        """Yield what the agents that fetch and read its page have done, the latest first."""
        return (entry for entry in reversed(self.derived) if agent_concerned(entry) in PAGE_AGENTS)

    @property
    def is_thought(self) -> bool:
        """Whether the user's own words are all there is to it."""
        article = self.note.text("article")
        is_typed = self.root.kind == kinds.NOTE and not self.file
        return bool(self.memo) or (is_typed and article in ("", self.note.text("words")))

    @property
    def edit(self) -> Entry | None:
        """The entry that holds the user's words as last corrected."""
        return next((e for e in reversed(self.of_kind(kinds.EDIT)) if "note" in e.content), None)

    def words(self) -> list[str]:
        """Return the user's lines as they now stand."""
        return self.edit.text("note").splitlines() if self.edit else self.sent_words()

    def sent_words(self) -> list[str]:
        """Return the lines that the user wrote: subject, body, then any remark on the link."""
        body = self.note.text("words" if "words" in self.note.content else "content")
        if self.url and "words" not in self.note.content:
            body = body.replace(self.root.text("written") or self.url, "")
        subject = self.subject
        remarks = self.note.content.get("remarks")
        remark = remarks.get(self.root.text("written")) if isinstance(remarks, dict) else None
        lines = f"{body.strip()}\n{remark or ''}".strip().splitlines()
        lines += memo.text().splitlines() if (memo := self.memo) else ()
        return [subject, *lines] if subject and lines[:1] != [subject] else lines


def is_backlog_note(content: Mapping[str, Any]) -> bool:
    """Return whether a note's source is backlog. An imported file is stored without the field."""
    return content.get("backlog") is True or content.get("source") == "file"


def latest_try(histories: Iterable[History]) -> Entry | None:
    tries = in_order(filter(None, map(History.last_try, histories)))
    return tries[-1] if tries else None
