# `pcteach.reference.decimation.compute_fields`, for a set of candidates in a larger graph.
#
# A belief ψ is quantised to 0, 1, 2, 4 or 8 units, where 8 units are its cap. The product A ψ is
# then a sum of rows of A, each shifted by the level of its belief. The only operation that handles
# one vertex at a time is listing those rows.

from libc.math cimport erfc, log, sqrt
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from pcteach.kernels._include.bit_sliced cimport (
    SlicedIntegers, add_rows, assign_class_values, filter_by_threshold, sum_values,
)
from pcteach.kernels._include.bits cimport count_set_bits
from pcteach.kernels._include.interrupts cimport InterruptTimer
from pcteach.kernels._include.subgraph cimport Matrix

cdef enum:
    LEVEL_COUNT = 4  # level c is the set of vertices whose belief is 2^c units
    CAP_UNITS = 8  # the belief at the highest level
    # From this signal-to-noise ratio K² (1 - p) / (N p), one iteration identifies the clique.
    SUFFICIENT_SNR = 6


cdef struct BeliefLimits:  # the reference's constants of the same names
    double max_prior, max_belief, max_belief_to_prior


cdef struct Fields:
    SlicedIntegers sums  # a candidate's field is scale · (sum - mean)
    double scale, mean, variance, p
    bint has_beliefs
    int iteration_count
    uint64_t *input_beliefs  # the input beliefs of this iteration, one bitset per level
    uint64_t *beliefs  # the output beliefs of this iteration, one bitset per level


cdef inline int compute_degree_fields(
    Fields *h, Matrix graph, const uint64_t *candidates, Py_ssize_t n, double prior,
    InterruptTimer *timer,
) except -1 nogil:
    """Run the first iteration, in which the belief of each of the `n` candidates is `prior`."""
    # Equal beliefs give a constant Onsager term, which is the same as none.
    memset(h.input_beliefs, 0, sizeof(uint64_t) * LEVEL_COUNT * graph.word_count)
    assign_class_values(&h.sums, h.input_beliefs, NULL, 0, 0, n)
    add_rows(h.sums, graph, candidates, 0, timer)
    h.mean = <double>sum_values(h.sums, candidates) / n
    h.p = h.mean / max(n - 1, 1)
    h.scale = prior / h.p if 0 < h.p < 1 else 1
    h.variance = h.p * (1 - h.p) * h.scale * h.scale * n
    return 0


cdef inline int compute_belief_fields(
    Fields *h, Fields previous, Matrix graph, const uint64_t *candidates, Py_ssize_t n, double unit,
    Py_ssize_t min_level, InterruptTimer *timer,
) except -1 nogil:
    """Run a later iteration. Beliefs below `min_level` count as 0, so their rows are skipped."""
    cdef Py_ssize_t word_count = graph.word_count, c, w
    cdef int64_t[LEVEL_COUNT] offsets
    cdef int64_t uncapped_sum = 0, square_sum = 0, count
    cdef uint64_t *beliefs = h.beliefs
    memset(beliefs, 0, sizeof(uint64_t) * min_level * word_count)
    for c in range(min_level, LEVEL_COUNT):
        for w in range(word_count):
            beliefs[c * word_count + w] = previous.beliefs[c * word_count + w] & candidates[w]
        count = count_set_bits(beliefs + c * word_count, word_count)
        uncapped_sum += (count << c) * (1 << c < CAP_UNITS)
        square_sum += count << 2 * c

    # The Onsager term needs the sum of dψ/dh, which is the sum of ψ for the exact exponential. The
    # quantised function is steeper because it jumps from 0 and to the cap, and more so when level 0
    # is dropped. These two empirical factors correct for that.
    cdef double slope_factor = 1.8 if min_level else 1.15
    cdef double response = slope_factor * uncapped_sum
    # The -1 accounts for the zero diagonal of A, and the 0.5 rounds to the nearest integer.
    cdef int64_t onsager_term = <int64_t>max(
        previous.p * ((1 - previous.p) * previous.scale * response - 1) + 0.5, 0
    )
    for c in range(LEVEL_COUNT):  # add a constant to the offsets, so that every sum is non-negative
        offsets[c] = onsager_term * (CAP_UNITS - (1 << c))
    assign_class_values(
        &h.sums, previous.input_beliefs, offsets, LEVEL_COUNT, onsager_term * CAP_UNITS,
        (onsager_term + n) * CAP_UNITS,
    )

    memcpy(h.input_beliefs, beliefs, sizeof(uint64_t) * LEVEL_COUNT * word_count)
    for c in range(min_level, LEVEL_COUNT):
        add_rows(h.sums, graph, beliefs + c * word_count, c, timer)
    h.p, h.scale, h.mean = previous.p, unit / previous.p, <double>sum_values(h.sums, candidates) / n
    h.variance = h.p * (1 - h.p) * h.scale * h.scale * square_sum
    return 0


cdef inline double compute_log_likelihood_ratio(
    Fields h, const uint64_t *candidates, Py_ssize_t n, Py_ssize_t k, uint64_t *workspace
) noexcept nogil:
    """Compare "a k-clique" with "no clique" by the Poisson count of fields in the upper tail.

    Fields are normal with deviation σ, and a member's mean is higher by σ². The normal tail beyond
    z deviations is erfc(z / √2) / 2.
    """
    cdef double sigma = sqrt(h.variance)
    cdef double tail_z = 2.3  # about 1% of the non-members lie beyond this many deviations
    cdef double expected_others = n * erfc(tail_z / sqrt(2)) / 2
    cdef double expected_members = k * erfc((tail_z - sigma) / sqrt(2)) / 2
    memcpy(workspace, candidates, sizeof(uint64_t) * h.sums.word_count)
    filter_by_threshold(h.sums, h.mean + tail_z * sigma / h.scale, workspace)
    cdef int64_t tail_count = count_set_bits(workspace, h.sums.word_count)
    return tail_count * log(1 + expected_members / expected_others) - expected_members


cdef inline int update_fields(
    Fields *h, Fields previous, Matrix graph, const uint64_t *candidates, Py_ssize_t k,
    const BeliefLimits *limits, int iterations, bint may_prune, InterruptTimer *timer,
) except -1 nogil:
    """Iterate AMP, from the beliefs of `previous` if it has any. They cover a superset.

    Return False if `may_prune` is set and the fields make a k-clique unlikely.
    """
    cdef double min_log_likelihood_ratio = -2  # prune at odds below e^-2, about 1 to 7
    cdef double max_prior_for_pruning = 0.2  # more members would shift the mean field
    cdef double rounding_threshold = 0.75  # level c starts midway between 2^(c-1) and 2^c units
    cdef Py_ssize_t word_count = graph.word_count, n = count_set_bits(candidates, word_count), c, w
    cdef Py_ssize_t min_level = 1 if previous.has_beliefs else 0
    cdef double prior = min(<double>k / n, limits.max_prior), min_field
    cdef double unit = min(limits.max_belief_to_prior * prior, limits.max_belief) / CAP_UNITS
    cdef uint64_t *beliefs = h.beliefs
    may_prune = may_prune and prior < max_prior_for_pruning
    h.iteration_count = 0
    while h.iteration_count < iterations:
        h.iteration_count += 1
        if previous.has_beliefs:
            compute_belief_fields(h, previous, graph, candidates, n, unit, min_level, timer)
        else:
            compute_degree_fields(h, graph, candidates, n, prior, timer)
        h.has_beliefs = 0 < h.p < 1 and k * k * (1 - h.p) < SUFFICIENT_SNR * n * h.p
        if not h.has_beliefs:
            break
        if may_prune and (
            compute_log_likelihood_ratio(h[0], candidates, n, k, beliefs) < min_log_likelihood_ratio
        ):
            return False
        # Invert ψ = prior · exp(h - variance / 2). Each level doubles ψ, so it adds ln 2 to h.
        min_field = log(rounding_threshold * unit / prior) + h.variance / 2
        for c in range(min_level, LEVEL_COUNT):
            memcpy(beliefs + c * word_count, candidates, sizeof(uint64_t) * word_count)
            filter_by_threshold(
                h.sums, h.mean + (min_field + c * log(2)) / h.scale, beliefs + c * word_count
            )
        for w in range(min_level * word_count, (LEVEL_COUNT - 1) * word_count):
            beliefs[w] &= ~beliefs[w + word_count]  # make the nested levels disjoint
        previous = h[0]
    return True
