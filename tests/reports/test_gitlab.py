import pytest

from tests.reports.samples import MIXED, cluster

SCHEMAS = {
    "gitlab-sast": "sast-report-format.json",
    "gitlab-dependency": "dependency-scanning-report-format.json",
}


@pytest.mark.parametrize("name", SCHEMAS)
@pytest.mark.parametrize("files", [{}, MIXED], ids=["empty", "mixed"])
def test_security_reports_pass_their_schemas(scan, schema_faults, name, files):
    report = scan(files, "--format", name, "--min-severity", "info").json
    assert schema_faults(report, SCHEMAS[name]) == []
    assert bool(report["vulnerabilities"]) == bool(files)
    assert report["scan"]["start_time"] == "2026-12-25T00:00:00"


def test_locations(scan):
    files = {"live/eks.tf": cluster("1.24")}
    (sast,) = scan(files, "--format", "gitlab-sast").json["vulnerabilities"]
    (dependency,) = scan(files, "--format", "gitlab-dependency").json["vulnerabilities"]
    (quality,) = scan(files, "--format", "gitlab-codequality").json
    assert sast["location"] == {"file": "live/eks.tf", "start_line": 2, "end_line": 2}
    assert dependency["location"]["dependency"] == {"package": {"name": "amazon-eks"}, "version": "1.24"}
    assert quality["location"] == {"path": "live/eks.tf", "lines": {"begin": 2}}
    assert (sast["severity"], quality["severity"]) == ("High", "critical")
    assert quality["check_name"] == "amazon-eks/end-of-life/1.24"


@pytest.mark.parametrize("name", SCHEMAS)
def test_two_findings_of_one_rule_in_one_file_share_no_identifier(scan, name):
    report = scan({"eks.tf": cluster("1.24", "a") + cluster("1.24", "b")}, "--format", name).json
    first, second = ({i["value"] for i in v["identifiers"]} | {v["id"]} for v in report["vulnerabilities"])
    assert not first & second


def test_an_id_survives_moved_lines_but_not_a_worse_status(scan):
    def identity(text, *flags):
        (entry,) = scan({"eks.tf": text}, "--format", "gitlab-codequality", *flags).json
        return entry["fingerprint"]

    before = identity(cluster("1.32"))
    assert identity("# moved\n\n" + cluster("1.32")) == before
    assert identity(cluster("1.32"), "--as-of", "2027-06-01") != before
