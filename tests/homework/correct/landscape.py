"""Correct answers with other algorithms and return types than the model answers."""

import itertools
import math
from decimal import Decimal, localcontext

import numpy as np


def count_exact(G, t):
    def count_sums(columns):
        counts = {(0,) * len(G): 1}
        for column in columns:
            previous, counts = counts, {}
            for sums, count in previous.items():
                for sign in -1, 1:
                    updated = tuple(s + sign * g for s, g in zip(sums, column, strict=True))
                    counts[updated] = counts.get(updated, 0) + count
        return counts

    left, right = count_sums(G.T[::2].tolist()), count_sums(G.T[1::2].tolist())
    return float(sum(count * left.get(tuple(t - sums), 0) for sums, count in right.items()))


def isolated_chance(n, m, b):
    from fractions import Fraction

    h = (n - b) // 2
    p = Fraction(2 * math.comb(n, h), sum(math.comb(n, k) for k in range(h, n - h + 1)))
    q = [1 - p + p * math.comb(n - k, h) / math.comb(n, h) for k in range(n + 1)]
    with localcontext(prec=400):
        q = [Decimal(each.numerator) / each.denominator for each in q]
        return float(sum((-1) ** k * math.comb(n, k) * q[k] ** m for k in range(n + 1)))


def escape_level(G, x, d):
    for b in itertools.count(int(abs(G @ x).max())):
        stack, visited = [frozenset()], {frozenset()}
        while stack:
            flipped = stack.pop()
            if len(flipped) == d:
                return np.float32(b)
            y = x.copy()
            y[list(flipped)] *= -1
            feasible = np.flatnonzero(abs((G @ y)[:, None] - 2 * G * y).max(axis=0) <= b)
            new = {flipped ^ {j} for j in feasible} - visited
            visited |= new
            stack += new
