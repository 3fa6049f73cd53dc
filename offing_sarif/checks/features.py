"""Language features that are newer than the CLI that a module admits, or that its root pins."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from packaging.version import Version

from offing_sarif.checks.facts import VALIDATE, Facts, bound_finding, root_finding, written
from offing_sarif.declarations.features import Feature, first_in_use
from offing_sarif.declarations.needs import Bound, Needs, admitted
from offing_sarif.declarations.requirements import CORE
from offing_sarif.estate.modules import Module
from offing_sarif.findings import Finding, Rule, Severity
from offing_sarif.source import Span

_REMOVED = "removed {\n  from = aws_sqs_queue.old\n}"
FLOOR = Rule(
    "constraint/feature-floor",
    Severity.INFO,
    "required_version admits releases that lack a feature in use",
    "On those releases the module fails with a syntax error, where a true floor would say what to install.",
    ("Raise the floor of `required_version`.",),
    VALIDATE,
    example='terraform { required_version = ">= 1.5" }\n' + _REMOVED,
)
MISSING = Rule(
    "constraint/feature-missing",
    Severity.MEDIUM,
    "The pinned CLI lacks a feature in use",
    "The release that is pinned for this root cannot read its configuration.",
    ("Raise the pin, or do without the feature.",),
    VALIDATE,
    example="# .terraform-version holds 1.6.6\n" + _REMOVED,
)
RULES = (FLOOR, MISSING)


class _Pinned(NamedTuple):
    text: str
    # The newest release that it may be, since a pin such as 1.6 names a whole line.
    newest: Version
    span: Span


def check(facts: Facts) -> Iterator[Finding]:
    @cache
    def features(product: str) -> list[Feature]:
        found = [
            Feature(entry, product)
            for entry in facts.catalog.section("features")
            if product in entry["floors"]
        ]
        return sorted(found, key=lambda feature: feature.floor, reverse=True)

    @cache
    def lacking(product: str, version: Version) -> list[Feature]:
        return [feature for feature in features(product) if feature.floor > version]

    @cache
    def newest_lacking(module: Module, product: str, version: Version) -> tuple[Feature, Span] | None:
        return first_in_use(module, lacking(product, version))

    for needs in facts.survey.needs:
        if (product := needs.cli.product) is None:
            continue
        name, bounds, pin = facts.catalog.product(product).name, needs.stated(CORE), _pinned(needs)
        for module, calls in needs.modules.items():
            own = [bound for bound in bounds if bound.calls == calls and not bound.recorded_for]
            allowed = (
                admitted(bound for bound in bounds if bound.calls[: len(calls)] == calls) if own else None
            )
            if pin and (used := newest_lacking(module, product, pin.newest)):
                yield _missing(needs, name, pin, *used)
            elif allowed and (used := newest_lacking(module, product, allowed.floor)):
                yield _floor(needs, name, own[0], *used)


def _missing(needs: Needs, name: str, pin: _Pinned, feature: Feature, span: Span) -> Finding:
    message = f"{name} {pin.text}, which runs this root, lacks {feature.syntax}; that needs {feature.floor}."
    finding = root_finding(
        MISSING, needs, span, message, f"Raise the pin to {feature.floor} or later.", feature.id
    )
    return finding._replace(related=((pin.span, "the pin"),))


def _floor(needs: Needs, name: str, bound: Bound, feature: Feature, span: Span) -> Finding:
    message = (
        f'"{written(bound)}" admits releases of {name} without {feature.syntax} ({span.place}), '
        f"which needs {feature.floor}."
    )
    finding = bound_finding(FLOOR, needs, bound, message, f'Require ">= {feature.floor}".')
    return finding._replace(related=((span, feature.syntax),))


def _pinned(needs: Needs) -> _Pinned | None:
    """The root's pin, or else its exact required_version."""
    pin = needs.pin
    exact = [
        (written(bound), bound.versions, bound.requirement.span)
        for bound in needs.stated(CORE)
        if bound.versions.is_one_release
    ]
    for text, versions, span in [(pin.text, pin.versions, pin.span)] if pin else exact:
        if versions.is_one_release:
            return _Pinned(text, versions.floor, span)
        if (
            versions
            and versions.ceiling.release[:2] == (versions.floor.major, versions.floor.minor + 1)
            and not versions.ceiling.micro
        ):
            return _Pinned(text, Version(f"{versions.floor.major}.{versions.floor.minor}.999"), span)
    return None
