"""`pcteach.reference.reinforcement` with the signature of `pcteach.kernels.reinforcement`."""

import math

import numpy as np

from pcteach._utils.constraints import Constraints
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Floats, Ints
from pcteach.adapters._arguments import normalize_rows
from pcteach.reference import reinforcement
from pcteach.reference.rows import room


def reinforced_bp(
    constraints: Constraints, schedule: Floats, bias: Floats
) -> tuple[Ints, Floats, Ints, Floats]:
    """Iterate once for each ρ in `schedule`, or until the signs of the means are a solution.

    Return the best signs, the last means, and each iteration's violations and variance.
    """
    G, kappas = normalize_rows(constraints)
    violations, variances, min_violations = list[int](), [], math.inf
    for means in reinforcement.reinforced_bp(G, kappas, schedule, bias, constraints.symmetric):
        report_progress(len(violations))
        x = np.where(means >= 0, 1, -1)
        slack = room(constraints.compute_row_sums(x), constraints.row_bounds, constraints.symmetric)
        violations.append(int(np.count_nonzero(slack < 0)))
        variances.append(np.sum(1 - means**2))
        if violations[-1] < min_violations:
            best_x, min_violations = x, violations[-1]
        if min_violations == 0:
            break
    return best_x, means, np.array(violations, np.int64), np.array(variances)
