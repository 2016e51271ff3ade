"""Reading the text in a picture with RapidOCR, which the `ocr` extra installs."""

import importlib.util
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brainmail.text.sentences import paragraphs

if TYPE_CHECKING:
    from PIL import Image

INSTALL_COMMAND = 'pip install "rapidocr>=3.10,<4"'

# The engine shrinks whatever is longer than a strip, which would blur a scrolled screenshot.
_STRIP = 2000
_OVERLAP = 200
_MAX_STRIPS = 10
_SHORT_SIDE = 1280
_MIN_LETTERS = 4  # leaves and brickwork are read as a stray letter or two
_PARAGRAPH_GAP = 0.8  # of a line's height
_SURE = 0.9  # the engine scores print above this, and print that is upside down well below


@dataclass(frozen=True)
class Strip:
    image: "Image.Image"
    top: int
    is_last: bool


@dataclass(frozen=True)
class _Box:
    text: str
    left: float
    top: float
    bottom: float
    is_clear: bool  # it runs across, and the engine is sure of it

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def is_installed() -> bool:
    return importlib.util.find_spec("rapidocr") is not None


def read_text(data: bytes, compute: Callable[..., Any] = operator.call) -> str:
    """Return the picture's text, a paragraph a line, or "" if it has none.

    `compute` runs each step by itself, so that a worker's time limit is for one strip.
    """

    def boxes_at(degrees: int) -> list[_Box]:
        strips = compute(strips_of, data, degrees)
        return [box for strip in strips for box in compute(_boxes, strip)]

    boxes = boxes_at(0)
    # A phone that is held flat over a label or a page cannot tell which way is up.
    if sum(len(box.text) for box in boxes) >= _MIN_LETTERS and not _is_legible(boxes):
        boxes = next(filter(_is_legible, map(boxes_at, (90, 270, 180))), boxes)
    text = "\n".join(paragraphs("\n".join(_lines(_rows(boxes))), typeset=True))
    return text if sum(map(str.isalnum, text)) >= _MIN_LETTERS else ""


def _is_legible(boxes: list[_Box]) -> bool:
    clear = sum(len(box.text) for box in boxes if box.is_clear)
    return clear >= max(_MIN_LETTERS, sum(len(box.text) for box in boxes) / 2)


def strips_of(data: bytes, degrees: int = 0) -> list[Strip]:
    from brainmail.media.pictures import open_picture

    image = open_picture(data, _SHORT_SIDE).rotate(degrees, expand=True)
    image.thumbnail((_STRIP, image.height))  # or a wide sliver would be padded to gigabytes
    tops = range(0, max(1, image.height - _OVERLAP), _STRIP - _OVERLAP)[:_MAX_STRIPS]
    return [Strip(_padded_part(image, top), top, top == tops[-1]) for top in tops]


@cache
def _engine() -> Any:
    import rapidocr

    # Given the models in its own wheel by path, the engine never turns to its download site.
    models = Path(rapidocr.__file__).parent / "models"
    paths = {
        f"{step}.model_path": str(max(models.glob(f"*_{step.lower()}_*.onnx")))
        for step in ("Det", "Rec")
    }
    return rapidocr.RapidOCR(params=paths | {"Global.use_cls": False, "Global.log_level": "error"})


def _boxes(strip: Strip) -> list[_Box]:
    """Strips overlap. A box belongs to the one in which it is further from the edge."""
    found, top = _engine()(strip.image), strip.top
    first = top + _OVERLAP / 2 if top else 0
    last = top + _STRIP - (0 if strip.is_last else _OVERLAP / 2)
    boxes = []
    read = zip(found.txts, found.scores, found.boxes, strict=True) if found.txts else ()
    for text, score, corners in read:
        xs, ys = corners.T.tolist()
        is_clear = score > _SURE and max(xs) - min(xs) > max(ys) - min(ys)
        boxes.append(_Box(text.strip(), min(xs), top + min(ys), top + max(ys), is_clear))
    return [box for box in boxes if first <= box.middle < last]


def _padded_part(image: "Image.Image", top: int) -> "Image.Image":
    """Pad a sliver: the engine enlarges the shorter side, and the longer one with it."""
    from PIL import Image

    part = image.crop((0, top, image.width, min(image.height, top + _STRIP)))
    least = max(part.size) // 2
    padded = Image.new("RGB", (max(part.width, least), max(part.height, least)), "gray")
    padded.paste(part)
    return padded


def _rows(boxes: list[_Box]) -> list[list[_Box]]:
    rows: list[list[_Box]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        if rows and box.top < rows[-1][0].middle and box.middle < rows[-1][0].bottom:
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _lines(rows: list[list[_Box]]) -> Iterator[str]:
    """Yield each row's text, and an empty line at a gap between paragraphs."""
    above = None
    for row in rows:
        box = row[0]
        if above and box.top - above.bottom > _PARAGRAPH_GAP * (box.bottom - box.top):
            yield ""
        yield " ".join(each.text for each in sorted(row, key=lambda each: each.left))
        above = box
