import ast
import subprocess
import sys
import threading
import time
import types
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from support import assert_interruptible

from pcteach import clique, experiments
from pcteach.experiments import grid
from pcteach.studies.mismatch import run_recovery

sweep = partial(experiments.sweep, progress=False)
POINTS = grid(a=[1, 2, 3], b=["x", "y"])


def draw_value(rng, a, b):
    return {"value": rng.random(), "large": np.bool_(a > 1)}


def test_rows_do_not_depend_on_workers_or_on_other_points():
    tables = [sweep(draw_value, POINTS, repeats=9, executor=ThreadPoolExecutor(n)) for n in (1, 5)]
    assert tables[0].rows == tables[1].rows
    assert sweep(draw_value, grid(b="y", a=2), repeats=9).rows == tables[0].where(a=2, b="y").rows


def test_no_two_tasks_share_a_stream():
    values = [sweep(draw_value, POINTS, repeats=50, seed=seed)["value"] for seed in (0, 1)]
    assert np.unique(values).size == 600


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_gives_the_same_rows(monkeypatch):
    distributed = pytest.importorskip("distributed")
    run = partial(sweep, run_recovery, grid(n=200, k=[20, 25], beta=0.5, max_sweeps=1e5), repeats=4)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    cluster = distributed.LocalCluster(host="127.0.0.1", **options)
    with cluster, distributed.Client(cluster) as client:
        assert run(executor=client.get_executor()).rows == run().rows

        def draw_unseeded(rng):
            return {"value": np.random.default_rng().random()}

        executor = client.get_executor()
        submit, futures = client.submit, []  # Dask caches results of live futures
        client.submit = lambda *a, **k: futures.append(submit(*a, **k)) or futures[-1]
        values = [
            sweep(draw_unseeded, [{}], repeats=3, executor=executor)["value"] for _ in range(2)
        ]
        assert np.unique(values).size == 6
        assert len({future.key for future in futures}) == 6 + 2  # each sweep sends its function

        # A %%cython cell is a module that only the notebook's process can import.
        cell = types.ModuleType("_cython_magic_0123")
        exec("def compiled(): return 1", vars(cell))
        monkeypatch.setitem(sys.modules, cell.__name__, cell)
        compiled = cell.compiled
        with pytest.raises(ModuleNotFoundError, match=r"'_cython_magic_0123'.*%%cython"):
            sweep(lambda rng: {"value": compiled()}, [{}], executor=executor)

        data, sizes = np.random.default_rng(0).random(100_000), []

        def submit_and_measure_task(*arguments, **options):
            sizes.append(len(cloudpickle.dumps(arguments)))
            return submit(*arguments, **options)

        client.submit = submit_and_measure_task
        table = sweep(lambda rng, i: {"value": data[i]}, grid(i=range(40)), executor=executor)
        assert table["value"].tolist() == data[:40].tolist()
        assert data.nbytes < sum(sizes) < 1.2 * data.nbytes


SCRIPT = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from pcteach.experiments import grid, sweep
def sleep_at_point_4(rng, a):
    print(a)
    time.sleep(float(sys.argv[2]) * (a in {4, "never"}))
    return {"value": rng.random()}
sweep(sleep_at_point_4, grid(a=range(6)), path=sys.argv[1], executor=ThreadPoolExecutor(1))
"""


@pytest.mark.slow
def test_killed_sweep_resumes_without_losing_rows(tmp_path):
    path = tmp_path / "sweep.csv"
    command = [sys.executable, "-c", SCRIPT, path]
    with subprocess.Popen([*command, "600"]) as process:
        for _ in range(600):
            time.sleep(0.1)
            if path.exists() and len(experiments.load(path)) == 4:
                break
        with pytest.raises(RuntimeError, match="in use by another sweep"):
            sweep(draw_value, POINTS, path=path)
        process.kill()
    # Task 0 is recomputed as the verification sample.
    assert subprocess.check_output([*command, "0"]).split() == [b"0", b"4", b"5"]
    assert list(tmp_path.iterdir()) == [path]
    expected = sweep(lambda rng, a: {"value": rng.random()}, grid(a=range(6)))
    assert experiments.load(path).rows == expected.rows


@pytest.mark.parametrize("content", ["a,b\n1,2\n", "my notes", "{}\n"])
def test_non_sweep_file_is_rejected_and_unmodified(tmp_path, content):
    (path := tmp_path / "notes.csv").write_text(content)
    with pytest.raises(ValueError, match="not a sweep file"):
        sweep(draw_value, POINTS, path=path)
    assert path.read_text() == content


@pytest.mark.parametrize(
    "sampler, backend",
    [("bayes_mc", "cython")]
    + [(name, "reference") for name in ("bayes_mc", "parallel_tempering", "fixed_size_mc")],
)
def test_ctrl_c_also_stops_the_workers(sampler, backend):
    graph, threads = clique.planted_graph(50, 1, rng=0), set()

    def run_without_limit(rng):
        threads.add(threading.current_thread())
        getattr(clique, sampler)(graph, 20, max_sweeps=1e15, rng=rng, backend=backend)

    assert_interruptible(lambda: sweep(run_without_limit, [{}], repeats=50))
    for thread in threads:
        thread.join(5)
    assert threads and not any(thread.is_alive() for thread in threads)


def test_slow_cancellation_does_not_block():
    release, futures = threading.Event(), []

    class SlowCancelExecutor(Executor):
        def submit(self, *call):
            futures.append(future := Future())
            if len(futures) == 5:
                future.set_exception(KeyboardInterrupt())
            else:
                future.add_done_callback(lambda _: release.wait(10))
            return future

    with pytest.raises(KeyboardInterrupt):
        sweep(draw_value, POINTS, executor=SlowCancelExecutor())
    assert not futures[3].cancelled()
    release.set()
    with pytest.raises(CancelledError):
        futures[3].result(10)


def test_an_exception_names_its_point_and_keeps_its_type():
    with pytest.raises(ZeroDivisionError) as error_info:
        sweep(lambda rng, a: {"v": 1 / (a - 2)}, grid(a=[1, 2]))
    assert "{'a': 2}, repeat 0" in error_info.value.__notes__[0]


def test_the_runner_imports_neither_model():
    imported = set()
    for file in Path(experiments.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {prefix + alias.name for alias in node.names}
    parts = {name.split(".")[1] for name in imported if name.startswith("pcteach.")}
    assert parts == {"experiments", "_utils"}


def test_progress_is_shown(capsys):
    experiments.sweep(draw_value, POINTS)
    assert "6/6" in capsys.readouterr().err


@pytest.mark.parametrize(
    "function, points, message",
    [
        (draw_value, [], "one or more dicts"),
        (draw_value, [{"a": 1}, {"b": 1}], r"keys \['a'\], got \['b'\]"),
        (draw_value, grid(repeat=1), "reserved names"),
        (draw_value, POINTS * 2, "must be distinct"),
        (draw_value, [{"a": [1, 2], "b": 1}], "a single number"),
        (lambda rng, a: a, grid(a=1), "must be dicts"),
        (lambda rng, a: {"a": 1}, grid(a=1), "result keys must differ"),
        (lambda rng, a: {f"c{a}": 1}, grid(a=[1, 2]), "every row must have the columns"),
    ],
)
def test_invalid_points_or_results_raise(function, points, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sweep(function, points)
