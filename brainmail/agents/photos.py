"""The agents that read a saved photo or screenshot: for its thumbnail, and for its text."""

from collections.abc import Iterator
from datetime import tzinfo

from brainmail.agents.base import FILE_KINDS, LOCAL, SERIAL, Agent, Context, Draft, Failure
from brainmail.agents.pages import page_draft
from brainmail.clock import in_zone
from brainmail.media import ocr
from brainmail.media.types import item_kind
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry
from brainmail.timeline.store import Timeline

_TITLE_CHARACTERS = range(12, 91)  # the clock at the top of a screenshot is shorter


def photo_agents(zone: tzinfo) -> list[Agent]:
    """Return the agents for pictures.

    Without OCR its agent is left out, and so leaves no outcome: once installed, it reads all.
    """
    return [ThumbnailAgent(zone), *([OcrAgent()] if ocr.is_installed() else [])]


def waiting_for_ocr(timeline: Timeline) -> int:
    """Return how many pictures would be read if OCR were installed."""
    if ocr.is_installed():
        return 0
    pictures = (e for kind in FILE_KINDS for e in timeline.entries(kind) if is_picture(e))
    return sum(not any(map(_ends_waiting, timeline.children(each.id))) for each in pictures)


def is_picture(attachment: Entry) -> bool:
    return item_kind(attachment.text("media_type")) == "picture"


def _ends_waiting(outcome: Entry) -> bool:
    return outcome.agent == OcrAgent.name or outcome.kind == kinds.FAILURE


class ThumbnailAgent:
    """Makes a small copy of a picture, and notes when it was taken."""

    name = kinds.THUMBNAIL_AGENT
    version = "1.2.0"
    consumes = FILE_KINDS
    produces = (kinds.THUMBNAIL,)
    lane = LOCAL
    accepts = staticmethod(is_picture)

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        from brainmail.media.pictures import PictureError, TooLarge, taken_at, thumbnail

        data = context.blob(entry.blobs[0])
        try:
            jpeg = context.compute(thumbnail, data)
        except PictureError as error:
            reason = "picture too large" if isinstance(error, TooLarge) else "damaged picture"
            raise Failure(reason, str(error)) from None
        taken = in_zone(context.compute(taken_at, data), self._zone)
        made = {"made": taken.isoformat()} if taken else {}
        yield Draft(kinds.THUMBNAIL, {"media_type": "image/jpeg", **made}, blobs=[jpeg])


class OcrAgent:
    """Reads the text in a picture."""

    name = kinds.OCR_AGENT
    version = "1.1.0"
    consumes = FILE_KINDS
    produces = (kinds.PAGE,)
    lane = SERIAL  # the engine uses every core by itself
    accepts = staticmethod(is_picture)

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        from brainmail.media.pictures import PictureError

        try:
            text = ocr.read_text(context.blob(entry.blobs[0]), context.compute)
        except PictureError:
            return  # the thumbnail's failure says why
        if text:
            subject = (context.ancestor(kinds.NOTE) or entry).text("subject")
            yield page_draft("picture", subject or _heading(text), text)


def _heading(text: str) -> str:
    lines = (line for line in text.splitlines()[:3] if len(line) <= _TITLE_CHARACTERS[-1])
    return next((line for line in lines if sum(map(str.isalpha, line)) in _TITLE_CHARACTERS), "")
