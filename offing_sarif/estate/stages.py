"""Telling development, staging and production apart by the words in a path."""

import re

STAGES = ("development", "staging", "production")
_WORDS = {
    **dict.fromkeys(
        ("dev", "develop", "development", "sandbox", "test", "testing", "integration", "nonprod", "nonlive"),
        0,
    ),
    **dict.fromkeys(("stage", "staging", "stg", "preprod", "preproduction", "qa", "uat"), 1),
    **dict.fromkeys(("prod", "prd", "production", "live"), 2),
}


def stage_of(path: str) -> int | None:
    """An index into STAGES, by the last word that names one: `live/dev` is development."""
    words = re.findall(r"[a-z]+", re.sub(r"(non|pre)[-_]", r"\1", path.lower()))
    return next((_WORDS[word] for word in reversed(words) if word in _WORDS), None)
