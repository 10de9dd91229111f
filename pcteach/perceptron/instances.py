"""Random perceptrons: uniform, with a planted solution, and labelled by a teacher."""

__lazy_modules__ = ["scipy.stats"]  # scipy.stats is slow to import

import math

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln, softmax
from scipy.stats import truncnorm

from pcteach._utils.bitsets import count_words, draw_random_bits, iterate_row_blocks, pack_bits
from pcteach._utils.cancellation import interruptible
from pcteach._utils.types import Bits, Floats, Ints, Seed
from pcteach._utils.validation import check_flag, check_number
from pcteach.perceptron.checks import check_kappa, check_size, compute_row_sum_limits
from pcteach.perceptron.model import Perceptron
from pcteach.perceptron.theory import row_probability

# The minimum acceptance rate for rejection sampling; a shuffle costs hundreds of draws.
_MIN_ACCEPTANCE = 0.01
_MAX_BATCH_ENTRIES = 2**22
_MAX_PLANTED_KAPPA = 1e6


def draw_signs(n: int, rng: Generator) -> Ints:
    return np.where(rng.random(n) < 0.5, 1, -1)


def _draw_normals(m: int, n: int, rng: Generator) -> Floats:
    G = np.empty((m, n))
    for rows in iterate_row_blocks(m, n):
        rng.standard_normal(out=G[rows])
    return G


def _check_model(n: int, m: int, kappa: float, symmetric: bool, gaussian: bool) -> tuple[int, int]:
    check_kappa(kappa, symmetric)
    return check_size(n, m, real=check_flag("gaussian", gaussian))


def random_instance(
    n: int,
    m: int,
    *,
    kappa: float = 1.0,
    symmetric: bool = True,
    gaussian: bool = False,
    rng: Seed = None,
) -> Perceptron:
    """Draw m patterns of n independent entries.

    Parameters
    ----------
    n : int
        The number of weights.
    m : int
        The number of patterns.
    kappa : float
        The margin κ. It may be negative in the asymmetric model.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).
    gaussian : bool
        Whether the entries of G are standard normal instead of uniform signs.
    rng : int, Generator or None
        The seed or the source of random numbers.

    Returns
    -------
    Perceptron
        The instance.

    Examples
    --------
    >>> random_instance(101, 20, rng=0)
    Perceptron(n=101, m=20, kappa=1.0, symmetric=True)
    """
    n, m = _check_model(n, m, kappa, symmetric, gaussian)
    rng = np.random.default_rng(rng)
    rows = (_draw_normals if gaussian else draw_random_bits)(m, n, rng)
    return Perceptron._from_rows(rows, n, kappa, symmetric)


def planted_instance(
    n: int,
    m: int,
    *,
    kappa: float = 1.0,
    symmetric: bool = True,
    gaussian: bool = False,
    rng: Seed = None,
) -> Perceptron:
    """Draw a uniform point, and m random patterns conditioned on that point being a solution.

    The cost is O(mn), however improbable such patterns are.

    Parameters
    ----------
    n : int
        The number of weights.
    m : int
        The number of patterns.
    kappa : float
        The margin κ. It may be negative in the asymmetric model.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).
    gaussian : bool
        Whether the entries of G are standard normal instead of uniform signs.
    rng : int, Generator or None
        The seed or the source of random numbers.

    Returns
    -------
    Perceptron
        The instance, with the point as its attribute `planted`.

    Examples
    --------
    >>> problem = planted_instance(101, 500, kappa=0.3, rng=0)
    >>> problem.is_solution(problem.planted)
    True
    """
    n, m = _check_model(n, m, kappa, symmetric, gaussian)
    rng = np.random.default_rng(rng)
    planted = draw_signs(n, rng)
    rows = (_draw_planted_normals if gaussian else _draw_planted_bits)(
        planted, m, kappa, symmetric, rng
    )
    return Perceptron._from_rows(rows, n, kappa, symmetric, planted)


def _draw_planted_normals(x: Ints, m: int, kappa: float, symmetric: bool, rng: Generator) -> Floats:
    """Draw Gaussian rows, and resample their component along x from a truncated normal."""
    G, direction = _draw_normals(m, len(x), rng), x / math.sqrt(len(x))
    kappa = check_number("kappa", kappa, -_MAX_PLANTED_KAPPA, _MAX_PLANTED_KAPPA)
    low, high = (-kappa, kappa) if symmetric else (kappa, math.inf)
    components = truncnorm.rvs(low, high, size=m, random_state=rng) if low < high else 0
    corrections = components - G @ direction
    for rows in iterate_row_blocks(*G.shape):
        G[rows] += np.outer(corrections[rows], direction)
    return G


def _draw_planted_bits(x: Ints, m: int, kappa: float, symmetric: bool, rng: Generator) -> Bits:
    n = len(x)
    lower, upper = compute_row_sum_limits(n, kappa, symmetric)
    allowed = np.arange(n + 1)  # numbers of agreements with the planted vector
    allowed = allowed[(lower <= 2 * allowed - n) & (2 * allowed - n <= upper)]
    if allowed.size == 0:
        raise ValueError(
            f"kappa must allow at least one sum of n={n} signs for a solution to be planted, "
            f"got {kappa}"
        )
    probability = row_probability(n, kappa=kappa, symmetric=symmetric)
    bits = np.empty((m, count_words(n)), np.uint64)
    if probability > _MIN_ACCEPTANCE:
        _fill_by_rejection(bits, n, allowed, probability, rng)
    else:
        _fill_by_shuffling(bits, n, allowed, rng)
    bits ^= pack_bits(x < 0)  # convert each bit from "agrees with x" to "is +1"
    return bits


def _fill_by_rejection(
    bits: Bits, n: int, allowed: Ints, probability: float, rng: Generator
) -> None:
    """Fill `bits` by rejection sampling: accept uniform rows whose popcount is in `allowed`."""
    filled = 0
    while missing := len(bits) - filled:
        # Draw 50% more rows than the expected need, so that one batch usually suffices.
        batch_size = 1 + int(min(1.5 * missing / probability, _MAX_BATCH_ENTRIES / n))
        rows = draw_random_bits(batch_size, n, rng)
        popcounts = np.bitwise_count(rows).sum(axis=1, dtype=np.int64)
        accepted = rows[(allowed[0] <= popcounts) & (popcounts <= allowed[-1])][:missing]
        bits[filled : filled + len(accepted)] = accepted
        filled += len(accepted)


def _fill_by_shuffling(bits: Bits, n: int, allowed: Ints, rng: Generator) -> None:
    """Draw each row's popcount from the truncated binomial distribution, then shuffle its bits."""
    probabilities = softmax(-gammaln(allowed + 1) - gammaln(n - allowed + 1))
    popcounts = rng.choice(allowed, size=len(bits), p=probabilities)
    for rows in iterate_row_blocks(len(bits), n):
        bits[rows] = pack_bits(rng.permuted(np.arange(n) < popcounts[rows, None], axis=1))


def teacher_student_instance(
    n: int, m: int, *, gaussian: bool = False, rng: Seed = None
) -> Perceptron:
    """Draw m random inputs, and label them with a random teacher vector.

    With inputs of ±1 and even n, the teacher's product with an input can be 0; such an input is
    labelled +1.

    Parameters
    ----------
    n : int
        The number of weights.
    m : int
        The number of patterns.
    gaussian : bool
        Whether the entries of G are standard normal instead of uniform signs.
    rng : int, Generator or None
        The seed or the source of random numbers.

    Returns
    -------
    Perceptron
        An asymmetric problem with κ = 0. Each pattern is an input times its label, and `planted` is
        the teacher.

    Examples
    --------
    >>> problem = teacher_student_instance(21, 30, rng=0)
    >>> problem.is_solution(problem.planted)
    True
    """
    rng = np.random.default_rng(rng)
    inputs = random_instance(n, m, gaussian=gaussian, rng=rng)
    teacher = draw_signs(inputs.n, rng)
    is_negative = inputs.row_sums(teacher) < 0
    rows = interruptible(np.copy)(inputs._constraints.rows)
    problem = Perceptron._from_labelled(rows, inputs.n, is_negative, kappa=0.0)
    problem.planted = teacher
    return problem
