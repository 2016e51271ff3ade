"""The geometry of the small drawings: bars over time, a calendar, and an item's lineage."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from brainmail.library.trends import Periods, Unit
from brainmail.text.wording import count_of, tiny_day, tiny_month
from brainmail.timeline import kinds
from brainmail.timeline.entry import Entry, gist

_MOST_LABELS = 7
_LABELLED = 0.85  # of the axis; a label further on would run off its end
_FILLED = 0.76  # of a period's width
_SHADES = 4
_MOST_NODES = 24
_ROW = 26
_INDENT = 16
_DEEPEST = 6


@dataclass(frozen=True)
class Bar:
    x: float
    height: float  # in percent of its row's
    label: str


@dataclass(frozen=True)
class Bars:
    unit: Unit
    width: float
    most: int
    rows: list[list[Bar]]
    labels: list[tuple[float, str]]


def bars(periods: Periods, counts: Sequence[Sequence[int]]) -> Bars:
    """Draw rows of counts, one count for each period, all to one scale."""
    step = 100 / len(periods.starts)
    most = max(1, *map(max, counts))

    def bar(at: int, count: int) -> Bar:
        label = f"{count_of(count, 'item')}, {_name(periods.starts[at], periods.unit)}"
        return Bar(round(at * step, 2), round(100 * count / most, 2), label)

    rows = [[bar(at, count) for at, count in enumerate(row) if count] for row in counts]
    labels = [(round(at * step, 2), text) for at, text in _labels(periods)]
    return Bars(periods.unit, round(step * _FILLED, 2), most, rows, labels)


def _name(start: date, unit: Unit) -> str:
    return {
        "day": tiny_day(start, year=False),
        "week": tiny_day(start, year=False),
        "month": tiny_month(start),
        "quarter": f"Q{(start.month + 2) // 3} {start.year}",
        "year": str(start.year),
    }[unit]


def _labels(periods: Periods) -> list[tuple[int, str]]:
    """Name the years or, if there are not two, a few of the periods."""
    count = len(periods.starts)
    starts = [(at, start) for at, start in enumerate(periods.starts) if at < count * _LABELLED]
    years = [(at, str(start.year)) for at, start in starts if (start.month, start.day) == (1, 1)]
    if len(years) > 1:
        return years[:: math.ceil(len(years) / _MOST_LABELS)]
    return [(at, _name(start, periods.unit)) for at, start in starts[:: math.ceil(count / 3)]]


@dataclass(frozen=True)
class Month:
    last_day: date
    saves: int
    shade: int  # 0 for none


def calendar(saves: Mapping[date, int]) -> dict[int, list[Month]]:
    """Return the twelve months of each year that has a save, the latest year first."""
    most = max(saves.values(), default=1)

    def month(first: date) -> Month:
        count = saves.get(first, 0)
        shade = math.ceil(_SHADES * math.sqrt(count / most))
        return Month(first + relativedelta(day=31), count, shade)

    years = sorted({first.year for first in saves}, reverse=True)
    return {year: [month(date(year, number, 1)) for number in range(1, 13)] for year in years}


@dataclass(frozen=True)
class Node:
    entry: Entry
    x: int
    y: int
    parent: "Node | None"

    @property
    def maker(self) -> str:
        agent = self.entry.agent.removesuffix("_agent").replace("_", " ")
        return self.entry.text("model") or ("you" if agent == "user" else f"{agent} agent")

    @property
    def gist(self) -> str:
        return gist(self.entry)


@dataclass(frozen=True)
class Lineage:
    nodes: list[Node]
    height: int
    left_out: int


def lineage(entries: Sequence[Entry]) -> Lineage:
    shown = {entry.id: entry for entry in entries if entry.kind != kinds.NOTHING}
    children = defaultdict(list)
    for entry in shown.values():
        children[entry.parent if entry.parent in shown else None].append(entry)
    nodes: list[Node] = []

    def hang(parent: Node | None, depth: int) -> None:
        for entry in children[parent.entry.id if parent else None]:
            if len(nodes) < _MOST_NODES:
                x, y = 6 + _INDENT * min(depth, _DEEPEST), _ROW * len(nodes) + _ROW // 2
                nodes.append(node := Node(entry, x, y, parent))
                hang(node, depth + 1)

    hang(None, 0)
    return Lineage(nodes, _ROW * len(nodes), len(shown) - len(nodes))
