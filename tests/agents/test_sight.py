"""Describing pictures and videos, against a server that replays answers."""

import base64
import io
from datetime import date

import pytest
from PIL import ExifTags, Image

from brainmail.actions.curate import mark_private
from brainmail.actions.digests import preview
from brainmail.actions.rerun import retry
from brainmail.actions.status import status_of
from brainmail.exports.markdown import export_vault
from brainmail.media import ocr
from brainmail.media.ocr import is_installed
from brainmail.workers import WorkerLost
from tests.support.articles import receive
from tests.support.fake_model import FakeModel
from tests.support.needs import need
from tests.support.pictures import drawn, encoded, mail_with
from tests.support.speech import recorded, spoken, whisper

SEEN = {
    "description": "A yellow kayak lies on a pebble beach below a lighthouse.",
    "title": "Kayak on a beach",
    "topics": ["Kayaking", "a picture of the"],
}
BLANK = encoded(drawn())


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)


@pytest.fixture
def model():
    with FakeModel(SEEN) as server:
        server.seeing = (server.name, "eyes", "eyes-cloud")
        yield server


def using(home, model, **more):
    settings = {"provider": "ollama", "host": model.host, "name": model.name}
    return home.configure(model=settings | more).open()


def pictures_sent(model):
    sent = (image for each in model.requests for image in each["messages"][-1].get("images", ()))
    return [Image.open(io.BytesIO(base64.b64decode(image))) for image in sent]


def photo(format):
    """One that a phone took on its side, and that says when and where."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:05:03 23:30:00"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 0.0)
    return encoded(drawn(size=(1600, 1200)), format, exif=exif.tobytes())


@pytest.mark.parametrize("format", ["JPEG", "HEIF", "WEBP"])
def test_a_photo_is_found_by_what_it_shows_and_only_its_pixels_are_sent(home, model, format):
    with using(home, model) as brain:
        receive(brain, mail_with({"IMG_0042": photo(format)}))
        brain.process()
        (item,) = brain.items()
        assert [hit.item.id for hit in brain.recall.search("lighthouse")] == [item.id]
        assert brain.library.text(item) == ""
    assert (item.title, item.topics) == (SEEN["title"], ("Kayaking",))
    assert (item.description, item.described_by) == (SEEN["description"], model.name)
    assert (item.summary_by, item.published) == (model.name, date(2024, 5, 3))
    (sent,) = pictures_sent(model)
    assert (sent.format, sent.size, dict(sent.getexif())) == ("JPEG", (768, 1024), {})
    assert all(key.startswith("jfif") for key in sent.info)


def test_the_users_subject_stands_and_a_second_save_is_not_described_again(home, model):
    with using(home, model) as brain:
        for subject in ("Our boat", "Again"):
            receive(brain, mail_with({"a.gif": encoded(drawn(), "GIF")}, subject=subject))
            brain.process()
        assert [(item.title, item.description) for item in brain.items()] == [
            ("Our boat", SEEN["description"])
        ]
    assert len(model.requests) == 1


def test_a_model_that_does_not_see_is_not_asked_and_one_that_is_named_later_is(home, model):
    model.seeing = ("eyes",)
    with using(home, model) as brain:
        receive(brain, mail_with({"a.png": BLANK}))
        brain.process()
        status = status_of(brain)
    assert (status.waiting_for_model, status.faults, status.items.ready) == (0, [], 1)
    assert "Set vision under [model]" in " ".join(status.advice)
    with using(home, model, vision="None") as brain:
        brain.process()
        assert "vision" not in " ".join(status_of(brain).advice)
    assert not model.requests
    with using(home, model, vision="eyes") as brain:
        brain.process()
        assert brain.items()[0].described_by == model.requests[0]["model"] == "eyes"
        assert "vision" not in " ".join(status_of(brain).advice)


def test_an_openai_server_gets_the_picture_in_its_own_form(home, model):
    with using(home, model, provider="openai", vision=model.name) as brain:
        receive(brain, mail_with({"a.png": BLANK}))
        brain.process()
        assert brain.items()[0].title == SEEN["title"]
    picture, _ = model.prompts[0]
    assert picture["image_url"]["url"].startswith("data:image/jpeg;base64,/9j/")


def test_a_private_picture_goes_to_no_other_machine_until_it_is_let_in(home, model):
    with using(home, model, vision="eyes-cloud") as brain:
        receive(brain, mail_with({"a.png": BLANK}, "The safe's code is 4827"))
        brain.process()
        assert not model.requests
        mark_private(brain.library, brain.items()[0], False)
        brain.process()
        assert len(pictures_sent(model)) == 1


def test_a_picture_is_read_here_before_it_goes_to_another_machine(home, model, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", is_installed)
    need(ocr.is_installed(), ocr.INSTALL_COMMAND)
    with using(home, model, vision="eyes-cloud") as brain:
        receive(brain, mail_with({"a.png": encoded(drawn("My bank PIN is 4827"))}))
        brain.dispatcher.work(model_lane=True)  # as `run` may, before the other lanes
        brain.process()
        assert brain.items()[0].private
    assert not model.requests


def test_a_secret_that_the_model_reads_out_makes_the_picture_private(home, model):
    model.answer = SEEN | {"description": "A sticky note that says the door code is 4827."}
    with using(home, model) as brain:
        receive(brain, mail_with({"a.png": BLANK}))
        brain.process()
        (hidden,) = brain.library.public.items()
    assert (hidden.private, hidden.description, hidden.thumbnail) == (True, None, None)


@pytest.mark.parametrize(
    ("field", "written", "kept"),
    [
        ("description", 'A sign that says "Open 24 hours"', 'A sign that says "Open 24 hours".'),
        ("description", "Pasta with basil (possibly pesto)", "Pasta with basil (possibly pesto)."),
        ("description", "A chart that peaks at 95%", "A chart that peaks at 95%."),
        ("description", *['A sign says "Closed. Please use the other door."'] * 2),
        ("description", "I can't say who this is. A man rows a boat.", "A man rows a boat."),
        ("title", 'Bottle of "Château Margaux"', 'Bottle of "Château Margaux"'),
        ("title", '"Dune" book cover', '"Dune" book cover'),
        ("title", "“Kayak on a beach”.", "Kayak on a beach"),
    ],
)
def test_a_sound_answer_is_kept_however_it_is_punctuated(home, model, field, written, kept):
    model.answer = SEEN | {field: written}
    with using(home, model) as brain:
        receive(brain, mail_with({"a.png": BLANK}))
        brain.process()
        assert getattr(brain.items()[0], field) == kept


@pytest.mark.parametrize(
    "answer",
    [
        "no",
        {"description": ""},
        {"description": "A cat. " * 9},
        {"description": "I'm sorry, but I can't help with that.", "title": "Unable to assist"},
        {"description": "I do not see an image. Please upload it again.", "title": "No image"},
    ],
)
def test_a_bad_answer_leaves_the_picture_as_it_was(home, model, answer):
    model.answer = answer
    with using(home, model) as brain:
        receive(brain, mail_with({"a.png": BLANK}))
        brain.process()
        (item,) = brain.items()
    assert (item.state, item.title, item.description) == ("ready", "a.png", None)


def test_a_video_has_its_frames_described_beside_its_transcript(home, model):
    scenes = iter(["A kayak on a beach.", "A kayak on a beach.", "A lighthouse in the fog."])
    model.answer = lambda prompt: SEEN | {"description": next(scenes)}
    said = spoken("The meeting is in the morning.", speed=100)
    clip = recorded(said, ending="mov", frames=[drawn(size=(64, 48))] * 6)
    with using(home.configure(speech={"model": whisper()}), model) as brain:
        receive(brain, mail_with({"IMG_7.MOV": clip}))
        brain.process()
        (item,) = brain.items()
        assert "morning" in brain.library.text(item)
        assert [hit.item.id for hit in brain.recall.search("lighthouse")] == [item.id]
    assert (item.kind, item.state, item.title, item.note) == ("video", "ready", SEEN["title"], "")
    assert item.description == "At 0:01: A kayak on a beach.\nAt 0:05: A lighthouse in the fog."
    assert item.thumbnail


@pytest.fixture
def video(brain):
    """One that has been heard, summarised and described."""
    note = receive(brain, mail_with({"a.mp4": b"\0\0\0\x18ftypmp42" * 9}, subject="The trip"))
    (file,) = brain.timeline.children(note.id)
    heard = {"content": "We set off at dawn.", "source": "recording", "seconds": 3725, "words": 5}
    page = brain.timeline.append("page", heard | {"genre": "transcript"}, [file], author="a@1")
    brain.timeline.append("summary", {"summary": "They left early."}, [page], author="a@1")
    brain.timeline.append("description", SEEN | {"model": "eyes"}, [file], author="a@1")
    return brain.library.get(file.id)


def test_a_description_is_quoted_as_the_models_and_exported(brain, video, tmp_path):
    answer = brain.recall.ask("Where does the yellow kayak lie?")
    assert f"As eyes sees it: “{SEEN['description']}”" in answer.text
    export_vault(brain.library, tmp_path)
    (note,) = tmp_path.glob("*.md")
    assert f"## What it shows\n\nAs eyes sees it: {SEEN['description'][:-1]}" in note.read_text()


def test_a_model_that_answers_is_told_what_a_picture_shows(home, model, video):
    model.answer = "The kayak lies on a pebble beach."
    with using(home, model) as brain:
        answer = brain.recall.ask("Where does the yellow kayak lie?")
    assert SEEN["description"] in model.prompts[-1]
    assert answer.model == model.name and not answer.unsupported


def test_a_podcast_is_counted_as_a_recording_and_not_as_a_video(brain, video):
    note = receive(brain, mail_with({"talk.mp3": b"ID3" * 99}, subject="A talk"))
    heard = {"content": "Hello.", "source": "recording", "seconds": 900, "genre": "transcript"}
    brain.timeline.append("page", heard, brain.timeline.children(note.id), author="a@1")
    for asked, noun in (("videos", "video"), ("recordings", "recording")):
        answer = brain.recall.ask(f"How many {asked} did I save?")
        assert answer.text == f"You saved 1 {noun} in all."


def test_a_model_that_copies_its_instructions_has_described_nothing(home, model):
    def copying(prompt):
        asked = "describe the things, people, place and activity, with their colours and kinds"
        assert asked in prompt
        return {"description": next(descriptions, asked), "title": asked, "topics": ["Activity"]}

    descriptions = iter([SEEN["description"]])
    model.answer = copying
    with using(home, model) as brain:
        for size in (10, 20):
            receive(brain, mail_with({f"{size}.png": encoded(drawn(size=(size, size)))}))
            brain.process()
        found = {item.title: (item.description, item.topics) for item in brain.items()}
    assert found == {"10.png": (SEEN["description"], ()), "20.png": (None, ())}


@pytest.mark.parametrize(
    ("name", "subject", "is_private"),
    [
        ("IMG_1.png", "Wifi password for the cabin", True),
        ("recovery-codes.png", "", True),
        ("IMG_1.png", "Change the wifi password", False),
        ("padlock.png", "Dropped pin", False),
    ],
)
def test_a_picture_that_is_called_a_secret_is_private_unread(
    home, model, name, subject, is_private
):
    with using(home, model, vision="eyes-cloud") as brain:
        receive(brain, mail_with({name: BLANK}, subject=subject))
        brain.process()
        assert brain.items()[0].private == is_private
    assert len(model.requests) == (0 if is_private else 1)


def test_a_frame_that_shows_a_secret_goes_to_no_other_machine(home, model, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", is_installed)
    need(ocr.is_installed(), ocr.INSTALL_COMMAND)
    # The middle frame is clean, or the whole video would be private.
    frames = [drawn(paper="red")] * 4 + [drawn("My bank PIN is 4827")] * 2
    with using(home.configure(speech={"model": whisper()}), model, vision="eyes-cloud") as brain:
        receive(brain, mail_with({"screen.mov": recorded(ending="mov", frames=frames)}))
        brain.process()
    sent = pictures_sent(model)
    assert len(sent) == 2 and all(frame.getpixel((0, 0))[1] < 50 for frame in sent)


def test_a_picture_whose_text_could_not_be_read_goes_to_no_other_machine(home, model, monkeypatch):
    def lost(*_):
        raise WorkerLost("It ran out of time.")

    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "read_text", lost)
    with using(home, model, vision="eyes-cloud") as brain:
        receive(brain, mail_with({"a.png": BLANK}))
        brain.process()
        assert not model.requests
        monkeypatch.setattr(ocr, "read_text", lambda *_: "")
        retry(brain.library)
        brain.process()
        assert brain.items()[0].description == SEEN["description"]


def test_a_model_that_runs_on_is_stopped_and_its_whole_sentences_are_kept(home, model):
    running_on = f"{SEEN['description']} Beside it lie " + "oars and ropes and " * 50
    model.answer = SEEN | {"description": running_on[:600], "title": running_on[:160]}
    with using(home, model) as brain:
        receive(brain, mail_with({"a.png": BLANK}))
        brain.process()
        (item,) = brain.items()
    assert item.description == f"{item.title}." == SEEN["description"]
    assert model.requests[0]["format"]["properties"]["description"]["maxLength"] == 600


def test_a_digest_shows_no_picture_before_its_text_is_read(home, monkeypatch):
    def shows_picture():
        with home.open() as brain:
            return "data:image/jpeg" in preview(brain, "day", None, html=True).sentence

    def process():
        with home.open() as brain:
            brain.process()

    with home.open() as brain:
        receive(brain, mail_with({"a.png": BLANK}))
    process()
    assert shows_picture()
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "read_text", lambda *_: "")
    assert not shows_picture()
    process()
    assert shows_picture()


def test_a_photo_is_asked_for_by_the_day_on_which_it_was_taken(brain):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:05:03 12:00:00"
    drawn().save(photo := io.BytesIO(), "JPEG", exif=exif)
    receive(brain, mail_with({"may.jpg": photo.getvalue(), "undated.png": BLANK}))
    brain.process()
    taken = brain.recall.ask("What photos did I take in May 2024?")
    assert [item.published for item in taken.sources] == [date(2024, 5, 3)]
    assert not brain.recall.ask("What photos did I save in May 2024?").sources


def test_the_language_of_a_description_is_asked_for_by_its_name(home, model):
    with using(home, model, language="de") as brain:
        receive(brain, mail_with({"a.png": BLANK}))
        brain.process()
    assert "in German" in model.prompts[0]
