from tests.bundle.support import AS_OF, document, rule


def test_it_shows_what_an_update_changes(cli, build):
    old, old_digest = build(
        document(
            rule("queue", "2", latest="2.1", support_ends="2027-06-01"),
            rule("queue", "1", support_ends=True, life_ends=True),
            providers=[{"address": "acme/cloud", "majors": [{"major": 2, "removes": ["cloud_a"]}]}],
        ),
        "old",
    )
    new, new_digest = build(
        document(
            rule("queue", "3", released="2026-12-10"),
            rule("queue", "2", ">=1|<3", latest="2.2", support_ends="2026-12-10"),
            read="2026-12-20",
            providers=[{"address": "acme/cloud", "majors": [{"major": 2, "removes": ["cloud_b"]}]}],
            resources=[{"type": "cloud_queue", "attribute": "version", "product": "queue"}],
        ),
        "new",
    )
    assert cli("bundle", "diff", old, new, "--as-of", AS_OF).out.splitlines() == [
        f"Old: 2026.12.01 ({old_digest})",
        f"New: 2026.12.20 ({new_digest})",
        "",
        "### Statuses that change on 2026-12-25",
        "- queue 2: supported -> end-of-support",
        "- queue 1: end-of-life -> unknown",
        "",
        "### New lines",
        "- queue 3: release date 2026-12-10, end of support none, end of life none",
        "",
        "### Removed lines",
        "- queue 1",
        "",
        "### Moved dates",
        "- queue 2: end of support 2027-06-01 -> 2026-12-10",
        "",
        "### Newest releases",
        "- queue 2: newest release 2.1 -> 2.2",
        "",
        "### Other changes",
        "- queue 2: range vers:generic/>=2|<3 -> vers:generic/>=1|<3",
        "- providers acme/cloud 2: removes +cloud_b, -cloud_a",
        "- resources cloud_queue: added",
        "",
        "### Sources",
        "- notes: read 2026-12-01 -> 2026-12-20",
    ]


def test_the_shipped_bundle_does_not_differ_from_itself(cli):
    assert cli("bundle", "diff", "shipped", "shipped").out.endswith("\nNo changes.\n")


def test_a_damaged_bundle_is_not_compared(cli, tmp_path):
    (tmp_path / "damaged").write_text("{}")
    result = cli("bundle", "diff", "shipped", tmp_path / "damaged")
    assert (result.code, result.out) == (3, "")
