"""The binary perceptron: a system of linear inequalities on a vector of signs."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pcteach._utils.backend import Backend, is_cython
from pcteach._utils.bitsets import iterate_row_blocks, pack_bits, unpack_bits
from pcteach._utils.types import Bits, Floats, Ints, Numbers
from pcteach.perceptron.checks import (
    FLOAT64_EPSILON,
    check_kappa,
    check_patterns,
    check_signs,
    create_real_constraints,
    create_sign_constraints,
)
from pcteach.reference.rows import room


class Perceptron:
    """The constraints ``|Gx| ≤ κ√n`` (symmetric) or ``Gx ≥ κ√n`` (asymmetric) on x in {±1}ⁿ.

    Parameters
    ----------
    patterns : array_like or sparse matrix of shape (m, n)
        The matrix G. A matrix of ±1 is stored in mn/8 bytes and runs on the kernels. Any other
        takes 8mn bytes and runs on the references.
    kappa : float
        The margin κ. It may be negative in the asymmetric model.
    symmetric : bool
        Whether the constraints are ``|Gx| ≤ κ√n`` (True) or ``Gx ≥ κ√n`` (False).

    Attributes
    ----------
    planted
        The solution chosen by `planted_instance` or `teacher_student_instance`, otherwise None.

    Examples
    --------
    >>> problem = Perceptron([[1, 1, 1, 1], [1, -1, 1, -1]], kappa=0.5)
    >>> problem.is_solution([1, 1, -1, -1]), problem.fitness([1, 1, 1, 1])
    (True, -4)
    """

    def __init__(self, patterns: ArrayLike, *, kappa: float = 1.0, symmetric: bool = True) -> None:
        rows, n, epsilon = check_patterns("patterns", patterns)
        self._set_constraints(rows, n, kappa, symmetric, None, epsilon)

    def _set_constraints(
        self, rows: NDArray[Any], n: int, kappa: float, symmetric: bool, planted: Ints | None,
        epsilon: float,
    ) -> None:  # fmt: skip
        """Store `rows`, which holds G as bits, or as floats of input precision `epsilon`."""
        self._kappa, self._epsilon, self.planted = check_kappa(kappa, symmetric), epsilon, planted
        rows.flags.writeable = False
        if rows.dtype == np.uint64:
            self._constraints = create_sign_constraints(rows, n, self.kappa, bool(symmetric))
        else:
            self._constraints = create_real_constraints(rows, self.kappa, bool(symmetric), epsilon)

    @classmethod
    def _from_rows(
        cls, rows: Bits | Floats, n: int, kappa: float, symmetric: bool,
        planted: Ints | None = None, epsilon: float = FLOAT64_EPSILON,
    ) -> Self:  # fmt: skip
        problem = cls.__new__(cls)
        problem._set_constraints(rows, n, kappa, symmetric, planted, epsilon)
        return problem

    @classmethod
    def from_examples(cls, inputs: ArrayLike, labels: ArrayLike, *, kappa: float = 0.0) -> Self:
        """Create the asymmetric problem of learning x with label · (input · x) ≥ κ√n.

        Parameters
        ----------
        inputs : array_like or sparse matrix of shape (m, n)
            One example in each row, as signs or real numbers.
        labels : array_like of shape (m,)
            The label of each example, +1 or -1.
        kappa : float
            The margin κ. At 0, an example with input · x = 0 counts as satisfied; a small positive
            κ excludes such ties.

        Returns
        -------
        Perceptron
            The problem whose patterns are the inputs times their labels.

        Examples
        --------
        >>> problem = Perceptron.from_examples([[1, 1, -1], [1, -1, 1]], [1, -1])
        >>> problem.is_solution([1, 1, -1])
        True
        """
        rows, n, epsilon = check_patterns("inputs", inputs)
        signs = check_signs("labels", labels)
        if signs.shape != (len(rows),):
            raise ValueError(
                f"labels must have one entry for each row of inputs, shape ({len(rows)},), "
                f"got shape {signs.shape}"
            )
        return cls._from_labelled(rows, n, signs < 0, kappa, epsilon)

    @classmethod
    def _from_labelled(
        cls, rows: NDArray[Any], n: int, is_negative: NDArray[np.bool_], kappa: float,
        epsilon: float = FLOAT64_EPSILON,
    ) -> Self:  # fmt: skip
        """Multiply each of `rows` by its label, in place."""
        all_bits = pack_bits(np.ones(n, np.bool_))
        for block in iterate_row_blocks(*rows.shape):
            if rows.dtype == np.uint64:
                rows[block][is_negative[block]] ^= all_bits
            else:
                rows[block][is_negative[block]] *= -1
        return cls._from_rows(rows, n, kappa, symmetric=False, epsilon=epsilon)

    # The properties are read-only, because the kernels require their values to be consistent.
    @property
    def is_real(self) -> bool:
        """Whether G has an entry other than ±1."""
        return self._constraints.is_real

    @property
    def bits(self) -> Bits:
        """G as read-only bitsets, one for each row, with +1 as a set bit."""
        if self.is_real:
            raise AttributeError("bits requires patterns of ±1, got real patterns; use to_numpy()")
        return self._constraints.rows

    @property
    def n(self) -> int:
        """The number of weights."""
        return self._constraints.n

    @property
    def m(self) -> int:
        """The number of constraints."""
        return self._constraints.m

    @property
    def alpha(self) -> float:
        """The constraint density m/n."""
        return self.m / self.n

    @property
    def kappa(self) -> float:
        """The margin κ."""
        return self._kappa

    @property
    def symmetric(self) -> bool:
        """Whether this is the symmetric model."""
        return self._constraints.symmetric

    @property
    def scale(self) -> float:
        """The root mean square of G's entries. The solvers measure row sums in this unit."""
        return self._constraints.scale

    @property
    def lower(self) -> float:
        """The minimum feasible row sum. For patterns of ±1 it is an int."""
        return self._constraints.lower

    @property
    def upper(self) -> float:
        """The maximum feasible row sum."""
        if self.symmetric:
            return -self.lower
        return math.inf if self.is_real else self.n

    @property
    def wall(self) -> float:
        """The constraint boundary κ√n.

        For patterns of ±1 it is midway between the last allowed sum and the first forbidden one.
        """
        return self._constraints.wall

    @property
    def effective_kappa(self) -> float:
        """The margin at which the large-n theory describes this problem: `wall` divided by √n.

        Sums of n signs are two apart, so their bound differs from κ√n by up to 1 (the continuity
        correction). For real patterns this is `kappa`.

        Examples
        --------
        >>> round(Perceptron(np.ones((1, 2001)), kappa=1.0).effective_kappa, 3)  # |Gx| ≤ 43
        0.984
        """
        return self.kappa if self.is_real else self.wall / math.sqrt(self.n)

    def with_kappa(self, kappa: float) -> Self:
        """Return the problem with the same patterns and another margin.

        Parameters
        ----------
        kappa : float
            The margin κ. It may be negative in the asymmetric model.

        Returns
        -------
        Perceptron
            A new problem that shares G and `planted` with this one.

        Examples
        --------
        >>> Perceptron([[1, 1, 1, 1]]).with_kappa(2).upper
        4
        """
        rows = self._constraints.rows
        return self._from_rows(rows, self.n, kappa, self.symmetric, self.planted, self._epsilon)

    def to_numpy(self, dtype: DTypeLike | None = None) -> NDArray[Any]:
        """Return a dense copy of G.

        Parameters
        ----------
        dtype : data-type or None
            The type of the entries. None means int32 for patterns of ±1, so that products do not
            overflow, and float64 otherwise.

        Returns
        -------
        ndarray of shape (m, n)
            The patterns.

        Examples
        --------
        >>> Perceptron([[1, -1]]).to_numpy().tolist()
        [[1, -1]]
        """
        dtype = np.dtype(np.int32 if dtype is None and not self.is_real else dtype)
        if self.is_real and dtype.kind not in "fc":
            raise ValueError(f"dtype must be a floating-point type for real patterns, got {dtype}")
        return self._constraints.to_numpy(dtype)

    def check_point(self, x: ArrayLike, name: str = "x") -> Ints:
        """Validate a point, and raise ValueError unless it consists of n signs.

        Parameters
        ----------
        x : array_like
            The point to validate.
        name : str
            The parameter name to use in an error message.

        Returns
        -------
        ndarray of shape (n,)
            A copy of `x` as int64.

        Examples
        --------
        >>> Perceptron([[1, -1]]).check_point([1.0, -1.0]).tolist()
        [1, -1]
        """
        signs = check_signs(name, x)
        if signs.shape != (self.n,):
            raise ValueError(f"{name} must have shape ({self.n},), got {signs.shape}")
        return signs.astype(np.int64)

    def row_sums(self, x: ArrayLike) -> Numbers:
        """Compute the vector Gx.

        Parameters
        ----------
        x : array_like of shape (n,)
            A vector of signs.

        Returns
        -------
        ndarray of shape (m,)
            The row sums, as integers for patterns of ±1, otherwise floats.

        Examples
        --------
        >>> Perceptron([[1, 1], [1, -1]]).row_sums([1, 1]).tolist()
        [2, 0]
        """
        return self._constraints.compute_row_sums(self.check_point(x))

    def is_violated(self, sums: Numbers) -> NDArray[np.bool_]:
        """Test row sums against the bound.

        Parameters
        ----------
        sums : ndarray
            Row sums, in any shape. If the last axis has length m, the rounding tolerance of each
            real row applies.

        Returns
        -------
        ndarray of bool
            Whether each of `sums` violates the bound.

        Examples
        --------
        >>> Perceptron([[1, 1, 1, 1]]).is_violated(np.array([0, 2, 4])).tolist()
        [False, False, True]
        """
        is_by_row = np.shape(sums)[-1:] == (self.m,)
        bounds = self._constraints.row_bounds if is_by_row else self.wall
        return room(sums, bounds, self.symmetric) < 0

    def violations(self, x: ArrayLike) -> int:
        """Count the rows that a point violates.

        Parameters
        ----------
        x : array_like of shape (n,)
            A vector of signs.

        Returns
        -------
        int
            The number of violated rows, from 0 to m.

        Examples
        --------
        >>> Perceptron([[1, 1], [1, -1]]).violations([1, 1])
        1
        """
        return int(np.count_nonzero(self.is_violated(self.row_sums(x))))

    def is_solution(self, x: ArrayLike) -> bool:
        """Test whether a point satisfies every row.

        Parameters
        ----------
        x : array_like of shape (n,)
            A vector of signs.

        Returns
        -------
        bool
            True if no row is violated.

        Examples
        --------
        >>> Perceptron([[1, 1]]).is_solution([1, -1])
        True
        """
        return self.violations(x) == 0

    def fitness(self, x: ArrayLike) -> float:
        """Compute the height of a point in the landscape.

        Parameters
        ----------
        x : array_like of shape (n,)
            A vector of signs.

        Returns
        -------
        int or float
            ``-max|Gx|`` in the symmetric model, and ``min Gx`` otherwise. The solutions are the
            points whose height is at least `lower`.

        Examples
        --------
        >>> Perceptron([[1, 1], [1, -1]]).fitness([1, 1])
        -2
        """
        sums = self.row_sums(x)
        height = room(sums, 0, self.symmetric).min().item()
        is_rounded_tie = self.is_real and height < self.lower and not self.is_violated(sums).any()
        return self.lower if is_rounded_tie else height

    def _is_cython(self, backend: Backend) -> bool:
        """Return whether to use the kernel. Kernels need bitsets, so real patterns never do."""
        return is_cython(backend) and not self.is_real

    def _cast_sums(self, values: Numbers) -> Numbers:
        """Convert row sums or heights from either back end to the dtype of `row_sums`."""
        return values.astype(np.float64 if self.is_real else np.int64, copy=False)

    def _select_columns(self, columns: Ints) -> Self:
        """Return the problem restricted to `columns`, with the same bound on the row sums."""
        if self.is_real:
            rows = self._constraints.rows.take(columns, axis=1)
        else:
            blocks = (self.bits[block] for block in iterate_row_blocks(self.m, self.n))
            rows = np.vstack(
                [pack_bits(unpack_bits(bits, self.n).take(columns, axis=1)) for bits in blocks]
            )
        kappa = self.lower / math.sqrt(len(columns)) * (-1 if self.symmetric else 1)
        subproblem = self._from_rows(rows, len(columns), kappa, self.symmetric)
        subproblem._constraints = subproblem._constraints._replace(
            tolerance=self._constraints.tolerance
        )
        return subproblem

    def __repr__(self) -> str:
        model = f"n={self.n}, m={self.m}, kappa={self.kappa}, symmetric={self.symmetric}"
        return f"Perceptron({model}{', real patterns' * self.is_real})"
