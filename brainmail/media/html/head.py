"""What a page says of itself: its title, addresses, language, labels and JSON-LD."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from brainmail.media.markup import every_label
from brainmail.media.values import LONGEST_TITLE
from brainmail.text.characters import one_line
from brainmail.text.urls import site_of, web_address

_LONGEST_DESCRIPTION = 500
_MOST_HEADINGS = 20
_LINKED_DATA = "application/ld+json"

_SEPARATOR = re.compile(r"( [-–—·•»«›/] | :: | \| |(?<=\w)\| ?(?=\w)| \|(?=\w)| ?｜ ?)")
_HOME = re.compile(r"(?:https?://[^/]+/?|/)(?:index\.\w+)?")
_UNREAD_COUNT = re.compile(r"^\(\d{1,2}\+?\) ")  # which a site shows to one who is signed in
_SITE_NAME_WORDS = 4
_SHORTEST_TELLING = 4  # letters of a word

Thing = dict[str, Any]  # in schema.org's data


@dataclass(frozen=True)
class Head:
    title: str
    canonical: str
    base: str  # what its links are relative to
    site: str
    labels: Mapping[str, str]  # the first value of each <meta>
    every_label: Sequence[tuple[str, str]]
    scripts: Sequence[str]  # its JSON-LD, unparsed
    language: str

    @cached_property
    def data(self) -> str:
        return "\n".join(self.scripts)

    @property
    def description(self) -> str:
        said = self.labels.get("og:description") or self.labels.get("description", "")
        return one_line(html.unescape(said))[:_LONGEST_DESCRIPTION]


def head_of(tree: HtmlElement, url: str) -> Head:
    tagged = defaultdict(list)  # in one walk, since a page is larger than the processor's cache
    for element in tree.iter("meta", "link", "base", "script", "title", "h1"):
        tagged[element.tag].append(element)
    every = list(every_label(tagged["meta"]))
    labels = dict(reversed(every))
    canonical = _first_address(url, tagged["link"], "canonical") or url
    site = site_of(web_address(canonical, labels.get("og:url", "")) or canonical)
    window = next((each.text or "" for each in tagged["title"]), "")
    return Head(
        _title_of(tree, window, tagged["h1"][:_MOST_HEADINGS], labels, site_of(canonical)),
        canonical,
        _first_address(url, tagged["base"], "") or url,
        site,
        labels,
        every,
        [each.text or "" for each in tagged["script"] if each.get("type") == _LINKED_DATA],
        _language(tree, labels),
    )


def _first_address(url: str, elements: Iterable[HtmlElement], rel: str) -> str | None:
    for element in elements:
        if element.get("rel", "").lower() == rel and (href := element.get("href")):
            return web_address(url, href)
    return None


def _language(tree: HtmlElement, labels: Mapping[str, str]) -> str:
    declared = tree.get("lang") or labels.get("content-language") or labels.get("og:locale", "")
    match = re.match(r"[a-z]{2,3}(?![a-z])", declared.strip().lower())
    return match[0] if match and match[0] != "und" else ""


def _title_of(
    tree: HtmlElement, window: str, tops: Sequence[HtmlElement], meta: Mapping[str, str], site: str
) -> str:
    """Return the title, without the name of its site.

    Prefer a heading that the declared title confirms; else trim the declared title.
    `window` is the text of <title>, and `tops` are the <h1>s.
    """
    window = _UNREAD_COUNT.sub("", _clean(html.unescape(window)))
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
    if not declared or (len(headings) == 1 and _is_the_sites(declared[0], headings[0], names)):
        return headings[0] if headings else shared or window
    # Forums and older blogs put the title in <h2>.
    seconds = list(map(_heading, islice(tree.iter("h2"), 5)))
    for title in (declared[0], _longest_part(declared[0])):
        if title and title in seconds and not _names_site(title, names):
            return title
    return _trimmed(declared[0], names, guess=declared[0] == window)


def _heading(element: HtmlElement) -> str:
    """Return its words, without a forum's label before them or a permalink's sign after."""
    words = element.text_content()
    if len(element) and "label" in element[0].get("class", "").split():
        words = words.strip().removeprefix(element[0].text_content().strip()) or words
    return _clean(words).removesuffix(" #").rstrip("¶🔗 ")


def _leads_home(heading: HtmlElement) -> bool:
    links = (*heading.iter("a"), *heading.iterancestors("a"))
    return any(_HOME.fullmatch(link.get("href", "")) for link in links)


def _is_the_sites(title: str, heading: str, names: set[str]) -> bool:
    """Whether a title is nothing like the heading, and short or the site's name and its slogan."""
    ours, theirs = (re.findall(r"\w+", each.lower()) for each in (title, heading))
    if _names_site(parts_of(title)[0], names) and len(theirs) > len(ours):
        return all(len(word) < _SHORTEST_TELLING for word in set(ours).intersection(theirs))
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


def things_in(script: str) -> list[Thing]:
    """Return the things at the top of JSON-LD, in its graph, and that its pages are about."""
    things = objects(loaded(script.strip().removeprefix("//<![CDATA[")))
    things += [each for thing in things for each in objects(thing.get("@graph"))]
    return things + [each for thing in things for each in objects(thing.get("mainEntity"))]


def loaded(source: Any) -> Any:
    """Return the JSON with which the source begins, or None."""
    try:
        return json.JSONDecoder(strict=False).raw_decode(source.lstrip())[0]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def objects(value: Any) -> list[Thing]:
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is dict]


def text_in(thing: Thing, *names: str) -> str:
    """Return the first of these fields that is a text or a number."""
    values = (thing.get(name) for name in names)
    return next((str(each) for each in values if each != "" and isinstance(each, str | int)), "")
