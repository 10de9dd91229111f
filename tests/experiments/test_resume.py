import functools
import math
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pcteach import clique, experiments, perceptron
from pcteach.experiments import Study, fingerprint, grid, load
from pcteach.studies import find_studies, scaling

POINTS = grid(a=range(4))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sweep.csv"


@pytest.fixture
def sweep(path):
    return functools.partial(experiments.sweep, points=POINTS, path=path, progress=False)


def draw_value(rng, a):
    return {"gap": math.nan, "value": rng.random()}


def compile_cell(source, name="cell"):
    scope = {"__name__": "__main__", "functools": functools, "threading": threading}
    exec(compile(source, name, "exec"), scope)
    return scope["f"]


# The results for X = 1 and X = 2 differ only at the last point, which row sampling would miss.
BODY = "return {'v': a == 3 and "
PROGRAMS = {
    "constant": f"def f(rng, a): {BODY} X}}",
    "default": f"def f(rng, a, x=X): {BODY} x}}",
    "global": f"x = X\ndef f(rng, a): {BODY} [x for _ in 'a'][0]}}",
    "closure": f"def make(x):\n def f(rng, a): {BODY} x}}\n return f\nf = make(X)",
    "helper": f"def g(n): return g(n - 1) if n else X\ndef f(rng, a): {BODY} g(2)}}",
    "cached": f"@functools.cache\ndef g(): return X\ndef f(rng, a): {BODY} g()}}",
    "decorated": "def d(g): return functools.wraps(g)(lambda **k: g(**k))\n"
    f"@d\ndef f(rng, a): {BODY} X}}",
    "library decorator": f"import numpy\n@numpy.errstate(all='ignore')\ndef f(rng, a): {BODY} X}}",
    "method": f"class C:\n def m(self, rng, a): {BODY} X}}\nf = C().m",
    "inherited": f"class B: x = X\nclass C(B):\n def __call__(s, rng, a): {BODY} s.x}}\nf = C()",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass C:\n x: int\n"
    f" def __call__(s, rng, a): {BODY} s.x}}\nf = C(X)",
    "annotation": f"x = X\nclass C: y: x\ndef f(rng, a): {BODY} C.__annotations__['y']}}",
    "set": f"s = {{X, 0}}\ndef f(rng, a): {BODY} max(s)}}",
    "unpicklable": f"s = [threading.Lock(), X]\ndef f(rng, a): {BODY} s[1]}}",
    "eval": f"x = X\ndef f(rng, a): {BODY} eval('x')}}",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_edited_function_is_rejected_and_relocated_function_is_accepted(sweep, path, name):
    original, edited = (PROGRAMS[name].replace("X", x) for x in "12")
    first, moved = (
        sweep(compile_cell(original)),
        sweep(compile_cell("\n\n" + original, "another cell")),
    )
    assert (first.rows, first.settings) == (moved.rows, moved.settings)
    assert (first.settings["function"] is None) == (name in {"unpicklable", "eval"})
    before = path.read_bytes()
    with pytest.raises(ValueError, match=r"different function: at .'a': 3.*trust=True"):
        sweep(compile_cell(edited))
    assert path.read_bytes() == before
    assert sweep(compile_cell(edited), trust=True).rows == first.rows


@pytest.mark.parametrize(
    "create_data, read_data",
    [
        (nx.path_graph, lambda graph: graph.degree[0] + len(graph.edges)),
        (lambda x: sparse.csr_array(np.eye(3) * x), lambda matrix: matrix.sum()),
        (lambda x: pd.DataFrame({"c": [*range(500), x, *range(500)]}), lambda d: d["c"].sum()),
        (lambda x: clique.planted_graph(30, 5, rng=x), lambda graph: graph.to_numpy().sum()),
        (lambda x: perceptron.random_instance(31, 9, rng=x), lambda p: p.to_numpy().sum()),
    ],
)
def test_fingerprint_depends_on_bound_data_but_not_on_its_cached_attributes(
    sweep, create_data, read_data
):
    def run_task(rng, a, data):
        return {"v": a == 3 and read_data(data)}

    bound_task = functools.partial(run_task, data=create_data(3))
    digests = {
        sweep(function).settings["function"]
        for function in (bound_task, bound_task, functools.partial(run_task, data=create_data(3)))
    }
    assert len(digests) == 1 and None not in digests
    with pytest.raises(ValueError, match="different function"):
        sweep(functools.partial(run_task, data=create_data(4)))


SCRIPT = """
import helpers
from pcteach import clique
from pcteach.experiments import grid, sweep
NAMES, graph = {"p", "q", "r", "s"}, clique.planted_graph(20, 3, rng=0)
def task(rng, a):
    print(end=".")
    return {"v": helpers.scale(a) + len(NAMES) + graph.n + (str(a) in {"x", "y", "z"})}
sweep(task, grid(a=range(40)), path="sweep.csv", progress=False)
"""


@pytest.mark.slow
def test_restart_recomputes_only_a_sample_and_detects_an_edited_module(tmp_path):
    def run_script(seed, special_value):
        (tmp_path / "helpers.py").write_text(f"def scale(a): return a == {special_value}", "utf-8")
        script = "\n" * seed + f"import os, sys; os.chdir({str(tmp_path)!r}); sys.path += ['.']"
        env = os.environ | {"PYTHONHASHSEED": str(seed)}
        return subprocess.run(
            [sys.executable, "-Bc", script + SCRIPT], env=env, capture_output=True
        )

    assert [len(run_script(seed, 37).stdout) for seed in (1, 2)] == [40, 2]
    assert b"different function" in run_script(3, 38).stderr


def test_function_importing_a_missing_module_has_no_fingerprint():
    assert fingerprint.compute_fingerprint(compile_cell("def f(rng): import my_helpers")) is None
    assert fingerprint.compute_fingerprint(compile_cell("def f(rng): import numpy.linalg"))


def test_study_fingerprint_depends_on_module_constants(monkeypatch):
    assert all(fingerprint.compute_fingerprint(study.function) for study in find_studies().values())
    before = fingerprint.compute_fingerprint(scaling.measure_recovery_time)
    monkeypatch.setattr(scaling, "MAX_SWEEPS_PER_VERTEX", 1)
    assert fingerprint.compute_fingerprint(scaling.measure_recovery_time) != before


def test_after_an_upgrade_every_row_is_checked_once(sweep, monkeypatch, capsys):
    def run_task(rng, a):
        print(end=".")
        return draw_value(rng, a)

    def count_calls():
        sweep(run_task, repeats=10)
        return len(capsys.readouterr().out)

    assert [count_calls(), count_calls()] == [40, 2]
    monkeypatch.setattr(fingerprint, "compute_package_digest", lambda: "another version")
    assert [count_calls(), count_calls()] == [40, 2]


def test_changed_data_file_is_detected_despite_a_timing_column(sweep, tmp_path):
    (data := tmp_path / "data.txt").write_text("old", "utf-8")

    def run_task(rng, a):
        time.sleep(0.001)
        return {"text": data.read_text("utf-8"), "time": time.perf_counter()}

    assert sweep(run_task).rows == sweep(run_task).rows
    data.write_text("new", "utf-8")
    with pytest.raises(ValueError, match="text = 'old'"):
        sweep(run_task)


def test_new_points_and_repeats_extend_the_file_and_keep_its_rows(sweep, path):
    requested_tasks = set()
    for values, repeats in [([0, 1], 2), ([0, 1], 3), ([2, 1], 1), ([0], 1), ([2, 1, 0], 4)]:
        run = functools.partial(sweep, draw_value, points=grid(a=values), repeats=repeats)
        assert repr(run().rows) == repr(run(path=None).rows)
        requested_tasks |= {(a, repeat) for a in values for repeat in range(repeats)}
        assert sorted((row["a"], row["repeat"]) for row in load(path).rows) == sorted(
            requested_tasks
        )


@pytest.mark.parametrize(
    "change, message", [({"seed": 1}, "seed"), ({"points": grid(b=1)}, "parameters")]
)
def test_different_seed_or_parameter_names_are_rejected(sweep, path, change, message):
    sweep(draw_value)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"different {message}.*choose another path"):
        sweep(draw_value, trust=True, **change)
    assert path.read_bytes() == before


def run_format_1_task(rng, beta, name):
    label = ["None", "NA", "True", "inf"][rng.integers(4)]
    return {"found": rng.random() < 0.5, "label": label, "time": rng.random()}


@pytest.mark.slow
def test_version_0_1_file_truncated_at_any_byte_resumes(sweep, path):
    contents = Path(__file__).with_name("format_1_complete.csv").read_bytes()
    run = functools.partial(sweep, points=grid(beta=[1.0, 0.1 + 0.2], name="=x"), repeats=3, seed=7)
    expected = run(run_format_1_task, path=None).rows
    for length in range(contents.index(b"\n") + 1, len(contents) + 1):
        path.write_bytes(contents[:length])
        assert run(run_format_1_task).rows == load(path).rows == expected
    path.write_bytes(contents)
    with pytest.raises(ValueError, match="different function"):
        run(lambda rng, beta, name: run_format_1_task(rng, beta, name) | {"time": 0.5})


def test_symlink_is_preserved_and_home_directory_is_expanded(sweep, path, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    sweep(draw_value, path="~/sweep.csv")
    assert len(load("~/sweep.csv")) == len(load(path)) == 4
    if sys.platform != "win32":  # Creating a symlink requires a privilege on Windows.
        (link := tmp_path / "link.csv").symlink_to(path)
        sweep(draw_value, path=link, repeats=2)
        assert link.is_symlink() and len(load(path)) == 8


def test_concurrent_sweep_on_the_same_file_is_rejected(sweep, path):
    def run_task(rng, a):
        with pytest.raises(RuntimeError, match="in use by another sweep"):
            sweep(draw_value)
        return {"v": a}

    assert sweep(run_task).rows == load(path).rows


def test_a_study_replaces_its_file_with_exactly_its_rows(sweep, tmp_path):
    (path := tmp_path / "s.csv").write_text("old", "utf-8")
    sweep(draw_value, path=tmp_path / "s.partial")
    assert Study("s", draw_value, POINTS[:2], repeats=2).reproduce(tmp_path) == path
    assert repr(load(path).rows) == repr(
        sweep(draw_value, points=POINTS[:2], repeats=2, path=None).rows
    )
    assert list(tmp_path.iterdir()) == [path]
