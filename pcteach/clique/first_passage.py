"""Mean first-passage times and absorption probabilities of a continuous-time Markov chain."""

import numpy as np

from pcteach._utils.types import Floats


def first_passage(log_rates: Floats, exits: int) -> Floats:
    """Return, in row x, ln of the mean time to absorption from x and of each exit's probability.

    Row x of `log_rates` is ln of the rates from x: to the `exits` absorbing states, and then to
    each transient state. This is the state elimination of Grassmann, Taksar and Heyman. It never
    subtracts rates, so it stays accurate when they differ by many orders of magnitude.

    >>> with np.errstate(divide="ignore"):
    ...     log_rates = np.log([[1, 0, 0, 1], [0, 2, 2, 0]])
    >>> np.exp(first_passage(log_rates, exits=2)).round(3)
    array([[0.833, 0.667, 0.333],
           [0.667, 0.333, 0.667]])
    """
    offset = 1 + exits  # the column of state 0
    table = np.column_stack([np.zeros(len(log_rates)), log_rates])  # column 0 is time
    for x in reversed(range(len(table))):
        row = table[x, : offset + x]  # omit the self-loop and the eliminated states
        row -= np.logaddexp.reduce(row[1:])  # normalise to probabilities and a mean waiting time
        sources = np.flatnonzero(table[:x, offset + x] > -np.inf)
        targets = np.flatnonzero(row > -np.inf)
        block = np.ix_(sources, targets)
        through_x = table[sources, offset + x, None] + row[targets]
        table[block] = np.logaddexp(table[block], through_x)
    for x, row in enumerate(table):  # back-substitution, starting from state 0
        targets = np.flatnonzero(row[offset : offset + x] > -np.inf)
        through_targets = row[offset + targets, None] + table[targets, :offset]
        row[:offset] = np.logaddexp.reduce([row[:offset], *through_targets])
    return table[:, :offset].copy()
