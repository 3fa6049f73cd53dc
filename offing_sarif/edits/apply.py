"""Writing edits, to every file or to none."""

import os
from collections.abc import Iterable
from pathlib import Path

from offing_sarif.errors import UsageError
from offing_sarif.findings import Edit
from offing_sarif.output import write_beside
from offing_sarif.source import Source


def by_file(edits: Iterable[Edit]) -> dict[Source, list[Edit]]:
    """In the order of the files and of their text. Two different edits of one place are refused."""
    files: dict[Source, list[Edit]] = {}
    for edit in sorted(edits, key=lambda edit: edit.span.order):
        earlier = files.setdefault(edit.span.source, [])
        if not earlier or earlier[-1].span.end <= edit.span.start:
            earlier.append(edit)
        elif (earlier[-1].span[1:3], earlier[-1].replacement) != (edit.span[1:3], edit.replacement):
            raise UsageError(f"{edit.span.place} would need two different edits; nothing was changed")
    return files


def edited(text: str, edits: list[Edit], offset: int = 0) -> str:
    """`text`, which starts at `offset` in its file, with these edits made."""
    pieces, at = [], 0
    for span, replacement in edits:
        pieces += [text[at : span.start - offset], replacement]
        at = span.end - offset
    return "".join(pieces) + text[at:]


def write_edits(repository: Path, edits: Iterable[Edit]) -> int:
    """Both versions of every file are on disk before the first is swapped in, so undoing needs no space."""
    files = by_file(edits)
    drafts: dict[Path, Path] = {}
    originals: dict[Path, Path] = {}
    swapped: list[Path] = []
    path = repository
    try:
        for source, own in files.items():
            path = repository / source.path
            before, status = _unchanged(path, source), path.stat()
            originals[path] = write_beside(path, before, status.st_mode, status)
            drafts[path] = write_beside(
                path, _encoded(source, edited(source.text, own), before), status.st_mode, status
            )
        for source in files:
            path = repository / source.path
            _unchanged(path, source)
            swapped.append(path)
            os.replace(drafts[path], path)
    except BaseException as error:
        for done in swapped:
            if not drafts[done].exists():
                os.replace(originals[done], done)
        if isinstance(error, OSError):
            raise UsageError(f"cannot write {path}: {error.strerror}; nothing was changed") from error
        if isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt("interrupted; nothing was changed") from None
        raise
    finally:
        for leftover in (*drafts.values(), *originals.values()):
            leftover.unlink(missing_ok=True)
    return len(files)


def _unchanged(path: Path, source: Source) -> bytes:
    raw = path.read_bytes()
    if path.is_symlink() or raw.decode(source.encoding, "surrogateescape") != source.text:
        raise UsageError(f"{source.path} has changed since it was read; nothing was changed")
    return raw


def _encoded(source: Source, text: str, before: bytes) -> bytes:
    if source.encode(source.text) != before:
        raise UsageError(f"{source.path} cannot be written back in its own byte order; nothing was changed")
    return source.encode(text)
