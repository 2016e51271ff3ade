"""A forwarded newsletter, from the mail to its item."""

from datetime import date
from textwrap import fill

import pytest

from brainmail.actions.read import Reader
from brainmail.mail.quotes import sender_and_day
from tests.mail.messages import ARTICLE, mime, raw_mail
from tests.support.articles import receive

PARAGRAPHS = ARTICLE.split("\n\n")
ISSUE = f"""
<table role=presentation><tr><td>
<p><a href="https://kiln.example/1">View this email in your browser</a></p><h1>Kiln weekly</h1>
<h2>Firing</h2>{"".join(f"<p>{each}</p>" for each in PARAGRAPHS)}
<p>People who unsubscribe from the guild still get <a href="https://clay.example/a">their clay</a>
delivered, as long as they have paid for the whole of the year in advance.</p>
<pre>if hot:\n    wait()</pre><ul><li>Cones</li><li>Gloves</li></ul>
</td></tr><tr><td><p>You are a free subscriber. For every issue, upgrade.</p>
<p>Like</p><p>Comment</p><p>© 2025 Potters' Guild</p>
<p>12 Quay Street, Portland, OR 97201</p><p><a href="https://kiln.example/u">Unsubscribe</a></p>
<img src="https://kiln.example/seen.gif"></td></tr></table>
"""
HEADERS = (
    "From: Ada Marsh <ada@kiln.example>\nDate: Mon, Mar 3, 2025 at 9:00 AM\n"
    "Subject: Kiln weekly\nTo: <me@example.com>"
)
RULE = "---------- Forwarded message ---------"


def inline():
    headers = HEADERS.replace("<", "&lt;").replace("\n", "<br>")
    body = f"<div>For the kiln</div><br><div>{RULE}<br>{headers}</div><br>{ISSUE}"
    return raw_mail(body, Subject="Fwd: Kiln weekly", Content_Type="text/html; charset=utf-8")


def quoted():
    headers = HEADERS.replace("<", "&lt;").replace("\n", "<br>")
    quotations = "".join(
        f'<blockquote type="cite">{each}</blockquote>' for each in (headers, ISSUE)
    )
    body = f"For the kiln<div><br>Begin forwarded message:<br><br></div>{quotations}"
    return raw_mail(body, Subject="Fwd: Kiln weekly", Content_Type="text/html; charset=utf-8")


def attached():
    issue, mail = mime(subject="Kiln weekly"), mime("For the kiln")
    issue.replace_header("From", "Ada Marsh <ada@kiln.example>")
    issue["Date"] = "Mon, 03 Mar 2025 09:00:00 +0000"
    issue.set_content(ISSUE, subtype="html")
    mail.add_attachment(issue)
    return bytes(mail)


def read(brain, raw):
    assert receive(brain, raw).links == ()
    brain.process()
    (item,) = brain.items()
    assert (item.title, item.note, item.state) == ("Kiln weekly", "For the kiln", "ready")
    assert (item.author, item.published) == ("Ada Marsh", date(2025, 3, 3))
    return item


@pytest.mark.parametrize("forward", [inline, quoted, attached])
def test_it_keeps_its_form_and_its_frame_is_set_aside(brain, forward):
    item, reader = read(brain, forward()), Reader(brain)
    markdown = reader.markdown(item)
    assert markdown.startswith(f"## Firing\n\n{PARAGRAPHS[0]}")
    assert "[their clay](https://clay.example/a)" in markdown
    assert markdown.endswith("```\nif hot:\n    wait()\n```\n\n- Cones\n- Gloves")
    assert brain.library.shape(item) == "2pppppppccll"
    assert "12 Quay Street" in reader.aside(item)
    assert [hit.item.id for hit in reader.search("Portland", 5, print)] == [item.id]


@pytest.mark.parametrize(
    "reason",
    [
        "You are receiving this because you joined the guild.",
        "You received this mail as a member.",
        "To stop receiving these, visit https://kiln.example/u?id=3",
        "If you no longer wish to receive these, visit https://kiln.example/u?id=3",
    ],
)
def test_a_plain_one_is_unwrapped_and_loses_its_footer(brain, reason):
    footer = f"{reason}\n\nPotters' Guild, Portland"
    text = "\n\n".join([*(fill(each, 72) for each in PARAGRAPHS), "Until next week,\nAda", footer])
    raw = raw_mail(f"For the kiln\n\n{RULE}\n{HEADERS}\n\n{text}", Subject="Fwd: Kiln weekly")
    item = read(brain, raw)
    assert brain.library.text(item) == f"{ARTICLE}\n\nUntil next week,\nAda"
    assert "Guild, Portland" in brain.library.aside(item)


def test_the_users_own_long_note_has_no_footer(brain):
    brain.add(f"{ARTICLE}\n\nUnsubscribe from the gym")
    brain.process()
    assert brain.library.text(brain.items()[0]).endswith("from the gym")


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (
            'From: "Marsh, Ada" [mailto:a@b.example]\nSent: 3 March 2025',
            ("Marsh, Ada", "2025-03-03"),
        ),
        ("*From:* a@b.example\nSubject: May 1, 2020\nDate: 03/04/2025", ("", "")),
        ("Von: Ada <a@b.example>\nDatum: 3. Blumond 2025", ("Ada", "")),
    ],
)
def test_the_sender_and_day_are_never_guessed(headers, expected):
    assert sender_and_day(f"Kim Lee\n\n{headers}") == expected
