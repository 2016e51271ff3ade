"""What a model is given to answer from: whole items as far as they fit, and the conversation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, tzinfo

from brainmail import clock
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.models.client import Message, ModelClient, prompt_tokens
from brainmail.models.context import estimate_tokens, fit, fit_blocks
from brainmail.models.grounds import ShownItem
from brainmail.recall.answers.answer import Answer, Citation, without_marks
from brainmail.recall.search.document import own_words
from brainmail.templating import render
from brainmail.text.layout import FENCED
from brainmail.text.sentences import language_of
from brainmail.text.shape import CODE, blocks
from brainmail.text.wording import clipped

_ANSWER_TOKENS = (256, 2048)  # an eighth of the context, within these
_HISTORY_SHARE = 0.2
_OWN_WORDS_SHARE = 0.3  # of the room, set aside before any article has its part
_LEAST_TEXT = 60  # tokens; with less than this for each item, the last are left out
_MOST_TURNS = 8
_BLOCK = re.compile(rf"{FENCED}|^.*", re.MULTILINE)
_ITEM_TAG = re.compile(r"<(?=/?item\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Asked:
    """A question with its conversation, as far as the model may be sent these."""

    question: str
    history: Sequence[Answer]
    legend: str  # what the question's numbers stand for
    zone: tzinfo
    numbered: Sequence[Item] = ()  # of a mail's list, those whose numbers it has

    @property
    def today(self) -> date:
        return clock.today(self.zone)

    def turns(self, tokens: int) -> list[Message]:
        """Return the latest turns that fit. The last answer has half of the room."""
        messages: list[Message] = []
        for answer in reversed(self.history[-_MOST_TURNS:]):
            if (left := tokens - prompt_tokens(messages)) < 2 * _LEAST_TEXT:
                break
            lines = [found[0] for found in _BLOCK.finditer(without_marks(answer.text))]
            messages[:0] = [
                Message("user", fit(answer.question, left // 4)),
                Message("assistant", fit_blocks(lines, left // 2, [self.question]).strip()),
            ]
        return messages


@dataclass(frozen=True)
class Reading:
    """A prompt, and each item in it with what it shows of that item."""

    messages: list[Message]
    items: list[Item]
    sources: list[ShownItem]
    answer_tokens: int
    language: str  # the question's, or "" if that is unclear
    said: str  # the user's side of the conversation


def reading_for(
    model: ModelClient, library: Library, asked: Asked, found: Sequence[Citation]
) -> Reading:
    """Write the prompt. A long article keeps what bears on the question and on its passage.

    The items come before the conversation. A follow-up's prompt then starts as the last one did,
    and the server need not read them again, which takes a laptop minutes.
    """
    least, most = _ANSWER_TOKENS
    answer_tokens = min(max(model.context_tokens // 8, least), most)
    room = model.room(answer_tokens)
    earlier = asked.turns(int(room * _HISTORY_SHARE))

    def prompt(sources: Sequence[ShownItem]) -> list[Message]:
        first, *rest = *earlier, Message("user", render("prompts/answer.j2", asked=asked))
        shown = render("prompts/items.j2", items=sources).strip()
        return [Message("user", f"{shown}\n\n{first.content}"), *rest]

    items = list({each.item.id: each.item for each in found}.values())
    heads = [heading(item, asked.zone) for item in items]
    while len(items) > 1 and prompt_tokens(prompt(heads)) + len(items) * _LEAST_TEXT > room:
        items, heads = items[:-1], heads[:-1]
    notes = [notes_on(library, item) for item in items]
    shares = _shares(notes, int((room - prompt_tokens(prompt(heads))) * _OWN_WORDS_SHARE))
    heads = [
        replace(head, note=_inert(fit(note, share, asked.question)))
        for head, note, share in zip(heads, notes, shares, strict=True)
    ]
    texts = [body(library, item) for item in items]
    # A little is kept back, since the estimate of a whole is not quite the sum of its parts'.
    left = room - prompt_tokens(prompt(heads)) - 4 * len(items)
    shares = _shares(["\n".join(text) for text in texts], left)
    sources = []
    for item, head, text, share in zip(items, heads, texts, shares, strict=True):
        passages = [each.passage for each in found if each.item.id == item.id]
        fitted = fit_blocks(text, share, [*filter(None, passages), asked.question])
        sources.append(replace(head, text=_inert(fitted.strip())))
    said = "\n".join([*(each.content for each in earlier if each.role == "user"), asked.question])
    language = language_of(asked.question)
    return Reading(prompt(sources), items, sources, answer_tokens, language, said)


def heading(item: Item, zone: tzinfo) -> ShownItem:
    """Return an item without its words. Of its dates, the first is that of its save."""
    dates = (item.saved_at.astimezone(zone).date(), *filter(None, [item.published]))
    title, author = (_inert(clipped(text, 200)) for text in (item.title, item.author or ""))
    minutes = item.minutes if item.url else 0
    return ShownItem(title, author=author, dates=dates, site=item.site, minutes=minutes)


def notes_on(library: Library, item: Item) -> str:
    """Return what the user wrote beside an item, and what they highlighted in it."""
    return own_words(item, library.text(item) or item.note)


def body(library: Library, item: Item) -> list[str]:
    """Return what an item shows, and its text as paragraphs and fenced listings."""
    seen = [f"What it shows, as a model saw it: {item.description}"] if item.description else []
    parts = blocks(library.text(item) or item.note, library.shape(item))
    return seen + [f"```\n{part.text}\n```" if part.mark == CODE else part.text for part in parts]


def _shares(texts: Sequence[str], tokens: int) -> list[int]:
    """Share tokens equally. What a short text does not need goes to the longer ones."""
    needs, shares = list(map(estimate_tokens, texts)), [0] * len(texts)
    for done, at in enumerate(sorted(range(len(texts)), key=needs.__getitem__)):
        shares[at] = max(0, min(needs[at], tokens // (len(texts) - done)))
        tokens -= shares[at]
    return shares


def _inert(text: str) -> str:
    """Keep saved text from ending its own item in the prompt, or opening another."""
    return _ITEM_TAG.sub("‹", text)
