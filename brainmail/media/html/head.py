"""What a page says of itself: its title, addresses, language and labels."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lxml.html import HtmlElement

from brainmail.media.html.titles import title_of
from brainmail.media.markup import every_label, first_values
from brainmail.text.characters import one_line
from brainmail.text.urls import site_of, web_address

_LONGEST_DESCRIPTION = 500
_MOST_HEADINGS = 20
_LINKED_DATA = "application/ld+json"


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
    labels = first_values(every)
    canonical = _first_address(url, tagged["link"], "canonical") or url
    site = site_of(web_address(canonical, labels.get("og:url", "")) or canonical)
    window = next((each.text or "" for each in tagged["title"]), "")
    return Head(
        title_of(tree, window, tagged["h1"][:_MOST_HEADINGS], labels, site_of(canonical)),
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
