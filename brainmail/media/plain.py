"""Reading plain text and Markdown."""

import re
from dataclasses import replace

from lxml.html import HtmlElement

from brainmail.media.days import day_in
from brainmail.media.html.writing import page_of
from brainmail.media.markup import decode, parse_string
from brainmail.media.values import Page, Resource, within_limit
from brainmail.text.characters import as_text, one_line
from brainmail.text.sentences import paragraphs

# It opens with a field or a comment. Prose between two rules is none.
_FRONT_MATTER = re.compile(r"\A---\r?\n(?=#|\w[\w -]*:)(.{0,5000}?)\n---\r?\n", re.DOTALL)


def read_text(resource: Resource) -> Page:
    """Return the paragraphs, with the first for a title."""
    source, notices = within_limit(decode(resource.body, resource.content_type))
    text = as_text(paragraphs(source, typeset=True))
    return Page(text.partition("\n")[0], text, notices=notices)


def read_markdown(resource: Resource) -> Page:
    """Return the document, named by its front matter or else by its first line."""
    source, notices = within_limit(decode(resource.body, resource.content_type))
    # It is written anew, so no raw HTML or relative link stays.
    page = page_of(markdown_tree(source), resource.url)
    declared = _front_matter(source)
    return replace(
        page,
        title=declared.get("title") or page.text.partition("\n")[0],
        notices=notices,
        author=re.sub(r"[\"'], [\"']", ", ", declared.get("author") or declared.get("authors", "")),
        published=day_in(declared.get("date") or declared.get("published", "")),
        description=declared.get("description", ""),
    )


def markdown_tree(source: str) -> HtmlElement:
    from markdown_it import MarkdownIt

    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(_FRONT_MATTER.sub("", source))
    return parse_string(rendered)


def _front_matter(source: str) -> dict[str, str]:
    """Return the fields that have a value on their own line."""
    front = _FRONT_MATTER.match(source)
    fields = re.findall(r"^(\w+):(.+)", front[1] if front else "", re.MULTILINE)
    return {
        name.lower(): re.sub(r"^[\[\"'>|]+|[\]\"']+$", "", one_line(value))
        for name, value in fields
    }
