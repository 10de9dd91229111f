# Polling for Ctrl-C and cancellation, and updating the progress bar, from a loop without the GIL.
#
# A loop calls `check_interrupt` or `report_progress` in each iteration. Most calls only decrement
# a counter. When it expires the clock is read, and every 10 ms the GIL is taken. The number of
# calls between two readings adapts to their duration, so no loop needs an estimate of its cost.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t


cdef extern from "<time.h>" nogil:
    cdef struct timespec:
        int64_t tv_sec, tv_nsec
    int timespec_get(timespec *now, int base)
    int TIME_UTC


cdef enum:
    POLL_PERIOD = 10_000_000  # nanoseconds between two polls
    CLOCK_PERIOD = 500_000  # the target for the nanoseconds between two readings of the clock
    MAX_SKIPPED_CALLS = 127  # bounds the polling delay if the iterations become slower


cdef struct InterruptTimer:  # all zeros, as in a new extension type, is a valid initial state
    int countdown, skipped_calls
    int64_t last_reading, last_poll


cdef inline InterruptTimer start_timer() noexcept nogil:
    return InterruptTimer(0, 0, 0, 0)


cdef inline bint read_clock(InterruptTimer *timer) noexcept nogil:
    """Restart the countdown, and return whether POLL_PERIOD has passed since the last poll."""
    cdef timespec reading
    timespec_get(&reading, TIME_UTC)
    cdef int64_t now = <int64_t>reading.tv_sec * 1_000_000_000 + reading.tv_nsec
    if now - timer.last_reading < CLOCK_PERIOD:
        timer.skipped_calls = min(2 * timer.skipped_calls + 1, <int>MAX_SKIPPED_CALLS)
    else:
        timer.skipped_calls //= 2
    timer.countdown, timer.last_reading = timer.skipped_calls, now
    if timer.last_poll == 0:
        timer.last_poll = now
    # The elapsed time is negative if the system clock was set back.
    if 0 <= now - timer.last_poll < POLL_PERIOD:
        return False
    timer.last_poll = now
    return True


cdef inline bint is_poll_due(InterruptTimer *timer) noexcept nogil:
    timer.countdown -= 1
    return timer.countdown < 0 and read_clock(timer)


cdef inline int raise_if_interrupted() except -1 with gil:
    PyErr_CheckSignals()
    from pcteach._utils.cancellation import raise_if_cancelled
    raise_if_cancelled()
    return 0


cdef inline int update_progress(double completed) except -1 with gil:
    from pcteach._utils.progress import update_progress_bar
    update_progress_bar(completed)
    return raise_if_interrupted()


cdef inline int check_interrupt(InterruptTimer *timer) except -1 nogil:
    """Raise KeyboardInterrupt after Ctrl-C, or CancelledError if the call was cancelled."""
    return raise_if_interrupted() if is_poll_due(timer) else 0


cdef inline int report_progress(InterruptTimer *timer, double completed) except -1 nogil:
    """Like `check_interrupt`, and also update the progress bar to `completed`.

    If an inner loop calls `check_interrupt`, give the two loops separate timers.
    """
    return update_progress(completed) if is_poll_due(timer) else 0
