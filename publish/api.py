"""A Sphinx extension that adds to numpydoc what our docstrings leave to the source code.

numpydoc renders the sections. This module escapes mathematical notation, takes the types of
attributes and properties from their annotations, and links the names of types.
"""

import ast
import inspect
import re
import textwrap
from functools import cache
from typing import Any

from docutils import nodes
from numpydoc.docscrape import NumpyDocString
from sphinx.application import Sphinx

ATTRIBUTES_SECTION = re.compile(r"^Attributes\n-+\n(?:.+\n)+", re.MULTILINE)
CODE_OR_MARKUP = re.compile(
    r"(``.+?``|`.+?`|^ *>>> (?:.+\n)+|^\*{0,2}\w[\w, ]* : |^[\w.]+$)|[|*\\]|(?<=\w)_\b",
    re.MULTILINE,
)
PYTHON = "https://docs.python.org/3/"
TYPING = ("Any", "Callable", "Hashable", "Iterable", "Iterator", "Sequence")
EXTERNAL_TYPES = {
    **{name: f"{PYTHON}library/functions.html#{name}" for name in ("bool", "int", "float")},
    **{name: f"{PYTHON}library/stdtypes.html#{name}" for name in ("str", "list", "tuple", "dict")},
    "None": f"{PYTHON}library/constants.html#None",
    **{name: f"{PYTHON}library/typing.html#typing.{name}" for name in TYPING},
    "Path": f"{PYTHON}library/pathlib.html#pathlib.Path",
    "ndarray": "https://numpy.org/doc/stable/reference/generated/numpy.ndarray.html",
    "array_like": "https://numpy.org/doc/stable/glossary.html#term-array_like",
    "Axes": "https://matplotlib.org/stable/api/axes_api.html",
    "Figure": "https://matplotlib.org/stable/api/figure_api.html",
    "DataFrame": "https://pandas.pydata.org/docs/reference/frame.html",
}


@cache
def _parse_definition(member: Any) -> Any:
    """Return the syntax tree of `member`, in which type aliases are not expanded."""
    return ast.parse(textwrap.dedent(inspect.getsource(member))).body[0]


def _escape_markup(text: str) -> str:
    """Outside code, |x| is an absolute value and * a product, and neither is markup."""
    return CODE_OR_MARKUP.sub(lambda match: match[1] or "\\" + match[0], text)


def _format_attributes(cls: type) -> list[str]:
    """Return a directive for each documented attribute of `cls` and of its base classes."""
    types, descriptions, lines = {}, dict[str, list[str]](), []
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("pcteach"):
            for node in _parse_definition(base).body:
                if isinstance(node, ast.AnnAssign):
                    types[ast.unparse(node.target)] = ast.unparse(node.annotation)
            sections = NumpyDocString(_escape_markup(inspect.cleandoc(base.__doc__ or "")))
            descriptions |= {entry.name: entry.desc for entry in sections["Attributes"]}
    for names, description in descriptions.items():
        lines += ["", ".. py:attribute:: " + names.replace(", ", "\n                  ")]
        if type_name := types.get(names.split(", ")[0]):  # names that share an entry share a type
            lines.append(f"    :type: {type_name}")
        lines += ["", *(f"    {line}" for line in description)]
    return "\n".join([*lines, "", ""]).splitlines()


def _prepare_docstring(app: Sphinx, what: str, name: str, member: Any, _: Any, lines: list) -> None:
    lines[:] = _escape_markup(ATTRIBUTES_SECTION.sub("", "\n".join(lines) + "\n")).splitlines()


def _append_types(app: Sphinx, what: str, name: str, member: Any, _: Any, lines: list) -> None:
    if what == "class":
        lines += _format_attributes(member)
    elif what == "property":
        getter = getattr(member, "fget", None) or member.func
        annotation = ast.unparse(_parse_definition(getter).returns)
        lines += ["", f":rtype: {re.sub(r'NDArray\[.*?\]', 'ndarray', annotation)}", ""]


def _skip_tuple_field(app: Sphinx, what: str, name: str, member: Any, *_: Any) -> bool | None:
    """Skip a named tuple's field, which `_format_attributes` lists. None defers to autodoc."""
    return "Alias for field" in str(getattr(member, "__doc__", "")) or None


def _link_type(app: Sphinx, env: Any, node: Any, text: nodes.Node) -> nodes.reference | None:
    """Link a type that is not defined in the module of the docstring."""
    if node.get("refdomain") != "py":
        return None
    name = node["reftarget"].rpartition(".")[2]
    if name in EXTERNAL_TYPES:
        return nodes.reference("", "", text, refuri=EXTERNAL_TYPES[name])
    entries = env.get_domain("py").objects.items()
    matches = [it for key, it in entries if key.endswith(f".{name}") and it.objtype == "class"]
    return nodes.reference("", "", text, refid=matches[0].node_id) if matches else None


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    app.setup_extension("numpydoc")
    # This handler must run before numpydoc's handler.
    app.connect("autodoc-process-docstring", _prepare_docstring, priority=400)
    app.connect("autodoc-process-docstring", _append_types, priority=600)
    app.connect("autodoc-skip-member", _skip_tuple_field)
    app.connect("missing-reference", _link_type)
