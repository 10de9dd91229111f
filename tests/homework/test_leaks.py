"""The search for solutions that CI runs on the wheels, the sdist and the site."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def find_leaks(*paths):
    process = subprocess.run([sys.executable, ROOT / ".ci/leaks.py", *paths], capture_output=True)
    assert bool(process.returncode) == bool(process.stderr)
    return process.stderr.decode()


def test_packaged_and_published_files_contain_no_solution():
    # setuptools adds the README and tests/test*.py to an sdist by itself.
    shipped = [ROOT / name for name in ("pcteach", "lectures", "data", "docs")]
    assert find_leaks(*shipped, *ROOT.glob("*.md"), *ROOT.glob("tests/test*.py")) == ""


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_each_master_is_found_in_an_archive(tmp_path, kind):
    report = find_leaks(shutil.make_archive(tmp_path / "package", kind, ROOT / "homework"))
    assert all(f"{name}.ipynb contains" in report for name in ("landscape", "tree", "mismatch"))
