"""Who wrote a page and when: as its labels say, else as trafilatura and htmldate read its byline.

They are shown only that, since on a whole page they are slow and find the names and dates of
comments and of other stories.
"""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property, reduce
from itertools import chain, groupby, islice

from lxml import etree
from lxml.html import Element, HtmlElement

from brainmail.media.days import day_in
from brainmail.media.html.blocks import Block
from brainmail.media.html.head import Head, text_in, things_in
from brainmail.text import shape
from brainmail.text.characters import one_line

_AUTHOR_LABEL = re.compile(
    r"(?:(?:og:)?article:|og:|citation_|dcsext\.|parsely-|sailthru\.)?authors?|byl"
    r"|(?:dc(?:terms)?[.:])?creator"
)
_DATE_LABEL = re.compile(r"date|time|publi|creat")
_WRITING = re.compile(r"article|posting|report", re.I)
_NOBODY = re.compile(r"admin(?:istrator)?|author|user|unknown|by|home|https?\W.*|.*@.*", re.I)
_BYLINE = re.compile(
    r"(?:^|[|·•,\d] )(?i:(?:(?:written|posted|published|story|article) )?by:?"
    r"|author(?:s?:|\(s\)|(?=\n)))\s"
    r"((?:[A-Z][\w.'’-]* ){0,3}?[A-Z][\w'’-]+|\w+$)(?=$|,| ?[|·•–—(/-] | on | in | \d)",
    re.M,
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_FULL_NAME = re.compile(
    r"(?:[^\W\d_a-z][\w.'’-]* (?:(?:v[ao]n|de[lr]?|d[ai]) )*){1,3}[^\W\d_a-z][\w'’-]+"
)
_PROFILE = re.compile(r"/(?:(?:author|contributor|profile|user)s?/|[@~])([^/?]+)/?(?:\?|$)")
_IN_COMMENT = etree.XPath("ancestor-or-self::*[position() < 7][contains(@class, 'omment')]")
_AFTER_NAME = re.compile(
    r"\s(?:[|·•]|(?:last )?updated\b|published\b|(?:contributing|staff) ).*", re.I
)
_DECLARED = [re.compile(rf'"date{what}"\s*:\s*"([^"]+)') for what in ("Published", "Created")]
_REVISED = re.compile(r"(?:updated|modified|edited|reviewed)\W*(?:on\W*)?.*", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")
_ONLY_A_MONTH = re.compile(r"\s*\d{4}[-/.]\d\d?\s*")
_LONGEST_BYLINE = 160
_LONGEST_NAMES, _MOST_NAMES = 500, 50
_OPENING = 150  # characters; the first block that is longer begins the article proper
_NEAR = 10  # blocks


def credits_of(head: Head, shown: Sequence[Block], content: Sequence[Block]) -> tuple[str, str]:
    """Return the authors and the day of publication, each "" if the page does not say."""
    bylines = _Bylines(list(_bylines(shown, content, head.title)))
    return _author(head, bylines), _day(head, bylines)


class _Bylines:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.text = "\n".join(block.text for block in blocks)

    @cached_property
    def excerpt(self) -> HtmlElement:
        """A document of its own, or a path that starts with // would search the whole page."""
        page = Element("html")
        body, sizes = etree.SubElement(page, "body"), dict[HtmlElement, bool]()
        body.extend(map(deepcopy, dict.fromkeys(_wrapper(each, sizes) for each in self.blocks)))
        return page


def _author(head: Head, bylines: _Bylines) -> str:
    for author in _authors(head, bylines):
        names = (_name(each, bylines.text) for each in author[:_LONGEST_BYLINE].split(";"))
        if known := [name for name in names if name and not _NOBODY.fullmatch(name)]:
            return ", ".join(known)
    return ""


def _authors(head: Head, bylines: _Bylines) -> Iterator[str]:
    """Yield each account of who wrote it, the surest first, with ";" between its names."""
    from trafilatura.metadata import extract_author

    labelled = _cleaned(_labelled_authors(head))
    # One word is more often the name of an account than of a person.
    declared = _cleaned([labelled] * (" " in labelled) + list(_declared_authors(head)))
    named = declared or _cleaned(_named_persons(bylines))
    yield named or (bylines.blocks and extract_author(bylines.excerpt)) or ""
    if signed := _BYLINE.search(bylines.text):
        yield signed[1]
    yield next(filter(None, map(_linked_names, bylines.blocks)), "")
    yield head.labels.get("author", "")


def _linked_names(line: Block) -> str:
    """Return the names that open a line and link to a profile, or anywhere after "By"."""
    names: list[str] = []
    is_signed = False
    for link, runs in groupby(line.runs, lambda run: run[1].link):
        words, profile = one_line("".join(text for text, _ in runs)), _PROFILE.search(link)
        is_named = link and (is_signed or profile) and _FULL_NAME.fullmatch(words)
        if is_named or (profile and profile[1] == words.lower()):
            names.append(words)
        elif not names and words.lower() in ("by", "written by", "posted by"):
            is_signed = True
        elif words not in ("", ",", "and", ", and", "&"):
            break  # A name after these is such as a photographer's.
    return ";".join(names) if names and not _IN_COMMENT(line.element) else ""


def _cleaned(names: Iterable[str]) -> str:
    from trafilatura.json_metadata import normalize_authors

    texts = (one_line(html.unescape(name[:_LONGEST_NAMES])) for name in names)
    first = islice(dict.fromkeys(filter(None, texts)), _MOST_NAMES)
    return reduce(normalize_authors, first, None) or ""


def _labelled_authors(head: Head) -> Iterator[str]:
    for name, author in head.every_label:
        if _AUTHOR_LABEL.fullmatch(name):
            is_inverted = name == "citation_author" and author.count(",") == 1
            yield " ".join(author.split(",")[::-1]) if is_inverted else author


def _declared_authors(head: Head) -> Iterator[str]:
    """Yield the people whom the page's JSON-LD describes, or names as an article's authors."""
    for script in head.scripts:
        for thing in things_in(script) if '"author"' in script or "Person" in script else ():
            if _WRITING.search(str(thing.get("@type"))):
                authors = thing.get("author")
                for author in authors if isinstance(authors, list) else [authors]:
                    yield author if isinstance(author, str) else _persons_name(author)
            elif "@type" in thing:
                yield _persons_name(thing)


def _named_persons(bylines: _Bylines) -> Iterator[str]:
    """Yield the names that are marked as such, less the affiliations on the lines beneath."""
    for element in bylines.excerpt.iter("span"):
        if "personname" in element.get("class", ""):
            yield element.text or ""


def _persons_name(thing: object) -> str:
    if not isinstance(thing, dict):
        return ""
    kinds = str(thing.get("@type", "person")).lower()
    if "person" not in kinds or "organization" in kinds:
        return ""
    if isinstance(names := thing.get("name"), list):
        return ";".join(each for each in names if isinstance(each, str))
    return text_in(thing, "name") or f"{text_in(thing, 'givenName')} {text_in(thing, 'familyName')}"


def _name(found: str, lines: str) -> str:
    """Cut off what trafilatura ran on into: the rest of the byline."""
    name = one_line(_AFTER_NAME.sub("", found))
    month = re.search(rf"\b({_MONTH})(?: \d+)?$", name)
    if month and re.search(rf"{month[1]}\.? \d", lines):
        return name[: month.start()].rstrip(" ,")
    return name


def _day(head: Head, bylines: _Bylines) -> str:
    """Prefer a day that is stated as the first: htmldate takes that of an update as readily."""
    declared = [match[1] for each in _DECLARED if (match := each.search(head.data))][:1]
    labelled = head.labels.get("article:published_time", "")
    written = filter(_YEAR.search, _REVISED.sub("", bylines.text).split("\n"))
    stated = [day for day in map(day_in, (labelled, *declared, *written)) if day]
    if len(set(stated)) == 1:
        return stated[0]
    found = _found_day(head, bylines, declared)
    return stated[0] if stated and found not in stated else found or day_in(bylines.text)


def _found_day(head: Head, bylines: _Bylines, declared: Sequence[str]) -> str:
    from htmldate import find_date

    page = bylines.excerpt
    for name, day in head.every_label:
        # htmldate knows some labels only as a name, and others only as a property.
        for attribute in ("name", "property", "itemprop") if _DATE_LABEL.search(name) else ():
            etree.SubElement(page, "meta", {attribute: one_line(name), "content": one_line(day)})
    for day in declared:
        script = etree.SubElement(page, "script", type="application/ld+json")
        script.text = f'"datePublished":"{one_line(day)}"'
    _drop_months(page)
    # Its extensive search takes seconds to load its languages.
    found = find_date(
        page,
        extensive_search=False,
        original_date=True,
        url=head.canonical,
        deferred_url_extractor=True,
    )
    return found or ""


def _drop_months(page: HtmlElement) -> None:
    """Take out each date that has no day, for which htmldate would put in today's."""
    for element in page.iter():
        if _ONLY_A_MONTH.fullmatch(element.text or ""):
            element.text = ""
        for name in ("datetime", "content"):
            if _ONLY_A_MONTH.fullmatch(element.get(name, "")):
                element.set(name, "")


def _bylines(shown: Sequence[Block], content: Sequence[Block], title: str) -> Iterator[Block]:
    """Yield the short blocks about the title and the opening, then those just after the end."""
    worded = [block for block in shown if block.text]
    places = {block: place for place, block in enumerate(worded)}
    kept = [places[block] for block in content if block in places]
    if not kept:
        return
    sentence = next((at for at in kept if _is_sentence(worded[at].text)), None)
    long = (at for at in kept if len(worded[at].text) > _OPENING)
    first = next(long, kept[0] if sentence is None else sentence)
    # A list that follows a sentence of the article is its own matter, and may name any day.
    begun = first if sentence is None else sentence
    own = {at for at in kept if at > begun and worded[at].mark == shape.LIST_ITEM}
    titles = [at for at in range(first) if worded[at].text == title or worded[at].mark == "1"]
    top = titles[-1] if titles else max(first - _NEAR, 0)
    near = (
        *range(top, min(top + _NEAR, first + 2)),
        *range(max(top, first - _NEAR), first),
        *range(max(top - 3, 0), top),
        *(at for at in range(first + 1, first + 4) if at not in kept[:_NEAR]),  # after a standfirst
        *range(kept[-1] + 1, kept[-1] + 4),
    )
    for block in (worded[at] for at in dict.fromkeys(near) if at < len(worded) and at not in own):
        text = block.text
        if len(text) < _LONGEST_BYLINE and text != title and not _is_sentence(text):
            yield block


def _is_sentence(text: str) -> bool:
    return len(text.split()) > 8 and text.endswith((".", ":"))


def _wrapper(block: Block, is_long: dict[HtmlElement, bool]) -> HtmlElement:
    """Return the widest element that holds little but this block: its class may say what it is."""
    widest = None
    for element in chain([block.element], block.element.iterancestors()):
        if element not in is_long:
            is_long[element] = len(element) > _NEAR or _is_long(element)
        if is_long[element]:
            break
        widest = element
    if widest is None:
        widest = block.element.makeelement("p")
        widest.text = block.text
    return widest


def _is_long(element: HtmlElement) -> bool:
    """Whether it holds more than a byline. It may hold the whole page, so little is read."""
    size = 0
    for text in element.itertext():
        if not text.isspace():
            size += len(" ".join(text[: 20 * _LONGEST_BYLINE].split()))
            if size > _LONGEST_BYLINE:
                return True
    return False
