"""Parallel tempering (replica exchange) for BayesMC."""

__lazy_modules__ = ["pcteach.kernels"]

import math

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.outcomes import TemperingOutcome
from pcteach._utils.progress import Progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Floats, Seed
from pcteach._utils.validation import check_integer
from pcteach.adapters import chain as adapter
from pcteach.clique.chain_setup import validate_chain_arguments
from pcteach.clique.graph import Graph
from pcteach.clique.limits import resolve_run_limits
from pcteach.clique.posterior import energy
from pcteach.clique.rates import bayes_rates
from pcteach.clique.result import TemperingRun
from pcteach.kernels import chain as kernel

MAX_REPLICAS = 1000


def parallel_tempering(
    graph: Graph,
    k: int,
    *,
    betas: ArrayLike | None = None,
    swap_every: int = 5,
    max_sweeps: float | None = None,
    max_moves: int | None = None,
    start: ArrayLike | None = None,
    stop: bool = True,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> TemperingRun:
    """Look for a clique of size k by replica exchange between `bayes_mc` chains.

    Neighbouring replicas i and j swap cliques with probability min(1, exp((βᵢ - βⱼ)(Hᵢ - Hⱼ))),
    which keeps each one in equilibrium. A clique that is metastable at a large β can thus move to a
    small β, where it decays quickly. See Angelini, arXiv 1802.05903.

    Parameters
    ----------
    graph : Graph
        The graph to search.
    k : int
        The size of the clique to look for.
    betas : array_like of float or None
        The inverse temperatures of up to 1,000 replicas. None selects 1, 0.95, ..., 0.1.
    swap_every : int
        The number of sweeps of each replica between two rounds of swaps.
    max_sweeps : float or None
        The maximum number of sweeps, summed over the replicas. If both limits are None,
        the run gets 10⁷ sweeps and 5·10⁷ moves.
    max_moves : int or None
        The maximum number of moves, summed over the replicas.
    start : array_like of int or None
        The row indices of every replica's initial clique; None is the empty clique.
    stop : bool
        Whether to stop when a replica reaches size k.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, numpy.random.Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    TemperingRun
        The largest final clique, the clocks and the statistics of each replica.

    See Also
    --------
    pcteach.reference.chain.tempering : The algorithm in plain Python.
    pcteach.kernels.chain.tempering : Its compiled kernel.

    Examples
    --------
    >>> from pcteach import clique
    >>> clique.parallel_tempering(clique.planted_graph(500, 25, rng=0), 25, rng=1).found
    True
    """
    setup, n = validate_chain_arguments(graph, k, start, stop), graph.n
    betas = np.linspace(1, 0.1, 19) if betas is None else np.array(betas, dtype=np.float64)
    if betas.ndim != 1 or not 1 <= betas.size <= MAX_REPLICAS:
        raise ValueError(
            f"betas must be a list of 1 to {MAX_REPLICAS:,} numbers, got shape {betas.shape}"
        )
    period = float(n * check_integer("swap_every", swap_every, 1))
    rates = [bayes_rates(setup.sizes, n, setup.k, beta=beta, p=graph.p) for beta in betas]
    add, remove = np.stack(rates, axis=1)
    energies = energy(setup.sizes, n, setup.k, p=graph.p)
    limits = resolve_run_limits(n, max_sweeps, max_moves)

    with Progress("tempering", 1, progress):
        run_tempering = kernel.tempering if is_cython(backend) else adapter.tempering
        outcome = run_tempering(
            graph.bits, setup.start, add, remove, setup.target_size, limits.max_attempts,
            limits.max_moves, betas, energies, period, create_solver_rng(rng),
            limits.min_probability,
        )  # fmt: skip

    members = max(outcome.cliques, key=len)
    stop_reason = limits.get_stop_reason(
        len(members) == setup.target_size, outcome.move_count, outcome.is_absorbed
    )
    end_time = limits.get_end_time(outcome.clock, stop_reason)
    time_at_size, swap_rates = _extrapolate_statistics(outcome, end_time, period)
    return TemperingRun(
        len(members) >= setup.k, np.sort(members), end_time / n, outcome.move_count, stop_reason,
        betas, time_at_size / n, swap_rates,
    )  # fmt: skip


def _extrapolate_statistics(
    outcome: TemperingOutcome, end_time: float, period: float
) -> tuple[Floats, Floats]:
    """Return the time at each size and the swap rates at `end_time`.

    If the run stopped earlier, it was absorbed. The replicas then go on running for `period`
    attempts each in round-robin order, and a swap is accepted exactly if the sizes are equal.
    """
    sizes = np.array([len(clique) for clique in outcome.cliques])
    replicas, remaining = np.arange(len(sizes)), end_time - outcome.clock
    extra_rounds = float(max(math.ceil(remaining / (len(sizes) * period)) - 1, 0))
    last_round = np.clip(remaining - (extra_rounds * len(sizes) + replicas) * period, 0, period)
    time_at_size = outcome.time_at_size.copy()
    time_at_size[replicas, sizes] += extra_rounds * period + last_round
    swap_counts = outcome.swap_counts + extra_rounds * (sizes[:-1] == sizes[1:])
    return time_at_size, swap_counts / max(outcome.round_count + extra_rounds, 1)
