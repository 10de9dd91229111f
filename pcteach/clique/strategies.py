"""The search strategies that `find_clique` interleaves.

Each is a generator of pairs: a clique, and its estimated cost in nanoseconds. The costs are
formulas instead of clock readings, so that a seed always gives the same search.
"""

__lazy_modules__ = ["pcteach.kernels"]

import itertools
import math
from collections.abc import Iterator

import numpy as np

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.types import Bits, Ints
from pcteach.adapters import chain as chain_adapter
from pcteach.adapters import decimation as decimation_adapter
from pcteach.adapters import plateau as plateau_adapter
from pcteach.clique.limits import MAX_SWEEPS
from pcteach.clique.rates import bayes_rates
from pcteach.kernels import chain as chain_kernel
from pcteach.kernels import decimation as decimation_kernel
from pcteach.kernels import plateau as plateau_kernel

Strategy = Iterator[tuple[Ints, float]]

# BayesMC cycles through these β values, since the optimal β depends on the graph.
_BETAS = (0.5, 0.7, 0.9)
_BATCHES_PER_BETA = 20
_FIRST_BATCH_SIZE = 100  # this step count of the plateau search suffices for an easy graph
_BATCH_SIZE = 5000  # steps or moves per kernel call, which make the call overhead negligible
_DECIMATION_BATCH_COST = 1e7  # the cost of one batch, measured in vertex pairs

# The limits on the swaps between two perturbations. A limit of 400 suits rugged landscapes, and a
# limit of 6 finds cliques among vertices of low degree. The two alternate in phases of doubling
# length. The short limit gets a sixth of the steps, or three quarters if the clique seems planted.
_SWAP_LIMITS = {
    is_planted: np.concatenate([np.repeat([400, 6], [2**j, ratio * 2**j]) for j in range(8)])
    for is_planted, ratio in [(False, 7), (True, 100)]
}

# Costs in nanoseconds. A step or move has a fixed cost, and a cost for each word that it reads.
CALL_COST = 10_000
PAIR_COST = 1 / 30
_SWAP_COST, _MOVE_COST = 40, 40
_WORD_COST, _CHAIN_WORD_COST = 4, 1 / 16  # a move reads only part of its k rows, in vector code


def run_plateau_search(
    bits: Bits, target_size: int, is_planted: bool, rng: np.random.Generator, backend: Backend
) -> Strategy:
    """Run tabu search, which makes no assumption about the graph."""
    batch_sizes, step_counts = itertools.tee(
        itertools.accumulate(
            itertools.repeat(_FIRST_BATCH_SIZE), lambda size, _: min(2 * size, _BATCH_SIZE)
        )
    )
    search = (
        plateau_kernel.search_plateaus if is_cython(backend) else plateau_adapter.search_plateaus
    )
    for best in search(bits, target_size, _SWAP_LIMITS[is_planted], batch_sizes, rng):
        yield best, CALL_COST + next(step_counts) * (_SWAP_COST + _WORD_COST * bits.shape[1])


def run_bayes_chain(
    bits: Bits, k: int, p: float, rng: np.random.Generator, backend: Backend
) -> Strategy:
    """Run BayesMC, which can shrink its clique and so escapes local optima that swaps cannot."""
    run = chain_kernel.rejection_free if is_cython(backend) else chain_adapter.rejection_free
    members, no_times = np.empty(0, np.int64), np.empty(0)
    batch_cost = CALL_COST + _BATCH_SIZE * (_MOVE_COST + _CHAIN_WORD_COST * k * bits.shape[1])
    tables = [bayes_rates(np.arange(k + 1), len(bits), k, beta=beta, p=p) for beta in _BETAS]
    for rates in itertools.cycle(tables):
        for _ in range(_BATCHES_PER_BETA):
            members, *_ = run(
                bits, members, *rates, k, MAX_SWEEPS, _BATCH_SIZE, no_times, False, rng
            )
            yield members, batch_cost


def run_decimation(bits: Bits, k: int, assumed_k: int, backend: Backend) -> Strategy:
    """Search the neighbourhoods of likely members, with a budget that grows 64-fold per pass.

    Fixing one member halves a random graph and keeps the clique, which raises K/√N by √2. This is
    the only strategy that terminates: it does so when it has proved that no k-clique exists.
    """
    budgets = (len(bits) ** 2 * 64.0 ** min(j, 20) for j in itertools.count(1))
    search = (
        decimation_kernel.search_neighbourhoods
        if is_cython(backend)
        else decimation_adapter.search_neighbourhoods
    )
    for best, pair_count in search(bits, assumed_k, k, budgets, _DECIMATION_BATCH_COST):
        yield best, CALL_COST + PAIR_COST * pair_count


def compute_surprisal(degrees: Ints, k: int, p: float) -> float:
    """Return minus the logarithm of the expected number of k-cliques in a random graph.

    Return 0 if the variance of `degrees` is over twice the binomial one, so that the model fails.

    >>> [round(compute_surprisal(np.full(1000, 500), k, 0.5)) for k in (15, 25)]
    [-3, 94]
    """
    n = len(degrees)
    if degrees @ degrees / n - (p * (n - 1)) ** 2 > 2 * n * p * (1 - p):
        return 0.0
    log_binomial = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    return -log_binomial - math.comb(k, 2) * math.log(p)


def compute_decimation_share(surprisal: float, p: float) -> float:
    """Return the fraction of the work to allocate to `run_decimation`, from 0.05 to 0.95.

    The first term is large if the clique must be planted and each branch removes many vertices.
    The second is large on a sparse graph, where the search soon becomes exhaustive.
    """
    return min(max(surprisal * (1 - p) / 30, (1 - p) ** 5, 0.05), 0.95)


def estimate_detectable_size(n: int, p: float) -> int:
    """Estimate the smallest planted clique that message passing detects, for use if k is unknown.

    The threshold is √(Np/(1 - p)) times 1/√e = 0.61 as N → ∞, and slightly more at finite N.
    """
    return min(n, round(0.7 * math.sqrt(n * p / max(1 - p, 1 / n))))
