"""A clause beside an order is acted on, kept, answered or quoted back."""

import json
import random
from pathlib import Path

import pytest

from brainmail.mail.replies.commands import parse_commands
from brainmail.mail.replies.courtesies import without_courtesies
from brainmail.mail.replies.references import Listing

FILES = sorted((Path(__file__).parents[2] / "benchmarks").glob("replies*.json"))
JOINTS = [", ", ". ", " - ", ", but ", " because ", "\n"]
CLAUSES = ["Rather zorby", "It was zorby", "The last one was zorby", "Kim says zorby", "2 is zorby"]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_clause_added_to_a_reply_is_accounted_for(file):
    data, chance = json.loads(file.read_text("utf-8")), random.Random(0)
    names = dict(enumerate(data["items"], 1))
    listing = Listing(names, [*names], todos=data.get("todos", [1]))
    bodies = (without_courtesies(row["text"]).rstrip(".!") for row in data["replies"])
    texts = [f"{body}{chance.choice(JOINTS)}{chance.choice(CLAUSES)}" for body in bodies]
    assert [text for text in texts if "zorby" not in kept_of(text, listing)] == []


def kept_of(text, listing):
    request = parse_commands(text, listing)
    return repr((request.commands, request.question, request.note, request.doubts, request.asides))
