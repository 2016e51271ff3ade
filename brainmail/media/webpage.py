"""Reading an HTML page: its article or its thread, or the reason why it has neither."""

from dataclasses import replace
from functools import cache, partial

from lxml.html import HtmlElement

from brainmail.media.html.blocks import Block, blocks_of
from brainmail.media.html.content import main_content
from brainmail.media.html.credits import credits_of
from brainmail.media.html.embedded import embedded_body
from brainmail.media.html.head import Head, head_of
from brainmail.media.html.writing import write
from brainmail.media.markup import parse
from brainmail.media.threads.reading import read_thread
from brainmail.media.values import Page, ReadError, Resource, gone_to_index
from brainmail.media.walls import Signs, could_be_wall, led_to_index, verdict
from brainmail.text.shape import Genre
from brainmail.text.url_shapes import is_home_page, url_key

MAX_TAGS = 200_000


def read_html(resource: Resource) -> Page:
    """Return what the link led to, or raise the reason why it cannot be read."""
    if len(resource.body) > MAX_TAGS and resource.body.count(b"<") > MAX_TAGS:
        raise ReadError("too large", f"The page is too large: it has over {MAX_TAGS:,} tags.")
    url, saved = resource.url, resource.link
    tree = parse(resource.body, resource.content_type)
    head = head_of(tree, url)
    if saved and url_key(saved) != url_key(url) and led_to_index(saved, url, head.title, tree):
        raise gone_to_index(is_home=is_home_page(url))
    shown = cache(partial(blocks_of, tree, menus=False))
    return replace(
        read_thread(tree, head, shown) or _article(tree, head, shown()),
        title=head.title,
        language=head.language,
        addresses=(url, head.canonical),
        description=head.description,
    )


def _article(tree: HtmlElement, head: Head, shown: list[Block]) -> Page:
    content = main_content(tree, head, shown)
    text = "\n".join(block.text for block in content)
    page = write(embedded_body(tree, head.title, text) or content, head.base)
    if could_be_wall(head.title, page.text) and (error := verdict(Signs(tree), page.text)):
        raise error
    author, published = credits_of(head, shown, content)
    is_paper = "citation_title" in head.labels
    genre: Genre = "paper" if is_paper else "article"
    return replace(page, author=author, published=published, genre=genre)
