"""Reading a web page as a thread, if it is one."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lxml import etree
from lxml.html import HtmlElement

from brainmail.media.days import day_in
from brainmail.media.html.blocks import Block
from brainmail.media.html.head import Head, Thing, loaded, objects, text_in, things_in
from brainmail.media.threads.drawn import drawn_posts
from brainmail.media.threads.layout import posts_by_layout
from brainmail.media.threads.posts import Post, html_body, plain_body, thread_page
from brainmail.media.threads.runs import has_like_posts, letters
from brainmail.media.values import Page
from brainmail.text.characters import one_line

_THREAD_TYPE = re.compile(r"DiscussionForumPosting|QAPage")
_ARTICLE_TYPE = re.compile(r"NewsArticle|BlogPosting")
_THREAD_ADDRESS = re.compile(
    r"(?:show|view)_?(?:thread|topic|bug)|[?&;](?:topic|thread)=\d|/item\?id=\d|/comments/\w"
    r"|/post/\d+$"
    r"|/(?:threads?|topic|t|questions|discussions?|issues|tickets?|bugs?|forums?|browse)"
    r"/(?!\d{4}/\d\d/)(?:[^?#]*[/.-])?\d+(?:[/?#-]|$)"
)
_ITEM_TYPES = etree.XPath("/descendant::*/@itemtype")
_PRELOADED = etree.XPath(
    "/descendant::div/@data-preloaded | /descendant::script[@id='data-preloaded']/text()"
)
_SENDER = re.compile(r"^From: ([^<(@\n]{2,60})", re.MULTILINE)
_MOST_COMPARED = 100
_TELLING = 30  # letters
_MARKUP = re.compile(r"</(?:p|div|a|code)>|<br ?/?>")


def read_thread(tree: HtmlElement, head: Head, shown: Callable[[], Sequence[Block]]) -> Page | None:
    """Return the discussion that the page is, with no title. The tree is left unchanged.

    `shown` gives the page's blocks, which only one that does not call itself a thread is asked for.
    """
    has_address = any(map(_THREAD_ADDRESS.search, (head.base, head.canonical)))
    types = head.data
    if has_address or not _ARTICLE_TYPE.search(types):
        types = " ".join([types, *_ITEM_TYPES(tree)])
    is_typed = bool(_THREAD_TYPE.search(types))
    is_declared = is_typed or has_address
    if not is_typed and _ARTICLE_TYPE.search(types):
        return None
    # A blog's post says when it was published, and is spared the search for a run of bylines.
    if not is_declared and "article:published_time" in head.labels:
        return None
    declared = _declared_posts(head.scripts)
    posts = drawn_posts(tree, head) or _preloaded_posts(tree) or _mailed_posts(tree)
    if not posts and (is_declared or has_like_posts(shown())):
        posts = _signed(posts_by_layout(tree, head, is_declared=is_declared), declared)
    posts = posts or declared
    page = thread_page(posts, head.base) if posts else None
    if not (page and page.text):
        return None
    return replace(page, published=page.published or _declared_day(head))


def _signed(posts: list[Post], declared: list[Post]) -> list[Post]:
    """Name each post that the layout left nameless after the declared one that has its words."""
    endings = [
        (ending, other)
        for other in declared[:_MOST_COMPARED]
        if len(ending := letters(other.body.text_content())[-_TELLING:]) == _TELLING
    ]
    return [post if post.author else _named_after(post, endings) for post in posts]


def _named_after(post: Post, endings: list[tuple[str, Post]]) -> Post:
    words = letters("".join(post.body.xpath(".//text()[not(ancestor::blockquote)]")))
    same = [other for ending, other in endings if ending in words]
    if len(same) != 1:
        return post
    return replace(post, author=same[0].author, published=post.published or same[0].published)


def _preloaded_posts(tree: HtmlElement) -> list[Post]:
    """Return the posts that Discourse hands to its scripts: JSON within JSON."""
    topics = (
        topic
        for source in _PRELOADED(tree)
        for preloaded in objects(loaded(source))
        for name, inner in preloaded.items()
        if re.fullmatch(r"topic_\d+", name)
        for topic in objects(loaded(inner))
    )
    streams = (stream for topic in topics for stream in objects(topic.get("post_stream")))
    posts = [post for stream in streams for post in objects(stream.get("posts"))]
    writers = {text_in(post, "post_number"): text_in(post, "username") for post in posts[1:]}
    writers.pop("", None)
    return [
        Post(
            html_body(text_in(post, "cooked")),
            text_in(post, "username"),
            day_in(text_in(post, "created_at")),
            writers.get(text_in(post, "reply_to_post_number"), ""),
            is_accepted=post.get("accepted_answer") is True,
        )
        for post in posts
    ]


def _mailed_posts(tree: HtmlElement) -> list[Post]:
    """Return the mails of an archive that shows each whole, headers and all, and little else."""
    texts = [each.text_content().lstrip() for each in tree.iter("pre")]
    parts = (text.partition("\n\n") for text in texts)
    posts = [
        Post(plain_body(body), one_line(sender[1]).strip('"'), day_in(head[sender.start() :]))
        for head, _, body in parts
        if (sender := _SENDER.search(head))
    ]
    shown = "".join(tree.xpath("//body//text()[not(parent::script)]")) if posts[1:] else ""
    return posts if shown and sum(map(len, texts)) > 0.8 * len(one_line(shown)) else []


def _declared_posts(scripts: Sequence[str]) -> list[Post]:
    """Return the posts in schema.org's data, which may be all that a page of scripts has."""
    for thing in _openings(scripts):
        posts = list(_with_replies(thing, ""))
        if sum(bool(post.body.text_content().strip()) for post in posts) > 1:
            return posts
    return []


def _declared_day(head: Head) -> str:
    days = (text_in(thing, "datePublished", "dateCreated") for thing in _openings(head.scripts))
    labelled = (day for name, day in head.every_label if name.lower() == "datepublished")
    return day_in(next(days, "") or next(labelled, ""))


def _openings(scripts: Sequence[str]) -> Iterator[Thing]:
    for script in filter(_THREAD_TYPE.search, scripts):
        for thing in things_in(script):
            if re.search("DiscussionForumPosting|Question", str(thing.get("@type"))):
                yield thing


def _with_replies(thing: Thing, role: str) -> Iterator[Post]:
    text = text_in(thing, "text", "articleBody", "name", "headline")
    names = (text_in(each, "name") for each in objects(thing.get("author")))
    votes = text_in(thing, "upvoteCount")
    yield Post(
        html_body(text) if _MARKUP.search(text) else plain_body(text),
        next(names, text_in(thing, "author")),
        day_in(text_in(thing, "datePublished", "dateCreated")),
        is_accepted=role == "acceptedAnswer",
        votes=int(votes) if "Answer" in role and re.fullmatch(r"-?\d{1,7}", votes) else None,
    )
    for each in ("acceptedAnswer", "suggestedAnswer", "comment"):
        for reply in objects(thing.get(each)):
            yield from _with_replies(reply, each)
