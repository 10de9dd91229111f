"""Two coupled Metropolis walkers on the solutions; `pcteach.reference.walkers` explains it.

Suppose that a step of +2 changes a row's barrier φ by u, and a step of -2 by d. Flipping weight j
then changes Σφ by Σ (u + d)/2 - x_j Σ G_rj (u - d)/2. The first sum, of the *curvatures*
(u + d)/2, is the same for every j. The second is the product of column j with the *slopes*
(u - d)/2, which are quantised to 12 bits so that one SIMD instruction adds 16 of them. The test of
whether a flip satisfies the constraints is exact.

Fewer than 1% of the attempts are accepted, so the slopes change slowly. Each product is therefore
cached, and recomputed only if its drift could change the Metropolis decision.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, exp, sqrt
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t

from pcteach.kernels._include.interrupts cimport InterruptTimer, report_progress, start_timer
from pcteach.kernels._include.random_stream cimport bitgen_t, draw_uniform, get_bit_generator
from pcteach.kernels._include.row_sums cimport compute_height, update_row_sums
from pcteach.kernels._include.transpose cimport transpose_bits

from pcteach.reference.walkers import barrier

cdef enum:
    MAX_SLOPE = 2047  # the sum of 16 slopes must fit in an int16
    CURVATURE_SCALE = 8  # curvatures are small, so they keep three more bits than slopes
    TILE_ROWS = 256  # a tile has 16 lanes of 16 bits, one bit per row
    TILE_WORDS = TILE_ROWS // 64
    DRIFT_SIGMAS = 3  # the assumed error of a cached product, in standard deviations
    # Limits the cache age, since correlated columns drift faster than estimated.
    MAX_CACHE_SWEEPS = 64

MAX_BARRIER = 1e3  # a finite substitute for φ = ∞, so that differences are not NaN


cdef inline int64_t sum_masked_slopes(
    const uint16_t *column, const int16_t *slopes, Py_ssize_t tile_count
) noexcept nogil:
    """Sum the slopes of the rows whose bit is set in `column`.

    Within a tile, the slope of row 16 · lane + bit is at index 16 · bit + lane.
    """
    cdef Py_ssize_t lane, bit, _
    cdef int64_t total = 0
    cdef int32_t tile_sum
    cdef int16_t lane_sum
    cdef int16_t[16] lane_sums
    for _ in range(tile_count):
        for lane in range(16):
            lane_sum = 0
            for bit in range(16):
                lane_sum += slopes[16 * bit + lane] & (<int16_t>(column[lane] << (15 - bit)) >> 15)
            lane_sums[lane] = lane_sum
        tile_sum = 0
        # Widen in a separate loop: a 32-bit sum would halve the main loop's SIMD width.
        for lane in range(16):
            tile_sum += lane_sums[lane]
        total += tile_sum
        column, slopes = column + 16, slopes + TILE_ROWS
    return total


@cython.final
cdef class _BarrierTables:
    """The columns of G, and the slope and curvature of each row sum S, at index (S + n)/2."""
    cdef Py_ssize_t n, m, tile_count
    cdef int64_t lower
    cdef bint symmetric
    cdef double unit  # the change of φ that a slope of 1 represents
    cdef uint64_t[:, ::1] columns
    cdef const uint16_t[:, ::1] lanes
    cdef const int32_t[::1] term_table  # 2¹⁶ · slope + curvature, so that one look-up gives both
    cdef const int32_t[::1] slope_indices  # the index of each row in the array of slopes

    def __init__(self, constraints):
        cdef const uint64_t[:, ::1] bits = constraints.rows
        self.n, self.m = constraints.n, constraints.m
        self.tile_count = (self.m + TILE_ROWS - 1) // TILE_ROWS
        self.lower, self.symmetric = constraints.lower, constraints.symmetric
        cdef Py_ssize_t word_count = TILE_WORDS * self.tile_count
        self.columns = columns = np.zeros((64 * bits.shape[1], word_count), np.uint64)
        with nogil:
            transpose_bits(bits, &self.columns[0, 0], word_count, 1)
        self.lanes = columns.view(np.uint16)
        indices = np.arange(TILE_ROWS * self.tile_count, dtype=np.int32)
        self.slope_indices = indices.reshape(-1, 16, 16).mT.ravel()

        # A feasible step changes φ by at most ln 2. The value of an infeasible step is irrelevant.
        self.unit = np.log(2) / MAX_SLOPE
        sums = np.arange(-self.n - 2, self.n + 3, 2)
        phi = barrier(sums, constraints.wall, self.n, self.symmetric).clip(max=MAX_BARRIER)
        steps = np.rint(np.diff(phi) / self.unit * CURVATURE_SCALE) / CURVATURE_SCALE
        steps = steps.clip(-MAX_SLOPE, MAX_SLOPE)
        u, d = steps[1:], -steps[:self.n + 1]
        slopes, curvatures = np.rint((u - d) / 2), np.rint(CURVATURE_SCALE * (u + d) / 2)
        self.term_table = (2**16 * slopes + curvatures % 2**16).astype(np.int32)


@cython.final
cdef class _Walker:
    """A point, its row sums, their slopes, and the cached products with the columns."""
    cdef _BarrierTables tables
    cdef int8_t[::1] x
    cdef int32_t[::1] sums, terms
    cdef int16_t[::1] slopes
    cdef int64_t total_slope, total_curvature
    cdef double drift  # the cumulative sum of the squared changes of all slopes
    cdef double[::1] products, cached_drift  # -∞ in `cached_drift` invalidates a product

    def __init__(self, _BarrierTables tables, constraints, x):
        self.tables, self.x = tables, x.astype(np.int8)
        self.sums, self.terms = np.zeros((2, TILE_ROWS * tables.tile_count), np.int32)
        self.slopes = np.zeros(TILE_ROWS * tables.tile_count, np.int16)
        np.asarray(self.sums)[:tables.m] = constraints.compute_row_sums(x)
        self.products, self.cached_drift = np.zeros((2, tables.n))
        self.update_slopes()

    cdef void update_slopes(self) noexcept nogil:
        cdef const int32_t *term_table = &self.tables.term_table[0]
        cdef const int32_t *slope_indices = &self.tables.slope_indices[0]
        cdef const int32_t *sums = &self.sums[0]
        cdef int32_t *terms = &self.terms[0]
        cdef int16_t *slopes = &self.slopes[0]
        cdef Py_ssize_t n = self.tables.n, m = self.tables.m, r
        cdef int32_t tile_slope, tile_curvature, slope
        cdef uint32_t tile_drift
        cdef int64_t drift = 0
        for r in range(m):  # do the table look-ups separately, so that the next loop vectorises
            terms[slope_indices[r]] = term_table[(sums[r] + n) >> 1]
        self.total_slope = self.total_curvature = 0
        for _ in range(self.tables.tile_count):
            tile_slope = tile_curvature = tile_drift = 0
            for r in range(TILE_ROWS):
                slope = terms[r] >> 16
                tile_drift += (slope - slopes[r]) * (slope - slopes[r])
                slopes[r] = slope
                tile_slope += slope
                tile_curvature += <int16_t>terms[r]
            self.total_slope += tile_slope
            self.total_curvature += tile_curvature
            drift, terms, slopes = drift + tile_drift, terms + TILE_ROWS, slopes + TILE_ROWS
        self.drift += drift

    cdef inline void update_product(self, Py_ssize_t j) noexcept nogil:
        cdef int64_t positive_sum = sum_masked_slopes(
            &self.tables.lanes[j, 0], &self.slopes[0], self.tables.tile_count
        )
        self.products[j], self.cached_drift[j] = 2 * positive_sum - self.total_slope, self.drift

    cdef inline double estimate_min_cost(self, Py_ssize_t j) noexcept nogil:
        """Return the change of Σφ from flipping weight j, minus the allowance for drift."""
        cdef double drift_allowance = DRIFT_SIGMAS * sqrt(self.drift - self.cached_drift[j])
        cdef double curvature = self.total_curvature / <double>CURVATURE_SCALE
        return self.tables.unit * (curvature - self.x[j] * self.products[j] - drift_allowance)

    cdef bint try_flip(self, Py_ssize_t j) noexcept nogil:
        """Flip weight j unless that violates a constraint, and return whether it was flipped."""
        cdef const uint64_t *column = &self.tables.columns[j, 0]
        cdef Py_ssize_t word_count = TILE_WORDS * self.tables.tile_count
        update_row_sums(&self.sums[0], column, word_count, self.x[j] > 0)
        if compute_height(&self.sums[0], self.tables.m, self.tables.symmetric) < self.tables.lower:
            update_row_sums(&self.sums[0], column, word_count, self.x[j] < 0)
            return False
        self.x[j], self.cached_drift[j] = -self.x[j], -INFINITY
        self.update_slopes()
        return True


cdef inline bint is_rejected(double delta, double uniform) noexcept nogil:
    """Apply the Metropolis test. The bound (1 + delta/4)⁴ ≤ exp(delta) usually avoids `exp`."""
    cdef double square = (1 + delta / 4) * (1 + delta / 4)
    return delta > 0 and (uniform * square * square >= 1 or uniform >= exp(-delta))


def walk_to_meet(
    constraints, x, y, double beta, const double[::1] forces, Py_ssize_t max_flips, rng
):
    """Run both walkers until they meet, `forces` is exhausted or `max_flips` is reached.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    x, y : int64 arrays of shape (n,)
        Input. Two different solutions, where walkers 0 and 1 start.
    beta : float
        Input. The coefficient of the barrier.
    forces : float64 array of shape (max_sweeps,)
        Input. The attractive force in each sweep.
    max_flips : int
        Input. The maximum number of flips of both walkers together.
    rng : numpy.random.Generator
        Input and output. Each attempt draws one number.

    Returns
    -------
    int32 array of shape (flip_count, 2)
        The walker and the coordinate of each flip.
    """
    cdef _BarrierTables tables = _BarrierTables(constraints)
    cdef _Walker first = _Walker(tables, constraints, x), second = _Walker(tables, constraints, y)
    cdef Py_ssize_t n = tables.n, distance = np.count_nonzero(x != y)
    cdef Py_ssize_t flip_count = 0, half_sweep = 0, j
    cdef int32_t[:, ::1] moves = np.empty((min(max_flips, 2 * n * len(forces)), 2), np.int32)
    cdef bitgen_t *stream = get_bit_generator(rng)
    cdef void *walker  # a typed reference cannot be assigned without the GIL
    cdef InterruptTimer timer = start_timer()
    cdef int distance_change
    cdef double force, uniform
    with rng.bit_generator.lock, nogil:
        while half_sweep < 2 * forces.shape[0] and distance and flip_count < max_flips:
            walker = <void *>second if half_sweep & 1 else <void *>first
            if half_sweep // 2 % MAX_CACHE_SWEEPS == 0:
                (<_Walker>walker).cached_drift[:] = -INFINITY
            for j in range(n):
                report_progress(&timer, half_sweep // 2)
                distance_change = first.x[j] * second.x[j]
                force, uniform = forces[half_sweep // 2] * distance_change, draw_uniform(stream)
                if is_rejected(beta * (<_Walker>walker).estimate_min_cost(j) + force, uniform):
                    continue
                (<_Walker>walker).update_product(j)
                if is_rejected(beta * (<_Walker>walker).estimate_min_cost(j) + force, uniform):
                    continue
                if (<_Walker>walker).try_flip(j):
                    moves[flip_count, 0], moves[flip_count, 1] = half_sweep & 1, j
                    flip_count, distance = flip_count + 1, distance + distance_change
                    if distance == 0 or flip_count == max_flips:
                        break
            half_sweep += 1
    return np.asarray(moves)[:flip_count]
