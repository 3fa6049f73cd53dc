"""Repeats gathered for the reports that people read: one rule can fire thousands of times."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import date
from typing import NamedTuple, TypeVar

from offing_sarif.bundle.lifecycle import Line
from offing_sarif.declarations.model import Unclassified
from offing_sarif.findings import Finding, Verdict
from offing_sarif.result import ScanResult

Item = TypeVar("Item")


class Deadline(NamedTuple):
    """The day on which a phase of one release line ends, and the declarations that it concerns."""

    day: date
    name: str
    phase: str
    verdicts: list[Verdict]


def by_rule(findings: Iterable[Finding]) -> list[list[Finding]]:
    """In the order given, but within a rule new findings come before those in the baseline."""
    groups = _gather(findings, lambda finding: finding.rule.id)
    return [sorted(group, key=lambda finding: finding.known) for group in groups]


def by_advice(findings: Iterable[Finding]) -> list[list[Finding]]:
    return _gather(findings, lambda finding: (finding.message, finding.fix))


def by_reason(values: Iterable[Unclassified]) -> list[list[Unclassified]]:
    """The commonest reason first."""
    return sorted(_gather(values, lambda value: value.reason), key=len, reverse=True)


def deadlines(result: ScanResult) -> list[Deadline]:
    """Soonest first."""
    found: dict[tuple[date, str, str], list[Verdict]] = defaultdict(list)
    for day, verdict in result.upcoming:
        if line := verdict.line:
            found[day, f"{verdict.product.name} {line.name}", _phase(line, day)].append(verdict)
    return [Deadline(*key, verdicts) for key, verdicts in found.items()]


def _phase(line: Line, day: date) -> str:
    return "end of life" if day == line.life_ends else "end of standard support"


def _gather(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
