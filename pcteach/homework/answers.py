"""Separating a student's cells from the problem set's, and assigning them to questions."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from pcteach.homework.notebooks import Cell, find_definitions, get_code, parse_statements
from pcteach.homework.problem_set import HEADING, Question


@dataclass
class Submission:
    student: str = ""
    file: str = ""  # the notebook that is marked, relative to the submissions directory
    cells: list[Cell] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The student's cells, grouped by the question heading that precedes them.
    sections: dict[Question, list[Cell]] = field(default_factory=dict)
    # The student's cells, grouped by the question that their content answers.
    answers: dict[Question, list[Cell]] = field(default_factory=dict)
    # The student's cells that are not attributed to any question.
    unaccounted: list[Cell] = field(default_factory=list)
    other_files: dict[str, Path] = field(default_factory=dict)


def _match_cells(cells: list[Cell], questions: list[Question]) -> list[tuple | None]:
    """Find each cell's question and original by nbgrader id, cell id or a unique first line."""
    pairs = [(question, cell) for question in questions for cell in question.originals]
    by_key, by_id = {c.key: (q, c) for q, c in pairs if c.key}, {c.id: (q, c) for q, c in pairs}
    counts = Counter(cell.first_line for _, cell in pairs if not cell.nbgrader.get("solution"))
    by_line = {c.first_line: (q, c) for q, c in pairs if counts[c.first_line] == 1}
    by_id.pop("", None)
    return [by_key.get(c.key) or by_id.get(c.id) or by_line.get(c.first_line) for c in cells]


def _assign_definitions(submission: Submission) -> None:
    """Assign each tested function to its own question, wherever the student defined it."""
    cells = [cell for section in submission.sections.values() for cell in section]
    tested_names = {name for question in submission.sections for name in question.tested_names}
    relocated = set()  # cells that contain only a tested function, helper functions and imports
    for source in get_code(cells):
        statements = parse_statements(source)
        if all(statement.functions or statement.is_import for statement in statements):
            relocated |= {source for statement in statements if statement.functions & tested_names}
    submission.unaccounted = [c for c in submission.unaccounted if c.source not in relocated]
    for question, section in submission.sections.items():
        definitions = find_definitions(get_code(cells), question.tested_names, question.setup_names)
        sources = {statement.cell_source for statement in definitions if not statement.is_import}
        ids = {id(cell) for cell in section if cell.source not in relocated}
        submission.answers[question] = [c for c in cells if id(c) in ids or c.source in sources]


def find_answers(cells: list[Cell], received: list[Cell], questions: list[Question]) -> Submission:
    """`received` is the student's copy as assigned, which may predate corrections to the master."""
    result, matches = Submission(cells=cells), _match_cells(cells, questions)
    result.sections, current = {question: [] for question in questions}, questions[0]
    match_counts = Counter(id(match[1]) for match in matches if match)
    unedited = {"", *(cell.source for q in questions for cell in q.originals + received)}
    headed = {match[0] for match in matches if match and HEADING.match(match[1].source)}
    for cell, match in zip(cells, matches, strict=True):
        question, original = match or (None, cell._replace(nbgrader={}))
        is_solution = original.nbgrader.get("solution")
        # A duplicate may have been pasted anywhere, and an answer cell moved to another question.
        if match_counts[id(original)] == 1 and not (is_solution and question in headed):
            current = question
        elif cell.kind == "markdown" and (heading := HEADING.match(cell.source)):
            current = next((each for each in questions if each.number == heading[1]), current)
        is_test = original.nbgrader.get("grade") and not is_solution
        retitled = cell.source.replace(cell.first_line, original.first_line, 1)
        if cell.source in unedited or (is_test and cell.source[0] == "#" and retitled in unedited):
            continue
        if is_test:
            result.notes.append(f"Q{current.number}: an edited test cell was replaced")
        result.sections[current].append(cell)
        is_setup = cell.kind == "code" and not current.number
        if question is not current or not (is_solution or is_setup):
            result.unaccounted.append(cell)
    _assign_definitions(result)
    if not any(match and match[0].number for match in matches):
        title = cells[0].first_line[:60] if cells else ""
        result.notes.append(f"not a copy of this problem set: its first line is {title!r}")
    elif not any(result.sections.values()):
        result.notes.append("no question is answered")
    return result
