"""The files that the user meant to send, without logos, pixels and link previews."""

import io
import mimetypes
import re
from collections.abc import Container
from email.message import Message

from brainmail.mail.parts import file_name, payload
from brainmail.mail.values import Attachment, Content
from brainmail.media.types import media_type_of

_PHOTO_NAME = re.compile(r"img[-_]\d|pxl_|dsc|photo|screen ?shot|image\d\.|pastedgraphic", re.I)
_LOGO_NAME = re.compile(r"logo|signature|\bicon|banner|spacer|^outlook-", re.I)
_MAX_LOGO_PIXELS = 40_000  # 200 by 200, or 400 by 100
_MAX_TRACKER_PIXELS = 4


def attachments_of(
    content: Content, *, is_article: bool, own: Container[str] = (), quoted: Container[str] = ()
) -> list[Attachment]:
    """Return the files, without the pictures that are part of a mailed article or are `quoted`.

    `own` and `quoted` hold Content-IDs. A picture among the user's own words is in no article.
    """
    kept = []
    for part in content.files:
        file = _attachment(part)
        content_id = str(part.get("content-id", "")).strip("<> ")
        is_inline = bool(content_id) and part.get_content_disposition() != "attachment"
        if file.media_type.startswith("image/"):
            if content_id and (content_id in content.decorations or content_id in quoted):
                continue
            in_article = is_article and content_id not in own
            if is_inline and content.text.strip() and _is_decoration(file, is_article=in_article):
                continue
        # An empty one is kept if it has a name, by which the user can be told of it.
        if (file.data or file_name(part)) and file not in kept:
            kept.append(file)
    return kept


def _attachment(part: Message) -> Attachment:
    data = payload(part)
    name = re.split(r"[/\\]", file_name(part))[-1][-200:]
    media_type = media_type_of(name, data, part.get_content_type())
    default = "attachment" + (mimetypes.guess_extension(media_type) or "")
    return Attachment(name if name.strip(". ") else default, media_type, data)


def _is_decoration(picture: Attachment, *, is_article: bool) -> bool:
    pixels = _pixels(picture.data)
    if pixels is not None and pixels <= _MAX_TRACKER_PIXELS:
        return True
    if _PHOTO_NAME.match(picture.name):
        return False
    is_small = pixels is not None and pixels <= _MAX_LOGO_PIXELS
    return is_article or is_small or bool(_LOGO_NAME.search(picture.name))


def _pixels(data: bytes) -> int | None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            return image.width * image.height
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
