"""Quoted strings, heredocs and template files.

    template = (text | "${" expression "}" | if | for)*
    if       = "%{ if" expression "}" template ["%{ else }" template] "%{ endif }"
    for      = "%{ for" NAME ["," NAME] "in" expression "}" template "%{ endfor }"

A `~` inside either brace strips the white space next to it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from offing_sarif.hcl.brackets import NAME, heredoc_bounds, skip_group
from offing_sarif.hcl.nodes import Call, Conditional, Deferred, For, Node, Template
from offing_sarif.hcl.values import Value
from offing_sarif.source import MalformedError, Span

_OPENER = re.compile(r"\$\$\{|%%\{|([$%])\{")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|(.))")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_DIRECTIVE = re.compile(rf"\s*(?:(if|else|endif|endfor)\b|for\s+(?:({NAME})\s*,\s*)?({NAME})\s+in\b)")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class _Piece(NamedTuple):
    # "" for text, "$" for an interpolation, "%" for a directive.
    kind: str
    span: Span


def parse_string(span: Span) -> Node:
    """`span` covers the quotes or the heredoc markers. An origin lies between them."""
    text = span.source.text
    if text[span.start] == '"':
        return parse_template(span._replace(start=span.start + 1, end=span.end - 1), escapes=True)
    start, end, _ = heredoc_bounds(text, span.start)
    return parse_template(span._replace(start=start, end=end), flush=text[span.start + 2] == "-")


def parse_template(span: Span, *, escapes: bool = False, flush: bool = False) -> Node:
    text = span.text
    if "{" not in text and not flush:
        return _text(span, escapes)
    pieces = list(_pieces(span))
    if flush:
        pieces = _without_indent(pieces)
    if len(pieces) == 1 and pieces[0].kind == "$":
        return Deferred(pieces[0].span)
    node, closer = _assemble(iter(pieces), escapes)
    if closer:
        raise MalformedError(f"a template has an '{closer}' that closes nothing", span.start)
    return node


def interpolations(span: Span) -> Iterator[Span]:
    """The code inside a template."""
    return (piece.span for piece in _pieces(span) if piece.kind)


def _pieces(span: Span) -> Iterator[_Piece]:
    text = span.source.text
    start = at = span.start
    while opener := _OPENER.search(text, at, span.end):
        at = opener.end()
        if not opener[1]:
            continue
        close = skip_group(text, at - 1) - 1
        if close >= span.end:
            raise MalformedError("an interpolation is never closed", at)
        strips_before, strips_after = text[at] == "~", text[close - 1] == "~"
        before = text[start : opener.start()]
        if length := len(before.rstrip() if strips_before else before):
            yield _Piece("", span._replace(start=start, end=start + length))
        yield _Piece(opener[1], span._replace(start=at + strips_before, end=close - strips_after))
        start = at = close + 1
        while strips_after and start < span.end and text[start].isspace():
            start = at = start + 1
            if text[start - 1] == "\n":
                break
    if start < span.end:
        yield _Piece("", span._replace(start=start))


def _without_indent(pieces: list[_Piece]) -> list[_Piece]:
    """Text is cut into lines, so that each piece is still a stretch of the file."""
    lines: list[_Piece] = []
    for kind, span in pieces:
        cuts = [(0, span.end - span.start)] if kind else map(re.Match.span, _LINE.finditer(span.text))
        lines += [_Piece(kind, span.part(*cut)) for cut in cuts]
    indents = {}
    for number, (kind, span) in enumerate(lines):
        start, text = span.start - (2 if kind else 0), "" if kind else span.text
        if span.source.text[start - 1] == "\n" and (text.strip() or not text.endswith("\n")):
            indents[number] = len(text) - len(text.lstrip())
    least = min(indents.values(), default=0)
    for number in indents:
        lines[number] = _Piece(
            lines[number].kind, lines[number].span._replace(start=lines[number].span.start + least)
        )
    return lines


def _assemble(pieces: Iterator[_Piece], escapes: bool) -> tuple[Node, str]:
    """The template up to the directive that ends it, and that directive's word."""
    parts: list[Node] = []
    for kind, span in pieces:
        if kind != "%":
            parts.append(Deferred(span) if kind else _text(span, escapes))
            continue
        directive = _DIRECTIVE.match(span.source.text, span.start, span.end)
        if not directive:
            raise MalformedError("a template directive is neither if nor for", span.start)
        word, key_name, value_name = directive.groups()
        if word and word != "if":
            return Template(tuple(parts)), word
        subject = Deferred(span._replace(start=directive.end()))
        body, closer = _assemble(pieces, escapes)
        otherwise, closer = _assemble(pieces, escapes) if closer == "else" else (Value(""), closer)
        if closer != ("endif" if word else "endfor"):
            raise MalformedError("a template directive is never closed", span.start)
        if word:
            parts.append(Conditional(subject, body, otherwise))
        else:
            parts.append(Call("join", (Value(""), For(key_name, value_name, subject, None, body))))
    return Template(tuple(parts)), ""


def _text(span: Span, escapes: bool) -> Value:
    text = span.text.replace("$${", "${").replace("%%{", "%{")
    return Value(_ESCAPE.sub(_unescape, text) if escapes and "\\" in text else text, span)


def _unescape(match: re.Match[str]) -> str:
    code = match[1] or match[2]
    return chr(int(code, 16)) if code else _ESCAPED.get(match[3], match[3])
