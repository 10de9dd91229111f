import math

import numpy as np
import pytest

from pcteach.experiments import Table

ROWS = [
    {"n": 20, "beta": 0.1 + 0.2, "found": True, "label": "None"},
    {"n": 10, "beta": 1e-20, "found": False, "label": "NA"},
    {"n": 10, "beta": 0.5, "found": True, "label": "NA"},
]
TABLE = Table(ROWS, {"seed": 3})


def test_where_matches_floats_up_to_rounding_only():
    assert TABLE.where(beta=0.3).rows == ROWS[:1]
    assert TABLE.where(found=True, label="NA").rows == ROWS[2:]
    assert TABLE.where(n=10.0).settings == TABLE.by("n")[10].settings == {"seed": 3}
    assert len(Table([{"x": math.nan}, {"x": 1.0}]).where(x=math.nan)) == 1
    assert len(Table([{"x": 10**15}, {"x": 10**15 + 1}]).where(x=10**15)) == 1


@pytest.mark.parametrize(
    "query, message",
    [
        (lambda: TABLE.where(n=np.int64(15)), "no row has n = 15; its values are 10, 20"),
        (lambda: TABLE.by("n")[15], "no row has n = 15; its values are 10, 20"),
        (
            lambda: TABLE.where(n=10, label="NA", beta=0.3),
            "with n = 10, with label = NA, no row has beta = 0.3; its values are 1e-20, 0.5",
        ),
        (lambda: TABLE.where(found="no"), "no row has found = 'no'; its values are False, True"),
        (lambda: TABLE.where(k=1), "column must be one of n, beta, found, label, got 'k'"),
        (lambda: TABLE.by("k"), "column must be one of n, beta, found, label, got 'k'"),
        (lambda: Table([]).where(k=1), "no row has k = 1; its values are none"),
    ],
)
def test_missing_value_error_lists_the_column_values(query, message):
    with pytest.raises(KeyError) as error_info:
        query()
    assert error_info.value.args == (message,)


@pytest.mark.parametrize("beta", [0, 0.5 + 1e-9, "0.5", None])
def test_where_rejects_a_value_beyond_rounding_error(beta):
    with pytest.raises(KeyError, match="its values are"):
        TABLE.where(beta=beta)


@pytest.mark.parametrize(
    "size, end", [(40, "37, 38, 39"), (41, "38, ..., 40"), (99, "38, ..., 98")]
)
def test_long_list_of_values_is_truncated(size, end):
    with pytest.raises(KeyError) as error_info:
        Table([{"x": x} for x in range(size)]).where(x=-1)
    assert error_info.value.args[0].endswith(end)


def test_by_returns_groups_in_ascending_order():
    groups = [(n, group.rows) for n, group in TABLE.by("n").items()]
    assert groups == [(10, ROWS[1:]), (20, ROWS[:1])]


def test_to_pandas_preserves_strings_and_floats():
    assert TABLE.to_pandas().to_dict("records") == ROWS


def test_repr_shows_row_count_and_columns():
    assert repr(Table(ROWS[:1])) == "Table(1 rows: n, beta, found, label)"
