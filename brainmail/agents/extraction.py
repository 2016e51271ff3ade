"""The agent that reads a stored response or an attached file for its text."""

from collections.abc import Iterator

from brainmail.agents.base import LOCAL, Context, Draft
from brainmail.agents.download import failure_of
from brainmail.agents.pages import PageSource, draft_of, is_last_page
from brainmail.media.types import is_media
from brainmail.media.values import ReadError, Resource
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry


class ExtractionAgent:
    """Reads the article out of a stored response or an attached file, by its type's reader."""

    name = kinds.EXTRACTION_AGENT
    version = "2.6.0"
    consumes = (kinds.RESPONSE, kinds.ATTACHMENT)
    produces = (kinds.PAGE,)
    lane = LOCAL

    def accepts(self, entry: Entry) -> bool:
        return not is_media(entry.text("media_type"))

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        from brainmail.fetch.extract import extract

        link = context.ancestor(kinds.LINK)
        attached = [{"url": "", "status": 200, "type": entry.text("media_type")}]
        responses = [
            Resource(
                part["url"],
                part["status"],
                part["type"],
                context.blob(blob),
                "moved" in part,
                role=part.get("role", ""),
            )
            for part, blob in zip(
                entry.content.get("responses", attached), entry.blobs, strict=True
            )
        ]
        try:
            page = context.compute(extract, link.text("url") if link else "", responses)
        except ReadError as error:
            # What was once read well, or never crossed the network, is not tested by a new fetch.
            was_read = context.work.replaces and context.work.replaces.kind != kinds.FAILURE
            is_certain = bool(was_read) or "given" in entry.content
            raise failure_of(error, link, is_certain=is_certain) from None
        source: PageSource = "web" if link else "file"
        draft = draft_of(source, page, moved=responses[0].moved, given="given" in entry.content)
        # An item that shows no page needs this outcome, to say why it does not.
        readings = context.library.timeline.children(entry.id)
        if not (is_last_page(draft, readings) and (item := context.item()) and item.page_id):
            yield draft
