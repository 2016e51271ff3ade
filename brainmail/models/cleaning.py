"""A model's words as plain text: all of the words, and nothing that a program would follow."""

import html
import re
import unicodedata

from brainmail.text.layout import CODE_SPAN

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_IMAGE = re.compile(r"!\[[^\[\]]{0,300}\](?:\([^()]{0,2000}\)|\[[^\[\]]{0,50}\])")
# Not a call, such as handlers[0](request).
_LINK = re.compile(r"(?<![\w\]])\[([^\[\]]{0,300})\]\([^()]{0,2000}\)")
# Markup has an attribute or an end. Vec<T> and "the <dialog> element" are words.
_TAG = re.compile(r"<[A-Za-z]\w*\s[^<>]{0,2000}=[^<>]{0,2000}>|</[A-Za-z]\w*>|<\|\w+\|>|<br ?/?>")
_ELEMENT = re.compile(r"<(\w+)>([^<>]{0,2000})</\1>")
_LINE_MARK = re.compile(r"^[ \t]{0,8}(?:#{1,6}|[-*+>•])[ \t]+", re.MULTILINE)
# Only a pair is emphasis: *args and 2**10 are words.
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|~~)(?=[^\s*])(.{1,1000}?)(?<=[^\s*])\1(?![A-Za-z\d*])")
# Japanese and Chinese put no space around an address, so their characters end it too.
_URL = re.compile(
    r"(?:(?<![a-z\d+])[a-z\d+]*://|\b(?:mailto|tel|sms|data|javascript):(?=\S))"
    r"(?:[^\s\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]*[\w/](?<![\u3000-\u9fff]))?",
    re.IGNORECASE,
)
_LONE_LINK = re.compile(r"(?:^|(?<=[.!?]))(?: ?\[link\])+$| \(\[link\]\)")
# Mail programs make a link of a host's name. Other endings are as often code: asyncio.run, main.rs.
_HOST = re.compile(
    r"(?<![a-z\d.-])(?:www(?:\.[a-z\d-]+)+|(?:[a-z\d-]+\.)+"
    r"(?:com|org|net|edu|gov|biz|xyz|example|io|ai|dev|app|me|co|uk|de|ru|cn"
    r"|(?![jt]s/)[a-z]{2,}(?=/[a-z])))(?![a-z\d_(])/?",
    re.IGNORECASE,
)
_BRAND = re.compile(r"[A-Z][A-Za-z]+\.[A-Za-z]+")
_MOST_ROUNDS = 10


def plain_prose(text: str) -> str:
    """Return the text without markup, with "[link]" for a URL and "[.]" in a host's name."""
    lines = _cleaned(_THINKING.sub("", text).replace("`", "")).splitlines()
    return "\n".join(filter(None, (" ".join(_LINE_MARK.sub("", line).split()) for line in lines)))


def prose_with_code(line: str) -> str:
    """Clean one line as `plain_prose` does, but leave what is in backticks as it is."""
    parts = re.split(CODE_SPAN, visible(line))
    # Each span is put aside under a number of its own, as a picture may take one away with it.
    held = "".join(f"\ue000{at}\ue001" if at % 2 else part for at, part in enumerate(parts))
    spans = {str(at): f"`{parts[at]}`" for at in range(1, len(parts), 2)}
    cleaned = " ".join(_cleaned(held).split())
    return re.sub("\ue000(\\d+)\ue001", lambda found: spans.get(found[1], ""), cleaned)


def visible(text: str) -> str:
    """Return the text without control and direction marks. U+200C is Persian spelling."""
    hidden = ("Cc", "Cf", "Cs")
    return "".join(c for c in text if c in "\n\t\u200c" or unicodedata.category(c) not in hidden)


def _cleaned(text: str) -> str:
    # Taking one thing out can join the halves of another, so go on until nothing changes.
    for _ in range(_MOST_ROUNDS):
        before, text = text, _cleaned_once(text)
        if text == before:
            return text
    return ""


def _cleaned_once(text: str) -> str:
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    text = re.sub("(?<=[!-~])\u200c", "", visible(text))
    text = _LINK.sub(r"\1", _IMAGE.sub("", text))
    text = _EMPHASIS.sub(r"\2", _TAG.sub(" ", _ELEMENT.sub(r"\2", text)))
    text = _HOST.sub(_unlinkable, _URL.sub("[link]", text))
    return "\n".join(_LONE_LINK.sub("", " ".join(line.split())) for line in text.splitlines())


def _unlinkable(host: re.Match[str]) -> str:
    """Leave a name such as Booking.com or ASP.NET as it is."""
    return host[0] if _BRAND.fullmatch(host[0]) else host[0].replace(".", "[.]")
