"""Where support windows lie on the page's time axis, in percent of its width."""

from collections.abc import Iterable
from datetime import MAXYEAR, MINYEAR, date
from itertools import groupby
from typing import NamedTuple

from offing_sarif.inventory.model import Window
from offing_sarif.inventory.page.overview import LineInUse

_DAYS_BEFORE = 730
_DAYS_AFTER = 1095


class Bar(NamedTuple):
    # "standard" or "extended", followed by " open" if no end is known.
    phase: str
    left: float
    width: float


class Band(NamedTuple):
    """One product."""

    name: str
    # Lines whose support ended before the axis starts, or on an unrecorded day.
    long_over: list[LineInUse]
    drawn: list[tuple[LineInUse, list[Bar]]]


class Timeline(NamedTuple):
    today: float
    years: list[tuple[int, float]]
    bands: list[Band]


def timeline(lines: Iterable[LineInUse], today: date) -> Timeline:
    bands = []
    for (_, name), group in groupby(lines, lambda line: (line.product, line.name)):
        band = Band(name, [], [])
        for line in group:
            end = line.window.life_ends
            if end is True or (end and _place(end, today) == 0):
                band.long_over.append(line)
            else:
                band.drawn.append((line, _bars(line.window, today)))
        bands.append(band)
    near = range(max(today.year - 3, MINYEAR), min(today.year + 4, MAXYEAR))
    years = [(year, _place(date(year, 1, 1), today)) for year in near]
    return Timeline(_place(today, today), [(year, left) for year, left in years if 0 < left < 95], bands)


def _bars(window: Window, today: date) -> list[Bar]:
    start = _place(window.released, today) if window.released else 0.0
    end = _place(window.life_ends, today) if isinstance(window.life_ends, date) else 100.0
    last = "" if window.life_ends else " open"
    if window.support_ends is None:
        phases = [(f"standard{last}", start, end)]
    else:
        turn = start if window.support_ends is True else _place(window.support_ends, today)
        phases = [("standard", start, turn), (f"extended{last}", turn, end)]
    return [Bar(phase, left, round(right - left, 2)) for phase, left, right in phases if right > left]


def _place(day: date, today: date) -> float:
    share = ((day - today).days + _DAYS_BEFORE) / (_DAYS_BEFORE + _DAYS_AFTER)
    return round(100 * min(max(share, 0.0), 1.0), 2)
