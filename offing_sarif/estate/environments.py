"""The inputs that a root is run with."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from offing_sarif.estate.formats import variable_file
from offing_sarif.estate.instances import Inputs
from offing_sarif.estate.repository import Repository, join
from offing_sarif.hcl.evaluate import lazily
from offing_sarif.hcl.nodes import Node
from offing_sarif.hcl.scope import Context, Scope
from offing_sarif.hcl.values import Lazy, Unknown, Value
from offing_sarif.hcl.worlds import Worlds

VARIABLE_FILES = (".tfvars", ".tfvars.json")


class Environment(NamedTuple):
    name: str = ""
    # Variable files; later ones win.
    files: tuple[str, ...] = ()
    inferred: bool = True
    # What Terragrunt or Atmos passes, below the files in precedence.
    passed: Callable[[Worlds], Inputs] | None = None


class _NoNames(Scope):
    def lookup(self, name: str) -> Value:
        return Value(Unknown("a variable file cannot refer to other values"))


class VariableFiles(dict[str, dict[str, Node]]):
    """What each file sets, by path. An unreadable file sets nothing."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def __missing__(self, path: str) -> dict[str, Node]:
        values = self[path] = self._repository.parse(path, variable_file) or {}
        return values

    def automatic(self, folder: str) -> tuple[str, ...]:
        """The files that Terraform loads unasked, in its order."""
        names = [name for name in self._repository.names_in(folder) if is_automatic(name)]
        return tuple(join(folder, name) for name in sorted(names, key=lambda name: (".auto." in name, name)))

    def merged(self, paths: Iterable[str], worlds: Worlds) -> dict[str, Lazy]:
        context = Context(_NoNames(worlds, self._repository, "."))
        return {name: lazily(node, context) for path in paths for name, node in self[path].items()}

    def inputs(self, environment: Environment, worlds: Worlds) -> Inputs:
        values = self.merged(environment.files, worlds)
        passed = environment.passed(worlds) if environment.passed else None
        return lambda name: values.get(name) or (passed(name) if passed else None)


def is_automatic(name: str) -> bool:
    stem = name.removesuffix(".json")
    return stem == "terraform.tfvars" or stem.endswith(".auto.tfvars")
