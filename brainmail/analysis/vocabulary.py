"""The names of topics: one key for all the spellings of each, and what is fit to be one."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from brainmail.text.sentences import data_file, stop_words
from brainmail.text.stems import base_form

_LONGEST_NAME = 40
_MOST_WORDS = 5
_READ_CHARACTERS = 200

_PLAIN_NAME = re.compile("[A-Za-z0-9]+(?: [A-Za-z0-9]+)*")
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_DOT_OR_POSSESSIVE = re.compile(r"['’]s\b|(?<=\b\w)\.(?!\d)|['’]")
_SIGNED = re.compile(r"(?<![\w.])\.(?=net\b)|(?<=\b[a-z])\+\+|(?<=\b[a-z])#|(?<=\d)\.(?=\d)")
_SIGNS = {".": "dot", "++": "plusplus", "#": "sharp"}
_FILLERS = ("and", "the")
_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in (
        (r"(?<=...)our(?=$|s$|al|ite|ing|hood)", "or"),
        (r"(?<=...[iy])s(?=ation|e$|es$|ed$|ing$|er$|ers$)", "z"),
        (r"(?<=..[bt])re(?=s?$)", "er"),
        (r"(?<=...)ence(?=s?$)", "ense"),
        (r"(?<=...)ogue(?=s?$)", "og"),
        (r"(?<=...e)ll(?=ing|er)", "l"),
        (r"(?<=.)ae(?=..)", "e"),
    )
]
_MAY_BE_BRITISH = re.compile("our|[iy]s[aei]|[bt]re|ence|ogue|ell|ae")

_EDGES = " \"'`“”‘’«»„「」*_~#•·-–—,;:!?。、"
_LIST_NUMBER = re.compile(r"^\d{1,2}[.)] ")
_CLOSING_DOT = re.compile(r"(?<=[\"”»*])\.$")
_NOT_A_NAME = re.compile(r"://|^www\.|\S@\S|[<>{}\[\]|\\=]")
_EMPTY_NAMES = "none, null, n/a, unknown, other, misc, miscellaneous, general, topic, tag, untitled"


def topic_data() -> dict[str, Any]:
    return data_file("topics.toml")


def topic_key(name: str) -> str:
    """The key that all spellings and short forms of a topic share; "" if it has no letters."""
    key = _spelling_key(name[:_READ_CHARACTERS])
    in_full = _in_full().get(key)
    return _spelling_key(in_full) if in_full else key


def tidy_topic(name: str) -> str:
    """The name as it is shown, or "" if it is no name for a topic."""
    name = _cleaned(name[:_READ_CHARACTERS])
    if _NOT_A_NAME.search(name):
        return ""
    key = _spelling_key(name)
    if name.islower() and key in _in_full():
        return _in_full()[key]  # "Ml" would be nobody's spelling
    words = name.split()
    if (
        not any(map(str.isalpha, key))
        or len(name) > _LONGEST_NAME
        or len(words) > _MOST_WORDS
        or key in _empty_keys()
        or (not name.isupper() and stop_words("en").issuperset(name.lower().split()))
    ):
        return ""
    # "iPhone" and "eBPF" keep their small first letter.
    return name[0].upper() + name[1:] if words[0].islower() else name


def product_name(name: str) -> str:
    """Return "Kafka" for "Apache Kafka", "Mac" for "MacBook", and any other name as it is."""
    first, _, rest = name.partition(" ")
    if first in _makers() and rest[:1].isupper():
        return rest
    return _products().get(topic_key(name), name)


@cache
def _products() -> dict[str, str]:
    listed = topic_data()["models"].items()
    return {topic_key(model): name for name, models in listed for model in models.split(", ")}


@cache
def _makers() -> frozenset[str]:
    return frozenset(topic_data()["makers"].split())


def with_heading(name: str) -> list[str]:
    """Return the name, and then any heading that it is a synonym of."""
    heading = _headings().get(topic_key(name))
    return [name, heading] if heading else [name]


@cache
def _headings() -> dict[str, str]:
    rows = (row.split(":") for row in data_file("topics_synonyms.toml")["synonyms"].split(";"))
    return {topic_key(n): " ".join(head.split()) for head, names in rows for n in names.split(",")}


@cache
def _empty_keys() -> frozenset[str]:
    return frozenset(map(_spelling_key, _EMPTY_NAMES.split(", ")))


def _cleaned(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name):
        return name
    spaced = " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").split())
    name = _LIST_NUMBER.sub("", "".join(filter(str.isprintable, spaced))).lstrip(_EDGES)
    name = _CLOSING_DOT.sub("", name).rstrip(_EDGES.replace("#", ""))
    # The last dot of "U.S." stays, and that of a sentence goes.
    return name if name[-3:-2] == "." else name.rstrip(". ")


@cache
def _in_full() -> dict[str, str]:
    listed = topic_data()["short_forms"].items()
    return {_spelling_key(form): name for name, forms in listed for form in forms.split(", ")}


@lru_cache(maxsize=10_000)
def _spelling_key(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name):  # as most are, and they need none of the rest
        return _joined(name.lower().split())
    name = _ACCENT.sub("", unicodedata.normalize("NFKD", name).casefold())
    name = _DOT_OR_POSSESSIVE.sub("", _SIGNED.sub(lambda sign: _SIGNS[sign[0]], name))
    # Marks are kept with the letters: they are the vowels of Hindi and the voicing of kana.
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in name).split()
    return _joined(words)


def _joined(words: list[str]) -> str:
    kept = [word for word in words if word not in _FILLERS] or words
    return unicodedata.normalize("NFC", "".join(map(_plain_word, kept)))


@lru_cache(maxsize=10_000)
def _plain_word(word: str) -> str:
    for british, american in _BRITISH if _MAY_BE_BRITISH.search(word) else ():
        word = british.sub(american, word)
    # Or PyPI would be PyPy, and HTTPS a plural.
    return word if word.endswith("i") or word == "https" else base_form(word, "en")
