"""From the responses stored for a link to its article, without the network.

Each response has a role, which tells how to read it:

(none)        the link's own page or file
next-page     a page that may continue it
archived      the Wayback Machine's copy, in its place
SITE/NAME     an answer of a site's service: see `sites/table.py`
linked/ROLE   any of these, for the article that a discussion is about
"""

from collections.abc import Sequence
from dataclasses import replace

from brainmail.fetch.paging import continued, read_pages
from brainmail.fetch.sameness import is_plain_http, without_echo
from brainmail.hashing import stable_id
from brainmail.media.markup import parse, shown_text
from brainmail.media.types import label_in, read
from brainmail.media.values import LONGEST_TITLE, MAX_LINKS, Page, ReadError, Resource, cut_to_limit
from brainmail.privacy.unopened import is_action_link, why_unopened
from brainmail.text.urls import clean_url

# The walls that a network's sign-in page is taken for, when its wording is a known one.
_LIKE_A_PORTAL = {"sign-in wall", "consent wall", "paywall", "script-only page", "no text"}
_WALL_BYTES = 500_000
_DISCUSSION = Page("", "Discussion", markdown="## Discussion", shape="2")

NEXT_PAGE = "next-page"
ARCHIVED = "archived"
LINKED = "linked/"


def extract(url: str, responses: Sequence[Resource]) -> Page:
    """Read what `retrieve` gave for `url`, or raise ReadError. An attached file has no URL."""
    responses = _with_roles(url, responses)
    try:
        page = _read(url, responses)
        if not page.text:
            raise ReadError("no text", "The page has no text to read.")
    except ReadError as error:
        error.at = responses[0].url
        if error.reason in _LIKE_A_PORTAL and is_plain_http(url):
            error.shown = _hash_of_shown(url, responses[0])
        raise
    addresses = tuple(dict.fromkeys(clean_url(address) for address in page.addresses if address))
    links = map(clean_url, list(dict.fromkeys(page.links))[: 2 * MAX_LINKS])
    outbound = (
        link
        for link in dict.fromkeys(links)
        if link.partition("#")[0] not in addresses and not is_action_link(link)
    )
    return replace(
        cut_to_limit(page),
        title=page.title[:LONGEST_TITLE],
        addresses=addresses,
        links=tuple(outbound)[:MAX_LINKS],
    )


def _hash_of_shown(url: str, response: Resource) -> str:
    tree = parse(response.body[:_WALL_BYTES], response.content_type)
    said = without_echo(f"{tree.findtext('.//title') or ''} {shown_text(tree)}", url)
    return stable_id(said if said.strip() else response.body)


def _read(url: str, responses: Sequence[Resource]) -> Page:
    first = responses[0]
    if first.role == ARCHIVED:
        return replace(read(replace(first, url=url)), addresses=(url,), archived=True)
    if first.role:
        return _read_site(responses)
    return read_pages([replace(first, link=url), *responses[1:]])


def _read_site(responses: Sequence[Resource]) -> Page:
    from brainmail.fetch.sites.table import site_named

    site = site_named(responses[0].role.partition("/")[0])
    if site is None:
        raise ReadError(
            "unsupported type", "A newer brainmail fetched this link: upgrade this one."
        )
    answers = _under(f"{site.name}/", responses)
    named = {each.role: each for each in answers}
    page = site.read(named)
    if link := site.linked(named):
        return _after_article(page, clean_url(link), _under(LINKED, responses))
    return page


def _under(prefix: str, responses: Sequence[Resource]) -> list[Resource]:
    chosen = (each for each in responses if each.role.startswith(prefix))
    return [replace(each, role=each.role.removeprefix(prefix)) for each in chosen]


def _after_article(thread: Page, link: str, responses: Sequence[Resource]) -> Page:
    """Return the article that a thread is about, and then the thread; or else the thread alone."""
    why = why_unopened(link)
    notice = f"The article that it links to was not {f'opened: it could {why}' if why else 'read'}."
    try:
        article = _read(link, responses) if responses else None
    except ReadError as error:
        article, notice = None, f"{notice} {error}"
    if not (article and article.text):
        return replace(thread, notices=(*thread.notices, notice))
    # Its addresses stay the thread's, or a save of the article alone would take this one's place.
    return replace(
        continued(article, _DISCUSSION, thread),
        title=article.title or thread.title,
        addresses=thread.addresses,
    )


def _with_roles(url: str, responses: Sequence[Resource]) -> Sequence[Resource]:
    """Give roles to responses that were stored in format 1, where their types and number told."""
    first = responses[0]
    if not url or any(each.role for each in responses):
        return responses
    if label_in(first.content_type) != "application/json":
        roles = ("arxiv/abstract", "arxiv/pdf") if len(responses) > 1 else ("", "")
    elif b'"archived_snapshots"' in first.body:
        return [replace(responses[-1], role=ARCHIVED)]
    else:
        roles = ("youtube/video", "youtube/captions")
    return [replace(each, role=role) for each, role in zip(responses, roles, strict=False)]
