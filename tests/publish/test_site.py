"""The website, in a browser that has no network.

With ``PCTEACH_SITE=site``, this checks every page that `make site` built. Otherwise it builds the
manual and two lectures itself, without slides and handouts.
"""

import json
import os
import re
import shutil
import threading
from contextlib import suppress
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import unquote, urlsplit

import pytest

pytest.importorskip("myst_nb")

from nbformat.v4 import new_markdown_cell, new_notebook
from selenium.common import TimeoutException
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

import publish.pages
from pcteach.course.navigation import find_lectures
from publish import ROOT
from publish.browser import HAS_CHROMIUM, launch_chromium, load_page, resize_viewport

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (HAS_CHROMIUM and shutil.which("npm")), reason="needs chromium and npm"),
]
PREBUILT_SITE = os.environ.get("PCTEACH_SITE")
LECTURES = [
    path
    for path in find_lectures(ROOT / "lectures")
    if PREBUILT_SITE or path.name[:2] in ("08", "11")
]
LECTURE_8 = "lectures/08_beta_mismatch.html"
LAYOUT_ERRORS_SCRIPT = Path(__file__).with_name("layout_errors.js").read_text("utf-8")
WHEEL = "pcteach-0.1.0+wheels-cp314-abi3-macosx_11_0_arm64.whl"


def list_pages(site):
    found = (path.relative_to(site).as_posix() for path in sorted(site.rglob("*.html")))
    return [page for page in found if not page.startswith("slides/")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if PREBUILT_SITE:
        return Path(PREBUILT_SITE).resolve()
    directory = tmp_path_factory.mktemp("a sité")
    (directory / WHEEL).write_bytes(b"a wheel")
    prepare_notebook = publish.pages._prepare_notebook

    def prepare_or_stub_notebook(path):
        title = new_notebook(cells=[new_markdown_cell(f"# {path.stem}")])
        return prepare_notebook(path) if path in LECTURES else title

    with mock.patch("publish.pages._prepare_notebook", prepare_or_stub_notebook):
        publish.pages.write_pages(directory / "site", [directory / WHEEL])
    return directory / "site"


@pytest.fixture(scope="module")
def server(site):
    """The site's URL on a static server that serves it from a subdirectory."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/{site.name}"
        httpd.shutdown()


@pytest.fixture(scope="module")
def session():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def browser(session):
    """Fail the test if the browser logs a script error or a failed request."""
    yield session
    assert not [line["message"] for line in session.get_log("browser")]


@pytest.fixture(params=["file", "server"])
def base_url(request, site):
    return site.as_uri() if request.param == "file" else request.getfixturevalue("server")


def find_visible_elements(browser, css):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())", css
    )


def wait_until(browser, condition):
    return WebDriverWait(browser, 20, 0.05).until(lambda _: condition())


def find_layout_errors(browser, width):
    """Return the layout errors. Code and tables may scroll only if `width` is below 1366."""
    scrollable = "pre, .highlight, .table-wrapper, .text_html:has(> table), "
    browser.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")
    return browser.execute_script(
        LAYOUT_ERRORS_SCRIPT, (scrollable if width < 1366 else "") + "div.cython"
    )


def assert_layout_at_widths(browser, url, first, *others):
    resize_viewport(browser, first, 800)
    load_page(browser, url)
    assert find_layout_errors(browser, first) == []
    for width in others:
        resize_viewport(browser, width, 800)
        with suppress(TimeoutException):  # formulas are retypeset after a delay
            wait_until(browser, lambda width=width: not find_layout_errors(browser, width))
        assert find_layout_errors(browser, width) == []


@pytest.mark.parametrize("page", list_pages(Path(PREBUILT_SITE)) if PREBUILT_SITE else [LECTURE_8])
def test_formulas_are_typeset_and_nothing_overflows(browser, site, page):
    assert_layout_at_widths(browser, f"{site.as_uri()}/{page}", 390, 1366)
    formulas = len(re.findall(r'class="math notranslate', (site / page).read_text("utf-8")))
    assert len(find_visible_elements(browser, ".math > mjx-container > mjx-math")) >= formulas


def test_layout_adapts_to_resized_viewport(browser, site):
    widths = [1920, 1320, 1024, 768, 390] if PREBUILT_SITE else [1920, 390]
    assert_layout_at_widths(browser, f"{site.as_uri()}/{LECTURE_8}", *widths)


def test_layout_check_detects_each_kind_of_error(browser, site):
    resize_viewport(browser, 1366, 800)
    load_page(browser, f"{site.as_uri()}/docs/install.html")
    browser.execute_script(
        "document.querySelector('article pre').append('x'.repeat(200));"
        "document.querySelector('article pre').style.whiteSpace = 'pre';"
        "document.querySelector('article p').append('$x$');"
        "document.querySelector('.content').style.flex = '0 0 70em'"
    )
    found = {error.partition(":")[0] for error in find_layout_errors(browser, 1366)}
    assert found >= {"overflows", "raw TeX", "outside the viewport", "horizontal scrollbar"}


def test_lecture_page_works_without_kernel_or_network(browser, base_url):
    resize_viewport(browser, 1366, 800)
    load_page(browser, f"{base_url}/{LECTURE_8}")
    assert len(find_visible_elements(browser, "mjx-math")) > 100
    assert browser.execute_script(
        "return [...document.fonts].some(f => /MJX/.test(f.family) && f.status == 'loaded')"
    )
    loaded = browser.execute_script("return performance.getEntriesByType('resource')")
    assert not [entry["name"] for entry in loaded if not entry["name"].startswith(base_url)]

    def get_frame_label():
        (image,) = find_visible_elements(browser, ".pcteach-slider [title] img")
        assert image.get_property("naturalWidth") > 300
        return image.get_attribute("alt").rpartition("(")[2]

    assert get_frame_label() == "β = 0.7)"
    find_visible_elements(browser, ".pcteach-slider input")[0].send_keys(Keys.ARROW_RIGHT)
    assert get_frame_label() == "β = 0.85)"
    find_visible_elements(browser, ".pcteach-slider button")[0].send_keys(Keys.ENTER)
    wait_until(browser, lambda: get_frame_label() == "β = 1)")

    figure = find_visible_elements(browser, "article img")[0]
    figure.send_keys(Keys.ENTER)
    (enlarged,) = find_visible_elements(browser, "dialog img")
    assert 1.3 * figure.size["width"] < enlarged.size["width"] <= 1366
    enlarged.click()
    assert not find_visible_elements(browser, "dialog img")

    solution = find_visible_elements(browser, "details.help")[3]
    assert "def bayes_chain" not in solution.text
    solution.find_element("tag name", "summary").send_keys(Keys.ENTER)
    assert "def bayes_chain" in solution.text


def test_search_finds_lectures_and_functions(browser, base_url):
    for word, page in (
        ("plateau", LECTURE_8),
        ("find_clique", "api.html#pcteach.clique.find_clique"),
    ):
        load_page(browser, f"{base_url}/search.html?q={word}")
        wait_until(
            browser, lambda page=page: find_visible_elements(browser, f'.search a[href*="{page}"]')
        )


def test_listing_colours_match_the_theme(browser, site):
    load_page(browser, f"{site.as_uri()}/lectures/11_reference_to_cython.html")
    get_brightness_script = """return [...document.querySelectorAll(arguments[0])].map(element => {
        const foreground = getComputedStyle(element).color;
        const getBackground = e => getComputedStyle(e).backgroundColor;
        while (getBackground(element) == 'rgba(0, 0, 0, 0)') element = element.parentElement;
        return [foreground, getBackground(element)].map(colour => +colour.match(/\\d+/g)[1]) })"""
    for theme in "dark", "light":
        browser.execute_script("document.body.dataset.theme = arguments[0]", theme)
        for css in ".pcteach-listing pre", ".cell_input pre", ".text_plain pre", ".text_html td":
            colours = browser.execute_script(get_brightness_script, css)
            assert colours, css
            for foreground, background in colours:
                assert (
                    foreground - background if theme == "dark" else background - foreground
                ) > 128, (theme, css)


def test_internal_links_resolve_and_no_resource_is_external(site):
    @cache
    def read_text(path):
        return path.read_text("utf-8")

    for page in list_pages(site):
        for tag, url in re.findall(r'<(\w+) [^<>]*?(?:href|src)="([^"]*)"', read_text(site / page)):
            scheme, host, path, _, anchor = urlsplit(url[:500])
            if host or scheme:
                assert tag == "a" or scheme == "data", (page, url)
            elif PREBUILT_SITE or not re.match(r"\.\./(slides|handouts)/", path):
                target = ((site / page).parent / unquote(path)).resolve() if path else site / page
                assert target.is_file() and target.is_relative_to(site), (page, url)
                assert not anchor or f'id="{unquote(anchor)}"' in read_text(target), (page, url)


@pytest.mark.parametrize("lecture", LECTURES, ids=lambda path: path.stem)
def test_lecture_page_has_downloads_sliders_and_solutions(site, lecture):
    page = (site / "lectures" / f"{lecture.stem}.html").read_text("utf-8")
    for file in "notebooks/{}.ipynb", "slides/{}.html", "handouts/{}.pdf":
        assert f'href="../{file.format(lecture.stem)}"' in page
    assert (site / "notebooks" / lecture.name).read_bytes() == lecture.read_bytes()
    source = "".join("".join(c["source"]) for c in json.loads(lecture.read_bytes())["cells"])
    assert page.count('<input type="range"') == source.count("course.slider(")
    assert page.count("<summary>Solution") == source.count("### Exercise ")


def test_install_page_links_to_each_download(site):
    page = (site / "docs/install.html").read_text("utf-8")
    linked_files = {unquote(name) for name in re.findall(r'href="\.\./downloads/(.*?)"', page)}
    assert linked_files == {file.name for file in (site / "downloads").iterdir()}
    if PREBUILT_SITE:
        assert linked_files > {wheel.name for wheel in ROOT.glob("wheels/*.whl")}
    else:
        assert linked_files == {WHEEL} and "macOS, Apple silicon" in page


def test_download_link_saves_notebook(browser, base_url, tmp_path):
    behavior = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", behavior)
    load_page(browser, f"{base_url}/lectures/11_reference_to_cython.html")
    find_visible_elements(browser, ".download-links a")[0].send_keys(Keys.ENTER)
    saved = tmp_path / "11_reference_to_cython.ipynb"
    original = (ROOT / "lectures" / saved.name).read_bytes()
    wait_until(browser, lambda: saved.exists() and saved.read_bytes() == original)
