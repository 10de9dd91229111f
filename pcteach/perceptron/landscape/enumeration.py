"""Exact enumeration of a perceptron's solutions."""

__lazy_modules__ = ["pcteach.kernels"]

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from pcteach._utils.backend import Backend
from pcteach._utils.cancellation import get_cpu_count
from pcteach._utils.progress import Progress
from pcteach._utils.types import Bits, Numbers
from pcteach._utils.validation import check_integer, check_type
from pcteach.adapters import enumeration as adapter
from pcteach.kernels import enumeration as kernel
from pcteach.perceptron.landscape.codes import MAX_POINTS, check_dtype, decode_points, encode_points
from pcteach.perceptron.model import Perceptron

MAX_N = 50
MAX_REFERENCE_N = 36  # the reference takes about 15 minutes at this n
MAX_M = 10_000  # the kernel's table takes up to 20 kB for each row
MAX_REFERENCE_SUMS = 2 * 10**8  # the reference's table then takes 1.6 GB


def check_enumeration_size(problem: Perceptron, backend: Backend) -> None:
    """Raise ValueError if `problem` is too large for `backend` to enumerate."""
    check_type("problem", problem, Perceptron)
    max_n, max_m, condition = MAX_N, MAX_M, ""
    if problem.is_real or backend == "reference":
        max_n, condition = MAX_REFERENCE_N, " (for real patterns or the reference back end)"
        max_m = min(MAX_M, MAX_REFERENCE_SUMS >> min(problem.n, max_n) // 2)
    if problem.n > max_n or problem.m > max_m:
        raise ValueError(
            f"problem must have n ≤ {max_n} and m ≤ {max_m:,}{condition} "
            f"to enumerate all 2^n points, got n={problem.n:,} and m={problem.m:,}"
        )


def _check_threads(threads: int | None) -> int:
    return get_cpu_count() if threads is None else check_integer("threads", threads, 1, 1024)


def count_solutions(
    problem: Perceptron,
    *,
    threads: int | None = None,
    progress: bool = True,
    backend: Backend = "cython",
) -> int:
    """Count the solutions exactly, by exhaustive enumeration.

    The time doubles with each weight. The memory does not grow with the count.

    Parameters
    ----------
    problem : Perceptron
        The instance, with m ≤ 10,000 and n ≤ 50 (36 for real patterns or the reference).
    threads : int or None
        The number of threads that enumerate, from n = 31 on. None means one for each core.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    int
        The number of solutions.

    See Also
    --------
    pcteach.reference.enumeration.count_solutions : The algorithm in plain Python.
    pcteach.kernels.enumeration.count_solutions : The compiled kernel.

    Examples
    --------
    >>> count_solutions(Perceptron([[1, 1, 1, 1]], kappa=0))  # two of the four signs are +1
    6
    """
    check_enumeration_size(problem, backend)
    count = kernel.count_solutions if problem._is_cython(backend) else adapter.count_solutions
    with Progress("counting solutions", 1, progress):
        return count(problem._constraints, _check_threads(threads))


def _enumerate_codes(
    problem: Perceptron, threads: int | None, progress: bool, backend: Backend
) -> Bits:
    """Return the codes of all solutions, in ascending order."""
    check_enumeration_size(problem, backend)
    list_codes = kernel.solutions if problem._is_cython(backend) else adapter.solutions
    with Progress("listing solutions", 1, progress):
        codes = list_codes(problem._constraints, _check_threads(threads), MAX_POINTS)
    if codes is None:
        raise ValueError(
            f"problem must have at most {MAX_POINTS:,} solutions to store them in memory, "
            f"got more with {problem}; "
            "use count_solutions, or add rows or tighten kappa"
        )
    return codes


def solutions(
    problem: Perceptron,
    *,
    dtype: DTypeLike = np.int32,
    threads: int | None = None,
    progress: bool = True,
    backend: Backend = "cython",
) -> Numbers:
    """List all solutions, by exhaustive enumeration.

    The time is that of `count_solutions`. More than 30 million solutions raise ValueError,
    immediately if a random sample of the cube already shows the excess.

    Parameters
    ----------
    problem : Perceptron
        The instance, with m ≤ 10,000 and n ≤ 50 (36 for real patterns or the reference).
    dtype : data-type
        A signed integer or floating-point type. With int32, ``X.T @ X`` cannot overflow; int8 takes
        a quarter of the memory, but its products overflow.
    threads : int or None
        The number of threads that enumerate, from n = 31 on. None means one for each core.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    ndarray of shape (count, n)
        One solution in each row, in the order of `corners`.

    See Also
    --------
    pcteach.reference.enumeration.solutions : The algorithm in plain Python.
    pcteach.kernels.enumeration.solutions : The compiled kernel.

    Examples
    --------
    >>> solutions(Perceptron([[1, 1]], kappa=0)).tolist()
    [[1, -1], [-1, 1]]
    """
    check_dtype(dtype)
    return decode_points(_enumerate_codes(problem, threads, progress, backend), problem.n, dtype)


def to_codes(
    points: Perceptron | ArrayLike, threads: int | None, progress: bool, backend: Backend
) -> tuple[Bits, int]:
    """Return the codes and n, for the solutions of a problem or the rows of a matrix."""
    if isinstance(points, Perceptron):
        return _enumerate_codes(points, threads, progress, backend), points.n
    return encode_points(points)
