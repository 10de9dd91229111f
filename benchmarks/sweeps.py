"""A sweep of clique recoveries on two threads against one."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from timing import Measurement, time_call

from pcteach.experiments import grid, sweep
from pcteach.studies.mismatch import run_recovery


def run_benchmarks() -> Iterator[Measurement]:
    points = grid(n=2000, k=34, beta=[0.3, 0.5, 0.7], max_sweeps=1e6)
    run_sweep = partial(sweep, run_recovery, points, repeats=60, seed=9000, progress=False)
    (serial_time, expected), (parallel_time, actual) = (
        time_call(partial(run_sweep, executor=ThreadPoolExecutor(n))) for n in (1, 2)
    )
    assert actual.rows == expected.rows
    yield Measurement(
        "180 recoveries at N = 2000, K = 34, two threads", parallel_time, "one thread", serial_time
    )
