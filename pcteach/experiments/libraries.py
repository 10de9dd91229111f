"""Distinguish installed libraries, which a version identifies, from the user's own files."""

import hashlib
import os
import site
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_LIBRARY_PREFIXES = tuple(
    os.path.normcase(os.path.join(normalise(directory), ""))
    for directory in (
        str(_PACKAGE_DIRECTORY),
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
    for normalise in (os.path.abspath, os.path.realpath)
)


def is_library_path(path: str) -> bool:
    """Return whether the absolute `path` is in pcteach, the standard library or site-packages."""
    return os.path.normcase(os.path.join(path, "")).startswith(_LIBRARY_PREFIXES)


@cache
def is_library_module(name: str | None) -> bool:
    """Return whether module `name` is installed. The studies count as the user's code."""
    if not name or name == "__main__" or name.startswith("pcteach.studies"):
        return False
    package = name.partition(".")[0]
    if package in sys.builtin_module_names:
        return True
    if package in sys.modules:
        file = getattr(sys.modules[package], "__file__", None)
    else:
        file = getattr(find_spec(package), "origin", None)
    return bool(file) and is_library_path(str(file))


@cache
def compute_package_digest() -> bytes:
    """Hash pcteach's own modules, which can change while its version number does not."""
    digest = hashlib.sha256()
    for file in sorted(_PACKAGE_DIRECTORY.rglob("*")):
        if file.suffix in {".py", ".so", ".pyd"}:
            digest.update(file.read_bytes())
    return digest.digest()
