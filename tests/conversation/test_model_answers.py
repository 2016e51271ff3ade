"""A scripted model's answer, by mail."""

import lxml.html

from brainmail.conversation.replies import Conversation
from tests.support.articles import receive, shelve
from tests.support.fake_model import FakeModel
from tests.support.mails import html_of, reply_to, text_of

CLAIM = "To back off, double the first delay."
CODE = "first = delays[1]\n\nsleep(first * 2)"


def answered(home, smtp, clock, written):
    with home.open() as brain:
        shelve(brain, "Tides")
        clock.shift(60)
        shelve(brain, "Backoff", text=f"{CLAIM}\n{CODE}")
        brain.digest_sender.send_now()
    with FakeModel(written) as model:
        home.configure(model=model.settings().model_dump(exclude_none=True))
        with home.open() as brain:
            receive(brain, reply_to(smtp.messages[0], "How does 2 back off?"))
            Conversation(brain).answer_all()
    return smtp.messages[1]


def test_marks_take_the_threads_numbers_and_code_keeps_its_own(home, smtp, clock):
    written = f"{CLAIM} Netflix waits 90 seconds.\n```python\n{CODE}\n```"
    answer = answered(home, smtp, clock, written)
    assert f"{CLAIM} [2] Netflix waits 90 seconds. [not in your saves]" in text_of(answer)
    assert lxml.html.fromstring(html_of(answer)).findtext(".//pre") == CODE


def test_lists_are_lists_and_other_markup_is_text(home, smtp, clock):
    written = f"1. {CLAIM}\n```\n{CODE}\n```\n\n2. Sleep.\n   * Double the `<b>` <i> delay."
    page = lxml.html.fromstring(html_of(answered(home, smtp, clock, written)))
    first, second = page.findall(".//ol/li")
    assert first.text == f"{CLAIM} [2]" and first.findtext("pre") == CODE
    assert second.findtext("ul/li/code") == "<b>" and "<i>" in second.text_content()
