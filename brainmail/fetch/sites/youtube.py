"""A video's title, description and transcript."""

import html
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from brainmail.fetch.download import Downloader
from brainmail.fetch.failures import unless_refused
from brainmail.fetch.sites.answers import Answers, Requests, if_valid, parsed
from brainmail.media.days import day_in
from brainmail.media.markup import parse
from brainmail.media.transcripts import Phrase, in_paragraphs
from brainmail.media.values import Page, Resource
from brainmail.text.characters import as_text, one_line

_SITE = "https://www.youtube.com"
# Caption addresses given to the web player work only with a token that its scripts compute. Which
# other players are answered changes every few months, so more than one is tried.
_CLIENTS = (
    {"clientName": "VISIONOS", "clientVersion": "1.02"},
    {"clientName": "ANDROID_VR", "clientVersion": "1.65.10"},
)


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Details(_Part):
    title: str = Field(min_length=1)
    video_id: str = ""
    author: str = ""
    short_description: str = ""


class _Track(_Part):
    base_url: str
    language_code: str = ""
    kind: str = ""

    @property
    def language(self) -> str:
        return self.language_code.partition("-")[0]


class _Tracks(_Part):
    caption_tracks: list[_Track] = []


class _Dates(_Part):
    publish_date: str = ""


class _Player(_Part):
    video_details: _Details
    captions: dict[str, _Tracks] = {}  # each of these has one key, which names a renderer
    microformat: dict[str, _Dates] = {}

    @property
    def best_track(self) -> _Track | None:
        """Prefer the spoken language, which is the automatic track's, and then written captions."""
        tracks = [track for each in self.captions.values() for track in each.caption_tracks]
        spoken = {track.language for track in tracks if track.kind == "asr"}
        return min(tracks, key=lambda t: (t.language not in spoken, t.kind == "asr"), default=None)


class _Embedded(BaseModel):
    title: str = Field(min_length=1)
    author_name: str = ""


def retrieve(downloader: Downloader, url: str, video: str) -> Requests:
    """Ask the player, which is undocumented and may refuse; oEmbed then gives at least a title."""
    best: Requests = {}
    for client in _CLIENTS:
        payload = {"context": {"client": client}, "videoId": video}
        answer = unless_refused(downloader.ask, f"{_SITE}/youtubei/v1/player", payload)
        if player := if_valid(_Player, answer):
            best, track = {"video": answer}, player.best_track
            captions = unless_refused(downloader.ask, track.base_url) if track else None
            if captions and captions.body:
                return {"video": answer, "captions": captions}
    if best:
        return best
    query = urlencode({"url": f"{_SITE}/watch?v={video}", "format": "json"})
    answer = downloader.ask(f"{_SITE}/oembed?{query}")
    parsed(_Embedded, answer)
    return {"video": answer}


def read(answers: Answers) -> Page:
    player = if_valid(_Player, answers["video"])
    if player is None:
        embedded = parsed(_Embedded, answers["video"])
        title = one_line(embedded.title)
        return Page(title, title, author=one_line(embedded.author_name))
    details, track = player.video_details, player.best_track
    transcript = _transcript(answers["captions"]) if "captions" in answers else ""
    title, description = one_line(details.title), as_text(details.short_description.splitlines())
    return Page(
        title,
        transcript or description or title,
        track.language if track and transcript else "",
        (f"{_SITE}/watch?v={details.video_id}",) if details.video_id else (),
        genre="transcript" if transcript else "article",
        author=one_line(details.author),
        published=day_in(" ".join(each.publish_date for each in player.microformat.values())),
        description=description.partition("\n")[0],
    )


def _transcript(response: Resource) -> str:
    """Join the cues, which are <text> or <p> by the format, into paragraphs of a readable size."""
    cues = parse(response.body, response.content_type).iter("text", "p")
    untimed = [Phrase(0, 0, html.unescape(cue.text_content()).strip()) for cue in cues]
    return as_text(paragraph.text for paragraph in in_paragraphs(untimed))
