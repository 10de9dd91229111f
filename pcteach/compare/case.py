"""The description of one comparison. A new kernel joins `pcteach compare` with one `Case`."""

from collections.abc import Callable
from typing import Any, NamedTuple

SAME_STEPS = "same steps, bit for bit"
SAME_ANSWER = "same answer, by another method"


class Case(NamedTuple):
    """An input for one kernel, and the condition on the results of the two back ends."""

    # Returns a callable whose only parameter is `backend`.
    create_call: Callable[[], Callable[..., Any]]
    description: str = SAME_STEPS  # the criterion for agreement between the back ends
    tolerance: float = 0.0  # the relative and absolute tolerance for float results
    # Two back ends that fail alike have equal results, so "both solve" needs this predicate.
    is_success: Callable[[Any], bool] = lambda result: True
