"""Each kernel on the input of `pcteach compare`, at every instruction level that this CPU runs.

The ratio is the time of the second best level over that of the best. On a CPU with AVX-512 it
should stay under 2, because a laptop has AVX2 or NEON.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from timing import Measurement, format_duration, time_call

from pcteach import kernels
from pcteach.compare import CASES, compare

ROUNDS = 3  # the levels are interleaved, so that a temporary load affects all of them


def measure_level(level: str) -> dict[str, float]:
    """Time each kernel in a subprocess, because the level is fixed at import."""
    environment = os.environ | {"PCTEACH_LEVEL": level, "OPENBLAS_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output([sys.executable, __file__], env=environment))


def run_benchmarks() -> Iterator[Measurement]:
    levels = kernels.LEVELS[::-1]
    rounds = [{level: measure_level(level) for level in levels} for _ in range(ROUNDS)]
    for result in compare().results:
        assert result.agree
        seconds = {level: min(times[level][result.kernel] for times in rounds) for level in levels}
        notes = [f"{level} {format_duration(seconds[level])}" for level in levels[2:]]
        notes += [f"{result.reference / seconds[levels[0]]:,.0f} times its reference"]
        second_level = levels[1] if len(levels) > 1 else ""
        workload = f"`{result.kernel}`, {levels[0]}"
        yield Measurement(
            workload, seconds[levels[0]], second_level, seconds.get(second_level), "; ".join(notes)
        )


if __name__ == "__main__":
    calls = {
        kernel: partial(case.create_call(), backend="cython") for kernel, case in CASES.items()
    }
    print(
        json.dumps(
            {name: min(time_call(call)[0] for _ in range(7)) for name, call in calls.items()}
        )
    )
