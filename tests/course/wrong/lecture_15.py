"""Plausible wrong answers, which the checkers must reject."""

from functools import partial

import numpy as np
from scipy import special, stats


def iterate_overlap(alpha, kappa, variance_power=1, margin_sign=1, iteration_count=100):
    z = np.linspace(-8, 8, 801)
    weights, q = stats.norm.pdf(z) * (z[1] - z[0]), 0.0
    for _ in range(iteration_count):
        u = (margin_sign * kappa - q**0.5 * z) / max(1 - q, 1e-6) ** 0.5
        hazard = np.exp(stats.norm.logpdf(u) - special.log_ndtr(-u))
        q_hat = alpha / max(1 - q, 1e-6) ** variance_power * weights @ hazard**2
        q = weights @ np.tanh(q_hat**0.5 * z) ** 2
    return q


def iterate_messages(G, row_onsager=1, weight_onsager=1, output=np.tanh):
    h, g = np.zeros(G.shape[1]), np.zeros(len(G))
    for _ in range(200):
        a = np.tanh(h)
        V = max(np.sum(1 - a**2), 1)
        omega = G @ a - row_onsager * V * g
        left, centre, right = (special.log_ndtr((omega + d) / V**0.5) for d in (-1, 0, 1))
        new_g, A = (right - left) / 2, -np.sum(right - 2 * centre + left)
        h, g = (h + G.T @ new_g + weight_onsager * A * a) / 2, (g + new_g) / 2
    return output(h)


WRONG = {
    "15.2": [
        partial(iterate_overlap, variance_power=0),
        partial(iterate_overlap, margin_sign=0),
        partial(iterate_overlap, iteration_count=1),
    ],
    "15.3": [
        partial(iterate_messages, row_onsager=0),
        partial(iterate_messages, weight_onsager=0),
        partial(iterate_messages, output=np.asarray),
    ],
}
