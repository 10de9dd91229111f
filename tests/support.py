"""Helpers that several test files share."""

import _thread
import os
import threading
import time
from importlib import import_module

import pytest

# .ci/windows and .ci/arm set this environment variable.
EMULATED = bool(os.environ.get("PCTEACH_EMULATED"))


def import_backend(module_name, backend):
    """Import a kernel, or the adapter of its reference."""
    return import_module(
        f"pcteach.{'kernels' if backend == 'cython' else 'adapters'}.{module_name}"
    )


def assert_interruptible(long_call, delay=0.3):
    """Send Ctrl-C `delay` seconds into `long_call()`.

    The call must stop within 0.2 s of CPU time, or 2 s under emulation.
    """
    interrupt_times = []

    def send_interrupt():
        interrupt_times.append(time.process_time())
        _thread.interrupt_main()

    timer = threading.Timer(delay, send_interrupt)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            long_call()
        assert time.process_time() - interrupt_times[0] < (2 if EMULATED else 0.2)
    finally:
        timer.cancel()
