"""The API reference as it is built, against every public name of the package."""

import ast
import dataclasses
import inspect
import re
import shutil
from functools import cached_property
from importlib import import_module

import pytest

pytest.importorskip("myst_nb")

from bs4 import BeautifulSoup
from numpydoc.docscrape import NumpyDocString

from pcteach.course.source import Listing
from publish import ROOT
from publish.pages import run_sphinx

pytestmark = pytest.mark.slow
PROSE_SECTIONS = "Summary", "Extended Summary", "Notes", "References", "Examples"
LIST_SECTIONS = "Parameters", "Returns", "Yields", "Raises", "Attributes"
PLOTS = {path.stem for path in ROOT.glob("pcteach/plots/[a-z]*.py")}
# These types are private or exported by pcteach.plots.
PLOTS -= {"style", "sweeps", "landscape_layout"}
MODULES = ["clique", "perceptron", "experiments", "plots", "course", "compare"]
MODULES += [f"plots.{name}" for name in sorted(PLOTS)]


def get_public_names(module):
    defined_names = [
        name for name, member in vars(module).items() if inspect.getmodule(member) is module
    ]
    names = getattr(module, "__all__", [name for name in defined_names if not name.startswith("_")])
    return {f"{module.__name__}.{name}": getattr(module, name) for name in names}


def iterate_members(cls):
    """Yield the public methods and properties of `cls`, as functions."""
    for name, member in vars(cls).items():
        if isinstance(member, property | cached_property | classmethod | staticmethod):
            member = (
                getattr(member, "fget", None) or getattr(member, "func", None) or member.__func__
            )
        if inspect.isfunction(member) and not name.startswith("_"):
            yield name, member


def get_field_names(cls):
    names = set(getattr(cls, "_fields", []))
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    for node in ast.walk(ast.parse(inspect.getsource(cls))):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names |= {node.attr} if ast.unparse(node.value) == "self" else set()
    return {name for name in names if not name.startswith("_")}


NAMES = {"pcteach.course.source.Listing": Listing}
for name in MODULES:
    NAMES |= get_public_names(import_module(f"pcteach.{name}"))
CLASSES = {name: member for name, member in NAMES.items() if inspect.isclass(member)}
FUNCTIONS = {name: member for name, member in NAMES.items() if name not in CLASSES}
FUNCTIONS |= {
    f"{owner}.{name}": member
    for owner, cls in CLASSES.items()
    for name, member in iterate_members(cls)
}


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    """Return the heading and the text of each entry, by its full name."""
    source, output_directory = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("html")
    shutil.copy(ROOT / "docs/api.md", source / "index.md")
    run_sphinx(source, output_directory)
    page = BeautifulSoup((output_directory / "index.html").read_text("utf-8"), "html.parser")
    assert "Alias for field" not in page.get_text()
    return {dt["id"]: (dt, dt.find_next_sibling("dd")) for dt in page.select("dt.sig[id]")}


def find_unlinked_names(element):
    """Return the names in a type that are not links."""
    unlinked_texts = (text for text in element.find_all(string=True) if not text.find_parent("a"))
    return set(re.findall(r"\w+", " ".join(unlinked_texts))) - {"or"}


def is_return_label(tag):
    return tag.name == "dt" and tag.text.startswith(("Return", "Yields"))


def test_every_return_type_has_a_link(entries):
    assert len(FUNCTIONS) > 150
    unlinked = []
    for name, function in FUNCTIONS.items():
        if inspect.get_annotations(function)["return"] is not None:
            label = entries[name][1].find(is_return_label)
            if not (label and label.find_next_sibling("dd").a):
                unlinked.append(name)
    assert unlinked == []


def test_every_field_is_listed_and_explained_under_its_own_type(entries):
    for owner, cls in CLASSES.items():
        declared = {}
        for ancestor in reversed(cls.__mro__):
            declared |= inspect.get_annotations(ancestor)
        shared_types = {}
        for field in get_field_names(cls):
            heading, text = entries[f"{owner}.{field}"]
            assert len(text.text.split()) >= 2, (owner, field)
            if field in declared:
                assert heading.select_one("a.reference") and find_unlinked_names(heading) == {
                    field
                }, field
                assert shared_types.setdefault(id(text), declared[field]) == declared[field], field


def strip_markup(text):
    return re.sub(r"# doctest:.*|[\s`]", "", text)


def test_every_docstring_line_is_rendered_unchanged(entries):
    errors = []
    for name, member in (CLASSES | FUNCTIONS).items():
        assert member.__doc__, f"{name} has no docstring"
        page_text = strip_markup(entries[name][1].text)
        sections = NumpyDocString(inspect.getdoc(member))
        lines = [line for title in PROSE_SECTIONS for line in sections[title]]
        lines += [line for title in LIST_SECTIONS for item in sections[title] for line in item.desc]
        lines += [line for _, description in sections["See Also"] for line in description]
        errors += [(name, line) for line in lines if strip_markup(line) not in page_text]
        outside_examples = (s for s in entries[name][1].strings if not s.find_parent("pre"))
        assert not re.search(r"[\\`]", "".join(outside_examples)), name
    assert errors == []


def test_every_documented_parameter_is_rendered(entries):
    for name, member in (CLASSES | FUNCTIONS).items():
        shown = [tag.text for tag in entries[name][1].select("dt > strong")]
        for parameter in NumpyDocString(inspect.getdoc(member))["Parameters"]:
            assert parameter.name in shown, (name, parameter.name)
