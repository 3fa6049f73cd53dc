"""Constraints, vers ranges and pins, as the intervals that they stand for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from offing_sarif.versions.constraints import Dialect, parse_constraint
from offing_sarif.versions.pins import parse_pin
from offing_sarif.versions.sets import ENDLESS, LOWEST, InvalidVersionsError, VersionSet
from offing_sarif.versions.vers import parse_names, parse_vers


def intervals(text):
    """`1..2 3..` is from 1 to just below 2, and from 3 on."""
    pairs = (word.split("..") for word in text.split())
    return VersionSet.of((Version(a) if a else LOWEST, Version(b) if b else ENDLESS) for a, b in pairs)


@pytest.mark.parametrize(
    ("text", "dialect", "expected"),
    [
        ("~> 6.0", Dialect.PROVIDER, "6..7"),
        ("~> 6.1.2", Dialect.PROVIDER, "6.1.2..6.2"),
        ("~> 1", Dialect.PROVIDER, "1..2"),
        ("~> 1", Dialect.CORE, "1.."),
        ("~> 1.2.3.0", Dialect.CORE, ""),
        ("= 1.11", Dialect.CORE, "1.11..1.11.1"),
        ("> 1.2, <= 2", Dialect.MODULE, "1.2.1..2.0.1"),
        (">= v1, != 1.5", Dialect.CORE, "1..1.5 1.5.1.."),
        ("> 2, < 1", Dialect.CORE, ""),
    ],
)
def test_constraints(text, dialect, expected):
    assert parse_constraint(text, dialect).versions == intervals(expected)


@pytest.mark.parametrize("label", ["beta1", "rc.1", "nightly", "1"])
def test_a_pinned_prerelease_is_not_its_release(label):
    pinned = parse_constraint(f"6.0.0-{label}", Dialect.PROVIDER)
    assert pinned.versions.admits(pinned.prerelease) and not pinned.versions.admits(Version("6"))
    assert parse_constraint(f">= 6.0.0-{label}", Dialect.PROVIDER).prerelease is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,", "empty"),
        ("1.*", "wildcards"),
        ("== 1", "the operators are"),
        ("> 1 < 2", "need a comma"),
        ("v1", "no leading v"),
        (">=\t1", "one space"),
        ("1.2.3.4", "three numbers"),
        ("1.0.0beta", "hyphen"),
        ("1.0.0+a_b", "not an operator and a version"),
        pytest.param("1" * 5000, "limit", id="long"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(InvalidVersionsError, match=cause):
        parse_constraint(text, Dialect.PROVIDER)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*", ".."),
        ("1.2", "1.2..1.2.1"),
        ("<2 | >=1", "1..2"),
        ("<=1|>2", "..1.0.1 2.0.1.."),
        ("!=1", "..1 1.0.1.."),
        (">=1|!=1.5|<2|3", "1..1.5 1.5.1..2 3..3.0.1"),
    ],
)
def test_vers(text, expected):
    assert parse_vers(f"vers:generic/{text}") == intervals(expected)


@pytest.mark.parametrize("text", ["1.2", "vers:generic/", "vers:a/>1|>2", "vers:a/1|1.0", "vers:a/*|1"])
def test_malformed_vers(text):
    with pytest.raises(InvalidVersionsError):
        parse_vers(text)


def test_names_are_listed_and_never_compared():
    assert parse_names("vers:generic/python3.9|go1.x") == {"python3.9", "go1.x"}
    with pytest.raises(InvalidVersionsError, match="names"):
        parse_names("vers:generic/<python3.9")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.12.3", "1.12.3..1.12.4"),
        ("v1.12", "1.12..1.13"),
        ("1.x", "1..2"),
        ("1.6.0-rc1", "1.6..1.6.1"),
        ("~> 1.5.0", "1.5..1.6"),
        ("~1.5.2", "1.5.2..1.6"),
        ("^1.5", "1.5..2"),
        ("^0.14.2", "0.14.2..0.15"),
        ("^0.0.3", "0.0.3..0.0.4"),
        (">= 1.5 <1.8", "1.5..1.8"),
        ("1.5 - 1.7", "1.5..1.8"),
        ("1.3.x || ^2", "1.3..1.4 2..3"),
    ],
)
def test_pins(text, expected):
    assert parse_pin(text) == intervals(expected)


@pytest.mark.parametrize("text", ["", "latest", "1.5 ||", "${VERSION}"])
def test_what_is_no_pin(text):
    with pytest.raises(InvalidVersionsError):
        parse_pin(text)


releases = st.tuples(*[st.integers(0, 3)] * 3).map(lambda numbers: ".".join(map(str, numbers)))


@given(st.sampled_from(["=", "!=", "<", "<=", ">", ">="]), releases, releases)
def test_every_notation_compares_whole_releases_alike(operator, bound, release):
    order = (Version(release) > Version(bound)) - (Version(release) < Version(bound))
    expected = {-1: operator[0] in "<!", 0: operator in ("=", "<=", ">="), 1: operator[0] in ">!"}[order]
    text = operator + bound
    found = {parse_vers(f"vers:generic/{text}"), parse_pin(text)}
    (versions,) = found | {parse_constraint(text, dialect).versions for dialect in Dialect}
    assert versions.admits(Version(release)) == expected
