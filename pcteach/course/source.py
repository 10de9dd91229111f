"""Listings of the package's live source."""

import html
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from types import ModuleType
from typing import Any

Source = Callable[..., Any] | ModuleType

# Mix each colour with the page's text colour, to keep the contrast in light and dark themes.
_COLOR_TEMPLATE = "color:color-mix(in srgb, currentColor 40%, {})"
_STYLES = {
    "Token.Keyword": "font-weight:bold;" + _COLOR_TEMPLATE.format("#0072B2"),
    "Token.Operator.Word": "font-weight:bold;" + _COLOR_TEMPLATE.format("#0072B2"),
    "Token.Name.Function": "font-weight:bold",
    "Token.Literal.Number": _COLOR_TEMPLATE.format("#D55E00"),
    "Token.Literal.String": "font-style:italic;" + _COLOR_TEMPLATE.format("#009E73"),
    "Token.Comment": "font-style:italic;" + _COLOR_TEMPLATE.format("#009E73"),
}


def _highlight_code(code: str, filename: str) -> str:
    from pygments.lexers import get_lexer_for_filename

    spans = []
    for token_type, text in get_lexer_for_filename(filename).get_tokens(code):
        style = next((_STYLES[name] for name in _STYLES if str(token_type).startswith(name)), None)
        text = html.escape(text)
        spans.append(f'<span style="{style}">{text}</span>' if style else text)
    return "".join(spans)


@dataclass(frozen=True, repr=False)
class Listing:
    """Highlighted source code in columns, which are stacked if the page is too narrow.

    Attributes
    ----------
    columns : dict of str to str
        The code of each column, keyed by file name.
    """

    columns: dict[str, str]

    def __repr__(self) -> str:
        return "\n\n".join(f"# {title}\n{code}" for title, code in self.columns.items())

    def _repr_html_(self) -> str:
        columns = "".join(
            '<div style="display:inline-block;vertical-align:top;max-width:100%;padding:4px;'
            f'box-sizing:border-box"><small>{html.escape(title)}</small>'
            '<pre style="white-space:pre;overflow:auto;font-size:90%;padding:6px;'
            f'border:1px solid #888888">{_highlight_code(code, title)}</pre></div>'
            for title, code in self.columns.items()
        )
        return f'<div class="pcteach-listing">{columns}</div>'


def _get_module_name(source: Source) -> str:
    return source.__name__ if isinstance(source, ModuleType) else source.__module__


def _list_definitions(source: Source) -> list[Any]:
    if not isinstance(source, ModuleType):
        return [source]
    members = filter(callable, vars(source).values())
    return [member for member in members if getattr(member, "__module__", "") == source.__name__]


def show_source(*sources: Source) -> Listing:
    """Return a listing of the current source code of Python functions.

    Parameters
    ----------
    *sources : callable or module
        The functions to list. A module contributes every function and class that it defines.

    Returns
    -------
    Listing
        The code, which a notebook displays with syntax highlighting.

    Examples
    --------
    >>> from pcteach.reference import chain
    >>> list(show_source(chain.metropolis).columns)
    ['pcteach/reference/chain.py']
    """
    columns: dict[str, list[str]] = {}
    for source in sources:
        title = _get_module_name(source).replace(".", "/") + ".py"
        columns.setdefault(title, []).extend(map(inspect.getsource, _list_definitions(source)))
    return Listing({title: "\n\n".join(codes) for title, codes in columns.items()})


def side_by_side(reference: Source, *kernel_names: str, file: str | None = None) -> Listing:
    """Return a listing of a reference implementation beside its Cython kernel.

    Parameters
    ----------
    reference : callable or module
        The Python code of the left column.
    *kernel_names : str
        The kernel's definitions to list. If there are none, all are listed.
    file : str, optional
        The kernel's file name. If None, the ``.pyx`` file named after the reference's module.

    Returns
    -------
    Listing
        The two columns.

    Examples
    --------
    >>> from pcteach.reference import chain
    >>> list(side_by_side(chain).columns)
    ['pcteach/reference/chain.py', 'pcteach/kernels/chain.pyx']
    """
    file = file or _get_module_name(reference).rpartition(".")[2] + ".pyx"
    source = files("pcteach.kernels").joinpath(file).read_text(encoding="utf-8")
    signature_pattern = re.compile(r"^(?:cp?)?def (?:\(.*?\) )?[^(=\n]*?(\w+)[(:]", re.MULTILINE)
    definitions = {
        match[1]: block.rstrip()
        for block in re.split(r"\n\n\n(?=\S)", source)
        if (match := signature_pattern.search(block))
    }
    if missing := [name for name in kernel_names if name not in definitions]:
        raise ValueError(
            f"kernel_names must be defined in {file} ({', '.join(definitions)}), got {missing[0]!r}"
        )
    code = "\n\n\n".join(definitions[name] for name in kernel_names or definitions)
    return Listing(show_source(reference).columns | {f"pcteach/kernels/{file}": code})
