"""What markup alone shows to be no content: menus, controls, and what a browser keeps hidden.

Menus hold half of a page's blocks, and are not worth cutting and judging.
"""

import re
from functools import lru_cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from brainmail.media.html.names import words_in
from brainmail.text.characters import one_line
from brainmail.text.urls import site_of

MENU_TAGS = frozenset(("nav", "ul", "div", "section", "aside", "footer"))

_MENUS = frozenset(("menu", "submenu", "menubar", "nav", "subnav", "navbar", "navigation"))
_MARGINS = _MENUS | {"aside", "footer", "sidebar"}
# A wrapper of the whole page may be named after its margin, and a post has a footer of its own.
_NO_MARGINS = frozenset(("has", "with", "no", "layout", "content", "article", "entry", "post"))
_FEWEST_LINKS = 5  # a byline may be set as a menu of a few
_LONGEST_TEXT = 120
_LONGEST_ENTRY = 50  # characters for each link
_NEAR = 4  # levels
_HAS_LINKS = etree.XPath(f"descendant::a[{_FEWEST_LINKS}] and count(descendant::a) >= count(li)")
_IS_TERSE = etree.XPath(
    f"string-length(normalize-space()) < {_LONGEST_ENTRY} * count(descendant::a)"
)
_HAS_PROSE = etree.XPath(
    f"boolean(descendant::text()[string-length() > {_LONGEST_TEXT}"
    f" and string-length(normalize-space()) > {_LONGEST_TEXT}"
    " and not(parent::script or parent::style)][1])"
)

_UNSEEN_CLASSES = frozenset(
    [
        "sr-only",
        "visually-hidden",
        "visuallyhidden",
        "screen-reader-text",
        "mw-editsection",
        "headerlink",
        "viewcode-link",
        "top-link",
        "hideme",
        "MathJax_Preview",
    ]
)
_HOVER_CARD = re.compile(r"tooltip-?(?:text|content)|hover-?card|popover-|rollover.{0,12}block")
_HIDING_STYLE = re.compile(r"display: ?none|visibility: ?hidden")
_FOLD = re.compile(r"accordion|collaps|panel|answer|faq|toggle|spoiler|region|\btab", re.I)
_LONGEST_NOTICE = 400
_LONGEST_LABEL = 250
_IN_FOLD = etree.XPath("boolean(parent::details)")
_IN_FIGURE = etree.XPath("boolean(ancestor::figure)")
_IS_PICTURE = etree.XPath(
    "count(descendant::img) = 1 and not(descendant::figcaption)"
    f" and string-length(normalize-space()) < {_LONGEST_LABEL}"
)
_LONGEST_CARD = 1000
_MOST_CARDS = 8  # in a row
_CARDS_TITLE = etree.XPath(
    f"normalize-space(self::*[string-length(normalize-space()) < {_LONGEST_CARD}]"
    "//*[self::h2 or self::h3 or self::strong or contains(@class, 'title')])",
    smart_strings=False,
)


def card_title(link: HtmlElement) -> str:
    """Return the title if the link previews a page amid prose. On a listing, cards are the text."""
    if next(link.iterchildren("div", "br"), None) is None or (box := link.getparent()) is None:
        return ""
    # A preview shows its page's picture or host. Other cards are the writer's own words.
    host = site_of(link.get("href", ""))
    if link.find(".//img") is None and not (host and host in link.text_content()):
        return ""
    near = [*islice(link.itersiblings(preceding=True), _MOST_CARDS)]
    after = link.getnext()
    is_alone = not near and (after is None or after.tag == "figcaption" or not after.text_content())
    if is_alone and box.tag in ("div", "figure"):
        near += islice(box.itersiblings(preceding=True), _MOST_CARDS)
        near += islice(box.itersiblings(), 1)
    return _CARDS_TITLE(link) if any(each.tag == "p" for each in near) else ""


def is_menu(element: HtmlElement, tag: str) -> bool:
    """Whether an element, which has one of MENU_TAGS, only leads elsewhere."""
    if not len(element):
        return False
    names = element.get("class", ""), element.get("id", "")
    if tag == "nav" or (tag == "ul" and not _MENUS.isdisjoint(_words(*names))):
        return _is_only_links(element)
    return bool(
        (_is_margin(tag, *names) or (tag == "ul" and _is_list_in_margin(element)))
        and next(element.iterancestors("article"), None) is None
        and _is_only_links(element)
        and _IS_TERSE(element)
    )


@lru_cache(maxsize=8192)
def _is_margin(tag: str, classes: str, label: str) -> bool:
    words = _words(classes, label)
    return (tag in _MARGINS or not _MARGINS.isdisjoint(words)) and _NO_MARGINS.isdisjoint(words)


def _words(classes: str, label: str) -> tuple[str, ...]:
    return words_in(classes) + words_in(label)


def _is_list_in_margin(element: HtmlElement) -> bool:
    return len(element) >= _FEWEST_LINKS and any(
        _is_margin(str(each.tag), each.get("class", ""), each.get("id", ""))
        for each in islice(element.iterancestors(), _NEAR)
    )


def _is_only_links(element: HtmlElement) -> bool:
    """A menu that lacks its end tag holds the rest of the page, and so is none."""
    return bool(
        _HAS_LINKS(element)
        and next(element.iter("h1", "main", "pre"), None) is None
        and not _HAS_PROSE(element)
    )


def only_enlarges(control: HtmlElement, names: str) -> bool:
    """Whether a click on it enlarges its picture. Its words only say so, or name the file."""
    is_zoom = control.get("role") == "button" and _IN_FIGURE(control)
    return bool((is_zoom or (control.tag == "a" and "lightbox" in names)) and _IS_PICTURE(control))


def is_switch(label: HtmlElement) -> bool:
    """Whether it is only the sign that opens a margin note or a menu on a phone."""
    return not len(label) and (label.text or "").strip() in ("⊕", "☰")


def is_only_a_label(button: HtmlElement) -> bool:
    """A button may hold a question that unfolds its answer or, lacking its end tag, the page."""
    if button.get("aria-expanded"):
        return len(button.text_content().split()) <= 3
    return sum(len(one_line(each.text_content())) for each in button.iter("p")) < _LONGEST_LABEL


@lru_cache(maxsize=8192)
def is_unseen(names: str, tag: str) -> bool:
    is_card = tag == "span" and _HOVER_CARD.search(names)
    return bool(is_card) or not _UNSEEN_CLASSES.isdisjoint(names.split())


def is_hidden(element: HtmlElement, names: str) -> bool:
    """Whether this is a notice that waits unseen. A folded section, or a whole body, is read."""
    hidden, style = element.get("hidden"), element.get("style")
    is_hiding = hidden is not None or (style and _HIDING_STYLE.search(style))
    if hidden == "until-found" or not (is_hiding or element.tag == "noscript"):
        return False
    return (
        len(one_line(element.text_content())) < _LONGEST_NOTICE
        and not _FOLD.search(f"{names} {element.get('role', '')} {element.get('id', '')}")
        and element.find(".//pre") is None
        and (element.tag == "noscript" or not _IN_FOLD(element))
    )
