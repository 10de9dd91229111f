"""A lecture's slides: ``python -m publish.slides lectures/NN_name.ipynb``.

The plan becomes a notebook with one cell for each step of a slide, and nbconvert renders that.
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from nbconvert import SlidesExporter
from nbformat.v4 import new_markdown_cell, new_notebook, new_raw_cell

from publish import ROOT
from publish.assets import copy_assets, format_mathjax_tags
from publish.notebooks import read_without_checks
from publish.slides_blocks import CODE, PROSE, Block
from publish.slides_listings import (
    MAX_LINES,
    find_interpreter_lines,
    format_code_lines,
    format_output,
    highlight_lines,
)
from publish.slides_plan import Slide, plan_slides

MAX_TABLE_ROWS = 8


def _split_evenly(lines: list[str], max_size: int) -> list[list[str]]:
    size = math.ceil(len(lines) / math.ceil(len(lines) / max_size)) if lines else 1
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def _format_markdown(block: Block) -> str:
    return f"{block.label} {block.text}" if block.kind == "item" else block.text


def _split_equations(formula: str) -> str:
    """Split `formula` at each top-level qquad, so that lines can break between equations."""
    parts = formula.strip("$").split(r"\qquad")
    pairs = ("{", "}"), (r"\begin", r"\end"), (r"\left(", r"\right)"), (r"\left[", r"\right]")
    is_nested = any(part.count(a) != part.count(b) for part in parts for a, b in pairs)
    if is_nested or r"\tag" in formula or not formula.endswith("$$"):
        return formula
    return "\n\n".join(f"$$ {' '.join(part.splitlines())} $$" for part in parts)


def _format_listings(blocks: list[Block], outputs: list[Any]) -> Iterator[str]:
    """Pack functions into listings of MAX_LINES; split only a function that exceeds it."""
    listings: list[list[str]] = []
    for lines in (format_code_lines(block.text) for block in blocks):
        if listings and len(listings[-1]) + len(lines) < MAX_LINES:
            listings[-1] += ["", *lines]
        else:
            listings += _split_evenly(lines, MAX_LINES)
    interpreter_lines = find_interpreter_lines(
        "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    )
    return (highlight_lines(lines, interpreter_lines) for lines in listings)


def _format_blocks(kind: str, blocks: list[Block], outputs: list[Any]) -> Iterator[str]:
    """Yield Markdown or HTML for `blocks` of one kind and cell, in slide-sized parts."""
    if kind in {"listing", "source"}:
        yield from _format_listings(blocks, outputs)
        return
    if kind == "item":  # sentences of one item share its bullet
        items = [list(parts) for _, parts in groupby(blocks, lambda block: block.index)]
        blocks = [replace(parts[0], text=" ".join(p.text for p in parts)) for parts in items]
    for block in blocks:
        lines = block.text.splitlines()
        if kind == "printed":
            yield format_output(lines)
        elif kind == "table" and lines[2:]:
            yield from (
                "\n".join(lines[:2] + rows) for rows in _split_evenly(lines[2:], MAX_TABLE_ROWS)
            )
        elif kind == "formula":
            yield _split_equations(block.text)
        else:
            yield _format_markdown(block)


def _create_body_cells(slide: Slide, notebook: Any) -> Iterator[Any]:
    """Yield the cells of a slide's body. slides.js moves any overflow to a new slide."""
    for (kind, cell), blocks in groupby(slide.content, lambda block: (block.kind, block.cell)):
        source_cell = notebook.cells[cell]
        create_cell = new_raw_cell if source_cell.cell_type == "code" else new_markdown_cell
        for text in _format_blocks(kind, list(blocks), source_cell.get("outputs", [])):
            yield create_cell(
                text, metadata={"kind": kind}, attachments=source_cell.get("attachments", {})
            )


def _create_slide_cells(slide: Slide, notebook: Any) -> Iterator[Any]:
    def set_slide_type(cell: Any, slide_type: str) -> Any:
        cell.metadata.slideshow = {"slide_type": slide_type}
        return cell

    metadata = {"title": slide.is_title, "section": slide.section}
    yield set_slide_type(new_markdown_cell(f"## {slide.headline}", metadata=metadata), "slide")

    # Reveal a derivation incrementally, each formula together with its introductory text.
    kinds = {block.kind for block in slide.content}
    is_incremental = "formula" in kinds and not kinds & (CODE | {"figure"})
    step, previous_cell = -1, None
    for cell in _create_body_cells(slide, notebook):
        continues_sentence = (
            previous_cell
            and previous_cell.metadata.kind in PROSE
            and cell.metadata.kind == "formula"
        )
        step += not continues_sentence
        cell.metadata.step, previous_cell = step, cell
        yield set_slide_type(cell, "fragment" if is_incremental and step else "-")
    yield set_slide_type(
        new_markdown_cell("\n\n".join(map(_format_markdown, slide.notes))), "notes"
    )


def write_slides(notebook: Path, output_path: Path, assets_url: str) -> None:
    """Write the slides of a saved lecture. `assets_url` locates the output of `copy_assets`."""
    lecture = read_without_checks(notebook)
    try:
        slides = plan_slides(lecture)
    except ValueError as error:
        raise ValueError(f"{notebook.name}: {error}") from None
    deck = new_notebook()
    deck.cells = [cell for slide in slides for cell in _create_slide_cells(slide, lecture)]
    exporter = SlidesExporter(
        template_file=str(ROOT / "publish" / "slides.html.j2"),
        reveal_url_prefix=f"{assets_url}/reveal.js",
        exclude_anchor_links=True,
        embed_images=True,
    )
    resources = {
        "metadata": {"path": str(notebook.parent), "name": slides[0].headline},
        "mathjax_tags": format_mathjax_tags(assets_url),
    }
    page, _ = exporter.from_notebook_node(deck, resources)
    output_path.parent.mkdir(parents=True, exist_ok=True)
    output_path.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    output_directory = ROOT / "build" / "slides"
    copy_assets(output_directory / "assets")
    for path in map(Path, sys.argv[1:]):
        write_slides(path, output_directory / f"{path.stem}.html", "assets")
        print(output_directory / f"{path.stem}.html")
