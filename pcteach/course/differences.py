"""Messages that describe how a student's answer differs from the expected one."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np


class _ValueRepr(reprlib.Repr):
    """Abbreviated representations without memory addresses, at any depth of nesting."""

    def repr1(self, value: Any, level: int) -> str:
        if isinstance(value, np.random.Generator):
            return "rng"
        if callable(value):
            name = getattr(value, "__name__", "")
            return name if name.isidentifier() and not name.startswith("_") else "a function"
        if isinstance(value, np.ndarray | np.generic):
            if value.size > 12:
                return f"<array of shape {value.shape}>"
            value = value.tolist()
        return super().repr1(value, level)


def format_value(value: Any) -> str:
    """Format `value` on one line. A scalar keeps all its digits."""
    return _ValueRepr().repr(value)


def _to_numeric_array(value: Any) -> np.ndarray | None:
    """Return `value` as a numeric array, or None if it is not numeric."""
    try:
        array = np.asarray(value)
        if array.dtype == object and not any(entry is None for entry in array.flat):
            array = array.astype(float)  # convert Fraction objects and integers wider than 64 bits
    except TypeError, ValueError, OverflowError:
        return None
    return array if array.dtype.kind in "biuf" else None


def describe_difference(
    answer: Any, expected: Any, rtol: float, atol: float, index_path: str = ""
) -> str:
    """Describe the first difference from `expected`, or return "". Integers must be equal."""
    prefix = f"at {index_path} " if index_path else ""
    returned = f"{prefix}you return {format_value(answer)}"
    mismatch = f"{returned}, but the answer is {format_value(expected)}."
    is_list = isinstance(answer, Sequence) or np.ndim(answer) > 0
    if isinstance(expected, set | frozenset):
        members = list(answer) if is_list or isinstance(answer, set | frozenset) else None
        if members is None:
            return mismatch
        if unshared := expected.symmetric_difference(members):
            return f"{mismatch} Only one of them holds {format_value(min(unshared))}."
        return "" if len(members) == len(expected) else f"{mismatch} A member is repeated."
    if isinstance(expected, dict):
        if not isinstance(answer, dict) or answer.keys() != expected.keys():
            return f"{returned}, but the answer has the keys {list(expected)}."
        parts = [(answer[key], expected[key], key) for key in expected]
    elif isinstance(expected, tuple) or (
        isinstance(expected, list) and _to_numeric_array(expected) is None
    ):
        if not is_list or len(answer) != len(expected):
            return f"{returned}, but the answer has {len(expected)} parts."
        parts = list(zip(answer, expected, range(len(expected)), strict=True))
    elif (expected_array := _to_numeric_array(expected)) is None:
        return "" if np.array_equal(answer, expected) else mismatch
    elif (actual_array := _to_numeric_array(answer)) is None:
        return f"{returned}, which is not a number or an array of numbers."
    elif actual_array.shape != expected_array.shape:
        return f"{mismatch} The shapes are {actual_array.shape} and {expected_array.shape}."
    else:
        if expected_array.dtype.kind == "f":
            is_different = ~np.isclose(
                actual_array, expected_array, rtol=rtol, atol=atol, equal_nan=True
            )
        else:
            is_different = actual_array != expected_array
        if not is_different.any() or not is_different.ndim:
            return mismatch if is_different.any() else ""
        first_index = np.argwhere(is_different)[0].tolist()
        actual_entry, expected_entry = (
            format_value(array[tuple(first_index)]) for array in (actual_array, expected_array)
        )
        return (
            f"{is_different.sum()} of {is_different.size} entries differ. At {index_path}"
            f"{first_index} you return {actual_entry}, but the answer is {expected_entry}."
        )
    messages = (
        describe_difference(a, b, rtol, atol, f"{index_path}[{key!r}]") for a, b, key in parts
    )
    return next(filter(None, messages), "")


def describe_systematic_error(answers: Sequence[Any], expected_answers: Sequence[Any]) -> str:
    """Describe a sign, factor or offset by which all `answers` are wrong, or return ""."""
    arrays = [_to_numeric_array(value) for value in (*answers, *expected_answers)]
    flat = [array.astype(float).ravel() for array in arrays if array is not None]
    if len(flat) < len(arrays):
        return ""
    actual_array, expected_array = (
        np.concatenate(flat[: len(answers)]),
        np.concatenate(flat[len(answers) :]),
    )
    if actual_array.shape != expected_array.shape or np.unique(expected_array).size < 3:
        return ""
    if not np.isfinite(np.stack([actual_array, expected_array])).all():
        return ""
    largest, smallest = np.argmax(np.abs(expected_array)), np.argmin(np.abs(expected_array))
    factor, offset = (
        actual_array[largest] / expected_array[largest],
        actual_array[smallest] - expected_array[smallest],
    )
    if np.allclose(actual_array, -expected_array, atol=0):
        return " Every answer has the wrong sign."
    if (
        factor != 0
        and abs(factor - 1) > 1e-3
        and np.allclose(actual_array, factor * expected_array, atol=0)
    ):
        return f" Every answer is {factor:.4g} times what it should be."
    if offset != 0 and np.allclose(actual_array - expected_array, offset, atol=0):
        return f" Every answer is off by {offset:+.4g}."
    return ""
