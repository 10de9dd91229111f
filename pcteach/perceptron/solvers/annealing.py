"""Simulated annealing: the general-purpose baseline."""

__lazy_modules__ = ["pcteach.kernels"]

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend
from pcteach._utils.progress import Progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Floats, Ints, Seed
from pcteach._utils.validation import check_integer, check_type
from pcteach.adapters import annealing as adapter
from pcteach.kernels import annealing as kernel
from pcteach.perceptron.instances import draw_signs
from pcteach.perceptron.model import Perceptron
from pcteach.perceptron.result import Attempt
from pcteach.perceptron.solvers.arguments import MAX_STEPS, check_schedule

DEFAULT_SWEEPS = 1000
INITIAL_BETA_FACTOR, FINAL_BETA = 1.5, 3  # empirical; the factor is β times the typical ΔE


@dataclass(frozen=True, eq=False)
class AnnealedRun(Attempt):
    """The result of `simulated_annealing`.

    Attributes
    ----------
    sweeps
        The number of sweeps begun.
    energies
        The energy at the start and after each sweep.
    betas
        The inverse temperature of each sweep.
    """

    sweeps: int
    energies: Ints = field(repr=False)
    betas: Floats = field(repr=False)


def _create_cooling_schedule(problem: Perceptron, sweeps: int) -> Floats:
    """Return a geometric schedule of β.

    About m/√n rows are at a bound. A flip changes the energy of each by ±1, so the typical ΔE is
    the square root of their number.
    """
    typical_delta = math.sqrt(1 + problem.m / math.sqrt(problem.n))
    return np.geomspace(INITIAL_BETA_FACTOR / typical_delta, FINAL_BETA, sweeps)


def simulated_annealing(
    problem: Perceptron,
    *,
    max_sweeps: int | None = None,
    schedule: ArrayLike | None = None,
    start: ArrayLike | None = None,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> AnnealedRun:
    """Flip random weights by the Metropolis rule while β increases, and stop at a solution.

    The energy is the sum over the rows of the flips that each needs to be satisfied. A sweep is n
    attempts and costs O(mn/64), or log n times more while most attempts are accepted.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    max_sweeps : int or None
        The number of sweeps, up to 10⁷, over which β increases geometrically from 1.5/√(1 + m/√n)
        to 3. None means 1000.
    schedule : array_like or None
        β for each sweep, as an alternative to `max_sweeps`. Infinity is allowed.
    start : array_like of shape (n,) or None
        The first point. None draws it from `rng`.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    AnnealedRun
        The last point `x`, whether it is `solved`, and the energy after each sweep.

    See Also
    --------
    pcteach.reference.annealing.anneal : The algorithm in plain Python.
    pcteach.kernels.annealing.anneal : The compiled kernel.

    Examples
    --------
    >>> from pcteach.perceptron import random_instance
    >>> simulated_annealing(random_instance(201, 60, rng=0), rng=1).solved
    True
    """
    check_type("problem", problem, Perceptron)
    if schedule is None:
        sweeps = DEFAULT_SWEEPS if max_sweeps is None else max_sweeps
        betas = _create_cooling_schedule(problem, check_integer("max_sweeps", sweeps, 1, MAX_STEPS))
    elif max_sweeps is None:
        betas = check_schedule("schedule", schedule, math.inf)
    else:
        raise ValueError(f"max_sweeps must be None if schedule is given, got {max_sweeps!r}")
    rng = create_solver_rng(rng)
    x = draw_signs(problem.n, rng) if start is None else problem.check_point(start, "start")
    anneal = kernel.anneal if problem._is_cython(backend) else adapter.anneal
    with Progress("annealing", len(betas), progress):
        x, energies = anneal(problem._constraints, x, betas, rng)
    sweeps = len(energies) - 1
    return AnnealedRun(x, problem.violations(x), sweeps, energies, betas[:sweeps].copy())
