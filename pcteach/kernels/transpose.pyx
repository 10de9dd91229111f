"""The transpose of a matrix of bits, for callers in Python."""

import numpy as np

from libc.stdint cimport uint64_t

from pcteach.kernels._include.transpose cimport transpose_bits


def transposed(const uint64_t[:, ::1] bits):
    """Return the transpose of a packed bit matrix.

    Parameters
    ----------
    bits : uint64 array of shape (M, W), input
        The matrix, with one bitset for each row.

    Returns
    -------
    uint64 array of shape (64 W, ⌈M/64⌉)
        One bitset for each column, including the padding columns.
    """
    columns = np.empty((64 * bits.shape[1], (bits.shape[0] + 63) // 64), np.uint64)
    cdef uint64_t[:, ::1] out = columns
    with nogil:
        transpose_bits(bits, &out[0, 0], out.shape[1], 1)
    return columns
