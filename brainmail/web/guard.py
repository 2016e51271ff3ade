"""Who may see the page: every request passes here first.

A browser sends a cookie to every port of its host, but only under the cookie's path. So a browser
sees the page under an unguessable root, such as /at/3f9c…/topics, and its cookie is for that path
alone. Another local server is sent nothing, as long as no reply names the root to a request that
has not shown that it knows the root or the token.

A plain address such as /topics finds the root by what a browser does keep apart for each port:
the Referer of a link on the page, else local storage (static/resume.js), else the cache.
"""

import hmac
import re
import secrets
from pathlib import Path
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brainmail.templating import render

TOKEN_FILE = "web-token"

# A token without this mark served as the cookie itself, so other servers may have been sent it.
_TOKEN_MARK = "v2-"
_LEAKY_COOKIE = re.compile(r"brainmail-\d+")
_COOKIE_SECONDS = 365 * 24 * 3600
_ROOT = re.compile(r"(?:/at/[0-9a-f]{32})?")
_RESUME = "/resume"
_RESUME_SCRIPT = "/static/resume.js"
_ADVICE = 'Open the address that "brainmail serve" or "brainmail run" printed.'
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "media-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # The page's own links need their Referer, and no other port may see the root in one.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


def token_of(home: Path | None) -> str:
    """Return the home's token. It is kept, so that a browser stays signed in over restarts."""
    token = _TOKEN_MARK + secrets.token_urlsafe(32)
    if home is None:
        return token
    path = home / TOKEN_FILE
    path.touch(mode=0o600)
    kept = path.read_text("ascii", "replace").strip()
    if re.fullmatch(rf"{_TOKEN_MARK}[\w-]{{43,}}", kept):
        return kept
    path.write_text(token)
    return token


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        def derived(purpose: str) -> str:
            # With the port, or a later server on a port once used here could read the root.
            return hmac.new(token.encode(), f"{purpose} {port}".encode(), "sha256").hexdigest()[:32]

        self._app = app
        self._token = token
        suffix = "" if port == 80 else f":{port}"
        self._hosts = (f"127.0.0.1{suffix}", f"localhost{suffix}")
        self._root = f"/at/{derived('root')}"
        self._cookie, self._session = f"brainmail-session-{port}", derived("session")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)
        cookies = [] if refusal else self._cookies_for(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                for cookie in cookies:
                    headers.append("Set-Cookie", cookie)
            await send(message)

        answer = refusal or self._detour(request) or self._app
        root, _ = _split(scope["path"])
        await answer({**scope, "root_path": root}, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if host not in self._hosts:
            return PlainTextResponse(f"This page answers only at http://{self._hosts[0]}/.", 403)
        only_reads = request.method in ("GET", "HEAD") and origin is None
        if not only_reads and origin != f"http://{host}":
            return PlainTextResponse("This request did not come from the page itself.", 403)
        return None

    def _cookies_for(self, request: Request) -> list[str]:
        leaky = filter(_LEAKY_COOKIE.fullmatch, request.cookies)
        cookies = [f"{name}=; Max-Age=0; Path=/" for name in leaky]
        if self._has_token(request):
            # A script's jar visits no other server, so its cookie serves the plain addresses.
            path = self._root if _is_browser(request) else "/"
            # Lax, not Strict: a link to the page may be on another site. No GET saves.
            flags = f"Max-Age={_COOKIE_SECONDS}; Path={path}; HttpOnly; SameSite=Lax"
            cookies.append(f"{self._cookie}={self._session}; {flags}")
        return cookies

    def _detour(self, request: Request) -> Response | None:
        """Return what to answer in place of the page that was asked for, if anything."""
        root, path = _split(request.scope["path"])
        if path == _RESUME:
            return self._resume(request)
        if request.scope["path"] == _RESUME_SCRIPT:
            return None
        has_token, in_root = self._has_token(request), _same(root, self._root)
        knows_root = _same(_referrer(request)[0], self._root) or (
            has_token and _is_browser(request)
        )
        if knows_root and not in_root:
            query = request.scope["query_string"].decode("latin-1")
            return RedirectResponse(self._root + quote(path) + (query and f"?{query}"))
        if has_token or _same(request.cookies.get(self._cookie), self._session):
            return None
        return _signed_out(request, may_resume=not in_root)

    def _resume(self, request: Request) -> Response:
        """Lead a browser without JavaScript from a plain address to the same page under the root.

        Each page loads this address as an empty style sheet, whose ETag is the root. The
        signed-out page moves on to it, and the browser then offers that ETag from its cache.
        """
        tag = f'"{self._root}"'
        root, page = _referrer(request)
        if _same(root, self._root):
            headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
            return Response(media_type="text/css", headers=headers)
        if page and _same(request.headers.get("if-none-match"), tag):
            return RedirectResponse(self._root + page)
        return _signed_out(request, may_resume=False)

    def _has_token(self, request: Request) -> bool:
        return _same(request.query_params.get("token"), self._token)


def _signed_out(request: Request, *, may_resume: bool) -> Response:
    if request.method == "GET" and _wants_page(request):
        page = render("web/signed_out.html.j2", advice=_ADVICE, may_resume=may_resume)
        return HTMLResponse(page, 401)
    return PlainTextResponse(f"This browser is not signed in. {_ADVICE}", 401)


def _is_browser(request: Request) -> bool:
    """Any one sign is enough, since a browser that was taken for a script would leak its cookie."""
    agent = request.headers.get("user-agent", "")
    return "sec-fetch-dest" in request.headers or "Mozilla/" in agent or _wants_page(request)


def _wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _referrer(request: Request) -> tuple[str, str]:
    """Return the root and the rest of the address that led here. Both are "" for another site."""
    origin, referrer = f"http://{request.headers['host']}", request.headers.get("referer", "")
    return _split(referrer.removeprefix(origin) if referrer.startswith(f"{origin}/") else "")


def _split(path: str) -> tuple[str, str]:
    """Part a path's root, which may be missing or out of date, from the rest."""
    rest = _ROOT.sub("", path, count=1)
    return path[: len(path) - len(rest)], rest


def _same(offered: str | None, secret: str) -> bool:
    return secrets.compare_digest((offered or "").encode(), secret.encode())
