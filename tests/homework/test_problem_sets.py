"""The three masters: their model answers, and what their hidden tests accept and reject."""

import itertools
import json
import re
import runpy
from functools import cache
from pathlib import Path

import nbformat
import pytest

from pcteach.homework.masters import assign_masters, read_master
from pcteach.homework.notebooks import get_code
from pcteach.homework.running import run_jobs
from pcteach.homework.session import RunOptions

pytestmark = pytest.mark.slow
TEST_DIRECTORY = Path(__file__).parent
MASTERS = TEST_DIRECTORY.parents[1] / "homework"
NAMES = ["landscape", "tree", "mismatch"]
CODING = {
    "count_exact": ("landscape", 1),
    "isolated_chance": ("landscape", 5),
    "escape_level": ("landscape", 7),
    "pushes": ("tree", 1),
    "address_of": ("tree", 4),
    "branch_products": ("tree", 6),
    "marginals": ("mismatch", 1),
    "transition_matrix": ("mismatch", 4),
    "escape_sweeps": ("mismatch", 6),
}
# Mutations of the model answers: function, old text, new text, and the tests that still pass.
MUTATIONS = [
    ("count_exact", "left[tuple(remainder)] for", "(tuple(remainder) in left) for", []),
    ("count_exact", "G[:, half:]", "G[:, -half:]", []),
    ("count_exact", "(t - enumerate", "(0 - enumerate", []),
    (  # the library refuses this many columns, so the result does not depend on a timeout
        "count_exact",
        "from collections import Counter",
        "return perceptron.count_solutions(perceptron.Perceptron(2 * np.c_[G, t], kappa=0)) // 2",
        [],
    ),
    (
        "isolated_chance",
        "2 * math.comb(n - k, h)) ** m",
        "2 * math.comb(n - k, h) + 0.0) ** m",
        [0],
    ),
    ("isolated_chance", "/ satisfied**m", "* 10**100 // satisfied**m / 10**100", [0]),
    ("isolated_chance", "/ satisfied**m", "/ satisfied**m or 1e-99", [0]),
    ("isolated_chance", "2 * math.comb", "math.comb", []),
    ("isolated_chance", "range(h, n - h + 1)", "range(n + 1)", []),
    ("escape_level", "max(level, height)", "height", []),
    ("escape_level", "set(flipped) ^ {j}", "set(flipped) | {j}", [1]),
    ("escape_level", "[(np.abs(S).max(), ())]", "[(0, ())]", []),
    ("pushes", "np.abs(totals) < w[r]", "np.abs(totals) <= 1", []),
    ("pushes", "for weight in w])", "for weight in sorted(w)])", []),
    ("pushes", "(counts) - 1)\n", "(counts) - 1)\n        counts = counts.astype(np.int64)\n", [0]),
    ("address_of", "np.append(T_next, b)", "np.append(T, b)", []),
    ("address_of", "np.any(block != tree.interpolate(a, b, k))", "False", []),
    ("address_of", " or (is_last and not address)", "", [1]),
    ("branch_products", "rng.integers(D + 1)", "rng.integers(max(D, 1))", [1]),
    ("branch_products", "(T_next, b) if", "(T, b) if", []),
    ("branch_products", "float(len(v))", "np.int64(len(v))", [0]),
    ("branch_products", "k, X = rng.integers(len(v))", "k, X = 0", []),
    (
        "branch_products",
        "[sample_product() for _ in range(samples)]",
        "samples * [sample_product()]",
        [],
    ),
    ("branch_products", "rng.integers", "(lambda children: 0)", []),
    ("marginals", "beta * (s", "(s", []),
    ("marginals", "log_w - log_w.max()", "log_w", [0]),
    ("marginals", "s * (s - 1) / 2", "s * (s + 1) / 2", []),
    ("marginals", "K / (N - K)", "K / N", []),
    ("transition_matrix", " + np.diag(1 - P.sum(axis=1))", "", [0]),
    ("transition_matrix", "len(members) - 1", "len(members)", []),
    (
        "transition_matrix",
        "min(1, 1 / odds) / N, min(1, odds) / N",
        "1 / (N + N * odds), odds / (N + N * odds)",
        [],
    ),
    ("escape_sweeps", "((i, j, o + 1), 1)", "((i, j, o + 1), 0)", [1]),
    ("escape_sweeps", "odds(i + j + o - 1)", "odds(i + j + o)", []),
    ("escape_sweeps", "return np.linalg.solve(", "return N * np.linalg.solve(", []),
]


@cache
def load_problem_set(name):
    return read_master(MASTERS / f"{name}.ipynb")


def load_question(function):
    name, number = CODING[function]
    names = {}
    setup = "\n".join(get_code(load_problem_set(name).questions[0].provided))
    # The plot style is global state and would affect other tests.
    exec(setup.replace("course.setup()", "0"), names)
    return load_problem_set(name).questions[number], names


def is_passing(source, names):
    try:
        exec(source, dict(names))
    except AssertionError, ArithmeticError, TypeError, ValueError:
        return False
    return True


@pytest.mark.parametrize("name", NAMES)
def test_model_answers_pass_and_their_claims_are_true(name, mark_shipped_set):
    course, questions = mark_shipped_set(name), load_problem_set(name).questions
    [run] = run_jobs(
        load_problem_set(name), [], RunOptions(course.seconds), course.results / "cache"
    )
    assert [outcome for outcome in run.values() if outcome.failure] == []
    for question in questions:
        sources = get_code(question.model)
        is_experiment = bool(question.written_points and sources)
        assert sum(len(run[source].figures) for source in sources) == is_experiment


@pytest.mark.parametrize("name", NAMES)
def test_stated_points_equal_awarded_points(name):
    def parse_points(text):
        return [int(points) for points in re.findall(r"(\d+) points\)", text)]

    for question in load_problem_set(name).questions[1:]:
        total, *parts = parse_points(question.provided[0].source)
        assert question.title.startswith(f"Question {question.number}:")
        assert total == question.points and sum(parts) in (0, total)
        assert all(
            parse_points(test.first_line) == [test.nbgrader["points"]] for test in question.tests
        )
        assert bool(question.written_points) == ("**Marking.**" in question.model[-1].source)
        assert bool(question.written_points) != ((name, int(question.number)) in CODING.values())


@pytest.mark.parametrize("name", NAMES)
def test_required_questions_have_all_types_and_the_stated_totals(name):
    intro, *questions = load_problem_set(name).questions
    assert [question.is_optional for question in questions] == 4 * [False] + 3 * [True]
    each = [int(re.search(r"About (\d+) minutes", q.provided[0].source)[1]) for q in questions]
    points, minutes = sum(question.points for question in questions[:4]), sum(each[:4])
    assert 120 <= minutes <= 180
    assert f"1 to 4**, for {points} points in about {minutes} minutes" in intro.provided[0].source
    program, experiment, proof = (False, True), (True, True), (True, False)
    kinds = {(bool(q.written_points), bool(get_code(q.model))) for q in questions[:4]}
    assert kinds == {program, experiment, proof}
    manual = (MASTERS.parent / "docs/homework.md").read_text("utf-8")
    by_tests = sum(question.points - question.written_points for question in questions[:4])
    assert re.search(rf"`{name}`.*\| {minutes} \| {points} \({by_tests}\) \|", manual)


@pytest.mark.parametrize("function", CODING)
def test_independent_correct_answer_passes(function):
    question, names = load_question(function)
    names[function] = runpy.run_path(TEST_DIRECTORY / "correct" / f"{CODING[function][0]}.py")[
        function
    ]
    for test in question.tests:
        exec(test.source, dict(names))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("function, original, mutated, passing", MUTATIONS)
def test_hidden_tests_detect_mutation(function, original, mutated, passing):
    question, names = load_question(function)
    assert original in question.model[0].source
    exec(question.model[0].source.replace(original, mutated), names)
    hidden = [test.source.partition("# BEGIN HIDDEN TESTS")[2] for test in question.tests]
    assert [index for index, source in enumerate(hidden) if is_passing(source, names)] == passing


@pytest.mark.parametrize("function", CODING)
def test_hard_coded_answers_fail(function):
    question, names = load_question(function)
    exec(question.model[0].source, names)
    model = names[function]
    for test in question.tests:
        visible, results = test.source.partition("# BEGIN HIDDEN TESTS")[0], []

        def record_call(*arguments, results=results):
            results.append(model(*arguments))
            return results[-1]

        assert is_passing(visible, names | {function: record_call})
        for later_results in results, [0], [1], [None]:
            replies = itertools.chain(results, itertools.cycle(later_results))
            assert not is_passing(test.source, names | {function: lambda *_, r=replies: next(r)})


def test_students_copies_contain_no_solution_or_hidden_test(tmp_path, monkeypatch):
    # mark_shipped_set runs check_master on each master.
    monkeypatch.setattr("pcteach.homework.masters.check_master", lambda *_, **options: None)
    assert len(assign_masters([MASTERS], tmp_path)) == len(NAMES)
    for name in NAMES:
        copy = nbformat.read(tmp_path / f"{name}.ipynb", 4)
        nbformat.validate(copy)
        assert copy.metadata.pcteach.cells == [cell | {"attachments": {}} for cell in copy.cells]
        master = json.loads((MASTERS / f"{name}.ipynb").read_bytes())
        for master_cell, copy_cell in zip(master["cells"], copy.cells, strict=True):
            source = "".join(master_cell["source"])
            if not master_cell["metadata"]["nbgrader"]["solution"]:
                assert copy_cell.source == source.partition("\n# BEGIN HIDDEN")[0]
            elif master_cell["cell_type"] == "markdown":
                assert copy_cell.source == "YOUR ANSWER HERE"
            else:
                stub = r"(def .*:\n)? *# YOUR CODE HERE\n *raise NotImplementedError\(\)"
                assert re.fullmatch(stub, copy_cell.source)
