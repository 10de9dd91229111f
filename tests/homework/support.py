"""Builders of masters and submissions, and a wrapper around `pcteach mark`."""

import copy
import csv
import io
import json
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from inspect import getsource
from pathlib import Path

from bs4 import BeautifulSoup
from nbformat import v4

from pcteach import cli

MASTERS = Path(__file__).parents[2] / "homework"
# Written by version 0.2.0: the mismatch master, its students' copy, and a by_hand.csv for the
# submissions of RELEASED_PROOFS, in which the marks were then filled in.
RELEASED = Path(__file__).with_name("released")
RELEASED_PROOFS = {
    "student_01.ipynb": "By conditioning on $A$.",
    "0038.ipynb": "By induction.",
    "Étudiant Deux_7_assignsubmission_file_/mismatch.ipynb": "Évident.",
    "Student Three_8_assignsubmission_file_/my answers.ipynb": "The cross term vanishes.",
    "fourstudent_LATE_104_9001_mismatch.ipynb": "Expand the square.",
}
CODE, TEXT = v4.new_code_cell, v4.new_markdown_cell
PAIRS = "def pairs(n):\n    return sum(range(n)) if n < 99 else (n * n - n) // 2"
CORNERS = "def corners(n):\n    return 2**n"


def create_cell(factory, key, source, **role):
    return factory(source, id=f"id-{key}", metadata={"nbgrader": {"grade_id": key, **role}})


def create_solution(key, signature, expression):
    source = f"def {signature}:\n    # BEGIN SOLUTION\n    return {expression}\n    # END SOLUTION"
    return create_cell(CODE, key, source, solution=True)


def create_test(key, points, visible, hidden):
    source = f"{visible}\n# BEGIN HIDDEN TESTS\n{hidden}\n# END HIDDEN TESTS"
    return create_cell(CODE, key, source, grade=True, points=points)


def create_master():
    """A problem set that runs in a fraction of a second."""
    small = 'assert all(pairs(n) == math.comb(n, 2) for n in range(9)), "a count is wrong"'
    large = "assert pairs(987654321987) == math.comb(987654321987, 2)"
    cells = [
        create_cell(TEXT, "title", "# Counting"),
        create_cell(CODE, "setup", "import math"),
        create_cell(TEXT, "q1", "## Question 1: pairs"),
        create_solution("a1", "pairs(n)", "n * (n - 1) // 2"),
        create_test("t1", 2, "# Small\nassert pairs(4) == 6", small),
        create_test("t2", 1, "# Large", large),
        create_cell(TEXT, "q2", "## Question 2: corners"),
        create_solution("a2", "corners(n)", "1 << n"),
        create_test("t3", 4, "# Cubes\nassert corners(3) == 8", "assert corners(11) == 2048"),
        create_cell(TEXT, "q3", "## Question 3: prove it"),
        create_cell(TEXT, "a3", "The model proof.", solution=True, grade=True, points=5),
    ]
    return v4.new_notebook(cells=cells)


@cache
def load_shipped_blank_notebook(name):
    return create_blank_notebook(MASTERS / f"{name}.ipynb")


def create_blank_notebook(master):
    from pcteach.homework.masters import _create_students_copy

    return json.loads(json.dumps(_create_students_copy(master)))


def get_correct_source(problem_set_name, function_name):
    """A correct answer that is independent of the model answer."""
    path = Path(__file__).with_name("correct") / f"{problem_set_name}.py"
    return getsource(runpy.run_path(str(path))[function_name])


MARGINALS = "from scipy.special import softmax\n" + get_correct_source("mismatch", "marginals")
MATRIX = get_correct_source("mismatch", "transition_matrix")
CORRECT = {"mismatch-1-code": MARGINALS, "mismatch-4-code": MATRIX}


def find_index(cells, key):
    return [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in cells].index(key)


def fill_notebook(blank, sources, edit=None):
    """Return `blank` as bytes, with `sources` by key (None deletes a cell), after `edit(cells)`."""
    notebook = copy.deepcopy(blank)
    cells = notebook["cells"]
    for key, source in sources.items():
        cells[find_index(cells, key)]["source"] = source
    cells[:] = [cell for cell in cells if cell["source"] is not None]
    if edit:
        edit(cells)
    return json.dumps(notebook, ensure_ascii=False).encode()


def append_cells(*added):
    return lambda cells: cells.extend(added)


def remove_metadata(cells):
    for cell in cells:
        cell["metadata"] = {}


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def run_command(*arguments):
    """Return the exit status of `pcteach`, and its standard output and error as one string."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
        return cli.main(list(map(str, arguments))), output.getvalue()


class Course:
    """A lecturer's directory with a master, the submissions and the marks."""

    def __init__(self, root, master=None):
        self.root, self.master = root, master or root / "course/counting.ipynb"
        self.submissions, self.results = root / "in", root / "marks" / self.master.stem
        self.sheet = self.results / "by_hand.csv"
        self.options = ["--out", root / "marks"]
        self.options += [] if master else ["--seconds", "1", "--gigabytes", "0.25"]
        self.options += [] if sys.platform == "linux" else ["--no-sandbox"]

    def save_master(self, notebook):
        """Write the master, and set `blank` to its students' copy without checking its tests."""
        write_file(self.master, json.dumps(notebook).encode())
        self.blank = create_blank_notebook(self.master)

    def assign_master(self):
        status, self.output = run_command("assign", self.master, "--out", self.root / "assigned")
        return status

    def fill_answers(self, edit=None, **sources):
        """The counting set with correct code and no proof, except for `sources` and `edit`."""
        return fill_notebook(self.blank, {"a1": PAIRS, "a2": CORNERS} | sources, edit)

    def write_submissions(self, files):
        for name, content in files.items():
            write_file(self.submissions / name, content)

    def append_line(self, line):
        self.sheet.write_bytes(self.sheet.read_bytes() + f"{line}\r\n".encode())

    def mark_submissions(self, *options):
        """Return the rows of marks.csv by student, or None if the command fails."""
        arguments = self.master, self.submissions, *self.options, *options
        status, self.output = run_command("mark", *arguments)
        if status == 0:
            return {row["student"]: row for row in read_rows(self.results / "marks.csv")}

    def read_page(self, name):
        return BeautifulSoup((self.results / f"{name}.html").read_text("utf-8"), "html.parser")


class ShippedCourse(Course):
    """A course on a shipped problem set."""

    def __init__(self, root, name="mismatch"):
        super().__init__(root, MASTERS / f"{name}.ipynb")
        self.blank = load_shipped_blank_notebook(name)
        self.seconds = 5.0 if name == "mismatch" else 30.0  # one mismatch submission times out
        self.options += ["--seconds", self.seconds]

    def fill_answers(self, edit=None, matrix=MATRIX, proof="YOUR ANSWER HERE"):
        """The mismatch set with `proof`, and code for 13 points, or 6 if `matrix` is None."""
        sources = {"mismatch-4-code": matrix, "mismatch-2-answer": proof}
        return fill_notebook(self.blank, CORRECT | sources, edit)
