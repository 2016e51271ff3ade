"""One item in full, and its files."""

import re
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.responses import Response

from brainmail.actions.table import offered_by
from brainmail.library.item import Item
from brainmail.library.media import DRAWING
from brainmail.web.article import layout
from brainmail.web.charts import lineage
from brainmail.web.request import PageRequest

_RELATED = 6
_LONGEST_PASSAGE = 5000
_TOPICS_OFFERED = 200
# The templates draw a control for each of these, which shows its effect. Any other action gets a
# plain button, and its sentence is shown.
DRAWN = ("tag", "done", "star", "delete", "note", "edit", "private", "remind", "snooze", "retry")
# In an <img>, an SVG runs and loads nothing. These keep it from being opened in any other way.
_FOR_DRAWINGS = {
    "Content-Disposition": "attachment; filename=drawing.svg",
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
    ),
}


# Starlette serves ranges only of a file on disk, where no copy may be left for `forget` to miss.
_RANGE = re.compile(r"bytes=(?:(\d{1,15})-(\d{0,15})|-(\d{1,15}))")
_OPEN_RANGE = 8 * 2**20  # a player that seeks asks for all the rest, and asks again if it gets less


def show(request: PageRequest, result: str = "") -> Response:
    reader, item = request.reader, request.item()
    place = _place(request, item)
    is_own = item.is_plain_note or _is_all_in_note(item, reader.text(item))
    is_thought = is_own and item.kind == "note"
    # A title that was cut from the opening words is shown with the rest of them.
    is_untitled = is_thought and item.title.endswith("…") and item.note.startswith(item.title[:-1])
    if is_own:  # a link's note stands above the text already
        words = item.note if is_untitled else item.note.removeprefix(item.title)
        part = layout.thought(words if is_thought else "", place)
    else:
        part = _article(request, item, place)
    return request.render(
        "reader",
        item=item,
        is_thought=is_thought,
        is_untitled=is_untitled,
        part=part,
        plays=reader.recording_label(item),
        lacks_passage=not (place.part or part.has_passage or _is_above_text(item, place)),
        aside=reader.aside(item),
        related=[] if item.deleted else reader.related(item, _RELATED),
        lineage=lineage(reader.entries(item)),
        known_topics=reader.topics()[:_TOPICS_OFFERED],
        buttons=[action for action in offered_by("web") if action.name not in DRAWN],
        result=result,
    )


def _is_all_in_note(item: Item, text: str) -> bool:
    """Whether the text is only the user's own words, which are not to be shown twice."""
    if len(text) > 2 * (len(item.title) + len(item.note)):
        return False
    return " ".join(text.split()) in " ".join(f"{item.title} {item.note}".split())


def _is_above_text(item: Item, place: layout.Anchor) -> bool:
    """Whether the page opens at the passage anyway, or none is asked for."""
    return not place.passage or place.is_in(f"{item.title} {item.note}")


def _article(request: PageRequest, item: Item, place: layout.Anchor) -> layout.Part:
    reader = request.reader
    return layout.article(
        item,
        reader.markdown(item),
        place,
        speakers=reader.speakers(item),
        pictures=reader.pictures(item),
        root=request.root,
    )


def _place(request: PageRequest, item: Item) -> layout.Anchor:
    part = request.page_number if request.value("page") else 0
    highlights = tuple(filter(None, (annotation.quote for annotation in item.annotations)))
    return layout.Anchor(part, request.value("passage")[:_LONGEST_PASSAGE], highlights)


def thumbnail(request: PageRequest) -> Response:
    item = request.item()
    return Response(_file(request, item, item.thumbnail), media_type="image/jpeg")


def photo(request: PageRequest) -> Response:
    jpeg = request.reader.photo(request.item())
    if not jpeg:
        raise HTTPException(404, "This home does not hold that picture.")
    return Response(jpeg, media_type="image/jpeg")


def picture(request: PageRequest) -> Response:
    found = request.reader.picture(request.item(), request.http.path_params["blob"])
    if not found:
        raise HTTPException(404, "This home does not hold that picture.")
    data, media_type = found
    return Response(
        data, headers=_FOR_DRAWINGS if media_type == DRAWING else {}, media_type=media_type
    )


def download(request: PageRequest) -> Response:
    """Offer an attachment for saving. Shown here, it could pass for the page."""
    item, wanted = request.item(), request.http.path_params["blob"]
    file = next((file for file in item.files if file.blob == wanted), None)
    name = quote(file.name if file else "", safe="")
    return Response(
        _file(request, item, file.blob if file else None),
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"},
        media_type="application/octet-stream",
    )


def _file(request: PageRequest, item: Item, blob: str | None) -> bytes:
    data = request.reader.file(item, blob)
    if data is None:
        raise HTTPException(404, "This home does not hold that file.")
    return data


def recording(request: PageRequest) -> Response:
    found = request.reader.recording(request.item())
    if not found:
        raise HTTPException(404, "This home holds no recording for that item.")
    read, size, media_type = found
    headers = {"Accept-Ranges": "bytes"}
    asked = _RANGE.fullmatch(request.http.headers.get("range", ""))
    if not asked:
        return Response(read(0, size), headers=headers, media_type=media_type)
    first, last, suffix = asked.groups()
    start = max(0, size - int(suffix)) if suffix else int(first)
    end = size if suffix else min(size, int(last) + 1 if last else start + _OPEN_RANGE)
    if start >= end:
        return Response(status_code=416, headers={"Content-Range": f"bytes */{size}"})
    headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    return Response(read(start, end), 206, headers, media_type)
