"""Reading a master notebook, and generating the students' copy with nbgrader."""

import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbgrader import preprocessors

from pcteach.homework.notebooks import Cell, parse_cell, read_notebook
from pcteach.homework.problem_set import ProblemSet, build_problem_set, read_data_files
from pcteach.homework.running import check_master, write_bytes
from pcteach.homework.session import RunOptions


def _create_students_copy(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
    for step in "ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "ClearOutput", "LockCells":
        notebook, _ = getattr(preprocessors, step)().preprocess(notebook, {})
    retained = "nbgrader", "deletable", "editable"  # other metadata can contain solutions
    for cell in notebook.cells:
        cell.metadata = {name: cell.metadata[name] for name in retained if name in cell.metadata}
        images, text = cell.pop("attachments", {}), f"{cell.source} {unquote(cell.source)}"
        if referenced := {name: images[name] for name in images if f"attachment:{name}" in text}:
            cell.attachments = referenced
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    originals = [{**cell, "attachments": {}} for cell in notebook.cells]
    notebook.metadata = {"kernelspec": kernel, "pcteach": {"cells": originals}}
    return notebook


def _check_cells(cells: list[Cell]) -> None:
    for cell in cells:
        subject, count = f"cell {cell.first_line!r}", sum(c.key == cell.key for c in cells)
        if count > 1 if cell.key else cell.kind == "code" or cell.nbgrader.get("solution"):
            raise ValueError(f"{subject} must have a unique nbgrader id, got {cell.key!r}")
        if re.search(r"(?m)^\s*#+ *(HASHED +)?AUTOTEST", cell.source):
            raise ValueError(f"{subject} uses AUTOTEST, which is unsupported; use assert")
        # nbgrader ignores an unmatched END, so a mistyped BEGIN would publish the region.
        for region in "SOLUTION", "HIDDEN TESTS", "MARK SCHEME":
            begins, ends = (cell.source.count(f"{word} {region}") for word in ("BEGIN", "END"))
            if begins != ends:
                raise ValueError(
                    f"{subject} must have paired delimiters, "
                    f"got {begins} BEGIN {region} and {ends} END {region}"
                )
    if not any(re.search("BEGIN (SOLUTION|HIDDEN TESTS)", cell.source) for cell in cells):
        raise ValueError(
            "the notebook must contain a BEGIN SOLUTION or BEGIN HIDDEN TESTS delimiter, got none; "
            "pass the master instead of a student's copy"
        )


def read_master(path: Path) -> ProblemSet:
    try:
        _check_cells(cells := read_notebook(path)[0])
        originals = list(map(parse_cell, _create_students_copy(path).cells))
        return build_problem_set(path, cells, originals)
    except (ValueError, RuntimeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a valid master: {error}") from None


def assign_masters(masters: list[Path], output_directory: Path) -> list[Path]:
    """Write the students' copy and data files of each master, or of each in a directory."""
    contents: dict[Path, bytes] = {}
    for path in (path for each in masters for path in sorted(each.glob("*.ipynb")) or [each]):
        check_master(read_master(path), RunOptions(no_sandbox=True), tested_only=True)
        notebook = _create_students_copy(path)
        files = read_data_files(path.parent, list(map(parse_cell, notebook.cells)))
        for name, content in ({path.name: nbformat.writes(notebook).encode()} | files).items():
            if contents.setdefault(target := output_directory / name, content) != content:
                raise ValueError(f"file names must be unique across masters, got {name} twice")
            if target.exists() and target.read_bytes() != content:
                raise ValueError(
                    f"output file {target} exists with other content; delete it or change --out"
                )
    for target, content in contents.items():
        write_bytes(target, content)
    return list(contents)
