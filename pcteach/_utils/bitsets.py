"""Rows of booleans stored 64 to a word: entry j is bit j % 64 of word j // 64.

The padding bits of the last word are always 0.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.types import Bits, Bools, Signs


def count_words(length: int) -> int:
    return (length + 63) // 64


def allocate_aligned(allocate: Callable[..., Bits], *shape: int) -> Bits:
    """Call `np.zeros` or `np.empty`, aligned to a cache line so that no vector load spans two."""
    size = math.prod(shape)
    words = allocate(size + 8, np.uint64)
    start = -words.ctypes.data % 64 // 8
    return words[start : start + size].reshape(shape)


def pack_bits(rows: ArrayLike) -> Bits:
    """Pack booleans along the last axis."""
    packed = np.packbits(np.asarray(rows), axis=-1, bitorder="little")
    padded = np.zeros((*packed.shape[:-1], (packed.shape[-1] + 7) // 8 * 8), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def unpack_bits(bits: Bits, length: int) -> Bools:
    """Return the first `length` booleans of each row: the inverse of `pack_bits`."""
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=length, bitorder="little").view(np.bool_)


def unpack_signs(bits: Bits, length: int) -> Signs:
    """Like `unpack_bits`, with +1 for a set bit and -1 for a clear one."""
    signs = unpack_bits(bits, length).view(np.int8)
    signs *= 2
    signs -= 1
    return signs


def draw_random_bits(row_count: int, length: int, rng: np.random.Generator) -> Bits:
    """Return `row_count` bitsets of `length` uniform random bits."""
    bits = np.empty((row_count, count_words(length)), np.uint64)
    for block in iterate_row_blocks(*bits.shape):
        bits[block] = rng.integers(2**64, size=bits[block].shape, dtype=np.uint64)
    bits &= pack_bits(np.ones(length, np.bool_))
    return bits


def iterate_row_blocks(row_count: int, width: int, *, entries: int = 2**18) -> Iterator[slice]:
    """Yield row slices of about `entries` entries, which keep temporaries in the cache.

    Python also handles Ctrl-C between two slices.
    """
    step = max(1, entries // max(width, 1))
    for start in range(0, row_count, step):
        yield slice(start, min(start + step, row_count))
