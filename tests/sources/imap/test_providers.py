"""What providers do to a mailbox, played by a real Dovecot."""

from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import quote

import pytest

from brainmail.accounts import endpoints
from brainmail.actions import collect
from brainmail.config import Me, Server
from brainmail.mail.headers import Headers
from brainmail.sources.imap.aliases import survey_of
from tests.support.dovecot import ME, Dovecot, note

LINK = "https://site.example/tides?part=2"
WRAPPED = f"https://emea01.safelinks.protection.outlook.com/?url={quote(LINK, safe='')}&reserved=0"
SAME_MAIL = {"Message_ID": "<one@outlook.example>", "date": datetime(2025, 3, 1, tzinfo=UTC)}


def saves(brain):
    return [(save.url, save.note) for item in brain.items() for save in item.saves]


@pytest.mark.parametrize("order", ["in one pass", "Sent first", "the inbox first"])
def test_outlooks_two_copies_are_one_note_and_stay_forgotten(home, brain, dovecot, order):
    copies = [(LINK, "Sent"), (WRAPPED, "INBOX")][:: -1 if order == "the inbox first" else 1]
    for link, folder in copies:
        if order != "in one pass":
            collect.poll(brain)
        dovecot.deliver(note(f"For the boat\n\n{link}", **SAME_MAIL), folder)
    assert collect.poll(brain).duplicates == 1
    assert saves(brain) == [(LINK, "For the boat")]
    home.run("forget", brain.items()[0].id, "--yes")
    for _, folder in copies:
        dovecot.reset_uidvalidity(folder)
    assert (collect.poll(brain).duplicates, saves(brain)) == (2, [])


def test_mails_that_share_an_id_and_differ_in_a_word_are_both_kept(brain, dovecot):
    dovecot.deliver(note(f"For the boat\n\n{LINK}", **SAME_MAIL), "Sent")
    dovecot.deliver(note(f"For the shed\n\n{WRAPPED}", **SAME_MAIL))
    assert collect.poll(brain).notes == 2


def test_outlooks_two_copies_of_a_question_are_asked_once(brain, dovecot):
    collect.poll(brain)
    for link in (LINK, WRAPPED):
        dovecot.deliver(note(f"> {link}", "? What lags the moon", **SAME_MAIL), "Sent")
    collect.poll(brain)
    assert len(list(brain.timeline.entries("reply"))) == 1


def test_mail_past_yahoos_limit_is_read_once_from_its_archive(brain, dovecot, monkeypatch):
    with Dovecot() as archive:
        yahoo = replace(endpoints.YAHOO, archive=Server(host="127.0.0.1", port=archive.plain_port))
        monkeypatch.setattr(endpoints, "provider_of_server", lambda server: yahoo)
        monkeypatch.setattr(endpoints, "SHOWN_MAILS", 3)
        mails = [note(f"Thought {number}") for number in range(5)]
        for number, mail in enumerate(mails):
            archive.deliver(mail)
            if number >= 2:
                dovecot.deliver(mail)
        tally = collect.poll(brain)
        assert (tally.notes, tally.duplicates) == (5, 3)
    dovecot.deliver(note("A new one"))
    assert collect.poll(brain).notes == 1  # with the archive's server gone


def survey(*mails):
    found = [(Headers(note("", **headers)), headers.get("X_Sent")) for headers in mails]
    return survey_of(found, Me(addresses=(ME,)))


OWN = {"sender": f"Kim Lee <{ME}>"}


@pytest.mark.parametrize(
    "mail",
    [
        {"sender": '"Lee, Kim" <x@work.example>'},
        {"sender": '"Kim J. Lee" <x@work.example>'},
        {"sender": '"Lee, Kim (Sales)" <x@work.example>'},
        {"sender": f"Kim Lee <{ME}>", "to": "Kim Lee <x@work.example>"},
        {"sender": "x@work.example", "to": "x+read@work.example"},
        {"sender": "K. <x@work.example>", "X_Sent": "yes"},
    ],
)
def test_an_address_of_the_users_is_offered(mail):
    found = survey(OWN, mail, mail)
    assert (found.notes, found.others) == (1, {"x@work.example": 2})


@pytest.mark.parametrize(
    "mail",
    [
        {"sender": "Ana Ruiz <ana@site.example>"},
        {"sender": "Ana Ruiz <ana@site.example>", "to": "ana@site.example"},
        {"sender": "Ana Ruiz <me@site.example>"},
        {"sender": "Kim Lee <notifications@site.example>", "List_ID": "<project.site.example>"},
        {"sender": f"Kim Lee <{ME}>", "to": "ana@site.example", "X_Sent": "yes"},
    ],
)
def test_someone_elses_address_is_not(mail):
    assert survey(OWN, mail, mail).others == {}


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (f"Kim Lee <{ME}>", "kim.lee@work.example"),
        ("kim_lee@example.com", '"Lee, Kim" <kl7@work.example>'),
    ],
)
def test_a_name_may_be_spelt_out_in_either_address(own, other):
    address = own.strip(">").rpartition("<")[2]
    mails = [note("", sender=own, to=address), note("", sender=other, to=address)]
    found = survey_of([(Headers(mail), False) for mail in mails], Me(addresses=(address,)))
    assert [*found.others.values()] == [1]


def test_with_no_name_to_go_by_an_empty_mailbox_names_the_fix_and_its_one_way_senders():
    friend = [{"sender": "ana@site.example"}, {"to": "ana@site.example"}] * 3
    said = survey(*friend, *[{"sender": "x@work.example"}] * 2).sentence()
    assert said.endswith("addresses under [me]. The commonest senders are x@work.example (2).")
