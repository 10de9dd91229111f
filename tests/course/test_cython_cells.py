import os
import re
import sysconfig

import pytest
from IPython.core.error import UsageError
from support import EMULATED

CELL = "def triple(x):\n    cdef int k = 1\n    k += 2\n    return k * x\n"
requires_compiler = pytest.mark.skipif(EMULATED, reason="no compiler runs under emulation")


@pytest.fixture
def no_compiler(monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    monkeypatch.delenv("CC", raising=False)


@requires_compiler
def test_a_cell_compiles_without_a_system_compiler(shell, no_compiler, capfd):
    for _ in "first run", "rerun":
        shell.run_cell_magic("cython", "", CELL)
        assert shell.user_ns.pop("triple")(5) == 15
    assert capfd.readouterr() == ("", "")


@requires_compiler
def test_c_compiler_error_is_printed_and_raised(shell, no_compiler, capfd):
    with pytest.raises(UsageError, match="failed to compile"):
        shell.run_cell_magic("cython", "", 'cdef extern from "absent.h":\n    pass')
    assert "absent.h" in capfd.readouterr().err


@requires_compiler
def test_annotation_has_inline_colours_and_hidden_c_code(shell):
    html = shell.run_cell_magic("cython", "--annotate", CELL).data
    blue_channels = re.findall(r'<pre class="cython line [^>]*background-color: #FFFF(\w\w)', html)
    assert [blue != "ff" for blue in blue_channels] == [True, False, False, True]
    c_blocks = re.findall(r"<pre [^>]*cython code[^>]*>", html)
    assert c_blocks and all("display:none" in block for block in c_blocks)


def test_missing_headers_raise_one_line_usage_error(shell, tmp_path, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_path", lambda *_, **__: str(tmp_path))
    with pytest.raises(UsageError, match=r"^[^\n]*install python3\.\d+-dev[^\n]*$"):
        shell.run_cell_magic("cython", "", CELL)
