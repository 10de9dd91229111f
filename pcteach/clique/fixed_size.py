"""Monte Carlo on vertex sets of a fixed size, which need not be the size of the clique."""

__lazy_modules__ = ["pcteach.kernels"]

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.progress import Progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Ints, Seed
from pcteach._utils.validation import check_flag, check_integer, check_number, check_type
from pcteach.adapters import fixed_size as adapter
from pcteach.clique.graph import Graph
from pcteach.clique.limits import resolve_run_limits
from pcteach.clique.posterior import clip_probability
from pcteach.clique.result import Run
from pcteach.kernels import fixed_size as kernel
from pcteach.reference.fixed_size import CLEAN_UP_ROUNDS

_GLASS_BETA_FRACTION = 0.7  # the default β stays below the glass transition
_DEFAULT_ATTEMPTS = 2e8


@dataclass(frozen=True, eq=False, repr=False)
class FixedSizeRun(Run):
    """A `Run` of `fixed_size_mc`.

    Attributes
    ----------
    members : ndarray of int
        The chain's final set, as sorted row indices. `vertices` is the result of its clean-up.
    """

    members: Ints


def glass_beta(n: int, size: int, *, p: float = 0.5) -> float:
    """Estimate the inverse temperature of the glass transition of `fixed_size_mc`.

    In a random graph, the number of missing edges has a standard deviation σ over about exp(S)
    sets. If the sets were independent, as in the random-energy model, the entropy S - (βσ)²/2 would
    vanish at β = √(2S)/σ.

    Parameters
    ----------
    n : int
        The number of vertices of the graph.
    size : int
        The number of vertices in a set.
    p : float
        The edge probability.

    Returns
    -------
    float
        The approximate β above which the chain freezes.

    Examples
    --------
    >>> round(glass_beta(1000, 60), 2)
    1.01
    """
    size = check_integer("size", size, 1, check_integer("n", n, 1))
    p = clip_probability(check_number("p", p, 0, 1))
    entropy = size * math.log(math.e * n / size)
    return math.sqrt(2 * entropy / (size**2 / 2 * p * (1 - p)))


def fixed_size_mc(
    graph: Graph,
    k: int,
    *,
    size: int | None = None,
    beta: float | None = None,
    max_sweeps: float | None = None,
    max_moves: int | None = None,
    start: ArrayLike | None = None,
    stop: bool = True,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> FixedSizeRun:
    """Look for a clique of size k by swapping vertices in and out of a set of fixed size.

    A set has the weight exp(-β · missing edges). After each sweep, a clean-up estimates the clique:
    it selects the k vertices with the most neighbours in the set, and repeats that selection twice
    more. An attempt takes O(1) time, a move O(N) and a clean-up O(kN). A `size` above k is the
    overparametrisation of Gamarnik and Zadik (arXiv 1904.07174).

    Parameters
    ----------
    graph : Graph
        The graph to search.
    k : int
        The size of the clique to look for.
    size : int or None
        The size of the set, from k to N. None selects the size of `start` if that is given, and
        otherwise min(2k, (N + k) // 2).
    beta : float or None
        The inverse temperature, at least 0. None selects 0.7 times `glass_beta`.
    max_sweeps : float or None
        The maximum number of sweeps, of N attempts each. If both limits are None,
        the run gets 2·10⁸ attempts and 5·10⁷ moves.
    max_moves : int or None
        The maximum number of moves.
    start : array_like of int or None
        The row indices of the initial set. None draws a random set.
    stop : bool
        Whether to stop when the clean-up is a clique.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, numpy.random.Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    FixedSizeRun
        The final set, its clean-up, the clocks and the reason for stopping.

    See Also
    --------
    pcteach.reference.fixed_size.swap_chain : The algorithm in plain Python.
    pcteach.kernels.fixed_size.swap_chain : Its compiled kernel.

    Examples
    --------
    >>> from pcteach import clique
    >>> graph = clique.planted_graph(1000, 30, rng=0)
    >>> run = clique.fixed_size_mc(graph, 30, size=60, rng=1)
    >>> run.found, set(run.vertices) == set(graph.planted)
    (True, True)
    """
    check_type("graph", graph, Graph)
    n, rng = graph.n, create_solver_rng(rng)
    k = check_integer("k", k, 1, n)
    members = None if start is None else graph.check_vertices(start, "start")
    if size is None and members is not None:
        size = check_integer("the size of start", len(members), k, n)
    elif size is None:
        size = min(2 * k, (n + k) // 2)
    size = check_integer("size", size, k, n)
    if members is None:
        members = rng.choice(n, size, replace=False)
    elif len(members) != size:
        raise ValueError(f"start must contain size={size} vertices, got {len(members)}")
    if beta is None:
        beta = _GLASS_BETA_FRACTION * glass_beta(n, size, p=graph.p)
    beta = check_number("beta", beta, 0)
    limits = resolve_run_limits(n, max_sweeps, max_moves, _DEFAULT_ATTEMPTS / n)
    stop = check_flag("stop", stop)
    # A swap raises the energy by less than `size`. Find the largest increase that can be accepted.
    max_delta_E = next(
        d for d in reversed(range(size)) if math.exp(-beta * d) > limits.min_probability
    )

    with Progress("fixed-size chain", 1, progress):
        swap_chain = kernel.swap_chain if is_cython(backend) else adapter.swap_chain
        members, estimate, clock, move_count, is_absorbed = swap_chain(
            graph.bits, members, beta, k, CLEAN_UP_ROUNDS, stop, limits.max_attempts,
            limits.max_moves, max_delta_E, rng,
        )  # fmt: skip
    found = graph.is_clique(estimate)
    stop_reason = limits.get_stop_reason(stop and found, move_count, is_absorbed)
    end_time = limits.get_end_time(clock, stop_reason)
    return FixedSizeRun(found, estimate, end_time / n, move_count, stop_reason, np.sort(members))
