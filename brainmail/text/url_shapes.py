"""What an address alone says about its page: which article it is, and what kind of page."""

import re
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import (
    SplitResult,
    parse_qsl,
    quote,
    unquote,
    unquote_to_bytes,
    urlencode,
    urlsplit,
)

from brainmail.text.urls import clean_url, query_pairs, site_of, split_url

_EDITIONS = {"www", "m", "mobile", "amp"}
_AMP_CACHE = re.compile(r"[\w-]+\.(?:cdn\.ampproject\.org|bing-amp\.com)")
_GOOGLE = re.compile(r"(?:www\.)?google\.(?:com?\.)?[a-z]{2,3}")
_AMP_PARAMETERS = {"amp", "_amp", "amp_js_v", "amp_gsa", "usqp", "isamp"}
_EDITION_PAIRS = {("outputtype", "amp"), ("output", "amp"), ("format", "amp"), ("m", "1")}
# In /tag/amp and /wiki/amp the last word is the subject, so only a slug or an id loses it.
_AMP_SUFFIX = re.compile(r"(?<=/)([^/]+)/amp(?:\.html)?$")
# In a fragment, these name a place in a document, or how it was reached.
_PLACE_FIELD = re.compile(
    r"(?:page|t|line|zoom|view|search|nameddest|heading|bookmark|slide|range|comment|section"
    r"|ref|source|via|csi|aoh|amp_\w+|referrer|ampshare)=",
    re.I,
)
_OPAQUE_KEY = re.compile(r"(?=[a-zA-Z]*\d)(?=[a-z\d]*[A-Z])(?=[A-Z\d]*[a-z])[a-zA-Z\d]{12}")
_VIDEO_PATH = re.compile(r"/(?:shorts|embed|live|v)/([\w-]{11})/?")
_PAPER_PATH = re.compile(
    r"/(?:abs|pdf|html)/(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(v\d+)?(?:\.pdf)?/?"
)
STACK_EXCHANGE = (
    r"(?:\w+\.){0,2}(?:(?:stackoverflow|stackexchange|serverfault|superuser|askubuntu|stackapps)"
    r"\.com|mathoverflow\.net)"
)
# Posts that a site knows by an id, whatever name or slug stands beside it; and the key for each.
_POSTS = [
    (re.compile(spellings), key)
    for spellings, key in {
        r"(?:x|twitter)\.com/(?:\w+|i/web)/status(?:es)?/(\d+)(?:/.*)?": "x.com/i/status/{}",
        r"(?:\w+\.)?reddit\.com(?:/(?:r|u|user)/[^/]+)?/comments/(\w+)(?:/[^/]*(?:/(\w+))?)?": (
            "reddit.com/comments/{}/_/{}"
        ),
        r"redd\.it/(\w+)": "reddit.com/comments/{}",
        rf"({STACK_EXCHANGE})/q(?:uestions)?/(\d+)(?:/.*)?": "{}/questions/{}",
    }.items()
]

_LANGUAGE = r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?"
_HOME = re.compile(rf"{_LANGUAGE}(?:/(?:home|index|default)(?:\.\w{{3,4}})?)?/?", re.I)
_SECTION = re.compile(
    r"(?:/(?:category|categories|tags?|tagged|topics?|sections?|authors?)/[^/\d-]*+-?[^/\d-]*+"
    r"|/(?:news|blogs?|articles?|posts?|stories|archives?|latest|search|404|error)"
    r"(?:/index|/page/\d+)?(?:\.\w{3,4})?)/?$",
    re.I,
)
_DEEP = re.compile(r"[^\W\d][-_]\w{1,30}[-_]\w|\d{4}/\d\d|\.html?$")
_SELECTOR = re.compile(
    r"\w*id|[pvqn]|page|title|article|story|post|topic|thread|slug|item|doc|file|name", re.I
)
_CODE = re.compile(r"(?=[a-z]*[A-Z\d])(?=\d*[a-zA-Z])(?![A-Z][a-z]+$)[a-zA-Z\d]+")
_LONG_CODE = re.compile(r"(?=[a-z]{0,40}\d)[a-z\d]{16}", re.I)
# Words that addresses hold whatever they are about.
_FILLERS = re.compile(
    r"(?:article|post|page|item|node|blog|entry|link)s?|story|news|index|view|html?|aspx|php|www"
    r"|the|and|for|with|from|your|you|how|why|what|this|that|are|our|not"
)
_SIGN_IN = re.compile(
    r"(?<![a-z])(?:(?:service|wp-)?(?:log|sign)[-_]?(?:in|on)|sso|authorize)(?![a-z])", re.I
)
_TOKEN = re.compile(r"[\w-]*(?:token|code|key)|otp|ticket|jwt|[tk]", re.I)
_PORTAL = re.compile(r"portal|captive|hotspot|wi-?fi|wlan|splash|guest", re.I)
_OBSTACLE = re.compile(
    r"not[-_]?(?:available|found)|unavailable|blocked|restricted|sorry|gdpr|geo-?(?:block|\b)"
    r"|(?:your|unsupported)[-_](?:country|region)|/(?:region|40[34]|451|error|gone|removed)\b",
    re.I,
)
_LOCAL_NAME = re.compile(r"(?:.*\.)?(?:localhost|local|lan|internal|home\.arpa)")


@lru_cache(maxsize=4096)  # An item is rebuilt, keys and all, after each agent.
def url_key(url: str) -> str:
    """Return a key that all the usual spellings of one article's address share."""
    try:
        return _key(url.strip())
    except ValueError:
        return url


def video_id(url: str) -> str | None:
    """Return the id of the YouTube video at `url`, if it is one."""
    parts = urlsplit(url)
    host, found = _host(parts), ""
    if host == "youtu.be":
        found = parts.path.strip("/")
    elif host in {"youtube.com", "music.youtube.com", "youtube-nocookie.com"}:
        if match := _VIDEO_PATH.fullmatch(parts.path):
            found = match[1]
        elif parts.path.rstrip("/") == "/watch":
            found = dict(parse_qsl(parts.query)).get("v", "")
    return found if re.fullmatch(r"[\w-]{11}", found, re.ASCII) and found != "videoseries" else None


def paper_id(url: str) -> str | None:
    """Return the id, with its version if it has one, of the arXiv paper at `url`."""
    parts = urlsplit(url)
    match = _host(parts) in {"arxiv.org", "export.arxiv.org"} and _PAPER_PATH.fullmatch(parts.path)
    return match[1] + (match[2] or "") if match else None


def same_site(one: str, other: str) -> bool:
    """Whether two addresses share a host and port, www, mobile and AMP editions aside."""
    return authority_of(one) == authority_of(other)


def authority_of(url: str) -> str:
    """Return the host and any unusual port, without www, mobile and AMP labels."""
    try:
        return _authority(urlsplit(url))
    except ValueError:
        return ""


def selecting_fragment(url: str) -> str:
    """Return the fragment if it picks what a script shows, and not a place in the page."""
    fragment = url.partition("#")[2].partition(":~:")[0]
    if fragment.strip("!/") and (fragment.startswith("!") or "/" in fragment):
        return fragment
    if "=" in fragment.rstrip("="):
        fields = (field for field in re.split(r"[&?]", fragment) if field)
        return "&".join(field for field in fields if not _PLACE_FIELD.match(field))
    return fragment if _OPAQUE_KEY.search(fragment[:200]) else ""


def _key(url: str) -> str:
    url = _outside_amp_cache(clean_url(url) or url)
    parts = urlsplit(url)
    if parts.scheme not in {"http", "https"}:
        return url
    if video := video_id(url):
        return f"youtube.com/watch?v={video}"
    if paper := paper_id(url):
        return "arxiv.org/abs/" + re.sub(r"v\d+$", "", paper)
    place = _authority(parts) + _path(parts.path)
    for spellings, key in _POSTS:
        if match := spellings.fullmatch(place):
            return key.format(*match.groups("")).removesuffix("/_/")
    query = _query(parts.query)
    route = selecting_fragment(url)
    return place + (query and f"?{query}") + (route and f"#{route}")


def _outside_amp_cache(url: str) -> str:
    parts = urlsplit(url)
    host = parts.hostname or ""
    prefix = "amp" if _GOOGLE.fullmatch(host) else "[cv]" if _AMP_CACHE.fullmatch(host) else None
    if prefix and (match := re.fullmatch(rf"/{prefix}/(?:s/)?(.+)", parts.path)):
        return f"https://{match[1]}?{parts.query}"
    return url


def _host(parts: SplitResult) -> str:
    *subdomains, name, suffix = ["", *(parts.hostname or "").rstrip(".").split(".")]
    # In amp.co.nz the first label is the site's own name.
    own = 1 if name in {"co", "com", "org", "net", "ac", "gov", "edu"} and len(suffix) == 2 else 0
    cut = len(subdomains) - own
    kept = [label for label in subdomains[:cut] if label not in _EDITIONS]
    host = ".".join(filter(None, [*kept, *subdomains[cut:], name, suffix]))
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
    return host


def _authority(parts: SplitResult) -> str:
    usual = parts.port in {None, 443 if parts.scheme == "https" else 80}
    return _host(parts) if usual else f"{_host(parts)}:{parts.port}"


def _path(path: str) -> str:
    path = "/".join(quote(unquote_to_bytes(part), safe="") for part in path.split("/")).rstrip("/")
    path = re.sub(r"^/amp(?=/.)|\.amp(?=(?:\.html?)?$)|/index\.(?:html?|php)$", "", path)
    match = _AMP_SUFFIX.search(path)
    return path[: match.end(1)] if match and re.search(r"[-_\d]", match[1]) else path


def _query(query: str) -> str:
    kept = [
        (name, value)
        for name, value in parse_qsl(query, keep_blank_values=True, encoding="latin-1")
        if name.lower() not in _AMP_PARAMETERS and (name.lower(), value) not in _EDITION_PAIRS
    ]
    return urlencode(sorted(kept, key=lambda pair: pair[0]), errors="backslashreplace")


def is_home_page(url: str) -> bool:
    return bool(_HOME.fullmatch(split_url(url).path)) and not _selects(url)


def is_index_address(url: str) -> bool:
    """Whether the address is that of a home page, a section or a tag."""
    return is_home_page(url) or (bool(_SECTION.search(split_url(url).path)) and not _selects(url))


def is_short_link(url: str) -> bool:
    """Whether the address is a mere code, as a shortener's or a newsletter's click counter's is."""
    parts = split_url(url)
    code = parts.path.strip("/")
    if slug_words(url)[1:]:
        return False
    is_brief = code and "/" not in code and not parts.query and not slug_words(url)
    return bool(is_brief or _LONG_CODE.search(parts.path + parts.query))


def is_sign_in_form(url: str) -> bool:
    """Whether the address asks its visitor to sign in, and holds no token that would do it."""
    parts = split_url(url)
    pairs = query_pairs(f"{parts.query}&{parts.fragment}")
    has_token = _LONG_CODE.search(parts.path) or any(_TOKEN.fullmatch(name) for name, _ in pairs)
    return bool(_SIGN_IN.search(f"{parts.hostname}{parts.path}")) and not has_token


def is_portal_address(url: str) -> bool:
    """Whether the address looks like that of a network's own sign-in page."""
    parts = split_url(url)
    # A portal is told where to send its guest on to.
    leads_on = any(value.startswith("http:") for _, value in query_pairs(parts.query))
    return leads_on or bool(_PORTAL.search(f"{parts.hostname}{parts.path}"))


def is_obstacle_address(url: str) -> bool:
    """Whether the address itself says that the reader is being turned away."""
    path = split_url(url).path
    return is_portal_address(url) or is_sign_in_form(url) or bool(_OBSTACLE.search(path))


def is_local_host(host: str) -> bool:
    """Whether the host is this machine or on its network, so that it needs no internet."""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return bool(_LOCAL_NAME.fullmatch(host.lower()))


def lost_its_article(saved: str, final: str, title: str, *, is_listing: bool = False) -> bool:
    """Whether a link to one article ended at an index page.

    `is_listing` is for a page that shows itself to be one, whatever its address.
    """
    if not (is_index_address(final) or (is_listing and len(slug_words(final)) < 3)):
        return False
    if not saved or is_index_address(saved) or _only_moved(saved, final):
        return False
    path, words = split_url(saved).path.rstrip("/"), slug_words(saved)
    if selecting_fragment(saved) or _CODE.fullmatch(path[1:]):
        return False
    if same_site(saved, final) and is_home_page(final):
        return True
    if len(words) > 1 and all(word in title.lower() for word in words):
        return False
    if same_site(saved, final) or _DEEP.search(path):
        return True
    # A shortener or a vanity address may rightly lead to another site's home.
    return not is_short_link(saved) and (path.count("/") > 1 or bool(selectors(saved)))


def _only_moved(saved: str, final: str) -> bool:
    """Whether the final address holds all of the saved one, so that nothing was lost."""
    ours, theirs = (split_url(url).path.rstrip("/") for url in (saved, final))
    if not set(selectors(saved)) <= set(selectors(final)):
        return False
    return url_key(saved) == url_key(final) or f"{ours}/" in f"{theirs}/"


@lru_cache(maxsize=1024)
def slug_words(url: str) -> tuple[str, ...]:
    """Return the words in which an address describes its page: none if it has only an id."""
    segments = unquote(split_url(url).path[:500]).split("/")
    found = (tuple(map(str.lower, _words(segment))) for segment in reversed(segments))
    return max(found, key=len)


def speaks_of(url: str, title: str, text: str = "") -> bool:
    """Whether the address speaks of the same thing as the page's title or text."""
    words = _words(site_of(url).rpartition(".")[0]) if is_home_page(url) else slug_words(url)
    # A stem is enough, as a slug's word may be inflected in the text.
    stems = [word[:5].lower() for word in words]
    title, text = title.lower(), text.lower()
    in_title = sum(stem in title for stem in stems)
    in_either = sum(stem in title or stem in text for stem in stems)
    return bool(stems) and (2 * in_title >= len(stems) or 3 * in_either >= 2 * len(stems))


def selectors(url: str) -> list[tuple[str, str]]:
    """Return the parameters that, by their names, choose what is shown."""
    pairs = query_pairs(split_url(url).query)
    return sorted(pair for pair in pairs if _SELECTOR.fullmatch(pair[0]))


def _selects(url: str) -> bool:
    return bool(selectors(url) or selecting_fragment(url))


def _words(segment: str) -> list[str]:
    pieces = re.split(r"[\W_]+", segment)
    return [
        piece
        for piece in pieces
        if len(piece) > 2
        and piece.isalpha()
        and not _FILLERS.fullmatch(piece.lower())
        and (len(pieces) > 1 or not _CODE.fullmatch(piece))
    ]
