"""YAML as values with origins. An alias shares its anchor's value, so aliases cannot multiply."""

from collections.abc import Iterator
from typing import Any

from offing_sarif import limits
from offing_sarif.hcl.json_data import Placer
from offing_sarif.hcl.values import NULL, Data, Lazy, Unknown, Value, as_text, read_number
from offing_sarif.source import MalformedError

_WORDS: dict[str, Data] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON", "y", "Y"), True),
    **dict.fromkeys(("false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "n", "N"), False),
}
_STANDARD_TAG = "tag:yaml.org,2002:"


def load_yaml(text: str, place: Placer) -> Value:
    """The last document of the text: GitLab puts a header document first."""
    import yaml

    builder = _Builder(yaml.parse(text, Loader=yaml.CSafeLoader), place)
    try:
        documents = [
            builder.value(event, ()) for event in builder.events if isinstance(event, yaml.NodeEvent)
        ]
    except (yaml.YAMLError, UnicodeEncodeError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it holds a character that YAML forbids"
        raise MalformedError(f"it is not YAML: {cause}", mark.index if mark else 0) from None
    return next((document for document in reversed(documents) if document.data is not None), NULL)


class _Builder:
    def __init__(self, events: Iterator[Any], place: Placer) -> None:
        self.events = events
        self._place = place
        self._anchors: dict[str, Value] = {}
        self._merged = 0

    def value(self, event: Any, key: tuple[str, ...]) -> Value:
        kind, start, end = type(event).__name__, event.start_mark.index, event.end_mark.index
        if len(key) > limits.NESTING:
            raise MalformedError(f"values nest deeper than the limit of {limits.NESTING}", start)
        if kind == "AliasEvent":
            return self._anchors.get(event.anchor) or Value(Unknown("a YAML alias has no anchor"))
        data: Data
        if kind == "ScalarEvent":
            data = _scalar(event)
            end -= event.style in ("'", '"')
            start = max(start, end - len(event.value))
        elif kind == "SequenceStartEvent":
            data = [self.value(item, (*key, f"#{number}")) for number, item in enumerate(self._children())]
        else:
            data = self._mapping(key)
        if event.tag and not event.tag.startswith(_STANDARD_TAG):
            data = Unknown("it comes from a YAML tag, which only its own tool can resolve")
        value = self._place(data, start, end, key)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _children(self) -> Iterator[Any]:
        while not type(event := next(self.events)).__name__.endswith("EndEvent"):
            yield event

    def _mapping(self, key: tuple[str, ...]) -> dict[str, Lazy]:
        members: dict[str, Lazy] = {}
        inherited: dict[str, Lazy] = {}
        for event in self._children():
            label = self.value(event, (*key, "?"))
            name = getattr(event, "value", None) or (as_text(label) if isinstance(label.data, str) else "")
            value = self.value(next(self.events), (*key, name))
            if name != "<<":
                members[name] = value
                continue
            for parent in reversed(value.data) if isinstance(value.data, list) else [value]:
                if isinstance(data := parent.force().data, dict):
                    inherited |= data
                    self._merged += len(data)
                if self._merged > 10 * limits.COLLECTION_ITEMS:
                    limit = f"{10 * limits.COLLECTION_ITEMS:,}"
                    raise MalformedError(
                        f"merge keys copy more entries than the limit of {limit}", event.start_mark.index
                    )
        return inherited | members


def _scalar(event: Any) -> Data:
    text: str = event.value
    if event.style or event.tag == f"{_STANDARD_TAG}str":
        return text
    if text in _WORDS:
        return _WORDS[text]
    number = read_number(text)
    return text if number is None else number
