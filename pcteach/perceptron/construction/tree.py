"""The interpolation tree, with random access to its vertices. The paper writes h for k."""

__lazy_modules__ = ["pcteach.kernels"]

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.backend import Backend
from pcteach._utils.seeds import create_solver_rng
from pcteach._utils.types import Ints, Seed
from pcteach._utils.validation import check_integer, check_type
from pcteach.adapters import majority as adapter
from pcteach.kernels import majority as kernel
from pcteach.perceptron.checks import check_signs
from pcteach.perceptron.construction.majority import choose_first_block
from pcteach.perceptron.construction.schedule import Schedule, create_schedule, to_kernel_arrays
from pcteach.perceptron.model import Perceptron
from pcteach.reference import tree

Address = tuple[int, ...]


def interpolate(first: ArrayLike, second: ArrayLike, k: int) -> Ints:
    """Compute the paper's I(v₁, v₂, k), which moves k flips from one vector towards another.

    Parameters
    ----------
    first : array_like
        The vector of signs v₁.
    second : array_like
        The vector of signs v₂, of the same length.
    k : int
        The number of flips, from 0 to the Hamming distance between the vectors.

    Returns
    -------
    ndarray
        `first`, flipped at the k lowest indices where it differs from `second`.

    See Also
    --------
    pcteach.reference.tree.interpolate : The same function without validation.

    Examples
    --------
    >>> interpolate([1, 1, 1, 1], [-1, 1, -1, -1], 2).tolist()
    [-1, 1, -1, 1]
    """
    a, b = check_signs("first", first), check_signs("second", second)
    if a.ndim != 1 or a.shape != b.shape:
        raise ValueError(
            f"first and second must be vectors of equal length, got shapes {a.shape} and {b.shape}"
        )
    k = check_integer("k", k, 0, int(np.count_nonzero(a != b)))
    return tree.interpolate(a.astype(np.int64, copy=False), b, k)


class InterpolationTree:
    """The vectors T(v, k₀, ..., kᵢ) of Abbe, Li and Sly, each computed on demand.

    A vertex has the address (k₀, ..., kᵢ), where 0 ≤ k₀ < n₀ and 0 ≤ kᵢ ≤ Dᵢ. It contains blocks 0
    to i of a point, and costs O(imn), however large the tree is. The leaves in order, followed by
    the last one's right neighbour A(-v), are the points of `tree_path`.

    Parameters
    ----------
    problem : Perceptron
        The instance.
    start : array_like of shape (n₀,) or (n,), or None
        The signs v of round 0. Of a whole point, only the first n₀ entries are read. None draws
        them from `rng`.
    schedule : Schedule or None
        The block sizes and voter counts. None means `Schedule.for_path`.
    rng : int, Generator or None
        The seed or the source of random numbers.
    backend : {"cython", "reference"}
        Whether to run the compiled kernel or the plain Python reference.

    See Also
    --------
    pcteach.reference.majority.multiscale_majority : The algorithm in plain Python.
    pcteach.kernels.majority.multiscale_majority : The compiled kernel.

    Examples
    --------
    >>> problem = Perceptron([[1, 1, 1, 1]])
    >>> tree = InterpolationTree(problem, start=[1, 1], schedule=Schedule((2, 2), (1,)))
    >>> list(tree.leaves())
    [(0, 0), (0, 1), (0, 2), (1, 0)]
    >>> tree.vertex(0, 1).tolist(), tree.right_neighbour(0, 1).tolist()
    ([1, 1, 1, -1], [1, 1, 1, 1])
    """

    def __init__(
        self,
        problem: Perceptron,
        *,
        start: ArrayLike | None = None,
        schedule: Schedule | None = None,
        rng: Seed = None,
        backend: Backend = "cython",
    ) -> None:
        check_type("problem", problem, Perceptron)
        schedule = create_schedule(Schedule.for_path, problem) if schedule is None else schedule
        self._arrays = to_kernel_arrays(schedule, problem)
        self._problem, self._schedule, self._backend = problem, schedule, backend
        self._v = choose_first_block(start, schedule, rng)

    @property
    def schedule(self) -> Schedule:
        """The blocks and the voters of each round."""
        return self._schedule

    def _compute_block(self, i: int, prefix: Ints) -> Ints:
        """Return Aᵢ(prefix): the block that round i appends to `prefix`."""
        edges, voters, weighted = self._arrays
        use_kernel = self._problem._is_cython(self._backend)
        solve = kernel.multiscale_majority if use_kernel else adapter.multiscale_majority
        one_round = edges[[0, i, i + 1]], voters[[0, i]], weighted[[0, i]]
        x, _ = solve(self._problem._constraints, prefix, *one_round, record=False)
        return x[len(prefix) :]

    def _compute_vertex_pair(self, address: Address) -> tuple[Ints, Ints]:
        """Return T and T⁺¹ at `address`."""
        if not 1 <= len(address) <= self.schedule.rounds + 1:
            raise ValueError(
                f"address must have 1 to {self.schedule.rounds + 1} entries, got {address}"
            )
        k = check_integer("k0", address[0], 0, len(self._v) - 1)
        left = tree.interpolate(self._v, -self._v, k)
        right = tree.interpolate(self._v, -self._v, k + 1)
        for i, k in enumerate(address[1:], start=1):
            a, b = self._compute_block(i, left), self._compute_block(i, right)
            distance = int(np.count_nonzero(a != b))
            if check_integer(f"k{i}", k, 0, distance) < distance:
                right = np.concatenate([left, tree.interpolate(a, b, k + 1)])
            else:
                right = np.concatenate([right, b])
            left = np.concatenate([left, tree.interpolate(a, b, k)])
        return left, right

    def vertex(self, *address: int) -> Ints:
        """Compute T(v, k₀, ..., kᵢ).

        Parameters
        ----------
        *address : int
            The indices k₀, ..., kᵢ.

        Returns
        -------
        ndarray
            The signs of blocks 0 to i.

        Examples
        --------
        >>> problem = Perceptron([[1, 1, 1, 1]])
        >>> tree = InterpolationTree(problem, start=[1, 1], schedule=Schedule((2, 2), (1,)))
        >>> tree.vertex(1).tolist()
        [-1, 1]
        """
        return self._compute_vertex_pair(address)[0]

    def right_neighbour(self, *address: int) -> Ints:
        """Compute T⁺¹(v, k₀, ..., kᵢ), which differs from the vertex in one coordinate.

        Parameters
        ----------
        *address : int
            The indices k₀, ..., kᵢ.

        Returns
        -------
        ndarray
            The signs of blocks 0 to i.

        Examples
        --------
        >>> problem = Perceptron([[1, 1, 1, 1]])
        >>> tree = InterpolationTree(problem, start=[1, 1], schedule=Schedule((2, 2), (1,)))
        >>> tree.right_neighbour(1).tolist()
        [-1, -1]
        """
        return self._compute_vertex_pair(address)[1]

    def children(self, *address: int) -> int:
        """Count the children of a vertex.

        Parameters
        ----------
        *address : int
            The indices k₀, ..., kᵢ, or none for the root.

        Returns
        -------
        int
            n₀ at the root, 0 at a leaf, and D_{i+1} + 1 otherwise.

        Examples
        --------
        >>> problem = Perceptron([[1, 1, 1, 1]])
        >>> tree = InterpolationTree(problem, start=[1, 1], schedule=Schedule((2, 2), (1,)))
        >>> tree.children(), tree.children(0), tree.children(0, 0)
        (2, 3, 0)
        """
        if not address:
            return len(self._v)
        (left, right), i = self._compute_vertex_pair(address), len(address)
        if i > self.schedule.rounds:
            return 0
        a, b = self._compute_block(i, left), self._compute_block(i, right)
        return int(np.count_nonzero(a != b)) + 1

    def leaves(self) -> Iterator[Address]:
        """Traverse the leaves from left to right, depth first. `tree_path` is much faster.

        Yields
        ------
        tuple of int
            The address of each leaf.

        Examples
        --------
        >>> problem = Perceptron([[1, 1, 1, 1]])
        >>> tree = InterpolationTree(problem, start=[1, 1], schedule=Schedule((2, 2), (1,)))
        >>> next(tree.leaves())
        (0, 0)
        """
        stack: list[Address] = [()]
        while stack:
            address = stack.pop()
            if len(address) > self.schedule.rounds:
                yield address
            else:
                stack += [(*address, k) for k in reversed(range(self.children(*address)))]

    def random_leaf(self, rng: Seed = None) -> Address:
        """Descend from the root to a leaf, choosing each child uniformly at random.

        Parameters
        ----------
        rng : int, Generator or None
            The seed or the source of random numbers.

        Returns
        -------
        tuple of int
            The address of the leaf.

        Examples
        --------
        >>> problem = Perceptron([[1, 1, 1, 1]])
        >>> tree = InterpolationTree(problem, start=[1, 1], schedule=Schedule((2, 2), (1,)))
        >>> tree.random_leaf(rng=0) in tree.leaves()
        True
        """
        rng = create_solver_rng(rng)
        address: Address = ()
        while count := self.children(*address):
            address += (int(rng.integers(count)),)
        return address

    def __repr__(self) -> str:
        return f"InterpolationTree({self._problem}, {self.schedule.rounds} rounds)"
