"""by_hand.csv: every line is applied or reported, and no mark is lost."""

import csv
import json
import shutil

import pytest
from homework.support import (
    RELEASED,
    RELEASED_PROOFS,
    Course,
    create_master,
    fill_notebook,
    read_files,
    read_rows,
    write_file,
)

from pcteach.homework.sheets import escape_text

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("template"))
    course.save_master(create_master())
    course.write_submissions(
        {f"{name}.ipynb": course.fill_answers(a3="A proof.") for name in ("0038", "ann")}
    )
    assert course.mark_submissions()
    shutil.rmtree(course.results / "answers/mathjax")
    (course.results / "answers/mathjax").mkdir()  # avoids copying 600 files for every test
    return course


@pytest.fixture
def course(template, tmp_path):
    """A marked course, whose by_hand.csv has unmarked lines 2 (for 0038) and 3 (for ann)."""
    shutil.copytree(template.root, tmp_path, dirs_exist_ok=True)
    course = Course(tmp_path)
    course.blank = template.blank
    return course


def enter_marks(course, delimiter=",", **marks):
    """Save the file as a spreadsheet would: in another order, and without apostrophes."""
    rows = read_rows(course.sheet)[::-1]
    for row in rows:
        row["student"] = row["student"].lstrip("'")
        row["mark"], row["comment"] = marks.get(row["student"], ("", ""))
    with course.sheet.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_marks_persist_after_late_and_changed_submissions(course, delimiter):
    enter_marks(course, delimiter, ann=("3,5", "Très <b>bien</b>,\nmais"), **{"0038": ("2", "")})
    content = course.sheet.read_bytes()
    course.write_submissions(
        {
            "late.ipynb": course.fill_answers(a3="Late."),
            "0038.ipynb": course.fill_answers(a3="Better."),
        }
    )
    rows = course.mark_submissions()
    assert course.sheet.read_bytes().startswith(content)
    assert [rows["ann"][key] for key in ("Q3", "total", "to read")] == ["3.5", "10.5", "0"]
    assert "Très <b>bien</b>," in course.read_page("feedback/ann").text
    assert (rows["late"]["total"], rows["late"]["Q3"]) == ("7", "")
    assert rows["'0038"]["Q3"] == "2" and "changed since it was marked" in rows["'0038"]["notes"]

    prefix = f"'0038{delimiter}5{delimiter}".encode()
    course.sheet.write_bytes(course.sheet.read_bytes().replace(prefix, prefix + b"4"))
    content, rows = course.sheet.read_bytes(), course.mark_submissions()
    assert (rows["'0038"]["Q3"], rows["'0038"]["notes"]) == ("4", "")
    assert course.sheet.read_bytes() == content


def test_appended_line_overrides_an_earlier_mark(mismatch):
    mismatch.write_submissions({"ann.ipynb": mismatch.fill_answers(proof="A proof.")})
    mismatch.mark_submissions()
    enter_marks(mismatch, ann=("2", ""))
    mismatch.append_line("2,ann,,7,regraded,\n1,ann,,1\n1.0,ann,,1.5")
    row = mismatch.mark_submissions()["ann"]
    assert (row["Q1"], row["Q2"], row["to read"]) == ("1.5", "7", "0")
    assert "line 2: superseded" in mismatch.output and "line 4: superseded" in mismatch.output
    assert "regraded" in mismatch.read_page("feedback/ann").text
    mismatch.write_submissions({"ann.ipynb": mismatch.fill_answers(proof="Another proof.")})
    row = mismatch.mark_submissions()["ann"]
    assert row["Q2"] == "7" and "Q2: changed since" in row["notes"] and "Q1: line 5" in row["notes"]


def test_lines_without_effect_are_reported(mismatch):
    messages = {
        "1,ann,2": "line 2: no mark applied: 'mark' is empty, 'out of' is '2'",
        "1,ann": "line 3: no mark applied",
        "1,anne,,2,,": "line 4: not applied: anne has no submission",
        "1,anne,,,a comment,": "line 5: not applied",
    }
    mismatch.write_submissions({"ann.ipynb": mismatch.fill_answers()})
    mismatch.mark_submissions()
    mismatch.append_line("\n".join(messages))
    assert mismatch.mark_submissions()["ann"]["Q1"] == "6"
    assert [message for message in messages.values() if message not in mismatch.output] == []


@pytest.mark.parametrize(
    "line, message",
    [
        (b"3,ann,5,6,,", "line 4: mark must be a number from 0 to 5, got '6'"),
        (b"3,ann,5,nan,,", "got 'nan'"),
        (b"3,ann,5,3,5,,v123abc", "line 4: the columns are shifted"),
        (b"9,ann,5,1,,", "line 4: question must be one of 1, 2, 3, got '9'"),
        (b'3,ann,5,1,"open,\n', "unexpected end"),
        (b"3,ann,5,1,tr\xe8s bien,", "CSV UTF-8"),
    ],
)
def test_invalid_line_is_an_error_and_changes_no_file(course, line, message):
    course.sheet.write_bytes(course.sheet.read_bytes() + line)
    files = read_files(course.results)
    assert course.mark_submissions() is None and message in course.output
    assert read_files(course.results) == files


def test_title_rows_are_skipped(course):
    enter_marks(course, ann=("2", ""))
    course.sheet.write_text("Counting\n\n" + course.sheet.read_text("utf-8-sig") + "1,ann,2")
    assert (
        course.mark_submissions()["ann"]["Q3"] == "2" and "line 6: no mark applied" in course.output
    )


def test_removing_a_submission_deletes_its_pages_and_preserves_its_mark(course):
    enter_marks(course, ann=("2", ""))
    (course.submissions / "ann.ipynb").unlink()
    assert "ann" not in course.mark_submissions() and "line 2: not applied" in course.output
    assert not list(course.results.glob("*/*ann.html")) and "ann,5,2" in course.sheet.read_text()


def test_edited_marks_csv_is_renamed(course):
    path = course.results / "marks.csv"
    path.write_bytes(edited := path.read_bytes().replace(b"3,4,,", b"3,4,5,"))
    assert course.mark_submissions()["ann"]["Q3"] == "" and "marks_edited_1.csv" in course.output
    assert path.with_stem("marks_edited_1").read_bytes() == edited
    assert path.read_bytes().startswith(b"\xef\xbb\xbfstudent,")


def test_released_master_copies_and_sheet_keep_every_mark(tmp_path):
    write_file(master := tmp_path / "mismatch.ipynb", (RELEASED / "master.json").read_bytes())
    course = Course(tmp_path, master)
    blank = json.loads((RELEASED / "students_copy.json").read_bytes())
    for name, proof in RELEASED_PROOFS.items():
        course.write_submissions({name: fill_notebook(blank, {"mismatch-2-answer": proof})})
    write_file(course.sheet, content := (RELEASED / "by_hand.csv").read_bytes())

    def get_marks(rows):
        return {row["file"]: list(row.values())[1:-2] for row in rows}

    assert get_marks(course.mark_submissions().values()) == get_marks(
        read_rows(RELEASED / "marks.csv")
    )
    assert course.sheet.read_bytes() == content


def test_released_sheet_numbers_questions_by_position(course):
    master = create_master()
    master.cells[2].source, master.cells[9].source = "## Question 3", "## Question 7"
    course.save_master(master)
    version = read_rows(course.sheet)[1]["version"][:7]
    course.sheet.write_text(f"question,student,out of,mark,comment,version\n3,ann,5,2,,{version}")
    row = course.mark_submissions()["ann"]
    assert (row["Q3"], row["Q7"]) == ("3", "2") and "1 is Q3, 2 is Q2, 3 is Q7" in course.output


@pytest.mark.parametrize("name", ["=A1", "+1", "-1", "@x", "007", "1e5", " =1", "TRUE", "Mar-01"])
def test_convertible_name_is_escaped(name):
    assert escape_text(name) == f"'{name}"


def test_other_names_are_escaped_only_after_a_delimiter():
    names = "Étudiant 2", "marker 3x", "a;=1", "a\t=1"
    assert list(map(escape_text, names)) == ["Étudiant 2", "marker 3x", "a;'=1", "a =1"]
