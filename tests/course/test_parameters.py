"""course.check_parameters."""

import math
import re

import numpy as np
import pytest

from pcteach import course


@pytest.mark.parametrize(
    "declaration, value, expected",
    [
        ("integer from 2 to N", 1e2, 100),
        ("integer from 2 to N", np.int64(2), 2),
        ("odd integer from 2 to N", 99.0, 99),
        ("even integer from -3 to N", -2, -2),
        ("number from 1e-3 to N / 200", 0.5, 0.5),
        ("list of integers from 2 to N", (2, 1e1), [2, 10]),
    ],
)
def test_allowed_value_is_converted(declaration, value, expected):
    namespace = {"N": 1e2, "x": value}
    course.check_parameters(namespace, N="integer from 1 to 100", x=declaration)
    assert repr(namespace["x"]) == repr(expected)


@pytest.mark.parametrize("value", [1, 11, 4, 3.5, math.nan, math.inf, True, "3", None, [3], 3j])
def test_error_gives_name_range_and_value(value):
    expected = f"K must be an odd integer from 2 to N // 2 (here from 3 to 9), got {value!r}"
    with pytest.raises(ValueError, match=f"^{re.escape(expected)}$"):
        course.check_parameters({"N": 20, "K": value}, K="odd integer from 2 to N // 2")


@pytest.mark.parametrize("value", [[], 3, [3, 10], [[3]], np.array(3)])
def test_invalid_list_is_rejected(value):
    with pytest.raises(ValueError, match="sizes must be a list of integers from 2 to 9, got"):
        course.check_parameters({"sizes": value}, sizes="list of integers from 2 to 9")


def test_malformed_declaration_is_rejected():
    with pytest.raises(ValueError, match="must have the form .* got '2 to 9'"):
        course.check_parameters({"n": 3}, n="2 to 9")
