"""HTML mail as text: what the reader would see, with links, quotes and signatures marked."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

from lxml import etree

from brainmail.mail import links, signatures
from brainmail.mail.values import Content, Placement
from brainmail.text.characters import scrubbed
from brainmail.text.urls import clean_url, site_of

_UNSEEN = {"head", "script", "style", "title", "template"}
_LISTS = {"ul", "ol"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "table", "blockquote", *_LISTS}
_LINES = {"div", "li", "tr", "dt", "dd", "pre", "section", "article", "header", "footer", "center"}
_NAMING = ("class", "id", "name", "data-smartmail")
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden", re.I)
_SIGNATURE = re.compile(
    r"(?:^|[\s_])(?:gmail_signature|(?:moz|front|email)-signature|protonmail_signature_block|signature|sig\d+"
    r"|messageSignatureSection)(?:\s|$)",
    re.I,
)
# These mark where a signature starts, but do not hold it or show where it ends.
_SIGNATURE_START = re.compile("BeginningOfSignature|AppleMailSignature|mobile-signature")
_CARD = re.compile(r"apple-rich-link|lp-rich-link|LPBorder|ymailEnhancr|enhancr_card|link-enhancr")
_CARD_TITLE = re.compile("topCaption|LPTitle|card-title")
_OTHER_ADDRESS = re.compile(r"(?!https?:)[a-z][a-z\d+.-]*://", re.I)  # ftp, or an app's own
_MAX_QUOTE_DEPTH = 5
_MAX_LIST_DEPTH = 10

_WHITE_SPACE = re.compile(r"white-space(?:-collapse)?\s*:\s*([a-z-]+)", re.I)
_KEEPS_SPACES = {"pre", "pre-wrap", "break-spaces", "preserve"}
_KEEPS_LINES = {"pre-line", "preserve-breaks", *_KEEPS_SPACES}
_COLLAPSES = {"normal", "nowrap", "collapse", "initial"}
_PREFORMATTED = {"pre", "textarea", "xmp", "listing"}
# Kept spaces and tabs pass as control characters while the rest of their line is collapsed.
_PROTECT, _RESTORE = str.maketrans(" \t", "\x10\x11"), str.maketrans("\x10\x11", " \t")

_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*([a-z-]+)", re.I)
_LIST_TYPES = {
    "decimal": "1",
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    "none": "none",
}
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc")),
    *((50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


@dataclass
class _Element:
    tag: str
    white_space: str = "normal"
    is_signature: bool = False
    link: "_OpenLink | None" = None
    is_title: bool = False


@dataclass
class _OpenLink:
    url: str
    is_card: bool
    pieces: list[str] = field(default_factory=list)
    title: list[str] = field(default_factory=list)


@dataclass
class _ListItem:
    type: str  # as in <ol type>, or "-" or "none"
    number: int | None  # if it has none of its own, known when its list ends
    is_begun: bool = False


@dataclass
class _List:
    type: str
    start: int | None
    step: int
    items: list[_ListItem] = field(default_factory=list)

    def number_items(self) -> None:
        number = len(self.items) if self.step < 0 else 1
        number = number if self.start is None else self.start
        for item in self.items:
            item.number = number if item.number is None else item.number
            number = item.number + self.step


def rendered(html: str, content: Content) -> str:
    """Return the text. Pictures, previews' blurbs and other addresses are noted in `content`."""
    writer = _TextWriter(content)
    # lxml's type stubs ask a target for methods that lxml itself leaves optional.
    parser = etree.HTMLParser(target=cast("etree.ParserTarget[str]", writer), huge_tree=True)
    parser.feed(html or " ")
    return parser.close()


class _TextWriter:
    """A target for lxml's parser. It builds no tree, so nesting costs no recursion."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._lines: list[tuple[str, _ListItem | None, str]] = []  # margin, item it begins, text
        self._line: list[str] = []
        self._last_words = ""
        self._open: list[_Element] = []
        self._lists: list[_List] = []
        self._link: _OpenLink | None = None
        self._style: list[str] | None = None  # the text of the <style> that is open
        self._white_spaces = dict.fromkeys(_PREFORMATTED, "pre")  # by selector
        self._unseen = self._quotes = self._signatures = self._titles = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        attributes = attributes or {}  # in place of lxml's empty mapping, which is slow to ask
        if self._unseen or tag in _UNSEEN or (attributes and _is_hidden(attributes)):
            self._unseen += 1
            self._style = [] if tag == "style" else None
            return
        names = " ".join([tag, *(attributes[name] for name in attributes if name in _NAMING)])
        element = _Element(tag, self._white_space(tag, attributes))
        element.is_title, is_card, is_signature, starts_signature = _roles(names)
        self._open.append(element)
        self._break(tag)
        self._quotes += tag == "blockquote"
        self._titles += element.is_title
        if self._link:
            self._link.url = self._link.url or _web_address(attributes)
        elif is_card or (tag == "a" and _web_address(attributes)):
            element.link = self._link = _OpenLink(_web_address(attributes), is_card)
        elif not self._signatures and is_signature:
            element.is_signature = True
            self._signatures += 1
            self._own_line(signatures.HINT)
        elif not self._signatures and starts_signature:
            self._own_line(signatures.HINT)
        if tag == "a" and _OTHER_ADDRESS.match(href := scrubbed(attributes.get("href", ""))):
            self._content.aside.append(href)
        elif tag in _LISTS or tag == "li":
            self._start_in_list(tag, attributes)
        elif tag == "img":
            self._place(attributes.get("src", "").removeprefix("cid:"))
        elif tag == "br" and not self._link:
            self._end_line(even_if_empty=True)

    def end(self, tag: str) -> None:
        if self._unseen:
            self._unseen -= 1
            if self._style:
                self._white_spaces |= _white_space_rules("".join(self._style))
            self._style = None
            return
        if not self._open:
            return
        element = self._open.pop()
        if element.link:
            self._link = None
            self._write_link(element.link)
        if element.tag in _LISTS:
            if not self._link:
                self._end_line()
            self._lists.pop().number_items()
        self._break(element.tag)
        self._quotes -= element.tag == "blockquote"
        self._titles -= element.is_title
        if element.is_signature:
            self._signatures -= 1
            self._own_line(signatures.END)

    def data(self, text: str) -> None:
        if self._unseen:
            if self._style is not None:
                self._style.append(text)
            return
        text = scrubbed(text)  # again, since an entity can stand for any character
        if self._link:
            (self._link.title if self._titles else self._link.pieces).append(text)
            return
        white_space = self._open[-1].white_space if self._open else "normal"
        text = text.translate(_PROTECT) if white_space in _KEEPS_SPACES else text
        first, *others = text.split("\n") if white_space in _KEEPS_LINES else [text]
        self._line.append(first)
        for line in others:
            self._end_line(even_if_empty=True)
            self._line.append(line)

    def close(self) -> str:
        self._end_line()
        return "\n".join(f"{margin}{_mark(item)}{text}" for margin, item, text in self._lines)

    def _white_space(self, tag: str, attributes: dict[str, str]) -> str:
        if "style" in attributes and (own := _white_space_in(attributes["style"])):
            return own
        for name in attributes["class"].split() if "class" in attributes else ():
            for selector in (f"{tag}.{name}", f".{name}"):
                if selector in self._white_spaces:
                    return self._white_spaces[selector]
        return self._white_spaces.get(tag, self._open[-1].white_space if self._open else "normal")

    def _start_in_list(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _LISTS:
            kind = _list_type(attributes, "1" if tag == "ol" else "-")
            step = -1 if "reversed" in attributes else 1
            self._lists.append(_List(kind, _number(attributes.get("start", "")), step))
        elif self._lists:
            kind = _list_type(attributes, self._lists[-1].type)
            self._lists[-1].items.append(_ListItem(kind, _number(attributes.get("value", ""))))

    def _place(self, content_id: str) -> None:
        if self._link or self._signatures:
            self._content.decorations.add(content_id)
            return
        above = " ".join("".join(self._line[-20:]).split()) or self._last_words
        self._content.placements.append(Placement(content_id, above, self._quotes > 0))
        if self._quotes and not self._line:  # a quote that is only a picture is still a quote
            self._end_line(even_if_empty=True)

    def _write_link(self, link: _OpenLink) -> None:
        text = "".join(link.title or link.pieces).strip()
        label, _, rest = text.partition("\n") if link.is_card and link.url else (text, "", "")
        label = " ".join(label.split())
        rest = "\n".join([rest, "".join(link.pieces) if link.title else ""])
        lines = (" ".join(line.split()) for line in rest.split("\n"))
        self._content.aside += [line for line in lines if line and not _shows(line, link.url)]
        if link.url:
            label = "" if _shows(label, link.url) else label
            label = links.anchor(label, link.url, is_card=link.is_card)
        self._line.append(label)

    def _break(self, tag: str) -> None:
        is_block = tag in _PARAGRAPHS or tag in _LINES
        if tag in ("td", "th"):
            (self._link.pieces if self._link else self._line).append(" ")
        elif self._link and (is_block or tag == "br"):
            self._link.pieces.append("\n" if self._link.is_card else " ")
        elif is_block:
            self._end_line()
            if tag in _PARAGRAPHS and not self._lists and self._lines and self._lines[-1][2]:
                self._end_line(even_if_empty=True)

    def _end_line(self, *, even_if_empty: bool = False) -> None:
        line = " ".join("".join(self._line).split())
        line = line.translate(_RESTORE).rstrip() if "\x10" in line or "\x11" in line else line
        self._line = []
        if not (line or even_if_empty):
            return
        margin, begun = "> " * min(self._quotes, _MAX_QUOTE_DEPTH), None
        if line and self._lists:
            margin += "    " * (min(len(self._lists), _MAX_LIST_DEPTH) - 1)
            for item in self._lists[-1].items[-1:]:
                margin += "   " if item.is_begun and item.type != "none" else ""
                begun, item.is_begun = None if item.is_begun else item, True
        self._lines.append((margin, begun, line))
        self._last_words = line or self._last_words

    def _own_line(self, line: str) -> None:
        self._end_line()
        self._lines.append(("> " * min(self._quotes, _MAX_QUOTE_DEPTH), None, line))


@lru_cache(maxsize=256)  # a mail gives many elements the same names
def _roles(names: str) -> tuple[bool, ...]:
    """Tell whether names mark a preview's title, a preview, a signature, and the start of one."""
    roles = (_CARD_TITLE, _CARD, _SIGNATURE, _SIGNATURE_START)
    return tuple(bool(role.search(names)) for role in roles)


def _is_hidden(attributes: dict[str, str]) -> bool:
    return "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style", "")))


def _web_address(attributes: dict[str, str]) -> str:
    written = scrubbed(attributes.get("href") or attributes.get("data-url", "")).strip()
    url = "%20".join(re.sub(r"[\t\n]", "", written).split())
    return url if url.lower().startswith(("http://", "https://", "www.")) else ""


def _shows(label: str, url: str) -> bool:
    """Tell whether a label only repeats its link's address, perhaps shortened or wrapped."""
    if label == url or " " in label or not url:
        return label == url
    shown = label if "://" in label else f"https://{label}"
    target = url if "://" in url else f"https://{url}"
    return site_of(clean_url(shown)) == site_of(clean_url(target))


def _white_space_in(style: str) -> str:
    values = (value.lower() for value in reversed(_WHITE_SPACE.findall(style)))
    return next((value for value in values if value in _KEEPS_LINES or value in _COLLAPSES), "")


def _white_space_rules(sheet: str) -> dict[str, str]:
    """Return the white-space of each selector, of which only simple ones are looked up."""
    rules = (rule.rpartition("{") for rule in sheet.replace("<!--", "").split("}"))
    return {
        selector.strip(): value
        for selectors, _, style in rules
        if (value := _white_space_in(style))
        for selector in selectors.split(",")
    }


def _list_type(attributes: dict[str, str], inherited: str) -> str:
    style = _LIST_STYLE.search(attributes.get("style", ""))
    written = attributes.get("type", "")
    default = written if written in _LIST_TYPES.values() else inherited
    return _LIST_TYPES.get(style[1].lower(), default) if style else default


def _number(written: str) -> int | None:
    return int(written) if re.fullmatch(r" *-?\d{1,9} *", written, re.A) else None


def _mark(item: _ListItem | None) -> str:
    if item is None or item.type == "none":
        return ""
    if item.type == "-" or item.number is None:
        return "- "
    if item.type == "1" or not 0 < item.number < 4000:
        return f"{item.number}. "
    letters = _alphabetic(item.number) if item.type in "aA" else _roman(item.number)
    return f"{letters.upper() if item.type.isupper() else letters}. "


def _alphabetic(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (_alphabetic(rest) if rest else "") + chr(ord("a") + last)


def _roman(number: int) -> str:
    letters = ""
    for value, numeral in _ROMAN:
        count, number = divmod(number, value)
        letters += numeral * count
    return letters
