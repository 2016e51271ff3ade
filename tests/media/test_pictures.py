import io
import struct
import zlib

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from brainmail.media.pictures import Damaged, TooLarge, open_picture, taken_at, thumbnail
from tests.support.pictures import drawn, encoded

ORIENTATION, CAMERA = 0x0112, 0x0110


def claiming(width, height):
    """Return a small PNG whose header gives this size."""
    png = encoded(drawn())
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF"])
def test_a_thumbnail_is_a_small_upright_jpeg_without_metadata(format):
    exif = Image.Exif()
    exif.update({ORIENTATION: 6, CAMERA: "Pinhole"})
    jpeg = thumbnail(encoded(drawn(size=(800, 600)), format, exif=exif.tobytes()))
    small = Image.open(io.BytesIO(jpeg))
    assert (small.format, small.size) == ("JPEG", (240, 320))
    assert b"Pinhole" not in jpeg


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_an_animation_is_shown_by_its_middle(format):
    first, *rest = (drawn(paper=colour) for colour in ("white", "red", "black"))
    moving = encoded(first, format, save_all=True, append_images=rest)
    assert open_picture(moving, 64).getpixel((0, 0)) == pytest.approx((255, 0, 0), abs=9)


def test_a_screenshot_without_exif_is_dated_by_its_xmp():
    chunks = PngInfo()
    made = "<photoshop:DateCreated>2024-05-03T09:41:00</photoshop:DateCreated>"
    chunks.add_itxt("XML:com.adobe.xmp", made)
    assert taken_at(encoded(drawn(), pnginfo=chunks)).isoformat() == "2024-05-03T09:41:00"
    assert taken_at(encoded(drawn())) is None


def test_a_long_screenshot_shows_its_top():
    long = Image.new("RGB", (400, 8000), "black")
    long.paste("white", (0, 0, 400, 1000))
    small = Image.open(io.BytesIO(thumbnail(encoded(long))))
    assert small.size == (160, 320)
    assert small.convert("L").getextrema()[0] > 240


@pytest.mark.parametrize(
    ("mode", "format"),
    [("1", "PNG"), ("L", "JPEG"), ("P", "PNG"), ("LA", "PNG"), ("CMYK", "JPEG"), ("RGBA", "HEIF")],
)
def test_every_colour_mode_keeps_its_ink(mode, format):
    darkest, lightest = open_picture(encoded(drawn("Ink").convert(mode), format), 320).getextrema()[
        0
    ]
    assert darkest < 60
    assert lightest > 200


def test_sixteen_bits_of_grey_are_not_clipped():
    grey = open_picture(encoded(Image.new("I;16", (8, 8), 32768)), 320)
    assert grey.getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.parametrize(("ink", "paper"), [("black", 255), ("white", 0)])
def test_lettering_on_a_clear_ground_stays_visible(ink, paper):
    clear = drawn("Ink", ink=ink, paper=(0, 0, 0, 0), mode="RGBA")
    assert open_picture(encoded(clear), 320).getpixel((0, 0)) == (paper,) * 3


@pytest.mark.parametrize("size", [(11_000, 11_000), (60_000, 60_000)])
def test_a_picture_over_the_limit_is_refused_from_its_header(size):
    with pytest.raises(TooLarge, match="120 megapixels"):
        thumbnail(claiming(*size))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF"])
@pytest.mark.parametrize("share", [0, 0.02, 0.6])
def test_part_of_a_picture_is_damaged(format, share):
    whole = encoded(drawn("Some words to fill the file"), format)
    with pytest.raises(Damaged):
        thumbnail(whole[: int(share * len(whole))])
