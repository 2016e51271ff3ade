"""How the reading of a link stands: what came of the last try, and when the next one is."""

from dataclasses import dataclass
from datetime import datetime

from brainmail import clock
from brainmail.fetch.failures import UNOPENED
from brainmail.library.due_table import DueTable
from brainmail.library.history import latest_try
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.timeline import kinds
from brainmail.timeline.entry import in_order


@dataclass(frozen=True)
class Attempt:
    tried_at: datetime | None
    failure: str  # why that try failed, or ""
    is_unopened: bool
    is_under_way: bool
    is_offline: bool  # the next try is when the network works
    next_at: datetime | None


def attempt_at(library: Library, item: Item) -> Attempt | None:
    """Return None for an item that has no link, or was read at the first asking."""
    if item.kind != "link":
        return None
    histories = library.histories(item)
    was_asked = any(history.of_kind(kinds.REQUEST) for history in histories)
    if item.state == "ready" and not was_asked:
        return None
    steps = in_order(filter(None, (history.last_attempt() for history in histories)))
    last = latest_try(histories)
    due, links = DueTable(library), [save.id for save in item.saves]
    is_offline, next_at = any(map(due.is_held, links)), due.next_download(links)
    is_later = bool(next_at and next_at > clock.now())
    is_open = bool(next_at) or not steps or steps[-1].kind in (kinds.REQUEST, kinds.RESPONSE)
    return Attempt(
        tried_at=clock.from_ns(last.timestamp) if last else None,
        failure=item.error or (last.text("message") if last else ""),
        is_unopened=item.reason == UNOPENED,
        is_under_way=is_open and not (is_later or is_offline),
        is_offline=is_offline,
        next_at=next_at if is_later else None,
    )
