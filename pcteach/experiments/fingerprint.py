"""Digests of functions and modules as they are in memory, stable across restarts.

Equal functions may get different digests, which only makes a sweep recompute its rows.
"""

import copy
import dis
import hashlib
import sys
from annotationlib import get_annotations
from collections.abc import Iterator
from functools import cache, cached_property, partial, reduce
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np
import scipy

from pcteach.experiments.libraries import compute_package_digest, is_library_module

_CACHED_FUNCTION = type(cache(len))
# Attributes that record where a module or class was defined, or that Python fills on first use.
_IGNORED_ATTRIBUTES = {
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__", "__doc__"),
    *("__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "__warningregistry__"),
    *("__annotate__", "__annotate_func__", "__annotations_cache__", "_abc_impl"),
}


def compute_fingerprint(function: Any, strings: set[str] | None = None) -> str | None:
    """Return the name of `function` and a digest that also covers the versions in use."""
    versions = compute_package_digest(), sys.version_info[:2], np, scipy
    digest = compute_digest([function, versions], strings)
    while isinstance(function, partial):
        function = function.func
    return digest and f"{getattr(function, '__qualname__', type(function).__qualname__)} {digest}"


def compute_digest(value: Any, strings: set[str] | None = None) -> str | None:
    """Hash `value` and all that it references; return None if that cannot be determined.

    Every string encountered is added to `strings`. The `functools` caches of the user's functions
    are cleared, because they may hold the contents of a file that has changed since.
    """
    try:
        return _hash_pickle(value, set() if strings is None else strings)
    except Exception:  # pickling runs the objects' own code, which may raise anything
        return None


def _hash_pickle(value: Any, strings: set[str]) -> str:
    digest = hashlib.sha256()
    _DigestPickler(SimpleNamespace(write=digest.update), strings).dump(value)
    return digest.hexdigest()[:32]


def _find_globals(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    """Yield the global variables that `code` reads and the user's modules that it imports."""
    if {"sys", "modules"} <= set(code.co_names):
        raise LookupError("cannot fingerprint a function that accesses sys.modules")
    operands: list[Any] = []
    for instruction in dis.get_instructions(code):
        operand = instruction.argval
        if instruction.opname in {"LOAD_GLOBAL", "LOAD_NAME"}:
            if operand in {"eval", "exec", "globals", "__import__"}:
                raise LookupError(f"cannot fingerprint a function that calls {operand}")
            yield scope.get(operand, NotImplemented)
        elif instruction.opname == "IMPORT_NAME":
            level, from_names = operands[-2:]
            if level or not is_library_module(operand):
                yield __import__(operand, scope, None, from_names, level)
        elif isinstance(operand, CodeType):
            yield from _find_globals(operand, scope)
        if instruction.opname != "EXTENDED_ARG":
            operands.append(operand)


def is_importable(value: Any, module: str) -> bool:
    """Return whether `value` is a module, or the attribute of `module` with its qualified name."""
    if isinstance(value, ModuleType) or module == "builtins":
        return True
    parts = getattr(value, "__qualname__", "").split(".")
    namespace: Any = sys.modules.get(module)
    return value is reduce(lambda parent, part: getattr(parent, part, None), parts, namespace)


def _get_contents(value: Any, module: str) -> Any:
    """Return the state of a function, module or class; for a library's, its name and version."""
    name = f"{module}:{getattr(value, '__qualname__', '')}"
    if is_library_module(module) and is_importable(value, module):
        package = sys.modules.get(module.partition(".")[0])
        return name, str(getattr(package, "__version__", ""))
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    if file.endswith(tuple(EXTENSION_SUFFIXES)) and is_importable(value, module):
        return name, Path(file).read_bytes()
    # Names are encoded, so that they are not collected as strings that might be paths.
    attributes = {k.encode(): v for k, v in vars(value).items() if k not in _IGNORED_ATTRIBUTES}
    if not isinstance(value, FunctionType):
        return name, getattr(value, "__bases__", ()), get_annotations(value), attributes
    code, scope = value.__code__, value.__globals__
    variables = [] if is_library_module(scope.get("__name__")) else [*_find_globals(code, scope)]
    return code, value.__defaults__, value.__kwdefaults__, value.__closure__, variables, attributes


class _DigestPickler(cloudpickle.Pickler):
    """A pickler that substitutes a canonical form for whatever differs between two processes."""

    def __init__(self, file: Any, strings: set[str]) -> None:
        super().__init__(file, protocol=4)
        self.strings = strings
        self.visited: dict[Any, int] = {}

    def persistent_id(self, value: Any) -> Any:
        kind = type(value)
        if kind in (int, float, dict, list, tuple):
            return None
        if kind is str:
            self.strings.add(value)
            return sys.intern(value)  # pickle distinguishes equal strings from identical ones
        if kind is np.ndarray and value.dtype.kind == "U":
            self.strings.update(value.ravel().tolist())
        if kind in (set, frozenset):
            return kind, sorted(_hash_pickle(item, self.strings) for item in value)
        if kind is CodeType:  # hash a code object without its file name and line numbers
            names = value.co_names, value.co_varnames, value.co_freevars, value.co_argcount
            return value.co_code, value.co_consts, value.co_exceptiontable, repr(names)
        if kind is _CACHED_FUNCTION:
            if not is_library_module(value.__module__):
                value.cache_clear()
            return [value.__wrapped__]
        if kind is cached_property:
            return [value.func]
        if isinstance(value, FunctionType | ModuleType | type) or (
            kind.__name__ == "cython_function_or_method" and is_importable(value, value.__module__)
        ):
            if value in self.visited:
                return self.visited[value]
            self.visited[value] = len(self.visited)
            is_module = isinstance(value, ModuleType)
            return _get_contents(value, value.__name__ if is_module else value.__module__)
        return None

    def reducer_override(self, value: Any) -> Any:
        """Omit the attributes that a library's graph or matrix caches when it is used."""
        kind, state = type(value), getattr(value, "__dict__", {})
        cached = {key for key in state if isinstance(getattr(kind, key, None), cached_property)}
        # SciPy's sparse matrices compute these flags lazily.
        cached |= state.keys() & {"_has_canonical_format", "_has_sorted_indices"}
        if not cached or not is_library_module(kind.__module__):
            return NotImplemented
        value = copy.copy(value)
        value.__dict__ = {key: item for key, item in state.items() if key not in cached}
        return value.__reduce_ex__(4)
