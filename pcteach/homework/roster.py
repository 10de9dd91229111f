"""Filling in the gradebook CSV file of Moodle or Canvas."""

import re
import unicodedata
from pathlib import Path

from pcteach.homework.answers import Submission
from pcteach.homework.problem_set import ProblemSet
from pcteach.homework.sheets import format_rows, parse_number, read_table
from pcteach.homework.submissions import parse_export_path

# Moodle's grading worksheet, Moodle's gradebook export, and Canvas's two gradebook layouts.
HEADERS = ["identifier", "grade"], ["first name"], ["student", "id"], ["lastname", "id"]
NAMES = "full name", "first name", "last name", "surname", "student", "firstname", "lastname"
LOGINS = "email address", "username", "id number", "sis user id", "sis login id"
GRADE_COLUMN = re.compile(r"grade|assignment: .*(?<!\(percentage\))(?<!\(letter\))|.* \(\d+\)")


def _normalise_name(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _get_platform_id(row: dict[str, str]) -> str:
    return "".join(re.findall(r"\d+", row.get("identifier") or row.get("id", ""))[:1])


def _is_match(row: dict[str, str], submission: Submission) -> bool:
    """Compare platform ids if both have one, and otherwise names in either order or logins."""
    name, _, platform_id = parse_export_path(submission.file)[0].rpartition("_")
    name = _normalise_name(name or submission.student.removesuffix(".zip").rpartition("/")[2])
    words = [_normalise_name(word) for key in NAMES for word in row.get(key, "").split()]
    if platform_id and (row_id := _get_platform_id(row)):
        # Compare the names too, because platform_id may be a group's id.
        is_same_name = not words or any(word in name for word in words)
        return row_id == platform_id and is_same_name
    logins = [_normalise_name(row.get(key, "").partition("@")[0]) for key in LOGINS]
    rotations = ["".join(words[index:] + words[:index]) for index in range(len(words))]
    return bool(name) and name in logins + rotations


class Roster:
    def __init__(self, path: Path, column: str, problem_set: ProblemSet) -> None:
        self.path, (self.delimiter, names, rows) = path, read_table(path, *HEADERS)
        self.rows = {number: row + [""] * (len(names) - len(row)) for number, row in rows.items()}
        columns = [name for name in names if GRADE_COLUMN.fullmatch(name)]
        matches = [name for name in columns if (column or problem_set.name).lower() in name]
        if len(matches := matches or ([] if column else columns)) != 1:
            raise ValueError(f"--roster-column must select one of {columns}, got {column!r}")
        self.title, self.index, self.decimal_point = matches[0], names.index(matches[0]), "."
        self.students: dict[int, dict[str, str]] = {}  # maps each line number to its roster row
        for number, values in list(self.rows.items())[1:]:
            row = dict(zip(names, map(str.strip, values), strict=False))
            is_maximum_row = "points possible" in map(str.lower, row.values())
            maximum = row[self.title] if is_maximum_row else row.get("maximum grade", "")
            if maximum and parse_number(maximum) != problem_set.points:
                requirement = f"the assignment's maximum must be {problem_set.points:g} points"
                raise ValueError(f"{path}, line {number}: {requirement}, got {maximum}")
            self.decimal_point = "," if "," in maximum else self.decimal_point
            if _get_platform_id(row) or any(map(row.get, LOGINS)):
                self.students[number] = row

    def match_lines(self, submissions: list[Submission]) -> dict[int, str]:
        """Return the submitting student of each line number. Refuse ambiguous matches."""
        matches: dict[int, str] = {}
        for submission in submissions:
            lines = [number for number, row in self.students.items() if _is_match(row, submission)]
            names = [submission.student, *(matches[line] for line in lines if line in matches)]
            if len(lines) > 1 or len(names) > 1:
                raise ValueError(
                    f"{self.path}: submissions must match roster lines one-to-one, "
                    f"got an ambiguous match of {names} to the lines {lines}"
                )
            matches |= dict.fromkeys(lines, submission.student)
        return matches

    def fill_marks(self, matches: dict[int, str], totals: dict) -> tuple[str, list[str]]:
        """Return CSV text and a report. `totals` has None for a student with unmarked answers."""
        unmatched = sorted(totals.keys() - matches.values())
        report = [f"{self.path} has no row for {student}" for student in unmatched]
        for number, row in self.students.items():
            total, grade = totals.get(matches.get(number), 0), row[self.title].strip("-")
            reason = f"{matches[number]} has unmarked answers" if total is None else ""
            if grade in ("EX", "N/A") or (number not in matches and grade):
                reason = f"it already has the grade {grade}"
            elif number not in matches and unmatched:
                reason = "one of the submissions without a row could be this student's"
            if reason:
                report.append(f"{self.path}, line {number} is unchanged: {reason}")
            else:
                self.rows[number][self.index] = f"{total:g}".replace(".", self.decimal_point)
                if grade and parse_number(grade) != total:
                    report.append(f"{self.path}, line {number}: {total:g} replaces {grade}")
        return format_rows(list(self.rows.values()), self.delimiter, escape=str), report
