"""``python -m publish``, or ``make site``: build the website, slides and handouts into site/."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pcteach.course.navigation import find_lectures
from publish import ROOT
from publish.browser import launch_chromium
from publish.handouts import write_handout
from publish.pages import write_pages
from publish.slides import write_slides


def _build_sdist(output_directory: str) -> Path:
    command = [
        sys.executable,
        "-m",
        "build",
        "--sdist",
        "--no-isolation",
        "--outdir",
        output_directory,
    ]
    process = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if process.returncode:
        sys.exit(process.stdout.decode(errors="replace"))
    return next(Path(output_directory).glob("*.tar.gz"))


def main() -> None:
    staging_directory = ROOT / "build" / "site"  # a failed build leaves site/ unchanged
    shutil.rmtree(staging_directory, ignore_errors=True)
    with launch_chromium() as browser, TemporaryDirectory() as temporary_directory:
        write_pages(
            staging_directory,
            [*sorted(ROOT.glob("wheels/*.whl")), _build_sdist(temporary_directory)],
        )
        for lecture in find_lectures(ROOT / "lectures"):
            write_slides(
                lecture, staging_directory / "slides" / f"{lecture.stem}.html", "../_static"
            )
            handout = staging_directory / "handouts" / f"{lecture.stem}.pdf"
            write_handout(browser, lecture, handout, staging_directory / "_static")
    shutil.rmtree(ROOT / "site", ignore_errors=True)
    staging_directory.rename(ROOT / "site")
    print(f"Open {ROOT / 'site' / 'index.html'}")


if __name__ == "__main__":
    main()
