import os
import plistlib
import tracemalloc
import zipfile
from datetime import UTC, datetime

import pytest

from brainmail.errors import BrainmailError, UsageError
from brainmail.sources.files import importing, messages, walk
from brainmail.sources.files.importing import COMPANION_FILE, UNKNOWN_FILE
from brainmail.sources.files.messages import likely_owners
from tests.support.backlog import mail, mbox, outline, parsed_from, write


def emlx(message, flags=0):
    facts = plistlib.dumps({"flags": flags, "date-received": 1500000000})
    return b"%-10d\n" % len(message) + message + facts


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_one_mail_has_one_id_in_every_container(tmp_path):
    message = mail("a", body="https://a.example/a\nFrom now on")
    escaped = message.replace(b"\nFrom now", b"\n>From now")
    write(tmp_path / "one", message)
    write(tmp_path / "two", emlx(message))
    write(tmp_path / "old mac.eml", message.replace(b"\n", b"\r"))
    write(tmp_path / "Notes.mbox/mbox", b"\xef\xbb\xbf" + mbox(escaped).replace(b"\n", b"\r\n"))
    write(tmp_path / "Maildir/new/1500000000.M1.host", message)
    zipped(tmp_path / "three", {"Mail/All mail Including Spam and Trash.mbox": mbox(escaped)})
    notes = parsed_from(tmp_path)
    assert len(notes) == 6
    assert {(note.id, note.words) for note in notes} == {(notes[0].id, "From now on")}


def test_a_damaged_property_list_costs_apple_mail_no_message(tmp_path):
    damaged = emlx(mail("a")).replace(b"</dict>", b"<key>seen</key><date>?</date></dict>")
    write(tmp_path / "1.emlx", damaged)
    assert [note.subject for note in parsed_from(tmp_path)] == ["a"]


def test_junk_trash_and_drafts_are_counted_and_not_read(tmp_path):
    unwanted = {
        "Maildir/.Junk/cur/1500000000.M1.host:2,S": mail("a"),
        "Maildir/.Trash.Sent/cur/1500000000.M2.host:2,S": mail("a"),
        "Maildir/cur/1500000000.M3.host:2,ST": mail("a"),
        "Maildir/cur/1500000000.M4.host!2,D": mail("a"),
        "Deleted Messages.mbox/mbox": mbox(mail("a")),
        "Drafts": mbox(mail("a")),
        "Inbox": mbox(mail("a", headers="X-Mozilla-Status: 0009\n")),
        "takeout.mbox": mbox(mail("a", headers="X-Gmail-Labels: Spam,Unread\n")),
        "1.emlx": emlx(mail("a"), flags=1 << 24),
    }
    for name, content in unwanted.items():
        write(tmp_path / name, content)
    assert sorted(outline(parsed_from(tmp_path))) == ["draft"] * 2 + ["spam or trash"] * 7
    assert outline(parsed_from(tmp_path / "Maildir/.Junk/cur")) == ["spam or trash"]


def test_only_the_sent_folder_is_evidence_and_folders_above_the_path_are_nothing(tmp_path):
    write(tmp_path / "Trash/Mail/Inbox/spam.eml", mail("a"))
    write(tmp_path / "Trash/Mail/Sent Items/b.eml", mail("b"))
    assert [note.evidence for note in parsed_from(tmp_path / "Trash/Mail")] == ["", "sent"]


def test_an_undated_mail_takes_its_arrival(tmp_path):
    message = mail("a", dated=False)
    write(tmp_path / "a", mbox(message, envelope=b"From 1@xxx Fri Jul 14 04:40:00 +0200 2017"))
    write(tmp_path / "b", mbox(message, envelope=b"From - Fri Jul 14 02:40:00 2017"))
    write(tmp_path / "c", emlx(message))
    write(tmp_path / "cur/1500000000.M1.host", message)
    os.utime(write(tmp_path / "d.eml", message), (1500000000, 1500000000))
    dates = [note.saved_at for note in parsed_from(tmp_path)]
    assert dates == [datetime(2017, 7, 14, 2, 40, tzinfo=UTC)] * 5


def test_an_earlier_from_line_overrules_only_a_future_date(tmp_path):
    both = mbox(
        mail("a"),
        mail("b").replace(b"2024", b"2999"),
        envelope=b"From x Mon Jan  1 00:00:00 2001",
    )
    assert [note.saved_at.year for note in parsed_from(write(tmp_path / "a", both))] == [2024, 2001]


def test_other_files_in_a_zip_are_counted(tmp_path):
    members = {
        "part_000000.csv": "title,url,time_added\nOne,https://a.example/1,1711011600\n",
        "annotations/part_000000.json": '[{"url": "https://a.example/no"}]',
        "index.html": '<html><a href="https://a.example/no">Help</a>',
        "README": "This is your export.\nWe are sorry to see you go.\nhttps://a.example/no\n",
        "INBOX.mbox/Data/Attachments/1/2/theirs.txt": "https://a.example/no\n",
        "photo.jpg": b"\xff\xd8\xff\0\0https://a.example/no",
    }
    found = parsed_from(zipped(tmp_path / "pocket.zip", members))
    assert outline(found) == ["https://a.example/1", COMPANION_FILE, *[UNKNOWN_FILE] * 4]


@pytest.mark.parametrize("content", [b"{\\rtf1 https://a.example/", b"words", b"a,b\n1,2\n"])
def test_a_named_file_of_another_kind_is_refused(tmp_path, content):
    with pytest.raises(UsageError, match=r"nothing to import in .*x\.csv.*mbox, Maildir"):
        parsed_from(write(tmp_path / "x.csv", content))


def test_a_broken_eml_is_kept_raw(tmp_path):
    (unreadable,) = parsed_from(write(tmp_path / "a.eml", b"\0\1\2"))
    assert unreadable.raw == b"\0\1\2"


def test_zips_that_cannot_be_trusted_are_refused(tmp_path, monkeypatch):
    members = {"a.mbox": mbox(mail("a", body="x" * 100_000))}
    data = zipped(tmp_path / "a.zip", members).read_bytes()
    for damaged in (data[:-30], data[:60] + b"damage" + data[66:]):
        with pytest.raises(BrainmailError, match="damaged or cut short"):
            parsed_from(write(tmp_path / "b.zip", damaged))
    with pytest.raises(BrainmailError, match="not packed by Deflate"):
        parsed_from(zipped(tmp_path / "c.zip", members, zipfile.ZIP_BZIP2))
    monkeypatch.setattr(walk, "MAX_ZIP_RATIO", 10)
    with pytest.raises(BrainmailError, match="would unpack to"):
        parsed_from(tmp_path / "a.zip")


def test_size_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(messages, "MAX_MESSAGE_MB", 1)
    monkeypatch.setattr(importing, "MAX_LINK_FILE_MB", 1)
    path = write(tmp_path / "a", mbox(mail("a", body="x" * 10**6), mail("b")))
    large, small = parsed_from(path)
    assert outline([small]) == ["https://a.example/b"]
    assert ("xxx" in large.text, b"x-too-large" in large.raw) == (True, True)
    with pytest.raises(BrainmailError, match="over 1 MB"):
        parsed_from(write(tmp_path / "b", "https://a.example/1\n" * 60_000))


def test_the_mail_of_others_is_never_held(tmp_path):
    path = write(tmp_path / "a", mbox(mail("a", "x@b.example", body="x" * 30_000_000), mail("b")))
    parsed_from(path)  # so that no import is measured
    tracemalloc.start()
    found = parsed_from(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outline(found) == ["from someone else", "https://a.example/b"]
    assert peak < 5_000_000


def test_a_mail_that_kills_its_worker_is_kept_raw_and_stops_nothing(tmp_path, monkeypatch):
    class Deadly(messages.Workers):
        def call(self, function, *args):
            if b"Subject: bad" in repr(args).encode():
                return super().call(os._exit, 1)
            return super().call(function, *args)

    monkeypatch.setattr(messages, "Workers", Deadly)
    monkeypatch.setattr(messages, "BATCH_SIZE", 2)
    names = ["a", "b", "bad", *"cdefghij"]
    found = parsed_from(write(tmp_path / "a", mbox(*map(mail, names))))
    assert found.pop(2).raw == mail("bad")
    assert outline(found) == [f"https://a.example/{name}" for name in "abcdefghij"]


def test_a_newsletter_sent_to_itself_is_not_the_owner():
    others = [mail("x", f"{n}@b.example") for n in range(20)]
    news = [mail("n", "news@b.example", "news@b.example")] * 3
    assert likely_owners([*others, *news, mail("a", to="me+x@example.com")]) == ["me@example.com"]
    assert likely_owners([*others, *news]) == []


def test_an_empty_export_is_pointed_out(tmp_path):
    warnings = []
    assert parsed_from(write(tmp_path / "pocket.csv", ""), warn=warnings.append) == []
    assert "pocket.csv is empty" in warnings[0]
