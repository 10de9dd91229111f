"""Print the tables of docs/benchmarks.md, and the survey: `python benchmarks/run.py [AREA ...]`.

The kernels run at AVX2, as on a student's laptop, unless PCTEACH_LEVEL names another level. The
alternatives use whatever the CPU has.
"""

import os
import subprocess
import sys
import threading
from importlib import import_module

from threadpoolctl import threadpool_limits
from timing import Measurement, format_duration
from tqdm import tqdm

AREAS = [
    "finder", "dimacs", "chain", "propagation", "construction", "landscape", "solvers", "cavity",
    "sweeps", "levels", "survey",
]  # fmt: skip


def format_cells(measurement: Measurement) -> list[str]:
    alternative_time = ratio = ""
    if measurement.alternative_seconds is not None:
        speedup, prefix = (
            measurement.alternative_seconds / measurement.seconds,
            "> " * measurement.is_lower_bound,
        )
        alternative_time = prefix + format_duration(measurement.alternative_seconds)
        ratio = prefix + (f"{speedup:,.0f}" if speedup >= 10 else f"{speedup:.2f}")
    return [
        measurement.workload,
        format_duration(measurement.seconds),
        measurement.alternative,
        alternative_time,
        ratio,
        measurement.note,
    ]


def format_table(measurements: list[Measurement]) -> str:
    """Return a Markdown table, without its empty columns."""
    headers = ["Work", "Time", "Against", "Its time", "Ratio", "Notes"]
    columns = zip(headers, ["---"] * len(headers), *map(format_cells, measurements), strict=True)
    rows = zip(*(column for column in columns if any(column[2:])), strict=True)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def detect_laptop_level() -> str:
    """Query a subprocess, because importing the kernels fixes the level in this one."""
    program = "from pcteach.kernels import LEVELS; print(*LEVELS)"
    levels = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    return "avx2" if "avx2" in levels else "baseline"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(AREAS):
        sys.exit(f"AREA must be one of {', '.join(AREAS)}, got {sorted(unknown)}")
    os.environ["PCTEACH_LEVEL"] = level = os.environ.get("PCTEACH_LEVEL") or detect_laptop_level()
    print(f"Instruction level: {level}")
    tqdm.set_lock(threading.RLock())  # the default lock starts a process, which disturbs timings
    for area in sys.argv[1:] or AREAS:
        module = import_module(area)
        with threadpool_limits(1):  # after the import, which may load another BLAS
            measurements = list(tqdm(module.run_benchmarks(), area, leave=False, disable=None))
        print(f"\n## {area}\n\n{format_table(measurements)}", flush=True)
