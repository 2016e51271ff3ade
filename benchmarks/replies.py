"""How many labelled replies to a digest are read rightly, and how many change too much.

python -m benchmarks.replies [FILE] [--errors] [--model OLLAMA_HOST NAME]

A reply is right if it gives exactly the labelled actions, items, days and words, and no question,
new note or asking back besides. A reason that is kept as a remark beside an order is not counted.
An unwanted change is one that is not labelled, or a remark made of what should be a new note.
The replies*.json files are model-labelled, by writers who had not seen the rules. The rules have
since been tuned on them, on replies_chatty.json and replies_mixed.json only for unwanted changes.
replies_newsy.json was written before its writer read the rules, and then used to change them.
Of replies_blind.json, only the three misread replies were seen before the rules last changed.
A file may give the numbers of its "todos", by default the first item, and of its "old" items.
A reply with a "reminder" answers the mail of that one to-do.
"""

import argparse
import json
import tempfile
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import time_machine

from brainmail import config
from brainmail.actions.curate import tag_changes
from brainmail.actions.table import action_named, perform
from brainmail.actions.undo import undo
from brainmail.brain import Brain
from brainmail.conversation.model_reading import needs_a_model, read_with
from brainmail.conversation.proposals import Background
from brainmail.conversation.thread import Thread
from brainmail.errors import UsageError
from brainmail.library.item import Item
from brainmail.mail import marks
from brainmail.mail.parsing import parse_message
from brainmail.mail.replies.commands import ReplyCommands, parse_commands
from brainmail.mail.replies.courtesies import without_courtesies
from brainmail.mail.replies.meanings import Command
from brainmail.mail.replies.references import Listing
from brainmail.mail.values import Reply
from brainmail.models.client import ModelClient
from brainmail.models.servers import connect
from tests.support.articles import note_mail, shelve
from tests.support.homes import Home

REPLIES = Path(__file__).with_name("replies.json")
_LABELS = {"undone": "reopen", "title": "rename"}
_HARMLESS = ("question", "ambiguous", "more", "full", "next", "help")

Effects = dict[tuple[str, int], str]  # by action and item, which is 0 for none


def listing_in(brain: Brain, items: dict[int, Item], old: Collection[int]) -> Listing:
    thread = Thread(numbers={number: item.id for number, item in items.items()})
    return replace(thread.listing(brain.library), old=old)


def request_of(brain: Brain, listing: Listing, text: str, client: ModelClient | None):
    raw = note_mail(text, "Re: digest", In_Reply_To=marks.message_id_for(marks.new_token()))
    reply = parse_message(raw, brain.config.me, arrived=datetime.now(UTC))
    assert isinstance(reply, Reply)
    request, bare = parse_commands(reply.text, listing), without_courtesies(reply.text)
    if client and needs_a_model(bare, request, listing):
        return read_with(client, bare, request, listing, Background()) or request
    return request


def effects_of(brain: Brain, items: dict[int, Item], request: ReplyCommands) -> Effects:
    others = {"question": request.question, "note": request.note, "ambiguous": request.doubts}
    effects = {(name, 0): "" for name, said in others.items() if said}
    for command in request.commands:
        for number in command.numbers or (0,):
            if number and number not in items:  # the answer says that there is no such item
                effects["ambiguous", 0] = ""
            elif command.verb != "leave":
                value = _value(brain, items.get(number), command)
                effects[_LABELS.get(command.verb, command.verb), number] = value
    return effects


def _value(brain: Brain, item: Item | None, command: Command) -> str:
    if command.verb == "tag":
        return " ".join(c if c[0] in "+-" else f"+{c}" for c in tag_changes(command.rest))
    if command.verb != "snooze" or not item:
        return "" if command.verb == "next" else command.rest
    try:
        perform(brain, action_named("snooze"), item.id, [command.rest] if command.rest else [])
    except UsageError:
        return "refused"
    moved = brain.library.find(item.id)
    undo(brain.library)
    return str(moved.snoozed_until or moved.remind_on)


def labelled(row: dict) -> Effects:
    if row["expect"] == "nothing":
        return {}
    actions = row.get("actions") or [{"action": row["expect"], "items": []}]
    return {(a["action"], n): a.get("value", "") for a in actions for n in a["items"] or (0,)}


def agrees(found: str, label: str) -> bool:
    if label == "any":
        return found != "refused"
    first, dots, last = label.partition("..")
    return first <= found <= last if dots else found.lower().rstrip(".") == label.lower()


def changes_too_much(request: ReplyCommands, found: Effects, label: Effects) -> bool:
    changes = [(action, n) for action, n in found if action not in _HARMLESS]
    changes = [each for each in changes if each != ("note", 0)]
    if any(each not in label or not agrees(found[each], label[each]) for each in changes):
        return True
    is_note_misfiled = ("note", 0) in label.keys() - found.keys()
    return is_note_misfiled and any(numbers for _, numbers in request.asides)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=REPLIES)
    parser.add_argument("--errors", action="store_true", help="also print each misread reply")
    parser.add_argument("--model", nargs=2, metavar=("OLLAMA_HOST", "NAME"))
    arguments = parser.parse_args()
    client = None
    if arguments.model:
        host, name = arguments.model
        client = connect(config.Model(provider="ollama", host=host, name=name))
    data = json.loads(arguments.file.read_text(encoding="utf-8"))
    evening = datetime.fromisoformat(data["today"]).replace(hour=20, tzinfo=UTC)
    right = unwanted = notes = deletions = 0
    with (
        tempfile.TemporaryDirectory() as folder,
        time_machine.travel(evening),
        Home(folder).open() as brain,
    ):
        items = {
            n: brain.library.find(brain.add(title).id)
            if n in data.get("todos", [1])
            else shelve(brain, title)
            for n, title in enumerate(data["items"], 1)
        }
        listing = listing_in(brain, items, data.get("old", ()))
        for row in data["replies"]:
            if number := row.get("reminder"):
                answered = listing_in(brain, {number: items[number]}, ())
            else:
                answered = listing
            request = request_of(brain, answered, row["text"], client)
            found, label = effects_of(brain, items, request), labelled(row)
            is_right = found.keys() == label.keys() and all(
                agrees(found[k], label[k]) for k in label
            )
            right += is_right
            unwanted += changes_too_much(request, found, label)
            notes += ("note", 0) in found.keys() - label.keys()
            deletions += any(action == "delete" for action, _ in found.keys() - label.keys())
            if arguments.errors and not is_right:
                print(f"{row['text']!r}\n  found {found}\n  label {label}")
    print(
        f"Right: {right} of {len(data['replies'])}. With an unwanted change: {unwanted}, "
        f"a needless note: {notes}, a wrong deletion: {deletions}."
    )


if __name__ == "__main__":
    main()
