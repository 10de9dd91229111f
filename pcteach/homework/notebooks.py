"""Parsing notebooks, without schema validation, and the statements of their code cells."""

import ast
import base64
import json
import re
import symtable
import warnings
from collections import namedtuple
from functools import cache
from pathlib import Path
from typing import NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

MAX_BYTES, MAX_CELLS, MAX_ANALYSED_LENGTH = 10**8, 2000, 10**5
warnings.filterwarnings("ignore", category=SyntaxWarning, module="<unknown>")
# An import or a function with its indented lines, in a cell that cannot be parsed as a whole.
DEFINITION = re.compile(r"(?m)^(?:@.*\n)?(?:def|import|from) .*(?:\n(?:[ \t)#].*)?$)*")
# A top-level statement. The last three fields are sets of global names.
Statement = namedtuple("Statement", "source cell_source is_import assigned functions referenced")


class Cell(NamedTuple):
    kind: str  # the cell type: "code", "markdown" or "raw"
    source: str
    id: str  # Jupyter's cell id, which changes when the cell is copied
    key: str  # nbgrader's grade_id, which a copy of the cell retains
    nbgrader: dict
    attachments: dict[str, str]  # maps each attachment's file name to its data URL
    saved_images: list[str]  # data URLs of the saved outputs

    @property
    def first_line(self) -> str:
        return self.source.strip().partition("\n")[0]


def get_image_url(bundle: dict) -> str:
    """Return the image of a MIME bundle as a data URL, or "" if it contains no image."""
    mime_type = next((name for name in bundle if name.startswith("image/")), "")
    data = bundle.get(mime_type, "")
    if isinstance(data, bytes) or "<" in (data := "".join(data)):  # binary data, or SVG text
        data = base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()
    return mime_type and f"data:{mime_type};base64,{data}"


def parse_cell(node: dict) -> Cell:
    source = "".join(node["source"]).replace("\r\n", "\n").rstrip()
    role = dict(node.get("metadata", {}).get("nbgrader", {}))
    ids = str(node.get("id", "")), str(role.get("grade_id", ""))
    attached = {name: get_image_url(data) for name, data in (node.get("attachments") or {}).items()}
    saved = (get_image_url(output.get("data", {})) for output in node.get("outputs") or [])
    return Cell(str(node["cell_type"]), source, *ids, role, attached, list(filter(None, saved)))


def read_notebook(path: Path) -> tuple[list[Cell], list[Cell]]:
    """Return the cells, and the original cells that `pcteach assign` stored in the metadata."""
    if not 0 < (size := path.stat().st_size) <= MAX_BYTES:
        raise ValueError(f"file size must be from 1 to {MAX_BYTES:,} bytes, got {size:,}")
    try:
        notebook = json.loads(path.read_bytes())
        if (count := len(notebook["cells"])) > MAX_CELLS:
            raise ValueError(f"notebook must have at most {MAX_CELLS} cells, got {count}")
        originals = notebook.get("metadata", {}).get("pcteach", {}).get("cells", [])
        return list(map(parse_cell, notebook["cells"])), list(map(parse_cell, originals))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a valid notebook ({error})") from None


def get_code(cells: list[Cell]) -> list[str]:
    return [cell.source for cell in cells if cell.kind == "code"]


def _find_references(table: symtable.SymbolTable) -> frozenset[str]:
    names = (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    return frozenset(names).union(*map(_find_references, table.get_children()))


def _analyse_statement(source: str, cell_source: str) -> Statement:
    table = symtable.symtable(source, "<unknown>", "exec")
    names = frozenset(s.get_name() for s in table.get_symbols() if s.is_local())
    functions = frozenset(name for name in names if table.lookup(name).is_namespace())
    is_import = source.startswith(("import ", "from "))
    return Statement(source, cell_source, is_import, names, functions, _find_references(table))


@cache
def parse_statements(source: str) -> list[Statement]:
    """Return the top-level statements of a cell except stubs, or its valid definitions."""
    body = re.sub(r"^\s*%%(time|capture).*", "", source[:MAX_ANALYSED_LENGTH])
    try:
        texts = map(ast.unparse, ast.parse(TransformerManager().transform_cell(body)).body)
        implemented = (text for text in texts if "return" in text or "NotImplemented" not in text)
        return [_analyse_statement(text, source) for text in implemented]
    except Exception:  # SyntaxError, or an internal error of a parser
        blocks = [block for block in DEFINITION.findall(body) if block != body]
        valid = [s._replace(cell_source=source) for b in blocks for s in parse_statements(b)]
        return [*valid, _analyse_statement("pass", source)]  # `pass` represents the invalid text


def find_definitions(sources: list[str], names: set[str], provided: set[str]) -> list[Statement]:
    """Return the backward program slice of `names` in the cells `sources`, with all imports.

    Assignments to the `provided` names are omitted, because the set-up code defines those.
    """
    statements = [statement for source in sources for statement in parse_statements(source)]
    selected, stack, visited = set(), list(names), set(names)
    while stack:  # depth-first search; a def takes precedence over an assignment like f = f(x)
        name = stack.pop()
        functions = [statement for statement in statements if name in statement.functions]
        for statement in functions or [s for s in statements if name in s.assigned - provided]:
            selected.add(statement)
            stack += statement.referenced - visited
            visited |= statement.referenced
    return [s for s in statements if s in selected or (s.is_import and selected)]
