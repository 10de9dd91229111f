"""From reference to Cython."""

import numpy as np

from pcteach import clique, perceptron
from pcteach._utils.bitsets import unpack_bits
from pcteach.course import Exercise


def list_candidates(bits: np.ndarray, members: list[int]) -> list[int]:
    candidates = []
    for w, word in enumerate(np.bitwise_and.reduce(bits[members], axis=0).tolist()):
        while word:
            lowest_bit = word & -word
            candidates.append(64 * w + lowest_bit.bit_length() - 1)
            word ^= lowest_bit
    return [v for v in candidates if v < len(bits)]


def row_sums(packed_rows: np.ndarray, packed_x: np.ndarray, n: int) -> np.ndarray:
    return n - 2 * np.bitwise_count(packed_rows ^ packed_x).sum(axis=1, dtype=int)


_COUNT_SOLUTIONS = """
%%cython
# cython: boundscheck=False, wraparound=False
import math

import numpy as np

from libc.stdint cimport int64_t


def count_solutions(const int64_t[:, ::1] G, double kappa):
    cdef Py_ssize_t m = G.shape[0], n = G.shape[1], r, j
    cdef int64_t bound = math.floor(kappa * math.sqrt(n)), count = 0, t
    cdef int64_t[::1] x = np.ones(n, np.int64), S = np.sum(G, axis=1)
    cdef bint is_solution
    with nogil:
        for t in range(1, (<int64_t>1 << n) + 1):
            j = 0
            while j < n - 1 and not (t >> j) & 1:  # step 2**n returns to the first point
                j += 1
            x[j], is_solution = -x[j], True
            for r in range(m):
                S[r] += 2 * x[j] * G[r, j]
                is_solution &= -bound <= S[r] <= bound
            count += is_solution
    return count
"""


def _draw_signs(m: int, n: int) -> np.ndarray:
    return np.random.default_rng([m, n]).choice(np.array([-1, 1], np.int64), (m, n))


def _create_packed_case(m: int, n: int) -> tuple[np.ndarray, np.ndarray, int]:
    rows = np.packbits(_draw_signs(m + 1, n) > 0, axis=1)
    return rows[1:], rows[0], n


def _unpack_signs(packed: np.ndarray, n: int) -> np.ndarray:
    return np.where(np.unpackbits(packed, axis=-1, count=n), 1, -1)


EXERCISES = {
    "11.1": Exercise(
        hint="Write the new time as a share of the old. One part of it has not changed.",
        solution=r"""
            The new time is $0.05 + 0.95/300$ of the old, so the program is 19 times faster, and the
            rest is now 94% of it. However fast the loop, the gain stays below $1/0.05 = 20$: this
            is Amdahl's law. So after each success, profile again. Making the graph takes $N^2/2$
            coin tosses, which is why `planted_graph` tosses 64 coins with each random word.
        """,
        claims=lambda _: {
            "19 times faster": round(1 / (0.05 + 0.95 / 300)) == 19,
            "below $1/0.05 = 20$": 19.99 < 1 / (0.05 + 0.95 / 1e9) < 20,
            "now 94% of it": round(0.05 / (0.05 + 0.95 / 300), 2) == 0.94,
        },
    ),
    "11.2": Exercise(
        cases=[
            (clique.planted_graph(N, 1, rng=N).bits, members)
            for N, members in [
                (10, [3]),
                (64, [0, 63]),
                (70, []),  # the last word has padding bits
                (129, [128]),
                (200, list(range(20))),  # there are no candidates
                (2000, [3, 64, 700]),
            ]
        ],
        truth=lambda bits, members: np.flatnonzero(
            unpack_bits(bits, len(bits))[members].all(axis=0)
        ),
        hint="""
            Turn a word into a Python `int`. Then `word & -word` is its lowest set bit, and
            `bit_length` gives its index plus 1. What is in the last word if `members` is empty?
        """,
        solution="""
            Clear the lowest set bit of the word until it is 0. The AND of no rows is all ones,
            also beyond the last vertex, so those bits must be dropped.
        """,
        code=[list_candidates],
    ),
    "11.3": Exercise(
        cases=[
            _create_packed_case(m, n)
            for m, n in [(3, 8), (4, 1), (6, 13), (5, 64), (1, 7), (20, 1001)]
        ],
        truth=lambda rows, x, n: _unpack_signs(rows, n) @ _unpack_signs(x, n),
        hint="""
            A product is $-1$ where the bits differ, so use XOR and `np.bitwise_count`. Beware of
            unsigned arithmetic.
        """,
        solution="""
            Each coordinate where the signs differ takes 2 off a sum of $n$, and the padding never
            differs. The packed matrix is 64 times smaller than one of `int64`, so expect about an
            order of magnitude over `G @ x`. This already runs in C, so Cython would gain far less
            than on the chain: it could avoid the two temporary arrays, and process eight bytes at a
            time.
        """,
        code=[row_sums],
    ),
    "11.4": Exercise(
        cases=[
            (_draw_signs(2, 4), 1.0),  # a row sum equals the bound
            (_draw_signs(1, 1), 1.0),
            (_draw_signs(3, 6), 3.0),  # all points are solutions, including the first and last
            (_draw_signs(2, 9), 0.2),  # there are no solutions
            (_draw_signs(12, 7), 1.5),
            (_draw_signs(10, 16), 0.5),
            (_draw_signs(12, 24), 1.0),
        ],
        truth=lambda G, kappa: perceptron.count_solutions(perceptron.Perceptron(G, kappa=kappa)),
        hint="""
            Start from all $+1$, where the sums are `np.sum(G, axis=1)`, and do not forget to test
            that point. Type the arrays as memoryviews, and every counter. To shift a 1 by $n$
            bits safely, write `<int64_t>1 << n`. If `abs` keeps a line yellow, use two comparisons.
        """,
        solution="""
            In the Gray code's order a point costs $m$ additions, where a matrix-vector product
            costs $mn$. Inside `with nogil`, a call to the interpreter is a compile error, so the
            loop is certain to be white. The package goes further, and tests many points with one
            AND.
        """,
        code=_COUNT_SOLUTIONS,
    ),
}
