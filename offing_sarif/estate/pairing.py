"""Inferring which root a variable file is for, and which files are alternatives to each other."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from offing_sarif.estate.environments import Environment, VariableFiles
from offing_sarif.estate.modules import Module
from offing_sarif.estate.repository import ancestors, is_within, parent
from offing_sarif.estate.stages import stage_of

_SHARED = {"common", "global", "globals", "shared", "base", "defaults", "secret", "secrets", "all"}
_VERSION_NAME = re.compile(r"version|runtime|k8s", re.IGNORECASE)
_NOT_DEPLOYED = {"example", "examples", "sample", "samples", "template", "tests"}


def pair(
    paths: Iterable[str], files: VariableFiles, modules: Mapping[str, Module], candidates: set[str]
) -> dict[str, list[str]]:
    """The files for each root. One in a module's folder is that module's; the rest go to `candidates`."""
    declaring: dict[str, list[str]] = {}
    for folder in sorted(candidates):
        for name in modules[folder].variables:
            declaring.setdefault(name, []).append(folder)
    paired: dict[str, list[str]] = {}
    for path in paths:
        names = files[path].keys()
        if (
            parent(path) in modules
            and 2 * len(names & modules[parent(path)].variables.keys()) >= len(names) > 0
        ):
            roots = [parent(path)]
        else:
            roots = _best_roots(path, {name: declaring.get(name, []) for name in names})
        for root in roots:
            if not _NOT_DEPLOYED & _words(_own_part(path, root)):
                paired.setdefault(root, []).append(path)
    return paired


def is_for_show(path: str) -> bool:
    return bool(_NOT_DEPLOYED & _words(path.split("/")))


def _best_roots(path: str, declaring: Mapping[str, list[str]]) -> list[str]:
    """By name, else by lying in the root's tree, else the nearest roots that declare its variables."""
    overlap = Counter(root for roots in declaring.values() for root in roots)
    fitting = [root for root, count in overlap.items() if 2 * count >= len(declaring)]
    if named := [root for root in fitting if _naming(path, root)]:
        best = max((_naming(path, root), _shared_depth(path, root)) for root in named)
        return [root for root in named if (_naming(path, root), _shared_depth(path, root)) == best]
    if above := [root for root in fitting if is_within(path, root)]:
        return [max(above, key=len)]
    deployable = [root for root in overlap if "modules" not in root.split("/")]
    depth = max((_shared_depth(path, root) for root in deployable), default=0)
    near = [root for root in deployable if _shared_depth(path, root) == depth]
    complete = [root for root in near if overlap[root] == len(declaring)]
    if complete and not _is_shared(path, "."):
        return complete
    covered = sum(not set(roots).isdisjoint(near) for roots in declaring.values())
    if 2 * covered >= len(declaring):
        return near
    # A file that is mostly for other code still overrides the version that it sets.
    versioned = {root for name, roots in declaring.items() if _VERSION_NAME.search(name) for root in roots}
    return [root for root in near if root in versioned]


def _naming(path: str, root: str) -> int:
    """3 if the file is named after the root, 2 if one of its folders is, 1 if its name holds the root's."""
    name = _plain(root.rpartition("/")[2])
    *folders, stem = map(_plain, _own_part(path, root))
    if root == "." or is_within(path, root):
        return 0
    return 3 if stem == name else 2 if name in folders else int(f"-{name}-" in f"-{stem}-")


def _plain(name: str) -> str:
    return re.sub(
        r"[._]", "-", name.lower().removesuffix(".json").removesuffix(".tfvars").removesuffix(".auto")
    )


def _words(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in _plain(name).split("-")}


def _shared_depth(path: str, root: str) -> int:
    pairs = list(zip(path.split("/")[:-1], root.split("/"), strict=False))
    return next((depth for depth, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _own_part(path: str, root: str) -> list[str]:
    return path.split("/")[_shared_depth(path, root) :]


def _is_shared(path: str, root: str) -> bool:
    *folders, name = _own_part(path, root)
    stem = _plain(name)
    return (
        stem in _SHARED
        or bool(folders and _plain(folders[-1]) in _SHARED)
        or bool({"secret", "secrets"} & _words([name]))
    )


def environments(
    root: str, paths: list[str], files: VariableFiles, automatic: tuple[str, ...]
) -> list[Environment]:
    """Files of one folder that set the same variables are alternatives; the others are layers under them."""
    shared = [path for path in paths if _is_shared(path, root)]
    by_folder: dict[str, list[str]] = {}
    for path in [path for path in paths if not _is_shared(path, root)] or paths:
        by_folder.setdefault(parent(path), []).append(path)
    above_others = {above for folder in by_folder for above in ancestors(folder) if above != folder}
    stacks: list[list[str]] = []
    for folder, siblings in sorted(by_folder.items()):
        counts = Counter(name for path in siblings for name in files[path])
        layers = [
            path
            for path in siblings
            if all(counts[name] == 1 for name in files[path]) and stage_of(path.rpartition("/")[2]) is None
        ]
        alternatives = [path for path in siblings if path not in layers]
        if not alternatives and folder in above_others:
            shared += layers
        else:
            stacks += [[*layers, path] for path in alternatives] or [layers]

    def under(stack: list[str]) -> list[str]:
        applying = [
            path
            for path in shared
            if is_within(stack[-1], parent(path)) or _plain(parent(path).rpartition("/")[2]) in _SHARED
        ]
        return sorted((path for path in applying if path not in stack), key=lambda path: path.count("/"))

    return [Environment(stack[-1], (*automatic, *under(stack), *stack)) for stack in stacks]
