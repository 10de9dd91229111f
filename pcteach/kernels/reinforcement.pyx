"""Reinforced approximate message passing; `pcteach.reference.reinforcement` explains it.

The algorithm tolerates low precision, so it is quantised on purpose. The means a and the row
messages g are rounded to six bits before they multiply G. The arguments of tanh and of the normal
distribution are rounded to a grid of step 1/32, and both functions come from look-up tables.

Few quantised values change in one iteration, and those change little. The products with G are
therefore updated incrementally: only the changes are multiplied.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, erfc, exp, fabs, floor, sqrt, tanh
from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from pcteach.kernels._include.interrupts cimport InterruptTimer, report_progress, start_timer
from pcteach.kernels._include.sign_matvec cimport (
    TILE, add_product, create_tiles, create_transposed_tiles,
)

from pcteach.reference import reinforcement as reference

cdef enum:
    MEAN_SCALE = 63  # a mean from -1 to 1 is stored as an odd integer from -63 to 63
    MESSAGE_SCALE = 31  # the largest |g| is stored as 31
    GRID_LIMIT = 8  # the grid covers -8 to 8
    CELLS_PER_UNIT = 32
    CELL_COUNT = 2 * GRID_LIMIT * CELLS_PER_UNIT + 1
    # The maximum cell count between the bounds; a farther bound has no effect.
    MAX_WIDTH = 24 * CELLS_PER_UNIT

cdef double CLIP_LIMIT = GRID_LIMIT  # GRID_LIMIT as a run-time variable, for get_cell_index
cdef double MIN_MESSAGE_UNIT = 1e-100  # prevents division by zero if every g is 0
cdef double VARIANCE_OFFSET = reference.VARIANCE_OFFSET
cdef double STEP_DECREASE = reference.STEP_DECREASE, STEP_INCREASE = reference.STEP_INCREASE
cdef int64_t OSCILLATION_THRESHOLD = round(
    reference.OSCILLATION_THRESHOLD * MEAN_SCALE * MEAN_SCALE
)

cdef int32_t TANH[CELL_COUNT]  # tanh at each cell centre, multiplied by MEAN_SCALE
cdef double DENSITY[CELL_COUNT + MAX_WIDTH]  # exp(-z²/2) at each grid cell
cdef double TAIL[CELL_COUNT + MAX_WIDTH]  # the integral of DENSITY from z to infinity


cdef inline double get_cell_centre(int cell) noexcept nogil:
    return (cell + 0.5) / CELLS_PER_UNIT - GRID_LIMIT


cdef inline int get_cell_index(double value, double limit) noexcept nogil:
    """`limit` is always CLIP_LIMIT. Clipping at a constant compiles to branches, not to SIMD."""
    return <int>(CELLS_PER_UNIT * (min(max(value, -limit), limit) + GRID_LIMIT))


cdef void fill_tables() noexcept:
    cdef int cell
    cdef double root_half_pi = sqrt(np.pi / 2), z
    for cell in range(CELL_COUNT):
        TANH[cell] = 2 * <int32_t>floor(0.5 * MEAN_SCALE * tanh(get_cell_centre(cell))) + 1
    for cell in range(CELL_COUNT + MAX_WIDTH):
        z = get_cell_centre(cell)
        DENSITY[cell], TAIL[cell] = exp(-z * z / 2), root_half_pi * erfc(z / sqrt(2))


fill_tables()


@cython.final
cdef class _IncrementalProduct:
    """A vector of small integers, and its product `sums` with a matrix of signs."""
    cdef const uint64_t[:, :, ::1] tiles
    cdef int32_t[::1] vector, changes
    cdef double[::1] sums
    cdef int64_t column_count
    cdef InterruptTimer timer

    def __init__(self, tiles, row_count, column_count):
        self.tiles, self.column_count, self.sums = tiles, column_count, np.zeros(TILE * len(tiles))
        self.vector, self.changes = np.zeros(row_count, np.int32), np.zeros(row_count, np.int32)

    cdef int set_vector(self, const int32_t *values) except -1 nogil:
        cdef int32_t *vector = &self.vector[0]
        cdef int32_t *changes = &self.changes[0]
        cdef Py_ssize_t i, row_count = self.vector.shape[0]
        for i in range(row_count):
            changes[i], vector[i] = values[i] - vector[i], values[i]
        return add_product(
            &self.sums[0], changes, &self.tiles[0, 0, 0], row_count, self.column_count, &self.timer
        )


@cython.final
cdef class _Messages:
    """The fields h of the weights and the messages g of the rows."""
    cdef _IncrementalProduct means, signs, row_messages
    cdef Py_ssize_t n, m
    cdef double lower, upper, max_message, step
    cdef const double[::1] bias
    cdef double[::1] h, g
    cdef int32_t[::1] workspace  # holds grid indices first, and then quantised values
    cdef int width  # the number of cells between the bounds, for which the tables are valid
    cdef double[CELL_COUNT] slope_table, curvature_table

    def __init__(self, bits, double lower, double upper, bias):
        self.n, self.m, self.lower, self.upper, self.bias = len(bias), len(bits), lower, upper, bias
        self.h, self.g, self.step = bias.copy(), np.zeros(self.m), 1
        self.workspace = np.empty(max(self.n, self.m), np.int32)
        columns = create_transposed_tiles(bits)
        self.means, self.signs = [_IncrementalProduct(columns, self.n, self.m) for _ in range(2)]
        self.row_messages = _IncrementalProduct(create_tiles(bits), self.m, self.n)

    cdef double update_means(self) except -1 nogil:
        """Quantise a = tanh(h), adapt the step, and return the variance Σ (1 - a²)."""
        cdef Py_ssize_t j, n = self.n
        cdef int32_t *values = &self.workspace[0]
        cdef const double *h = &self.h[0]
        cdef const int32_t *old_means = &self.means.vector[0]
        cdef const int32_t *last_changes = &self.means.changes[0]
        cdef double limit = CLIP_LIMIT
        cdef int64_t squared_norm = 0, change_product = 0
        for j in range(n):
            values[j] = get_cell_index(h[j], limit)
        for j in range(n):
            values[j] = TANH[values[j]]
        for j in range(n):
            squared_norm += values[j] * values[j]
            change_product += (values[j] - old_means[j]) * last_changes[j]
        self.means.set_vector(values)
        for j in range(n):
            values[j] = 1 if values[j] > 0 else -1
        self.signs.set_vector(values)
        if change_product < -OSCILLATION_THRESHOLD * n:
            self.step = STEP_DECREASE * self.step
        else:
            self.step = min(STEP_INCREASE * self.step, 1.0)
        return n - squared_norm / <double>(MEAN_SCALE * MEAN_SCALE)

    cdef int64_t count_violations(self) noexcept nogil:
        cdef const double *sums = &self.signs.sums[0]
        cdef Py_ssize_t r
        cdef int64_t count = 0
        for r in range(self.m):
            count += (sums[r] < self.lower) | (sums[r] > self.upper)
        return count

    cdef void tabulate_derivatives(self, int width) noexcept nogil:
        """Tabulate (ln P)' and -(ln P)'' by the cell of the nearer bound, at variance 1."""
        cdef double scale, near_density, far_density, slope
        cdef int near
        self.width = width
        for near in range(CELL_COUNT):
            scale = 1 / (TAIL[near] - TAIL[near + <Py_ssize_t>width])
            near_density = DENSITY[near] * scale
            far_density = DENSITY[near + <Py_ssize_t>width] * scale
            self.slope_table[near] = slope = near_density - far_density
            self.curvature_table[near] = (
                slope * slope
                - get_cell_centre(near) * near_density
                + get_cell_centre(near + width) * far_density
            )

    cdef double update_row_messages(self, double variance) noexcept nogil:
        """Update g, and return the reference's A: minus the sum of the rows' (ln P)''."""
        cdef double sigma = sqrt(variance), lower = self.lower, upper = self.upper, curvature = 0
        cdef double exact_width = CELLS_PER_UNIT * ((upper - lower) / sigma)
        cdef int width = <int>(min(max(exact_width, 1.0), <double>MAX_WIDTH) + 0.5)
        cdef double inverse_sigma = 1 / sigma, max_message = 0, limit = CLIP_LIMIT, omega
        cdef double *g = &self.g[0]
        cdef const double *sums = &self.means.sums[0]
        cdef int32_t *cells = &self.workspace[0]
        cdef Py_ssize_t r, m = self.m
        if width != self.width:
            self.tabulate_derivatives(width)
        for r in range(m):
            omega = sums[r] / MEAN_SCALE - variance * g[r]
            cells[r] = get_cell_index(max(lower - omega, omega - upper) / sigma, limit)
            g[r] = inverse_sigma if lower - omega > omega - upper else -inverse_sigma
        for r in range(m):
            curvature += self.curvature_table[cells[r]]
            g[r] *= self.slope_table[cells[r]]
            max_message = max(max_message, fabs(g[r]))
        self.max_message = max_message
        return curvature / variance

    cdef int update_fields(self, double curvature, double rho) except -1 nogil:
        cdef double unit = max(self.max_message / MESSAGE_SCALE, MIN_MESSAGE_UNIT)
        cdef double step = self.step, message
        cdef double *h = &self.h[0]
        cdef const double *g = &self.g[0]
        cdef const double *bias = &self.bias[0]
        cdef const double *sums = &self.row_messages.sums[0]
        cdef const int32_t *means = &self.means.vector[0]
        cdef int32_t *values = &self.workspace[0]
        cdef Py_ssize_t r, j
        for r in range(self.m):  # the cast rounds to nearest, since the offset makes it positive
            values[r] = <int32_t>(g[r] / unit + (MESSAGE_SCALE + 1.5)) - (MESSAGE_SCALE + 1)
        self.row_messages.set_vector(values)
        curvature /= MEAN_SCALE
        for j in range(self.n):
            message = unit * sums[j] + curvature * means[j]
            h[j] += step * (message + bias[j] + rho * h[j] - h[j])
        return 0


def reinforced_bp(constraints, const double[::1] schedule, bias):
    """Iterate once for each ρ in `schedule`, or until the signs of the means are a solution.

    Parameters
    ----------
    constraints : Constraints
        Input. G as bitsets of shape (m, ⌈n/64⌉), and the bound.
    schedule : float64 array of shape (max_iterations,)
        Input. The reinforcement ρ of each iteration; not empty.
    bias : float64 array of shape (n,)
        Input. The constant field on each weight, which is also the initial h.

    Returns
    -------
    best_x : int8 array of shape (n,)
        The signs of the means at the iteration with the fewest violations.
    means : float64 array of shape (n,)
        The means at the last iteration.
    violations : int64 array of shape (iterations,)
        The number of rows that the signs violate at each iteration.
    variances : float64 array of shape (iterations,)
        Σ (1 - a²) at each iteration.
    """
    wall = constraints.wall
    lower, upper = (-wall, wall) if constraints.symmetric else (wall, INFINITY)
    cdef _Messages messages = _Messages(constraints.rows, lower, upper, bias)
    cdef int64_t[::1] violations = np.empty(len(schedule), np.int64)
    cdef double[::1] variances = np.empty(len(schedule))
    cdef int8_t[::1] best_x = np.empty(messages.n, np.int8)
    cdef const int32_t *signs = &messages.signs.vector[0]
    cdef Py_ssize_t t = 0, j, n = messages.n
    cdef int64_t min_violations = messages.m + 1
    cdef double curvature
    cdef InterruptTimer timer = start_timer()
    with nogil:
        for t in range(schedule.shape[0]):
            report_progress(&timer, t)
            variances[t] = messages.update_means()
            violations[t] = messages.count_violations()
            if violations[t] < min_violations:
                min_violations = violations[t]
                for j in range(n):
                    best_x[j] = signs[j]
            if min_violations == 0:
                break
            curvature = messages.update_row_messages(variances[t] + VARIANCE_OFFSET)
            messages.update_fields(curvature, schedule[t])
    means = np.asarray(messages.means.vector) / MEAN_SCALE
    return np.asarray(best_x), means, np.asarray(violations)[:t + 1], np.asarray(variances)[:t + 1]
