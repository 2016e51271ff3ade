import email.policy
from datetime import UTC, date, datetime
from email.message import EmailMessage
from urllib.parse import unquote

import lxml.html
import pytest

from brainmail.mail.parsing import parse_message
from brainmail.mail.values import Skipped
from brainmail.outgoing.content import MailContent
from brainmail.outgoing.rendering import Renderer
from tests.support.articles import shelve


def parts(mail):
    return [mail.get_body((kind,)).get_content() for kind in ("plain", "html")]


def test_both_parts_hold_all_that_is_known_of_an_item(brain, smtp):
    url = "https://site.example/" + "long-" * 30 + "end?a=1&b=2"
    shelve(brain, "Tides", topics=["Sailing"], note="for the harbour", url=url)
    brain.digest_sender.send_now()
    text, html = parts(smtp.messages[0])
    page = lxml.html.fromstring(html)
    for shown in (text, page.body.text_content()):
        for words in ("Tides", "site.example", "1 min read", "for the harbour", "says", "Sailing"):
            assert words in shown
    assert url in text
    links = [unquote(link) for link in page.xpath("//a/@href")]
    token = smtp.messages[0]["Message-ID"][1:].partition("@")[0]
    assert links[:2] == [url, f"mailto:me@example.com?subject=more 1 [bm:{token}]"]
    assert page.xpath("//h3[@style]")
    (kept,) = page.xpath("//style/text()")
    assert "prefers-color-scheme: dark" in kept
    assert not page.xpath("//img | //link | //script")


def test_text_from_a_page_stays_text(brain, smtp):
    title = "<script>x</script> {{ 7*7 }}\u2028Bcc: a@b.example =?utf-8?q?=0D=0A?="
    summary = "Visit https://evil.example/x or <a href='//evil.example'>this</a> now."
    item = shelve(brain, title, url="https://site.example/a", summary=summary, topics=["<b>Bold"])
    script = brain.timeline.append("link", {"url": "javascript:alert(1)"}, [brain.add("hm")])
    brain.digest_sender.send_now()
    (mail,) = smtp.messages
    page = lxml.html.fromstring(parts(mail)[1])
    assert "<script>x</script> {{ 7*7 }}" in page.body.text_content()
    assert script.content["url"] in page.body.text_content()
    assert [a for a in page.xpath("//a/@href") if not a.startswith("mailto:")] == [item.url]
    assert not page.xpath("//script | //div[@class='item']//b")
    assert "https://evil" not in "".join(parts(mail))
    assert (mail["Bcc"], smtp.envelopes[0].rcpt_tos) == (None, ["me@example.com"])
    assert "\n" not in mail["Subject"]


@pytest.mark.parametrize("saves", [30, 250])
def test_a_very_full_day_fits_under_gmails_limit_with_every_title(brain, saves):
    with brain.timeline.transaction():
        for n in range(saves):
            summary = "A sentence of an ordinary length about the subject in hand. " * 8
            shelve(brain, f"Article number {n} on a subject", topics=[f"T{n % 9}"], summary=summary)
    html = Renderer(brain.config, brain.timeline).html(brain.digest_sender.compose())
    page = lxml.html.fromstring(html)
    assert len(html.encode()) < 80_000
    assert 6 <= len(page.xpath("//h3")) <= 20
    assert len(page.xpath("//h3 | //li")) == saves


def test_a_digest_is_never_read_back_in_even_without_its_headers(brain, smtp):
    shelve(brain, "Tides")
    brain.digest_sender.send_now()
    forward = EmailMessage()
    forward["From"] = forward["To"] = "me@example.com"
    forward["Subject"] = "Fwd: Tides"
    forward.set_content("---------- Forwarded message ---------\n\n" + parts(smtp.messages[0])[0])
    for raw in (smtp.envelopes[0].content, forward.as_bytes()):
        assert isinstance(parse_message(raw, brain.config.me, arrived=datetime.now(UTC)), Skipped)


def test_a_block_of_code_keeps_its_lines_and_stays_text(brain):
    opening = ["Run this:", "```\nif a <b:\n\n    go()\n```"]
    content = MailContent("reply", date(2026, 3, 10), "", "Re: code", opening)
    renderer = Renderer(brain.config, brain.timeline)
    assert "    if a <b:\n\n        go()\n" in renderer.text(content)
    assert "if a &lt;b:\n\n    go()</pre>" in renderer.html(content)


@pytest.mark.parametrize(
    "subject",
    [
        "Re: From your backlog: An Overview of Deep Learning for Curious… · Reading Research…",
        "Your week in review: Idea: use a bloom filter in front of the… · water the plants at…",
        "Re: To do: Standup demo today at 4pm, bring the HDMI adapter and 1 more",
    ],
)
def test_a_long_subject_arrives_as_it_was_written(brain, subject):
    content = MailContent("reply", date(2026, 3, 10), "", subject)
    raw = Renderer(brain.config, brain.timeline).message(content).as_bytes()
    assert email.message_from_bytes(raw, policy=email.policy.default)["Subject"] == subject
