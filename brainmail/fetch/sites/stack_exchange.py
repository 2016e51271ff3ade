"""A question and its answers, on Stack Overflow or a sister site."""

from dataclasses import replace
from datetime import UTC, datetime
from html import unescape

from pydantic import BaseModel, Field

from brainmail.fetch.download import Downloader
from brainmail.fetch.sites.answers import Answers, Requests, if_valid, only_first, parsed
from brainmail.media.threads.posts import Post, html_body, thread_page
from brainmail.media.values import Page

_API = "https://api.stackexchange.com/2.3"


class _Owner(BaseModel):
    display_name: str = ""


class _Post(BaseModel):
    question_id: int
    body: str
    creation_date: datetime
    owner: _Owner = _Owner()
    score: int = 0
    is_accepted: bool = False
    title: str = ""
    link: str = ""
    answer_count: int = 0


class _Posts(BaseModel):
    items: list[_Post] = Field(min_length=1)


def retrieve(downloader: Downloader, url: str, site: str, kind: str, id: str) -> Requests:
    query = f"site={site}&filter=withbody"
    if kind == "a":
        answer = parsed(_Posts, downloader.ask(f"{_API}/answers/{id}?{query}"))
        id = str(answer.items[0].question_id)
    question = downloader.ask(f"{_API}/questions/{id}?{query}")
    if not parsed(_Posts, question).items[0].answer_count:
        return {"question": question}
    answers = downloader.ask(f"{_API}/questions/{id}/answers?{query}&sort=votes&pagesize=100")
    return {"question": question, "answers": answers}


def read(answers: Answers) -> Page:
    question = parsed(_Posts, answers["question"]).items[0]
    listing = if_valid(_Posts, answers.get("answers"))
    replies = listing.items if listing else []
    posts = [_post(each) for each in (question, *replies)]
    return replace(
        thread_page(posts, question.link, unescape(question.title)),
        addresses=(question.link,),
        notices=only_first(len(replies), question.answer_count, "answers"),
    )


def _post(post: _Post) -> Post:
    return Post(
        html_body(post.body),
        unescape(post.owner.display_name),
        post.creation_date.astimezone(UTC).date().isoformat(),
        is_accepted=post.is_accepted,
        votes=post.score,
    )
