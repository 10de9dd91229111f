"""The random stream of a solver, kept apart from that of an instance with the same seed."""

import numpy as np

from pcteach._utils.types import Seed

# The step of NumPy's PCG64.jumped: 2¹²⁸ divided by the golden ratio.
_JUMP_LENGTH = 0x9E3779B97F4A7C15F39CC0605CEDC835


def create_solver_rng(rng: Seed) -> np.random.Generator:
    """Return `rng` if it already has a state, or else a stream that no instance generator uses.

    An instance generator draws from ``default_rng(seed)``. A solver that drew the same numbers
    would reproduce the planted answer, so its stream is jumped ahead.

    >>> create_solver_rng(7).random() == np.random.Generator(np.random.PCG64(7).jumped()).random()
    True
    """
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.RandomState):
        return np.random.default_rng(rng)
    return np.random.Generator(np.random.PCG64(rng).advance(_JUMP_LENGTH))
