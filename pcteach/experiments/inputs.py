"""Digests of a sweep's inputs: what its rows depend on, apart from the function's fingerprint.

An input has a key of the form ``kind:name``. Paths are relative to the working directory.

``read:PATH``
    A file that a task opened, or a directory that it listed.
``named:PATH``
    A file or directory tree that a parameter, or a string in the function, names. This covers
    compiled libraries, which open files without an audit event.
``code:MODULE`` or ``code:MODULE:NAME``
    The user's module, function or class, as a worker had it in memory.
"""

import hashlib
import os
import pkgutil
from collections.abc import Iterable
from pathlib import Path

from pcteach.experiments.fingerprint import compute_digest
from pcteach.experiments.libraries import is_library_path

Inputs = dict[str, str | None]  # None is an unknown digest, which matches no other
MISSING = "missing"
MAX_DIRECTORY_ENTRIES = 100_000
_SYSTEM_PREFIXES = ("/dev/", "/proc/", "/sys/")


def get_relative_path(path: str) -> str:
    """Return `path` relative to the working directory, with forward slashes."""
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:  # `path` is on another Windows drive
        return path


def merge_inputs(inputs: Inputs, new_inputs: Inputs) -> bool:
    """Add `new_inputs` to `inputs`, and return whether that changed it.

    An input with two different digests changed during the sweep, so its digest becomes None.
    """
    updates = {key: d if inputs.get(key, d) == d else None for key, d in new_inputs.items()}
    has_changed = not updates.items() <= inputs.items()
    inputs.update(updates)
    return has_changed


class InputHasher:
    """Computes the current digests of inputs, excluding the sweep's own file at `sweep_path`."""

    def __init__(self, sweep_path: Path) -> None:
        self.sweep_path = sweep_path
        self._own_names = {sweep_path.name + suffix for suffix in ("", ".lock", ".draft")}
        self._file_digests: dict[tuple[str, int, int, int], str] = {}

    def is_excluded(self, path: str) -> bool:
        """Return whether the absolute `path` is a device, library code or the sweep's own file."""
        directory, name = os.path.split(path)
        if name in self._own_names and Path(directory).resolve() == self.sweep_path.parent:
            return True
        return path.startswith(_SYSTEM_PREFIXES) or is_library_path(path)

    def hash_input(self, key: str) -> str | None:
        """Return the digest of input `key`, or None if it cannot be computed."""
        kind, _, name = key.partition(":")
        try:
            if kind == "code":
                return compute_digest(pkgutil.resolve_name(name))
            if os.path.isdir(name):
                return self._hash_directory(name, recursive=kind == "named")
            return self._hash_file(name)
        except Exception:  # importing a module runs its code, which may raise anything
            return None

    def hash_named_paths(self, parameters: Iterable[object], strings: Iterable[str]) -> Inputs:
        """Return the digests of the existing paths among `parameters` and a function's `strings`.

        A string in the function that names the project's directory is skipped: that directory
        also holds notebooks and figures, which change all the time.
        """
        project_directories = Path.cwd(), self.sweep_path.parent
        paths = _find_existing_paths(parameters) | {
            path
            for path in _find_existing_paths(strings)
            if not any(d.is_relative_to(Path(path).resolve()) for d in project_directories)
        }
        keys = (f"named:{get_relative_path(p)}" for p in sorted(paths) if not self.is_excluded(p))
        return {key: self.hash_input(key) for key in keys}

    def _hash_file(self, path: str) -> str | None:
        if not os.path.isfile(path):  # reading a pipe would consume its data
            return None if os.path.exists(path) else MISSING
        status = os.stat(path)
        version = path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if version not in self._file_digests:
            with open(path, "rb") as file:
                self._file_digests[version] = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        return self._file_digests[version]

    def _hash_directory(self, root: str, recursive: bool) -> str | None:
        """Hash the names in `root`, and if `recursive`, all files and directories below it."""
        entries: list[tuple[str, str | None]] = []
        for directory, subdirectories, names in os.walk(root, followlinks=True):
            subdirectories[:] = [n for n in subdirectories if n[0] != "." and n != "__pycache__"]
            for name in subdirectories + names:
                path = os.path.join(directory, name)
                if not self.is_excluded(os.path.abspath(path)):
                    entries.append((os.path.relpath(path, root), ""))
            if not recursive:
                break
            if len(entries) > MAX_DIRECTORY_ENTRIES:
                return None
        if recursive:
            entries = [(name, self._hash_file(os.path.join(root, name))) for name, _ in entries]
        return hashlib.sha256(repr(sorted(entries)).encode()).hexdigest()[:32]


def _find_existing_paths(values: Iterable[object]) -> set[str]:
    """Return the absolute paths that `values` name. A bare "/" is taken for a separator."""
    strings = {value for value in values if isinstance(value, str) and value.strip("/\\")}
    paths = (os.path.expanduser(s) if s[0] == "~" and s.isprintable() else s for s in strings)
    return {os.path.abspath(path) for path in paths if os.path.exists(path)}
