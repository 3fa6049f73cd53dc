import pytest

from tests.bundle.support import (
    AS_OF,
    Reply,
    api_product,
    api_release,
    document,
    github_pages,
    github_release,
)

PATH = "/repos/hashicorp/terraform/releases"
IMPORTS = {
    "releases": {"repository": "hashicorp/terraform", "supported_lines": 2},
    "endoflife": {"support_ends": ["eol"]},
    "lines": r"[1-9]\d*\.\d+",
    "life_years": 2,
}
RELEASES = [
    github_release("v1.13.0", None, draft=True),
    github_release("v1.9.10", "2026-12-01"),
    github_release("v1.12.0", "2026-11-20", prerelease=True),
    github_release("v1.12.0-rc1", "2026-11-10"),
    github_release("v1.11.1", "2026-10-01"),
    github_release("v1.11.0", "2026-09-01"),
    github_release("v1.9.9", "2025-04-01"),
    github_release("v1.10.0", "2025-03-01"),
    github_release("v1.9.0", "2024-02-29"),
    github_release("v0.15.5", "2021-06-02"),
]


def facts(registry):
    fields = ("released", "latest", "support_ends", "life_ends")
    return {line: tuple(rule.get(field) for field in fields) for line, rule in registry.rules().items()}


@pytest.fixture(autouse=True)
def terraform(registry, server):
    product = {"id": "terraform", "name": "Terraform", "kind": "cli", "imports": IMPORTS}
    registry.write(document(products=[product]))
    server.routes[PATH] = github_pages(server, RELEASES)


def test_drafts_pre_releases_and_late_patches_do_not_confuse_it(registry, run_import):
    assert run_import("terraform-1").code == 0
    assert facts(registry) == {
        "1.11": ("2026-09-01", "1.11.1", None, "2028-09-01"),
        "1.10": ("2025-03-01", "1.10.0", None, "2027-03-01"),
        "1.9": ("2024-02-29", "1.9.10", "2026-09-01", "2026-02-28"),
    }
    assert registry.read()["sources"]["releases/terraform"]["read"] == AS_OF
    assert "No changes." in run_import("terraform-1").out


@pytest.mark.parametrize("tag", ["v1.12.0", "v2.0.0"])
def test_a_new_line_ends_support_for_the_line_two_before(run_import, server, tag):
    run_import("terraform-1")
    server.routes[PATH] = github_pages(server, [github_release(tag, "2026-12-10"), *RELEASES])
    out = run_import("terraform-1").out
    assert "- terraform 1.10: ending-soon -> end-of-support" in out
    assert "- terraform 1.10: end of support none -> 2026-12-10" in out
    assert "terraform 1.11" not in out


def test_a_line_missing_from_the_list_moves_no_date(registry, run_import, server):
    gap = [github_release(f"v1.{minor}.0", f"2026-0{minor}-01") for minor in (1, 2, 4)]
    server.routes[PATH] = github_pages(server, gap)
    run_import("terraform-1")
    assert [rule["support_ends"] for rule in registry.rules().values()] == [None, "2026-04-01", True]


def test_requests_are_as_github_asks(run_import, server, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "example\n")
    run_import("terraform-1")
    assert [request.query for request in server.requests] == [
        {"per_page": "100"},
        {"page": "2"},
        {"page": "3"},
    ]
    for request in server.requests:
        assert request.headers["Authorization"] == "Bearer example"
        assert request.headers["Accept"] == "application/vnd.github+json"
        assert request.headers["X-GitHub-Api-Version"] == "2022-11-28"
        assert request.headers["User-Agent"].startswith("offing-sarif/")


def test_a_moved_repository_is_followed(registry, run_import, server):
    server.routes[PATH] = Reply(301, headers={"Location": "/repositories/1/releases"})
    run_import("terraform-1")
    assert list(registry.rules()) == ["1.11", "1.10", "1.9"]


def test_the_token_stays_with_its_host(run_import, refused, server, start_server, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "example")
    other = start_server()
    other.routes["/list"] = Reply(200, RELEASES)
    server.routes[PATH] = Reply(200, RELEASES, {"Link": f'<{other.url}/list>; rel="next"'})
    assert "on another host" in refused("terraform-1")
    server.routes[PATH] = Reply(307, headers={"Location": f"{other.url}/list"})
    assert run_import("terraform-1").code == 0
    assert [request.headers["Authorization"] for request in other.requests] == [None]


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        (Reply(403, headers={"retry-after": "9"}), [9, 9]),
        (Reply(403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1800000030"}), [31, 31]),
        (Reply(403, {"message": "You have exceeded a secondary rate limit."}), [60, 120]),
        (Reply(429), [60, 120]),
    ],
)
def test_it_waits_out_a_rate_limit(run_import, server, waits, monkeypatch, limit, expected):
    monkeypatch.setattr("time.time", lambda: 1_800_000_000)
    server.routes[PATH] = [limit, limit, server.routes[PATH]]
    assert run_import("terraform-1").code == 0
    assert waits == expected


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Reply(401, {"message": "Bad credentials"}), "does not accept the token"),
        (
            Reply(403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "9" * 10}),
            "raises the rate",
        ),
        (Reply(500), "answered 500"),
        (Reply(200, {"message": "?"}), "it is no list"),
        (Reply(200, [{"tag_name": "v1.0.0"}]), "it lacks 'draft'"),
        (Reply(200, b"[{"), "not in its documented form"),
        (Reply(200, [], {"Link": '</repositories/1/releases>; rel="next"'}), "over 100 pages"),
    ],
)
def test_a_failure_on_a_later_page_changes_nothing(refused, server, answer, message):
    server.routes["/repositories/1/releases"] = answer
    assert message in refused("terraform-1")


@pytest.mark.parametrize(
    ("releases", "message"),
    [
        ([], "lists no stable release"),
        (RELEASES[:6], "has shrunk: it no longer lists 1.10"),
        ([*RELEASES[:4], *RELEASES[5:]], "has shrunk: it lists 5 releases, and last listed 6"),
        ([github_release("v1.9.10", "2026-11-01"), *RELEASES[2:]], "has gone backwards"),
    ],
)
def test_a_list_that_regressed_is_refused(run_import, refused, server, releases, message):
    run_import("terraform-1")
    server.routes[PATH] = github_pages(server, releases)
    assert message in refused("terraform-1")


def test_a_slower_source_is_neither_refused_nor_allowed_to_undo_it(registry, run_import, server):
    behind = [api_release("1.9", "2024-02-28", "1.9.9", eol=False)]
    server.routes["/products/terraform"] = api_product("terraform", behind)
    run_import("endoflife")
    run_import("terraform-1")
    from_the_vendor = facts(registry)
    result = run_import("endoflife")
    assert facts(registry) == from_the_vendor
    assert "1.9: end of support stays 2026-09-01 (from releases/terraform)" in result.out
