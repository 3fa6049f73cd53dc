import re

import pytest

from tests.conftest import AS_OF

PLAN = {"form": "plan", "environment": "", "path": "cluster/plan.json"}
INSIDE = "module.eks.aws_eks_cluster.this[0]"
SUPPORTED = {"version": "1.35", "release": {"name": "1.35", "supportEnds": "2027-03-27"}}


@pytest.fixture
def surcharge(cli):
    def run(*paths, day=AS_OF):
        page = cli("estate", "--as-of", day, *paths).out
        return re.search(r"<strong>(\S+) <small>a month", page)[1]

    return run


@pytest.mark.parametrize(
    ("rows", "clusters"),
    [
        pytest.param([{}], 1, id="one"),
        pytest.param([{"billed": False}], 0, id="opted out"),
        pytest.param([SUPPORTED], 0, id="supported"),
        pytest.param([{}, {"version": "1.32.1", "line": 4}, SUPPORTED], 1, id="possible versions"),
        pytest.param([{}, {"environment": "env/test.tfvars"}], 2, id="environments"),
        pytest.param([{}, {"root": "other"}, {"address": "aws_eks_cluster.b"}], 3, id="roots and addresses"),
        pytest.param([PLAN], 1, id="plan alone"),
        pytest.param([{}, PLAN, PLAN | {"path": "cluster/again.json"}], 1, id="plans repeat it"),
        pytest.param([{}, PLAN | {"root": ""}], 1, id="plan saved elsewhere"),
        pytest.param(
            [{"address": "module.eks"}, PLAN | {"address": INSIDE}], 1, id="plan of a remote module"
        ),
        pytest.param([{"address": "module.ek"}, PLAN | {"address": INSIDE}], 2, id="plan of another module"),
        pytest.param([{}, {"environment": "env/test.tfvars"}, PLAN], 2, id="plan of one environment"),
        pytest.param(
            [{}, *(PLAN | {"address": f'aws_eks_cluster.main["{key}"]'} for key in ("a.b", "c]", "d"))],
            3,
            id="plan knows the instances",
        ),
    ],
)
def test_each_paying_cluster_counts_once(surcharge, saved, rows, clusters):
    assert surcharge(saved(rows)) == f"${365 * clusters:,}"


def test_repositories_add_up(surcharge, saved):
    assert surcharge(saved(name="one"), saved(name="two")) == "$730"


@pytest.mark.parametrize(
    ("day", "total"), [("2026-03-23", "$0"), ("2026-03-24", "$365"), ("2027-03-24", "$0")]
)
def test_only_extended_support_is_paid_for(surcharge, saved, day, total):
    assert surcharge(saved([{}]), day=day) == total


def test_databases_are_counted_beside_the_total(cli, surcharge, sample):
    page = cli("estate", "--as-of", AS_OF, sample).out
    assert surcharge(sample) == "$365"
    assert "plus 1 database at $73 per vCPU" in page
