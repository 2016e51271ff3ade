"""The agents that transcribe a recording or a video, and that take a frame to show for a video."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from brainmail.agents.base import FILE_KINDS, LOCAL, SPEECH, Context, Draft, Failure, Lane
from brainmail.agents.pages import page_draft
from brainmail.clock import in_zone
from brainmail.config import Config
from brainmail.library.history import is_named_after
from brainmail.media import ocr, speech
from brainmail.media.transcripts import in_paragraphs, with_timestamps
from brainmail.media.types import is_playable, item_kind
from brainmail.media.values import ReadError
from brainmail.text.characters import as_text, one_line
from brainmail.text.wording import clipped
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry
from brainmail.workers import WorkerLost, Workers

if TYPE_CHECKING:
    from brainmail.media.recordings import Metadata

LONGEST_MEMO_SECONDS = 180

_SHORT_BYTES = 3_000_000
_SECONDS_WITHOUT_PROGRESS = 1800  # which also lets a model be downloaded
_WORKER_BYTES = 8 * 10**9  # a worker that holds half of this is replaced, and loads its model anew
_TAG_CHARACTERS = 200
_READ_PIXELS = 1600


def missing_speech_extra() -> str:
    advice = (
        f"the speech extra is not installed. Run {speech.INSTALL_COMMAND} in brainmail's "
        'environment, or pip install ".[speech]" in its checkout, then "brainmail process".'
    )
    return "" if speech.is_installed() else advice


def speech_lane() -> Lane:
    """A short file and a long one run side by side, so that no memo waits for a podcast."""
    return Lane(width=2, per_host=1, host_of=_length_class)


def is_video(entry: Entry) -> bool:
    return item_kind(entry.text("media_type")) == "video"


class SpeechAgent:
    """Writes down what is said. A short memo is the user's own note, and the rest are articles."""

    name = kinds.SPEECH_AGENT
    version = "1.0.0"
    consumes = (*FILE_KINDS, kinds.RESPONSE)
    produces = (kinds.PAGE,)
    lane = SPEECH
    missing = staticmethod(missing_speech_extra)

    def __init__(self, config: Config) -> None:
        self._config = config
        self._folder = ""
        self._workers = _new_workers()

    def rest(self) -> None:
        """Give back the model's memory."""
        used, self._workers = self._workers, _new_workers()
        used.close()

    def accepts(self, entry: Entry) -> bool:
        return is_playable(entry.text("media_type"))

    def obstacle(self) -> str:
        model, language = self._config.speech.model, self._config.speech.language
        try:
            self._folder = self._workers.call(speech.fetch_model, model, language)
        except speech.NoSpeechModel as error:
            return str(error)
        except WorkerLost as error:
            return f"The speech model {model} could not be loaded. {error}"
        return ""

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        from brainmail.media.recordings import metadata_of

        if not _is_asked_for(entry, context) and _has_transcript(context):
            return
        heard = speech.Transcript([], 0)
        try:
            metadata = context.compute_on_file(metadata_of)
            if metadata.has_sound:
                language = self._config.speech.language
                is_timed = not _is_memo(metadata, metadata.seconds, context)
                heard = self._workers.call_on_file(
                    speech.transcribe, context.copy_file, self._folder, language, is_timed
                )
        except ReadError as error:
            raise Failure(error.reason, str(error)) from None
        yield self._page(entry, metadata, heard, context)

    def _page(
        self, entry: Entry, metadata: "Metadata", heard: speech.Transcript, context: Context
    ) -> Draft:
        paragraphs, link = in_paragraphs(heard.phrases), context.ancestor(kinds.LINK)
        text = as_text(paragraph.text for paragraph in paragraphs)
        made = None if link else in_zone(metadata.made, self._config.zone)
        seconds = heard.seconds or metadata.seconds
        shared = {
            "language": heard.language,
            "seconds": max(1, int(seconds)),
            "made": made and made.isoformat(),
            "notices": list(_notices(metadata, heard)),
        }
        subject = (context.ancestor(kinds.NOTE) or entry).text("subject")
        if text and _is_memo(metadata, seconds, context):
            # A name that the user gave it can still be searched for. A recorder's is numbered.
            is_given = subject != entry.text("name") and not subject[-1:].isdigit()
            name = subject if is_given and is_named_after(subject, entry) else ""
            return page_draft("note", "", text, memo=True, aside=name, **shared)
        tagged = clipped(one_line(metadata.title), _TAG_CHARACTERS)
        return page_draft(
            "recording",
            (tagged or link.text("title") or subject or _name_in(link))
            if link
            else subject or tagged,
            text,
            markdown=with_timestamps(paragraphs),
            genre="transcript",
            author=clipped(one_line(metadata.author), _TAG_CHARACTERS),
            **shared,
        )


def _new_workers() -> Workers:
    return Workers(2, _SECONDS_WITHOUT_PROGRESS, _WORKER_BYTES)


def _length_class(entry: Entry) -> str:
    return "short" if entry.content.get("size", _SHORT_BYTES) < _SHORT_BYTES else "long"


def _is_memo(metadata: "Metadata", seconds: float, context: Context) -> bool:
    is_short = 0 < seconds <= LONGEST_MEMO_SECONDS
    return is_short and not metadata.has_video and not context.ancestor(kinds.LINK)


def _is_asked_for(entry: Entry, context: Context) -> bool:
    """Whether "replay" asks for it, or "retry" has had its link downloaded anew."""
    causes = context.library.timeline.parents(entry.id)
    return context.requested or any(cause.kind == kinds.REQUEST for cause in causes)


def _has_transcript(context: Context) -> bool:
    """Whether another save of the file has one. A memo's words belong to each of its saves."""
    item = context.item()
    page = context.library.timeline.get(item.page_id) if item and item.page_id else None
    return bool(page and page.text("source") == "recording")


def _name_in(link: Entry) -> str:
    """Return "episode 42" for ".../episode-42.mp3"."""
    name = PurePosixPath(unquote(urlsplit(link.text("url")).path)).stem
    return one_line(name.replace("-", " ").replace("_", " "))


def _notices(metadata: "Metadata", heard: speech.Transcript) -> Iterator[str]:
    if not heard.phrases and not metadata.has_video:
        yield "No speech was heard in the recording."
    if heard.is_damaged:
        yield "Part of the recording is damaged or missing, and was passed over."


class VideoThumbnailAgent:
    """Takes the middle frame of a video, and reads it, since a digest must show no secret."""

    name = kinds.VIDEO_THUMBNAIL_AGENT
    version = "1.0.0"
    consumes = FILE_KINDS
    produces = (kinds.THUMBNAIL,)
    lane = LOCAL
    accepts = staticmethod(is_video)
    missing = staticmethod(missing_speech_extra)

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        from brainmail.media.pictures import THUMBNAIL_PIXELS, scaled_copy
        from brainmail.media.recordings import frames_of

        try:
            frames = context.compute_on_file(frames_of, 1, _READ_PIXELS)
        except ReadError as error:
            raise Failure(error.reason, str(error)) from None
        for _, frame in frames:
            read = {"shows": ocr.read_text(frame, context.compute)} if ocr.is_installed() else {}
            small = scaled_copy(frame, THUMBNAIL_PIXELS)
            yield Draft(kinds.THUMBNAIL, {"media_type": "image/jpeg", **read}, blobs=[small])
