from datetime import date, timedelta

import pytest

from tests.support import call, core, eks, message, rules


@pytest.mark.parametrize(
    ("day", "status"),
    [
        ("2025-12-22", None),
        ("2025-12-23", "ending-soon"),
        ("2026-03-23", "ending-soon"),
        ("2026-03-24", "end-of-support"),
        ("2027-03-23", "end-of-support"),
        ("2027-03-24", "end-of-life"),
    ],
)
def test_a_date_is_the_last_day_of_its_phase(scan, day, status):
    assert rules(scan({"main.tf": eks('"1.32"')}, "--as-of", day)) == (
        [f"amazon-eks/{status}/1.32 main.tf:2"] if status else []
    )


def test_the_replacement_is_never_itself_a_finding(scan):
    for months in range(0, 36, 3):
        day = date(2024, 3, 1) + timedelta(days=30 * months)
        advice = message(scan({"main.tf": eks('"1.20"')}, "--as-of", day), "amazon-eks")
        target = advice.partition("move to ")[2].partition(",")[0]
        assert target.startswith("1.")
        assert rules(scan({"main.tf": eks(f'"{target}"')}, "--as-of", day)) == []


def test_a_root_held_back_by_a_module_is_reported_at_the_modules_constraint(scan):
    run = scan({"main.tf": core(">= 1.3") + call("m", "./m"), "m/main.tf": core("< 1.6")})
    assert rules(run) == ["terraform/end-of-life/1.5 m/main.tf:1"]


def test_constraints_that_leave_nothing_supported_only_together(scan):
    run = scan({"main.tf": core("!= 1.16.0") + call("m", "./m"), "m/main.tf": core("<= 1.16.0")})
    assert rules(run) == ["terraform/end-of-support/1.15 m/main.tf:1"]


def test_a_fingerprint_is_frozen_and_survives_moves_and_new_versions(scan):
    texts = [eks('"1.29"'), "# moved\n\n" + eks('"1.32"')]
    assert {scan({"main.tf": text}).json["findings"][0]["fingerprint"] for text in texts} == {
        "58e97264c5ca19aac25910ad672cb114"
    }
