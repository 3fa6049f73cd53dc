"""Language features that are newer than the CLI that a module admits, or that its root pins."""

from collections.abc import Iterator
from functools import cache

from packaging.version import Version

from offing_sarif.bundle.catalog import Entry
from offing_sarif.checks.facts import VALIDATE, Facts, bound_finding, root_finding, written
from offing_sarif.declarations.features import find_feature
from offing_sarif.declarations.needs import Needs, admitted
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


def check(facts: Facts) -> Iterator[Finding]:
    features = facts.catalog.section("features")

    @cache
    def newer_than(product: str, version: Version) -> list[tuple[Version, Entry]]:
        floors = [
            (Version(entry["floors"][product]), entry) for entry in features if product in entry["floors"]
        ]
        return sorted((pair for pair in floors if pair[0] > version), key=lambda pair: pair[0], reverse=True)

    @cache
    def newest_used(module: Module, product: str, version: Version) -> tuple[Version, Entry, Span] | None:
        """The newest feature of `module` that `version` lacks."""
        return next(
            (
                (floor, entry, span)
                for floor, entry in newer_than(product, version)
                if (span := find_feature(module, entry, product))
            ),
            None,
        )

    for needs in facts.survey.needs:
        product = needs.cli.product
        if product is None:
            continue
        name, bounds = facts.catalog.product(product).name, needs.stated(CORE)
        pin = _pinned(needs)
        for module, calls in needs.modules.items():
            own = [bound for bound in bounds if bound.calls == calls and not bound.recorded_for]
            allowed = (
                admitted(bound for bound in bounds if bound.calls[: len(calls)] == calls) if own else None
            )
            if pin and (used := newest_used(module, product, pin[1])):
                message = (
                    f"{name} {pin[0]}, which runs this root, lacks {used[1]['syntax']}; that needs {used[0]}."
                )
                yield root_finding(
                    MISSING, needs, used[2], message, f"Raise the pin to {used[0]} or later.", used[1]["id"]
                )._replace(related=((pin[2], "the pin"),))
            elif allowed and (used := newest_used(module, product, allowed.floor)):
                message = (
                    f'"{written(own[0])}" admits releases of {name} without {used[1]["syntax"]} '
                    f"({used[2].place}), which needs {used[0]}."
                )
                yield bound_finding(FLOOR, needs, own[0], message, f'Require ">= {used[0]}".')._replace(
                    related=((used[2], used[1]["syntax"]),)
                )


def _pinned(needs: Needs) -> tuple[str, Version, Span] | None:
    """The root's pin, or else its exact required_version, with the newest release that it may be."""
    pin = needs.cli.pin
    exact = [
        (written(bound), bound.versions, bound.requirement.span)
        for bound in needs.stated(CORE)
        if bound.versions.is_one_release
    ]
    for text, versions, span in (
        [] if needs.root.is_reusable else [(pin.text, pin.versions, pin.span)] if pin else exact
    ):
        if versions.is_one_release:
            return text, versions.floor, span
        if (
            versions
            and versions.ceiling.release[:2] == (versions.floor.major, versions.floor.minor + 1)
            and not versions.ceiling.micro
        ):
            return text, Version(f"{versions.floor.major}.{versions.floor.minor}.999"), span
    return None
