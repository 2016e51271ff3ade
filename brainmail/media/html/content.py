"""Choosing the blocks that are a page's own content.

The classifier does the choosing, and trafilatura gives a second opinion where it is in doubt. The
few rules that follow say what no single block shows, such as that comments are no part of a post.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from lxml.html import HtmlElement
from numpy.typing import NDArray

from brainmail.media.html import classifier
from brainmail.media.html.blocks import Block
from brainmail.media.html.head import Head
from brainmail.media.html.outline import KINDS, Numbers, Outline, outline_of
from brainmail.media.html.writing import LONGEST_CAPTION
from brainmail.text import shape

Mask = NDArray[np.bool_]

_COMMENTS = frozenset(("comment", "comments", "responses", "replies", "disqus"))
_PROMOTIONS = frozenset(
    (
        "related",
        "newsletter",
        "promo",
        "advert",
        "advertisement",
        "sponsored",
        "signup",
        "subscribe",
    )
)
_NOTES = frozenset(("footnotes", "footnote", "endnotes", "bibliography"))
_BOXES = frozenset(("admonition", "callout", "<aside>"))
_SECTIONS = frozenset(("<section>", "abstract"))
_GALLERIES = frozenset(("gallery", "slideshow"))
_BANNERS = frozenset(("cookie", "consent", "gdpr"))
_APPEAL = re.compile(
    r"^(?:sign up|subscribe)\b.{0,60}\b(?:newsletter|inbox|today|here|for updates)"
    r"|(?:straight|right|direct(?:ly)?|delivered) (?:to|in|into) your inbox"
    r"|follow (?:us|him|her|me) (?:on (?:twitter|facebook|instagram|x\b)|@)"
    r"|all rights reserved|alle rechte vorbehalten|^(?:copyright )?©|^advertisement$"
)
_PICTURE_CREDIT = re.compile(
    r"(?:Image|Photo|Picture|Foto|Bild)s?(?: [Cc]redit)?: ?[A-Z©]|[Pp]hotos? ©|Photo by [A-Z]"
    r"|Getty Images"
)
_AUTHORED_TAGS = frozenset(("<ul>", "<ol>", "<dl>", "<table>", "<pre>", "<blockquote>", "<aside>"))
_BODY_SHARE = 0.6
_FAINT, _SLIGHT, _FAIR = 0.03, 0.25, 0.33
_LONGEST_PROMOTION = 600
_LONGEST_BANNER = 1500
_SURE = 0.75
_MOST_DOUBTED = 200  # blocks; on more, trafilatura is slow and changes little
_SECOND_OPINION = 2.0  # the factor by which it moves a block's odds
_OPENING = 60  # characters, by which a block is known in trafilatura's text
_SHORT_LINE = 250
_SHORTEST_POST = 200
_SHORTEST_ARTICLE = 1500
_SHORTEST_COPY = 60
_SHORTEST_PARAGRAPH = 80


def main_content(tree: HtmlElement, head: Head, shown: Sequence[Block]) -> list[Block]:
    """Return the content among all the blocks that the tree shows, without its title."""
    shown = _without_variants(shown)
    blocks = [block for block in shown if block.text]
    if not blocks:
        return []
    outline = outline_of(shown, head)
    chances = classifier.fitted().chances(outline)
    sureness = float(chances**2 @ outline.own["size"] / (chances @ outline.own["size"]))
    if sureness < _SURE and len(blocks) <= _MOST_DOUBTED and _has_paragraphs(outline):
        factor = np.where(_found_by_trafilatura(tree, blocks), _SECOND_OPINION, 1 / _SECOND_OPINION)
        chances = chances * factor / (chances * factor + 1 - chances)
    kept = chosen(outline, [block.text for block in blocks], chances, sureness)
    _set_off_credits(blocks, outline, kept)
    title = _title_among(blocks, outline, kept)
    content = {block for block, is_kept in zip(blocks, kept, strict=True) if is_kept} - {title}
    return list(_with_figures(shown, content, title)) if content else []


def _without_variants(shown: Sequence[Block]) -> list[Block]:
    """Leave out each long stretch that says the one before it again, for another screen width.

    The classifier would take the copies for more of the page, and doubt the end of the first.
    """
    texts, copies = [block.text for block in shown], set[int]()
    seen: dict[str, int] = {}
    end = 0
    for place, text in enumerate(texts):
        if len(text) <= _SHORTEST_PARAGRAPH or shown[place].mark == shape.CODE:
            continue
        if text in seen and place >= end:
            period = place - seen[text]
            start, end = _echo(texts, place, period)
            if end - start >= period and sum(map(len, texts[start:end])) > _SHORTEST_ARTICLE:
                copies.update(range(start, end - (end - start) % period))
        seen[text] = place
    return [block for place, block in enumerate(shown) if place not in copies]


def _echo(texts: Sequence[str], place: int, period: int) -> tuple[int, int]:
    """Return the stretch around a place in which each text is that of `period` places before."""
    start = end = place
    while start > period and texts[start - 1] == texts[start - 1 - period]:
        start -= 1
    while end < len(texts) and texts[end] == texts[end - period]:
        end += 1
    return start, end


def _has_paragraphs(outline: Outline) -> bool:
    """Whether there may be an article. On a shop's page or a listing trafilatura only misleads."""
    size = outline.own["size"]
    return bool(size @ (outline.own["is_p"] * (size > _SHORTEST_POST)) > _SHORTEST_ARTICLE)


def chosen(outline: Outline, texts: Sequence[str], chances: Numbers, sureness: float) -> Mask:
    chances = _by_list(outline, chances) * ~_banners(outline)
    # Where nothing stands out, as on a shop's page, to leave out costs more than to take in.
    lowest = 0.45 if outline.claims["says_story"] else 0.25
    best = np.max(chances, where=_is_prose(outline), initial=0) or 1
    kept = chances > min(np.interp(sureness, (0.6, 0.95), (lowest, 0.55)), 0.7 * best)
    if not kept.any():
        return kept
    if (doubted := ~kept & (chances > _FAIR)).any():
        kept |= doubted & (_like_the_rest(outline, kept) | _announced(outline, texts, kept))
    if (doubted := ~kept & (chances > _FAINT)).any():
        kept |= doubted & (_amid(outline, kept) | _definitions(outline, kept))
        kept |= doubted & (_lists(outline, kept) | _boxes(outline, chances, kept))
    kept |= _authored(outline, kept) | _footnotes(outline, kept)
    kept &= ~_responses(outline, kept)
    kept &= ~_inserts(outline, kept)
    kept &= ~_pointers(outline, kept) & ~_appeals(outline, texts, kept)
    kept &= ~_copies(outline, texts, kept)
    return kept & ~_last_headings(outline, kept)


def _is_prose(outline: Outline) -> Mask:
    return ~outline.is_heading & (outline.own["linked"] < 0.5)


def _by_list(outline: Outline, chances: Numbers) -> Numbers:
    """Give the items of a list one chance, so that it is kept whole or not at all."""
    is_item = outline.is_named({"<li>"})[outline.node] & ~outline.is_heading
    lists, sizes = outline.parent[outline.node], outline.own["size"] * is_item + 1e-9
    means = np.bincount(lists, chances * sizes)[lists] / np.bincount(lists, sizes)[lists]
    return np.where(is_item, means, chances)


def _banners(outline: Outline) -> Mask:
    """Mark cookie notices, which can outweigh a short article."""
    is_small = outline.totals(outline.own["size"]) < _LONGEST_BANNER
    return outline.within(outline.is_named(_BANNERS) & is_small & ~outline.holds(outline.title))


def _lists(outline: Outline, kept: Mask) -> Mask:
    """Mark the headed lists beside the content that are no menus: ingredients, specs, sources."""
    own, places = outline.own, np.flatnonzero(kept)
    whole = np.flatnonzero(outline.holds(min(places[0], outline.title)) & outline.holds(places[-1]))
    if outline.end[whole[-1]] - outline.start[whole[-1]] == len(kept):
        return np.zeros_like(kept)
    count = outline.end - outline.start
    is_list = outline.is_list & (count > 2) & (outline.start > outline.title + 1)
    is_list &= outline.end <= outline.end[whole[-1]]
    is_list &= outline.is_heading[outline.start - 1] & (outline.totals(own["size"]) > 10 * count)
    is_list &= outline.totals(own["onward"] + own["inward"] + own["pictures"]) == 0
    marked = outline.within(is_list)
    marked[outline.start[is_list] - 1] = True
    return marked


def _appeals(outline: Outline, texts: Sequence[str], kept: Mask) -> Mask:
    """Mark the publisher's small print that is set as the article's own paragraphs."""
    is_line = (
        kept & (outline.own["size"] < _SHORT_LINE) & (outline.own["kind"] < KINDS[shape.QUOTE])
    )
    for place in is_line.nonzero()[0].tolist():
        is_line[place] = bool(_APPEAL.search(texts[place].lower()))
    return is_line


def _found_by_trafilatura(tree: HtmlElement, blocks: Sequence[Block]) -> list[bool]:
    from trafilatura import extract

    found = re.sub(r"\W", "", extract(tree, fast=True, include_comments=False) or "")
    return [re.sub(r"\W", "", block.text[:_OPENING]) in found for block in blocks]


def _span(kept: Mask) -> Mask:
    return np.logical_or.accumulate(kept) & np.logical_or.accumulate(kept[::-1])[::-1]


def _like_the_rest(outline: Outline, kept: Mask) -> Mask:
    """Mark the paragraphs within the content that are set just as those which are kept."""
    own, path = outline.own, outline.path
    is_usual = np.bincount(path, own["size"] * (kept - 0.5))[path] > 0
    is_paragraph = (own["is_p"] * own["ends"] * own["size"] > _SHORTEST_PARAGRAPH) & is_usual
    return np.asarray(is_paragraph & (own["linked"] < 0.3) & _span(kept))


def _announced(outline: Outline, texts: Sequence[str], kept: Mask) -> Mask:
    """Mark each list that the content leads up to, with a heading or a colon."""
    lists = outline.is_list & (outline.start > 0) & kept[outline.start - 1] & ~kept[outline.start]
    for node in np.flatnonzero(lists).tolist():
        before = outline.start[node] - 1
        lists[node] = outline.is_heading[before] or texts[before].endswith(":")
    return outline.within(lists)


def _definitions(outline: Outline, kept: Mask) -> Mask:
    """Mark all of a definition list that is largely kept: a manual's options look like links."""
    is_kept = outline.totals(outline.own["size"] * (kept - 0.4)) > 0
    return outline.within(outline.is_named({"<dl>"}) & is_kept)


def _boxes(outline: Outline, chances: Numbers, kept: Mask) -> Mask:
    """Mark the author's tips and terms within the content: a card has a link or a picture."""
    own = outline.own
    is_fair = outline.totals(own["size"] * (chances - _SLIGHT)) > 0
    is_card = outline.totals(own["size"] * (own["linked"] - own["inward"] - 0.3)) > 0
    is_card |= outline.totals(own["pictures"] + own["after_picture"]) > 0
    is_terms = outline.is_named({"<dl>"}) & (outline.end - outline.start > 2)  # one is a label
    return outline.within((outline.is_named(_BOXES) | is_terms) & is_fair & ~is_card) & _span(kept)


def _amid(outline: Outline, kept: Mask) -> Mask:
    """Mark the code, tables and quotations within the content, and the headings of what is kept."""
    kind, within = outline.own["kind"], _span(kept)
    # A reference page opens with the declaration that it is about.
    opening = slice(outline.title + 1, int(np.argmax(kept)))
    within[opening] = kind[opening] == KINDS[shape.CODE]
    if opening.stop and _opens_section(outline, opening.stop - 1):
        within[opening.stop - 1] = True
    is_exhibit = (KINDS[shape.QUOTE] <= kind) & (kind != KINDS[shape.CAPTION])
    return np.asarray(within & (is_exhibit | (outline.is_heading & np.append(kept[1:], False))))


def _opens_section(outline: Outline, place: int) -> bool:
    """Whether it is a heading such as "Abstract", and neither the title nor a subtitle."""
    section = outline.parent[outline.node[place]]
    is_first = outline.is_heading[place] and outline.start[section] == place
    is_section = not _SECTIONS.isdisjoint(outline.names[section])
    return bool(is_first and is_section and outline.own["like_title"][place] < 0.5)


def _authored(outline: Outline, kept: Mask) -> Mask:
    """Mark the plain markup beside the content's paragraphs: a template names what it inserts."""
    own, parent = outline.own, outline.parent
    prose = np.bincount(parent[outline.node], own["size"] * own["is_p"] * kept, len(parent))
    body = int(np.argmax(prose))
    if prose[body] < _BODY_SHARE * (own["size"] @ (own["is_p"] * kept)) or not prose[body]:
        return np.zeros_like(kept)
    is_plain = np.array([len(names) == 1 for names in outline.namings])[outline.naming]
    is_inner = (np.arange(len(parent)) > body) & (outline.end <= outline.end[body])
    parts = (parent == body) & outline.is_named(_AUTHORED_TAGS)
    parts &= outline.totals(own["onward"] + own["inward"]) < 0.5 * (outline.end - outline.start)
    begun = np.logical_or.accumulate(kept & ~outline.is_heading)
    return outline.within(parts) & ~outline.within(is_inner & ~is_plain) & begun


def _footnotes(outline: Outline, kept: Mask) -> Mask:
    """Mark the notes that directly follow the content, which look like a footer's small print."""
    marked = kept.copy()
    for node in np.flatnonzero(outline.is_named(_NOTES) & (outline.start > 0)).tolist():
        marked[outline.start[node] : outline.end[node]] |= marked[outline.start[node] - 1]
    return marked


def _responses(outline: Outline, kept: Mask) -> Mask:
    """Mark the comments, and the further articles, that follow a post."""
    sizes = outline.own["size"] * kept
    before = np.cumsum(sizes) - sizes
    title, held = outline.title, outline.totals(sizes)
    follows = before[outline.start] - before[title] > _SHORTEST_POST
    unwanted = outline.is_named(_COMMENTS) & follows
    is_article = outline.is_named({"<article>"})
    is_post = is_article & outline.holds(title) & (held > _SHORTEST_POST)
    if is_post.any():
        unwanted |= is_article & (outline.start >= outline.end[is_post].max())
    return outline.within(unwanted)


def _inserts(outline: Outline, kept: Mask) -> Mask:
    """Mark promotions and galleries, unless they hold so much that the name must mislead."""
    held = outline.totals(outline.own["size"] * kept)
    is_promotion = outline.is_named(_PROMOTIONS) & (held < min(0.2 * held[0], _LONGEST_PROMOTION))
    is_gallery = outline.is_named(_GALLERIES) & (held < 0.45 * held[0])
    return outline.within(is_promotion | is_gallery)


def _pointers(outline: Outline, kept: Mask) -> Mask:
    """Mark the lines that only lead to the site's other pages, unless the page is an index."""
    own = outline.own
    is_labelled = (own["labelled"] > 0) & (own["unlinked"] < 25) & (own["onward"] > 0.5)
    is_line = (own["kind"] == KINDS[shape.PARAGRAPH]) & (own["size"] < _SHORT_LINE)
    pointers = kept & is_line & ((own["onward"] > 0.85) | is_labelled)
    return np.asarray(pointers & (own["size"][pointers].sum() < 0.2 * own["size"][kept].sum()))


def _copies(outline: Outline, texts: Sequence[str], kept: Mask) -> Mask:
    """Mark prose that another part of the template repeats, as for a screen of another width."""
    copies, first = np.zeros_like(kept), dict[str, int]()
    is_prose = ~outline.is_heading & (outline.own["kind"] != KINDS[shape.CODE])
    for place in np.flatnonzero(kept & is_prose & (outline.own["size"] > _SHORTEST_COPY)).tolist():
        copies[place] = first.setdefault(texts[place], outline.path[place]) != outline.path[place]
    return copies


def _set_off_credits(blocks: Sequence[Block], outline: Outline, kept: Mask) -> None:
    """Make a caption, and no text, of each line under a picture that credits a photographer."""
    for place in np.flatnonzero(outline.own["after_picture"]).tolist():
        block = blocks[place]
        is_line = (
            block.mark in shape.PARAGRAPH + shape.CAPTION and len(block.text) < LONGEST_CAPTION
        )
        if is_line and _PICTURE_CREDIT.search(block.text) and kept.sum() > 1:
            block.mark, kept[place] = shape.CAPTION, False


def _last_headings(outline: Outline, kept: Mask) -> Mask:
    """Mark the headings at the end, of sections that were left out: "Related", "Comments"."""
    is_said = kept & (~outline.is_heading | np.append(outline.own["after_picture"][1:] > 0, True))
    last = kept & ~np.logical_or.accumulate(is_said[::-1])[::-1]
    is_ending = is_said.any() and last.sum() <= 2  # more are a list of headlines
    return last if is_ending else np.zeros_like(kept)


def _title_among(blocks: Sequence[Block], outline: Outline, kept: Mask) -> Block | None:
    """Return the block that is the page's title, if it stands at the top of the content."""
    place = outline.title
    is_first = outline.own["size"][:place] @ kept[:place] < _SHORT_LINE
    return blocks[place] if is_first and outline.own["like_title"][place] > 0.8 else None


def _with_figures(
    shown: Sequence[Block], content: set[Block], title: Block | None
) -> Iterator[Block]:
    """Yield the content in order, with each picture whose nearest text is content.

    The caption of such a picture, or of a listing or table, is kept in any case, but if it was not
    chosen then only as Markdown.
    """
    holders = cache(partial(_holders, shown, {*content, title}))
    places = [place for place, block in enumerate(shown) if block in content or block is title]
    first, last = places[0], places[-1]
    for block in shown[last + 1 :]:
        if block.text and block.mark != shape.CAPTION:
            break
        last += 1
    follows_figure = False
    for block in shown[max(first - (title is None), 0) : last + 1]:
        if block in content:
            yield block
        elif block.mark == shape.CAPTION and (
            follows_figure or any(map(holders().get, block.element.iterancestors("figure")))
        ):
            yield replace(block, text="")
        elif not block.text:
            around = (holders()[each] for each in _upwards(block) if each in holders())
            if follows_figure := next(around, True):
                yield block
            continue
        follows_figure = block in content and block.mark in (shape.CODE, shape.TABLE_ROW)


def _holders(shown: Sequence[Block], content: set[Block | None]) -> dict[HtmlElement, bool]:
    """Return for each element that holds text, captions aside, whether any of it is content."""
    found: dict[HtmlElement, bool] = {}
    prose = [block for block in shown if block.text and block.mark != shape.CAPTION]
    for is_content in (True, False):
        for block in prose:
            element = block.element if (block in content) is is_content else None
            while element is not None and element not in found:
                found[element], element = is_content, element.getparent()
    return found


def _upwards(block: Block) -> Iterator[HtmlElement]:
    yield block.element
    yield from block.element.iterancestors()
