"""Resume a sweep: verify that the rows in its file are current, and append new ones."""

import json
import math
import os
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pcteach.experiments import storage
from pcteach.experiments.inputs import InputHasher, Inputs, get_relative_path, merge_inputs
from pcteach.experiments.table import Row, Table
from pcteach.experiments.tracing import Trace

Tasks = Mapping[str, tuple[Row, int]]
# A TaskRunner forwards its keyword arguments to tqdm.
TaskRunner = Callable[..., Generator[tuple[str, Row, Trace]]]
_SAMPLE_RATIO = 20  # if no input has changed, recompute at most 1 row in 20
_MAX_REWRITE_FRACTION = 0.1  # the maximum fraction of the run time for rewriting the header
_JSON_ENCODER = json.JSONEncoder(sort_keys=True)
_TRUST_HINT = " If you know that its rows are still valid, pass trust=True."


def format_task_key(point: Row, repeat: int) -> str:
    """Return the unique name of a task, from which its random stream is derived."""
    return _JSON_ENCODER.encode([point, repeat])


class Checkpoint:
    """The file of a sweep: its rows by task key, its settings and the digests of its inputs.

    `settings` are those of the current call, and `strings` are the strings in its function.
    """

    def __init__(self, path: Path, settings: dict[str, Any], strings: set[str]) -> None:
        self.path, self.settings, self.hasher = path, settings, InputHasher(path)
        self.rows: dict[str, Row] = {}
        self.tasks: dict[str, tuple[Row, int]] = {}
        # `inputs` is None if the file's header lists no input digests.
        self.inputs: Inputs | None = {}
        self.written_paths: set[str] = set()
        self.stored_settings: dict[str, Any] = {}
        if path.exists() and path.stat().st_size:
            self._read_rows()
        # The named paths are hashed before any task runs, so that a later edit is detected.
        stored_values = (value for point, _ in self.tasks.values() for value in point.values())
        new_values = (value for point in settings["points"] for value in point.values())
        self.named_by_stored = self.hasher.hash_named_paths(stored_values, strings)
        self.named_inputs = self.hasher.hash_named_paths(new_values, ()) | self.named_by_stored

    def _read_rows(self) -> None:
        table, _ = storage.read_table(self.path)
        if not table.rows:
            return
        stored, current = table.settings, self.settings
        names = current["points"][0].keys()
        if stored.get("seed") != current["seed"]:
            raise self._create_error(
                f"a different seed: seed must be {stored.get('seed')} to resume, "
                f"got {current['seed']}"
            )
        if stored["points"][0].keys() != names:
            raise self._create_error(
                f"different parameters: points must have the keys {list(stored['points'][0])} "
                f"to resume, got {list(names)}"
            )

        inputs = stored.get("inputs")
        self.stored_settings, self.inputs = stored, inputs if isinstance(inputs, dict) else None
        points = {
            format_task_key(point, 0): point for point in stored["points"] + current["points"]
        }
        repeats = max(stored["repeats"], current["repeats"])
        self.settings = current | {"repeats": repeats, "points": list(points.values())}
        for row in table.rows:
            task = {name: row[name] for name in names}, int(row["repeat"])
            key = format_task_key(*task)
            results = {name: row[name] for name in sorted(row.keys() - names - {"repeat"})}
            self.tasks[key], self.rows[key] = task, task[0] | {"repeat": task[1]} | results

    def trust_rows(self) -> None:
        """Accept the stored rows as valid for the inputs as they are now."""
        if self.inputs is not None:
            self.inputs = {key: self.hasher.hash_input(key) for key in self.inputs}

    def verify_rows(self, run: TaskRunner) -> None:
        """Recompute a sample of the rows, or all if anything has changed; raise if one differs."""
        if not self.rows:
            return
        stored_inputs, fingerprint = self.inputs or {}, self.settings["function"]
        changed_keys = [key for key in self.named_by_stored if key not in stored_inputs]
        for key, digest in stored_inputs.items():
            if digest is None or digest != self.hasher.hash_input(key):
                changed_keys.append(key)

        inputs: Inputs = {}
        is_same_function = fingerprint and fingerprint == self.stored_settings.get("function")
        if is_same_function and self.inputs is not None and not changed_keys:
            # The sample detects what no digest covers, such as an environment variable.
            keys = [key for key, (_, repeat) in self.tasks.items() if repeat == 0] or [*self.tasks]
            step = math.ceil(len(keys) / math.ceil(len(self.tasks) / _SAMPLE_RATIO))
            sample = {key: self.tasks[key] for key in keys[::step]}
            self._compare_rows(run, sample, inputs, changed_keys, is_sample=True)
            changed_keys = [key for key in inputs if _is_data_file(key) and key not in self.inputs]
            if not changed_keys:
                return
        self._compare_rows(run, self.tasks, inputs, changed_keys, is_sample=False)
        for key in filter(_is_data_file, changed_keys):
            path = key.removeprefix("read:")
            if stored_inputs.get(key) and key not in inputs and os.path.exists(path):
                raise self._create_error(
                    f"a different {path}, which no task has read again; if your "
                    "code caches that file, restart Python and the workers",
                    _TRUST_HINT,
                )
        self.inputs = inputs

    def _compare_rows(
        self,
        run: TaskRunner,
        tasks: Tasks,
        inputs: Inputs,
        changed_keys: list[str],
        is_sample: bool,
    ) -> None:
        """Recompute `tasks`, add their inputs to `inputs`, and raise if a stored row differs."""
        label = "a few stored rows" if is_sample else "every stored row (trust=True skips this)"
        with closing(run(tasks, desc=f"Checking {label}", leave=False)) as results:
            for key, row, trace in results:
                merge_inputs(inputs, trace.inputs)
                self.written_paths |= trace.written_paths
                columns = _find_different_columns(self.rows[key], row)
                # Exclude nondeterministic columns, such as timings, which differ on every call.
                if columns and is_sample:
                    [(_, second_row, _)] = run({key: tasks[key]}, disable=True)
                    columns -= _find_different_columns(row, second_row)
                if columns:
                    column, (point, repeat) = min(columns), tasks[key]
                    names = list(dict.fromkeys(key.partition(":")[2] for key in changed_keys))
                    cause = f" or input ({', '.join(names[:10])})" if names else ""
                    raise self._create_error(
                        f"a different function{cause}: at {point}, repeat {repeat}, the file has "
                        f"{column} = {self.rows[key].get(column)!r}, and this call gives "
                        f"{row.get(column)!r}",
                        _TRUST_HINT,
                    )

    @contextmanager
    def open_for_append(self, tasks: Tasks) -> Iterator[Callable[[Row, Trace], None]]:
        """Yield a function that appends a row to the file; on exit, save it in task order.

        Line 1 must list every input of the rows below it, so a new input means a rewrite. While
        rewrites take too much of the time, line 1 marks the inputs as unknown instead.
        """
        start_time, rewrite_time, is_marked_unknown = time.perf_counter(), 0.0, False
        file: BinaryIO

        def append_row(row: Row, trace: Trace) -> None:
            nonlocal file, rewrite_time, is_marked_unknown
            self.written_paths |= trace.written_paths
            has_new_input = self.inputs is not None and merge_inputs(self.inputs, trace.inputs)
            now = time.perf_counter()
            is_over_budget = rewrite_time > _MAX_REWRITE_FRACTION * (now - start_time + 1)
            if self.rows and (is_over_budget if is_marked_unknown else not has_new_input):
                storage.append_row(row, file)
            else:
                file.close()
                self._save_rows([*self.rows.values(), row], is_over_budget)
                file = self.path.open("ab")
                rewrite_time += time.perf_counter() - now
                is_marked_unknown = is_over_budget

        self._save_rows(list(self.rows.values()))
        file = self.path.open("ab")  # keep the file open, so that Excel cannot lock it between rows
        try:
            yield append_row
        finally:
            file.close()
            self._rehash_outputs()
            self._save_rows([self.rows[key] for key in {**tasks, **self.tasks} if key in self.rows])

    def _rehash_outputs(self) -> None:
        """Update the digests of named paths that the tasks wrote to, such as a log file."""
        paths = {path for file in map(Path, self.written_paths) for path in (file, *file.parents)}
        for path in paths:
            if (key := f"named:{get_relative_path(str(path))}") in self.named_inputs:
                self.named_inputs[key] = self.hasher.hash_input(key)

    def _save_rows(self, rows: list[Row], omit_inputs: bool = False) -> None:
        settings = self.settings
        if self.inputs is not None and not omit_inputs:
            inputs = self.inputs | self.named_inputs
            settings = settings | {"inputs": dict(sorted(inputs.items()))}
        storage.save_table(Table(rows, settings), self.path)

    def _create_error(self, cause: str, hint: str = "") -> ValueError:
        return ValueError(
            f"{self.path} contains a sweep with {cause}. The file was not modified; to start a new "
            f"sweep, delete it or choose another path.{hint}"
        )


def _is_data_file(key: str) -> bool:
    """Return whether input `key` was read as data. A module is read only by its first import."""
    return key.startswith("read:") and not key.endswith(".py")


def _find_different_columns(a: Row, b: Row) -> set[str]:
    """Return the columns in which rows `a` and `b` differ. NaN counts as equal to NaN."""
    pairs = {name: (a.get(name), b.get(name)) for name in a.keys() | b.keys()}
    return {name for name, (x, y) in pairs.items() if x != y and (x == x or y == y)}
