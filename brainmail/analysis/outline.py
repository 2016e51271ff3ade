"""A text's sentences, each with its place in the text, and without the page's furniture."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from brainmail.analysis.wording import CAPTION, cue, plain, without_opening
from brainmail.text.layout import FENCED
from brainmail.text.sentences import is_finished, paragraphs, split_paragraph, word_count
from brainmail.text.shape import CODE, LIST_ITEM, PARAGRAPH, QUOTE, TextBlock, blocks

# What a section is for: the lead has no heading, and a recap is a TL;DR, abstract or conclusion.
Role = Literal["lead", "recap", "body", "appendix"]

_FEWEST_WORDS = 4
_FEWEST_WORDS_BEFORE_COLON = 8
_COMMAND_CHARACTERS = 60
_HEADING_CHARACTERS = 40
# Past this many sentences, only a recap and the first paragraph of each section are read.
_SENTENCES_READ = 80

_FENCED_CODE = re.compile(FENCED, re.MULTILINE)
_PLACE = r"(?!TLDR)[A-ZÀ-Þ][A-ZÀ-Þ.' -]{2,30}(?:[,/] ?[A-Z][\w. ]{1,20}){0,2}"
_AGENCY = r"\([A-Za-z][\w ./&-]{1,25}\)"
_DASH = r"(?:\.? ?(?:--|[–—_])|\.-| -)"
# "LONDON (Reuters) - ", "(CNN)", "Bern, 17.08.2007 - " and "【ワシントン共同】".
_DATELINE = re.compile(
    rf"(?:(?:[A-ZÀ-Þ][\w.,/' -]{{2,35}})?{_AGENCY}{_DASH}"
    rf"|(?:[A-Z][\w.,]{{1,15}} ){{0,3}}\([A-Z]{{2}}[A-Za-z]{{0,10}}\)(?=[A-Z\"“])"
    rf"|\([A-Z][A-Za-z]{{1,10}}\)"
    rf"|{_PLACE}{_DASH}"
    rf"|[A-ZÀ-Þ][\w -]{{2,20}}, [\w., ]{{3,16}}\d{{4}}{_DASH}"
    r"|【[^】]{1,30}】) ?(?=[^a-z ])"
)
_LIST_MARK = re.compile(r"(?:[-*•–>]|\d{1,2}[.)]) ")
_REFERENCE = re.compile(r"\[(?:\^?\d{1,3}|citation needed|edit)\]")
# In brackets: four words or more, a citation, or a pointer. An abbreviation or a unit stays.
_ASIDE = re.compile(
    r" \((?:(?:[^() ]+ ){3}[^()]*|[^()]{2,40} (?:19|20)\d\d[a-z]?"
    r"|[^()]{0,40}\b(?:here|above|below|previously|link|issue)|(?:see|via) [^()]*)\)(?=[ ,.;:!?])"
)
_POINTING_TAIL = re.compile(
    r"(?:(?: [-–—]+|[;,]) see [^;]{1,200}|, (?:as )?(?:documented|described|explained) here)\.$"
)
# The last word of a name that opens a paragraph of an interview.
_SPEAKER = re.compile(r"(?:[\w.'’-]+ ){0,3}?([\w.'’-]+): [A-ZÀ-Þ]")


class Sentence(NamedTuple):
    """A whole sentence of prose, and where it stands."""

    text: str
    preamble: str  # such as "It turns out that", which was cut from the text
    words: int
    mark: str  # of its block
    role: Role  # of its section
    paragraph: int  # counted through the text
    paragraph_in_section: int
    place: int  # in its paragraph
    follows_on: bool  # nothing was left out between the sentence before and this one
    leads_in: bool  # it ended in a colon
    is_alone: bool  # in its paragraph

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？"))


def marked_blocks(text: str, shape: str) -> list[TextBlock]:
    """Return the text's blocks. Those of a mail, note or PDF, which has no shape, are guessed."""
    if shape:
        return blocks(text, shape)
    found = []
    for number, paragraph in enumerate(paragraphs(_FENCED_CODE.sub("", text))):
        if mark := _LIST_MARK.match(paragraph):
            found.append(TextBlock(LIST_ITEM, paragraph[mark.end() :], number))
        else:
            is_heading = len(paragraph) < _HEADING_CHARACTERS and section_role(paragraph) == "recap"
            found.append(TextBlock("2" if is_heading else PARAGRAPH, paragraph, number))
    return found


def body_sentences(title: str, parts: Sequence[TextBlock], language: str) -> Iterator[Sentence]:
    """Yield the sentences in order, without headings, code, datelines, repeats or appendices."""
    seen, spoken = {_gist(title)}, _spoken(parts)
    role: Role = "lead"
    paragraph = section_start = 0
    follows_on = False
    for block, following in zip(parts, [*parts[1:], None], strict=False):
        if block.is_heading and (paragraph or section_role(block.text) == "recap"):
            role, section_start = section_role(block.text), paragraph
        is_skimmed = len(seen) > _SENTENCES_READ and paragraph > section_start and role != "recap"
        if is_skimmed or not block.is_prose or role == "appendix":
            follows_on = False
            continue
        place, mark = 0, QUOTE if spoken and block in spoken else block.mark
        pieces = [*split_paragraph(" ".join(block.text.split()), language)]
        for found in pieces:
            leads_in = found.endswith(":")
            whole = _completed(found, following) if leads_in else found
            whole = _tidied(whole, opens_paragraph=not place)
            text = without_opening("preamble", whole)
            preamble = whole[: len(whole) - len(text)]
            words, gist = word_count(text), _gist(text)
            keep = words >= _FEWEST_WORDS and gist not in seen and is_finished(text)
            if keep:
                seen.add(gist)
                where = (mark, role, paragraph, paragraph - section_start, place, follows_on)
                yield Sentence(text, preamble, words, *where, leads_in, len(pieces) == 1)
                place += 1
            follows_on = keep and not leads_in
        paragraph += place > 0


def _spoken(parts: Sequence[TextBlock]) -> set[TextBlock]:
    """Return the paragraphs that open with the name of someone who speaks more than once."""
    named = {p: name[1] for p in parts if p.mark == PARAGRAPH and (name := _SPEAKER.match(p.text))}
    turns = Counter(named.values())
    return {part for part, name in named.items() if turns[name] > 1}


def section_role(heading: str) -> Role:
    lowered = plain(heading).lstrip("0123456789.# ")
    if cue("recap_heading").match(lowered):
        return "recap"
    return "appendix" if cue("appendix_heading").match(lowered) else "body"


def _completed(lead_in: str, following: TextBlock | None) -> str:
    """End a sentence that has a colon, if it says something without what the colon points to."""
    before = lead_in[:-1].rstrip()
    is_long = word_count(before) >= _FEWEST_WORDS_BEFORE_COLON
    runs_on = following is not None and following.is_prose and following.text[0].islower()
    if is_long and not runs_on and not cue("open_end").search(f" {plain(before)}"):
        return before if is_finished(before) else f"{before}."
    code = following.text.strip() if following and following.mark == CODE else ""
    is_command = 0 < len(code) <= _COMMAND_CHARACTERS and "\n" not in code
    if is_command and word_count(before) > _FEWEST_WORDS:
        return f"{lead_in} “{code.removeprefix('$ ')}”."
    return lead_in


def _tidied(sentence: str, *, opens_paragraph: bool) -> str:
    prefix = (opens_paragraph and _DATELINE.match(sentence)) or _LIST_MARK.match(sentence)
    sentence = _REFERENCE.sub("", sentence[prefix.end() if prefix else 0 :]).rstrip("; ")
    sentence = _POINTING_TAIL.sub(".", sentence) if _may_point(sentence) else sentence
    has_aside = " (" in sentence and not CAPTION.search(sentence) and ": “" not in sentence
    return _ASIDE.sub("", sentence) if has_aside else sentence


def _may_point(sentence: str) -> bool:
    """Tell a statement that ends in a pointer from "For the details, see the manual"."""
    has_tail = " see " in sentence or sentence.endswith(" here.")
    return has_tail and not sentence.startswith(("For ", "To ", "If "))


def _gist(sentence: str) -> str:
    """Enough of a sentence to know it again in a pull quote or a repeated headline."""
    return sentence.strip("\"'“”‘’.!? ")[:100].lower()
