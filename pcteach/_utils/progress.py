"""A progress bar for long calls, with negligible overhead for short ones."""

__lazy_modules__ = ["tqdm"]  # tqdm is slow to import

import threading
import time
from typing import Any, Self

from tqdm import tqdm  # tqdm.auto would save its widget in notebooks

from pcteach._utils.cancellation import raise_if_cancelled
from pcteach._utils.validation import check_flag

DELAY = 3.0  # seconds before a bar appears


class _ThreadState(threading.local):
    current: Progress | None = None


_thread_state = _ThreadState()


class Progress:
    """Inside ``with Progress(...)``, `update_progress_bar` updates a bar shown after `DELAY`.

    Only the outermost call of the main thread has a bar, so the tasks of a sweep show none. If the
    work has several calls that each count from 0, add the completed amounts to `offset`.
    """

    def __init__(self, label: str, total: float, enabled: bool) -> None:
        self.label, self.total, self.offset = label, total, 0.0
        self.enabled = enabled is True or check_flag("progress", enabled)
        self._bar: Any = None

    def __enter__(self) -> Self:
        self._outer, _thread_state.current = _thread_state.current, self
        self._show_time = time.perf_counter() + DELAY
        return self

    def __exit__(self, *error: object) -> None:
        _thread_state.current = self._outer
        if self._bar is not None:
            self._bar.close()

    def _update_bar(self, completed: float) -> None:
        if self._outer is not None or threading.current_thread() is not threading.main_thread():
            return
        percent = min(100 * (self.offset + completed) / max(self.total, 1e-300), 100)
        if self._bar is None:
            bar_format = "{l_bar}{bar}| at most {remaining} left"
            self._bar = tqdm(
                desc=self.label, total=100, initial=percent, leave=False, bar_format=bar_format
            )
        self._bar.update(max(percent - self._bar.n, 0))


def update_progress_bar(completed: float) -> None:
    """Set the completed amount of the innermost `Progress`."""
    current = _thread_state.current
    if current is not None and current.enabled and time.perf_counter() >= current._show_time:
        current._update_bar(completed)


def report_progress(completed: float) -> None:
    """Update the bar to `completed`; raise CancelledError if the call is cancelled or timed out."""
    update_progress_bar(completed)
    raise_if_cancelled()
