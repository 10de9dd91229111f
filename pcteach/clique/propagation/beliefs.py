"""The result of belief propagation, and its overlap with the planted clique."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pcteach._utils.types import Floats, Ints
from pcteach._utils.validation import check_type
from pcteach.clique.graph import Graph


@dataclass(frozen=True, eq=False, repr=False)
class Beliefs:
    """The outcome of `belief_propagation`.

    Attributes
    ----------
    found : bool
        Whether `vertices` is a clique.
    vertices : ndarray of int
        The K vertices with the highest marginals, sorted: the paper's second assignment.
    log_odds : ndarray of float
        ln(ψ/(1 - ψ)) for each vertex. It still ranks vertices whose marginals round to 0 or 1.
    free_energy : float
        The Bethe estimate of -ln(Z)/β, on the scale of `energy`. It is valid only if
        the run has converged.
    iterations : int
        The number of times that every vertex was updated.
    converged : bool
        Whether the last iteration changed every log-odds by no more than the tolerance.
    history : ndarray of float or None
        With ``history=True``, the log-odds at the start (row 0) and after each iteration.
    """

    found: bool
    vertices: Ints
    log_odds: Floats
    free_energy: float
    iterations: int
    converged: bool
    history: Floats | None

    @property
    def marginals(self) -> Floats:
        """Each vertex's probability ψ of being in the clique."""
        return expit(self.log_odds)

    @property
    def likely(self) -> Ints:
        """The vertices with ψ > 1/2: the paper's first assignment."""
        return np.flatnonzero(self.log_odds > 0)

    def __repr__(self) -> str:
        return (
            f"Beliefs(found={self.found}, converged={self.converged}, "
            f"iterations={self.iterations}, free_energy={self.free_energy:.2f})"
        )


class Overlaps(NamedTuple):
    """Two scores, each 1 for exact recovery and 0 for a baseline that ignores the graph.

    Attributes
    ----------
    q1 : float
        The score of the vertices with ψ > 1/2.
    q2 : float
        The score of the K vertices with the highest ψ.
    """

    q1: float
    q2: float


def get_planted_vertices(graph: Graph, caller: str) -> Ints:
    check_type("graph", graph, Graph)
    if graph.planted is None:
        raise ValueError(
            f"{caller} requires a graph with a planted clique, got graph.planted=None; "
            "use planted_graph"
        )
    return graph.check_vertices(graph.planted, "graph.planted")


def overlaps(beliefs: Beliefs, graph: Graph) -> Overlaps:
    """Score both assignments of `beliefs` against the planted clique.

    Each score is (q - q₀) / (1 - q₀), where q is the fraction of correctly labelled vertices. The
    baseline q₀ is that of the empty set for q1, and of K random vertices for q2 (Angelini, Fachin
    and de Feo, arXiv 2106.05720).

    Parameters
    ----------
    beliefs : Beliefs
        The result of `belief_propagation`.
    graph : Graph
        The graph of that run, which must come from `planted_graph`.

    Returns
    -------
    Overlaps
        The two scores.

    Examples
    --------
    >>> from pcteach.clique import belief_propagation, planted_graph
    >>> graph = planted_graph(400, 30, rng=0)
    >>> overlaps(belief_propagation(graph, 30, rng=1), graph)
    Overlaps(q1=1.0, q2=1.0)
    """
    check_type("beliefs", beliefs, Beliefs)
    planted = get_planted_vertices(graph, "overlaps")
    n, k = graph.n, len(planted)
    if len(beliefs.log_odds) != n:
        raise ValueError(f"beliefs must describe graph.n={n} vertices, got {len(beliefs.log_odds)}")
    if not 0 < k < n:
        raise ValueError(f"graph.planted must have 1 to {n - 1} vertices for an overlap, got {k}")

    def compute_overlap(selected: ArrayLike, baseline_error_count: float) -> float:
        return 1 - len(np.setxor1d(selected, planted)) / baseline_error_count

    selected_count = len(beliefs.vertices)
    return Overlaps(
        compute_overlap(beliefs.likely, k),
        compute_overlap(beliefs.vertices, k + selected_count - 2 * k * selected_count / n),
    )
