from datetime import date

import pytest

from brainmail.errors import UsageError
from brainmail.text.dates import find_period, future_day

TODAY = date(2025, 6, 18)  # a Wednesday
PERIODS = """
today | 2025-06-18 2025-06-18
the day before yesterday | 2025-06-16 2025-06-16
this week so far | 2025-06-16 2025-06-22
so far this year | 2025-01-01 2025-12-31
earlier this month | 2025-06-01 2025-06-30
last week | 2025-06-09 2025-06-15
the previous month | 2025-05-01 2025-05-31
the week before last | 2025-06-02 2025-06-08
last quarter | 2025-01-01 2025-03-31
in the last week | 2025-06-11 2025-06-18
in the last 3 days | 2025-06-15 2025-06-18
over the past couple of weeks | 2025-06-04 2025-06-18
in the past thirty days | 2025-05-19 2025-06-18
two months ago | 2025-04-01 2025-04-30
in March | 2025-03-01 2025-03-31
back in Nov | 2024-11-01 2024-11-30
in June | 2025-06-01 2025-06-30
last June | 2024-06-01 2024-06-30
in March last year | 2024-03-01 2024-03-31
in early March | 2025-03-01 2025-03-11
at the end of last year | 2024-09-01 2024-12-31
since the start of the year | 2025-01-01 None
in Q1 | 2025-01-01 2025-03-31
in the first half of 2024 | 2024-01-01 2024-06-30
last winter | 2024-12-01 2025-02-28
last summer | 2024-06-01 2024-08-31
on Monday | 2025-06-16 2025-06-16
last Wednesday | 2025-06-11 2025-06-11
on Monday last week | 2025-06-09 2025-06-09
over the weekend | 2025-06-14 2025-06-15
3 May 2021 | 2021-05-03 2021-05-03
on the 3rd of May | 2025-05-03 2025-05-03
May 3rd, 2021 | 2021-05-03 2021-05-03
on the 20th | 2025-05-20 2025-05-20
on 2025-03-04 | 2025-03-04 2025-03-04
in 2025-03 | 2025-03-01 2025-03-31
in 2020 | 2020-01-01 2020-12-31
since April | 2025-04-01 None
from April until now | 2025-04-01 None
before April | None 2025-03-31
from March to May | 2025-03-01 2025-05-31
between March and May 2023 | 2023-03-01 2023-05-31
on 29 February | 2024-02-29 2024-02-29
from November through February | 2024-11-01 2025-02-28
March-May | 2025-03-01 2025-05-31
in March and April | 2025-03-01 2025-04-30
from 3 to 10 March | 2025-03-03 2025-03-10
March 3-10 | 2025-03-03 2025-03-10
from March 3 to April 10 | 2025-03-03 2025-04-10
from Monday to Wednesday | 2025-06-16 2025-06-18
from 2022 to 2023 | 2022-01-01 2023-12-31
from 2025-01-05 to 2025-02-01 | 2025-01-05 2025-02-01
in the first week of March | 2025-03-01 2025-03-07
in the last week of May | 2025-05-25 2025-05-31
today or yesterday | 2025-06-17 2025-06-18
"""


@pytest.mark.parametrize("row", PERIODS.strip().splitlines())
def test_a_period_is_read_whole(row):
    phrase, days = row.split(" | ")
    period = find_period(f"what did I save {phrase}?", TODAY)
    assert f"{period.first} {period.last}" == days
    assert period.phrase == phrase.removeprefix("at ")


@pytest.mark.parametrize(
    "text",
    [
        "what may happen",
        "the sun sat on a mat",
        "the fall of Rome",
        "during the fall of Rome",
        "on 31 February",
        "range in Go 1.22",
        "HTTP 404 and 2020 vision",
        "from 3 to 10 workers",
        "the second one",
        "tips for Spring",
        'how do I get "yesterday" and not "1 day ago"',
        "in the second half of the post",
        "on the last day of the trip",
    ],
)
def test_ordinary_words_are_no_period(text):
    assert find_period(text, TODAY) is None


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("3d", "2025-06-21"),
        ("2m", "2025-08-18"),
        ("for two weeks", "2025-07-02"),
        ("next week", "2025-06-25"),
        ("tomorrow", "2025-06-19"),
        ("until fri", "2025-06-20"),
        ("Wednesday", "2025-06-25"),
        ("15 Jan", "2026-01-15"),
        ("until September", "2025-09-01"),
        ("2025-07-04", "2025-07-04"),
    ],
)
def test_a_day_ahead(when, day):
    assert str(future_day(when, TODAY)) == day


@pytest.mark.parametrize("when", ["someday", "3", ""])
def test_what_is_no_day_is_refused(when):
    with pytest.raises(UsageError, match="is not a day"):
        future_day(when, TODAY)
