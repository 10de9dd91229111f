"""Correct answers with other algorithms and return types than the model answers."""

import numpy as np


def pushes(w):
    # The distribution of a sum of weighted signs has the Fourier transform Π cos(w θ).
    size = 4 * int(sum(w)) + 1
    angles, result = 2 * np.pi * np.arange(size) / size, []
    totals = np.fft.fftfreq(size, 1 / size).round()
    for r in range(len(w)):
        distribution = np.fft.ifft(np.cos(np.outer(np.delete(w, r), angles)).prod(axis=0)).real
        result.append(float(distribution @ np.sign(totals + w[r])))
    return result


def interpolate_points(a, b):
    points = [list(a)]
    for j in np.flatnonzero(a != b):
        points.append([*b[: j + 1], *a[j + 1 :]])
    return points


def list_children(A_i, T, T_next):
    points = interpolate_points(A_i(np.array(T)), A_i(np.array(T_next)))
    prefixes = [T + point for point in points]
    return list(zip(prefixes, [*prefixes[1:], T_next + points[-1]], strict=True))


def list_first_level(v):
    points = interpolate_points(v, -v)
    return list(zip(points, points[1:], strict=False))


def address_of(A, v, x):
    address, level = [], list_first_level(v)
    while matches := [k for k, (T, _) in enumerate(level) if list(x[: len(T)]) == T]:
        address += matches
        if len(address) > len(A):
            return np.array(address)
        level = list_children(A[len(address) - 1], *level[matches[0]])
    return None


def branch_products(A, v, samples, rng):
    products = []
    for draws in rng.random((samples, len(A) + 1)):
        level, X = list_first_level(v), len(v)
        for A_i, u in zip(A, draws[::-1], strict=False):
            level = list_children(A_i, *level[int(u * len(level))])
            X *= len(level)
        products.append(X)
    return products
