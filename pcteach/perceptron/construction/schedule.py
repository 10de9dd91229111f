"""How multiscale majority divides the columns into blocks, and how many rows vote on each."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pcteach._utils.types import Bools, Ints
from pcteach._utils.validation import check_integer, check_type
from pcteach.perceptron.checks import MAX_SIDE, check_kappa
from pcteach.perceptron.construction import constants
from pcteach.perceptron.model import Perceptron


def _check_positive_integers(name: str, values: Any, max_value: int) -> tuple[int, ...]:
    if not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of whole numbers, got {values!r}")
    return tuple(
        value  # fast path: every solver call validates a schedule
        if type(value) is int and 1 <= value <= max_value
        else check_integer(f"every entry of {name}", value, 1, max_value)
        for value in values
    )


def _check_model(n: int, m: int, kappa: float, symmetric: bool) -> tuple[int, int]:
    n, m = check_integer("n", n, 1, MAX_SIDE), check_integer("m", m, 1, MAX_SIDE)
    check_kappa(kappa, symmetric)
    return n, m


@dataclass(frozen=True, repr=False)
class Schedule:
    """The block sizes and voter counts of multiscale majority, for R rounds after round 0.

    Attributes
    ----------
    blocks
        n₀, n₁, ..., n_R: the number of columns that each round fills. They add up to n.
    voters
        m₁, ..., m_R: the number of rows that vote in each round from 1 on.
    weighted
        The indices of the rounds whose vote is weighted (symmetric model only).

    Examples
    --------
    >>> Schedule(blocks=[5, 3, 1], voters=[3, 1], weighted=[1])
    Schedule(blocks=(5, 3, 1), voters=(3, 1), weighted=(1,))
    """

    blocks: tuple[int, ...]
    voters: tuple[int, ...]
    weighted: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        for name in ("blocks", "voters"):
            object.__setattr__(
                self, name, _check_positive_integers(name, getattr(self, name), MAX_SIDE)
            )
        if len(self.blocks) != len(self.voters) + 1:
            raise ValueError(
                "blocks must have one entry more than voters, since round 0 has no vote, "
                f"got lengths {len(self.blocks)} and {len(self.voters)}"
            )
        object.__setattr__(
            self, "weighted", _check_positive_integers("weighted", self.weighted, self.rounds)
        )

    @property
    def n(self) -> int:
        """The number of columns."""
        return sum(self.blocks)

    @property
    def rounds(self) -> int:
        """R, the number of rounds with a vote."""
        return len(self.voters)

    @property
    def edges(self) -> Ints:
        """The block boundaries: round i fills the columns ``edges[i]:edges[i + 1]``."""
        return np.cumsum((0, *self.blocks), dtype=np.int64)

    @classmethod
    def _from_geometric_decay(
        cls,
        n: int,
        m: int,
        remaining: int,
        fraction: float,
        min_block: int,
        count_voters: Callable[[int], float],
    ) -> Self:
        """Create a schedule whose rounds each take `fraction` of the `remaining` columns.

        A block has `min_block` or more columns, and `count_voters` maps the remaining
        column count to a voter count.
        """
        blocks, counts, largest_odd = [n - remaining], [], m - 1 + m % 2
        while remaining:
            # An odd count avoids ties.
            counts.append(min(2 * int(count_voters(remaining) / 2) + 1, largest_odd))
            blocks.append(min(remaining, max(min_block, round(fraction * remaining))))
            remaining -= blocks[-1]
        return cls(tuple(blocks), tuple(counts))

    @classmethod
    def practical(cls, n: int, m: int, *, kappa: float = 1.0, symmetric: bool = True) -> Self:
        """Create a schedule whose block sizes and voter counts decrease geometrically.

        With t columns remaining, about t / ln m rows vote. The remaining drift then exceeds the
        remaining noise even for the worst of m rows. A round takes 10% of the remaining columns,
        decreasing to 2% as m/n approaches the density at which the algorithm fails for this κ. The
        constants are empirical.

        Parameters
        ----------
        n : int
            The number of weights.
        m : int
            The number of patterns.
        kappa : float
            The margin κ. It may be negative in the asymmetric model.
        symmetric : bool
            Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).

        Returns
        -------
        Schedule
            The schedule that `multiscale_majority` uses if it is given none.

        Examples
        --------
        >>> Schedule.practical(1001, 50)
        Schedule(blocks=(100, 90, 81, 73, ... 49 more, 1), voters=(49, 49, 49, 49, ... 48 more, 1))
        """
        n, m = _check_model(n, m, kappa, symmetric)
        # `margin_ratio` is about 1 at the density where the algorithm starts to fail.
        margin_ratio = (kappa / 2 if symmetric else 0.9 / max(kappa + 1.9, 0.1)) * math.sqrt(n / m)
        fraction = min(0.02 * min(max(margin_ratio, 1), 2) ** 3, 0.1)
        factor = 1.15 if symmetric else min(max(0.85 - 0.3 * kappa, 0.6), 1.3)
        per_column = factor / math.log(m + 20)
        remaining = n - max(1, round(fraction * n))
        return cls._from_geometric_decay(n, m, remaining, fraction, 1, lambda t: per_column * t)

    @classmethod
    def for_path(cls, n: int, m: int, *, kappa: float = 1.0, symmetric: bool = True) -> Self:
        """Create a schedule with few rounds, since each multiplies the length of a tree path.

        As in the paper, the votes assign a multiple of √(mn) columns and round 0 has the rest. A
        round takes a third of the remaining columns. The constants are empirical.

        Parameters
        ----------
        n : int
            The number of weights.
        m : int
            The number of patterns.
        kappa : float
            The margin κ. It may be negative in the asymmetric model.
        symmetric : bool
            Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).

        Returns
        -------
        Schedule
            The schedule that `tree_path` uses if it is given none.

        Examples
        --------
        >>> Schedule.for_path(101, 3).blocks
        (60, 14, 9, 6, 4, 3, 2, 1, 1, 1)
        """
        n, m = _check_model(n, m, kappa, symmetric)
        multiple = 1.4 + 1 / max(kappa, 0.1) if symmetric else max(3 + kappa, 1)
        remaining = int(min(multiple * math.sqrt(m * n), n - 1))
        min_block = max(1, round(0.09 * min(kappa if symmetric else 1, n) * math.sqrt(n)))
        per_column = min((1 if symmetric else 1.5) * m / max(remaining, 1), 0.2)
        return cls._from_geometric_decay(
            n, m, remaining, 1 / 3, min_block, lambda t: per_column * t
        )

    @classmethod
    def paper(cls, n: int, m: int, *, kappa: float = 1.0, symmetric: bool = True) -> Self:
        """Create the schedule with the constants of Abbe, Li and Sly.

        These need a large n. If `n` is too small, the ValueError gives the minimum.

        Parameters
        ----------
        n : int
            The number of weights.
        m : int
            The number of patterns.
        kappa : float
            The margin κ. It may be negative in the asymmetric model.
        symmetric : bool
            Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).

        Returns
        -------
        Schedule
            The paper's schedule, which has two rounds at any size that fits in memory.

        Examples
        --------
        >>> Schedule.paper(10**6, 11)
        Schedule(blocks=(912063, 87293, 644), voters=(11, 1), weighted=(1, 2))
        """
        n, m = _check_model(n, m, kappa, symmetric)
        blocks, voters = constants.compute_paper_rounds(n, m, kappa, symmetric)
        return cls(tuple(blocks), tuple(voters), (1, len(voters)) if symmetric else ())

    def __repr__(self) -> str:
        def format_tuple(values: tuple[int, ...]) -> str:
            if len(values) <= 14:
                return str(values)
            return f"({', '.join(map(str, values[:4]))}, ... {len(values) - 5} more, {values[-1]})"

        weighted = f", weighted={format_tuple(self.weighted)}" if self.weighted else ""
        blocks, voters = format_tuple(self.blocks), format_tuple(self.voters)
        return f"Schedule(blocks={blocks}, voters={voters}{weighted})"


def create_schedule(constructor: Callable[..., Schedule], problem: Perceptron) -> Schedule:
    """Apply a constructor such as `Schedule.practical` to the parameters of `problem`."""
    kappa = problem.kappa / problem.scale
    return constructor(problem.n, problem.m, kappa=kappa, symmetric=problem.symmetric)


def to_kernel_arrays(schedule: Schedule, problem: Perceptron) -> tuple[Ints, Ints, Bools]:
    """Validate `schedule` for `problem`, and return the arrays `edges`, `voters` and `weighted`."""
    check_type("schedule", schedule, Schedule)
    if schedule.n != problem.n:
        raise ValueError(f"schedule.blocks must add up to n={problem.n:,}, got {schedule.n:,}")
    voters = np.array((0, *schedule.voters), np.int64)
    if voters.max() > problem.m:
        raise ValueError(f"schedule.voters must be at most m={problem.m:,}, got {voters.max():,}")
    if schedule.weighted and not problem.symmetric:
        raise ValueError(
            f"schedule.weighted must be empty in the asymmetric model, got {schedule.weighted}"
        )
    weighted = np.zeros(len(voters), np.bool_)
    weighted[list(schedule.weighted)] = True
    return schedule.edges, voters, weighted
