"""Operations on square bit matrices that are stored as one bitset per row."""

__lazy_modules__ = ["pcteach.kernels"]

from collections.abc import Callable
from functools import cache

import numpy as np

from pcteach._utils.bitsets import count_words, iterate_row_blocks
from pcteach._utils.types import Bits, Ints
from pcteach.adapters import transpose as adapter
from pcteach.kernels import transpose as kernel

_STRIP_HEIGHT = 512  # 512 columns occupy one cache line of each row


def count_degrees(bits: Bits) -> Ints:
    degrees = np.empty(len(bits), np.int64)
    for rows in iterate_row_blocks(*bits.shape):
        degrees[rows] = np.bitwise_count(bits[rows]).sum(1, dtype=np.uint32)
    return degrees


@cache
def _select_transpose() -> Callable[[Bits], Bits]:
    """Return the kernel if it is compiled, else its adapter, since Graph has no `backend`."""
    try:
        return kernel.transposed
    except ModuleNotFoundError:
        return adapter.transposed


def transpose_strip(bits: Bits, rows: slice) -> Bits:
    """Return the slice `rows` of the transpose. ``rows.start`` must be a multiple of 64."""
    strip = np.ascontiguousarray(bits[:, rows.start // 64 : count_words(rows.stop)])
    return _select_transpose()(strip)[: rows.stop - rows.start]


def split_into_strips(n: int) -> list[slice]:
    """Split `n` rows into slices for `transpose_strip`."""
    return [slice(start, min(start + _STRIP_HEIGHT, n)) for start in range(0, n, _STRIP_HEIGHT)]


def symmetrize_bits(bits: Bits) -> None:
    """Add the reverse of every edge, in place."""
    for rows in split_into_strips(len(bits)):
        bits[rows] |= transpose_strip(bits, rows)
