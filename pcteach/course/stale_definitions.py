"""Detection of functions that keep their previous definition because their cell failed."""

import re
from typing import Any

_DEFINITION = re.compile(r"^(?:(?:cp)?def [^(\n]*?(\w+) *\(|(\w+) *=)", re.MULTILINE)

_namespace_before_cell: dict[str, Any] = {}
_names_by_cell_id: dict[str, set[str]] = {}
_stale_functions: dict[str, Any] = {}


def _copy_namespace(info: Any) -> None:
    from IPython import get_ipython

    _namespace_before_cell.update(get_ipython().user_ns)


def _update_stale_functions(result: Any) -> None:
    """Record each function that a failed cell defines in its source but did not rebind."""
    from IPython import get_ipython

    if result is None:  # IPython passes None if it was interrupted before it ran the cell
        return
    names = {"".join(groups) for groups in _DEFINITION.findall(result.info.raw_cell)}
    if cell_id := result.info.cell_id:
        if not result.success:  # a syntax error in the `def` line itself hides the name
            names |= _names_by_cell_id.get(cell_id, set())
        _names_by_cell_id[cell_id] = names
    for name in names:
        value = get_ipython().user_ns.get(name)
        if not result.success and callable(value) and value is _namespace_before_cell.get(name):
            _stale_functions[name] = value
        else:
            _stale_functions.pop(name, None)
    _namespace_before_cell.clear()


def register_cell_hooks() -> None:
    """Track failed cells in the running IPython shell, if there is one."""
    from IPython import get_ipython

    if shell := get_ipython():  # registering a callback twice has no effect
        shell.events.register("pre_run_cell", _copy_namespace)
        shell.events.register("post_run_cell", _update_stale_functions)


def find_stale_name(function: object) -> str | None:
    """Return the name of `function` if the last attempt to redefine it failed, else None."""
    return next((name for name, value in _stale_functions.items() if value is function), None)
