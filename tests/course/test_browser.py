"""End-to-end tests in JupyterLab, driven through Chromium."""

import os
import re
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from selenium import webdriver

from publish.browser import HAS_CHROMIUM, launch_chromium

pytestmark = pytest.mark.skipif(not HAS_CHROMIUM, reason="needs chromium and chromedriver")
PANEL = "window.jupyterapp?.shell.currentWidget"
FRAME = ".pcteach-slider [title] img, .pcteach-slider [title]:not(:has(img))"
CELLS = [
    """import matplotlib.pyplot as plt
from pcteach import course
from pcteach._utils import progress
progress.DELAY = 0  # show progress bars immediately
def draw(x):
    with progress.Progress("slow", 1, True): progress.update_progress_bar(1)
    plt.figure(figsize=(3, 1)).gca().plot([0, 1 / (4 - x)])
course.slider(draw, "x", range(5), start=1, alt="A line")""",
    "# Plot Figure 1.1\nplt.figure(figsize=(3, 1)).gca().plot([0, 1])\n"
    'course.show("A figure", number="1.1", caption="Of $x^2$.")',
    'course.side_by_side(course.Exercise.fault, file="chain.pyx")',
    "%load_ext pcteach.course.cython_cells",
    "%%cython --annotate\ndef triple(x):\n    return 3 * x",
]


def wait_until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"condition still false after {timeout} seconds"
        time.sleep(0.05)
    return result


@pytest.fixture(scope="module")
def temporary_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("browser")


@pytest.fixture(scope="module")
def url_template(temporary_directory):
    """The URL template of JupyterLab, as `pcteach lectures` starts it on a copy of the course."""
    with socket.create_server(("127.0.0.1", 0)) as free_socket:
        port, token = free_socket.getsockname()[1], secrets.token_hex()
    config = temporary_directory / "config"
    config.mkdir()
    (config / "jupyter_server_config.py").write_text(
        f"c.ServerApp.update(dict(ip='127.0.0.1', port={port}, allow_root=True))\n"
        f"c.IdentityProvider.token = '{token}'\n"
        "c.LabApp.update(dict(open_browser=False, expose_app_in_browser=True, news_url=None))\n"
        "c.NotebookNotary.db_file = ':memory:'\n"
        "c.LabApp.extension_manager = 'readonly'\n"
        "c.LabApp.check_for_updates_class = 'jupyterlab.NeverCheckForUpdate'\n"
    )
    directories = {
        "JUPYTER_CONFIG_DIR": str(config),
        "JUPYTER_RUNTIME_DIR": str(config / "runtime"),
    }
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    non_strict = {"PCTEACH_STRICT": "0"}
    command = [sys.executable, "-m", "pcteach", "lectures", temporary_directory / "course"]
    with subprocess.Popen(
        command, env=os.environ | directories | path | non_strict, start_new_session=True
    ) as server:
        try:
            wait_until(lambda: list(config.glob("runtime/jpserver-*.json")))
            yield f"http://127.0.0.1:{port}/{{}}?token={token}"
        finally:
            os.killpg(server.pid, 15)


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as driver:
        yield driver


def find_visible_elements(browser, css):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())", css
    )


def execute_command(browser, name, **arguments):
    browser.execute_script(
        "return jupyterapp.commands.execute(...arguments).then(() => 0)", name, arguments
    )


def wait_until_open(browser, start):
    path = f"return {PANEL}?.context?.isReady && {PANEL}.context.path"
    wait_until(lambda: str(browser.execute_script(path)).startswith(f"lectures/{start}"))
    wait_until(lambda: not browser.find_elements("id", "jupyterlab-splash"))


def get_frame_labels(browser):
    return [
        element.get_attribute("alt") or element.text
        for element in find_visible_elements(browser, FRAME)
    ]


def test_the_course_opens_on_a_start_page_whose_links_work(url_template, browser):
    browser.get(url_template.format(""))
    for current, target in ("00", "01"), ("01", "02"), ("02", "00"):
        wait_until_open(browser, current)
        link = f'.jp-RenderedMarkdown a[href*="{target}_"]'
        wait_until(lambda link=link: find_visible_elements(browser, link))[0].click()
    wait_until_open(browser, "00")


@pytest.fixture(scope="module")
def notebook(url_template, browser, temporary_directory):
    """The file of a small notebook, which has been run and saved in JupyterLab."""
    path = temporary_directory / "course" / "lectures" / "trusted.ipynb"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    cells[1].metadata.jupyter = {"source_hidden": True}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
    browser.get(url_template.format("lab/tree/lectures/trusted.ipynb") + "&reset")
    wait_until_open(browser, "trusted")
    status = f"return {PANEL}.sessionContext.session?.kernel?.status"
    wait_until(lambda: browser.execute_script(status) == "idle")
    execute_command(browser, "notebook:run-all-cells")
    execute_command(browser, "docmanager:save")
    return path


def reopen_without_kernel(browser, name):
    execute_command(browser, "application:close-all")
    without_kernel = {"shouldStart": False, "canStart": False}
    execute_command(
        browser, "docmanager:open", path=f"lectures/{name}", kernelPreference=without_kernel
    )
    wait_until_open(browser, name)


def test_focused_slider_passes_shortcuts_to_jupyterlab(browser, notebook):
    execution_count = f"return {PANEL}.model.cells.get(0).executionCount"
    for selector in ".pcteach-slider input", ".pcteach-slider button":
        control = wait_until(lambda selector=selector: find_visible_elements(browser, selector))[0]
        browser.execute_script(f"{PANEL}.model.setMetadata('marker', arguments[0])", selector)
        control.send_keys(webdriver.Keys.CONTROL, "s")
        wait_until(
            lambda selector=selector: f'"marker": "{selector}"' in notebook.read_text("utf-8")
        )
        previous_count = browser.execute_script(execution_count)
        control.send_keys(webdriver.Keys.SHIFT, webdriver.Keys.ENTER)
        wait_until(lambda old=previous_count: (browser.execute_script(execution_count) or 0) > old)
    execute_command(browser, "docmanager:save")


def test_slider_updates_frame_without_kernel(browser, notebook):
    execute_command(browser, "notebook:shutdown-kernel")
    reopen_without_kernel(browser, notebook.name)
    (range_input,) = wait_until(lambda: find_visible_elements(browser, ".pcteach-slider input"))
    assert get_frame_labels(browser) == ["A line (x = 1)"]
    assert "widget" not in find_visible_elements(browser, ".jp-Cell-outputArea")[0].text
    assert (
        find_visible_elements(browser, 'img[alt="A figure"]')[0].get_property("naturalWidth") > 200
    )
    range_input.send_keys(webdriver.Keys.ARROW_RIGHT)
    assert get_frame_labels(browser) == ["A line (x = 2)"]
    drag = webdriver.ActionChains(browser)
    drag.click_and_hold(range_input).move_by_offset(range_input.size["width"] // 4, 0).perform()
    assert get_frame_labels(browser) == ["A line (x = 3)"]  # The mouse button is still pressed.
    drag.release().perform()
    find_visible_elements(browser, ".pcteach-slider button")[0].click()
    wait_until(
        lambda: get_frame_labels(browser)[0].startswith("No picture for x = 4. ZeroDivisionError")
    )


def compute_contrast_ratio(foreground, background):
    def compute_luminance(colour):
        channels = [float(part) for part in re.findall(r"[\d.]+", colour)[:3]]
        scale = 255 if colour.startswith("rgb") else 1
        linear = [((channel / scale + 0.055) / 1.055) ** 2.4 for channel in channels]
        return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    ratio = compute_luminance(foreground) / compute_luminance(background)
    return max(ratio, 1 / ratio)


def assert_listing_is_readable(browser):
    listing, *_ = wait_until(lambda: find_visible_elements(browser, ".pcteach-listing pre"))
    assert listing.value_of_css_property("white-space") == "pre"  # no line wrapping
    colours = """return [
        [...document.querySelectorAll('.pcteach-listing *')].map(e => getComputedStyle(e).color),
        getComputedStyle(document.querySelector('.jp-Notebook')).backgroundColor]"""
    for theme in "JupyterLab Dark", "JupyterLab Light":
        execute_command(browser, "apputils:change-theme", theme=theme)
        body = browser.find_element("tag name", "body")
        wait_until(lambda body=body, theme=theme: body.get_attribute("data-jp-theme-name") == theme)
        foregrounds, background = browser.execute_script(colours)
        assert (
            min(compute_contrast_ratio(foreground, background) for foreground in set(foregrounds))
            > 4.5
        )


def test_listings_are_readable_in_both_themes(browser, notebook):
    assert_listing_is_readable(browser)


def test_untrusted_notebook_shows_figures_and_captions_and_hides_c_code(browser, notebook):
    """JupyterLab strips the scripts and some styles of an untrusted notebook."""
    copy = nbformat.read(notebook, as_version=4)
    copy.cells[0].source += "\n"
    nbformat.write(copy, notebook.with_name("untrusted.ipynb"))
    reopen_without_kernel(browser, "untrusted.ipynb")
    wait_until(lambda: get_frame_labels(browser) == ["A line (x = 1)"])
    assert "Run All Cells" in find_visible_elements(browser, ".pcteach-slider")[0].text
    assert not find_visible_elements(browser, ".pcteach-slider input")
    assert wait_until(lambda: find_visible_elements(browser, 'img[alt="A figure"]'))[
        0
    ].get_property("naturalWidth")
    # The width is in CSS pixels, not in image pixels.
    assert find_visible_elements(browser, 'img[alt="A figure"]')[0].size["width"] < 400
    assert wait_until(lambda: find_visible_elements(browser, ".pcteach-caption mjx-math"))
    assert find_visible_elements(browser, ".pcteach-caption")[0].text.startswith("Figure 1.1. Of")
    assert find_visible_elements(browser, ".jp-InputPlaceholder")[0].text.startswith(
        "# Plot Figure 1.1"
    )
    assert_listing_is_readable(browser)
    browser.execute_script(f"{PANEL}.content.scrollToItem(4)")
    assert wait_until(lambda: find_visible_elements(browser, "pre.cython.line"))
    assert browser.find_elements("css selector", "pre.cython.code")
    assert not find_visible_elements(browser, "pre.cython.code")
