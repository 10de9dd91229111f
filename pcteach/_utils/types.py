"""Type aliases used throughout the package."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Seed = int | Sequence[int] | np.random.SeedSequence | np.random.Generator | None
Bits = NDArray[np.uint64]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Numbers = NDArray[Any]  # integers for patterns of ±1, and floats for real ones
Signs = NDArray[np.int8]  # Signs is internal, because int8 products overflow
