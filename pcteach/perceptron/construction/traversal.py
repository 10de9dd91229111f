"""The path through the leaves of the interpolation tree, verified at every leaf."""

__lazy_modules__ = ["pcteach.kernels"]

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend
from pcteach._utils.progress import Progress
from pcteach._utils.types import Ints, Numbers, Seed
from pcteach._utils.validation import check_integer, check_type
from pcteach.adapters import tree as adapter
from pcteach.kernels import tree as kernel
from pcteach.perceptron.checks import check_indices
from pcteach.perceptron.construction.flip_path import MAX_FLIPS, FlipPath
from pcteach.perceptron.construction.majority import multiscale_majority
from pcteach.perceptron.construction.schedule import Schedule, create_schedule, to_kernel_arrays
from pcteach.perceptron.model import Perceptron

MAX_ROUNDS = 200
_CHUNK_SIZE = 2**16

Chunks = Iterator[tuple[Ints, Numbers]]


def _check_coordinates(free: ArrayLike, n: int) -> Ints:
    columns = np.asarray(free)
    if columns.ndim != 1 or columns.size == 0 or columns.dtype.kind not in "iu":
        raise ValueError(
            f"free must be a non-empty vector of integers, got shape {columns.shape} and dtype "
            f"{columns.dtype}; convert a mask with np.flatnonzero"
        )
    check_indices("free", columns, n)
    if (counts := np.bincount(columns.astype(np.int64))).max() > 1:
        raise ValueError(f"free must contain distinct coordinates, got {counts.argmax()} repeated")
    return columns.astype(np.int64)


def _start_traversal(
    problem: Perceptron, start: ArrayLike | None, schedule: Schedule | None,
    free: ArrayLike | None, chunk_size: int, rng: Seed, backend: Backend,
) -> tuple[Ints, Chunks]:  # fmt: skip
    """Validate the arguments, and return the first point and a lazy iterator of path chunks."""
    check_type("problem", problem, Perceptron)
    start_shape = None if start is None else np.shape(start)
    if free is not None and start_shape != (problem.n,):
        raise ValueError(
            f"start must have shape ({problem.n},) if free is given, got {start_shape}"
        )
    columns = np.arange(problem.n) if free is None else _check_coordinates(free, problem.n)
    subproblem = problem if free is None else problem._select_columns(columns)
    schedule = create_schedule(Schedule.for_path, subproblem) if schedule is None else schedule
    arrays = to_kernel_arrays(schedule, subproblem)
    if schedule.rounds > MAX_ROUNDS:
        raise ValueError(
            f"schedule must have at most {MAX_ROUNDS} rounds, got {schedule.rounds}; "
            "see Schedule.for_path"
        )
    if start is None or start_shape != (problem.n,):
        start = multiscale_majority(
            problem, start=start, schedule=schedule, rng=rng, backend=backend
        ).x
    x = problem.check_point(start, "start")
    offsets = problem.row_sums(x) - subproblem.row_sums(x[columns])
    bridge = kernel.bridge if problem._is_cython(backend) else adapter.bridge
    chunks = bridge(subproblem._constraints, x[columns], offsets, *arrays, chunk_size)
    return x, ((columns[flips], heights) for flips, heights in chunks)


def tree_path(
    problem: Perceptron,
    *,
    start: ArrayLike | None = None,
    schedule: Schedule | None = None,
    free: ArrayLike | None = None,
    max_flips: int = 10**7,
    progress: bool = True,
    rng: Seed = None,
    backend: Backend = "cython",
) -> FlipPath:
    """Traverse the leaves of the interpolation tree from A(v) to A(-v), and check each of them.

    A is `multiscale_majority`, and the tree is that of Abbe, Li and Sly (arXiv 2111.03084). In the
    symmetric model the path ends at the antipode of A(v). Its length grows exponentially with the
    number of rounds R, so it suits a few hundred weights and a few rows. A flip takes about O(Rm)
    time and 16 bytes.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    start : array_like of shape (n₀,) or (n,), or None
        The signs v of round 0; None draws them from `rng`. If it is a whole point, its first n₀
        entries are v, and the path first leads from that point to A(v), last block first.
    schedule : Schedule or None
        The block sizes and voter counts. None means `Schedule.for_path`.
    free : array_like of int or None
        The coordinates on which to build the tree, in this order, while the others keep their
        values in `start`. The schedule then has ``len(free)`` columns. None means all.
    max_flips : int
        The maximum length, up to 10⁸. A longer path is truncated and is not `certified`.
    progress : bool
        Whether a long call shows a progress bar.
    rng : int, Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    FlipPath
        The path, which is `certified` if it is complete and every point is a solution.

    See Also
    --------
    pcteach.reference.tree.bridge : The algorithm in plain Python.
    pcteach.kernels.tree.bridge : The compiled kernel.

    Examples
    --------
    >>> from pcteach.perceptron import random_instance
    >>> path = tree_path(random_instance(101, 3, rng=0), rng=1)
    >>> path.certified, path.distance
    (True, 101)
    """
    max_flips = check_integer("max_flips", max_flips, 0, MAX_FLIPS)
    x, chunks = _start_traversal(
        problem, start, schedule, free, min(max_flips + 1, _CHUNK_SIZE), rng, backend
    )
    flips, heights, message = [], [np.array([problem.fitness(x)])], ""
    remaining = max_flips
    with Progress("tree path", max_flips, progress) as bar:
        for chunk_flips, chunk_heights in chunks:
            flips.append(chunk_flips[:remaining])
            heights.append(chunk_heights[:remaining])
            remaining -= len(chunk_flips)
            bar.offset += len(chunk_flips)
            if remaining < 0:
                message = (
                    f"stopped at max_flips={max_flips:,} before the end of the path; increase it, "
                    "use a schedule with fewer rounds, or use tree_path_pieces"
                )
                break
    return FlipPath._from_heights(
        problem, x, np.concatenate(flips), np.concatenate(heights), message
    )


def tree_path_pieces(
    problem: Perceptron,
    *,
    start: ArrayLike | None = None,
    schedule: Schedule | None = None,
    free: ArrayLike | None = None,
    piece: int = _CHUNK_SIZE,
    rng: Seed = None,
    backend: Backend = "cython",
) -> Iterator[FlipPath]:
    """Generate the path of `tree_path` in consecutive chunks, without a limit on its length.

    The memory does not depend on the length of the path.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    start : array_like of shape (n₀,) or (n,), or None
        The signs v of round 0; None draws them from `rng`. If it is a whole point, its first n₀
        entries are v, and the path first leads from that point to A(v), last block first.
    schedule : Schedule or None
        The block sizes and voter counts. None means `Schedule.for_path`.
    free : array_like of int or None
        The coordinates on which to build the tree, in this order, while the others keep their
        values in `start`. The schedule then has ``len(free)`` columns. None means all.
    piece : int
        The chunk size: the number of flips in each chunk but the last.
    rng : int, Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    Returns
    -------
    iterator of FlipPath
        The chunks. Each starts at the end of the previous one.

    See Also
    --------
    pcteach.reference.tree.bridge : The algorithm in plain Python.
    pcteach.kernels.tree.bridge : The compiled kernel.

    Examples
    --------
    >>> from pcteach.perceptron import random_instance
    >>> all(piece.certified for piece in tree_path_pieces(random_instance(101, 3, rng=0), rng=1))
    True
    """
    piece = check_integer("piece", piece, 1, MAX_FLIPS)
    x, chunks = _start_traversal(problem, start, schedule, free, piece, rng, backend)

    def iterate_paths(x: Ints) -> Iterator[FlipPath]:
        height = problem.fitness(x)
        for flips, heights in chunks:
            path = FlipPath._from_heights(problem, x, flips, np.append([height], heights))
            x, height = path.end, heights[-1]
            yield path

    return iterate_paths(x)
