import json
from datetime import date

import pytest

import offing_sarif
from tests.support import eks


def test_scan_and_render(repo):
    result = offing_sarif.scan_repository(
        repo({"main.tf": eks('"1.32"')}), as_of=date(2026, 12, 25), fail_on="medium"
    )
    (finding,) = result.findings
    assert (finding.rule.id, finding.rule.severity, finding.span.path, finding.span.line) == (
        "amazon-eks/end-of-support/1.32",
        offing_sarif.Severity.MEDIUM,
        "main.tf",
        2,
    )
    assert (result.exit_code, result.next_deadline) == (1, date(2027, 3, 23))
    assert (
        json.loads(offing_sarif.render(result, "sarif"))["runs"][0]["results"][0]["ruleId"] == finding.rule.id
    )


@pytest.mark.parametrize(
    ("options", "error"),
    [({"fail_on": "severe"}, offing_sarif.UsageError), ({"bundle": "none"}, offing_sarif.BundleError)],
)
def test_errors(repo, options, error):
    with pytest.raises(error):
        offing_sarif.scan_repository(repo({}), as_of=date(2026, 12, 25), **options)
