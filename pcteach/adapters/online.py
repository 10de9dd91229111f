"""`pcteach.reference.online` with the signature of `pcteach.kernels.online`."""

import numpy as np

from pcteach._utils.constraints import Constraints
from pcteach._utils.types import Ints
from pcteach.reference import online


def online_signs(constraints: Constraints, lam: float) -> Ints:
    """Return the n weights that the online rule assigns."""
    signs = online.online_signs(constraints.to_numpy(), lam, constraints.symmetric)
    return np.fromiter(signs, np.int64)
