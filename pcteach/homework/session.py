"""Executing cells in a worker process, with limits on CPU time and memory."""

import base64
import builtins
import json
import os
import queue
import signal
import site
import sys
import tempfile
import threading
import time
from contextlib import suppress
from subprocess import PIPE
from typing import IO, NamedTuple

import psutil

from pcteach._utils.cancellation import raise_if_cancelled

# Timeouts are in CPU time, so that marks do not depend on the load, except for code that sleeps.
WALL_TIMEOUT_FACTOR = 4
# The timeout in seconds for starting Python and for the master's read-only cells.
SETUP_TIMEOUT = 60
MAX_REPLY_BYTES = 50 * 10**6
INHERITED_VARIABLES = "PATH SYSTEMROOT LD_LIBRARY_PATH PYTHONPATH PCTEACH_LEVEL PCTEACH_STRICT"
FAILURE_REASONS = {
    "BufferError": "exceeded the output limit",
    "PartialCredit": "returned partial credit",
    "EOFError": "called input()",
}


class RunOptions(NamedTuple):
    seconds: float = 30.0
    gigabytes: float = 2.0
    sandbox: tuple[str, ...] = ()  # a command prefix that replaces the built-in confinement
    no_sandbox: bool = False


class Outcome(NamedTuple):
    failure: str  # the only field that cannot contain the inputs of hidden tests
    message: str = ""
    text: str = ""
    figures: tuple[str, ...] = ()  # the data URLs of the displayed figures


def _read_lines(pipe: IO[bytes], lines: queue.SimpleQueue) -> None:
    with pipe:
        while (line := pipe.readline(MAX_REPLY_BYTES)).endswith(b"\n"):
            lines.put(line)
    lines.put(line)


def _parse_reply(line: bytes) -> Outcome:
    try:
        errors, message, text, figures = json.loads(line)
        names = [name for name in errors if name in FAILURE_REASONS or hasattr(builtins, name)]
        failure = FAILURE_REASONS.get(names[0], f"raised {names[0]}") if errors else ""
        return Outcome(failure, str(message), str(text), tuple(figures))
    except ValueError, LookupError, TypeError:
        reason = "crashed Python" if len(line) < MAX_REPLY_BYTES else FAILURE_REASONS["BufferError"]
        raise ChildProcessError(reason) from None


class Session:
    """Runs cells in order. If the worker must be killed, a new one replays the earlier cells."""

    def __init__(self, options: RunOptions, files: dict[str, bytes]) -> None:
        self.options, self.process_tree = options, set[psutil.Process]()
        self.files = {name: base64.b64encode(content).decode() for name, content in files.items()}
        self.history: list[tuple[str, float]] = []

    def _start_worker(self) -> None:
        self.home = tempfile.TemporaryDirectory(prefix="pcteach-", ignore_cleanup_errors=True)
        command = [*self.options.sandbox, sys.executable, "-m", "pcteach.homework.worker"]
        command += [] if self.options.sandbox or self.options.no_sandbox else ["--confine"]
        env = {name: os.environ[name] for name in INHERITED_VARIABLES.split() if name in os.environ}
        env |= {"HOME": self.home.name, "PYTHONUSERBASE": site.getuserbase()}
        self.worker = psutil.Popen(
            command, stdin=PIPE, stdout=PIPE, cwd=self.home.name, env=env, start_new_session=True
        )
        self.process_tree, self.replies = {self.worker}, queue.SimpleQueue[bytes]()
        arguments = self.worker.stdout, self.replies
        threading.Thread(target=_read_lines, args=arguments, daemon=True).start()
        self._run_source("", SETUP_TIMEOUT, None, self.files)
        if not self.process_tree:
            raise ValueError(f"the worker did not start with the command {' '.join(command)}")

    def _measure_usage(self) -> tuple[float, float]:
        """Update `process_tree`, and return its total CPU seconds and resident gigabytes."""
        with suppress(psutil.Error):
            self.process_tree.update(self.worker.children(recursive=True))
        seconds = gigabytes = 0.0
        for process in self.process_tree:
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:2])
                gigabytes += process.memory_info().rss / 1e9
        return seconds, gigabytes

    def _run_source(self, source: str, seconds: float, setup: list | None, files: dict) -> Outcome:
        timeout = WALL_TIMEOUT_FACTOR * seconds
        cpu_deadline, deadline = self._measure_usage()[0] + seconds, time.monotonic() + timeout
        with suppress(OSError):  # if the worker has exited, its reply is empty
            self.worker.stdin.write(json.dumps([timeout, source, setup, files]).encode() + b"\n")
            self.worker.stdin.flush()
        try:
            while True:
                raise_if_cancelled()
                with suppress(queue.Empty):
                    return _parse_reply(self.replies.get(timeout=0.1))
                cpu_seconds, gigabytes = self._measure_usage()
                if gigabytes > self.options.gigabytes:
                    raise ChildProcessError(
                        f"exceeded the memory limit of {self.options.gigabytes:g} GB"
                    )
                if cpu_seconds > cpu_deadline or time.monotonic() > deadline:
                    raise ChildProcessError(f"exceeded the timeout of {seconds:g} s")
        except ChildProcessError as error:
            self.close()
            return Outcome(str(error))

    def run_cell(self, source: str, seconds: float, setup: list[str] | None = None) -> Outcome:
        """With `setup`, run `source` as a test: after that code, in a copy of the namespace."""
        while not self.process_tree:
            self._start_worker()
            for entry in self.history:
                self._run_source(*entry, None, {})
                if not self.process_tree:
                    self.history.remove(entry)
                    break
        outcome = self._run_source(source, seconds, setup, {})
        if setup is None and self.process_tree:
            self.history.append((source, seconds))
        return outcome

    def close(self) -> None:
        if not self.process_tree:
            return
        self._measure_usage()
        if sys.platform != "win32":  # orphans leave the process tree, but not the process group
            with suppress(OSError):
                os.killpg(self.worker.pid, signal.SIGKILL)
        while self.process_tree:
            with suppress(psutil.Error):
                self.process_tree.pop().kill()
        self.worker.wait()
        with suppress(OSError):
            self.worker.stdin.close()
        self.home.cleanup()
