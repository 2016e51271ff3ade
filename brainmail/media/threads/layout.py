"""Finding a thread by its layout: a run of like blocks of prose, each with its own byline.

Nothing here knows any forum's software. An article's comments are such a run too, and what tells
them apart is the prose that stands between the title and them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, takewhile

from lxml import etree
from lxml.html import HtmlElement
from lxml.html import builder as tags

from brainmail.media.html.head import Head
from brainmail.media.threads.bylines import Byline, is_profile
from brainmail.media.threads.posts import Post, plain_body
from brainmail.media.threads.runs import (
    BODY,
    CONTAINERS,
    POST,
    TRAPPINGS,
    Prose,
    Siblings,
    letters,
    likely_bodies,
    names_of,
)
from brainmail.text.urls import site_of

_HEADING = "*[self::h1 or self::h2 or self::h3 or self::h4 or contains(@class, 'title')]"
_HEADLINE_LINK = etree.XPath(
    f"(.//a[string-length(normalize-space()) > 15][parent::{_HEADING} or .//{_HEADING}])[1]/@href"
)
_LOOSE_TEXT = etree.XPath("ancestor-or-self::*/preceding-sibling::text()")
_TITLE_LINKS = etree.XPath("descendant::h1//a[normalize-space()]/@href")
_COMMENTS = etree.XPath(
    ".//*[@itemprop='comment' or contains(concat(' ', @class, ' '), ' comment ')]"
)
_COMMENT_WORDS = etree.XPath("(.//*[@itemprop='text' or self::p or contains(@class, '-copy')])[1]")
_SHARING = re.compile(r"=https?(?::|%3A)|^https?://[^/]+/?$", re.I)  # or only a home page
_MOST = 0.6
_LONGEST_BLURB, _LONGEST_NOTICE = 200, 500
_REPLY = re.compile(r"comment|message|reply", re.I)  # "post" is also what a blog calls its own
_QUESTION, _ANSWER = re.compile(r"question", re.I), re.compile(r"answer", re.I)
_OPENING = re.compile(
    r"(?:^| )(?!tag-|category-)(?:\w+[-_])?"
    r"(?:question|issue|ticket|bug|(?:first|main|original|topic|thread)[-_]?post)(?![a-z])",
    re.I,
)
_ADVERTISER = re.compile(r"advertisement|sponsored (?:content|links?)", re.I)
_WRITER = re.compile(r"[-_](?:user|profile)$")
_APPRAISAL = re.compile(r"review|testimonial", re.I)
_NOTICE = re.compile(r"notice|alert|banner|warning|rules|sidebar|cookie|\bside\b", re.I)


@dataclass(frozen=True)
class _Found:
    body: HtmlElement
    frame: HtmlElement  # all that belongs to this post and to no other
    read_byline: Callable[[], Byline]  # that is slow, and most runs are ruled out without it

    @cached_property
    def byline(self) -> Byline:
        return self.read_byline()

    @cached_property
    def names(self) -> str:
        """What the markup calls it, from the body out to the frame."""
        outward = (self.body, *self.body.iterancestors())
        return names_of((*takewhile(lambda each: each is not self.frame, outward), self.frame))


def posts_by_layout(tree: HtmlElement, head: Head, *, is_declared: bool) -> list[Post]:
    """Return the page's posts, or nothing. `is_declared` if it calls itself a thread."""
    prose = Prose(tree)
    for bodies in likely_bodies(tree, prose, is_declared):
        framed = _framed(bodies, prose) if len(bodies) > 1 else iter(())
        first = list(islice(framed, 3))
        # Most pages are no threads, and their first few blocks show it.
        if not (first and (is_declared or _may_be_posts(first))):
            continue
        found = _posts_among([*first, *framed], is_declared)
        if not found:
            continue
        if _has_loose_text_above(found[0].frame):
            return []
        above = _own_text(found, head, prose, is_declared)
        if above and not (is_declared or _opens_discussion(above, head)):
            return []
        opening = _with_byline_above(above) if above else _shared_link(tree, head, found[0])
        return _as_posts([opening, *found] if opening else found)
    return []


def _may_be_posts(first: Sequence[_Found]) -> bool:
    is_called_post = all(POST.search(each.names) for each in first[1:])
    return is_called_post and (_is_question(first) or any(map(_is_signed, first)))


def _own_text(
    found: Sequence[_Found], head: Head, prose: Prose, is_declared: bool
) -> _Found | None:
    """Return the article, or the opening post in a form of its own, that stands above the posts."""
    above = None if _is_described(head, found[0].body) else _text_above(found, prose)
    may_be_blurb = is_declared or prose.before_title is None
    return None if above and may_be_blurb and _is_blurb(above, prose) else above


def _posts_among(found: list[_Found], is_declared: bool) -> list[_Found]:
    """Return those that make a conversation, without strays that only share a class."""
    usual = Counter(_setting(each.body) for each in found).most_common(1)[0][0]
    found = [
        each
        for each in found
        if (each.byline.is_filled or _setting(each.body) & usual or _QUESTION.search(each.names))
        and (POST.search(names_of([each.frame])) or not _NOTICE.search(names_of([each.frame])))
    ]
    return (
        found
        if len(found) > 1 and not _are_columns(found) and _is_conversation(found, is_declared)
        else []
    )


def _are_columns(found: Sequence[_Found]) -> bool:
    """Whether these are the halves of posts, the writer's and the words', and no posts."""
    classes = [each.body.get("class", "") for each in found]
    is_in_turn = classes[0] != classes[1] and classes[2:] == classes[:-2]
    return is_in_turn and bool(_WRITER.search(classes[0])) and not _WRITER.search(classes[1])


def _framed(bodies: Siblings, prose: Prose) -> Iterator[_Found]:
    shared = Counter(ancestor for body in bodies for ancestor in body.iterancestors())
    for body in bodies:
        frame = [body, *takewhile(lambda each: shared[each] == 1, body.iterancestors())][-1]
        rows = frame.itersiblings(preceding=True)
        above = takewhile(lambda row: not (row in shared or prose.within[row]), rows)
        yield _Found(body, frame, partial(_byline, body, frame, list(islice(above, 2))[::-1]))


def _byline(body: HtmlElement, frame: HtmlElement, above: Sequence[HtmlElement]) -> Byline:
    """Return the byline, which is around the body, in a row above it, or inside it."""
    byline = Byline(body, frame)
    if above and not byline.is_filled:
        byline = Byline(body, frame, above)
    if not byline.is_filled and (inside := Byline(None, body)).named_by is not None:
        return inside
    return byline


def _setting(body: HtmlElement) -> frozenset[str]:
    """Return the names of the body's parent, without the numbers that differ from post to post."""
    return frozenset(re.sub(r"\d", "", names_of(islice(body.iterancestors(), 1))).split() or [""])


def _most(marks: Iterable[object]) -> bool:
    truths = list(map(bool, marks))
    return sum(truths) > _MOST * len(truths)


def _is_question(found: Sequence[_Found]) -> bool:
    """Whether these are one question and its answers, which need no names to be a thread."""
    first, *rest = (each.names for each in found)
    answers = (_ANSWER.search(names) and not _QUESTION.search(names) for names in rest)
    return bool(_QUESTION.search(first)) and all(answers)


def _is_signed(found: _Found) -> bool:
    """Whether it names its writer, or is called something that has one."""
    is_block = found.body.tag != "span"  # which a comment in highlighted code is
    return bool((is_block and _REPLY.search(found.names)) or found.byline.author)


def _is_conversation(found: Sequence[_Found], is_declared: bool) -> bool:
    if _is_question(found):
        return True
    # Teasers are signed and dated too, but each has a headline that leads somewhere else.
    links = (link for each in found for link in _HEADLINE_LINK(each.frame))
    led_to = {_without_post_number(link) for link in links if not is_profile(link)}
    if len(led_to) > max(1, _MOST * len(found)):
        return False
    if is_declared:
        return _most(each.byline.is_filled or _is_signed(each) for each in found)
    names = [each.names for each in found]
    first, *rest = (_setting(each.body) for each in found)
    return (
        _is_signed(found[0])
        # An article may share its comments' class, but stands in another setting.
        and any(first & other for other in rest)
        and _most(map(_is_signed, found))
        and _most(map(POST.search, names))
        and not _most(map(_APPRAISAL.search, names))
        and not any(each.body.find(".//h1") is not None for each in found)
    )


def _without_post_number(link: str) -> str:
    return re.sub(r"\d+", "", link.partition("#")[0]) if re.search("#|post|msg", link) else link


def _has_loose_text_above(frame: HtmlElement) -> bool:
    """Whether an article with no element of its own, only line breaks, stands above the posts."""
    return sum(len(text.strip()) for text in _LOOSE_TEXT(frame)) > _LONGEST_BLURB


def _is_described(head: Head, body: HtmlElement) -> bool:
    """Whether the page's description quotes this post, which must then be the one that opens it."""
    said = letters(head.description)
    words = letters(body.text_content())
    return len(said) > 40 and said[10:40] in words  # it may open with a greeting or a name


def _text_above(found: Sequence[_Found], prose: Prose) -> _Found | None:
    """Return the page's own text between its title and the first post, if there is any."""
    first = next((each.frame for each in found if each.frame in prose.before), None)
    if first is None:
        return None
    over = set(first.iterancestors())
    start, end = prose.before_title or 0, prose.before[first]
    frames = [
        each
        for each, place in prose.before.items()
        if start <= place < end
        and each.getparent() in over
        and each not in over
        and (prose.within[each] > _LONGEST_NOTICE or not _NOTICE.search(names_of([each])))
    ]
    if not frames:
        return None
    body = frame = max(frames, key=prose.within.__getitem__)
    layers = (*CONTAINERS, "table", "tbody", "tr", "form", "main")
    while inner := [
        each
        for each in body.iterchildren(*layers)
        if prose.within[each] > 0.9 * prose.within[frame]
    ]:
        body = inner[0]
    above = _Found(body, frame, partial(Byline, body, frame))
    if frame.tag == "p":
        return replace(above, body=tags.DIV(*(deepcopy(e) for e in frames if e.tag == "p")))
    return above


def _with_byline_above(text: _Found) -> _Found:
    """An opening post in a form of its own may be signed beside the title, outside its frame."""
    if text.byline.author:
        return text
    outward = (text.frame, *islice(text.frame.iterancestors(), 2))
    rows = (row for each in outward for row in each.itersiblings(preceding=True))
    byline = Byline(text.frame, text.frame, list(islice(rows, 2)))
    return replace(text, read_byline=lambda: byline) if byline.named_by is not None else text


def _shared_link(tree: HtmlElement, head: Head, first: _Found) -> _Found | None:
    """Return the link that the posts discuss: their title, where it leads to another site."""
    title, over = letters(head.title), set(first.frame.iterancestors())
    elements = tree.iter("a", str(first.frame.tag))
    for link in takewhile(lambda each: each is not first.frame, elements):
        address = link.get("href", "")
        is_outward = address.startswith("http") and site_of(address) != head.site
        if is_outward and title and letters(link.text_content()) == title:
            frame = [link, *takewhile(lambda each: each not in over, link.iterancestors())][-1]
            body = tags.DIV(tags.A(address, href=address))
            return _Found(body, frame, partial(Byline, link, frame))
    return None


def _opens_discussion(text: _Found, head: Head) -> bool:
    """Whether it is a question or issue, has votes, or passes a link on."""
    return bool(
        _OPENING.search(text.names)
        or any(_leads_away(link, head) for link in _TITLE_LINKS(text.frame))
        or text.byline.has_score
    )


def _leads_away(address: str, head: Head) -> bool:
    """Whether a link is to a page of another site. A site's sections may each have a host."""
    ours, theirs = (site.split(".")[-2:] for site in (head.site, site_of(address)))
    return address.startswith("http") and ours != theirs and not _SHARING.search(address)


def _is_blurb(text: _Found, prose: Prose) -> bool:
    """Whether this could be a line about the site, as it is short, unsigned and unnamed."""
    if prose.within[text.frame] > _LONGEST_BLURB or text.frame.tag == "p":
        return False
    return not (text.byline.is_filled or _OPENING.search(text.names) or BODY.search(text.names))


def _as_posts(found: Sequence[_Found]) -> list[Post]:
    branches = {each.frame.getparent(): each for each in reversed(found[1:])}
    posts = [
        _post(each, _answered(each, branches))
        for each in found
        if not _ADVERTISER.fullmatch(each.byline.author)
    ]
    _unquote([_core(post.body) for post in posts])
    days = [post.published for post in posts[1:] if post.published]
    if days and posts[0].published > min(days):  # that is the day of the thread's latest post
        posts[0] = replace(posts[0], published="")
    return posts


def _unquote(cores: Sequence[HtmlElement]) -> None:
    """Some sites set every post as a quotation. One that only quotes, among others, stays so."""
    quotations = [each for each in cores if each.tag == "blockquote"]
    if len(quotations) > _MOST * len(cores):
        for each in quotations:
            each.tag = "div"


def _core(body: HtmlElement) -> HtmlElement:
    """Return what is within the body's wrappers, going no further than a quotation."""
    while body.tag != "blockquote" and not (body.text or "").strip():
        filled = list(islice(filter(_has_words, body), 2))
        if len(filled) != 1 or any((each.tail or "").strip() for each in body):
            break
        body = filled[0]
    return body


def _has_words(element: HtmlElement) -> bool:
    return element.tag not in ("script", "style") and any(map(str.strip, element.itertext()))


def _answered(reply: _Found, branches: Mapping[HtmlElement | None, _Found]) -> str:
    """Return whom a nested reply answers: a branch holds a post, then branches like itself."""
    passed = set()
    # From the body, since the frame of a branch's only reply takes in the branch's own wrappers.
    for element in reply.body.iterancestors():
        kind, post = _kind(element), branches.get(element, reply)
        # A flat list may share a class with its posts, of which the first is then no parent.
        if post is not reply and kind in passed and kind not in (("div",), _kind(post.frame)):
            return post.byline.author
        passed.add(kind)
    return ""


def _kind(element: HtmlElement) -> tuple[str, ...]:
    return (str(element.tag), *element.get("class", "").split()[:1])


def _post(found: _Found, replies_to: str) -> Post:
    byline = found.byline
    post = Post(_own_words(found), byline.author, byline.published, replies_to, byline.is_accepted)
    is_answer = _ANSWER.search(found.names)
    if is_answer or _QUESTION.search(found.names):
        post = replace(post, comments=list(_comments_beside(found)))
    return replace(post, votes=byline.votes) if is_answer else post


def _comments_beside(found: _Found) -> Iterator[Post]:
    for frame in _COMMENTS(found.frame):
        if found.body not in (frame, *frame.iterancestors(), *frame.iterdescendants()):
            for words in _COMMENT_WORDS(frame):
                byline = Byline(words, frame)  # too short for its first words to be a name
                yield Post(words, "" if byline.named_by is None else byline.author)


def _own_words(found: _Found) -> HtmlElement:
    """Return a copy of the body without the signature, buttons or byline that it may hold."""
    body = deepcopy(found.body)
    pairs = zip(found.body.iterdescendants(), body.iterdescendants(), strict=True)
    for original, copy in list(pairs):
        if original is found.byline.named_by or _is_trapping(original):
            copy.drop_tree()
    # Some sites set a whole post as a quotation, or as preformatted text.
    whole = body
    while len(whole) == 1 and not f"{whole.text or ''}{whole[0].tail or ''}".strip():
        whole = whole[0]
    if whole.tag == "pre" and whole.find("code") is None:
        return plain_body(whole.text_content())
    body.tag = "div"
    return body


def _is_trapping(element: HtmlElement) -> bool:
    is_named = TRAPPINGS.search(element.get("class", ""))
    return bool(is_named) and next(element.iterancestors("pre", "code"), None) is None
