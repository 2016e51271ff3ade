"""Finding the passwords, codes, keys and sign-in links in a note.

A miss lets a secret into mail, while a false alarm only keeps a note out of the digest, so a
doubtful case counts as a secret.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from urllib.parse import unquote

from brainmail.privacy import shapes
from brainmail.privacy.announced import announced_secrets
from brainmail.privacy.cues import cues_in
from brainmail.privacy.hinted import hinted_secrets
from brainmail.privacy.shapes import TextSpan, trimmed
from brainmail.privacy.unopened import READ_ONCE, SIGN_OUT, UNSUBSCRIBE, Address, why_unopened
from brainmail.text.urls import clean_url, looks_random, split_url

SHORT_NOTE = 250  # characters, without spaces and addresses: such a note is about one thing

_ADDRESS = re.compile(
    r"(?<![a-z\d+.-])(?:[a-z][a-z\d+-]{1,20}://|(?:[a-z\d-]{1,40}\.){1,4}[a-z]{2,6}/)"
    r"[^\s<>\"\u3000-\u9fff]+",
    re.I | re.A,
)
# Names of parameters, as Address spells them.
_PASSWORD_NAME = re.compile(r"pwd|pass(?:word|wd|code|phrase)?|pin")
_KEY_NAME = re.compile(r"\w*(?:secret|apikey|accesskey|privatekey)|key|auth|authorization")
_TOKEN_NAME = re.compile(
    r"(?:access|refresh|id|api|auth|oauth|private|session|bearer|user|xplex)?token|jwt|session"
)
_SIGNATURE_NAME = re.compile(r"(?:xamz|xgoog)?signature|sig|hmac")
_EXPIRY_NAME = re.compile(r"(?:xamz|xgoog)?(?:expires|credential)|exp(?:iry)?|se|policy|keypairid")
_ARTICLE = re.compile(
    r"gift|share|/(?:articles?|stor(?:y|ies)|news|posts?|p)\b|(?:[a-z]-[a-z]+){3}"
)
# Addresses that are a key in themselves: webhooks, bots and private calendars.
_KEY_IN_PATH = re.compile(r"\bhooks\.|/webhooks?\w{0,2}/|/bot\d+:|/private-[\da-f]{16}")
_MEETING_WITH_PASSWORD = re.compile(r"/meet/\d+\?p=\w")

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0xA0: 32, 0x3000: 32}
_WORD_AND_DIGIT = re.compile(r"[A-Za-z][a-z]{5,}\d")
_KEYPAD_CODE = re.compile(r"\*?\d{4,8}#")
_THING_AND_NUMBER = re.compile(
    r"(?P<thing>(?:[^\s\d]+\s+){0,3})(?P<number>\d{4}|\d{6}|\d(?:[ -]\d){3,5})"
)
# It only looks ahead, so that one pair's second half can be the next one's first.
_PAIR = re.compile(
    r"(?<!\S)(?=(?P<user>[\w.+@-]{2,60}+)(?P<sign> ?[/|:] ?|\s+)(?P<password>[^\s/]{4,64})[ \r]*$)",
    re.M,
)


def secrets_in(text: str) -> list[str]:
    """Return the exact parts of a note that seem to be secrets, each once and in order."""
    spans: list[TextSpan] = []

    def set_aside(match: re.Match[str]) -> str:
        url = match[0].rstrip(".,;:!?)]}'`")
        if is_secret_address(url if "://" in url else f"https://{url}"):
            spans.append((match.start(), match.start() + len(url)))
        return " " * len(match[0])  # The words and ids in an address are no cues or values.

    # Each step keeps every character in its place, so that spans hold for the original.
    words = text if text.isascii() else text.translate(_FULL_WIDTH)
    words = _ADDRESS.sub(set_aside, words) if "/" in words else words
    spans += shapes.evident_secrets(words)
    is_short = len(words) - words.count(" ") <= SHORT_NOTE
    cues = cues_in(words)
    spans += announced_secrets(words, is_short, cues)
    if is_short:
        spans += hinted_secrets(words, set(cues))
        spans += _unexplained_secrets(words)
    elif "@" in words:
        pairs = (pair for pair in _PAIR.finditer(words) if "@" in pair["user"][1:])
        spans += (pair.span("password") for pair in pairs if _is_pair(pair))
    return list(dict.fromkeys(text[start:end].strip() for start, end in _outermost(spans)))


@lru_cache(maxsize=4096)  # an item is rebuilt at each step from link to summary
def is_secret_address(url: str) -> bool:
    """Tell whether whoever learns the address could get at something of the user's.

    Gift links and shared documents are meant to be passed on; an unsubscribe link opens nothing.
    """
    url = clean_url(url)
    if _has_password(url):
        return True
    address, reason = Address.of(url), why_unopened(url)
    if reason in (UNSUBSCRIBE, SIGN_OUT):
        return False
    if reason == READ_ONCE or (reason and address.has_token) or _has_credential(address):
        return True
    is_hook = _KEY_IN_PATH.search(url) and any(map(shapes.is_key, address.segments))
    return bool(is_hook or _MEETING_WITH_PASSWORD.search(url))


def _has_password(url: str) -> bool:
    parts = split_url(url)
    password = unquote(parts.password or "")
    if not password:
        return shapes.is_key(parts.username or "")
    # Documentation is full of postgres://user:password@host, but a saved page's password is real.
    is_web_page = parts.scheme.startswith("http") and password.isalnum()
    return is_web_page or not shapes.is_placeholder(password)


def _has_credential(address: Address) -> bool:
    values = {
        n: value for n, value in address.parameters if value and not shapes.is_placeholder(value)
    }
    if any(_PASSWORD_NAME.fullmatch(name) and len(value) >= 4 for name, value in values.items()):
        return True
    if any(map(_SIGNATURE_NAME.fullmatch, values)) and any(map(_EXPIRY_NAME.fullmatch, values)):
        return True
    keys = [name for name, value in values.items() if len(value) >= 10 and looks_random(value)]
    if any(map(_KEY_NAME.fullmatch, keys)):
        return True
    is_gift = _ARTICLE.search(f"{address.path} {' '.join(values)}")
    return any(map(_TOKEN_NAME.fullmatch, keys)) and not is_gift


def _unexplained_secrets(note: str) -> Iterator[TextSpan]:
    """Find what a short note gives no cue for: a password by itself, or beside its user's name."""
    for word in shapes.odd_words(note):
        start, end = trimmed(word)
        value = note[start:end]
        if len(value) < 4 or (value.isalpha() and len(value) < 16):
            continue
        line_before, line_after = note[:start].rpartition("\n")[2], note[end:].partition("\n")[0]
        is_alone = not line_after.strip() and line_before.strip()[-1:] in ("", ":")
        is_whole_note = value == note.strip() and _WORD_AND_DIGIT.fullmatch(value)
        is_lone = is_whole_note or (is_alone and shapes.is_lone_password(value))
        is_secret = is_lone or shapes.is_strong_password(value) or _KEYPAD_CODE.fullmatch(value)
        if is_secret and not shapes.follows(note, start, "labels"):
            yield start, end
    if (terse := _THING_AND_NUMBER.fullmatch(note.strip())) and _is_things_code(terse):
        start = note.rindex(terse["number"])
        yield start, start + len(terse["number"])
    yield from (pair.span("password") for pair in _PAIR.finditer(note) if _is_pair(pair))
    for pair in _labelled_pair().finditer(note):
        if not shapes.is_placeholder(pair[1]):
            yield pair.span(1)


def _is_things_code(note: re.Match[str]) -> bool:
    """Tell "kids' tablet 1357" from "error 1357", "RTX 4090", a year and a time."""
    if shapes.is_year_time_or_round(note["number"]) or re.search(r"[A-Z]{2} $", note["thing"]):
        return False
    words = re.findall(r"[^\W_]+", note["thing"].lower())
    others = frozenset().union(*map(shapes.word_list, ("labels", "qualifiers", "quantities")))
    # A cue has had its say already, so "Fehlercode" and "エラーコード" are not judged again.
    return others.isdisjoint(words) and not re.search("code|コード|番号", note["thing"])


def _is_pair(pair: re.Match[str]) -> bool:
    user, password, is_spaced = pair["user"], pair["password"], pair["sign"].isspace()
    is_account = "." in user.partition("@")[2] or user.lower() in shapes.word_list("accounts")
    if is_account and not is_spaced and re.fullmatch("[a-z]+|[A-Z]{8,}", password):
        return password.lower() not in shapes.word_list("remarks") | shapes.word_list("users")
    if is_account:
        return shapes.is_password(password) or (not is_spaced and password.isdigit())
    if is_spaced or user.lower() in shapes.word_list("labels"):
        return False
    if pair["sign"] == "/" or (pair["sign"] == ":" and password.islower()):  # a branch, an image
        return shapes.is_strong_password(password.rstrip(".,)"))
    is_mixed = pair["sign"] == " / " and len(password) >= 8 and shapes.is_password(password)
    return is_mixed or shapes.is_lone_password(password)


@cache
def _labelled_pair() -> re.Pattern[str]:
    """Match "user bob pass tulip", where only the first label tells what the second means."""
    users = "|".join(shapes.word_list("users"))
    return re.compile(
        rf"\b(?:{users})(?: ?[:=] ?| )\S+[\s,/|]+(?:pass|pwd?|p|clave)(?: ?[:=] ?| )(\S{{4,}})\s*$",
        re.I | re.M,
    )


def _outermost(spans: list[TextSpan]) -> Iterator[TextSpan]:
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > reached:
            reached = end
            yield start, end
