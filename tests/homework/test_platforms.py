"""Moodle and Canvas: their exports of submissions, and their gradebooks."""

import csv
import io
import shutil

import pytest
from homework.support import read_rows

pytestmark = pytest.mark.slow
MOODLE_WORKSHEET = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 7","Zoë One",one@example.org,"Submitted for grading",,26.00,Yes,"Monday, 4 May",-,
"Participant 8","Zoë One",two@example.org,"Submitted for grading",,26.00,Yes,"Monday, 4 May",-,
"Participant 9","Sam Absent",three@example.org,"No submission",,26.00,Yes,-,-,
"""
MOODLE_GRADEBOOK = """"First name","Last name","ID number",Institution,Department,"Email address",\
"Assignment: Essay (Real)","Assignment: Mismatch (Real)","Assignment: Mismatch (Percentage)",\
"Course total (Real)","Last downloaded from this course"
Zoë,One,0038,,,one@example.org,5.00,-,-,5.00,1798000000
Kim,Two,,,,two@example.org,-,-,-,-,1798000000
Sam,Absent,,,,three@example.org,-,-,-,-,1798000000
"""
CANVAS_GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Essay (51),Week 3 (52),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,26.00,(read only)
"One, Zoë",107,0038,one,A,5.00,,50.00
"Two, Kim",108,,two,A,,,
"Absent, Sam",109,,three,A,,,
"Excused, Lee",110,,four,A,,EX,
"""


@pytest.fixture
def course(mismatch):
    return mismatch


def fill_roster(course, text, *options, delimiter=","):
    """Return the changed values by line number, or None if the command fails."""
    (path := course.root / "gradebook.csv").write_text(text, "utf-8")
    if course.mark_submissions("--roster", path, *options) is None:
        return None
    assert path.read_text("utf-8") == text
    before, after = (
        list(csv.reader(io.StringIO(each.read_text("utf-8-sig")), delimiter=delimiter))
        for each in (path, course.results / "roster.csv")
    )
    return {
        number: (before[0][index], value)
        for number, rows in enumerate(zip(before, after, strict=True), 1)
        for index, (old, value) in enumerate(zip(*rows, strict=True))
        if old != value
    }


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("separator", ["/", "_/", "_"], ids=["directories", "older", "flat"])
def test_moodle_export_gives_one_row_per_student(course, separator, is_zipped):
    first, second = (f"Zoë One_{number}_assignsubmission_file{separator}" for number in (7, 8))
    course.write_submissions(
        {
            f"{first}mismatch.ipynb": course.fill_answers(matrix=None),
            f"{first}mismatch (1).ipynb": course.fill_answers(),
            f"{first}proof.pdf": b"%PDF",
            "Zoë One_7_assignsubmission_onlinetext/onlinetext.html": b"<p>Hello</p>",
            f"{second}my answers.ipynb": course.fill_answers(matrix=None),
        }
    )
    if is_zipped:
        course.submissions = shutil.make_archive(course.root / "export", "zip", course.submissions)
    rows = course.mark_submissions()
    assert {name: row["total"] for name, row in rows.items()} == {
        "Zoë One_7": "13",
        "Zoë One_8": "6",
    }
    assert "proof.pdf" in rows["Zoë One_7"]["notes"] and rows["Zoë One_7"]["Q2"] == ""


def test_canvas_resubmission_keeps_the_mark_of_an_unchanged_answer(course):
    course.write_submissions(
        {"onezoë_107_900_mismatch.ipynb": course.fill_answers(matrix=None, proof="A proof.")}
    )
    course.write_submissions(
        {"twokim_108_950_mismatch.ipynb": course.fill_answers(), "twokim_108_951_a.jpg": b"x"}
    )
    assert list(course.mark_submissions()) == ["onezoë_107", "twokim_108"]
    course.sheet.write_bytes(course.sheet.read_bytes().replace(b",7,,", b",7,4,"))
    course.write_submissions(
        {"onezoë_LATE_107_1000_mismatch-1.ipynb": course.fill_answers(proof="A proof.")}
    )
    course.write_submissions({"twokim_108_951_a.jpg": b"another photograph"})
    rows = course.mark_submissions()
    assert [rows["onezoë_107"][key] for key in ("total", "Q2")] == ["17", "4"]
    assert "Q2" not in rows["onezoë_107"]["notes"]
    students = [row["student"] for row in read_rows(course.sheet) if row["question"] == "2"]
    assert "LATE" in rows["onezoë_107"]["file"]
    assert students == ["onezoë_107", "twokim_108", "twokim_108"]
    assert "Q2: changed since it was marked" in rows["twokim_108"]["notes"]


def test_zip_archive_inside_an_export_is_read(course):
    course.write_submissions({"mismatch.ipynb": course.fill_answers()})
    shutil.make_archive(course.root / "export/one_107_900_work", "zip", course.submissions)
    (course.root / "export/two_108_901_work.zip").write_bytes(b"PK truncated")
    course.submissions = shutil.make_archive(course.root / "all", "zip", course.root / "export")
    rows = course.mark_submissions()
    assert rows["one_107"]["total"] == "13" and "not a valid" in rows["two_108"]["notes"]


def test_moodle_worksheet_is_matched_by_id(course):
    for number, content in (7, course.fill_answers()), (8, course.fill_answers(matrix=None)):
        course.write_submissions(
            {f"Zoë One_{number}_assignsubmission_file/mismatch.ipynb": content}
        )
    expected = {2: ("Grade", "13"), 3: ("Grade", "6"), 4: ("Grade", "0")}
    assert fill_roster(course, MOODLE_WORKSHEET) == expected
    assert fill_roster(course, MOODLE_WORKSHEET.replace("26.00", "100.00")) is None
    assert "maximum must be 26 points, got 100.00" in course.output


@pytest.mark.parametrize(
    "name", ["Zoë One_7_assignsubmission_file/a", "one_zoe", "0038", "week 3/zoe.one", "one"]
)
def test_moodle_gradebook_is_matched_by_name_or_login(course, name):
    course.write_submissions({f"{name}.ipynb": course.fill_answers()})
    title = "Assignment: Mismatch (Real)"
    assert fill_roster(course, MOODLE_GRADEBOOK) == {
        2: (title, "13"),
        3: (title, "0"),
        4: (title, "0"),
    }


def test_ambiguous_names_are_refused(course):
    course.write_submissions({"Zoë One_7_assignsubmission_file/a.ipynb": course.fill_answers()})
    assert fill_roster(course, MOODLE_GRADEBOOK.replace("Kim,Two", "Zoe,One")) is None
    assert "ambiguous match of ['Zoë One_7'] to the lines [2, 3]" in course.output
    course.write_submissions({"Zoë One_8_assignsubmission_file/a.ipynb": course.fill_answers()})
    assert fill_roster(course, MOODLE_GRADEBOOK) is None and "ambiguous" in course.output
    assert not (course.results / "roster.csv").exists()


def test_canvas_gradebook_omits_unmarked_and_excused_students(course):
    course.write_submissions({"onezoë_LATE_107_900_mismatch.ipynb": course.fill_answers()})
    course.write_submissions(
        {"twokim_108_901_mismatch.ipynb": course.fill_answers(proof="A proof.")}
    )
    assert fill_roster(course, CANVAS_GRADEBOOK) is None and "--roster-column" in course.output
    title, options = "Week 3 (52)", ("--roster-column", "week 3")
    assert fill_roster(course, CANVAS_GRADEBOOK, *options) == {4: (title, "13"), 6: (title, "0")}
    assert "line 5 is unchanged: twokim_108 has unmarked" in course.output
    assert "line 7 is unchanged: it already has the grade EX" in course.output
    course.append_line("2,twokim_108,,2.5,,")
    european = CANVAS_GRADEBOOK.replace(",", ";").replace(".", ",")
    assert fill_roster(course, european, *options, delimiter=";")[5] == (title, "15,5")


def test_gradebook_saved_by_a_spreadsheet_is_parsed(course):
    course.write_submissions({"onezoë_107_900_mismatch.ipynb": course.fill_answers()})
    text = CANVAS_GRADEBOOK.replace(",107,", ",107.0,").replace("5.00,,", "5.00,2,")
    changes = fill_roster(
        course, text.replace(",EX", ", EX") + "Total,,,,,,,", "--roster-column", "3"
    )
    assert {number: value for number, (_, value) in changes.items()} == {4: "13", 5: "0", 6: "0"}
    assert "line 4: 13 replaces 2" in course.output


def test_unmatched_submission_prevents_zeros(course):
    course.write_submissions({"Group A_9_assignsubmission_file/a.ipynb": course.fill_answers()})
    assert fill_roster(course, MOODLE_WORKSHEET) == {}
    assert "has no row for Group A_9" in course.output
