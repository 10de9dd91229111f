"""The IPython extension that provides ``%%cython``, also where no C compiler is installed."""

import functools
import re
from pathlib import Path
from typing import Any

from Cython.Build.IpythonMagic import CythonMagics
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from setuptools import Extension
from setuptools.errors import PlatformError

from pcteach._utils import compiler

# The style for annotation scores that Cython's style sheet omits.
_MAX_SCORE_STYLE = "background-color: yellow"


class CythonCells(CythonMagics):
    """Cython's magics, which fall back on the Zig compiler if the system has no C compiler."""

    _is_imported = False

    @functools.wraps(CythonMagics.cython)  # `wraps` copies the magic's argument parser
    def cython(self, line: str, cell: str) -> Any:
        # The base class prints compiler errors and returns, so IPython would report success.
        self._is_imported = False
        annotation = super().cython(line, cell)
        if not self._is_imported:
            raise UsageError("this %%cython cell failed to compile; see the compiler's messages")
        return annotation

    def _import_all(self, module: Any) -> None:
        super()._import_all(module)
        self._is_imported = True

    def _build_extension(  # type: ignore[override]
        self, module: Extension | None, build_directory: str, **options: Any
    ) -> None:
        if module is None:  # the cell is unchanged and its module is cached
            return
        try:
            headers = compiler.find_python_headers()
        except PlatformError as error:
            # IPython prints a UsageError without a traceback.
            raise UsageError(str(error)) from None
        if compiler.has_system_compiler():
            super()._build_extension(module, build_directory, **options)
        else:
            compiler.compile_with_zig(
                module, Path(build_directory, module.name + self.so_ext), headers
            )

    @staticmethod
    def clean_annotated_html(html: str, include_style: bool = True) -> str:
        """Inline each line's colour and hide the generated C without a style sheet.

        JupyterLab overrides Cython's style sheet, and removes it from an untrusted notebook.
        """
        html = html.replace(
            "<pre class='cython code", "<pre style='display:none' class='cython code"
        )
        html = html.replace('style="background-color', 'style="color: black; background-color')
        line_styles = dict(re.findall(r"\.score-(\d+) \{(background-color: #\w+)", html))
        return re.sub(
            r'<pre class="cython line score-(\d+)"',
            lambda line: (
                f'{line[0]} style="color: black; {line_styles.get(line[1], _MAX_SCORE_STYLE)}"'
            ),
            CythonMagics.clean_annotated_html(html, include_style),
        )


def load_ipython_extension(shell: InteractiveShell) -> None:
    shell.register_magics(CythonCells)
