"""Replies and forwards: their subjects, and telling the user's words from the quoted mail.

quotequail knows the usual introductions by their words. Those of other languages and clients are
known here by their shape: a dated line that ends in a colon, or a block of headers.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

import quotequail

from brainmail.mail import links
from brainmail.mail.signatures import END, HINT
from brainmail.media.days import day_in

_MAX_INTRODUCTION = 300
_MAX_HEADER_LINES = 12
_HEADER = re.compile(r"\*?([^\W\d][\w ().-]{0,24}?) ?[:：]\*?(?!//)(.*)")
_FROM = re.compile(
    "from|von|de|da|van|från|fra|od|lähettäjä|feladó|de la|kimden|gönderen|šalje|от|от кого"
    "|отправитель|від|від кого|από|差出人|送信者|发件人|寄件者|보낸 ?사람|من|מאת",
    re.I,
)
_SUBJECT = re.compile(
    "subject|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|ämne|emne|aihe|temat|předmět"
    "|predmet|naslov|tárgy|subiect|subiectul|konu|тема|θέμα|件名|主题|主旨|제목|الموضوع|נושא",
    re.I,
)
_FORWARD = re.compile(
    "forward|weitergeleit|transféré|transmis|réexpédié|re-?envi|inoltrat|doorgestuurd|encaminhad"
    "|vidarebe|videres|välitet|lähetetty viesti|przekaz|přepos|preposl|proslije|továbbít|redirec"
    "|iletilen|İletilen|переадрес|пересыл|пересла|перенаправ|転送|转发|轉寄|전달",
    re.I,
)
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_ADDRESS = re.compile(r"\w@[\w-]+\.\w")
_WHOLE_ADDRESS = re.compile(r"(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+", re.A)
_TIME = re.compile(r"\d[:.h]\d\d\b")
_YEAR = re.compile(r"(?:19|20)\d\d|\d[/.]\d\d?[/.]\d\d")
_OPENS_DATED = re.compile(r"On \w+,? (?:\d\d? \w+|\w+ \d\d?),?$")
_RULED = re.compile(r"-{2,} ?[^\s-][^-]{3,60}-{2,}")


_RE = "re|aw|sv|antw|odp|res|ynt|ответ|回复|回覆|答复|返信|답장"
_FWD = "fwd?|wg|tr|rv|enc|doorst|vb|vl|pd|ilt|пересл|转发|轉寄|転送|전달"
_PREFIX = re.compile(rf"(?:({_RE})|{_FWD})(?:\[\d+\])? ?[:：] ?|\[ext(?:ernal)?\]:? ?", re.I)
_SAYS_NOTHING = re.compile(
    r"[(\[<]?(?:(?:a )?notes? to (?:my)?self|no subject|untitled|kein betreff|ohne betreff"
    r"|notiz an mich(?: selbst)?|sans objet|aucun objet|pas d'objet|note à moi-même|sin asunto"
    r"|sem assunto|nessun oggetto|geen onderwerp|без темы|件名なし|無題|无主题|shared link)[)\]>]?",
    re.I,
)


@dataclass(frozen=True)
class Split:
    own: str
    quoted: str = ""  # without its introduction, headers and quote marks
    is_forward: bool = False  # as far as the introduction says
    introduction: str = ""  # "On Monday, Kim wrote:", or the headers
    is_marked: bool = False  # each quoted line began with ">", so own lines may follow the quote


@dataclass(frozen=True)
class Author:
    """The user, as an introduction may name them."""

    name: str
    has_addresses: Callable[[list[str]], bool]

    def wrote(self, introduction: str) -> bool:
        """Tell whether the quoted mail was from the user, and to nobody else."""
        headers = [(_HEADER.match(line), line) for line in map(_bare, introduction.split("\n"))]
        lines = [line for name, line in headers if not (name and _SUBJECT.fullmatch(name[1]))]
        senders = [name[2] for name, _ in headers if name and _FROM.fullmatch(name[1])]
        addresses = _WHOLE_ADDRESS.findall(" ".join(lines))
        if addresses and not self.has_addresses(addresses):
            return False
        sender = " ".join(senders or lines)
        return bool(_ADDRESS.search(sender)) or self._is_named_in(sender)

    def _is_named_in(self, line: str) -> bool:
        names = re.findall(r"\w+", self.name)
        if not names:
            return False
        if set(names) <= set(re.findall(r"\w+", line)):
            return True
        return bool(re.search(rf"\b{names[0]}\b(?! [A-Z])", line))  # but not "Kim Park"


def split(text: str) -> Split:
    lines = text.split("\n")
    bare = [_bare(line) for line in lines]
    for start in range(len(lines)):
        if bare[start] and (end := _end_of_introduction(lines, bare, start)):
            return _split_at(lines, bare, start, end)
    return Split(text)


def split_at_marks(text: str, author: Author) -> Split:
    """Split a reply whose quote has no introduction, or names the user in an unknown language."""
    lines = text.split("\n")
    end = next((number for number, line in enumerate(lines) if _is_quoted(line)), None)
    if end is None:
        return Split(text)
    bare = [_bare(line) for line in lines]
    start = next((number for number in reversed(range(end)) if bare[number]), end)
    if not bare[start].endswith((":", "：")):
        return _split_at(lines, bare, end, end)
    return _split_at(lines, bare, start, end) if author.wrote(bare[start]) else Split(text)


def sender_and_day(text: str) -> tuple[str, str]:
    """Return the name and the ISO date in the first forwarded headers of a text, or "" for each."""
    for paragraph in text.split("\n\n"):
        fields = [field for line in paragraph.split("\n") if (field := _HEADER.match(_bare(line)))]
        if sender := next((field[2] for field in fields if _FROM.fullmatch(field[1])), ""):
            name = re.split(r"[<\[(]|\S+@", sender)[0].strip(" \"'*")
            days = (day_in(field[2]) for field in fields if not _SUBJECT.fullmatch(field[1]))
            return name, next(filter(None, days), "")
    return "", ""


def without_quoted_lines(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _is_quoted(line))


def below_quoted_lines(text: str) -> str:
    lines = text.split("\n")
    ends = [number for number, line in enumerate(lines, 1) if _is_quoted(line)]
    return "\n".join(lines[ends[-1] :]) if ends else ""


def quoted_lines(text: str) -> str:
    return "\n".join(filter(_is_quoted, text.split("\n")))


def _bare(line: str) -> str:
    return links.labels_only(_DIRECTION_MARKS.sub("", line).lstrip(f"> \t{END}{HINT}")).rstrip()


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _unmarked(lines: list[str]) -> str:
    return "\n".join(re.sub(r"^\s*(?:> ?)+", "", line) for line in lines)


def _split_at(lines: list[str], bare: list[str], start: int, end: int) -> Split:
    own, rest = lines[:start], lines[end:]
    quoted = "\n".join(rest)
    # Marked lines can have the user's answer between or below them; unmarked ones run to the end.
    if is_marked := _is_quoted(next(filter(str.strip, rest), "")):
        own += [line for line in rest if not _is_quoted(line)]
        quoted = _unmarked([line for line in rest if _is_quoted(line)])
    is_forward = start < end and bool(_FORWARD.search(bare[start][:80]))
    return Split("\n".join(own), quoted, is_forward, _unmarked(lines[start:end]), is_marked)


def _end_of_introduction(lines: list[str], bare: list[str], start: int) -> int | None:
    """Return where the quoted mail's text begins, if its introduction begins on this line."""
    line = bare[start]
    is_ruled = bool(_RULED.match(line))
    if is_ruled and _ADDRESS.search(line):  # Yahoo runs the rule and the headers into one line
        return start + 1
    if len(line) > _MAX_INTRODUCTION:
        return None
    is_announced = is_ruled or (line.endswith((":", "：")) and bool(_FORWARD.search(line)))
    if is_announced or not line.strip("_-"):
        below = _next_filled(bare, start + 1)
        if end := _end_of_headers(bare, below, is_announced=is_announced):
            return end
        if is_ruled and (_FORWARD.search(line) or _is_known(line)):
            return _end_of_attribution(lines, bare, below) or start + 1
    return _end_of_headers(bare, start) or _end_of_attribution(lines, bare, start)


def _end_of_attribution(lines: list[str], bare: list[str], start: int) -> int | None:
    """Find "On Monday, … wrote:", which may be wrapped over up to three lines."""
    for end in range(start + 1, min(start + 3, len(bare)) + 1):
        line = " ".join(bare[start:end])
        if not line.endswith((":", "：")) or len(line) > _MAX_INTRODUCTION:
            continue
        if end > start + 1 and not _is_wrapped(bare[start:end]):
            continue
        below = _next_filled(bare, end)
        is_marked = below < len(lines) and _is_quoted(lines[below])
        signs = sum(bool(sign.search(line)) for sign in (_YEAR, _TIME, _ADDRESS))
        if is_marked and "brainmail" in bare[start].lower():  # the name on its mails
            return end
        if signs + is_marked >= 3 or ((signs or is_marked) and _is_known(line)):
            return end
    return None


def _is_wrapped(lines: list[str]) -> bool:
    """Tell one broken line from the user's own, which stands right above an attribution."""
    rest = " ".join(lines[1:])
    if not all(lines[:-1]) or (len(lines) > 2 and _is_known(rest)):
        return False
    if _YEAR.search(lines[0]):
        return not _YEAR.search(rest)
    return bool(_OPENS_DATED.match(lines[0]) and _YEAR.search(lines[1]) and not _is_known(rest))


def _is_known(line: str) -> bool:
    return len(quotequail.quote(line)) > 1


def _next_filled(bare: list[str], start: int) -> int:
    return next((n for n in range(start, min(start + 5, len(bare))) if bare[n]), len(bare))


def _end_of_headers(bare: list[str], start: int, *, is_announced: bool = False) -> int | None:
    first = _HEADER.match(bare[start]) if start < len(bare) else None
    if not first or not (is_announced or _FROM.fullmatch(first[1]) or _SUBJECT.fullmatch(first[1])):
        return None
    block = list(takewhile(bool, bare[start : start + _MAX_HEADER_LINES]))
    names, length = [], 0
    for number, line in enumerate(block):
        if match := _HEADER.match(line):
            names.append(match[1])
            length = number + 1
        elif not _ADDRESS.search(line) and not any(map(_HEADER.match, block[number + 1 :][:1])):
            break  # neither a wrapped list of recipients nor a wrapped subject
    has_address = any(map(_ADDRESS.search, block[:length]))
    signs = any(map(_FROM.fullmatch, names)) + any(map(_SUBJECT.fullmatch, names)) + has_address
    is_block = signs + is_announced + (len(names) >= 4) >= 3 or (is_announced and signs >= 1)
    return start + length if is_block else None


def without_prefixes(subject: str) -> str:
    position = 0
    while match := _PREFIX.match(subject, position):
        position = match.end()
    return subject[position:]


def is_reply_subject(subject: str) -> bool:
    return bool(re.match(rf"(?:\[\w+\] )?(?:{_RE})(?:\[\d+\])? ?[:：]", subject, re.I))


def is_forward_subject(subject: str) -> bool:
    return bool(re.match(rf"(?:\[\w+\] )?(?:{_FWD}) ?[:：]", subject, re.I))


def is_empty_subject(subject: str) -> bool:
    return bool(_SAYS_NOTHING.fullmatch(subject))
