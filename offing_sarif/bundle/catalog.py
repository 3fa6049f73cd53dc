"""Looking things up in the registry files of a verified bundle."""

from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Any

from offing_sarif.bundle.lifecycle import Line, PhaseEnd, Product
from offing_sarif.versions.sets import NONE, InvalidVersionsError
from offing_sarif.versions.vers import parse_names, parse_vers

# An object of schemas/registry.schema.json, which has validated it.
Entry = Mapping[str, Any]
GENERIC = "pkg:generic/"


class Catalog:
    """`own` holds an organisation's registry files, whose entries come before the bundle's."""

    def __init__(self, files: Mapping[str, Entry], own: Mapping[str, Entry] | None = None) -> None:
        self._files = [*(own or {}).items(), *((None, document) for document in files.values())]
        self._products: dict[str, Product] = {}
        self.warnings: list[str] = []

    def section(self, name: str) -> list[Entry]:
        """The entries of one section, such as "resources", across all files."""
        return [entry for _, document in self._files for entry in document.get(name, ())]

    def product(self, product_id: str) -> Product:
        """Any id has a product: one that the data lacks has no lines."""
        if product_id not in self._products:
            facts = self._facts.get(product_id, {})
            lines = []
            for own_file, document, rule in self._rules.get(product_id, ()):
                try:
                    lines.append(read_line(rule, document, bool(facts.get("named")), own_file))
                except InvalidVersionsError as error:
                    self.warnings.append(
                        f"skipped the rule for {product_id} {rule['line']}: its vers is malformed: {error}"
                    )
            self._products[product_id] = Product(product_id, facts, tuple(lines))
        return self._products[product_id]

    def products(self) -> list[Product]:
        return [self.product(product_id) for product_id in sorted({*self._facts, *self._rules})]

    @cached_property
    def oldest_source(self) -> date | None:
        """When the longest-unread source of support dates was read. Other facts do not age."""
        days = [
            document["sources"][name].get("read")
            for rules in self._rules.values()
            for own_file, document, rule in rules
            for name in rule["sources"]
            if not own_file
        ]
        return _day(min(filter(None, days), default=None))

    @cached_property
    def _facts(self) -> dict[str, Entry]:
        return {
            entry["id"]: {**entry, "is_own": True} if own_file else entry
            for own_file, document in reversed(self._files)
            for entry in document.get("products", ())
        }

    @cached_property
    def _rules(self) -> dict[str, list[tuple[str | None, Entry, Entry]]]:
        rules: dict[str, list[tuple[str | None, Entry, Entry]]] = {}
        for own_file, document in self._files:
            for rule in document.get("rules", ()):
                rules.setdefault(product_id_of(rule["purl"]), []).append((own_file, document, rule))
        return rules


def product_id_of(purl: str) -> str:
    """A product's id is its purl without the type; a provider on another host keeps its `?host=`."""
    return purl.removeprefix(GENERIC).lower()


def read_line(rule: Entry, document: Entry, named: bool, own_file: str | None = None) -> Line:
    """Raises InvalidVersionsError if the rule's `vers` is malformed."""
    return Line(
        name=rule["line"],
        versions=NONE if named else parse_vers(rule["vers"]),
        names=parse_names(rule["vers"]) if named else frozenset(),
        released=_day(rule.get("released")),
        latest=rule.get("latest"),
        support_ends=_phase_end(rule.get("support_ends")),
        life_ends=_phase_end(rule.get("life_ends")),
        sources=tuple(document["sources"][name]["url"] for name in rule["sources"]),
        own_file=own_file,
    )


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def _phase_end(value: str | bool | None) -> PhaseEnd:
    return _day(value) if isinstance(value, str) else value or None
