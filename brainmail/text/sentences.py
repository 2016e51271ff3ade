"""Plain text as paragraphs, sentences and words, and the language it is written in."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

HIRAGANA = "\u3041-\u309f"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff"
HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff"
# Scripts that put no space between words. A search skips to a leading set, but not to a "+".
UNSPACED = re.compile(f"[{HIRAGANA}{KATAKANA}{HAN}][{HIRAGANA}{KATAKANA}{HAN}]*")
# The letters and digits of the other scripts. Unlike \w it has the vowel signs of Indic ones.
LETTER = "[0-9A-Za-zÀ-ÖØ-öø-\u060b\u0620-\u0963\u0966-\u1fff\uac00-\ud7a3]"
_CLOSERS = "\"'”’“»«)\\]」』）"

_LETTERS = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_LANGUAGE_SAMPLE = 1200
_SURELY_ENGLISH = 0.35  # the share of its words that are English grammar
_CHARACTERS_A_WORD = 2.5

_FINISHED = re.compile(rf"[.!?…。！？।؟](?: ?[{_CLOSERS}]){{0,3}}$")
_LIST_ITEM = re.compile(r"(?:[-*•◦▪–#|>]+|\d{1,3}[.)]|\[\d{1,3}\]) ")
_NO_SPACE_AFTER = re.compile(f"[\u3000-\u30ff\uff00-\uffef{HAN}]")
# Nobody wraps prose outside these widths: such lines are a list, or paragraphs already.
_WRAP_WIDTHS = range(25, 160)
_MAIL_WIDTHS = range(66, 81)  # at which mail programs break a line
# Every branch begins with a mark from one set, which lets the search skip over letters quickly.
_BOUNDARY = re.compile(
    r"(?P<stop>[.!?…।؟。！？「（])(?:"
    r"(?<=「)[^「」]{0,200}」|(?<=（)[^（）]{0,200}）|(?<=[。！？])(?![。！？」』）])"
    rf"|(?<![「（。！？])(?:[{_CLOSERS}]{{1,3}}| [»”])?(?:\[\d{{1,3}}\]){{0,6}};?"
    r" (?=(?:[\"'`“‘„«»(\[¿¡] ?){0,3}(?P<next>\w{1,20})))"
)
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]|[^\W\d_]")
# A full stop after one of these never ends a sentence.
_TITLES = re.compile(
    "mr|mrs|ms|messrs|dr|prof|st|mt|ft|sen|sens|rep|reps|gov|gen|lt|col|maj|sgt|capt|cmdr|adm|rev"
    "|hon|det|supt|atty|vs|v|e\\.g|i\\.e|cf|approx|bzw|ca|vgl|ggf|inkl|evtl|sog|bspw|hr|hl|z\\.b"
    "|d\\.h|u\\.a|mme|mlle|mm|sra|srta|dra|ud|uds|sig|dott"
)
# After one of these it does only before a word like "The".
_ABBREVIATIONS = re.compile(
    "jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez|inc|corp|co|ltd|bros|jr|sr|dept|ave"
    "|blvd|etc|al|figs?|eq|vol|pp|nr|abs|mio|mrd|usw|str|tel|env|pág|núm|ee|uu"
    "|ala|ariz|calif|colo|conn|fla|ga|ill|ind|kan|ky|md|mass|mich|minn|mo|neb|nev|okla|ore|pa"
    "|tenn|va|vt|wash|wis|wyo"
)
_ORDINAL = re.compile(r"\d{1,2}(?:\.\d{1,2})?")
# A German page that quotes English may be taken for English.
_GERMAN_MONTHS = ("Januar", "Februar", "März", "Mai", "Juni", "Juli", "Oktober", "Dezember")


@cache
def data_file(name: str) -> dict[str, Any]:
    """Read one of the TOML files that ship in this package's data folder. Callers share it."""
    return tomllib.loads((Path(__file__).parent / "data" / name).read_text(encoding="utf-8"))


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    return {code: frozenset(words.split()) for code, words in data_file("stop_words.toml").items()}


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for code, words in _stop_lists().items():
        for word in words:
            found.setdefault(word, []).append(code)
    return found


def stop_words(language: str) -> frozenset[str]:
    """The language's grammatical words in lower case; English ones for an unknown language."""
    lists = _stop_lists()
    return lists.get(language, lists["en"])


@cache
def word_class(language: str, name: str) -> frozenset[str]:
    """One of the lists in data/word_classes.toml; it is empty if the language has none."""
    return frozenset(data_file("word_classes.toml").get(language, {}).get(name, "").split())


def language_of(text: str) -> str:
    """The ISO 639-1 code of the language the text opens in, or "" if that is unclear."""
    return _language_of_sample(text[:_LANGUAGE_SAMPLE])


@lru_cache(maxsize=8)  # Each step in analysing an article asks again.
def _language_of_sample(sample: str) -> str:
    if not sample.isascii() and (language := _language_by_script(sample)):
        return language
    spaced = sample.lower().split()
    if sum(map(stop_words("en").__contains__, spaced)) > max(20, _SURELY_ENGLISH * len(spaced)):
        return "en"  # as most texts are, with no need to try each language
    words = _LETTERS.findall(sample.lower().replace("’", "'"))
    hits = Counter(chain.from_iterable(filter(None, map(_languages_by_stop_word().get, words))))
    best, second = sorted(_stop_lists(), key=hits.__getitem__, reverse=True)[:2]
    return best if hits[best] > hits[second] and hits[best] >= max(2, len(words) / 10) else ""


def _language_by_script(sample: str) -> str:
    if len(_HANGUL.findall(sample)) > len(sample) / 5:
        return "ko"
    unspaced = "".join(UNSPACED.findall(sample))
    if len(unspaced) <= len(sample) / 6:
        return ""
    return "ja" if len(_KANA.findall(unspaced)) > len(unspaced) / 20 else "zh"


def word_count(text: str) -> int:
    """How many words the text has, or would have if its script put spaces between them."""
    characters = 0 if text.isascii() else sum(map(len, UNSPACED.findall(text)))
    if not characters:
        return len(text.split())
    spaced = sum(any(map(str.isalnum, word)) for word in UNSPACED.sub(" ", text).split())
    return spaced + max(1, round(characters / _CHARACTERS_A_WORD))


def is_finished(sentence: str) -> bool:
    """Whether it ends as a sentence does, which headings, list items and code do not."""
    return _FINISHED.search(sentence[-8:]) is not None


def paragraphs(text: str, *, typeset: bool = False) -> list[str]:
    """The text's paragraphs with single spaces: one a line, unless lines were wrapped.

    `typeset` text, such as a PDF's, is known to be wrapped, and its hyphens may split words.
    """
    lines = [" ".join(line.split()) for line in text.splitlines()]
    width = _wrap_width(lines, typeset)
    found: list[list[str]] = []
    for previous, line in pairwise(["", *lines]):
        if _runs_on(previous, line, width):
            found[-1][-1:] = _joinable(previous, line, typeset), line
        elif line:
            found.append([line])
    return ["".join(parts) for parts in found]


def _wrap_width(lines: list[str], typeset: bool) -> int:
    """The column at which the lines were wrapped, or 0 if they were not."""
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 4 // 5] if lengths else 0
    if width not in _WRAP_WIDTHS:
        return 0
    full = [line for line in lines if len(line) >= width * 0.8]
    broken = sum(not is_finished(line) for line in full)
    looks_wrapped = len(lengths) > 2 and len(full) >= len(lengths) * 0.4 and broken > len(full) / 2
    return width if typeset or looks_wrapped else 0


def _runs_on(line: str, following: str, width: int) -> bool:
    """Whether a paragraph goes on. It ends at a blank line, a list item or a line cut short."""
    if not line or not following or _LIST_ITEM.match(following):
        return False
    if not width:
        ends_midway = line[-1].isalpha() or line[-1] == ","
        return ends_midway and following[0].islower() and len(line) >= 40
    if is_finished(line) or line.endswith(":"):
        # Had the next word fitted, the line would not have ended here.
        return len(line) + len(following[:15].split()[0]) >= width * 0.95
    return len(line) >= width * (0.4 if following[0].islower() else 0.75)


def _joinable(line: str, following: str, typeset: bool) -> str:
    """The line as it must end for the following one to be added to it."""
    if typeset and line.endswith("-") and line[-2:-1].isalpha():
        return line[:-1] if following[0].islower() else line
    return line if _NO_SPACE_AFTER.match(line[-1]) else f"{line} "


def rejoined(lines: Iterable[str], goes_on: Callable[[str, str], bool]) -> list[str]:
    """The lines, with those joined that a mail program broke.

    `goes_on` says whether a line's words may continue those of a full line above it.
    """
    found: list[str] = []
    for above, line in pairwise(["", *lines]):
        with_next_word = len(above) + 1 + len(line.partition(" ")[0])
        is_full = len(above) <= _MAIL_WIDTHS[-1] and with_next_word >= _MAIL_WIDTHS[0]
        if above and line and is_full and goes_on(above, line):
            found[-1] += f" {line}"
        else:
            found.append(line)
    return found


def sentences(text: str) -> list[str]:
    """The text's sentences in order. A heading or a list item counts as one."""
    language = language_of(text)
    return [each for part in paragraphs(text) for each in split_paragraph(part, language)]


def split_paragraph(paragraph: str, language: str) -> Iterator[str]:
    """The sentences of one of `paragraphs`, for a caller who knows the language."""
    start = 0
    for boundary in _BOUNDARY.finditer(paragraph):
        if _ends_sentence(boundary, start, language):
            yield paragraph[start : boundary.end()].strip()
            start = boundary.end()
    if rest := paragraph[start:].strip():
        yield rest


def _ends_sentence(boundary: re.Match[str], start: int, language: str) -> bool:
    following = boundary["next"]
    if following is None:
        # A Japanese quotation is matched whole, so that the stops inside it are passed over.
        return boundary[0] in "。！？"
    if following.islower():
        return False
    if boundary["stop"] != "." or boundary[0] != ". ":
        return True
    before = boundary.string[max(start, boundary.start() - 12) : boundary.start()]
    word = before.rpartition(" ")[2].lstrip("\"'`“‘„«([").rpartition("-")[2].lower()
    if _TITLES.fullmatch(word) or (word == "no" and following.isdigit()):
        return False
    if before.isdigit() and len(before) < 3:
        return False  # The number of a list item.
    is_ordinal = _ORDINAL.fullmatch(word) and (language == "de" or following in _GERMAN_MONTHS)
    if is_ordinal or _INITIALS.fullmatch(word) or _ABBREVIATIONS.fullmatch(word):
        return len(following) > 1 and following.lower() in stop_words(language)
    return True
