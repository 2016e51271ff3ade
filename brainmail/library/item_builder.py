"""From the histories of one thing's saves to its item.

The result depends only on which entries exist, never on the order in which they arrived.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from datetime import date

from brainmail.clock import stored_day
from brainmail.library import marks
from brainmail.library.choice import Choice, length_of
from brainmail.library.copies import split_off_copy
from brainmail.library.history import History, is_named_after, latest_try
from brainmail.library.item import File, Item, Kind, Save
from brainmail.library.secrecy import Secrecy
from brainmail.media.types import item_kind
from brainmail.text.characters import one_line
from brainmail.text.urls import site_of
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, in_order, time_of

_TITLE_CHARACTERS = 90
_SITE_SUFFIX = re.compile(r"\s+[-|–—·•:]\s+(.{1,40})")
_IN_NAMES = frozenset({"the", "of", "and", "for", "on", "by", "de", "la", "der", "und"})


class ItemBuilder:
    """Builds one item from the histories of its saves, first save first."""

    def __init__(self, histories: Sequence[History]) -> None:
        self.histories = sorted(histories, key=lambda h: (h.saved_at, h.root.id))
        self.first = self.histories[0]
        # Only the choice of a text goes by these: a corrected memo is a memo still.
        current = [*map(marks.without_outdated_text, self.histories)]
        self._derived = in_order(entry for history in current for entry in history.derived)
        self._attempts = [history.last_attempt() for history in self.histories]
        awaits_fetch = bool(self.first.url) and not self._reading_failure()
        choice = Choice([*map(_without_name_as_text, current)], awaits_fetch=awaits_fetch)
        self.page, self.best = choice.page, choice.best
        self._seen = self.best(kinds.DESCRIPTION)
        self.title = self._title()
        # Each save, with the user's own words in it and those that are a copy of the page.
        self._saves = [(history, *self._own_and_copied(history)) for history in self.histories]

    def of_kind(self, kind: str) -> list[Entry]:
        return [entry for entry in self._derived if entry.kind == kind]

    def description(self, field: str) -> Entry | None:
        """Return the latest `topics` entry that has this field, the shown page's if any has."""
        found = [entry for entry in self.of_kind(kinds.TOPICS) if entry.content.get(field)]
        of_page = [entry for entry in found if self.page and entry.parent == self.page.id]
        return (of_page or found)[-1] if found else None

    def item(self) -> Item:
        """Return the item, but for its topics, which depend on the rest of the library."""
        saves = tuple(
            Save(h.root.id, h.saved_at, _note(h, own, self.title), h.url)
            for h, own, _ in self._saves
        )
        summary = self.best(kinds.SUMMARY)
        thumbnail = self.best(kinds.THUMBNAIL)
        phrases = self.description("keyphrases")
        heard = self.first.memo or self.page
        seconds = heard and heard.content.get("seconds")
        naming = marks.title_edit(self._derived)
        item = Item(
            id=self.first.root.id,
            kind=_kind(self.first),
            url=self.first.url,
            site=site_of(self.first.url) if self.first.url else "",
            title=(naming and naming.text("title")) or self._title_among_others(),
            note="\n".join(dict.fromkeys(save.note for save in saves if save.note)),
            saved_at=self.first.saved_at,
            saves=saves,
            state="ready",
            summary=(summary and summary.text("summary")) or None,
            summary_by=_writer(summary),
            keyphrases=tuple(phrases.texts("keyphrases")) if phrases else (),
            done=self._is_done(),
            snoozed_until=self._snoozed_until(),
            words=length_of(self.page) if self.page else 0,
            page_id=self.page.id if self.page else None,
            thumbnail=next(iter(thumbnail.blobs), None) if thumbnail else None,
            files=tuple(dict.fromkeys(file for h in self.histories for file in _files(h))),
            private=self._is_private(),
            notices=self._notices(),
            has_aside=bool(self.aside()),
            author=(self.page and self.page.text("author")) or None,
            published=self._published(),
            description=(self._seen and self._seen.text("description")) or None,
            described_by=(self._seen and self._seen.text("model")) or None,
            seconds=seconds if isinstance(seconds, int) else 0,
            starred=marks.is_starred(self.of_kind(kinds.STAR)),
            annotations=tuple(marks.annotations_in(self.of_kind(kinds.ANNOTATION))),
            deleted=marks.is_deleted(self.histories),
        )
        return self._with_state(_with_description_for_summary(item))

    def aside(self) -> str:
        """Return what was sent and is not in the note: signatures, quotes, a copy of the page."""
        # What was taken for the site's name after the title may be a remark.
        titles = (
            line
            for history, own, _ in self._saves
            for line in _repeated(history, own, self.title)
            if _after_title(line, self.title)
        )
        copies = (copy for _, _, copy in self._saves)
        holders = [*filter(None, [self.page]), *(history.note for history in self.histories)]
        texts = [*titles, *copies, *(holder.text("aside") for holder in holders)]
        return "\n\n".join(dict.fromkeys(filter(None, texts)))

    def _published(self) -> date | None:
        if made := self.first.made_at:
            return made.date()
        return stored_day(self.page.text("published")) if self.page else None

    def _reading_failure(self) -> Entry | None:
        failures = in_order(step for step in self._attempts if step and step.kind == kinds.FAILURE)
        return failures[-1] if failures else None

    def _own_and_copied(self, history: History) -> tuple[str, str]:
        own, copied = self._as_sent(history)
        return history.edit.text("note") if history.edit else own, copied

    def _as_sent(self, history: History) -> tuple[str, str]:
        words = "\n".join(history.sent_words())
        if history.root.content.get("pasted") and self.page and self.page.text("source") != "mail":
            return split_off_copy(words, self.page.text())
        return words, ""

    def _notices(self) -> tuple[str, ...]:
        entries = [*(history.note for history in self.histories), *filter(None, [self.page])]
        notices = [notice for entry in entries for notice in entry.texts("notices")]
        is_mailed = self.page and self.page.text("source") == "mail"
        if is_mailed and (failure := self._reading_failure()):
            notices.append(f"The text is what came with the link. {failure.text('message')}")
        return tuple(dict.fromkeys(notices))

    def _is_private(self) -> bool:
        sent = [(h, self._as_sent(h)[0] if h.edit else own) for h, own, _ in self._saves]
        return Secrecy(sent, self._derived, self.title, self.page, self._seen).is_private()

    def _title(self) -> str:
        offered = [self.page.text("title")] if self.page else []
        for history in self.histories:
            subject = history.subject
            is_reworded = history.edit and history.is_thought and history.sent_words() == [subject]
            offered += [history.root.text("title"), "" if is_reworded else subject]
        file = None if self.first.memo else self.first.file
        if file and self._seen and self._seen.text("title"):
            # The user's subject stands. A camera's name for the file, or a stray line, does not.
            subjects = [h.subject for h in self.histories if not is_named_after(h.subject, file)]
            offered = [*subjects, self._seen.text("title")]
        if title := next(filter(None, offered), self.first.url or (file and file.text("name"))):
            return " ".join(title.split())
        return _shortened(next(filter(str.strip, self.first.words()), "Empty note"))

    def _title_among_others(self) -> str:
        """The files of one mail share its subject and its words, so each adds what is its own."""
        file = self.first.file
        is_shared = file and any(self.title in _titles_shared(each) for each in self.histories)
        if not (file and is_shared) or is_named_after(self.title, file):
            return self.title
        memo = None if self.first.edit else self.first.memo
        own = (memo and memo.text()) or (self._seen and self._seen.text("title"))
        return f"{self.title}: {_shortened(one_line(own or file.text('name')))}"

    def _with_state(self, item: Item) -> Item:
        if item.kind == "picture":
            return self._picture_with_state(item)
        if item.kind == "note" and (self.first.memo or not self.first.note.text("article")):
            return item
        if self.first.file and (failure := self._file_failure(item)):
            return _failed(item, failure)
        if self.first.file and self.first.root.kind == kinds.NOTE:
            return item  # it was ready when its file was only kept
        if self.page:
            summarised = item.summary or any(e.agent == kinds.SUMMARY_AGENT for e in self._derived)
            return item if summarised else replace(item, state="pending")
        if not (failure := self._reading_failure()):
            error = last.text("message") if (last := latest_try(self.histories)) else ""
            return replace(item, state="pending", error=error or None)
        return replace(
            item,
            state="failed" if all(map(_is_over, self._attempts)) else "pending",
            error=failure.text("message"),
            reason=failure.text("reason"),
        )

    def _picture_with_state(self, item: Item) -> Item:
        """Return a picture's item with its state.

        A picture needs no text to be ready, but one that cannot be decoded has failed.
        """
        failures = [e for e in self.of_kind(kinds.FAILURE) if e.agent == kinds.THUMBNAIL_AGENT]
        if item.thumbnail or not failures:
            return item
        return _failed(item, failures[-1])

    def _file_failure(self, item: Item) -> Entry | None:
        """Return why a recording cannot be heard, or why a video without words cannot be seen."""
        if item.kind not in ("recording", "video") or (item.seconds and item.words):
            return None
        if not item.seconds:
            return self._reading_failure()
        unseen = [e for e in self.of_kind(kinds.FAILURE) if e.agent == kinds.VIDEO_THUMBNAIL_AGENT]
        return unseen[-1] if unseen and not item.thumbnail else None

    def _is_done(self) -> bool:
        mark = max(reversed(self.of_kind(kinds.DONE)), key=time_of, default=None)
        # Saving a thing again reopens it. An imported mark has the time of its row.
        last_save = self.histories[-1].saved_at
        return bool(mark and mark.content.get("done") and time_of(mark) >= last_save)

    def _snoozed_until(self) -> date | None:
        every = self.of_kind(kinds.SNOOZE)
        # A digest ends one snooze by its id, so a wrong clock cannot have it outrank later ones.
        snoozes = [mark for mark in every if not mark.text("ends")]
        if snoozes and snoozes[-1].id in {mark.text("ends") for mark in every}:
            return None
        return stored_day(snoozes[-1].text("until")) if snoozes else None  # no date: it is over


def _shortened(line: str) -> str:
    if len(line) <= _TITLE_CHARACTERS:
        return line.strip()
    return line[:_TITLE_CHARACTERS].rsplit(" ", 1)[0] + "…"


def _titles_shared(history: History) -> tuple[str, ...]:
    """Return the titles that a save would have in common with the other files of its mail."""
    count = history.note.content.get("attachments")
    if not (isinstance(count, int) and count > 1):
        return ()
    opening = next(filter(str.strip, history.note.text("words").splitlines()), "")
    return " ".join(history.subject.split()), _shortened(opening)


def _failed(item: Item, failure: Entry) -> Item:
    message, reason = failure.text("message"), failure.text("reason")
    return replace(item, state="failed", error=message, reason=reason)


def _without_name_as_text(history: History) -> History:
    """A note that only kept a file was given the file's name for a text."""
    if not (file := history.file) or file.kind != kinds.KEPT_FILE:
        return history
    pages = history.of_kind(kinds.PAGE)
    names = {page.id for page in pages if page.text() == file.text("name")}
    kept = (entry for entry in history.derived if names.isdisjoint((entry.id, entry.parent)))
    return replace(history, derived=tuple(kept))


def _with_description_for_summary(item: Item) -> Item:
    """What a picture shows says more than some sentences of its text, and a video may have none."""
    is_bettered = item.kind == "picture" and item.summary_by == "built-in"
    if not item.description or (item.summary and not is_bettered):
        return item
    return replace(item, summary=" ".join(item.description.split()), summary_by=item.described_by)


def _is_over(step: Entry | None) -> bool:
    if step is None or step.kind in (kinds.REQUEST, kinds.RESPONSE):
        return False
    return not step.content.get("next_try")


def _kind(history: History) -> Kind:
    if (file := history.file) and not history.memo:
        return item_kind(file.text("media_type")) or "file"
    return "link" if history.root.kind == kinds.LINK else "note"


def _note(history: History, words: str, title: str) -> str:
    if history.edit:
        return words
    repeated = set(_repeated(history, words, title))
    return "\n".join(line for line in words.splitlines() if line not in repeated).strip()


def _repeated(history: History, words: str, title: str) -> Iterator[str]:
    """Yield the lines that are only the title and its site, as a share sheet writes them."""
    if _kind(history) == "note" and (history.memo or not history.note.text("article")):
        return
    for line in words.splitlines():
        rest = _after_title(line, title)
        suffix = _SITE_SUFFIX.fullmatch(rest or "")
        if rest == "" or (suffix and _is_site_name(suffix[1], history.url or "")):
            yield line


def _after_title(line: str, title: str) -> str | None:
    line = " ".join(line.split())
    return line[len(title) :] if line[: len(title)].casefold() == title.casefold() else None


def _is_site_name(text: str, url: str) -> bool:
    """Tell "The Verge" and "xkcd" from "must read"."""
    plain = [word for word in text.split() if word.isalpha() and word.islower()]
    return all(word in site_of(url) or (word in _IN_NAMES and text[0].isupper()) for word in plain)


def _writer(summary: Entry | None) -> str | None:
    if not summary or not summary.text("summary"):
        return None
    built_in = summary.agent == kinds.SUMMARY_AGENT
    return summary.text("model") or ("built-in" if built_in else summary.agent)


def _files(history: History) -> list[File]:
    listed = history.note.content.get("files")
    records = listed if isinstance(listed, list) else []
    if history.root.kind == kinds.ATTACHMENT:
        own = history.root.content | {"blob": "".join(history.root.blobs[:1])}
        records = [own, own.get("clip"), *records]
    return [
        File(record["name"], record["media_type"], record["size"], record["blob"])
        for record in records
        if isinstance(record, dict)
        and all(type(record.get(field.name)) is field.type for field in fields(File))
    ]
