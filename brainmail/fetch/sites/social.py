"""A post on X, Bluesky or Mastodon, whose pages are shells for scripts, with its conversation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from urllib.parse import unquote, urlencode

from pydantic import BaseModel, Field

from brainmail.fetch.download import Downloader
from brainmail.fetch.failures import if_possible
from brainmail.fetch.sites.answers import Answers, Requests, if_valid, parsed, unexpected
from brainmail.media.days import day_in
from brainmail.media.html.blocks import blocks_of
from brainmail.media.threads.posts import Post, html_body, thread_page
from brainmail.media.values import Page, Resource
from brainmail.text.urls import split_url
from brainmail.text.wording import clipped

_TITLE_CHARACTERS = 100


def _page(posts: Sequence[Post], saved: Post, address: str) -> Page:
    """Return the conversation, under the name and first words of the post that was saved."""
    words = next((block.text for block in blocks_of(saved.body) if block.text), "")
    title = clipped(": ".join(filter(None, (saved.author, words))), _TITLE_CHARACTERS)
    page = thread_page(posts, address, title)
    return replace(page, addresses=(address,), author=saved.author, published=saved.published)


class _Embedded(BaseModel):
    url: str
    author_name: str
    html: str


def retrieve_x(downloader: Downloader, url: str, id: str) -> Requests:
    handle = split_url(url).path.split("/")[1]
    query = urlencode({"url": f"https://x.com/{handle}/status/{id}", "omit_script": 1, "dnt": 1})
    answer = downloader.ask(f"https://publish.x.com/oembed?{query}")
    parsed(_Embedded, answer)
    return {"oembed": answer}


def read_x(answers: Answers) -> Page:
    embedded = parsed(_Embedded, answers["oembed"])
    quotation = html_body(embedded.html)
    words = quotation.find(".//p")
    if words is None:
        raise unexpected()
    day = day_in("".join(link.text_content() for link in words.itersiblings("a")))
    post = Post(words, embedded.author_name, day)
    is_cut = re.search(r"…(?: \S+)?$", words.text_content())
    notices = ("X gives only the start of a long post.",) if is_cut else ()
    return replace(_page([post], post, embedded.url), notices=notices)


class _Profile(BaseModel):
    handle: str
    name: str = Field("", alias="displayName")


class _Target(BaseModel):
    uri: str = ""
    title: str = ""


class _Span(BaseModel):
    start: int = Field(alias="byteStart")
    end: int = Field(alias="byteEnd")


class _Facet(BaseModel):
    index: _Span
    features: list[_Target]


class _Record(BaseModel):
    text: str = ""
    created: str = Field("", alias="createdAt")
    facets: list[_Facet] = []


class _Embed(BaseModel):
    """What a post shows below its text: a link's card, or another post within `record`."""

    external: _Target | None = None
    record: "_Embed | None" = None
    author: _Profile | None = None
    value: _Record | None = None


class _PostView(BaseModel):
    uri: str
    author: _Profile
    record: _Record
    embed: _Embed | None = None
    likes: int = Field(0, alias="likeCount")


class _Branch(BaseModel):
    post: _PostView | None = None  # missing where it is deleted or blocked
    parent: "_Branch | None" = None
    replies: list["_Branch"] = []


class _Thread(BaseModel):
    thread: _Branch


def retrieve_bluesky(downloader: Downloader, url: str, profile: str, key: str) -> Requests:
    query = urlencode({"uri": f"at://{unquote(profile)}/app.bsky.feed.post/{key}", "depth": 50})
    answer = downloader.ask(f"https://public.api.bsky.app/xrpc/app.bsky.feed.getPostThread?{query}")
    _saved_branch(answer)
    return {"thread": answer}


def read_bluesky(answers: Answers) -> Page:
    branch, view = _saved_branch(answers["thread"])
    posts = [saved := _view_post(view), *_replies(branch, view.author, "")]
    above = branch.parent
    while above and above.post:
        posts.insert(0, _view_post(above.post))
        above = above.parent
    key = view.uri.rpartition("/")[2]
    return _page(posts, saved, f"https://bsky.app/profile/{view.author.handle}/post/{key}")


def _saved_branch(answer: Resource) -> tuple[_Branch, _PostView]:
    branch = parsed(_Thread, answer).thread
    if branch.post is None:
        raise unexpected()
    return branch, branch.post


def _replies(branch: _Branch, writer: _Profile, to: str) -> Iterator[Post]:
    """Yield the writer's own continuation first, and then the most liked."""
    shown = [(each, each.post) for each in branch.replies if each.post]
    shown.sort(key=lambda pair: (pair[1].author.handle != writer.handle, -pair[1].likes))
    for reply, view in shown:
        post = _view_post(view)
        yield replace(post, replies_to=to if to != post.author else "")
        yield from _replies(reply, writer, post.author)


def _view_post(view: _PostView) -> Post:
    source, embed = f"<p>{_with_links(view.record)}</p>", view.embed
    while embed:
        if card := embed.external:
            source += f'<p><a href="{escape(card.uri)}">{escape(card.title or card.uri)}</a></p>'
        if embed.author and embed.value:
            name = escape(embed.author.name or embed.author.handle)
            source += f"<blockquote>{name}: {_with_links(embed.value)}</blockquote>"
        embed = embed.record
    name = view.author.name or view.author.handle
    return Post(html_body(source), name, day_in(view.record.created))


def _with_links(record: _Record) -> str:
    """Return the text as HTML. Its links are given apart, by their places in its UTF-8."""
    data, source, done = record.text.encode(), "", 0

    def piece(start: int, end: int) -> str:
        return escape(data[start:end].decode(errors="ignore")).replace("\n", "<br>")

    for facet in sorted(record.facets, key=lambda facet: facet.index.start):
        start, end = facet.index.start, facet.index.end
        if done <= start < end and (uri := next((f.uri for f in facet.features if f.uri), "")):
            source += f'{piece(done, start)}<a href="{escape(uri)}">{piece(start, end)}</a>'
            done = end
    return source + piece(done, len(data))


class _Account(BaseModel):
    acct: str
    display_name: str = ""

    @property
    def name(self) -> str:
        return self.display_name or self.acct


class _Status(BaseModel):
    id: str
    created_at: str
    content: str
    account: _Account
    spoiler_text: str = ""
    in_reply_to_id: str | None = None


class _Context(BaseModel):
    ancestors: list[_Status]
    descendants: list[_Status]


def retrieve_mastodon(downloader: Downloader, url: str, id: str) -> Requests:
    address = split_url(url)._replace(path=f"/api/v1/statuses/{id}", query="", fragment="").geturl()
    status = downloader.ask(address)
    parsed(_Status, status)
    return {"status": status, "context": if_possible(downloader.ask, f"{address}/context")}


def read_mastodon(answers: Answers) -> Page:
    status = parsed(_Status, answers["status"])
    context = if_valid(_Context, answers.get("context")) or _Context(ancestors=[], descendants=[])
    names = {each.id: each.account.name for each in context.descendants}
    posts = [*map(_status_post, context.ancestors), saved := _status_post(status)]
    for reply in context.descendants:
        to = names.get(reply.in_reply_to_id or "", "")
        posts.append(replace(_status_post(reply), replies_to=to if to != names[reply.id] else ""))
    # Anyone may run such a server, so the address that it claims for the post is not used.
    server = split_url(answers["status"].url)
    return _page(
        posts, saved, f"{server.scheme}://{server.netloc}/@{status.account.acct}/{status.id}"
    )


def _status_post(status: _Status) -> Post:
    body = html_body(f"<p>{escape(status.spoiler_text)}</p>{status.content}")
    return Post(body, status.account.name, day_in(status.created_at))
