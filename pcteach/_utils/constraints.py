"""The record in which a perceptron is passed to kernels and adapters."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pcteach._utils.bitsets import iterate_row_blocks, pack_bits, unpack_signs
from pcteach._utils.types import Floats, Ints, Numbers


class Constraints(NamedTuple):
    """The matrix G and the bound on its row sums, already validated."""

    rows: NDArray[Any]  # G: bitsets of shape (m, ⌈n/64⌉) for signs, or floats of shape (m, n)
    n: int
    symmetric: bool
    lower: float  # the least row sum allowed
    wall: float  # κ√n; for signs, midway between the last allowed sum and the first forbidden one
    tolerance: float | Floats = 0  # the rounding error allowed in each sum of a real row
    scale: float = 1.0  # the root mean square of G's entries

    @property
    def m(self) -> int:
        return len(self.rows)

    @property
    def is_real(self) -> bool:
        return self.rows.dtype != np.uint64

    @property
    def row_bounds(self) -> float | Floats:
        """`wall`, moved outwards by each row's tolerance."""
        return self.wall + self.tolerance if self.symmetric else self.wall - self.tolerance

    def get_dense_rows(self, rows: slice) -> NDArray[Any]:
        """Return some rows of G, as int8 for signs."""
        return self.rows[rows] if self.is_real else unpack_signs(self.rows[rows], self.n)

    def to_numpy(self, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """Return a dense copy of G."""
        matrix = np.empty((self.m, self.n), dtype)
        for rows in iterate_row_blocks(self.m, self.n):
            matrix[rows] = self.get_dense_rows(rows)
        return matrix

    def compute_row_sums(self, x: Ints) -> Numbers:
        """Return Gx. For signs, a row sum is n minus twice the Hamming distance from x."""
        if self.is_real:
            return self.rows @ x
        point, distances = pack_bits(x > 0), np.empty(self.m, np.int64)
        for rows in iterate_row_blocks(*self.rows.shape):
            distances[rows] = np.bitwise_count(self.rows[rows] ^ point).sum(1, dtype=np.uint32)
        return self.n - 2 * distances
