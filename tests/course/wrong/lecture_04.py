"""Plausible wrong answers, which the checkers must reject."""

import numpy as np

from pcteach.reference import majority, tree


def compute_row_sums(G, x, flips, toggles=True):
    points = [x]
    for j in flips:
        points.append(points[-1].copy())
        points[-1][j] = -points[-2][j] if toggles else -x[j]
    return np.array(points) @ G.T


def run_majority(G, v, rounds):
    return list(majority.multiscale_majority(G, v, rounds))[-1][0]


def join_outputs_directly(G, v, rounds):
    """Join consecutive outputs by straight paths, without recomputing the later blocks."""
    outputs = [run_majority(G, tree.interpolate(v, -v, k), rounds) for k in range(len(v) + 1)]
    return np.nonzero(np.diff(outputs, axis=0))[1]


def flip_parent_first(G, v, rounds):
    """Flip each coordinate of block 0 before the later blocks are updated, instead of after."""
    points = [
        run_majority(G, v, rounds),
        *tree.bridge(tree.round_functions(G, rounds), v[:0], v, -v),
    ]
    flips = np.nonzero(np.diff(points, axis=0))[1]
    return np.concatenate(
        [np.roll(p, 1) for p in np.split(flips, np.flatnonzero(flips < len(v)) + 1)]
    )


def break_ties_with_initial_sign(G, v, rounds):
    """Use v[0] as sgn(0) throughout, although the path flips coordinate 0."""

    def make_round(n_i, m_i):
        return lambda T: majority.vote(G[:, len(T) :][:, :n_i], G[:, : len(T)] @ T, m_i, tie=v[0])

    points = [
        run_majority(G, v, rounds),
        *tree.bridge([make_round(n_i, m_i) for n_i, m_i in rounds], v[:0], v, -v),
    ]
    return np.nonzero(np.diff(points, axis=0))[1]


WRONG = {
    "4.2": [
        lambda a, b, k: np.append(b[:k], a[k:]),
        lambda a, b, k: np.where(np.cumsum(a != b) < k, b, a),
        lambda a, b, k: tree.interpolate(a[::-1], b[::-1], k)[::-1],
        lambda a, b, k: tree.interpolate(b, a, k),
    ],
    "4.3": [
        lambda G, x, flips: compute_row_sums(G, x, flips).max(),
        lambda G, x, flips: abs(compute_row_sums(G, x, flips[:-1])).max(),
        lambda G, x, flips: abs(compute_row_sums(G, x, flips)[min(len(flips), 1) :]).max(),
        lambda G, x, flips: abs(compute_row_sums(G, x, flips)[[0, -1]]).max(),
        lambda G, x, flips: abs(compute_row_sums(G, x, flips, toggles=False)).max(),
    ],
    "4.4": [join_outputs_directly, flip_parent_first, break_ties_with_initial_sign],
}
