"""The release lines in use, how far each reaches, and what ends when."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from offing_sarif.bundle.lifecycle import OLDER, Calendar, Status
from offing_sarif.inventory.model import Inventory, Window, standing
from offing_sarif.inventory.ordering import version_order
from offing_sarif.inventory.page.wording import STATUSES, counted, kind_rank, short_name

HORIZONS = (30, 90, 365)


@dataclass
class Reach:
    """Each member starts with its repository."""

    roots: set[tuple[str, str]] = field(default_factory=set)
    # Files that belong to no root, such as a workflow with a pin.
    files: set[tuple[str, str]] = field(default_factory=set)
    origins: set[tuple[str, str, int]] = field(default_factory=set)

    def __str__(self) -> str:
        parts = ((self.roots, "root"), (self.files, "file"))
        return ", ".join(counted(len(members), noun) for members, noun in parts if members)


class LineInUse(NamedTuple):
    product: str
    name: str
    kind: str
    window: Window
    status: Status
    deadline: date | None
    reach: Reach


class Ending(NamedTuple):
    day: date
    days_left: int
    is_last_phase: bool
    line: LineInUse


class Horizon(NamedTuple):
    first_day: int
    last_day: int
    endings: list[Ending]


def lines_in_use(inventories: Sequence[Inventory], calendar: Calendar) -> list[LineInUse]:
    """By product, oldest first. Inventories made from different data may give one line twice."""
    lines: dict[tuple[str, Window], LineInUse] = {}
    for inventory in inventories:
        repository = inventory.repository.name
        for entry in inventory.entries:
            if not (window := entry.window):
                continue
            if (entry.product, window) not in lines:
                name = short_name(inventory.products[entry.product].name)
                lines[entry.product, window] = LineInUse(
                    entry.product, name, entry.kind, window, *standing(window, calendar), Reach()
                )
            reach = lines[entry.product, window].reach
            reach.origins.add((repository, entry.path, entry.line))
            (reach.roots if entry.root else reach.files).add((repository, entry.root or entry.use_path))
    return sorted(lines.values(), key=_line_order)


def _line_order(line: LineInUse) -> tuple[object, ...]:
    age = () if line.window.line == OLDER else version_order(line.window.line)
    return kind_rank(line.kind), line.name.lower(), line.product, age


def count_roots(inventories: Iterable[Inventory]) -> int:
    return len(
        {(each.repository.name, entry.root) for each in inventories for entry in each.entries if entry.root}
    )


def tallies(lines: Iterable[LineInUse]) -> dict[Status, Reach]:
    totals = {status: Reach() for status in STATUSES if status.needs_action}
    for line in lines:
        if total := totals.get(line.status):
            total.roots |= line.reach.roots
            total.files |= line.reach.files
            total.origins |= line.reach.origins
    return totals


def horizons(lines: Iterable[LineInUse], today: date) -> list[Horizon]:
    """Each phase that has yet to end, under the first horizon that holds it."""
    endings = [
        Ending(day, (day - today).days, day == line.window.life_ends, line)
        for line in lines
        for day in {line.window.support_ends, line.window.life_ends}
        if isinstance(day, date)
    ]
    endings.sort(key=lambda ending: ending.day)
    return [
        Horizon(after + 1, last, [ending for ending in endings if after < ending.days_left <= last])
        for after, last in zip((-1, *HORIZONS), HORIZONS, strict=False)
    ]
