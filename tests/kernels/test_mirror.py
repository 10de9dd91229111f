import ast
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support import EMULATED

import pcteach
from pcteach import cli, compare, kernels
from pcteach.compare import CASES
from pcteach.compare.case import Case

PACKAGE = Path(pcteach.__file__).parent


def list_modules(pattern):
    return sorted(path.stem for path in PACKAGE.glob(pattern) if not path.name.startswith("_"))


def get_public_signatures(package_name, name):
    module = import_module(f"pcteach.{package_name}.{name}")
    return {
        f"{name}.{function}": list(inspect.signature(value).parameters)
        for function, value in vars(module).items()
        if inspect.isroutine(value) and value.__module__ == module.__name__ and function[0] != "_"
    }


KERNELS = list_modules("kernels/*.pyx")
PLUMBING = {"dimacs_parser", "transpose"}  # data conversions, which have no reference


def test_every_kernel_has_a_reference_an_adapter_and_a_stub():
    assert KERNELS == list_modules("adapters/*.py") == list_modules("kernels/*.pyi")
    assert set(KERNELS) - PLUMBING <= set(list_modules("reference/*.py"))


@pytest.mark.parametrize("name", KERNELS)
def test_an_adapter_has_the_functions_and_arguments_of_its_kernel(name):
    functions = get_public_signatures("kernels", name)
    adapter = import_module(f"pcteach.adapters.{name}")
    stub = ast.parse((PACKAGE / "kernels" / f"{name}.pyi").read_text("utf-8"))
    declared = {getattr(node, "name", None) for node in ast.walk(stub)}
    assert functions
    for function, arguments in functions.items():
        function = function.partition(".")[2]
        assert list(inspect.signature(getattr(adapter, function)).parameters) == arguments
        assert function in declared


PLUMBING_FUNCTIONS = {"decimation.extract_subgraph"}


@pytest.mark.parametrize("name", sorted(set(KERNELS) - PLUMBING))
def test_a_kernel_function_has_the_name_of_its_reference(name):
    functions = set(get_public_signatures("kernels", name)) - PLUMBING_FUNCTIONS
    assert functions and functions <= set(get_public_signatures("reference", name))


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_docstring_describes_each_argument(name):
    for function, arguments in get_public_signatures("kernels", name).items():
        docstring = pkgutil.resolve_name(f"pcteach.kernels.{function}").__doc__ or ""
        assert set(arguments) <= set(re.findall(r"\w+", docstring)), function


def test_cython_files_import_only_lower_layers():
    """import-linter does not read .pyx or .pxd files."""
    paths = [*PACKAGE.glob("kernels/*.pyx"), *PACKAGE.glob("kernels/_include/*.pxd")]
    sources = [path.read_text("utf-8") for path in paths]
    layers = re.findall(r"^ *from pcteach(?:\.| import )(\w+)", "\n".join(sources), re.MULTILINE)
    assert set(layers) == {"kernels", "reference", "_utils"}


def test_every_kernel_function_has_a_comparison():
    names = [function for name in KERNELS for function in get_public_signatures("kernels", name)]
    assert sorted(names) == sorted(CASES)


@pytest.mark.parametrize("kernel", CASES)
def test_a_comparison_runs_the_kernel_that_it_names(kernel, monkeypatch):
    monkeypatch.setattr(f"pcteach.kernels.{kernel}", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        CASES[kernel].create_call()(backend="cython")


@pytest.mark.slow
@pytest.mark.parametrize("level", kernels.LEVELS)
def test_every_instruction_level_agrees_with_the_reference(level):
    command = [sys.executable, "-m", "pcteach", "compare"]
    process = subprocess.run(
        command, env=os.environ | {"PCTEACH_LEVEL": level}, capture_output=True
    )
    assert process.returncode == 0, process
    assert f"level: {level}".encode() in process.stdout


def test_a_disagreement_is_reported(monkeypatch, capsys):
    monkeypatch.setattr("pcteach.reference.chain.geometric", lambda q, rng: 1.0)
    assert cli.main(["compare", "chain.rejection_free"]) == 1
    assert "DIFFERENT" in capsys.readouterr().out


@pytest.mark.parametrize(
    "kernel", [name for name, case in CASES.items() if "both" in case.description]
)
def test_two_equal_failures_are_not_reported_as_success(kernel, monkeypatch, capsys):
    failing = CASES[kernel]._replace(create_call=lambda: lambda backend: (False, 0))
    monkeypatch.setitem(CASES, kernel, failing)
    assert cli.main(["compare", kernel]) == 1
    assert "both" not in capsys.readouterr().out


def test_timing_ignores_a_slow_first_call(monkeypatch):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    seconds = {"cython": iter([0.06, 0.001]), "reference": iter([0.2, 0.04])}

    def run_backend(backend):
        clock.now += next(seconds[backend])

    monkeypatch.setattr(compare.runner, "time", clock)
    monkeypatch.setitem(CASES, "mock", Case(lambda: run_backend))
    assert compare.compare("mock").results[0].ratio == pytest.approx(40)


def test_same_detects_each_kind_of_difference():
    assert not compare.same(np.zeros(2), np.zeros(3))
    assert not compare.same((1, 2), (1, 2, 3))
    assert not compare.same(1.0, 1.0 + 1e-15)
    assert not compare.same(np.array([5]), np.array([6]), tolerance=10)
    assert not compare.same(np.nan, np.nan, tolerance=1)


@pytest.mark.slow
@pytest.mark.parametrize("model, other", [("clique", "perceptron"), ("perceptron", "clique")])
def test_a_model_imports_no_large_library_and_not_the_other_model(model, other):
    code = f"import sys, pcteach; pcteach.{model}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "IPython", "dask", "networkx", f"pcteach.{other}"} & set(loaded)


@pytest.mark.slow
@pytest.mark.skipif(EMULATED, reason="the emulated Python has no lazy imports")
def test_slow_libraries_are_imported_lazily():
    code = "import sys; from pcteach import clique, experiments, perceptron; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy.stats", "scipy.optimize", "tqdm", "filelock"} & set(loaded)
