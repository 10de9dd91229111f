"""Exercises: checking a student's function, and hints and solutions on request."""

import _thread
import ast
import copy
import inspect
import itertools
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from pcteach.course.differences import describe_difference, describe_systematic_error, format_value
from pcteach.course.session import display_bundle
from pcteach.course.stale_definitions import find_stale_name

NOT_ATTEMPTED = "Not attempted yet: the function returns nothing."


class _CaseTimeoutError(Exception):
    """A call of the student's function exceeded `Exercise.seconds`."""


@contextmanager
def _interrupt_after(seconds: float) -> Iterator[None]:
    """Raise _CaseTimeoutError after `seconds`, using KeyboardInterrupt, which is portable."""
    expired = threading.Event()

    def interrupt_main_thread() -> None:
        expired.set()
        _thread.interrupt_main()

    timer = threading.Timer(seconds, interrupt_main_thread)
    if threading.current_thread() is threading.main_thread():
        timer.start()
    try:
        try:
            yield
        finally:
            timer.cancel()
    except KeyboardInterrupt:
        if not expired.is_set():
            raise
        raise _CaseTimeoutError from None


def _format_used_imports(function: Callable[..., Any], code: str) -> str:
    """Return the import statements of `function`'s module that `code` uses."""
    used_names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    lines = []
    for node in ast.parse(inspect.getsource(import_module(function.__module__))).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [a for a in node.names if (a.asname or a.name).split(".")[0] in used_names]
            if node.names:
                lines.append(ast.unparse(node) + "\n")
    return "".join(lines)


@dataclass(frozen=True)
class Exercise:
    """An exercise of any kind. A coding exercise has `cases`, and a `truth` or a `judge`.

    Attributes
    ----------
    cases : sequence of tuple
        The arguments of each test case. Each call receives a deep copy, also of an `rng`.
    truth : callable or None
        Returns the expected answer: a number, array or set, or a tuple, list or dict of those.
    hint : str
        The Markdown that `course.hint` displays.
    tolerance : float
        The relative tolerance for floats.
    absolute : float
        The absolute tolerance for floats.
    steps : int or None
        If given, the function is a generator, and this many of its states are compared.
    judge : callable or None
        For exercises with several valid answers: ``judge(answer, *case)`` returns an error
        message, or "" if the answer is valid.
    seconds : float
        The timeout for one case.
    solution : str
        The Markdown that `course.solution` displays.
    code : sequence of callable or str
        The solution's functions, with the main one last, or the source of a Cython cell.
    claims : callable or None
        For the tests: returns a dict from quotations of the solution to whether they hold. Its
        argument is the result of a project's main function, and otherwise None.

    Examples
    --------
    >>> exercise = Exercise([(1,), (2,), (3,)], truth=lambda x: x * x)
    >>> exercise.check(lambda x: -(x**2))
    Wrong on 3 of 3 cases.
    For (1): you return -1, but the answer is 1. Every answer has the wrong sign.
    >>> exercise.check(lambda x: x**2)
    Correct on all 3 cases.
    """

    cases: Sequence[tuple[Any, ...]] = ()
    truth: Callable[..., Any] | None = None
    hint: str = ""
    tolerance: float = 1e-6
    _: KW_ONLY
    absolute: float = 1e-12
    steps: int | None = None
    judge: Callable[..., str] | None = None
    seconds: float = 20
    solution: str = ""
    code: Sequence[Callable[..., Any]] | str = ()
    claims: Callable[[Any], dict[str, Any]] | None = None

    def _call_function(self, function: Callable[..., Any], case: tuple[Any, ...]) -> Any:
        answer = function(*copy.deepcopy(case))
        if answer is None or answer is ...:
            return None
        if self.steps is None:
            if isinstance(answer, Iterator):
                raise TypeError("the function must return a value, got a generator")
            return copy.deepcopy(answer)
        if not isinstance(answer, Iterable):
            raise TypeError(f"the function must yield its states, got {format_value(answer)}")
        # Copy each state, because a generator may mutate and yield the same object repeatedly.
        states = [copy.deepcopy(state) for state in itertools.islice(answer, self.steps)]
        return None if states and all(s is None or s is ... for s in states) else states

    def _compare_answers(self, answer: Any, expected: Any) -> str:
        if self.steps is None:
            return describe_difference(answer, expected, self.tolerance, self.absolute)
        for step, (state, expected_state) in enumerate(zip(answer, expected, strict=False)):
            if message := describe_difference(state, expected_state, self.tolerance, self.absolute):
                return f"in state {step}, counting from 0, {message.replace('return', 'yield')}"
        if len(answer) != len(expected):
            count = f"at least {self.steps}"
            actual_count, expected_count = (
                count if len(s) == self.steps else len(s) for s in (answer, expected)
            )
            return f"you yield {actual_count} states, but there should be {expected_count}."
        return ""

    def _check_answer(self, answer: Any, expected: Any, case: tuple[Any, ...]) -> str:
        if answer is None:
            return "you return nothing. Does every branch end in a return?"
        try:
            if self.judge:
                return self.judge(answer, *copy.deepcopy(case))
            return self._compare_answers(answer, expected)
        except Exception as error:
            return f"you return {format_value(answer)}, which has the wrong form ({error})."

    def _describe_timeout(self, call: str, completed_count: int, errors: list[str]) -> str:
        """Report the timeout of `call`, with the results of the cases that finished before it."""
        timeout = f"{call} your function exceeded the time limit of {self.seconds:g} seconds."
        if errors:
            count = f"Wrong on {len(errors)} of the first {completed_count} cases."
            return f"{count}\n{errors[0]}\n{timeout}"
        if completed_count:
            count = f"Right so far, on {completed_count} of {len(self.cases)} cases."
            return f"{count}\n{timeout} It has to be faster on this case."
        return f"{timeout} No case finished, so its answers could not be checked."

    def fault(self, function: Callable[..., Any]) -> str:
        """Run `function` on every case, and return the first failure's error message.

        Parameters
        ----------
        function : callable
            The student's function.

        Returns
        -------
        str
            A description of the first failing case, or "" if all cases pass.

        Examples
        --------
        >>> Exercise([(-2,)], truth=abs).fault(abs)
        ''
        """
        if not self.cases:
            raise ValueError(f"cases must be non-empty to check a function, got {self.cases!r}")
        if not callable(function):
            return f"Pass the function itself, without calling it; got {format_value(function)}."
        if name := find_stale_name(function):
            return (
                f"Not checked: the cell that defines {name} failed, so {name} is still its previous"
                " version. Correct that cell and run it again."
            )
        answers: list[Any] = []
        expected_answers: list[Any] = []
        errors: list[str] = []
        for case in self.cases:
            call = f"For ({', '.join(map(format_value, case))}):"
            try:
                with _interrupt_after(self.seconds):
                    answers.append(self._call_function(function, case))
            except _CaseTimeoutError:
                return self._describe_timeout(call, len(answers), errors)
            except (Exception, SystemExit) as error:
                return f"{call} your function raises {type(error).__name__}: {error}"
            expected_answers.append(self.truth and self._call_function(self.truth, case))
            if message := self._check_answer(answers[-1], expected_answers[-1], case):
                errors.append(f"{call} {message}")
        if all(answer is None for answer in answers):
            return NOT_ATTEMPTED
        if not errors:
            return ""
        count = f"Wrong on {len(errors)} of {len(self.cases)} cases."
        return f"{count}\n{errors[0]}{describe_systematic_error(answers, expected_answers)}"

    def check(self, function: Callable[..., Any]) -> None:
        """Print whether `function` passes every case, and otherwise its first failing case.

        Parameters
        ----------
        function : callable
            The student's function.

        Examples
        --------
        >>> Exercise([(-2,), (3,)], truth=abs).check(abs)
        Correct on all 2 cases.
        """
        print(self.fault(function) or f"Correct on all {len(self.cases)} cases.")

    def verify(self, function: Callable[..., Any]) -> None:
        """Raise AssertionError unless `function` passes every case.

        Parameters
        ----------
        function : callable
            The student's function.

        Examples
        --------
        >>> Exercise([(-2,), (3,)], truth=abs).verify(abs)
        """
        if message := self.fault(function):
            raise AssertionError(message)

    def listing(self) -> str:
        """Return the solution's code.

        Returns
        -------
        str
            The code with the imports that it needs, ready to paste into a cell.

        Examples
        --------
        >>> Exercise(code="x = 1").listing()
        'x = 1'
        """
        if isinstance(self.code, str) or not self.code:
            return str(self.code or "").strip()
        code = "\n\n".join(map(inspect.getsource, self.code))
        return f"{_format_used_imports(self.code[-1], code)}\n\n{code}".strip()


def load_exercises(lecture: int) -> dict[str, Exercise]:
    """Return the exercises of `lecture`, keyed by numbers such as "1.2"."""
    module = f"pcteach.course.answers.lecture_{lecture:02}"
    return import_module(module).EXERCISES if find_spec(module) else {}


def _get_exercise(number: str) -> Exercise:
    match = re.fullmatch(r"(\d+)\.\d+", str(number))
    exercises = load_exercises(int(match[1])) if match else {}
    if str(number) not in exercises:
        allowed = f"one of {', '.join(exercises)}" if exercises else 'an exercise such as "1.2"'
        raise ValueError(f"number must be {allowed}, got {number!r}")
    return exercises[str(number)]


def _display_markdown(text: str) -> None:
    display_bundle({"text/markdown": text, "text/plain": text})


def check(number: str, function: Callable[..., Any]) -> None:
    """Print whether `function` solves a coding exercise.

    Parameters
    ----------
    number : str
        The exercise's number, such as ``"1.2"``.
    function : callable
        Your function.

    Examples
    --------
    >>> check("1.2", lambda n, m, kappa: None)
    Not attempted yet: the function returns nothing.
    """
    _get_exercise(number).check(function)


def hint(number: str) -> None:
    """Display the hint for an exercise.

    Parameters
    ----------
    number : str
        The exercise's number, such as ``"1.2"``.

    Examples
    --------
    >>> hint("1.2")  # doctest: +ELLIPSIS
    {...Hint for 1.2...}
    """
    _display_markdown(f"**Hint for {number}.** {inspect.cleandoc(_get_exercise(number).hint)}")


def solution(number: str) -> None:
    """Display the solution of an exercise, without running it.

    Parameters
    ----------
    number : str
        The exercise's number, such as ``"1.2"``.

    Examples
    --------
    >>> solution("1.2")  # doctest: +ELLIPSIS
    {...Solution of 1.2...}
    """
    exercise = _get_exercise(number)
    code = f"\n\n```python\n{exercise.listing()}\n```" if exercise.code else ""
    _display_markdown(f"**Solution of {number}.** {inspect.cleandoc(exercise.solution)}{code}")
