"""Who wrote a post and when, and how it was voted, from the markup around its body."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, pairwise

from lxml import etree
from lxml.html import HtmlElement

from brainmail.media.days import DATES, day_in
from brainmail.text.characters import one_line

_MOST_PARTS = 600  # elements and texts of one post's surroundings
_LONGEST_NAME = 40
_NAME_ATTRIBUTES = (
    "data-author",
    "data-author-username",
    "data-username",
    "data-user-name",
    "author",
)
_PROFILE = re.compile(
    r"(?:^|/)(?:(?:u|users?|members?|memberlist|profiles?|people|authors?)(?:\.\w{3,4})?[/?]|[~@]\w)"
    r"|[?;&](?:action=profile|showuser=|user_?id=)",
    re.I,
)
_AUTHOR = re.compile(r"author|user-?_?name|poster|creator|nick|sender|\b(?:from|fn|user)\b", re.I)
_LEAD_IN = re.compile(r"^(?:(?:(?:posted|written|submitted) )?by\b:?|from:|/?u/|@) ?", re.I)
_SIGNED = re.compile(r"(?:(?:posted|written|submitted) )?by\b", re.I)
_AFTER_NAME = re.compile(r" (?:[<(»·•|]|(?:said|says|wrote|writes|commented|replied|on)\b).*")
_NO_NAME = re.compile(
    r"\d+ |https?:|(?:level \d+|reply|quote|report|share|posted|o(?:n|ff)line|original poster)$",
    re.I,
)
_SOME_TIME = re.compile(r"\d\d?:\d\d|\d\d?[-./]\d\d?[-./]\d\d|\d ?[a-z]+ ago\b")
_AGO = re.compile(r"^\s*(?:[Pp]osted )?(?:about )?\w+ ?[a-z]+ ago\b")
_OF_THE_MEMBER = re.compile(r"join|regist|since|edit|modified", re.I)
_OTHERS = re.compile(r"(?:last|latest)-?_?(?:post|repl|edit)|reactions|liked|^signature$", re.I)
_VOTES = re.compile(r"vote|(?<!reputation-)score", re.I)
_SCORE = re.compile(r"\d+ (?:points?|(?:up)?votes?)(?:$| by| \W)")
_ACCEPTED = re.compile(r"accepted-?_?(?:answer|solution)|best-?_?answer|(?:is-|--)solution", re.I)


class Byline:
    """What stands around one post's body: its `frame`, and any rows that come `before` that."""

    def __init__(
        self, body: HtmlElement | None, frame: HtmlElement, before: Sequence[HtmlElement] = ()
    ) -> None:
        self._body, self._frame, self._before = body, frame, before
        # The nearest come first, since a wider frame may also name the thread's last writer.
        outward = [] if body is None else [body, *body.iterancestors()]
        rings = pairwise(outward[: outward.index(frame) + 1]) if outward else [(None, frame)]
        around = [_outside(ring, inner) for inner, ring in rings]
        around += (_outside(row, None) for row in before)
        parts = list(islice(chain.from_iterable(around), _MOST_PARTS))
        self._around = [each for each in parts if not isinstance(each, str)]
        self._lines = [one_line(each[:200]) for each in parts if isinstance(each, str)]
        self.named_by, self.author = next(self._names(), (None, ""))
        self.is_filled = bool(self.author or self.published)

    def _names(self) -> Iterator[tuple[HtmlElement | None, str]]:
        """Yield the names that the markup declares, the surest first."""
        tests = (
            lambda each: each.get("itemprop") == "author",
            lambda each: each.tag == "a" and is_profile(each.get("href", "")),
            lambda each: _AUTHOR.search(each.get("class", "")) and each is not self._frame,
        )
        for attribute in _NAME_ATTRIBUTES:
            if name := _declared(self._frame.get(attribute, "")):
                yield None, name
        for test in tests:
            for element in filter(test, self._around):
                if name := _name_in(element):
                    yield element, name
        for line, following in pairwise([*self._lines, ""]):
            if _SIGNED.match(line) and (name := _name(line) or _name(following)):
                yield None, name
        # Failing those, a byline may open with a name in bold.
        first = next((each for each in self._around if (each.text or "").strip()), None)
        if first is not None and first.tag in ("b", "strong", "cite") and self._body is not None:
            yield from ((first, name) for name in [_name_in(first)] if name)
        # Or else the first words name the writer if a time goes with them.
        if self.published or any(map(_SOME_TIME.search, self._lines)):
            parts = (_outside(each, self._body) for each in (*self._before, self._frame))
            texts = (each for each in chain.from_iterable(parts) if isinstance(each, str))
            yield from ((None, name) for name in map(_name, islice(texts, 4)) if name)

    @cached_property
    def published(self) -> str:
        stamps = (
            each.get("datetime") or each.get("content", "")
            for each in self._around
            if each.get("itemprop") in ("datePublished", "dateCreated")
            or (each.get("datetime") and not _OF_THE_MEMBER.search(each.get("itemprop", "")))
        )
        written = (
            line
            for label, line in pairwise(["", *self._lines])
            if not _OF_THE_MEMBER.search(f"{label} {line}")
        )
        # "6 years ago" has its day in a tooltip.
        tips = (" ".join(each.values()) for each in self._around if _AGO.search(each.text or ""))
        return next(filter(None, map(day_in, chain(stamps, written, tips))), "")

    @property
    def is_accepted(self) -> bool:
        marks = f"{self._frame.get('class', '')} {self._frame.get('itemprop', '')}"
        return bool(_ACCEPTED.search(marks))

    @property
    def has_score(self) -> bool:
        return any(map(_SCORE.match, self._lines))

    @property
    def votes(self) -> int | None:
        for each in self._around:
            if _VOTES.search(f"{each.get('itemprop', '')} {each.get('class', '')}"):
                count = (each.get("content") or each.text or "").strip()
                if re.fullmatch(r"-?\d{1,7}", count):
                    return int(count)
        return None


def is_profile(link: str) -> bool:
    return bool(_PROFILE.search(link))


def _outside(element: HtmlElement, body: HtmlElement | None) -> Iterator[HtmlElement | str]:
    """Yield the elements and texts within, in order, but for the body and what is quoted."""
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, each in walk:
        if event == "end":
            text = None if each is element else each.tail
        elif each is body or (each is not element and _is_about_others(each)):
            walk.skip_subtree()
            continue
        else:
            yield each
            text = each.text
        if text and not text.isspace():
            yield text


def _is_about_others(element: HtmlElement) -> bool:
    is_aside = element.tag in ("script", "style", "svg", "blockquote")
    is_comment = element.get("itemprop") == "comment"
    return is_aside or is_comment or bool(_OTHERS.search(element.get("class", "")))


def _name_in(element: HtmlElement) -> str:
    for part in element.iterfind(".//*[@itemprop='name']"):
        if name := _declared(part.get("content") or part.text_content()):
            return name
    names = map(_name, (element.get("content", ""), *islice(element.itertext(), 30)))
    return next(filter(None, names), "")


def _declared(text: str) -> str:
    """Return what the markup calls a name, however odd: "404", or "a d a m s"."""
    return _name(text) or (one_line(text) if 1 < len(one_line(text)) <= _LONGEST_NAME else "")


def _name(text: str) -> str:
    """Return the name that the text begins with. One letter is an avatar, not a name."""
    name = _AFTER_NAME.sub("", _LEAD_IN.sub("", one_line(text[:200])))
    for pattern in (*DATES, _SOME_TIME):
        name = pattern.split(name)[0]
    name = name.strip(" ,:-–")
    is_name = 1 < len(name) <= _LONGEST_NAME and name.count(" ") < 4 and not _NO_NAME.match(name)
    return name if is_name and any(map(str.isalpha, name)) else ""
