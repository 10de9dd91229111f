"""Sphinx settings. `publish.pages` gathers the pages and runs Sphinx."""

from numpydoc.xref import DEFAULT_LINKS

from publish.assets import MATHJAX

project = "pcteach"
extensions = ["myst_nb", "publish.api"]
html_theme = "furo"
html_title = "pcteach"
html_favicon = "static/icon.svg"
html_show_copyright = False
html_copy_source = False
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = ["site.js"]

smartquotes = False  # "random" in a docstring is typed with these quotes
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True  # as in Jupyter, $$ needs no blank line before it
myst_update_mathjax = False
myst_heading_anchors = 3
nb_execution_mode = "off"  # the tests check the saved outputs
mathjax_path = "mathjax/startup.js"
mathjax4_config = MATHJAX

default_role = "py:obj"
add_module_names = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"
numpydoc_show_class_members = False  # autodoc already lists class members
numpydoc_xref_param_type = True
numpydoc_xref_ignore = {"of", "or", "optional", "shape"}
# numpydoc's own links need intersphinx and so the network; publish.api links the types instead.
numpydoc_xref_aliases = {name: name for name in DEFAULT_LINKS}
