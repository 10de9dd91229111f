"""The slides at 1280 x 720, in a browser that has no network."""

import base64
import io
import os
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from pcteach.course.navigation import find_lectures
from publish import ROOT
from publish.assets import copy_assets
from publish.browser import HAS_CHROMIUM, launch_chromium, load_page, resize_viewport
from publish.slides import write_slides

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (HAS_CHROMIUM and shutil.which("npm")), reason="needs chromium and npm"),
]
LECTURES = find_lectures(ROOT / "lectures")
# This lecture contains every slide type.
LECTURE_4 = ROOT / "lectures" / "04_tree_interpolation.ipynb"
SAMPLE = LECTURES if os.environ.get("PCTEACH_ALL_SLIDES") else [LECTURE_4]
SLIDE_ERRORS_SCRIPT = Path(__file__).with_name("slide_errors.js").read_text("utf-8")
RANGE_INPUT_SCRIPT = "Reveal.getCurrentSlide().querySelector('input')"
FRAME_INDEX_SCRIPT = """return [...Reveal.getCurrentSlide().querySelectorAll('[title]')]
    .findIndex(frame => frame.checkVisibility())"""


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as browser:
        resize_viewport(browser, 1280, 720)
        yield browser


@pytest.fixture(scope="module")
def open_deck(browser, tmp_path_factory):
    directory = tmp_path_factory.mktemp("slides")
    copy_assets(directory / "assets")

    def open_deck(path):
        page = directory / f"{path.stem}.html"
        if not page.exists():
            write_slides(path, page, "assets")
        load_page(browser, page.as_uri())
        assert browser.get_log("browser") == []

    return open_deck


def go_to_slide(browser, selector):
    browser.execute_script(
        "Reveal.slide(Reveal.getSlides().findIndex(s => s.querySelector(arguments[0])), 0, -1)",
        selector,
    )


def press_keys(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def wait_until(browser, script):
    return WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(script))


@pytest.mark.parametrize("path", SAMPLE, ids=lambda path: f"lecture_{path.stem}")
def test_no_slide_has_layout_errors(browser, open_deck, path):
    open_deck(path)
    assert browser.execute_script(SLIDE_ERRORS_SCRIPT) == []
    assert browser.find_elements("css selector", ".page mjx-math")
    assert browser.find_elements("css selector", ".notes math")
    # Only the automatic slides at the end may have continuation slides.
    for headline in browser.find_elements("css selector", ".continued h2"):
        assert headline.get_property("textContent").startswith(("What we know", "Ex", "Sources"))


def test_layout_check_detects_each_kind_of_error(browser, open_deck):
    open_deck(LECTURE_4)
    browser.execute_script("""
        const bodies = [...document.querySelectorAll('.body')];
        bodies[1].innerHTML = '<p>Long</p>'.repeat(30);
        bodies[2].innerHTML = '<p style="font-size: 20px">Small</p>';
        bodies[3].innerHTML = '<pre>a</pre><pre>course.claim()</pre><p>$x$</p>';
        bodies[4].innerHTML = '';
        document.querySelector('.figure img').style.width = '300px';""")
    assert [
        error.rpartition('", ')[2] for error in browser.execute_script(SLIDE_ERRORS_SCRIPT)
    ] == [
        *["overflows", "has small text", "has two figures or listings", "shows check or plot code"],
        *["has raw TeX or Markdown", "is empty", "has a small figure"],
    ]


def test_default_slides_have_no_layout_errors(browser, open_deck, tmp_path):
    notebook = nbformat.read(ROOT / "lectures" / "08_beta_mismatch.ipynb", as_version=4)
    for cell in notebook.cells:
        cell.metadata.pop("slides", None)
    nbformat.write(notebook, tmp_path / "plain.ipynb")
    open_deck(tmp_path / "plain.ipynb")
    assert browser.execute_script(SLIDE_ERRORS_SCRIPT) == []


def test_overflow_continues_on_next_slide(browser, open_deck, tmp_path):
    png = io.BytesIO()
    Image.new("RGB", (640, 480), "teal").save(png, "png")
    png_bundle = {"image/png": base64.b64encode(png.getvalue()).decode()}
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"/>'
    function = "def f():\n" + "".join(f"    x_{i} = {i}\n" for i in range(50))
    outputs = [
        new_output("display_data", png_bundle | {"text/plain": "<Figure size 640x480>"}),
        new_output("display_data", {"image/svg+xml": svg}),
        new_output("stream", text="a long line " * 20 + "\nand many more" * 1000),
    ]
    cells = [
        new_markdown_cell("# Mine\n\n" + "".join(f"- item_{i}\n" for i in range(40))),
        new_markdown_cell("## A table\n\n| a | b |\n|---|---|\n" + "| row_ | 2 |\n" * 30),
        new_markdown_cell("![Teal](attachment:a.png)", attachments={"a.png": png_bundle}),
        new_code_cell("plt.show()", outputs=outputs),
        new_code_cell(function, metadata={"slides": [{"headline": "F", "keep": ["def f"]}]}),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "long.ipynb")
    open_deck(tmp_path / "long.ipynb")
    assert browser.execute_script(SLIDE_ERRORS_SCRIPT) == []
    bodies = browser.find_elements("css selector", ".body")
    text = "".join(body.get_property("textContent") for body in bodies)
    assert [text.count(word) for word in ("item_", "row_", "x_")] == [40, 30, 50]
    assert len(browser.find_elements("css selector", ".body img")) == 3


def test_keys_control_fragments_and_slider(browser, open_deck):
    open_deck(LECTURE_4)
    execute_script = browser.execute_script
    go_to_slide(browser, ".formula.fragment")
    formula = browser.find_element("css selector", ".present .formula.fragment")
    assert formula.value_of_css_property("visibility") == "hidden"
    while execute_script("return Reveal.availableFragments().next"):
        press_keys(browser, Keys.RIGHT)
    assert "visible" in formula.get_attribute("class")

    go_to_slide(browser, ".pcteach-slider")
    slide_index = execute_script("return Reveal.getIndices().h")
    wait_until(browser, f"{FRAME_INDEX_SCRIPT} >= 2")  # playback starts automatically
    range_input = execute_script(f"return {RANGE_INPUT_SCRIPT}")
    ActionChains(browser).click_and_hold(range_input).move_by_offset(60, 0).release().perform()
    wait_until(browser, "return document.activeElement == document.body")
    frame = execute_script(FRAME_INDEX_SCRIPT)
    assert (
        frame == int(range_input.get_property("value")) > int(range_input.get_property("max")) / 2
    )
    press_keys(browser, "z", "z", "x")
    assert (execute_script(FRAME_INDEX_SCRIPT), execute_script("return Reveal.getIndices().h")) == (
        frame - 1,
        slide_index,
    )
    press_keys(browser, Keys.RIGHT)
    assert execute_script("return Reveal.getIndices().h") == slide_index + 1
    assert int(range_input.get_property("value")) == frame - 1


def test_speaker_view_shows_notes_and_controls_slider(browser, open_deck):
    open_deck(LECTURE_4)
    execute_script = browser.execute_script
    # WebDriver blocks on loading the speaker window, so access it through the deck's window.
    execute_script(
        "const open = window.open; window.open = (...all) => window.speaker = open(...all)"
    )
    go_to_slide(browser, ".pcteach-slider")
    press_keys(browser, "s")

    # A key pressed in the speaker's window moves the slider in the audience window.
    last_frame = execute_script(f"return +{RANGE_INPUT_SCRIPT}.max")
    wait_until(browser, f"{FRAME_INDEX_SCRIPT} == {last_frame}")
    key = "speaker.document.dispatchEvent(new KeyboardEvent('keydown', {keyCode: 90}))"
    wait_until(browser, f"{key}; {FRAME_INDEX_SCRIPT} < {last_frame}")

    go_to_slide(browser, ".formula")
    notes = "speaker.document.querySelector('.speaker-controls-notes .value')"
    wait_until(browser, f"return {notes}.innerText.includes('(The paper writes')")
    assert execute_script(f"return {notes}.querySelector('math[display=block]').clientHeight") > 0
    execute_script("speaker.close()")
