"""The process that runs cells: IPython without a kernel, using JSON lines on standard I/O."""

import ast
import base64
import builtins
import faulthandler
import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics.script import ScriptMagics
from IPython.display import publish_display_data
from IPython.utils.capture import capture_output
from IPython.utils.text import SList
from traitlets.config import Config

from pcteach.homework.confinement import confine_process
from pcteach.homework.notebooks import get_image_url

MAX_PRINTED_LENGTH, MAX_TEXT_LENGTH, MAX_FIGURES = 10**7, 5000, 10
THREAD_VARIABLES = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS VECLIB_MAXIMUM_THREADS LOKY_MAX_CPU_COUNT"
DIRECTORY_VARIABLES = "HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"


class TruncatingBuffer(io.StringIO):
    length = 0

    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_TEXT_LENGTH - self.length)])
        self.length += len(text)
        if self.length > MAX_PRINTED_LENGTH:
            raise BufferError
        return len(text)


class Shell(InteractiveShell):
    def _ignore_call(self, *arguments: Any, **options: Any) -> Any:
        return None, None

    def getoutput(self, *arguments: Any, **options: Any) -> Any:
        return SList()

    # Disable shell commands and GUI backends. Exceptions are returned in the reply.
    system = enable_matplotlib = enable_gui = showtraceback = showsyntaxerror = _ignore_call
    ask_exit = staticmethod(sys.exit)


def run_test(setup: list[str], source: str, shell: Shell) -> object:
    """Run `setup` and a test in a copy of the namespace. Return the last expression's value."""
    namespace = {name: value for name, value in shell.user_ns.items() if name not in vars(builtins)}
    tree = ast.parse("\n".join(map(shell.transform_cell, [*setup, "pass", source])))
    if isinstance(last := tree.body[-1], ast.Expr):
        tree.body[-1] = ast.Assign([ast.Name("_test_value", ast.Store())], last.value)
    exec(compile(ast.fix_missing_locations(tree), "<test>", "exec", optimize=0), namespace)
    return namespace.get("_test_value")


def handle_request(shell: Shell, source: str, setup: list[str] | None, files: dict) -> list:
    """Return the fields of an Outcome, with the exception's class names in place of `failure`."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(base64.b64decode(content))
    buffer, errors, message = TruncatingBuffer(), [], ""
    with redirect_stdout(buffer), redirect_stderr(buffer), capture_output(False, False) as captured:
        try:
            if setup is None:
                shell.run_cell(source).raise_error()
            elif hasattr(run_test(setup, source, shell), "__float__"):
                # nbgrader would interpret a numeric result as partial credit.
                errors = ["PartialCredit"]
        except BaseException as error:
            errors, message = [base.__name__ for base in type(error).__mro__], str(error)
    bundles = [output.data for output in captured.outputs]
    texts = [b.get("text/markdown") or b.get("text/plain") for b in bundles if not get_image_url(b)]
    text = "\n".join(filter(None, [buffer.getvalue(), *texts]))
    figures = list(filter(None, map(get_image_url, bundles)))
    return [errors, message[:MAX_TEXT_LENGTH], text[:MAX_TEXT_LENGTH], figures[:MAX_FIGURES]]


def main() -> None:
    os.environ.update(dict.fromkeys(THREAD_VARIABLES.split(), "1"))
    os.environ.update(dict.fromkeys(DIRECTORY_VARIABLES, os.getcwd()))
    os.environ["MPLCONFIGDIR"] = os.path.abspath(".matplotlib")
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    if "--confine" in sys.argv:
        try:
            confine_process()
        except (ImportError, OSError) as error:
            sys.exit(f"pcteach: confinement requires Linux with Landlock and seccomp: {error}")
    ScriptMagics.shebang = lambda *arguments: None  # type: ignore[method-assign]  # %%bash
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    # Capture the value of a cell's last expression in all formats, like display().
    vars(shell.displayhook).update(write_format_data=publish_display_data, write_output_prompt=str)
    requests, replies, pid = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w"), os.getpid()
    for descriptor in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    for timeout, *arguments in map(json.loads, requests):
        # Terminate an infinite loop even if the parent process has been killed.
        faulthandler.dump_traceback_later(timeout + 10, exit=True)
        reply = handle_request(shell, *arguments)
        if os.getpid() != pid:  # the cell called fork
            os._exit(0)
        print(json.dumps(reply), file=replies, flush=True)
    os._exit(0)  # exit without joining the student's threads


if __name__ == "__main__":
    main()
