"""`pcteach.reference.propagation` behind the signature that its kernel documents."""

import math

import numpy as np

from pcteach._utils.bitsets import unpack_bits
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Bits, Floats
from pcteach.reference import propagation


def propagate(
    bits: Bits, start: Floats, k: float, beta: float, p: float, sequential: bool,
    damping: float, max_stalled: int, tolerance: float, max_iterations: int, keep_history: bool,
) -> tuple[Floats, float, int, bool]:  # fmt: skip
    """Iterate until convergence. Return the log-odds, free energy, iterations and `converged`."""
    adjacent, h = unpack_bits(bits, len(bits)), np.repeat(start[:, None], len(bits), axis=1)
    history, iterations, converged = [start], 0, False
    min_residual, stalled_count, active_damping = math.inf, 0, 0.0 if max_stalled else damping
    while iterations < max_iterations and not converged:
        if max_stalled and stalled_count == max_stalled:
            active_damping, min_residual = damping - active_damping, math.inf
        states = propagation.propagate(adjacent, k, beta, h, p, active_damping, not sequential)
        log_odds = next(states).diagonal().copy()
        residual = (abs(log_odds - history[-1]) / (1 + abs(log_odds))).max() / (1 - active_damping)
        stalled_count = 0 if residual < min_residual else stalled_count + 1
        min_residual = min(min_residual, residual)
        history = [*history, log_odds] if keep_history else [log_odds]
        iterations, converged = iterations + 1, bool(residual <= tolerance)
        report_progress(iterations)
    free_energy = propagation.free_energy(adjacent, k, beta, h, p)
    return np.array(history), free_energy, iterations, converged
