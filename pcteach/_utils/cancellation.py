"""Cooperative cancellation of a kernel, when its thread pool is closed or its timeout expires.

Ctrl-C alone is not enough, because Python delivers signals to the main thread only.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, wraps

from loky import cpu_count

_MIN_THREADED_SIZE = 2**19  # the number of array entries that NumPy sorts in about 50 ms
_thread_state = threading.local()


@cache
def get_cpu_count() -> int:
    """Return the number of usable cores, given the CPU affinity and a container's quota."""
    return int(cpu_count())


def _get_cancel_conditions() -> tuple[Callable[[], bool], ...]:
    return getattr(_thread_state, "conditions", ())


def raise_if_cancelled() -> None:
    """Raise CancelledError if this thread's call was cancelled. Kernels poll it every 10 ms."""
    if any(condition() for condition in _get_cancel_conditions()):
        raise CancelledError


@contextmanager
def open_thread_pool(worker_count: int | None = None) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool, by default of one thread per core, whose kernels are cancelled on exit."""
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(
        worker_count or get_cpu_count(),
        initializer=setattr,
        initargs=(_thread_state, "conditions", (*_get_cancel_conditions(), cancelled.is_set)),
    )
    try:
        yield pool
    finally:
        cancelled.set()
        pool.shutdown(wait=False, cancel_futures=True)


def interruptible[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Make a pure `function` of a large array interruptible by Ctrl-C.

    Python handles signals only between NumPy's calls, and one sort can take seconds. So `function`
    runs in another thread, whose result is discarded after an interrupt.
    """

    @wraps(function)
    def run_interruptibly(*arguments: P.args, **options: P.kwargs) -> T:
        sizes = (getattr(argument, "size", None) for argument in arguments)
        if not any(isinstance(size, int) and size >= _MIN_THREADED_SIZE for size in sizes):
            return function(*arguments, **options)
        with open_thread_pool(1) as pool:
            future = pool.submit(function, *arguments, **options)
            while not wait([future], timeout=0.02).done:
                raise_if_cancelled()
            return future.result()

    return run_interruptibly


@contextmanager
def cancel_after(seconds: float) -> Iterator[None]:
    """Exit the block without an exception at the first `raise_if_cancelled` after `seconds`."""
    outer, deadline = _get_cancel_conditions(), time.perf_counter() + seconds
    _thread_state.conditions = (*outer, lambda: time.perf_counter() >= deadline)
    try:
        yield
    except CancelledError:
        if any(condition() for condition in outer):
            raise
    finally:
        _thread_state.conditions = outer
