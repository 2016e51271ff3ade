"""Tabbed sections. Read one after another, each panel needs the name that was on its tab."""

from itertools import islice

from lxml.html import HtmlElement

from brainmail.text.characters import one_line

_NEAR = 3  # levels between the tabs and the element that their panels follow
_LONGEST_NAME = 60


def named_panels(strip: HtmlElement) -> dict[HtmlElement, str]:
    """Return the name of each panel, or nothing unless this is a row of tabs with all of them."""
    tabs = strip.findall(".//*[@role='tab']") if strip.get("role") == "tablist" else []
    tabs = tabs or strip.findall("label[@for]")
    if len(tabs) < 2:
        return {}
    names = list(map(_words, tabs))
    has_more = _words(strip).replace(" ", "") != "".join(names).replace(" ", "")
    if has_more or max(map(len, names)) > _LONGEST_NAME:
        return {}
    panels = _panels(strip)
    return dict(zip(panels, names, strict=True)) if len(panels) == len(names) else {}


def _words(element: HtmlElement) -> str:
    return one_line("".join(element.xpath(".//text()[not(ancestor::svg)]")))


def _panels(strip: HtmlElement) -> list[HtmlElement]:
    for start in (strip, *islice(strip.iterancestors(), _NEAR)):
        if (after := start.getnext()) is not None:
            beside = [each for each in start.itersiblings() if each.get("role") == "tabpanel"]
            return beside or after.findall("*[@role='tabpanel']") or after.findall("div")
    return []
