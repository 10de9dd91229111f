"""Run one function over parameters and seeds, on any executor."""

__lazy_modules__ = ["tqdm"]  # tqdm is slow to import

import hashlib
import itertools
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
from tqdm import tqdm  # tqdm.auto's widget does not work in a saved notebook

from pcteach._utils.cancellation import open_thread_pool
from pcteach._utils.validation import check_flag, check_integer
from pcteach.experiments import storage
from pcteach.experiments.fingerprint import compute_fingerprint
from pcteach.experiments.resume import Checkpoint, TaskRunner, Tasks, format_task_key
from pcteach.experiments.table import Row, Table
from pcteach.experiments.tracing import Trace, Tracer, find_imported_names
from pcteach.experiments.workers import run_jobs, share_function

Task = Callable[..., Mapping[str, Any]]
MAX_TASKS = 10**7


def grid(**axes: Any) -> list[Row]:
    """Return every combination of the parameter values (their Cartesian product).

    Parameters
    ----------
    **axes : scalar or iterable
        The values of each parameter: numbers, booleans or strings. A single value needs no list.

    Returns
    -------
    list of dict
        One point per combination. The last parameter varies fastest.

    Examples
    --------
    >>> grid(n=100, k=[10, 20])
    [{'n': 100, 'k': 10}, {'n': 100, 'k': 20}]
    """
    value_lists = [[axis] if np.isscalar(axis) else axis for axis in axes.values()]
    return [
        _convert_to_row(dict(zip(axes, values, strict=True)))
        for values in itertools.product(*value_lists)
    ]


def _convert_to_row(values: Any) -> Row:
    """Convert `values` to a dict of built-in scalars, which a CSV file can store exactly."""
    if not isinstance(values, Mapping):
        raise TypeError(f"points and results must be dicts, got {type(values).__name__}")
    row = {
        str(name): value.item() if isinstance(value, np.generic) else value
        for name, value in values.items()
    }
    for name, value in row.items():
        if not isinstance(value, bool | int | float | str):
            raise TypeError(f"{name} must be a single number, bool or string, got {value!r}")
    return row


def run_task(function: Task, point: Row, repeat: int, seed: int) -> Row:
    """Compute one row. Its random stream depends only on `seed`, `point` and `repeat`."""
    digest = hashlib.sha256(format_task_key(point, repeat).encode()).digest()
    stream = np.random.SeedSequence(seed, spawn_key=(int.from_bytes(digest),))
    try:
        result = _convert_to_row(function(rng=np.random.default_rng(stream), **point))
    except Exception as error:
        error.add_note(f"in the sweep's task at {point}, repeat {repeat}")
        raise
    if duplicate_names := result.keys() & {*point, "repeat"}:
        raise ValueError(
            f"result keys must differ from 'repeat' and the parameter names, "
            f"got {sorted(duplicate_names)}"
        )
    return {**point, "repeat": repeat, **dict(sorted(result.items()))}


def _check_points(points: Sequence[Mapping[str, Any]]) -> list[Row]:
    rows = [_convert_to_row(point) for point in points]
    if not rows:
        raise ValueError("points must contain one or more dicts, got none; see grid()")
    if reserved_names := {"rng", "repeat"} & rows[0].keys():
        raise ValueError(f"points must not use the reserved names, got {sorted(reserved_names)}")
    keys = set()
    for row in rows:
        if row.keys() != rows[0].keys():
            raise ValueError(f"points must all have the keys {[*rows[0]]}, got {[*row]}")
        if (key := format_task_key(row, 0)) in keys:
            raise ValueError(f"points must be distinct, got {row} twice; use repeats= instead")
        keys.add(key)
    return [{name: row[name] for name in rows[0]} for row in rows]


def _run_traced_task(
    tracer: Tracer | None, point: Row, repeat: int, seed: int, function: Task
) -> tuple[Row, Trace]:
    task = partial(run_task, function, point, repeat, seed)
    return tracer.run_task(task, function) if tracer else (task(), Trace())


def _run_tasks(
    function: Any,
    seed: int,
    executor: Executor,
    progress: bool,
    tracer: Tracer | None,
    tasks: Tasks,
    **bar_options: Any,
) -> Generator[tuple[str, Row, Trace]]:
    """Yield each task's key, row and trace, in order of completion, with a progress bar."""
    jobs = ((key, partial(_run_traced_task, tracer, *task, seed)) for key, task in tasks.items())
    options: dict[str, Any] = {"total": len(tasks), "disable": not progress} | bar_options
    with tqdm(**options) as bar, closing(run_jobs(executor, jobs, function)) as results:
        for key, (row, trace) in results:
            yield key, row, trace
            bar.update()


def _compute_missing_rows(
    run: TaskRunner, tasks: Tasks, rows: dict[str, Row], append: Callable[[Row, Trace], None]
) -> None:
    """Run the `tasks` that have no entry in `rows`; pass each row to `append`, and add it."""
    missing = {key: task for key, task in tasks.items() if key not in rows}
    with closing(run(missing, total=len(tasks), initial=len(tasks) - len(missing))) as results:
        for key, row, trace in results:
            first_row = next(iter(rows.values()), row)
            if row.keys() != first_row.keys():
                raise ValueError(f"every row must have the columns {[*first_row]}, got {[*row]}")
            append(row, trace)
            rows[key] = row


def sweep(
    function: Task,
    points: Sequence[Mapping[str, Any]],
    *,
    repeats: int = 1,
    seed: int = 0,
    executor: Executor | None = None,
    path: str | PathLike[str] | None = None,
    trust: bool = False,
    progress: bool = True,
) -> Table:
    """Call ``function(rng=..., **point)`` `repeats` times for each point, and collect the rows.

    Every task has its own random stream, so the table is the same for any number of workers.

    Parameters
    ----------
    function : callable
        Returns a dict of numbers, booleans or strings, with the same keys for every task.
    points : sequence of dict
        The parameters of each point, for example from `grid`.
    repeats : int
        The number of tasks at each point.
    seed : int
        The seed from which each task's random stream is derived.
    executor : concurrent.futures.Executor, optional
        Runs the tasks, for example Dask's ``client.get_executor()``. None uses one thread per
        core, which suffices because the kernels release the GIL.
    path : str or path-like, optional
        A CSV file to which each row is appended. A later call resumes from it, and may add points
        or repeats. That call first recomputes a sample of the stored rows, or all of them if the
        function or a file or module that it uses has changed, and raises ValueError if one differs.
    trust : bool
        Accept the stored rows without recomputing any.
    progress : bool
        Show a progress bar.

    Returns
    -------
    Table
        One row per task, ordered by point and then by repeat.

    See Also
    --------
    grid : Build the points.
    load : Read the file of a sweep.

    Examples
    --------
    >>> def roll_die(rng, faces):
    ...     return {"value": rng.integers(faces)}
    >>> sweep(roll_die, grid(faces=[6, 20]), repeats=3, progress=False)
    Table(6 rows: faces, repeat, value)
    """
    checked_points = _check_points(points)
    repeats = check_integer("repeats", repeats, 1, MAX_TASKS // len(checked_points))
    seed = check_integer("seed", seed, 0, 2**128)
    settings: dict[str, Any] = {"seed": seed, "repeats": repeats, "points": checked_points}
    trust = check_flag("trust", trust)
    tasks = {
        format_task_key(p, repeat): (p, repeat) for p in checked_points for repeat in range(repeats)
    }

    with ExitStack() as stack:
        pool = executor or stack.enter_context(open_thread_pool())
        run = partial(_run_tasks, share_function(pool, function), seed, pool, progress)
        if path is None:
            rows: dict[str, Row] = {}
            _compute_missing_rows(partial(run, None), tasks, rows, lambda row, trace: None)
        else:
            file = storage.resolve_path(path)
            stack.enter_context(storage.lock_file(file))
            strings: set[str] = set()
            settings = {"function": compute_fingerprint(function, strings)} | settings
            checkpoint = Checkpoint(file, settings, strings)
            names = None if isinstance(pool, ThreadPoolExecutor) else find_imported_names(function)
            run = partial(run, Tracer(file, names))
            if trust:
                checkpoint.trust_rows()
            else:
                checkpoint.verify_rows(run)
            rows = checkpoint.rows
            with checkpoint.open_for_append(tasks) as append:
                _compute_missing_rows(run, tasks, rows, append)
    return Table([rows[key] for key in tasks], settings)
