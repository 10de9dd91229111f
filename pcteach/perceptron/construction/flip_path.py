"""Paths of single flips, and their verification."""

__lazy_modules__ = ["pcteach.kernels"]

import copy
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.bitsets import iterate_row_blocks
from pcteach._utils.cancellation import interruptible
from pcteach._utils.progress import Progress
from pcteach._utils.types import Bools, Ints, Numbers
from pcteach._utils.validation import check_integer, check_type
from pcteach.adapters import paths as adapter
from pcteach.kernels import paths as kernel
from pcteach.perceptron.checks import check_indices, check_signs
from pcteach.perceptron.model import Perceptron

MAX_FLIPS = 10**8  # the flips and margins then take 1.6 GB


@interruptible
def _check_flips(flips: ArrayLike, n: int) -> Ints:
    """Return a copy of `flips`, which must be a vector of coordinates below n."""
    steps = np.asarray(flips)
    if steps.ndim != 1 or len(steps) > MAX_FLIPS:
        raise ValueError(
            f"flips must be a vector of at most {MAX_FLIPS:,} entries, got shape {steps.shape}"
        )
    check_indices("flips", steps, n)
    return steps.astype(np.int64)


@interruptible
def _select_steps(steps: Ints, flips: Ints, margins: Numbers) -> dict[str, Any]:
    """Return the fields `flips` and `margins`, restricted to the indices `steps`."""
    return {"flips": flips[steps], "margins": np.append(margins[0], margins[1:][steps])}


def compute_path_distances(flips: Ints, differs: Bools) -> Ints:
    """Return each point's Hamming distance from a target, given where the first point `differs`."""
    distances = np.empty(len(flips) + 1, np.int64)
    # flip_counts[j] is odd if the point differs from the target at j.
    flip_counts = differs.astype(np.int64)
    distances[0] = flip_counts.sum()
    for chunk in iterate_row_blocks(len(flips), 1):
        order = np.argsort(flips[chunk], kind="stable")
        ordered, steps = flips[chunk][order], np.empty_like(order)
        prior_counts = (
            flip_counts[ordered] + np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
        )
        # A coordinate's flips alternate between +1 and -1.
        steps[order] = 1 - 2 * (prior_counts % 2)
        distances[1:][chunk] = distances[chunk.start] + np.cumsum(steps)
        np.add.at(flip_counts, ordered, 1)
    return distances


@dataclass(frozen=True, eq=False, repr=False)
class FlipPath:
    """A path on the cube that flips one coordinate in each step. Its arrays are read-only.

    A path that is constructed directly is never `certified`: pass its flips to `check_path`.

    Attributes
    ----------
    start
        The first point.
    flips
        The coordinates that are flipped, in order.
    margins
        For each of the ``len(flips) + 1`` points, the minimum slack over the rows, which
        is ``problem.fitness(x) - problem.lower``. A point is a solution when this is 0 or more.
    message
        Why the path stopped early, or "" if it is complete.
    checked
        Whether the package computed the `margins` from a problem.
    """

    start: Ints
    flips: Ints
    margins: Numbers
    message: str = ""
    checked: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        start, margins = check_signs("start", self.start).astype(np.int64), np.array(self.margins)
        flips = _check_flips(self.flips, start.size)
        if start.ndim != 1 or margins.shape != (len(flips) + 1,):
            raise ValueError(
                f"start must be a vector and margins must have shape (len(flips) + 1,), "
                f"got shapes {start.shape} and {margins.shape} with {len(flips):,} flips"
            )
        self.__setstate__({"start": start, "flips": flips, "margins": margins})

    def __setstate__(self, fields: dict[str, Any]) -> None:
        """Set `fields` and make the arrays read-only, so that `certified` stays valid in a copy."""
        vars(self).update(fields)
        for array in self.start, self.flips, self.margins:
            array.flags.writeable = False

    @classmethod
    def _from_heights(
        cls, problem: Perceptron, start: Ints, flips: Ints, heights: Numbers, message: str = ""
    ) -> Self:
        """Create a checked path from the `heights` that a kernel or reference computed."""
        path = cls.__new__(cls)
        flips, margins = np.asarray(flips, np.int64), problem._cast_sums(heights) - problem.lower
        fields = {"start": start, "flips": flips, "margins": margins, "message": message}
        path.__setstate__(fields | {"checked": True})
        return path

    @property
    def complete(self) -> bool:
        """Whether the path reached its target, instead of stopping early."""
        return not self.message

    @property
    def worst_margin(self) -> float:
        """The minimum of `margins`."""
        return self.margins.min().item()

    @property
    def certified(self) -> bool:
        """Whether the path is complete, and a check found every point on it to be a solution."""
        return self.checked and self.complete and self.worst_margin >= 0

    @property
    def flips_inside(self) -> int:
        """The number of flips made before the first point that is not a solution."""
        infeasible = self.margins < 0
        return max(int(infeasible.argmax()) - 1, 0) if infeasible.any() else len(self.flips)

    def point(self, step: int) -> Ints:
        """Return the point after a number of flips.

        Parameters
        ----------
        step : int
            The number of flips, from 0 to ``len(flips)``.

        Returns
        -------
        ndarray of shape (n,)
            The point.

        Examples
        --------
        >>> FlipPath([1, 1], [0, 1], [0, 0, 0]).point(1).tolist()
        [-1, 1]
        """
        prefix = self.flips[: check_integer("step", step, 0, len(self.flips))]
        x = self.start.copy()
        for chunk in iterate_row_blocks(len(prefix), 1, entries=max(2**18, len(x))):
            x[np.bincount(prefix[chunk], minlength=len(x)) % 2 == 1] *= -1
        return x

    @property
    def end(self) -> Ints:
        """The last point."""
        return self.point(len(self.flips))

    @property
    def distance(self) -> int:
        """The Hamming distance between the two ends."""
        return int(np.count_nonzero(self.end != self.start))

    def distances(self) -> Ints:
        """Compute the Hamming distance of every point from `start`.

        Returns
        -------
        ndarray of shape (len(flips) + 1,)
            The distances, beginning with 0.

        Examples
        --------
        >>> FlipPath([1, 1], [0, 1, 0], [0, 0, 0, 0]).distances().tolist()
        [0, 1, 2, 1]
        """
        return compute_path_distances(self.flips, np.zeros(len(self.start), np.bool_))

    def without_loops(self, *, backend: Backend = "cython") -> Self:
        """Apply chronological loop erasure: remove each loop as soon as it closes.

        Parameters
        ----------
        backend : {"cython", "reference"}
            Whether to run the compiled kernel or the plain Python reference.

        Returns
        -------
        FlipPath
            A path with the same endpoints that visits no point twice.

        See Also
        --------
        pcteach.reference.paths.erase_loops : The algorithm in plain Python.
        pcteach.kernels.paths.erase_loops : The compiled kernel.

        Examples
        --------
        >>> FlipPath([1, 1, 1], [0, 1, 2, 1, 2, 2], [0] * 7).without_loops().flips.tolist()
        [0, 2]
        """
        n, erased = len(self.start), copy.copy(self)
        erase_loops = kernel.erase_loops if is_cython(backend) else adapter.erase_loops
        steps = erase_loops(_check_flips(self.flips, n), n)
        erased.__setstate__(_select_steps(steps, self.flips, self.margins))
        return erased

    def __repr__(self) -> str:
        message = f", message={self.message!r}" if self.message else ""
        return (
            f"FlipPath({len(self.flips):,} flips, distance={self.distance}, "
            f"certified={self.certified}, worst_margin={self.worst_margin:.8g}{message})"
        )


def check_path(
    problem: Perceptron,
    start: ArrayLike,
    flips: ArrayLike,
    *,
    progress: bool = True,
    backend: Backend = "cython",
) -> FlipPath:
    """Verify a path: apply the flips in order, and test every point.

    A flip costs O(m).

    Parameters
    ----------
    problem : Perceptron
        The instance.
    start : array_like of shape (n,)
        The first point.
    flips : array_like of int
        The coordinates to flip, from 0 to n - 1.
    progress : bool
        Whether a long call shows a progress bar.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    FlipPath
        The path, which is `certified` if all its points, including `start`, are solutions.

    See Also
    --------
    pcteach.reference.paths.heights : The algorithm in plain Python.
    pcteach.kernels.paths.heights : The compiled kernel.

    Examples
    --------
    >>> problem = Perceptron([[1, 1, 1, 1]], kappa=1.0)
    >>> check_path(problem, [1, 1, -1, -1], [0, 2, 1, 3]).certified
    True
    >>> check_path(problem, [1, 1, -1, -1], [0, 1, 2, 3]).margins.tolist()
    [2, 0, -2, 0, 2]
    """
    check_type("problem", problem, Perceptron)
    x, steps = problem.check_point(start, "start"), _check_flips(flips, problem.n)
    compute_heights = kernel.heights if problem._is_cython(backend) else adapter.heights
    with Progress("checking the path", len(steps), progress):
        heights = compute_heights(problem._constraints, x, steps)
    return FlipPath._from_heights(problem, x, steps, heights)
