"""`pcteach.reference.fixed_size` behind the signature that its kernel documents."""

import numpy as np
from numpy.random import Generator

from pcteach._utils.bitsets import unpack_bits
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Bits, Bools, Ints
from pcteach.reference import fixed_size


def _can_move(adjacent: Bools, members: Ints, max_delta_E: int) -> bool:
    """Return whether some swap raises the energy by at most `max_delta_E`."""
    outside = np.delete(np.arange(len(adjacent)), members)
    degrees = adjacent[members].sum(axis=0)
    return any(
        (degrees[old] - (degrees[outside] - adjacent[old, outside]) <= max_delta_E).any()
        for old in members
    )


def swap_chain(
    bits: Bits, start: Ints, beta: float, k: int, rounds: int, stop: bool,
    max_attempts: float, max_moves: int, max_delta_E: int, rng: Generator,
) -> tuple[Ints, Ints, int, int, bool]:  # fmt: skip
    """Run `fixed_size.swap_chain`, and test the stopping conditions before each sweep."""
    n, members, clock, move_count, is_absorbed = len(bits), start, 0, 0, False
    adjacent = unpack_bits(bits, n)
    states = fixed_size.swap_chain(adjacent, start, beta, rng)
    while clock < max_attempts and move_count < max_moves:
        if clock % n == 0:
            report_progress(max(clock / max_attempts, move_count / max_moves))
            if stop:
                estimate = fixed_size.clean_up(adjacent, members, k, rounds)
                if adjacent[np.ix_(estimate, estimate)].sum() == k * (k - 1):
                    break
            if is_absorbed := not _can_move(adjacent, members, max_delta_E):
                break
        previous, members = members.tobytes(), next(states)
        clock, move_count = clock + 1, move_count + (members.tobytes() != previous)
    estimate = fixed_size.clean_up(adjacent, members, k, rounds)
    return members, estimate, clock, move_count, is_absorbed
