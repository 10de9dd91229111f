"""Local copies of MathJax and reveal.js, so that the pages make no network requests."""

import filecmp
import json
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from publish import ROOT

NPM_DIRECTORY = ROOT / "build" / "npm"
FONT = "@mathjax/mathjax-newcm-font"
ASSET_PATTERNS = {
    "mathjax": [
        "LICENSE",
        "startup.js",
        "core.js",
        "input/tex.js",
        "input/tex/extensions/*",
        "output/chtml.js",
        "a11y/assistive-mml.js",
    ],
    FONT: ["package.json", "chtml.js", "chtml/*/*"],
    "reveal.js": [
        "LICENSE",
        "dist/reveal.js",
        "dist/*.css",
        "dist/plugin/notes.js",
        "dist/theme/white.css",
    ],
}
MATHJAX = {
    # Screen readers get MathML. MathJax's own speech needs a worker, which file:// forbids.
    "loader": {
        "load": ["input/tex", "output/chtml", "a11y/assistive-mml"],
        "paths": {"fonts": "[mathjax]/../@mathjax"},
    },
    "tex": {"inlineMath": [["$", "$"], [r"\(", r"\)"]]},
    "output": {"font": "mathjax-newcm", "displayOverflow": "linebreak"},
}


def _install_npm_packages() -> None:
    """Run ``npm ci``, unless the current package-lock.json is already installed."""
    NPM_DIRECTORY.mkdir(parents=True, exist_ok=True)
    lock_file, installed_lock_file = (
        ROOT / "publish" / "package-lock.json",
        NPM_DIRECTORY / "installed.json",
    )
    with FileLock(NPM_DIRECTORY / "busy.lock"):
        if installed_lock_file.exists() and filecmp.cmp(
            lock_file, installed_lock_file, shallow=False
        ):
            return
        if not (npm := shutil.which("npm")):
            raise FileNotFoundError(
                "npm is not on PATH; install Node.js to fetch MathJax and reveal.js"
            )
        for file in lock_file, lock_file.with_name("package.json"):
            shutil.copy(file, NPM_DIRECTORY)
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(
            [npm, "ci", *options], cwd=NPM_DIRECTORY, check=True, stdout=subprocess.DEVNULL
        )
        shutil.copy(lock_file, installed_lock_file)


def copy_assets(output_directory: Path) -> None:
    """Copy the files in `ASSET_PATTERNS` to `output_directory`, keeping their relative paths."""
    _install_npm_packages()
    modules = NPM_DIRECTORY / "node_modules"
    for package, patterns in ASSET_PATTERNS.items():
        for pattern in patterns:
            for file in (modules / package).glob(pattern):
                target = output_directory / file.relative_to(modules)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, target)


def format_mathjax_tags(assets_url: str) -> str:
    """Return the script tags that load MathJax from `assets_url`.

    ``MathJax.startup.promise`` resolves when the page is typeset.
    """
    return (
        f"<script>window.MathJax = {json.dumps(MATHJAX)}</script>\n"
        f'<script defer src="{assets_url}/mathjax/startup.js"></script>'
    )
