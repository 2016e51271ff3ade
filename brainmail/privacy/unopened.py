"""Which links must be left unopened, because opening them would act or use them up."""

import re
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import unquote

from brainmail.text.urls import clean_url, looks_random, query_pairs, split_url

READ_ONCE = "be readable only once"
UNSUBSCRIBE = "unsubscribe you"
SIGN_IN = "sign you in"
SIGN_OUT = "sign you out"
RESET = "reset a password"
INVITE = "accept an invitation"
CONFIRM = "confirm something in your name"


@dataclass(frozen=True)
class _ActionWords:
    """The words for one thing a link can do, in lower case and without hyphens or underscores."""

    reason: str
    plain: str  # name the action wherever they stand
    vague: str = "(?!)"  # ordinary words, which are an action only beside a token
    token: str = "(?!)"  # names of parameters that carry this action's token


_ACTIONS = [
    _ActionWords(
        UNSUBSCRIBE,
        plain=r"(?:e?mail|list|oneclick|do|confirm|newsletter)?unsub(?:scribe|scription)?"
        r"(?:me|all|link|user|e?mail|confirm|center|auth|v?\d)?|optout|(?:disable|stop)e?mails?"
        r"|(?:e?mail|manage|update|subscription)(?:preferences|prefs|subscriptions?)"
        r"|preferencecenter|abmelden|abmeldung|abbestellen|austragen|desabonne(?:r|ment)"
        r"|desinscri(?:re|ption)|darsedebaja|disiscriviti|afmelden|uitschrijven|descadastrar",
        vague=r"preferences",
        token=r"unsub(?:scribe)?(?:token|key|code)",
    ),
    _ActionWords(
        RESET,
        plain=r"(?:reset|forgot|change|set|recover|new)(?:password|pwd?)"
        r"|(?:password|pwd?)(?:resets?|recovery)",
        vague=r"reset|recover(?:y)?|password|unlock",
        token=r"(?:reset(?:password)?|passwordreset|recovery|unlock)(?:token|key|code)",
    ),
    _ActionWords(
        INVITE,
        plain=r"acceptinvit(?:e|ation)|invit(?:e|ation)s?accept",
        vague=r"invit(?:e|ation)s?|join|(?:shared|team)invite|invitelink",
        token=r"invit(?:e|ation)(?:token|key|code)",
    ),
    _ActionWords(SIGN_OUT, plain=r"(?:log|sign)(?:out|off)"),
    _ActionWords(
        SIGN_IN,
        plain=r"(?:wp|auto|e?mail|onetime)?(?:log|sign)(?:in|on)|magic(?:link|login)|passwordless",
        vague=r"magic|auth|oauth2?|authorize|authenticate|callback|sso|anmelden|otp",
        token=r"(?:login|signin|auth|magic(?:link)?|otp|onetime)(?:token|key|code)|oobcode|otp",
    ),
    _ActionWords(
        CONFIRM,
        plain=r"(?:confirm|verify|validate|activate)(?:e?mail|account|subscription|user|login"
        r"|device)|(?:e?mail|account)(?:confirm|confirmation|verify|verification|activation)",
        vague=r"confirm(?:ation)?|verify|verification|validate|activat(?:e|ion)|accept|approve"
        r"|decline|cancel|rsvp|optin|bestaetigen|confirmer|confirmar",
        token=r"(?:confirm(?:ation)?|verif(?:y|ication)|activation)(?:token|key|code)",
    ),
]
_ANY_ACTION = re.compile("|".join(f"{each.plain}|{each.vague}|{each.token}" for each in _ACTIONS))
# The whole path is one of the plainest of the vague words, and what it is to be done to.
_BARE_ACTION = re.compile(
    r"/(?:confirm|verify|activate|reset)(?:/[a-z]+\d\w*/?|/?\?\w*id=.*)", re.I
)
# A token on an article is a gift. On a site's front door it can only be a way in.
_ENTRANCE = re.compile(
    r"(?:/(?:api|v\d|app|accounts?|users?|members?|sessions?|new|create|dashboard|admin|enter"
    r"|access|welcome|onboarding|setup|register|sign[-_]?up|claim|redeem))*/?"
)
_FILLER = re.compile(r"-(?:your|my|now)\b", re.I)  # /confirm-your-email
_PAGE_SUFFIX = re.compile(r"\.(?:php|aspx?|html?|jsp|do|cgi)$")
_CODE_HOSTS = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
_CODE_VIEWS = re.compile(r"blob|tree|commits?|pulls?|issues|releases|compare|src|raw|blame|-")
_READING_MATTER = re.compile(
    r"wiki|docs?|documentation|blogs?|articles?|posts?|p|tags?|topics?|guides?|tutorials?|help"
    r"|reference|manual|dictionary|glossary|questions|learn|packages?|project|man\d?|crates|r"
    r"|category|news|stor(?:y|ies)|essays?|til|(?:19|20)\d\d"
)
_TOKEN_NAME = re.compile(r"\w*token|code|key|hash|sig|signature|ticket|nonce|jwt|[tk]")
_PERSON_NAME = re.compile(r"e?mail|uid|[eu]")
_ID = re.compile(r"(?=\D*\d)[\w=.~%:+]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)

# Words that services for one-time secrets put in their host's name, or just before the id.
_ONCE_HOST = re.compile(
    r"one-?time|1time|secrets?\b|priv(?:ate)?(?:note|bin)|safenote|pwd?push|yopass|snappass"
    r"|self-?destruct|\bburn(?:note|after|\b)|\b(?:ots|pwd?|pass(?:word)?s?|scrt|once)\b"
    r"|password(?:push|share|link)|^send\.bitwarden\.|^(?:www\.)?(?:wormhole\.app|file\.io|1ty\.me|temp\.pm)$"
)
_SHORT_ID = re.compile(r"(?=.+[A-Z\d])[A-Za-z\d]{8,}")  # On such a host it need not look random.
_ONCE_WORD = re.compile(
    r"(?:onetime|shared?)?secrets?(?:link)?|onetime(?:link|note|share)?|once|securelink"
    r"|burn(?:after(?:reading|read)?)?|selfdestruct|reveal|unwrap|wrapp(?:ing|ed)(?:token)?"
)
# Password Pusher's path. Other sites' /p/ holds a slug, a number, hexadecimal or both cases.
_PUSHED = re.compile(r"(?:/[a-z]{2})?/p/(?![\da-f]+\b)([a-z\d_-]{11,20})(?:/r|/passphrase)?/?")
_YOPASS = re.compile(r"/[sfc]/[\da-f]{8}-[\da-f-]{27}")  # The key may be sent apart.
_ONCE_FLAGS = [(name, on) for name in ("burn", "once", "onetime") for on in ("1", "true")]
_KEY = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[\w+-]{8,}={0,2}|[\da-f]{64}")
_KEY_PAGE = re.compile(r"\w{0,2}|\d+|share|secret|send|note|view|read|paste|hidden|index\.\w+")
_KEY_NAME = re.compile(r"^\w*(?:key|secret)=", re.I)


@dataclass(frozen=True)
class Address:
    """The parts of a link that tell what it does. A route after "#" counts as more of its path."""

    host: str
    path: str
    query: str
    fragment: str
    segments: list[str]
    parameters: list[tuple[str, str]]  # names are in lower case, without hyphens or underscores

    @classmethod
    def of(cls, url: str) -> "Address":
        parts = split_url(clean_url(url))
        fragment = unquote(parts.fragment).lstrip("!")
        route, _, query = fragment.partition("?")
        if "=" in route.rstrip("="):
            route, query = "", fragment
        path = f"{parts.path}/{route}" if "/" in route or query else parts.path
        segments = [_PAGE_SUFFIX.sub("", unquote(each)) for each in path.split("/") if each]
        pairs = query_pairs(f"{parts.query}&{query}".replace("&amp;", "&"))
        parameters = [(_squashed(name), value) for name, value in pairs]
        return cls(parts.hostname or "", parts.path, parts.query, fragment, segments, parameters)

    @property
    def has_token(self) -> bool:
        """Whether the link carries something that a server could take as proof of who opens it."""
        return any(map(_is_id, self.segments)) or any(
            _is_id(value) or (value and (_TOKEN_NAME.fullmatch(name) or _token_action(name)))
            for name, value in self.parameters
        )


def why_unopened(url: str) -> str | None:
    """Complete "It was not opened, because it could …", or return None if it may be fetched."""
    address = Address.of(url)
    if _is_source_code(address):
        return None
    return _action(address) or (READ_ONCE if _is_read_once(address) else None)


def is_action_link(url: str) -> bool:
    """Tell whether opening the link could act in the user's name or use the link up."""
    return why_unopened(url) is not None


def _is_source_code(address: Address) -> bool:
    """Tell a repository or a file in it, whose names can be any word, from the host's own pages."""
    if address.host == "gist.github.com":
        return True
    if address.host not in _CODE_HOSTS or len(address.segments) < 2:
        return False
    if len(address.segments) == 2:
        return not address.has_token
    return bool(_CODE_VIEWS.fullmatch(address.segments[2]))


def _action(address: Address) -> str | None:
    for name, value in address.parameters:
        if value and (reason := _token_action(name)):
            return reason
    is_personal = address.has_token or any(
        _PERSON_NAME.fullmatch(name) and value for name, value in address.parameters
    )
    words = list(filter(_ANY_ACTION.fullmatch, _words(address, is_personal)))
    for action in _ACTIONS:
        pattern = f"{action.plain}|{action.vague}" if is_personal else action.plain
        if any(re.fullmatch(pattern, word) for word in words):
            return action.reason
    if _ENTRANCE.fullmatch(address.path) and any(
        name in ("token", "accesstoken", "jwt") and _is_id(value)
        for name, value in address.parameters
    ):
        return SIGN_IN
    is_bare = _BARE_ACTION.fullmatch(f"{address.path}?{address.query}".rstrip("?"))
    return CONFIRM if is_bare else None


def _token_action(name: str) -> str | None:
    if not _ANY_ACTION.fullmatch(name):
        return None
    return next((each.reason for each in _ACTIONS if re.fullmatch(each.token, name)), None)


def _words(address: Address, is_personal: bool) -> list[str]:
    """List what may name an action: whole segments and values, never one word of a slug."""
    labels = address.host.split(".")[:-2]
    words = [_squashed(_FILLER.sub("", s) if is_personal else s) for s in address.segments]
    if not is_personal and any(map(_READING_MATTER.fullmatch, labels + words[:-1])):
        return []
    words += [first + second for first, second in pairwise(words)]  # /password/reset
    words += [label for label in labels if any(re.fullmatch(a.plain, label) for a in _ACTIONS)]
    for name, value in address.parameters:
        if name in ("action", "mode", "do", "cmd"):
            words.append(_squashed(value))
        elif name.startswith(("unsub", "optout")):
            words.append(name)
    return words


def _is_read_once(address: Address) -> bool:
    values = [*address.segments, address.query, address.fragment]
    values += (value for _, value in address.parameters)
    if _has_key_in_fragment(address) or _YOPASS.match(address.fragment):
        return True
    pushed = _PUSHED.fullmatch(address.path)
    if pushed and looks_random(re.sub("[-_]", "", pushed[1])):
        return True
    if _ONCE_HOST.search(address.host) and (
        pushed or any(looks_random(each) or _SHORT_ID.fullmatch(each) for each in values)
    ):
        return True
    if any(each in address.parameters for each in _ONCE_FLAGS):
        return True
    places = [_squashed(each) for each in address.segments]
    labelled = [*zip(places, address.segments[1:], strict=False), *address.parameters]
    labelled += [(place, value) for place in places[-1:] for _, value in address.parameters]
    return any(
        _ONCE_WORD.fullmatch(word) and (looks_random(value) or _is_id(value))
        for word, value in labelled
    )


def _has_key_in_fragment(address: Address) -> bool:
    """Tell whether "#" is followed by a decryption key, which is put there to keep it from servers.

    An anchor is made of words, a number or a short hash, and an app's route names a view.
    """
    *route, key = re.split(r"[/|]", _KEY_NAME.sub("", address.fragment).strip("/"))
    if not (len(key) <= 128 and _KEY.fullmatch(key) and looks_random(key)):
        return False
    if re.fullmatch("[a-z]+(?:[A-Z][a-z]+)+", key):  # goToTop
        return False
    if not all(len(each) <= 1 or each == "send" or looks_random(each) for each in route):
        return False
    page = address.path.strip("/").rpartition("/")[2]
    # A bare query is how PrivateBin names a paste.
    has_id = any(len(each) <= 40 and looks_random(each) for each in (page, address.query, *route))
    return has_id or (len(key) >= 20 and bool(_KEY_PAGE.fullmatch(page)))


def _is_id(value: str) -> bool:
    # "aHR0c" begins an address in base 64, such as the page to return to.
    if len(value) < 16 or "/" in value or " " in value or value.startswith("aHR0c"):
        return False
    return looks_random(value) or bool(_ID.fullmatch(value) and value.count("_") < 2)


def _squashed(word: str) -> str:
    return re.sub(r"[-_.]", "", word.lower())
