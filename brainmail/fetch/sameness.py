"""What it means when two links give the same text: one article, or a page that stands in for both.

A hotel's sign-in page or a "not in your country" page can be in any language and any wording. What
gives it away is that it answers for addresses which have nothing to do with it or with each other.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from brainmail.fetch.failures import BAD_CERTIFICATE, PRIVATE_ADDRESS
from brainmail.hashing import stable_id
from brainmail.media.values import ReadError
from brainmail.text.url_shapes import (
    authority_of,
    is_home_page,
    is_index_address,
    is_local_host,
    is_obstacle_address,
    is_portal_address,
    is_short_link,
    same_site,
    selecting_fragment,
    selectors,
    slug_words,
    speaks_of,
    url_key,
)
from brainmail.text.urls import query_pairs, site_of, split_url

_SUBSTANTIAL_LINE = 60  # characters
_SHORT_TEXT = 900  # bytes, which weigh Japanese and European prose about alike
_LONGEST_STAND_IN = 20_000  # characters
_LONGEST_ECHOING = 6_000
# What a page says back to each visitor: an address, an IP or MAC address, a time, a session's id.
_ECHO = re.compile(r"://|\d(?::\d\d|\.\d+\.\d|\d{4}|[a-z]+\d[\da-z]{3}|\w?(?::\w\w){2})", re.I)
_ASCII_WORD = re.compile(r"[!-~]+")  # not \S, which in Japanese would take a whole line
_HOTSPOT = re.compile(r"\b(?:wi-?fi|wlan|hotspot)\b", re.I)
# A network's own page opens with both what it offers and what it asks, or whom.
_OFFER = re.compile(r"\b(?:wi-?fi|wlan|hotspot|internet|online|network|connect)", re.I)
_DEMAND = re.compile(
    r"\b(?:guests?|room number|voucher|access code|(?:sign|log)[- ]?(?:in|on)|accept)\b", re.I
)
_OPENING = 600  # characters
_REFERRER = re.compile(r"ref(?:err?er)?|source|src|via|from|share|campaign", re.I)
_FEWEST_SIGNS = 2


class Witness(NamedTuple):
    """What one link says about a text that others gave too."""

    subject: str  # the same for related addresses, and "" if this one is no reason for doubt
    site: str
    words: int = 0  # how many its address has, which the text does not bear out
    for_doubt: int = 0  # other signs
    against_doubt: int = 0
    in_place: bool = False  # with no redirect


@dataclass(frozen=True)
class Landing:
    """A saved link, where it ended, and what was read there."""

    saved: str
    addresses: tuple[str, ...]  # where it ended, then any others that the page claims
    title: str
    text: str
    moved: bool = False  # every redirect was a permanent one

    @property
    def final(self) -> str:
        return self.addresses[0] if self.addresses else self.saved

    @cached_property
    def redirected(self) -> bool:
        return _place(self.saved) != _place(self.final)

    @cached_property
    def is_named(self) -> bool:
        """Whether the saved address speaks of this very page."""
        is_titled = speaks_of(self.saved, self.title)
        if is_titled or self.offers_network:  # whose small print has words to fit any address
            return is_titled
        return speaks_of(self.saved, self.title, self._unechoed)

    @cached_property
    def answer(self) -> str:
        """A key that links share if they were given the same page in the same way."""
        if len(self.text) > _LONGEST_STAND_IN:
            return ""
        way = "redirected" if self.redirected else "in place"
        return f"{way} {stable_id(self.title, _core(self._unechoed))}"

    @property
    def is_plain_http(self) -> bool:
        return is_plain_http(self.saved)

    @property
    def may_be_portal(self) -> bool:
        """Whether the network could have given this answer, which over https it cannot."""
        is_doubtful = not self.redirected or is_portal_address(self.final)
        return self.is_portal or self.offers_network or (self.is_plain_http and is_doubtful)

    @property
    def is_portal(self) -> bool:
        """Whether it shows itself to be a network's sign-in page, with no second link to tell."""
        if not self.is_plain_http or not self._is_short or self.is_named:
            return False
        if self.redirected and self._is_pointer:
            return False
        is_elsewhere = not same_site(self.saved, self.final)
        says_so = is_elsewhere and is_portal_address(self.final)
        is_hotspot = bool(_HOTSPOT.search(self.title))
        is_label = len(self.title.split()) < 3  # "Airport WiFi", where a post has "My wifi woes"
        # An address with words of its own says what should have come, and this is not it.
        is_misplaced = self.offers_network and (is_hotspot or self._own_words)
        return says_so or is_misplaced or (is_hotspot and is_label)

    def keys(self) -> set[str]:
        """Return keys that another link's landing shares only if it is the same content."""
        fragment = selecting_fragment(self.saved) or selecting_fragment(self.final)
        is_named = self.is_named or speaks_of(self.final, self.title, self._unechoed)
        # A short text that no address speaks of may be a template's, and prove nothing.
        is_telling = is_named or not self._is_short
        claimed = (self.final, *self.addresses[1:]) if is_telling else (self.final,)
        places = {_place(url) + _choice(url, is_telling) for url in claimed}
        if is_named and not is_home_page(self.final):  # a mirror keeps the path
            places.add(_place(self.final).partition("/")[2] + _choice(self.final, is_telling))
        text = stable_id(self.title, _core(self.text))
        keys = {f"{text} {place}#{fragment}" for place in places}
        if self.is_named or not self._own_words:
            # An article is edited over time, and is still the one at its address.
            keys.add(url_key(self.final).partition("#")[0] + (fragment and f"#{fragment}"))
        return keys

    def could_be(self, url: str) -> bool:
        """Whether another address that the page claims is, for all one can tell, its own."""
        if selecting_fragment(url) != selecting_fragment(self.saved):
            return False
        is_opaque = len(slug_words(url)) < 2
        return _place(url) == _place(self.final) or is_opaque or speaks_of(url, self.title)

    def witness(self) -> Witness:
        site = authority_of(self.saved)
        is_obstacle = self._is_obstacle
        if self.is_named:
            return Witness("", site, against_doubt=1)
        if self.redirected and not is_obstacle and self._is_pointer:
            # Short links are meant to end in one place, so only their number can tell.
            is_meant = not self.is_plain_http or self._signs_of_article()
            return Witness("" if is_meant else _place(self.saved), site)
        words = slug_words(self.saved)
        subject = _place(self.saved)
        if self._own_words:  # a mirror has the same words on another site
            subject = " ".join([*words, *re.findall(r"\d+", subject.rpartition("/")[2])])
        return Witness(
            subject + _choice(self.saved, is_telling=True),
            site,
            words=len(words),
            for_doubt=self._is_short * (1 if self.redirected else 2) + 2 * is_obstacle,
            against_doubt=0 if is_obstacle else self._signs_of_article(),
            in_place=not self.redirected,
        )

    def _signs_of_article(self) -> int:
        if self.redirected:
            return self.moved + speaks_of(self.final, self.title)
        has_own_address = any(not is_index_address(url) for url in self.addresses[1:])
        return 2 if has_own_address else int(not self._is_short)

    def stands_alone(self) -> bool:
        """Whether this link has its article, even if others were wrongly sent to the same."""
        is_meant = self.redirected and self._is_pointer and speaks_of(self.final, self.title)
        return self.is_named or (is_meant and not self._is_short and not self._is_obstacle)

    @property
    def _is_obstacle(self) -> bool:
        # An article's address may well have such a word, among others.
        if self.redirected and not self._is_short and slug_words(self.final)[2:]:
            return False
        is_turned_away = self.redirected and is_obstacle_address(self.final)
        return is_turned_away or self.offers_network

    @cached_property
    def offers_network(self) -> bool:
        """Whether it opens as a network's sign-in page does. So may an article about one."""
        opening = f"{self.title}\n{self.text[:_OPENING]}"
        return self.is_plain_http and bool(_OFFER.search(opening) and _DEMAND.search(opening))

    @property
    def _own_words(self) -> bool:
        return len(slug_words(self.saved)) > 1

    @property
    def _is_pointer(self) -> bool:
        """Whether the saved address does no more than lead somewhere, as a short link does."""
        is_forwarded = not self.is_plain_http and not same_site(self.saved, self.final)
        return is_short_link(self.saved) or (is_forwarded and not self._own_words)

    @property
    def _is_short(self) -> bool:
        return len(self.text[:_SHORT_TEXT].encode(errors="replace")) < _SHORT_TEXT

    @cached_property
    def _unechoed(self) -> str:
        start = self.text[:_LONGEST_STAND_IN]
        return without_echo(start, self.saved) if len(start) < _LONGEST_ECHOING else start


class PortalSign(NamedTuple):
    answer: str  # a key that links share if they failed at the same place, or on the same words
    is_enough: bool  # whether it is worth a second look even if no other link shares it


def portal_sign(url: str, error: ReadError) -> PortalSign | None:
    """Return what suggests that a final failure came from this end and not from the site."""
    if error.passing or error.unanswered or error.status in {404, 410}:
        return None
    was_diverted = is_plain_http(url) and error.at and _place(error.at) != _place(url)
    if was_diverted and (not same_site(url, error.at) or is_portal_address(error.at)):
        return PortalSign(stable_id(_place(error.at)), is_enough=True)
    if error.reason == PRIVATE_ADDRESS and not is_local_host(site_of(error.at)):
        # Some portals answer every name with their own address, which the message names.
        return PortalSign(stable_id(str(error)), is_enough=True)
    if error.reason == BAD_CERTIFICATE:  # it has expired, or this machine's clock is wrong
        return PortalSign(stable_id(str(error)), is_enough=True)
    return PortalSign(error.shown, is_enough=False) if error.shown else None


def is_stand_in(witnesses: Sequence[Witness]) -> bool:
    """Whether a text that all these links gave is no article. One sign of that is not enough."""
    doubting = {each.subject: each for each in sorted(witnesses) if each.subject}.values()
    if len(doubting) < 2:
        return False
    unmet_words = min(sorted(each.words for each in doubting)[-2], 2)
    more_sites = min(len({each.site for each in doubting}) - 1, 2)
    signs = unmet_words + more_sites + (len(doubting) > 2) + (len(doubting) > 4)
    # Many old addresses may lead to one article, but it is seldom served at more than two.
    signs += 2 * (sum(each.in_place for each in doubting) > 2)
    signs += max(each.for_doubt for each in doubting)
    return signs - max(each.against_doubt for each in witnesses) >= _FEWEST_SIGNS


def spans_sites(witnesses: Sequence[Witness]) -> bool:
    return len({each.site for each in witnesses if each.subject}) > 1


def is_plain_http(url: str) -> bool:
    return url.lower().startswith("http:")


def without_echo(text: str, url: str) -> str:
    """Return the text without what differs from one visit, or one address, to the next."""
    parts = split_url(url)
    echoes = [
        each
        for each in (parts.hostname, parts.path)
        if each and len(each) > 3 and not each.isalpha()
    ]

    def is_echo(part: str) -> bool:
        return any(echo in part for echo in echoes) or bool(_ECHO.search(part))

    def strip(line: str) -> str:
        return _ASCII_WORD.sub(lambda word: "" if is_echo(word[0]) else word[0], line)

    return "\n".join(strip(line) if is_echo(line) else line for line in text.splitlines())


def _core(text: str) -> str:
    """Return the text without the short lines around it: bylines, counters and dates vary."""
    lines = text.splitlines()
    long = [place for place, line in enumerate(lines) if len(line) >= _SUBSTANTIAL_LINE]
    core = "\n".join(lines[long[0] : long[-1] + 1]) if long else text
    return core if len(core) > 0.8 * len(text) else text


def _place(url: str) -> str:
    return re.split(r"[?#]", url_key(url))[0]


def _choice(url: str, is_telling: bool) -> str:
    """Return the part of the query that may choose the content, even if the text is the same."""
    pairs = query_pairs(url_key(url).partition("#")[0].partition("?")[2])
    kept = selectors(url) if is_telling else pairs
    return "".join(f"&{name}={value}" for name, value in kept if not _REFERRER.fullmatch(name))
