"""Removal of the checking code from a lecture, for the slides and handouts."""

import ast
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat

CHECK_CALLS = {"course.claim", "course.check", "course.hint", "course.solution"}
MAGIC = re.compile(r"^( *)%\w+ ?", re.MULTILINE)
PLOT_NAMES = re.compile(r"\b(ax|plt|left|right|plots)\b")
SENTENCE_END = re.compile(r"(?<=[.?!])(?=\s)|(?<=\n\n)")


def _collect_names(node: ast.AST, context: type) -> set[str]:
    names = (name for name in ast.walk(node) if isinstance(name, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


class _CheckPruner:
    """Dead-code elimination by backward liveness analysis: finds checks and their inputs."""

    def __init__(self, prose_names: set[str]) -> None:
        self.prose_names = prose_names  # names that the Markdown cells mention
        self.live_names: set[str] = set()  # variables read by later retained statements
        self.check_names: set[str] = set()  # variables read by later removed statements

    def _is_used_only_by_checks(self, names: set[str]) -> bool:
        return bool(names & self.check_names) and not names & (self.live_names | self.prose_names)

    def _is_removable_statement(self, node: ast.stmt) -> bool:
        match node:
            case ast.Expr(ast.Call(function)):
                return ast.unparse(function) in CHECK_CALLS
            case ast.FunctionDef(name=name):
                return self._is_used_only_by_checks({name})
            case ast.Assign(targets) if not PLOT_NAMES.search(ast.unparse(node)):
                return self._is_used_only_by_checks(
                    set().union(*(_collect_names(t, ast.Store) for t in targets))
                )
        return False

    def find_removable_statements(
        self, block: list[ast.stmt], is_top_level: bool = True
    ) -> list[ast.stmt]:
        """Return the statements in `block`, at any depth, that serve only checks."""
        removed: list[ast.stmt] = []
        for node in reversed(block):
            body = getattr(node, "body", [])
            is_removable = self._is_removable_statement(node)
            if body and not is_removable:
                inner = self.find_removable_statements(body, False)
                is_removable = not isinstance(node, ast.FunctionDef) and set(body) <= set(inner)
                else_body = getattr(node, "orelse", [])
                inner += self.find_removable_statements(else_body, False)
                is_removable &= set(else_body) <= set(inner)
                removed += inner
            if is_removable:
                removed.append(node)
                self.check_names |= _collect_names(node, ast.Load)
            else:
                if is_top_level and isinstance(node, ast.Assign):
                    self.live_names -= set().union(
                        *(_collect_names(t, ast.Store) for t in node.targets)
                    )
                self.live_names |= _collect_loads(node, removed)
        return removed


def _collect_loads(node: ast.AST, removed: list[ast.stmt]) -> set[str]:
    """Return the names that `node` reads outside the `removed` statements."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    return set().union(
        *(_collect_loads(c, removed) for c in ast.iter_child_nodes(node) if c not in removed)
    )


def _remove_statements(source: str, statements: list[ast.stmt]) -> str:
    removed_lines = {
        n for node in statements for n in range(node.lineno, (node.end_lineno or 0) + 1)
    }
    lines = enumerate(source.splitlines(), start=1)
    kept = "\n".join(line for number, line in lines if number not in removed_lines)
    return re.sub(r"\n{4,}", "\n\n\n", kept).strip()


def is_blank_answer(cell: Any) -> bool:
    """Return whether `cell` is an answer placeholder without a function signature."""
    return "answer" in cell.metadata.get("tags", []) and "def " not in cell.source


def read_without_checks(path: Path) -> Any:
    """Read a notebook, and remove its claims, checks, hints, solutions and navigation links.

    Code that only a claim uses is also removed, as is any sentence that names one of those calls.
    Cells tagged `answer` are kept, since they give the signature that an exercise requires.
    """
    notebook = nbformat.read(path, as_version=4)
    prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    pruner = _CheckPruner(set(re.findall(r"`(\w+)", prose)))
    for cell in reversed(notebook.cells):
        tags = set(cell.metadata.get("tags", []))
        if tags & {"check", "navigation"}:
            cell.source = ""
        elif cell.cell_type == "markdown":
            parts = SENTENCE_END.split(cell.source)
            kept = (s for s in parts if not any(call in s for call in CHECK_CALLS))
            cell.source = "".join(kept).strip()
        elif "parameters" not in tags:
            cell.source = cell.source.replace("# NBVAL_IGNORE_OUTPUT\n", "")
            if not cell.source.startswith("%%"):
                with suppress(SyntaxError):  # a cell that is not Python, such as !ls, is unchanged
                    code = ast.parse(MAGIC.sub(r"\1", cell.source))
                    cell.source = _remove_statements(
                        cell.source, pruner.find_removable_statements(code.body)
                    )
        if "claims" in tags:
            cell.source = ""
    notebook.cells = [cell for cell in notebook.cells if cell.source]
    return notebook
