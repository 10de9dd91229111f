"""`pcteach mark`: from submissions to marks, spreadsheets and pages."""

import hashlib
import itertools
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from pcteach.homework.answers import Submission
from pcteach.homework.confinement import ADVICE, get_readable_paths
from pcteach.homework.masters import read_master
from pcteach.homework.notebooks import Cell, get_code
from pcteach.homework.pages import hash_file, write_pages
from pcteach.homework.problem_set import Question
from pcteach.homework.roster import Roster
from pcteach.homework.running import Run, compute_test_points, run_jobs, write_bytes
from pcteach.homework.session import RunOptions
from pcteach.homework.sheets import MarkSheet, format_rows
from pcteach.homework.submissions import read_submissions


class Answer(NamedTuple):
    cells: list[Cell]
    verdicts: list[str]  # the failure message of each test, or "" if the test passed
    mark: float
    comment: str
    is_unmarked: bool  # the lecturer has yet to mark the written part
    is_outdated: bool  # the lecturer marked an earlier version


def _get_verdict(test: Cell, run: Run) -> str:
    """Quote only messages from the test's source, since others could reveal hidden inputs."""
    failure, message, *_ = run[test.source]
    detail = f": {message}" if message and f'"{message}"' in test.source else ""
    return f"wrong answer{detail}" if failure == "raised AssertionError" else failure


class Result:
    """One student's marks. Only required questions count in `total` and `unread_count`."""

    def __init__(self, submission: Submission, run: Run, sheet: MarkSheet) -> None:
        self.submission, self.run, self.notes = submission, run, list(submission.notes)
        self.answers = {q: self._mark_answer(q, sheet) for q in sheet.questions}
        required = [answer for question, answer in self.answers.items() if not question.is_optional]
        self.total = sum(answer.mark for answer in required)
        self.unread_count = sum(answer.is_unmarked or answer.is_outdated for answer in required)
        self.summary = "; ".join(dict.fromkeys(self.notes))

    def _mark_answer(self, question: Question, sheet: MarkSheet) -> Answer:
        cells, files = self.submission.answers.get(question, []), self.submission.other_files
        # The version is a hash of everything that could be part of the written answer.
        written = cells or self.submission.unaccounted
        content: list = [(cell.source, cell.attachments) for cell in written]
        content += [c.saved_images for c in written if re.search(r"Image\b|SVG\(|imread", c.source)]
        content += sorted({hash_file(files[n]) for n in files if not (cells and ".ipynb" in n)})
        version = f"v{hashlib.sha256(ascii(content).encode()).hexdigest()[:8]}"
        is_written = bool(question.written_points and content)
        entry = sheet.pop_entry(question, self.submission.student, version, is_written)
        test_points = compute_test_points(question, self.run)
        mark = (entry.mark or 0) + (0 if entry.is_total else test_points)
        is_unmarked, is_outdated = is_written and entry.mark is None, entry.version not in version
        verdicts = [_get_verdict(test, self.run) for test in question.tests]
        notes = [self.run[source].failure for source in get_code(cells)]
        notes += [verdict for verdict in verdicts if cells and not verdict.startswith("wrong")]
        notes += ["changed since it was marked"] * is_outdated
        # Without entry.version, a later change of the answer is undetectable.
        if entry.line_number and not entry.version:
            notes.append(f"line {entry.line_number} of by_hand.csv overrides {test_points:g}")
        if is_unmarked and not (cells or question.is_optional):
            notes.append("no answer found; read the whole submission")
        label = f"Q{question.number}" if question.number else "preamble"
        self.notes += [f"{label}: {note}" for note in notes if note]
        return Answer(cells, verdicts, mark, entry.comment, is_unmarked, is_outdated)


def _write_csv(path: Path, text: str) -> list[str]:
    """Write `path`. If it was edited since the last call, rename it first and report that."""
    content, previous = text.encode("utf-8-sig", "replace"), path.parent / "cache" / path.stem
    report, unedited = [], (content, previous.exists() and previous.read_bytes())
    if path.exists() and path.read_bytes() not in unedited:
        names = (path.with_stem(f"{path.stem}_edited_{count}") for count in itertools.count(1))
        backup = path.rename(next(name for name in names if not name.exists()))
        report.append(f"{path.name} was edited, and is now {backup}. Enter marks in by_hand.csv")
    write_bytes(path, content)
    write_bytes(previous, content)
    return [*report, f"Wrote {path}"]


def _format_marks(questions: list[Question], results: list[Result]) -> str:
    labels = [f"Q{q.number}" + " (optional)" * q.is_optional for q in questions[1:]]
    rows: list[list] = [["student", "total", "to read", *labels, "notes", "file"]]
    for result in results:
        marks = ["" if answer.is_unmarked else answer.mark for answer in result.answers.values()]
        student, file = result.submission.student, result.submission.file
        rows.append([student, result.total, result.unread_count, *marks[1:], result.summary, file])
    return format_rows(rows)


def mark_submissions(
    master: Path, source: Path, out: Path, options: RunOptions, gradebook: Path | None, column: str
) -> list[str]:
    """Mark `source` into the subdirectory of `out` with the master's name. Return a report."""
    problem_set, out = read_master(master), out / master.stem
    if source.resolve().is_relative_to(out.resolve()):
        raise ValueError(f"the output directory {out} must not contain {source}; change --out")
    for readable in [] if options.sandbox or options.no_sandbox else get_readable_paths():
        if exposed := [p for p in (master, source, out) if p.resolve().is_relative_to(readable)]:
            raise ValueError(
                f"the master, the submissions and --out must be outside {readable}, which "
                f"students' code can read, got {exposed[0]}. {ADVICE}"
            )
    roster = Roster(gradebook, column, problem_set) if gradebook else None
    # Validate by_hand.csv before running any submission.
    MarkSheet(out / "by_hand.csv", problem_set.questions)
    with tempfile.TemporaryDirectory(prefix="pcteach-") as workspace:
        submissions = list(read_submissions(source, problem_set, Path(workspace), out))
        matches = roster.match_lines(submissions) if roster else {}
        jobs = [submission.sections for submission in submissions]
        model_run, *runs = run_jobs(problem_set, jobs, options, out / "cache")
        sheet = MarkSheet(out / "by_hand.csv", problem_set.questions)
        results = [Result(*pair, sheet) for pair in zip(submissions, runs, strict=True)]
        report = [f"{each.submission.student}: {each.summary}" for each in results if each.summary]
        report += sheet.save_rows()
        write_pages(out, problem_set, model_run, results)
    if roster:
        totals = {r.submission.student: None if r.unread_count else r.total for r in results}
        text, messages = roster.fill_marks(matches, totals)
        report += [*messages, f"Filled in {roster.title!r}", *_write_csv(out / "roster.csv", text)]
    report += _write_csv(out / "marks.csv", _format_marks(problem_set.questions, results))
    if count := sum(result.unread_count for result in results):
        report.append(f"Answers to read in {out / 'answers'}: {count}. Mark them in {sheet.path}")
    return report
