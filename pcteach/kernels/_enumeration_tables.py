"""The look-up table of `pcteach.kernels.enumeration`, and the division of its work into chunks.

A point is an n-bit number, its *code*: bit j is set where x_j = +1. The last 12 bits are its low
part and the rest its high part. A row sum depends on the high part only through its Hamming
distance d from the high part of the pattern.
"""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait

import numpy as np

from pcteach._utils.bitsets import allocate_aligned, iterate_row_blocks, pack_bits
from pcteach._utils.cancellation import open_thread_pool
from pcteach._utils.constraints import Constraints
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Bits
from pcteach.reference.enumeration import CONFIDENCE_SIGMAS
from pcteach.reference.rows import room

_LOW_BITS = 12
_CHUNK_SIZE = 2**18  # the number of high parts per task; a task takes a few milliseconds
_SAMPLE_COUNT, _RANGE_COUNT = 2**8, 2**16  # an estimate samples 256 of 65,536 equal ranges
_POLL_SECONDS = 0.05


def _create_table(constraints: Constraints) -> Bits:
    """Return the table whose entry [r, d] is the bitset of the low parts that satisfy row r.

    Low part 64w + b is bit b of word w, so a word depends only on the pattern's last six bits and
    on the Hamming distance over all other bits.
    """
    n, six_bits = constraints.n, np.arange(64, dtype=np.uint64)
    high_distances = np.arange(max(n - _LOW_BITS, 0) + 1)[:, None]
    other_distances = np.arange(len(high_distances) + 6)[:, None]
    sums = n - 2.0 * (other_distances + np.arange(7))
    is_allowed = room(sums, constraints.wall, constraints.symmetric) >= 0
    table = allocate_aligned(np.empty, constraints.m, len(high_distances), 64)
    for rows in iterate_row_blocks(constraints.m, table[0].size):
        last, middle = constraints.rows[rows] & 63, constraints.rows[rows] >> 6 & 63
        words = pack_bits(is_allowed[:, np.bitwise_count(last ^ six_bits)])[..., 0]
        word_indices = high_distances + np.bitwise_count(middle ^ six_bits)[:, None]
        table[rows] = words.T.take(word_indices + len(words) * np.arange(len(last))[:, None, None])
    if n < _LOW_BITS:
        table &= pack_bits(np.arange(2**_LOW_BITS) < 2**n)
    return table


class SearchSpace:
    """The high parts to enumerate. A task takes this object and a range of high parts."""

    def __init__(self, constraints: Constraints) -> None:
        self.table, self.rows = _create_table(constraints), constraints.rows[:, 0] >> _LOW_BITS
        # In the symmetric model -x is a solution whenever x is, so half of the cube suffices.
        self.multiplicity = 2 if constraints.symmetric and constraints.n > _LOW_BITS else 1
        self.high_count = 2 ** max(constraints.n - _LOW_BITS, 0) // self.multiplicity

    def estimate_lower_bound(self, count_range: Callable[[SearchSpace, int, int], int]) -> float:
        """Return a lower confidence bound on the solution count, from a sample of the cube."""
        width = self.high_count // _RANGE_COUNT
        if width == 0:
            return 0.0
        starts = np.random.default_rng(0).choice(_RANGE_COUNT, _SAMPLE_COUNT, replace=False) * width
        counts = np.array([count_range(self, start, start + width) for start in starts.tolist()])
        standard_error = counts.std() / _SAMPLE_COUNT**0.5
        return (
            self.multiplicity * _RANGE_COUNT * (counts.mean() - CONFIDENCE_SIGMAS * standard_error)
        )

    def map_chunks[T](
        self, task: Callable[[SearchSpace, int, int], T], threads: int
    ) -> Generator[T]:
        """Yield the results of `task` on consecutive ranges of high parts, in order."""
        if self.high_count <= _CHUNK_SIZE:
            yield task(self, 0, self.high_count)
            return
        starts = range(0, self.high_count, _CHUNK_SIZE)
        pending: deque[Future[T]] = deque()
        with open_thread_pool(threads) as pool:
            for start in starts:
                pending.append(pool.submit(task, self, start, start + _CHUNK_SIZE))
                while len(pending) > (2 * threads if start != starts[-1] else 0):
                    # A wait without a timeout ignores Ctrl-C on Windows.
                    if wait([pending[0]], timeout=_POLL_SECONDS).done:
                        yield pending.popleft().result()
                    report_progress(start / self.high_count)
