"""Installations and first imports that must work, or fail with a clear message."""

import io
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numpy._core._multiarray_umath import __cpu_features__ as FEATURES
from support import EMULATED

import pcteach
from pcteach import cli
from pcteach._utils.cancellation import get_cpu_count
from pcteach.kernels._cpu import get_supported_levels

ROOT = Path(__file__).parents[1]


def run_python(code, directory):
    return subprocess.run([sys.executable, "-c", code], cwd=directory, capture_output=True)


@pytest.fixture(scope="module")
def uncompiled_clone(tmp_path_factory):
    """Return a directory with the package's sources and no compiled kernels."""
    directory = tmp_path_factory.mktemp("clone")
    ignored = shutil.ignore_patterns("*.so", "*.pyd", "lectures")
    shutil.copytree(Path(pcteach.__file__).parent, directory / "pcteach", ignore=ignored)
    return directory


@pytest.mark.slow
def test_uncompiled_clone_error_names_the_hidden_installation(uncompiled_clone):
    code = "from pcteach import clique; clique.bayes_mc(clique.planted_graph(30, 9), 9)"
    message = run_python(code, uncompiled_clone).stderr.rpartition(b"ModuleNotFoundError")[2]
    assert b"hides the installed package" in message and b"pip install -e" in message


@pytest.mark.slow
@pytest.mark.skipif(EMULATED, reason="the emulated Python has no lazy imports")
def test_references_run_without_compiled_extensions(uncompiled_clone):
    code = """if True:
        import doctest, importlib, pkgutil, sys
        from pcteach import clique, perceptron, reference
        for module in pkgutil.iter_modules(reference.__path__, "pcteach.reference."):
            assert not doctest.testmod(importlib.import_module(module.name)).failed
        graph = clique.planted_graph(40, 15, rng=0)
        assert clique.bayes_mc(graph, 15, beta=0.3, rng=1, backend="reference").found
        problem = perceptron.planted_instance(9, 3, rng=0)
        assert perceptron.count_solutions(problem, backend="reference") > 0
        assert "pcteach.kernels" not in sys.modules
    """
    process = run_python(code, uncompiled_clone)
    assert process.returncode == 0, process


@pytest.mark.slow
def test_the_build_names_the_missing_headers_in_one_line(tmp_path):
    pytest.importorskip("Cython")
    code = f"""if True:
        import runpy, sysconfig
        sysconfig.get_path = lambda *_, **__: {str(tmp_path)!r}
        runpy.run_path({str(ROOT / "setup.py")!r})
    """
    (line,) = run_python(code, tmp_path).stderr.splitlines()
    assert b"headers are missing: install python3." in line


@pytest.mark.slow
def test_editable_build_preserves_job_count(tmp_path):
    pytest.importorskip("Cython")
    code = f"""if True:
        import runpy, setuptools, Cython.Build

        def setup(cmdclass, options, **_):
            project = setuptools.Distribution(dict(cmdclass=cmdclass, options=options))
            project.get_command_obj("build_ext").ensure_finalized()
            print(project.reinitialize_command("build_ext").parallel)  # as pip's -e does

        setuptools.setup, Cython.Build.cythonize = setup, lambda *_, **__: []
        runpy.run_path({str(ROOT / "setup.py")!r})
    """
    process = run_python(code, tmp_path)
    assert process.stdout.split() == [b"%d" % get_cpu_count()], process


def test_the_build_and_the_course_pin_the_same_compiler():
    setup, project = ((ROOT / name).read_text("utf-8") for name in ("setup.py", "pyproject.toml"))
    assert re.findall('"ziglang.*?"', setup) == re.findall('"ziglang.*?"', project) != []


def test_supported_levels_match_numpy_cpu_features():
    assert ("avx2" in get_supported_levels()) == FEATURES["AVX2"]
    assert ("avx512" in get_supported_levels()) == (
        FEATURES["AVX512VPOPCNTDQ"] and FEATURES["AVX512BW"]
    )
    assert platform.machine() not in ("aarch64", "arm64") or get_supported_levels() == ["baseline"]


def test_unencodable_console_output_is_escaped(tmp_path, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    assert cli.main(["lectures", str(tmp_path / "é β"), "--no-open"]) == 0
    assert "é \\u03b2" in console.buffer.getvalue().decode("cp1252")


@pytest.mark.skipif(sys.platform != "linux", reason="affinity and quotas are Linux's")
class TestCpuCount:
    def test_respects_cpu_affinity(self, monkeypatch):
        monkeypatch.setattr(os, "cpu_count", lambda: 64)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: {5})
        assert get_cpu_count.__wrapped__() == 1

    def test_respects_container_quota(self, tmp_path, monkeypatch):
        quota = tmp_path / "cpu.max"
        quota.write_text("300000 100000", encoding="ascii")
        with monkeypatch.context() as patch:
            patch.setattr(os, "cpu_count", lambda: 64)
            patch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
            patch.setattr(os.path, "exists", lambda path: path == "/sys/fs/cgroup/cpu.max")
            patch.setattr("builtins.open", lambda *_, **__: quota.open(encoding="ascii"))
            count = get_cpu_count.__wrapped__()
        assert count == 3


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("target, tool", [("test", "pytest"), ("course", "python")])
def test_make_works_in_a_path_with_spaces_and_accents(tmp_path, target, tool):
    clone = tmp_path / "My coursé (2)"
    (clone / ".venv/bin").mkdir(parents=True)
    for name in ("Makefile", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, clone)
    (clone / ".venv/pyvenv.cfg").touch()
    for name in ("python", tool):
        stub = clone / ".venv/bin" / name
        stub.write_text(f"#!/bin/sh\necho {name} is at $(command -v {name})\n", encoding="utf-8")
        stub.chmod(0o755)
    output = subprocess.check_output(["make", target], cwd=clone, encoding="utf-8")
    assert f"{tool} is at {clone}/.venv/bin/{tool}" in output
