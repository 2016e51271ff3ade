"""From the file of a recording or a video to its sound and its frames, with PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import IO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from numpy.typing import NDArray
from PIL import Image

from brainmail.media import pictures
from brainmail.media.values import ReadError

Samples = NDArray[np.float32]

RATE = 16_000  # samples a second, as Whisper takes them
MAX_HOURS = 12

# FFmpeg tells a format by its content, and some are playlists, which name other files to open.
_OPTIONS = {"format_whitelist": "mov,mp3,wav,ogg,flac,aac,caf,matroska", "protocol_whitelist": ""}
_MAX_FRAME_MEGAPIXELS = 40  # 8K has 33
_FRAMES_PAST_KEY = 300
_SECONDS_A_FRAME = 2  # at least, so that the clip of a Live Photo gives one
_LEAST_SHARE_HEARD = 0.9  # of the stated length, which may be an estimate
_STEP = 4 * RATE
_EARLIEST_YEAR = 1990  # a device with no clock writes 1904 or 1970


@dataclass(frozen=True)
class Metadata:
    """What a file says of itself."""

    seconds: float  # 0 if it does not say
    has_sound: bool
    has_video: bool
    title: str
    author: str
    made: datetime | None


def metadata_of(source: IO[bytes]) -> Metadata:
    with _opened(source) as file:
        tags = {name.lower(): value for name, value in file.metadata.items()}
        metadata = Metadata(
            seconds=_length_of(file),
            has_sound=bool(_sound_in(file)),
            has_video=bool(_video_in(file)),
            title=tags.get("title", ""),
            author=tags.get("artist", ""),
            made=_moment(tags.get("com.apple.quicktime.creationdate") or tags.get("creation_time")),
        )
    if not (metadata.has_sound or metadata.has_video):
        raise _damaged()
    if metadata.seconds > MAX_HOURS * 3600:
        raise _too_long()
    return metadata


class Sound:
    """A file's sound in one channel, a few seconds at a time. Damaged parts are passed over."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self.seconds = self._stated_seconds = 0.0
        self.is_damaged = False

    def __iter__(self) -> Iterator[Samples]:
        for frame in self._resampled():
            self.seconds += frame.samples / RATE
            if self.seconds > MAX_HOURS * 3600:  # whatever its header said
                raise _too_long()
            yield frame.to_ndarray()[0].astype(np.float32) / 2**15
        if not self.seconds:
            raise _damaged()
        self.is_damaged |= self.seconds + 1 < _LEAST_SHARE_HEARD * self._stated_seconds

    def _resampled(self) -> Iterator[av.AudioFrame]:
        resampler, form = None, None
        for frame in self._decoded():
            # Files that were joined end to end may change their rate, and a resampler cannot.
            if (own := (frame.format.name, frame.layout.name, frame.rate)) != form or not resampler:
                yield from resampler.resample(None) if resampler else ()
                resampler, form = av.AudioResampler("s16", "mono", RATE, _STEP), own
            frame.pts = None
            yield from resampler.resample(frame)
        yield from resampler.resample(None) if resampler else ()

    def _decoded(self) -> Iterator[av.AudioFrame]:
        # If the rest cannot be read, what came before it stands.
        with _opened(self._source) as file, suppress(av.FFmpegError):
            self._stated_seconds = 0 if _video_in(file) else _length_of(file)
            for packet in file.demux(_sound_in(file)[0]):
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self.is_damaged = True


def frames_of(source: IO[bytes], count: int, long_side: int) -> list[tuple[float, bytes]]:
    """Return up to `count` frames spread over a video, each with its second, as upright JPEGs."""
    found = {}
    with _opened(source) as file:
        seconds = _length_of(file)
        count = max(1, min(count, int(seconds / _SECONDS_A_FRAME)))
        for stream in _video_in(file)[:1]:
            if stream.width * stream.height > _MAX_FRAME_MEGAPIXELS * 10**6:
                raise ReadError(
                    "video too large", "The video is wider than 8K. Send a smaller copy."
                )
            for wanted in (seconds * (number + 0.5) / count for number in range(count)):
                if frame := _frame_at(file, stream, wanted):
                    found[frame.time or 0.0] = pictures.as_jpeg(_upright(frame), long_side)
            if not found:
                raise _damaged()
    return sorted(found.items())


def _frame_at(file: InputContainer, stream: av.VideoStream, wanted: float) -> av.VideoFrame | None:
    """A seek lands on the key frame before, and a short video may have only one."""
    frame = None
    with suppress(av.FFmpegError):
        file.seek(int(wanted * av.time_base))
        for count, frame in enumerate(file.decode(stream)):
            if count >= _FRAMES_PAST_KEY or (frame.time or 0) >= wanted:
                break
    return frame


def _upright(frame: av.VideoFrame) -> Image.Image:
    image: Image.Image = frame.to_image()  # type: ignore[no-untyped-call]
    return image.rotate(frame.rotation, expand=True)


@contextmanager
def _opened(source: IO[bytes]) -> Iterator[InputContainer]:
    try:
        source.seek(0)
        with av.open(source, "r", container_options=_OPTIONS, metadata_errors="replace") as file:
            yield file
    except (av.FFmpegError, ValueError, OSError):
        raise _damaged() from None


def _length_of(file: InputContainer) -> float:
    """Bare AAC states none. FFmpeg's guess is far too long if the file opens with silence."""
    return 0 if file.format.name == "aac" else max(0, (file.duration or 0) / av.time_base)


def _sound_in(file: InputContainer) -> list[av.AudioStream]:
    """An iPhone adds a track of spatial sound, for which FFmpeg has no decoder."""
    return [stream for stream in file.streams.audio if stream.codec_context]


def _video_in(file: InputContainer) -> list[av.VideoStream]:
    """An album's cover is stored as a video of one frame."""
    streams = (stream for stream in file.streams.video if stream.codec_context)
    return [stream for stream in streams if not stream.disposition & Disposition.attached_pic]


def _moment(written: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(written or "")
    except ValueError:
        return None
    return moment if moment.year >= _EARLIEST_YEAR else None


def _damaged() -> ReadError:
    return ReadError(
        "damaged recording",
        "The recording is damaged, cut short or in an unknown format. It is kept as it came: "
        "send it again, as m4a, mp3, wav, ogg, mov or mp4.",
    )


def _too_long() -> ReadError:
    message = f"The recording is over {MAX_HOURS} hours long, so it is kept but not read. Split it."
    return ReadError("recording too long", message)
