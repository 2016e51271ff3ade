"""The real engine, on pictures drawn here."""

import socket

import pytest
from PIL import Image

from brainmail.media import ocr
from tests.support.needs import need
from tests.support.pictures import drawn, encoded

TEXT = "The ferry leaves Piraeus at 07:45\nand reaches Naxos before noon.\n\nBring the tickets."
READ = "The ferry leaves Piraeus at 07:45 and reaches Naxos before noon.\nBring the tickets."


@pytest.fixture(autouse=True)
def offline_engine(monkeypatch):
    need(ocr.is_installed(), ocr.INSTALL_COMMAND)
    for call in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, call, lambda *_, **__: pytest.fail("OCR went online"))


def test_a_screenshot_is_read_in_paragraphs():
    assert ocr.read_text(encoded(drawn(TEXT))) == READ


def test_a_dark_tilted_photo_is_read():
    photo = drawn(TEXT, (640, 260), "white", "#223", at=(40, 50)).rotate(3, fillcolor="#223")
    assert ocr.read_text(encoded(photo, "HEIF")).split() == READ.split()


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_is_read_whichever_way_up_it_was_taken(degrees):
    photo = drawn(TEXT, (640, 480)).rotate(degrees, expand=True)
    assert ocr.read_text(encoded(photo, "JPEG")) == READ


def test_a_long_screenshot_has_each_line_once():
    long = Image.new("RGB", (400, 2400), "white")
    for stop, top in enumerate((100, 1700, 1860, 1960, 2300)):  # some lie where strips overlap
        long.paste(drawn(f"Ferry stop {stop}", (400, 70)), (0, top))
    assert ocr.read_text(encoded(long)).split("\n") == [f"Ferry stop {n}" for n in range(5)]


def test_a_picture_without_words_has_no_text():
    assert ocr.read_text(encoded(Image.radial_gradient("L"), "JPEG")) == ""


@pytest.mark.parametrize(("size", "strips"), [((9000, 2), 1), ((2, 9000), 5), ((2, 90_000), 10)])
def test_a_sliver_costs_no_more_than_a_few_strips(size, strips):
    sides = [max(strip.image.size) for strip in ocr.strips_of(encoded(Image.new("L", size)))]
    assert (len(sides), max(sides)) == (strips, 2000)
