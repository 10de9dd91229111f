"""The limits on a Monte Carlo run, and the reason that it reports for stopping."""

from typing import Literal, NamedTuple

from pcteach._utils.validation import check_integer, check_number

StopReason = Literal["found", "max_sweeps", "max_moves", "history_limit", "absorbed"]

MAX_SWEEPS = 1e100
DEFAULT_SWEEPS = 1e7
DEFAULT_MOVES = 5 * 10**7
_RANDOM_RESOLUTION = 2.0**-53  # the spacing of the values of Generator.random()


class RunLimits(NamedTuple):
    max_attempts: float
    max_moves: int
    has_sweep_limit: bool  # if false, max_attempts is only the range of the clock

    @property
    def min_probability(self) -> float:
        """The probability of moving in one attempt at or below which a state is absorbing.

        Without a sweep limit, a loop that simulates every attempt would never finish waiting for
        a move that is rarer than the random numbers resolve.
        """
        return 0.0 if self.has_sweep_limit else _RANDOM_RESOLUTION

    def get_stop_reason(self, is_found: bool, move_count: int, is_absorbed: bool) -> StopReason:
        if is_found:
            return "found"
        if move_count >= self.max_moves:
            return "max_moves"
        return "absorbed" if is_absorbed else "max_sweeps"

    def get_end_time(self, clock: float, stop_reason: StopReason) -> float:
        """Return the final clock in attempts. An absorbed chain waits until its sweep limit."""
        is_waiting = self.has_sweep_limit and stop_reason in ("max_sweeps", "absorbed")
        return self.max_attempts if is_waiting else clock


def resolve_run_limits(
    n: int, max_sweeps: float | None, max_moves: int | None, default_sweeps: float = DEFAULT_SWEEPS
) -> RunLimits:
    """Convert the limits to attempts and moves. The defaults apply only if both are None."""
    if max_sweeps is None and max_moves is None:
        max_sweeps, max_moves = default_sweeps, DEFAULT_MOVES
    sweeps = MAX_SWEEPS if max_sweeps is None else max_sweeps
    return RunLimits(
        float(round(check_number("max_sweeps", sweeps, 0, MAX_SWEEPS) * n)),
        2**62 if max_moves is None else check_integer("max_moves", max_moves),
        max_sweeps is not None,
    )
