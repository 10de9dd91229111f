"""Belief propagation; `pcteach.reference.propagation` explains it.

A message is stored as the factor f = 1 - ψ + wψ by which it multiplies the odds of its receiver.
Only the factors f(i→j) with j < i are stored, as a packed lower triangle, so memory is read
sequentially. The other half is recomputed: f(j→i) follows from the odds of j and from the f(i→j)
that j last received. That is the newest value in a sequential run, and the previous one in a
parallel run, which therefore alternates between two triangles.

A stored factor is a float32 whose sign is positive for an edge and negative for a non-edge. It is
only used to remove one factor from a product; the odds themselves are products of doubles. All
weights must lie within 1e±30, so that eight factors can be multiplied before the exponent is
extracted. A non-edge therefore has the weight 1e-30 instead of 0, and
`pcteach.clique.propagation.conflicts` detects the runs in which that changes the result.
"""

import numpy as np
from scipy.special import expit, logit

cimport cython
from libc.math cimport INFINITY, copysign, exp, fabs, log, pow
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from pcteach.kernels._include.interrupts cimport (
    InterruptTimer, check_interrupt, report_progress, start_timer,
)

cdef double NON_EDGE_WEIGHT = 1e-30

cdef enum:
    MAX_LOG_ODDS = 200  # keeps the odds finite when they are multiplied by a weight


cdef inline double extract_mantissa(double x, int64_t *exponent) noexcept nogil:
    """Return the mantissa of x > 0 and add its exponent to `exponent`: a vectorisable frexp.

    An IEEE 754 double has 52 mantissa bits, and its exponent has a bias of 1023.
    """
    cdef uint64_t word, one = 1
    memcpy(&word, &x, 8)
    exponent[0] += <int64_t>(word >> 52) - 1023
    word = (word & ((one << 52) - 1)) | (<uint64_t>1023 << 52)
    memcpy(&x, &word, 8)
    return x


cdef inline double compute_scaled_log(double x, int64_t exponent) noexcept nogil:
    """Return ln(x · 2^exponent)."""
    return log(x) + exponent * log(2.0)


cdef double sum_logs(const double *values, Py_ssize_t count) noexcept nogil:
    """Return Σ ln(values) with one logarithm. Pad `values` with ones to a multiple of 128."""
    cdef double lanes[16]
    cdef int64_t exponents[16]
    cdef double product = 1
    cdef int64_t exponent = 0
    cdef Py_ssize_t block, lane
    cdef const double *v
    for lane in range(16):
        lanes[lane], exponents[lane] = 1, 0
    for block in range((count + 127) // 128):
        for lane in range(16):
            v = values + 128 * block + lane
            lanes[lane] = extract_mantissa(
                v[0] * v[16] * v[32] * v[48] * (v[64] * v[80] * v[96] * v[112]) * lanes[lane],
                &exponents[lane],
            )
    for lane in range(16):
        product *= lanes[lane]
        exponent += exponents[lane]
    return compute_scaled_log(product, exponent)


cdef inline double compute_factor(double odds, double reverse, double weight) noexcept nogil:
    """Return f(i→j) from the `odds` of i and the `reverse` factor f(j→i)."""
    return (reverse + weight * odds) / (reverse + odds)


cdef void write_signs(float *row, const uint64_t *bits, Py_ssize_t count) noexcept nogil:
    """Write to `row` +1 for each set bit and -1 for each clear bit of the first `count` bits."""
    cdef Py_ssize_t word, j
    for word in range((count + 63) // 64):
        for j in range(min(64, count - 64 * word)):
            row[64 * word + j] = 2 * <int>((bits[word] >> j) & 1) - 1


@cython.final
cdef class _Messages:
    """The stored factors, and the incoming factors of the vertex i that is being updated.

    `incoming[j]` is f(j→i) for j < i, and `column[i]` is the product of f(j→i) over j > i.
    """
    cdef Py_ssize_t n
    cdef double edge_weight
    cdef InterruptTimer timer
    cdef float[:, ::1] triangles
    cdef double[::1] incoming, column
    cdef int64_t[::1] column_exponent

    def __init__(self, n, triangle_count, edge_weight):
        self.n, self.edge_weight = n, edge_weight
        self.triangles = np.empty((triangle_count, n * (n + 1) // 2), np.float32)
        np.asarray(self.triangles)[:, -n:] = 1  # padding for the lookahead of the last vertex
        self.incoming = np.ones(n + 128)
        self.column, self.column_exponent = np.ones(n), np.zeros(n, np.int64)

    cdef inline float *get_row(self, int64_t iteration, Py_ssize_t i) noexcept nogil:
        return &self.triangles[iteration % self.triangles.shape[0], i * (i - 1) // 2]

    cdef double sum_incoming_factors(self, Py_ssize_t i) noexcept nogil:
        """Return Σ ln f(j→i) over all j, and reset the product `column[i]` to 1."""
        cdef double column_log = compute_scaled_log(self.column[i], self.column_exponent[i])
        self.column[i], self.column_exponent[i] = 1, 0
        return sum_logs(&self.incoming[0], i) + column_log

    cdef int send_messages(
        self, float *row, Py_ssize_t i, double odds, const double *sender_odds
    ) except -1 nogil:
        """Store f(i→j) for j < i, and compute f(j→i+1) from `sender_odds`.

        One loop does both, so that loading the next row overlaps with the divisions.
        """
        cdef double *incoming = &self.incoming[0]
        cdef double *column = &self.column[0]
        cdef int64_t *exponent = &self.column_exponent[0]
        cdef const float *next_row = row + i
        cdef double edge = self.edge_weight, non_edge = NON_EDGE_WEIGHT
        cdef double old, next_factor, outgoing
        cdef Py_ssize_t j
        for j in range(i):
            old, next_factor = row[j], next_row[j]
            outgoing = compute_factor(odds, incoming[j], edge if old > 0 else non_edge)
            column[j] *= outgoing
            row[j] = <float>copysign(outgoing, old)
            incoming[j] = compute_factor(
                sender_odds[j], fabs(next_factor), edge if next_factor > 0 else non_edge
            )
        incoming[i] = compute_factor(
            sender_odds[i], fabs(next_row[i]), edge if next_row[i] > 0 else non_edge
        )
        if i % 8 == 0:  # renormalise before the products can overflow
            for j in range(i):
                column[j] = extract_mantissa(column[j], &exponent[j])
        return check_interrupt(&self.timer)

    cdef int init_messages(
        self, const uint64_t[:, ::1] bits, const double[::1] odds
    ) except -1:
        """Initialise all messages from `odds`, with every incoming factor equal to 1."""
        cdef double[::1] zero_odds = np.zeros(self.n)
        cdef Py_ssize_t i, triangle
        with nogil:
            for i in range(self.n):
                if i + 1 < self.n:
                    for triangle in range(self.triangles.shape[0]):
                        write_signs(self.get_row(triangle, i + 1), &bits[i + 1, 0], i + 1)
                self.send_messages(self.get_row(0, i), i, odds[i], &zero_odds[0])
                check_interrupt(&self.timer)
        return 0

    cdef sum_pair_terms(self, int64_t iteration, log_odds):
        """Return the sum of ln Z(i, j) over all pairs, for the Bethe free energy."""
        cdef const double[::1] psi = expit(log_odds), complement = expit(-log_odds)
        cdef double[::1] inverse_z = np.ones(self.n + 128)
        cdef double total = 0
        cdef Py_ssize_t i, j
        cdef const float *row
        with nogil:
            for i in range(self.n):
                row = self.get_row(iteration, i)
                for j in range(i):
                    inverse_z[j] = complement[j] + psi[j] / fabs(row[j])
                total -= sum_logs(&inverse_z[0], i)
                check_interrupt(&self.timer)
        return total


def propagate(
    const uint64_t[:, ::1] bits, start, double k, double beta, double p, bint sequential,
    double damping, int64_t max_stalled, double tolerance, int64_t max_iterations,
    bint keep_history,
):
    """Iterate belief propagation until the log-odds converge.

    Parameters
    ----------
    bits : uint64 array of shape (N, ⌈N/64⌉), input
        The packed adjacency matrix.
    start : float64 array of shape (N,), input
        The log-odds of each vertex's initial messages.
    k, beta, p : float
        The clique size, the inverse temperature and the edge probability.
    sequential : bool
        Whether each vertex uses the newest messages, or those of the previous iteration.
    damping : float
        The weight of the previous log-odds in an update.
    max_stalled : int
        If positive, start undamped and toggle damping after this many iterations without a new
        minimum of the residual. If 0, always apply `damping`.
    tolerance : float
        The residual at which the run has converged.
    max_iterations : int
        The limit on the number of iterations.
    keep_history : bool
        Whether to return the log-odds at the start and after every iteration.

    Returns
    -------
    log_odds : float64 array of shape (iterations + 1, N), or (1, N) without `keep_history`
        The log-odds of the marginals.
    free_energy : float
        The Bethe free energy.
    iterations : int
        The number of iterations performed.
    converged : bool
        Whether the last residual was within `tolerance`.
    """
    cdef Py_ssize_t n = len(bits), i
    cdef _Messages messages = _Messages(n, 1 if sequential else 2, pow(p, -beta))
    cdef double[::1] log_odds = start.copy()
    cdef double[::1] odds = np.exp(start.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS))
    cdef double[::1] sender_odds = odds if sequential else odds.copy()
    cdef int64_t iterations = 0, stalled_count = 0
    cdef InterruptTimer timer = start_timer()
    cdef bint converged = False
    cdef double prior_field = beta * logit(k / n), min_residual = INFINITY, new, residual
    cdef double active_damping = 0 if max_stalled else damping
    history = [start]
    messages.init_messages(bits, odds)
    with nogil:
        while iterations < max_iterations and not converged:
            iterations += 1
            if max_stalled and stalled_count == max_stalled:
                active_damping, min_residual = damping - active_damping, INFINITY
            residual = 0
            messages.incoming[:] = 1
            sender_odds[:] = odds
            for i in range(messages.n):
                new = prior_field + messages.sum_incoming_factors(i)
                new = (1 - active_damping) * new + active_damping * log_odds[i]
                residual = max(residual, fabs(new - log_odds[i]) / (1 + fabs(new)))
                log_odds[i] = new
                odds[i] = exp(min(max(new, -<double>MAX_LOG_ODDS), <double>MAX_LOG_ODDS))
                messages.send_messages(messages.get_row(iterations, i), i, odds[i], &sender_odds[0])
            residual /= 1 - active_damping
            converged = residual <= tolerance
            stalled_count = 0 if residual < min_residual else stalled_count + 1
            min_residual = min(min_residual, residual)
            report_progress(&timer, iterations)
            if keep_history:
                with gil:
                    history.append(np.array(log_odds))
    rows = np.array(history if keep_history else [log_odds])
    vertex_terms = np.logaddexp(0, rows[len(rows) - 1]).sum() + n * beta * np.log1p(-k / n)
    pair_terms = messages.sum_pair_terms(iterations, np.array(log_odds))
    return rows, float(pair_terms - vertex_terms) / beta, iterations, converged
