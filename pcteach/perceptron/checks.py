"""Validation of sizes, points and patterns, and the rounding of the bound κ√n."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pcteach._utils.bitsets import count_words, iterate_row_blocks, pack_bits
from pcteach._utils.cancellation import interruptible
from pcteach._utils.constraints import Constraints
from pcteach._utils.types import Bits, Floats
from pcteach._utils.validation import check_flag, check_integer, check_number

MAX_SIDE = 10**8  # the upper bound on n and on m
MAX_ENTRIES = 2 * 10**10  # the packed patterns then take 2.5 GB
MAX_REAL_ENTRIES = 10**8  # the float matrix then takes 0.8 GB, and a solver makes up to two copies
MAX_REAL = 1e100  # the maximum magnitude of an entry, so that its square cannot overflow
FLOAT32_EPSILON, FLOAT64_EPSILON = 2.0**-23, 2.0**-52
_WRAPPED_MINUS_ONES = [2**bit_count - 1 for bit_count in (8, 16, 32, 64)]


def check_kappa(kappa: float, symmetric: bool) -> float:
    if isinstance(kappa, np.float16 | np.float32):
        kappa = float(str(kappa))  # float(np.float32(1.16)) is 1.1599999666, which lowers the bound
    kappa = check_number("kappa", kappa)
    if check_flag("symmetric", symmetric) and kappa < 0:
        raise ValueError(f"kappa must be at least 0 in the symmetric model, got {kappa}")
    return kappa


def compute_row_sum_limits(n: int, kappa: float, symmetric: bool) -> tuple[int, int]:
    """Return the minimum and maximum feasible sum of a row of ±1, as integers.

    >>> compute_row_sum_limits(2500, 1.16, symmetric=True)  # 1.16 * 50 is 57.99999999999999
    (-58, 58)
    """
    bound = min(max(check_kappa(kappa, symmetric) * math.sqrt(n), -n - 1), n + 1)
    if math.isclose(bound, round(bound), rel_tol=1e-12):
        bound = round(bound)
    if symmetric:
        return -math.floor(bound), math.floor(bound)
    return math.ceil(bound), n


def create_sign_constraints(bits: Bits, n: int, kappa: float, symmetric: bool) -> Constraints:
    lower, _ = compute_row_sum_limits(n, kappa, symmetric)
    first_forbidden = lower + (lower - n) % 2 - 2  # row sums have the parity of n
    wall = -(first_forbidden + 1) if symmetric else first_forbidden + 1
    return Constraints(bits, n, symmetric, lower, wall)


@interruptible
def create_real_constraints(
    G: Floats, kappa: float, symmetric: bool, input_epsilon: float
) -> Constraints:
    """Give each row a tolerance, so that rounding cannot move a tie outside the bound.

    The relative error is that of the input's entries, plus that of adding n terms in float64. The
    errors of the terms add up to a small multiple of it times the row's Euclidean norm.
    """
    n, norms = G.shape[1], np.sqrt(np.vecdot(G, G))
    unreachable = 2 * math.sqrt(n) * float(norms.max()) + 1  # `unreachable` exceeds every |row sum|
    wall = min(max(kappa * math.sqrt(n), -unreachable), unreachable)
    tolerance = (input_epsilon + n * FLOAT64_EPSILON) * (abs(wall) + 3 * norms)
    scale = float(np.linalg.norm(G)) / math.sqrt(G.size) or 1.0
    return Constraints(G, n, symmetric, -wall if symmetric else wall, wall, tolerance, scale)


def check_size(n: int, m: int, *, real: bool = False) -> tuple[int, int]:
    n, m = check_integer("n", n, 1, MAX_SIDE), check_integer("m", m, 1, MAX_SIDE)
    entries, limit = (n * m, MAX_REAL_ENTRIES) if real else (64 * count_words(n) * m, MAX_ENTRIES)
    if entries > limit:
        kind = "real numbers" if real else "signs (n counts as a multiple of 64)"
        raise ValueError(
            f"m * n must not exceed the limit of {limit:,} entries for {kind}, "
            f"got m={m:,} and n={n:,}"
        )
    return n, m


def check_indices(name: str, array: NDArray[Any], stop: int) -> None:
    """Raise ValueError unless `array` contains only integers from 0 to `stop` - 1."""
    if array.size == 0:
        return
    requirement = f"{name} must contain integers from 0 to {stop - 1:,}"
    if array.dtype.kind not in "iu":
        raise ValueError(f"{requirement}, got dtype {array.dtype}")
    for value in array.min(), array.max():
        if not 0 <= value < stop:
            raise ValueError(f"{requirement}, got {value:,}")


def _is_sign_array(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "iuf" and bool(((array == 1) | (array == -1)).all())


def _to_array(name: str, values: Any) -> NDArray[Any]:
    """Convert `values` to a dense array. NumPy would wrap a sparse matrix, and drop a mask."""
    if hasattr(values, "toarray"):
        if math.prod(values.shape) > MAX_REAL_ENTRIES:
            raise ValueError(
                f"sparse {name} must have at most {MAX_REAL_ENTRIES:,} entries, zeros included, "
                f"got shape {values.shape}"
            )
        return values.toarray()
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise ValueError(
            f"{name} must have no masked entries, got {np.ma.count_masked(values):,}; "
            "drop or fill the missing values"
        )
    return np.asarray(values)


def _check_no_wraparound(name: str, array: NDArray[Any]) -> None:
    """Reject the result of ``2 * a - 1`` on unsigned 0/1 data, also after a cast or a negation."""
    largest = max(float(array.max()), -float(array.min()))
    for wrapped in _WRAPPED_MINUS_ONES:
        if math.isclose(largest, wrapped, rel_tol=FLOAT32_EPSILON):
            magnitudes = np.abs(array.astype(np.float64))
            if ((magnitudes == 1) | (magnitudes == largest)).all():
                raise ValueError(
                    f"{name} must not be wrapped signs, got only 1 and {wrapped}: in the type "
                    f"uint{wrapped.bit_length()}, 2 * a - 1 wraps -1 around to {wrapped}; "
                    "convert 0/1 data with np.where(a > 0, 1, -1)"
                )


def check_signs(name: str, values: ArrayLike) -> NDArray[Any]:
    """Return `values` as an array whose entries are all +1 or -1."""
    array = _to_array(name, values)
    if _is_sign_array(array):
        return array
    value = check_reals(name, array)[np.abs(array) != 1].flat[0]
    _check_no_wraparound(name, array)
    raise ValueError(
        f"{name} must contain only +1 and -1, got {value:g}; convert it with np.where(a > 0, 1, -1)"
    )


@interruptible
def check_reals(name: str, values: ArrayLike) -> Floats:
    """Return `values` as a new array of finite floats."""
    array = _to_array(name, values)
    if array.dtype == bool:
        raise ValueError(
            f"{name} must contain numbers, got dtype bool; convert it with np.where({name}, 1, -1)"
        )
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must contain real numbers, got dtype {array.dtype}")
    if not np.isfinite(array).all():
        raise ValueError(
            f"{name} must be finite, got {array[~np.isfinite(array)].flat[0]}; "
            "drop or fill the missing values and infinities"
        )
    return array.astype(np.float64, order="C")


def check_real_matrix(name: str, values: ArrayLike) -> Floats:
    """Return patterns as a new array of finite floats, unless they are wrapped unsigned signs."""
    G = check_reals(name, values)
    _check_no_wraparound(name, G)
    return G


def check_patterns(name: str, patterns: ArrayLike) -> tuple[Bits | Floats, int, float]:
    """Return the matrix (as bits if it holds signs), its column count and its entries' precision.

    float16 counts as float32: a tolerance of 10⁻³ would accept rows that are clearly violated.
    """
    array = _to_array(name, patterns)
    epsilon = FLOAT32_EPSILON if array.dtype.kind == "f" and array.itemsize < 8 else FLOAT64_EPSILON
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"{name} must be a non-empty matrix of shape (m, n), got shape {array.shape}"
        )
    n, m = check_size(array.shape[1], array.shape[0])
    bits = np.empty((m, count_words(n)), np.uint64)
    for rows in iterate_row_blocks(m, n):
        if not _is_sign_array(array[rows]):
            return _check_real_patterns(name, array), n, epsilon
        bits[rows] = pack_bits(array[rows] > 0)
    return bits, n, epsilon


@interruptible
def _check_real_patterns(name: str, array: NDArray[Any]) -> Floats:
    if array.dtype.kind in "iuf" and ((array == 0) | (array == 1)).all():
        raise ValueError(
            f"{name} must contain signs or real numbers, got only 0 and 1; "
            "convert 0/1 data with np.where(a > 0, 1, -1)"
        )
    check_size(array.shape[1], array.shape[0], real=True)
    G = check_real_matrix(name, array)
    if not 1 / MAX_REAL <= (largest := np.abs(G).max()) <= MAX_REAL:
        raise ValueError(
            f"the maximum magnitude in {name} must be between {1 / MAX_REAL:g} and {MAX_REAL:g}, "
            f"got {largest:g}; rescale the matrix"
        )
    return G
