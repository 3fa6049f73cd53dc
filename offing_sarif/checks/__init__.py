"""The rules. Each family is a module with its `RULES` and a `check` that yields findings."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase

from offing_sarif.checks import constraints, features, lifecycle, pins, policy, providers, reusable, values
from offing_sarif.checks.facts import Facts
from offing_sarif.findings import Finding, Rule, Severity
from offing_sarif.source import Span

FAMILIES = (lifecycle, values, pins, constraints, features, reusable, policy, providers)
RULES: dict[str, Rule] = {rule.id: rule for family in FAMILIES for rule in family.RULES}


def run_checks(facts: Facts) -> list[Finding]:
    """One finding per rule and line to edit, worst first."""
    found = _merged(finding for family in FAMILIES for finding in family.check(facts))
    severities = facts.config.policy.get("severity", {})
    rules = {finding.rule.id: finding.rule for finding in found}
    rules = {name: _with_severity(rule, severities) for name, rule in rules.items()}
    found.sort(key=lambda finding: (finding.span.order, finding.rule.id))
    seen: Counter[tuple[str, ...]] = Counter()
    named = [
        finding._replace(rule=rules[finding.rule.id], fingerprint=_fingerprint(finding, seen))
        for finding in found
    ]
    return sorted(named, key=lambda finding: (-finding.rule.severity.rank, finding.rule.id))


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    groups: dict[tuple[str, str, Span], list[Finding]] = {}
    for finding in findings:
        if not finding.span.source.fault:
            groups.setdefault((finding.rule.id, finding.subject, finding.span), []).append(finding)
    return [
        group[0]._replace(uses=tuple(dict.fromkeys(use for each in group for use in each.uses)))
        if len(group) > 1
        else group[0]
        for group in groups.values()
    ]


def _with_severity(rule: Rule, severities: dict[str, str]) -> Rule:
    """The most specific pattern, taken to be the longest, wins."""
    patterns = [pattern for pattern in severities if fnmatchcase(rule.id, pattern)]
    return rule._replace(severity=Severity(severities[max(patterns, key=len)])) if patterns else rule


def _fingerprint(finding: Finding, seen: Counter[tuple[str, ...]]) -> str:
    """`offing/v1`. Baselines store it, so what goes into it never changes."""
    name = "lifecycle" if finding.verdict else finding.rule.id
    identity = (name, finding.subject, finding.span.path, *finding.span.key)
    seen[identity] += 1
    text = "\0".join((*identity, str(seen[identity])))
    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:32]
