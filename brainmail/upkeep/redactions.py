"""What is left of a note that shares a mail with a forgotten item, or that quotes it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from brainmail.library.copies import (
    WORD,
    SoughtLines,
    WordRun,
    codes_in,
    has_words,
    holds_most_of,
    is_telling,
    words_of,
)
from brainmail.library.history import PARTS, as_it_stands, is_item_beside_its_links
from brainmail.library.secrecy import LONGEST_SECRET_TEXT
from brainmail.library.sent_mail import numbered_ids, sent_id
from brainmail.mail.marks import tokens_in_text
from brainmail.privacy.secrets import secrets_in
from brainmail.text.sentences import sentences
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, gist, time_of
from brainmail.timeline.store import Timeline

Fields = dict[str, Any]

_TEXTS = ("subject", "words", "content", "article", "aside")
_REMARK_KINDS = (kinds.ANNOTATION, kinds.EDIT)
_REMARK_TEXTS = ("text", "title", "note")  # not a highlight's passage, which is its article's
_COPIED_SHARE = 0.9  # two issues of one newsletter share their frame, and no more
_SEARCHED_BYTES = 1_000_000  # of an attached file
_ADDRESS = re.compile(r"https?://[^\s<>]+")


@dataclass(frozen=True)
class Parting:
    """One note, as it stands, and which of its saves go and stay."""

    note: Entry
    going: list[Entry]
    staying: list[Entry]

    @classmethod
    def of(cls, timeline: Timeline, note_id: str, going: set[str] | None) -> "Parting":
        """With None, all of its saves go."""
        children = timeline.children(note_id)
        note = as_it_stands(timeline[note_id], children)
        saves = [e for e in children if e.kind in PARTS and not e.erased]
        saves += [note] if is_item_beside_its_links(note) or not saves else []
        goes = {save.id for save in saves} if going is None else going
        return cls(note, [s for s in saves if s.id in goes], [s for s in saves if s.id not in goes])

    @property
    def note_goes(self) -> bool:
        """Whether the note is an item of its own, and one that goes."""
        return self.note in self.going

    def shared_words(self) -> str:
        return f"{self.note.text('subject')}\n{self.note.text('words')}".strip()

    def remarks(self, saves: list[Entry]) -> dict[str, str]:
        remarks = self.note.content.get("remarks") or {}
        return {key: remarks[key] for save in saves if (key := save.text("written")) in remarks}

    def names(self) -> list[str]:
        """Return the addresses, titles and file names of the saves that go."""
        parts = (save for save in self.going if save != self.note)
        return [part.text(key) for part in parts for key in ("written", "url", "title", "name")]


class Redactor:
    """Knows the words of the saves that go, and takes them out of whatever stays."""

    def __init__(self, timeline: Timeline, partings: Sequence[Parting], is_private: bool) -> None:
        self._timeline = timeline
        notes = {parting.note.id: parting.note for parting in partings}
        self._since = min(map(time_of, notes.values())).replace(microsecond=0)
        self._message_ids = {note.text("message_id") for note in notes.values()} - {""}
        self._save_ids = {save.id for parting in partings for save in parting.going}
        self._articles = [p.note.text("article") for p in partings if p.note_goes]
        self._others = [
            as_it_stands(note, timeline.children(note.id))
            for note in timeline.entries(kinds.NOTE)
            if not note.erased and note.id not in notes
        ]
        names = [name for parting in partings for name in parting.names()]
        read = [text for parting in partings for text in self._added_texts(parting)]
        own = [text for p in partings for text in (p.shared_words(), *p.remarks(p.going).values())]
        secrets = [s for text in (*own, *names, *read, *self._articles) for s in _secrets(text)]
        # The user's mark shows that there is a secret, and not where.
        self._is_unplaced = is_private and not secrets
        said = [text for parting in partings for text in self._said(parting)]
        lines = [line for text in said for line in (*text.splitlines(), *sentences(text))]
        telling = self._telling_lines(lines, secrets)
        self._telling = SoughtLines(telling)
        self._secrets = set(map(words_of, secrets))
        self._codes = SoughtLines(code for text in said for code in codes_in(text))
        self._addresses = {save.text("written") for p in partings for save in p.going} - {""}
        self._wholes = [p.note for p in partings if not p.staying]
        article_lines = [line for article in self._articles for line in article.splitlines()]
        self._sure = SoughtLines(
            [*telling, *secrets, *filter(is_telling, [*lines, *article_lines])]
        )
        self._every = SoughtLines([*lines, *secrets, *names, *article_lines])

    def _made_of_files(self, parting: Parting) -> list[Entry]:
        """Return the files that go, with all that came of them."""
        files = [save.id for save in parting.going if save.kind == kinds.ATTACHMENT]
        children = self._timeline.children(parting.note.id) if parting.note_goes else ()
        files += (child.id for child in children if child.kind == kinds.KEPT_FILE)
        return self._timeline.with_descendants(files)

    def _added_texts(self, parting: Parting) -> Iterator[str]:
        """Yield what was read or seen in the files that go, and the remarks and edits that go."""
        for entry in self._made_of_files(parting):
            if entry.kind == kinds.PAGE and len(entry.text().split()) <= LONGEST_SECRET_TEXT:
                yield entry.text()
            elif entry.kind == kinds.DESCRIPTION:
                yield f"{entry.text('title')}\n{entry.text('description')}"
        for save in parting.going:
            children = self._timeline.children(save.id)
            yield from (gist(entry) for entry in children if entry.kind in _REMARK_KINDS)

    def _said(self, parting: Parting) -> list[str]:
        """Return the user's words that go, typed or spoken."""
        staying = parting.remarks(parting.staying).values()
        remarks = [text for text in parting.remarks(parting.going).values() if text not in staying]
        memos = (e.text() for e in self._made_of_files(parting) if e.content.get("memo"))
        return [self._shared_that_go(parting), *remarks, *memos]

    def _shared_that_go(self, parting: Parting) -> str:
        """Return the mail's shared words that go: if other items stay, only those with a secret."""
        shared = parting.shared_words()
        if self._is_unplaced or not parting.staying:
            return shared
        has_secret = SoughtLines(_secrets(shared)).are_in
        pieces = []
        for line in filter(has_secret, shared.splitlines()):
            # A secret with a full stop in it lies in no one sentence.
            found = list(filter(has_secret, sentences(line)))
            pieces += found if found and not has_secret(_without(found, line)) else [line]
        return "\n".join(pieces)

    def _telling_lines(self, lines: list[str], secrets: list[str]) -> list[str]:
        """Return what shows a text to be a quote. A line that older notes hold is just a habit."""
        older = "\n".join(_text_of(note) for note in self._others if time_of(note) < self._since)
        telling = SoughtLines(filter(is_telling, lines)).not_in(older)
        has_secret = SoughtLines(secrets).are_in
        return [*telling, *filter(has_secret, lines), *filter(_stands_alone, secrets)]

    def is_quoted_in(self, entry: Entry) -> bool:
        return self._holds_quote("\n".join(_strings(entry.content)))

    def quoting_notes(self) -> list[Entry]:
        return list(filter(self._quotes, self._others))

    def quoting_remarks(self) -> Iterator[tuple[Entry, Fields]]:
        """Yield each later remark or edit that quotes what goes, with what is left of it."""
        for entry in (each for kind in _REMARK_KINDS for each in self._timeline.entries(kind)):
            texts = {name: entry.text(name) for name in _REMARK_TEXTS if entry.text(name)}
            if time_of(entry) >= self._since and self._holds_quote("\n".join(texts.values())):
                yield entry, entry.content | {k: self._cut_quotes(v) for k, v in texts.items()}

    def _holds_quote(self, text: str) -> bool:
        return self._telling.are_in(text) or self._repeats_secret(text)

    def _quotes(self, note: Entry) -> bool:
        if self._message_ids.intersection(note.texts("thread")) or self._forwards_listing(note):
            return True
        if time_of(note) < self._since:
            return False
        text = _text_of(note)
        return (
            self._holds_quote(text)
            or any(holds_most_of(text, article, _COPIED_SHARE) for article in self._articles)
            or any(_quotes_whole(note, whole) for whole in self._wholes)
            or not self._addresses.isdisjoint(_ADDRESS.findall(note.text("aside")))
            or any(self._telling.are_in(self._start_of(f)) for f in note.content.get("files", ()))
        )

    def _forwards_listing(self, note: Entry) -> bool:
        """Tell by its mark a forwarded digest or answer that listed the item."""
        mails = self._timeline.get_many(map(sent_id, tokens_in_text(note.text("aside")))).values()
        return any(self._save_ids.intersection(numbered_ids(mail).values()) for mail in mails)

    def _repeats_secret(self, text: str) -> bool:
        """Tell whether a text gives one of the secrets as a secret, such as a PIN called a PIN."""
        is_there = any(words[0] in text.casefold() for words in self._secrets if words)
        return is_there and not self._secrets.isdisjoint(map(words_of, secrets_in(text)))

    def without_quotes(self, parting: Parting) -> Fields | None:
        """Return what is left of a quoting note, or None if the quote was all of it."""
        left = self._cut(parting, self._cut_quotes)
        # A digest's subject names its items, cut short.
        if not has_words(left["subject"]) or self._forwards_listing(parting.note):
            left["subject"] = ""
        left = _with_text(left, parting)
        is_left = left["files"] or any(has_words(left[name]) for name in _TEXTS)
        return left if is_left or parting.staying != [parting.note] else None

    def _cut_quotes(self, text: str) -> str:
        return self._every.cut_lines_from(self._sure.cut_from(text))

    def without_saves(self, parting: Parting) -> Fields:
        """Return what is left of a note for the saves of it that stay."""
        gone = self._shared_that_go(parting).splitlines()
        left = self._cut(parting, self._telling.cut_from)
        for name in ("subject", "words"):
            left[name] = self._telling.cut_from(_without(gone, parting.note.text(name)))
        left["article"] = SoughtLines(parting.names()).cut_from(left["article"])
        if parting.note_goes:
            left |= {"subject": "", "article": "", "aside": "", "stands": False, "forgotten": True}
        elif parting.note in parting.staying and not left["article"]:
            left["stands"] = True
        return _with_text(left, parting) | {
            "links": sum(save.kind == kinds.LINK for save in parting.staying),
            "attachments": sum(save.kind == kinds.ATTACHMENT for save in parting.staying),
        }

    def _cut(self, parting: Parting, cut: Callable[[str], str]) -> Fields:
        """Return the note's content with each text cut, and no raw mail, which holds every word."""
        note = parting.note
        going = {blob for save in parting.going if save != note for blob in save.blobs}
        kept = (file for file in note.content.get("files", ()) if file["blob"] not in going)
        files = [file for file in kept if not self._holds_words(file)]
        remarks = parting.remarks(parting.staying)
        return (
            {key: value for key, value in note.content.items() if key != "raw"}
            | {name: cut(note.text(name)) for name in _TEXTS}
            | {"aside": self._every.cut_from(note.text("aside"))}
            | {"remarks": {key: cut(remark) for key, remark in remarks.items()}}
            | {"files": files, "blobs": [file["blob"] for file in files]}
        )

    def _holds_words(self, file: Fields) -> bool:
        start = self._start_of(file)
        return self._telling.are_in(start) or self._codes.are_in(start)

    def _start_of(self, file: Fields) -> str:
        start = self._timeline.blob(file["blob"])[:_SEARCHED_BYTES].decode(errors="replace")
        return f"{file['name']}\n{start}"


def _with_text(left: Fields, parting: Parting) -> Fields:
    """Make the note's whole text again of the parts that are left."""
    if "words" not in parting.note.content:  # appended through the Python API, as one text
        return {key: value for key, value in left.items() if key != "words"}
    addresses = [save.text("written") for save in parting.staying if save.kind == kinds.LINK]
    lines = [f"{left['remarks'].get(each, '')} {each}".strip() for each in addresses]
    return left | {"content": "\n".join([left["words"], *lines, left["article"]]).strip()}


def _without(pieces: list[str], text: str) -> str:
    """Return the text without these lines and sentences."""
    kept = []
    for line in (line for line in text.splitlines() if line not in pieces):
        parts = sentences(line)
        rest = [part for part in parts if part not in pieces]
        kept.append(line if len(rest) == len(parts) else " ".join(rest))
    return "\n".join(kept).strip()


def _quotes_whole(later: Entry, note: Entry) -> bool:
    """Tell a reply or forward that has no thread headers: it repeats the subject and every line."""
    lines = _lines_of(note.text("words"))
    has_subject = words_of(later.text("subject")) == words_of(note.text("subject"))
    if not lines or not (has_subject or sum(map(len, lines)) >= 3):
        return False
    return lines <= _lines_of(f"{later.text('aside')}\n{later.text('article')}")


def _lines_of(text: str) -> set[WordRun]:
    return set(filter(None, map(words_of, text.splitlines())))


def _secrets(text: str) -> list[str]:
    found = [*secrets_in(text), *(code for code in codes_in(text) if secrets_in(code))]
    return [line for secret in found for line in secret.splitlines()]


def _stands_alone(secret: str) -> bool:
    """Tell a secret that can be known without its line: "4821" and "sunshine" may mean anything."""
    return bool(codes_in(secret)) or len(WORD.findall(secret)) >= 3


def _text_of(note: Entry) -> str:
    return "\n".join(dict.fromkeys(map(note.text, _TEXTS)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
