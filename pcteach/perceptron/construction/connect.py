"""A heuristic search for a path of solutions between two given solutions."""

__lazy_modules__ = ["pcteach.kernels"]

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.cancellation import interruptible
from pcteach._utils.progress import Progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Floats, Ints, Seed
from pcteach._utils.validation import check_integer, check_number, check_type
from pcteach.adapters import paths as paths_adapter
from pcteach.adapters import walkers as walkers_adapter
from pcteach.kernels import paths as paths_kernel
from pcteach.kernels import walkers as walkers_kernel
from pcteach.perceptron.construction.flip_path import FlipPath, compute_path_distances
from pcteach.perceptron.model import Perceptron
from pcteach.reference.rows import room

MAX_N = 10**5  # limits n so that the first attempt, of up to 64n flips, stays below MAX_MOVES
MAX_SWEEPS = 10**7
MAX_MOVES = 10**7  # the maximum number of moves in one attempt
# The next three constants are empirical, tuned at n = 1001, α = 1, κ = 1.
BETA = 1.6
FORCE_RANGE = 0.3, 1.8
INITIAL_SWEEPS = 32
SWEEP_GROWTH = 3  # the ratio between the lengths of successive attempts
# The default budget allows about a minute of work, measured in row updates.
SIGN_WORK, REAL_WORK = 2 * 10**12, 2 * 10**9
PROPOSAL_OVERHEAD = 2000  # the fixed cost of one proposal, in row updates


def _iterate_force_schedules(n: int, sweeps: int) -> Iterator[Floats]:
    """Yield the force in each sweep of each attempt, for attempts of geometrically growing length.

    The force crosses FORCE_RANGE in the first 90% of an attempt. It then exceeds ln n, the entropy
    of the n flips that increase the distance, so that nearby walkers meet.
    """
    length = INITIAL_SWEEPS
    while sweeps:
        length = min(length, sweeps)
        yield np.interp(np.linspace(0, 1, length), [0, 0.9, 1], [*FORCE_RANGE, math.log(n) + 2])
        sweeps, length = sweeps - length, SWEEP_GROWTH * length


def _compute_default_sweeps(problem: Perceptron) -> int:
    """Return the sweeps that fit in the work limit, clipped to those of two to seven attempts."""
    sweep_work = problem.n * (problem.m + PROPOSAL_OVERHEAD)
    sweeps = (REAL_WORK if problem.is_real else SIGN_WORK) // sweep_work
    lengths = [INITIAL_SWEEPS * SWEEP_GROWTH**attempt for attempt in range(7)]
    return min(max(sweeps, sum(lengths[:2])), sum(lengths))


def _check_endpoint(problem: Perceptron, point: ArrayLike, name: str) -> Ints:
    x = problem.check_point(point, name)
    if violations := problem.violations(x):
        raise ValueError(
            f"{name} must be a solution, got a point that violates {violations:,} of "
            f"{problem.m:,} rows"
        )
    return x


def _is_isolated(problem: Perceptron, x: Ints) -> bool:
    """Return whether every single flip of the solution x violates a row."""
    sums, is_flippable = problem.row_sums(x), np.ones(problem.n, np.bool_)
    is_tight = problem.is_violated(sums - 2) | problem.is_violated(sums + 2) | problem.is_real
    bounds = np.broadcast_to(problem._constraints.row_bounds, problem.m)
    for r in np.flatnonzero(is_tight):
        row = problem._constraints.get_dense_rows(slice(r, r + 1))[0]
        is_flippable &= room(sums[r] - 2 * x * row, bounds[r], problem.symmetric) >= 0
    return not is_flippable.any()


@interruptible
def _extract_nearest_path(x: Ints, y: Ints, moves: Ints) -> tuple[Ints, int]:
    """Return the flips from x to the point nearest y that `moves` reach, and its distance."""
    x_flips, y_flips = moves[moves[:, 0] == 0, 1], moves[moves[:, 0] == 1, 1]
    have_met = np.array_equal(np.bincount(moves[:, 1], minlength=len(x)) % 2, x != y)
    flips = np.concatenate([x_flips, y_flips[::-1]]) if have_met else x_flips
    distances = compute_path_distances(flips, x != y)
    return flips[: distances.argmin()].astype(np.int64), int(distances.min())


def connect(
    problem: Perceptron,
    x: ArrayLike,
    y: ArrayLike,
    *,
    beta: float = BETA,
    max_sweeps: int | None = None,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> FlipPath:
    """Search for a path of solutions between two solutions.

    A walker starts at each endpoint. Both flip weights by the Metropolis rule, with a log barrier
    that repels the row sums from their bounds and a force that attracts the walkers to each other.
    After a failed attempt the search restarts with a longer one. A sweep costs at most O(mn).

    A failure does not show that no path exists, since a larger `max_sweeps` may find one. The
    exception is an isolated endpoint, which is detected before the search and named in `message`.

    Parameters
    ----------
    problem : Perceptron
        The instance, with n ≤ 10⁵.
    x : array_like of shape (n,)
        The solution at which the path starts.
    y : array_like of shape (n,)
        The solution to reach.
    beta : float
        The coefficient of the barrier, from 0 to 100. At 0, all solutions have equal weight. The
        default is empirical.
    max_sweeps : int or None
        The budget of all attempts together, up to 10⁷. None means about 35,000 up to n = m = 6,500
        (for real patterns, n = 30), decreasing with the size to 128.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    FlipPath
        A path of solutions from `x`, without loops, which is `certified` if it reaches `y`.
        Otherwise it ends at the visited point nearest to `y`, and `message` gives the reason.

    See Also
    --------
    pcteach.reference.walkers.walk_to_meet : The algorithm in plain Python.
    pcteach.kernels.walkers.walk_to_meet : The compiled kernel.

    Examples
    --------
    >>> from pcteach.perceptron import random_instance, reinforced_bp
    >>> problem = random_instance(501, 300, rng=0)
    >>> x = reinforced_bp(problem, rng=1).x
    >>> path = connect(problem, x, -x, rng=2)
    >>> path.certified, path.distance
    (True, 501)
    """
    check_type("problem", problem, Perceptron)
    n = check_integer("problem.n", problem.n, 1, MAX_N)
    x, y = _check_endpoint(problem, x, "x"), _check_endpoint(problem, y, "y")
    beta = check_number("beta", beta, 0, 100)
    sweeps = _compute_default_sweeps(problem) if max_sweeps is None else max_sweeps
    sweeps = check_integer("max_sweeps", sweeps, 1, MAX_SWEEPS)
    use_kernel, rng = problem._is_cython(backend), create_solver_rng(rng)
    walk_to_meet = walkers_kernel.walk_to_meet if use_kernel else walkers_adapter.walk_to_meet

    flips, distance = np.empty(0, np.int64), int(np.count_nonzero(x != y))
    isolated = [name for name, end in (("x", x), ("y", y)) if _is_isolated(problem, end)]
    with Progress("connecting", sweeps, progress) as bar:
        for forces in _iterate_force_schedules(n, sweeps):
            if isolated or distance == 0:
                break
            moves = walk_to_meet(problem._constraints, x, y, beta, forces, MAX_MOVES, rng)
            new_flips, new_distance = _extract_nearest_path(x, y, moves)
            if new_distance < distance:
                flips, distance = new_flips, new_distance
            bar.offset += len(forces)

    erase_loops = paths_kernel.erase_loops if is_cython(backend) else paths_adapter.erase_loops
    flips = flips[erase_loops(flips, n)]
    compute_heights = paths_kernel.heights if use_kernel else paths_adapter.heights
    heights = compute_heights(problem._constraints, x, flips)
    reason = f"the walkers did not meet within the budget, max_sweeps={sweeps:,}"
    if isolated:
        reason = f"{isolated[0]} is isolated: no single flip of it is a solution"
    message = f"stopped at distance {distance:,} from y; {reason}" if distance else ""
    return FlipPath._from_heights(problem, x, flips, heights, message)
