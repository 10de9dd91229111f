"""Exercises of lecture 4: tree interpolation."""

from typing import Any

import numpy as np

from pcteach import perceptron
from pcteach.course import Exercise
from pcteach.reference.majority import vote


def interpolation(a: np.ndarray, b: np.ndarray, k: int) -> np.ndarray:
    return np.where(np.cumsum(a != b) <= k, b, a)


def worst_sum(G: np.ndarray, x: np.ndarray, flips: list[int]) -> int:
    changes = np.ones((len(flips) + 1, len(x)), int)
    changes[np.arange(1, len(changes)), flips] = -1
    return np.abs(np.cumprod(changes, axis=0) * x @ G.T).max()


def tree_flips(G: np.ndarray, v: np.ndarray, rounds: list[tuple[int, int]]) -> list[int]:
    edges = np.cumsum([len(v), *(n_i for n_i, _ in rounds)])  # block i ends at edges[i]

    def compute_block(i: int, prefix: np.ndarray) -> np.ndarray:
        S, block = G[:, : len(prefix)] @ prefix, G[:, len(prefix) : edges[i]]
        return vote(block, S, rounds[i - 1][1], tie=prefix[0])

    def flip_coordinate(j: int, block: int) -> None:
        for i in range(block + 1, len(edges)):
            successor = x[: edges[i - 1]].copy()
            successor[j] *= -1
            for offset in np.flatnonzero(x[edges[i - 1] : edges[i]] != compute_block(i, successor)):
                flip_coordinate(edges[i - 1] + offset, i)
        x[j] *= -1
        flips.append(int(j))

    x, flips = v.copy(), list[int]()
    for i in range(1, len(edges)):
        x = np.append(x, compute_block(i, x))
    for j in range(len(v)):
        flip_coordinate(j, 0)
    return flips


def shorten_path(flips: list[int], n: int) -> list[int]:
    bitmasks = [0]  # bit j is set if the point differs from the start in coordinate j
    for j in flips:
        bitmasks.append(bitmasks[-1] ^ (1 << j))
    step_by_bitmask, step, short_flips = {mask: index for index, mask in enumerate(bitmasks)}, 0, []
    while step < len(flips):
        step, j = max((step_by_bitmask.get(bitmasks[step] ^ (1 << j), 0), j) for j in range(n))
        short_flips.append(j)
    return short_flips


def shorten_random_paths() -> list[tuple[perceptron.FlipPath, perceptron.FlipPath]]:
    rng, pairs = np.random.default_rng(0), []
    for _ in range(10):
        problem = perceptron.random_instance(101, 3, rng=rng)
        path = perceptron.tree_path(problem, rng=rng)
        if path.certified:
            short_flips = shorten_path(path.flips.tolist(), problem.n)
            pairs.append((path, perceptron.check_path(problem, path.start, short_flips)))
    return pairs


def _draw_signs(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).choice([-1, 1], shape)


def _compute_max_sum_with_kernel(G: np.ndarray, x: np.ndarray, flips: list[int]) -> float:
    problem = perceptron.Perceptron(G)
    return problem.upper - perceptron.check_path(problem, x, flips).worst_margin


def _generate_tree_case(
    m: int, blocks: tuple[int, ...], voters: tuple[int, ...]
) -> tuple[Any, ...]:
    return (
        _draw_signs(m, sum(blocks)),
        _draw_signs(blocks[0]),
        list(zip(blocks[1:], voters, strict=True)),
    )


def _run_kernel(G: np.ndarray, v: np.ndarray, rounds: list[tuple[int, int]]) -> np.ndarray:
    blocks, voters = tuple(n_i for n_i, _ in rounds), tuple(m_i for _, m_i in rounds)
    schedule = perceptron.Schedule((len(v), *blocks), voters)
    return perceptron.tree_path(perceptron.Perceptron(G), start=v, schedule=schedule).flips


_A, _B = np.array([1, 1, -1, 1, -1, -1, 1]), np.array([1, -1, -1, -1, 1, -1, -1])
_ONES, _BALANCED = np.ones((1, 6), int), np.array([1, 1, 1, -1, -1, -1])

EXERCISES = {
    "4.1": Exercise(
        hint="Look at the first level at which the addresses of two leaves differ.",
        solution=r"""
            Two different leaves have addresses that first differ at some level $i$. There they are
            different children of one vertex, so their blocks $i$ are $I(a, b, k)$ and $I(a, b, k')$
            with $k \ne k'$, which differ in $\lvert k - k' \rvert$ coordinates. The last point,
            $A(-v)$, is the only one whose block 0 is $-v$.
        """,
    ),
    "4.2": Exercise(
        cases=[*[(_A, _B, k) for k in range(5)], (_B, _A, 2), (_A, _A, 0), (_A, -_A, 3)],
        truth=perceptron.interpolate,
        hint="$k$ counts only the coordinates where $a$ and $b$ differ.",
        solution="Take $b$ for as long as at most $k$ differences have been seen, and then $a$.",
        code=[interpolation],
    ),
    "4.3": Exercise(
        cases=[
            (_ONES, _BALANCED, [3, 4]),  # the maximum is at the last point
            (_ONES, _ONES[0], [0, 1]),  # the maximum is at the first point
            (_ONES, _BALANCED, [0, 1, 1, 0, 3]),  # a negative row sum at an interior point
            (_ONES, _BALANCED, [3, 3, 4, 4, 5]),  # a second flip undoes the first
            (_ONES, -_ONES[0], []),
            *[
                (
                    _draw_signs(m, n),
                    _draw_signs(n),
                    np.random.default_rng(n).integers(n, size=30).tolist(),
                )
                for m, n in [(3, 11), (7, 7), (5, 40), (20, 15)]
            ],
        ],
        truth=_compute_max_sum_with_kernel,
        hint="Put $-1$ at (step, coordinate) in a matrix of ones, and take cumulative products.",
        solution="""
            Each row of the cumulative product says which coordinates have been flipped an odd
            number of times. This costs $mn$ operations a flip, where the loop costs $m$.
        """,
        code=[worst_sum],
    ),
    "4.4": Exercise(
        cases=[
            _generate_tree_case(2, (4,), ()),  # with no round, the tree is the straight path
            _generate_tree_case(1, (2, 3), (1,)),
            _generate_tree_case(3, (3, 5, 3), (3, 1)),
            _generate_tree_case(4, (4, 6, 4, 2), (4, 2, 1)),  # row sums of 0, and tied votes
            _generate_tree_case(5, (9, 8, 6, 4, 2), (5, 3, 3, 1)),
            _generate_tree_case(3, (60, 18, 11, 7, 5), (3, 3, 1, 1)),
        ],
        truth=_run_kernel,
        hint="""
            Write a recursive `flip_coordinate(j, block)`. For each later block, from the earliest
            on, ask what its round would answer if `x[j]` were already flipped, and flip each
            coordinate that differs from that answer. Only then change `x[j]`.
        """,
        solution="""
            The inner loop of `flip_coordinate` is the first line of the lecture's table, and going
            on to the next block is the second. The recursive calls still see the old `x[j]`,
            because those children belong to $T$ and not to its successor.
        """,
        code=[tree_flips],
    ),
    "4.5": Exercise(
        hint="Store each point as an integer, in a dict that gives its index on the path.",
        solution="""
            The short paths are certified, since all their points lie on the long ones, and have
            the same ends. Together they take less than half as many flips.
        """,
        code=[shorten_path, shorten_random_paths],
        claims=lambda pairs: {
            "are certified": all(short.certified for _, short in pairs),
            "the same ends": all(np.array_equal(long.end, short.end) for long, short in pairs),
            "less than half as many": sum(len(a.flips) - 2 * len(b.flips) for a, b in pairs) > 0,
        },
    ),
}
