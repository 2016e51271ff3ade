"""The backlog: items by topic, age or dead link, to be dealt with many at a time."""

from datetime import timedelta

from starlette.responses import Response

from brainmail.actions.read import Filters
from brainmail.errors import UsageError
from brainmail.web.request import PageRequest

BULK_ACTIONS = ("done", "star", "snooze", "delete")

# An action on all of them names each, so that it reaches none that the user has not been shown.
_ROWS = 200
_VIEWS = ("open", "snoozed", "starred", "deleted", "all")
_AGES = {"a month": 30, "3 months": 91, "6 months": 182, "a year": 365, "2 years": 730}


def show(request: PageRequest) -> Response:
    reader, view, age = request.reader, request.value("show") or "open", request.value("older")
    if view not in _VIEWS or (age and age not in _AGES):
        raise UsageError("The backlog has no such view. Choose one on its page.")
    today = reader.today()
    filters = Filters(
        state="failed" if request.value("dead") else None,
        topic=request.value("topic") or None,
        until=today - timedelta(days=_AGES[age]) if age else None,
        open=view in ("open", "snoozed"),
        awake_on=today if view == "open" else None,
        snoozed_on=today if view == "snoozed" else None,
        starred=view == "starred",
        deleted=view == "deleted",
    )
    total, offset = reader.count(filters), (request.page_number - 1) * _ROWS
    items = reader.items(filters, _ROWS, offset)
    kept = {item.id for item in items if item.remind_on or item.starred}
    return request.render(
        "backlog",
        items=items,
        spared=kept if view == "open" else (),  # by "Choose all", as the user has settled those
        total=total,
        more=total > offset + _ROWS,
        view=view,
        views=_VIEWS,
        ages=_AGES,
        topics=reader.topics(),
    )
