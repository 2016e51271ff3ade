"""From a picture's bytes to upright, opaque pixels, small copies, and its day."""

import io
import re
import warnings
from datetime import datetime

import pillow_heif
from PIL import ExifTags, Image, ImageOps, ImageStat

MAX_MEGAPIXELS = 120
THUMBNAIL_PIXELS = 320

_FORMATS = ("JPEG", "PNG", "HEIF", "GIF", "WEBP")
_ANIMATED = ("GIF", "WEBP", "PNG")  # in the others, further frames are depth maps and the like
_LONGEST_THUMBNAIL = 2  # times its width, or its height
_LIGHT_INK = 200
_TALLEST_COPY = 3  # times its width
_EARLIEST_YEAR = 1826
_XMP_DATE = re.compile(rb'(?:DateCreated|DateTimeOriginal)(?:>|=")(\d{4}-[\dT:.+Z-]+)')
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError)

pillow_heif.register_heif_opener()


class PictureError(Exception):
    """The picture cannot be shown or read. The message says why."""


class Damaged(PictureError):
    pass


class TooLarge(PictureError):
    pass


def open_picture(data: bytes, short_side: int, formats: tuple[str, ...] = _FORMATS) -> Image.Image:
    """Return the picture in RGB, shrunk until its shorter side is at most `short_side`."""
    try:
        with _open(data, formats) as image:
            if image.format in _ANIMATED:  # a recording often starts blank
                image.seek(getattr(image, "n_frames", 1) // 2)
            image.draft(None, (short_side, short_side))  # a JPEG can skip the detail
            upright = _opaque(ImageOps.exif_transpose(image))
    except _DECODING_ERRORS:  # each decoder has its own
        raise Damaged("The picture is damaged or cut short. It is kept as it came.") from None
    scale = short_side / min(upright.size)
    return ImageOps.scale(upright, scale) if scale < 1 else upright


def thumbnail(data: bytes) -> bytes:
    """Return a small JPEG without metadata. Of a long screenshot it shows the top."""
    image = open_picture(data, THUMBNAIL_PIXELS)
    longest = _LONGEST_THUMBNAIL * min(image.size)
    image = image.crop((0, 0, min(image.width, longest), min(image.height, longest)))
    return as_jpeg(image, THUMBNAIL_PIXELS)


def scaled_copy(data: bytes, long_side: int) -> bytes:
    """Return an upright JPEG without metadata. A scrolled screenshot is cut, to stay legible."""
    image = open_picture(data, long_side)
    tallest = min(image.height, _TALLEST_COPY * image.width)
    return as_jpeg(image.crop((0, 0, image.width, tallest)), long_side)


def as_jpeg(image: Image.Image, long_side: int) -> bytes:
    image.thumbnail((long_side, long_side))
    image.info.clear()
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=75, optimize=True)
    return jpeg.getvalue()


def taken_at(data: bytes) -> datetime | None:
    """Return when a photo was taken, by its camera's clock, which may name no zone."""
    try:
        with _open(data, _FORMATS) as image:
            tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
            in_xmp = _XMP_DATE.search(image.info.get("xmp") or b"")  # as a screenshot has it
        written = (
            str(tags.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ").replace(":", "-", 2)
        )
        offset = str(tags.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 :")
        moment = datetime.fromisoformat(
            in_xmp[1].decode() if in_xmp and not written else written + offset
        )
    except (*_DECODING_ERRORS, PictureError):
        return None
    return moment if moment.year >= _EARLIEST_YEAR else None


def is_cut_short(data: bytes) -> bool:
    """Whether the picture cannot be decoded to its end."""
    try:
        open_picture(data, short_side=64)
    except PictureError as error:
        return isinstance(error, Damaged)
    return False


def _open(data: bytes, formats: tuple[str, ...]) -> Image.Image:
    """Read only the header, so that a picture over the limit costs no memory."""
    too_large = TooLarge(
        f"The picture has over {MAX_MEGAPIXELS} megapixels, so it is kept but not shown or read. "
        "Send a smaller copy."
    )
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=formats)
    except Image.DecompressionBombError:
        raise too_large from None
    if image.width * image.height > MAX_MEGAPIXELS * 10**6:
        raise too_large
    return image


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16 bits of grey, which convert() would clip to white
        image = image.point(lambda value: value / 256)
    if not image.has_transparency_data:
        return image.convert("RGB")
    ink = image.convert("RGBA")
    alpha = ink.getchannel("A")
    is_light = alpha.getbbox() and ImageStat.Stat(ink.convert("L"), alpha).mean[0] > _LIGHT_INK
    # White lettering would vanish on white. A light window with clear corners needs no help.
    is_mostly_clear = ImageStat.Stat(alpha).mean[0] < 128
    paper = Image.new("RGB", ink.size, "black" if is_light and is_mostly_clear else "white")
    paper.paste(ink, mask=alpha)
    return paper
