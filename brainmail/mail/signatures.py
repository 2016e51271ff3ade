"""Setting the signature aside. In doubt a line stays: a stray name does little harm."""

import re
import textwrap
from itertools import groupby
from typing import NamedTuple

from brainmail.mail import footers, links
from brainmail.mail.links import FoundLink
from brainmail.text.urls import site_of

HINT = "\x06"  # where HTML shows that a signature may begin; users also type there
END = "\x05"  # where HTML shows that it is over

_DELIMITERS = ("--", HINT)
_MAX_LINES = 15
_MAX_DELIMITED_LINES = 60  # blank ones included
_MAX_WIDTH = 2000  # of a line, with its links' addresses
_BLANK_LINES = re.compile(r"\n\n\n+")
_RULE = re.compile(r"[-_=*—–~━─＝]{2,}|—")
_CLOSING = re.compile(
    r"(?:(?:with )?(?:best|kind|warm|warmest) (?:regards|wishes)|regards|best|cheers|thanks"
    r"|many thanks|thank you|sincerely|all the best|(?:mit )?(?:freundliche|viele|beste|liebe)n? "
    r"gr(?:ü|ue)(?:ß|ss)en?|gruß|bien à (?:vous|toi)"
    r"|(?:bien )?cordialement|(?:un )?saludos?|atentamente|cumprimentos"
    r"|atenciosamente|(?:cordiali|distinti) saluti|met vriendelijke groet(?:en)?|pozdrawiam"
    r"|med vänliga? hälsning(?:ar)?|med ve[n]+lig hilsen|mvh|с уважением)[,.!]?",
    re.I,
)
_POSTSCRIPT = re.compile(r"p\.? ?p?s\b|[-*•] (?![\x01+]|http)|\d+[.)] |todo\b", re.I)
_PHONE = re.compile(r"\+?\d[\d ()./-]{7}")
_EMAIL = re.compile(r"\w@([\w-]+)\.\w")
_WEB = re.compile(r"://|www\.")
_ROLE = re.compile(
    r"\||\b(?:Engineer|Developer|Manager|Director|Professor|Founder|Consultant|Designer|Head of"
    r"|Department|University|PhD|C[ETF]O|Ltd|Inc|LLC|GmbH)\b",
    re.I,
)
_JOINING = frozenset({"of", "at", "and", "for", "in", "de", "der", "van", "von", "und", "für"})
_CALLING_CARD = re.compile(
    r"//(?:\w+\.)?(?:calendly\.com|cal\.com|orcid\.org|scholar\.google\.|zoom\.us/my/)|/bookwithme/"
    r"|//(?:\w+\.)?(?:twitter|x|github|gitlab|instagram|facebook|keybase|t|wa)\.\w+/[\w.-]+/?$"
    r"|//[^/]+/(?:(?:in|company|user|u|c|channel|people|profile)/[^/]+|[@~][\w.]+|about|contact|blog)/?$"
)


class Parted(NamedTuple):
    text: str
    aside: str


def parted(text: str, sender: str = "") -> Parted:
    """Part a text from its signatures, footers and disclaimers. The sender's name helps."""
    lines, small_print = _without_footers(text.split("\n"))
    lines, signatures = _without_delimited(lines, sender)
    filled = [number for number, line in enumerate(lines) if line.strip()]
    for number in filled[-_MAX_LINES:]:
        if _starts_signature(lines, number, sender, is_first=number == filled[0]):
            lines, signatures = lines[:number], lines[number:] + signatures
            break
    while lines and (not lines[-1].strip() or _RULE.fullmatch(lines[-1].strip())):
        lines.pop()
    return Parted(tidied("\n".join(lines)), tidied("\n".join([*signatures, "", *small_print])))


def at_delimiter(text: str) -> Parted:
    """Part what stands below a quote at "--". Past that, only a postscript or a link is meant."""
    above, *below = re.split(r"(?m)^\s*--\s*$", text, maxsplit=1)
    if not below:
        return Parted(text, "")
    lines = below[0].strip().split("\n")
    is_own = (re.match(r"(?i)p\.? ?s\b", line) or _is_shared_link(line) for line in lines)
    end = next((number for number, own in enumerate(is_own) if own), len(lines))
    return Parted(tidied("\n".join([above, *lines[end:]])), tidied("\n".join(lines[:end])))


def _is_shared_link(line: str) -> bool:
    return not links.prose(line).strip(" <>") and not all(map(_is_profile, links.found_in(line)))


def tidied(text: str) -> str:
    """Drop needless blank lines and spaces, and keep each line's indentation against the others."""
    if not text:
        return ""
    lines = (line.rstrip() for line in text.replace(END, "").replace(HINT, "").split("\n"))
    text = _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip("\n")
    if not text[:1].isspace():
        return text
    return re.sub(r"^ (?! )", "", textwrap.dedent(text))  # one space is no indentation


def _without_delimited(lines: list[str], sender: str) -> tuple[list[str], list[str]]:
    """Take out what follows each delimiter, as far as it looks like a signature."""
    kept: list[str] = []
    signatures: list[str] = []
    resume, has_link = 0, False
    for number, line in enumerate(lines):
        if number < resume or line == END:
            continue
        if line.strip() not in _DELIMITERS:
            kept.append(line)
            has_link = has_link or "://" in line
            continue
        below = _block(lines[number + 1 : number + 1 + _MAX_DELIMITED_LINES])
        if _opens_signature(below, sender, is_below_link=has_link):
            length = _signature_length(below, sender)
            signatures += below[:length]
            resume = number + 1 + length
        elif line != HINT and any(map(str.strip, below)):
            kept.append(line)
    return kept, signatures


def _block(lines: list[str]) -> list[str]:
    """Return the lines as far as the next delimiter, or the end that HTML shows."""
    ends = (number for number, line in enumerate(lines) if line.strip() in (END, *_DELIMITERS))
    return lines[: next(ends, len(lines))]


def _opens_signature(lines: list[str], sender: str, *, is_below_link: bool) -> bool:
    """Tell whether lines begin with the sender's name, or another with the details of a card."""
    filled = [line.strip() for line in lines if line.strip() and not _RULE.fullmatch(line.strip())]
    has_closing = bool(filled and _CLOSING.fullmatch(filled[0]))
    head, *rest = filled[has_closing:] or [""]
    if not head or len(head) > _MAX_WIDTH or _POSTSCRIPT.match(head):
        return has_closing and not head
    if _names_sender(head, sender):
        return True
    if not links.prose(head).strip(" <>|") and (found := links.found_in(head)):
        return all(
            _is_own_site(link, sender) or (is_below_link and _is_profile(link)) for link in found
        )
    if not (_is_name(links.labels_only(head)) and _fits_signature(head)):
        return False
    details = [line for line in (head, *rest[:_MAX_LINES]) if _fits_signature(line)]
    if has_closing or any(_ROLE.search(line) and _is_caption(line) for line in details):
        return True
    # A name with a number, or a title with its link, is a note too: it takes more to tell.
    contacts = sum(bool(kind.search(line)) for line in details for kind in (_PHONE, _EMAIL, _WEB))
    if " " in sender:
        return contacts > 1
    has_own_site = any(_is_own_site(link, head) for link in links.found_in("\n".join(details)))
    return has_own_site or contacts > (0 if " " in head and len(details) > 1 else 1)


def _signature_length(lines: list[str], sender: str) -> int:
    """Return where a signature ends: at its last detail, above whatever the user typed below it."""
    length, names = 0, sender
    is_past_gap = is_in_doubt = False
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line:
            if is_in_doubt:
                break
            is_past_gap = length > 0
            continue
        if len(line) > _MAX_WIDTH or _POSTSCRIPT.match(line):
            break
        if _has_saved_link(line, names, is_past_gap=is_past_gap):
            break
        if is_past_gap:
            is_part = _is_detail(line) and (
                _is_caption(line.rpartition(": ")[2]) or _is_motto(line)
            )
        else:
            is_part = _is_detail(line) or _is_caption(line)
        is_in_doubt = not (is_part or _names_sender(line, sender) or _CLOSING.fullmatch(line))
        if not is_in_doubt:
            length, names = number, " ".join([names, links.prose(line), *_EMAIL.findall(line)])
    return length


def _is_detail(line: str) -> bool:
    """Tell a line that signatures have and notes seldom do: contact, role, motto or rule."""
    if _RULE.fullmatch(line) or _is_motto(line) or re.fullmatch(r"\(?\w+/\w+\)?|\S+\.\w+", line):
        return True
    is_contact = any(kind.search(line) for kind in (_PHONE, _EMAIL, _WEB, _ROLE))
    return is_contact and not _is_sentence(line)


def _is_motto(line: str) -> bool:
    return line.startswith(tuple('"“„«'))


def _is_caption(line: str) -> bool:
    """Tell a line in title case, as names, roles and streets are and "Buy milk" is not."""
    words = _ROLE.sub("", links.prose(line)).split()
    return len(words) <= 14 and all(
        word in _JOINING for word in words if word.isalpha() and word.islower()
    )


def _without_footers(lines: list[str]) -> tuple[list[str], list[str]]:
    kept: list[str] = []
    aside: list[str] = []
    for _, group in groupby(lines, lambda line: line.strip() in ("", END, *_DELIMITERS)):
        paragraph = list(group)
        length = footers.disclaimer_length(paragraph)
        aside += paragraph[:length]
        kept += _unfooted(paragraph[length:], aside)
    if not any(map(footers.is_app_advert, kept)):
        return kept, aside
    # An app advertises itself below the link that it shares.
    below = next((number for number, line in enumerate(kept, 1) if links.found_in(line)), len(kept))
    aside += filter(footers.is_app_advert, kept[below:])
    return kept[:below] + [line for line in kept[below:] if not footers.is_app_advert(line)], aside


def _unfooted(paragraph: list[str], aside: list[str]) -> list[str]:
    """Return the lines that are no footers. Those that may be the user's after all go aside."""
    kept = []
    is_below_footer = False
    for line in paragraph:
        # A footer's own link may be wrapped on to the next line.
        if is_below_footer and _is_footers_link(line):
            if not footers.has_product_link(line):
                aside.append(line)
        elif not (is_below_footer := footers.is_footer(line)):
            kept.append(line)
        else:
            # Some apps put their footer on the same line as the link that they share.
            kept += [link.written for link in footers.shared_links(line)]
            aside += [] if footers.is_stock(line) else [line]
    return kept


def _is_footers_link(line: str) -> bool:
    if links.prose(line).strip(" <>"):
        return False
    is_known = line.lstrip().startswith(("<http", "www.avast.", "www.avg.", "https://tuta"))
    return is_known or footers.has_product_link(line)


def _starts_signature(lines: list[str], number: int, sender: str, *, is_first: bool) -> bool:
    """Tell whether a closing, a name or a rule begins a signature that runs to the end."""
    line = lines[number].strip()
    is_name = " " in sender and _name_in(line) == sender.casefold()
    is_closing = bool(_CLOSING.fullmatch(line))
    if not (is_name or is_closing or _RULE.fullmatch(line)):
        return False
    rest = [other.strip() for other in lines[number + 1 :] if other.strip()]
    if not all(map(_fits_signature, rest)) or _signature_length(rest, sender) < len(rest):
        return False
    if is_name:
        is_bare = not rest and line.casefold() == sender.casefold()
        return is_bare or (_fits_signature(line) and any(map(_is_detail, rest)))
    if not rest or not _is_name(links.labels_only(rest[0])):
        return False
    if _names_sender(rest[0], sender):
        return True
    if is_first:
        return False
    # People also rule off their thoughts, so a plain rule needs more proof than a closing does.
    details = sum(_is_detail(other) for other in rest[1:] if not _RULE.fullmatch(other))
    return details >= 2 - is_closing or (is_closing and len(rest) <= 3 and not line.isalpha())


def _name_in(line: str) -> str:
    return re.split(r"[,|]", line)[0].strip(" *").casefold()


def _names_sender(line: str, sender: str) -> bool:
    """Tell whether a line begins with the sender's name, a part of it or its initials."""
    names = re.findall(r"\w+", sender.casefold())
    written = re.findall(r"\w+", re.split(r" [-–—•·(]", _name_in(links.labels_only(line)))[0])
    if not (names and written):
        return False
    initials = [name[0] for name in names]
    known = {*names, *initials, "".join(initials), "dr", "prof"}
    return set(written) <= known or (len(names) > 1 and {*names} <= {*written} and _is_name(line))


def _is_name(line: str) -> bool:
    words = re.split(r"[,|]", line)[0].strip("* ").split()
    return 0 < len(words) <= 4 and all(map(_starts_like_a_name, (words[0], words[-1])))


def _starts_like_a_name(word: str) -> bool:
    return word[0].isalpha() and not word[0].islower()  # some scripts have no capitals


def _is_sentence(line: str) -> bool:
    words = links.prose(line).split()
    return len(words) > 14 or sum(word.isalpha() and word.islower() for word in words) > 3


def _fits_signature(line: str) -> bool:
    if len(line) > _MAX_WIDTH or _is_sentence(line) or _POSTSCRIPT.match(line):
        return False
    return all(map(_is_profile, links.found_in(line)))


def _has_saved_link(line: str, names: str, *, is_past_gap: bool) -> bool:
    """Tell a link that a share sheet put below the signature from one that is part of it."""
    if re.search(r"\b(?:my|our)\b", links.prose(line), re.I) and not _is_sentence(line):
        return False
    others = [
        link for link in links.found_in(line) if link.is_bare and not _is_own_site(link, names)
    ]
    is_parted = is_past_gap and any(link.is_site_root for link in others)
    return is_parted or any(link.is_card or not _is_profile(link) for link in others)


def _is_profile(link: FoundLink) -> bool:
    """Signatures link to home pages and profiles; a longer address is probably something saved."""
    return link.is_site_root or bool(_CALLING_CARD.search(link.url))


def _is_own_site(link: FoundLink, names: str) -> bool:
    words = re.findall(r"\w+", names.casefold())
    own = {*words, *("".join(words[n : n + 2]) for n in range(len(words)))}
    labels = re.split(r"[.-]", site_of(link.url).rpartition(".")[0])
    return any(len(label) > 2 and label in own for label in labels)
