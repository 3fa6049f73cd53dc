"""What every check is given, and the wording that they share."""

from typing import NamedTuple

from offing_sarif.bundle.catalog import Catalog
from offing_sarif.bundle.lifecycle import Calendar
from offing_sarif.config import Config
from offing_sarif.declarations.model import Use
from offing_sarif.declarations.needs import Bound, Needs
from offing_sarif.declarations.requirements import CORE
from offing_sarif.declarations.survey import Survey
from offing_sarif.findings import Finding, Rule, Verdict
from offing_sarif.source import Span

VALIDATE = ("terraform init -backend=false && terraform validate", "terraform plan")


class Facts(NamedTuple):
    survey: Survey
    verdicts: list[Verdict]
    catalog: Catalog
    config: Config
    calendar: Calendar


def excerpt(span: Span, version: str) -> str:
    """The version's own key and value."""
    names = [name for name in span.key if not name.startswith("#")]
    if not version or not names:
        return version
    return f'{names[-1]} = "{version}"'


def root_finding(
    rule: Rule, needs: Needs, span: Span, message: str, fix: str, subject: str = "", version: str = ""
) -> Finding:
    use = Use(needs.root.folder, "", ".".join(span.key[:2]), span)
    return Finding(rule, message, span, fix, excerpt(span, version), subject, version, (use,))


def bound_finding(rule: Rule, needs: Needs, bound: Bound, message: str, fix: str) -> Finding:
    requirement = bound.requirement
    version = bound.recorded_for.version if bound.recorded_for else written(bound)
    return root_finding(rule, needs, requirement.span, message, fix, requirement.subject, version)


def written(bound: Bound) -> str:
    return bound.requirement.constraint.text if bound.requirement.constraint else ""


def name_of(subject: str) -> str:
    return "the CLI" if subject == CORE else subject


def folder_name(folder: str) -> str:
    return "the top folder" if folder == "." else folder


def described(bound: Bound) -> str:
    """Such as `~> 6.0 (modules/db/versions.tf:4, through module.db)`."""
    if remote := bound.recorded_for:
        return f"{written(bound)} (in {remote.source.package} {remote.version}, called as {bound.address})"
    through = f", through {bound.address}" if bound.address else ""
    return f"{written(bound)} ({bound.requirement.span.place}{through})"


def requiring_aws(constraint: str) -> str:
    """For the examples of rules."""
    entry = f'aws = {{ source = "hashicorp/aws", version = "{constraint}" }}'
    return f"terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}"
