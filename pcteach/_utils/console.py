"""Printing to a console or pipe whose encoding has no Greek letters, as is common on Windows."""

import io
import sys


def escape_unprintable() -> None:
    r"""Print β as ``\u03b2`` where it cannot be encoded, rather than raise UnicodeEncodeError."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
