"""A module: the configuration files of one folder, with override files applied."""

from functools import cached_property
from typing import NamedTuple

from offing_sarif import limits
from offing_sarif.estate.addresses import ModuleSource, SourceKind, parse_source
from offing_sarif.estate.formats import hcl_file
from offing_sarif.estate.repository import Repository, join
from offing_sarif.hcl.evaluate import constant
from offing_sarif.hcl.nodes import Deferred
from offing_sarif.hcl.outline import Block, Body
from offing_sarif.hcl.values import Value
from offing_sarif.source import Source

_TERRAFORM_ENDINGS = (".tf", ".tf.json")
_TOFU_ENDINGS = (".tofu", ".tofu.json")
ENDINGS = _TERRAFORM_ENDINGS + _TOFU_ENDINGS


class ModuleCall(NamedTuple):
    block: Block
    # None if the source is not a literal.
    source: ModuleSource | None
    written: Value | None
    # The folder of a local source that lies in the repository.
    folder: str | None


class Module:
    def __init__(self, folder: str, repository: Repository) -> None:
        self.folder = folder
        self._repository = repository
        self.sources: list[Source] = []
        self.by_kind: dict[str, list[Block]] = {}
        # `terraform` blocks in files that a .tofu file hides from OpenTofu, but not from Terraform.
        self.hidden_settings: list[Block] = []
        names = [name for name in repository.names_in(folder) if name.endswith(ENDINGS) and name[0] != "."]
        self.has_tofu_files = any(name.endswith(_TOFU_ENDINGS) for name in names)
        # False if a file could not be read, so that what seems missing may be in it.
        self.is_whole = True
        for name in sorted(names, key=is_override):
            hidden = (
                self.has_tofu_files
                and name.endswith(_TERRAFORM_ENDINGS)
                and ".tofu".join(name.rsplit(".tf", 1)) in names
            )
            parsed = repository.parse(join(folder, name), lambda source: (source, hcl_file(source)))
            if parsed is None:
                self.is_whole = False
            elif hidden:
                self.hidden_settings += parsed[1].blocks("terraform")
            else:
                self.sources.append(parsed[0])
                self._add(parsed[1], is_override(name))

    def _add(self, body: Body, overrides: bool) -> None:
        positions = {}
        if overrides:
            positions = {
                (kind, old.labels): n
                for kind, blocks in self.by_kind.items()
                for n, old in enumerate(blocks)
                if old.labels
            }
        for block in body.children:
            blocks = self.by_kind.setdefault(block.kind, [])
            position = positions.get((block.kind, block.labels)) if overrides else None
            if position is None:
                blocks.append(block)
            else:
                blocks[position] = blocks[position].overridden_by(block)

    def blocks(self, kind: str, labels: int | None = None) -> list[Block]:
        blocks = self.by_kind.get(kind, [])
        return blocks if labels is None else [block for block in blocks if len(block.labels) == labels]

    @cached_property
    def variables(self) -> dict[str, Block]:
        return {block.labels[0]: block for block in self.blocks("variable", 1)}

    @cached_property
    def outputs(self) -> dict[str, Block]:
        return {block.labels[0]: block for block in self.blocks("output", 1)}

    @cached_property
    def resources(self) -> dict[tuple[str, ...], Block]:
        return {block.labels: block for block in self.blocks("resource", 2)}

    @cached_property
    def locals(self) -> dict[str, Deferred]:
        return {name: node for block in self.blocks("locals") for name, node in block.body.attributes.items()}

    @cached_property
    def calls(self) -> dict[Block, ModuleCall]:
        return {block: self._call(block) for block in self.blocks("module", 1)}

    @cached_property
    def calls_by_name(self) -> dict[str, Block]:
        return {block.labels[0]: block for block in self.calls}

    def _call(self, block: Block) -> ModuleCall:
        written = literal(block.body, "source")
        if written is None:
            return ModuleCall(block, None, None, None)
        source = parse_source(str(written.data))
        is_local = source.kind is SourceKind.LOCAL
        folder = self._repository.resolve(self.folder, source.package) if is_local else None
        return ModuleCall(block, source, written, folder)


class Modules(dict[str, Module]):
    """Modules by folder. Each is read once, however many roots call it."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def __missing__(self, folder: str) -> Module:
        module = self[folder] = Module(folder, self.repository)
        return module

    def reached_from(self, module: Module) -> dict[Module, tuple[ModuleCall, ...]]:
        """`module` and the local modules below it, each with the shortest chain of calls to it."""
        chains: dict[Module, tuple[ModuleCall, ...]] = {module: ()}
        queue = [module]
        for caller in queue:
            for call in caller.calls.values() if len(chains[caller]) < limits.MODULE_DEPTH else ():
                if call.folder is not None and self[call.folder] not in chains:
                    chains[self[call.folder]] = (*chains[caller], call)
                    queue.append(self[call.folder])
        return chains


def is_tofu_file(path: str) -> bool:
    return path.endswith(_TOFU_ENDINGS)


def is_override(path: str) -> bool:
    stem = path.rpartition("/")[2].removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def literal(body: Body, name: str) -> Value | None:
    """An attribute that is a plain string."""
    value = constant(body.attributes[name]) if name in body.attributes else None
    return value if value and isinstance(value.data, str) else None
