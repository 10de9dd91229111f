"""Points of the cube as integers: bit j of a point's *code* is set where x_j = +1."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from pcteach._utils.bitsets import iterate_row_blocks, pack_bits, unpack_signs
from pcteach._utils.types import Bits, Numbers
from pcteach._utils.validation import check_integer
from pcteach.perceptron.checks import check_indices, check_signs

MAX_POINTS = 3 * 10**7  # a sum of this many signs fits in int32


def encode_points(points: ArrayLike, name: str = "points") -> tuple[Bits, int]:
    """Return the codes of the rows of a matrix of ±1, and its number of columns."""
    array = np.asarray(points)
    if array.ndim != 2 or not 1 <= array.shape[1] <= 64:
        raise ValueError(
            f"{name} must be a matrix with one point in each row and 1 to 64 columns, "
            f"got shape {array.shape}"
        )
    if len(array) > MAX_POINTS:
        raise ValueError(f"{name} must have at most {MAX_POINTS:,} rows, got {len(array):,}")
    codes = np.empty(len(array), np.uint64)
    for rows in iterate_row_blocks(*array.shape):
        # Packing one long row of whole words is far faster than packing many short rows.
        words = np.zeros((rows.stop - rows.start, 64), np.bool_)
        words[:, : array.shape[1]] = check_signs(name, array[rows]) > 0
        codes[rows] = pack_bits(words.ravel())
    return codes, array.shape[1]


def check_dtype(dtype: DTypeLike) -> None:
    if np.dtype(dtype).kind not in "if":
        raise ValueError(f"dtype must be a signed integer or a float, got {np.dtype(dtype)}")


def decode_points(codes: Bits, n: int, dtype: DTypeLike = np.int32) -> Numbers:
    points = np.empty((len(codes), n), dtype)
    for rows in iterate_row_blocks(*points.shape):
        points[rows] = unpack_signs(codes[rows, None], n)
    return points


def check_distinct_codes(sorted_codes: Bits) -> None:
    if duplicate_count := np.count_nonzero(sorted_codes[1:] == sorted_codes[:-1]):
        raise ValueError(
            f"points must be distinct, got {duplicate_count:,} duplicate rows; "
            "remove them with np.unique(points, axis=0)"
        )


def corners(n: int, numbers: ArrayLike | None = None, *, dtype: DTypeLike = np.int32) -> Numbers:
    """List vertices of the cube {±1}ⁿ by their numbers.

    Vertex k has x_j = +1 where bit j of k is set. `heights` and `solutions` use this order.

    Parameters
    ----------
    n : int
        The dimension, up to 64, or up to 24 if `numbers` is None.
    numbers : array_like of int or None
        The numbers of the vertices, from 0 to 2ⁿ - 1. None means all of them.
    dtype : data-type
        A signed integer or floating-point type. With int32, ``X.T @ X`` cannot overflow; int8 takes
        a quarter of the memory, but its products overflow.

    Returns
    -------
    ndarray of shape (count, n)
        One vertex in each row.

    Examples
    --------
    >>> corners(3, [0, 1, 6]).tolist()
    [[-1, -1, -1], [1, -1, -1], [-1, 1, 1]]
    """
    n = check_integer("n", n, 1, 24 if numbers is None else 64)
    check_dtype(dtype)
    codes = np.arange(2**n) if numbers is None else np.asarray(numbers)
    if codes.ndim != 1 or len(codes) > MAX_POINTS:
        raise ValueError(
            f"numbers must be a vector of at most {MAX_POINTS:,} entries, got shape {codes.shape}"
        )
    check_indices("numbers", codes, 2**n)
    return decode_points(codes.astype(np.uint64), n, dtype)
