import re

from offing_sarif.reports import render
from tests.reports.samples import MIXED, TRAVELLING, cluster


def test_the_worst_comes_first_and_the_last_line_counts(scan):
    lines = scan(
        {**TRAVELLING, "old/eks.tf": cluster("1.24"), "x/a.tf": "a {"}, "--format", "text"
    ).out.splitlines()
    headings = [line for line in lines if re.match("HIGH|MEDIUM", line)]
    assert headings == ["HIGH  amazon-eks/end-of-life/1.24", "MEDIUM  amazon-eks/end-of-support/1.32"]
    assert '    live/terraform.tfvars:1  release = "1.32"' in lines
    assert any(line.startswith("  x/a.tf:1: ") for line in lines)
    assert lines[-1].endswith("files read, 2 findings (1 high, 1 medium), 0 unclassified values, 1 problem.")


def test_repeats_are_grouped(scan):
    report = scan({f"team{n}/eks.tf": cluster("1.24") for n in range(200)}, "--format", "text").out
    assert "(200 places)" in report and "and 190 more" in report
    assert len(report.splitlines()) < 40


def test_inferred_variable_files_are_shown(scan):
    files = {"live/main.tf": TRAVELLING["live/main.tf"], "live/env/prod.tfvars": 'release = "1.32"\n'}
    assert "  live: live/env/prod.tfvars\n" in scan(files, "--format", "text").out


def test_ignored_findings_are_counted(scan):
    ignore = '[[ignore]]\nrule = "amazon-eks/*"\nreason = "Replaced in March"\n'
    assert (
        "1 finding ignored"
        in scan({"eks.tf": cluster("1.24"), "offing.toml": ignore}, "--format", "text").out
    )


def test_colour_changes_no_text(result_of):
    result = result_of(MIXED)
    coloured = render(result, "text", colour=True)
    assert "\x1b[1;31mHIGH" in coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == render(result, "text")


def test_patches_of_one_line_share_a_message(scan):
    pins = {"a/.terraform-version": "1.3.0", "b/.terraform-version": "1.3.9"}
    report = scan(pins, "--format", "text").out
    assert re.findall(r"Terraform (\S+) reached", report) == ["1.3"]
    assert "1.3.0" in report and "1.3.9" in report


def test_wrapping_starts_no_line_with_a_workflow_command(result_of):
    result = result_of({"eks.tf": cluster("1.24")})
    finding = result.findings[0]._replace(message="a" * 90 + " :::warning::forged")
    report = render(result._replace(findings=(finding,)), "text")
    assert "forged" in report and not re.search(r"(?m)^\s*::", report)
