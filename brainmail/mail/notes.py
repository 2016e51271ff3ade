"""Sorting a note's text into links to fetch, an article and the user's own words.

Each word ends up somewhere in the note. A guess only decides where.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from brainmail.mail import links, quotes, remarks
from brainmail.mail.links import MAX_LINKS, MAX_URL_LENGTH, FoundLink
from brainmail.mail.signatures import tidied
from brainmail.mail.values import Link, Note
from brainmail.privacy.unopened import is_action_link
from brainmail.text.urls import site_of

ARTICLE_WORDS = 120
_OPENING_WORDS = 25
_PROSE_WORDS = 15  # on a line; fewer are a remark on its link
_MAX_TITLE = 200
_NO_TITLE = re.compile(
    r"(?:click |see |read |view )?(?:here|this|more|link|this link|it|online|article|source)\W*",
    re.I,
)
_LISTED = re.compile(r"\s*(?:[-*•]|\w{1,4}\.) ")


_MOST_WOVEN = 5  # more labelled links than this, within sentences, make a publication
_MOST_IN_SHORT_MAIL = 10
_MOST_IN_SHORT_BULK_MAIL = 2
_MOST_PASTED_IN_BULK_MAIL = 10
_MAX_FOOTER = 1000  # characters, without addresses
_LEAVING = (
    r"unsubscribe|opt[ -]?out|abmelden|abbestellen|d[ée]sabonne|d[ée]sinscri|darse de baja"
    r"|disiscriviti|afmelden|uitschrijven|descadastrar|配信停止|退订|отписаться"
)
_LEAVES = re.compile(_LEAVING, re.I)
_FOOTER_LINE = re.compile(
    rf"(?:^[^\w\n]*(?:(?:click here )?to )?|[|·•] ?)(?:{_LEAVING})"
    rf"|(?:{_LEAVING}) (?:here|from (?:this|these)|at any)"
    r"|you(?:'re|’re| are| have)? receiv(?:ed|ing) this (?:(?:e-?)?mail|message|newsletter|because)"
    r"|^[^\w\n]*(?:to stop receiving|(?:if you )?(?:no longer|don['’]t) (?:wish|want) to receive)"
    r"|(?:manage|update) (?:your )?(?:e-?mail )?(?:preferences|subscription)",
    re.I | re.M,
)
_BOILERPLATE = re.compile(
    r"view (?:\w+ ){0,3}(?:browser|online|on the web)|web version"
    r"|privacy policy|(?:sign|log) ?in\b",
    re.I,
)
_TRACKING = re.compile(
    r"://(?:clicks?|track|tracking|trk|links?|email|url\d+)\.[^/]+\.[^/]+/|list-manage\.com/"
    r"|/(?:ls/click|wf/click|track/click|redirect/[\w.-]{20})",
    re.I,
)


@dataclass(frozen=True)
class NoteText:
    """What a note is made of, without signatures, and with anchors as `links` writes them."""

    own: str
    subject: str = ""
    forwarded: str = ""  # someone else's mail
    aside: str = ""
    is_html: bool = False  # so its labelled links may have been copied with their text


def compose(note_id: str, saved_at: datetime, text: NoteText) -> Note:
    own, forwarded = text.own, text.forwarded
    if not (in_own := links.found_in(own)):
        own = links.with_bare_addresses(own)
        in_own = links.found_in(own)
    subject = _without_broken_links(text.subject, in_own)
    in_subject = links.found_in(subject)
    body = links.spelled_out(joined([own, forwarded]))
    if _is_bare_forward(text, in_own):
        own, forwarded, in_own = _opening(own), own, []
    in_forwarded = links.found_in(forwarded)
    is_article = is_long(forwarded)
    theirs = _worth_saving(forwarded, in_forwarded, is_article=is_article) if forwarded else []
    is_woven = text.is_html and _is_woven(own, in_own)
    mine = [link for link in in_own if link.is_bare] if is_woven else in_own
    found = links.distinct(mine + in_subject + theirs)

    topic = remarks.without_links(subject, in_subject) if in_subject else subject
    topic = quotes.without_prefixes(topic)
    topic = topic.strip(" -–—|:") if in_subject else topic
    if quotes.is_empty_subject(topic) and (body or found):
        topic = ""
    words = _sorted(own, in_own, found, has_subject=bool(topic), is_woven=is_woven)
    saved = [
        _link(link, words, has_subject=bool(topic), is_among_others=len(found) > 1)
        for link in found
    ]

    # A short mail beside links is no article, and nor is what may be a copy of a page.
    is_article = is_article or not found
    article = remarks.without_links(forwarded, in_forwarded) if is_article else ""
    if not article and is_long(own):
        if len(found) == 1:
            is_cited = bool(mine) and remarks.is_in_sentence(own, mine[0])
            saved = [replace(saved[0], pasted=not is_cited)]
        elif is_woven or not found:
            article = words.words
    aside = [
        text.aside,
        "" if is_article else forwarded,
        _unsaved(in_own + (in_forwarded if is_article else []), found),
        "\n".join(map(_as_line, saved[MAX_LINKS:])),
    ]
    return Note(
        note_id,
        saved_at,
        body,
        subject=topic,
        words=words.words,
        links=tuple(saved[:MAX_LINKS]),
        links_left_out=len(saved[MAX_LINKS:]),
        article=article,
        aside=links.spelled_out(joined(aside)),
        notices=_notices(len(saved), own, forwarded),
    )


def joined(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, (tidied(text) for text in texts if text)))


def is_published(text: NoteText) -> bool:
    """Tell whether what stands in the place of the user's own text is a mailed article."""
    found = links.found_in(text.own)
    return _is_bare_forward(text, found) or (text.is_html and _is_woven(text.own, found))


def is_long(text: str) -> bool:
    return remarks.has_words(text, ARTICLE_WORDS)


def _is_bare_forward(text: NoteText, found: list[FoundLink]) -> bool:
    """Tell a newsletter that only the subject shows to be forwarded."""
    is_forward = quotes.is_forward_subject(text.subject) and not text.forwarded
    return is_forward and is_long(text.own) and _is_bulk_mail(text.own, found)


def _is_woven(text: str, found: list[FoundLink]) -> bool:
    """Articles weave many links into sentences; people paste addresses, or list one a line."""
    labelled = (link for link in found if not link.is_bare)
    woven = sum(_is_within_prose(text, link) for link in labelled)
    return woven > _MOST_WOVEN and is_long(text)


def _is_within_prose(text: str, link: FoundLink) -> bool:
    before, after = links.beside(text, link)
    is_listed = _LISTED.match(before) or not any(map(str.isalpha, before))
    return not is_listed and remarks.has_words(f"{before} {after}", _PROSE_WORDS)


def _opening(text: str) -> str:
    """Return the first paragraph, if it is short enough to be a remark on the rest."""
    opening = text.partition("\n\n")[0]
    return "" if remarks.has_words(opening, _OPENING_WORDS + 1) or "://" in opening else opening


def _without_broken_links(subject: str, in_body: list[FoundLink]) -> str:
    """Mend a link that a client copied from the body to the subject, and wrapped or cut."""
    for link in links.found_in(subject)[-1:]:
        rest = subject[link.start :]
        start = rest.replace(" ", "").rstrip(".…")
        is_cut = rest.endswith(("...", "…"))
        for whole in (other.written for other in in_body):
            is_same = whole.rstrip(".") == start or (is_cut and whole.startswith(start))
            if whole != link.written and is_same:
                return subject[: link.start] + links.anchor("", whole)
    return subject


def _sorted(
    own: str, in_own: list[FoundLink], saved: list[FoundLink], *, has_subject: bool, is_woven: bool
) -> remarks.Sorted:
    if not is_woven and len({link.page for link in in_own}) > 1:
        return remarks.sorted_out(own, in_own)
    words = remarks.Sorted(remarks.without_links(own, in_own))
    if in_own and not is_woven and not (has_subject and len(saved) == 1):
        title = remarks.title_of_only_link(own, in_own[0])
        if _is_title(title) and not in_own[0].label:
            words.titles[in_own[0].page] = title
    return words


def _link(
    link: FoundLink, words: remarks.Sorted, *, has_subject: bool, is_among_others: bool
) -> Link:
    """Title a link, unless it is the only one and has a subject, and no preview names its page."""
    above = words.titles.get(link.page, "")
    title = (link.label or above) if is_among_others or link.is_card or not has_subject else ""
    title = title if _is_title(title) else ""
    # The line above may be "for Mum". It stays a remark, which is not shown if it is the title.
    said = [above if is_among_others else "", *words.remarks.get(link.page, ())]
    remark = "\n".join(each for each in dict.fromkeys(said) if each and each != link.label)
    return Link(link.written, link.url, title, remark)


def _is_title(text: str) -> bool:
    return len(text) <= _MAX_TITLE and not (_NO_TITLE.fullmatch(text) or links.is_address(text))


def _unsaved(found: list[FoundLink], saved: list[FoundLink]) -> str:
    """List the links that became no item, and the previews that gave no title."""
    if found == saved and not any(link.is_card for link in found):
        return ""
    pages = {link.page for link in saved}
    titles = {"", *(link.label for link in saved if _is_title(link.label))}
    others = (
        link
        for link in found
        if link.page not in pages or (link.is_card and link.label not in titles)
    )
    return "\n".join(dict.fromkeys(links.anchor(link.label, link.written) for link in others))


def _as_line(link: Link) -> str:
    return " ".join(filter(None, [link.title, link.written, link.remark]))


def _notices(link_count: int, *texts: str) -> tuple[str, ...]:
    notices = []
    if link_count > MAX_LINKS:
        notices.append(
            f"Only the first {MAX_LINKS:,} links were saved as items. "
            f"The other {link_count - MAX_LINKS:,} are set aside with the note."
        )
    if any(map(links.has_overlong_address, texts)):
        notices.append(
            f"An address of over {MAX_URL_LENGTH:,} characters was kept as text, and not opened."
        )
    return tuple(notices)


def _worth_saving(text: str, found: list[FoundLink], *, is_article: bool) -> list[FoundLink]:
    """Return the links to save. A long mail or a newsletter gives only its bare addresses."""
    is_bulk = _is_bulk_mail(text, found)
    if is_bulk:
        found = _without_boilerplate(text, found)
    most = _MOST_IN_SHORT_BULK_MAIL if is_bulk else _MOST_IN_SHORT_MAIL
    if not is_article and len(links.distinct(found)) <= most:
        return found
    bare = [link for link in found if link.is_bare and not _TRACKING.search(link.url)]
    if is_bulk:
        return _pasted_in_bulk_mail(text, bare)
    # A plain-text version writes each woven link in brackets after its label.
    pasted = [link for link in bare if not _is_bracketed(text, link, "<[")]
    return pasted if len(bare) - len(pasted) > _MOST_WOVEN else bare


def _is_bulk_mail(text: str, found: list[FoundLink]) -> bool:
    return any(map(_leaves, found)) or bool(found and _FOOTER_LINE.search(text[-8 * _MAX_FOOTER :]))


def is_footer_line(text: str) -> bool:
    """Tell whether a paragraph says why a bulk mail came, or how to stop it."""
    is_brief = not remarks.has_words(text, _PROSE_WORDS)
    return bool(_FOOTER_LINE.search(text) or (is_brief and _LEAVES.search(text)))


def _leaves(link: FoundLink) -> bool:
    is_in_address = _LEAVES.search(link.url) and is_action_link(link.url)
    return bool(is_in_address or _LEAVES.match(link.label))


def _without_boilerplate(text: str, found: list[FoundLink]) -> list[FoundLink]:
    """Leave out a bulk mail's footer, and its links that unsubscribe, sign in or show it online."""
    footer = _start_of_footer(text, found)
    return [
        link
        for link in found
        if link.start < footer
        and not _leaves(link)
        and not _BOILERPLATE.search(f"{_words_before(text, link)} {link.label}")
        and not (link.label and is_action_link(link.url))
    ]


def _start_of_footer(text: str, found: list[FoundLink]) -> int:
    """Return the first line that speaks of unsubscribing and has only small print below it."""
    marks = [link.start for link in found if _leaves(link)]
    marks += [match.start() for match in _FOOTER_LINE.finditer(text)]
    start = len(text)
    for mark in sorted(marks, reverse=True)[:10]:
        below, above = len(links.prose(text[mark:])), len(links.prose(text[:mark]).strip())
        if below <= _MAX_FOOTER and (above or mark > found[0].start):
            start = text.rfind("\n", 0, mark) + 1
    return start


def _pasted_in_bulk_mail(text: str, bare: list[FoundLink]) -> list[FoundLink]:
    """A mailing list has a footer too. Its few links are people's; a newsletter's are its own."""
    own_sites = {_domain(link) for link in links.found_in(text) if _leaves(link)}
    pasted = [
        link
        for link in bare
        if not (
            _is_bracketed(text, link, "<[(") or re.search(r"\[\d+\]", _words_before(text, link))
        )
        and not (_domain(link) in own_sites or link.is_site_root or "utm_" in link.written)
    ]
    return pasted if len(links.distinct(pasted)) <= _MOST_PASTED_IN_BULK_MAIL else []


def _words_before(text: str, link: FoundLink) -> str:
    """Return the end of what precedes a link on its line, or of the line above if nothing does."""
    return links.prose(text[max(0, link.start - 40) : link.start].rstrip().rpartition("\n")[2])


def _is_bracketed(text: str, link: FoundLink, brackets: str) -> bool:
    before = text[max(0, link.start - 2) : link.start]
    is_bracketed = before == "( " or before.rstrip().endswith(tuple(brackets))
    label = text[max(0, link.start - 20) : link.start].rstrip("<[( \n").rpartition("\n")[2]
    return is_bracketed and any(map(str.isalnum, label)) and not label.endswith(">")


def _domain(link: FoundLink) -> tuple[str, ...]:
    return tuple(site_of(link.url).split(".")[-2:])
