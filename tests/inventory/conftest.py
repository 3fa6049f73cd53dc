import json
from itertools import count
from pathlib import Path

import pytest

from tests.conftest import AS_OF


@pytest.fixture
def sample():
    """An inventory in format version 1. Never edit it: people keep theirs, and they must keep opening."""
    return Path(__file__).with_name("format-1.json")


@pytest.fixture
def saved(sample, tmp_path):
    """saved(rows, name=..., url=..., **members) saves a variant of the sample.

    Each row gives what differs from the sample's cluster in extended support.
    """
    numbers = count()

    def save(rows=None, name="acme/platform", url=None, **members):
        document = json.loads(sample.read_bytes())
        document["repository"] |= {"name": name, "url": url}
        if rows is not None:
            document["versions"] = [document["versions"][4] | row for row in rows]
        path = tmp_path / "saved" / f"{next(numbers)}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(document | members))
        return path

    return save


@pytest.fixture
def query(cli):
    """query(sql, *words) runs on a fixed day, by default to JSON."""
    return lambda sql, *words: cli("query", "--as-of", AS_OF, "--format", "json", sql, *words)
