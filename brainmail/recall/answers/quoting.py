"""Answers that no model writes: what code has to say, and the saved words themselves."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from brainmail.library.item import Item
from brainmail.recall.answers.answer import AnswerText, Citation
from brainmail.recall.answers.evidence import NOTHING_FITS, Evidence, Paragraph
from brainmail.recall.answers.intent import asks_beyond_the_gist
from brainmail.recall.answers.stretches import Stretch
from brainmail.text.sentences import is_finished
from brainmail.text.wording import clipped

NEAREST = "Nearest to it, though I found no answer there:"
NOT_FOUND = "I could not find a clear answer."
ONLY_THE_GIST = f"{NOT_FOUND} In brief:"
_ONLY_QUOTES = "It takes a model to explain, compare or judge. I can only quote:"
_NEEDS_A_MODEL = re.compile(
    r"\b(?:simpl\w+|differ\w*|compar\w+|contrast|common|(?:dis)?agree|matter|worth|think|eli5"
    r"|like I['’]?m)\b",
    re.IGNORECASE,
)
_GIST_CHARACTERS = 700


def answer_in_quotes(draft: AnswerText, evidence: Evidence) -> None:
    """Add the whole answer to the draft."""
    if evidence.lead:
        draft.add(evidence.lead)
    if not (evidence.is_exact or evidence.is_list) or evidence.quoted:
        quote(draft, evidence)


def quote(draft: AnswerText, evidence: Evidence) -> None:
    cited = [each for each in evidence.quoted if each.source]
    is_list = not draft.citations and (evidence.is_list or len(cited) > 1)
    for each in evidence.quoted:
        if is_list and each.source and each.entry is not None:
            draft.add_entry(each.text, each.source, each.entry)
        else:
            draft.add(each.text, [each.source] if each.source else [])
    if not evidence.quoted:
        decline(draft, evidence, evidence.closest)


def decline(draft: AnswerText, evidence: Evidence, closest: Paragraph | None = None) -> None:
    """Say that nothing answers. The nearest items are named, and are not cited as sources."""
    if closest and closest.source:
        draft.add(doubt(closest.source.item))
        draft.add(closest.text)
    else:
        draft.add(NOTHING_FITS)
    if evidence.nearest:
        lines = (f"• {clipped(item.title, 100)} ({item.id[:8]})" for item in evidence.nearest)
        draft.add("\n".join([NEAREST, *lines]))
        draft.nearest = tuple(evidence.nearest)


def doubt(item: Item, lack: str = NOT_FOUND) -> str:
    return f"{lack} The closest passage is in “{clipped(item.title, 100)}”:"


def quotation(stretch: Stretch) -> str:
    """Return the stretch with its prose in quotation marks, and its code in fences."""
    parts = []
    for is_verbatim, run in groupby(stretch.pieces, lambda piece: piece.is_verbatim):
        pieces = list(run)
        text = stretch.of.text[pieces[0].start : pieces[-1].end]
        if is_verbatim:
            # A fence of its own would end ours.
            parts.append("```\n{}\n```".format(text.replace("```", "ˋˋˋ")))
        else:
            parts.append(f"“{_run_together(text)}”")
    return "\n\n".join(parts)


def gists(question: str, sources: Sequence[Citation]) -> list[Paragraph]:
    """Return each item in brief, having said so if the question wants more than quotes give."""
    caveat = ONLY_THE_GIST * asks_beyond_the_gist(question)
    caveat = _ONLY_QUOTES if _NEEDS_A_MODEL.search(question) else caveat
    briefs = [gist(source, titled=True) for source in sources]
    return [Paragraph(caveat), *briefs] if caveat and briefs else briefs


def gist(source: Citation, size: int = _GIST_CHARACTERS, *, titled: bool = False) -> Paragraph:
    """Return an item's summary or its opening words, after its title if that is wanted."""
    title, words = source.item.title, clipped(" ".join(source.passage.split()), size)
    shown = words if source.passage == source.item.summary else f"“{words}”"
    entry = "" if words == title else shown
    if source.passage == title:
        shown = title
    elif titled and not words.startswith(title.rstrip("…")):
        shown = f"{title}: {shown}"
    return Paragraph(shown, source, entry)


def _run_together(prose: str) -> str:
    """Join paragraphs. A heading or a list item has no full stop, so it keeps its own line."""
    lines = [" ".join(line.split()) for line in prose.split("\n") if line.strip()]
    pairs = pairwise([*lines, ""])
    return "".join(
        a + (" " if is_finished(a) and is_finished(b) else "\n") for a, b in pairs
    ).rstrip()
