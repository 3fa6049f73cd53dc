"""What a resource's block says about its version attribute, beyond the value."""

import re
from collections.abc import Callable, Iterable

from offing_sarif.bundle.catalog import Entry
from offing_sarif.declarations.readings import plain_text
from offing_sarif.estate.instances import BlockObject, target_of
from offing_sarif.hcl.brackets import COMMENT
from offing_sarif.hcl.evaluate import lazily
from offing_sarif.hcl.expressions import parsed
from offing_sarif.hcl.nodes import Index, Node, Reference
from offing_sarif.hcl.outline import Block
from offing_sarif.hcl.values import Lazy, Value, member
from offing_sarif.source import Span


def attribute_span(block: Block, paths: Iterable[str]) -> Span:
    """The first of these attributes that is written, or else the block's header."""
    return next((span for path in paths if (span := _find(block, path.split(".")))), block.header)


def _find(block: Block, names: list[str]) -> Span | None:
    body = block.body
    dynamic = [
        content
        for each in body.blocks("dynamic")
        if each.labels == (names[0],)
        for content in each.body.blocks("content")
    ]
    for nested in (*body.blocks(names[0]), *dynamic) if len(names) > 1 else ():
        if span := _find(nested, names[1:]):
            return span
    return body.attributes[names[0]].span if names[0] in body.attributes else None


def ignores_changes(block: Block, attribute: str) -> bool:
    names = attribute.split(".")
    covering = {"all", "*", *(".".join(names[:length]) for length in range(1, len(names) + 1))}
    for lifecycle in block.body.blocks("lifecycle"):
        if ignored := lifecycle.body.attributes.get("ignore_changes"):
            listed = re.sub(rf"{COMMENT}|\[\d+\]|\.\d+", "", ignored.span.text)
            if covering.intersection(re.findall(r"[\w.*-]+", listed)):
                return True
    return False


def cluster_version(
    nodes: BlockObject, entry: Entry, remote_output: Callable[[BlockObject, str], Lazy | None]
) -> str | None:
    """The version of the cluster that a node group refers to, as in `aws_eks_cluster.main.name`."""
    link = nodes.block.body.attributes.get(entry["cluster"])
    owner: Node
    match parsed(link) if link else None:
        case Reference(names, span) if len(names) > 2:
            owner = Reference(names[:-1], span)
        case Index(target, _):
            owner = target
        case _:
            return None
    cluster = target_of(lazily(owner, nodes.context).force())
    if cluster is None or ignores_changes(cluster.block, entry["control_plane"]):
        return None
    version = (
        remote_output(cluster, "cluster_version")
        if cluster.call
        else member(Value(cluster), entry["control_plane"])
    )
    return plain_text(version.force()) if version else None
