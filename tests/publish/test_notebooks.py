"""read_without_checks removes checking code and preserves outputs."""

import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from pcteach.course.navigation import find_lectures
from publish import ROOT
from publish.notebooks import CHECK_CALLS, read_without_checks

LECTURES = find_lectures(ROOT / "lectures")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("x = 1\ncourse.claim(\n    x, 'a'\n)\nprint(x)", "x = 1\nprint(x)"),
        ("x = 1\ny = x + 1\ncourse.claim(y, 'a')\nx = 2\nprint(x)", "x = 2\nprint(x)"),
        ("for i in 1, 2:\n    y = i\n    course.claim(y, 'a')\nprint(0)", "print(0)"),
        ("for i in 1, 2:\n    f(i)\n    course.claim(i, 'a')", "for i in 1, 2:\n    f(i)"),
        ("def f():\n    return 1\n\n\ncourse.claim(f(), 'a')\nprint(0)", "print(0)"),
        ("counts = ax.hist(x)\ncourse.claim(counts, 'a')", "counts = ax.hist(x)"),
        ("quoted = 1\ncourse.claim(quoted, 'a')\ncourse.hint('1.1')", "quoted = 1"),
        ("!pip list", "!pip list"),
    ],
)
def test_checks_and_their_inputs_are_removed(code, expected, tmp_path):
    prose = new_markdown_cell("See `quoted`. Each `course.claim`\nchecks it. It is 0.5.")
    nbformat.write(new_notebook(cells=[prose, new_code_cell(code)]), tmp_path / "a.ipynb")
    cells = read_without_checks(tmp_path / "a.ipynb").cells
    assert [cell.source for cell in cells] == ["See `quoted`. It is 0.5.", expected]


@pytest.mark.slow
def test_pruned_lectures_keep_outputs_and_define_all_names(tmp_path):
    pytest.importorskip("ruff")

    def list_outputs(notebook):
        cells = [cell for cell in notebook.cells if "check" not in cell.metadata.get("tags", [])]
        return [output for cell in cells for output in cell.get("outputs", [])]

    for path in LECTURES:
        notebook = read_without_checks(path)
        source = "\n".join(cell.source for cell in notebook.cells)
        assert not CHECK_CALLS & set(re.findall(r"course\.\w+", source))
        assert list_outputs(notebook) == list_outputs(nbformat.read(path, as_version=4))
        if not any(cell.source.startswith("%%cython") for cell in notebook.cells):
            nbformat.write(notebook, tmp_path / path.name)
    undefined_names = ["check", "--isolated", "--no-cache", "--select", "F821", tmp_path]
    subprocess.run([sys.executable, "-m", "ruff", *undefined_names], check=True)
