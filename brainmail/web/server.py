"""Serving the page on loopback: its addresses, and how an error is shown."""

import logging
import os
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

import uvicorn
from reactivex import Observable
from reactivex.subject import ReplaySubject
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from brainmail.actions.read import Reader
from brainmail.actions.save import MOST_TYPED_BYTES, why_too_large
from brainmail.actions.table import offered_by
from brainmail.brain import Brain
from brainmail.errors import EXPECTED, BrainmailError, explain
from brainmail.templating import TEMPLATES, environment
from brainmail.web.changes import next_position
from brainmail.web.guard import Guard, token_of
from brainmail.web.pages import acting, adding, backlog, chat, items, lists, topics
from brainmail.web.request import PageRequest

log = logging.getLogger(__name__)

Handler = Callable[[PageRequest], Response]

HOST = "127.0.0.1"

_SHUTDOWN_SECONDS = 1
_MOST_FORM_BYTES = 3 * MOST_TYPED_BYTES  # each may be sent as %XX
_MOST_UPLOADS = 100

_VIEWS: list[tuple[str, str, Handler]] = [
    ("GET", "/", lists.timeline),
    ("GET", "/search", lists.search),
    ("GET", "/ask", chat.chat),
    ("POST", "/ask", chat.ask),
    ("POST", "/ask/stop", chat.stop),
    ("GET", "/add", adding.form),
    ("POST", "/add", adding.add),
    ("GET", "/items/{id}", items.show),
    ("GET", "/items/{id}/thumbnail", items.thumbnail),
    ("GET", "/items/{id}/recording", items.recording),
    ("GET", "/items/{id}/photo", items.photo),
    ("GET", "/items/{id}/pictures/{blob}", items.picture),
    ("GET", "/items/{id}/files/{blob}", items.download),
    ("GET", "/topics", topics.show_all),
    ("GET", "/topic", topics.show_one),
    ("POST", "/topics/rename", topics.rename),
    ("GET", "/topics/merge", topics.ask_to_merge),
    ("POST", "/topics/merge", topics.merge),
    ("GET", "/undo", acting.ask_to_undo),
    ("POST", "/undo", acting.undo_last),
    ("GET", "/digests", lists.past_digests),
    ("GET", "/digests/next", lists.next_digest),
    ("GET", "/digests/{id}", lists.digest),
    ("GET", "/status", lists.status),
    ("POST", "/retry", acting.retry_all),
    ("GET", "/backlog", backlog.show),
    ("GET", "/items/{id}/forget", acting.ask_to_forget),
    ("POST", "/items/{id}/forget", acting.forget_item),
]


@contextmanager
def serving(brain: Brain, port: int) -> Iterator[str]:
    """Serve until the block ends, and yield the sign-in URL. Port 0 picks a free one."""
    token = token_of(brain.home)
    closing: ReplaySubject[None] = ReplaySubject()
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        config = uvicorn.Config(
            Guard(make_app(brain, closing), token, port),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,  # an address may hold the token, or what the user searched for
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{HOST}:{port}/?token={token}"
        finally:
            closing.on_next(None)
            server.should_exit = True
            thread.join(2 * _SHUTDOWN_SECONDS)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise BrainmailError(
            f"The page cannot be served on port {port}: {os.strerror(error.errno or 0)}. "
            'If brainmail is not already serving it there, choose another with "--port", '
            'or "port" under [web] in the config.'
        ) from None
    # Connections inherit this. Without it, a small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_app(brain: Brain, closing: Observable[None]) -> Starlette:
    def refuse(http: Request, error: Exception) -> Response:
        request = PageRequest(brain, http, FormData())
        if isinstance(error, HTTPException):
            return request.problem(error.detail, error.status_code)
        return request.problem(explain(error), 400 if isinstance(error, BrainmailError) else 500)

    def fail(http: Request, error: Exception) -> Response:
        request = PageRequest(brain, http, FormData())
        log.error("The page %s failed.", http.url.path.removeprefix(request.root), exc_info=error)
        message = f"brainmail failed with {type(error).__name__}. Its log says where."
        return request.problem(message, 500)

    for template in (TEMPLATES / "web").glob("*.j2"):  # compiled now, so that no first page waits
        environment().get_template(f"web/{template.name}")
    views = [*_VIEWS]
    for action in offered_by("web"):
        views.append(("POST", f"/items/{{id}}/{action.name}", partial(acting.act, action)))
        if action.name in backlog.BULK_ACTIONS:
            views.append(("POST", f"/backlog/{action.name}", partial(acting.act_on_all, action)))
    routes = [Route(path, _endpoint(brain, view), methods=[verb]) for verb, path, view in views]
    routes.append(Route("/changes", partial(next_position, Reader(brain), closing)))
    static = Mount("/static", StaticFiles(directory=TEMPLATES / "web" / "static"))
    handlers = {**dict.fromkeys((HTTPException, *EXPECTED), refuse), Exception: fail}
    return Starlette(routes=[*routes, static], exception_handlers=handlers)


def _endpoint(brain: Brain, view: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(http: Request) -> Response:
        most_files = _files_allowed(http) if view is adding.add else 0
        async with http.form(max_files=most_files, max_part_size=_MOST_FORM_BYTES) as form:
            return await run_in_threadpool(view, PageRequest(brain, http, form))

    return endpoint


def _files_allowed(http: Request) -> int:
    """Refuse too large an upload before any of it is read. One of no stated length has no files."""
    length = int(http.headers.get("content-length", 0))
    if message := why_too_large(length):
        raise HTTPException(413, message)
    return _MOST_UPLOADS if length else 0
