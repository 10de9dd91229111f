"""Builds the website, slides and handouts from the saved lectures. It needs a git checkout."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
