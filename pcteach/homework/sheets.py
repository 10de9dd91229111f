"""The CSV files. by_hand.csv is only appended to, so that no mark in it can be lost."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pcteach.homework.problem_set import Question
from pcteach.homework.submissions import parse_export_path

COLUMNS = ["question", "student", "out of", "mark", "comment", "version"]
MAX_TITLE_LINES, MAX_HEADER_LENGTH = 20, 10**5
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# Text that a spreadsheet would convert to a formula, number, date or Boolean.
CONVERTIBLE = re.compile(rf"[\W\d]|(true|false)$|({MONTHS})[a-z]*[-\s\d/.,]*\d$", re.IGNORECASE)


def escape_text(text: str) -> str:
    """Prevent the conversion of `text`, also if the spreadsheet splits lines at semicolons."""
    text = re.sub(r"(?<=;)(?=[\s\"]*[-=+@])", "'", re.sub(r"[\x00-\x1f]", " ", text))
    return f"'{text}" if CONVERTIBLE.match(text) else text


def parse_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d*[.,]?\d+(E[-+]\d+)?", text) else None


def format_rows(rows: list[list], delimiter: str = ",", escape: Callable = escape_text) -> str:
    texts = ([escape(v) if isinstance(v, str) else f"{v:g}" for v in row] for row in rows)
    csv.writer(buffer := io.StringIO(), delimiter=delimiter).writerows(texts)
    return buffer.getvalue()


def read_table(path: Path, *headers: list[str]) -> tuple[str, list[str], dict[int, list[str]]]:
    """Return the delimiter, lower-case header, and rows by line number from the header on."""
    try:
        lines = io.StringIO(path.read_text("utf-8-sig")).readlines()
    except UnicodeDecodeError:
        raise ValueError(f"{path} must be encoded in UTF-8; save it as 'CSV UTF-8'") from None
    for (index, line), delimiter in itertools.product(enumerate(lines[:MAX_TITLE_LINES]), ",;\t"):
        fields = next(csv.reader([line[:MAX_HEADER_LENGTH]], delimiter=delimiter))
        names = [name.strip('" \n').lower() for name in fields]
        if any(all(names.count(name) == 1 for name in header) for header in headers):
            reader = csv.reader(lines[index:], delimiter=delimiter, strict=True)
            try:
                return delimiter, names, dict((index + reader.line_num, row) for row in reader)
            except csv.Error as error:
                raise ValueError(f"{path}, line {index + reader.line_num}: {error}") from None
    expected = " or ".join(map(str, headers))
    raise ValueError(f"{path} must have a header with the columns {expected}, got {lines[:1]}")


class Entry(NamedTuple):
    line_number: int = 0
    mark: float | None = None
    comment: str = ""
    version: str = ""  # a prefix of the hash of the answer that the mark refers to
    is_total: bool = False  # whether `mark` replaces the points from tests as well


class MarkSheet:
    """by_hand.csv: a line for each written answer, and the lines that the lecturer appends."""

    def __init__(self, path: Path, questions: list[Question]) -> None:
        self.path, self.questions = path, questions
        self.is_new = not (path.exists() and path.stat().st_size)
        self.entries: dict[tuple[Question, str], list[Entry]] = {}
        self.new_rows, self.report = list[list]([COLUMNS] * self.is_new), dict[int, str]()
        table = (",", COLUMNS, {}) if self.is_new else read_table(path, COLUMNS)
        self.delimiter, self.columns, rows = table
        self.labels = {question: question.number for question in questions[1:]}
        positions = {question: str(index) for index, question in enumerate(self.labels, 1)}
        # Version 0.2.0 wrote hashes of 6 digits, and numbered the questions by position.
        if positions != self.labels and re.search("'v[0-9a-f]{6}'", str(rows)):
            pairs = ", ".join(f"{label} is Q{q.number}" for q, label in positions.items())
            self.labels, self.report[1] = positions, f"questions are numbered by position: {pairs}"
        for line_number, row in list(rows.items())[1:]:
            try:
                if any(values := [value.strip() for value in row]):
                    self._parse_row(line_number, values)
            except ValueError as error:
                raise ValueError(f"{path}, line {line_number}: {error}") from None

    def _parse_row(self, line_number: int, values: list[str]) -> None:
        row = dict(itertools.zip_longest(self.columns, values, fillvalue=""))
        label, student, out_of, text, comment, version = map(row.__getitem__, COLUMNS)
        if any(values[len(self.columns) :]) or not re.fullmatch("(v[0-9a-f]{6,8})?", version):
            raise ValueError(
                f"the columns are shifted: expected values for {list(self.columns)}, "
                f"got {values}; quote values that contain commas"
            )
        questions = {number: question for question, number in self.labels.items()}
        if not (
            question := questions.get(label) or questions.get(re.sub(r"^['Qq]|\.0$", "", label))
        ):
            raise ValueError(f"question must be one of {', '.join(questions)}, got {label!r}")
        written = question.written_points
        is_total = not (written and (version or parse_number(out_of) == written))
        maximum, mark = question.points if is_total else written, parse_number(text)
        if text and (mark is None or mark > maximum):
            raise ValueError(f"mark must be a number from 0 to {maximum:g}, got {text!r}")
        if not text and (parse_number(out_of) != maximum if version else out_of or not comment):
            self.report[line_number] = f"no mark applied: 'mark' is empty, 'out of' is {out_of!r}"
        student = unicodedata.normalize("NFC", student.removeprefix("'"))
        student = escape_text(parse_export_path(student)[0] or student)
        entries = self.entries.setdefault((question, student), [])
        # An empty version defaults to the version of the preceding entry.
        version = version or (entries[-1].version if entries else "")
        entries.append(Entry(line_number, mark, comment, version, is_total))

    def pop_entry(self, question: Question, student: str, version: str, is_written: bool) -> Entry:
        """Return the last mark for `version`, or else for any version. Add a line if needed."""
        entries = self.entries.pop((question, escape_text(student)), [])
        current = [entry for entry in entries if version.startswith(entry.version)]
        selected = next((e for e in (entries + current)[::-1] if e.mark is not None), Entry())
        applied = [entry for entry in entries if entry in current or entry == selected]
        for entry in entries:
            if entry.mark not in (None, selected.mark) or (entry.comment and entry not in applied):
                self.report[entry.line_number] = "superseded by a later line or a new answer"
        has_line = any(entry.version or entry.mark is not None for entry in current)
        if not has_line and (is_written or selected.line_number):
            label = int(text) if (text := self.labels[question]).isdecimal() else text
            values = label, student, question.written_points or question.points, "", "", version
            row = dict(zip(COLUMNS, values, strict=True))
            self.new_rows.append([row.get(name, "") for name in self.columns])
        return selected._replace(comment="\n".join({e.comment: 0 for e in applied if e.comment}))

    def save_rows(self) -> list[str]:
        """Append the new lines. Return a message for each line that was not applied."""
        if self.new_rows:
            separator = "" if self.is_new or self.path.read_bytes().endswith(b"\n") else "\r\n"
            with self.path.open("a", encoding="utf-8-sig", newline="") as file:
                file.write(separator + format_rows(self.new_rows, self.delimiter))
        for (_, student), entries in self.entries.items():
            numbers = [e.line_number for e in entries if e.mark is not None or e.comment]
            self.report |= dict.fromkeys(numbers, f"not applied: {student} has no submission")
        return [f"{self.path}, line {n}: {text}" for n, text in sorted(self.report.items())]
