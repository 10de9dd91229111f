"""Marking forty synthetic submissions to the counting set: limits, invalid files and feedback."""

import io
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unicodedata
import zipfile
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from homework.support import CODE, PAIRS, TEXT, Course, create_master, read_files, remove_metadata
from nbformat import v4

from pcteach.homework.session import RunOptions, Session

pytestmark = pytest.mark.slow


def define_pairs(body):
    return f"def pairs(n):\n    {body}"


def add_saved_outputs(cells):
    for cell in cells[3:6]:
        cell.update(execution_count=1, outputs=[v4.new_output("stream", text="All passed")])


def insert_code(index, source):
    return lambda cells: cells.insert(index, CODE(source))


def create_cases(course):
    """Return tuples of file name, content, student, marks for questions 1 and 2, and note."""
    fill = course.fill_answers
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("work/answers.ipynb", fill())
    other_set = v4.new_notebook(cells=[TEXT("# Trees"), CODE("import math")])
    segfault = "Q1: crashed Python" if os.name == "posix" else "Q1: raised OSError"
    allocation = "import time\nheap = b'x' * 300_000_000\ntime.sleep(99)"
    leak = "print(n)\n    assert n < 99, n\n    return n * (n - 1) // 2"
    numbered = [
        (fill(a3="Count $\\binom n2$ edges."), 3, 4, ""),
        (fill(a1=define_pairs("print('n is', n)\n    return n * (n - 1) / 2")), 2, 4, ""),
        (fill(a1=define_pairs("return 6"), a2="def corners(n):\n    return 8"), 0, 0, ""),
        (fill(a1=define_pairs("return n * (n + 1) // 2")), 0, 4, ""),
        (fill(a1=None), 0, 4, ""),
        (fill(a2="def corners(n) 2**n"), 3, 0, "Q2: raised SyntaxError"),
        (fill(a1=define_pairs("while n == 4: pass")), 0, 4, "Q1: exceeded the timeout of 1 s"),
        (fill(insert_code(4, "import time; time.sleep(99)")), 3, 4, "Q1: exceeded the timeout"),
        (fill(a1=define_pairs("import ctypes; ctypes.string_at(0)")), 0, 4, segfault),
        (fill(a2="import os; os._exit(0)"), 3, 0, "Q2: crashed Python"),
        (fill(a1=PAIRS + "\nexit()", a2="def corners(n):\n    exit()"), 3, 0, "raised SystemExit"),
        (fill(a1=allocation), 0, 4, "Q1: exceeded the memory limit of 0.25 GB"),
        (fill(a1=define_pairs("while True: print('spam' * 999)")), 0, 4, "Q1: exceeded the output"),
        (fill(a1=define_pairs("return int(input())")), 0, 4, "Q1: called input()"),
        (fill(a1=define_pairs("return pairs(n)")), 0, 4, "Q1: raised RecursionError"),
        (fill(a1=define_pairs("return 6"), t1="assert True"), 0, 4, "Q1: an edited test cell"),
        (fill(a1=define_pairs("return -1"), t1=None, t2=None), 0, 4, ""),
        (fill(lambda cells: cells.append(cells[8])), 3, 4, ""),
        (fill(add_saved_outputs, a1=define_pairs("return None")), 0, 4, ""),
        (fill(remove_metadata), 3, 4, ""),
        (fill(a1=f"%matplotlib qt\n!echo nothing\n{PAIRS}\nall = math = None"), 3, 4, ""),
        (fill(insert_code(3, "two = 2"), a1=define_pairs("return n * (n - 1) // two")), 3, 4, ""),
        (fill(a1=f"{PAIRS}\npairs = pairs(5)"), 3, 4, ""),
        (fill(insert_code(11, "two = 2"), a1=define_pairs("return n * (n - 1) // two")), 3, 4, ""),
        (fill(a1=define_pairs(leak), a3="<script>alert(1)</script>"), 2, 4, ""),
        (json.dumps(course.blank).encode(), 0, 0, "no question is answered"),
        (b"", 0, 0, "file size must be from 1"),
        (fill()[:700], 0, 0, "not a valid notebook"),
        (b"[1, 2]", 0, 0, "not a valid notebook"),
        (json.dumps(v4.new_notebook(cells=[CODE(PAIRS)])).encode(), 3, 0, "not a copy of this"),
        (json.dumps(other_set).encode(), 0, 0, "its first line is '# Trees'"),
    ]
    cases = [
        (f"student_{index:02}.ipynb", content, f"student_{index:02}", *expected)
        for index, (content, *expected) in enumerate(numbered, 1)
    ]
    decomposed = unicodedata.normalize("NFD", "étudiant 34/counting.ipynb")
    wrong = fill(a1=define_pairs("return None"))
    return cases + [
        ("student_32.pdf", b"%PDF-1.7 \xff\xfe", "student_32.pdf", 0, 0, "not a valid notebook"),
        ("student_33.zip", archive.getvalue(), "student_33.zip", 3, 4, ""),
        (decomposed, b"\xef\xbb\xbf" + fill(a3="Évident."), "étudiant 34", 3, 4, ""),
        ("student_35/counting.ipynb", fill(a1=PAIRS.replace("\n", "\r\n")), "student_35", 3, 4, ""),
        ("student_35/counting (1).ipynb", wrong, "student_35/counting (1)", 0, 4, ""),
        ("=1+1.ipynb", fill(), "'=1+1", 3, 4, ""),
        ("0038.ipynb", fill(a3="By induction."), "'0038", 3, 4, ""),
        ("@student_39 &amp; 40.ipynb", fill(), "'@student_39 &amp; 40", 3, 4, ""),
        ("late/student_40.ipynb.json", fill(), "late/student_40.ipynb.json", 3, 4, ""),
    ]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("my coursé"))
    course.save_master(create_master())
    cases = create_cases(course)
    ignored = ".DS_Store", "__MACOSX/._a.ipynb", "student_35/.ipynb_checkpoints/a.ipynb"
    course.write_submissions(
        {case[0]: case[1] for case in cases} | dict.fromkeys(ignored, course.fill_answers())
    )
    files = read_files(course.submissions)
    return SimpleNamespace(course=course, cases=cases, files=files, rows=course.mark_submissions())


def test_each_submission_gets_the_expected_marks_and_note(marked):
    assert len(marked.rows) == len(list(marked.course.results.glob("feedback/*"))) == 40
    for _, _, student, first, second, note in marked.cases:
        row = marked.rows[student]
        assert [row["Q1"], row["Q2"], row["total"]] == [*map(str, (first, second, first + second))]
        notes = row["notes"].replace("Q3: no answer found; read the whole submission", "")
        assert note in notes and bool(note) == bool(notes), row


def test_written_answer_is_zero_only_if_every_cell_is_accounted_for(marked):
    written = {"student_01", "student_25", "'0038", "étudiant 34"}
    added_cells = {f"student_{index:02}" for index in (8, 16, 22, 24, 31)}
    unreadable = {"student_28", "student_29", "student_32.pdf"}
    unmarked = {name for name, row in marked.rows.items() if row["Q3"] != "0"}
    assert unmarked == written | added_cells | unreadable
    assert all(marked.rows[name]["to read"] == "1" for name in unmarked)


def test_submissions_are_unchanged_and_no_worker_remains(marked):
    assert read_files(marked.course.submissions) == marked.files
    children = [child for child in psutil.Process().children() if child.status() != "zombie"]
    assert not [child for child in children if "pcteach.homework.worker" in child.cmdline()]


def test_feedback_names_failed_tests_without_hidden_inputs(marked):
    read_page = marked.course.read_page
    assert "Small: wrong answer: a count is wrong." in read_page("feedback/student_03").text
    assert "Large: wrong answer." in read_page("feedback/student_25").text
    for page in read_files(marked.course.results / "feedback").values():
        assert not any(text in page for text in (b"987654321987", b"math.comb", b"model proof"))
        assert b"<script" not in page


def test_pages_escape_students_text(marked):
    page = marked.course.read_page("answers/question_3")
    assert "<script>alert(1)</script>" in page.text and "The model proof." in page.text
    assert all(script.get("nonce") for script in page.find_all("script"))
    assert "@student_39 &amp; 40" in marked.course.read_page("feedback/@student_39 &amp; 40").text


def test_optional_questions_are_marked_but_not_counted(course):
    master = create_master()
    master.cells[2].source += " (optional)"
    master.cells[9].source += " (Optional, 5 points)"
    course.save_master(master)
    course.write_submissions(
        {"a.ipynb": course.fill_answers(a3="A proof."), "b.ipynb": course.fill_answers(a1=None)}
    )
    row = course.mark_submissions()["a"]
    assert [row[key] for key in ("Q1 (optional)", "Q3 (optional)", "total")] == ["3", "", "4"]
    assert row["to read"] == "0"
    page = course.read_page("feedback/a").text
    assert "4 of 4 points" in page and "Small: passed" in page
    assert "Question 1" not in course.read_page("feedback/b").text


@pytest.mark.skipif(os.name != "posix", reason="symbolic links need privileges on Windows")
def test_symbolic_link_and_empty_directory_are_reported(course):
    (course.submissions / "b").mkdir(parents=True)
    (course.submissions / "a.ipynb").symlink_to(course.master)
    rows = course.mark_submissions()
    assert all(rows[n]["total"] == "0" and "expected a regular" in rows[n]["notes"] for n in "ab")


def test_nothing_is_marked_if_a_model_answer_fails(course):
    master = create_master()
    master.cells[7].source = master.cells[7].source.replace("1 << n", "undefined")
    course.save_master(master)
    course.write_submissions({"a.ipynb": course.fill_answers()})
    assert (
        course.mark_submissions() is None
        and "answer to question 2 raised NameError" in course.output
    )
    assert not course.results.exists()


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_interrupt_kills_the_worker(course):
    loop = "import os\nopen('pid', 'w').write(str(os.getpid()))\nwhile True: pass"
    course.write_submissions({"a.ipynb": course.fill_answers(a1=loop)})
    arguments = "mark", course.master, course.submissions, *course.options, "--seconds", "99"
    env = os.environ | {"TMPDIR": tempfile.mkdtemp(dir=course.root)}
    with subprocess.Popen([sys.executable, "-m", "pcteach", *arguments], env=env) as marker:
        pid = ""
        while marker.poll() is None and not pid:
            time.sleep(0.05)
            pid = "".join(path.read_text() for path in course.root.glob("*/pcteach-*/pid"))
        marker.send_signal(signal.SIGINT)
        assert marker.wait(30) == 130
    assert not psutil.pid_exists(int(pid))


def test_pythonoptimize_does_not_disable_assertions(monkeypatch):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    with closing(Session(RunOptions(no_sandbox=True), {})) as session:
        assert session.run_cell("assert False", 9, setup=[]).failure == "raised AssertionError"
