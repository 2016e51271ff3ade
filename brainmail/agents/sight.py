"""The agents that ask a model what a picture or a video shows."""

from collections.abc import Iterator

from brainmail import config
from brainmail.agents.base import (
    FILE_KINDS,
    MODEL,
    WITHHELD,
    Agent,
    Context,
    Draft,
    Failure,
    Postponed,
)
from brainmail.agents.model import asking_model
from brainmail.agents.photos import OcrAgent, is_picture
from brainmail.agents.recordings import is_video, missing_speech_extra
from brainmail.library.history import agent_concerned
from brainmail.media import ocr
from brainmail.media.values import ReadError
from brainmail.models.client import AnswerRejected, ModelClient, ModelUnavailable
from brainmail.models.servers import connect
from brainmail.models.sight import Sight, look_at, look_at_frames
from brainmail.privacy.secrets import secrets_in
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, in_order

_PIXELS = 1024
_FRAMES = 3
_WAIT_SECONDS = 10


def vision_agents(settings: config.Model) -> list[Agent]:
    name = settings.name if settings.vision == "auto" else settings.vision
    client = settings.vision != "none" and connect(settings.model_copy(update={"name": name}))
    return [VisionAgent(client), VideoVisionAgent(client)] if client else []


class VisionAgent:
    """Describes a picture, and gives it a title and topics."""

    name = "vision_agent"
    version = "1.0.0"
    consumes = FILE_KINDS
    produces = (kinds.DESCRIPTION, kinds.TOPICS)
    lane = MODEL

    def __init__(self, client: ModelClient) -> None:
        self.client = client

    def accepts(self, entry: Entry) -> bool:
        return is_picture(entry)

    def obstacle(self) -> str:
        """A model that does not see is never asked: it would describe a picture all the same."""
        try:
            sees = self.client.sees()
        except ModelUnavailable as error:
            return str(error)
        if sees or (sees is None and self.client.settings.vision != "auto"):
            return ""
        return (
            f"the server does not say that {self.client.name} sees pictures. Set vision under "
            '[model] in config.toml to a model that does, such as "gemma3", or to "none".'
        )

    def run(self, entry: Entry, context: Context) -> Iterator[Draft]:
        if self.obstacle():  # it came while other work was being done
            raise Postponed(_WAIT_SECONDS)
        if self.client.is_remote:
            self._await_words(entry, context)
        item = context.item()
        if not item or (item.description and not context.requested):
            return
        if item.private and self.client.is_remote:
            yield WITHHELD
            return
        model = {"model": self.client.name}
        try:
            with asking_model():
                sight = self._look(entry, context)
        except AnswerRejected as error:
            yield Draft(kinds.REJECTED, {"reason": str(error), **model})
        else:
            yield from _drafts(sight, model) if sight else ()

    def _await_words(self, entry: Entry, context: Context) -> None:
        """Only the file's words show a secret. If reading them failed, fail too, until "retry"."""
        if not (reader := self._reader()):
            return
        children = in_order(context.library.timeline.children(entry.id))
        steps = [child.kind for child in children if agent_concerned(child) == reader]
        if not steps or steps[-1] == kinds.REQUEST:
            raise Postponed(_WAIT_SECONDS)
        if {*steps} <= {kinds.FAILURE, kinds.REQUEST}:
            raise Failure("unread", "Its words could not be read, so no other machine may see it.")

    def _reader(self) -> str:
        return OcrAgent.name if ocr.is_installed() else ""

    def _look(self, entry: Entry, context: Context) -> Sight | None:
        from brainmail.media.pictures import PictureError, scaled_copy

        data = context.blob(entry.blobs[0])
        try:
            return look_at(self.client, context.compute(scaled_copy, data, _PIXELS))
        except PictureError:
            return None  # the thumbnail's failure says why


class VideoVisionAgent(VisionAgent):
    """Describes a few frames, one at a time, as some models take no more."""

    name = "video_vision_agent"
    missing = staticmethod(missing_speech_extra)

    def accepts(self, entry: Entry) -> bool:
        return is_video(entry)

    def _reader(self) -> str:
        return kinds.SPEECH_AGENT

    def _look(self, entry: Entry, context: Context) -> Sight | None:
        from brainmail.media.recordings import frames_of

        try:
            frames = context.compute_on_file(frames_of, _FRAMES, _PIXELS)
        except ReadError:
            return None  # the thumbnail's failure says why
        if self.client.is_remote and ocr.is_installed():  # a screen recording may show a secret
            frames = [f for f in frames if not secrets_in(ocr.read_text(f[1], context.compute))]
        return look_at_frames(self.client, frames) if frames else None


def _drafts(sight: Sight, model: dict[str, str]) -> Iterator[Draft]:
    yield Draft(
        kinds.DESCRIPTION, {"description": sight.description, "title": sight.title, **model}
    )
    if sight.topics:
        yield Draft(kinds.TOPICS, {"topics": sight.topics, **model})
