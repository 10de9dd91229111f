"""`pcteach validate`: a student's check of one notebook, without the master or nbgrader."""

import re
from pathlib import Path

from pcteach.homework.answers import find_answers
from pcteach.homework.notebooks import Cell, read_notebook
from pcteach.homework.problem_set import build_problem_set
from pcteach.homework.running import run_answers
from pcteach.homework.session import RunOptions

STUB = re.compile(r"YOUR ANSWER HERE|(def .*\n)?\s*# YOUR CODE HERE\s*raise NotImplemented.*")


def _recover_original_cells(cells: list[Cell]) -> list[Cell]:
    """Approximate the students' copy of version 0.2.0, which does not store its original cells."""
    ids = {cell.id for cell in cells}
    keyed = {c.key: c for c in cells if c.key and (c.id == c.key or c.key not in ids)}.values()
    answered = [c for c in keyed if c.nbgrader.get("solution") and not STUB.fullmatch(c.source)]
    return [cell._replace(source="") if cell in answered else cell for cell in keyed]


def validate_notebook(path: Path, options: RunOptions) -> tuple[list[str], bool]:
    """Return a report, and whether all required questions are answered and pass their tests."""
    cells, originals = read_notebook(path)
    if not (originals := originals or _recover_original_cells(cells)):
        raise ValueError(f"{path} has no problem-set metadata; paste the answers into a new copy")
    problem_set = build_problem_set(path, originals, originals)
    submission, is_complete = find_answers(cells, originals, problem_set.questions), True
    run, report = run_answers(problem_set, submission.sections, options), submission.notes
    failures = {s: f"{o.failure} {o.message[:200]}" for s, o in run.items() if o.failure}
    for question, found in submission.answers.items():
        if found or question.number:
            report += [question.title] if found else [question.title, "  No answer found"]
        for cell in found:
            report.append(f"  Found cell {cells.index(cell) + 1}: {cell.first_line[:60]}")
            report += [f"    It {failures[cell.source]}"] if cell.source in failures else []
        for test in question.tests if found else []:
            verdict = failures.get(test.source, "passed")
            report.append(f"  Visible test '{test.first_line.lstrip('# ')}': {verdict}")
        if question.number and not question.is_optional:
            is_complete &= bool(found) and not failures.keys() & {t.source for t in question.tests}
    return [*report, "Marking also runs hidden tests."], is_complete
