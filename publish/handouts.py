"""A4 handouts: nbconvert converts a lecture to HTML, and Chromium prints that to PDF."""

import base64
import html
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter
from selenium import webdriver

from publish.assets import format_mathjax_tags
from publish.browser import load_page, resize_viewport
from publish.notebooks import is_blank_answer, read_without_checks

TEXT_WIDTH = 680  # the 180 mm between the margins of handout.css, in pixels


def _expand_slider(page: BeautifulSoup, slider: Any) -> None:
    """Replace `slider` by its first, middle and last frames, each captioned with its value."""
    frames = slider.select("div[title]")
    container = page.new_tag("div", attrs={"class": "frames"})
    for index in sorted({0, len(frames) // 2, len(frames) - 1}):
        figure = page.new_tag("figure")
        caption = f"The slider at {frames[index]['title']}"
        figure.extend([*frames[index].contents, page.new_tag("figcaption", string=caption)])
        container.append(figure)
    slider.replace_with(container)


def render_handout(lecture: Path, assets_url: str) -> str:
    """Return the handout's HTML. `assets_url` is the directory that contains MathJax."""
    notebook = read_without_checks(lecture)
    notebook.cells = [cell for cell in notebook.cells if not is_blank_answer(cell)]
    for cell in notebook.cells:
        if "plot" in cell.metadata.get("tags", []):
            cell.metadata.transient = {"remove_source": True}  # nbconvert keeps only the outputs
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
    page = BeautifulSoup(exporter.from_notebook_node(notebook)[0], "html.parser")
    for slider in page.select(".pcteach-slider"):
        _expand_slider(page, slider)
    for listing in page.select(".pcteach-listing pre"):  # allow page breaks between functions
        functions = listing.decode_contents().split("\n\n\n")
        blocks = "".join(f"<pre>{function}</pre>" for function in functions)
        listing.replace_with(BeautifulSoup(blocks, "html.parser"))
    for link in page.select("a:not([href^=http])"):  # the PDF would contain a local path
        link.unwrap()
    title = page.select("h1")[0].get_text()
    footer = f"@page {{ @bottom-left {{ content: {json.dumps(title, ensure_ascii=False)} }} }}"
    style = Path(__file__).with_name("handout.css").read_text("utf-8")
    highlight_style = HtmlFormatter(style="friendly", nobackground=True).get_style_defs(
        ".highlight"
    )
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{html.escape(title)}</title>'
        f"<style>{highlight_style}\n{style}\n{footer}</style>{format_mathjax_tags(assets_url)}<body>{page}"
    )


def write_handout(
    browser: webdriver.Chrome, lecture: Path, output_path: Path, assets_directory: Path
) -> None:
    """Print `lecture` to the PDF file `output_path`, and leave its page open in `browser`."""
    with TemporaryDirectory() as temporary_directory:
        page = Path(temporary_directory, "handout.html")
        page.write_text(render_handout(lecture, assets_directory.resolve().as_uri()), "utf-8")
        resize_viewport(browser, TEXT_WIDTH, 1000)  # MathJax breaks lines at load time
        load_page(browser, page.as_uri())
        options = ["preferCSSPageSize", "printBackground", "generateDocumentOutline"]
        pdf = browser.execute_cdp_cmd("Page.printToPDF", dict.fromkeys(options, True))
    output_path.parent.mkdir(parents=True, exist_ok=True)
    output_path.write_bytes(base64.b64decode(pdf["data"]))
