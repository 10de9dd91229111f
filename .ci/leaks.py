"""Fail if any of the given directories, wheels or sdists contains a solution or a hidden test."""

import json
import re
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

HIDDEN = re.compile(r"BEGIN (?:SOLUTION|HIDDEN TESTS)(.*?)END ", re.DOTALL)
# WORDS is unchanged by JSON escaping, HTML and highlighting. CODE matches lines of source files.
WORDS, CODE = r"[A-Za-z][A-Za-z ,]{44,}[a-z]", r"[^\s\"][^\n\"]{75,}"


def collect_secrets() -> set[bytes]:
    secrets = set()
    for master in Path(__file__).parents[1].glob("homework/*.ipynb"):
        for cell in json.loads(master.read_bytes())["cells"]:
            source = "".join(cell["source"])
            solution = [source] if cell["metadata"].get("nbgrader", {}).get("solution") else []
            for part in HIDDEN.findall(source) or solution:
                secrets.update(re.findall(WORDS, part) + re.findall(CODE, part))
    return {each.encode() for each in secrets}


def read_files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        for each in path.iterdir():
            yield from read_files(each)
    elif path.suffix in (".whl", ".zip"):
        with zipfile.ZipFile(path) as archive:
            yield from ((f"{path}/{name}", archive.read(name)) for name in archive.namelist())
    elif path.name.endswith(".tar.gz"):
        with tarfile.open(path) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                yield f"{path}/{member.name}", archive.extractfile(member).read()
    else:
        yield str(path), path.read_bytes()


if __name__ == "__main__":
    secrets = collect_secrets()
    leaks = [
        f"{name} contains {secret.decode()!r}"
        for argument in sys.argv[1:]
        for name, content in read_files(Path(argument))
        if b"\0" not in content[:1000]  # skip binary files
        for secret in secrets
        if secret in content
    ]
    sys.exit("\n".join(leaks) or None)
