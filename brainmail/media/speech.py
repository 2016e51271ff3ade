"""The words in a recording, heard on this machine by faster-whisper, of the `speech` extra."""

import importlib.util
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from brainmail.errors import BrainmailError
from brainmail.media.transcripts import Phrase
from brainmail.workers import renew_time_limit

if TYPE_CHECKING:
    from brainmail.media.recordings import Samples

INSTALL_COMMAND = 'pip install "av>=18" "faster-whisper>=1.2,<2"'

_MODEL_FILES = ("model.bin", "tokenizer.json")  # without the second, it would be downloaded
_LONG_PAUSE_SECONDS = 8
# faster-whisper holds all that it is given, several times over, so it gets this much at a time.
_PIECE_SECONDS = 300
_CUT_WITHIN_SECONDS = 15
_QUIET_SECONDS = 0.25
_SURE_OF_LANGUAGE = 0.8
_ODDS_FOR_ENGLISH = 3
# Whisper takes text that compresses well for a loop, and tries again with chance words. A spoken
# list compresses up to the second figure, and differs from a loop in that no item comes back.
_MOST_COMPRESSIBLE, _MOST_COMPRESSIBLE_LIST = 2.4, 4.5
_LOOP = re.compile(r"(.{4,}?)\1\1")
# Whisper's own marks of a failed attempt, which it passes on when no other attempt did better.
_LEAST_LOG_PROBABILITY = -1.0
_NO_SPEECH = 0.6
_SOUND_LABEL = re.compile(r"\[[^\]]*\]|\*[^*]*\*|^\s*\([^)]*\)\s*$|[♪♫🎵🎶]")


class NoSpeechModel(BrainmailError):
    """The model is not on this machine, and cannot be had now."""


@dataclass(frozen=True)
class Transcript:
    phrases: list[Phrase]
    seconds: float
    language: str = ""
    is_damaged: bool = False


def is_installed() -> bool:
    return importlib.util.find_spec("faster_whisper") is not None


def fetch_model(name: str, language: str | None) -> str:
    """Return the folder of a model that loads. One on the hub is downloaded the first time."""
    folder = name if Path(name).is_absolute() else _downloaded(name)
    try:
        if not _is_model(folder):
            raise FileNotFoundError(folder)
        known = _model(folder).supported_languages
    except (OSError, RuntimeError, ValueError) as error:
        raise NoSpeechModel(
            f"{name} is no whole model in faster-whisper's format. Set model under [speech] in "
            'config.toml to one that is, such as "Systran/faster-whisper-small".'
        ) from error
    if language and language not in known:
        raise NoSpeechModel(
            f'{name} knows no language "{language}". Under [speech] in config.toml, give language '
            'as a code such as "en" or "de", or remove it.'
        )
    return folder


def _downloaded(name: str) -> str:
    from faster_whisper import download_model

    with suppress(OSError, ValueError):
        if _is_model(folder := str(download_model(name, local_files_only=True))):
            return folder
    try:
        return str(download_model(name))
    except Exception as error:  # the hub client's errors share no base class
        raise NoSpeechModel(
            f"The speech model {name} could not be downloaded ({type(error).__name__}). Run "
            '"brainmail process" when online, or check model under [speech] in config.toml.'
        ) from error


def _is_model(folder: str) -> bool:
    return all(Path(folder, file).is_file() for file in _MODEL_FILES)


@lru_cache(maxsize=1)
def _model(folder: str) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(folder, device="cpu", compute_type="int8")


def transcribe(
    source: IO[bytes], folder: str, language: str | None = None, is_timed: bool = True
) -> Transcript:
    """Return what is said in a file that has sound, or raise ReadError.

    Exact times have a cost: the few words after a pause are heard without those before it.
    """
    from brainmail.media.recordings import Sound

    sound, phrases = Sound(source), []
    for offset, piece in _between_pauses(_pieces(sound), is_timed):
        # Only what the voice detector passes is heard, and each window by itself: left to its
        # own, Whisper writes subtitles for silence, and repeats them from window to window.
        hear = partial(
            _model(folder).transcribe,
            piece,
            vad_filter=True,
            condition_on_previous_text=False,
            compression_ratio_threshold=_MOST_COMPRESSIBLE_LIST,
        )
        segments, found = hear(language=language)
        if _may_be_english(found):
            segments, _ = hear(language="en")
        for segment in _without_loops(segments):
            if text := _words_in(segment):
                phrases.append(Phrase(offset + segment.start, offset + segment.end, text))
        if phrases and found.language_probability >= _SURE_OF_LANGUAGE:
            language = found.language
        renew_time_limit()
    return Transcript(phrases, sound.seconds, language or "", sound.is_damaged)


def _may_be_english(found: Any) -> bool:
    """A few seconds of speech may fit many languages about as well, and then the commonest wins."""
    english = dict(found.all_language_probs or ()).get("en", 0)
    return bool(found.language != "en" and _ODDS_FOR_ENGLISH * english > found.language_probability)


def _pieces(sound: Iterable["Samples"]) -> Iterator["Samples"]:
    """Cut the sound into pieces, each at the quietest moment near its end, so between words."""
    import numpy as np

    from brainmail.media.recordings import RATE

    held: list[Samples] = []
    step, tail = int(_QUIET_SECONDS * RATE), _CUT_WITHIN_SECONDS * RATE
    for samples in sound:
        held.append(samples)
        if sum(map(len, held)) >= _PIECE_SECONDS * RATE:
            whole = np.concatenate(held)
            loudness = np.abs(whole[-tail:]).reshape(-1, step).sum(axis=1)
            cut = len(whole) - tail + int(loudness.argmin()) * step + step // 2
            yield whole[:cut]
            held = [whole[cut:]]
    yield np.concatenate(held)


def _between_pauses(
    pieces: Iterable["Samples"], is_timed: bool
) -> Iterator[tuple[float, "Samples"]]:
    """Cut pieces after each long pause, and yield each part with the second at which it begins.

    Whisper hears no pauses, so a phrase that ran across one would have the time before it.
    """
    from faster_whisper.vad import get_speech_timestamps

    from brainmail.media.recordings import RATE

    passed = 0
    for piece in pieces:
        spoken = pairwise(get_speech_timestamps(piece) if is_timed else ())
        cuts = [b["start"] for a, b in spoken if b["start"] - a["end"] > _LONG_PAUSE_SECONDS * RATE]
        for start, end in pairwise([0, *cuts, len(piece)]):
            yield (passed + start) / RATE, piece[start:end]
        passed += len(piece)


def _without_loops(segments: Iterable[Any]) -> Iterator[Any]:
    """Leave out each window of sound for which Whisper wrote one thing over and over."""
    for _, group in groupby(segments, key=lambda segment: segment.seek):
        renew_time_limit()
        window = list(group)
        text = "".join(segment.text for segment in window)
        if not (window[0].compression_ratio > _MOST_COMPRESSIBLE and _LOOP.search(text)):
            yield from window


def _words_in(segment: Any) -> str:
    """Return a segment's text without such labels as "[Music]", or "" if it was made up."""
    if segment.avg_logprob < _LEAST_LOG_PROBABILITY and segment.no_speech_prob > _NO_SPEECH:
        return ""
    text = " ".join(_SOUND_LABEL.sub(" ", segment.text).split())
    return text if any(map(str.isalnum, text)) else ""
