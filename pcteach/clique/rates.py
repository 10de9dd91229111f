"""The acceptance probabilities that define each chain on cliques."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pcteach._utils.types import Floats
from pcteach._utils.validation import check_number
from pcteach.clique.posterior import log_odds

MAX_BETA = 1e6


class Rates(NamedTuple):
    """The two tables that define a chain on cliques. Entry s is for a clique of size s.

    Attributes
    ----------
    add : ndarray of float
        The probability of adding a proposed vertex that is adjacent to all members.
    remove : ndarray of float
        The probability of removing a proposed member.
    """

    add: Floats
    remove: Floats


def check_rates(rates: Rates, size_count: int) -> tuple[Floats, int]:
    """Return the tables as an array of shape (2, size_count), and how many sizes they cover."""
    if not isinstance(rates, tuple | list):
        raise TypeError(f"rates must be a Rates(add, remove), got {type(rates).__name__}")
    if len(rates) != 2:
        raise TypeError(f"rates must be a Rates(add, remove), got {len(rates)} tables")
    tables, table_length = np.zeros((2, size_count)), size_count
    for row, name in enumerate(Rates._fields):
        table = np.asarray(rates[row])
        if table.ndim > 1 or not table.size or table.dtype.kind not in "biuf":
            raise TypeError(
                f"rates.{name} must be a probability, or a list with one for each size, "
                f"got shape {table.shape} and dtype {table.dtype}"
            )
        if table.ndim:
            table = table[:size_count]
            table_length = min(table_length, len(table))
        tables[row, : len(table) if table.ndim else size_count] = table
    tables[1, 0] = 0  # remove[0] is never used, and a formula may give nan there
    if not (tables.min() >= 0 and tables.max() <= 1):
        row, size = np.argwhere(~((tables >= 0) & (tables <= 1)))[0].tolist()
        raise ValueError(
            f"rates.{Rates._fields[row]}[{size}] must be a probability from 0 to 1, "
            f"got {tables[row, size]}"
        )
    return tables, table_length


def bayes_rates(size: ArrayLike, n: int, k: int, *, beta: float, p: float = 0.5) -> Rates:
    """Compute the Metropolis rates for the weight exp(-βH).

    Parameters
    ----------
    size : array_like of int
        The clique sizes s.
    n, k : int
        The numbers of vertices and of planted members.
    beta : float
        The inverse temperature.
    p : float
        The edge probability.

    Returns
    -------
    Rates
        The tables min(1, r(s)^β) and min(1, r(s - 1)^-β), where ln r is `log_odds`.

    Examples
    --------
    >>> bayes_rates([1, 10], 2000, 50, beta=1.0).remove.round(3)
    array([1.   , 0.076])
    """
    beta = check_number("beta", beta, 0, MAX_BETA)
    gain, loss = (log_odds(s, n, k, p=p) for s in (size, np.asarray(size) - 1))
    return Rates(np.exp(np.minimum(0, beta * gain)), np.exp(np.minimum(0, -beta * loss)))


def jerrum_rates(size: ArrayLike, *, fugacity: float) -> Rates:
    """Compute Jerrum's rates, for the weight λ^s at size s.

    Parameters
    ----------
    size : array_like of int
        The clique sizes s.
    fugacity : float
        The parameter λ, at least 1.

    Returns
    -------
    Rates
        The constant tables 1 and 1/λ.

    Examples
    --------
    >>> jerrum_rates([0, 1], fugacity=4).remove
    array([0.25, 0.25])
    """
    ones = np.ones(np.shape(size))
    return Rates(ones, ones / check_number("fugacity", fugacity, 1))
