"""From bytes to text and to an HTML tree, and a tree's text and labels."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy

from lxml import etree
from lxml.html import HtmlElement, HTMLParser
from w3lib.encoding import html_to_unicode

from brainmail.text.characters import one_line

_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
# References to controls and non-characters, which lxml reads but refuses to move within a tree.
_NOT_IN_XML = re.compile(
    rb"&#0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d);?"
    rb"|&#x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]);?",
    re.I,
)
_PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.I)
_STYLING = re.compile(rb"</?(?:font|span|b|i|u|em|strong|small|big|center)(?:\s[^<>]*)?>", re.I)


def decode(body: bytes, content_type: str) -> str:
    """Decode as browsers do: by byte order mark, then HTTP header, then the page's own label."""
    return html_to_unicode(content_type, body)[1]


def parse(body: bytes, content_type: str) -> HtmlElement:
    # A parser is not shared, as it would make threads wait for one another.
    parser = HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
    )
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    text = decode(body, content_type).replace("\ufffe", "").replace("\uffff", "")
    source = text.encode(errors="replace").translate(None, _CONTROLS)
    # Browsers read on after a stray </body> or </html>, where libxml2 drops the rest.
    source = _NOT_IN_XML.sub(b" ", _PAGE_END.sub(b"", source))
    tree = etree.fromstring(source, parser)
    # Thousands of unclosed tags nest deeper than libxml2 goes, and it drops the rest.
    if any(
        error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log.filter_from_fatals()
    ):
        tree = etree.fromstring(_STYLING.sub(b"", source), parser)
    if tree is None:
        return parser.makeelement("html")
    if b"data-cfemail" in source:
        _reveal_addresses(tree)
    return tree


def parse_string(source: str) -> HtmlElement:
    """Parse HTML that is already decoded, whatever encoding it claims."""
    return parse(source.encode(errors="replace"), "text/html; charset=utf-8")


def _reveal_addresses(tree: HtmlElement) -> None:
    """Do as Cloudflare's script does. It hides all that has an @, such as git@host in code."""
    for element in tree.xpath("//*[@data-cfemail]"):
        with suppress(ValueError):
            key, *hidden = bytes.fromhex(element.get("data-cfemail"))
            if (address := bytes(each ^ key for each in hidden).decode()).isprintable():
                element[:], element.text = [], address
                element.attrib.pop("href", None)


def shown_text(tree: HtmlElement) -> str:
    """Return all that a browser without scripts would show, menus included."""
    page = deepcopy(tree)
    etree.strip_elements(page, "title", "script", "style", "template", with_tail=False)
    return one_line(" ".join(page.itertext()))


def meta(tree: HtmlElement) -> dict[str, str]:
    """Return the first value of each label."""
    return dict(reversed(list(every_label(tree.iter("meta")))))


def every_label(metas: Iterable[HtmlElement]) -> Iterator[tuple[str, str]]:
    """Yield each <meta>'s name, property or the like, in lower case, with its value."""
    for element in metas:
        get = element.get
        name = get("property") or get("name") or get("http-equiv") or get("itemprop")
        if name and (content := get("content")):
            yield name.lower(), content
