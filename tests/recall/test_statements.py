"""Cutting a model's stream into the statements that are checked."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brainmail.recall.answers.statements import statements

ANSWER = """<think>Hm. Let me see.</think>## Two ways

Both retry [1]. Dr. Okoro waits 2.5 s [1][2], as in `delays[0]`. **Be careful. It stalls.** Done.

1. **Jitter**: spread the calls. It says “Wait. Then go on.” See [the post](https://a.example/x).
2. Use `a. B` here.
   * Nested, with os.path.

```python
def wait(n):

    return delays[1] * n  # One. Two.
```
That is all"""
SHOWN = """Two ways

Both retry.| Dr. Okoro waits 2.5 s, as in `delays[0]`.| Be careful.| It stalls.| Done.

1. Jitter: spread the calls.| It says “Wait. Then go on.”| See the post.
2. Use `a. B` here.
   - Nested, with os.path.

```python
def wait(n):

    return delays[1] * n  # One. Two.
```

That is all"""


def shown(pieces):
    found = statements(pieces)
    return "".join(("| " if s.gap == " " else s.gap) + s.text for s in found).strip()


@given(st.sets(st.integers(0, len(ANSWER)), max_size=80))
def test_lists_and_code_keep_their_form_wherever_the_stream_is_cut(cuts):
    ends = [0, *sorted(cuts), len(ANSWER)]
    assert shown(ANSWER[start:end] for start, end in pairwise(ends)) == SHOWN


def test_a_sentence_comes_once_the_next_has_begun():
    pieces = iter("It rains. The road is wet.")
    assert next(statements(pieces)).text == "It rains."
    assert "".join(pieces) == "road is wet."


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("It is so [not in your saves]. Or ［1］ [[2]3].", "It is so.| Or ［1］."),
        ("```\nopen(", "```\nopen(\n```"),
        ("<think>never done", ""),
        ("---\n\n***", ""),
        ("<", ""),
        ("雨だ。道が濡れる。", "雨だ。道が濡れる。"),
    ],
)
def test_a_model_cannot_write_a_mark_or_leave_a_block_open(written, expected):
    assert shown(written) == shown([written]) == expected


@given(st.integers(1, 40))
def test_a_table_becomes_a_list(size):
    table = (
        "| Tool | Use | Cost |\n|:--|---|---|\n| **A** | Run `a | b`. Wait. | 2 s |\n| B | | 3 s |"
    )
    text = f"So:\n{table}\n\n| x | y |\n|-|-|\n| C | D |"
    assert shown(text[at : at + size] for at in range(0, len(text), size)) == (
        "So:\n- A\n  - Use: Run `a | b`.| Wait.\n  - Cost: 2 s\n- B\n  - Cost: 3 s\n\n- C\n  - y: D"
    )


@pytest.mark.parametrize("size", [1, 7, 500])
def test_code_that_is_copied_without_a_fence_keeps_every_line(size):
    code = 'def wait(n):\n    run(\n        "-",\n    )\n\n    # Be patient. Or not.\n    pass'
    written = f"Yes\n{code}\nIt waits.\n```\nwait(1)\n```"
    pieces = [written[at : at + size] for at in range(0, len(written), size)]
    found = [each.text for each in statements(pieces, f"See:\n```\n{code}\nYes\n```")]
    assert found == ["Yes", f"```\n{code}\n```", "It waits.", "```\nwait(1)\n```"]
