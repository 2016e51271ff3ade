"""A page's title, without the name of its site."""

import html
import re
from collections.abc import Mapping, Sequence
from itertools import islice

from lxml.html import HtmlElement

from brainmail.media.values import LONGEST_TITLE
from brainmail.text.characters import one_line

_SEPARATOR = re.compile(r"( [-–—·•»«›/] | :: | \| |(?<=\w)\| ?(?=\w)| \|(?=\w)| ?｜ ?)")
_HOME = re.compile(r"(?:https?://[^/]+/?|/)(?:index\.\w+)?")
_UNREAD_COUNT = re.compile(r"^\(\d{1,2}\+?\) ")  # which a site shows to one who is signed in
_SITE_NAME_WORDS = 4
_SHORTEST_TELLING = 4  # letters of a word


def title_of(
    tree: HtmlElement, window: str, tops: Sequence[HtmlElement], meta: Mapping[str, str], site: str
) -> str:
    """Prefer a heading that the declared title confirms; else trim the declared title.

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
