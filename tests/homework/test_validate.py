"""`pcteach validate`, which must work with only the course extra and the student's notebook."""

import copy
import json
import subprocess
import sys

import pytest
from homework.support import CODE, CORRECT, MARGINALS, RELEASED, fill_notebook, run_command

pytestmark = pytest.mark.slow
BLANK = json.loads((RELEASED / "students_copy.json").read_bytes())


def test_report_shows_each_answer_and_visible_test(tmp_path):
    sources = {"mismatch-4-code": "def transition_matrix(*arguments):\n    return 1 / 0"}
    content = fill_notebook(BLANK, sources, lambda cells: cells.append(CODE(MARGINALS)))
    (path := tmp_path / "my answers.ipynb").write_bytes(content)
    blocked = (
        "nbgrader",
        "nbconvert",
        "landlockpy",
        "seccompy",
        "jupyter_server_mathjax",
        "turbohtml",
    )
    script = f"import sys\nsys.modules |= dict.fromkeys({blocked})\n"
    script += "from pcteach import cli\nsys.exit(cli.main())"
    command = [sys.executable, "-c", script, "validate", path]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 1 and not process.stderr
    first, second, _, fourth, *_ = process.stdout.split("Question ")[1:]
    assert f"Found cell {len(BLANK['cells']) + 1}: from scipy" in first
    assert first.count(": passed") == 2 and "No answer found" in second
    assert fourth.count("raised ZeroDivisionError") == 2 and path.read_bytes() == content


def test_stored_originals_replace_deleted_tests_and_lost_metadata(tmp_path):
    def delete_tests(cells):
        cells[:] = [cell | {"metadata": {}} for cell in cells if "test" not in cell["id"]]

    sources = CORRECT | {"mismatch-2-answer": "A proof.", "mismatch-3-answer": "A result."}
    blank = BLANK | {"metadata": {"pcteach": {"cells": copy.deepcopy(BLANK["cells"])}}}
    (path := tmp_path / "a.ipynb").write_bytes(fill_notebook(blank, sources, delete_tests))
    status, output = run_command("validate", path)
    assert status == 0 and output.count(": passed") == 4 and "A proof." in output, output


@pytest.mark.parametrize(
    "content, message",
    [("{", "not a valid notebook"), ('{"cells": []}', "no problem-set metadata")],
)
def test_other_files_are_refused(tmp_path, content, message):
    (path := tmp_path / "a.ipynb").write_text(content)
    status, output = run_command("validate", path)
    assert status == 2 and message in output
