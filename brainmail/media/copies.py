"""Reading the copy of an article that another program kept, in HTML or as plain text."""

import re
from dataclasses import replace

from brainmail.media.html.writing import page_of
from brainmail.media.markup import decode, parse
from brainmail.media.values import Page, cut_to_limit
from brainmail.text.characters import as_text

_TYPE = "text/html; charset=utf-8"
_TAG = re.compile(rb"</[a-z][a-z\d]*>|<(?:p|br|div)\b[^<>]*>", re.I)


def read_copy(body: bytes, url: str) -> Page:
    """Return all of it, with no title: the program has already cut away what was no article."""
    if _TAG.search(body):
        page = page_of(parse(body, _TYPE), url)
    else:
        page = Page("", as_text(decode(body, _TYPE).splitlines()))
    return replace(cut_to_limit(page), links=())
