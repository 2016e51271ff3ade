"""The guarded client that fetches every URL: redirects and error statuses."""

import re
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

import httpx

from brainmail.config import Fetch
from brainmail.fetch.connection import Connector, HttpAnswer
from brainmail.fetch.failures import PORTAL, bad_address, unopened
from brainmail.fetch.politeness import Politeness, host_of, missing_contact, user_agent
from brainmail.media.markup import meta, parse, shown_text
from brainmail.media.values import ReadError, Resource
from brainmail.media.walls import is_bot_check
from brainmail.privacy.unopened import SIGN_IN, why_unopened
from brainmail.text.url_shapes import is_sign_in_form
from brainmail.text.urls import web_address

MAX_REDIRECTS = 15

# What each kind of request accepts.
_DOCUMENTS = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"
_DATA = "application/json,*/*;q=0.8"
_PICTURES = "image/webp,image/*;q=0.9"

_STUB_BYTES = 64 * 1024
_STUB_CHARACTERS = 400
_LONGEST_WAIT_SECONDS = 10
_HAS_REFRESH = re.compile(rb"""http-equiv\s{0,9}=\s{0,9}["']?refresh""", re.IGNORECASE)
_REFRESH = re.compile(r"\s*+(\d{1,9})[\d.]*+[\s;,]++(?:url\s*+=)?(.+)", re.IGNORECASE)

LONGEST_PAUSE_SECONDS = 24 * 3600

_MEANINGS = {
    401: ("sign-in wall", "The page is only for those who sign in"),
    402: ("paywall", "The page is behind a paywall"),
    403: ("forbidden", "The site refused to show the page"),
    404: ("not found", "The page was not found"),
    408: ("timed out", "The site gave up on the request"),
    410: ("not found", "The page has been removed"),
    429: ("rate limited", "The site asked for fewer requests"),
    451: ("forbidden", "The page is withheld for legal reasons"),
}


def check_openable(url: str, saved: str, *, opening: bool) -> None:
    """Refuse an address, met on the way from `saved`, that no request may go to."""
    why = why_unopened(url)
    redirected = url != saved
    if redirected and why == SIGN_IN and is_sign_in_form(url) and not is_sign_in_form(saved):
        raise ReadError("sign-in wall", "The link leads on to a sign-in page.")
    if why and not opening:
        raise unopened(why, redirected=redirected)


class Downloader:
    """Fetches URLs for any number of threads. A failure is a ReadError or HostPaused."""

    def __init__(self, settings: Fetch) -> None:
        self._seconds = settings.timeout_seconds
        self._contact = settings.contact
        self._politeness = Politeness(settings.per_host, settings.host_delay_seconds)
        self._connector = Connector(settings)

    def get(self, url: str, *, opening: bool = False) -> Resource:
        """Fetch a page or file of a type that is read, following redirects.

        Only with `opening` does a request go to a link that could act or be used up.
        """
        return self._follow(url, _DOCUMENTS, opening=opening)

    def ask(self, url: str, payload: object = None) -> Resource:
        """Call a service's API, whatever type it answers in. A payload is posted as JSON."""
        return self._follow(url, _DATA, payload)

    def picture(self, url: str) -> Resource:
        """Fetch a picture. Asked for HTML first, some hosts answer with a page around it."""
        return self._follow(url, _PICTURES)

    def busy_hosts(self) -> set[str]:
        """Return the hosts at which a request would now have to wait its turn."""
        return self._politeness.busy_hosts()

    def close(self) -> None:
        """End the requests that are running or waiting, and refuse new ones."""
        self._politeness.close()
        self._connector.close()

    def _follow(
        self, url: str, accept: str, payload: object = None, *, opening: bool = False
    ) -> Resource:
        start, moved, document = url, True, accept == _DOCUMENTS
        cookies = httpx.Cookies()
        times_asked: Counter[str] = Counter()
        seconds = self._seconds
        # A site may send a visitor back to an address once it has set a cookie, so that is no loop.
        while times_asked.total() <= MAX_REDIRECTS and times_asked[url] < 3:
            times_asked[url] += 1
            try:
                check_openable(url, start, opening=opening)
                headers = {"User-Agent": user_agent(url, self._contact), "Accept": accept}
                request = _request(url, payload, cookies, headers)
                with self._politeness.place_at(host_of(url)):
                    started = time.monotonic()
                    answer = self._connector.send(request, seconds, document=document)
                    seconds = max(seconds - (time.monotonic() - started), 0.001)
                    self._check(url, answer)
            except ReadError as error:
                error.at = url
                raise
            target = _redirect_target(url, answer)
            if target is None:
                content_type = answer.headers.get("content-type", "")
                return Resource(
                    url, answer.status, content_type, answer.body, moved and url != start
                )
            cookies.extract_cookies(httpx.Response(200, headers=answer.headers, request=request))
            url, payload, moved = target, None, moved and answer.status in {301, 308}
        raise ReadError("redirect loop", "The link redirects in a loop, or too many times.")

    def _check(self, url: str, answer: HttpAnswer) -> None:
        redirect = 300 <= answer.status < 400 and "location" in answer.headers
        if redirect or (200 <= answer.status < 300 and "x-amzn-waf-action" not in answer.headers):
            return
        error = missing_contact(url, answer.status, self._contact) or status_error(
            answer.status, answer.headers, answer.body
        )
        error.status = answer.status
        if error.retry_after:
            self._politeness.pause(host_of(url), error.retry_after)
        raise error


def _request(
    url: str, payload: object, cookies: httpx.Cookies, headers: dict[str, str]
) -> httpx.Request:
    method = "GET" if payload is None else "POST"
    headers = headers | {"Accept-Encoding": "gzip"}
    if web_address("", url):
        with suppress(httpx.InvalidURL, ValueError):
            return httpx.Request(method, url, headers=headers, cookies=cookies, json=payload)
    raise bad_address()


def _redirect_target(url: str, answer: HttpAnswer) -> str | None:
    """Return the target of an HTTP redirect, or of a page that is nothing but a meta refresh."""
    if answer.status < 300:
        return _refresh_target(url, answer)
    if target := web_address(url, answer.headers["location"]):
        return target
    message = f"The link redirects (HTTP {answer.status}) to something that is not a web address."
    raise ReadError("bad address", message)


def _refresh_target(url: str, answer: HttpAnswer) -> str | None:
    content_type = answer.headers.get("content-type", "text/html")
    if "html" not in content_type.lower() or len(answer.body) > _STUB_BYTES:
        return None
    if not _HAS_REFRESH.search(answer.body):
        return None
    tree = parse(answer.body, content_type)
    match = _REFRESH.match(meta(tree).get("refresh", ""))
    # Real articles also refresh: to reload themselves, or to turn away readers without scripts.
    if (
        not match
        or int(match[1]) > _LONGEST_WAIT_SECONDS
        or len(shown_text(tree)) > _STUB_CHARACTERS
    ):
        return None
    target = web_address(url, match[2].strip("'\" "))
    return None if target == url else target


def status_error(status: int, headers: Mapping[str, str], body: bytes) -> ReadError:
    """Explain a response that is neither a page nor a redirect."""
    if status == 511:
        message = "The network that this machine is on asks for a sign-in (HTTP 511)."
        return ReadError(PORTAL, message, passing=True, unanswered=True)
    retry_after = _seconds(headers.get("retry-after", "")) if status in {429, 503} else None
    if retry_after is None and _is_challenge(status, headers, body):
        message = f"The site answered with a bot check (HTTP {status}); open it in a browser."
        return ReadError("bot check", message)
    broken = 500 <= status < 600
    usual = ("server error", "The site had a fault") if broken else ("refused", "The site refused")
    reason, sentence = _MEANINGS.get(status, usual)
    return ReadError(
        reason,
        f"{sentence} (HTTP {status}).",
        passing=broken or status in {408, 425, 429},
        retry_after=retry_after,
        # 520 to 530 are a CDN's ways of saying that the site behind it is no longer there.
        dead=status in {404, 410, 451} or 520 <= status <= 530,
    )


def _is_challenge(status: int, headers: Mapping[str, str], body: bytes) -> bool:
    if headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in headers:
        return True
    suspect = status in {401, 403, 405, 429, 503}
    return suspect and is_bot_check(parse(body, headers.get("content-type", "")))


def _seconds(retry_after: str) -> float | None:
    """Read Retry-After, which is a number of seconds or a date."""
    try:
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - time.time() if date else int(retry_after)
    except (ValueError, OverflowError):
        return None
    return float(min(max(seconds, 0), LONGEST_PAUSE_SECONDS))
