from datetime import UTC, date, datetime
from itertools import combinations

import numpy as np
import pytest
import time_machine
from hypothesis import given, settings
from hypothesis import strategies as st

from brainmail.library.library import Topic
from brainmail.library.trends import Periods, Trends, clusters
from brainmail.web.charts import bars
from brainmail.web.topic_map import NARROW, WIDE, topic_map
from tests.support.articles import shelve


@pytest.mark.parametrize(
    ("first", "unit", "start", "count"),
    [
        (date(2026, 3, 10), "day", date(2026, 2, 25), 14),
        (date(2025, 12, 31), "week", date(2025, 12, 29), 11),
        (date(2025, 7, 31), "month", date(2025, 7, 1), 9),
        (date(2020, 5, 5), "quarter", date(2020, 4, 1), 24),
        (date(1970, 6, 1), "year", date(1970, 1, 1), 57),
    ],
)
def test_periods_suit_the_span(first, unit, start, count):
    periods = Periods.between(first, date(2026, 3, 10))
    assert (periods.unit, periods.starts[0], len(periods.starts)) == (unit, start, count)


@time_machine.travel(datetime(2026, 7, 10, tzinfo=UTC))
def test_growth_counts_a_topic_s_items_by_period(brain):
    shelve(brain, "A", datetime(2026, 1, 1, tzinfo=UTC), ["Oceans", "Sailing", "Baking"])
    shelve(brain, "B", datetime(2026, 1, 31, 23, 59, tzinfo=UTC), ["Oceans"])
    shelve(brain, "C", datetime(2026, 3, 1, tzinfo=UTC), ["Baking"])
    shelve(brain, "D", datetime(2026, 3, 1, tzinfo=UTC))
    topics = brain.library.topics()
    assert [topic.name for topic in topics] == ["Baking", "Oceans", "Sailing"]
    trends = Trends(brain.library, topics, UTC)
    counts = [trends.growth(0), trends.growth(1)]
    assert counts == [[1, 0, 1, 0, 0, 0, 0], [2, 0, 0, 0, 0, 0, 0]]
    assert [
        [(bar.label, bar.height) for bar in row] for row in bars(trends.periods, counts).rows
    ] == [
        [("1 item, Jan 2026", 50), ("1 item, Mar 2026", 50)],
        [("2 items, Jan 2026", 100)],
    ]


def test_in_a_large_library_one_shared_item_is_no_tie(brain):
    with brain.timeline.transaction():
        for number in range(100):
            brain.add(f"Thought {number}")
        for title, other in [("A", "Sailing"), ("B", "Sailing"), ("C", "Baking")]:
            shelve(brain, title, topics=["Oceans", other])
    topics = brain.library.topics()
    ties = Trends(brain.library, topics, UTC).ties()
    tied = {topic.name for topic, tie in zip(topics, ties[0], strict=True) if tie}
    assert (topics[0].name, tied) == ("Oceans", {"Sailing"})


def test_a_weak_tie_does_not_join_two_clusters():
    ties = np.zeros((7, 7))
    for a, b in [*combinations((0, 2, 4), 2), *combinations((1, 3, 5), 2)]:
        ties[a, b] = 0.8
    ties[4, 5] = 0.2
    assert clusters(ties + ties.T) == [[0, 2, 4], [1, 3, 5], [6]]


@settings(max_examples=25, deadline=None)
@given(
    st.lists(st.tuples(st.text(min_size=1), st.integers(1, 5000)), min_size=1, max_size=40),
    st.sampled_from([WIDE, NARROW]),
)
def test_labels_on_the_map_never_overlap_or_leave_it(named, canvas):
    topics = [Topic(name, name, count) for name, count in sorted(named, key=lambda n: -n[1])]
    ties = np.triu(np.random.default_rng(0).random((len(topics), len(topics))) ** 8, 1)
    ties += ties.T
    drawn = topic_map(topics, ties, clusters(ties), dict.fromkeys(range(len(topics)), 0), canvas)
    left, top, width, height = drawn.view
    boxes = [disc.box for disc in drawn.discs]
    assert len(boxes) >= min(len(topics), 8)
    for box in boxes:
        assert left <= box[0] and box[2] <= left + width
        assert top <= box[1] and box[3] <= top + height
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


@pytest.mark.parametrize(
    ("first", "labels"),
    [(2026, ["Jan 2026", "Jun 2026", "Nov 2026"]), (2025, ["2025", "2026"])],
)
def test_a_year_that_has_only_begun_does_not_leave_the_axis_with_one_label(first, labels):
    periods = Periods.between(date(first, 1, 5), date(2027, 1, 10))
    assert [text for _, text in bars(periods, [[1]]).labels] == labels


def test_no_line_on_the_map_runs_behind_a_disc_where_there_is_room():
    topics = [Topic(f"T{at}", f"T{at}", 40 - at) for at in range(9)]
    ties = np.zeros((9, 9))
    ties[0, 1:] = ties[1:, 0] = 0.5
    drawn = topic_map(topics, ties, clusters(ties), dict.fromkeys(range(9), 0), WIDE)
    assert len(drawn.lines) == 8
    for one, other, _ in drawn.lines:
        xs, ys = np.linspace(one.x, other.x), np.linspace(one.y, other.y)
        for disc in {*drawn.discs} - {one, other}:
            assert np.hypot(xs - disc.x, ys - disc.y).min() > disc.radius
