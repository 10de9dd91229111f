"""Approximate message passing (AMP) for the perceptron, and its Bethe entropy.

Weight j has a field h_j and a mean a_j = tanh h_j. Row r sends the message g_r = ∂ ln P / ∂ω_r.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import entr

from pcteach._utils.types import Floats
from pcteach.reference.reinforcement import compute_row_messages

MIN_VARIANCE = 0.1  # keeps V positive when every mean is ±1


def iterate_amp(
    G: Floats, kappa: float | Floats, get_field: Callable[[Floats], Floats | float],
    damping: float = 0.5, symmetric: bool = True,
) -> Iterator[tuple[Floats, float]]:  # fmt: skip
    """Yield the fields and the Bethe entropy per weight at each iteration.

    ``get_field(h)`` gives the external field that is added to the rows' total message h.

    >>> states = iterate_amp(np.ones((1, 101)), 0, lambda h: 0, symmetric=False)
    >>> h, entropy = [next(states) for _ in range(50)][-1]
    >>> round(101 * entropy / math.log(2))  # half of the 2¹⁰¹ points are solutions
    100
    """
    (m, n), bound = G.shape, kappa * math.sqrt(G.shape[1])
    h, g = np.zeros(n), np.zeros(m)
    while True:
        fields = h + get_field(h)
        a = np.tanh(fields)
        V = max(np.sum(1 - a**2), MIN_VARIANCE)
        log_P, new_g, A = compute_row_messages(G @ a - V * g, V, bound, symmetric)
        weight_terms = entr((1 + a) / 2) + entr((1 - a) / 2)
        yield fields, float(weight_terms.sum() + np.sum(log_P + V * new_g**2 / 2)) / n
        g = damping * g + (1 - damping) * new_g
        h = damping * h + (1 - damping) * (G.T @ new_g + A * a)
