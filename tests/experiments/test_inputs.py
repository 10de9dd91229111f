"""A resumed sweep detects changes to the files and modules that its tasks use."""

import importlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import loky
import pytest

from pcteach import experiments
from pcteach.experiments import Study, grid, load

POINTS = grid(i=range(10))
sweep = partial(experiments.sweep, points=POINTS, path="sweep.csv", progress=False)


@pytest.fixture(autouse=True)
def project_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("graphs").mkdir()
    for index in range(10):
        Path(f"graphs/{index}.txt").write_text("old")
    yield
    sys.modules.pop("user_module", None)


# os.path.getsize raises no audit event, so it simulates a compiled library that reads a file.
PRELUDE = """
import concurrent.futures, functools, glob, importlib, os, pathlib, pickle, numpy
def read(i): return pathlib.Path(f"graphs/{i}.txt").read_text()
"""


def create_task(expression, setup=""):
    """Compile a notebook function that returns `expression` and prints a dot for each call."""
    scope = {"__name__": "__main__"}
    body = f"def task(rng, i):\n print(end='.')\n return {{'value': {expression}}}"
    exec(f"{PRELUDE}\n{setup}\n{body}", scope)
    return scope["task"]


def count_calls(capsys, task, **options):
    capsys.readouterr()
    sweep(task, **options)
    return len(capsys.readouterr().out)


FILES = [f"graphs/{index}.txt" for index in range(10)]
FILE_READERS = {
    "opened": ("read(i)", "", POINTS),
    "subthread": ("concurrent.futures.ThreadPoolExecutor().submit(read, i).result()", "", POINTS),
    "cached": ("read(i)", "read = functools.cache(read); read(7)", POINTS),
    "parameter": ("os.path.getsize(i)", "", grid(i=FILES)),
    "directory parameter": (
        "i == 'graphs' and os.path.getsize(f'{i}/7.txt')",
        "",
        grid(i=[*"abcdefghi", "graphs"]),
    ),
    "list": ("os.path.getsize(files[i])", f"files = {FILES}", POINTS),
    "array": ("os.path.getsize(files[i])", f"files = numpy.array({FILES})", POINTS),
    "set of paths": (
        "os.path.getsize(sorted(files['a'])[i])",
        f"files = dict(a=set(map(pathlib.Path, {FILES})))",
        POINTS,
    ),
    "directory": ("os.path.getsize(root / f'{i}.txt')", "root = pathlib.Path('graphs')", POINTS),
    "literal": ("i == 7 and os.path.getsize('graphs/7.txt')", "", POINTS),
}


@pytest.mark.parametrize("name", FILE_READERS)
def test_edited_or_deleted_file_is_detected(capsys, name):
    expression, setup, points = FILE_READERS[name]
    task = create_task(expression, setup)
    assert [count_calls(capsys, task, points=points) for _ in range(3)] == [10, 1, 1]
    stored = Path("sweep.csv").read_bytes()
    Path("graphs/7.txt").write_text("edited")
    with pytest.raises(ValueError, match=r"different function or input \(graphs"):
        sweep(task, points=points)
    Path("graphs/7.txt").unlink()
    with pytest.raises(FileNotFoundError):
        sweep(task, points=points)
    assert Path("sweep.csv").read_bytes() == stored
    Path("graphs/7.txt").write_text("old")
    assert count_calls(capsys, task, points=points) == 1


@pytest.mark.parametrize(
    "expression", ["len(glob.glob('gra*/*'))", "os.path.exists('graphs/new.txt')"]
)
def test_added_file_is_detected(expression):
    sweep(task := create_task(f"i == 7 and {expression}"))
    Path("graphs/new.txt").touch()
    with pytest.raises(ValueError, match="different function or input"):
        sweep(task)


def test_edit_that_preserves_rows_is_verified_once(capsys):
    sweep(task := create_task("len(read(i))"))
    Path("graphs/7.txt").write_text("new")
    assert [count_calls(capsys, task) for _ in range(2)] == [10, 1]
    Path("graphs/7.txt").write_text("edited")
    assert [count_calls(capsys, task, trust=trust) for trust in (True, False)] == [0, 1]


def test_stale_dictionary_cache_is_rejected():
    task = create_task("cache.get(i) or cache.setdefault(i, read(i))", "cache = {}")
    sweep(task)
    Path("graphs/7.txt").write_text("edited")
    with pytest.raises(ValueError, match=r"graphs/7.txt, which no task has read again"):
        sweep(task)


def test_file_edited_during_sweep_is_detected():
    read_task = create_task("read(7) if i else 0")

    class EditingExecutor(ThreadPoolExecutor):
        def submit(self, *arguments):
            (future := super().submit(*arguments)).result()
            Path("graphs/7.txt").write_text("edited" if '"i": 5' in arguments[2] else "old")
            return future

    sweep(read_task, executor=EditingExecutor(1))
    with pytest.raises(ValueError, match="value = 'edited'"):
        sweep(read_task)


def test_files_written_by_tasks_are_not_inputs(capsys):
    setup = """
import tempfile
def write(i):
    with open("log.txt", "a") as log, tempfile.TemporaryDirectory() as directory:
        log.write(".")
        (path := pathlib.Path(directory, "scratch")).write_text("data")
        return path.read_text()
"""
    Path("log.txt").touch()
    task = create_task("write(i)", setup)
    assert [count_calls(capsys, task) for _ in range(3)] == [10, 1, 1]


def test_new_point_does_not_invalidate_stored_rows(capsys):
    sweep(task := create_task("os.path.getsize(i)"), points=grid(i=FILES[:8]))
    assert count_calls(capsys, task, points=grid(i=FILES)) == 1 + 2


def write_module(value):
    Path("user_module.py").write_text(f"def compute(i): return i == 7 and {value}")
    importlib.invalidate_caches()


@pytest.mark.parametrize("is_preloaded", [False, True])
@pytest.mark.parametrize(
    "statement",
    [
        "compute = importlib.import_module('user_' + 'module').compute",
        "from user_module import compute",
        r"compute = pickle.loads(b'cuser_module\ncompute\n.')",
    ],
)
def test_edited_module_is_detected(capsys, statement, is_preloaded):
    def simulate_restart():
        sys.modules.pop("user_module", None)
        if is_preloaded:
            importlib.import_module("user_module")

    task = create_task("call(i)", f"def call(i):\n {statement}\n return compute(i)")
    write_module(1)
    for expected_calls in (10, 1):
        simulate_restart()
        assert count_calls(capsys, task) == expected_calls
    write_module(22)
    simulate_restart()
    with pytest.raises(ValueError, match="different function"):
        sweep(task)


def test_module_edited_after_import_is_detected_after_reload():
    write_module(1)
    module = importlib.import_module("user_module")
    write_module(22)
    task = create_task("importlib.import_module('user_module').compute(i)")
    assert sweep(task)["value"][7] == 1
    importlib.reload(module)
    with pytest.raises(ValueError, match="this call gives 22"):
        sweep(task)


@pytest.fixture(params=["loky", "dask"])
def process_executor(request, project_directory):
    if request.param == "loky":
        with loky.ProcessPoolExecutor(1) as executor:
            yield executor
    else:
        distributed = pytest.importorskip("distributed")
        options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        with distributed.Client(**options) as client:
            yield client.get_executor()


WORKER_MODULE = """
import functools, os, pathlib
@functools.cache
def read(i): return pathlib.Path(f"graphs/{i}.txt").read_text()
def task(rng, i):
    with open("calls" + os.extsep + "log", "a") as log: log.write(".")
    return {"value": read(i) + ("SUFFIX" if i == 7 else "")}
"""


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_state_of_worker_process_is_tracked(process_executor):
    Path("user_module.py").write_text(WORKER_MODULE)
    importlib.invalidate_caches()
    module = importlib.import_module("user_module")
    run = partial(sweep, executor=process_executor)
    run(module.task, path=None)  # fills the worker's cache
    run(module.task)
    run(module.task)
    assert len(Path("calls.log").read_text()) == 10 + 10 + 1
    Path("graphs/7.txt").write_text("edited")
    with pytest.raises(ValueError, match="this call gives 'editedSUFFIX'"):
        run(module.task)

    Path("user_module.py").write_text(WORKER_MODULE.replace("SUFFIX", "!"))
    importlib.reload(module)
    run(module.task, path="second.csv")  # the worker still has the old module
    with pytest.raises(ValueError, match="this call gives 'edited!'"):
        sweep(module.task, path="second.csv")


@pytest.mark.slow
@pytest.mark.parametrize("rewrite_fraction, expected_calls", [(1e9, 1 + 1), (0, 9 + 1)])
def test_killed_sweep_lists_all_inputs_or_none(rewrite_fraction, expected_calls):
    script = f"""
import os
from concurrent.futures import ThreadPoolExecutor
from pcteach.experiments import grid, load, resume, sweep
resume._MAX_REWRITE_FRACTION = {rewrite_fraction}
def task(rng, i):
    print(end=".")
    if i == 9 and os.getenv("KILL"): os._exit(1)
    return {{"value": open(f"graphs/{{i}}.txt").read()}}
class BlockingExecutor(ThreadPoolExecutor):
    def submit(self, *arguments):
        (future := super().submit(*arguments)).result()
        return future
sweep(task, grid(i=range(10)), path="sweep.csv", executor=BlockingExecutor(1), progress=False)
"""
    command = [sys.executable, "-c", script]
    subprocess.run(command, env=os.environ | {"KILL": "1"}, capture_output=True, timeout=60)
    assert len(load("sweep.csv")) == 9
    assert len(subprocess.check_output(command)) == expected_calls


def test_file_without_inputs_is_verified_once(capsys):
    task = create_task("read(i)")
    path = Study("study", task, POINTS, repeats=1).reproduce("data")
    assert "graphs" not in path.read_text()
    assert [count_calls(capsys, task, path=path) for _ in range(2)] == [10, 1]


def test_file_contains_no_absolute_path(tmp_path):
    sweep(create_task("open(f'{root}/graphs/{i}.txt').close() or 1", f"root = {str(tmp_path)!r}"))
    text = Path("sweep.csv").read_text()
    assert "read:graphs/7.txt" in text and tmp_path.name not in text
