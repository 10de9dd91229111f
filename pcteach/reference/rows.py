"""The constraint of one row of a perceptron. S is the row sum, and `wall` is its bound κ√n."""

import numpy as np

from pcteach._utils.types import Floats


def room(S: Floats, wall: float | Floats, symmetric: bool) -> Floats:
    """Return the slack of each row: the distance from S to the bound, negative if violated.

    >>> room(np.array([-5, 1, 3]), 3, symmetric=True)
    array([-2,  2,  0])
    """
    return wall - abs(S) if symmetric else S - wall


def pulls(S: Floats, lam: float, symmetric: bool) -> Floats:
    """Return the negative gradient of the potential: -sinh(λS), or exp(-λS) if not symmetric.

    The result is scaled by a positive factor that prevents overflow.

    >>> pulls(np.array([-2, 0, 1]), 0.5, symmetric=True).round(2)
    array([ 0.86,  0.  , -0.38])
    """
    min_slack = room(S, 0, symmetric).min()
    lower_term = np.exp(lam * (min_slack - S))
    return lower_term - np.exp(lam * (min_slack + S)) if symmetric else lower_term
