"""The questions and data files of a problem set in nbgrader's format."""

import builtins
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pcteach.homework.notebooks import MAX_BYTES, Cell, Statement, get_code, parse_statements

HEADING = re.compile(r"\s*## Question\b *(\d+(?:\.\d+)*[a-z]?\b)?")


@dataclass(eq=False)
class Question:
    number: str  # the question number in the heading, or "" for the preamble
    title: str
    is_optional: bool = False
    originals: list[Cell] = field(default_factory=list)  # the cells of the students' copy
    provided: list[Cell] = field(default_factory=list)  # the statement and the set-up code
    model: list[Cell] = field(default_factory=list)
    tests: list[Cell] = field(default_factory=list)
    tested_names: set[str] = field(default_factory=set)  # the names that the student must define
    # The names that the set-up code defines, up to this question.
    setup_names: set[str] = field(default_factory=set)
    points: float = 0
    written_points: float = 0  # the part of `points` that the lecturer awards


class ProblemSet(NamedTuple):
    name: str
    questions: list[Question]  # questions[0] is the preamble
    points: float  # the total points of the required questions
    data_files: dict[str, bytes]


def read_data_files(directory: Path, cells: list[Cell]) -> dict[str, bytes]:
    """Read the files in `directory` that `cells` name or import, and `data/` if they name it."""
    text = "\n".join(cell.source for cell in cells)
    imports = [s for source in get_code(cells) for s in parse_statements(source) if s.is_import]
    text += "".join(re.sub(r"(\w+)", r" \1.py", statement.source) for statement in imports)
    paths = [p for p in directory.glob("*.*") if re.search(rf"\b{re.escape(p.name)}\b", text)]
    paths += directory.glob("data/**/*") if re.search(r"[\"']data[/\"']", text) else []
    paths = [path for path in sorted(paths) if path.is_file() and ".ipynb" not in path.name]
    if (size := sum(path.stat().st_size for path in paths)) > MAX_BYTES:
        raise ValueError(f"data files must total at most {MAX_BYTES:,} bytes, got {size:,}")
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def build_problem_set(path: Path, cells: list[Cell], originals: list[Cell]) -> ProblemSet:
    """Group `cells` into questions. `originals` are the same cells in the students' copy."""
    questions, known_names = [Question("", "Preamble")], {*vars(builtins), "get_ipython"}
    for cell, original in zip(cells, originals, strict=True):
        if cell.kind == "markdown" and (heading := HEADING.match(cell.source)):
            number, title = heading[1] or str(len(questions)), cell.first_line.lstrip("# ")
            if any(question.number == number for question in questions):
                raise ValueError(f"question numbers must be unique, got {number} twice")
            questions.append(Question(number, title, "(optional" in title.lower()))
        question, role = questions[-1], cell.nbgrader
        question.originals.append(original)
        question.points += role.get("points", 0)
        if role.get("grade") and not role.get("solution"):
            question.tests.append(cell)
        else:
            question.written_points += role.get("points", 0)
            (question.model if role.get("solution") else question.provided).append(cell)
    if questions[0].points or not any(question.model for question in questions[1:]):
        raise ValueError(
            "answer cells and points must follow a heading that starts '## Question', got "
            f"{questions[0].points:g} points before the first such heading and "
            f"{sum(len(question.model) for question in questions[1:])} answer cells after it"
        )
    setup: list[Statement] = []
    for question in questions:
        setup += [s for source in get_code(question.provided) for s in parse_statements(source)]
        tests = [s for source in get_code(question.tests) for s in parse_statements(source)]
        names = {name for statement in tests for name in statement.referenced}
        question.tested_names = names.difference(known_names, *(s.assigned for s in setup + tests))
        question.setup_names = {name for statement in setup for name in statement.assigned}
        known_names |= question.tested_names
    points = sum(question.points for question in questions if not question.is_optional)
    return ProblemSet(path.stem, questions, points, read_data_files(path.parent, cells))
