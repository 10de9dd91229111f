"""Belief propagation on the tempered posterior."""

__lazy_modules__ = ["pcteach.kernels"]

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.bitsets import pack_bits, unpack_bits
from pcteach._utils.progress import Progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Floats, Seed
from pcteach._utils.validation import (
    check_choice,
    check_flag,
    check_integer,
    check_number,
    check_type,
)
from pcteach.adapters import propagation as adapter
from pcteach.clique.graph import Graph
from pcteach.clique.posterior import clip_probability
from pcteach.clique.propagation.beliefs import Beliefs, get_planted_vertices
from pcteach.clique.propagation.conflicts import has_conflict, select_candidates
from pcteach.kernels import propagation as kernel

MAX_VERTICES = {"cython": 40_000, "reference": 10_000}  # the messages then take 3.2 GB and 0.8 GB
MIN_BETA, MAX_BETA = 1e-6, 20
MAX_EDGE_WEIGHT = 1e30  # the kernel keeps its messages as float32
# Toggle the default damping after this many iterations without a new minimum of the residual.
MAX_STALLED_ITERATIONS = 10
_MAX_INITIAL_LOG_ODDS = 200  # keeps the log-odds of the probabilities 0 and 1 finite
_PLANTED_NOISE = 1e-4


def _get_default_damping(beta: float, update: str) -> float:
    """Return the damping that cancels the gain β of an update. More would slow the search."""
    if update == "parallel" and beta != 1:
        return max(0.5, 1 - 1 / beta)  # parallel updates make all vertices oscillate in phase
    return max(0.0, 1 - 1 / beta)


def _create_initial_messages(
    graph: Graph, prior: float, init: str | ArrayLike, rng: np.random.Generator
) -> Floats:
    """Return the initial message ψ that each vertex sends to all the others."""
    if not isinstance(init, str):
        psi = np.asarray(init)
        if psi.shape != (graph.n,) or psi.dtype.kind not in "biuf":
            raise ValueError(
                f"init must be a string, or a probability for each of {graph.n} vertices, "
                f"got shape {psi.shape} and dtype {psi.dtype}"
            )
        if (invalid := psi[~((psi >= 0) & (psi <= 1))]).size:
            raise ValueError(f"init must contain probabilities from 0 to 1, got {invalid[0]}")
        return psi.astype(np.float64)
    check_choice("init", init, ("random", "planted", "prior"))
    if init == "prior":
        return np.full(graph.n, prior)
    if init == "random":
        return rng.random(graph.n)
    planted = get_planted_vertices(graph, "init='planted'")
    psi = _PLANTED_NOISE * rng.random(graph.n)
    psi[planted] = 1 - psi[planted]
    return psi


def belief_propagation(
    graph: Graph,
    k: int,
    *,
    beta: float = 1.0,
    init: Literal["random", "planted", "prior"] | ArrayLike = "random",
    update: Literal["sequential", "parallel"] = "sequential",
    damping: float | None = None,
    tolerance: float = 1e-6,
    max_iterations: int = 200,
    history: bool = False,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> Beliefs:
    """Estimate each vertex's probability of being in a clique of size k, at temperature 1/β.

    An iteration takes O(N²) time. The messages take 2N² bytes, or twice that with parallel updates.
    The equations are those of Angelini, Fachin and de Feo (arXiv 2106.05720).

    Parameters
    ----------
    graph : Graph
        The graph, with at most 40,000 vertices, or 10,000 for the reference.
    k : int
        The size of the clique.
    beta : float
        The power to which the posterior is raised, from 1e-6 to 20. β = 1 is Bayes-optimal.
    init : {"random", "planted", "prior"} or array_like of float
        Each vertex's initial message: uniform in [0, 1] ("random"), within 1e-4 of the planted
        assignment ("planted"), K/N ("prior"), or an array of N probabilities.
    update : {"sequential", "parallel"}
        "sequential" updates the vertices in index order, each from the newest messages. "parallel"
        uses the messages of the previous iteration, as state evolution does.
    damping : float or None
        The weight of a vertex's previous log-odds in its update, from 0 to 0.99. None is adaptive:
        the run starts undamped, and toggles a damping of max(0, 1 - 1/β) after ten iterations
        without a new minimum of the residual. Parallel updates oscillate unless β = 1, so for them
        that damping is at least 0.5.
    tolerance : float
        The run has converged when no log-odds h changes by more than ``tolerance * (1 + |h|)``.
    max_iterations : int
        The limit on the number of iterations, each of which updates every vertex once.
    history : bool
        Whether to keep the log-odds at the start and after every iteration.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, numpy.random.Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    Beliefs
        The marginals, the k most likely vertices and the Bethe free energy.

    See Also
    --------
    pcteach.reference.propagation.propagate : The algorithm in plain Python.
    pcteach.kernels.propagation.propagate : Its compiled kernel.

    Examples
    --------
    >>> from pcteach.clique import planted_graph
    >>> graph = planted_graph(1000, 35, rng=0)
    >>> bp = belief_propagation(graph, 35, rng=1)
    >>> bp.converged, bp.found, bool((bp.vertices == graph.planted).all())
    (True, True, True)
    """
    check_type("graph", graph, Graph)
    propagate = kernel.propagate if is_cython(backend) else adapter.propagate
    if graph.n > MAX_VERTICES[backend]:
        raise ValueError(
            f"graph must have at most {MAX_VERTICES[backend]:,} vertices for backend={backend!r}, "
            f"which stores a message for every pair, got {graph.n:,}"
        )
    k = check_integer("k", k, 1, graph.n)
    beta = check_number("beta", beta, MIN_BETA, MAX_BETA)
    prior, p = clip_probability(k / graph.n), clip_probability(graph.p)
    if (edge_weight := p**-beta) > MAX_EDGE_WEIGHT:
        max_beta = -math.log(MAX_EDGE_WEIGHT) / math.log(p)
        raise ValueError(
            f"beta must be below {max_beta:.3g} on a sparse graph with p={p:.3g}, got {beta}"
        )
    check_choice("update", update, ("sequential", "parallel"))
    max_stalled = MAX_STALLED_ITERATIONS if damping is None else 0
    damping = _get_default_damping(beta, update) if damping is None else damping
    damping = check_number("damping", damping, 0, 0.99)
    tolerance = check_number("tolerance", tolerance, 0, 1)
    max_iterations = check_integer("max_iterations", max_iterations, 1)
    history = check_flag("history", history)
    psi = _create_initial_messages(graph, prior, init, create_solver_rng(rng))
    start = logit(psi).clip(-_MAX_INITIAL_LOG_ODDS, _MAX_INITIAL_LOG_ODDS)

    options = beta, p, update == "sequential", damping, max_stalled, tolerance
    with Progress("belief propagation", max_iterations, progress) as bar:
        rows, free_energy, iterations, converged = propagate(
            graph.bits, start, k if k < graph.n else prior * k, *options, max_iterations, history
        )
        if (
            converged
            and backend == "cython"
            and has_conflict(graph, rows[-1], edge_weight, tolerance)
        ):
            candidates, converged, bar.offset = select_candidates(rows[-1]), False, iterations
            if len(candidates) <= MAX_VERTICES["reference"] and iterations < max_iterations:
                subgraph = unpack_bits(graph.bits[candidates], graph.n)[:, candidates]
                exact_rows, free_energy, extra_iterations, converged = adapter.propagate(
                    pack_bits(subgraph), rows[-1, candidates], prior * len(candidates), *options,
                    max_iterations - iterations, history,
                )  # fmt: skip
                free_energy -= (graph.n - len(candidates)) * math.log1p(-prior)
                full_rows = np.repeat(rows[-1:], len(exact_rows), axis=0)
                full_rows[:, candidates] = exact_rows
                rows, iterations = np.vstack([rows[:-1], full_rows]), iterations + extra_iterations
    log_odds = rows[-1]
    top_vertices = np.sort(np.argsort(-log_odds, kind="stable")[:k])
    return Beliefs(
        found=graph.is_clique(top_vertices),
        vertices=top_vertices,
        log_odds=log_odds,
        free_energy=free_energy,
        iterations=iterations,
        converged=converged,
        history=rows if history else None,
    )
