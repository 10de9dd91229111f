"""The results of the Monte Carlo samplers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pcteach._utils.bitsets import unpack_bits
from pcteach._utils.types import Bits, Floats, Ints
from pcteach.clique.limits import StopReason


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The final state of a Monte Carlo run.

    Attributes
    ----------
    found : bool
        Whether `vertices` is a clique of at least the requested size k.
    vertices : ndarray of int
        Sorted row indices; ``graph.names(run.vertices)`` gives their labels.
    sweeps : float
        The simulated time: the number of attempts divided by N.
    moves : int
        The number of accepted attempts.
    stop_reason : {"found", "max_sweeps", "max_moves", "history_limit", "absorbed"}
        Why the run stopped: it reached size k, it reached one of its two limits, its history was
        full, or the chain cannot move any more.
    """

    found: bool
    vertices: Ints
    sweeps: float
    moves: int
    stop_reason: StopReason

    def __repr__(self) -> str:
        reason = "" if self.stop_reason == "found" else f", stop_reason={self.stop_reason!r}"
        name = type(self).__name__
        return f"{name}(found={self.found}, sweeps={self.sweeps}, moves={self.moves}{reason})"


@dataclass(frozen=True, eq=False)
class Trace:
    """A chain's state at logarithmically spaced times, the same in every run, and at its end.

    Attributes
    ----------
    sweeps : ndarray of float
        The times.
    size : ndarray of int
        The size of the clique at each time.
    energy : ndarray of float
        The energy H at each time.
    planted : ndarray of int or None
        The number of planted vertices in the clique, or None if the graph has no planted clique.
    bits : ndarray of uint64
        The clique at each time, as a bitset. The method `vertices` unpacks one row.
    """

    sweeps: Floats
    size: Ints
    energy: Floats
    planted: Ints | None
    bits: Bits

    def vertices(self, index: int) -> Ints:
        """Return the clique at time ``sweeps[index]``.

        Parameters
        ----------
        index : int
            An index into `sweeps`.

        Returns
        -------
        ndarray of int
            The sorted row indices of the members.

        Examples
        --------
        >>> from pcteach import clique
        >>> run = clique.bayes_mc(clique.planted_graph(200, 30, rng=0), 30, trace=True, rng=1)
        >>> len(run.trace.vertices(-1))
        30
        """
        return np.flatnonzero(unpack_bits(self.bits[index], 64 * self.bits.shape[1]))

    def __repr__(self) -> str:
        return f"Trace({len(self.sweeps)} times, to {self.sweeps[-1]:.3g} sweeps)"


@dataclass(frozen=True, eq=False)
class History:
    """Every move of a chain, in read-only arrays.

    Attributes
    ----------
    start : ndarray of int
        The clique before the first move.
    sweeps : ndarray of float
        The time of each move.
    vertex : ndarray of int
        The vertex that was added or removed.
    step : ndarray of int
        +1 for an addition, and -1 for a removal.
    """

    start: Ints
    sweeps: Floats
    vertex: Ints
    step: Ints

    @property
    def size(self) -> Ints:
        """The size of the clique after each move."""
        return len(self.start) + np.cumsum(self.step)

    def cliques(self) -> Iterator[Ints]:
        """Replay the moves, for example as the frames of an animation.

        Yields
        ------
        ndarray of int
            The sorted clique after each move.

        Examples
        --------
        >>> from pcteach import clique
        >>> triangle = clique.Graph(1 - np.eye(3))
        >>> run = clique.run_chain(triangle, 3, clique.Rates(1, 0), history=True, rng=0)
        >>> [len(members) for members in run.history.cliques()]
        [1, 2, 3]
        """
        members = set(self.start)
        for vertex in self.vertex:
            members ^= {vertex}
            yield np.array(sorted(members), np.int64)

    def __repr__(self) -> str:
        return f"History({len(self.vertex):,} moves)"


@dataclass(frozen=True, eq=False, repr=False)
class ChainRun(Run):
    """A `Run` of one chain on cliques.

    Attributes
    ----------
    sweeps_at_size : ndarray of float
        Entry s is the time spent on cliques of size s. These are the weights of a time average.
    trace : Trace or None
        The clique at logarithmically spaced times, if ``trace=True``.
    history : History or None
        Every move, if ``history=True``.
    """

    sweeps_at_size: Floats
    trace: Trace | None
    history: History | None = None


@dataclass(frozen=True, eq=False, repr=False)
class TemperingRun(Run):
    """A `Run` of parallel tempering. `sweeps` and `moves` are totals over the replicas.

    Attributes
    ----------
    betas : ndarray of float
        The inverse temperature of each replica.
    sweeps_at_size : ndarray of float
        Entry [i, s] is the time that the replica at ``betas[i]`` spent on cliques of size s.
    swap_rates : ndarray of float
        Entry i is the fraction of swaps accepted between replicas i and i + 1.
    """

    betas: Floats
    sweeps_at_size: Floats
    swap_rates: Floats
