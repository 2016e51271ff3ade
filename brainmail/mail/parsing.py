"""Parsing a mail or a typed line into a note or a reply. Pure, so that workers can run it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from email.message import Message
from functools import partial

from brainmail.hashing import stable_id
from brainmail.mail import links, marks, notes, quotes, senders, signatures
from brainmail.mail.attachments import attachments_of
from brainmail.mail.headers import Headers, decoded_header
from brainmail.mail.identity import mail_id, unreadable_id
from brainmail.mail.parts import MAX_TEXT_BYTES, content_of, parse_body
from brainmail.mail.values import (
    MAX_NOTE_CHARACTERS,
    Attachment,
    Content,
    Link,
    Mail,
    Note,
    Owner,
    Parsed,
    Reply,
    Skipped,
    Unreadable,
)
from brainmail.text.characters import decoded, scrubbed

_MESSAGE_ID = re.compile(r"<[^<>\s]+>")
_LONGEST_ASKING = 200
_IN_STEP = 64  # mails; the caches of `links` and `footers` hold what so many need
_SHOWN_HEADERS = ("from", "to", "cc", "date", "subject")


@dataclass(frozen=True)
class _Attached:
    """A mail that is attached to the one being parsed."""

    subject: str
    introduction: str
    content: Content


def parse_message(raw: bytes, me: Owner, *, arrived: datetime, sent_copy: bool = False) -> Parsed:
    """Say what a mail is. A broken mail comes back whole; only a broken installation raises."""
    return parse_messages([Mail(raw, arrived, sent_copy)], me)[0]


def parse_messages(mails: Sequence[Mail], me: Owner) -> list[Parsed]:
    """Say what each mail is, under the id that its source gave it, if any.

    Several mails take each step before any takes the next. A step's code then stays in the
    processor's cache, which saves a third of the time.
    """
    parsed: list[Parsed] = []
    for start in range(0, len(mails), _IN_STEP):
        parses = [_Parse(mail, me) for mail in mails[start : start + _IN_STEP]]
        for step in _STEPS:
            for parse in parses:
                parse.take(step)
        parsed += (parse.mail.under_own_id(parse.result) for parse in parses if parse.result)
    return parsed


def parse_text(text: str, saved_at: datetime) -> Note:
    """Parse a typed note. No client has signed it, so every line is the user's."""
    note_id = stable_id("text", text, saved_at.isoformat())
    content = Content(links.from_typed(scrubbed(text)))
    _cut_to_limit([content])
    note = notes.compose(note_id, saved_at, notes.NoteText(signatures.tidied(content.text)))
    return replace(note, notices=(*content.notices, *note.notices))


class _Parse:
    """One mail on its way through the steps. Each adds to what is known, or returns the result."""

    def __init__(self, mail: Mail, me: Owner) -> None:
        self.mail = mail
        self.result: Parsed | None = None
        self._me = me
        self._saved_at = mail.arrived if mail.arrived.tzinfo else mail.arrived.astimezone()

    def take(self, step: Callable[["_Parse"], Parsed | None]) -> None:
        try:
            self.result = self.result or step(self)
        except ImportError:
            raise  # as in half an upgrade: a good mail would be stored as unreadable for good
        except Exception as error:  # one broken mail must not stop a backlog
            self.result = self._unreadable(f"its structure is broken ({type(error).__name__})")

    def _unreadable(self, reason: str, id: str = "") -> Unreadable:
        return Unreadable(id or unreadable_id(self.mail.raw), self._saved_at, reason, self.mail.raw)

    def check_sender(self) -> Parsed | None:
        self._headers = Headers(self.mail.raw)
        if not self._headers.are_of_mail():
            return self._unreadable("it has no mail headers")
        reason = senders.refusal(self._headers, self._me, self.mail.sent_copy)
        return Skipped(reason) if reason else None

    def read_headers(self) -> None:
        headers = self._headers
        self._saved_at = headers.date(self._saved_at)
        self._evidence = senders.evidence(headers, self._me, self.mail.sent_copy)
        self._subject, self._message_id = headers.text("subject"), headers.text("message-id")
        self._sender, self._thread = _sender(headers), _thread(headers)

    def read_structure(self) -> None:
        self._message = parse_body(self.mail.raw)

    def identify(self) -> None:
        self._id = mail_id(self._headers, self._message)

    def read_content(self) -> Parsed | None:
        self._content = content_of(self._message)
        if self._content.is_encrypted:
            return self._unreadable("it is encrypted", self._id)
        self._attached = list(_attached_to(self._content))
        _cut_to_limit([self._content, *(mail.content for mail in self._attached)])
        return None

    def tell_reply(self) -> Parsed | None:
        """Return a mail that is written to brainmail, or is a copy of one that it wrote."""
        subject, content = self._subject, self._content
        body = self._body = quotes.split(content.text)
        self._is_forward = body.is_forward or quotes.is_forward_subject(subject)
        named = _tokens_named(self._headers, subject)
        unquoted = marks.tokens_in_text(quotes.without_quoted_lines(body.own))
        if unquoted and (self._is_forward or not {*unquoted} <= {*named}):
            return Skipped(senders.OWN_OUTPUT)
        tokens = self._tokens = tuple(dict.fromkeys(named + marks.tokens_in_text(content.text)))
        if not ((tokens and not self._is_forward) or self._is_question()):
            return None
        reply = Reply(self._id, self._saved_at, "", subject, self._message_id, tokens)
        reply = replace(reply, evidence=self._evidence)
        return _with_text(reply, self._sender, content, body, self._attached)

    def _is_question(self) -> bool:
        asks = self._subject.startswith(("?", "？")) or self._asks_what_to_read()
        return asks and senders.is_from_me(self._headers, self._me)

    def _asks_what_to_read(self) -> bool:
        said = f"{self._subject}\n{self._body.own}"
        has_more = self._content.files or self._body.quoted
        if has_more or "i read" not in said[:_LONGEST_ASKING].lower():
            return False
        # Its patterns are slow to compile.
        from brainmail.mail.replies.commands import asks_what_to_read

        return asks_what_to_read(signatures.parted(said, self._sender).text)

    def tell_quote(self) -> None:
        """Find the quote. It is known if it is of an earlier note or of a digest."""
        self._is_known = bool(self._tokens)
        if self._is_forward:
            return
        author = quotes.Author(self._sender, partial(senders.are_mine, me=self._me))
        if not self._body.introduction and (self._thread or quotes.is_reply_subject(self._subject)):
            self._body = quotes.split_at_marks(self._content.text, author)
        introduction = self._body.introduction
        self._is_known |= not introduction or author.wrote(introduction)

    def sort_text(self) -> None:
        """Sort the mail's text into the user's, other people's, and what goes aside."""
        content, body, attached = self._content, self._body, self._attached
        own, signature = signatures.parted(body.own, self._sender)
        others = self._others = [mail for mail in attached if not _is_own_output(mail)]
        texts = ["" if self._is_known else body.quoted, *(mail.content.text for mail in others)]
        forwarded = [signatures.parted(text) for text in texts if text]
        subject = self._subject or next((mail.subject for mail in others), "")
        if not (own or subject or body.quoted or attached or content.files):
            own, signature = signature, ""  # a mail that is all signature was probably none
        aside = [
            signature,
            body.introduction,
            body.quoted if self._is_known else "",
            *(mail.introduction for mail in attached),
            *(mail.content.text for mail in attached if _is_own_output(mail)),
            *(text.aside for text in forwarded),
            *content.aside,
            *(text for mail in attached for text in mail.content.aside),
        ]
        quoted = notes.joined(text.text for text in forwarded)
        self._text = notes.NoteText(own, subject, quoted, notes.joined(aside), content.is_html)

    def compose(self) -> None:
        self._note = notes.compose(self._id, self._saved_at, self._text)

    def finish(self) -> Parsed:
        files = _files(self._content, self._body, self._text, is_known=self._is_known)
        for mail in self._others:
            files += attachments_of(mail.content, is_article=notes.is_long(mail.content.text))
        note = replace(
            self._note,
            attachments=tuple(files),
            notices=(*self._content.notices, *self._note.notices),
            message_id=self._message_id,
            thread=self._thread,
            evidence=self._evidence,
            raw=self.mail.raw,
        )
        if note.text or note.attachments or note.notices:
            return note
        if self._tokens or any(map(_is_own_output, self._attached)):
            return Skipped(senders.OWN_OUTPUT)
        return note if note.subject or note.links or note.aside else Skipped(senders.EMPTY)


_STEPS: tuple[Callable[[_Parse], Parsed | None], ...] = (
    _Parse.check_sender,
    _Parse.read_headers,
    _Parse.read_structure,
    _Parse.identify,
    _Parse.read_content,
    _Parse.tell_reply,
    _Parse.tell_quote,
    _Parse.sort_text,
    _Parse.compose,
    _Parse.finish,
)


def _files(
    content: Content, body: quotes.Split, text: notes.NoteText, *, is_known: bool
) -> list[Attachment]:
    if not content.files:
        return []
    is_published = notes.is_published(text)
    own = _own_pictures(content, body)
    quoted = {picture.content_id for picture in content.placements} - own
    return attachments_of(
        content,
        is_article=is_published or notes.is_long(text.forwarded),
        own=() if is_published else own,
        quoted=quoted if is_known else (),
    )


def _own_pictures(content: Content, body: quotes.Split) -> set[str]:
    """Return the Content-IDs of the pictures among the user's words, and not in a quote."""
    return {
        picture.content_id
        for picture in content.placements
        if not (body.introduction or body.is_marked)
        or not (picture.is_in_blockquote if body.is_marked else picture.line_above not in body.own)
    }


def _cut_to_limit(contents: list[Content]) -> None:
    """Cut a mail and those attached to it to one limit, and say so on the first."""
    left = MAX_NOTE_CHARACTERS
    for content in contents:
        length = len(content.text)
        content.text = content.text if length <= left else links.cut(content.text, max(left, 0))
        left -= length
    if left < 0:
        contents[0].notices.append(
            f"Only the first {MAX_NOTE_CHARACTERS:,} characters were read. "
            "The rest is in the original."
        )
    elif any(content.is_cut for content in contents):
        contents[0].notices.append(
            f"Only the first {MAX_TEXT_BYTES // 1_000_000} MB of the mail's text and markup were "
            "read. The rest is in the original."
        )


def _sender(headers: Headers) -> str:
    return next((mailbox.name for mailbox in headers.mailboxes("from")), "")


def _thread(headers: Headers) -> tuple[str, ...]:
    ids = b" ".join([headers.raw("in-reply-to"), headers.raw("references")])
    return tuple(dict.fromkeys(_MESSAGE_ID.findall(decoded(ids, None)))) if ids.strip() else ()


def _tokens_named(headers: Headers, subject: str) -> list[str]:
    """Return the tokens in the headers, nearest first. References lists the oldest first."""
    return [
        *marks.tokens_in_ids(headers.ascii("in-reply-to")),
        *marks.tokens_in_text(subject),
        *reversed(marks.tokens_in_ids(headers.ascii("references"))),
    ]


def _with_text(
    reply: Reply, sender: str, content: Content, body: quotes.Split, attached: list[_Attached]
) -> Reply:
    """Fill in what a reply or a question says. Its quote of brainmail's own mail is left out."""
    text, unsure = quotes.without_quoted_lines(body.own), ""
    closing = quotes.below_quoted_lines(content.text)
    if reply.tokens and closing and text.endswith(closing):
        own, unsure = signatures.at_delimiter(closing)
        text = text.removesuffix(closing) + own
    if marks.tokens_in_text(text):
        # The quote has no known shape, so only the opening is surely the user's.
        text, _, unsure = text.strip().partition("\n\n")
    text, signature = signatures.parted(marks.without_marks(text), sender)
    text = "\n".join(dict.fromkeys(filter(None, [_said_in_subject(reply), text])))
    found = links.distinct(links.found_in(text))[: links.MAX_LINKS]
    aside = [signature, unsure]
    if not reply.tokens:
        aside += [quotes.quoted_lines(body.own), body.introduction, body.quoted, *content.aside]
        aside += [text for mail in attached for text in (mail.introduction, mail.content.text)]
    elif not body.introduction:  # its marked lines were left out above, so its pictures go too
        body = replace(body, is_marked=True)
    return replace(
        reply,
        text=links.spelled_out(text),
        links=tuple(Link(link.written, link.url) for link in found),
        attachments=tuple(_files(content, body, notes.NoteText(text), is_known=bool(reply.tokens))),
        aside=links.spelled_out(notes.joined([*aside, *content.notices])),
    )


def _said_in_subject(reply: Reply) -> str:
    said, subject = "", reply.subject
    if subject.startswith(("?", "？")) or not reply.tokens:
        said = marks.without_marks(subject).lstrip("?？")
    elif marks.tokens_in_text(subject) and not quotes.is_reply_subject(subject):
        said = marks.without_marks(subject)
    return " ".join(said.split())


def _attached_to(content: Content) -> Iterator[_Attached]:
    """Yield the attached mails, and those attached to them. Their notices become the content's."""
    for mail in content.mails:
        inner = content_of(mail)
        shown = {name: value for name in _SHOWN_HEADERS if (value := _header(mail, name))}
        introduction = "\n".join(f"{name.title()}: {value}" for name, value in shown.items())
        yield _Attached(shown.get("subject", ""), introduction, inner)
        yield from _attached_to(inner)
        content.notices += inner.notices
        if inner.is_encrypted:
            content.notices.append("An attached mail is encrypted, and was not read.")


def _header(mail: Message, wanted: str) -> str:
    values = (value for name, value in mail.raw_items() if name.lower() == wanted)
    return decoded_header(next(values, "").encode("utf-8", "surrogateescape"))


def _is_own_output(mail: _Attached) -> bool:
    return bool(marks.tokens_in_text(mail.content.text))
