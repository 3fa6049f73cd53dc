"""Module sources and provider addresses, classified as Terraform does.

    local    = ("./" | "../") path
    registry = [host "/"] namespace "/" name "/" system ["//" folder]
    remote   = [getter "::"] (url | user "@" host ":" path | host "/" path) ["//" folder] ["?" query]

Terragrunt adds `tfr://[host]/namespace/name/system?version=…` for the registry.
"""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

PUBLIC_REGISTRIES = ("registry.terraform.io", "registry.opentofu.org")
_GIT_HOSTS = ("github.com", "bitbucket.org")
_REGISTRY = re.compile(r"(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?)/)?([a-z0-9][\w-]*/[a-z0-9][\w-]*/[a-z0-9]+)")
_REMOTE = re.compile(r"(?:(?P<getter>[a-z0-9]+)::)?(?:(?P<scheme>[a-z0-9+]+)://)?(?P<rest>.*)", re.DOTALL)
_PARAMETER = re.compile(r"[?&](ref|tag|digest|version)=([^&]*)")
_PROVIDER = re.compile(r"(?:(?:([\w.:-]+)/)?([\w-]+)/)?([\w-]+)")


class SourceKind(StrEnum):
    LOCAL = "local"
    REGISTRY = "registry"
    GIT = "git"
    OCI = "oci"
    OTHER = "other"


class ModuleSource(NamedTuple):
    kind: SourceKind
    # The package, the same for every spelling, and without credentials. A local source is its path.
    package: str
    folder: str = ""
    # The git ref, OCI tag or digest, or Terragrunt's registry version, and its offset in the text.
    ref: str = ""
    ref_start: int = 0

    @property
    def address(self) -> str:
        return f"{self.package}//{self.folder}" if self.folder else self.package


@lru_cache(maxsize=4096)
def parse_source(text: str) -> ModuleSource:
    if text.startswith(("./", "../", ".\\", "..\\", "/")) or text in (".", ".."):
        return ModuleSource(SourceKind.LOCAL, text)
    remote = _REMOTE.fullmatch(text.partition("?")[0].lower())
    assert remote
    getter, scheme, rest = remote.groups()
    _, at, after = rest.rpartition("@") if scheme else rest.partition("@")
    is_scp = bool(at) and not scheme and ":" in after
    package, _, folder = (after if at else rest).partition("//")
    parameters = {found[1]: found for found in _PARAMETER.finditer(text)}

    def source(kind: SourceKind, name: str, *keys: str) -> ModuleSource:
        found = next((parameters[key] for key in keys if key in parameters), None)
        return ModuleSource(
            kind, name, folder.strip("/"), found[2] if found else "", found.start(2) if found else 0
        )

    host = package.partition("/")[0]
    registry = _REGISTRY.fullmatch(package.removeprefix("/"))
    if registry and (scheme == "tfr" or not (getter or scheme or at or "?" in text or host in _GIT_HOSTS)):
        name = registry[2] if registry[1] in (None, *PUBLIC_REGISTRIES) else registry[0]
        return source(SourceKind.REGISTRY, name, "version")
    if scheme == "oci":
        return source(SourceKind.OCI, package, "digest", "tag")
    shorthand = not (getter or scheme) and (is_scp or host in _GIT_HOSTS)
    package = package.replace(":", "/", 1) if is_scp else re.sub(r"^([^/:]*):(\d+/)?", r"\1/", package)
    if package.partition("/")[0] in _GIT_HOSTS:
        names = package.split("/")
        package, folder = "/".join(names[:3]), "/".join([*names[3:], folder])
    is_git = shorthand or getter == "git" or scheme in ("git", "ssh")
    return source(
        SourceKind.GIT if is_git else SourceKind.OTHER, package.strip("/").removesuffix(".git"), "ref"
    )


def provider_address(text: str) -> str | None:
    """`namespace/name`, after the host if that is no public registry. None if it is no address."""
    match = _PROVIDER.fullmatch(text.lower())
    if not match:
        return None
    host, namespace, name = match.groups()
    address = f"{'hashicorp' if namespace in (None, '-') else namespace}/{name}"
    return address if host in (None, *PUBLIC_REGISTRIES) else f"{host}/{address}"
