import pytest

from offing_sarif.hcl.grammar import build, by_grammar
from offing_sarif.hcl.nodes import Reference


@pytest.mark.parametrize(
    "skeleton",
    ["x ? x : x", "x == x ? x : x", "x != x ? x : x", "x ( )", "x ( x , x , x )", "x [ x ] .x [ x ]"],
)
def test_a_shortcut_gives_the_grammars_tree(skeleton):
    operands = [Reference((f"a{number}",), None) for number in range(skeleton.count("x"))]
    assert repr(build(skeleton, operands)) == repr(by_grammar(skeleton, operands))
