"""Markov chains on cliques: Metropolis, kinetic Monte Carlo and replica exchange.

`pcteach.reference.chain` explains the algorithms. The clock counts attempts, in a double because
it can exceed 2⁶³. In the shapes below, N is the number of vertices, W = ⌈N/64⌉, and S exceeds every
size that the clique can reach.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, exp, floor, log, log1p
from libc.stdint cimport int32_t, int64_t, uint64_t, uintptr_t

from pcteach.kernels._include.bits cimport (
    align_to_cache_line, find_nth_set_bit, flip_bit, get_bit, set_first_bits,
)
from pcteach.kernels._include.clique cimport (
    Clique, add_vertex, get_candidates, remove_member, update_stack,
)
from pcteach.kernels._include.interrupts cimport InterruptTimer, report_progress, start_timer
from pcteach.kernels._include.random_stream cimport bitgen_t, draw_uniform, get_bit_generator

from pcteach._utils.bitsets import pack_bits
from pcteach._utils.outcomes import ChainOutcome, TemperingOutcome

cdef enum:
    ATTEMPTS_PER_REPORT = 1024  # keeps the progress report out of the cost of a rejected attempt

cdef tuple EMPTY_MOVE_LOG = (np.empty(0), np.empty(0, np.int32))


@cython.final
cdef class _Chain:
    """The state of one chain: its clique, rates, clock and recorded data."""
    cdef Clique clique
    cdef Py_ssize_t n, snapshot_count
    cdef double clock, progress_per_attempt, progress_per_move
    cdef int64_t move_count
    cdef bint keep_history
    cdef InterruptTimer timer
    cdef const double[::1] add, remove, snapshot_times
    cdef int64_t[::1] members
    cdef double[::1] time_at_size, move_times
    cdef int32_t[::1] move_codes
    cdef uint64_t[::1] stack_memory
    cdef uint64_t[:, ::1] snapshots

    def __init__(
        self, const uint64_t[:, ::1] bits, start, add, remove, snapshot_times, keep_history
    ):
        self.n, self.add, self.remove = len(bits), add, remove
        self.snapshot_times, self.keep_history = snapshot_times, keep_history
        members = np.zeros(len(add), np.int64)
        members[:len(start)] = start
        self.members = members
        if keep_history:
            self.move_times, self.move_codes = EMPTY_MOVE_LOG
        self.time_at_size = np.zeros(len(add))
        self.snapshots = np.zeros((len(snapshot_times), bits.shape[1]), np.uint64)
        self.stack_memory = np.empty(len(add) * bits.shape[1] + 8, np.uint64)
        cdef uint64_t *stack = align_to_cache_line(&self.stack_memory[0])
        set_first_bits(stack, self.n, bits.shape[1])
        self.clique = Clique(&bits[0, 0], bits.shape[1], &self.members[0], len(start), stack, 0)
        update_stack(&self.clique, 0)

    cdef inline double get_move_probability(self, const Clique *clique) noexcept nogil:
        """Return the probability that one attempt with this chain's rates changes `clique`."""
        cdef Py_ssize_t s = clique.size
        return (clique.candidate_count * self.add[s] + s * self.remove[s]) / self.n

    cdef inline void advance_clock(self, double until) noexcept nogil:
        """Set the clock to `until`, and attribute the elapsed time to the current clique."""
        cdef Py_ssize_t s
        self.time_at_size[self.clique.size] += until - self.clock
        self.clock = until
        while (
            self.snapshot_count < self.snapshot_times.shape[0]
            and self.snapshot_times[self.snapshot_count] < until
        ):
            for s in range(self.clique.size):
                flip_bit(&self.snapshots[self.snapshot_count, 0], self.clique.members[s])
            self.snapshot_count += 1

    cdef void set_progress_scale(self, double max_attempts, double max_moves) noexcept:
        self.progress_per_attempt = 1 / max(max_attempts, 1)
        self.progress_per_move = 1 / max(max_moves, 1)

    cdef inline int update_progress(self, double clock) except -1 nogil:
        cdef double completed = max(
            clock * self.progress_per_attempt, self.move_count * self.progress_per_move
        )
        return report_progress(&self.timer, completed)

    cdef int grow_move_log(self) except -1 with gil:
        """Double the capacity of the log, so that appending takes amortised constant time."""
        capacity = max(2 * self.move_count, 1024)
        times, codes = np.empty(capacity), np.empty(capacity, np.int32)
        times[:self.move_count], codes[:self.move_count] = self.move_times, self.move_codes
        self.move_times, self.move_codes = times, codes
        return 0

    cdef inline int count_move(self, Py_ssize_t code) except -1 nogil:
        """Count and log a move. `code` is v for adding vertex v, and -1 - v for removing it."""
        if self.keep_history:
            if self.move_count == self.move_times.shape[0]:
                self.grow_move_log()
            self.move_times[self.move_count] = self.clock
            self.move_codes[self.move_count] = <int32_t>code
        self.move_count += 1
        return self.update_progress(self.clock)

    cdef get_members(self):
        return np.array([self.clique.members[s] for s in range(self.clique.size)], np.int64)

    cdef get_outcome(self):
        move_times, move_codes = EMPTY_MOVE_LOG
        if self.keep_history:
            move_times = np.asarray(self.move_times)[:self.move_count]
            move_codes = np.asarray(self.move_codes)[:self.move_count]
        return ChainOutcome(
            self.get_members(), self.clock, self.move_count,
            self.get_move_probability(&self.clique), np.asarray(self.time_at_size),
            np.asarray(self.snapshots)[:self.snapshot_count], move_times, move_codes,
        )


def metropolis(
    bits, start, add, remove, Py_ssize_t target_size, double max_attempts, int64_t max_moves,
    snapshot_times, keep_history, rng, double min_probability,
):
    """Run the Metropolis algorithm one attempt at a time.

    Parameters
    ----------
    bits, start, add, remove, target_size, max_attempts, max_moves
        As in `rejection_free`.
    snapshot_times, keep_history, rng
        As in `rejection_free`.
    min_probability : float
        Stop at a clique whose probability of moving in one attempt is at most this.

    Returns
    -------
    ChainOutcome
        The state after the last move.
    """
    cdef _Chain chain = _Chain(bits, start, add, remove, snapshot_times, keep_history)
    chain.set_progress_scale(max_attempts, max_moves)
    cdef Clique *clique = &chain.clique
    cdef bitgen_t *stream = get_bit_generator(rng)
    cdef uint64_t[::1] is_member = pack_bits(np.isin(np.arange(chain.n), start))
    cdef Py_ssize_t vertex, index
    cdef double clock = 0
    if chain.get_move_probability(clique) <= min_probability:
        return chain.get_outcome()
    with rng.bit_generator.lock, nogil:
        while clique.size != target_size and clock < max_attempts and chain.move_count < max_moves:
            clock += 1
            if <int64_t>clock % ATTEMPTS_PER_REPORT == 0:
                chain.update_progress(clock)
            vertex = <Py_ssize_t>(draw_uniform(stream) * chain.n)
            if get_bit(&is_member[0], vertex):
                if draw_uniform(stream) >= chain.remove[clique.size]:
                    continue
                index = 0
                while clique.members[index] != vertex:
                    index += 1
                chain.advance_clock(clock)
                remove_member(clique, index)
            elif (
                get_bit(get_candidates(clique), vertex)
                and draw_uniform(stream) < chain.add[clique.size]
            ):
                chain.advance_clock(clock)
                add_vertex(clique, vertex)
            else:
                continue
            flip_bit(&is_member[0], vertex)
            chain.count_move(vertex if get_bit(&is_member[0], vertex) else -1 - vertex)
            if chain.get_move_probability(clique) <= min_probability:
                break
    return chain.get_outcome()


cdef inline double attempts_until_success(double q, bitgen_t *stream) noexcept nogil:
    cdef double u = 1 - draw_uniform(stream)
    if not 0 < q < 1:
        return 1 if q >= 1 else INFINITY
    return floor(log(u) / log1p(-q)) + 1


cdef int move_by_move(
    _Chain chain, Py_ssize_t target_size, double until, int64_t max_moves, bitgen_t *stream
) except -1 nogil:
    """Run kinetic Monte Carlo, and leave the clock at the last move."""
    cdef Clique *clique = &chain.clique
    cdef Py_ssize_t s, candidate_count, index, code
    cdef double add_rate, remove_rate, move_time
    while clique.size != target_size and chain.clock < until and chain.move_count < max_moves:
        s, candidate_count = clique.size, clique.candidate_count
        add_rate, remove_rate = candidate_count * chain.add[s], s * chain.remove[s]
        move_time = chain.clock + attempts_until_success((add_rate + remove_rate) / chain.n, stream)
        if move_time > until:
            break
        chain.advance_clock(move_time)
        if draw_uniform(stream) < add_rate / (add_rate + remove_rate):
            index = <Py_ssize_t>(draw_uniform(stream) * candidate_count)
            code = find_nth_set_bit(get_candidates(clique), index)
            add_vertex(clique, code)
        else:
            index = <Py_ssize_t>(draw_uniform(stream) * s)
            code = -1 - clique.members[index]
            remove_member(clique, index)
        chain.count_move(code)
    return 0


def rejection_free(
    bits, start, add, remove, Py_ssize_t target_size, double max_attempts, int64_t max_moves,
    snapshot_times, keep_history, rng,
):
    """Run the same chain by kinetic Monte Carlo, which skips the rejected attempts.

    Parameters
    ----------
    bits : uint64 array of shape (N, W), input
        The packed adjacency matrix.
    start : int64 array of shape (s,), input
        The members of the initial clique.
    add, remove : float64 arrays of shape (S,), input
        The acceptance probabilities at each clique size.
    target_size : int
        Stop at a clique of this size; -1 disables the condition.
    max_attempts : float
        Make no move after this time.
    max_moves : int
        Stop after this many moves.
    snapshot_times : float64 array of shape (T,), input
        The times, in ascending order, at which to record the clique.
    keep_history : bool
        Whether to log every move.
    rng : numpy.random.Generator, input and output
        The source of random numbers.

    Returns
    -------
    ChainOutcome
        The state after the last move.
    """
    cdef _Chain chain = _Chain(bits, start, add, remove, snapshot_times, keep_history)
    chain.set_progress_scale(max_attempts, max_moves)
    cdef bitgen_t *stream = get_bit_generator(rng)
    with rng.bit_generator.lock, nogil:
        move_by_move(chain, target_size, max_attempts, max_moves, stream)
    return chain.get_outcome()


cdef inline double get_swap_probability(
    _Chain first, _Chain second, double beta_gap, const double *energy
) noexcept nogil:
    return exp(min(0.0, beta_gap * (energy[first.clique.size] - energy[second.clique.size])))


cdef inline bint try_swap(
    _Chain first, _Chain second, double beta_gap, const double *energy, bitgen_t *stream
) noexcept nogil:
    if draw_uniform(stream) >= get_swap_probability(first, second, beta_gap, energy):
        return False
    first.clique, second.clique = second.clique, first.clique
    return True


cdef bint are_replicas_absorbed(
    void **replicas, const double[::1] betas, const double *energy, Py_ssize_t hottest,
    double min_probability,
) noexcept nogil:
    """Return whether no clique can move, even with the rates of the `hottest` replica.

    If `min_probability` is 0, also require that no swap can change the size of a replica's clique.
    """
    cdef Py_ssize_t i
    cdef const Clique *clique
    for i in range(betas.shape[0]):
        clique = &(<_Chain>replicas[i]).clique
        if (<_Chain>replicas[hottest]).get_move_probability(clique) > min_probability:
            return False
    for i in range(betas.shape[0] - 1 if min_probability == 0 else 0):
        if (<_Chain>replicas[i]).clique.size != (<_Chain>replicas[i + 1]).clique.size:
            if get_swap_probability(
                <_Chain>replicas[i], <_Chain>replicas[i + 1], betas[i] - betas[i + 1], energy
            ):
                return False
    return True


def tempering(
    bits, start, add, remove, Py_ssize_t target_size, double max_attempts, int64_t max_moves,
    const double[::1] betas, const double[::1] energy, double period, rng, double min_probability,
):
    """Run replica exchange on R rejection-free chains.

    Parameters
    ----------
    bits, start, target_size, rng
        As in `rejection_free`.
    add, remove : float64 arrays of shape (R, S), input
        The acceptance probabilities of each replica.
    max_attempts, max_moves : float, int
        Limits on the totals over all replicas.
    betas : float64 array of shape (R,), input
        The inverse temperature of each replica.
    energy : float64 array of shape (S,), input
        The energy at each clique size.
    period : float
        The number of attempts of each replica between two rounds of swaps.
    min_probability : float
        Stop after a round if no clique's probability of moving in one attempt exceeds this.

    Returns
    -------
    TemperingOutcome
        The final state.
    """
    cdef Py_ssize_t i, last = len(betas) - 1, hottest = np.argmin(betas)
    cdef list chains = [
        _Chain(bits, start, *rates, np.empty(0), False) for rates in zip(add, remove)
    ]
    # A list cannot be indexed without the GIL, but an array of its items' addresses can.
    cdef uintptr_t[::1] addresses = np.array([<uintptr_t><void *>c for c in chains], np.uintp)
    cdef void **replicas = <void **>&addresses[0]
    cdef int64_t[::1] swap_counts = np.zeros(last, np.int64)
    cdef int64_t move_count = 0, round_count = 0
    cdef InterruptTimer timer = start_timer()
    cdef double clock = 0, until, completed
    cdef bint is_finished = False, is_absorbed = False
    cdef bitgen_t *stream = get_bit_generator(rng)
    with rng.bit_generator.lock, nogil:
        while not (is_finished or is_absorbed):
            for i in range(last + 1):
                (<_Chain>replicas[i]).clock, (<_Chain>replicas[i]).move_count = 0, 0
                until = min(period, max_attempts - clock)
                move_by_move(
                    <_Chain>replicas[i], target_size, until, max_moves - move_count, stream
                )
                move_count += (<_Chain>replicas[i]).move_count
                is_finished = (
                    (<_Chain>replicas[i]).clique.size == target_size or move_count >= max_moves
                )
                if not is_finished:
                    (<_Chain>replicas[i]).advance_clock(until)
                clock += (<_Chain>replicas[i]).clock
                is_finished = is_finished or clock >= max_attempts
                if is_finished:
                    break
            else:
                completed = <double>move_count / max(max_moves, 1)
                report_progress(&timer, max(completed, clock / max(max_attempts, 1)))
                for i in range(last):
                    swap_counts[i] += try_swap(
                        <_Chain>replicas[i], <_Chain>replicas[i + 1], betas[i] - betas[i + 1],
                        &energy[0], stream,
                    )
                round_count += 1
                is_absorbed = are_replicas_absorbed(
                    replicas, betas, &energy[0], hottest, min_probability
                )
    return TemperingOutcome(
        [(<_Chain>chain).get_members() for chain in chains], clock, move_count, is_absorbed,
        np.array([(<_Chain>chain).time_at_size for chain in chains]), np.asarray(swap_counts),
        round_count,
    )
