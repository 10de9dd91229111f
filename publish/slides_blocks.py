"""Parsing of a notebook into blocks, and selection of blocks by quotation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from pcteach.course.figures import FIGURE_CLASS

PROSE = {"paragraph", "item"}
CODE = {"listing", "source", "printed"}
MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin)
KINDS = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "list_item_open": "item",
    "math_block": "formula",
    "math_block_label": "formula",
    "table_open": "table",
    "blockquote_open": "quote",
    "fence": "quote",
    "html_block": "quote",
}
INDIVISIBLE_SPAN = re.compile(r"\$\$.*?\$\$|\$.*?\$|`.*?`|\[.*?\]\(.*?\)|\b(?:Figs?|e\.g|i\.e)\.")
SENTENCE_END = re.compile(r"[.?!][*)\"]* (?=[^a-z∎])")
DEFINITION = re.compile(r"^(?:cp?)?def ", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """A block of Markdown, a function or an output, or a part of one."""

    kind: str  # a value of KINDS, one of CODE, or "figure"
    text: str
    cell: int
    index: int = 0  # index of the enclosing block in the notebook
    section: str = ""
    label: str = ""  # an item's bullet or number, a listing's file, or a figure's alt text


def _parse_markdown(source: str, cell: int) -> Iterator[Block]:
    source = re.sub(r"\[([^\]]*)\]\([\w./]+\.ipynb[^)]*\)", r"\1", source)
    lines = source.splitlines()
    for token in MARKDOWN.parse(source):
        kind = KINDS.get(token.type)
        if not (kind and token.map and token.level == (kind == "item")):
            continue
        text, label = "\n".join(lines[slice(*token.map)]).strip(), ""
        if kind == "item":
            label, _, text = text.partition(" ")
        elif kind == "heading":
            text = text.splitlines()[0]  # drop the underline of a setext heading
        if text.startswith(("![", "<img")):
            kind = "figure"
        elif kind in PROSE or kind == "heading":
            text = " ".join(text.lstrip("#").split())
        yield Block(kind, text, cell, label=label)


def _split_definitions(kind: str, code: str, cell: int, file: str = "") -> Iterator[Block]:
    for text in re.split(r"\n\n\n+(?=\S)", code.strip()):
        yield Block(kind, text, cell, label=file)


def _extract_figure(html: str) -> str:
    """Return the image or slider of a `course.show` or `course.slider` output, without caption."""
    return str(BeautifulSoup(html, "html.parser").select(f".{FIGURE_CLASS} > *")[0])


def _parse_outputs(outputs: list[Any], cell: int) -> Iterator[Block]:
    for output in outputs:
        data = output.get("data", {})
        html, plain = data.get("text/html", ""), data.get("text/plain", "")
        if FIGURE_CLASS in html:
            yield Block("figure", _extract_figure(html), cell, label=plain)
        elif kind := next((kind for kind in data if kind.startswith("image/")), None):
            content = f",{quote(data[kind])}" if "svg" in kind else f";base64,{data[kind]}"
            image = f'<img alt="" src="data:{kind}{content}">'
            yield Block("figure", html or image, cell, label=plain if html else "")
        elif "pcteach-listing" in html:
            _, *parts = re.split(r"^# (\S+\.pyx?)\n", plain, flags=re.MULTILINE)
            for file, code in zip(parts[::2], parts[1::2], strict=True):
                yield from _split_definitions("listing", code, cell, file)
        elif output.get("name") == "stdout" and output.text.strip():
            yield Block("printed", output.text.rstrip(), cell)
        elif output.output_type == "execute_result" and not plain.startswith(("<", "[<")):
            yield Block("printed", plain, cell)


def parse_blocks(notebook: Any) -> list[Block]:
    """Return all blocks of `notebook` in order, except those of cells tagged `answer`."""
    found: list[Block] = []
    section = ""
    for index, cell in enumerate(notebook.cells):
        if "answer" in cell.metadata.get("tags", []):
            continue
        if cell.cell_type == "code":
            cell_blocks = [
                *_split_definitions("source", cell.source, index),
                *_parse_outputs(cell.outputs, index),
            ]
        else:
            cell_blocks = (
                list(_parse_markdown(cell.source, index)) if cell.cell_type == "markdown" else []
            )
        for block in cell_blocks:
            section = block.text if block.kind == "heading" else section
            found.append(replace(block, index=len(found), section=section))
    return found


def split_sentences(block: Block) -> list[Block]:
    """Split a paragraph or list item into sentences."""
    masked = INDIVISIBLE_SPAN.sub(lambda match: "X" * len(match[0]), block.text)
    ends = [
        match.end()
        for match in SENTENCE_END.finditer(masked)
        if (before := masked[: match.end()]).count("**") % 2 == before.count("*") % 2 == 0
        and before.count("(") <= before.count(")")
    ]
    spans = zip([0, *ends], [*ends, None], strict=True)
    return [replace(block, text=block.text[start:end].strip()) for start, end in spans]


def append_formula(block: Block, blocks: list[Block]) -> list[Block]:
    """Return `block`, followed by the displayed formula that continues its sentence, if any."""
    following = blocks[block.index + 1 : block.index + 2]
    is_unfinished = (
        blocks[block.index].text.endswith(block.text[1:]) and block.text[-1] not in ".?!"
    )
    if block.kind in PROSE and is_unfinished and following and following[0].kind == "formula":
        return [block, *following]
    return [block]


def _extract_excerpt(block: Block, quotation: str) -> Block | None:
    first, ellipsis, last = (part.strip() for part in quotation.partition(" ..."))
    text = block.text
    start = text.find(first)
    if start < 0 or not first or block.kind in {"heading", "figure"}:
        return None
    if not ellipsis or block.kind not in PROSE | CODE:
        parts = split_sentences(block) if block.kind in PROSE else [block]
        return next((part for part in parts if first in part.text), None)
    end = text.find(last, start + len(first)) if last else len(text)
    if end < 0:
        return None
    end += len(last)
    if block.kind in PROSE:
        excerpt = text[start:end]
        if start:
            excerpt = re.sub(r"^\**[a-z]", lambda letter: letter[0].upper(), excerpt)
        full_stop = "." * (end < len(text) and not excerpt.rstrip("*)").endswith(tuple(".?!:")))
        return replace(block, text=excerpt + full_stop)
    start, end = text.rfind("\n", 0, start) + 1, f"{text}\n".find("\n", end)
    ellipsis_line = "\n..." if block.kind != "printed" and end < len(text) else ""
    return replace(block, text=text[start:end] + ellipsis_line)


def resolve_quotation(quotation: str, cell: int, blocks: list[Block]) -> list[Block]:
    """Return the blocks that `quotation` selects in the matching cell nearest to `cell`."""

    def compute_search_rank(block: Block) -> tuple[bool, int, bool]:
        # Rank source code last, because it repeats the text that it prints or checks.
        is_incidental = block.kind == "source" and not DEFINITION.match(quotation)
        return is_incidental, abs(block.cell - cell), block.cell < cell

    excerpts = (
        _extract_excerpt(block, quotation) for block in sorted(blocks, key=compute_search_rank)
    )
    found = next(filter(None, excerpts), None)
    return append_formula(found, blocks) if found else []
