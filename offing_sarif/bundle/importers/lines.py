"""Merging the release lines that a source gives into a product's rules."""

import re
from collections.abc import Mapping
from datetime import date, timedelta

from offing_sarif.bundle.catalog import GENERIC, product_id_of
from offing_sarif.bundle.diff import FIELD_NAMES, shown
from offing_sarif.bundle.importers.draft import Draft, Editable
from offing_sarif.versions.sets import InvalidVersionsError, starting_with
from offing_sarif.versions.vers import parse_vers

# Values by the field of a rule. A field on which the source is silent is left out.
Facts = dict[str, str | bool | None]

_FIELD_ORDER = (
    *("purl", "line", "vers", "released", "latest", "support_ends", "life_ends"),
    *("sources", "provenance", "reviewed"),
)


def is_wanted(product: Editable, line: str) -> bool:
    return bool(re.fullmatch(product["imports"].get("lines", ".*"), line))


def merge_lines(
    draft: Draft,
    document: Editable,
    product: Editable,
    source: str,
    lines: Mapping[str, Facts],
    *,
    yields_to: str | None = None,
) -> None:
    """A rule that cites the source `yields_to` keeps its values, or two importers would undo each other."""
    for line, given in lines.items():
        facts = given | _life_by_policy(product, given)
        rule = next((rule for rule in _rules_of(document, product) if rule["line"] == line), None)
        if rule is None:
            _add(draft, document, product, source, line, facts)
            continue
        keeper = None
        if rule["provenance"] == "written":
            keeper = "written"
        elif yields_to in rule["sources"]:
            keeper = f"from {yields_to}"
        elif source not in rule["sources"]:
            rule["sources"].append(source)
        for field, value in facts.items():
            # "Ended, on an unrecorded day" says less than the day that is already recorded.
            if rule.get(field) == value or (value is True and _is_past(rule.get(field), document, source)):
                continue
            if why := "reviewed" if field in rule.get("reviewed", ()) else keeper:
                draft.disagreements.append(
                    f"{product['id']} {line}: {FIELD_NAMES[field]} stays {shown(rule.get(field))} ({why}); "
                    f"{source} gives {shown(value)}"
                )
            else:
                rule[field] = value
                _tidy(rule)


def _is_past(end: object, document: Editable, source: str) -> bool:
    return isinstance(end, str) and end < document["sources"][source].get("read", "")


def _rules_of(document: Editable, product: Editable) -> list[Editable]:
    return [rule for rule in document.get("rules", ()) if product_id_of(rule["purl"]) == product["id"]]


def _life_by_policy(product: Editable, facts: Facts) -> Facts:
    years, released = product["imports"].get("life_years"), facts.get("released")
    if not years or not isinstance(released, str):
        return {}
    day = date.fromisoformat(released)
    if (day.month, day.day) == (2, 29):
        day -= timedelta(days=1)
    return {"life_ends": day.replace(year=day.year + years).isoformat()}


def _add(draft: Draft, document: Editable, product: Editable, source: str, line: str, facts: Facts) -> None:
    siblings = _rules_of(document, product)
    try:
        vers = _range_of(product, line)
        if product.get("named"):
            earlier = [other for other in siblings if other.get("released", "") < str(facts.get("released"))]
        else:
            earlier = _rules_below(vers, siblings)
    except InvalidVersionsError as error:
        draft.disagreements.append(f"{product['id']} {line}: {source} lists it, but it is not added: {error}")
        return
    rule: Editable = {"purl": GENERIC + product["id"], "line": line, "vers": vers}
    rule |= {"support_ends": None, "life_ends": None, **facts, "sources": [source], "provenance": "imported"}
    _tidy(rule)
    # A product's rules stay together, newest first.
    rules = document.setdefault("rules", [])
    end = rules.index(siblings[-1]) + 1 if siblings else len(rules)
    rules.insert(rules.index(earlier[0]) if earlier else end, rule)


def _range_of(product: Editable, line: str) -> str:
    if line in product["imports"].get("ranges", {}):
        return str(product["imports"]["ranges"][line])
    if product.get("named"):
        return f"vers:generic/{line}"
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})*", line):
        raise InvalidVersionsError(
            "its name is no version; map it in imports.ranges, or narrow imports.lines"
        )
    return f"vers:generic/>={line}|<{starting_with(line).ceiling}"


def _rules_below(vers: str, siblings: list[Editable]) -> list[Editable]:
    """Raises InvalidVersionsError if the range is malformed or another rule has a part of it."""
    versions = parse_vers(vers)
    ranges = [(rule, parse_vers(rule["vers"])) for rule in siblings]
    for rule, others in ranges:
        if others & versions:
            raise InvalidVersionsError(f"it overlaps the rule '{rule['line']}'")
    return [rule for rule, others in ranges if others and versions and others.floor < versions.floor]


def _tidy(rule: Editable) -> None:
    """Keep the keys in one order, for the sake of the reviewer's diff."""
    for key in _FIELD_ORDER:
        if key in rule:
            rule[key] = rule.pop(key)
