from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from offing_sarif.versions.sets import ENDLESS, EVERY, NONE, VersionSet, between, starting_with

POINTS = [Version(f"{major}.{minor}") for major in range(3) for minor in (0, 2, 10)]
points = st.sampled_from(POINTS)
sets = st.lists(st.tuples(points, st.sampled_from([*POINTS, ENDLESS])), max_size=5).map(VersionSet.of)


def members(versions):
    return {point for point in POINTS if versions.admits(point)}


@given(sets, sets)
def test_operations_are_those_of_sets(one, other):
    assert members(one & other) == members(one) & members(other)
    assert members(one | other) == members(one) | members(other)
    assert members(one - other) == members(one) - members(other)
    assert members(~one) == set(POINTS) - members(one)


@given(sets, sets)
def test_equal_sets_have_one_form(one, other):
    assert (one == other) == (members(one) == members(other))
    assert ~(one & other) == ~one | ~other
    assert (one & ~one, one | ~one) == (NONE, EVERY)


def test_a_line_and_a_release():
    line = starting_with("1.9")
    assert (line.floor, line.ceiling) == (Version("1.9"), Version("1.10"))
    assert starting_with("1.9.0").is_one_release and not line.is_one_release and not NONE.is_one_release
    assert between(Version("2"), Version("1")) == NONE
