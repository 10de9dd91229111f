"""The rows of a sweep, as named columns."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Value = bool | int | float | str
Row = dict[str, Value]
_MAX_LISTED_VALUES = 40


def _format_missing_value(column: str, value: Any, column_values: Iterable[Any]) -> str:
    labels = [repr(item) for item in sorted(set(column_values))]
    if len(labels) > _MAX_LISTED_VALUES:
        labels[_MAX_LISTED_VALUES - 1 : -1] = ["..."]
    requested = repr(value) if isinstance(value, str) else value
    return f"no row has {column} = {requested}; its values are {', '.join(labels) or 'none'}"


class _Groups(dict[Any, "Table"]):
    column: str

    def __missing__(self, value: Any) -> Table:
        raise KeyError(_format_missing_value(self.column, value, self))


class Table:
    """A table with one row per task: its parameters, its `repeat` index and its results.

    ``table["name"]`` is a column as a NumPy array.

    Parameters
    ----------
    rows : sequence of dict
        A dict for each task, from column name to value.
    settings : dict, optional
        The arguments of the sweep, such as its seed and points.

    Attributes
    ----------
    rows : list of dict
        The rows, in the order given.
    settings : dict
        The arguments of the sweep, or an empty dict.

    Examples
    --------
    >>> table = Table([{"k": 1, "t": 2.0}, {"k": 1, "t": 4.0}, {"k": 2, "t": 9.0}])
    >>> {k: float(rows["t"].mean()) for k, rows in table.by("k").items()}
    {1: 3.0, 2: 9.0}
    """

    def __init__(self, rows: Sequence[Row], settings: Mapping[str, Any] | None = None) -> None:
        self.rows = list(rows)
        self.settings = dict(settings or {})

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list(self.rows[0]) if self.rows else []

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> NDArray[Any]:
        if self.rows and column not in self.rows[0]:
            raise KeyError(f"column must be one of {', '.join(self.columns)}, got {column!r}")
        return np.array([row[column] for row in self.rows])

    def where(self, **values: Any) -> Table:
        """Select the rows that have the given values.

        Parameters
        ----------
        **values : scalar
            The required value of each column. Floats match up to rounding error.

        Returns
        -------
        Table
            The matching rows.

        Raises
        ------
        KeyError
            If no row matches.

        Examples
        --------
        >>> table = Table([{"k": 2, "t": 9.0}, {"k": 1, "t": 2.0}, {"k": 1, "t": 4.0}])
        >>> table.where(k=1)["t"].tolist()
        [2.0, 4.0]
        """
        table = self
        for index, (name, value) in enumerate(values.items()):
            column = table[name]
            if column.dtype.kind == "f" and isinstance(value, Real):
                mask = np.isclose(column, float(value), rtol=1e-12, atol=0, equal_nan=True)
            else:
                mask = column == value
            if not mask.any():
                prefix = "".join(f"with {n} = {v}, " for n, v in list(values.items())[:index])
                raise KeyError(prefix + _format_missing_value(name, value, column.tolist()))
            table = Table([table.rows[row] for row in np.flatnonzero(mask)], self.settings)
        return table

    def by(self, column: str) -> dict[Any, Table]:
        """Group the rows by their value in a column.

        Parameters
        ----------
        column : str
            The name of the column.

        Returns
        -------
        dict
            A `Table` for each value, in ascending order of the values.

        Examples
        --------
        >>> table = Table([{"k": 2, "t": 9.0}, {"k": 1, "t": 2.0}, {"k": 1, "t": 4.0}])
        >>> {k: len(rows) for k, rows in table.by("k").items()}
        {1: 2, 2: 1}
        """
        groups: dict[Any, list[Row]] = {}
        for value, row in zip(self[column].tolist(), self.rows, strict=True):
            groups.setdefault(value, []).append(row)
        tables = _Groups({value: Table(groups[value], self.settings) for value in sorted(groups)})
        tables.column = column
        return tables

    def to_pandas(self) -> Any:
        """Convert the table to a DataFrame. This requires pandas.

        Returns
        -------
        pandas.DataFrame
            The same columns, with all strings and numbers unchanged.

        Examples
        --------
        >>> Table([{"k": 1, "t": 2.0}]).to_pandas().shape
        (1, 2)
        """
        import pandas

        return pandas.DataFrame(self.rows)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows: {', '.join(self.columns)})"


def split_into_curves(table: Table, x: str) -> dict[str, Table]:
    """Group the rows by the parameters other than `x`, under labels such as ``"k = 25"``.

    A parameter that is a step function of `x`, such as a timeout chosen for each `x`, does not
    split a curve. A single curve has the label ``""``.
    """
    # A table built from the rows of a sweep has no settings, but keeps the order of the columns.
    columns, points = table.columns, table.settings.get("points")
    leading_columns = columns[: columns.index("repeat")] if "repeat" in columns else []
    parameters = points[0] if points else leading_columns
    names = [name for name in parameters if name != x and name in columns]
    x_values = table[x].tolist()
    for name in names[::-1]:
        other_names = [other for other in names if other != name]
        curves: dict[tuple[str, ...], set[tuple[Any, str]]] = {}
        for x_value, row in zip(x_values, table.rows, strict=True):
            key = tuple(repr(row[other]) for other in other_names)
            curves.setdefault(key, set()).add((x_value, repr(row[name])))
        if all(map(_is_step_function, curves.values())):
            names = other_names

    groups: dict[str, list[Row]] = {}
    for row in sorted(table.rows, key=lambda r: [(isinstance(r[n], str), r[n]) for n in names]):
        groups.setdefault(", ".join(f"{name} = {row[name]}" for name in names), []).append(row)
    return {label: Table(rows, table.settings) for label, rows in groups.items()}


def _is_step_function(pairs: set[tuple[Any, str]]) -> bool:
    """Return whether each x in `pairs` has one value, and each value covers one interval of x."""
    steps = [value for value, _ in itertools.groupby(value for _, value in sorted(pairs))]
    return len(dict(pairs)) == len(pairs) and len(set(steps)) == len(steps)
