"""A mail's content as plain text, as HTML, and as a message."""

import base64
import re
import textwrap
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta, tzinfo
from email.header import Header
from email.message import EmailMessage
from email.policy import Policy
from email.utils import format_datetime, formataddr
from typing import cast
from urllib.parse import quote

from brainmail import clock
from brainmail.config import Config
from brainmail.library.item import Item
from brainmail.library.library import masked
from brainmail.mail import marks
from brainmail.media import ocr
from brainmail.outgoing.content import MOST_IN_FULL, Line, MailContent, MailSection, to_do_name
from brainmail.templating import render
from brainmail.text.layout import LIST_MARK, code_spans, fenced_code, laid_out
from brainmail.text.wording import (
    at_time,
    clipped,
    clock_time,
    in_month,
    long_day,
    tiny_day,
    tiny_month,
)
from brainmail.timeline import kinds
from brainmail.timeline.store import Timeline

COMMAND = re.compile(r"brainmail [a-z]+ (?:[0-9a-f]{4,32}|ID)\b")

_ADDRESS = re.compile(r"(?i)\b(?:[a-z]{2,10}://|www\.)[^\s<>]+")
_MOST_FILES = 10
_MOST_ANNOTATIONS = 3
_NOTE_CHARACTERS = 500
_BODY_CHARACTERS = 900
_AUTHOR_CHARACTERS = 50
_STILL_NEW = timedelta(days=60)  # when saved; the date of anything newer tells nothing

# Gmail clips a mail near 102 KB, counted after an encoding that adds a tenth or so.
MAX_HTML_BYTES = 72_000
PREVIEW_TOKEN = "preview"  # no mail has it, so a command that carries it does nothing
_MOST_TITLES = 1000
_FEWEST_IN_FULL = 6


@dataclass(frozen=True)
class Shown:
    number: int
    title: str
    link: str
    site: str
    facts: str
    reason: str
    due: str  # the day of its reminder, as it was understood
    note: str  # the user's words about something else
    annotations: list[tuple[str, str]]  # a passage, and a remark
    body: str  # a summary, a problem, or the rest of a plain note
    advice: str  # the command that a problem names, for where there is no room for the rest
    notices: str
    topics: str
    files: str
    thumbnail: str | None
    related: str
    related_title: str
    related_link: str


def show(content: MailContent, zone: tzinfo) -> list[tuple[MailSection, list[Shown]]]:
    """Return all that a mail may say of its items. The templates are given nothing else of them."""
    notes = _SharedNotes()
    shown = []
    for section in content.sections:
        lines = (notes.once(_without_private(line), section) for line in section.lines)
        shown.append((section, [_show(line, section, content, zone) for line in lines]))
    return shown


def _without_private(line: Line) -> Line:
    """Mask what is private, in case the content did not come from the public view."""
    if line.item.private:
        return Line(masked(line.item), number=line.number)
    return replace(line, related=None) if line.related and line.related.private else line


class _SharedNotes:
    """Shows the words and notices that the links of one mail share only with the first link."""

    def __init__(self) -> None:
        self._first: dict[tuple[datetime, str], int] = {}

    def once(self, line: Line, section: MailSection) -> Line:
        if line.item.is_plain_note or section.style not in ("full", "problems"):
            return line
        own, earlier = [], None
        notices = tuple(n for n in line.item.notices if self._first_with(n, line) == line.number)
        for part in line.note.splitlines():
            if (first := self._first_with(part, line)) == line.number:
                own.append(part)
            elif part.strip():
                earlier = first
        # Problems may run to hundreds, and there even a pointer would be noise.
        pointer = [f"(as on {earlier})"] if earlier and section.style == "full" else []
        note = "\n".join([*pointer, *own]).strip()
        return replace(line, note=note, item=replace(line.item, notices=notices))

    def _first_with(self, text: str, line: Line) -> int:
        return self._first.setdefault((line.item.saves[-1].saved_at, text), line.number)


def _show(line: Line, section: MailSection, content: MailContent, zone: tzinfo) -> Shown:
    item, related = line.item, line.related
    # A memo that came with others has their subject, then its own words, for a title.
    note = line.note if line.note.replace("\n", ": ", 1) != item.title else ""
    if item.is_plain_note:
        note = note.removeprefix(f"{item.title}\n")
    if section.style != "texts":
        note = _cut(note, _BODY_CHARACTERS if item.is_plain_note else _NOTE_CHARACTERS, line.number)
    dated = bool(section.resurfaced or line.reason) or content.period != "day"
    dated &= not line.is_new
    is_left_open = section.style == "notes" and content.period != "day"
    # A review may be asked for before its period is over.
    today = min(content.day, clock.today(zone)) if is_left_open else content.day
    month = in_month(related.saved_at.astimezone(zone).date(), content.day) if related else ""
    tie = "Follows:" if section.style == "todos" else f"Continues what you saved {month}:"
    is_to_do = section.style == "todos" and item.is_plain_note and not item.private
    attached = [] if item.kind not in ("link", "note") else item.files[:_MOST_FILES]
    return Shown(
        number=line.number,
        title=to_do_name(item, content.day, zone) if is_to_do else _title(item),
        link=item.web_link,
        site=item.site,
        facts=_facts(item, zone, dated),
        reason=unlinked(line.reason),
        due=_due(item, today, is_due=section.style in ("todos", "sources") or is_left_open),
        note="" if item.is_plain_note else note,
        annotations=[] if section.style == "sources" else _annotations(item, content.day),
        body="" if _is_bare(item, section) and not line.text else _body(line, note),
        advice="".join(COMMAND.findall(item.error or "")[:1]) if item.state == "failed" else "",
        notices=unlinked(" ".join(item.notices)),
        topics=unlinked(" · ".join(item.topics)),
        files=", ".join(file.name for file in attached),
        thumbnail=item.thumbnail,
        related=tie if related else "",
        related_title=_title(related) if related else "",
        related_link=related.web_link if related else "",
    )


def _is_bare(item: Item, section: MailSection) -> bool:
    return section.style == "sources" or (section.style == "remarks" and not item.is_plain_note)


def _due(item: Item, today: date, *, is_due: bool) -> str:
    if item.done:
        return ""
    shown = [each for each in item.reminders if is_due or each.day >= today]
    words = (
        f"{'Was due' if each.day < today else 'Due today,' if each.day == today else 'Reminder:'} "
        + long_day(each.day)
        + at_time(each.at)
        for each in shown
    )
    return " · ".join(words)


def _annotations(item: Item, day: date) -> list[tuple[str, str]]:
    """Return a few, in their order. Of many, each day has others."""
    every = item.annotations
    start = day.toordinal() * _MOST_ANNOTATIONS
    places = {(start + n) % len(every) for n in range(min(len(every), _MOST_ANNOTATIONS))}
    return [
        (
            clipped(unlinked(each.quote or ""), _NOTE_CHARACTERS),
            clipped(each.text, _NOTE_CHARACTERS),
        )
        for each in (every[place] for place in sorted(places))
    ]


def unlinked(text: str) -> str:
    """Put "[link]" for each address: mail programs link any, and a page must not supply one."""
    return _ADDRESS.sub(lambda m: "[link]" + m[0][len(m[0].rstrip(".,;:!?)]”’\"'")) :], text)


def _cut(note: str, length: int, number: int) -> str:
    if len(note) <= length:
        return note
    return f"{clipped(note, length)} (“full {number}” sends all of it.)"


def _title(item: Item) -> str:
    if item.private:
        return f"{item.title} (brainmail show {item.id[:8]})"
    return item.title if item.title == item.url or item.is_plain_note else unlinked(item.title)


def _facts(item: Item, zone: tzinfo, dated: bool) -> str:
    facts = [item.site or ("" if item.is_plain_note else item.kind.capitalize())]
    if item.author and item.author.casefold() != item.site:
        first, *others = item.author.split(", ")
        names = item.author if len(others) < 2 else f"{first} and others"
        facts.insert(0, clipped(unlinked(names), _AUTHOR_CHARACTERS))
    if item.published and item.saved_at.date() - item.published > _STILL_NEW:
        verb = "taken" if item.thumbnail else "recorded" if item.seconds else "published"
        facts.append(f"{verb} {tiny_month(item.published)}")
    if item.seconds:
        facts.append(f"{clock_time(item.seconds)} long")
    elif item.minutes and not item.is_plain_note:
        facts.append(f"{item.minutes} min read")
    if item.done:
        facts.append("done")
    if dated:
        facts.append(f"saved {tiny_day(item.saved_at.astimezone(zone))}")
    return " · ".join(filter(None, facts))


def _body(line: Line, note: str) -> str:
    item = line.item
    if line.text:
        return "\n\n".join(filter(str.strip, unlinked(line.text).splitlines()))
    if item.is_plain_note:
        return note
    said = item.summary if item.state == "ready" else item.error or "It is waiting its turn."
    if item.is_only_described:
        said = f"As {item.described_by} sees it: {said}"
    return clipped(unlinked(said or ""), _BODY_CHARACTERS)


@dataclass
class Renderer:
    config: Config
    timeline: Timeline
    token: str = PREVIEW_TOKEN
    _pictures: dict[str, bytes] = field(default_factory=dict)

    def text(self, content: MailContent) -> str:
        return render("mail/mail.txt.j2", wrap=_wrap, **self._values(content)).strip() + "\n"

    def html(self, content: MailContent) -> str:
        """Return a page that stands alone, with its pictures inside it."""
        html = self._fitted_html(content)
        for name, picture in self._pictures.items():
            address = f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}"
            html = html.replace(f'src="cid:{name}"', f'src="{address}"')
        return html

    def message(self, content: MailContent, in_reply_to: tuple[str, ...] = ()) -> EmailMessage:
        from brainmail.outgoing.smtp import sender_address

        mail = EmailMessage()
        mail["From"] = formataddr(("brainmail", sender_address(self.config)))
        mail["To"] = self.config.me.recipient or ""
        mail["Subject"] = _Subject(_header_text(content.subject))
        mail["Date"] = format_datetime(clock.now().astimezone(self.config.zone))
        mail["Message-ID"] = marks.message_id_for(self.token)
        mail["Auto-Submitted"] = "auto-replied" if content.period == "reply" else "auto-generated"
        mail["X-Auto-Response-Suppress"] = "All"
        mail[marks.HEADER] = content.period
        if in_reply_to:
            mail["In-Reply-To"], mail["References"] = in_reply_to[-1], " ".join(in_reply_to)
        mail.set_content(self.text(content), cte="quoted-printable")
        mail.add_alternative(self._fitted_html(content), subtype="html", cte="quoted-printable")
        html_part = cast(EmailMessage, mail.get_body(("html",)))
        for name, picture in self._pictures.items():
            html_part.add_related(picture, "image", "jpeg", cid=f"<{name}>", disposition="inline")
        return mail

    def _fitted_html(self, content: MailContent) -> str:
        """Shrink lines to titles, then leave titles out, until it fits. The plain text has all."""
        import css_inline

        inliner = css_inline.CSSInliner(link_tags="remove", keep_uninlined_css="none")
        values = self._values(content)
        room, titles = MOST_IN_FULL, min(_MOST_TITLES, sum(1 for _ in content.lines()))
        while True:
            self._pictures = {}
            page = render("mail/mail.html.j2", room=room, most_titles=titles, **values)
            html = inliner.inline(page.replace(">\n<", "><"))
            # An answer may be a whole article, which the user asked for.
            if len(html.encode()) <= MAX_HTML_BYTES or content.period == "reply" or not room:
                return html
            if room > _FEWEST_IN_FULL or not titles:
                room = room * 3 // 4
            else:
                titles = titles * 9 // 10

    def _values(self, content: MailContent) -> dict[str, object]:
        return {
            "content": content,
            "opening": [_prose_or_code(unlinked(paragraph)) for paragraph in content.opening],
            "parts": laid_out("\n\n".join(map(unlinked, content.opening))),
            "code_spans": code_spans,
            "sections": show(content, self.config.zone),
            "leading": content.leading,
            "mark": marks.mark_for(self.token),
            "mailto": self._mailto if self.config.me.addresses else None,
            "picture": self._picture,
            "is_cleared": self._is_cleared,
            "clipped": clipped,
            "unlinked": unlinked,
        }

    def _mailto(self, command: str) -> str:
        subject = quote(f"{command} {marks.mark_for(self.token)}")
        return f"mailto:{quote(self.config.me.addresses[0], safe='@')}?subject={subject}"

    def _is_cleared(self, thumbnail: str) -> bool:
        """Whether OCR, if installed, has read the picture. Until then it may show a secret."""
        made = self.timeline.get_many(self.timeline.holders(thumbnail)).values()
        pictures = [e.parent for e in made if e.parent and e.kind == kinds.THUMBNAIL]
        outcomes = (child for id in pictures for child in self.timeline.children(id))
        is_read = any(e.agent == kinds.OCR_AGENT and e.kind != kinds.FAILURE for e in outcomes)
        is_read = is_read or any("shows" in frame.content for frame in made)
        return is_read or not (pictures and ocr.is_installed())

    def _picture(self, blob: str) -> str:
        name = f"{blob[:16]}@brainmail.invalid"
        self._pictures[name] = self.timeline.blob(blob)
        return f"cid:{name}"


def _prose_or_code(paragraph: str) -> tuple[str, bool]:
    """Return a paragraph, and whether it is a block of code, which then loses its fences."""
    code = fenced_code(paragraph)
    return (paragraph, False) if code is None else (code, True)


class _Subject(str):
    """Folds itself, as the default policy loses and doubles spaces between encoded words."""

    name = "Subject"

    def fold(self, *, policy: Policy) -> str:
        folded = Header(self, header_name=self.name).encode(linesep=policy.linesep)
        return f"{self.name}: {folded}{policy.linesep}"


def _header_text(text: str) -> str:
    # "=?" would start an encoded word, which the reader's program decodes into anything.
    printable = "".join(c if c.isprintable() else " " for c in unlinked(text))
    return " ".join(printable.replace("=?", "= ?").split())[:200]


def _wrap(text: str, indent: int = 0) -> str:
    """Wrap for a narrow window, never inside a link or a command that is to be copied."""
    joined = COMMAND.sub(lambda command: command[0].replace(" ", "\0"), text)
    return "\n".join(_filled(line, " " * indent) for line in joined.splitlines()).replace("\0", " ")


def _filled(line: str, margin: str) -> str:
    hanging = " " * mark.end() if (mark := re.match(LIST_MARK, line)) else ""
    wrapper = textwrap.TextWrapper(76, margin, margin + hanging)
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    return wrapper.fill(line)
