"""Validation of a solver's schedule."""

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.types import Floats

MAX_STEPS = 10**7  # the maximum number of iterations or sweeps; the result stores an entry for each


def check_schedule(name: str, values: ArrayLike, max_value: float) -> Floats:
    """Return `values` as a vector of floats from 0 to `max_value`."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must contain numbers, got dtype {array.dtype}")
    if array.ndim != 1 or not 1 <= array.size <= MAX_STEPS:
        raise ValueError(
            f"{name} must be a list of 1 to {MAX_STEPS:,} numbers, got shape {array.shape}"
        )
    is_invalid = ~((array >= 0) & (array <= max_value))
    if is_invalid.any():
        raise ValueError(f"{name} must be between 0 and {max_value}, got {array[is_invalid][0]}")
    return np.ascontiguousarray(array, dtype=float)
