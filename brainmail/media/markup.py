"""From bytes to text and to an HTML tree, and what a page says of itself: labels and title."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import islice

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

LONGEST_TITLE = 300

_SEPARATOR = re.compile(r"( [-–—·•»«›/] | :: | \| |(?<=\w)\| ?(?=\w)| \|(?=\w)| ?｜ ?)")
_HOME = re.compile(r"(?:https?://[^/]+/?|/)(?:index\.\w+)?")
_SITE_NAME_WORDS = 4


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
    return first_values(list(every_label(tree.iter("meta"))))


def first_values(labels: Sequence[tuple[str, str]]) -> dict[str, str]:
    return dict(reversed(labels))


def every_label(metas: Iterable[HtmlElement]) -> Iterator[tuple[str, str]]:
    """Yield each <meta>'s name, property or the like, in lower case, with its value."""
    for element in metas:
        get = element.get
        name = get("property") or get("name") or get("http-equiv") or get("itemprop")
        if name and (content := get("content")):
            yield name.lower(), content


def title_of(
    tree: HtmlElement, window: str, tops: Sequence[HtmlElement], meta: Mapping[str, str], site: str
) -> str:
    """Prefer a heading that the declared title confirms; else trim the declared title.

    `window` is the text of <title>, and `tops` are the <h1>s.
    """
    window = _clean(html.unescape(window))
    shared = _clean(html.unescape(meta.get("og:title") or meta.get("twitter:title") or ""))
    logos = [_heading(each) for each in tops if len(tops) > 1 and _leads_home(each)]
    said = (meta.get("og:site_name", ""), site, *site.split(".")[:-1], *logos)
    names = set(map(_letters, said)) - {""}
    declared = [title for title in (shared, window) if title and not _names_site(title, names)]
    headings = [each for each in map(_heading, tops) if each and not _names_site(each, names)]
    for title in declared:
        for heading in headings:
            if _is_main_part(heading, title):
                return heading
    if not declared or (len(headings) == 1 and _is_only_a_name(declared[0], headings[0])):
        return headings[0] if headings else shared or window
    # Forums and older blogs put the title in <h2>.
    seconds = list(map(_heading, islice(tree.iter("h2"), 5)))
    for title in (declared[0], _longest_part(declared[0])):
        if title and title in seconds and not _names_site(title, names):
            return title
    return _trimmed(declared[0], names, guess=declared[0] == window)


def _heading(element: HtmlElement) -> str:
    return _clean(element.text_content()).removesuffix(" #").rstrip("¶🔗 ")


def _leads_home(heading: HtmlElement) -> bool:
    links = (*heading.iter("a"), *heading.iterancestors("a"))
    return any(_HOME.fullmatch(link.get("href", "")) for link in links)


def _is_only_a_name(title: str, heading: str) -> bool:
    """Whether a title seems the same for a whole site: short, and nothing like the heading."""
    ours, theirs = (re.findall(r"\w+", each.lower()) for each in (title, heading))
    is_short = len(ours) <= _SITE_NAME_WORDS and len(title) < len(heading) and len(theirs) > 2
    return is_short and len(parts_of(title)) == 1 and set(ours).isdisjoint(theirs)


def parts_of(title: str) -> list[str]:
    return _SEPARATOR.split(title[:LONGEST_TITLE])[::2]


def _longest_part(title: str) -> str:
    """Return "" if that may be the site's name: one part of two, or the last after a bar."""
    parts = parts_of(title)
    longest = max(parts, key=len)
    return "" if len(parts) < 3 or title.endswith(f"| {longest}") else longest


def _clean(text: str) -> str:
    return one_line(text)[:LONGEST_TITLE]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower()).removeprefix("the")


def _names_site(text: str, names: set[str]) -> bool:
    return _letters(text) in names


def _is_main_part(heading: str, title: str) -> bool:
    """Whether the title is the heading with parts added. A logo's heading is a minor last part."""
    wanted, parts = _letters(heading), [_letters(part) for part in parts_of(title)]
    if any(wanted == "".join(parts[:end]) for end in range(1, len(parts) + 1)):
        return len(wanted) * 2 >= max(map(len, parts))
    return wanted == max(parts, key=len)


def _trimmed(title: str, names: set[str], *, guess: bool) -> str:
    """Drop the parts that name the site or, if told to `guess`, a last part that looks to."""
    pieces = _SEPARATOR.split(title)
    for place in range(2, len(pieces), 2):
        if _names_site(pieces[place], names) and pieces[0]:
            return "".join(pieces[: place - 1])
    if len(pieces) == 1:
        return title
    if _names_site(pieces[0], names):
        return "".join(pieces[2:]) or title
    rest, separator, last = "".join(pieces[:-2]), pieces[-2].strip(), pieces[-1]
    like_a_name = len(last.split()) <= _SITE_NAME_WORDS and not re.search(r"\d$|^[a-z]+ ", last)
    if separator in "|｜":
        return rest if rest and (like_a_name or len(last) < len(rest)) else title
    return rest if guess and like_a_name and len(last) < len(rest) else title
