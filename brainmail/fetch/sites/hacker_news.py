"""A Hacker News item and its comments.

Algolia's service gives the whole tree in one answer, where the official one takes a request for
each comment. But only the official one knows how the site ranks them.
"""

from collections.abc import Iterator
from dataclasses import replace
from html import escape

from pydantic import BaseModel

from brainmail.fetch.download import Downloader
from brainmail.fetch.failures import if_possible
from brainmail.fetch.sites.answers import Answers, Requests, if_valid, parsed
from brainmail.media.days import day_in
from brainmail.media.threads.posts import Post, html_body, thread_page
from brainmail.media.values import Page


class _Item(BaseModel):
    id: int
    created_at: str = ""
    author: str | None = None
    title: str | None = None
    url: str | None = None
    text: str | None = None
    children: list["_Item"] = []


class _Ranking(BaseModel):
    kids: list[int]


def retrieve(downloader: Downloader, url: str, id: str) -> Requests:
    item = downloader.ask(f"https://hn.algolia.com/api/v1/items/{id}")
    official = f"https://hacker-news.firebaseio.com/v0/item/{id}.json"
    has_choice = len(parsed(_Item, item).children) > 1
    return {"item": item, "ranking": if_possible(downloader.ask, official) if has_choice else None}


def linked(answers: Answers) -> str | None:
    return parsed(_Item, answers["item"]).url


def read(answers: Answers) -> Page:
    item = parsed(_Item, answers["item"])
    ranking = if_valid(_Ranking, answers.get("ranking"))
    places = {id: place for place, id in enumerate(ranking.kids if ranking else ())}
    comments = sorted(item.children, key=lambda each: places.get(each.id, len(places)))
    link = f'<p><a href="{escape(item.url)}">{escape(item.url)}</a></p>' if item.url else ""
    opening = _post(item, f"{link}{item.text or ''}" or escape(item.title or ""))
    address = f"https://news.ycombinator.com/item?id={item.id}"
    title = item.title or f"{item.author or 'A comment'} on Hacker News"
    page = thread_page([opening, *_replies(comments, "")], address, title)
    return replace(page, addresses=(address,))


def _replies(items: list[_Item], to: str) -> Iterator[Post]:
    for item in items:
        yield replace(_post(item, item.text or ""), replies_to=to)
        yield from _replies(item.children, item.author or "")


def _post(item: _Item, source: str) -> Post:
    body = html_body(f"<p>{source}")
    # The site has no markup for quotations, so its writers begin them as in a mail.
    for paragraph in body.iter("p"):
        if paragraph.text and paragraph.text.startswith(">"):
            paragraph.tag, paragraph.text = "blockquote", paragraph.text.lstrip("> ")
    return Post(body, item.author or "", day_in(item.created_at))
