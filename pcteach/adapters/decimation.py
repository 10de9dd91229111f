"""`pcteach.reference.decimation` behind the signatures that its kernel documents."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from pcteach._utils.bitsets import pack_bits, unpack_bits
from pcteach._utils.cancellation import raise_if_cancelled
from pcteach._utils.types import Bits, Floats, Ints
from pcteach.reference import decimation

# This node count takes about as long as one batch of the reference's plateau search.
_NODES_PER_BATCH = 500


def extract_subgraph(bits: Bits, vertices: Ints) -> Bits:
    """Return the subgraph induced by `vertices`, which must be sorted."""
    return pack_bits(unpack_bits(bits[vertices], len(bits))[:, vertices])


def compute_fields(bits: Bits, k: int, iterations: int) -> Floats:
    """Return the field of each vertex after `iterations` of approximate message passing."""
    return decimation.compute_fields(unpack_bits(bits, len(bits)), k, iterations)


def search_neighbourhoods(
    bits: Bits, k: int, target_size: int, budgets: Iterable[float], batch_cost: float
) -> Iterator[tuple[Ints, float]]:
    """Yield the largest clique so far, and the cost since the previous yield, after each batch.

    The search restarts for each of `budgets`, and ends after an exhaustive pass. A clique of
    `target_size` is yielded only once it is maximal.
    """
    adjacent, best = unpack_bits(bits, len(bits)), list[int]()
    for budget in budgets:
        cliques = decimation.search_neighbourhoods(adjacent, k, budget, target_size)
        try:
            for node_count in itertools.count(1):
                best = max(best, next(cliques), key=len)
                if len(best) < target_size:
                    should_yield = node_count % _NODES_PER_BATCH == 0
                else:
                    should_yield = not adjacent[best].all(axis=0).any()
                if should_yield:
                    yield np.array(best, np.int64), batch_cost
                raise_if_cancelled()
        except StopIteration as end:
            yield np.array(best, np.int64), 0.0
            if end.value:  # the pass was exhaustive
                return
