"""Grouping submitted files by student: a plain directory, or a Moodle or Canvas export."""

import re
import tempfile
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from pcteach.homework.answers import Submission, find_answers
from pcteach.homework.notebooks import read_notebook
from pcteach.homework.problem_set import ProblemSet

IGNORED_NAME = re.compile(r"(?i)\._|\.(?!.*\.ipynb$)|(__macosx|__pycache__|thumbs.db|desktop.ini)$")
# The uncompressed size limits for DIR itself and for each nested archive.
MAX_ARCHIVE_BYTES = 10**10, 5 * 10**8
MOODLE = re.compile(r"(?:^|/)([^/]*)(_\d+)_assignsubmission_()")
CANVAS = re.compile(r"(?:^|/)(\w+?)(?:_LATE)?(_[1-9]\d*)_(?:([1-9]\d*)_|(?:text|link)\.html$)")


def parse_export_path(path: str) -> tuple[str, int]:
    """Return the student as NAME_ID and Canvas's upload id, or ("", 0) outside an export."""
    match = MOODLE.search(path) or CANVAS.search(path)
    return (match[1] + match[2], int(match[3] or 0)) if match else ("", 0)


def _list_files(path: Path, name: str, workspace: Path, excluded: Path) -> Iterator[tuple]:
    """Yield the relative name and the path of every file, symbolic link and empty directory."""
    if path.suffix.lower() == ".zip" and ".zip/" not in name.lower() and not path.is_symlink():
        # An unreadable archive is later reported as an invalid notebook.
        with suppress(Exception), zipfile.ZipFile(path) as archive:
            if sum(m.file_size + 4096 for m in archive.infolist()) <= MAX_ARCHIVE_BYTES[bool(name)]:
                archive.extractall(directory := tempfile.mkdtemp(dir=workspace))
                path = Path(directory)
    children = sorted(path.iterdir()) if path.is_dir() and not path.is_symlink() else []
    if name and not children:  # macOS decomposes accented letters
        yield unicodedata.normalize("NFC", name[1:].encode(errors="replace").decode()), path
    for child in children:
        if not IGNORED_NAME.match(child.name) and child != excluded:
            yield from _list_files(child, f"{name}/{child.name}", workspace, excluded)


def _group_files(files: dict[str, Path], problem_set_name: str) -> dict[str, dict[str, Path]]:
    """Outside an export, a student's name is the notebook's path without the set's file name."""
    notebooks = [PurePosixPath(name) for name in files if ".ipynb" in name.lower()]
    counts = Counter(parent for notebook in notebooks for parent in notebook.parents[:-1])
    owners = {parent: n for n in notebooks for parent in n.parents if counts[parent] == 1}
    # Group NAME.pdf with NAME.ipynb.
    owners |= {notebook.with_suffix(""): notebook for notebook in notebooks}
    groups: dict[str, dict[str, Path]] = {}
    for name, path in files.items():
        owner = PurePosixPath(name)
        prefixes = owner.with_suffix(""), *owner.parents
        owner = next((owners[prefix] for prefix in prefixes if prefix in owners), owner)
        owner = next((p for p in owner.parents if p.suffix == ".zip" and counts[p] == 1), owner)
        owner = owner.with_suffix("") if owner.suffix.lower() == ".ipynb" else owner
        owner = owner.parent if owner.name == problem_set_name and owner.parent.name else owner
        groups.setdefault(parse_export_path(name)[0] or str(owner).strip(), {})[name] = path
    return groups


def _read_file(name: str, path: Path, problem_set: ProblemSet) -> tuple[tuple, Submission]:
    """Also return the file's priority among one student's notebooks."""
    try:
        if path.is_symlink() or not path.is_file():  # a link could point to the master
            raise ValueError("expected a regular file, got a symbolic link or a directory")
        submission = find_answers(*read_notebook(path), problem_set.questions)
    except (ValueError, OSError) as error:
        submission = Submission(notes=[str(error)])
    count = sum(bool(cells and question.number) for question, cells in submission.answers.items())
    # Parse the copy number in a file name such as "tree (2).ipynb".
    numbers = list(map(int, re.findall(r"\d+", name)))
    priority = count > 0, parse_export_path(name)[1], count, numbers, path.lstat().st_mtime, name
    return priority, replace(submission, file=name)


def read_submissions(
    source: Path, problem_set: ProblemSet, workspace: Path, excluded: Path
) -> Iterator[Submission]:
    """Read a directory or a zip archive except `excluded`, extracting archives into `workspace`."""
    if not (all_files := dict(_list_files(source.resolve(), "", workspace, excluded.resolve()))):
        raise ValueError(f"DIR must be a directory or zip archive with submissions, got {source}")
    groups = _group_files(all_files, problem_set.name)
    for student, files in sorted(groups.items(), key=lambda group: group[0].casefold()):
        names = [name for name in files if ".ipynb" in name.lower()] or files
        result = max(_read_file(name, files[name], problem_set) for name in names)[1]
        for name, path in files.items():
            is_regular = path.is_file() and not path.is_symlink() and path.stat().st_size
            if is_regular and (name != result.file or not result.cells):
                result.other_files[name] = path
        if others := [Path(name).name for name in files if name != result.file][:5]:
            result.notes += [f"marked {Path(result.file).name}; also received {', '.join(others)}"]
        yield replace(result, student=student)
