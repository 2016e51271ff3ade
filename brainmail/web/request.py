"""One request, as a page sees it: what was asked, and the ways to answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import TypeVar
from urllib.parse import urlencode

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)

from brainmail.actions.read import Reader
from brainmail.brain import Brain
from brainmail.errors import BrainmailError, UsageError
from brainmail.library.item import Item
from brainmail.templating import render
from brainmail.text.wording import clipped, short_day

PAGE_SIZE = 40

T = TypeVar("T")


@dataclass(frozen=True)
class PageRequest:
    brain: Brain
    http: Request
    form: FormData
    position: int = field(init=False)  # of the timeline, before anything was read for the page

    def __post_init__(self) -> None:
        object.__setattr__(self, "position", self.reader.position())

    @property
    def reader(self) -> Reader:
        return Reader(self.brain)

    def value(self, name: str) -> str:
        """Return a field of the posted form or else of the address, or ""."""
        return str(self.form.get(name) or self.http.query_params.get(name, ""))

    def day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(self.value(name)) if self.value(name) else None
        except ValueError:
            typed = self.value(name)[:40]
            raise UsageError(f"{typed!r} is not a date. Write it as YYYY-MM-DD.") from None

    def item(self) -> Item:
        try:
            return self.reader.find(self.http.path_params["id"])
        except BrainmailError:
            raise HTTPException(
                404, "That item is not in your library. It may be erased."
            ) from None

    @property
    def page_number(self) -> int:
        typed = self.value("page") or "1"
        if not (typed.isdecimal() and len(typed) < 7 and int(typed)):
            raise UsageError(f"{typed[:40]!r} is not a page number. Pages count from 1.")
        return int(typed)

    @property
    def offset(self) -> int:
        return (self.page_number - 1) * PAGE_SIZE

    def page_of(self, find: Callable[[int, int], list[T]]) -> tuple[list[T], bool]:
        """Return this page's rows, and whether more follow. `find` takes a limit and an offset."""
        found = find(PAGE_SIZE + 1, self.offset)
        return found[:PAGE_SIZE], len(found) > PAGE_SIZE

    @property
    def origin(self) -> str:
        return f"http://{self.http.headers['host']}"

    @property
    def root(self) -> str:
        """The path under which a browser sees the page, or "" for a script."""
        return str(self.http.scope.get("root_path", ""))

    @property
    def is_scripted(self) -> bool:
        """Whether the page's script asks, and not a link or a plain form."""
        return "x-script" in self.http.headers

    def address_of_page(self, number: int) -> str:
        kept = {k: v for k, v in self.http.query_params.items() if k not in ("token", "said")}
        return f"?{urlencode(kept | {'page': number})}"

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.brain.config.zone)

    def render(self, name: str, status: int = 200, /, **values: object) -> Response:
        today = self.reader.today()
        shared = {"request": self, "today": today, "clipped": clipped, "short_day": short_day}
        return HTMLResponse(render(f"web/{name}.html.j2", **shared, **values), status)

    def problem(self, message: str, status: int) -> Response:
        if self.is_scripted:
            return PlainTextResponse(message, status)
        return self.render("problem", status, message=message, status=status)

    def go(self, path: str, **query: str) -> Response:
        address = f"{self.root}{path}?{urlencode(query)}".rstrip("?")
        return JSONResponse({"go": address}) if self.is_scripted else RedirectResponse(address, 303)

    def back(self) -> Response:
        """Return to the page that held the form."""
        referrer = self.http.headers.get("referer", "")
        is_own = referrer.startswith(f"{self.origin}/")
        return RedirectResponse(referrer, 303) if is_own else self.go("/")
