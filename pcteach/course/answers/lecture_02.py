"""The landscape."""

import math

import numpy as np

from pcteach import perceptron
from pcteach.course import Exercise


def free_flips(G: np.ndarray, x: np.ndarray, b: float) -> int:
    flipped_sums = (G @ x)[:, None] - 2 * G * x  # column j is S after flipping x[j]
    return np.sum(np.abs(flipped_sums).max(axis=0) <= b)


def pass_height(tree: perceptron.MergeTree, first: int, second: int) -> float:
    level = math.inf
    while first != second:
        first, second = sorted((first, second))
        level, second = min(level, tree.saddles[second]), tree.parents[second]
    return level


def measure_asymmetric_clusters() -> dict[str, list[float]]:
    rng, isolated_fractions, diameters = np.random.default_rng(0), [], []
    for m in 7, 11, 15:
        problems = [
            perceptron.random_instance(21, m, kappa=0, symmetric=False, rng=rng) for _ in range(30)
        ]
        clusterings = [perceptron.clusters(problem) for problem in problems]
        sizes = np.concatenate([result.sizes for result in clusterings])
        isolated_fractions.append(float(np.sum(sizes == 1) / sizes.sum()))
        max_diameters = [result.diameters.max(initial=0) for result in clusterings]
        diameters.append(float(np.mean(max_diameters)))
    return {"isolated share": isolated_fractions, "largest diameter": diameters}


def _count_neighbours_by_enumeration(G: np.ndarray, x: np.ndarray, b: float) -> int:
    return perceptron.distance_counts(perceptron.Perceptron(G, kappa=b / math.sqrt(len(x))), x)[1]


def _create_planted_case(
    n: int, m: int, b: float, gaussian: bool = False
) -> tuple[np.ndarray, ...]:
    problem = perceptron.planted_instance(n, m, kappa=b / n**0.5, gaussian=gaussian, rng=[n, m])
    return problem.to_numpy(), np.asarray(problem.planted)


def _find_pass_height_by_cuts(tree: perceptron.MergeTree, first: int, second: int) -> float:
    ends = tree.summits[[first, second]]
    levels = np.unique(tree.saddles[1:])[::-1]
    cuts = ((level, tree.cut(level)[ends]) for level in levels)
    return next(level for level, (one, other) in cuts if one == other >= 0)


def _create_tree(gaussian: bool) -> perceptron.MergeTree:
    G = perceptron.random_instance(10, 8, gaussian=gaussian, rng=2).to_numpy()
    return perceptron.merge_tree(perceptron.corners(10), perceptron.heights(G))


def _count_balanced_by_distance(n: int) -> np.ndarray:
    problem = perceptron.Perceptron(np.ones((1, n)), kappa=0)
    return perceptron.distance_counts(problem, np.resize([1, -1], n))


EXERCISES = {
    "2.1": Exercise(
        hint="After $d$ flips, a row sum has changed by twice a sum of $d$ signs.",
        solution=r"""
            One flip changes a row sum from 0 to $\pm 2$, so no neighbour is a solution. After $d$
            flips the sum has changed by twice a sum of $d$ signs, which can vanish only if $d$ is
            even. So solutions lie only at even distances. A single row has $n/2$ terms of each
            sign, and we must flip one of each: there are $n^2/4$ solutions at distance 2.
        """,
        claims=lambda _: {
            "only at even distances": not _count_balanced_by_distance(10)[1::2].any(),
            "$n^2/4$ solutions": _count_balanced_by_distance(10)[2] == 25,
        },
    ),
    "2.2": Exercise(
        cases=[
            *[(*_create_planted_case(16, m, 4), 4) for m in (1, 2, 4, 6, 9, 30)],
            *[(*_create_planted_case(9, m, 3), 3) for m in (2, 9)],  # m = n tests the axis order
            *[(*_create_planted_case(12, m, 3.5, gaussian=True), 3.5) for m in (1, 3)],
            (np.ones((1, 4), int), np.array([1, 1, 1, -1]), 0),  # x is not a solution
            (*_create_planted_case(6, 3, 2), 6),  # every flip gives a solution
        ],
        truth=_count_neighbours_by_enumeration,
        hint="Flipping `j` turns `S` into `S - 2 * G[:, j] * x[j]`. Make these a matrix's columns.",
        solution="All the neighbours together cost $O(mn)$, as the row sums of one point do.",
        code=[free_flips],
    ),
    "2.3": Exercise(
        cases=[
            (tree, first, second)
            for tree in (_create_tree(gaussian=True), _create_tree(gaussian=False))
            for first in (0, 3, 7)
            for second in range(min(len(tree.tops), 12))
            if first != second
        ],
        truth=_find_pass_height_by_cuts,
        hint="Climb from both peaks, parent by parent, until the two climbs meet. Where is that?",
        solution="""
            The lower of the two peaks cannot be an ancestor of the other, so replace it by its
            parent, until the two are the same. The walk has to cross every saddle on the way, and
            the lowest decides. The two climbs may meet before they reach the tallest peak.
        """,
        code=[pass_height],
    ),
    "2.4": Exercise(
        hint="What are the row sums of $-x$? `perceptron.clusters` takes asymmetric problems too.",
        solution="""
            There is no web: with odd $n$ every row sum of a solution is positive, so every row sum
            of its antipode is negative. As in the symmetric model, the isolated share rises with
            $m$ and the largest diameter falls.
        """,
        code=[measure_asymmetric_clusters],
        claims=lambda results: {
            "the isolated share rises": min(np.diff(results["isolated share"])) > 0,
            "the largest diameter falls": max(np.diff(results["largest diameter"])) < 0,
        },
    ),
}
