"""`pcteach.reference.plateau` behind the signature that its kernel documents."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator

from pcteach._utils.bitsets import unpack_bits
from pcteach._utils.cancellation import raise_if_cancelled
from pcteach._utils.types import Bits, Ints
from pcteach.reference import plateau


def search_plateaus(
    bits: Bits, target_size: int, swap_limits: Ints, batch_sizes: Iterable[int], rng: Generator
) -> Iterator[Ints]:
    """Yield the largest clique so far after each batch of steps, or on reaching `target_size`."""
    best: list[int] = []
    adjacent = unpack_bits(bits, len(bits))
    cliques = plateau.search_plateaus(adjacent, itertools.cycle(swap_limits.tolist()), rng)
    for steps_left in batch_sizes:
        while steps_left > 0 and len(best) < target_size:
            best, steps_left = max(best, next(cliques), key=len), steps_left - 1
            raise_if_cancelled()
        yield np.array(sorted(best), np.int64)
