"""Validate with numpydoc the docstring of every function and class in the API reference."""

import inspect
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from numpydoc.validate import validate

# Require a docstring with known sections in order; every parameter, in order, with a type and
# description; and a Returns or Yields section with a description.
CHECKS = {"GL06", "GL07", "GL08", "SS01", "PR01", "PR02", "PR03", "PR04", "PR07"}
CHECKS |= {"RT01", "RT03", "YD01"}


def list_public_names(module_name: str) -> Iterator[str]:
    module = import_module(module_name)
    defined = [name for name, value in vars(module).items() if inspect.getmodule(value) is module]
    for name in getattr(module, "__all__", defined):
        yield f"{module_name}.{name}"
        if inspect.isclass(cls := getattr(module, name)):
            methods = (method for method in vars(cls) if inspect.isroutine(getattr(cls, method, 0)))
            yield from (f"{module_name}.{name}.{method}" for method in methods)


def find_errors(name: str) -> list[str]:
    report = validate(name)
    checks = CHECKS
    if "\nAttributes\n" in report["docstring"] and "\nParameters\n" not in report["docstring"]:
        checks = CHECKS - {"PR01"}  # A result record documents its parameters as attributes.
    return [f"{name}: {code} {message}" for code, message in report["errors"] if code in checks]


modules = re.findall(r"automodule:: (\S+)", Path("docs/api.md").read_text("utf-8"))
names = [name for module in modules for name in list_public_names(module) if "._" not in name]
errors = [error for name in names for error in find_errors(name)]
print(f"numpydoc: {len(errors)} errors in {len(names)} docstrings")
sys.exit("\n".join(errors) or 0)
