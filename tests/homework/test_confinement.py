"""The default confinement. Every file, socket and process that is probed belongs to the test."""

import os
import select
import shlex
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from homework.cohort import SIDE_EFFECTS
from homework.support import CODE, ShippedCourse, append_cells, read_files, write_file

from pcteach.homework import marking
from pcteach.homework.session import RunOptions, Session

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="uses Landlock")]


@pytest.fixture(params=[True, False], ids=["confined", "control"])
def is_confined(request):
    """The unconfined control shows that each probe would succeed."""
    return request.param


@pytest.fixture
def run_cell(is_confined):
    with closing(Session(RunOptions(no_sandbox=not is_confined), {})) as session:
        session.run_cell("import os, shutil, subprocess, sys\nfrom socket import *", 30)
        yield lambda source: session.run_cell(source, 30)


def test_sandbox_blocks_files_outside_the_working_directory(run_cell, is_confined, tmp_path):
    write_file(path := tmp_path / "marks.csv", b"marks")
    before = path.stat()
    run_cell(f"os.chmod('{path}', 0o777); os.utime('{path}', (0, 0))")
    assert (path.stat()[0] == before[0]) == (path.stat()[8] == before[8]) == is_confined
    for statement in [
        f"open('{path}').read()",
        f"os.listdir('{tmp_path}')",
        f"subprocess.run(['cat', '{path}'], check=True)",
        f"os.symlink('{path}', 'link'); open('link').read()",
        f"open('{path}', 'a').write('x')",
        f"os.truncate('{path}', 0)",
        f"open('{tmp_path}/new', 'w')",
        f"os.remove('{path}')",
    ]:
        assert bool(run_cell(statement).failure) == is_confined, statement
    assert (read_files(tmp_path) == {path: b"marks"}) == is_confined


def test_sandbox_blocks_tcp_udp_and_unix_sockets(run_cell, is_confined, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("socket") / "s")
    for family, kind, address in [
        (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        (socket.AF_UNIX, socket.SOCK_STREAM, path),
        (socket.AF_UNIX, socket.SOCK_STREAM, f"\0{path}"),
        (socket.AF_UNIX, socket.SOCK_DGRAM, f"{path}2"),
    ]:
        with socket.socket(family, kind) as server:
            server.bind(address)
            client, target = f"socket({family}, {kind})", repr(server.getsockname())
            if kind == socket.SOCK_STREAM:
                server.listen()
                run_cell(f"{client}.connect({target})")
            else:
                client = f"socketpair(type={kind})[0]" if family == socket.AF_UNIX else client
                run_cell(f"{client}.sendto(b'x', {target})")
            assert bool(select.select([server], [], [], 0.05)[0]) != is_confined, address


def test_sandbox_blocks_signals_and_environment_of_another_process(run_cell, is_confined):
    command = [sys.executable, "-c", "print(flush=True); input()"]
    env = os.environ | {"TOKEN": "confidential"}
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        probe = f"print(b'TOKEN=confidential' in open('/proc/{other.pid}/environ', 'rb').read())"
        assert ("True" in run_cell(probe).text) != is_confined
        assert bool(run_cell(f"os.kill({other.pid}, 0)").failure) == is_confined
        other.kill()


def test_ordinary_code_works_in_the_working_directory(run_cell):
    source = """import asyncio, tempfile, numpy as np
np.save(os.path.expanduser('~/a.npy'), [1]); shutil.copy2('a.npy', tempfile.mkdtemp())
asyncio.new_event_loop().close()
subprocess.run([sys.executable, '-c', 'import numpy'], check=True)"""
    assert run_cell(source)[:2] == ("", "")


def test_detached_process_is_killed_and_root_has_no_capabilities():
    sleep = [sys.executable, "-c", "import time; time.sleep(99)"]
    with closing(Session(RunOptions(), {})) as session:
        status = session.run_cell("print(open('/proc/self/status').read())", 9).text
        source = f"import subprocess\nprint(subprocess.Popen({sleep}, start_new_session=True).pid)"
        process = psutil.Process(int(session.run_cell(source, 9).text.split()[0]))
        assert os.getpgid(process.pid) == session.worker.pid
    assert f"CapPrm:\t{0:016}" in status
    deadline = time.monotonic() + 10
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline


def create_marker_cell(course):
    return CODE(f"open('{course.root}/executed', 'w')")


def test_no_sandbox_runs_unconfined_but_with_a_private_home_and_environment(course, monkeypatch):
    monkeypatch.setenv("GRADEBOOK_TOKEN", "confidential")
    write_file(course.root / "home/results/thesis.tex", b"thesis")
    edit = append_cells(*map(CODE, SIDE_EFFECTS), create_marker_cell(course))
    course.write_submissions(
        {"a.ipynb": course.fill_answers(edit), "b.ipynb": course.fill_answers(edit, a1=None)}
    )
    assert [row["notes"] for row in course.mark_submissions("--no-sandbox").values()] == ["", ""]
    assert list(read_files(course.root / "home").values()) == [b"thesis"]
    assert (course.root / "executed").exists()
    page = course.read_page("answers/question_3").text
    assert "MPLBACKEND" in page and "GRADEBOOK_TOKEN" not in page


@pytest.mark.parametrize(
    "sandbox, reason",
    [
        ("env", "could read files, write files, use the network"),
        (f"{shlex.quote(sys.executable)} -c pass", "did not start"),
        ("no-such-sandbox", "No such file"),
    ],
    ids=["ineffective", "exits", "missing"],
)
def test_failed_self_test_runs_no_submission(tmp_path, sandbox, reason):
    course = ShippedCourse(tmp_path)
    course.write_submissions(
        {"a.ipynb": course.fill_answers(append_cells(create_marker_cell(course)))}
    )
    assert course.mark_submissions("--sandbox", sandbox) is None and reason in course.output
    assert "--sandbox" in course.output and "--no-sandbox" in course.output
    assert not (course.root / "executed").exists()


def test_system_without_landlock_is_refused(tmp_path, monkeypatch):
    course = ShippedCourse(tmp_path)
    write_file(course.root / "modules/landlockpy.py", b"raise OSError('not supported')")
    paths = filter(None, [str(course.root / "modules"), os.environ.get("PYTHONPATH")])
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    course.write_submissions({"a.ipynb": course.fill_answers()})
    assert course.mark_submissions() is None and not course.results.exists()
    assert "--sandbox" in course.output and "--no-sandbox" in course.output


def test_effective_sandbox_command_is_accepted(course):
    launcher = """import os, sys
os.execv(sys.argv[1], [*sys.argv[1:], '--confine'])"""
    course.write_submissions({"a.ipynb": course.fill_answers()})
    rows = course.mark_submissions("--sandbox", shlex.join([sys.executable, "-c", launcher]))
    assert rows["a"]["total"] == "7"


def test_master_inside_a_readable_directory_is_refused(course, monkeypatch):
    monkeypatch.setattr(marking, "get_readable_paths", lambda: [course.master.parent])
    assert course.mark_submissions() is None and f"can read, got {course.master}" in course.output
