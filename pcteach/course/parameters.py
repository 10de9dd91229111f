"""Validation of a lecture's parameters against the ranges that its `parameters` cell declares."""

import math
import numbers
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

_DECLARATION = re.compile(
    r"(?P<list>list of )?(?P<kind>(?:odd |even )?integer|number)s? "
    r"from (?P<low>.+) to (?P<high>.+)"
)
_REMAINDERS = {"odd integer": 1, "even integer": 0}


@dataclass(frozen=True)
class ParameterRange:
    """The allowed values of one parameter. `low` and `high` are themselves allowed."""

    kind: str
    low: float
    high: float
    is_list: bool
    description: str

    @classmethod
    def from_declaration(cls, declaration: str, namespace: dict[str, Any]) -> ParameterRange:
        """Parse `declaration`, and evaluate its bounds as Python expressions in `namespace`."""
        match = _DECLARATION.fullmatch(declaration)
        if not match:
            raise ValueError(
                f"a range must have the form 'integer from 2 to N // 2', got {declaration!r}"
            )
        kind = match["kind"]
        low, high = (eval(match[bound], namespace) for bound in ("low", "high"))
        if kind != "number":
            low, high = math.ceil(low), math.floor(high)
        if kind in _REMAINDERS:
            low += (low - _REMAINDERS[kind]) % 2
            high -= (high - _REMAINDERS[kind]) % 2
        description = f"{'an' if declaration[0] in 'ioe' else 'a'} {declaration}"
        # The low or high bound contains a variable name.
        if re.search(r"\b[^\W\d]", match["low"] + " " + match["high"]):
            description += f" (here from {low:.12g} to {high:.12g})"
        return cls(kind, low, high, bool(match["list"]), description)

    def is_allowed(self, value: Any) -> bool:
        """Whether `value` is a single number of this kind within the bounds."""
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            return False
        step = {"number": None, "integer": 1}.get(self.kind, 2)
        number: Any = value
        return self.low <= number <= self.high and (not step or (number - self.low) % step == 0)

    def validate_value(self, name: str, value: Any) -> Any:
        """Return `value`, with whole floats converted if integers are required."""
        is_iterable = np.iterable(value) and not isinstance(value, str)
        items = list(value) if is_iterable else [value]
        if is_iterable != self.is_list or not items or not all(map(self.is_allowed, items)):
            raise ValueError(f"{name} must be {self.description}, got {value!r}")
        if self.kind != "number":
            items = [int(item) for item in items]
        return items if self.is_list else items[0]


def check_parameters(namespace: dict[str, Any], /, **ranges: str) -> None:
    """Check a lecture's parameters, and convert whole floats where integers are required.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``, which is updated in place.
    **ranges : str
        For each parameter, ``"KIND from LOW to HIGH"``. KIND is ``number``, ``integer``,
        ``odd integer`` or ``even integer``, or their plural after ``list of``. LOW and HIGH are
        inclusive Python expressions, which may use the parameters declared earlier in the call.

    Raises
    ------
    ValueError
        If a value is outside its range. The message names the parameter and the range.

    Examples
    --------
    >>> N, K = 1e4, 60
    >>> check_parameters(globals(), N="integer from 100 to 20_000", K="integer from 2 to N // 2")
    >>> N
    10000
    """
    for name, declaration in ranges.items():
        allowed = ParameterRange.from_declaration(declaration, namespace)
        namespace[name] = allowed.validate_value(name, namespace[name])
