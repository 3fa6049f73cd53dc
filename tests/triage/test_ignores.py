import pytest

from tests.support import eks, rules


@pytest.mark.parametrize(
    ("text", "ignored", "notice"),
    [
        (eks('"1.29" # offing:ignore amazon-eks/* going soon'), True, ""),
        (eks('"1.29" // OFFING:IGNORE Amazon-EKS/* going soon'), True, ""),
        (
            eks('"1.29"').replace(
                "  version", "  # offing:ignore amazon-eks/* going soon\n  # more\n\n  version"
            ),
            True,
            "",
        ),
        (eks('"1.29" # offing:ignore * going soon expires=2026-12-25'), True, ""),
        (eks('"1.29" # offing:ignore * going soon expires=2026-12-24'), False, "expired on 2026-12-24"),
        (eks('"1.29" # offing:ignore * going soon expires=24/12/2026'), False, "YYYY-MM-DD"),
        (eks('"1.29" # offing:ignore amazon-eks/*'), False, "needs a rule and a reason"),
        (eks('"1.29" # offing:ignore aws-lambda/* wrong rule'), False, "unused"),
        (
            (
                'resource "aws_eks_cluster" "a" {\n  name = "# offing:ignore * in a string"\n'
                '  version = "1.29"\n}'
            ),
            False,
            "",
        ),
    ],
)
def test_inline(scan, text, ignored, notice):
    run = scan({"main.tf": text})
    assert bool(rules(run)) != ignored
    assert notice in run.err if notice else run.err == ""


def test_a_version_in_json_is_ignored_at_its_attribute(scan):
    files = {
        "main.tf": eks('jsondecode(file("v.json")).v # offing:ignore amazon-eks/* soon'),
        "v.json": '{"v": "1.29"}',
    }
    assert rules(scan(files)) == []


def test_an_ignore_in_the_configuration_holds_for_its_path_until_it_expires(scan):
    config = '[[ignore]]\nrule = "amazon-eks/*"\npath = "a/**"\nreason = "soon"\nexpires = 2026-12-31'
    files = {"a/main.tf": eks('"1.29"'), "b/main.tf": eks('"1.29"'), "offing.toml": config}
    assert rules(scan(files)) == ["amazon-eks/end-of-life/1.29 b/main.tf:2"]
    assert len(rules(scan(files, "--as-of", "2027-01-01"))) == 2
