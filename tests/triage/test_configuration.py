from pathlib import Path

import pytest

from tests.support import call, core, eks, rules

SAMPLES = Path(__file__).with_name("samples")
OLD = {"main.tf": core("1.5.7")}


def test_the_frozen_samples_still_work(scan):
    run = scan(
        {
            "offing.toml": (SAMPLES / "offing-v1.toml").read_bytes(),
            "offing-baseline.json": (SAMPLES / "baseline-v1.json").read_bytes(),
            "main.tf": eks('"1.29"'),
            "examples/main.tf": eks('"1.20"'),
            "live/legacy/main.tf": eks('"1.21"'),
            "deployments/rds/main.tf": 'variable "v" {}\n'
            + call("db", "github.com/example/terraform-postgres?ref=v1.0.0", "db_version = var.v"),
            "variables/prod/rds.tfvars": 'v = "13"',
        }
    )
    assert run.code == 0
    assert rules(run) == [
        "amazon-eks/end-of-life/1.29 main.tf:2",
        "amazon-rds-postgresql/end-of-support/13 variables/prod/rds.tfvars:1",
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('failon = "high"', "did you mean 'fail_on'?"),
        ('fail_on = "severe"', "fail_on:"),
        ('[[ignore]]\nrule = "*"', "ignore[0]: 'reason'"),
        ('[[ignore]]\nrule = "*"\nreason = "x"\nexpires = "2027-02-30"', "ignore[0].expires"),
        ('[policy]\ncore = "1.*"', "policy.core"),
        ('[[modules]]\nsource = "a/b/c"\nacts_as = "aws_db"', "modules[0].acts_as"),
        ("schema_version = 2", "newer release"),
        ('baseline = "../x.json"', "outside the repository"),
        ("fail_on = ", "not TOML"),
    ],
)
def test_a_fault_names_its_key(scan, text, complaint):
    run = scan(OLD | {"offing.toml": text})
    assert (run.code, run.out) == (2, "")
    assert complaint in run.err


def test_flags_win(scan):
    assert scan(OLD | {"offing.toml": 'fail_on = "high"'}).code == 1
    assert scan({}, "--fail-on", "none").code == 0


def test_what_fails_the_gate_is_shown(scan):
    run = scan({"main.tf": 'provider "aws" {}'}, "--fail-on", "info")
    assert (run.code, bool(rules(run))) == (1, True)


@pytest.mark.parametrize(("files", "code"), [({}, 4), ({"main.tf": 'a = "'}, 4), ({"main.tf": ""}, 0)])
def test_strict(scan, files, code):
    assert (scan(files).code, scan(files, "--strict").code) == (0, code)


def test_finding_nothing_is_said_aloud(scan):
    assert "Nothing to scan" in scan({"README.md": ""}).err
