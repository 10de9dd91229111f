"""The Metropolis chain on vertex sets of a fixed size; `pcteach.reference.fixed_size` explains it.

Here a vertex's degree is its number of neighbours in the set, plus one if it is in the set.
"""

import numpy as np

cimport cython
from libc.math cimport exp
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from pcteach.kernels._include.bits cimport get_bit
from pcteach.kernels._include.interrupts cimport (
    InterruptTimer, check_interrupt, report_progress, start_timer,
)
from pcteach.kernels._include.random_stream cimport bitgen_t, draw_uniform, get_bit_generator

# Testing bits against a table, rather than shifting, compiles to vector code on every CPU.
cdef uint32_t MASKS[32]
MASKS[:] = [2**lane for lane in range(32)]


@cython.final
cdef class _DegreeCounter:
    """The degree of every vertex, and the clean-up that estimates the clique from the degrees."""
    cdef const uint64_t[:, ::1] bits
    cdef Py_ssize_t n
    cdef InterruptTimer timer
    cdef int32_t[::1] degrees, estimate_degrees, histogram
    cdef int64_t[::1] estimate

    def __init__(self, bits, size, k):
        self.bits, self.n = bits, len(bits)
        self.degrees, self.estimate_degrees = np.zeros((2, 64 * bits.shape[1]), np.int32)
        self.histogram, self.estimate = np.zeros(size + 1, np.int32), np.zeros(k, np.int64)

    cdef inline int update_degrees(
        self, int32_t *degrees, Py_ssize_t vertex, int32_t sign
    ) except -1 nogil:
        """Add `sign` to the `degrees` of `vertex` and of its neighbours."""
        cdef const uint64_t *row = &self.bits[vertex, 0]
        cdef Py_ssize_t half_word, lane
        cdef uint32_t chunk
        for half_word in range(2 * self.bits.shape[1]):
            chunk = <uint32_t>(row[half_word >> 1] >> (32 * (half_word & 1)))
            for lane in range(32):
                degrees[32 * half_word + lane] += sign if chunk & MASKS[lane] else 0
        degrees[vertex] += sign
        return check_interrupt(&self.timer)

    cdef void select_highest_degrees(self, const int32_t *degrees) noexcept nogil:
        """Store the k vertices of highest degree in `estimate`, using a histogram to select."""
        cdef Py_ssize_t vertex, selected_count = 0
        cdef Py_ssize_t remaining = self.estimate.shape[0], threshold = self.histogram.shape[0] - 1
        cdef int32_t *histogram = &self.histogram[0]
        self.histogram[:] = 0
        for vertex in range(self.n):
            histogram[degrees[vertex]] += 1
        while histogram[threshold] < remaining:
            remaining -= histogram[threshold]
            threshold -= 1
        for vertex in range(self.n):
            if degrees[vertex] > threshold or (degrees[vertex] == threshold and remaining):
                remaining -= degrees[vertex] == threshold
                self.estimate[selected_count] = vertex
                selected_count += 1

    cdef int clean_up(self, Py_ssize_t rounds) except -1 nogil:
        """Update `estimate`, and return whether it is a clique."""
        cdef Py_ssize_t i, j
        self.select_highest_degrees(&self.degrees[0])
        for _ in range(rounds - 1):
            self.estimate_degrees[:] = 0
            for i in range(self.estimate.shape[0]):
                self.update_degrees(&self.estimate_degrees[0], self.estimate[i], 1)
            self.select_highest_degrees(&self.estimate_degrees[0])
        for i in range(self.estimate.shape[0]):
            check_interrupt(&self.timer)
            for j in range(i):
                if not get_bit(&self.bits[self.estimate[i], 0], self.estimate[j]):
                    return False
        return True

    cdef int can_move(
        self, const int64_t *vertex_order, Py_ssize_t size, Py_ssize_t max_delta_E
    ) except -1 nogil:
        """Return whether some swap raises the energy by at most `max_delta_E`."""
        cdef Py_ssize_t i, j, old, new, max_outside_degree = 0
        cdef const int32_t *degrees = &self.degrees[0]
        if max_delta_E == size - 1:
            return size < self.n
        for j in range(size, self.n):
            max_outside_degree = max(max_outside_degree, degrees[vertex_order[j]])
        for i in range(size):
            old = vertex_order[i]
            if degrees[old] - 1 - max_outside_degree > max_delta_E:
                continue
            for j in range(size, self.n):
                new = vertex_order[j]
                if compute_delta_E(degrees, &self.bits[old, 0], old, new) <= max_delta_E:
                    return True
            check_interrupt(&self.timer)
        return False


cdef inline Py_ssize_t compute_delta_E(
    const int32_t *degrees, const uint64_t *old_row, Py_ssize_t old, Py_ssize_t new
) noexcept nogil:
    """Return the change in the number of missing edges if `new` replaces `old`."""
    return (degrees[old] - 1) - (degrees[new] - get_bit(old_row, new))


def swap_chain(
    const uint64_t[:, ::1] bits, start, double beta, Py_ssize_t k, Py_ssize_t rounds, bint stop,
    double max_attempts, int64_t max_moves, Py_ssize_t max_delta_E, rng,
):
    """Run the chain, and test the stopping conditions before each sweep.

    Parameters
    ----------
    bits : uint64 array of shape (N, ⌈N/64⌉), input
        The packed adjacency matrix.
    start : int64 array of shape (M,), input
        The initial set.
    beta : float
        The inverse temperature.
    k, rounds : int
        The size of the clean-up's result, and its number of rounds.
    stop : bool
        Whether to stop when the clean-up is a clique.
    max_attempts, max_moves : float, int
        The limits on the run.
    max_delta_E : int
        The set is absorbing if every swap raises the energy by more than this. At most M - 1.
    rng : numpy.random.Generator, input and output
        The source of random numbers.

    Returns
    -------
    members, estimate : int64 arrays of shapes (M,) and (k,)
        The final set and its clean-up.
    clock, move_count : int
        The numbers of attempts and of accepted attempts.
    is_absorbed : bool
        Whether the run stopped at an absorbing set.
    """
    cdef Py_ssize_t size = len(start)
    cdef _DegreeCounter counter = _DegreeCounter(bits, size, k)
    # The first `size` entries are the set, and the others are its complement.
    cdef int64_t[::1] vertex_order = np.concatenate([start, np.delete(np.arange(len(bits)), start)])
    cdef double[::1] acceptance = np.empty(size)
    cdef int32_t *degrees = &counter.degrees[0]
    cdef bitgen_t *stream = get_bit_generator(rng)
    cdef Py_ssize_t n = len(bits), i, j, old, new, delta_E
    cdef int64_t clock = 0, move_count = 0, next_sweep = 0, checked_move_count = -1
    cdef bint is_absorbed = False
    cdef InterruptTimer timer = start_timer()
    with rng.bit_generator.lock, nogil:
        for i in range(size):
            counter.update_degrees(degrees, vertex_order[i], 1)
            acceptance[i] = exp(-beta * i)
        while clock < max_attempts and move_count < max_moves:
            if clock == next_sweep:
                next_sweep += n
                report_progress(&timer, max(clock / max_attempts, <double>move_count / max_moves))
                if stop and counter.clean_up(rounds):
                    break
                if move_count != checked_move_count:  # an unchanged set needs no new test
                    checked_move_count = move_count
                    is_absorbed = not counter.can_move(&vertex_order[0], size, max_delta_E)
                    if is_absorbed:
                        break
            clock += 1
            i = <Py_ssize_t>(draw_uniform(stream) * size)
            j = size + <Py_ssize_t>(draw_uniform(stream) * (n - size))
            old, new = vertex_order[i], vertex_order[j]
            delta_E = compute_delta_E(degrees, &bits[old, 0], old, new)
            if delta_E <= 0 or draw_uniform(stream) < acceptance[delta_E]:
                vertex_order[i], vertex_order[j] = new, old
                counter.update_degrees(degrees, new, 1)
                counter.update_degrees(degrees, old, -1)
                move_count += 1
        counter.clean_up(rounds)
    members = np.array(vertex_order[:size])
    return members, np.asarray(counter.estimate), clock, move_count, is_absorbed
