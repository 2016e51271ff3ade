"""A question, its answers and the comments on them, on Stack Overflow or a sister site."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape

from pydantic import BaseModel, Field

from brainmail.fetch.download import Downloader
from brainmail.fetch.failures import if_possible
from brainmail.fetch.sites.answers import Answers, Requests, if_valid, only_first, parsed
from brainmail.media.threads.posts import Post, html_body, thread_page
from brainmail.media.values import Page, Resource

_API = "https://api.stackexchange.com/2.3"
_MOST_IDS = 100  # in one request
_COMMENTS_SHOWN = 5  # of each post, the most voted, as the site shows them


class _Owner(BaseModel):
    display_name: str = ""


class _Written(BaseModel):
    body: str
    creation_date: datetime
    owner: _Owner = _Owner()
    score: int = 0


class _Comment(_Written):
    post_id: int


class _Comments(BaseModel):
    items: list[_Comment] = []


class _Post(_Written):
    question_id: int
    answer_id: int | None = None
    is_accepted: bool = False
    title: str = ""
    link: str = ""
    answer_count: int = 0

    @property
    def id(self) -> int:
        return self.answer_id or self.question_id


class _Posts(BaseModel):
    items: list[_Post] = Field(min_length=1)


def retrieve(downloader: Downloader, url: str, site: str, kind: str, id: str) -> Requests:
    query = f"site={site}&filter=withbody"
    if kind == "a":
        answer = parsed(_Posts, downloader.ask(f"{_API}/answers/{id}?{query}"))
        id = str(answer.items[0].question_id)
    question, answers = downloader.ask(f"{_API}/questions/{id}?{query}"), None
    best_first = f"{query}&sort=votes&pagesize=100"
    if parsed(_Posts, question).items[0].answer_count:
        answers = downloader.ask(f"{_API}/questions/{id}/answers?{best_first}")
    ids = ";".join([id, *(str(each.id) for each in _answers_in(answers))][:_MOST_IDS])
    comments = if_possible(downloader.ask, f"{_API}/posts/{ids}/comments?{best_first}")
    return {"question": question, "answers": answers, "comments": comments}


def read(answers: Answers) -> Page:
    question = parsed(_Posts, answers["question"]).items[0]
    replies = _answers_in(answers.get("answers"))
    comments = if_valid(_Comments, answers.get("comments")) or _Comments()
    posts = [_post(each, comments.items) for each in (question, *replies)]
    return replace(
        thread_page(posts, question.link, unescape(question.title)),
        addresses=(question.link,),
        notices=only_first(len(replies), question.answer_count, "answers"),
    )


def _answers_in(listing: Resource | None) -> list[_Post]:
    found = if_valid(_Posts, listing)
    return found.items if found else []


def _post(post: _Post, comments: Sequence[_Comment]) -> Post:
    best = [comment for comment in comments if comment.post_id == post.id][:_COMMENTS_SHOWN]
    in_turn = [*map(_said, sorted(best, key=lambda comment: comment.creation_date))]
    return replace(_said(post), is_accepted=post.is_accepted, votes=post.score, comments=in_turn)


def _said(written: _Written) -> Post:
    day = written.creation_date.astimezone(UTC).date().isoformat()
    return Post(html_body(written.body), unescape(written.owner.display_name), day)
