"""Run each lecture with each parameter at both bounds of its declared range.

This is too slow for `make test`, so pytest collects this file only when it is named:
``pytest tests/course/parameter_ranges.py -k lecture_01``.
"""

import ast
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

nbformat = pytest.importorskip("nbformat")

from pcteach import course  # noqa: E402
from pcteach.course import navigation  # noqa: E402
from pcteach.course.parameters import ParameterRange  # noqa: E402


def read_code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def list_cases():
    for path in navigation.find_lectures(Path(__file__).parents[2] / "lectures"):
        (cell,) = [c for c in read_code_cells(path) if "parameters" in c.metadata.get("tags", [])]
        for node in ast.walk(ast.parse(cell.source)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "course.check_parameters":
                for name in (keyword.arg for keyword in node.keywords):
                    for bound in "low", "high":
                        case_id = f"lecture_{path.name[:2]}-{name}-{bound}"
                        yield pytest.param(path, name, bound, id=case_id)


@pytest.mark.parametrize("path, parameter, bound", list(list_cases()))
def test_lecture_runs_with_parameter_at_bound(path, parameter, bound, shell, monkeypatch):
    def override_parameters(namespace, **ranges):
        """Set `parameter` to its bound, and clamp the other parameters to their ranges."""
        for name, declaration in ranges.items():
            allowed = ParameterRange.from_declaration(declaration, namespace)
            values = namespace[name] if allowed.is_list else [namespace[name]]
            if name == parameter:
                values = [getattr(allowed, bound)]
            values = [min(max(value, allowed.low), allowed.high) for value in values]
            namespace[name] = allowed.validate_value(name, values if allowed.is_list else values[0])
            print(name, "=", namespace[name])

    def draw_frames_without_rendering(draw, name, values, **options):
        for value in values:
            draw(value)
            plt.close("all")

    monkeypatch.setenv("PCTEACH_STRICT", "0")  # the claims describe the default values
    monkeypatch.setattr(course, "check_parameters", override_parameters)
    monkeypatch.setattr(course, "show", lambda *arguments, **options: plt.close("all"))
    monkeypatch.setattr(course, "slider", draw_frames_without_rendering)
    monkeypatch.setattr("IPython.display.display", lambda *arguments, **options: None)
    matplotlib.use("Agg")
    with matplotlib.rc_context():
        for cell in read_code_cells(path):
            shell.run_cell(cell.source).raise_error()
