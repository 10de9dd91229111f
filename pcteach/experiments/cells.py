"""Encode and decode the CSV cells of a sweep file, including other programs' number formats."""

import json
import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pcteach.experiments.table import Value

MAX_TEXT_LENGTH = 100_000  # below the csv module's field size limit
_KEYWORDS = {"true": True, "false": False, "Infinity": math.inf, "NaN": math.nan}
_LOWERCASE_KEYWORDS = {word.lower(): value for word, value in _KEYWORDS.items()} | {"inf": math.inf}


def encode_cell(value: Value) -> str:
    """Encode `value` as in JSON. Text that resembles a number or formula gets an apostrophe."""
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return repr(value)  # repr matches json.dumps here, and is several times faster
    if not isinstance(value, str):
        return json.dumps(value)
    if not value.isprintable() or len(value) > MAX_TEXT_LENGTH:
        raise ValueError(
            f"text in a sweep file must be one printable line of at most {MAX_TEXT_LENGTH:,} "
            f"characters, got {value[:80]!r}"
        )
    return value if value[:1].isalpha() and not is_keyword(value) else "'" + value


def is_keyword(cell: str) -> bool:
    """Return whether `cell` is a boolean, infinity or NaN, in any letter case."""
    return cell.strip().lower() in _LOWERCASE_KEYWORDS


def _decode_cell(cell: str, ignore_case: bool) -> Value:
    if cell.startswith("'"):
        return cell[1:]
    if is_keyword(cell):
        return (
            _LOWERCASE_KEYWORDS[cell.strip().lower()] if ignore_case else _KEYWORDS.get(cell, cell)
        )
    if cell[:1].isalpha():
        return cell
    with suppress(ValueError):
        return int(cell) if cell.strip().lstrip("+-").isdigit() else float(cell)
    if not cell.strip():
        raise ValueError(
            "the cell is blank; enter a value (NaN for a missing number) or delete the row", cell
        )
    raise ValueError(
        f"expected a plain number such as 1234.5 or text with a leading apostrophe, got {cell!r}",
        cell,
    )


def decode_results(column: Sequence[str]) -> list[Value]:
    """Decode a column of results. A ValueError has two arguments: the cause and the cell."""
    cells = dict.fromkeys(column)
    # In a column with other text, TRUE or inf is text too: older files do not escape it.
    ignore_case = all(is_keyword(cell) for cell in cells if cell[:1].isalpha())
    values = {cell: _decode_cell(cell, ignore_case) for cell in cells}
    return [values[cell] for cell in column]


def decode_parameters(column: Sequence[str], allowed_values: Iterable[Value]) -> list[Value]:
    """Map each cell to one of `allowed_values`, even if 1.0 became 1 or a last digit was lost."""
    values = {encode_cell(value): value for value in allowed_values}
    numbers = sorted(v for v in values.values() if not isinstance(v, str) and v == v)
    strings = {value for value in values.values() if isinstance(value, str)}
    for cell in dict.fromkeys(column):
        if cell not in values:
            decoded = _decode_cell(cell, ignore_case=True)
            matches: list[Value] = [*strings & {cell, decoded}]
            if not isinstance(decoded, str):
                # Binary search: only the neighbours can be close, and two matches are an error.
                index = bisect_left(numbers, decoded)
                neighbours = numbers[max(index - 2, 0) : index + 2]
                matches += [n for n in neighbours if math.isclose(n, decoded, rel_tol=1e-12)]
                if decoded != decoded and "NaN" in values:
                    matches.append(values["NaN"])
            if len(matches) != 1:
                raise ValueError(f"{cell!r} is not one of the values that line 1 lists", cell)
            values[cell] = matches[0]
    return [values[cell] for cell in column]
