"""Histograms of Hamming distances: from one point to the solutions, and between solutions."""

__lazy_modules__ = ["pcteach.kernels"]

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.progress import Progress
from pcteach._utils.types import Floats, Ints
from pcteach._utils.validation import check_integer
from pcteach.adapters import distances as adapter
from pcteach.kernels import distances as kernel
from pcteach.perceptron.checks import MAX_SIDE, compute_row_sum_limits
from pcteach.perceptron.landscape.codes import encode_points
from pcteach.perceptron.landscape.enumeration import check_enumeration_size, to_codes
from pcteach.perceptron.model import Perceptron

MAX_CENTRES = 10**6
MAX_PAIR_POINTS = 10**6
MAX_PLANTED_N = 5000


def distance_counts(
    problem: Perceptron | ArrayLike,
    x: ArrayLike,
    *,
    threads: int | None = None,
    progress: bool = True,
    backend: Backend = "cython",
) -> Ints:
    """Count the solutions at each Hamming distance from a centre.

    Parameters
    ----------
    problem : Perceptron or array_like of shape (count, n)
        A problem whose solutions are enumerated, or a matrix with one point in each row.
    x : array_like of shape (n,) or (centre_count, n)
        One centre, or up to a million centres. Each takes one pass over the solutions.
    threads : int or None
        The number of threads that enumerate, from n = 31 on. None means one for each core.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    ndarray of shape (n + 1,) or (centre_count, n + 1)
        Entry d is the number of solutions at distance d.

    See Also
    --------
    pcteach.reference.distances.distance_counts : The algorithm in plain Python.
    pcteach.kernels.distances.distance_counts : The compiled kernel.

    Examples
    --------
    >>> distance_counts(Perceptron([[1, 1, 1, 1]], kappa=0), [1, 1, -1, -1]).tolist()
    [1, 0, 4, 0, 1]
    """
    if isinstance(problem, Perceptron):
        # Validate the size of `problem` before the size of `x`.
        check_enumeration_size(problem, backend)
    centres, width = encode_points(np.atleast_2d(x), "x")
    if len(centres) > MAX_CENTRES:
        raise ValueError(f"x must have at most {MAX_CENTRES:,} rows, got {len(centres):,}")
    shape = (problem.n,) if isinstance(problem, Perceptron) else np.shape(problem)[1:]
    if len(shape) == 1 and shape != (width,):
        raise ValueError(f"x must have {shape[0]} coordinates, got {width}")
    codes, n = to_codes(problem, threads, progress, backend)
    count_distances = kernel.distance_counts if is_cython(backend) else adapter.distance_counts
    with Progress("counting distances", len(centres), progress):
        counts = count_distances(codes, centres, n)
    return counts if np.ndim(x) == 2 else counts[0]


def local_entropy(
    problem: Perceptron | ArrayLike,
    x: ArrayLike,
    *,
    threads: int | None = None,
    progress: bool = True,
    backend: Backend = "cython",
) -> Floats:
    """Compute the logarithm of `distance_counts`, divided by n.

    Baldassi et al. (arXiv 1509.05753) use it to distinguish dense regions from typical solutions.

    Parameters
    ----------
    problem : Perceptron or array_like of shape (count, n)
        A problem whose solutions are enumerated, or a matrix with one point in each row.
    x : array_like of shape (n,) or (centre_count, n)
        One centre, or up to a million centres. Each takes one pass over the solutions.
    threads : int or None
        The number of threads that enumerate, from n = 31 on. None means one for each core.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    ndarray of shape (n + 1,) or (centre_count, n + 1)
        The entropy at each distance, which is -∞ where there is no solution.

    See Also
    --------
    pcteach.reference.distances.distance_counts : The algorithm in plain Python.
    pcteach.kernels.distances.distance_counts : The compiled kernel.

    Examples
    --------
    >>> local_entropy(Perceptron([[1, 1, 1, 1]], kappa=0), [1, 1, -1, -1]).round(2).tolist()
    [0.0, -inf, 0.35, -inf, 0.0]
    """
    counts = distance_counts(problem, x, threads=threads, progress=progress, backend=backend)
    with np.errstate(divide="ignore"):
        return np.log(counts) / (counts.shape[-1] - 1)


def overlap_counts(
    problem: Perceptron | ArrayLike,
    *,
    threads: int | None = None,
    progress: bool = True,
    backend: Backend = "cython",
) -> tuple[Floats, Ints]:
    """Count the unordered pairs of solutions at each overlap, for up to a million solutions.

    Parameters
    ----------
    problem : Perceptron or array_like of shape (count, n)
        A problem whose solutions are enumerated, or a matrix with one point in each row.
    threads : int or None
        The number of threads that enumerate, from n = 31 on. None means one for each core.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    overlaps : ndarray of shape (n + 1,)
        The overlaps x·y/n from 1 down to -1. Entry d corresponds to Hamming distance d.
    pair_counts : ndarray of shape (n + 1,)
        The number of pairs with each overlap.

    See Also
    --------
    pcteach.reference.distances.count_pair_distances : The algorithm in plain Python.
    pcteach.kernels.distances.count_pair_distances : The compiled kernel.

    Examples
    --------
    >>> overlaps, pairs = overlap_counts(Perceptron([[1, 1, 1, 1]], kappa=0))
    >>> overlaps.tolist(), pairs.tolist()
    ([1.0, 0.5, 0.0, -0.5, -1.0], [0, 0, 12, 0, 3])
    """
    codes, n = to_codes(problem, threads, progress, backend)
    if len(codes) > MAX_PAIR_POINTS:
        raise ValueError(
            f"problem must have at most {MAX_PAIR_POINTS:,} solutions or rows, got {len(codes):,}; "
            "pass a random sample of the rows of solutions(problem)"
        )
    count_pairs = (
        kernel.count_pair_distances if is_cython(backend) else adapter.count_pair_distances
    )
    with Progress("counting pairs", len(codes) ** 2 / 2, progress):
        return 1 - 2 * np.arange(n + 1) / n, count_pairs(codes, n)


def _compute_log_binomials(n: int) -> Floats:
    log_factorials = gammaln(np.arange(n + 1) + 1)
    return log_factorials[n] - log_factorials - log_factorials[::-1]


def _compute_sum_pmf(n: int) -> Floats:
    """Return the probabilities that n uniform signs sum to -n, 2 - n, ..., n."""
    return np.exp(_compute_log_binomials(n) - n * np.log(2))


def _compute_interval_probability(n: int, min_sum: int | Ints, max_sum: int | Ints) -> Floats:
    """Return the probability that the sum of n uniform signs is from `min_sum` to `max_sum`."""
    # Entry k is for the event that at least k of the signs are +1.
    tails = np.append(np.cumsum(_compute_sum_pmf(n))[::-1], 0)
    first, stop = (n + min_sum + 1) // 2, (n + max_sum) // 2 + 1
    return np.maximum(tails.take(first, mode="clip") - tails.take(stop, mode="clip"), 0)


def planted_local_entropy(
    n: int,
    m: int,
    *,
    kappa: float = 1.0,
    planted_kappa: float | None = None,
    symmetric: bool = True,
) -> Floats:
    """Compute the annealed local entropy around a planted solution, in O(n²) time.

    The mean count at distance d is exact: C(n, d) times the m-th power of the probability that a
    row is still satisfied after d flips.

    Parameters
    ----------
    n : int
        The number of weights, up to 5,000.
    m : int
        The number of patterns.
    kappa : float
        The margin of the solutions that are counted.
    planted_kappa : float or None
        The margin with which the centre is planted. None means `kappa`.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).

    Returns
    -------
    ndarray of shape (n + 1,)
        Entry d is ln E[number of solutions at distance d] / n.

    Examples
    --------
    >>> np.exp(4 * planted_local_entropy(4, 1, kappa=0)).round(6).tolist()
    [1.0, 0.0, 4.0, 0.0, 1.0]
    """
    n, m = check_integer("n", n, 1, MAX_PLANTED_N), check_integer("m", m, 1, MAX_SIDE)
    planted_kappa = kappa if planted_kappa is None else planted_kappa
    lower, upper = compute_row_sum_limits(n, kappa, symmetric)
    planted_lower, planted_upper = compute_row_sum_limits(n, planted_kappa, symmetric)
    planted_probability = _compute_interval_probability(n, planted_lower, planted_upper)
    if planted_probability == 0:
        raise ValueError(
            f"planted_kappa must allow at least one sum of n={n} signs, got {planted_kappa}"
        )
    probabilities = np.empty(n + 1)
    for d in range(n + 1):
        # The flipped terms of a row sum to u and the others to v: u + v before, v - u after.
        u = np.arange(-d, d + 1, 2)
        min_sum = np.maximum(planted_lower - u, lower + u)
        max_sum = np.minimum(planted_upper - u, upper + u)
        probabilities[d] = _compute_sum_pmf(d) @ _compute_interval_probability(
            n - d, min_sum, max_sum
        )
    with np.errstate(divide="ignore"):
        return (_compute_log_binomials(n) + m * np.log(probabilities / planted_probability)) / n
