"""Regenerate the course's links, then execute the given notebooks and save their outputs."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from pcteach.course.figures import FIGURE_CLASS
from pcteach.course.navigation import build_linked_notebooks

IGNORE_OUTPUT_TAG = "nbval-ignore-output"
COLLAPSED_TAGS = {"claims", "plot"}
os.environ["PCTEACH_STRICT"] = "1"

for path, notebook in build_linked_notebooks(Path(__file__).parents[1] / "lectures").items():
    if notebook != nbformat.read(path, as_version=4):
        nbformat.write(notebook, path)

for path in map(Path, sys.argv[1:]):
    print(path, flush=True)
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    client.execute(cwd=str(path.parent))
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        tags = [tag for tag in cell.metadata.pop("tags", []) if tag != IGNORE_OUTPUT_TAG]
        bundles = [output.get("data", {}) for output in cell.get("outputs", [])]
        # Pixels and timings differ between computers.
        if "timing" in tags or any("image/png" in bundle for bundle in bundles):
            tags.append(IGNORE_OUTPUT_TAG)
        for bundle in bundles:
            if FIGURE_CLASS in bundle.get("text/html", ""):
                bundle.pop("image/png", None)  # the HTML embeds the same image
        cell.metadata.pop("jupyter", None)
        if COLLAPSED_TAGS & set(tags):
            cell.metadata.jupyter = {"source_hidden": True}
        if tags:
            cell.metadata.tags = tags
    nbformat.write(notebook, path)
