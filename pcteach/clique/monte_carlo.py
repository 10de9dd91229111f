"""Metropolis chains on cliques. They differ only in their tables of rates."""

__lazy_modules__ = ["pcteach.kernels"]

from collections.abc import Callable
from typing import Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.progress import Progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Ints, Seed
from pcteach._utils.validation import check_choice
from pcteach.adapters import chain as adapter
from pcteach.clique.chain_setup import validate_chain_arguments
from pcteach.clique.graph import Graph
from pcteach.clique.limits import DEFAULT_SWEEPS, resolve_run_limits
from pcteach.clique.rates import Rates, bayes_rates, check_rates, jerrum_rates
from pcteach.clique.recording import Recorder
from pcteach.clique.result import ChainRun
from pcteach.kernels import chain as kernel

Method = Literal["rejection-free", "metropolis"]
_DEFAULT_ATTEMPTS = 2e9  # limits the running time of "metropolis", which is linear in attempts


class ChainOptions(TypedDict, total=False):
    """The keyword arguments that `bayes_mc`, `jerrum_mc` and `mixed_mc` forward to `run_chain`."""

    method: Method
    max_sweeps: float | None
    max_moves: int | None
    start: ArrayLike | ChainRun | None
    stop: bool
    trace: bool | None
    history: bool | None
    progress: bool
    rng: Seed
    backend: Backend


def run_chain(
    graph: Graph,
    k: int,
    rates: Rates | Callable[[Ints], Rates],
    *,
    method: Method = "rejection-free",
    max_sweeps: float | None = None,
    max_moves: int | None = None,
    start: ArrayLike | ChainRun | None = None,
    stop: bool = True,
    trace: bool | None = None,
    history: bool | None = None,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> ChainRun:
    """Look for a clique of size k with a Markov chain whose rates you supply.

    An attempt picks one of the N vertices. In a clique of size s, a member is removed with
    probability ``rates.remove[s]``, and a vertex adjacent to all members is added with probability
    ``rates.add[s]``. A sweep is N attempts, and a move is an accepted attempt.

    Parameters
    ----------
    graph : Graph
        The graph to search.
    k : int
        The size of the clique to look for.
    rates : Rates or callable
        Two tables of probabilities indexed by size, from 0; a single number applies to all sizes.
        Or a function that returns the tables for an array of sizes. Reaching a size beyond the end
        of a table raises ValueError.
    method : {"rejection-free", "metropolis"}
        "metropolis" simulates every attempt, in O(1) time each. "rejection-free" is kinetic Monte
        Carlo: it has the same distribution and clock, and takes O(sN/64) time for each move.
    max_sweeps : float or None
        The maximum number of sweeps in this call. If both limits are None, the call gets 10⁷
        sweeps and 5·10⁷ moves, and "metropolis" gets at most 2·10⁹ attempts.
    max_moves : int or None
        The maximum number of moves in this call.
    start : array_like of int, ChainRun or None
        The row indices of the initial clique; None is the empty clique. Or an earlier run on this
        graph, whose clique, clocks, trace and history are continued. Pass the same `Generator` to
        all such calls, since an integer seed would repeat the same random numbers.
    stop : bool
        Whether to stop at size k. Otherwise the chain runs until it reaches a limit.
    trace : bool or None
        Whether to record a `Trace`, at 20 times per decade. None continues the trace of `start`,
        if it has one.
    history : bool or None
        Whether to record a `History` of every move. The run stops when it holds 10⁷ moves. None
        continues the history of `start`, if it has one.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, numpy.random.Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    ChainRun
        The final clique, the clocks, the reason for stopping and the recorded data.

    See Also
    --------
    pcteach.reference.chain.rejection_free, pcteach.reference.chain.metropolis : The references.
    pcteach.kernels.chain.rejection_free, pcteach.kernels.chain.metropolis : The kernels.

    Examples
    --------
    Simulated annealing with Glauber rates:

    >>> from pcteach import clique
    >>> graph, rng, run = clique.planted_graph(500, 30, rng=0), np.random.default_rng(1), None
    >>> for beta in (0.2, 0.4, 0.6):
    ...     add = 1 / (1 + np.exp(-beta * clique.log_odds(range(31), 500, 30)))
    ...     rates = clique.Rates(add, remove=1 - np.roll(add, 1))
    ...     run = clique.run_chain(graph, 30, rates, start=run, max_sweeps=1e4, rng=rng)
    >>> run.found
    True
    """
    previous_run = start if isinstance(start, ChainRun) else None
    start = start.vertices if isinstance(start, ChainRun) else start
    setup = validate_chain_arguments(graph, k, start, stop)
    rates = rates(setup.sizes) if callable(rates) else rates
    (add, remove), table_length = check_rates(rates, len(setup.sizes))
    can_exceed_tables = table_length < len(setup.sizes) and table_length != setup.target_size
    if can_exceed_tables and (stop or table_length <= len(setup.start)):
        raise _create_coverage_error(table_length, max(setup.target_size - 1, len(setup.start)))
    check_choice("method", method, ["rejection-free", "metropolis"])
    default_sweeps = DEFAULT_SWEEPS
    if method == "metropolis":
        default_sweeps = min(DEFAULT_SWEEPS, _DEFAULT_ATTEMPTS / graph.n)
    limits = resolve_run_limits(graph.n, max_sweeps, max_moves, default_sweeps)
    recorder = Recorder(graph, setup, limits, previous_run, trace, history)

    target_size = table_length if can_exceed_tables else setup.target_size
    arguments = (
        graph.bits, setup.start, add, remove, target_size, limits.max_attempts, recorder.max_moves,
        recorder.snapshot_times, recorder.keep_history, create_solver_rng(rng),
    )  # fmt: skip
    with Progress("chain", 1, progress):
        if method == "metropolis":
            metropolis = kernel.metropolis if is_cython(backend) else adapter.metropolis
            outcome = metropolis(*arguments, limits.min_probability)
        else:
            rejection_free = kernel.rejection_free if is_cython(backend) else adapter.rejection_free
            outcome = rejection_free(*arguments)
    if can_exceed_tables and len(outcome.members) == table_length:
        raise _create_coverage_error(table_length, table_length)
    return recorder.build_run(outcome)


def _create_coverage_error(table_length: int, required_size: int) -> ValueError:
    return ValueError(
        f"rates must cover clique size {required_size}, got tables for sizes 0 to "
        f"{table_length - 1}; pass longer tables, or a function of the sizes"
    )


def bayes_mc(
    graph: Graph, k: int, *, beta: float = 0.6, **options: Unpack[ChainOptions]
) -> ChainRun:
    """Look for a clique of size k with the Metropolis chain for the weight exp(-βH).

    This is BayesMC of Angelini, Fachin and de Feo. If you only need a clique, use `find_clique`.

    Parameters
    ----------
    graph : Graph
        The graph to search.
    k : int
        The size of the clique to look for.
    beta : float
        The inverse temperature. β = 1 samples the posterior, but a smaller β usually finds the
        clique in far fewer sweeps.
    **options
        The keyword arguments of `run_chain`: `method`, `max_sweeps`, `max_moves`, `start`, `stop`,
        `trace`, `history`, `progress`, `rng` and `backend`.

    Returns
    -------
    ChainRun
        The final clique, the clocks, the reason for stopping and the recorded data.

    See Also
    --------
    run_chain : The same chain with any rates.
    pcteach.reference.chain.rejection_free : The algorithm in plain Python.
    pcteach.kernels.chain.rejection_free : Its compiled kernel.

    Examples
    --------
    >>> from pcteach import clique
    >>> graph = clique.planted_graph(2000, 50, rng=0)
    >>> run = clique.bayes_mc(graph, 50, beta=0.3, rng=1)
    >>> run.found, set(run.vertices) == set(graph.planted)
    (True, True)
    """
    return run_chain(
        graph, k, lambda s: bayes_rates(s, graph.n, k, beta=beta, p=graph.p), **options
    )


def jerrum_mc(
    graph: Graph, k: int, *, fugacity: float | None = None, **options: Unpack[ChainOptions]
) -> ChainRun:
    """Look for a clique of size k with Jerrum's chain (1992), for the weight λ^s at size s.

    Parameters
    ----------
    graph : Graph
        The graph to search.
    k : int
        The size of the clique to look for.
    fugacity : float or None
        The parameter λ, at least 1. None selects λ = N.
    **options
        The keyword arguments of `run_chain`: `method`, `max_sweeps`, `max_moves`, `start`, `stop`,
        `trace`, `history`, `progress`, `rng` and `backend`.

    Returns
    -------
    ChainRun
        The final clique, the clocks, the reason for stopping and the recorded data.

    See Also
    --------
    run_chain : The same chain with any rates.
    pcteach.reference.chain.rejection_free : The algorithm in plain Python.
    pcteach.kernels.chain.rejection_free : Its compiled kernel.

    Examples
    --------
    >>> from pcteach import clique
    >>> clique.jerrum_mc(clique.planted_graph(200, 30, rng=0), 30, max_moves=10**6, rng=1).found
    True
    """

    def compute_rates(s: Ints) -> Rates:
        return jerrum_rates(s, fugacity=graph.n if fugacity is None else fugacity)

    return run_chain(graph, k, compute_rates, **options)


def mixed_mc(
    graph: Graph, k: int, *, beta: float = 0.6, **options: Unpack[ChainOptions]
) -> ChainRun:
    """Look for a clique of size k with the additions of `jerrum_mc` and the removals of `bayes_mc`.

    This chain appears in a footnote of Angelini, Fachin and de Feo. It is reversible, but its
    stationary distribution is not the posterior.

    Parameters
    ----------
    graph : Graph
        The graph to search.
    k : int
        The size of the clique to look for.
    beta : float
        The inverse temperature of the removals.
    **options
        The keyword arguments of `run_chain`: `method`, `max_sweeps`, `max_moves`, `start`, `stop`,
        `trace`, `history`, `progress`, `rng` and `backend`.

    Returns
    -------
    ChainRun
        The final clique, the clocks, the reason for stopping and the recorded data.

    See Also
    --------
    run_chain : The same chain with any rates.
    pcteach.reference.chain.rejection_free : The algorithm in plain Python.
    pcteach.kernels.chain.rejection_free : Its compiled kernel.

    Examples
    --------
    >>> from pcteach import clique
    >>> clique.mixed_mc(clique.planted_graph(200, 30, rng=0), 30, rng=1).found
    True
    """

    def compute_rates(s: Ints) -> Rates:
        return Rates(np.ones(len(s)), bayes_rates(s, graph.n, k, beta=beta, p=graph.p).remove)

    return run_chain(graph, k, compute_rates, **options)
