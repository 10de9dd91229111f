"""The multiscale majority algorithm."""

__lazy_modules__ = ["pcteach.kernels"]

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Ints, Numbers, Seed
from pcteach._utils.validation import check_flag, check_type
from pcteach.adapters import majority as adapter
from pcteach.kernels import majority as kernel
from pcteach.perceptron.checks import check_signs
from pcteach.perceptron.construction.schedule import Schedule, create_schedule, to_kernel_arrays
from pcteach.perceptron.instances import draw_signs
from pcteach.perceptron.model import Perceptron
from pcteach.perceptron.result import Attempt

MAX_RECORDED_SUMS = 25 * 10**7  # the recorded row sums then take 2 GB


@dataclass(frozen=True, eq=False)
class MajorityRun(Attempt):
    """The result of `multiscale_majority`: `x`, `solved`, `violations` and the following.

    Attributes
    ----------
    schedule
        The schedule that was followed.
    history
        With ``record=True``, shape (R + 1, m): ``history[i]`` is S(0:i), the row sums over the
        columns filled by the end of round i. Otherwise None.
    """

    schedule: Schedule = field(repr=False)
    history: Numbers | None = field(repr=False)


def choose_first_block(start: ArrayLike | None, schedule: Schedule, rng: Seed) -> Ints:
    """Return the signs of round 0: the first n₀ entries of `start`, or random ones."""
    size = schedule.blocks[0]
    if start is None:
        return draw_signs(size, create_solver_rng(rng))
    signs = check_signs("start", start)
    if signs.shape not in ((size,), (schedule.n,)):
        raise ValueError(
            f"start must have shape ({size},) for round 0, or ({schedule.n},) for a whole point, "
            f"got {signs.shape}"
        )
    return signs[:size].astype(np.int64)


def multiscale_majority(
    problem: Perceptron,
    *,
    start: ArrayLike | None = None,
    schedule: Schedule | None = None,
    record: bool = False,
    rng: Seed = None,
    backend: Backend = "cython",
) -> MajorityRun:
    """Assign x block by block, each block by a majority vote of the rows with the least slack.

    This is the algorithm of Abbe, Li and Sly (arXiv 2111.03084). It reads each entry of G at most
    twice, and takes O(mn) time and O(m + n) memory besides G.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    start : array_like of shape (n₀,) or (n,), or None
        The signs v of round 0. Of a whole point, only the first n₀ entries are read. None draws
        them from `rng`.
    schedule : Schedule or None
        The block sizes and voter counts. None means `Schedule.practical`.
    record : bool
        Whether to store the row sums after each round as `history`.
    rng : int, Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    MajorityRun
        The point `x`, whether it is `solved`, and its `violations`.

    See Also
    --------
    pcteach.reference.majority.multiscale_majority : The algorithm in plain Python.
    pcteach.kernels.majority.multiscale_majority : The compiled kernel.

    Examples
    --------
    >>> from pcteach.perceptron import random_instance
    >>> multiscale_majority(random_instance(4001, 401, rng=0), rng=1)
    MajorityRun(solved=True, violations=0)
    """
    check_type("problem", problem, Perceptron)
    schedule = create_schedule(Schedule.practical, problem) if schedule is None else schedule
    arrays = to_kernel_arrays(schedule, problem)
    sum_count = (schedule.rounds + 1) * problem.m
    if check_flag("record", record) and sum_count > MAX_RECORDED_SUMS:
        raise ValueError(
            f"record=True requires (rounds + 1) * m to be at most {MAX_RECORDED_SUMS:,}, "
            f"got {sum_count:,}"
        )
    solve = (
        kernel.multiscale_majority if problem._is_cython(backend) else adapter.multiscale_majority
    )
    x, history = solve(
        problem._constraints, choose_first_block(start, schedule, rng), *arrays, record
    )
    violations = int(np.count_nonzero(problem.is_violated(history[-1])))
    return MajorityRun(x, violations, schedule, problem._cast_sums(history) if record else None)
