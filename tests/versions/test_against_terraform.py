"""Constraints admit, refuse and conflict as they do in the real program."""

import json
import os
import re
import subprocess
from random import Random

import pytest
from packaging.version import Version

from offing_sarif.versions.constraints import Dialect, parse_constraint
from offing_sarif.versions.sets import EVERY, InvalidVersionsError

OPERATORS = ["", "=", "!=", ">", ">=", "<", "<=", "~>", "~>"]
RELEASES = ["0.9.0", "1.0.0", "1.0.1", "1.1.0", "1.1.1", "1.2.0", "2.0.0", "2.1.0"]
ODDITIES = [
    *("", " ", "N,", ",N", "N,,N", "N N", "> N < 9", "N || N", "N - 9", "== N", "=> N", "=< N", "^N", "~N"),
    *("~ > N", "> = N", "!N", "<> N", "*", "1.*", "1.x", "1.X.x", "vN", "VN", ">= vN", " N ", ">=  N"),
    *(">=\tN", "\tN", "N\n", "N\v", "N\u00a0", "N.", ".N", "N.0", "N.0.0", "0N", "N+build", ">= N+a.b", "N+"),
    *("N+a_b", "N+a~b", "N+a..b", "N+a.", "N-", ">= N-", ">= N-beta1", ">= Nbeta1", ">= N-1", ">= N-a_b"),
    *(">= N-a~b", ">= N-a..b", ">= N-a.", ">= N--a", ">= N-rc.1+a", ">= 1-a", "latest", ">=", "< 9999999999"),
    *("~> N.0", "~> N.1", "> N.1", "<= N.0", "!= N.0"),
]


@pytest.fixture
def terraform(program, tmp_path):
    def run(*words):
        environment = os.environ | {"CHECKPOINT_DISABLE": "1"}
        command = [program("terraform"), *words]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    return run


def around(random, numbers):
    def clause():
        near = [max(0, number + random.choice([-1, 0, 0, 0, 1])) for number in numbers]
        written = ".".join(map(str, near[: random.choice([1, 2, 2, 3, 3])]))
        return random.choice(OPERATORS) + random.choice(["", " "]) + written

    return random.choice([",", ", "]).join(clause() for _ in range(random.choice([1, 1, 2, 3])))


def admitted(texts, dialect):
    """None if one of them is refused."""
    versions = EVERY
    try:
        for text in texts:
            versions &= parse_constraint(text, dialect).versions
    except InvalidVersionsError:
        return None
    return versions


def faults(output):
    """The summary of the error on each line of main.tf."""
    errors = [error for error in json.loads(output)["diagnostics"] if error["severity"] == "error"]
    return {error["range"]["start"]["line"]: error["summary"] for error in errors}


def test_the_core(terraform, tmp_path):
    installed = Version(json.loads(terraform("version", "-json"))["terraform_version"])
    random = Random(1)
    texts = [around(random, installed.release) for _ in range(600)]
    texts += [text.replace("N", str(installed)) for text in ODDITIES]

    def judged(batch):
        lines = [f"terraform {{ required_version = {json.dumps(text)} }}\n" for text in batch]
        (tmp_path / "main.tf").write_text("".join(lines))
        return {batch[line - 1]: summary for line, summary in faults(terraform("validate", "-json")).items()}

    # One constraint that cannot be parsed keeps Terraform from judging the others.
    errors = judged(texts)
    errors |= judged([text for text in texts if text not in errors])
    theirs = {text: None if "Invalid" in errors.get(text, "") else text not in errors for text in texts}
    sets = {text: admitted([text], Dialect.CORE) for text in texts}
    ours = {text: None if found is None else found.admits(installed) for text, found in sets.items()}
    assert {text: theirs[text] for text in texts if ours[text] != theirs[text]} == {}
    assert all(list(theirs.values()).count(verdict) > 20 for verdict in (None, True, False))


def requirement(number, text):
    return f'p{number} = {{ source = "example.test/a/p{number}", version = {json.dumps(text)} }}\n'


def requirements(lines):
    return f"terraform {{\nrequired_providers {{\n{''.join(lines)}}}\n}}\n"


def test_which_provider_constraints_are_refused(terraform, tmp_path):
    texts = [text.replace("N", "1.1.0") for text in ODDITIES]

    def is_refused(text):
        (tmp_path / "main.tf").write_text(requirements([requirement(0, text)]))
        return "Invalid version constraint" in terraform("validate", "-json")

    theirs = {text: is_refused(text) for text in texts}
    assert {t: theirs[t] for t in texts if (admitted([t], Dialect.PROVIDER) is None) != theirs[t]} == {}
    assert set(theirs.values()) == {True, False}


def test_which_provider_is_chosen_and_which_constraints_conflict(terraform, tmp_path):
    """A root and its child each constrain every provider, of which a few releases are on offer."""
    random = Random(1)
    platform = json.loads(terraform("version", "-json"))["platform"]
    cases = [
        ([around(random, (1, 1, 0)), random.choice([">= 0", around(random, (1, 1, 0))])], offered)
        for offered in (random.sample(RELEASES, random.choice([2, 4, 8])) for _ in range(250))
    ]
    for number, (_, offered) in enumerate(cases):
        for release in offered:
            folder = tmp_path / f"plugins/example.test/a/p{number}/{release}/{platform}"
            folder.mkdir(parents=True)
            (folder / f"terraform-provider-p{number}").touch(0o755)
    (tmp_path / "child").mkdir()

    def init(numbers):
        root, child = (requirements(requirement(n, cases[n][0][side]) for n in numbers) for side in (0, 1))
        (tmp_path / "main.tf").write_text(root + 'module "child" { source = "./child" }\n')
        (tmp_path / "child/main.tf").write_text(child)
        return terraform("init", "-json", "-plugin-dir=plugins")

    everything = range(len(cases))
    unmet = set(
        map(int, re.findall(r"list of available versions for provider\s+\S+/p(\d+)", init(everything)))
    )
    init([number for number in everything if number not in unmet])
    lock = (tmp_path / ".terraform.lock.hcl").read_text()
    theirs = {
        int(number): release for number, release in re.findall(r'/p(\d+)" \{\s+version += "(.+)"', lock)
    }

    def chosen(texts, offered):
        versions = admitted(texts, Dialect.PROVIDER)
        return max((r for r in offered if versions.admits(Version(r))), key=Version, default=None)

    assert [(case, theirs.get(n)) for n, case in enumerate(cases) if chosen(*case) != theirs.get(n)] == []
    conflicts = {number for number, (texts, _) in enumerate(cases) if not admitted(texts, Dialect.PROVIDER)}
    assert len(theirs) > 50 and len(conflicts) > 50 and conflicts <= unmet
