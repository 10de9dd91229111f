"""Record the files and modules that a task uses, in the process that runs it."""

import importlib
import os
import sys
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import source_from_cache
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from pcteach.experiments.fingerprint import compute_digest, is_importable
from pcteach.experiments.inputs import InputHasher, Inputs, get_relative_path, merge_inputs
from pcteach.experiments.libraries import is_library_module
from pcteach.experiments.table import Row

_FILE_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect", "tempfile.mkdtemp"}
# The other tool IDs are reserved for debuggers, coverage and profilers.
_FREE_MONITORING_IDS = (4, 3)
_lock = threading.Lock()
_thread_state = threading.local()
# An event counts for every running task, because a task may start threads of its own.
_active_traces: set[Trace] = set()


@dataclass
class _ProcessState:
    """The state that the tasks of one sweep share within a process."""

    hasher: InputHasher
    code_digests: Inputs = field(default_factory=dict)
    has_cleared_caches: bool = False


@dataclass(eq=False)
class Trace:
    """The inputs of one task and the absolute paths that it wrote."""

    process_state: Any = None  # a _ProcessState, which is not sent back to the caller
    inputs: Inputs = field(default_factory=dict)
    written_paths: set[str] = field(default_factory=set)
    created_paths: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Tracer:
    """Runs the tasks of one call of `sweep`, and records their inputs. It can be pickled.

    `imported_names` are the objects that a worker process imports itself. Its copies may differ
    from the caller's, for example after the caller has reloaded a module. It is None on threads.
    """

    sweep_path: Path
    imported_names: tuple[str, ...] | None
    call_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def run_task(self, task: Callable[[], Row], function: Any) -> tuple[Row, Trace]:
        """Run `task`, which calls `function`, and return its row and its trace."""
        with _lock:
            _install_hooks()
            trace = Trace(state := _get_process_state(self))
            if self.imported_names is not None and not state.has_cleared_caches:
                compute_digest(function)  # clears the function's caches in this process
                state.has_cleared_caches = True
        for name in self.imported_names or ():
            _record_code(trace, name)
        _active_traces.add(trace)
        try:
            row = task()
        finally:
            _active_traces.remove(trace)
        return row, Trace(None, trace.inputs.copy(), trace.written_paths.copy())


@lru_cache(maxsize=16)
def _get_process_state(tracer: Tracer) -> _ProcessState:
    return _ProcessState(InputHasher(tracer.sweep_path))


def find_imported_names(function: Any) -> tuple[str, ...]:
    """Return the user's modules, functions and classes that pickle sends by name in `function`."""
    names = set()

    class NameCollector(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, ModuleType):
                module, name = value.__name__, value.__name__
            elif callable(value) and isinstance(getattr(value, "__qualname__", None), str):
                module, name = value.__module__, f"{value.__module__}:{value.__qualname__}"
            else:
                return super().reducer_override(value)
            if _is_user_module(module) and is_importable(value, module):
                names.add(name)
            return super().reducer_override(value)

    try:
        NameCollector(SimpleNamespace(write=len)).dump(function)
    except Exception:  # the function then has no fingerprint, or the executor reports the error
        return ()
    return tuple(sorted(names))


def _is_user_module(name: str) -> bool:
    return name in sys.modules and name != "__main__" and not is_library_module(name)


@cache
def _install_hooks() -> None:
    """Install the hooks once per process. They do nothing while no task is being traced."""
    sys.addaudithook(_handle_audit_event)
    # import_module raises no audit event for a module that is already loaded.
    monitoring = sys.monitoring
    tool_id = next((i for i in _FREE_MONITORING_IDS if not monitoring.get_tool(i)), None)
    if tool_id is None:
        raise RuntimeError(
            f"path= requires a free sys.monitoring ID, but {_FREE_MONITORING_IDS} are all in use"
        )
    monitoring.use_tool_id(tool_id, "pcteach")
    event = monitoring.events.PY_RETURN
    monitoring.register_callback(tool_id, event, _handle_import)
    monitoring.set_local_events(tool_id, importlib.import_module.__code__, event)


def _handle_import(code: CodeType, offset: int, module: ModuleType) -> None:
    if _is_user_module(name := getattr(module, "__name__", "")):
        _update_active_traces(_record_code, name)


def _handle_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "pickle.find_class" and _active_traces and _is_user_module(arguments[0]):
        _update_active_traces(_record_code, ":".join(arguments))
    if event not in _FILE_EVENTS or not _active_traces:
        return
    path = "." if arguments[0] is None else arguments[0]
    # Ignore file descriptors and empty paths.
    if not isinstance(path, str | bytes | os.PathLike) or not path:
        return
    path = os.path.abspath(os.fsdecode(path))
    caller = sys._getframe().f_back
    if caller and caller.f_code.co_filename.startswith("<frozen importlib"):
        # Of the import system's accesses, keep only the source file, also if its bytecode is read.
        if event == "open" and path.endswith(".pyc") and "__pycache__" in path:
            path = source_from_cache(path)
        if not path.endswith(".py"):
            return
    flags = os.O_EXCL if event == "tempfile.mkdtemp" else os.O_RDONLY
    _update_active_traces(_record_file, path, arguments[2] if event == "open" else flags)


def _update_active_traces(record: Callable[..., None], *arguments: Any) -> None:
    # Prevent recursion: hashing a file raises another `open` event.
    if getattr(_thread_state, "is_recording", False):
        return
    _thread_state.is_recording = True
    try:
        for trace in _active_traces.copy():
            record(trace, *arguments)
    finally:
        _thread_state.is_recording = False


def _record_code(trace: Trace, name: str) -> None:
    """Record the digest that object `name` had before any task of this sweep used it."""
    hasher, digests = trace.process_state.hasher, trace.process_state.code_digests
    key = f"code:{name}"
    if key not in digests:  # no lock: hashing may import, which waits for other threads' imports
        digests.setdefault(key, hasher.hash_input(key))
    trace.inputs[key] = digests[key]


def _record_file(trace: Trace, path: str, flags: int) -> None:
    """Record a file opened with the `os.open` flags `flags`, unless a running task created it."""
    hasher = trace.process_state.hasher
    if hasher.is_excluded(path):
        return
    if flags & (os.O_WRONLY | os.O_RDWR):
        trace.written_paths.add(path)
    if flags & (os.O_TRUNC | os.O_EXCL):
        trace.created_paths.add(path)
    paths = {path, os.path.dirname(path)}
    is_scratch = any(paths & active.created_paths for active in _active_traces.copy())
    if not flags & os.O_WRONLY and not is_scratch:
        key = f"read:{get_relative_path(path)}"
        merge_inputs(trace.inputs, {key: hasher.hash_input(key)})
