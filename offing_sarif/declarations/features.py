"""Finding a language feature of the registry in a module."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from packaging.version import Version

from offing_sarif.bundle.catalog import Entry
from offing_sarif.declarations.tools import TERRAFORM
from offing_sarif.estate.modules import Module, is_tofu_file
from offing_sarif.hcl.calls import calls_in
from offing_sarif.hcl.evaluate import constant
from offing_sarif.hcl.expressions import parsed
from offing_sarif.hcl.nodes import Pairs
from offing_sarif.hcl.outline import Block
from offing_sarif.source import MalformedError, Span


class Feature:
    """An entry of the registry, with the word that each way of using it must contain."""

    def __init__(self, entry: Entry, product: str) -> None:
        self.id: str = entry["id"]
        self.syntax: str = entry["syntax"]
        self.floor = Version(entry["floors"][product])
        self.reads_tofu_files = product != TERRAFORM
        self._calls = [
            (name, name[:-1] if name.endswith("*") else f"{name}(") for name in entry.get("calls", ())
        ]
        self._paths = [
            (steps[0].partition(":")[0], steps, steps[-1].partition(":")[2] or steps[-1].strip("*"))
            for steps in (path.split(".") for path in entry.get("paths", ()))
        ]

    def uses(self, module: Module, text: str) -> Iterator[Span]:
        for kind, steps, word in self._paths:
            if kind in module.by_kind and word in text:
                yield from _matching(module.by_kind[kind], steps, word)
        for name, word in self._calls:
            if word in text and not (name == "optional" and "module_variable_optional_attrs" in text):
                yield from _calls(module, name, word)


def first_in_use(module: Module, features: list[Feature]) -> tuple[Feature, Span] | None:
    """The first of `features` that the module uses, and where."""
    text = "\n".join(source.text for source in module.sources) if features else ""
    for feature in features:
        for span in feature.uses(module, text):
            if feature.reads_tofu_files or not is_tofu_file(span.path):
                return feature, span
    return None


def _calls(module: Module, name: str, word: str) -> Iterator[Span]:
    for blocks in module.by_kind.values():
        for block in blocks:
            if not block.source.path.endswith(".json") and word in block.inside.text:
                try:
                    yield from (call for call in calls_in(block.inside) if fnmatchcase(call.text, name))
                except MalformedError:
                    continue


def _matching(blocks: list[Block], steps: list[str], word: str) -> Iterator[Span]:
    label = steps[0].partition(":")[2]
    for block in blocks:
        if label and block.labels[:1] != (label,):
            continue
        if len(steps) == 1:
            yield block.header
        elif block.mentions(word):
            yield from _matching(block.body.blocks(steps[1].partition(":")[0]), steps[1:], word)
            for name, attribute in block.body.attributes.items():
                if fnmatchcase(name, steps[1]):
                    node = parsed(attribute) if len(steps) == 3 else None
                    keys = (
                        [key.data for written, _ in node.pairs if (key := constant(written))]
                        if isinstance(node, Pairs)
                        else []
                    )
                    if len(steps) == 2 or steps[2] in keys:
                        yield attribute.span
