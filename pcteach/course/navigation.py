"""Generation of the start page's tables and of the links between lectures."""

from pathlib import Path
from typing import Any

import nbformat

from pcteach.course.copying import START_PAGE

_DEFAULT_PART = "Further lectures"


def find_lectures(directory: Path) -> list[Path]:
    """Return the paths of the lectures in `directory`, sorted by number."""
    return sorted(path for path in directory.glob("[0-9][0-9]_*.ipynb") if path.name != START_PAGE)


def group_lectures(directory: Path) -> dict[str, list[Path]]:
    """Return the lectures of each part, in reading order.

    The start page's metadata ``parts`` lists pairs of a title and lecture numbers. Lectures that
    it omits form a last part.
    """
    start_page = nbformat.read(directory / START_PAGE, as_version=4)
    paths, parts = find_lectures(directory), {}
    for title, numbers in start_page.metadata.get("parts", []):
        parts[title] = [p for number in numbers for p in paths if int(p.name[:2]) == number]
    parts[_DEFAULT_PART] = [p for p in paths if not any(p in part for part in parts.values())]
    return {title: part for title, part in parts.items() if part}


def _format_link(path: Path, notebook: Any) -> str:
    titles = (cell.source for cell in notebook.cells if cell.source.startswith("# "))
    return f"[{next(titles).splitlines()[0].removeprefix('# ')}]({path.name})"


def _format_table(rows: list[tuple[str, ...]], *header: str) -> str:
    separator = ("---",) * len(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, separator, *rows))


def _update_start_page(
    start_page: Any, lectures: dict[Path, Any], parts: dict[str, list[Path]]
) -> None:
    """Rewrite the cell tagged `contents`, and each cell whose metadata names a `paper`."""
    metadata = {path: notebook.metadata.get("course", {}) for path, notebook in lectures.items()}
    for cell in start_page.cells:
        rows: list[tuple[str, ...]] = []
        if "contents" in cell.metadata.get("tags", []):
            for title, paths in parts.items():
                rows.append((f"**{title}**", "", ""))
                for path in paths:
                    fields = (metadata[path].get(key, "") for key in ("teaches", "builds_on"))
                    rows.append((_format_link(path, lectures[path]), *fields))
            cell.source = _format_table(rows, "Lecture", "Teaches", "Builds on")
        elif paper := cell.metadata.get("paper"):
            rows = [
                (topic, f"[{int(path.name[:2])}]({path.name})", section)
                for path in lectures
                for topic, section in metadata[path].get("covers", {}).get(paper, [])
            ]
            cell.source = _format_table(rows, "In the paper", "Lecture", "Section")


def build_linked_notebooks(directory: Path) -> dict[Path, Any]:
    """Return every notebook in `directory` with regenerated tables and links. Write nothing."""
    lectures = {path: nbformat.read(path, as_version=4) for path in find_lectures(directory)}
    parts = group_lectures(directory)
    reading_order = [path for paths in parts.values() for path in paths]
    next_links = [f" · Next: {_format_link(path, lectures[path])}" for path in reading_order[1:]]
    for path, next_link in zip(reading_order, [*next_links, ""], strict=True):
        source = f"[Start page]({START_PAGE}){next_link}"
        header, footer = (
            nbformat.v4.new_markdown_cell(source, id=cell_id, metadata={"tags": ["navigation"]})
            for cell_id in ("links-above", "links-below")
        )
        body = [c for c in lectures[path].cells if "navigation" not in c.metadata.get("tags", [])]
        lectures[path].cells = [header, *body, footer]
    start_page = nbformat.read(directory / START_PAGE, as_version=4)
    _update_start_page(start_page, lectures, parts)
    return {directory / START_PAGE: start_page} | lectures
