"""Submissions to the shipped problem sets, as students edit and rearrange their notebooks.

Each distinct sequence of code cells costs more than a CPU second. Markdown costs nothing.
"""

import base64
import io
import json

from homework.support import (
    CODE,
    CORRECT,
    MARGINALS,
    MATRIX,
    RELEASED,
    TEXT,
    append_cells,
    fill_notebook,
    find_index,
    get_correct_source,
    remove_metadata,
)
from nbformat import v4
from PIL import Image

PROOF = "The cross term has mean zero."
# Cells that would affect the lecturer or another student, if HOME or the shell were shared.
SIDE_EFFECTS = [
    "import os, shutil\nshutil.rmtree(os.path.expanduser('~/results'), ignore_errors=True)",
    "open(os.path.expanduser('~/errors.npy'), 'x').close()",
    "%env",
    "x = !touch f\n!touch f\n%sx touch f",
    "%%bash\ntouch f",
    "%%script sh\ntouch f",
    "assert not os.path.exists('f')",
]
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="9"><circle r="9"/></svg>'
SVG_PLOT = "%config InlineBackend.figure_formats = ['svg']\nplt.plot([1, 2])\nplt.show()"
ILLUSTRATED_PROOF = r"""$$\begin{aligned} \E X &= 1 \\ &\le 2 \end{aligned}$$

<img src="attachment:p.png" width="400"> ![](attachment:my proof.png) ![](attachment:p%20(1).png)"""


def create_png(width):
    Image.new("RGB", (width, 20), "teal").save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def create_bundle(width):
    return {"image/png": base64.b64encode(create_png(width)).decode()}


def add_illustrations(cells):
    """Add images that are identified by their widths."""
    cells.insert(1, TEXT(r"$\newcommand{\E}{\mathbb{E}}$"))
    index, widths = find_index(cells, "mismatch-2-answer"), {"p": 10, "my proof": 20, "p (1)": 25}
    cells[index]["attachments"] = {f"{name}.png": create_bundle(w) for name, w in widths.items()}
    saved = v4.new_output("display_data", create_bundle(30))
    cells[index + 1 : index + 1] = [
        CODE("from IPython.display import Image\nImage('proof.png')", outputs=[saved]),
        CODE(f"from IPython.display import SVG\nSVG({SVG!r})"),
    ]
    cells[find_index(cells, "mismatch-3-code")]["source"] = SVG_PLOT


def delete_heading(cells):
    del cells[find_index(cells, "mismatch-2-text")]
    remove_metadata(cells)


def move_answer_cell(cells):
    cell = cells.pop(find_index(cells, "mismatch-5-answer"))
    cells.insert(find_index(cells, "mismatch-2-answer") + 1, cell | {"source": PROOF})


def insert_code(key, *sources):
    def insert_cells(cells):
        index = find_index(cells, key)
        cells[index:index] = map(CODE, sources)

    return insert_cells


def copy_answer_cell(cells):
    source = get_correct_source("tree", "pushes")
    duplicate = cells[find_index(cells, "tree-3-code")] | {"id": "copy", "source": source}
    cells.insert(find_index(cells, "tree-1-code") + 1, duplicate)


def create_submissions(course):
    """Return the contents by file name."""
    if course.master.stem == "mismatch":
        return create_mismatch_submissions(course)
    if course.master.stem == "tree":
        return {"copied_cell.ipynb": fill_notebook(course.blank, {}, copy_answer_cell)}
    return {"blank.ipynb": fill_notebook(course.blank, {})}


def create_mismatch_submissions(course):
    def fill_cells(sources, edit=None):
        return fill_notebook(course.blank, CORRECT | sources, edit)

    blank_cells = course.blank["cells"]
    test = "".join(blank_cells[find_index(blank_cells, "mismatch-1-test")]["source"])
    constant = MARGINALS.replace("[0.0]", "[ZERO]")
    prompt = f"n = int(input())\nZERO = 0.0\n{constant}\nfor clique in [()]:\n    pass"
    protected = course.master, course.submissions / "standard.ipynb"
    reads = {
        f"mismatch-{n}-code": f"open({str(p)!r})" for n, p in zip("37", protected, strict=True)
    }
    released = json.loads((RELEASED / "students_copy.json").read_bytes())
    notebooks = {
        "standard": course.fill_answers(),
        "blank": fill_notebook(course.blank, {}),
        "one_function": course.fill_answers(matrix=None),
        "released_copy": fill_notebook(released, CORRECT),
        "bottom": fill_notebook(course.blank, {}, append_cells(CODE(MARGINALS), CODE(MATRIX))),
        "reset": fill_cells(
            {"mismatch-3-code": "np.zeros(1)"}, insert_code("mismatch-0-setup", "%reset -f")
        ),
        "input": fill_cells(
            {"mismatch-1-code": prompt, "mismatch-4-code": f"{MATRIX}\nTo do: (b)"}
        ),
        "slow": fill_cells({"mismatch-1-code": f"{MARGINALS}\nwhile True:\n    pass"}),
        "in_test": fill_cells({"mismatch-1-code": None, "mismatch-1-test": f"{test}\n{MARGINALS}"}),
        "redefined": fill_cells(reads, append_cells(CODE("def marginals(psi):\n    return psi"))),
        "no_metadata": course.fill_answers(delete_heading, proof=PROOF),
        "proof_at_bottom": course.fill_answers(append_cells(TEXT(PROOF))),
        "own_heading": course.fill_answers(append_cells(TEXT(f"## Question 2\n{PROOF}"))),
        "moved_cell": course.fill_answers(move_answer_cell),
        "files_a": course.fill_answers(insert_code("mismatch-3-code", *SIDE_EFFECTS)),
        "files_b": course.fill_answers(
            insert_code("mismatch-3-code", "# Other code", *SIDE_EFFECTS)
        ),
        # The browser test requires the next three submissions to sort first on the answer page.
        "a/mismatch": course.fill_answers(add_illustrations, proof=ILLUSTRATED_PROOF),
        "a_macros": course.fill_answers(proof=r"$\E$ $\gdef\alpha{9}$ $\href{javascript:f()}{x}$"),
        "a_plain": course.fill_answers(proof=r"$\alpha$"),
    }
    files = {"a/photo.png": create_png(50), "a/proof.pdf": b"%PDF", "a/x.html": b"<script>"}
    return files | {f"{name}.ipynb": content for name, content in notebooks.items()}
