"""Questions with cited answers. A conversation is the ids of its answers, kept in the address."""

import json
import queue
import re
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.responses import Response, StreamingResponse

from brainmail.errors import EXPECTED, BrainmailError, explain
from brainmail.recall.answers.answer import UNSUPPORTED, Answer, CitationMark, OnText
from brainmail.recall.answers.quoting import NEAREST
from brainmail.templating import render
from brainmail.text.layout import AnswerPart, code_spans, laid_out
from brainmail.web.request import PageRequest

_MOST_TURNS = 100
# For each answer that is being written, by its ticket: whether the user has stopped it.
_writing: dict[str, threading.Event] = {}


class CitedText(NamedTuple):
    """Part of an answer, and what follows it: a citation, the mark of no grounds, or nothing."""

    text: str
    mark: CitationMark | None = None
    is_unsupported: bool = False


def chat(request: PageRequest) -> Response:
    turns = [(answer, _layout(answer)) for answer in _history(request)]
    chats, more = ([], False) if turns else request.page_of(request.reader.chats)
    return request.render(
        "chat",
        turns=turns,
        code_spans=code_spans,
        topics=[] if turns else request.reader.topics()[:2],
        chats=[(each, _address(each.answers)) for each in chats],
        more=more,
    )


def ask(request: PageRequest) -> Response:
    if not request.is_scripted:
        return request.go(_answer(request, _ignore, _ignore, _ignore) + "#latest")
    lines = (json.dumps(event) + "\n" for event in _events(request))
    return StreamingResponse(lines, media_type="application/x-ndjson")


def stop(request: PageRequest) -> Response:
    """Free the model. Leaving the page does not: that answer is kept for later."""
    if stopped := _writing.get(request.value("ticket")):
        stopped.set()
    return Response(status_code=204)


def _ignore(text: str) -> None:
    """Show nothing."""


def _history(request: PageRequest) -> list[Answer]:
    return request.reader.answers(request.value("turns").split()[-_MOST_TURNS:])


def _address(ids: Sequence[str]) -> str:
    return f"/ask?{urlencode({'turns': ' '.join(ids[-_MOST_TURNS:])})}"


def _answer(request: PageRequest, on_text: OnText, remark: OnText, progress: OnText) -> str:
    """Answer the question, and return the address of the conversation that ends with it."""
    history, question = _history(request), request.value("question")
    answer = request.reader.ask(question, remark, history, on_text, progress=progress)
    return _address([turn.id for turn in [*history, answer]])


def _events(request: PageRequest) -> Iterator[dict[str, str]]:
    """Yield a ticket, the whole answer each time it grows, and last its address or an error."""
    events: queue.SimpleQueue[dict[str, str] | None] = queue.SimpleQueue()
    ticket = secrets.token_hex(8)
    stopped = _writing[ticket] = threading.Event()

    def sender(name: str) -> OnText:
        def send(text: str) -> None:
            if stopped.is_set():
                raise BrainmailError("Stopped.")
            events.put({name: text})

        return send

    def answer() -> None:
        try:
            senders = _drawing(sender("html")), sender("remark"), sender("progress")
            events.put({"address": _answer(request, *senders)})
        except EXPECTED as error:
            events.put({"error": explain(error)})
        finally:
            del _writing[ticket]
            events.put(None)

    events.put({"ticket": ticket})
    threading.Thread(target=answer, daemon=True).start()
    while True:
        try:
            event = events.get(timeout=1)
        except queue.Empty:
            event = {}  # so that a slow model cannot hold this thread while the server stops
        if event is None:
            return
        yield event


def _drawing(send: OnText) -> OnText:
    """Turn an answer's pieces into its HTML so far, in which the marks are still plain text."""
    pieces = []

    def draw(piece: str) -> None:
        pieces.append(piece)
        layout = {"parts": laid_out("".join(pieces)), "runs": lambda part: [CitedText(part.text)]}
        send(render("web/answer.html.j2", code_spans=code_spans, **layout))

    return draw


def _layout(answer: Answer) -> tuple[list[AnswerPart], Callable[[AnswerPart], Iterator[CitedText]]]:
    text = answer.lead
    if answer.nearest:  # the page links to them, in place of their bare names
        text = "".join(text.rpartition(NEAREST)[:2]) or text
    return laid_out(text), partial(_runs, answer)


def _runs(answer: Answer, part: AnswerPart) -> Iterator[CitedText]:
    # The mark of a block of code opens the next paragraph.
    listed = (rf"{re.escape(each)}\s" for each in sorted(answer.unsupported, key=len, reverse=True))
    marked = re.compile(rf"({'|'.join(listed)}|^){re.escape(UNSUPPORTED)}")
    for text, mark in answer.stretches(part.at, part.at + len(part.text)):
        *pieces, rest = marked.split(text) if answer.unsupported else [text]
        for at, piece in enumerate(pieces):
            yield CitedText(piece.rstrip() if at % 2 else piece, is_unsupported=bool(at % 2))
        yield CitedText(rest, mark)
