"""What a lecturer's own master may contain, and what `pcteach assign` writes."""

import json
import shutil

import nbformat
import pytest
from homework.support import (
    CODE,
    CORRECT,
    MASTERS,
    TEXT,
    Course,
    append_cells,
    create_cell,
    create_master,
    fill_notebook,
    find_index,
    read_rows,
    run_command,
    write_file,
)
from nbformat import v4

pytestmark = pytest.mark.slow


def load_short_master():
    """Return questions 1, 2 and 4 of the shipped mismatch set, and their cells by nbgrader id."""
    master = nbformat.read(MASTERS / "mismatch.ipynb", 4)
    cells = {cell.id: cell for cell in master.cells if cell.id.split("-")[1] in "0124"}
    master.cells = list(cells.values())
    return master, cells


@pytest.mark.parametrize(
    "source, message",
    [
        ("### AUTOTEST marginals([()], 3, 1, 1.0)", "uses AUTOTEST"),
        ("score = len(marginals([(0,)], 3, 1, 1.0)) == 3\nscore * 2.0", "returns partial credit"),
        ("assert callable(marginals)", "must fail for a blank answer"),
    ],
    ids=["autotest", "partial_credit", "blank_passes"],
)
def test_mark_refuses_a_master_with_an_unsound_test(tmp_path, source, message):
    master, cells = load_short_master()
    cells["mismatch-1-test"].source = source
    course = Course(tmp_path, tmp_path / "course/mismatch.ipynb")
    course.write_submissions({"a.ipynb": b"{}"})
    write_file(course.master, nbformat.writes(master).encode())
    assert (
        course.mark_submissions() is None
        and message in course.output
        and not course.results.exists()
    )


@pytest.mark.parametrize(
    "source, message",
    [
        ("### HASHED AUTOTEST pairs(5)", "uses AUTOTEST"),
        ("pairs(4) == 6", "returns partial credit"),
        ("try:\n    pairs(4)\nexcept NameError:\n    pass", "must fail for a blank answer"),
        ("assert 'pairs' not in dir() or pairs(4)", "must fail for a blank answer"),
        ("# BEGIN HIDDEN\nassert pairs(4)\n# END HIDDEN TESTS", "0 BEGIN HIDDEN TESTS and 1 END"),
    ],
)
def test_assign_refuses_a_master_with_an_unsound_test(course, source, message):
    master = create_master()
    master.cells[4].source = source
    nbformat.write(master, course.master)
    assert course.assign_master() == 2 and message in course.output
    assert not (course.root / "assigned").exists()


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A lecturer's adaptation of the mismatch set: assigned, then corrected, then marked."""
    root, (master, cells) = tmp_path_factory.mktemp("adapted"), load_short_master()
    course, setup = Course(root, root / "course/mismatch.ipynb"), cells["mismatch-0-setup"]
    setup.source = f"%matplotlib inline\nimport helper\nopen('data/a.txt').close()\n{setup.source}"
    hidden = "assert open('expected.txt').read() == '16'\n# END HIDDEN"
    cells["mismatch-4-test"].source = cells["mismatch-4-test"].source.replace(
        "# END HIDDEN", hidden
    )
    for key, old, new in ("1", "Question 1", "Question 3"), ("4", "Question 4", "Question 4a"):
        cells[f"mismatch-{key}-text"].source = cells[f"mismatch-{key}-text"].source.replace(
            old, new
        )
    index = find_index(master.cells, "mismatch-1-code")
    master.cells[index:index] = [TEXT("A hint: see `table.csv`."), TEXT("---")]
    written = create_cell(TEXT, "why", "Model.", solution=True, grade=True, points=2)
    master.cells += [TEXT("---"), written]
    for name in "helper.py", "data/a.txt", "table.csv", "expected.txt", "grades.csv":
        write_file(course.master.parent / name, b"16")
    course.save_master(master)
    assert course.assign_master() == 0, course.output
    assigned = json.loads((root / "assigned/mismatch.ipynb").read_bytes())

    title, visible = cells["mismatch-1-test"], cells["mismatch-1-test-2"]
    visible.source = visible.source.replace("70, 1.0)", "70, 1)")
    cells["mismatch-2-text"].source += " Be brief."
    course.save_master(master)
    # Without stored original cells, only a title may differ.
    released = course.blank | {"metadata": {}}
    title.source = title.source.replace("# All the cliques", "# Every clique")
    course.save_master(master)
    written = {"mismatch-2-answer": "A proof.", "why": "Because."}
    reads = append_cells(CODE("open('table.csv')\nopen('grades.csv')"))
    course.write_submissions(
        {
            "current_copy.ipynb": fill_notebook(assigned, CORRECT),
            "released_copy.ipynb": fill_notebook(released, CORRECT),
            "a.ipynb": fill_notebook(assigned, CORRECT | written, reads),
        }
    )
    course.rows = course.mark_submissions()
    assert course.rows, course.output
    shutil.rmtree(course.results / "answers/mathjax")
    (course.results / "answers/mathjax").mkdir()  # avoids copying 600 files for every test
    return course


@pytest.fixture
def adapted(template, tmp_path):
    shutil.copytree(template.root, tmp_path, dirs_exist_ok=True)
    return Course(tmp_path, tmp_path / "course/mismatch.ipynb")


@pytest.mark.parametrize("student", ["current_copy", "released_copy"])
def test_magics_plain_markdown_and_corrections_cause_no_note(template, student):
    row = template.rows[student]
    assert [row[key] for key in ("total", "Q2", "notes")] == ["13", "0", ""]


def test_only_the_named_data_files_are_assigned_and_readable(template):
    assigned = {path.name for path in (template.root / "assigned").rglob("*.*")}
    assert assigned == {"mismatch.ipynb", "helper.py", "a.txt", "table.csv"}
    assert (
        "No such file or directory: 'grades.csv'" in template.read_page("answers/notebook_a").text
    )


def test_changed_data_file_invalidates_the_cache(course):
    master = create_master()
    master.cells[1].source += "\nassert open('n.txt').read() == '16'"
    write_file(course.master.parent / "n.txt", b"16")
    course.save_master(master)
    course.write_submissions({"a.ipynb": b"{}"})
    assert course.mark_submissions()
    write_file(course.master.parent / "n.txt", b"17")
    assert course.mark_submissions() is None and "nothing was marked" in course.output


def test_questions_are_numbered_by_their_headings(adapted):
    assert {row["question"] for row in read_rows(adapted.sheet)} == {"2", "'4a"}
    assert "def marginals" in adapted.read_page("answers/question_3").text
    adapted.append_line("4a,a,,1,,\n2,a,,5,,")
    row = adapted.mark_submissions()["a"]
    assert [row[key] for key in ("Q3", "Q2", "Q4a")] == ["6", "5", "1"]
    adapted.master.write_text(adapted.master.read_text().replace("Question 4a", "Question 3"))
    assert adapted.mark_submissions() is None and "must be unique, got 3 twice" in adapted.output


def test_question_with_tests_and_a_written_part_is_marked(template, adapted):
    def get_marks(rows):
        return [rows["a"][key] for key in ("Q4a", "total", "to read")]

    assert get_marks(template.rows) == ["", "13", "2"]
    adapted.sheet.write_bytes(adapted.sheet.read_bytes().replace(b"4a,a,2,,", b"4a,a,2,1.5,"))
    assert get_marks(adapted.mark_submissions()) == ["8.5", "14.5", "1"]
    adapted.append_line("4a,a,,4,,")
    assert get_marks(adapted.mark_submissions()) == ["4", "10", "1"]


def test_assign_removes_outputs_metadata_and_model_images(course):
    master = create_master()
    master.metadata.widgets = master.cells[3].metadata.history = {"state": "secret"}
    master.cells[3].outputs = [v4.new_output("stream", text="secret")]
    master.cells[-1].attachments = {"proof.png": {"image/png": "secret"}}
    master.cells[-2].source += "\nBEGIN MARK SCHEME\nsecret\nEND MARK SCHEME"
    master.cells[-2].metadata.nbgrader.task = True
    course.save_master(master)
    assert course.assign_master() == 0 and course.assign_master() == 0
    assert "secret" not in (course.root / "assigned/counting.ipynb").read_text()


def test_assign_never_overwrites_the_master(course):
    content = course.master.read_bytes()
    status, output = run_command("assign", course.master, "--out", course.master.parent)
    assert status == 2 and "exists with other content" in output
    assert course.master.read_bytes() == content


def test_students_copy_is_refused_as_a_master(course):
    course.master.write_text(json.dumps(course.blank))
    assert course.assign_master() == 2 and "student's copy" in course.output
