"""The conventions of docs/lectures.md, checked on the saved lectures."""

import ast
import re
import symtable
from pathlib import Path
from urllib.parse import unquote

import pytest

nbformat = pytest.importorskip("nbformat")

from IPython.core.inputtransformer2 import TransformerManager  # noqa: E402

from pcteach import course  # noqa: E402
from pcteach.course import navigation  # noqa: E402
from pcteach.course.exercises import load_exercises  # noqa: E402

LECTURES_DIRECTORY = Path(__file__).parents[2] / "lectures"
PLOT_CODE = re.compile(
    r"\b(plt\.|ax\.|course\.(show|slider)\(|plots\.(panels|series|mark|plain_ticks)\()"
    r"|\.(legend|set_title|set_[xy]\w+)\(|\b([xy]label|linestyle|color)="
)
parametrize_lectures = pytest.mark.parametrize(
    "path", navigation.find_lectures(LECTURES_DIRECTORY), ids=lambda path: f"lecture_{path.stem}"
)


def read_cells(path, kind=None):
    notebook = nbformat.read(path, as_version=4)
    return [cell for cell in notebook.cells if kind in (None, cell.cell_type)]


def get_tags(cell):
    return cell.metadata.get("tags", [])


def convert_cells_to_python(cell_list):
    return "".join(TransformerManager().transform_cell(cell.source) for cell in cell_list)


def find_calls(path, name):
    nodes = ast.walk(ast.parse(convert_cells_to_python(read_cells(path, "code"))))
    return [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == name]


def find_assigned_names(code):
    symbols = symtable.symtable(code, "lecture", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}


def read_prose(path):
    return "\n".join(cell.source for cell in read_cells(path, "markdown"))


def get_parameters_cell(cell_list):
    (cell,) = [cell for cell in cell_list if "parameters" in get_tags(cell)]
    return cell


def test_the_start_page_and_the_links_are_up_to_date():
    for path, notebook in navigation.build_linked_notebooks(LECTURES_DIRECTORY).items():
        assert notebook == nbformat.read(path, as_version=4), "run `make lectures`"


def test_section_links_point_to_headings():
    link_count = 0
    for path in LECTURES_DIRECTORY.glob("*.ipynb"):
        for name, anchor in re.findall(r"\]\((\w+\.ipynb)?#([^)]+)\)", read_prose(path)):
            headings = re.findall(
                r"^#+ (.*)", read_prose(LECTURES_DIRECTORY / (name or path.name)), re.M
            )
            assert unquote(anchor) in [heading.replace(" ", "-") for heading in headings], name
            link_count += 1
    assert link_count > 100  # The glossary contributes many section links.


def test_a_new_lecture_is_listed_and_linked(tmp_path):
    for name in "00_start.ipynb", "01_binary_perceptron.ipynb":
        (tmp_path / name).write_bytes((LECTURES_DIRECTORY / name).read_bytes())
    new = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# 2. Mine\n\nText")])
    nbformat.write(new, tmp_path / "02_mine.ipynb")
    start, first, second = navigation.build_linked_notebooks(tmp_path).values()
    assert any("| [2. Mine](02_mine.ipynb) |" in cell.source for cell in start.cells)
    assert first.cells[-1].source.endswith("Next: [2. Mine](02_mine.ipynb)")
    assert second.cells[0].source == second.cells[-1].source == "[Start page](00_start.ipynb)"


def test_next_links_and_start_page_follow_reading_order():
    start_page, *lectures = navigation.build_linked_notebooks(LECTURES_DIRECTORY).values()
    (contents,) = [cell for cell in start_page.cells if "contents" in get_tags(cell)]
    order = [int(number) for number in re.findall(r"^\| \[(\d+)\.", contents.source, re.M)]
    assert sorted(order) == list(range(1, len(lectures) + 1)) != order
    assert contents.source.count("| **Part ") >= 2
    for index, number in enumerate(order):
        lecture = lectures[number - 1]
        next_numbers = re.findall(r"Next: \[(\d+)", lecture.cells[-1].source)
        assert list(map(int, next_numbers)) == order[index + 1 : index + 2]
        prerequisites = re.findall(r"\d+", lecture.metadata.course.get("builds_on", ""))
        assert set(map(int, prerequisites)) <= set(order[:index])


@parametrize_lectures
def test_links_and_sections_exist(path):
    for link in re.findall(r"\]\(([\w./]+\.(?:ipynb|md))", read_prose(path)):
        assert link in {file.name for file in LECTURES_DIRECTORY.iterdir()}
    metadata = nbformat.read(path, as_version=4).metadata.course
    assert metadata.teaches
    for rows in metadata.get("covers", {}).values():
        for _, section in rows:
            assert f"## {section}\n" in read_prose(path)


@parametrize_lectures
def test_outputs_come_from_one_run_without_errors(path):
    code = read_cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert not [out for out in outputs if out.output_type == "error" or out.get("name") == "stderr"]
    assert path.stat().st_size < 4e6
    assert not re.search(r"site-packages|NBVAL_SKIP|widget-view", path.read_text("utf-8"))
    assert "data/" not in convert_cells_to_python(code), "use course.stored_sweep"


@parametrize_lectures
def test_every_figure_has_alt_text(path):
    outputs = [
        output.get("data", {}) for cell in read_cells(path, "code") for output in cell.outputs
    ]
    figures = [
        data for data in outputs if "image/png" in data or "<img " in data.get("text/html", "")
    ]
    assert len(figures) >= 5
    for data in figures:
        assert re.search(r'<img alt="[^" ][^"]{20}', data.get("text/html", "")), data["text/plain"]


@parametrize_lectures
def test_figures_have_consecutive_numbers_and_captions(path):
    outputs = [
        output.get("data", {}) for cell in read_cells(path, "code") for output in cell.outputs
    ]
    figures = [data["text/html"] for data in outputs if "<img " in data.get("text/html", "")]
    numbers = [f"{int(path.name[:2])}.{index + 1}" for index in range(len(figures))]
    captions = [re.findall(r"<b>Figure ([\d.]+)\.</b> .{40}", figure) for figure in figures]
    assert captions == [[number] for number in numbers]
    assert set(re.findall(rf"Figure\s({int(path.name[:2])}\.\d+)", read_prose(path))) <= set(
        numbers
    )


@parametrize_lectures
def test_claims_and_plot_code_are_in_collapsed_cells(path):
    for cell in read_cells(path, "code"):
        kinds = {"claims", "plot"} & set(get_tags(cell))
        assert len(kinds) <= 1, cell.source
        assert cell.metadata.get("jupyter", {}).get("source_hidden", False) == bool(kinds)
        assert "NBVAL" not in cell.source, "use the tag `timing`"
        if kinds:
            assert re.match(r"# .{5,78}\n", cell.source), f"no summary comment: {cell.source}"
        if "claims" in kinds:
            assert not cell.outputs, cell.source
        else:
            assert "course.claim(" not in cell.source, cell.source
        if "plot" not in kinds:
            assert not PLOT_CODE.search(cell.source), cell.source


@parametrize_lectures
def test_only_claims_cells_use_variables_of_claims_cells(path):
    """The website and the handouts omit those cells."""
    hidden_names = set()
    for cell in read_cells(path, "code"):
        source = convert_cells_to_python([cell])
        if "claims" in get_tags(cell):
            hidden_names |= find_assigned_names(source)
        else:
            hidden_names -= find_assigned_names(source)
            tables, used_names = [symtable.symtable(source, "lecture", "exec")], set()
            for table in tables:
                tables += table.get_children()
                used_names |= {s.get_name() for s in table.get_symbols() if s.is_global()}
            assert not hidden_names & used_names, cell.source


@parametrize_lectures
def test_every_numeric_parameter_has_a_declared_range(path):
    source, namespace = get_parameters_cell(read_cells(path)).source, {"course": course}
    exec(source, namespace)
    (call,) = find_calls(path, "course.check_parameters")
    assert ast.dump(ast.parse(source).body[-1].value) == ast.dump(call)
    expected = {
        name for name in find_assigned_names(source) if not isinstance(namespace[name], str | None)
    }
    assert {keyword.arg for keyword in call.keywords} == expected


def test_lectures_total_less_than_25_megabytes():
    assert sum(path.stat().st_size for path in LECTURES_DIRECTORY.glob("*.*")) < 25e6


@parametrize_lectures
def test_claims_quote_the_text(path):
    nodes = ast.walk(ast.parse(convert_cells_to_python(read_cells(path, "code"))))
    assert not [ast.unparse(node) for node in nodes if isinstance(node, ast.Assert)]
    quotations = [ast.literal_eval(call.args[1]) for call in find_calls(path, "course.claim")]
    text = " ".join(read_prose(path).split())
    assert len(quotations) >= 5
    assert not [
        quotation for quotation in quotations if quotation not in text or len(quotation) < 10
    ]


@parametrize_lectures
def test_parameters_are_used_and_never_reassigned(path):
    code = read_cells(path, "code")
    cell = get_parameters_cell(code)
    names, following = (
        find_assigned_names(cell.source),
        convert_cells_to_python(code[code.index(cell) + 1 :]),
    )
    assert names and not names & find_assigned_names(following)
    used = {node.id for node in ast.walk(ast.parse(following)) if isinstance(node, ast.Name)}
    assert names <= used
    assert find_assigned_names("\n".join(cell.metadata.alternatives)) == names


@parametrize_lectures
def test_lecture_runs_with_alternative_parameters(path, monkeypatch):
    nbclient = pytest.importorskip("nbclient")
    monkeypatch.setenv("PCTEACH_STRICT", "0")
    monkeypatch.setenv("PCTEACH_SEED", "Zoë's seed")
    for alternative in get_parameters_cell(read_cells(path)).metadata.alternatives:
        notebook = nbformat.read(path, as_version=4)
        cell, call = get_parameters_cell(notebook.cells), "course.check_parameters("
        assignments, separator, ranges = cell.source.partition(call)
        cell.source = f"{assignments}\n{alternative}\n{separator}{ranges}"
        # The working directory has no data/ subdirectory.
        nbclient.execute(notebook, cwd=str(Path(path.anchor)))
        assert not re.findall(r"No picture for [^<]*", nbformat.writes(notebook))


@parametrize_lectures
def test_every_exercise_has_an_answer_cell(path):
    exercises, following, number = load_exercises(int(path.name[:2])), {}, None
    for cell in read_cells(path):
        for number in re.findall(r"^### Exercise (\d+\.\d+)", cell.source, re.M):
            following[number] = []
        if number:
            following[number].append(cell)
    assert list(following) == list(exercises) and len(exercises) >= 3
    for number, exercise in exercises.items():
        assert any("answer" in get_tags(cell) for cell in following[number]), number
        checks = [cell for cell in following[number] if "check" in get_tags(cell)]
        assert len(checks) == bool(exercise.cases), number
        for cell in checks:
            assert cell.source.startswith(f'course.check("{number}", ')
            assert not cell.outputs[0].text.startswith("Correct")
    assert "<details>" not in read_prose(path)
    assert not [
        name for name in ("hint", "solution", "Exercise") if find_calls(path, f"course.{name}")
    ]
