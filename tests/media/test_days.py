import pytest

from brainmail.media.days import day_in


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Posted 3rd Sept. 2021", "2021-09-03"),
        ("\u017fept 3, 2021", "2021-09-03"),  # a long s, which the patterns take for an s
        ("February 30, 2021", ""),
        ("03/04/2021", ""),
        ("28/04/2021 at 7:16 pm", "2021-04-28"),
        ("4/28/2021", "2021-04-28"),
        ("version 1.13.4.2021", ""),
        ("Top 10 novels 2023", ""),
        ("10 novembre 2023", "2023-11-10"),
        ("December 4, 2023", "2023-12-04"),
        ("4 Januar 2023", "2023-01-04"),
        ("Dienstag, 2. November 2021", "2021-11-02"),
        ("Tue Mar  5 10:11:12 UTC 2019", "2019-03-05"),
    ],
)
def test_a_day_is_read_only_if_it_is_certain(text, day):
    assert day_in(text) == day
