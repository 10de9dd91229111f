"""Simulated annealing; `pcteach.reference.annealing` explains it.

A row's slack is the number of flips between its sum and a bound, negative if the row is violated.
A flip changes the energy only through rows with slack ≤ 0, so two popcounts per 64 rows give the
change. The slacks are bit-sliced counters, so one word operation also updates 64 of them.
"""

import numpy as np

from libc.math cimport exp
from libc.stdint cimport int8_t, int64_t, uint64_t

from pcteach.kernels._include.bits cimport popcount
from pcteach.kernels._include.interrupts cimport InterruptTimer, report_progress, start_timer
from pcteach.kernels._include.random_stream cimport bitgen_t, draw_uniform, get_bit_generator
from pcteach.kernels._include.transpose cimport transpose_bits

from pcteach._utils.bitsets import pack_bits

cdef enum:
    CACHE_SIZE = 64  # each sweep caches the acceptance probabilities for ΔE < CACHE_SIZE
    EXTRA_PLANES = 3  # the additional bit planes `tight`, `carry` and `row_mask`


ctypedef struct Slacks:  # the slacks of all rows with respect to one bound
    Py_ssize_t word_count, digit_count
    uint64_t *planes  # the bit planes of the slacks in two's complement, lowest digit first
    uint64_t *violated  # rows with slack < 0: the last plane
    uint64_t *tight  # rows with slack <= 0
    uint64_t *carry
    const uint64_t *row_mask  # the bits that correspond to a row


cdef inline int64_t compute_energy_change(
    const Slacks *lower, const Slacks *upper, bint has_upper, const uint64_t *column,
    uint64_t sign_mask,
) noexcept nogil:
    """Return ΔE if the row sums in ``column ^ sign_mask`` decrease and the others increase."""
    cdef int64_t delta_E = 0
    cdef uint64_t decreasing, penalised, improved
    cdef Py_ssize_t w
    for w in range(lower.word_count):
        decreasing = column[w] ^ sign_mask
        penalised, improved = decreasing & lower.tight[w], ~decreasing & lower.violated[w]
        if has_upper:
            penalised |= ~decreasing & upper.tight[w]
            improved |= decreasing & upper.violated[w]
        delta_E += <int64_t>popcount(penalised) - popcount(improved)
    return delta_E


cdef inline void update_slacks(
    const Slacks *slacks, const uint64_t *column, uint64_t sign_mask
) noexcept nogil:
    """Decrement the slacks of the rows in ``column ^ sign_mask`` and increment the others."""
    cdef Py_ssize_t w, digit, word_count = slacks.word_count
    cdef uint64_t *plane
    cdef uint64_t *carry = slacks.carry
    cdef uint64_t *tight = slacks.tight
    cdef uint64_t old
    for w in range(word_count):
        carry[w] = tight[w] = slacks.row_mask[w]
    for digit in range(slacks.digit_count):
        plane = slacks.planes + digit * word_count
        for w in range(word_count):
            old = plane[w]
            plane[w] = old ^ carry[w]
            carry[w] &= old ^ column[w] ^ sign_mask
            tight[w] &= ~plane[w]
    for w in range(word_count):
        tight[w] |= slacks.violated[w]


cdef Slacks create_slacks(uint64_t[:, ::1] workspace, slack) except *:
    """Store `slack` in `workspace`, which has one row per binary digit and EXTRA_PLANES more."""
    cdef Py_ssize_t digit_count = workspace.shape[0] - EXTRA_PLANES
    for digit in range(digit_count):
        np.asarray(workspace)[digit] = pack_bits((slack >> digit) & 1)
    np.asarray(workspace)[digit_count] = pack_bits(slack <= 0)
    np.asarray(workspace)[digit_count + 2] = pack_bits(np.ones(len(slack), np.bool_))
    return Slacks(
        workspace.shape[1], digit_count, &workspace[0, 0], &workspace[digit_count - 1, 0],
        &workspace[digit_count, 0], &workspace[digit_count + 1, 0], &workspace[digit_count + 2, 0],
    )


def anneal(constraints, start, const double[::1] betas, rng):
    """Run one Metropolis sweep for each β in `betas`, and stop at energy 0.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    start : int64 array of shape (n,)
        Input. The first point.
    betas : float64 array of shape (max_sweeps,)
        Input. The inverse temperature of each sweep.
    rng : numpy.random.Generator
        Input and output. It supplies the proposals and the acceptance tests.

    Returns
    -------
    x : int8 array of shape (n,)
        The last point.
    energies : int64 array of shape (sweep_count + 1,)
        The energy at the start and after each sweep.
    """
    cdef Py_ssize_t n = constraints.n, word_count = (constraints.m + 63) // 64, sweep = 0, j, _
    cdef int8_t[::1] x = start.astype(np.int8)
    cdef const uint64_t[:, ::1] rows = constraints.rows
    sums, bound = constraints.compute_row_sums(start), constraints.wall
    min_sum, max_sum = (1 - bound, min(bound - 1, n)) if constraints.symmetric else (bound + 1, n)
    cdef uint64_t[:, ::1] columns = np.empty((64 * rows.shape[1], word_count), np.uint64)
    digit_count = (len(start) + 1).bit_length() + 1  # digit_count includes the sign bit
    workspace = np.empty((2, digit_count + EXTRA_PLANES, word_count), np.uint64)
    lower_slacks, upper_slacks = (sums - min_sum) // 2, (max_sum - sums) // 2
    cdef Slacks lower = create_slacks(workspace[0], lower_slacks)
    cdef Slacks upper = create_slacks(workspace[1], upper_slacks)
    cdef bint has_upper = max_sum < n
    cdef int64_t energy = -np.sum(np.minimum(lower_slacks, 0) + np.minimum(upper_slacks, 0))
    cdef int64_t delta_E
    cdef InterruptTimer timer = start_timer()
    cdef int64_t[::1] energies = np.empty(len(betas) + 1, np.int64)
    cdef bitgen_t *stream = get_bit_generator(rng)
    cdef double probabilities[CACHE_SIZE]
    cdef double probability
    cdef uint64_t sign_mask
    cdef const uint64_t *column
    energies[0] = energy
    with rng.bit_generator.lock, nogil:
        transpose_bits(rows, &columns[0, 0], word_count, 1)
        while sweep < betas.shape[0] and energy > 0:
            for delta_E in range(CACHE_SIZE):
                probabilities[delta_E] = -1
            for _ in range(n):
                report_progress(&timer, sweep)
                j = <Py_ssize_t>(draw_uniform(stream) * n)
                sign_mask = -<uint64_t>(x[j] < 0)  # the sums of rows that agree with x[j] decrease
                column = &columns[j, 0]
                if has_upper:  # pass has_upper as a constant, so that the inlined loop vectorises
                    delta_E = compute_energy_change(&lower, &upper, True, column, sign_mask)
                else:
                    delta_E = compute_energy_change(&lower, &upper, False, column, sign_mask)
                if delta_E > 0:
                    probability = probabilities[delta_E] if delta_E < CACHE_SIZE else -1
                    if probability < 0:
                        probability = exp(-betas[sweep] * delta_E)
                        if delta_E < CACHE_SIZE:
                            probabilities[delta_E] = probability
                    if draw_uniform(stream) >= probability:
                        continue
                update_slacks(&lower, column, sign_mask)
                if has_upper:
                    update_slacks(&upper, column, ~sign_mask)
                x[j], energy = -x[j], energy + delta_E
                if energy == 0:
                    break
            sweep += 1
            energies[sweep] = energy
    return np.asarray(x), np.asarray(energies)[:sweep + 1].copy()
