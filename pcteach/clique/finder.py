"""`find_clique`: a portfolio of search strategies under a time limit."""

__lazy_modules__ = ["pcteach.kernels"]

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.cancellation import cancel_after
from pcteach._utils.progress import Progress, report_progress
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Bits, Ints, Seed
from pcteach._utils.validation import check_integer, check_number, check_type
from pcteach.adapters import decimation as adapter
from pcteach.clique import strategies
from pcteach.clique.bit_matrix import count_degrees
from pcteach.clique.graph import Graph
from pcteach.kernels import decimation as kernel

_MAX_SUBGRAPH_FRACTION = 0.75  # copy a subgraph once it has under this fraction of the vertices
_CHAIN_SHARE = 0.02  # the fraction of the total cost allocated to BayesMC
_PLATEAU_SETUP_COST, _CHAIN_SETUP_COST = 3e4, 3e5  # the setup costs in nanoseconds


@dataclass(frozen=True, eq=False, repr=False)
class Search:
    """The outcome of `find_clique`.

    Attributes
    ----------
    found : bool
        Whether the size k was reached. Always true when no k was given.
    size : int
        The number of `vertices`.
    vertices : ndarray of int
        A verified clique, as sorted row indices: of size k if found, else the largest seen.
    upper_bound : int
        No clique is larger than this. It is below k if a k-clique is proved impossible.
    """

    found: bool
    size: int
    vertices: Ints
    upper_bound: int

    @property
    def is_maximum(self) -> bool:
        """Whether the search has proved that no larger clique exists."""
        return self.size == self.upper_bound

    def __repr__(self) -> str:
        return f"Search(found={self.found}, size={self.size}, is_maximum={self.is_maximum})"


def find_clique(
    graph: Graph,
    k: int | None = None,
    *,
    time_limit: float = 10.0,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> Search:
    """Find a clique of size k, or the largest one that the time limit allows.

    Vertices whose degree is too small are removed first. Three strategies are then interleaved:
    a depth-first search guided by message passing (best for a planted clique), tabu search (best
    for dense and irregular graphs) and the chain of `bayes_mc`. The search ends early once it has
    proved that the clique does not exist, which is quick on most sparse graphs. A seed determines
    the whole search; the speed of the machine only decides how far it gets.

    Parameters
    ----------
    graph : Graph
        The graph to search.
    k : int or None
        The size of the clique to look for. None looks for a maximum clique.
    time_limit : float
        The limit on the wall-clock time, in seconds.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, numpy.random.Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    Search
        The best clique found, and an upper bound on the size of any clique.

    See Also
    --------
    pcteach.reference.decimation.search_neighbourhoods : The depth-first search in plain Python.
    pcteach.kernels.decimation.search_neighbourhoods : Its compiled kernel.
    pcteach.reference.plateau.search_plateaus : The tabu search in plain Python.
    pcteach.kernels.plateau.search_plateaus : Its compiled kernel.

    Examples
    --------
    >>> from pcteach import clique
    >>> graph = clique.planted_graph(2000, 40, rng=0)
    >>> clique.find_clique(graph, 40, rng=1)
    Search(found=True, size=40, is_maximum=False)
    >>> clique.find_clique(clique.planted_graph(2000, 12, p=0.01, rng=0), rng=1)
    Search(found=True, size=12, is_maximum=True)
    """
    check_type("graph", graph, Graph)
    k = None if k is None else check_integer("k", k, 1, graph.n)
    time_limit = check_number("time_limit", time_limit, 0)
    rng = create_solver_rng(rng)

    # One batch of tabu search often suffices, unless k is too large to occur in a random graph.
    plateau_search = strategies.run_plateau_search(graph.bits, k or graph.n, False, rng, backend)
    is_planted = (
        k and graph.density and strategies.compute_surprisal(graph.degrees, k, graph.density) > 0
    )
    best = np.empty(0, np.int64) if is_planted else next(plateau_search)[0]
    upper_bound = int(graph.degrees.max()) + 1
    if len(best) < (k or upper_bound):
        with Progress("find_clique", time_limit, progress), cancel_after(time_limit):
            start_time = time.perf_counter()
            for members in _generate_cliques(graph, k, len(best), rng, backend):
                best = max(best, members, key=len)
                if k and len(best) >= k:
                    break
                report_progress(time.perf_counter() - start_time)
            else:
                upper_bound = min(upper_bound, k - 1 if k else len(best))
    if k and is_planted and len(best) < k:  # the search may have ended before it had any clique
        best = max(best, next(plateau_search)[0], key=len)

    vertices = np.sort(best[:k])
    if not graph.is_clique(vertices):
        raise AssertionError(f"the search must return a clique, got vertices {vertices.tolist()}")
    return Search(k is None or len(vertices) == k, len(vertices), vertices, upper_bound)


def _generate_cliques(
    graph: Graph, k: int | None, best_size: int, rng: np.random.Generator, backend: Backend
) -> Iterator[Ints]:
    """Yield cliques until none of size k can exist or, if k is None, none above `best_size`."""
    vertex_ids, bits, degrees = np.arange(graph.n), graph.bits, graph.degrees
    while True:
        target_size = k or best_size + 1
        kept = np.flatnonzero(degrees >= target_size - 1)
        if len(kept) < target_size:
            return
        if len(kept) < _MAX_SUBGRAPH_FRACTION * len(bits):
            extract_subgraph = (
                kernel.extract_subgraph if is_cython(backend) else adapter.extract_subgraph
            )
            vertex_ids, bits = vertex_ids[kept], extract_subgraph(bits, kept)
            degrees = count_degrees(bits)
            continue
        for members in _interleave_strategies(
            bits, degrees, target_size, k is not None, rng, backend
        ):
            yield vertex_ids[members]
            if len(members) >= target_size:
                best_size = len(members)
                break
        else:
            return


def _interleave_strategies(
    bits: Bits, degrees: Ints, k: int, is_known: bool, rng: np.random.Generator, backend: Backend
) -> Iterator[Ints]:
    """Yield cliques by stride scheduling: always advance the strategy of least cost per share."""
    n = len(bits)
    p = int(degrees.sum()) / (n * (n - 1))
    assumed_k = k if is_known else max(k, strategies.estimate_detectable_size(n, p))
    target_size = k if is_known else 2 * k  # if k is only an estimate, let the clique grow beyond k
    searches = [
        strategies.run_decimation(bits, k, assumed_k, backend),
        strategies.run_plateau_search(
            bits, target_size, strategies.compute_surprisal(degrees, k, p) > 0, rng, backend
        ),
        strategies.run_bayes_chain(bits, k, p, rng, backend),
    ]
    decimation_share = strategies.compute_decimation_share(
        strategies.compute_surprisal(degrees, assumed_k, p), p
    )
    shares = [decimation_share, 1 - decimation_share - _CHAIN_SHARE, _CHAIN_SHARE]
    decimation_setup_cost = 3 * strategies.CALL_COST + strategies.PAIR_COST * n * n
    # Initialise spent[i] to setup_cost / share, so that expensive strategies start later.
    setup_costs = [decimation_setup_cost, _PLATEAU_SETUP_COST, _CHAIN_SETUP_COST]
    spent = [cost / share for cost, share in zip(setup_costs, shares, strict=True)]
    while outcome := next(searches[index := spent.index(min(spent))], None):
        members, cost = outcome
        spent[index] += cost / shares[index]
        yield members
