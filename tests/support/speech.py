"""Recordings that espeak-ng speaks, videos that PyAV writes, and a real Whisper to hear them."""

import io
import shutil
import subprocess
import wave
from functools import cache

import numpy as np

from brainmail.media import speech
from tests.support.needs import need
from tests.support.ollama import CACHE

RATE = 22_050  # espeak-ng's
# The container, and the codecs of its sound and its picture.
FORMATS = {
    "m4a": ("ipod", "aac", None),
    "mp3": ("mp3", "libmp3lame", None),
    "wav": ("wav", "pcm_s16le", None),
    "ogg": ("ogg", "libopus", None),
    "flac": ("flac", "flac", None),
    "aac": ("adts", "aac", None),
    "mov": ("mov", "aac", "libx264"),
    "mp4": ("mp4", "aac", "libx264"),
}


def whisper(size="tiny"):
    """Return the folder of a model, or skip the test."""
    need_decoder()
    need((CACHE / f"whisper-{size}").is_dir(), f".ci/install-whisper {size}")
    return str(CACHE / f"whisper-{size}")


def need_decoder():
    need(speech.is_installed(), speech.INSTALL_COMMAND)


@cache
def spoken(text, voice="en-us", speed=140):
    """Return the samples of a text, with half a second of silence on each side."""
    need(bool(shutil.which("espeak-ng")), "apt-get install espeak-ng")
    command = ["espeak-ng", "-v", voice, "-s", str(speed), "--stdout", "--", text]
    with wave.open(io.BytesIO(subprocess.check_output(command))) as file:
        samples = np.frombuffer(file.readframes(10**8), np.int16) / 2**15
    return np.concatenate([silence(0.5), samples, silence(0.5)])


def silence(seconds):
    return np.zeros(int(seconds * RATE))


def noise(seconds, level=0.05):
    return np.random.default_rng(1).normal(0, level, int(seconds * RATE))


def music(seconds, seed=1):
    """Plucked chords with their overtones, and a drum on each beat."""
    random, time = np.random.default_rng(seed), np.arange(RATE // 2) / RATE
    beats = []
    for _ in range(2 * seconds):
        root = 110 * 2 ** (random.choice([0, 2, 4, 7, 9, 12, 14]) / 12)
        pitches = [(root * step * n, n) for step in (1, 1.26, 1.5, 4) for n in range(1, 6)]
        chord = sum(np.sin(2 * np.pi * pitch * time) / n for pitch, n in pitches)
        drum = random.normal(0, 1, len(time)) * np.exp(-40 * time)
        beats.append(0.06 * chord * np.exp(-3 * time) + 0.15 * drum)
    return np.concatenate(beats)


def recorded(*sounds, ending="m4a", frames=(), turned=0, **tags):
    """Return a file. `frames` are pictures, one a second, and `turned` is how a phone was held."""
    need_decoder()
    import av

    container, sound_codec, video_codec = FORMATS[ending]
    data = io.BytesIO()
    with av.open(data, "w", container) as file:
        file.metadata.update(tags)
        rate = 24_000 if ending == "ogg" else RATE
        sound = file.add_stream(sound_codec, rate, layout="mono") if sounds else None
        if frames:
            video = file.add_stream(video_codec, 1)
            video.width, video.height = frames[0].size
            if turned:
                video.set_display_rotation(turned)
            for frame in [*map(av.VideoFrame.from_image, frames), None]:
                file.mux(video.encode(frame))
        if sound:
            samples = (np.concatenate(sounds).clip(-1, 1) * 32_767).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
            frame.rate, frame.pts = RATE, 0
            file.mux([*sound.encode(frame), *sound.encode(None)])
    return data.getvalue()
