"""Every exercise's solution passes as displayed, and its checker rejects wrong answers."""

import ast
import builtins
import re
import runpy
import symtable
from pathlib import Path

import pytest
from support import EMULATED

from pcteach.course import answers
from pcteach.course.exercises import load_exercises

EXERCISES = [
    pytest.param(path.stem, number, exercise, id=f"{path.stem}-{number}")
    for path in sorted(Path(answers.__file__).parent.glob("lecture_*.py"))
    for number, exercise in load_exercises(int(path.stem[-2:])).items()
]


def collect_global_names(table):
    names = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return names.union(*map(collect_global_names, table.get_children()))


def execute_listing(code):
    """Execute `code` in an empty namespace, and return its last function."""
    namespace = {}
    exec(code, namespace)
    referenced_names = collect_global_names(symtable.symtable(code, "solution", "exec"))
    assert not referenced_names - set(namespace) - set(dir(builtins)), (
        "the solution is not self-contained"
    )
    return namespace[ast.parse(code).body[-1].name]


def compile_cython_cell(cell, shell):
    """Run a %%cython cell, and return its last function."""
    if EMULATED:
        pytest.skip("no compiler runs under emulation")
    shell.run_cell(cell).raise_error()
    return shell.user_ns[re.findall(r"^def (\w+)", cell, re.M)[-1]]


@pytest.mark.slow
@pytest.mark.parametrize("lecture, number, exercise", EXERCISES)
def test_solution_passes_its_cases_and_claims(lecture, number, exercise, request):
    assert exercise.hint.strip() and exercise.solution.strip()
    code, function, result = exercise.listing(), None, None
    if code.startswith("%%cython"):
        function = compile_cython_cell(code, request.getfixturevalue("shell"))
    elif code:
        function = execute_listing(code)
    if exercise.cases:
        exercise.verify(function)
    elif function:
        result = function()
        assert exercise.claims, "a project exercise must have claims"
    text = " ".join(exercise.solution.split())
    assert exercise.claims or not re.search(r"\d\.\d|\d%|\d{3}", text), (
        "a solution with numbers must have claims"
    )
    for quotation, holds in (exercise.claims(result) if exercise.claims else {}).items():
        assert quotation in text, f"quotation not found in the solution: {quotation}"
        assert holds, f"false: {quotation}"


@pytest.mark.parametrize("lecture, number, exercise", [e for e in EXERCISES if e.values[2].cases])
def test_three_wrong_answers_are_rejected(lecture, number, exercise):
    wrong = runpy.run_path(str(Path(__file__).parent / "wrong" / f"{lecture}.py"))["WRONG"][number]
    assert len(set(wrong)) >= 3 and len(exercise.cases) >= 5
    for index, function in enumerate(wrong):
        # A function that raises would not show that the cases detect wrong values.
        assert exercise.fault(function).startswith("Wrong on"), f"wrong answer {index}"
