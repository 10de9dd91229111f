"""The handouts, read back from their PDF files by poppler.

With ``PCTEACH_SITE=site``, this reads all that `make site` built. Otherwise it prints lecture 8.
"""

import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pcteach.course.exercises import load_exercises
from pcteach.course.navigation import find_lectures
from publish import ROOT
from publish.assets import copy_assets
from publish.browser import HAS_CHROMIUM, launch_chromium, load_page, resize_viewport
from publish.handouts import TEXT_WIDTH, render_handout, write_handout
from publish.notebooks import is_blank_answer, read_without_checks

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (HAS_CHROMIUM and shutil.which("npm") and shutil.which("pdftotext")),
        reason="needs chromium, npm and poppler",
    ),
]
PREBUILT_SITE = os.environ.get("PCTEACH_SITE")
LECTURE_8 = ROOT / "lectures" / "08_beta_mismatch.ipynb"
LAYOUT_ERRORS_SCRIPT = Path(__file__).with_name("layout_errors.js").read_text("utf-8")
parametrize_lectures = pytest.mark.parametrize(
    "lecture",
    find_lectures(ROOT / "lectures") if PREBUILT_SITE else [LECTURE_8],
    ids=lambda path: path.stem,
)
POINTS_IN_MM = 72 / 25.4


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    if PREBUILT_SITE:
        return Path(PREBUILT_SITE).resolve()
    site = tmp_path_factory.mktemp("site")
    copy_assets(site / "_static")
    write_handout(browser, LECTURE_8, site / "handouts" / f"{LECTURE_8.stem}.pdf", site / "_static")
    return site


def run_poppler(site, lecture, program, *options):
    pdf = site / "handouts" / f"{lecture.stem}.pdf"
    command = [program, *options, pdf, *["-"] * (program == "pdftotext")]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def remove_whitespace(text):
    return "".join(text.split())


def iter_code_lines(lecture):
    """Yield the lines of the lecture's visible code, printed outputs and listings."""
    for cell in read_without_checks(lecture).cells:
        if cell.cell_type == "code" and not is_blank_answer(cell):
            if "plot" not in cell.metadata.get("tags", []):
                yield from cell.source.splitlines()
            for output in cell.outputs:
                yield from output.get("text", "").splitlines()
                if "pcteach-listing" in output.get("data", {}).get("text/html", ""):
                    yield from re.sub(
                        r"(?m)^# pcteach/.*", "", output.data["text/plain"]
                    ).splitlines()


def test_lecture_8_prints_metropolis_listing_on_one_page(site):
    pages = run_poppler(site, LECTURE_8, "pdftotext", "-layout").split("\f")
    (page,) = [page for page in pages if "def metropolis(" in page]
    assert "if rng.random() < remove[s]:" in page
    assert "elif adjacent[v, clique].all() and rng.random() < add[s]:" in page
    assert "yield clique" in page
    assert "Suppose you know exactly how your data were made." in pages[0]
    assert "The slider at β = 0.02" in "".join(pages)


@parametrize_lectures
def test_every_line_of_code_and_output_and_every_figure_is_printed(site, lecture):
    text = run_poppler(site, lecture, "pdftotext", "-raw")
    pdf_text = remove_whitespace(re.sub(r".*Page \d+ of \d+", "", text))
    assert [
        line for line in iter_code_lines(lecture) if remove_whitespace(line) not in pdf_text
    ] == []
    outputs = [
        output for cell in read_without_checks(lecture).cells for output in cell.get("outputs", [])
    ]
    figures = sum("<img " in output.get("data", {}).get("text/html", "") for output in outputs)
    assert run_poppler(site, lecture, "pdfimages", "-list").count(" image ") >= figures >= 3


@parametrize_lectures
def test_handout_omits_solutions_and_checking_code(site, lecture):
    text = run_poppler(site, lecture, "pdftotext", "-raw")
    assert not re.search(
        r"course\.(claim|check|hint|solution)\b|Not attempted|Skip to content", text
    )
    for number, exercise in load_exercises(int(lecture.name[:2])).items():
        assert f"Exercise {number}:" in text
        for help_text in exercise.hint, exercise.solution:
            passages = re.findall(r"[A-Za-z][a-z ,\n]{60,}", help_text)
            assert not [
                passage
                for passage in passages
                if remove_whitespace(passage) in remove_whitespace(text)
            ]
        assert not exercise.code or remove_whitespace(exercise.listing())[
            -150:
        ] not in remove_whitespace(text)
    assert "file:" not in run_poppler(site, lecture, "pdfinfo", "-url")


@parametrize_lectures
def test_pages_have_numbers_and_margins_and_no_trailing_heading(site, lecture):
    pages = run_poppler(site, lecture, "pdftotext", "-bbox").split("<page ")[1:]
    headings = {
        remove_whitespace(heading)
        for cell in read_without_checks(lecture).cells
        for heading in re.findall(r"^##+ (.*)", cell.source, re.MULTILINE)
    }
    for number, page in enumerate(pages, start=1):
        boxes = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', page)
        words = [([float(x) / POINTS_IN_MM for x in box], word) for *box, word in boxes]
        assert all(left > 14 and right < 196 for (left, _, right, _), _ in words)
        footer = " ".join(word for box, word in words if box[1] > 280)
        assert footer.endswith(f"Page {number} of {len(pages)}")
        body = [(box[1], word) for box, word in words if box[1] <= 280]
        if body:
            last_top = max(top for top, _ in body)
            last_line = "".join(word for top, word in body if top > last_top - 1)
            assert html.unescape(last_line) not in headings


@parametrize_lectures
def test_formulas_and_tables_fit_the_paper_and_code_keeps_its_indentation(
    browser, site, lecture, tmp_path
):
    page = tmp_path / "handout.html"
    page.write_text(render_handout(lecture, (site / "_static").as_uri()), "utf-8")
    resize_viewport(browser, TEXT_WIDTH, 1000)
    load_page(browser, page.as_uri())
    assert browser.execute_script(LAYOUT_ERRORS_SCRIPT, "nothing") == []
    assert browser.find_elements("tag name", "mjx-math")
    assert browser.get_log("browser") == []
    visible_lines = browser.execute_script("return document.body.innerText").splitlines()
    assert [
        line for line in iter_code_lines(lecture) if line.strip() and line not in visible_lines
    ] == []
