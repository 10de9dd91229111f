"""HTML pages, rendered as in Jupyter by nbconvert and MathJax, with students' HTML sanitised."""

import hashlib
import html
import re
import secrets
import shutil
from functools import partial
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import jinja2
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from turbohtml.clean import Policy, Sanitizer

from pcteach.homework.notebooks import Cell
from pcteach.homework.problem_set import ProblemSet

TAGS = """a b blockquote br center code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p pre
span strong sub sup table tbody td th thead tr u ul"""
ATTRIBUTES = {"a": frozenset(["href"]), "img": frozenset(["src"]), "ol": frozenset(["start"])}
SANITIZER = Sanitizer(Policy(tags=frozenset(TAGS.split()), attributes=ATTRIBUTES))
URI_RESERVED = "!#$&'()*+,/:;=?@"  # the characters that JavaScript's encodeURI leaves unchanged
PASSIVE_SUFFIXES = ".pdf .png .jpg .jpeg .gif .webp .heic .tif .tiff .docx .odt .zip"


def render_markdown(cell: Cell) -> str:
    """Replace embedded images by relative URLs while sanitising, and restore them afterwards."""
    source, tags = cell.source, {}
    encoders: tuple = (
        str,
        quote,
        partial(quote, safe=URI_RESERVED),
        lambda name: name.replace(" ", "%20"),
    )
    urls = {f"attachment:{f(n)}": url for n, url in cell.attachments.items() for f in encoders}
    urls |= {url: url for url in re.findall(r"data:image/[\w+]+;base64,[\w+/=]+", source)}
    for index, reference in enumerate(sorted(urls, key=len, reverse=True)):
        source = source.replace(reference, f"image-{index}")
        tags[f"image-{index}"] = f'<img alt="Attached image" src="{html.escape(urls[reference])}">'
    parser = MarkdownWithMath(IPythonRenderer(escape=False, exclude_anchor_links=True))
    try:  # nbconvert rejects references to missing attachments
        page = SANITIZER.sanitize(parser.render(source.replace("attachment:", "")))
    except RecursionError:
        return f"<pre>{html.escape(cell.source)}</pre>"
    missing = "<em>[image not in the notebook: {}]</em>".format
    return re.sub('<img src="([^"]*)">', lambda m: tags.get(m[1], missing(html.escape(m[1]))), page)


def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def write_pages(out: Path, problem_set: ProblemSet, model_run: dict, results: list) -> None:
    """Write each student's feedback, and the lecturer's pages by question and by student."""

    def copy_file(path: Path) -> str:
        """Return the copy's URL. Types that could run scripts become plain text."""
        suffix = path.suffix.lower() if path.suffix.lower() in PASSIVE_SUFFIXES.split() else ".txt"
        if not (target := out / "answers" / f"file_{hash_file(path)}{suffix}").exists():
            shutil.copyfile(path, target)
        return target.name

    templates = jinja2.Environment(loader=jinja2.PackageLoader("pcteach.homework"), autoescape=True)
    templates.filters |= {"markdown": render_markdown, "points": "{:g}".format, "copy": copy_file}
    # Delete previously generated pages, whose submissions may have been withdrawn.
    for path in *out.glob("feedback/*.html"), *out.glob("answers/*.html"):
        if b'<meta name="generator" content="pcteach">' in path.read_bytes():
            path.unlink()
    (out / "feedback").mkdir(exist_ok=True)
    if not (mathjax := out / "answers/mathjax").exists():
        shutil.copytree(str(files("jupyter_server_mathjax") / "static"), mathjax)
    by_name: dict = {}
    pages = [(f"answers/question_{q.number}", "answers.html", q) for q in problem_set.questions[1:]]
    for result in results:
        name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", result.submission.student)
        name = name.encode()[:200].decode(errors="ignore")
        while name.casefold() in map(str.casefold, by_name):
            name += "_"
        by_name[name] = result
        pages += [(f"feedback/{name}", "feedback.html", result)]
        pages += [(f"answers/notebook_{name}", "notebook.html", result)]
    values = dict(problem_set=problem_set, model_run=model_run, results=by_name)
    for name, template, subject in pages:
        # The Content Security Policy runs only scripts with this nonce.
        nonce = secrets.token_hex() if name.startswith("answers") else ""
        page = templates.get_template(template).render(values, subject=subject, nonce=nonce)
        (out / f"{name}.html").write_text(page, "utf-8", "replace")
