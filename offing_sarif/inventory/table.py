"""An inventory as flat rows: its CSV, and the `versions` table of a query."""

from collections.abc import Iterator

from offing_sarif.bundle.lifecycle import Calendar
from offing_sarif.inventory.encoding import Cell, safe_csv
from offing_sarif.inventory.model import Inventory, iso, standing

COLUMNS = {
    "repository": "TEXT",
    "root": "TEXT",
    "environment": "TEXT",
    "kind": "TEXT",
    "product": "TEXT",
    "version": "TEXT",
    "form": "TEXT",
    "status": "TEXT",
    "release_line": "TEXT",
    "released": "TEXT",
    "support_ends": "TEXT",
    "life_ends": "TEXT",
    "deadline": "TEXT",
    "days_left": "INTEGER",
    "path": "TEXT",
    "line": "INTEGER",
    "address": "TEXT",
    "use_path": "TEXT",
    "use_line": "INTEGER",
    "billed": "INTEGER",
    "scanned": "TEXT",
}


def rows(inventory: Inventory, calendar: Calendar) -> Iterator[tuple[Cell, ...]]:
    scanned = iso(inventory.calendar.today)
    for entry in inventory.entries:
        window = entry.window
        status, deadline = standing(window, calendar)
        yield (
            inventory.repository.name,
            entry.root,
            entry.environment,
            entry.kind,
            entry.product,
            entry.version,
            entry.form,
            status.value,
            window.line if window else None,
            iso(window.released) if window else None,
            iso(window.support_ends) if window else None,
            iso(window.life_ends) if window else None,
            iso(deadline),
            (deadline - calendar.today).days if deadline else None,
            entry.path,
            entry.line,
            entry.address,
            entry.use_path,
            entry.use_line,
            int(entry.billed),
            scanned,
        )


def as_csv(inventory: Inventory) -> str:
    return safe_csv(list(COLUMNS), rows(inventory, inventory.calendar))
