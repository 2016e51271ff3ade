"""What the readers of all sites share: checking what a service says."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from brainmail.media.values import ReadError, Resource

Answers = Mapping[str, Resource]  # by the name that their site's reader gives each
Requests = Mapping[str, Resource | None]  # with None for one that it can do without
Shape = TypeVar("Shape", bound=BaseModel)


def parsed(model: type[Shape], answer: Resource) -> Shape:
    """Return a service's JSON as the model, or raise ReadError if it has another form."""
    try:
        return model.model_validate_json(answer.body)
    except ValidationError:
        raise unexpected() from None


def if_valid(model: type[Shape], answer: Resource | None) -> Shape | None:
    """Return an answer that a page can do without, unless it is missing or has another form."""
    try:
        return parsed(model, answer) if answer else None
    except ReadError:
        return None


def unexpected() -> ReadError:
    return ReadError("no text", "The site's service did not answer in the form that is known.")


def only_first(shown: int, total: int, noun: str) -> tuple[str, ...]:
    """Return a notice if some of a discussion was not read."""
    return (f"Only {shown:,} of the {total:,} {noun} were read.",) if shown < total else ()
