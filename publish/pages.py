"""The website's pages: the manual and the saved lectures, built with Sphinx."""

import inspect
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, unquote

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat.v4 import new_markdown_cell

from pcteach.course.copying import START_PAGE
from pcteach.course.exercises import Exercise, load_exercises
from pcteach.course.navigation import find_lectures, group_lectures
from publish import ROOT
from publish.assets import copy_assets
from publish.notebooks import is_blank_answer

PLATFORMS = {
    r"win_amd64": "Windows",
    r"macosx.*arm64": "macOS, Apple silicon",
    r"macosx.*x86_64": "macOS, Intel",
    r"linux.*x86_64": "Linux, x86-64",
    r"linux.*aarch64": "Linux, ARM",
    r"\.tar\.gz": "Any (source)",
}
SECTION_LINK = re.compile(r"(\]\((?:\w+\.ipynb)?#)([^)]+)")
STATIC_SITE_NOTE = """\
```{note}
On this website every lecture has already been run. Its sliders move, its figures enlarge at a
click, and hints and solutions unfold. To change the numbers, [install](../docs/install.md) it.
```"""


def _format_download_links(name: str) -> str:
    return (
        f'<p class="download-links"><a href="../notebooks/{name}.ipynb" download>Notebook</a> '
        f'<a href="../slides/{name}.html">Slides</a> '
        f'<a href="../handouts/{name}.pdf">Handout (PDF)</a> '
        '<a href="../docs/install.html">How to run it</a></p>'
    )


def _convert_section_link(match: re.Match[str]) -> str:
    """Convert Jupyter's anchor, a heading with hyphens for spaces, to MyST's."""
    return match[1] + default_slugify(unquote(match[2]))


def _create_help_cell(exercise: Exercise) -> Any:
    """Return a Markdown cell with the hint and solution in collapsed ``<details>`` elements."""
    code = f"\n\n```python\n{exercise.listing()}\n```" if exercise.code else ""
    hint, solution = inspect.cleandoc(exercise.hint), inspect.cleandoc(exercise.solution) + code
    return new_markdown_cell(
        "\n\n".join(
            f'<details class="help"><summary>{title}</summary>\n\n{text}\n\n</details>'
            for title, text in [("Hint", hint), ("Solution", solution)]
        )
    )


def _prepare_notebook(path: Path) -> Any:
    """Read a lecture, add download links and solutions, and drop checks and blank answers."""
    notebook = nbformat.read(path, as_version=4)
    exercises, cells, number = load_exercises(int(path.name[:2])), [], ""
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            cell.source = SECTION_LINK.sub(_convert_section_link, cell.source)
            if cell.source.startswith("# "):
                title, _, rest = cell.source.partition("\n")
                preamble = (
                    STATIC_SITE_NOTE
                    if path.name == START_PAGE
                    else _format_download_links(path.stem)
                )
                cell.source = f"{title}\n\n{preamble}\n\n{rest}"
            if heading := re.search(r"^### Exercise ([\d.]+):", cell.source, re.MULTILINE):
                number = heading[1]
        if "plot" in tags:  # myst-nb folds the source of a cell with this tag
            tags.append("hide-input")
            cell.metadata.mystnb = {
                "code_prompt_show": "Show plot code",
                "code_prompt_hide": "Hide plot code",
            }
        if not (is_blank_answer(cell) or {"check", "claims", "navigation"} & set(tags)):
            cells.append(cell)
        if "answer" in tags:
            cells.append(_create_help_cell(exercises[number]))
    notebook.cells = cells
    return notebook


def _format_download_table(downloads: Sequence[Path]) -> str:
    rows = ["| Computer | File | MB |", "|---|---|--:|"]
    for file in downloads:
        platform = next((PLATFORMS[key] for key in PLATFORMS if re.search(key, file.name)), "Other")
        link = f'<a href="../downloads/{quote(file.name)}" download>{file.name}</a>'
        rows.append(f"| {platform} | {link} | {file.stat().st_size / 1e6:.0f} |")
    return "\n".join(rows)


def _format_course_toctrees() -> str:
    """Return one Sphinx toctree for the start page and one for each part of the course."""
    parts = {"The course": [Path(START_PAGE)]} | group_lectures(ROOT / "lectures")
    toctrees = []
    for title, paths in parts.items():
        entries = "".join(f"lectures/{path.stem}\n" for path in paths)
        toctrees.append(f"```{{toctree}}\n:hidden:\n:caption: {title}\n\n{entries}```\n\n")
    return "".join(toctrees)


def run_sphinx(source: Path, output_directory: Path) -> None:
    """Build the pages in `source` as HTML, treating warnings as errors."""
    with TemporaryDirectory() as temporary_directory:  # myst-nb creates a sibling directory
        options = [
            "--quiet",
            "--fail-on-warning",
            "--conf-dir",
            "docs",
            "--doctree-dir",
            temporary_directory,
        ]
        html = Path(temporary_directory, "html")
        command = [sys.executable, "-m", "sphinx", *options, str(source), str(html)]
        subprocess.run(command, cwd=ROOT, check=True)
        shutil.copytree(html, output_directory, dirs_exist_ok=True)


def write_pages(site: Path, downloads: Sequence[Path]) -> None:
    """Write the site except its slides and handouts, and link to the files in `downloads`."""
    lectures = find_lectures(ROOT / "lectures")
    with TemporaryDirectory() as temporary_directory:
        source = Path(temporary_directory)
        # An allowlist, so that other files, such as the homework's solutions, are not published.
        for pattern in "CHANGELOG.md", "docs/*.md", "docs/*.png", "data/*.*", "lectures/*.md":
            for file in ROOT.glob(pattern):
                (source / file.relative_to(ROOT)).parent.mkdir(exist_ok=True)
                shutil.copy(file, source / file.relative_to(ROOT))
        for path in ROOT / "lectures" / START_PAGE, *lectures:
            nbformat.write(_prepare_notebook(path), source / "lectures" / path.name)
        readme, manual_toctree = (
            (ROOT / name).read_text("utf-8") for name in ("README.md", "docs/contents.txt")
        )
        index = f"{readme}\n{_format_course_toctrees()}{manual_toctree}"
        (source / "index.md").write_text(index, "utf-8")
        install = source / "docs/install.md"
        text = install.read_text("utf-8").replace(
            "<!-- downloads -->", _format_download_table(downloads)
        )
        install.write_text(text, "utf-8")
        run_sphinx(source, site)
    copy_assets(site / "_static")
    for subdirectory, files in {"notebooks": lectures, "downloads": downloads}.items():
        (site / subdirectory).mkdir(exist_ok=True)
        for file in files:
            shutil.copy(file, site / subdirectory)
    for path in lectures:  # see saveNotebook in site.js
        call = f"saveNotebook(...{json.dumps([path.name, path.read_text('utf-8')])})"
        (site / "notebooks" / f"{path.name}.js").write_text(call, "utf-8")
