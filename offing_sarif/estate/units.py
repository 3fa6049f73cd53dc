"""Terragrunt units: the module that each one runs, and what it adds to it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from offing_sarif.estate.addresses import ModuleSource, SourceKind, parse_source
from offing_sarif.estate.instances import Inputs
from offing_sarif.estate.repository import join, parent
from offing_sarif.estate.terragrunt import UNIT_FILES, Configuration, Terragrunt
from offing_sarif.hcl.brackets import heredoc_bounds
from offing_sarif.hcl.evaluate import evaluate
from offing_sarif.hcl.outline import Block, outline
from offing_sarif.hcl.scope import MOUNT
from offing_sarif.hcl.values import Lazy, Unknown, Value, member
from offing_sarif.hcl.worlds import Thunk, Worlds
from offing_sarif.source import MalformedError, Span

T = TypeVar("T")
_SETTINGS = ("terraform_version_constraint", "terragrunt_version_constraint", "terraform_binary")


class Unit(NamedTuple):
    path: str
    # The start of its file.
    span: Span
    # Its `terraform.source`: a string, null or unknown.
    written: Value
    source: ModuleSource | None
    # The folder of the module, if that is in the repository.
    folder: str | None
    settings: dict[str, Value]
    # The `terraform` blocks that it generates; None if some generated file could not be outlined.
    generated: list[Block] | None
    inputs: Callable[[Worlds], Inputs]
    # For a module that is not in the repository: the inputs that are written out, and where.
    input_names: list[tuple[str, Span]]


def find_units(terragrunt: Terragrunt) -> list[Unit]:
    """A file that another includes is no unit, even if it is named like one."""
    repository = terragrunt.repository
    paths = [join(folder, name) for folder, name in repository.files() if name in UNIT_FILES]
    included: set[str] = set()
    for path in paths:
        for files in _each(terragrunt, path, lambda unit: [file.path for _, file in unit.includes()]):
            included.update(() if isinstance(files, Unknown) else files)
    return [unit for path in paths if path not in included for unit in _units(terragrunt, path)]


def _each(terragrunt: Terragrunt, path: str, read: Callable[[Configuration], T]) -> list[T | Unknown]:
    """What `read` gives in each world; never nothing."""
    worlds = Worlds()
    return [found for _, found in worlds.explore(lambda: read(terragrunt.unit(path, worlds)), {})]


def _setting(terragrunt: Terragrunt, path: str, name: str, block: str = "") -> list[Value]:
    values = _each(terragrunt, path, lambda unit: unit.setting(name, block))
    return [Value(value) if isinstance(value, Unknown) else value for value in values]


def _units(terragrunt: Terragrunt, path: str) -> Iterator[Unit]:
    """One for each source that the file may have, such as a local one and a released one."""
    file = terragrunt.repository.read(path)
    if file is None or file.fault:
        return
    start = Span(file, 0, len(file.text.partition("\n")[0].rstrip()), ("terragrunt",))
    settings = {name: _setting(terragrunt, path, name)[0] for name in _SETTINGS}
    generated = _each(terragrunt, path, lambda unit: list(_generated(unit)))[0]
    blocks = None if isinstance(generated, Unknown) or None in generated else list(filter(None, generated))
    sources = {str(value.data): value for value in _setting(terragrunt, path, "source", "terraform")}
    for written in sources.values():
        source = parse_source(written.data) if isinstance(written.data, str) else None
        folder = parent(path) if written.data is None else _local_folder(terragrunt, path, source)
        names: list[tuple[str, Span]] | Unknown = []
        if folder is None and (source or len(sources) == 1):
            names = _each(terragrunt, path, lambda unit: list(_input_names(unit, start)))[0]
        inputs = partial(_inputs, terragrunt, path)
        yield Unit(
            path,
            start,
            written,
            source,
            folder,
            settings,
            blocks,
            inputs,
            [] if isinstance(names, Unknown) else names,
        )


def _local_folder(terragrunt: Terragrunt, path: str, source: ModuleSource | None) -> str | None:
    if source is None or source.kind is not SourceKind.LOCAL:
        return None
    if source.package.startswith(f"{MOUNT}/"):
        return terragrunt.repository.resolve(".", source.package.removeprefix(MOUNT).lstrip("/"))
    return terragrunt.repository.resolve(parent(path), source.package)


def _input_names(unit: Configuration, fallback: Span) -> Iterator[tuple[str, Span]]:
    inputs = unit.inputs.force().data
    for name in inputs if isinstance(inputs, dict) else ():
        written = re.search(rf"\b{re.escape(name)}\b(?=\"?\s*[=:])", fallback.source.text)
        yield name, Span(fallback.source, *written.span(), ("inputs", name)) if written else fallback


def _generated(unit: Configuration) -> Iterator[Block | None]:
    by_name = {
        block.labels: (layer, block) for layer in unit.layers() for block in layer.body.blocks("generate")
    }
    for layer, block in by_name.values():
        contents = block.body.attributes.get("contents")
        if contents is None or (block.mentions("disable") and "disable" in block.body.attributes):
            continue
        span = contents.span
        try:
            if span.text.startswith("<<"):
                start, end, _ = heredoc_bounds(span.source.text, span.start)
                span = span._replace(start=start, end=end)
            else:
                value = evaluate(contents, layer.context)
                if not value.origin or value.origin.text != value.data:
                    yield None
                    continue
                span = value.origin
            if "required_" in span.text:
                yield from outline(span).blocks("terraform")
        except MalformedError:
            yield None


def _inputs(terragrunt: Terragrunt, path: str, worlds: Worlds) -> Inputs:
    variables = Thunk(worlds, lambda: terragrunt.unit(path, worlds).variables())

    def get(name: str) -> Lazy | None:
        value = member(variables.force(), name)
        return None if value.data is None else value

    return get
