"""Decoding, and what a real Whisper hears."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from brainmail.media import speech
from brainmail.media.transcripts import Phrase, in_paragraphs, with_timestamps
from brainmail.media.types import is_cut_short, item_kind, media_type_of
from brainmail.media.values import ReadError
from tests.support.pictures import drawn
from tests.support.speech import (
    FORMATS,
    music,
    need_decoder,
    noise,
    recorded,
    silence,
    spoken,
    whisper,
)

SAID = "The meeting is in the morning."


@pytest.fixture
def recordings():
    need_decoder()
    from brainmail.media import recordings

    return recordings


def sample(ending, *sounds):
    frames = [drawn(size=(64, 48))] * 3 if FORMATS[ending][2] else ()
    return recorded(*sounds, ending=ending, frames=frames)


@pytest.mark.parametrize("ending", FORMATS)
def test_each_format_is_known_by_its_bytes_and_gives_its_sound(recordings, ending):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(3 * 22_050) / 22_050)
    data = sample(ending, tone)
    assert item_kind(media_type_of("file", data)) == (
        "video" if FORMATS[ending][2] else "recording"
    )
    assert not is_cut_short(data)
    samples = np.concatenate(list(recordings.Sound(io.BytesIO(data))))
    seconds = len(samples) / recordings.RATE
    assert seconds == pytest.approx(3, abs=0.2)
    assert np.abs(np.fft.rfft(samples)).argmax() / seconds == pytest.approx(440, abs=2)


@pytest.mark.parametrize("ending", ["m4a", "mov", "wav"])
def test_a_file_that_is_still_being_copied_is_told(ending):
    data = sample(ending, noise(2))
    assert all(is_cut_short(data[:length]) for length in (40, len(data) // 2, len(data) - 20))


def test_an_android_memo_is_a_recording_though_it_starts_as_a_video_does():
    data = recorded(noise(1), ending="mp4")
    assert media_type_of("memo.m4a", data) == media_type_of("x", data, "audio/mp4") == "audio/mp4"


def test_silence_noise_and_music_give_no_words():
    for sound in (silence(20), noise(20), music(20)):
        assert speech.transcribe(io.BytesIO(recorded(sound, ending="wav")), whisper()).phrases == []


def test_a_list_whose_items_are_much_alike_is_heard():
    names = ["Anna", "Peter", "David", "Mary", "John", "Susan", "Michael", "Laura"]
    said = spoken(" ".join(f"Remind me to call {name} tomorrow." for name in names), speed=160)
    heard = " ".join(
        each.text for each in speech.transcribe(io.BytesIO(recorded(said)), whisper()).phrases
    )
    assert heard.count("tomorrow") == len(names)
    assert sum(name in heard for name in names) >= 6


def test_a_window_in_which_whisper_loops_is_left_out(monkeypatch):
    need_decoder()
    sure = {"start": 0, "end": 1, "avg_logprob": -0.1, "no_speech_prob": 0}
    written = [(0, " No, no, no, no.", 1.1), *[(3000, " Thanks for watching.", 3.2)] * 5]
    segments = [SimpleNamespace(seek=s, text=t, compression_ratio=r, **sure) for s, t, r in written]
    found = SimpleNamespace(language="en", language_probability=1, all_language_probs=None)
    model = SimpleNamespace(transcribe=lambda *_, **__: (segments, found))
    monkeypatch.setattr(speech, "_model", lambda folder: model)
    heard = speech.transcribe(io.BytesIO(recorded(noise(1))), "")
    assert [each.text for each in heard.phrases] == ["No, no, no, no."]


def test_times_run_on_over_the_pieces_and_no_word_is_cut(monkeypatch):
    monkeypatch.setattr(speech, "_PIECE_SECONDS", 20)
    data = recorded(silence(18.5), spoken(SAID), silence(25), spoken(SAID), ending="wav")
    first, second = speech.transcribe(io.BytesIO(data), whisper()).phrases
    assert all("meeting is in the morning" in each.text.lower() for each in (first, second))
    assert first.start == pytest.approx(19, abs=1)
    assert second.start == pytest.approx(18.5 + len(spoken(SAID)) / 22_050 + 25.5, abs=1)


def test_what_is_said_after_a_long_pause_has_its_own_time():
    sound = recorded(spoken("The meeting is"), silence(40), spoken("in the morning, by the river."))
    phrases = speech.transcribe(io.BytesIO(sound), str(whisper())).phrases
    assert phrases[0].end < 10 and "river" in phrases[-1].text and 39 < phrases[-1].start < 46


def test_files_that_were_joined_are_heard_to_the_end(recordings):
    sound = recordings.Sound(io.BytesIO(recorded(noise(2), ending="mp3") * 2))
    assert sum(map(len, sound)) / recordings.RATE == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize("ending", ["mp3", "ogg", "flac"])
def test_a_recording_that_has_lost_a_part_gives_the_rest_and_says_so(recordings, ending):
    data = recorded(noise(60), ending=ending)
    third = len(data) // 3
    lost = data[:third] if ending == "mp3" else data[:third] + bytes(third) + data[2 * third :]
    whole, part = recordings.Sound(io.BytesIO(data)), recordings.Sound(io.BytesIO(lost))
    assert sum(map(len, whole)) > sum(map(len, part)) > 15 * recordings.RATE
    assert (whole.is_damaged, part.is_damaged) == (False, True)


def test_a_recording_that_opens_with_silence_is_neither_too_long_nor_damaged(
    recordings, monkeypatch
):
    monkeypatch.setattr(recordings, "MAX_HOURS", 60 / 3600)
    data = recorded(silence(5), noise(20), ending="aac")
    sound = recordings.Sound(io.BytesIO(data))
    assert recordings.metadata_of(io.BytesIO(data)).has_sound and list(sound)
    assert (round(sound.seconds), sound.is_damaged) == (25, False)


def test_a_recording_past_the_limit_is_refused_whatever_its_header_says(recordings, monkeypatch):
    monkeypatch.setattr(recordings, "MAX_HOURS", 1 / 3600)
    data = recorded(noise(6), ending="mp3")
    for read in (recordings.metadata_of, lambda file: list(recordings.Sound(file))):
        with pytest.raises(ReadError, match="hours long"):
            read(io.BytesIO(data))


def test_a_playlist_is_not_followed(recordings, web):
    web.serve("/part.mp3", recorded(noise(1), ending="mp3"))
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{web.url('/part.mp3')}\n"
    for data in (playlist.encode(), b"ffconcat version 1.0\nfile part.mp3\n"):
        with pytest.raises(ReadError, match="unknown format"):
            recordings.metadata_of(io.BytesIO(data))
    assert not web.requests


def test_frames_come_from_all_through_and_upright(recordings):
    colours = ["red"] * 2 + ["lime"] * 2 + ["blue"] * 2
    frames = [drawn(size=(128, 64), paper=colour) for colour in colours]
    for frame in frames:
        frame.paste("white", (0, 0, 16, 64))  # a quarter turn clockwise brings this to the top
    found = recordings.frames_of(
        io.BytesIO(recorded(ending="mov", frames=frames, turned=-90)), 3, 1024
    )
    images = [Image.open(io.BytesIO(jpeg)) for _, jpeg in found]
    assert [second for second, _ in found] == [1, 3, 5]
    assert [np.argmax(image.getpixel((32, 80))) for image in images] == [0, 1, 2]
    assert all(image.size == (64, 128) and min(image.getpixel((32, 4))) > 200 for image in images)


def test_the_clip_of_a_live_photo_gives_only_its_middle_frame(recordings):
    clip = recorded(ending="mov", frames=[drawn(size=(64, 48))] * 3)
    assert [second for second, _ in recordings.frames_of(io.BytesIO(clip), 3, 1024)] == [2]


def test_paragraphs_break_at_pauses_and_what_was_said_stays_text():
    said = [Phrase(0, 2, "One."), Phrase(2, 4, "[Two](x)"), Phrase(9, 10, "ends.")]
    assert with_timestamps(in_paragraphs([*said, Phrase(3723.9, 3725, "Three.")])) == (
        "[0:00](#t=0) One. \\[Two\\](x) ends.\n\n[1:02:03](#t=3723) Three."
    )
