"""Plausible wrong answers, which the checkers must reject."""

import numpy as np


def compute_flipped_sums(G, x, change):
    return (G @ x)[:, None] - change


def list_saddles_to_root(tree, peak):
    return [tree.saddles[peak], *list_saddles_to_root(tree, tree.parents[peak])] if peak else []


WRONG = {
    "2.2": [
        lambda G, x, b: np.sum(np.abs(compute_flipped_sums(G, x, 2 * G * x)).max(axis=0) < b),
        lambda G, x, b: np.sum(compute_flipped_sums(G, x, 2 * G * x).max(axis=0) <= b),
        lambda G, x, b: np.sum(np.abs(compute_flipped_sums(G, x, 2 * G)).max(axis=0) <= b),
        lambda G, x, b: np.sum(np.abs(compute_flipped_sums(G, x, G * x)).max(axis=0) <= b),
        lambda G, x, b: np.sum(
            np.abs(compute_flipped_sums(G, x, 2 * np.sign(G) * x)).max(axis=0) <= b
        ),
    ],
    "2.3": [
        lambda tree, first, second: tree.saddles[max(first, second)],
        lambda tree, *peaks: min(tree.saddles[peak] for peak in peaks if peak),
        lambda tree, *peaks: min(s for peak in peaks for s in list_saddles_to_root(tree, peak)),
        lambda tree, *peaks: max(s for peak in peaks for s in list_saddles_to_root(tree, peak)),
    ],
}
