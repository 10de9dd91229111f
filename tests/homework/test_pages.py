"""The lecturer's pages, as Chromium displays them."""

import shutil

import pytest
from bs4 import BeautifulSoup
from homework.support import TEXT

from pcteach.homework.notebooks import parse_cell
from pcteach.homework.pages import render_markdown

pytestmark = pytest.mark.slow


def test_svg_plot_is_shown(cohort):
    image = cohort.read_page("answers/question_3").find("a", string="a").find_next("img")
    assert image["src"].startswith("data:image/svg+xml;base64,")


def test_submitted_files_are_linked_and_html_becomes_text(cohort):
    links = cohort.read_page("answers/question_2").select("p a")
    targets = {link.text: cohort.results / "answers" / link["href"] for link in links}
    assert targets["a/proof.pdf"].read_bytes() == b"%PDF" and targets["a/x.html"].suffix == ".txt"


@pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium")
def test_browser_shows_every_image_and_formula(cohort):
    from selenium import webdriver
    from selenium.webdriver.support.wait import WebDriverWait

    options = webdriver.ChromeOptions()
    for argument in "--headless", "--no-sandbox", "--window-size=1000,3000":
        options.add_argument(argument)
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.get((cohort.results / "answers/question_2.html").as_uri())

        def select_all(selector, expression):
            script = f"return [...document.querySelectorAll('{selector}')].map(e => {expression})"
            return browser.execute_script(script)

        WebDriverWait(browser, 60).until(lambda _: select_all("section:nth-of-type(4) math", "1"))
        assert "STIXMathJax" in browser.page_source  # The package bundles only this font.
        assert select_all("img", "e.naturalWidth") == [10, 20, 25, 30, 40, 50]
        formulas = select_all("section:not(:first-of-type) > p math", "e.outerHTML")
        assert formulas[0].count("<mtr>") == 2 and 'mathvariant="double-struck">E<' in formulas[0]
        # LaTeX macros are scoped to one submission.
        assert "\\E" in formulas[1] and "α" in formulas[-1]
        assert not any(url.startswith("javascript") for url in select_all("a", "e.href"))


@pytest.mark.parametrize(
    "source",
    [
        r"$\text{<img/src=x/onerror=f()>}$",
        r"$\frac{<img src=x>$ and \begin{x}<img src=x>\end{x}",
        "[x](javascript:f()) ![x](https://example.invalid/x.png) ![x](attachment:missing.png)",
        "```<img>\n<img src=x>\n```\n# <img src=x onerror=f()>",
        "</div></section><style>*{display:none}</style><iframe src=x></iframe><p onclick=f()>",
        ">" * 3000 + " $" + "{" * 3000 + "$",
    ],
    ids=range(6),
)
def test_markdown_produces_no_active_content(source):
    text = render_markdown(parse_cell(TEXT(source)))
    page = BeautifulSoup(text, "html.parser")
    assert not page.select("img[src], style, iframe, script") and "</section>" not in text
    assert not [tag for tag in page.find_all() if tag.attrs]
