"""Formatting of code and printed output to fit a slide."""

import ast
import html
import re
import textwrap

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import CythonLexer, PythonLexer

MAX_COLUMNS, MAX_LINES = 88, 18  # Maximum listing size per slide, determined by slides.css.
DOCSTRING = re.compile(r'(?<=\n) +r?""".*?"""\n+', re.DOTALL)
SIGNATURE = re.compile(r"^( *)(def .*?\)(?: -> [^\n]*?)?:)(?:  # fmt: skip)?$", re.DOTALL | re.M)
MULTILINE_SIGNATURE = re.compile(r"\A(?:cp?)?def [^\n]*,\n.*?:$", re.DOTALL | re.M)
CYTHON_LINE = re.compile(r'class="cython line score-[1-9].*?</span>: (.*?)</pre>')


def _strip_annotations(signature: re.Match[str]) -> str:
    try:
        (function,) = ast.parse(f"{signature[2]} ...").body
    except SyntaxError, ValueError:  # Cython code keeps its types
        return signature[0]
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return signature[1] + ast.unparse(function).splitlines()[0]


def _count_open_brackets(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _wrap_line(line: str, depth: int = 0) -> list[str]:
    """Wrap a long line: move its comment above it, then break after a comma or at a clause."""
    indent = " " * (len(line) - len(line.lstrip()))
    if len(line) <= MAX_COLUMNS:
        return [line]
    code, _, comment = f"  {line}".partition("  # ")
    if comment:
        start = f"{indent}# "
        comment_lines = textwrap.wrap(
            comment, MAX_COLUMNS, initial_indent=start, subsequent_indent=start
        )
        return comment_lines + (_wrap_line(code[2:]) if code.strip() else [])
    spaces = [i for i in range(len(indent) + 20, MAX_COLUMNS - 2) if line[i] == " "]
    if not spaces:
        return [line]

    def compute_break_cost(i: int) -> tuple[bool, int, int]:
        is_natural_break = line[i - 1] == "," or re.match(" (if|for) ", line[i:])
        return not is_natural_break, _count_open_brackets(line[:i]), -i

    break_index = min(spaces, key=compute_break_cost)
    depth += _count_open_brackets(line[:break_index])
    return [
        line[:break_index] + " \\" * (depth == 0),
        *_wrap_line(f"{indent}       {line[break_index:]}", depth),
    ]


def format_code_lines(code: str) -> list[str]:
    """Return the wrapped lines of `code`, without docstrings, annotations and blank lines."""
    code = MULTILINE_SIGNATURE.sub(lambda lines: re.sub(r"\n +", " ", lines[0]), code)
    code = SIGNATURE.sub(_strip_annotations, DOCSTRING.sub("", code))
    code, ellipsis, _ = code.rpartition("\n...") if code.endswith("\n...") else (code, "", "")
    lines = [line for line in textwrap.dedent(code).splitlines() if line.strip()]
    return [part for line in lines for part in _wrap_line(line)] + ["    ..."] * bool(ellipsis)


def find_interpreter_lines(annotation: str) -> set[str]:
    """Return the lines that call the interpreter, given ``%%cython --annotate``'s HTML."""
    lines = CYTHON_LINE.findall(annotation)
    return {html.unescape(re.sub("<.*?>", "", line)).strip() for line in lines}


def _add_size_variables(lines: list[str], markup: str) -> str:
    return f'<div style="--columns:{max(map(len, lines))};--lines:{len(lines)}">{markup}</div>'


def format_output(lines: list[str]) -> str:
    """Return the first lines of an output as HTML. A wide table loses its column padding."""
    lines = lines[: MAX_LINES + 1] or [""]
    if (width := max(map(len, lines))) > MAX_COLUMNS:
        blank_columns = {
            i for i in range(width) if not any(line[i : i + 3].strip() for line in lines)
        }
        lines = ["".join(c for i, c in enumerate(line) if i not in blank_columns) for line in lines]
        lines = [part for line in lines for part in textwrap.wrap(line, MAX_COLUMNS) or [""]]
    if len(lines) > MAX_LINES:
        lines = [*lines[: MAX_LINES - 1], "..."]
    return _add_size_variables(lines, "<pre>{}</pre>".format(html.escape("\n".join(lines))))


def highlight_lines(lines: list[str], interpreter_lines: set[str]) -> str:
    line_numbers = [
        number for number, line in enumerate(lines, start=1) if line.strip() in interpreter_lines
    ]
    formatter = HtmlFormatter(
        style="friendly", noclasses=True, nobackground=True, hl_lines=line_numbers
    )
    code = "\n".join(lines)
    lexer = CythonLexer() if re.search(r"\bcdef |Py_ssize_t", code) else PythonLexer()
    return _add_size_variables(lines, highlight(code, lexer, formatter))
