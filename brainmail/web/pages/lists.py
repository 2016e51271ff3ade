"""The pages that list things: the timeline, search results, digests, and the status."""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache, partial
from itertools import groupby

from starlette.exceptions import HTTPException
from starlette.responses import Response

from brainmail.actions import digests
from brainmail.actions.read import Filters, Reader
from brainmail.actions.reading_list import Suggestion, next_to_read
from brainmail.actions.status import status_of
from brainmail.brain import Brain
from brainmail.library.item import Item, Save
from brainmail.web.charts import calendar
from brainmail.web.request import PageRequest

_TOPICS_SHOWN = 10
_SUGGESTED = 3
_HITS_A_PAGE = 15
_MOST_HITS = 300


def timeline(request: PageRequest) -> Response:
    reader, until = request.reader, request.day("until")
    saves, more = request.page_of(partial(reader.saves, until))
    as_of = (request.position, reader.today())
    is_front = not until and request.page_number == 1
    todos, suggestions = _leading(request.brain, *as_of) if is_front else ([], [])
    return request.render(
        "timeline",
        todos=todos,
        suggestions=suggestions,
        days=by_day(request, saves),
        more=more,
        until=until,
        topics=reader.topics()[:_TOPICS_SHOWN],
        **_totals(request.brain, *as_of),
    )


# These two read the whole library, so each is kept until `_as_of` changes.
@lru_cache(maxsize=1)
def _leading(brain: Brain, *_as_of: object) -> tuple[list[Item], list[Suggestion]]:
    """Return what stands above the timeline: the to-dos, and what to read next."""
    reader = Reader(brain)
    todos = reader.todos()
    has_choice = reader.count() > _SUGGESTED  # or the whole library would stand there twice
    suggested = next_to_read(brain, limit=_SUGGESTED) if has_choice else []
    return todos, [each for each in suggested if each.item.id not in {item.id for item in todos}]


@lru_cache(maxsize=1)
def _totals(brain: Brain, *_as_of: object) -> dict[str, object]:
    reader = Reader(brain)
    return {
        "total": reader.count(),
        "deleted": reader.count(Filters(deleted=True)),
        "calendar": calendar(reader.saves_by_month()),
    }


def by_day(
    request: PageRequest, saves: Iterable[tuple[Item, Save]]
) -> list[tuple[date, list[tuple[Item, Save]]]]:
    days = groupby(saves, lambda pair: request.local(pair[1].saved_at).date())
    return [(day, list(pairs)) for day, pairs in days]


def past_digests(request: PageRequest) -> Response:
    past, more = request.page_of(partial(digests.past, request.brain))
    sends = digests.are_mailed(request.brain)
    return request.render("digests", listed=past, more=more, sends_mail=sends)


def next_digest(request: PageRequest) -> Response:
    return request.render("digest", content=digests.upcoming(request.brain), is_next=True)


def digest(request: PageRequest) -> Response:
    content = digests.content_of(request.brain, request.http.path_params["id"])
    if not content:
        raise HTTPException(404, "No digest that went out has this id.")
    return request.render("digest", content=content, is_next=False)


def status(request: PageRequest) -> Response:
    status = status_of(request.brain)
    failed, more = request.page_of(partial(request.reader.items, Filters(state="failed")))
    return request.render("status", status=status, failed=failed, more=more)


def search(request: PageRequest) -> Response:
    """Show a page of hits. The script asks for this same page as the user types."""
    query, remarks = request.value("q").strip(), list[str]()
    wanted = min(request.page_number * _HITS_A_PAGE, _MOST_HITS)
    hits = request.reader.search(query, wanted + 1, remarks.append) if query else []
    return request.render(
        "search",
        query=query,
        hits=hits[(request.page_number - 1) * _HITS_A_PAGE : wanted],
        more=wanted < min(len(hits), _MOST_HITS),
        remarks=remarks,
    )
