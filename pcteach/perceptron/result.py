"""The base class of the perceptron solvers' results."""

from dataclasses import dataclass, field

import numpy as np

from pcteach._utils.types import Ints


@dataclass(frozen=True, eq=False)
class Attempt:
    """The point that a solver returns. Subclasses add each solver's own fields.

    Attributes
    ----------
    x
        The point, n signs. It is a solution only if `solved`.
    violations
        The number of rows that `x` does not satisfy.
    solved
        Whether that number is 0.
    """

    x: Ints = field(repr=False)
    solved: bool = field(init=False)
    violations: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "x", np.asarray(self.x, np.int64))  # x @ y overflows in int8
        object.__setattr__(self, "solved", self.violations == 0)
