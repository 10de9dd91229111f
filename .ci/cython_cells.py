"""Write the lectures' %%cython cells as .pyx files to the given directory, for cython-lint."""

import sys
from pathlib import Path

import nbformat

output_directory = Path(sys.argv[1])
output_directory.mkdir(parents=True, exist_ok=True)
for lecture in Path("lectures").glob("*.ipynb"):
    for cell_index, cell in enumerate(nbformat.read(lecture, as_version=4).cells):
        if cell.source.startswith("%%cython"):
            code = cell.source.partition("\n")[2] + "\n"
            (output_directory / f"{lecture.stem}_{cell_index}.pyx").write_text(
                code, encoding="utf-8"
            )
