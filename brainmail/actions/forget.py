"""Erasing an item and the quotes of it, and keeping all else that its mails held."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path

from brainmail.brain import Brain
from brainmail.errors import BrainmailError, explain
from brainmail.hashing import stable_id
from brainmail.library.history import CORRECTIONS, PARTS
from brainmail.library.item import Item
from brainmail.library.library import Library
from brainmail.library.marks import words_added
from brainmail.library.mentions import mail_key, with_mentions
from brainmail.sources.folder.layout import FolderAway
from brainmail.sources.folder.syncing import folders_in_use
from brainmail.text.wording import clipped, count_of
from brainmail.timeline import kinds
from brainmail.timeline.entry import TOMBSTONE, Entry, gist, new_entry, time_of
from brainmail.timeline.store import Timeline
from brainmail.upkeep.merging import scrub, sync
from brainmail.upkeep.redactions import Fields, Parting, Redactor

OUT_OF_REACH = (
    "This cannot reach the mailbox, mail already sent, old backups and exports, or a sync "
    "service's own history. If it was a password, change it."
)

_NO_ITEMS = (kinds.QUESTION, kinds.REPLY, kinds.UNREADABLE)
_MAY_QUOTE = (
    kinds.QUESTION,
    kinds.ANSWER,
    kinds.REPLY,
    kinds.OUTGOING,
    kinds.REVIEW,
    kinds.WORDING,
)
# The children of a note that hold none of its words.
_WORDLESS = (*PARTS, *CORRECTIONS, kinds.EVIDENCE, kinds.NOTHING, kinds.REQUEST, TOMBSTONE)
_COUNTED = {
    kinds.QUESTION: ("question", "questions"),
    kinds.ANSWER: ("answer", "answers"),
    kinds.REPLY: ("reply of yours", "replies of yours"),
    kinds.OUTGOING: ("reply to you", "replies to you"),
    kinds.REVIEW: ("summary of a day, week or month", "summaries of days, weeks or months"),
    kinds.WORDING: ("kept text of a digest", "kept texts of digests"),
}
_SHORT_ID = re.compile(r"[0-9a-f]{4,32}")


@dataclass
class Plan:
    """What forgetting would do."""

    id: str  # names it again, also once it is erased
    items: list[Item] = field(default_factory=list)  # none for a question, a reply and the like
    roots: list[Entry] = field(default_factory=list)  # erased, with all that came of them
    entries: list[Entry] = field(default_factory=list)  # all that is yet to be erased
    partings: list[Parting] = field(default_factory=list)  # the notes that saved the items
    quoting: list[Entry] = field(default_factory=list)  # other notes, which lose the quote
    redactions: dict[str, Entry] = field(default_factory=dict)  # by note
    reworded: dict[str, Entry] = field(default_factory=dict)  # what is left of remarks, by old id

    @property
    def has_work(self) -> bool:
        return bool(self.entries or self.redactions)


@dataclass
class ErasureReport:
    cleaned: list[Path] = field(default_factory=list)  # sync folders
    away: list[Path] = field(default_factory=list)  # those that are not there now
    problems: list[str] = field(default_factory=list)


def plan_for(brain: Brain, id: str) -> Plan:
    """Plan to erase an item, a whole mail of several, a question, a reply or an unreadable mail."""
    timeline = brain.timeline
    plan = _target(brain.library, id)
    if plan.partings:
        _add_saves_and_quotes(brain.library, plan)
    covered = with_mentions(timeline, timeline.with_descendants(root.id for root in plan.roots))
    plan.entries = [entry for entry in covered if not entry.erased]
    gone = {entry.id for entry in covered}
    plan.redactions = {id: left for id, left in plan.redactions.items() if id not in gone}
    for reply in (entry for entry in plan.entries if entry.kind == kinds.REPLY):
        if reply.parent and reply.parent not in (*gone, *plan.redactions):
            _keep_only_saves(timeline, plan, reply.parent)
    return plan


def _target(library: Library, id: str) -> Plan:
    timeline = library.timeline
    entry = _entry(timeline, id.strip().lower())
    # One that is erased counts, so that a run that was cut short can be ended.
    if entry and (entry.erased or entry.kind in _NO_ITEMS):
        return Plan(entry.id, roots=[entry])
    if entry and entry.kind == kinds.NOTE:
        whole = Parting.of(timeline, entry.id, None)
        if whole.note.content.get("forgotten"):  # it was an item, and only its links are left
            return Plan(entry.id)
        if len(whole.going) > 1 and not whole.note_goes:
            return Plan(entry.id, library.of_note(entry.id, deleted=True), partings=[whole])
    item = library.find(id, deleted=True)
    notes = dict.fromkeys(history.note.id for history in library.histories(item))
    going = {save.id for save in item.saves}
    return Plan(item.id, [item], partings=[Parting.of(timeline, note, going) for note in notes])


def _entry(timeline: Timeline, prefix: str) -> Entry | None:
    """Return the only entry whose id starts so."""
    ids = timeline.ids_starting(prefix, 2) if _SHORT_ID.fullmatch(prefix) else []
    return timeline[ids[0]] if len(ids) == 1 else None


def _add_saves_and_quotes(library: Library, plan: Plan) -> None:
    timeline = library.timeline
    redactor = Redactor(timeline, plan.partings, any(item.private for item in plan.items))
    for parting in plan.partings:
        _rewrite(
            timeline, plan, parting, redactor.without_saves(parting) if parting.staying else None
        )
    plan.quoting = redactor.quoting_notes()
    for note in plan.quoting:
        parting = Parting.of(timeline, note.id, set())
        _rewrite(timeline, plan, parting, redactor.without_quotes(parting))
    for remark, left in redactor.quoting_remarks():
        plan.roots.append(remark)
        if _is_shown(library, remark):
            id = stable_id(kinds.REDACTION, remark.id)
            plan.reworded[remark.id] = replace(remark, id=id, content=left)
    # A model's summary is steered by the note, and may repeat it.
    summaries = (e for e in timeline.with_descendants(plan.redactions) if e.kind == kinds.SUMMARY)
    others = (entry for kind in _MAY_QUOTE for entry in timeline.entries(kind))
    plan.roots += filter(redactor.is_quoted_in, (*summaries, *others))


def _is_shown(library: Library, remark: Entry) -> bool:
    """Whether a remark or an edit has not been removed, replaced or undone."""
    item = library.get(remark.id, deleted=True)
    shown = words_added(library.histories(item), library.entries(item)) if item else ()
    return any(entry.id == remark.id for entry in shown)


def _left_of_remarks(plan: Plan) -> list[Entry]:
    gone = {entry.id for entry in plan.entries}
    return [left for left in plan.reworded.values() if left.parent not in gone]


def _rewrite(timeline: Timeline, plan: Plan, parting: Parting, left: Fields | None) -> None:
    """Have the note give way to what is left of it, or erase it whole if that is nothing."""
    note = parting.note
    copies = timeline.get_many(timeline.holders(note.text("raw"))).values()
    plan.roots += (entry for entry in copies if entry.kind == kinds.UNREADABLE)
    if left is None:
        plan.roots.append(note)
        return
    plan.roots += (save for save in parting.going if save != note)
    plan.roots += _made_of_text(timeline, parting)
    # It hangs from the saves that stay, so whichever machine erases one of them erases it too.
    plan.redactions[note.id] = new_entry(kinds.REDACTION, left, [note, *parting.staying])


def _made_of_text(timeline: Timeline, parting: Parting) -> Iterator[Entry]:
    """Yield what holds the note's words as they were. The agents make it again of what is left."""
    for child in timeline.children(parting.note.id):
        if child.parent == parting.note.id and child.kind not in _WORDLESS:
            yield child
        elif child.content.get("pasted"):
            yield from (
                page for page in timeline.children(child.id) if page.text("source") == "mail"
            )


def _keep_only_saves(timeline: Timeline, plan: Plan, note_id: str) -> None:
    """Erase the text of the note that saved a reply's links, since that text is the reply's."""
    parting = Parting.of(timeline, note_id, set())
    left = {key: value for key, value in parting.note.content.items() if key != "aside"}
    _rewrite(timeline, plan, parting, left | {"content": "", "words": "", "remarks": {}})


def forget(brain: Brain, plan: Plan) -> ErasureReport:
    """Carry the plan out. Once the tombstone is committed, the rest can be repeated at any time."""
    timeline = brain.timeline
    if plan.has_work:
        mails = [mail_key(id) for each in plan.partings if (id := each.note.text("message_id"))]
        files = [hash for e in plan.entries if e.kind == kinds.ATTACHMENT for hash in e.blobs]
        with timeline.transaction():
            kept = (*_corrections_to_keep(brain.library, plan), *_left_of_remarks(plan))
            for entry in (*kept, *plan.redactions.values()):
                timeline.insert(entry)
            timeline.append(TOMBSTONE, {"mails": mails, "files": files}, plan.roots)
    scrub(brain)
    report = ErasureReport()
    for folder in folders_in_use(timeline, brain.config):
        try:
            report.problems += sync(brain, folder, only_erasures=True).unerased
            report.cleaned.append(folder)
        except FolderAway:
            report.away.append(folder)
        except (BrainmailError, OSError) as error:
            report.problems.append(f"It is not erased from {folder}. {explain(error)}")
    return report


def _corrections_to_keep(library: Library, plan: Plan) -> Iterator[Entry]:
    """Yield an item's tags and marks anew on a save that stays, since they hang from its first."""
    gone = {entry.id for entry in plan.entries}
    for item in plan.items:
        if heir := next((save.id for save in item.saves if save.id not in gone), None):
            for entry in library.entries(item):
                is_of_save = entry.kind == kinds.DELETE or "note" in entry.content
                if entry.kind in CORRECTIONS and entry.id in gone and not is_of_save:
                    left = plan.reworded.get(entry.id, entry)
                    yield replace(left, id=stable_id(entry.id, heir), associated_with=(heir,))


def describe(plan: Plan, zone: tzinfo, show: Callable[[Item], list[str]]) -> Iterator[str]:
    """Yield the lines that the user must see before agreeing. `show` gives those of an item."""
    items = [line for item in plan.items for line in show(item)]
    entries = [f"{root.id[:8]}  {root.kind}  {gist(root)}" for root in plan.roots]
    yield from _section("This erases:", items or entries)
    if not items:
        return
    for parting in plan.partings:
        yield from _parting(parting, plan.redactions.get(parting.note.id), zone)
    notes = []
    for note in plan.quoting:
        files = _files_that_go(note, plan.redactions.get(note.id))
        notes += [f"{note.id[:8]}  {_note(note, zone)}", *(f"{'':10}{file}" for file in files)]
    yield from _section("It erases the quote of it, and the raw mail, from:", notes)
    remarks = [clipped(" ".join(gist(left).split()), 200) for left in _left_of_remarks(plan)]
    yield from _section("It erases the quote of it from remarks and edits, leaving:", remarks)
    numbers = Counter(entry.kind for entry in plan.entries)
    counts = [count_of(numbers[kind], *names) for kind, names in _COUNTED.items() if numbers[kind]]
    yield from _section("It erases what may quote the item:", counts)


def _parting(parting: Parting, left: Entry | None, zone: tzinfo) -> list[str]:
    note = parting.note
    files = _files_that_go(note, left)
    if not left:
        return _section("It erases the whole of what saved it:", [_note(note, zone), *files])
    stays = [count_of(len(parting.staying), "other item")]
    stays += (f"the file {file['name']}" for file in left.content["files"])
    if words := _words(left):
        stays.append(f"the words that they share: {words}")
    if (words or left.content["files"]) and note not in (*parting.going, *parting.staying):
        stays.append(f'To erase all of it, run "brainmail forget {note.id[:8]}".')
    return [
        *_section("It erases its own part, and the raw mail, of:", [_note(note, zone), *files]),
        *_section("Of that, these stay:", stays),
    ]


def _files_that_go(note: Entry, left: Entry | None) -> list[str]:
    kept = left.content["files"] if left else []
    return [f"the file {f['name']}" for f in note.content.get("files", ()) if f not in kept]


def _section(heading: str, lines: list[str]) -> list[str]:
    return [heading, *(f"  {line}" for line in lines)] if lines else []


def _note(note: Entry, zone: tzinfo) -> str:
    at, words = time_of(note).astimezone(zone), _words(note)
    kind = "mail" if note.text("raw") or note.text("message_id") else "note"
    return f"the {kind} of {at:%Y-%m-%d %H:%M}" + (f": {words}" if words else "")


def _words(note: Entry) -> str:
    return " ".join(f"{note.text('subject')} {note.text('words')}".split())[:200]
