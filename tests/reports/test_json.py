from tests.reports.samples import MIXED, TRAVELLING


def test_it_has_the_fields_of_the_contract(scan):
    report = scan(TRAVELLING).json
    assert (report["schemaVersion"], report["asOf"]) == (1, "2026-12-25")
    assert report["bundle"]["digest"].startswith("sha256:")
    place = {"path": "live/terraform.tfvars", "line": 1}
    use = {"root": "live", "address": "aws_eks_cluster.this", "path": "live/main.tf", "line": 6}
    (declaration,) = [entry for entry in report["declarations"] if entry["product"] == "amazon-eks"]
    assert declaration.items() >= {"version": "1.32", "status": "end-of-support", **place}.items()
    assert declaration["usedBy"][0].items() >= use.items()
    (finding,) = report["findings"]
    assert (
        finding.items() >= {"ruleId": "amazon-eks/end-of-support/1.32", "severity": "medium", **place}.items()
    )
    assert finding["message"] and finding["fingerprint"]


def test_it_lists_what_was_not_judged(scan):
    report = scan(MIXED).json
    assert ("unknown/main.tf", 2) in [(entry["path"], entry["line"]) for entry in report["unclassified"]]
    assert "broken/main.tf" in [entry["path"] for entry in report["problems"]]


def test_a_plan_gives_no_excerpt(scan):
    excerpts = {finding["path"]: finding["excerpt"] for finding in scan(MIXED).json["findings"]}
    assert excerpts["prod.tfplan.json"] == ""
    assert "1.32" in excerpts["live/terraform.tfvars"]
