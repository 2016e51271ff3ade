"""All the network work for one link, so that reading it can be done again offline."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from urllib.parse import urlencode

from brainmail.fetch.download import Downloader, check_openable
from brainmail.fetch.extract import ARCHIVED, LINKED, NEXT_PAGE
from brainmail.fetch.failures import HostPaused, bad_address, if_possible
from brainmail.fetch.paging import following_pages
from brainmail.fetch.sites.table import site_at
from brainmail.media.markup import parse, shown_text
from brainmail.media.values import ReadError, Resource
from brainmail.media.walls import led_to_index, seems_dead
from brainmail.text.urls import clean_url, site_of, web_address

_STUB_CHARACTERS = 1500
_PUBLISHER = re.compile(rb"""redirectToUrl(?:AfterTimeout)?\(["'](http[^"']{1,2000})""")

_WAYBACK = "https://web.archive.org"


def retrieve(
    downloader: Downloader, url: str, saved_at: datetime, *, wayback: bool, opening: bool = False
) -> list[Resource]:
    """Fetch what is needed to read `url`, each with its role, or raise ReadError or HostPaused.

    `opening` is the user's word that it may be opened even if that could act or use it up.
    """
    return _Retrieval(downloader, saved_at, wayback and not opening, opening).of(url)


@dataclass(frozen=True)
class _Retrieval:
    downloader: Downloader
    saved_at: datetime
    wayback: bool
    opening: bool
    follows_links: bool = True

    def of(self, url: str) -> list[Resource]:
        if not web_address("", url):
            raise bad_address()
        try:
            responses = self._from_site(url) or self._from_web(url)
        except ReadError as error:
            if error.dead and (copy := self._from_archive(url)):
                return copy
            raise
        if self.wayback and not responses[0].role and _is_dead_end(url, responses[0]):
            return self._from_archive(url) or responses
        return responses

    def _from_site(self, url: str) -> list[Resource]:
        """Return the answers of a known site's service, or nothing if the page must do."""
        if not (site := site_at(url)):
            return []
        try:
            answers = site.ask(self.downloader, url)
        except (ReadError, HostPaused) as error:
            if site.needs_service and _is_last_word(error):
                raise
            return []
        own = [replace(each, role=f"{site.name}/{name}") for name, each in answers.items()]
        link = site.linked(answers) if self.follows_links else None
        return own + ((link and if_possible(self._linked, clean_url(link), url)) or [])

    def _linked(self, link: str, url: str) -> list[Resource]:
        """Fetch the article under discussion, as warily as if `url` had redirected to it."""
        check_openable(link, url, opening=self.opening)
        responses = replace(self, follows_links=False).of(link)
        return [replace(each, role=LINKED + each.role) for each in responses]

    def _from_web(self, url: str) -> list[Resource]:
        def led_to_site(end: str) -> list[Resource]:
            return [] if site_at(url) else self._from_site(end)

        try:
            response = self._past_stub(self.downloader.get(url, opening=self.opening), url)
        except ReadError as error:
            # A short link may lead to a site that refuses its page, and yet has a service.
            if error.status and (answers := led_to_site(error.at)):
                return answers
            raise
        if answers := led_to_site(response.url):
            return answers
        following = following_pages(self.downloader, response)
        return [response, *(replace(each, role=NEXT_PAGE) for each in following)]

    def _past_stub(self, response: Resource, url: str) -> Resource:
        if publisher := _publisher_of(response):
            check_openable(publisher, url, opening=self.opening)
            return self.downloader.get(publisher, opening=self.opening)
        if site_of(response.url) == "apple.news":
            raise ReadError("paywall", "The story can be read only in the Apple News app.")
        return response

    def _from_archive(self, url: str) -> list[Resource]:
        copy = _archived(self.downloader, url, self.saved_at) if self.wayback else None
        return [replace(copy, role=ARCHIVED)] if copy else []


def _is_last_word(error: ReadError | HostPaused) -> bool:
    """Whether a service's failure is one that may pass, or says that the thing is gone."""
    return isinstance(error, HostPaused) or error.passing or error.status in {404, 410}


def _publisher_of(response: Resource) -> str | None:
    """Return where an Apple News stub sends browsers. It is a stub if it says little else."""
    match = _PUBLISHER.search(response.body)
    if not match or len(shown_text(parse(response.body, response.content_type))) > _STUB_CHARACTERS:
        return None
    return web_address(response.url, match[1].decode(errors="replace").replace("\\/", "/"))


def _is_dead_end(url: str, response: Resource) -> bool:
    if "html" not in response.content_type.lower():
        return False
    tree = parse(response.body, response.content_type)
    title = tree.findtext(".//title") or ""
    return led_to_index(url, response.url, title, tree) or seems_dead(tree)


def _archived(downloader: Downloader, url: str, saved_at: datetime) -> Resource | None:
    """Return the Wayback Machine's copy nearest the day of saving, or None if there is none.

    It is found in the CDX index, since the availability API misses pages that are there.
    """
    url = url.partition("#")[0]
    query = {
        "url": url,
        "matchType": "exact",
        "filter": "statuscode:200",
        "sort": "closest",
        "closest": f"{saved_at.astimezone(UTC):%Y%m%d%H%M%S}",
        "fl": "timestamp",
        "limit": 1,
    }
    try:
        stamp = downloader.ask(f"{_WAYBACK}/cdx/search/cdx?{urlencode(query)}").body.strip()
        # "id_" asks for the page as it was, without the archive's toolbar and rewritten links.
        return (
            downloader.get(f"{_WAYBACK}/web/{int(stamp[:14])}id_/{url}")
            if stamp.isdigit()
            else None
        )
    except ReadError as error:
        if not error.passing:
            return None
        raise ReadError(
            error.reason,
            f"The link seems dead, and the Wayback Machine did not answer. {error}",
            passing=True,
            retry_after=error.retry_after,
            unanswered=error.unanswered,
        ) from error
