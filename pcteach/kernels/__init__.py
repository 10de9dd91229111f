"""The hot loops in Cython; `pcteach.reference` has the same functions in plain Python.

Each ``.pyx`` is compiled once per instruction level, into a directory named after the level. The
best level that this CPU runs is used, unless the environment variable ``PCTEACH_LEVEL`` names one.

Kernels do not validate their arguments, so use `pcteach.clique` and `pcteach.perceptron`.
"""

import os
from pathlib import Path

_DIRECTORY = Path(__file__).parent

try:
    from pcteach.kernels._cpu import get_supported_levels
except ModuleNotFoundError:
    raise ModuleNotFoundError(
        f"pcteach was imported from {_DIRECTORY.parents[1]}, which has no kernels compiled for this"
        " Python. If you have installed pcteach, this directory hides the installed package:"
        ' start Python in another one. To work here, run: python -m pip install -e ".[course]"'
    ) from None

LEVELS = tuple(level for level in get_supported_levels() if any((_DIRECTORY / level).glob("*")))
LEVEL = os.environ.get("PCTEACH_LEVEL") or LEVELS[-1]
if LEVEL not in LEVELS:
    raise ImportError(f"PCTEACH_LEVEL must be one of {LEVELS} on this machine, got {LEVEL!r}")

__path__.append(str(_DIRECTORY / LEVEL))
