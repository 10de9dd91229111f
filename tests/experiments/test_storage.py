import csv
import io
import math
import warnings
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from pcteach import experiments
from pcteach.experiments import grid, load

sweep = partial(experiments.sweep, progress=False)
POINTS = grid(beta=[1.0, 0.1 + 0.2], n=3)
FORMAT_1_PATH = Path(__file__).with_name("format_1_complete.csv")


def run_task(rng, beta, n):
    found = rng.random() < 0.5
    return {"found": found, "limit": 2.5 if found else math.inf, "time": round(rng.random(), 6)}


@pytest.fixture
def path(tmp_path):
    sweep(run_task, POINTS, repeats=4, path=tmp_path / "sweep.csv")
    return tmp_path / "sweep.csv"


def test_values_round_trip_and_text_is_escaped(tmp_path):
    texts = [
        "=1+1",
        "-2",
        "@x",
        "12",
        "true",
        "TRUE",
        "inf",
        "NaN",
        "",
        "'q",
        'a,"b"',
        " é",
        "a;b ",
    ]
    values = [*texts, 0.1 + 0.2, -3, 2**70, True, math.inf, -math.inf, 1e-7]
    sweep(lambda rng, i: {"v": values[i]}, grid(i=range(len(values))), path=tmp_path / "s.csv")
    loaded = [row["v"] for row in load(tmp_path / "s.csv").rows]
    assert loaded == values and list(map(type, loaded)) == list(map(type, values))
    cells = [row[2] for row in csv.reader((tmp_path / "s.csv").read_text("utf-8").splitlines()[2:])]
    assert all(cell[0] == "'" or cell[0].isalpha() for cell in cells[: len(texts)])


def test_format_1_stays_readable():
    table = load(FORMAT_1_PATH.with_name("format_1.csv"))
    assert table.settings["seed"] == 7
    assert table.rows == [{"k": 2, "name": "=x", "repeat": 0, "found": False, "time": math.inf}]


def resave_as_spreadsheet(text, delimiter=",", **options):
    """Split and pad every line as Excel does, with its booleans and 15 significant digits."""
    first, *rows = csv.reader(text.splitlines())
    excel_formats = {"true": "TRUE", "false": "FALSE", "1.0": "1", repr(0.1 + 0.2): "0.3"}
    rows = [[excel_formats.get(c, c) for c in row] + [""] * (len(first) - len(row)) for row in rows]
    csv.writer(out := io.StringIO(), delimiter=delimiter, **options).writerows([first, *rows])
    return "\ufeff" + out.getvalue()


def resave_with_pandas(text, change=lambda frame: frame, index=False, **options):
    first, body = text.split("\n", 1)
    return f"{first}\n" + change(pd.read_csv(io.StringIO(body))).to_csv(index=index, **options)


@pytest.mark.parametrize(
    "resave",
    [
        resave_as_spreadsheet,
        partial(resave_as_spreadsheet, delimiter=";"),
        partial(resave_as_spreadsheet, delimiter="\t", quoting=csv.QUOTE_ALL),
        lambda text: resave_as_spreadsheet(text).rstrip(),
        resave_with_pandas,
        partial(resave_with_pandas, sep=";"),
        partial(
            resave_with_pandas, change=lambda frame: frame.astype({"n": float, "repeat": float})
        ),
        partial(resave_with_pandas, change=lambda frame: frame[frame.columns[::-1]]),
        lambda text: text.replace("\n", ",,\n\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("beta,n,repeat,found,", "beta , n , repeat , found , "),
        str.rstrip,
    ],
)
def test_a_resaved_file_gives_the_same_table_and_resumes(path, resave):
    rows = load(path).rows
    path.write_bytes(resave(path.read_text("utf-8")).encode())
    assert repr([sorted(row.items()) for row in load(path).rows]) == repr(
        [sorted(row.items()) for row in rows]
    )
    assert sweep(run_task, POINTS, repeats=5, path=path).rows == load(path).rows
    assert load(path).rows == sweep(run_task, POINTS, repeats=5).rows


@pytest.mark.parametrize(
    "resave, message",
    [
        (lambda text: text.replace(",false,", ",,"), r"line \d+, column found: the cell is blank"),
        (partial(resave_with_pandas, sep=";", decimal=","), "line 3, column beta: .*got '1,0'"),
        (partial(resave_with_pandas, index=True), "line 2 must have unique column names"),
        (lambda text: text.split("\n", 1)[1], "line 1 must be"),
        (lambda text: text + text.splitlines()[2] + "\n", "lines 3 and 11 contain the same task"),
        (lambda text: text.replace("\n1.0,3,1", "\n1.5,3,1"), "line 4, column beta.*not one of"),
        (lambda text: text.replace("\n1.0,3,1", "\n1.0,1"), "line 4 must have 6 cells, got 5"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2"),
        (lambda text: text.replace("time", "durée"), "UTF-8"),
    ],
)
def test_corrupt_file_error_names_the_cause(path, resave, message):
    path.write_bytes(resave(path.read_text("utf-8")).encode("cp1252"))
    with pytest.raises(ValueError, match=message):
        load(path)


def test_truncated_row_is_omitted_with_a_warning(path):
    contents, rows = path.read_bytes(), load(path).rows
    for length in range(contents.index(b"time\n") + 5, len(contents) + 1):
        path.write_bytes(contents[:length])
        with warnings.catch_warnings(record=True, action="always") as caught:
            loaded = load(path).rows
        assert loaded == rows[: len(loaded)]
        assert len(loaded) + len(caught) == len(contents[:length].splitlines()) - 2


def test_reader_handles_unterminated_last_row_without_last_key(tmp_path):
    (path := tmp_path / "old.csv").write_bytes(FORMAT_1_PATH.read_bytes().rstrip())
    with pytest.raises(ValueError, match="add the line break"):
        load(path)
    path.write_bytes(FORMAT_1_PATH.read_bytes()[:-25])
    with pytest.warns(UserWarning, match="omitted"):
        assert load(path).rows == load(FORMAT_1_PATH).rows[:-1]
    keyword_terminated_path = FORMAT_1_PATH.with_name("format_1.csv")
    path.write_bytes(keyword_terminated_path.read_bytes().rstrip())
    assert load(path).rows == load(keyword_terminated_path).rows


def test_reformatted_parameters_need_a_linear_number_of_comparisons(tmp_path, monkeypatch):
    betas = [index / 7 for index in range(500)]
    sweep(lambda rng, beta: {"value": 1}, grid(beta=betas), path=(path := tmp_path / "s.csv"))
    text = resave_with_pandas(path.read_text("utf-8"), float_format="%.14e")
    path.write_bytes(text.encode())
    calls, isclose = [], math.isclose
    monkeypatch.setattr(math, "isclose", lambda *a, **k: calls.append(a) or isclose(*a, **k))
    assert load(path)["beta"].tolist() == betas
    assert len(betas) <= len(calls) <= 4 * len(betas)
