"""The `page` entry, which is an item's text, and the built-in agents that describe it."""

from collections.abc import Iterable, Iterator
from typing import Literal

from brainmail.agents.base import LOCAL, Context, Draft
from brainmail.media.values import Page
from brainmail.text.sentences import word_count
from brainmail.text.shape import prose
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, in_order

PageSource = Literal["web", "file", "mail", "note", "picture", "recording"]

_SHORT_WORDS = 80
_DESCRIBED_CHARACTERS = 50_000


def page_draft(source: PageSource, title: str, text: str, **more: object) -> Draft:
    content = {"content": text, "title": title, "source": source, "words": word_count(text)}
    return Draft(kinds.PAGE, content | {name: value for name, value in more.items() if value})


def draft_of(source: PageSource, page: Page, **more: object) -> Draft:
    return page_draft(
        source,
        page.title,
        page.text,
        language=page.language,
        addresses=list(page.addresses),
        links=list(page.links),
        archived=page.archived,
        notices=list(page.notices),
        markdown=page.markdown,
        shape=page.shape,
        genre=page.genre if page.genre != "article" else "",
        author=page.author,
        published=page.published,
        description=page.description,
        **more,
    )


def is_last_page(draft: Draft, outcomes: Iterable[Entry]) -> bool:
    """Whether it is the same page again, which would only cost the model and the indexes time."""
    pages = in_order(entry for entry in outcomes if entry.kind == kinds.PAGE)
    return bool(pages) and pages[-1].content == draft.content


def is_short_note(page: Entry) -> bool:
    """Return whether the page is the user's own few words, which a summary would only repeat."""
    return page.text("source") == "note" and page.content.get("words", 0) < _SHORT_WORDS


class SummaryAgent:
    name = kinds.SUMMARY_AGENT
    version = "2.2.0"
    consumes = (kinds.PAGE,)
    produces = (kinds.SUMMARY,)
    lane = LOCAL
    needs_only_input = True

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        if is_short_note(entry):
            return
        fields = map(entry.text, ("title", "content", "shape", "genre", "description"))
        if summary := context.compute(_summary_of, *fields):
            yield Draft(kinds.SUMMARY, {"summary": summary})


def _summary_of(*fields: str) -> str:
    from brainmail.analysis.summary import summarise  # only a worker need load numpy

    return summarise(*fields)


class TopicsAgent:
    name = "topics_agent"
    version = "2.2.0"
    consumes = (kinds.PAGE,)
    produces = (kinds.TOPICS,)
    lane = LOCAL
    needs_only_input = True

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        found = context.compute(
            describe, *map(entry.text, ("title", "content", "shape", "markdown"))
        )
        if any(found.values()):
            yield Draft(kinds.TOPICS, found)


def describe(title: str, text: str, shape: str, markdown: str = "") -> dict[str, object]:
    """Return the content of a page's `topics` entry."""
    from brainmail.analysis.keyphrases import keyphrases
    from brainmail.analysis.topics import subjects_of

    text = prose(text[:_DESCRIBED_CHARACTERS], shape)
    weights, alone = subjects_of(title, text, markdown)
    return {"topics": alone, "subjects": weights, "keyphrases": keyphrases(title, text)}


class EntitiesAgent:
    name = "entities_agent"
    version = "1.0.0"
    consumes = (kinds.PAGE,)
    produces = (kinds.ENTITIES,)
    lane = LOCAL
    needs_only_input = True

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        from brainmail.analysis.names import entities

        # This takes less time than sending the page to a worker would.
        if counts := entities(entry.text()):
            recurring = [name for name, count in counts.items() if count > 1]
            yield Draft(kinds.ENTITIES, {"entities": list(counts), "recurring": recurring})
