import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """An IPython that compiles %%cython cells as the lectures do."""
    monkeypatch.setattr("Cython.Build.IpythonMagic.get_ipython_cache_dir", lambda: str(tmp_path))
    # IPython replaces the __main__ module.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell(ipython_dir=str(tmp_path))
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    shell.run_line_magic("load_ext", "pcteach.course.cython_cells")
    return shell
