"""Assignment of a notebook's blocks to slides and speaker notes."""

import html
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from publish.slides_blocks import (
    CODE,
    Block,
    append_formula,
    parse_blocks,
    resolve_quotation,
    split_sentences,
)

SUMMARY = "What we know"
OUTPUT_PRIORITY = {"figure": 0, "listing": 1, "printed": 2}  # the lowest value has precedence


@dataclass
class Slide:
    headline: str
    content: list[Block]
    position: int  # the block index at which this slide's notes start
    is_title: bool = False
    section: str = ""  # shown in the footer, unless the headline starts with it
    notes: list[Block] = field(default_factory=list)


def _plan_opening_slides(title: Block, blocks: list[Block]) -> Iterator[Slide]:
    """Yield the title slide with the opening question, then the slide of aims."""
    paragraphs = [block for block in blocks if block.kind == "paragraph"]
    question = split_sentences(paragraphs[0]) if paragraphs else []
    question_indices = [index for index, sentence in enumerate(question) if "?" in sentence.text]
    text = " ".join(
        sentence.text
        for sentence in question[: question_indices[-1] + 1 if question_indices else 1]
    )
    content = [replace(first, text=text) for first in question[:1]]
    yield Slide(title.text, content, title.index, is_title=True)
    aims = [block for block in blocks if block.kind == "item"]
    for introduction in paragraphs:
        if aims and introduction.index == aims[0].index - 1 and introduction.text.endswith(":"):
            yield Slide(
                split_sentences(introduction)[-1].text.rstrip(":"), aims, introduction.index
            )


def _plan_closing_slides(section: str, blocks: list[Block]) -> Iterator[Slide]:
    """Yield a slide for an exercise or the sources, or one for each label of the summary."""
    if section != SUMMARY:
        if blocks and section != "Exercises":
            yield Slide(section, blocks, blocks[0].index)
        return
    slides: list[Slide] = []
    for block in blocks:
        label, *rest = split_sentences(block) if block.text.startswith("**") else [block]
        if block.kind == "paragraph" and re.fullmatch(r"\*\*[^*]*\*\*", label.text):
            slides.append(Slide(f"{SUMMARY}: {label.text.strip('*.:').lower()}", rest, block.index))
        elif slides:
            slides[-1].content.append(block)
        else:
            slides.append(Slide(SUMMARY, [block], block.index))
    yield from (slide for slide in slides if slide.content)


def _summarize_block(block: Block, blocks: list[Block]) -> list[Block]:
    """Reduce a paragraph to its opening and its sentences with formulas; keep other blocks."""
    if block.kind != "paragraph":
        return [block]
    parts = split_sentences(block)
    sentence_count = 2 if len(parts[0].text.split()) < 6 and parts[0].text[0].isupper() else 1
    return parts[:sentence_count] + [
        part
        for part in parts[sentence_count:]
        if "$$" in part.text or len(append_formula(part, blocks)) > 1
    ]


def _plan_default_slides(cell_blocks: list[Block], blocks: list[Block]) -> Iterator[Slide]:
    """Yield a slide for each output, and one that summarises the text between outputs."""
    cell_blocks = [block for block in cell_blocks if block.kind != "source"]
    for is_output, group in groupby(cell_blocks, lambda block: block.kind in OUTPUT_PRIORITY):
        group_blocks = list(group)
        if is_output:
            for block in group_blocks:
                alt = block.label if block.kind == "figure" else ""
                alt = re.sub(r"\.?( \([^()]* = [^()]*\))?$", "", alt)  # strip a slider's value
                yield Slide(html.escape(alt, quote=False) or block.section, [block], block.index)
            continue
        # Up to two paragraphs between code cells appear only in the notes.
        is_remark = len(group_blocks) < 3 and all(
            b.kind == "paragraph" and "$$" not in b.text for b in group_blocks
        )
        if not is_remark or blocks[group_blocks[0].index - 1].kind == "heading":
            content = [part for block in group_blocks for part in _summarize_block(block, blocks)]
            yield Slide(group_blocks[0].section, content, group_blocks[0].index)


def _plan_requested_slides(
    specs: Any, cell_blocks: list[Block], blocks: list[Block]
) -> Iterator[Slide]:
    """Yield the slides specified by `specs`, a cell's ``slides`` metadata."""
    location = f'the metadata "slides" of a cell under "{cell_blocks[0].section}"'
    if not (isinstance(specs, list) and all(map(_is_valid_spec, specs))):
        raise ValueError(
            f'{location} must look like [{{"headline": "...", "keep": ["..."]}}], got {specs!r}'
        )
    cell, position = cell_blocks[0].cell, cell_blocks[0].index
    outputs = sorted(
        (b for b in cell_blocks if b.kind in OUTPUT_PRIORITY), key=lambda b: OUTPUT_PRIORITY[b.kind]
    )
    for spec in specs:
        content: list[Block] = []
        for quotation in spec.get("keep", []):
            if not (found := resolve_quotation(quotation, cell, blocks)):
                warnings.warn(f'{location} quotes "{quotation}", which was not found', stacklevel=1)
            content += found
        is_markdown = cell_blocks[0].kind != "source"
        if not is_markdown and not any(p.kind in CODE and p.cell == cell for p in content):
            is_printed = [p.kind for p in outputs[:1]] == ["printed"]
            leading = [p for p in content if is_printed and p.cell < cell]
            content = leading + outputs[:1] + [p for p in content if p not in leading]
        if content:
            position = max(
                position, min((p.index for p in content if p.cell == cell), default=position)
            )
            yield Slide(spec.get("headline") or blocks[position].section, content, position)


def _is_valid_spec(spec: Any) -> bool:
    if not isinstance(spec, dict) or set(spec) - {"headline", "keep"}:
        return False
    keep = spec.get("keep", [])
    return isinstance(keep, list) and all(
        isinstance(text, str) for text in [spec.get("headline", ""), *keep]
    )


def _is_closing_section(section: str) -> bool:
    return section in {SUMMARY, "Exercises", "Sources"} or section.startswith("Exercise ")


def _add_notes(slides: list[Slide], blocks: list[Block]) -> None:
    """Add prose to the notes of the slides that quote or precede it, and of adjacent outputs."""
    prose = [block for block in blocks if block.kind not in CODE | {"figure"}]
    positions = [-1, *(block.index for block in prose), len(blocks)]
    for before, block, after in zip(positions, prose, positions[2:], strict=False):
        if block.kind == "heading":
            continue
        nearby = [s for s in slides if blocks[s.position].section == block.section] or slides
        latest = [s for s in nearby if s.position <= block.index][-1:] or nearby[:1]
        quoting = [s for s in slides if any(part.index == block.index for part in s.content)]
        for slide in (quoting or latest) + [s for s in nearby if before < s.position < after]:
            if block not in slide.notes:
                slide.notes.append(block)


def plan_slides(notebook: Any) -> list[Slide]:
    blocks, slides = parse_blocks(notebook), []
    title = next((block for block in blocks if block.kind == "heading"), None)
    if title is None:
        raise ValueError(
            'notebook must have a Markdown title such as "# 16. My lecture", got no heading'
        )
    for cell, group in groupby(blocks, lambda block: block.cell):
        cell_blocks, specs = list(group), notebook.cells[cell].metadata.get("slides")
        requested = (
            [] if specs is None else list(_plan_requested_slides(specs, cell_blocks, blocks))
        )
        # This condition also holds if no quotation matches.
        is_automatic = specs != [] and not requested
        default_slides: list[Slide] = []
        for section, group_blocks in groupby(cell_blocks, lambda block: block.section):
            body = [block for block in group_blocks if block.kind != "heading"]
            if section == title.text and cell == title.cell:
                default_slides += _plan_opening_slides(title, body)
                used_indices = {block.index for slide in default_slides for block in slide.content}
                body = [b for b in body if b.index not in used_indices and b.kind != "paragraph"]
            if _is_closing_section(section):
                default_slides += _plan_closing_slides(section, body)
            elif is_automatic and section:
                default_slides += _plan_default_slides(body, blocks)
        slides += sorted(default_slides + requested, key=lambda slide: slide.position)
    for slide in slides:
        section = blocks[slide.position].section
        if section != title.text and not slide.headline.startswith(section):
            slide.section = section
    _add_notes(slides, blocks)
    return slides
