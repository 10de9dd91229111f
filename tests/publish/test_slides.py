"""The content of the slides. test_slides_browser.py checks their layout."""

import ast
import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from pcteach.course.navigation import find_lectures
from publish import ROOT
from publish.notebooks import read_without_checks
from publish.slides import write_slides
from publish.slides_blocks import Block, parse_blocks, split_sentences
from publish.slides_listings import MAX_COLUMNS, format_code_lines
from publish.slides_plan import plan_slides

pytestmark = pytest.mark.filterwarnings("error:.*which was not found")
parametrize_lectures = pytest.mark.parametrize(
    "path", find_lectures(ROOT / "lectures"), ids=lambda path: f"lecture_{path.stem}"
)
TEXT = """## Coins

Toss $n$ coins, as in [lecture 1](01_binary_perceptron.ipynb). Some land heads,
and others do not. Their mean is

$$ \\frac n2 . $$

- Heads win. So they say.
- Tails lose."""


def create_lecture(*cells):
    return new_notebook(cells=[new_markdown_cell("# 15. Mine\n\nWell. Why? Because."), *cells])


def get_slide_contents(*cells):
    return [
        (s.headline, [block.text for block in s.content])
        for s in plan_slides(create_lecture(*cells))[1:]
    ]


def create_quoting_cell(*quotations):
    return new_markdown_cell(TEXT, metadata={"slides": [{"headline": "H", "keep": [*quotations]}]})


@pytest.mark.parametrize(
    ("quotation", "texts"),
    [
        ("heads, and others", ["Some land heads, and others do not."]),
        ("Toss", ["Toss $n$ coins, as in lecture 1."]),
        ("Toss ... coins", ["Toss $n$ coins."]),
        ("others ... not.", ["Others do not."]),
        ("Their mean", ["Their mean is", "$$ \\frac n2 . $$"]),
        ("\\frac n2", ["$$ \\frac n2 . $$"]),
        ("Heads", ["Heads win."]),
        ("Heads ...", ["Heads win. So they say."]),
    ],
)
def test_quotation_selects_expected_text(quotation, texts):
    assert get_slide_contents(create_quoting_cell(quotation)) == [("H", texts)]


def test_sentences_do_not_end_inside_formulas_or_brackets():
    parts = ["See Fig. 2, at $n! . X$.", "(It is. Really.)", "**Why? So.**", "0.5 is `a. B`."]
    assert [p.text for p in split_sentences(Block("paragraph", " ".join(parts), 0))] == parts


def test_missing_metadata_gives_default_slides_and_empty_list_gives_none():
    kept = ["Toss $n$ coins, as in lecture 1.", "Their mean is", "$$ \\frac n2 . $$"]
    assert get_slide_contents(new_markdown_cell(TEXT)) == [
        ("Coins", [*kept, "Heads win. So they say.", "Tails lose."])
    ]
    assert get_slide_contents(new_markdown_cell(TEXT, metadata={"slides": []})) == []
    assert (
        get_slide_contents(new_code_cell("x = 1"), new_markdown_cell("Now see the next cell."))
        == []
    )


def test_summary_label_groups_following_blocks():
    summary = new_markdown_cell("## What we know\n\n**Proved.**\n\n- a\n- b\n\n**Open.** It. That.")
    assert get_slide_contents(summary) == [
        ("What we know: proved", ["a", "b"]),
        ("What we know: open", ["It.", "That."]),
    ]


def test_unmatched_quotation_warns_and_gives_default_slides():
    with pytest.warns(UserWarning, match='under "Coins" quotes "Dice"'):
        assert get_slide_contents(create_quoting_cell("Dice")) == get_slide_contents(
            new_markdown_cell(TEXT)
        )


@pytest.mark.parametrize("wrong", ["H", ["H"], [{"title": "H"}], [{"keep": "Toss"}], {}])
def test_invalid_metadata_error_names_file_and_section(wrong, tmp_path):
    nbformat.write(
        create_lecture(new_markdown_cell(TEXT, metadata={"slides": wrong})), tmp_path / "a.nb"
    )
    with pytest.raises(ValueError, match=r'a.nb: .* under "Coins" must look like'):
        write_slides(tmp_path / "a.nb", tmp_path / "a.html", "assets")


def test_checks_and_solutions_are_omitted_and_output_is_escaped(tmp_path):
    solution = new_output("display_data", {"text/markdown": "**Solution of 15.1.** SECRET"})
    cells = [
        new_markdown_cell("## Coins"),
        new_code_cell("print(x)", outputs=[new_output("stream", text="<b>1 < 2</b>")]),
        new_code_cell("course.check('15.1', f)", outputs=[new_output("stream", text="SECRET")]),
        new_code_cell("x = 1\ncourse.solution('15.1')", outputs=[solution]),
        new_markdown_cell("### Exercise 15.1: mine (coding)\n\nDo it."),
        new_markdown_cell("My answer is SECRET.", metadata={"tags": ["answer"]}),
    ]
    nbformat.write(create_lecture(*cells), tmp_path / "a.ipynb")
    write_slides(tmp_path / "a.ipynb", tmp_path / "a.html", "assets")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "&lt;b&gt;1 &lt; 2" in page and "Do it." in page and "SECRET" not in page


@pytest.mark.slow
def test_saving_a_lecture_keeps_its_slides(tmp_path):
    specs = [{"headline": "Two", "keep": ["2"]}]
    notebook = create_lecture(
        create_quoting_cell("Toss"), new_code_cell("1 + 1", metadata={"slides": specs})
    )
    nbformat.write(notebook, tmp_path / "a.ipynb")
    subprocess.run([sys.executable, ROOT / ".ci/save_outputs.py", tmp_path / "a.ipynb"], check=True)
    saved = nbformat.read(tmp_path / "a.ipynb", as_version=4)
    assert saved.cells[-1].outputs
    assert [cell.metadata for cell in saved.cells] == [cell.metadata for cell in notebook.cells]


@parametrize_lectures
def test_deck_covers_lecture_and_every_quotation_is_found(path):
    notebook = read_without_checks(path)
    slides, blocks = plan_slides(notebook), parse_blocks(notebook)
    headlines = [slide.headline for slide in slides]
    assert slides[0].is_title and "?" in slides[0].content[0].text
    assert len(set(headlines)) == len(headlines)
    summary = [h for h in headlines if h.startswith("What we know: ")]
    assert len(summary) >= 3 and "proved" in summary[0] and "measured" in " ".join(summary)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert set(re.findall(r"^### (Exercise .*)", prose, re.M)) < set(headlines)

    in_notes = {block.index for slide in slides for block in slide.notes}
    assert {b.index for b in blocks if b.kind in ("paragraph", "item", "formula")} <= in_notes
    on_slides = {block.index for slide in slides for block in slide.content}
    assert {b.index for b in blocks if "pcteach-slider" in b.text} <= on_slides


@parametrize_lectures
def test_listing_strips_only_docstrings_and_annotations(path):
    def normalize_code(code):
        tree = ast.parse(code)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                node.returns, node.body = None, node.body[bool(ast.get_docstring(node)) :]
            elif isinstance(node, ast.arg):
                node.annotation = None
        return "".join(ast.unparse(tree).split())

    for block in parse_blocks(nbformat.read(path, as_version=4)):
        if block.kind == "listing" and block.label.endswith(".py"):
            lines = format_code_lines(block.text)
            assert max(map(len, lines)) <= MAX_COLUMNS
            assert normalize_code("\n".join(lines)) == normalize_code(block.text)
