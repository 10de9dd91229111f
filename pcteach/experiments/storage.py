"""A sweep's CSV file; docs/sweeps.md describes the format."""

__lazy_modules__ = ["filelock"]  # filelock is slow to import

import csv
import io
import json
import re
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from pcteach._utils.files import atomic_write
from pcteach.experiments import cells
from pcteach.experiments.table import Row, Table, Value

FORMAT = 1
_HEADER_PREFIX = "# pcteach sweep "


class LastRowStatus(Enum):
    """Whether the last row of a file is complete."""

    COMPLETE = "ends in a line break or a keyword, or equals the copy in line 1"
    POSSIBLY_TRUNCATED = "has no line break, as after an interrupted write"
    AMBIGUOUS = "has no line break but completes the sweep, and line 1 has no copy of it"


def resolve_path(path: str | PathLike[str]) -> Path:
    """Expand ``~`` and resolve symbolic links, so that an atomic write does not replace a link."""
    return Path(path).expanduser().resolve()


def load(path: str | PathLike[str]) -> Table:
    """Read the file of a finished or unfinished sweep.

    Parameters
    ----------
    path : str or path-like
        A file written by `sweep`. A last row that may be truncated is omitted with a warning.

    Returns
    -------
    Table
        The rows and the settings of the sweep.

    See Also
    --------
    sweep : Write or resume the file.

    Examples
    --------
    >>> import tempfile
    >>> from pcteach.experiments import grid, sweep
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = f"{directory}/squares.csv"
    ...     _ = sweep(lambda rng, n: {"square": n * n}, grid(n=[2, 3]), path=path, progress=False)
    ...     load(path)["square"].tolist()
    [4, 9]
    """
    table, status = read_table(resolve_path(path))
    table.settings.pop("inputs", None)  # the digests are used only to resume a sweep
    if status is not LastRowStatus.COMPLETE:
        message = (
            f"{path}: the last row has no line break, so it may be truncated. If it is "
            "complete, add the line break; if not, run the sweep again"
        )
        # The last row is probably complete, so raise instead of dropping it.
        if status is LastRowStatus.AMBIGUOUS:
            raise ValueError(message)
        warnings.warn(f"{message}. The row is omitted", stacklevel=2)
    return table


def read_table(path: Path) -> tuple[Table, LastRowStatus]:
    """Return the complete rows of the file at `path`, and the status of its last row."""
    lines = path.read_bytes().splitlines(keepends=True) or [b""]
    unterminated_line = (
        lines.pop() if len(lines) > 1 and not lines[-1].endswith((b"\n", b"\r")) else b""
    )
    try:
        first_line, *body = (line.decode() for line in lines)
        settings = _parse_settings(first_line.removeprefix("\ufeff"))
        rows, status = _parse_rows(body, settings), LastRowStatus.COMPLETE
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not encoded in UTF-8; save it as CSV UTF-8") from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None
    if body and unterminated_line.strip(b",;\t "):
        status = LastRowStatus.POSSIBLY_TRUNCATED
        with suppress(ValueError, csv.Error):  # a row that cannot be parsed is truncated
            all_rows = _parse_rows([*body, unterminated_line.decode()], settings)
            status = _classify_last_row(all_rows, settings)
            rows = all_rows if status is LastRowStatus.COMPLETE else rows
    settings.pop("last", None)
    return Table(rows, settings), status


def _classify_last_row(rows: list[Row], settings: dict[str, Any]) -> LastRowStatus:
    """Classify a last row that has no line break.

    Truncation is undetectable in a number (0.12 for 0.125), but not in a keyword such as true.
    """
    if not rows or list(rows[-1].values()) == settings.get("last"):
        return LastRowStatus.COMPLETE
    last_values = [next(reversed(row.values())) for row in rows]
    if cells.is_keyword(str(last_values[-1]).lstrip("-")) and not any(
        isinstance(value, str) for value in last_values
    ):
        return LastRowStatus.COMPLETE
    is_complete = len(rows) == len(settings["points"]) * settings["repeats"]
    return (
        LastRowStatus.AMBIGUOUS
        if is_complete and "last" not in settings
        else LastRowStatus.POSSIBLY_TRUNCATED
    )


def _parse_settings(line: str) -> dict[str, Any]:
    """Parse line 1, which a spreadsheet may have split into cells, quoted and padded."""
    if line.startswith('"'):
        delimiter = re.match(r'"(?:[^"]|"")*"([;\t]?)', line)
        line = ",".join(next(csv.reader([line], delimiter=(delimiter and delimiter[1]) or ",")))
    try:
        settings: dict[str, Any] = json.JSONDecoder().raw_decode(line.removeprefix(_HEADER_PREFIX))[
            0
        ]
        version = settings["format"]
    except ValueError, TypeError, KeyError:
        raise ValueError(
            "not a sweep file, or another program has rewritten it: "
            f"line 1 must be {_HEADER_PREFIX!r} and the settings as JSON, got {line.strip()[:60]!r}"
        ) from None
    if version != FORMAT:
        raise ValueError(
            f"this version of pcteach requires format {FORMAT}, but the file has format {version}"
        )
    if not all(settings.get(name) for name in ("points", "repeats")):
        raise ValueError(f"line 1 must have nonempty points and repeats, got {line.strip()[:200]}")
    return settings


def _parse_rows(lines: list[str], settings: dict[str, Any]) -> list[Row]:
    line_numbers = [number for number, line in enumerate(lines, 2) if line.strip(',;"\t\r\n ')]
    if not line_numbers:
        return []
    lines = [lines[number - 2] for number in line_numbers]
    match = re.search(r'\brepeat"? *([;\t])|([;\t])"?repeat\s*$', lines[0])
    delimiter = (match[1] or match[2]) if match else ","
    header, *records = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while header and not header[-1]:
        header.pop()
    names, column_count = [name.removeprefix("'") for name in header], len(header)
    points = settings["points"]
    allowed_values = {name: [point[name] for point in points] for name in points[0]}
    allowed_values["repeat"] = list(range(settings["repeats"]))
    # Strip the names only if a parameter is missing, because a name may end in a space.
    if allowed_values.keys() - names:
        names = [name.strip() for name in names]
    if "" in header or len(set(names)) < column_count or allowed_values.keys() - names:
        raise ValueError(
            f"line {line_numbers[0]} must have unique column names that include "
            f"{', '.join(allowed_values)}, got {names}"
        )
    for number, record in zip(line_numbers[1:], records, strict=False):
        if len(record) != column_count and (
            len(record) < column_count or any(record[column_count:])
        ):
            raise ValueError(f"line {number} must have {column_count} cells, got {len(record)}")

    columns: dict[str, list[Value]] = {}
    for index, name in enumerate(names):
        column = [record[index] for record in records]
        try:
            if name in allowed_values:
                columns[name] = cells.decode_parameters(column, allowed_values[name])
            else:
                columns[name] = cells.decode_results(column)
        except ValueError as error:
            cause, cell = error.args
            number = line_numbers[1 + column.index(cell)]
            raise ValueError(f"line {number}, column {name}: {cause}") from None

    task_lines: dict[tuple[str, ...], int] = {}
    tasks = zip(*(map(repr, columns[name]) for name in allowed_values), strict=True)
    for number, task in zip(line_numbers[1:], tasks, strict=False):
        if task_lines.setdefault(task, number) != number:
            raise ValueError(
                f"lines {task_lines[task]} and {number} contain the same task; delete one"
            )
    return [dict(zip(names, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _encode_rows(rows: Iterable[Iterable[Value]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(cells.encode_cell, row) for row in rows)
    return text.getvalue().encode()


def save_table(table: Table, path: Path) -> None:
    """Write `table` to `path` atomically, so that killing the process cannot truncate the file."""
    last = list(table.rows[-1].values()) if table.rows else None
    first_line = (
        f"{_HEADER_PREFIX}{json.dumps({'format': FORMAT, **table.settings, 'last': last})}\n"
    )
    body = [table.columns, *(row.values() for row in table.rows)] if table.rows else []
    with atomic_write(path, path.name + ".draft") as temporary_path:
        temporary_path.write_bytes(first_line.encode() + _encode_rows(body))
        if path.exists():
            shutil.copymode(path, temporary_path)


def append_row(row: Row, file: BinaryIO) -> None:
    """Append `row` to an open `file` that already has its column names, and flush it."""
    file.write(_encode_rows([row.values()]))
    file.flush()


@contextmanager
def lock_file(path: Path) -> Iterator[None]:
    """Hold an exclusive lock on `path`. The operating system releases it if the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock_path = path.with_name(path.name + ".lock")
    lock = FileLock(lock_path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise RuntimeError(
            f"{path} is in use by another sweep; wait for it or stop it, or choose another path"
        ) from None
    try:
        yield
    finally:
        try:
            # Delete the lock file while holding it; afterwards another sweep might own it.
            lock_path.unlink(missing_ok=True)
        except PermissionError:  # Windows cannot delete an open file, so release it first
            lock.release()
            with suppress(OSError):
                lock_path.unlink()
        lock.release()
