"""The rows that page.js searches, as columns of numbers into tables that hold each text once."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from offing_sarif.bundle.lifecycle import Calendar
from offing_sarif.inventory.model import Entry, Inventory, Window, iso, standing
from offing_sarif.inventory.ordering import version_order
from offing_sarif.inventory.page.wording import KINDS, STATUSES, kind_rank, short_name
from offing_sarif.inventory.repository import files_address

_TEXT_COLUMNS = ("root", "environment", "address", "path", "use_path")


class _Version(NamedTuple):
    text: str
    form: str
    window: Window | None


def explorer_data(inventories: Sequence[Inventory], calendar: Calendar) -> dict[str, object]:
    """Rows are in the order in which they are shown: by product, newest version first."""
    uses: dict[str, dict[_Version, list[tuple[int, Entry]]]] = defaultdict(lambda: defaultdict(list))
    products = {}
    for source, inventory in enumerate(inventories):
        for entry in inventory.entries:
            uses[entry.product][_Version(entry.version, entry.form, entry.window)].append((source, entry))
            if entry.product not in products:
                name = short_name(inventory.products[entry.product].name)
                products[entry.product] = {"id": entry.product, "name": name, "kind": entry.kind}

    def precedence(product: str) -> tuple[object, ...]:
        """Within a kind: those that need action, then the most used."""
        is_calm = not any(standing(each.window, calendar).status.needs_action for each in uses[product])
        return kind_rank(products[product]["kind"]), is_calm, -sum(map(len, uses[product].values())), product

    order = sorted(products, key=precedence)
    versions: list[dict[str, object]] = []
    rows: list[tuple[int, int, Entry]] = []
    for index, product in enumerate(order):
        for version in sorted(uses[product], key=lambda each: version_order(each.text), reverse=True):
            rows += [(len(versions), source, entry) for source, entry in uses[product][version]]
            versions.append({"product": index, **_describe(version, calendar)})
    texts: dict[str, int] = defaultdict(count().__next__)
    columns = {name: [texts[getattr(entry, name)] for *_, entry in rows] for name in _TEXT_COLUMNS}
    return {
        "statuses": STATUSES,
        "kinds": KINDS,
        "sources": [
            {"repository": each.repository.name, "files": files_address(each.repository)}
            for each in inventories
        ],
        "products": [products[product] for product in order],
        "versions": versions,
        "texts": list(texts),
        "rows": {
            "version": [version for version, _, _ in rows],
            "source": [source for _, source, _ in rows],
            "line": [entry.line for *_, entry in rows],
            "use_line": [entry.use_line for *_, entry in rows],
            **columns,
        },
    }


def _describe(version: _Version, calendar: Calendar) -> dict[str, object]:
    described: dict[str, object] = {"text": version.text, "form": version.form}
    status, deadline = standing(version.window, calendar)
    if window := version.window:
        described |= {"line": window.line, "deadline": iso(deadline), "lifeEnds": iso(window.life_ends)}
    return described | {"status": status}
