import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import matplotlib
import pytest

# Without the homework extra, as under Wine, only `pcteach validate` can be tested.
collect_ignore_glob = ["correct/*"]
if not find_spec("nbgrader"):
    collect_ignore = [path.name for path in Path(__file__).parent.glob("test_*.py")]
    if find_spec("jupyterlab"):
        collect_ignore.remove("test_validate.py")


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A Course with the counting set assigned, and HOME set to a temporary directory."""
    from homework.support import Course, create_master

    monkeypatch.setenv("MPLCONFIGDIR", matplotlib.get_cachedir())
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    course = Course(tmp_path)
    course.save_master(create_master())
    return course


@pytest.fixture(scope="session")
def mark_shipped_set(tmp_path_factory):
    """A function that marks the submissions of cohort.py, once per set. Its Course is read-only."""
    from homework.cohort import create_submissions
    from homework.support import ShippedCourse, write_file

    @cache
    def mark_set(name):
        course = ShippedCourse(tmp_path_factory.mktemp(name), name)
        course.write_submissions(create_submissions(course))
        write_file(course.root / "home/results/thesis.tex", b"thesis")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MPLCONFIGDIR", matplotlib.get_cachedir())
            patch.setenv("HOME", str(course.root / "home"))
            patch.setenv("GRADEBOOK_TOKEN", "confidential")
            patch.setenv("PCTEACH_STRICT", "1")  # a false claim fails the model answer
            course.rows = course.mark_submissions()
        assert course.rows, course.output
        return course

    return mark_set


@pytest.fixture
def cohort(mark_shipped_set):
    return mark_shipped_set("mismatch")


@pytest.fixture
def mismatch(cohort, tmp_path):
    """A mismatch course without submissions. The cohort's cache saves running the same code."""
    course = type(cohort)(tmp_path)
    shutil.copytree(cohort.results / "cache", course.results / "cache")
    (course.results / "answers/mathjax").mkdir(parents=True)  # avoids copying 600 files
    return course
