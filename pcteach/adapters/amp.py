"""`pcteach.reference.amp` on a dense copy of G."""

from collections.abc import Callable, Iterator

from pcteach._utils.constraints import Constraints
from pcteach._utils.types import Floats
from pcteach.adapters._arguments import normalize_rows
from pcteach.reference import amp


def iterate_amp(
    constraints: Constraints, get_field: Callable[[Floats], Floats | float], damping: float
) -> Iterator[tuple[Floats, float]]:
    return amp.iterate_amp(*normalize_rows(constraints), get_field, damping, constraints.symmetric)
