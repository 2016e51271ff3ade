"""Finding links in text.

HTML is turned into text before anything else looks at it. So that a link keeps its label on the
way, it is written between control characters, which scrubbed text cannot otherwise hold.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from brainmail.text.urls import clean_url, site_of

MAX_LINKS = 1000
MAX_URL_LENGTH = 8000

_LABEL, _CARD, _TARGET, _END = "\x01", "\x02", "\x03", "\x04"
_ANCHOR = re.compile("([\x01\x02])([^\x01-\x04]*)\x03([^\x01-\x04]*)\x04")
_NEVER_IN_URL = r'\s\x01-\x05<>"`«»“”„‘‹›…—\u200e\u200f\u202a-\u202e\u2066-\u2069،؛؟۔।։።‚™®'
_CJK_PUNCTUATION = r"\u3001-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff64"
_SYMBOLS = r"\u2022\u2190-\u2bff\U0001f000-\U0001faff"
_LINK = re.compile(
    r"(?=[\x01\x02hw])"  # which rules out most places at once
    rf"(?:{_ANCHOR.pattern}|(?:https?://|(?<![a-z0-9@./-])www\.)"
    rf"[^{_NEVER_IN_URL}{_CJK_PUNCTUATION}{_SYMBOLS}]+)",
    re.I,
)
# Chinese, Japanese and Korean put no space after a link, but may also stand in its path or query.
_CJK = r"\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN_ON = re.compile(rf"(?<=[a-z0-9])[{_CJK}]|(?<=/)(?:を|が(?=[{_CJK}]))", re.I)
# A second link or a smiley, with no space before it.
_NEXT_THING = re.compile(r"[,;|](?=https?://|www\.)|(?<=[a-z0-9])https?://|[:;]-[)(DP]$", re.I)
_NATIVE_PATH = re.compile(rf"[/=#](?:[a-z0-9]{{1,8}}(?<=[A-Z]))?[{_CJK}]|/wiki/")
_CREDENTIALS = re.compile(r"https?://[^/:@?#\[]*:(?!\d+[/,;)])[^/]*@(?=[\w\[])", re.I)
# Names whose own full stop ends an address: Apple_Inc., Washington,_D.C.
_ABBREVIATED = re.compile(r"_(?:Inc|Corp|Co|Ltd|Bros|Jr|Sr|St|Dr|No|(?:[A-Z][a-z]?\.)+[A-Z])$")
_ALONE = re.compile(
    rf"(?im)^([ \t]*)((?:https?://|www\.)[^\s\x01-\x05<>\"{_CJK_PUNCTUATION}]+)[ \t]*$"
)
_BETWEEN_LINKS = re.compile(r"(?:(?![,;|](?:https?://|www\.)).)+", re.I)
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_BRACKET = re.compile(r"[()\[\]{}]")
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*|[\da-f:.]+")

_BARE_DOMAIN = re.compile(r"(?:[^\W_][\w-]{0,62}\.){1,8}([^\W\d_]{2,24})(?::\d+)?([/?#]\S*)?")
_FILE_ENDINGS = re.compile(r"csv|docx?|eml|gif|html?|jpe?g|js|json|md|pdf|png|py|txt|xlsx?|zip")

# A link with a label, as Markdown, Slack and Org write it.
_MARKED_UP = [
    re.compile(
        r"\[(?P<label>[^\[\]\n]{1,300})\]"
        r'\((?P<url>https?://(?:[^\s()\[]|\([^\s()\[]*\))+)(?: "[^"\n]{0,300}")?\)'
    ),
    re.compile(r"<(?P<url>https?://[^\s<>|]+)\|(?P<label>[^<>\n]{1,300})>"),
    re.compile(r"\[\[(?P<url>https?://[^\s\[\]]+)\]\[(?P<label>[^\[\]\n]{1,300})\]\]"),
]
_BRACKETED = re.compile(r"<(?:URL:)?(https?://[^\s<>]+(?:\n[^\s<>]+)+)>")
_ENDS_IN_URL = re.compile(r"https?://\S+$")
_URL_TAIL = re.compile(r"(?!https?:|www\.|[\d/.-]{3,10}$|--)[\w%/=&?#.+~:,-]+", re.A)
# What no word, tag or short phrase looks like.
_URL_SYNTAX = re.compile(
    r"[?&]\w+=|=\w+&|%[\dA-F]{2}|/.*\.(?:s?html?|php|pdf)$|^[a-z\d-]*\.s?html?$"
    r"|/.*/.*[\d-]|[\d-].*/.*/|-.*/$|^/\w.*/|(?:-[a-z\d]+){4}|^-[a-z\d]+-\w"
)
# An address that cannot end where the line does, then the start of what would complete it.
_CUT_SHORT = re.compile(
    r"(?:%[\dA-F]?\n[\dA-F]|[?&]\n\w+=|[?&]\w+=\n\w*\d|[a-z]-[a-z]+-\n[a-z\d]"
    r"|\d[a-f][\da-f]{4}\n(?=.*\d)(?=.*[a-f])[\da-f-]{6,}$)"
)
_WRAP_WIDTHS = range(70, 81)
_MAX_REMEMBERED = 2000  # characters


@dataclass(frozen=True)
class FoundLink:
    """A link where it stands in a text."""

    start: int
    end: int
    written: str
    url: str
    label: str = ""  # empty when the address itself is what the reader sees
    is_card: bool = False  # a preview, whose label is the page's title and not the user's words

    @property
    def is_bare(self) -> bool:
        """Tell whether the reader sees an address or its preview, as when someone pasted it."""
        return self.is_card or not self.label or is_address(self.label)

    @property
    def is_site_root(self) -> bool:
        return self.url.rstrip("/").count("/") == 2

    @property
    def page(self) -> str:
        """Return what its spellings share: clients link "www.a.example" to "http://www.a.example/"."""
        return self.url.partition("://")[2].partition("#:~:")[0].rstrip("/")


def anchor(label: str, url: str, *, is_card: bool = False) -> str:
    return f"{_CARD if is_card else _LABEL}{label}{_TARGET}{url}{_END}"


def from_typed(text: str) -> str:
    """Anchor the links that are marked up. An address alone on its line is taken exactly."""
    return _with_markup_parsed(_ALONE.sub(_exact, text) if _may_link(text) else text)


def from_plain(text: str) -> str:
    """Mend the links that a mail's line wrapping broke, and anchor those that are marked up."""
    if not _may_link(text):
        return text
    text = _with_markup_parsed(text)
    text = _BRACKETED.sub(lambda match: "<" + match[1].replace("\n", "") + ">", text)
    pieces: list[str] = []
    previous, is_joined = "", False
    for line in text.split("\n"):
        is_open = len(previous) in _WRAP_WIDTHS and (is_joined or _ENDS_IN_URL.search(previous))
        is_joined = bool(is_open) and _continues(previous, line, is_middle=is_joined)
        pieces += ["" if is_joined else "\n", line]
        previous = line
    return "".join(pieces)[1:]


def is_address(label: str) -> bool:
    return " " not in label and label.lower().startswith(("http://", "https://", "www."))


def has_overlong_address(text: str) -> bool:
    if len(text) <= MAX_URL_LENGTH:
        return False
    runs = (match[3] or match[0] for match in _LINK.finditer(text))
    addresses = (address for run in runs for address in _BETWEEN_LINKS.findall(run))
    return any(len(address) > MAX_URL_LENGTH for address in addresses)


def found_in(text: str) -> list[FoundLink]:
    if not _may_link(text):
        return []
    return list(_scan_short(text) if len(text) <= _MAX_REMEMBERED else _scan(text))


def as_address(text: str) -> str:
    """Return the URL that the whole text is, with https:// before a bare domain, or nothing."""
    text = text.strip()
    if scheme := re.match(r"https?://", text, re.I):
        return scheme[0].lower() + text[scheme.end() :].replace(" ", "%20") if site_of(text) else ""
    match = _BARE_DOMAIN.fullmatch(text)
    return f"https://{text}" if match and not _FILE_ENDINGS.fullmatch(match[1].lower()) else ""


def with_bare_addresses(text: str) -> str:
    """Make a link of each line that is only a domain and a path."""
    if "/" not in text:
        return text
    return re.sub(
        r"(?m)^[a-z0-9.-]+/\S+$",
        lambda line: anchor("", url) if (url := as_address(line[0])) else line[0],
        text,
    )


def distinct(found: list[FoundLink]) -> list[FoundLink]:
    """Keep one link to each page: the first, or a later one that only adds a label."""
    best: dict[str, FoundLink] = {}
    for link in found:
        first = best.setdefault(link.page, link)
        if link.label and not first.label and link.url == first.url:
            best[link.page] = link
    return list(best.values())


def beside(text: str, link: FoundLink) -> tuple[str, str]:
    """Return what stands just before a link on its line, and just after it."""
    before = text[max(0, link.start - 200) : link.start].rpartition("\n")[2]
    return before, text[link.end : link.end + 200].partition("\n")[0]


def spelled_out(text: str) -> str:
    """Return the text for people to read, with each anchor's address after its label."""
    if _END not in text:
        return text
    return _ANCHOR.sub(lambda match: f"{match[2]} <{match[3]}>" if match[2] else match[3], text)


def labels_only(text: str) -> str:
    return _ANCHOR.sub(lambda match: match[2], text) if _END in text else text


def pieces_of(text: str) -> list[str]:
    """Return the words and the addresses, whether or not those are anchored."""
    for mark in (_LABEL, _CARD, _TARGET, _END):
        text = text.replace(mark, " ")
    return text.split()


def cut(text: str, length: int) -> str:
    """Shorten a text without leaving half an anchor in it."""
    kept = text[:length]
    start = max(kept.rfind(_LABEL), kept.rfind(_CARD))
    if start > kept.rfind(_END):
        return kept[:start] + kept[start + 1 :].partition(_TARGET)[0]
    return kept


def prose(text: str) -> str:
    """Return the text without any link or label."""
    return _LINK.sub(" ", text) if _may_link(text) else text


def _may_link(text: str) -> bool:
    """Tell whether a text may have a link. Most have none, and the pattern is far slower."""
    return "://" in text or _TARGET in text or "www." in text.lower()


def _with_markup_parsed(text: str) -> str:
    for markup in _MARKED_UP if "[" in text or "|" in text else ():
        text = markup.sub(lambda match: anchor(match["label"], match["url"]), text)
    return text


def _exact(line: re.Match[str]) -> str:
    """Anchor the line's address, unless commas show it to be one of a list."""
    indent, address = line.groups()
    is_listed = address[-1] in ",;" and _LINK.match(line.string, line.end() + 1)
    is_several = _NEXT_THING.search(re.split(r"[?#]", address)[0])
    return line[0] if is_listed or is_several or not _url(address) else indent + anchor("", address)


def _continues(previous: str, line: str, *, is_middle: bool) -> bool:
    """Tell the rest of a wrapped link from a one-word note below it. In doubt it is a note."""
    if len(line) > len(previous) or not _URL_TAIL.fullmatch(line):
        return False
    if len(line) == len(previous) or (is_middle and not line.isalpha()):
        return True
    return bool(_URL_SYNTAX.search(line) or _CUT_SHORT.search(f"{previous}\n{line}"))


@lru_cache(maxsize=256)  # each step of parsing an ordinary note looks at the same few lines
def _scan_short(text: str) -> tuple[FoundLink, ...]:
    return tuple(_scan(text))


def _scan(text: str) -> Iterator[FoundLink]:
    for match in _LINK.finditer(text):
        if match[1]:
            if url := _url(match[3]):
                yield FoundLink(*match.span(), match[3], url, match[2], match[1] == _CARD)
        elif len(match[0]) <= MAX_URL_LENGTH:
            yield from _in_run(text, *match.span())
        else:
            for piece in _BETWEEN_LINKS.finditer(text, *match.span()):
                if len(piece[0]) <= MAX_URL_LENGTH:
                    yield from _in_run(text, *piece.span())


def _in_run(text: str, position: int, end: int) -> Iterator[FoundLink]:
    """Split characters that have no space between them into links and whatever joins them."""
    while match := _LINK.search(text, position, end):
        credentials = _CREDENTIALS.match(match[0])  # a password may hold any punctuation
        written = credentials[0] if credentials else ""
        written += _trimmed(match[0][len(written) :], text[match.start() - 1 : match.start()])
        written += _own_punctuation(text, match.start(), written)
        position = match.start() + max(len(written), 1)
        if url := _url(written):
            yield FoundLink(match.start(), position, written, url)


def _own_punctuation(text: str, start: int, address: str) -> str:
    """Return the mark after an address if it is part of it, because it ends no sentence."""
    end = start + len(address)
    mark, after = text[end : end + 1], text[end + 1 : end + 4]
    if mark not in (".", "!") or after.startswith(("..", "!")):
        return ""
    if mark == "." and _ABBREVIATED.search(address):
        return mark
    above, _, before = text[max(0, start - 200) : start].rpartition("\n")
    if before.strip() or after[:1].strip() or address.count("/") < 3:
        return ""
    is_alone = not after.partition("\n")[0].strip()
    if "/wiki/" in address:
        return mark if is_alone or after[1:2].islower() else ""
    # Wrapping can leave the last word of a sentence alone on its line.
    return mark if is_alone and not prose(above.rpartition("\n")[2]).strip() else ""


def _trimmed(candidate: str, before: str) -> str:
    candidate = _NEXT_THING.split(candidate, maxsplit=1)[0]
    # Code hosts put three dots between the two branches that they compare.
    if "..." in candidate and "/compare/" not in candidate:
        candidate = re.sub(r"\.{3}[^\W\d]+$", "", candidate)
    for match in () if candidate.isascii() else _RUN_ON.finditer(candidate):
        if not _NATIVE_PATH.search(candidate, 0, match.end()):
            candidate = candidate[: match.start()]
            break
    depths = dict.fromkeys(_BRACKETS.values(), 0)
    for bracket in _BRACKET.finditer(candidate):
        opener = _BRACKETS.get(bracket[0], bracket[0])
        depths[opener] += 1 if opener == bracket[0] else -1
        if depths[opener] < 0:
            candidate = candidate[: bracket.start()]
            break
    return candidate.rstrip(".,;:!?'’*·^–|\\([{" + (before if before in ("_", "~") else ""))


@lru_cache(maxsize=256)  # each step of parsing a mail meets its links again
def _url(written: str) -> str:
    url = f"https://{written}" if written[:4].lower() == "www." else written
    is_completed = url != written
    if credentials := _CREDENTIALS.match(url):  # these would hide the host from any URL parser
        escaped = re.sub(r"[\[\]?#]", lambda mark: quote(mark[0]), credentials[0])
        url = escaped + url[credentials.end() :]
    scheme, _, rest = url.partition("://")
    host = site_of(url)
    if len(url) > MAX_URL_LENGTH or not _HOST.fullmatch(host):
        return ""
    if is_completed and "." not in host:
        return ""
    return clean_url(f"{scheme.lower()}://{rest}")
