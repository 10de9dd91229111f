"""Seeds, claims, figures, listings and stored sweeps."""

import re
import subprocess
import sys

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

from pcteach import course
from pcteach._utils import progress
from pcteach.course import copying
from pcteach.experiments import grid, sweep
from pcteach.reference import chain


@pytest.fixture
def displayed_bundles(monkeypatch):
    matplotlib.use("Agg")
    bundles = []
    for module in "session", "figures":
        monkeypatch.setattr(f"pcteach.course.{module}.display_bundle", bundles.append)
    return bundles


def test_seed_accepts_any_string(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", progress.DELAY)
    seeds = []
    with matplotlib.rc_context():
        for text in "", " 7 ", "-7", "1.5", "Zoë", "²", "9" * 5000:
            monkeypatch.setenv("PCTEACH_SEED", text)
            seeds.append(course.setup())
            np.random.default_rng(seeds[-1])
    assert seeds[:2] == [0, 7] and len(set(seeds)) == len(seeds)


def test_false_claim_displays_notice_outside_pytest(displayed_bundles, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    course.claim(True, "it rises")
    course.claim(False, "it falls")
    assert len(displayed_bundles) == 1 and "it falls" in displayed_bundles[0]["text/markdown"]


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--nbval", "--nbval-lax"])
def test_nbval_fails_on_false_claim_and_ignores_progress_bars(flag, tmp_path):
    pytest.importorskip("nbval")
    import nbformat

    sources = [
        "from pcteach import course\nfrom pcteach._utils import progress\n"
        "progress.DELAY = 0\nSEED = course.setup()",
        "with progress.Progress('slow', 2, True):\n    progress.update_progress_bar(1)",
        "course.claim(True, 'it rises')",
        "course.claim(False, 'it falls')",
    ]
    cells = [nbformat.v4.new_code_cell(source, execution_count=1) for source in sources]
    cells[-1].metadata.tags = ["nbval-ignore-output"]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "lecture.ipynb")
    command = [sys.executable, "-m", "pytest", flag]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout
    assert b"1 failed, 3 passed" in report and b"is false: it falls" in report


def test_alt_text_and_caption_are_escaped(displayed_bundles):
    plt.plot([1, 2])
    course.show('"><b>', number="2.1", caption="<i> $a < b$ and `c`")
    caption = r'2.1.</b> &lt;i&gt; <span class="math">\(a &lt; b\)</span> and <code>c</code>'
    assert caption in displayed_bundles[0]["text/html"]
    assert 'alt="&quot;&gt;&lt;b&gt;"' in displayed_bundles[0]["text/html"]
    plt.close("all")
    with pytest.raises(ValueError, match="expected an open figure"):
        course.show("nothing")


def test_failed_slider_frame_shows_error_message(displayed_bundles, monkeypatch):
    def draw_frame(value):
        plt.figure(figsize=(1, 1))
        plt.plot([0, 1 / value])

    plt.close("all")
    with pytest.raises(ZeroDivisionError):
        course.slider(draw_frame, "x", [0, 1])
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    course.slider(draw_frame, "x", [0, 1], start=0.9)
    assert "No picture for x = 0. ZeroDivisionError" in displayed_bundles[0]["text/html"]
    assert "image/png" in displayed_bundles[0] and not plt.get_fignums()
    with pytest.raises(ValueError, match="1 to 300 values"):
        course.slider(draw_frame, "x", iter(int, 1))


def test_show_source_lists_all_definitions_of_module():
    listing = repr(course.show_source(copying))
    assert re.findall(r"^(?:def|class) (\w+)", listing, re.M) == [
        "CopyResult",
        "_copy_atomically",
        "copy_course",
        "stored_sweep",
    ]


def test_side_by_side_lists_reference_and_kernel():
    listing = course.side_by_side(chain.metropolis, "move_by_move")
    assert "def metropolis(" in repr(listing) and "int move_by_move(" in repr(listing)
    assert "&lt;" in listing._repr_html_()
    assert "move_by_move(" in repr(course.side_by_side(course.claim, file="chain.pyx"))
    with pytest.raises(ValueError, match="defined in chain.pyx .* got 'nothing'"):
        course.side_by_side(chain, "nothing")


def test_stored_sweep_prefers_local_data_directory(tmp_path, monkeypatch):
    course_directory = tmp_path / "course"
    (course_directory / "lectures" / "moved").mkdir(parents=True)
    path = course_directory / "data" / "recovery_time.csv"
    sweep(lambda rng, k: {"mine": k}, grid(k=[1]), repeats=1, path=path, progress=False)
    for directory in course_directory, course_directory / "lectures" / "moved":
        monkeypatch.chdir(directory)
        assert "mine" in course.stored_sweep("recovery_time").columns
    monkeypatch.chdir(tmp_path)
    assert "sweeps" in course.stored_sweep("recovery_time").columns
    notebook = str(course_directory / "lectures" / "08.ipynb")
    monkeypatch.setattr(sys.modules["__main__"], "__vsc_ipynb_file__", notebook, raising=False)
    assert "mine" in course.stored_sweep("recovery_time").columns
    with pytest.raises(ValueError, match="recovery_time.* got 'recovery'"):
        course.stored_sweep("recovery")
