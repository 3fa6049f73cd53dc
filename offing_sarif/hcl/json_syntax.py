"""HCL's JSON syntax, presented as the same outline as the native one."""

from collections.abc import Iterator

from offing_sarif.hcl.expressions import unreadable
from offing_sarif.hcl.json_data import load_json, placed_in
from offing_sarif.hcl.nodes import Deferred, Items, Node, Pairs
from offing_sarif.hcl.outline import Block, Body
from offing_sarif.hcl.templates import parse_template
from offing_sarif.hcl.values import Value
from offing_sarif.source import MalformedError, Source, Span

_LABELS = {
    "resource": 2,
    "data": 2,
    "module": 1,
    "variable": 1,
    "output": 1,
    "provider": 1,
    "backend": 1,
    "dynamic": 1,
}


class _JsonBody(Body):
    """JSON does not tell a block from an attribute, so each object is offered as both."""

    __slots__ = ("_values",)

    def __init__(self, members: Value) -> None:
        self._values = values = dict(_members(members))
        attributes = {
            name: Deferred(value.origin, _node(value)) for name, value in values.items() if value.origin
        }
        super().__init__(attributes, [])

    def blocks(self, kind: str) -> list[Block]:
        return list(_blocks(kind, self._values[kind], ())) if kind in self._values else []


def outline_json(source: Source) -> Body:
    document = load_json(source.text, placed_in(source))
    if not isinstance(document.data, dict):
        raise MalformedError("the JSON is not an object")
    return Body({}, [block for kind, value in _members(document) for block in _blocks(kind, value, ())])


def _members(value: Value) -> Iterator[tuple[str, Value]]:
    if isinstance(value.data, dict):
        yield from ((name, element.force()) for name, element in value.data.items() if name != "//")


def _blocks(kind: str, value: Value, labels: tuple[str, ...]) -> Iterator[Block]:
    if isinstance(value.data, list):
        for element in value.data:
            yield from _blocks(kind, element.force(), labels)
    elif len(labels) < _LABELS.get(kind, 0):
        for name, inner in _members(value):
            yield from _blocks(kind, inner, (*labels, name))
    elif isinstance(value.data, dict) and (span := value.origin):
        yield Block(kind, labels, span.source, (span.start, span.start + 1, span.end), (), _JsonBody(value))


def _node(value: Value) -> Node:
    if isinstance(value.data, list):
        return Items(tuple(_node(element.force()) for element in value.data))
    if isinstance(value.data, dict):
        return Pairs(tuple((Value(name), _node(inner)) for name, inner in _members(value)))
    if not isinstance(value.data, str) or "{" not in value.data or not value.origin:
        return value
    # Escapes shift every offset, so such a template is parsed apart and gives no origins of its own.
    span = (
        value.origin if value.origin.text == value.data else Span(Source("", value.data), 0, len(value.data))
    )
    try:
        return parse_template(span)
    except MalformedError as fault:
        fault.offset = value.origin.start
        return unreadable(value.origin, fault)
