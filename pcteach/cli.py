"""The command line: pcteach lectures | compare | reproduce | assign | mark | validate."""

import argparse
import math
import shlex
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from pcteach._utils.console import escape_unprintable


def _run_lectures(arguments: argparse.Namespace) -> int:
    from pcteach.course.copying import START_PAGE, copy_course

    directory = arguments.directory.expanduser()
    copy = copy_course(directory)
    if copy.written:
        print(f"Copied {len(copy.written)} files to {directory}")
    else:
        print(f"The course is already in {directory}")
    for path in copy.kept:
        print(f"Kept your {path}; rename it and run this again for a fresh copy")
    if arguments.no_open:
        return 0
    _require_extra("course", "jupyterlab")
    lab = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={directory.resolve()}"]
    return subprocess.call([*lab, f"--LabApp.default_url=/lab/tree/lectures/{START_PAGE}"])


def _run_compare(arguments: argparse.Namespace) -> int:
    from pcteach import kernels
    from pcteach.compare import compare

    comparison = compare(arguments.kernels)
    print(f"{comparison}\nInstruction level: {kernels.LEVEL}")
    return 0 if comparison.agree else 1


def _run_reproduce(arguments: argparse.Namespace) -> int:
    from pcteach._utils.validation import check_choice
    from pcteach.studies import find_studies

    studies = find_studies()
    if not arguments.names:
        for name, study in studies.items():
            print(f"{name:<28}{len(study.points) * study.repeats:>7,} runs")
    for name in arguments.names:
        check_choice("NAME", name, ["all", *studies])
    for name in studies if "all" in arguments.names else arguments.names:
        print(f"Wrote {studies[name].reproduce(arguments.out)}")
    return 0


def _require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise ValueError(
            f"{missing[0]} is not installed; reinstall pcteach with the [{extra}] extra"
        )


def _print_report(lines: list[str]) -> None:
    """Print text that comes from notebooks, with control characters replaced by spaces."""
    for line in lines:
        print("".join(character if character.isprintable() else " " for character in line))


def _check_limits(arguments: argparse.Namespace) -> tuple[float, float]:
    if not 0 < arguments.seconds <= 86400:
        raise ValueError(f"--seconds must be positive and at most 86400, got {arguments.seconds:g}")
    if not 0 < arguments.gigabytes < math.inf:
        raise ValueError(f"--gigabytes must be positive and finite, got {arguments.gigabytes:g}")
    return arguments.seconds, arguments.gigabytes


def _run_assign(arguments: argparse.Namespace) -> int:
    _require_extra("homework", "nbgrader")
    from pcteach.homework.masters import assign_masters

    for path in assign_masters(arguments.masters, arguments.out):
        print(f"Wrote {path}")
    return 0


def _run_mark(arguments: argparse.Namespace) -> int:
    _require_extra("homework", "nbgrader", "jupyter_server_mathjax")
    from pcteach.homework.marking import mark_submissions
    from pcteach.homework.session import RunOptions

    sandbox = tuple(shlex.split(arguments.sandbox))
    options = RunOptions(*_check_limits(arguments), sandbox, arguments.no_sandbox)
    paths = arguments.master, arguments.directory, arguments.out
    _print_report(mark_submissions(*paths, options, arguments.roster, arguments.roster_column))
    return 0


def _run_validate(arguments: argparse.Namespace) -> int:
    _require_extra("course", "IPython", "psutil")
    from pcteach.homework.session import RunOptions
    from pcteach.homework.validation import validate_notebook

    options = RunOptions(*_check_limits(arguments), no_sandbox=True)
    report, is_complete = validate_notebook(arguments.notebook, options)
    _print_report(report)
    return 0 if is_complete else 1


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pcteach", description="A course on rugged landscapes.")
    parser.add_argument("--version", action="version", version=version("pcteach"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lectures = commands.add_parser("lectures", help="copy the course to a directory and open it")
    lectures.add_argument(
        "directory", type=Path, metavar="DIR", help="files already there are kept"
    )
    lectures.add_argument("--no-open", action="store_true", help="only copy")
    lectures.set_defaults(run=_run_lectures)

    compare = commands.add_parser("compare", help="check and time Cython against the reference")
    compare.add_argument("kernels", nargs="*", metavar="KERNEL", help="by default, all")
    compare.set_defaults(run=_run_compare)

    reproduce = commands.add_parser("reproduce", help="rebuild the data of a long sweep")
    reproduce.add_argument("names", nargs="*", metavar="NAME", help="or 'all'; none lists them")
    reproduce.add_argument("--out", type=Path, default="data", help="default: data")
    reproduce.set_defaults(run=_run_reproduce)

    assign = commands.add_parser("assign", help="make the students' copies of problem sets")
    assign.add_argument("masters", nargs="+", type=Path, metavar="MASTER", help="or a directory")
    assign.add_argument("--out", type=Path, default="assigned", help="default: assigned")
    assign.set_defaults(run=_run_assign)

    mark = commands.add_parser("mark", help="mark submitted notebooks by running their code")
    mark.add_argument("master", type=Path, metavar="MASTER", help="the problem set with solutions")
    mark.add_argument("directory", type=Path, metavar="DIR", help="submissions, or a zip file")
    mark.add_argument("--out", type=Path, default="marks", help="default: marks")
    mark.add_argument("--roster", type=Path, metavar="FILE", help="a gradebook CSV to fill in")
    mark.add_argument("--roster-column", default="", metavar="TEXT", help="part of its title")
    sandbox = mark.add_mutually_exclusive_group()
    sandbox.add_argument(
        "--sandbox", default="", metavar="COMMAND", help="replaces the confinement"
    )
    sandbox.add_argument("--no-sandbox", action="store_true", help="run students' code unconfined")
    mark.set_defaults(run=_run_mark)

    validate = commands.add_parser("validate", help="check your notebook before you submit it")
    validate.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    validate.set_defaults(run=_run_validate)

    for command in mark, validate:
        command.add_argument("--seconds", type=float, default=30.0, help="per cell (default: 30)")
        command.add_argument("--gigabytes", type=float, default=2.0, help="of memory (default: 2)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    escape_unprintable()
    arguments = _build_parser().parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except (ValueError, OSError) as error:
        print(f"pcteach: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
