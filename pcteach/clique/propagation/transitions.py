"""The temperatures at which the fixed points of belief propagation change."""

import math
from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

from pcteach._utils.backend import Backend
from pcteach._utils.progress import Progress, report_progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Seed
from pcteach._utils.validation import check_number
from pcteach.clique.graph import Graph
from pcteach.clique.propagation.beliefs import Beliefs, get_planted_vertices, overlaps
from pcteach.clique.propagation.iteration import MIN_BETA, belief_propagation

HIGH_OVERLAP = 0.9
_BETA_STEP = 0.1
_BETA_GRID = [MIN_BETA, *(round(step * _BETA_STEP, 1) for step in range(1, 13))]


class Transitions(NamedTuple):
    """Three transition temperatures.

    A value is infinite if its condition holds at β = 1e-6, and 0 if it holds at no β up to 1.2.

    Attributes
    ----------
    t_bp : float
        The highest temperature at which a random start reaches the planted clique.
    t_s : float
        The highest temperature at which the planted fixed point has the lower free energy.
    t_d : float
        The highest temperature at which a planted start stays on the clique.
    """

    t_bp: float
    t_s: float
    t_d: float


def _find_highest_temperature(condition: Callable[[float], bool], resolution: float) -> float:
    """Scan β upwards until `condition(β)`, then bisect. The condition need not be monotonic."""
    index = next((index for index, beta in enumerate(_BETA_GRID) if condition(beta)), None)
    if not index:
        return 0.0 if index is None else math.inf
    low, high = _BETA_GRID[index - 1 : index + 1]
    while high - low > resolution:
        middle = (low + high) / 2
        low, high = (low, middle) if condition(middle) else (middle, high)
    return 1 / high


def transition_temperatures(
    graph: Graph,
    *,
    resolution: float = 0.005,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> Transitions:
    """Measure T_BP, T_s and T_d of one planted graph, with about 40 runs of belief propagation.

    The temperatures are defined by Angelini, Fachin and de Feo (arXiv 2106.05720). Runs are
    undamped, like theirs. A run counts as being on the clique if it converges within 100 iterations
    to an overlap q2 of at least 0.9.

    Parameters
    ----------
    graph : Graph
        A graph from `planted_graph`.
    resolution : float
        The accuracy of each result in β, from 1e-6 to 0.1.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, numpy.random.Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    Transitions
        The three temperatures.

    See Also
    --------
    pcteach.reference.propagation.propagate : The algorithm in plain Python.
    pcteach.kernels.propagation.propagate : Its compiled kernel.

    Examples
    --------
    >>> from pcteach.clique import planted_graph
    >>> t_bp, t_s, t_d = transition_temperatures(planted_graph(400, 22, rng=0), rng=1)
    >>> 1 < t_bp < t_s < t_d
    True
    """
    k = len(get_planted_vertices(graph, "transition_temperatures"))
    resolution = check_number("resolution", resolution, 1e-6, 0.1)
    # One seed gives the same initial messages at every temperature.
    seed = int(create_solver_rng(rng).integers(2**63))

    @cache
    def run_propagation(beta: float, init: Literal["random", "planted"]) -> Beliefs:
        report_progress(run_propagation.cache_info().currsize)
        return belief_propagation(
            graph, k, beta=beta, init=init, damping=0, tolerance=1e-4, max_iterations=100,
            rng=seed, backend=backend,
        )  # fmt: skip

    def has_high_overlap(beliefs: Beliefs) -> bool:
        return beliefs.converged and overlaps(beliefs, graph).q2 >= HIGH_OVERLAP

    def is_stable(beta: float) -> bool:
        return has_high_overlap(run_propagation(beta, "planted"))

    def is_reached(beta: float) -> bool:
        return has_high_overlap(run_propagation(beta, "random"))

    def is_dominant(beta: float) -> bool:
        if not is_stable(beta):
            return False
        planted, uninformed = run_propagation(beta, "planted"), run_propagation(beta, "random")
        return is_reached(beta) or (
            uninformed.converged and planted.free_energy < uninformed.free_energy
        )

    bisection_count = math.ceil(math.log2(_BETA_STEP / resolution))
    # `is_dominant` runs BP from both initialisations.
    max_run_count = 2 * len(_BETA_GRID) + 4 * bisection_count
    with Progress("transition temperatures", max_run_count, progress):
        return Transitions(
            *(
                _find_highest_temperature(condition, resolution)
                for condition in (is_reached, is_dominant, is_stable)
            )
        )
