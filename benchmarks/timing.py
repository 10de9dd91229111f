"""The record, timer and seeds that the benchmarks share."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Measurement(NamedTuple):
    """One row of a table: pcteach's time on a workload, and an alternative's time on it."""

    workload: str
    seconds: float
    alternative: str = ""
    alternative_seconds: float | None = None
    note: str = ""
    is_lower_bound: bool = False  # the alternative timed out, so the ratio is a lower bound


def time_call(call: Callable[[], Any]) -> tuple[float, Any]:
    """Return the wall-clock seconds and the result of one call."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def format_duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


FRESH_SEEDS = range(9000, 9020)  # These seeds are held out from parameter tuning.
