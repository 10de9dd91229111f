"""Submit a sweep's jobs to an executor."""

import pickle
import threading
import uuid
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle

# Enough jobs to saturate a cluster, without a future in memory for every task.
_MAX_PENDING_JOBS = 2048


class _SerializedFunction:
    """A pickled function that the worker unpickles on its first call.

    A failure to unpickle is then an exception of the task. If Dask itself fails to unpickle a
    task, its future never completes.
    """

    def __init__(self, payload: bytes) -> None:
        self.payload = payload

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.payload,)

    def __sizeof__(self) -> int:
        return len(self.payload)

    @cached_property
    def function(self) -> Any:
        try:
            return pickle.loads(self.payload)
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                f"function uses the module {error.name!r}, which a Dask worker cannot import. A "
                "%%cython cell is such a module: it exists only in the notebook's process. Install "
                "the module on the workers, or omit executor= to run on threads"
            ) from error

    def __call__(self, **arguments: Any) -> Any:
        return self.function(**arguments)


def share_function(executor: Executor, function: Callable[..., Any]) -> Any:
    """Return what to submit for `function`: on Dask a future, so that its data is sent once."""
    client = getattr(executor, "_client", executor)  # Dask's executor has no public accessor
    if not hasattr(client, "scatter"):
        return function
    # Unlike scattered data, the result of a task is recomputed if its worker dies.
    options = getattr(executor, "_kwargs", {}) | {"pure": False}
    return client.submit(_SerializedFunction, cloudpickle.dumps(function), **options)


def _run_job[T](batch_id: str, key: str, job: Callable[[Any], T], function: Any) -> tuple[str, T]:
    """Run `job`. `batch_id` makes the call unique, because Dask reuses results of equal calls."""
    return key, job(function)


def run_jobs[T](
    executor: Executor, jobs: Iterable[tuple[str, Callable[[Any], T]]], function: Any
) -> Generator[tuple[str, T]]:
    """Yield each job's key and ``job(function)``, in order of completion.

    Closing the generator cancels the jobs that have not started.
    """
    unsubmitted, batch_id = iter(jobs), uuid.uuid4().hex
    pending: dict[Future[Any], None] = {}  # an ordered set of futures, in submission order
    completed: SimpleQueue[Future[Any]] = SimpleQueue()
    try:
        while True:
            can_submit = len(pending) < _MAX_PENDING_JOBS and completed.empty()
            if can_submit and (job := next(unsubmitted, None)):
                key, call = job
                future = executor.submit(_run_job, batch_id, key, call, function)
                pending[future] = None
                future.add_done_callback(completed.put)
            elif not pending:
                return
            else:
                try:
                    # A wait without a timeout ignores Ctrl-C on Windows.
                    future = completed.get(timeout=0.1)
                except Empty:
                    continue
                del pending[future]
                yield future.result()
    finally:
        # On Dask each cancellation is a round trip to the scheduler: do not wait for them all.
        canceller = threading.Thread(target=_cancel_futures, args=(pending,), daemon=True)
        canceller.start()
        canceller.join(0.3)


def _cancel_futures(futures: Iterable[Future[Any]]) -> None:
    for future in futures:
        future.cancel()
