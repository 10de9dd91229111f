"""Copying of the course for a student, and lookup of its data files."""

import filecmp
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pcteach
from pcteach._utils.files import atomic_write
from pcteach.experiments import Table, load

START_PAGE = "00_start.ipynb"

# lectures/ and data/ are inside the package in a wheel, and beside it in a checkout.
_PACKAGE_DIRECTORY = Path(pcteach.__file__).parent
_COURSE_DIRECTORY = (
    _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "lectures").is_dir() else _PACKAGE_DIRECTORY.parent
)


class CopyResult(NamedTuple):
    written: list[Path]
    kept: list[Path]  # existing files that differ from the package's version


def _copy_atomically(source: Path, target: Path) -> None:
    """Copy `source` atomically, since a retry would not overwrite a truncated `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(target, f".{target.name}.{os.getpid()}") as temporary_path:
        shutil.copyfile(source, temporary_path)


def copy_course(directory: Path) -> CopyResult:
    """Copy ``lectures/`` and ``data/`` into `directory`, without overwriting any file."""
    result = CopyResult([], [])
    for pattern in ("lectures/*.ipynb", "lectures/*.md", "data/*.csv", "data/*.md"):
        for source in sorted(_COURSE_DIRECTORY.glob(pattern)):
            target = directory / source.relative_to(_COURSE_DIRECTORY)
            if not (target.exists() or target.is_symlink()):
                _copy_atomically(source, target)
                result.written.append(target)
            elif not filecmp.cmp(source, target, shallow=False):
                result.kept.append(target)
    return result


def stored_sweep(name: str) -> Table:
    """Load the stored results of a long sweep.

    The search order is the ``data`` directory beside or above the notebook, then beside or above
    the working directory, then the one installed with the package.

    Parameters
    ----------
    name : str
        The sweep's name: its file is ``data/name.csv``.

    Returns
    -------
    pcteach.experiments.Table
        One row for each run.

    Examples
    --------
    >>> "sweeps" in stored_sweep("recovery_time").columns
    True
    """
    # VS Code and Jupyter store the notebook's path in __main__.
    namespace = vars(sys.modules["__main__"])
    notebook = namespace.get("__vsc_ipynb_file__") or namespace.get("__session__") or ""
    working_directory = Path.cwd()
    for directory in (
        *Path(notebook).parents,
        working_directory,
        *working_directory.parents,
        _COURSE_DIRECTORY,
    ):
        if (path := directory / "data" / f"{name}.csv").is_file():
            return load(path)
    available_names = ", ".join(sorted(path.stem for path in _COURSE_DIRECTORY.glob("data/*.csv")))
    raise ValueError(f"name must be a stored sweep ({available_names}), got {name!r}")
