"""Finding a language feature of the registry in a module."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from offing_sarif.bundle.catalog import Entry
from offing_sarif.declarations.tools import TERRAFORM
from offing_sarif.estate.modules import Module, is_tofu_file
from offing_sarif.hcl.calls import calls_in
from offing_sarif.hcl.evaluate import constant
from offing_sarif.hcl.expressions import parsed
from offing_sarif.hcl.nodes import Pairs
from offing_sarif.hcl.outline import Block
from offing_sarif.source import MalformedError, Span


def find_feature(module: Module, feature: Entry, product: str) -> Span | None:
    """The first place where it is used. Terraform does not read `.tofu` files."""
    for span in _uses(module, feature):
        if product != TERRAFORM or not is_tofu_file(span.path):
            return span
    return None


def _uses(module: Module, feature: Entry) -> Iterator[Span]:
    for path in feature.get("paths", ()):
        steps = path.split(".")
        blocks = module.by_kind.get(steps[0].partition(":")[0])
        word = steps[-1].partition(":")[2] or steps[-1].strip("*")
        if blocks and module.mentions(word):
            yield from _matching(blocks, steps, word)
    for name in feature.get("calls", ()):
        word = name[:-1] if name.endswith("*") else f"{name}("
        if module.mentions(word) and not (
            name == "optional" and module.mentions("module_variable_optional_attrs")
        ):
            yield from _calls(module, name, word)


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
