"""Assembly of a `ChainRun` from a chain's outcome and from the run that it continues."""

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pcteach._utils.outcomes import ChainOutcome
from pcteach._utils.types import Floats
from pcteach._utils.validation import check_flag
from pcteach.clique.chain_setup import ChainSetup
from pcteach.clique.graph import Graph
from pcteach.clique.limits import RunLimits, StopReason
from pcteach.clique.posterior import energy
from pcteach.clique.result import ChainRun, History, Trace

TIMES_PER_DECADE = 20
MAX_HISTORY = 10**7  # the maximum number of recorded moves, at 24 bytes each

# A history's arrays are read-only views of longer buffers, whose unused capacity it owns. Its first
# continuation takes the buffers over and appends in place. A second one finds none, and copies.
_buffers_by_history = WeakKeyDictionary[History, list[NDArray[Any]]]()


def _compute_logarithmic_times(start_time: float, end_time: float) -> Floats:
    steps = np.arange(TIMES_PER_DECADE * math.log10(max(end_time, 1)))
    times = np.round(10 ** (steps / TIMES_PER_DECADE))
    is_distinct = np.append(True, times[1:] > times[:-1])[: len(times)]
    return times[is_distinct & (times >= start_time)]


def _reserve_buffers(history: History, length: int) -> list[NDArray[Any]]:
    """Return buffers of at least `length` entries that begin with the columns of `history`.

    The capacity doubles, as in a dynamic array, so appending takes amortised constant time.
    """
    buffers = _buffers_by_history.pop(history, None)
    if buffers is None or len(buffers[0]) < length:
        columns, used = (history.sweeps, history.vertex, history.step), len(history.vertex)
        buffers = [np.empty(max(length, min(2 * used, MAX_HISTORY)), c.dtype) for c in columns]
        for buffer, column in zip(buffers, columns, strict=True):
            buffer[:used] = column
    return buffers


class Recorder:
    """The recording options of one call, and the conversion of its outcome to a `ChainRun`."""

    def __init__(
        self, graph: Graph, setup: ChainSetup, limits: RunLimits, previous_run: ChainRun | None,
        trace: bool | None, history: bool | None,
    ) -> None:  # fmt: skip
        self.graph, self.setup, self.limits, self.previous_run = graph, setup, limits, previous_run
        self.start_time = float(round(previous_run.sweeps * graph.n)) if previous_run else 0.0
        self.previous_trace = previous_run.trace if previous_run else None
        self.previous_history = previous_run.history if previous_run else None
        self.keep_trace = bool(self.previous_trace) if trace is None else check_flag("trace", trace)
        self.keep_history = (
            bool(self.previous_history) if history is None else check_flag("history", history)
        )
        # Snapshot times count attempts since the start of this call.
        self.snapshot_times = np.empty(0)
        if self.keep_trace:
            end_time = self.start_time + limits.max_attempts
            times = _compute_logarithmic_times(self.start_time, end_time)
            self.snapshot_times = times - self.start_time
        self.max_moves = limits.max_moves
        if self.keep_history:
            logged_count = len(self.previous_history.vertex) if self.previous_history else 0
            self.max_moves = min(limits.max_moves, MAX_HISTORY - logged_count)

    def build_run(self, outcome: ChainOutcome) -> ChainRun:
        n, size, move_count = self.graph.n, len(outcome.members), outcome.move_count
        stop_reason = self._get_stop_reason(outcome)
        end_time = self.limits.get_end_time(outcome.clock, stop_reason)
        outcome.time_at_size[size] += end_time - outcome.clock
        sweeps_at_size = outcome.time_at_size / n
        if self.previous_run:
            shorter, longer = sorted([self.previous_run.sweeps_at_size, sweeps_at_size], key=len)
            sweeps_at_size = longer + np.pad(shorter, (0, len(longer) - len(shorter)))
            move_count += self.previous_run.moves
        return ChainRun(
            size >= self.setup.k, np.sort(outcome.members), (self.start_time + end_time) / n,
            move_count, stop_reason, sweeps_at_size,
            self._build_trace(outcome, end_time) if self.keep_trace else None,
            self._build_history(outcome) if self.keep_history else None,
        )  # fmt: skip

    def _get_stop_reason(self, outcome: ChainOutcome) -> StopReason:
        is_found = len(outcome.members) == self.setup.target_size
        if not is_found and self.max_moves == outcome.move_count < self.limits.max_moves:
            return "history_limit"
        # Without a sweep limit, a loop returns early only if no further move can be simulated.
        is_absorbed = outcome.move_probability == 0 or not self.limits.has_sweep_limit
        return self.limits.get_stop_reason(is_found, outcome.move_count, is_absorbed)

    def _build_trace(self, outcome: ChainOutcome, end_time: float) -> Trace:
        graph = self.graph
        times = np.append(self.snapshot_times[self.snapshot_times < end_time], end_time)
        sweeps = (self.start_time + times) / graph.n
        after_last_move = [graph.bitset(outcome.members)] * (len(times) - len(outcome.snapshots))
        cliques = np.vstack([outcome.snapshots, *after_last_move])
        # Drop the final entry of previous_trace, so that all traces have the same times.
        if self.previous_trace:
            sweeps = np.append(self.previous_trace.sweeps[:-1], sweeps)
            cliques = np.vstack([self.previous_trace.bits[:-1], cliques])
        size = np.bitwise_count(cliques).sum(axis=1, dtype=np.int64)
        planted = None
        if graph.planted is not None:
            planted = np.bitwise_count(cliques & graph.bitset(graph.planted)).sum(1, dtype=np.int64)
        return Trace(sweeps, size, energy(size, graph.n, self.setup.k, p=graph.p), planted, cliques)

    def _build_history(self, outcome: ChainOutcome) -> History:
        previous = self.previous_history or History(
            np.sort(self.setup.start), np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64)
        )
        new = slice(len(previous.vertex), len(previous.vertex) + outcome.move_count)
        sweeps, vertex, step = buffers = _reserve_buffers(previous, new.stop)
        np.add(outcome.move_times, self.start_time, out=sweeps[new])
        sweeps[new] /= self.graph.n
        codes = outcome.move_codes
        vertex[new] = np.maximum(codes, -1 - codes)
        step[new] = 1 - 2 * (codes < 0).view(np.int8)
        columns = [buffer[: new.stop] for buffer in buffers]
        for column in columns:
            column.flags.writeable = False
        history = History(previous.start, *columns)
        _buffers_by_history[history] = buffers
        return history
