"""`pcteach.reference.chain` behind the signatures that its kernel documents."""

import math
from array import array
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from pcteach._utils.bitsets import pack_bits, unpack_bits
from pcteach._utils.cancellation import raise_if_cancelled
from pcteach._utils.outcomes import ChainOutcome, TemperingOutcome
from pcteach._utils.progress import report_progress
from pcteach._utils.types import Bits, Bools, Floats, Ints
from pcteach.reference import chain

type _Moves = Iterator[tuple[float, list[int]]]  # the clock and the clique after each move


def _get_move_probability(adjacent: Bools, add: Floats, remove: Floats, clique: list[int]) -> float:
    """Return the probability that one attempt changes `clique`."""
    s, candidate_count = len(clique), np.count_nonzero(adjacent[clique].all(axis=0))
    return float(candidate_count * add[s] + s * remove[s]) / len(adjacent)


def _record_moves(
    moves: _Moves, adjacent: Bools, start: Ints, add: Floats, remove: Floats, target_size: int,
    max_attempts: float, max_moves: int, snapshot_times: Floats, keep_history: bool,
) -> ChainOutcome:  # fmt: skip
    """Consume `moves` until it ends, or the run reaches `target_size` or `max_moves`."""
    n, members, clock, move_count = len(adjacent), start.tolist(), 0.0, 0
    time_at_size, snapshots = np.zeros(len(add)), list[Bools]()
    move_times, move_codes = array("d"), array("i")
    while len(members) != target_size and move_count < max_moves and (move := next(moves, None)):
        move_time, clique = move
        time_at_size[len(members)] += move_time - clock
        while len(snapshots) < len(snapshot_times) and snapshot_times[len(snapshots)] < move_time:
            snapshots.append(np.isin(np.arange(n), members))
        if keep_history:
            (vertex,) = set(clique) ^ set(members)
            move_times.append(move_time)
            move_codes.append(vertex if vertex in clique else -1 - vertex)
        members, clock, move_count = clique.copy(), move_time, move_count + 1
        report_progress(max(clock / max_attempts, move_count / max_moves))
    return ChainOutcome(
        np.array(members, np.int64), clock, move_count,
        _get_move_probability(adjacent, add, remove, members), time_at_size,
        pack_bits(np.array(snapshots, np.bool_).reshape(-1, n)),
        np.array(move_times), np.array(move_codes, np.int32),
    )  # fmt: skip


def metropolis(
    bits: Bits, start: Ints, add: Floats, remove: Floats, target_size: int, max_attempts: float,
    max_moves: int, snapshot_times: Floats, keep_history: bool, rng: Generator,
    min_probability: float,
) -> ChainOutcome:  # fmt: skip
    """Run `chain.metropolis`, and return the state after its last move."""
    adjacent = unpack_bits(bits, len(bits))

    def generate_moves() -> _Moves:
        clock, clique = 0.0, start.tolist()
        states = chain.metropolis(adjacent, add, remove, rng, clique)
        while _get_move_probability(adjacent, add, remove, clique) > min_probability:
            size = len(clique)
            while len(clique) == size:
                if clock >= max_attempts:
                    return
                clock, clique = clock + 1, next(states)
                if clock % len(bits) == 0:
                    report_progress(clock / max_attempts)
            yield clock, clique

    return _record_moves(
        generate_moves(), adjacent, start, add, remove, target_size, max_attempts, max_moves,
        snapshot_times, keep_history,
    )  # fmt: skip


def rejection_free(
    bits: Bits, start: Ints, add: Floats, remove: Floats, target_size: int, max_attempts: float,
    max_moves: int, snapshot_times: Floats, keep_history: bool, rng: Generator,
) -> ChainOutcome:  # fmt: skip
    """Run `chain.rejection_free`, and return the state after its last move."""
    adjacent = unpack_bits(bits, len(bits))
    return _record_moves(
        chain.rejection_free(adjacent, add, remove, rng, start.tolist(), max_attempts), adjacent,
        start, add, remove, target_size, max_attempts, max_moves, snapshot_times, keep_history,
    )  # fmt: skip


def tempering(
    bits: Bits, start: Ints, add: Floats, remove: Floats, target_size: int, max_attempts: float,
    max_moves: int, betas: Floats, energy: Floats, period: float, rng: Generator,
    min_probability: float,
) -> TemperingOutcome:  # fmt: skip
    """Run `chain.tempering` with rejection-free replicas, which swap every `period` attempts."""
    adjacent, time_at_size = unpack_bits(bits, len(bits)), np.zeros(add.shape)
    clock, move_count, swap_counts, round_count = 0.0, 0, np.zeros(len(betas) - 1, np.int64), 0
    is_finished = is_absorbed = False
    before_swaps, after_swaps = list[list[int]](), list[list[int]]()

    def are_replicas_absorbed(cliques: list[list[int]]) -> bool:
        hottest_rates = add[betas.argmin()], remove[betas.argmin()]
        if any(
            _get_move_probability(adjacent, *hottest_rates, c) > min_probability for c in cliques
        ):
            return False
        return min_probability > 0 or not any(
            s != t and math.exp(min(0.0, (betas[i] - betas[i + 1]) * (energy[s] - energy[t])))
            for i, (s, t) in enumerate(pairwise(map(len, cliques)))
        )

    def advance_replica(i: int, clique: list[int]) -> list[int]:
        nonlocal clock, move_count, is_finished, is_absorbed
        if i == 0 and round_count:
            is_finished = is_absorbed = are_replicas_absorbed(after_swaps)
        if i + 1 < len(before_swaps):
            swap_counts[i] += clique is before_swaps[i + 1]
        if is_finished:
            return clique
        until, elapsed, members = min(period, max_attempts - clock), 0.0, clique.copy()
        moves = chain.rejection_free(adjacent, add[i], remove[i], rng, clique, until)
        while len(members) != target_size and move_count < max_moves:
            move_time, moved = next(moves, (until, None))
            time_at_size[i, len(members)] += move_time - elapsed
            elapsed = move_time
            if moved is None:
                break
            members, move_count = moved.copy(), move_count + 1
            raise_if_cancelled()
        clock += elapsed
        is_finished = (
            len(members) == target_size or clock >= max_attempts or move_count >= max_moves
        )
        return members

    for cliques in chain.tempering(advance_replica, betas, energy, rng, start.tolist()):
        if is_finished:
            break
        # The reference applies the swaps to `cliques` in place when it is resumed.
        before_swaps, after_swaps, round_count = cliques.copy(), cliques, round_count + 1
        report_progress(max(clock / max_attempts, move_count / max_moves))
    return TemperingOutcome(
        [np.array(clique, np.int64) for clique in cliques], clock, move_count, is_absorbed,
        time_at_size, swap_counts, round_count,
    )  # fmt: skip
