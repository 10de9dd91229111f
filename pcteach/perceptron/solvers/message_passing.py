"""Reinforced belief propagation: the strongest solver in the package."""

__lazy_modules__ = ["pcteach.kernels"]

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend
from pcteach._utils.progress import Progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Floats, Ints, Seed
from pcteach._utils.validation import check_integer, check_type
from pcteach.adapters import reinforcement as adapter
from pcteach.kernels import reinforcement as kernel
from pcteach.perceptron.model import Perceptron
from pcteach.perceptron.result import Attempt
from pcteach.perceptron.solvers.arguments import MAX_STEPS, check_schedule

INITIAL_LENGTH = 48  # iterations in the first attempt
LENGTH_GROWTH = 4  # the ratio between the lengths of successive attempts
MIN_LENGTH_COUNT = 3  # the minimum number of distinct attempt lengths for any problem
BIAS_SCALE = 0.5  # the standard deviation of the random field, times √(the attempt's length)
# The default budget is a fixed amount of work, measured in entries of G.
DEFAULT_WORK, MAX_DEFAULT_ITERATIONS = 3 * 10**11, 50_000
NODE_OVERHEAD = 500  # the fixed cost of one row or one weight, in entries
REAL_SLOWDOWN = 10  # real patterns require the slower reference back end


@dataclass(frozen=True, eq=False)
class ReinforcedRun(Attempt):
    """The result of `reinforced_bp`. Its `x` is the best point of all attempts.

    Attributes
    ----------
    tries, iterations
        The number of attempts, each of which restarts the messages, and their total iterations.
    means
        Each weight's estimated mean, from -1 to 1, at the end of the last attempt.
    history
        The violations of the means' signs, at each iteration of the last attempt.
    polarisation
        The average squared mean at each iteration of the last attempt, from 0 to 1 (frozen).
    """

    tries: int
    iterations: int
    means: Floats = field(repr=False)
    history: Ints = field(repr=False)
    polarisation: Floats = field(repr=False)


def _compute_default_budget(problem: Perceptron) -> int:
    """Return the iterations that fit in DEFAULT_WORK, and at least MIN_LENGTH_COUNT attempts."""
    iteration_work = (problem.n + NODE_OVERHEAD) * (problem.m + NODE_OVERHEAD)
    budget = min(DEFAULT_WORK // iteration_work, MAX_DEFAULT_ITERATIONS)
    if problem.is_real:
        budget //= REAL_SLOWDOWN
    return max(budget, sum(INITIAL_LENGTH * LENGTH_GROWTH**k for k in range(MIN_LENGTH_COUNT)))


def _has_feasible_sum(problem: Perceptron) -> bool:
    """Return False if no sum of n signs satisfies the bound."""
    return problem.is_real or (problem.wall > 0 if problem.symmetric else problem.wall < problem.n)


def _iterate_schedules(n: int, budget: int) -> Iterator[Floats]:
    """Yield linear schedules of ρ, cycling through geometrically growing lengths.

    The constants are empirical. Each schedule ends far enough above 1 to freeze every weight, and
    beyond 8n iterations a restart gains more than a longer schedule.
    """
    length_count = max(MIN_LENGTH_COUNT, 1 + int(math.log(8 * n / INITIAL_LENGTH, LENGTH_GROWTH)))
    for exponent in itertools.cycle(range(length_count)):
        length = min(INITIAL_LENGTH * LENGTH_GROWTH**exponent, budget)
        if length == 0:
            return
        budget -= length
        yield np.linspace(min(0.8, 60 / length), 1 + 3 / math.sqrt(length), length)


def reinforced_bp(
    problem: Perceptron,
    *,
    max_iterations: int | None = None,
    schedule: ArrayLike | None = None,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> ReinforcedRun:
    """Search for a solution by belief propagation with reinforcement.

    Each weight's new field is the sum of the rows' messages plus ρ times its old field. As ρ
    increases to 1, the weights freeze one after another. Short schedules of ρ are tried before long
    ones, so an easy problem is solved quickly. An iteration costs O(mn). A failure does not prove
    that no solution exists.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    max_iterations : int or None
        The budget of all attempts together, up to 10⁷. None means 3·10¹¹/((n + 500)(m + 500)),
        capped at 50,000, divided by 10 for real patterns, and at least 1,008.
    schedule : array_like or None
        ρ for each iteration of a single attempt, from 0 to 1, as an alternative to
        `max_iterations`. Zeros disable the reinforcement. The attempt still adds a random field of
        size 0.5/√len(schedule) to each weight and ends at its first solution, so `means` are not
        the marginals of belief propagation.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    ReinforcedRun
        The best point `x`, whether it is `solved`, and the history of the last attempt.

    See Also
    --------
    pcteach.reference.reinforcement.reinforced_bp : The algorithm in plain Python.
    pcteach.kernels.reinforcement.reinforced_bp : The compiled kernel.

    References
    ----------
    Braunstein and Zecchina, arXiv cond-mat/0511159.

    Examples
    --------
    >>> from pcteach.perceptron import random_instance
    >>> problem = random_instance(1001, 650, kappa=0, symmetric=False, rng=0)
    >>> run = reinforced_bp(problem, rng=1)
    >>> run.solved, problem.is_solution(run.x)
    (True, True)
    """
    check_type("problem", problem, Perceptron)
    solve = kernel.reinforced_bp if problem._is_cython(backend) else adapter.reinforced_bp
    rng = create_solver_rng(rng)
    if schedule is not None:
        if max_iterations is not None:
            raise ValueError(
                f"max_iterations must be None if schedule is given, got {max_iterations!r}"
            )
        rhos = check_schedule("schedule", schedule, 1)
        schedules, budget = iter([rhos]), len(rhos)
    else:
        budget = _compute_default_budget(problem) if max_iterations is None else max_iterations
        budget = check_integer("max_iterations", budget, 1, MAX_STEPS)
        schedules = _iterate_schedules(problem.n, budget if _has_feasible_sum(problem) else 1)

    attempts, iterations, min_violations = 0, 0, problem.m + 1
    with Progress("reinforced BP", budget, progress) as bar:
        for rhos in schedules:
            # Small random fields break the symmetry between x and -x, and vary the attempts.
            bias = rng.normal(0, BIAS_SCALE / math.sqrt(len(rhos)), problem.n)
            x, means, history, variances = solve(problem._constraints, rhos, bias)
            attempts, iterations = attempts + 1, iterations + len(history)
            bar.offset = iterations
            if history.min() < min_violations:
                best_x, min_violations = x, int(history.min())
            if min_violations == 0:
                break
    polarisation = 1 - variances / problem.n
    return ReinforcedRun(best_x, min_violations, attempts, iterations, means, history, polarisation)
