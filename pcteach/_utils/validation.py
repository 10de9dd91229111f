"""Validation of arguments. A message gives the parameter, the requirement and the value."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np


def check_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be a finite number, got {value}")
    if not low <= number <= high:
        allowed = f"at least {low:,}" if high == math.inf else f"between {low:,} and {high:,}"
        raise ValueError(f"{name} must be {allowed}, got {value}")
    return number


def check_integer(name: str, value: Any, low: int = 0, high: int = 2**62) -> int:
    """Return `value` as an int from `low` to `high`. Whole floats such as 1e6 are accepted."""
    if not check_number(name, value, low, math.inf if high == 2**62 else high).is_integer():
        raise ValueError(f"{name} must be a whole number, got {value}")
    if value > high:
        raise ValueError(f"{name} must be at most {high:,}, got {value}")
    return int(value)


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, got {value!r}")


def check_type(name: str, value: Any, expected: type) -> None:
    if not isinstance(value, expected):
        type_name = expected.__name__
        raise TypeError(
            f"{name} must be a {type_name}, got {type(value).__name__}; see help({type_name})"
        )
