"""Running and timing both back ends of each kernel."""

import dataclasses
import html
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from pcteach._utils.validation import check_choice
from pcteach.compare import clique_cases, perceptron_cases
from pcteach.compare.case import Case

CASES = clique_cases.CASES | perceptron_cases.CASES


class Result(NamedTuple):
    """One kernel's outcome.

    Attributes
    ----------
    kernel
        The module and function, such as ``chain.metropolis``.
    agree
        Whether the kernel agreed with its reference and, where the case requires it, succeeded.
    tolerance
        The difference allowed between their floats.
    reference, cython
        The seconds that each back end took.
    sense
        A description of the agreement that is required.
    """

    kernel: str
    agree: bool
    tolerance: float
    reference: float
    cython: float
    sense: str

    @property
    def ratio(self) -> float:
        """The speed-up: the time of the reference divided by that of the kernel."""
        return self.reference / self.cython


@dataclasses.dataclass(frozen=True, repr=False)
class Comparison:
    """The outcome of `compare`. It prints as a table, also in a notebook.

    Attributes
    ----------
    results
        One `Result` for each kernel.
    """

    results: tuple[Result, ...]

    @property
    def agree(self) -> bool:
        """Whether every kernel agreed with its reference."""
        return all(result.agree for result in self.results)

    def _format_cells(self) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = [("kernel", "agreement", "reference", "Cython", "ratio")]
        for result in self.results:
            times = (f"{1000 * seconds:,.2f} ms" for seconds in (result.reference, result.cython))
            agreement = result.sense if result.agree else "DIFFERENT OR FAILED"
            rows.append((result.kernel, agreement, *times, f"{result.ratio:,.0f}x"))
        return rows

    def __repr__(self) -> str:
        return "\n".join(
            "{:<34}{:<33}{:>12} {:>10} {:>8}".format(*row) for row in self._format_cells()
        )

    def _repr_html_(self) -> str:
        header, *body = self._format_cells()

        def format_row(row: tuple[str, ...], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in row)}</tr>"

        rows = "".join(format_row(row, "td") for row in body)
        return f"<table><thead>{format_row(header, 'th')}</thead><tbody>{rows}</tbody></table>"


def same(one: Any, other: Any, tolerance: float = 0.0) -> bool:
    """Return whether two results are equal field by field.

    Parameters
    ----------
    one, other : Any
        Dataclasses, tuples, lists, arrays or numbers.
    tolerance : float
        The relative and absolute difference allowed between floats.

    Returns
    -------
    bool
        Whether they are equal.

    Examples
    --------
    >>> same((1, np.array([0.5])), (1, np.array([0.5 + 1e-9])), tolerance=1e-6)
    True
    """
    if dataclasses.is_dataclass(one) and type(one) is type(other):
        names = [field.name for field in dataclasses.fields(one)]
        return all(same(getattr(one, name), getattr(other, name), tolerance) for name in names)
    if isinstance(one, tuple | list) and isinstance(other, tuple | list):
        pairs = zip(one, other, strict=True)
        return len(one) == len(other) and all(same(a, b, tolerance) for a, b in pairs)
    one, other = np.asarray(one), np.asarray(other)
    if one.dtype.kind == "f" and one.shape == other.shape:
        return bool(np.allclose(one, other, rtol=tolerance, atol=tolerance))
    return bool(np.array_equal(one, other))


def _measure_best_time(call: Callable[[], Any]) -> tuple[Any, float]:
    """Return the result and the best time of as many calls as fit in 50 ms, at least one.

    The first call includes imports and page faults, so it is repeated unless it took over 0.3 s.
    """
    times: list[float] = []
    end = time.perf_counter() + 0.05
    while not times or time.perf_counter() < end + 0.25 * (len(times) == 1):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return result, min(times)


def _compare_kernel(kernel: str, case: Case) -> Result:
    call = case.create_call()
    kernel_result, cython = _measure_best_time(lambda: call(backend="cython"))
    reference_result, reference = _measure_best_time(lambda: call(backend="reference"))
    agree = same(reference_result, kernel_result, case.tolerance) and case.is_success(kernel_result)
    return Result(kernel, agree, case.tolerance, reference, cython, case.description)


def compare(kernels: Iterable[str] | str | None = None) -> Comparison:
    """Run both back ends of each kernel, or of those named, on one input and one seed.

    Parameters
    ----------
    kernels : Iterable[str] or str or None
        Names such as ``"chain.metropolis"``. None selects every kernel.

    Returns
    -------
    Comparison
        The agreement and the two times for each kernel.

    Examples
    --------
    >>> compare("chain.rejection_free").agree
    True
    """
    names = [kernels] if isinstance(kernels, str) else list(kernels or CASES)
    for name in names:
        check_choice("kernel", name, CASES)
    return Comparison(tuple(_compare_kernel(name, CASES[name]) for name in names))
