"""Marking the shipped problem sets, with notebooks as students edit and rearrange them."""

import sys

import pytest
from homework.cohort import PROOF
from homework.support import (
    read_files,
    read_rows,
    run_command,
)

pytestmark = pytest.mark.slow


def test_correct_functions_get_full_marks_wherever_they_are_defined(cohort):
    totals = {name: row["total"] for name, row in cohort.rows.items()}
    assert len(totals) == 19
    assert totals == dict.fromkeys(totals, "13") | {"one_function": "6", "blank": "0"}


def test_cell_with_a_syntax_error_is_reported(cohort):
    assert cohort.rows["input"]["notes"] == "Q1: called input(); Q4: raised SyntaxError"


@pytest.mark.parametrize("student", ["standard", "bottom", "released_copy"])
def test_blank_written_answers_get_zero_if_all_cells_are_accounted_for(cohort, student):
    row = cohort.rows[student]
    assert [row[key] for key in ("Q2", "Q3", "Q7 (optional)", "notes")] == ["0", "0", "0", ""]


def test_reset_above_the_setup_does_not_affect_experiments(cohort):
    assert "NameError" not in cohort.rows["reset"]["notes"]


@pytest.mark.parametrize("student", ["no_metadata", "proof_at_bottom", "own_heading", "moved_cell"])
def test_proof_outside_its_answer_cell_requires_manual_marking(cohort, student):
    assert cohort.rows[student]["Q2"] == ""
    assert ("2", student) in {(row["question"], row["student"]) for row in read_rows(cohort.sheet)}
    link = cohort.read_page("answers/question_2").find("a", string=student)
    assert PROOF in link.find_parent("section").text
    notebook = cohort.read_page(f"answers/{link['href'].removesuffix('.html')}").text
    assert PROOF in notebook and "def marginals" in notebook


def test_answer_page_shows_the_code_of_tested_questions(cohort):
    link = cohort.read_page("answers/question_4").find("a", string="bottom")
    text = link.find_parent("section").text
    assert "def transition_matrix" in text and "def marginals" not in text and "passed" in text


def test_submissions_have_isolated_files_and_environments(cohort):
    notes = {cohort.rows[student]["notes"] for student in ("files_a", "files_b")}
    # This implies that no cell raised an exception.
    assert notes == {"Q2: no answer found; read the whole submission"}
    assert list(read_files(cohort.root / "home").values()) == [b"thesis"]
    page = cohort.read_page("answers/question_3").text
    assert "MPLBACKEND" in page and "GRADEBOOK_TOKEN" not in page


@pytest.mark.skipif(sys.platform != "linux", reason="uses Landlock")
def test_master_and_other_submissions_are_unreadable(cohort):
    notes = cohort.rows["redefined"]["notes"]
    assert "Q3: raised PermissionError" in notes and "Q7: raised PermissionError" in notes


def test_validate_finds_the_answers_that_marking_finds(cohort):
    status, output = run_command("validate", cohort.submissions / "no_metadata.ipynb")
    first, second, third, fourth, *_ = output.split("Question ")[1:]
    assert status == 1 and first.count(": passed") == fourth.count(": passed") == 2
    assert PROOF in second and "No answer found" in third


def test_validate_handles_answer_cell_copied_from_another_question(mark_shipped_set):
    row = mark_shipped_set("tree").rows["copied_cell"]
    assert (row["Q1"], row["Q3"], row["notes"]) == ("7", "0", "")
